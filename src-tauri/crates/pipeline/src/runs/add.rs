use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use probe_formats::findings::{self, Findings, Options};
use probe_model::display::counted;
use probe_model::{Row, UsageError};
use probe_store::Edit;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use super::{check_name, free_id, total_cost};
use crate::cells::{Cells, hash};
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
    let snapshot = clones::snapshot(&repo, &mut outcome.warnings);

    let bytes = std::fs::read(&new.file).with_context(|| format!("cannot read {name}"))?;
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
    let file_hash = hash(&json!([rows, rejects.iter().map(|reject| &reject.text).collect::<Vec<_>>()]).to_string(), 12);
    for (row, snapshot) in rows.iter_mut().zip(snapshot.iter().cycle()) {
        row.extend(clones::missing_snippet(snapshot, row)?.map(|code| ("code_snippet".to_owned(), code.into())));
    }

    writer.edit(|edit| -> Result<()> {
        let run_id = find_or_make_run(edit, new)?;
        let chosen = [("run_id", run_id.as_str()), ("repo", &new.repo)];
        let covered = edit.row("coverage", &chosen)?.unwrap_or_default();
        // Two passes can both find nothing, and both cost money.
        if covered.text(ADDED).contains(&file_hash) && !rows.is_empty() {
            outcome.warnings.push(format!("nothing was added: {run_id} already has the findings of {name}"));
            return Ok(());
        }
        let cost = covered.amount("cost_usd").into_iter().chain(new.cost_usd).reduce(|earlier, more| earlier + more);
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
        for reject in &rejects {
            let (place, reason, record) = (format!("{file}, {}", reject.place), &reject.reason, &reject.text);
            edit.insert("rejects", json!({ "run_id": run_id, "repo": new.repo, "place": place, "reason": reason, "record": record }))?;
        }
        outcome.warnings.extend(rejects.first().map(|first| {
            let records = counted(rejects.len(), "record");
            format!("set {records} aside in the table rejects, beginning with {}: {}", first.place, first.reason)
        }));
        Ok(())
    })?;
    Ok(outcome)
}

fn find_or_make_run(edit: &mut Edit, new: &NewRun) -> Result<String> {
    let (tree, repeats) =
        (if new.on_fixed_tree { "fixed" } else { "buggy" }, edit.rows("runs", &[("config", &new.config)])?);
    let mut details = Row::new();
    for (column, given) in [("model", &new.model), ("effort", &new.effort), ("harness", &new.harness)] {
        let known = repeats.iter().map(|run| run.text(column)).find(|known| !known.is_empty());
        if let Some((known, given)) =
            known.zip(given.as_deref()).filter(|(known, given)| !known.eq_ignore_ascii_case(given))
        {
            bail!(UsageError(format!(
                "the {column} of {} is {known:?}, not {given:?}; name another configuration",
                new.config
            )));
        }
        details.insert(column.to_owned(), known.or(given.as_deref()).into());
    }

    let same = repeats.iter().rfind(|run| run.count("repeat") == new.repeat && run.text("tree") == tree);
    let run_id = match same {
        Some(run) => run.text("run_id").to_owned(),
        None => {
            let slug = new.config.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-");
            let suffix = if new.on_fixed_tree { "-fixed" } else { "" };
            let run_id = free_id(edit, "runs", "run_id", &format!("{slug}{suffix}-r{}", new.repeat))?;
            let cutoff = repeats.iter().find_map(|run| run.get("knowledge_cutoff"));
            let run = json!({ "run_id": run_id, "config": new.config, "repeat": new.repeat, "tree": tree, "knowledge_cutoff": cutoff });
            edit.insert("runs", run)?;
            run_id
        }
    };
    edit.update("runs", &[("run_id", &run_id)], details)?;
    Ok(run_id)
}

fn insert_findings(edit: &mut Edit, run_id: &str, repo: &str, rows: Vec<Row>) -> Result<()> {
    let (taxonomy, bugs) = (edit.rows("taxonomy", &[])?, edit.rows("bugs", &[("repo", repo)])?);
    let in_use =
        |column: &'static str| -> HashSet<&str> { taxonomy.iter().chain(&bugs).map(|row| row.text(column)).collect() };
    let mut known = [("category", in_use("category")), ("trigger", in_use("trigger"))];
    known[1].1.extend(crate::stages::classify::TRIGGERS);

    for (number, mut row) in (edit.count("findings", &[("run_id", run_id)])? + 1..).zip(rows) {
        // A finder's own kinds, such as "style", are not the study's types, and `classify` would pass over them.
        for (column, labels) in &known {
            if !labels.contains(row.text(column)) {
                let label = row.shift_remove(*column);
                row.extend(label.map(|label| (format!("reported_{column}"), label)));
            }
        }
        let id = free_id(edit, "findings", "finding_id", &format!("{run_id}-f{number}"))?;
        row.extend(
            [("finding_id", id.as_str()), ("run_id", run_id), ("repo", repo)]
                .map(|(name, id)| (name.to_owned(), id.into())),
        );
        edit.insert("findings", row)?;
    }
    Ok(())
}
