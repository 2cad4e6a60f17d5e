//! The validation panel: whether a sample of each configuration's findings are real bugs.
//!
//! Every judge of the first tier rules on a finding. Unless two or more decide and all agree, the second tier does too.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail};
use probe_model::display::{count, counted, listed};
use probe_model::{Row, UsageError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::subject::Subject;
use super::verdict::{Decision, Verdict};
use super::workspace::Workspace;
use super::{documents, sample};
use crate::Outcome;
use crate::ask::{Asked, Asker, Question};
use crate::cells::{Cells, abridged};
use crate::report::Report;
use crate::stage::Stage;
use crate::stages::describe_failures;

const TIME_LIMIT: Duration = Duration::from_secs(3600);
/// For a dry run: a judge's replies, their size, and the share of findings that reach the second tier.
pub(crate) const LIKELY_STEPS: f64 = 10.0;
pub(crate) const LIKELY_STEP_TOKENS: (u64, u64) = (15_000, 700);
pub(crate) const LIKELY_SPLIT: f64 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Panel {
    pub tier1: Vec<String>,
    pub tier2: Vec<String>,
    /// From each configuration's first run.
    pub sample: usize,
    pub seed: u32,
    /// Give the judges no shell, although there is an environment.
    pub read_only: bool,
}

impl Default for Panel {
    fn default() -> Self {
        Self { tier1: Vec::new(), tier2: Vec::new(), sample: 100, seed: 0, read_only: false }
    }
}

struct Case<'a> {
    config: &'a str,
    finding: Row,
    subject: &'a Subject,
    context: &'a str,
    /// Each as its row of `verdicts`, but for the verdict.
    votes: Vec<(Value, Asked<Verdict>)>,
}

impl Case<'_> {
    /// A judge that could not be reached may yet answer.
    fn is_waiting(&self) -> bool {
        self.votes
            .iter()
            .any(|(_, asked)| asked.is_pending() || asked.failure().is_some_and(|failure| !failure.is_lasting))
    }

    fn decision(&self) -> Option<Decision> {
        self.votes.chunk_by(|a, b| a.0["tier"] == b.0["tier"]).find_map(|tier| {
            let decided: Vec<Decision> = tier.iter().filter_map(|(_, asked)| Some(asked.answer()?.verdict)).collect();
            (decided.len() >= 2 && decided.iter().all(|one| *one == decided[0])).then(|| decided[0])
        })
    }
}

pub(crate) fn validate(stage: &Stage, panel: &Panel, context_model: Option<&str>, outcome: &mut Outcome) -> Result<()> {
    if panel.tier1.len() < 2 || panel.tier2.len() == 1 || panel.sample == 0 {
        bail!(UsageError("the panel needs a sample, and two or more judges in each of its tiers".to_owned()));
    }
    // A model that sits twice gives two opinions, and not one counted twice.
    let mut seats: HashMap<String, u32> = HashMap::new();
    let tiers = [&panel.tier1, &panel.tier2].map(|models| {
        let seat = |model: &String| {
            let asker = stage.asker_of(Some(model));
            let seat = *seats.entry(asker.judge()).and_modify(|seat| *seat += 1).or_insert(1);
            (asker, seat, if seat > 1 { format!("{} #{seat}", asker.judge()) } else { asker.judge() })
        };
        models.iter().map(seat).collect::<Vec<_>>()
    });
    let judges = tiers.each_ref().map(|tier| tier.iter().map(|(.., judge)| judge.as_str()).collect());
    let samples = sample::draw(stage, panel, &judges, outcome)?;
    let drawn: Vec<(&str, Row)> =
        samples.iter().flat_map(|sample| sample.due.iter().map(|finding| (sample.config, finding.clone()))).collect();
    let mut subjects = Vec::new();
    for repo in stage.repos.iter().filter(|repo| drawn.iter().any(|(_, finding)| finding["repo"] == repo["repo"])) {
        // Leaving a repository out would bias the sample.
        let subject = Subject::for_stage(stage, repo, panel.read_only, outcome);
        subjects.push(
            subject.map_err(|error| error.context(format!("cannot validate the findings in {}", repo.text("repo"))))?,
        );
    }
    let contexts = documents::ensure(
        stage,
        stage.asker_of(context_model.or(Some(&panel.tier1[0]))),
        &subjects,
        documents::FOR_PANEL,
        outcome,
    )?;
    let Some(contexts) = contexts.into_iter().collect::<Option<Vec<String>>>() else { return Ok(()) };
    let case = |(config, finding): (_, Row)| {
        let place =
            subjects.iter().position(|subject| subject.name == finding.text("repo")).expect("its repository is open");
        Case { config, finding, subject: &subjects[place], context: &contexts[place], votes: Vec::new() }
    };
    let mut cases: Vec<Case> = drawn.into_iter().map(case).collect();

    for (tier, judges) in (1..).zip(&tiers) {
        let open: Vec<usize> =
            (0..cases.len()).filter(|&place| !cases[place].is_waiting() && cases[place].decision().is_none()).collect();
        let undecided = cases.iter().filter(|case| case.is_waiting()).count();
        for &(asker, seat, ref judge) in judges {
            asker.foresee(undecided as f64 * LIKELY_SPLIT * LIKELY_STEPS, LIKELY_STEP_TOKENS.0, LIKELY_STEP_TOKENS.1);
            let activity = format!("Tier {tier}: {judge}");
            let votes = asker.each_within(stage.settings.agents_at_once, &activity, &open, |&place| {
                vote(asker, &cases[place], seat)
            })?;
            open.iter()
                .zip(votes)
                .for_each(|(&place, vote)| cases[place].votes.push((json!({ "judge": judge, "tier": tier }), vote)));
        }
    }

    // The findings that are decided first are the easy ones, so a configuration's verdicts are stored together.
    let mut unfinished: Vec<&str> = cases.iter().filter(|case| case.is_waiting()).map(|case| case.config).collect();
    unfinished.dedup();
    outcome.left.extend(describe_failures(
        cases.iter().flat_map(|case| &case.votes).filter_map(|vote| vote.1.failure()),
        "verdict",
    ));
    cases.retain(|case| !unfinished.contains(&case.config));
    let finished = samples.iter().filter(|sample| !unfinished.contains(&sample.config));
    store(stage, &cases, finished.flat_map(|sample| &sample.outdated))?;
    let [confirmed, rejected, split] = [Some(Decision::Confirmed), Some(Decision::Rejected), None]
        .map(|decision| count(cases.iter().filter(|case| case.decision() == decision).count()));
    let findings = counted(cases.len(), "finding");
    outcome.done.push(match cases.len() {
        0 => "The panel gave no new verdict.".to_owned(),
        _ => format!(
            "The panel ruled on {findings}: {confirmed} confirmed, {rejected} rejected and {split} inconclusive."
        ),
    });
    outcome.left.extend((!unfinished.is_empty()).then(|| format!("Not finished: {}.", listed(unfinished))));
    Ok(())
}

/// The judge sees neither the finding's id nor its finder's severity and confidence.
fn vote(asker: &Asker, case: &Case, seat: u32) -> Result<Asked<Verdict>> {
    let (report, has_shell) = (Report::new(&case.finding, "finding_id"), case.subject.tools() != "read");
    let workspace = Workspace::new(case.subject, asker, TIME_LIMIT);
    let values = json!({ "finding": report.for_prompt(), "context": case.context, "has_shell": has_shell });
    let question = Question {
        repeat: seat,
        setting: case.subject.setting(),
        toolbox: Some(&workspace),
        ..Question::new("panel", report.id, values)
    };
    let asked = asker.ask(&question, |verdict: &Verdict| {
        verdict.check(asker.hands_out_workspaces() || !workspace.printed().is_empty())
    })?;
    if asked.is_pending() {
        asker.foresee(LIKELY_STEPS - 1.0, LIKELY_STEP_TOKENS.0, LIKELY_STEP_TOKENS.1);
    }
    Ok(asked)
}

/// Each proof of concept is run once more in a fresh container, and what it printed is stored beside what its judge said.
fn store<'a>(stage: &Stage, cases: &[Case], outdated: impl Iterator<Item = &'a String>) -> Result<()> {
    let runner = stage.asker_of(None);
    let rows = runner.each_within(stage.settings.agents_at_once, "Running the proofs of concept", cases, |case| {
        let row = |(cells, asked): &(Value, Asked<Verdict>)| {
            let mut row: Row = serde_json::from_value(cells.clone())?;
            let (said, receipt) = match asked {
                Asked::Answered(verdict, receipt) => {
                    let poc = verdict.poc.as_deref().filter(|_| !runner.is_dry_run() && case.subject.sandbox.is_some());
                    let output = poc.map(|poc| Workspace::new(case.subject, runner, TIME_LIMIT).shell(poc)).transpose()?;
                    (verdict.cells(output.map(|output| abridged(&output, 4000))), receipt)
                }
                Asked::Failed(failure) => (json!({ "verdict": "failed" }), &failure.receipt),
                Asked::Pending => unreachable!("a case that waits is not stored"),
            };
            let known = json!({ "finding_id": case.finding["finding_id"], "tools": case.subject.tools(), "prompt": receipt.prompt, "request_id": receipt.request_id });
            row.extend([known, said].into_iter().filter_map(|cells| serde_json::from_value::<Row>(cells).ok()).flatten());
            Ok(row)
        };
        case.votes.iter().map(row).collect::<Result<Vec<Row>>>()
    })?;
    anyhow::ensure!(!stage.job.is_cancelled() || cases.is_empty(), "cancelled");
    stage.writer.edit(|edit| -> Result<()> {
        for finding_id in outdated {
            edit.delete("verdicts", &[("finding_id", finding_id), ("source", "model")])?;
        }
        for (case, rows) in cases.iter().zip(rows) {
            edit.delete("verdicts", &[("finding_id", case.finding.text("finding_id")), ("source", "model")])?;
            rows.into_iter().try_for_each(|row| edit.insert("verdicts", row))?;
        }
        Ok(())
    })
}
