use serde::Serialize;
use ts_rs::TS;

use crate::{Calibration, Estimate, Spending};

/// What a command did to a study, for the person who gave it.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Outcome {
    /// What was done, a sentence each.
    pub done: Vec<String>,
    /// What is left and how to go on. While there is any, the work is incomplete.
    pub left: Vec<String>,
    pub warnings: Vec<String>,
    pub spending: Option<Spending>,
    /// Only in a dry run.
    pub estimate: Option<Estimate>,
    pub calibration: Option<Calibration>,
}

impl Outcome {
    pub fn is_complete(&self) -> bool {
        self.left.is_empty()
    }
}
