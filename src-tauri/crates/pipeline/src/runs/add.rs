use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use probe_formats::findings::{self, Findings, Options};
use probe_model::UsageError;
use probe_model::display::counted;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use super::{RunName, check_name, find_or_make_run, insert_findings, insert_rejects, total_cost};
use crate::cells::{Cells, hash};
use crate::repos::fixed_snapshot;
use crate::stage::{open, repo_row};
use crate::{Outcome, clones};

/// One file of a finder's output. Files with one configuration, repeat and tree build up one run.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct NewRun {
    pub file: PathBuf,
    pub repo: String,
    pub config: String,
    pub repeat: u32,
    pub on_fixed_tree: bool,
    /// Of this file's findings.
    pub cost_usd: Option<f64>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub harness: Option<String>,
    /// Where the checkout was when the finder ran.
    pub root: Option<String>,
}

/// The extra column of `coverage` that lists the hashes of the files added.
const ADDED: &str = "added_files";

pub fn add(study: &Path, new: &NewRun) -> Result<Outcome> {
    check_name(&new.config, "configuration")?;
    if new.cost_usd.is_some_and(|usd| !(usd.is_finite() && usd >= 0.0)) {
        bail!(UsageError("a cost has to be a number, and not below 0".to_owned()));
    }
    let (writer, mut outcome, name) = (open(study)?, Outcome::default(), new.file.display().to_string());
    let repo = repo_row(&writer.read(), &new.repo)?;
    let snapshot = if new.on_fixed_tree {
        fixed_snapshot(&writer.read(), &repo, &mut outcome)?
    } else {
        clones::snapshot(&repo, &mut outcome.warnings)
    };

    let bytes = probe_formats::read_file(&new.file).with_context(|| format!("cannot read {name}"))?;
    let options =
        Options { repo: &new.repo, root: new.root.as_deref(), files: snapshot.as_ref().map(|tree| tree.paths()) };
    let Findings { mut rows, rejects, warnings, .. } = findings::read(&bytes, &name, &options)?;
    if let Some(first) = rejects.first().filter(|_| rows.is_empty()) {
        // Stored, it would read as an audit that found nothing.
        bail!(
            "cannot add {name}: none of its {} can be used; {}: {}",
            counted(rejects.len(), "record"),
            first.place,
            first.reason
        );
    }
    outcome.warnings.extend(warnings);
    // The same findings with their columns in another order are the same file.
    let mut content = json!([rows, rejects.iter().map(|reject| &reject.text).collect::<Vec<_>>()]);
    content.sort_all_objects();
    let file_hash = hash(&content.to_string(), 12);
    for (row, snapshot) in rows.iter_mut().zip(snapshot.iter().cycle()) {
        row.extend(clones::missing_snippet(snapshot, row)?.map(|code| ("code_snippet".to_owned(), code.into())));
    }

    writer.edit(|edit| -> Result<()> {
        let [model, effort, harness] = [&new.model, &new.effort, &new.harness].map(Option::as_deref);
        let run_id = find_or_make_run(edit, &RunName { config: &new.config, on_fixed_tree: new.on_fixed_tree, model, effort, harness }, new.repeat)?;
        let chosen = [("run_id", run_id.as_str()), ("repo", &new.repo)];
        let covered = edit.row("coverage", &chosen)?.unwrap_or_default();
        // Two passes can both find nothing, and both cost money.
        if covered.text(ADDED).contains(&file_hash) && !rows.is_empty() {
            outcome.warnings.push(format!("nothing was added: {run_id} already has the findings of {name}"));
            return Ok(());
        }
        let earlier_cost = if covered.is_empty() { Some(0.0) } else { covered.amount("cost_usd") };
        let cost = earlier_cost.zip(new.cost_usd).map(|(earlier, more)| earlier + more);
        if let Some(usd) = covered.amount("cost_usd").or(new.cost_usd).filter(|_| cost.is_none()) {
            outcome.warnings.push(format!("only ${usd} of this audit's cost is given, so the whole is unknown; give every file a --cost, if only 0"));
        }
        edit.upsert("coverage", &chosen, match rows.len() {
            0 if !covered.is_empty() => json!({ "cost_usd": cost }),
            _ => json!({ "cost_usd": cost, "scored": false, "merged": false, ADDED: format!("{} {file_hash}", covered.text(ADDED)).trim() }),
        })?;
        outcome.warnings.extend(total_cost(edit, &run_id)?);
        if !rows.is_empty() {
            edit.delete("filters", &chosen)?;
            edit.delete("candidates", &chosen)?;
        }

        let added = counted(rows.len(), "finding");
        insert_findings(edit, &run_id, &new.repo, rows)?;
        outcome.done.push(format!("Added {added} on {} to the run {run_id}.", new.repo));
        let file = new.file.file_name().unwrap_or_default().to_string_lossy();
        insert_rejects(edit, &run_id, &new.repo, &file, &rejects)?;
        outcome.warnings.extend(rejects.first().map(|first| {
            let records = counted(rejects.len(), "record");
            format!("set {records} aside in the table rejects, beginning with {}: {}", first.place, first.reason)
        }));
        Ok(())
    })?;
    Ok(outcome)
}
