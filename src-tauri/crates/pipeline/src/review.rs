//! A person's corrections. Each is added with its reason, and what it corrects is kept.

use std::path::Path;

use anyhow::{Context, Result, bail};
use probe_model::UsageError;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use crate::Outcome;
use crate::cells::Cells;
use crate::stage::open;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Signature {
    pub reason: String,
    pub person: Option<String>,
}

impl Signature {
    pub(crate) fn check(&self) -> Result<()> {
        if self.reason.trim().is_empty() {
            bail!(UsageError("give a reason, so that a reviewer can follow the change".to_owned()));
        }
        Ok(())
    }
}

pub fn overrule(
    study: &Path,
    finding_id: &str,
    bug_id: &str,
    is_match: bool,
    signature: &Signature,
) -> Result<Outcome> {
    signature.check()?;
    let mut outcome = Outcome::default();
    open(study)?.edit(|edit| -> Result<()> {
        let finding =
            edit.row("findings", &[("finding_id", finding_id)])?.with_context(|| unknown("finding", finding_id))?;
        let bug = edit.row("bugs", &[("bug_id", bug_id)])?.with_context(|| unknown("bug", bug_id))?;
        if finding["repo"] != bug["repo"] {
            bail!(UsageError(format!(
                "{finding_id} is in {}, and {bug_id} in {}",
                finding.text("repo"),
                bug.text("repo")
            )));
        }
        let covered = edit.row("coverage", &[("run_id", finding.text("run_id")), ("repo", finding.text("repo"))])?;
        if !covered.is_some_and(|covered| covered.flag("scored")) {
            outcome
                .warnings
                .push("the verdict will count once the finding's run is scored on this repository".to_owned());
        }
        let verdict = if is_match { "match" } else { "no_match" };
        let Signature { reason, person } = signature;
        let row = json!({
            "finding_id": finding_id, "bug_id": bug_id, "verdict": verdict,
            "source": "person", "judge": person, "reasoning": reason,
        });
        Ok(edit.insert("matches", row)?)
    })?;
    outcome.done.push(format!("{finding_id} {} {bug_id}.", if is_match { "matches" } else { "does not match" }));
    Ok(outcome)
}

/// Takes bugs out of the reference set, or puts them back. Their verdicts stay, so the scores follow at once.
pub fn exclude(study: &Path, bug_ids: &[String], excluded: bool, signature: &Signature) -> Result<Outcome> {
    signature.check()?;
    let (mut outcome, state) = (Outcome::default(), if excluded { "excluded" } else { "in the reference set" });
    open(study)?.edit(|edit| -> Result<()> {
        for bug_id in bug_ids {
            let chosen = [("bug_id", bug_id.as_str())];
            if edit.row("bugs", &chosen)?.with_context(|| unknown("bug", bug_id))?.flag("excluded") == excluded {
                outcome.warnings.push(format!("{bug_id} is {state} already"));
                continue;
            }
            edit.update("bugs", &chosen, json!({ "excluded": excluded }))?;
            let Signature { reason, person } = signature;
            edit.insert(
                "exclusions",
                json!({ "bug_id": bug_id, "excluded": excluded, "person": person, "reason": reason }),
            )?;
            outcome.done.push(format!("{bug_id} is {state}."));
        }
        Ok(())
    })?;
    Ok(outcome)
}

pub(crate) fn unknown(noun: &str, id: &str) -> UsageError {
    UsageError(format!("the study has no {noun} {id:?}"))
}
