use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use ts_rs::TS;

use crate::stage::Stage;
use crate::{Granularity, Outcome, mine, stages};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub enum Task {
    Mine {
        /// Keywords, anchoring and SZZ stand in for every model.
        rules_only: bool,
        /// Mine the repositories that have been mined in another way too.
        redo: bool,
        /// Do not ask GitHub, although the settings say how.
        no_links: bool,
    },
    /// The false-positive auditor.
    Flag,
    /// The six-signal filter alone, on every run.
    Filter,
    Match {
        /// Judge every pair.
        no_filter: bool,
        /// Judge the runs that are scored already too.
        rescore: bool,
    },
    Merge,
    Classify {
        /// Classify the records that have a type already too.
        redo: bool,
    },
    Induce {
        granularity: Granularity,
    },
    Calibrate {
        labels: PathBuf,
        repeats: u32,
    },
}

impl Task {
    /// The name under which the ledger holds its requests.
    pub(crate) fn stage(&self) -> &'static str {
        match self {
            Self::Mine { .. } => "mine",
            Self::Flag => "flag",
            Self::Filter | Self::Match { .. } => "match",
            Self::Merge => "merge",
            Self::Classify { .. } | Self::Induce { .. } => "classify",
            Self::Calibrate { .. } => "calibrate",
        }
    }

    pub(crate) fn run(&self, stage: &Stage, outcome: &mut Outcome) -> Result<()> {
        match self {
            Self::Mine { rules_only, redo, no_links } => mine::mine(stage, *rules_only, *redo, *no_links, outcome),
            Self::Flag => mine::flag(stage, outcome),
            Self::Filter => stages::matching::filter_only(stage, outcome),
            Self::Match { no_filter, rescore } => stages::matching::score(stage, *no_filter, *rescore, outcome),
            Self::Merge => stages::merge::merge(stage, outcome),
            Self::Classify { redo } => stages::classify::classify(stage, *redo, outcome),
            Self::Induce { granularity } => stages::induce::induce(stage, granularity, outcome),
            Self::Calibrate { labels, repeats } => stages::calibrate::calibrate(stage, labels, *repeats, outcome),
        }
    }
}
