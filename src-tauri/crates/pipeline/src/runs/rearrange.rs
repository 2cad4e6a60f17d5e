//! Removing and renaming runs, configurations and repositories. The ledger keeps what was paid for them.

use std::path::Path;

use anyhow::{Result, bail};
use probe_model::UsageError;
use probe_model::display::counted;
use probe_store::{Edit, Writer};
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use super::{RunName, check_name, total_cost, unmerge_config};
use crate::cells::Cells;
use crate::stage::{choose, open};
use crate::{Outcome, clones};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Run,
    Config,
    Repo,
}

/// With runs or configurations as well as repositories, only those runs' work on those repositories goes.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Removal {
    pub runs: Vec<String>,
    pub configs: Vec<String>,
    pub repos: Vec<String>,
    pub dry_run: bool,
}

pub fn remove(study: &Path, removal: &Removal) -> Result<Outcome> {
    let Removal { runs, configs, repos, dry_run } = removal;
    let names_runs = !runs.is_empty() || !configs.is_empty();
    if !names_runs && repos.is_empty() {
        bail!(UsageError("name what to remove, with --run, --config or --repo".to_owned()));
    }
    let (writer, mut outcome) = (if *dry_run { Writer::rehearse(study)? } else { open(study)? }, Outcome::default());
    writer.edit(|edit| -> Result<()> {
        let (before, chosen_repos) = (sizes(edit)?, choose(edit, "repos", "repo", repos)?);
        choose(edit, "runs", "run_id", runs)?;
        choose(edit, "runs", "config", configs)?;
        for run in edit.rows("runs", &[])? {
            let (run_id, config) = (run.text("run_id"), run.text("config"));
            if names_runs && !runs.iter().any(|id| id == run_id) && !configs.iter().any(|name| name == config) {
                continue;
            }
            let mut has_lost = false;
            for repo in chosen_repos.iter().map(|repo| repo.text("repo")) {
                let chosen = [("run_id", run_id), ("repo", repo)];
                if edit.delete("findings", &chosen)? > 0 {
                    unmerge_config(edit, config, repo)?;
                }
                for table in ["coverage", "checkpoints", "stops", "rejects", "filters", "audits"] {
                    has_lost |= edit.delete(table, &chosen)? > 0;
                }
            }
            let is_empty =
                edit.count("coverage", &[("run_id", run_id)])? + edit.count("findings", &[("run_id", run_id)])? == 0;
            if is_empty && (has_lost || repos.is_empty()) {
                edit.delete("runs", &[("run_id", run_id)])?;
            } else if has_lost {
                outcome.warnings.extend(total_cost(edit, run_id)?);
            }
        }
        for repo in repos.iter().filter(|_| !names_runs) {
            edit.delete("repos", &[("repo", repo)])?;
        }
        let gone = before.into_iter().zip(sizes(edit)?).map(|((noun, before), (_, after))| (before - after, noun));
        let gone: Vec<String> = gone.filter(|gone| gone.0 > 0).map(|(count, noun)| counted(count, noun)).collect();
        let gone = if gone.is_empty() { "no record".to_owned() } else { probe_model::display::listed(gone) };
        outcome.done.push(format!("{} {gone}.", if *dry_run { "This would remove" } else { "Removed" }));
        Ok(())
    })?;
    Ok(outcome)
}

fn sizes(edit: &Edit) -> Result<Vec<(&'static str, usize)>> {
    let nouns =
        [("repos", "repository"), ("bugs", "bug"), ("runs", "run"), ("findings", "finding"), ("matches", "verdict")];
    nouns.into_iter().map(|(table, noun)| Ok((noun, edit.count(table, &[])?))).collect()
}

/// A configuration may take another's name, which makes their runs repeats of one another.
pub fn rename(study: &Path, part: Part, old: &str, new: &str) -> Result<Outcome> {
    let (table, column, noun) = match part {
        Part::Run => ("runs", "run_id", "run"),
        Part::Config => ("runs", "config", "configuration"),
        Part::Repo => ("repos", "repo", "repository"),
    };
    check_name(new, noun)?;
    let mut outcome = Outcome::default();
    open(study)?.edit(|edit| -> Result<()> {
        let (renamed, namesakes) =
            (choose(edit, table, column, &[old.to_owned()])?, edit.rows(table, &[(column, new)])?);
        if !namesakes.is_empty() && (part != Part::Config || old == new) {
            bail!(UsageError(format!("the study already has a {noun} {new:?}")));
        }
        if let Some(last) = namesakes.iter().map(|run| run.count("repeat")).max() {
            let first = renamed.iter().map(|run| run.count("repeat")).min().unwrap_or(1);
            for run in &renamed {
                RunName::of(run, new).check(edit)?;
                let chosen = [("run_id", run.text("run_id"))];
                edit.update(
                    "runs",
                    &chosen,
                    json!({ "repeat": (run.count("repeat") - first).saturating_add(last + 1) }),
                )?;
                edit.update("coverage", &chosen, json!({ "merged": false }))?;
            }
            outcome.warnings.push(format!("the runs of {old} are now repeats of {new}, numbered from {}", last + 1));
        }
        edit.update(table, &[(column, old)], json!({ column: new }))?;
        if part == Part::Repo {
            clones::copy_entry(old, new)?;
        }
        Ok(())
    })?;
    outcome.done.push(format!("Renamed the {noun} {old} to {new}."));
    Ok(outcome)
}
