//! The stricter rule of matching: a report's lines overlap a located hunk, and the judge agrees with the fix's diff.

use std::collections::HashMap;

use anyhow::{Context, Result};
use probe_model::Row;
use serde_json::json;

use super::tree;
use crate::ask::{Asked, Asker, Question};
use crate::audit::Subject;
use crate::cells::Cells;
use crate::judge::Ruling;
use crate::report::Report;
use crate::stage::{Stage, repo_row};
use crate::{Outcome, clones};

/// A hunk is its changed lines and the usual context of a unified diff.
const CONTEXT: u32 = 3;

pub(crate) struct KnownFix {
    diff: String,
    hunks: Vec<Row>,
}

/// By bug. A bug that has no fix, such as one that a person added, is not among them.
pub(crate) fn fixes(stage: &Stage, repo: &str, outcome: &mut Outcome) -> Result<HashMap<String, KnownFix>> {
    let chosen = [("repo", repo)];
    let is_stored = {
        let study = stage.writer.read();
        let with_diff = study
            .rows("repairs", &chosen)?
            .iter()
            .filter(|repair| repair.contains_key("reason") || repair.contains_key("diff"))
            .count();
        with_diff == tree::Fixable::all(&study, repo)?.len()
    };
    if !is_stored {
        let row = repo_row(&stage.writer.read(), repo)?;
        let clone = clones::open(&row).context("strict matching locates the fixes in a clone")?;
        let scope = Subject::open(&stage.writer.read(), &row)?.scope;
        stage.writer.edit(|edit| tree::renew(edit, &row, &clone, &scope, outcome))?;
    }
    let study = stage.writer.read();
    let known = |repair: Row| {
        let (id, diff) = (repair.text("bug_id").to_owned(), repair.text("diff").to_owned());
        let hunks = study.rows("hunks", &[("bug_id", &id)])?;
        Ok((id, KnownFix { diff, hunks }))
    };
    study.rows("repairs", &chosen)?.into_iter().map(known).collect()
}

impl KnownFix {
    /// Where no hunk could be located, any report on one of the fix's files may be about it.
    pub fn is_overlapped_by(&self, report: &Report, on_fixed_tree: bool) -> bool {
        let [file, start, end] =
            if on_fixed_tree { ["fixed_file", "fixed_start", "fixed_end"] } else { ["file", "line_start", "line_end"] };
        let overlaps = |hunk: &Row| {
            hunk.text(file) == report.file
                && report.line_start > 0
                && report.line_start <= hunk.count(end).saturating_add(CONTEXT)
                && hunk.count(start) <= report.line_end.saturating_add(CONTEXT)
        };
        let is_changed = |line: &str| line.strip_prefix("--- ") == Some(&report.file);
        if self.hunks.is_empty() { self.diff.lines().any(is_changed) } else { self.hunks.iter().any(overlaps) }
    }

    pub fn rule(&self, asker: &Asker, report: &Report, bug_id: &str) -> Result<Asked<Ruling>> {
        let values = json!({ "report": report.for_prompt(), "diff": self.diff });
        asker.ask(&Question::new("match-fix", format!("{} and {bug_id}", report.id), values), |_| Ok(()))
    }
}
