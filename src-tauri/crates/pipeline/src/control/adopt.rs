//! A person adds a finding to the reference set.

use std::path::Path;

use anyhow::{Context, Result, bail};
use probe_model::{Row, UsageError};
use probe_repo::Stretch;
use serde_json::json;

use super::tree::stored_tree;
use crate::audit::Subject;
use crate::cells::Cells;
use crate::review::{Signature, unknown};
use crate::stage::{open, repo_row};
use crate::{Outcome, clones};

const COPIED: [&str; 11] = [
    "repo",
    "file",
    "line_start",
    "line_end",
    "title",
    "description",
    "severity",
    "suggested_fix",
    "code_snippet",
    "category",
    "trigger",
];

/// The new bug has no fix, so it counts as present on both trees. Every run has to be matched against it.
pub fn adopt(study: &Path, finding_id: &str, signature: &Signature) -> Result<Outcome> {
    signature.check()?;
    let mut outcome = Outcome::default();
    open(study)?.edit(|edit| -> Result<()> {
        let finding = edit.row("findings", &[("finding_id", finding_id)])?.with_context(|| unknown("finding", finding_id))?;
        let (repo, bug_id) = (repo_row(edit, finding.text("repo"))?, format!("{}@{finding_id}", finding.text("repo")));
        let chosen = [("repo", finding.text("repo"))];
        if edit.count("bugs", &[("bug_id", &bug_id)])? > 0 {
            bail!(UsageError(format!("{finding_id} is in the reference set already, as {bug_id}")));
        }
        let mut bug: Row = finding.iter().filter(|cell| COPIED.contains(&cell.0.as_str())).map(|(column, cell)| (column.clone(), cell.clone())).collect();
        let is_on_fixed_tree = edit.count("runs", &[("run_id", finding.text("run_id")), ("tree", "fixed")])? > 0;
        if is_on_fixed_tree && finding.count("line_start") > 0 && edit.count("fixed_trees", &chosen)? > 0 {
            let buggy = Subject::open(edit, &repo).context("its lines have to be carried back to the snapshot")?;
            let start = finding.count("line_start");
            let lines = Stretch { file: finding.text("file").to_owned(), start, end: finding.count("line_end").max(start) };
            let Some(Stretch { file, start, end }) = stored_tree(edit, &repo, &buggy)?.in_snapshot(&lines) else {
                bail!("{finding_id} is about {}, which a fix adds, so the snapshot cannot have that bug", lines.file);
            };
            (bug["file"], bug["line_start"]) = (file.into(), start.into());
            bug.insert("line_end".to_owned(), end.into());
            bug.shift_remove("code_snippet");
            bug.extend(clones::missing_snippet(&buggy.snapshot, &bug)?.map(|code| ("code_snippet".to_owned(), code.into())));
        } else if is_on_fixed_tree {
            outcome.warnings.push("the study does not hold the fixed tree, so the bug keeps the finding's lines".to_owned());
        }
        bug.insert("bug_id".to_owned(), bug_id.as_str().into());
        edit.insert("bugs", bug)?;
        let Signature { reason, person } = signature;
        edit.insert("exclusions", json!({ "bug_id": bug_id, "excluded": false, "person": person, "adopted_from": finding_id, "reason": reason }))?;
        edit.update("coverage", &chosen, json!({ "scored": false }))?;
        edit.delete("filters", &chosen)?;
        edit.delete("candidates", &chosen)?;
        outcome.done.push(format!("{bug_id} is in the reference set."));
        outcome.warnings.push(format!("{} has no scores until `probe match` has judged its runs against the new bug", chosen[0].1));
        Ok(())
    })?;
    Ok(outcome)
}
