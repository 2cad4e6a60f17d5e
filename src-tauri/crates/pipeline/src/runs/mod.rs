//! Bringing runs into a study, and taking them out or renaming them.

mod add;
mod combine;
mod rearrange;
mod records;

use anyhow::{Result, bail};
use probe_model::{HUMAN, UsageError};
use probe_store::{Edit, Study};
use serde_json::json;

pub use self::add::{NewRun, add};
pub use self::combine::combine;
pub use self::rearrange::{Part, Removal, remove, rename};
pub(crate) use self::records::{RunName, find_or_make_run, insert_findings, insert_rejects};
use crate::cells::Cells;

pub(crate) fn check_name(name: &str, noun: &str) -> Result<()> {
    match name {
        _ if name.is_empty() || name.trim() != name || name.contains(char::is_control) => {
            bail!(UsageError(format!(
                "{name:?} cannot name a {noun}: it is empty, or has spaces around it or control characters"
            )))
        }
        HUMAN if noun == "configuration" => {
            bail!(UsageError(format!("{HUMAN:?} stands for the reference set; give the configuration another name")))
        }
        _ => Ok(()),
    }
}

/// `wanted`, or where that is taken, the first of `wanted-2`, `wanted-3` and so on that is not.
fn free_id(study: &Study, table: &str, column: &'static str, wanted: &str) -> Result<String> {
    let mut id = wanted.to_owned();
    for number in 2.. {
        if study.count(table, &[(column, &id)])? == 0 {
            break;
        }
        id = format!("{wanted}-{number}");
    }
    Ok(id)
}

/// Makes a run's cost the sum over its repositories, or unknown where a part is. Returns what it had to forget.
pub(crate) fn total_cost(edit: &mut Edit, run_id: &str) -> Result<Option<String>> {
    let chosen = [("run_id", run_id)];
    let total: Option<f64> = edit.rows("coverage", &chosen)?.iter().map(|covered| covered.amount("cost_usd")).sum();
    let earlier = edit.row("runs", &chosen)?.and_then(|run| run.amount("cost_usd"));
    edit.update("runs", &chosen, json!({ "cost_usd": total }))?;
    let forgotten = earlier.filter(|_| total.is_none());
    Ok(forgotten
        .map(|usd| format!("the cost of {run_id} was ${usd}, and is unknown now, as one of its repositories has none")))
}

/// Other repeats may have been linked only through findings that are gone or changed.
fn unmerge_config(edit: &mut Edit, config: &str, repo: &str) -> Result<()> {
    for run in edit.rows("runs", &[("config", config)])? {
        edit.update("coverage", &[("run_id", run.text("run_id")), ("repo", repo)], json!({ "merged": false }))?;
    }
    Ok(())
}
