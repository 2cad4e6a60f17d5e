//! Scoring runs: the filter chooses pairs of a finding and a bug, and the judge rules on each.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail};
use probe_model::Row;
use probe_model::display::{count, counted, listed};
use serde_json::{Value, json};

use super::pairing::{Unit, filter_and_store};
use super::{can_stand, describe_failures};
use crate::Outcome;
use crate::ask::Asked;
use crate::cells::Cells;
use crate::judge::{self, Ruling};
use crate::stage::Stage;

/// A finding's and a bug's places in their unit.
type Places = (usize, usize);

pub(crate) fn filter_only(stage: &Stage, outcome: &mut Outcome) -> Result<()> {
    let units = Unit::load_all(stage, &coverage(stage, outcome)?)?;
    let candidates = filter_and_store(stage, &units)?;
    let (passed, pairs) = (candidates.iter().map(Vec::len).sum(), units.iter().map(Unit::pairs).sum());
    outcome.done.push(format!("{} of {} pass the filter.", count(passed), counted(pairs, "pair")));
    warn_of_missing_snippets(&units, outcome);
    Ok(())
}

pub(crate) fn score(stage: &Stage, no_filter: bool, rescore: bool, outcome: &mut Outcome) -> Result<()> {
    let (asker, mut due, mut mending, mut scored) = (stage.asker()?, Vec::new(), Vec::new(), 0);
    for covered in coverage(stage, outcome)? {
        let failed = [("run_id", covered.text("run_id")), ("repo", covered.text("repo")), ("verdict", "failed")];
        if rescore || no_filter || !covered.flag("scored") {
            due.push(covered);
            continue;
        }
        // Another judge's answers would make the score nobody's.
        let failed = stage.writer.read().rows("matches", &failed)?;
        if failed.iter().any(|row| row.text("judge") == asker.judge()) {
            mending.push(covered);
        } else {
            scored += 1;
        }
    }
    if scored > 0 {
        let audits = counted(scored, "audit");
        outcome
            .done
            .push(format!("Left {audits} of a repository alone, as scored already; --rescore judges them anew."));
    }

    let mut units = Unit::load_all(stage, &due)?;
    let mut chosen: Vec<BTreeSet<Places>> = if no_filter {
        let all =
            |unit: &Unit| (0..unit.pairs()).map(|pair| (pair / unit.bugs.len(), pair % unit.bugs.len())).collect();
        units.iter().map(all).collect()
    } else {
        warn_of_missing_snippets(&units, outcome);
        let candidates = filter_and_store(stage, &units)?.into_iter();
        candidates.map(|pairs| pairs.iter().map(|pair| (pair.left, pair.right)).collect()).collect()
    };
    units.extend(Unit::load_all(stage, &mending)?);
    chosen.resize(units.len(), BTreeSet::new());
    let standing: Vec<_> = units.iter().map(|unit| standing_verdicts(stage, unit)).collect::<Result<_>>()?;
    for (index, (chosen, standing)) in chosen.iter_mut().zip(&standing).enumerate() {
        // An earlier judge's match would go on counting unless this one ruled on it too.
        let is_open =
            |row: &Row| row.text("verdict") == "failed" || index < due.len() && row.text("verdict") == "match";
        chosen.extend(standing.iter().filter(|(_, row)| is_open(row)).map(|(places, _)| places));
    }

    let pairs: Vec<(&Unit, Places)> =
        units.iter().zip(&chosen).flat_map(|(unit, chosen)| chosen.iter().map(move |&places| (unit, places))).collect();
    let rulings = asker.each("Judging pairs", &pairs, |&(unit, (finding, bug))| {
        judge::rule(asker, "match", &unit.findings[finding], &unit.bugs[bug], 1)
    })?;

    let (judge, mut rest, mut unscored) = (asker.judge(), rulings.as_slice(), Vec::new());
    stage.writer.edit(|edit| -> Result<()> {
        for (index, ((unit, chosen), standing)) in units.iter().zip(&chosen).zip(&standing).enumerate() {
            let rulings = rest.split_off(..chosen.len()).expect("each pair has its ruling");
            // A score is one judge's throughout, so nothing is written before every pair has been asked.
            let failures: Vec<_> = rulings.iter().filter_map(Asked::failure).collect();
            let stands = stage.request.accept_failures || can_stand(&failures, rulings.len());
            let would_lose_score = due.get(index).is_some_and(|covered| covered.flag("scored")) && !stands;
            if would_lose_score || rulings.iter().any(Asked::is_pending) {
                unscored.push(unit);
                continue;
            }
            for (places, ruling) in chosen.iter().zip(rulings) {
                let row = verdict_row(unit, *places, &judge, ruling);
                let is_same = |old: &Row| ["verdict", "request_id"].iter().all(|&cell| old.get(cell) == row.get(cell));
                if !standing.get(places).is_some_and(is_same) {
                    edit.insert("matches", row)?;
                }
            }
            if index < due.len() {
                edit.update("coverage", &unit.chosen(), json!({ "scored": stands }))?;
                unscored.extend((!stands).then_some(unit));
            }
        }
        Ok(())
    })?;

    let answers: Vec<&Ruling> = rulings.iter().filter_map(Asked::answer).collect();
    let matches = answers.iter().filter(|ruling| ruling.is_duplicate).count();
    outcome.done.push(format!(
        "Judged {} of {}: {}.",
        count(answers.len()),
        counted(pairs.len(), "pair"),
        counted(matches, "match")
    ));
    let failures = describe_failures(rulings.iter().filter_map(Asked::failure), "pair");
    if stage.request.accept_failures { &mut outcome.warnings } else { &mut outcome.left }.extend(failures);
    if !unscored.is_empty() {
        let names = unscored.iter().map(|unit| format!("{} on {}", unit.run_id, unit.repo));
        let hint =
            if rulings.iter().any(Asked::is_pending) { "" } else { " --accept-failures scores them as they are." };
        outcome.left.push(format!("Not finished: {}.{hint}", listed(names)));
    }
    Ok(())
}

/// Where a repository has yet to be mined, every finding would count as unmatched.
fn coverage(stage: &Stage, outcome: &mut Outcome) -> Result<Vec<Row>> {
    let (mut coverage, sources) = (stage.coverage()?, stage.writer.read().rows("sources", &[])?);
    if coverage.is_empty() {
        bail!("there is no run to match; add one with `probe add-run`");
    }
    let is_due = |source: &&Row| {
        !source.contains_key("method") && coverage.iter().any(|covered| covered["repo"] == source["repo"])
    };
    let unmined: Vec<&str> = sources.iter().filter(is_due).map(|source| source.text("repo")).collect();
    coverage.retain(|covered| !unmined.contains(&covered.text("repo")));
    if !unmined.is_empty() {
        outcome.left.push(format!("There is no reference set yet for {}; mine it first.", listed(unmined)));
    }
    Ok(coverage)
}

/// The last verdict of a model on each pair that has one.
fn standing_verdicts(stage: &Stage, unit: &Unit) -> Result<HashMap<Places, Row>> {
    let [run, repo] = unit.chosen();
    let rows = stage.writer.read().rows("matches", &[run, repo, ("source", "model")])?;
    let findings: HashMap<&str, usize> = unit.findings.iter().map(|finding| finding.id.as_str()).zip(0..).collect();
    let bugs: HashMap<&str, usize> = unit.bugs.iter().map(|bug| bug.id.as_str()).zip(0..).collect();
    let placed = |row: Row| Some(((*findings.get(row.text("finding_id"))?, *bugs.get(row.text("bug_id"))?), row));
    Ok(rows.into_iter().filter_map(placed).collect())
}

fn verdict_row(unit: &Unit, (finding, bug): Places, judge: &str, ruling: &Asked<Ruling>) -> Value {
    let (verdict, reasoning, receipt) = match ruling {
        Asked::Answered(ruling, receipt) => {
            (if ruling.is_duplicate { "match" } else { "no_match" }, ruling.reasoning.as_str(), receipt)
        }
        // The ledger has the cause, which can name the user's servers.
        Asked::Failed(failure) => ("failed", "The judge gave no usable answer.", &failure.receipt),
        Asked::Pending => unreachable!("a unit with pending pairs is not written"),
    };
    json!({
        "finding_id": unit.findings[finding].id,
        "bug_id": unit.bugs[bug].id,
        "verdict": verdict,
        "judge": judge,
        "reasoning": reasoning,
        "prompt": receipt.prompt,
        "request_id": receipt.request_id,
    })
}

fn warn_of_missing_snippets(units: &[Unit], outcome: &mut Outcome) {
    let reports = units.iter().flat_map(|unit| unit.findings.iter().chain(unit.bugs.iter()));
    let bare = reports.filter(|report| report.line_start > 0 && report.code_snippet.is_empty());
    let bare: HashSet<&str> = bare.map(|report| report.id.as_str()).collect();
    if !bare.is_empty() {
        outcome.warnings.push(format!(
            "no code snippet in {} with lines, so the filter may lose matches; `probe attach` fills them in from a clone",
            counted(bare.len(), "record")
        ));
    }
}
