use serde::Deserialize;

use crate::Scope;
use crate::error::Result;

/// One of the paper's repositories, pinned to its window.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    /// `OWNER/NAME` on GitHub.
    pub repo: String,
    pub language: String,
    pub branch: String,
    pub snapshot: String,
    pub window_end: String,
    pub source_root: String,
    pub exclude: Vec<String>,
    pub measured: Measured,
}

/// The commits of the pinned window, and the audited files and lines of its snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measured {
    pub commits: u64,
    pub files: u64,
    pub lines: u64,
}

impl Preset {
    pub fn url(&self) -> String {
        format!("https://github.com/{}.git", self.repo)
    }

    pub fn scope(&self) -> Result<Scope> {
        Scope::new(&self.source_root, &self.exclude)
    }
}

pub fn presets() -> Vec<Preset> {
    serde_json::from_str(include_str!("../../../../datasets/repositories.json")).expect("the built-in list is valid")
}
