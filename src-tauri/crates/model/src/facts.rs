//! What analysis reads of a study: every record, without its prose.
//!
//! Records refer to one another by position, and to labels by their place in [`Facts::labels`].

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use crate::{About, Row};

pub type LabelId = u32;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub about: About,
    pub repos: Vec<Repo>,
    pub runs: Vec<Run>,
    pub coverage: Vec<Coverage>,
    pub bugs: Vec<Bug>,
    pub findings: Vec<Finding>,
    /// In the order of the `matches` table, where the later of two equal rows wins.
    pub judgements: Vec<Judgement>,
    pub duplicates: Vec<(u32, u32)>,
    pub votes: Vec<Vote>,
    pub commits: Vec<Commit>,
    /// The ids of `bugs` and of `findings`, in their order.
    pub bug_ids: Vec<Box<str>>,
    pub finding_ids: Vec<Box<str>>,
    pub filterings: Vec<Filtering>,
    pub candidates: Vec<Candidate>,
    pub funnel: Vec<Passage>,
    pub control: crate::control::Control,
    /// The family of each category that has one.
    pub families: IndexMap<String, String>,
    pub labels: IndexSet<String>,
    /// The result tables of a published study, by name.
    pub results: BTreeMap<String, Vec<Row>>,
}

impl Facts {
    pub fn label(&self, id: LabelId) -> &str {
        &self.labels[id as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Repo {
    pub name: String,
    pub language: Option<String>,
    pub domain: Option<String>,
    pub snapshot: Option<String>,
    pub window_end: Option<String>,
    pub fix_commits: Option<usize>,
    pub window_months: Option<f64>,
    pub commits: Option<usize>,
    pub files: Option<usize>,
    pub lines: Option<usize>,
    pub passes: Option<usize>,
    pub tests: Option<usize>,
    pub mining: Mining,
    /// Whether it was mined without the issues and pull requests that its commits link to.
    pub lacks_links: bool,
}

/// Where a repository's reference bugs come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mining {
    #[default]
    Imported,
    /// It was added and its mining has not ended, so its bugs are unknown.
    Due,
    /// By rules alone, which makes its reference set a heuristic one.
    Rules,
    Model,
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub id: String,
    pub config: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub harness: Option<String>,
    pub repeat: usize,
    pub on_fixed_tree: bool,
    pub cost_usd: Option<f64>,
    pub knowledge_cutoff: Option<String>,
}

impl Run {
    /// A run that names no model is its configuration's own.
    pub fn model_or_config(&self) -> &str {
        self.model.as_deref().unwrap_or(&self.config)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    pub run: u32,
    pub repo: u32,
    pub scored: bool,
    pub merged: bool,
    pub cost_usd: Option<f64>,
    pub passes: Option<usize>,
    pub passes_failed: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Labels {
    pub severity: Option<LabelId>,
    pub category: Option<LabelId>,
    pub trigger: Option<LabelId>,
}

#[derive(Clone, Debug, Default)]
pub struct Bug {
    /// The key under which the store holds the rest of the record.
    pub key: u32,
    pub repo: u32,
    pub labels: Labels,
    pub fix_index: Option<usize>,
    pub fix_time: Option<String>,
    pub excluded: bool,
    /// Whether some false-positive auditor doubts it.
    pub flagged: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Finding {
    /// The key under which the store holds the rest of the record.
    pub key: u32,
    pub run: u32,
    pub repo: u32,
    pub labels: Labels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchVerdict {
    Match,
    NoMatch,
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub struct Judgement {
    pub finding: u32,
    pub bug: u32,
    pub verdict: MatchVerdict,
    pub by_person: bool,
    pub judge: Option<LabelId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Confirmed,
    Rejected,
    Unsure,
    Failed,
}

/// One judge's verdict on whether a finding is a real bug.
#[derive(Clone, Copy, Debug)]
pub struct Vote {
    pub finding: u32,
    pub tier: usize,
    pub grade: Grade,
    pub by_person: bool,
}

#[derive(Clone, Debug)]
pub struct Commit {
    /// The key under which the store holds the rest of the record.
    pub key: u32,
    pub repo: u32,
    pub time: Option<String>,
}

/// A run has been through the filter on a repository.
#[derive(Clone, Debug)]
pub struct Filtering {
    pub run: u32,
    pub repo: u32,
    pub thresholds: Option<String>,
}

pub const SIGNALS: [&str; 6] = ["line_overlap", "full_text", "description", "snippet_tokens", "identifiers", "calls"];

/// A finding and a bug that passed the filter.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub finding: u32,
    pub bug: u32,
    /// In the order of [`SIGNALS`].
    pub signals: [Option<f64>; 6],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fate {
    Failed,
    Dropped,
    Kept,
}

/// What one step of mining did with one commit or candidate bug.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    /// The key under which the store holds the rest of the record.
    pub key: u32,
    pub repo: u32,
    /// One of [`crate::schema::FUNNEL_STEPS`].
    pub step: &'static str,
    pub fate: Fate,
    pub ground: Option<LabelId>,
}
