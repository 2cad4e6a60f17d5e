//! The choices that views offer. The window makes a control of each, and the command line a flag.

use probe_figures::draw::Metric;
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct OptionSpec {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub kind: OptionKind,
    pub default: &'static str,
    /// Whether it bears on a view's tables, and not on its figure alone.
    pub changes_tables: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum OptionKind {
    /// Each value with its label.
    Choice {
        values: &'static [(&'static str, &'static str)],
    },
    /// "on" or "off".
    Switch,
    Config,
    Number {
        min: f64,
        max: f64,
        whole: bool,
    },
}

impl OptionSpec {
    pub(crate) fn check(&self, value: &str) -> Result<(), String> {
        match self.kind {
            OptionKind::Choice { values } if values.iter().all(|known| known.0 != value) => {
                Err(format!("is not one of {}", values.iter().map(|known| known.0).collect::<Vec<_>>().join(", ")))
            }
            OptionKind::Switch if value != "on" => Err("is not on or off".to_owned()),
            OptionKind::Number { min, max, whole } => match value.parse::<f64>() {
                Ok(number) if (min..=max).contains(&number) && (!whole || number.fract() == 0.0) => Ok(()),
                _ => Err(format!("is not a {}number from {min} to {max}", if whole { "whole " } else { "" })),
            },
            _ => Ok(()),
        }
    }
}

const fn choice(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    values: &'static [(&'static str, &'static str)],
) -> OptionSpec {
    OptionSpec { name, label, help, kind: OptionKind::Choice { values }, default: values[0].0, changes_tables: false }
}

const fn parameter(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    kind: OptionKind,
    default: &'static str,
) -> OptionSpec {
    OptionSpec { name, label, help, kind, default, changes_tables: true }
}

pub static PANEL: OptionSpec = choice(
    "panel",
    "Panel",
    "Which part of the overview to draw",
    &[("both", "Both"), ("leaderboard", "Leaderboard"), ("cost", "F1 against cost")],
);
pub static METRIC: OptionSpec = OptionSpec {
    changes_tables: true,
    ..choice(
        "metric",
        "Metric",
        "What by-repo shows as a figure, in LaTeX and in Markdown",
        &[("recall", "Recall"), ("precision", "Precision")],
    )
};
pub static BY: OptionSpec = choice(
    "by",
    "Rows",
    "Every bug type, the five largest gaps each way, or the families of types",
    &[("type", "All types"), ("extremes", "Largest gaps"), ("family", "Families")],
);
pub static LAYOUT: OptionSpec =
    choice("layout", "Layout", "How the distances are drawn", &[("strip", "Strip"), ("matrix", "Matrix")]);
pub static CURVES: OptionSpec = choice(
    "curves",
    "Faint curves",
    "Which smaller ensembles get a faint curve",
    &[("some", "2 and 5 runs"), ("all", "Every size")],
);
pub static OVERLAY: OptionSpec = OptionSpec {
    name: "overlay",
    label: "Paper's values",
    help: "Draw the PROBE paper's published values beside the study's",
    kind: OptionKind::Switch,
    default: "off",
    changes_tables: false,
};
pub static A: OptionSpec =
    parameter("a", "A", "The first configuration to compare [default: the best by recall]", OptionKind::Config, "");
pub static B: OptionSpec =
    parameter("b", "B", "The second configuration to compare [default: the next best]", OptionKind::Config, "");
pub static BUDGET: OptionSpec = parameter(
    "budget",
    "Budget (USD)",
    "The most that a combination may cost, in USD",
    OptionKind::Number { min: 0.0, max: 1e12, whole: false },
    "",
);
pub static MAX_BUGS: OptionSpec = parameter(
    "max-bugs",
    "Bugs a repository, at most",
    "The most bugs that one repository is assumed to hold",
    OptionKind::Number { min: 0.0, max: 1e9, whole: true },
    "1000",
);
pub static PERMUTATIONS: OptionSpec = parameter(
    "permutations",
    "Permutations",
    "How many permutations each run's test draws",
    OptionKind::Number { min: 100.0, max: 1e8, whole: true },
    "100000",
);

pub static ALL: [&OptionSpec; 11] =
    [&PANEL, &METRIC, &BY, &LAYOUT, &CURVES, &OVERLAY, &A, &B, &BUDGET, &MAX_BUGS, &PERMUTATIONS];

pub(crate) fn metric(value: &str) -> Metric {
    if value == "precision" { Metric::Precision } else { Metric::Recall }
}

pub fn find(name: &str) -> Option<&'static OptionSpec> {
    ALL.into_iter().find(|spec| spec.name == name)
}
