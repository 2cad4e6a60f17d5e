use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RecordKind {
    Bug,
    Finding,
    Commit,
    /// A row of the funnel.
    Passage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Dimension {
    Category,
    Family,
    Trigger,
}

/// What a list of records can be sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SortColumn {
    Id,
    Title,
    Repo,
    Config,
    Location,
    Severity,
    Category,
    Status,
}

/// Names the records behind one mark of a figure, within the filter that the figure was drawn under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Selection {
    /// The score of one configuration, or of all that cover the view. No `repos` means all in view.
    Score {
        config: Option<String>,
        repos: Vec<String>,
    },
    /// A configuration's score on the repositories that it shares with its model's other harnesses.
    Harness {
        config: String,
    },
    Run {
        run_id: String,
    },
    Repo {
        repo: String,
    },
    Label {
        dimension: Dimension,
        label: String,
    },
    Distributions {
        a: String,
        b: String,
    },
    /// The distinct findings seen in at least `k` of the first `runs` runs.
    Ensemble {
        config: String,
        runs: usize,
        k: usize,
    },
    /// The distinct findings seen in exactly `k` runs.
    Spectrum {
        config: String,
        k: usize,
    },
    Overlap {
        config: String,
        category: String,
    },
    Rediscovery {
        config: String,
        k: usize,
    },
    /// The bugs that the bug pool is fitted on, or those in one bin of fix positions.
    BugPool {
        bin: Option<usize>,
    },
    FixActivity {
        repo: Option<String>,
        month: String,
    },
    /// `matched` keeps the matched or the unmatched findings alone.
    Validity {
        config: Option<String>,
        matched: Option<bool>,
    },
    Agreement {
        person: String,
        panel: String,
    },
    /// `first` names the outcome to list first.
    Pair {
        a: String,
        b: String,
        repos: Vec<String>,
        first: Option<String>,
    },
    /// The bugs that only `config` finds, or with none given, that nobody finds.
    Unique {
        config: Option<String>,
    },
    Combination {
        configs: Vec<String>,
    },
    /// The bugs that the filter leaves within a configuration's reach, and the others.
    Candidates {
        config: String,
    },
    /// What a stage of the funnel dropped, failed on and kept.
    Funnel {
        stage: String,
    },
    /// Both sides of the pairs of one model or one configuration, or of all.
    Trees {
        model: Option<String>,
        config: Option<String>,
    },
    /// The findings of one model's runs that state their beliefs, or of all such runs.
    Believers {
        model: Option<String>,
    },
    /// The bugs by what became of their fixes.
    Repairs {
        repo: Option<String>,
    },
    /// With no `execution`, the reports that were not run.
    Readings {
        reading: String,
        execution: Option<String>,
    },
    /// The reports that are one distinct finding on the fixed tree, or with none given, those at a fix.
    Leads {
        finding_id: Option<String>,
    },
    /// Every finding of some runs in one repository, scored or not.
    Findings {
        repo: String,
        run_ids: Vec<String>,
    },
}
