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
    /// Whether the budget, the provider or the user ended it early.
    pub is_stopped: bool,
}

impl Outcome {
    pub fn is_complete(&self) -> bool {
        self.left.is_empty()
    }

    pub(crate) fn add_spending(&mut self, more: &Spending) {
        let spending = self.spending.get_or_insert_default();
        spending.received += more.received;
        spending.reused += more.reused;
        spending.retries += more.retries;
        spending.cost_usd += more.cost_usd;
        spending.unpriced += more.unpriced;
    }

    pub(crate) fn add_estimate(&mut self, more: Estimate) {
        self.estimate = self.estimate.take().into_iter().chain([more]).reduce(Estimate::plus);
    }

    /// A dry run's results went into a copy, and its pending requests are no fault. What it could not begin stays as a warning.
    pub(crate) fn end_rehearsal(&mut self) {
        self.done = vec!["This was a dry run: the study is unchanged.".to_owned()];
        self.warnings.extend(self.left.drain(..).filter(|left| left.starts_with("Cannot")));
    }

    /// Takes in the outcome of a later stage.
    pub(crate) fn absorb(&mut self, later: Self) {
        self.done.extend(later.done);
        self.left.extend(later.left);
        let warnings: Vec<String> =
            later.warnings.into_iter().filter(|warning| !self.warnings.contains(warning)).collect();
        self.warnings.extend(warnings);
        later.spending.iter().for_each(|spending| self.add_spending(spending));
        later.estimate.into_iter().for_each(|estimate| self.add_estimate(estimate));
        self.is_stopped |= later.is_stopped;
    }
}
