//! What people changed by hand, and what that did to the scores.

use std::collections::HashMap;

use anyhow::Result;
use probe_analysis::tables::LEADERBOARD;
use probe_analysis::{Dataset, Scope};
use probe_model::display::shortened;
use probe_model::facts::Bug;
use probe_model::results::{Score, ScoreChange};
use probe_model::{Facts, Filter, Job, Parameters, Printed, ResultRow, Row, Table};
use probe_store::{PersonEdit, Study};
use serde_json::Value;

use crate::Session;
use crate::records::change_of;

const NO_REASON: &str = "no reason is recorded";

pub(super) struct Edits {
    verdicts: Vec<PersonEdit>,
    exclusions: Vec<Row>,
}

impl Edits {
    pub fn read(study: &Study) -> Result<Self> {
        Ok(Self { verdicts: study.person_edits()?, exclusions: study.rows("exclusions", &[])? })
    }
}

pub(super) fn find(session: &Session, edits: Edits) -> Result<(Vec<String>, Option<Printed>)> {
    let exclusions = exclusions(&session.dataset.facts, &edits.exclusions);
    let adopted = edits.exclusions.iter().filter(|row| row.contains_key("adopted_from"));
    let adopted: Vec<&str> = adopted.filter_map(|row| row.get("bug_id")?.as_str()).collect();
    let edits: Vec<String> = edits.verdicts.into_iter().map(describe).chain(exclusions).collect();
    if edits.is_empty() {
        return Ok((edits, None));
    }

    let mut unedited = session.dataset.facts.clone();
    unedited.judgements.retain(|judgement| !judgement.by_person);
    unedited.bugs.iter_mut().zip(&unedited.bug_ids).for_each(|(bug, id)| bug.excluded = adopted.contains(&id.as_ref()));
    let (before, after) = (scores(&Dataset::new(unedited)?)?, scores(&session.dataset)?);
    let change = |after: &Score| {
        let before = before.iter().find(|before| before.config == after.config)?;
        ((before.recall, before.precision) != (after.recall, after.precision)).then(|| ScoreChange {
            config: after.config.clone(),
            recall_before: before.recall,
            recall_after: after.recall,
            precision_before: before.precision,
            precision_after: after.precision,
            f1_before: before.f1,
            f1_after: after.f1,
        })
    };
    let changes: Vec<ScoreChange> = after.iter().filter_map(change).collect();
    let table =
        Table::new("score-changes", "Scores before and after the edits", ScoreChange::COLUMNS.to_vec(), &changes);
    Ok((edits, (!changes.is_empty()).then(|| table.printed())))
}

fn scores(dataset: &Dataset) -> Result<Vec<Score>> {
    let (filter, parameters, job) = (Filter::default(), Parameters::default(), Job::default());
    Ok(LEADERBOARD.get_or_empty(&Scope::new(dataset, &filter, &parameters, &job)?)?.to_vec())
}

fn describe(PersonEdit { finding_id, bug_id, verdict, model_verdict, judge, reasoning }: PersonEdit) -> String {
    let (who, model) =
        (judge.unwrap_or_else(|| "a person".to_owned()), model_verdict.unwrap_or_else(|| "nothing".to_owned()));
    let reason = reasoning.map(|reason| format!(" ({})", shortened(&reason, 200))).unwrap_or_default();
    format!("{finding_id} and {bug_id}: {who} says {verdict}, where the model said {model}{reason}")
}

/// Each bug that is excluded or once was, with who excluded and restored it and why.
fn exclusions(facts: &Facts, history: &[Row]) -> Vec<String> {
    let mut steps: HashMap<&str, Vec<String>> = HashMap::new();
    for row in history {
        let text = |column: &str| row.get(column).and_then(Value::as_str);
        let verb = change_of(row);
        let (who, why) = (text("person").unwrap_or("a person"), shortened(text("reason").unwrap_or(NO_REASON), 200));
        steps.entry(text("bug_id").unwrap_or_default()).or_default().push(format!("{who} {verb} it ({why})"));
    }
    let line = |(id, bug): (&str, &Bug)| match (bug.excluded, steps.get(id).map(|steps| steps.join("; "))) {
        (true, steps) => {
            Some(format!("{id} is excluded from the reference set: {}", steps.as_deref().unwrap_or(NO_REASON)))
        }
        (false, Some(steps)) if !steps.contains(" restored it") => Some(format!("{id} was a finding: {steps}")),
        (false, steps) => Some(format!("{id} is back in the reference set: {}", steps?)),
    };
    facts.bug_ids.iter().map(AsRef::as_ref).zip(&facts.bugs).filter_map(line).collect()
}
