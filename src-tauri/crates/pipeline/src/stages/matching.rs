//! Scoring runs: the filter chooses pairs of a finding and a bug, and the judge rules on each.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail};
use probe_model::display::{count, counted, listed};
use probe_model::{Row, UsageError};
use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::pairing::{Unit, filter_and_store};
use super::{can_stand, describe_failures};
use crate::Outcome;
use crate::ask::Asked;
use crate::cells::Cells;
use crate::control::strict::{self, KnownFix};
use crate::judge::{self, Ruling};
use crate::stage::Stage;

/// How a finding is matched to a bug that has a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum MatchRule {
    /// The filter passes the pair, and the judge takes their reports for duplicates.
    Reports,
    /// The lines overlap a located hunk, and the judge agrees with the fix's diff.
    Strict,
}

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

pub(crate) fn score(
    stage: &Stage,
    no_filter: bool,
    rescore: bool,
    rule: Option<MatchRule>,
    outcome: &mut Outcome,
) -> Result<()> {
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
    units.extend(Unit::load_all(stage, &mending)?);
    let fixes = strict_fixes(stage, &units, rule, outcome)?;
    let mut chosen = choose_pairs(stage, &units[..due.len()], &fixes, no_filter, outcome)?;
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
        let (finding, bug) = (&unit.findings[finding], &unit.bugs[bug]);
        match fixes.get(&bug.id) {
            Some(fix) => fix.rule(asker, finding, &bug.id),
            None => judge::rule(asker, "match", finding, bug, 1),
        }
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

/// The fixes of the bugs that are matched strictly. Unless a rule is given, those are the bugs that came as patches.
fn strict_fixes(
    stage: &Stage,
    units: &[Unit],
    rule: Option<MatchRule>,
    outcome: &mut Outcome,
) -> Result<HashMap<String, KnownFix>> {
    let mut fixes = HashMap::new();
    for repo in units.iter().map(|unit| unit.repo.as_str()).collect::<BTreeSet<_>>() {
        let are_patches = stage.writer.read().count("patches", &[("repo", repo)])? > 0;
        match rule {
            Some(MatchRule::Reports) if are_patches => {
                bail!(UsageError(format!("the bugs of {repo} are patches, and have no reports to compare")))
            }
            Some(MatchRule::Strict) => {}
            _ if are_patches => {}
            _ => continue,
        }
        let own = strict::fixes(stage, repo, outcome)?;
        if own.is_empty() && stage.writer.read().count("bugs", &[("repo", repo)])? > 0 {
            bail!("no bug of {repo} has a fix, which strict matching needs");
        }
        fixes.extend(own);
    }
    Ok(fixes)
}

/// The pairs to judge in each unit.
fn choose_pairs(
    stage: &Stage,
    units: &[Unit],
    fixes: &HashMap<String, KnownFix>,
    no_filter: bool,
    outcome: &mut Outcome,
) -> Result<Vec<BTreeSet<Places>>> {
    let needs_filter =
        |unit: &&Unit| !no_filter && (fixes.is_empty() || unit.bugs.iter().any(|bug| !fixes.contains_key(&bug.id)));
    let filtered: Vec<Unit> = units.iter().filter(needs_filter).cloned().collect();
    warn_of_missing_snippets(&filtered, outcome);
    let mut candidates = if filtered.is_empty() { Vec::new() } else { filter_and_store(stage, &filtered)? }.into_iter();
    let choose = |unit: &Unit| {
        let passed = needs_filter(&unit).then(|| candidates.next()).flatten().unwrap_or_default();
        let passed: HashSet<Places> = passed.iter().map(|pair| (pair.left, pair.right)).collect();
        let on_fixed_tree =
            stage.runs.iter().any(|run| run.text("run_id") == unit.run_id && run.text("tree") == "fixed");
        let is_chosen = |&(finding, bug): &Places| match fixes.get(&unit.bugs[bug].id) {
            _ if no_filter => true,
            Some(fix) => fix.is_overlapped_by(&unit.findings[finding], on_fixed_tree),
            None => passed.contains(&(finding, bug)),
        };
        (0..unit.pairs()).map(|pair| (pair / unit.bugs.len(), pair % unit.bugs.len())).filter(is_chosen).collect()
    };
    Ok(units.iter().map(choose).collect())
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
