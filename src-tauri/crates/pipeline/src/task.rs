use std::path::PathBuf;

use anyhow::Result;
use probe_store::Study;
use serde::Deserialize;
use ts_rs::TS;

use crate::audit::environment::Recipe;
use crate::audit::{self, Audit, Panel};
use crate::stage::Stage;
use crate::{Granularity, MatchRule, Outcome, control, mine, stages};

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
    Plan,
    Environment {
        recipe: Recipe,
    },
    /// The fixed trees, and their hidden tests.
    Control {
        /// In place of the environment's. The tests' names go where it has `{tests}`, or else after it.
        test_command: Option<String>,
    },
    /// A judge's reading of each report, and its execution.
    Examine {
        read_only: bool,
    },
    Audit {
        audit: Audit,
        /// A finder's command that is not in the settings.
        command: Option<String>,
        /// Who writes a missing context document, if not the audit's own model.
        context_model: Option<String>,
    },
    Validate {
        panel: Panel,
        /// Who writes a missing context document, if not the first judge.
        context_model: Option<String>,
    },
    /// The six-signal filter alone, on every run.
    Filter,
    Match {
        /// Judge every pair.
        no_filter: bool,
        /// Judge the runs that are scored already too.
        rescore: bool,
        /// Where empty, bugs that came as patches are matched strictly.
        #[serde(default)]
        rule: Option<MatchRule>,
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
            Self::Plan => "plan",
            Self::Environment { .. } => "environment",
            Self::Control { .. } => "control",
            Self::Examine { .. } => "examine",
            Self::Audit { .. } => "audit",
            Self::Validate { .. } => "validate",
            Self::Filter | Self::Match { .. } => "match",
            Self::Merge => "merge",
            Self::Classify { .. } | Self::Induce { .. } => "classify",
            Self::Calibrate { .. } => "calibrate",
        }
    }

    /// The models that it asks besides the request's own.
    pub(crate) fn other_models(&self) -> Vec<&str> {
        match self {
            Self::Audit { context_model, .. } => context_model.as_deref().into_iter().collect(),
            Self::Validate { panel, context_model } => {
                context_model.iter().chain(&panel.tier1).chain(&panel.tier2).map(String::as_str).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether the earlier stages have left it anything to work on.
    pub(crate) fn has_input(&self, study: &Study) -> bool {
        let table = match self {
            Self::Mine { .. } => "sources",
            Self::Flag => "bugs",
            Self::Match { .. } => "coverage",
            Self::Validate { .. } | Self::Examine { .. } => "findings",
            _ => "repos",
        };
        !matches!(study.count(table, &[]), Ok(0))
    }

    pub(crate) fn run(&self, stage: &Stage, outcome: &mut Outcome) -> Result<()> {
        match self {
            Self::Mine { rules_only, redo, no_links } => mine::mine(stage, *rules_only, *redo, *no_links, outcome),
            Self::Flag => mine::flag(stage, outcome),
            Self::Plan => audit::passes::plan(stage, outcome),
            Self::Environment { recipe } => audit::environment::prepare(stage, recipe, outcome),
            Self::Audit { audit, command, context_model } => {
                audit::audit(stage, audit, command.as_deref(), context_model.as_deref(), outcome)
            }
            Self::Validate { panel, context_model } => {
                audit::panel::validate(stage, panel, context_model.as_deref(), outcome)
            }
            Self::Filter => stages::matching::filter_only(stage, outcome),
            Self::Control { test_command } => control::prepare(stage, test_command.as_deref(), outcome),
            Self::Examine { read_only } => control::examine(stage, *read_only, outcome),
            Self::Match { no_filter, rescore, rule } => {
                stages::matching::score(stage, *no_filter, *rescore, *rule, outcome)
            }
            Self::Merge => stages::merge::merge(stage, outcome),
            Self::Classify { redo } => stages::classify::classify(stage, *redo, outcome),
            Self::Induce { granularity } => stages::induce::induce(stage, granularity, outcome),
            Self::Calibrate { labels, repeats } => stages::calibrate::calibrate(stage, labels, *repeats, outcome),
        }
    }
}
