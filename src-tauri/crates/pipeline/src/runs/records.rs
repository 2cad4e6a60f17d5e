//! Making a run and putting findings into it, wherever they come from.

use std::collections::HashSet;

use anyhow::{Result, bail};
use probe_formats::findings::Reject;
use probe_model::{Row, UsageError};
use probe_store::{Edit, Study};
use serde_json::json;

use super::free_id;
use crate::cells::Cells;

/// What all repeats of a configuration share.
pub(crate) struct RunName<'a> {
    pub config: &'a str,
    pub on_fixed_tree: bool,
    pub model: Option<&'a str>,
    pub effort: Option<&'a str>,
    pub harness: Option<&'a str>,
}

impl<'a> RunName<'a> {
    /// A row of `runs`, as it would be under the name `config`.
    pub fn of(run: &'a Row, config: &'a str) -> Self {
        let [model, effort, harness] =
            ["model", "effort", "harness"].map(|column| run.get(column).and_then(|cell| cell.as_str()));
        Self { config, on_fixed_tree: run.text("tree") == "fixed", model, effort, harness }
    }

    /// Its cells in `runs`, completed from the configuration's other runs. Two models are never repeats of one another.
    pub(super) fn check(&self, study: &Study) -> Result<Row> {
        let (repeats, mut details) = (study.rows("runs", &[("config", self.config)])?, Row::new());
        for (column, given) in [("model", self.model), ("effort", self.effort), ("harness", self.harness)] {
            let known = repeats.iter().map(|run| run.text(column)).find(|known| !known.is_empty());
            if let Some((known, given)) = known.zip(given).filter(|(known, given)| !known.eq_ignore_ascii_case(given)) {
                bail!(UsageError(format!(
                    "the {column} of {} is {known:?}, not {given:?}; name another configuration",
                    self.config
                )));
            }
            details.insert(column.to_owned(), known.or(given).into());
        }
        Ok(details)
    }
}

pub(crate) fn find_or_make_run(edit: &mut Edit, name: &RunName, repeat: u32) -> Result<String> {
    let (details, tree) = (name.check(edit)?, if name.on_fixed_tree { "fixed" } else { "buggy" });
    let repeats = edit.rows("runs", &[("config", name.config)])?;
    let run_id = match repeats.iter().rfind(|run| run.count("repeat") == repeat && run.text("tree") == tree) {
        Some(run) => run.text("run_id").to_owned(),
        None => {
            let slug = name.config.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-");
            let suffix = if name.on_fixed_tree { "-fixed" } else { "" };
            let run_id = free_id(edit, "runs", "run_id", &format!("{slug}{suffix}-r{repeat}"))?;
            let cutoff = repeats.iter().find_map(|run| run.get("knowledge_cutoff"));
            edit.insert("runs", json!({ "run_id": run_id, "config": name.config, "repeat": repeat, "tree": tree, "knowledge_cutoff": cutoff }))?;
            run_id
        }
    };
    edit.update("runs", &[("run_id", &run_id)], details)?;
    Ok(run_id)
}

pub(crate) fn insert_findings(edit: &mut Edit, run_id: &str, repo: &str, rows: Vec<Row>) -> Result<()> {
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

/// `source` is the file or the pass that they are from.
pub(crate) fn insert_rejects(
    edit: &mut Edit,
    run_id: &str,
    repo: &str,
    source: &str,
    rejects: &[Reject],
) -> Result<()> {
    for Reject { place, reason, text } in rejects {
        let place = format!("{source}, {place}");
        edit.insert(
            "rejects",
            json!({ "run_id": run_id, "repo": repo, "place": place, "reason": reason, "record": text }),
        )?;
    }
    Ok(())
}
