//! Scoring the filter and a judge against labelled pairs, and tuning the thresholds on them. No verdict is stored.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use probe_formats::findings::{Label, read_labels};
use probe_model::UsageError;
use probe_model::display::counted;
use probe_similarity::{Signals, tune};
use probe_stats::proportion::agreement;
use probe_stats::ratio;
use serde::Serialize;
use ts_rs::TS;

use super::describe_failures;
use super::pairing::{Unit, embed};
use crate::ask::Asked;
use crate::cells::Cells;
use crate::report::{Report, records};
use crate::stage::Stage;
use crate::{Outcome, judge};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Calibration {
    pub scores: Vec<JudgeScore>,
    /// The thresholds that keep every labelled match and pass the fewest labelled pairs.
    pub tuned: Option<Signals>,
}

/// One way of deciding, against the labels. A pair that it left undecided is in none of the rates.
#[derive(Clone, Debug, Serialize, TS)]
pub struct JudgeScore {
    pub decider: String,
    pub decided: usize,
    pub undecided: usize,
    pub true_matches: usize,
    pub false_matches: usize,
    pub missed: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub kappa: Option<f64>,
}

struct Labelled<'a> {
    finding: &'a Report,
    bug: &'a Report,
    signals: Signals,
    is_match: bool,
    /// Whether the finding's run has a score on this repository.
    is_scored: bool,
}

pub(crate) fn calibrate(stage: &Stage, labels: &Path, repeats: u32, outcome: &mut Outcome) -> Result<()> {
    if repeats == 0 {
        bail!(UsageError("the judge has to run at least once".to_owned()));
    }
    let labels = read_labels(labels).context("cannot read the labels")?;
    let coverage = stage.coverage()?;
    let units = Unit::load_all(stage, &coverage)?;
    let (units, pairs) = locate(stage, units, &labels)?;
    let (filter, mut labelled) = (embed(stage, &units)?, Vec::new());
    for (unit, pairs) in units.iter().zip(pairs) {
        let places: Vec<(usize, usize)> = pairs.iter().map(|&(finding, bug, _)| (finding, bug)).collect();
        let signals = filter.signals(&records(&unit.findings), &records(unit.bugs.iter()), &places)?;
        let is_scored = coverage.iter().any(|covered| {
            covered.flag("scored") && unit.chosen().iter().all(|(cell, value)| covered.text(cell) == *value)
        });
        labelled.extend(pairs.into_iter().zip(signals).map(|((finding, bug, is_match), signals)| Labelled {
            finding: &unit.findings[finding],
            bug: &unit.bugs[bug],
            signals,
            is_match,
            is_scored,
        }));
    }
    let matches = labelled.iter().filter(|pair| pair.is_match).count();
    outcome.done.push(format!(
        "The labels cover {}, with {}.",
        counted(labelled.len(), "pair"),
        counted(matches, "match")
    ));

    let thresholds = &stage.settings.thresholds;
    let mut scores = vec![score("filter", &labelled, |_, pair| Some(pair.signals.reaches(thresholds)))];
    let has_both = 0 < matches && matches < labelled.len();
    let tuned = has_both.then(|| tune(&labelled.iter().map(|pair| (pair.signals, pair.is_match)).collect::<Vec<_>>()));
    if let Some(tuned) = &tuned {
        scores.push(score("tuned filter", &labelled, |_, pair| Some(pair.signals.reaches(&tuned.thresholds))));
        outcome
            .warnings
            .push("the tuned filter is scored on the pairs that it was tuned on; check it on others".to_owned());
        outcome
            .warnings
            .extend((!tuned.optimal).then(|| "the search for thresholds ended early, at its best so far".to_owned()));
    } else {
        outcome.warnings.push("tuning the thresholds needs both matches and other pairs among the labels".to_owned());
    }

    let stored = stage.writer.read().rows("matches", &[("source", "model")])?;
    let stored: HashMap<(&str, &str), &str> =
        stored.iter().map(|row| ((row.text("finding_id"), row.text("bug_id")), row.text("verdict"))).collect();
    let stored = score("stored verdicts", &labelled, |_, pair| {
        // The score counts a pair that never reached the judge as no match.
        let verdict = stored
            .get(&(pair.finding.id.as_str(), pair.bug.id.as_str()))
            .copied()
            .or(pair.is_scored.then_some("no_match"))?;
        (verdict != "failed").then_some(verdict == "match")
    });
    scores.extend((stored.decided > 0).then_some(stored));

    for repeat in (1..=repeats).filter(|_| stage.has_model()) {
        let asker = stage.asker()?;
        let rulings = asker
            .each("Judging pairs", &labelled, |pair| judge::rule(asker, "match", pair.finding, pair.bug, repeat))?;
        let name = if repeats > 1 { format!("judge, run {repeat}") } else { "judge".to_owned() };
        let ruled = |place: usize| rulings[place].answer().map(|ruling| ruling.is_duplicate);
        scores.push(score(&name, &labelled, |place, _| ruled(place)));
        scores.push(score(&format!("filter and {name}"), &labelled, |place, pair| {
            ruled(place).map(|is_match| is_match && pair.signals.reaches(thresholds))
        }));
        outcome.left.extend(describe_failures(rulings.iter().filter_map(Asked::failure), "pair"));
        let pending = rulings.iter().filter(|ruling| ruling.is_pending()).count();
        outcome
            .left
            .extend((pending > 0).then(|| format!("The {name} has yet to rule on {}.", counted(pending, "pair"))));
    }
    outcome.calibration = Some(Calibration { scores, tuned: tuned.map(|tuned| tuned.thresholds) });
    Ok(())
}

/// A finding's and a bug's places in their unit, and the label.
type Located = Vec<(usize, usize, bool)>;

/// The units that have labelled pairs, with those pairs. A label outside the chosen runs and repositories is left out.
fn locate(stage: &Stage, units: Vec<Unit>, labels: &[Label]) -> Result<(Vec<Unit>, Vec<Located>)> {
    let mut homes: HashMap<&str, (usize, usize)> = HashMap::new();
    for (index, unit) in units.iter().enumerate() {
        homes.extend(unit.findings.iter().enumerate().map(|(place, finding)| (finding.id.as_str(), (index, place))));
    }
    let mut located = vec![Located::new(); units.len()];
    for Label { finding_id, bug_id, is_match } in labels {
        let Some(&(index, finding)) = homes.get(finding_id.as_str()) else {
            if stage.writer.read().count("findings", &[("finding_id", finding_id)])? == 0 {
                bail!("the labels name the finding {finding_id:?}, which the study does not have");
            }
            continue;
        };
        let Some(bug) = units[index].bugs.iter().position(|bug| bug.id == *bug_id) else {
            bail!("the labels pair {finding_id:?} with {bug_id:?}, which is no bug of {}", units[index].repo);
        };
        located[index].push((finding, bug, *is_match));
    }
    let located: (Vec<Unit>, Vec<Located>) =
        units.into_iter().zip(located).filter(|(_, pairs)| !pairs.is_empty()).unzip();
    if located.0.is_empty() {
        bail!("no labelled pair is among the chosen runs and repositories");
    }
    Ok(located)
}

fn score(decider: &str, pairs: &[Labelled], decide: impl Fn(usize, &Labelled) -> Option<bool>) -> JudgeScore {
    let decided: Vec<(bool, bool)> =
        pairs.iter().enumerate().filter_map(|(place, pair)| Some((decide(place, pair)?, pair.is_match))).collect();
    let cell = |wanted: (bool, bool)| decided.iter().filter(|&&pair| pair == wanted).count();
    let (true_matches, false_matches, missed) = (cell((true, true)), cell((true, false)), cell((false, true)));
    JudgeScore {
        decider: decider.to_owned(),
        decided: decided.len(),
        undecided: pairs.len() - decided.len(),
        true_matches,
        false_matches,
        missed,
        precision: ratio(true_matches as f64, (true_matches + false_matches) as f64),
        recall: ratio(true_matches as f64, (true_matches + missed) as f64),
        kappa: agreement([[true_matches, false_matches], [missed, cell((false, false))]]).1,
    }
}
