//! Putting a mined reference set in the place of the repository's last one, in one transaction.

use std::collections::HashMap;

use anyhow::{Result, bail};
use probe_model::Row;
use probe_model::display::{counted, listed};
use probe_store::{Edit, Study};
use serde_json::json;

use super::funnel::Funnel;
use super::write_up::time_of;
use super::{Bug, Fix, Site};
use crate::Outcome;
use crate::cells::Cells;

/// A bug that comes out the same in these keeps its verdicts, labels and flags.
const IDENTITY: [&str; 6] = ["bug_id", "file", "line_start", "line_end", "title", "description"];

pub(super) fn store(
    site: &Site,
    fixes: &[Fix],
    bugs: Vec<Bug>,
    funnel: Funnel,
    is_linked: bool,
    redo: bool,
    outcome: &mut Outcome,
) -> Result<()> {
    let index_of: HashMap<&str, usize> = fixes.iter().map(|fix| fix.commit.id.as_str()).zip(1..).collect();
    let mut fixed_by: Vec<_> = bugs.iter().map(|bug| bug.candidate.fix.commit).collect();
    fixed_by.dedup_by_key(|commit| &commit.id);
    let diffs = site.each("storing the fixes", &fixed_by, |commit| site.diff(commit))?;

    let (repo, chosen) = (site.name, [("repo", site.name)]);
    site.stage.writer.edit(|edit| -> Result<()> {
        let rows = bugs.into_iter().map(|Bug { mut row, candidate }| {
            row.insert("fix_index".to_owned(), index_of[candidate.fix.commit.id.as_str()].into());
            row
        });
        if replace_bugs(edit, repo, rows.collect(), redo, outcome)? {
            let scored = edit.rows("coverage", &chosen)?.iter().filter(|covered| covered.flag("scored")).count();
            edit.update("coverage", &chosen, json!({ "scored": false }))?;
            edit.delete("filters", &chosen)?;
            edit.delete("candidates", &chosen)?;
            outcome
                .warnings
                .extend((scored > 0).then(|| {
                    format!("{repo} has new bugs, so {} on it must be matched again", counted(scored, "run"))
                }));
        }

        for table in ["commits", "fixes", "funnel"] {
            edit.delete(table, &chosen)?;
        }
        for (index, Fix { commit, .. }) in (1..).zip(fixes) {
            edit.insert(
                "commits",
                json!({ "repo": repo, "fix_index": index, "commit": commit.id, "time": time_of(commit) }),
            )?;
        }
        for (commit, diff) in fixed_by.iter().zip(diffs) {
            edit.insert(
                "fixes",
                json!({ "repo": repo, "commit": commit.id, "message": commit.message.trim(), "diff": diff }),
            )?;
        }
        funnel.rows.into_iter().try_for_each(|row| edit.insert("funnel", row))?;
        edit.update("repos", &chosen, json!({ "fix_commits": fixes.len() }))?;
        let (method, links) =
            (if site.asker.is_some() { "model" } else { "rules" }, if is_linked { "github" } else { "none" });
        edit.update(
            "sources",
            &chosen,
            json!({ "method": method, "model": site.asker.map(|asker| asker.judge()), "links": links }),
        )?;
        Ok(())
    })
}

/// The repository's name when it was first mined, so that renaming it gives no bug another id.
pub(super) fn id_prefix(study: &Study, repo: &str) -> Result<String> {
    let bugs = study.rows("bugs", &[])?;
    let prefixes = || bugs.iter().filter_map(|bug| Some((bug.text("repo"), bug.text("bug_id").rsplit_once('@')?.0)));
    let mut prefix = prefixes().find(|(owner, _)| *owner == repo).map_or(repo, |(_, prefix)| prefix).to_owned();
    while prefixes().any(|(owner, taken)| owner != repo && taken == prefix) {
        prefix.push('+');
    }
    Ok(prefix)
}

/// Returns whether any bug is new.
fn replace_bugs(edit: &mut Edit, repo: &str, new: Vec<Row>, redo: bool, outcome: &mut Outcome) -> Result<bool> {
    let (old, identity) =
        (edit.rows("bugs", &[("repo", repo)])?, |row: &Row| IDENTITY.map(|column| row.get(column).cloned()));
    let mut reviewed = Vec::new();
    for gone in
        old.iter().filter(|old| !new.iter().any(|new| new["bug_id"] == old["bug_id"] && identity(new) == identity(old)))
    {
        let id = ("bug_id", gone.text("bug_id"));
        if edit.count("exclusions", &[id])? + edit.count("matches", &[id, ("source", "person")])? > 0 {
            reviewed.push(id.1);
        }
        edit.delete("bugs", &[id])?;
    }
    if !reviewed.is_empty() && !redo {
        bail!(
            "the new reference set would replace bugs that a person has ruled on ({}); --redo allows that",
            listed(&reviewed)
        );
    }
    outcome
        .warnings
        .extend((!reviewed.is_empty()).then(|| format!("a person's rulings went with the bugs {}", listed(&reviewed))));
    let mut has_new = false;
    for row in new {
        if edit.update(
            "bugs",
            &[("bug_id", row.text("bug_id")), ("repo", repo)],
            json!({ "fix_index": row["fix_index"] }),
        )? == 0
        {
            edit.insert("bugs", row)?;
            has_new = true;
        }
    }
    Ok(has_new)
}
