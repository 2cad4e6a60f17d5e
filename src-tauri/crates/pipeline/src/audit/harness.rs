//! What each harness asks of a finder.

use anyhow::{Context, Result};
use probe_model::Row;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::passes::PassInfo;
use super::subject::Subject;
use crate::cells::{Cells, abridged};

/// A larger file would fill a context window by itself. The finder can read the rest with its tools.
const LONGEST_SOURCE: usize = 600_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Harness {
    /// Each pass gets the context document, its files' source, and their callers and callees.
    Full,
    /// Each pass gets only the names of its files.
    Passes,
    /// One request for the whole repository.
    Vanilla,
    /// The control experiment's agent: it lists, reads and greps within a budget, and says what it believes.
    Explore,
}

pub(super) struct Task {
    pub pass: u32,
    pub values: Value,
}

// These two only describe the answer to the model. It is read record by record, so that one bad finding costs no other.
#[derive(Serialize, JsonSchema)]
pub(super) struct Answer {
    findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
struct Finding {
    /// Relative to the repository's root.
    file: String,
    /// Both lines are 0 for a finding that has no one place.
    line_start: u32,
    line_end: u32,
    title: String,
    /// Two to five sentences on what is wrong, what triggers it and what follows.
    description: String,
    #[schemars(extend("enum" = ["low", "medium", "high", "critical"]))]
    severity: String,
    #[schemars(extend("enum" = ["low", "medium", "high"]))]
    confidence: String,
    /// The faulty code, copied from the file.
    code_snippet: String,
    suggested_fix: Option<String>,
}

impl Harness {
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Passes => "passes",
            Self::Vanilla => "vanilla",
            Self::Explore => "explore",
        }
    }

    pub(super) fn has_passes(self) -> bool {
        matches!(self, Self::Full | Self::Passes)
    }

    pub(super) fn prompt(self) -> &'static str {
        match self {
            Self::Full => "audit",
            Self::Passes | Self::Vanilla => "audit-plain",
            Self::Explore => "explore",
        }
    }

    /// No value names the repository or its commit, by which a model could recall its later fixes.
    pub(super) fn tasks(self, subject: &Subject, passes: &[Row], context: &str, calls: u32) -> Result<Vec<Task>> {
        if !self.has_passes() {
            return Ok(vec![Task { pass: 1, values: json!({ "files": [], "calls": calls }) }]);
        }
        let task = |row: &Row| {
            let PassInfo { pass, files, .. } = PassInfo::new(row);
            if self == Self::Passes {
                return Ok(Task { pass, values: json!({ "files": files }) });
            }
            let source = |path: &String| {
                let text = subject
                    .snapshot
                    .text(path)
                    .ok()
                    .flatten()
                    .unwrap_or_else(|| "[This file cannot be read.]".to_owned());
                let numbered: Vec<String> =
                    (1..).zip(text.lines()).map(|(number, line): (u32, _)| format!("{number}\t{line}")).collect();
                json!({ "path": path, "source": abridged(&numbered.join("\n"), LONGEST_SOURCE) })
            };
            let neighbours: Row = serde_json::from_str(row.text("neighbours")).context("its stored plan is damaged")?;
            let files: Vec<Value> = files.iter().map(source).collect();
            let values = json!({ "context": context, "files": files, "callers": neighbours.get("callers"), "callees": neighbours.get("callees") });
            Ok(Task { pass, values })
        };
        passes.iter().map(task).collect()
    }
}
