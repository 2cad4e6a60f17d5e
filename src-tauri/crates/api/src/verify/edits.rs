//! What people changed by hand, and what that did to the scores.

use anyhow::Result;
use probe_analysis::tables::LEADERBOARD;
use probe_analysis::{Dataset, Scope};
use probe_model::display::shortened;
use probe_model::results::{Score, ScoreChange};
use probe_model::{Filter, Job, Parameters, Printed, ResultRow, Table};
use probe_store::PersonEdit;

use crate::Session;

pub(super) fn find(session: &Session) -> Result<(Vec<String>, Option<Printed>)> {
    let (verdicts, excluded) = {
        let study = session.study();
        (study.person_edits()?, study.excluded_bugs()?)
    };
    let excluded = excluded.into_iter().map(|bug| format!("{bug} is excluded from the reference set"));
    let edits: Vec<String> = verdicts.into_iter().map(describe).chain(excluded).collect();
    if edits.is_empty() {
        return Ok((edits, None));
    }

    let mut unedited = session.dataset.facts.clone();
    unedited.judgements.retain(|judgement| !judgement.by_person);
    unedited.bugs.iter_mut().for_each(|bug| bug.excluded = false);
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
