//! The false-positive auditor. It tries to refute each reference bug without seeing any commit message,
//! and what it finds is only flagged: a person decides what to exclude.

use anyhow::{Result, bail};
use probe_model::Row;
use probe_model::display::{count, counted};
use probe_repo::History;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::citations::{Ancestry, Check, Citation, Claims, DropGround, Evidence, slug};
use super::tools::HistoryTools;
use super::{LIKELY_STEP_TOKENS, LIKELY_STEPS};
use crate::ask::{Asked, Question};
use crate::audit::Subject;
use crate::cells::{Cells, abridged};
use crate::levels::Confidence;
use crate::report::Report;
use crate::stage::Stage;
use crate::stages::describe_failures;
use crate::{Outcome, clones};

const REQUIRED: [Check; 7] = [
    Check::FixDiff,
    Check::FixShape,
    Check::SnapshotFile,
    Check::TemporalAncestry,
    Check::SymbolSites,
    Check::Location,
    Check::Description,
];

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Ground {
    None,
    Temporal,
    NotDefect,
    WrongLocation,
    WrongDescription,
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    /// At least one for each required check.
    citations: Vec<Citation>,
    /// The commit that brought in what the fix repairs, or null if you found none.
    introducing_commit: Option<String>,
    /// What the ancestry tool says of that commit, or null.
    ancestry_answer: Option<Ancestry>,
    /// The crash or wrong result at the snapshot and the input that causes it, or why there is none.
    snapshot_misbehavior: String,
    /// PATH:LINE of the defect if it is outside the record's lines, and otherwise null.
    defect_site: Option<String>,
    reasoning: String,
    decisive_check: Check,
    /// One sentence, stated as a fact about the snapshot.
    decisive_evidence: String,
    ground: Ground,
    /// Required with temporal and not_defect, and otherwise null.
    drop_ground: Option<DropGround>,
    runner_up_ground: Option<Ground>,
    confidence: Confidence,
}

pub(crate) fn flag(stage: &Stage, outcome: &mut Outcome) -> Result<()> {
    let (asker, mut verdicts, mut unfixed) = (stage.asker()?, Vec::new(), 0);
    let mut has_bugs = false;
    for repo in &stage.repos {
        let (name, mut bugs) = (repo.text("repo"), stage.writer.read().rows("bugs", &[("repo", repo.text("repo"))])?);
        bugs.retain(|bug| !bug.flag("excluded"));
        has_bugs |= !bugs.is_empty();
        unfixed += bugs.extract_if(.., |bug| !bug.contains_key("fix_commit")).count();
        if bugs.is_empty() {
            continue;
        }
        let clone = match clones::open(repo) {
            Ok(clone) => clone,
            Err(error) => {
                outcome.left.push(format!("Cannot check {name}: {error:#}."));
                continue;
            }
        };
        let (history, runnable) =
            (History::new(&clone, repo.text("snapshot"), false)?, Subject::if_runnable(stage, name, outcome)?);
        let at_once = if runnable.is_some() { stage.settings.agents_at_once } else { usize::MAX };
        let lost = bugs.extract_if(.., |bug| history.resolve(bug.text("fix_commit")).is_err()).count();
        outcome
            .left
            .extend((lost > 0).then(|| format!("The clone of {name} lacks the fix of {}.", counted(lost, "bug"))));

        let answers = asker.each_within(at_once, &format!("{name}: looking for false positives"), &bugs, |bug| {
            let (fix, tools) = (bug.text("fix_commit"), HistoryTools::new(&history, runnable.as_ref(), asker));
            let evidence = Evidence {
                clone: &clone,
                history: &history,
                tools: &tools,
                fix,
                required: &REQUIRED,
                upstream: None,
                stat: "",
            };
            let question = Question::new("false-positive", bug.text("bug_id").to_owned(), values(repo, bug));
            let asked = asker.ask(&Question { is_hard: true, toolbox: Some(&tools), ..question }, |verdict| {
                enforce(verdict, &evidence)
            })?;
            if asked.is_pending() {
                asker.foresee(LIKELY_STEPS - 1.0, LIKELY_STEP_TOKENS.0, LIKELY_STEP_TOKENS.1);
            }
            Ok(asked)
        })?;
        stage.writer.edit(|edit| -> Result<()> {
            for (bug, cells) in bugs.iter().zip(&answers).filter_map(|(bug, asked)| Some((bug, cells(asked)?))) {
                edit.upsert("flags", &[("bug_id", bug.text("bug_id")), ("judge", &asker.judge())], cells)?;
            }
            Ok(())
        })?;
        verdicts.extend(answers);
    }
    if !has_bugs {
        bail!("there is no reference bug to check; mine some with `probe mine`");
    }

    let grounds: Vec<Ground> = verdicts.iter().filter_map(|asked| Some(asked.answer()?.ground)).collect();
    let flagged = grounds.iter().filter(|&&ground| ground != Ground::None).count();
    outcome.done.push(format!(
        "Checked {}, and flagged {}. None is removed.",
        counted(grounds.len(), "bug"),
        count(flagged)
    ));
    outcome.warnings.extend((unfixed > 0).then(|| format!("left out {} with no fix_commit", counted(unfixed, "bug"))));
    outcome.left.extend(describe_failures(verdicts.iter().filter_map(Asked::failure), "bug"));
    let pending = verdicts.iter().filter(|asked| asked.is_pending()).count();
    outcome.left.extend((pending > 0).then(|| format!("Not checked yet: {}.", counted(pending, "bug"))));
    Ok(())
}

fn values(repo: &Row, bug: &Row) -> Value {
    json!({
        "snapshot": repo.text("snapshot"),
        "fix": bug.text("fix_commit"),
        "record": Report::new(bug, "bug_id").for_prompt(),
        "suggested_fix": abridged(bug.text("suggested_fix"), 4000),
    })
}

fn cells(asked: &Asked<Verdict>) -> Option<Value> {
    Some(match asked {
        Asked::Answered(verdict, receipt) => {
            let is_flagged = verdict.ground != Ground::None;
            json!({
                "verdict": if is_flagged { "flagged" } else { "stands" },
                "ground": is_flagged.then(|| slug(verdict.ground)),
                "reasoning": format!("{}\n\n{}\n\n{}", verdict.decisive_evidence, verdict.snapshot_misbehavior, verdict.reasoning),
                "request_id": receipt.request_id,
                "drop_ground": verdict.drop_ground.map(slug),
                "runner_up": verdict.runner_up_ground.map(slug),
                "defect_site": verdict.defect_site,
                "confidence": verdict.confidence.as_str(),
                "prompt": receipt.prompt,
            })
        }
        Asked::Failed(failure) => json!({
            "verdict": "failed",
            "ground": null,
            "reasoning": "The model gave no usable answer.",
            "request_id": failure.receipt.request_id,
        }),
        Asked::Pending => return None,
    })
}

fn enforce(verdict: &Verdict, evidence: &Evidence) -> Result<(), String> {
    use DropGround::*;
    let fault = match (verdict.ground, verdict.drop_ground) {
        (Ground::Temporal, Some(PreconditionPostdates | CodeAbsent)) => None,
        (Ground::Temporal, _) => Some("temporal needs the drop_ground precondition_postdates or code_absent"),
        (Ground::NotDefect, Some(DeliberateRejection | CapabilityAbsent)) => None,
        (Ground::NotDefect, _) => Some("not_defect needs the drop_ground deliberate_rejection or capability_absent"),
        (_, Some(_)) => Some("only temporal and not_defect have a drop_ground"),
        (Ground::WrongLocation, _) if verdict.defect_site.is_none() => Some("wrong_location needs the defect_site"),
        _ if verdict.snapshot_misbehavior.trim().is_empty() => Some("snapshot_misbehavior is empty"),
        _ => None,
    };
    let claims = Claims {
        citations: &verdict.citations,
        decisive_check: verdict.decisive_check,
        introducing_commit: verdict.introducing_commit.as_deref(),
        ancestry_answer: verdict.ancestry_answer,
        drop_ground: verdict.drop_ground,
    };
    evidence.recheck(&claims, fault)
}
