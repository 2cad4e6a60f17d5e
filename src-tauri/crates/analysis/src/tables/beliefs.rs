//! What agents say of the bugs that are left and of their own reports, and when they stop.

use std::collections::{BTreeMap, HashMap, HashSet};

use probe_model::control::{Checkpoint, Stop};
use probe_model::results::{Belief, StatedConfidence, Stopping};
use probe_stats::{mean, ratio};

use super::paired::{Pair, by_models, pairs, removed_bugs};
use crate::analysis::Notes;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static BELIEFS: Analysis<Belief> = Analysis::new("beliefs", "Bugs left on stopping, stated and known", beliefs);
pub static CONFIDENCE: Analysis<StatedConfidence> =
    Analysis::new("confidence", "Stated confidence against precision", confidence);
pub static STOPS: Analysis<Stopping> = Analysis::new("stops", "When and why audits stop", stops);

/// By run and repository, for those in view.
pub(crate) fn last_checkpoints(scope: &Scope) -> BTreeMap<(u32, u32), Checkpoint> {
    let mut in_view: Vec<&Checkpoint> =
        scope.facts.control.checkpoints.iter().filter(|point| is_in_view(scope, point.run, point.repo)).collect();
    in_view.sort_by_key(|point| point.step);
    in_view.into_iter().map(|point| ((point.run, point.repo), *point)).collect()
}

fn is_in_view(scope: &Scope, run: u32, repo: u32) -> bool {
    scope.shows_repo(repo) && scope.shows_config(&scope.run(run).config) && scope.coverage(run, repo).is_some()
}

fn none_stated() -> Error {
    Error::missing("No run in view has stated its beliefs.", remedies::EXPLORE)
}

fn beliefs(scope: &Scope, notes: &mut Notes) -> Result<Vec<Belief>> {
    let (last, removed, mut pairs) = (last_checkpoints(scope), removed_bugs(scope), pairs(scope, &mut Notes::new())?);
    pairs.retain(|pair| pair.runs.iter().all(|&run| last.contains_key(&(run, pair.repo))));
    if pairs.is_empty() {
        return Err(none_stated());
    }
    // An agent's estimate is of all bugs, so no severity narrows what it is set against.
    let left = |pair: &Pair, side: usize| {
        let (run, found) = (pair.runs[side], scope.found_by(pair.runs[side]));
        let bugs = scope.facts.bugs.iter().enumerate().filter(|(_, bug)| bug.repo == pair.repo && !bug.excluded);
        let present: Vec<usize> = bugs.map(|(bug, _)| bug).filter(|&bug| side == 0 || !removed[bug]).collect();
        let is_known = scope.is_scored(run, pair.repo) || side == 1 && present.is_empty();
        is_known.then(|| present.iter().filter(|&&bug| !found[bug]).count() as f64)
    };
    let row = |(model, pairs): (&str, Vec<Pair>)| {
        let [buggy, fixed] =
            [0, 1].map(|side| mean(pairs.iter().map(|pair| last[&(pair.runs[side], pair.repo)].remaining)));
        let [true_buggy, true_fixed] =
            [0, 1].map(|side| pairs.iter().map(|pair| left(pair, side)).collect::<Option<Vec<f64>>>().and_then(mean));
        Belief { model: model.to_owned(), pairs: pairs.len(), buggy, fixed, true_buggy, true_fixed }
    };
    let rows: Vec<Belief> = by_models(scope, &pairs, |pair| pair.runs[0]).into_iter().map(row).collect();
    if rows[0].true_buggy.zip(rows[0].true_fixed).is_none() {
        notes.push("The known bugs left are given only where every pair is scored.".to_owned());
    }
    Ok(rows)
}

fn confidence(scope: &Scope, _: &mut Notes) -> Result<Vec<StatedConfidence>> {
    let last: Vec<Checkpoint> =
        last_checkpoints(scope).into_values().filter(|point| !scope.run(point.run).on_fixed_tree).collect();
    let stated: HashMap<u32, f64> = scope.facts.control.confidences.iter().copied().collect();
    if stated.is_empty() && last.iter().all(|point| point.p_genuine.is_none()) || last.is_empty() {
        return Err(none_stated());
    }
    let row = |(model, points): (&str, Vec<Checkpoint>)| {
        let audits: HashSet<(u32, u32)> = points.iter().map(|point| (point.run, point.repo)).collect();
        let runs: Vec<u32> = points.iter().map(|point| point.run).collect();
        let reports: Vec<_> =
            scope.findings_of(&runs, &scope.repos).filter(|(_, one)| audits.contains(&(one.run, one.repo))).collect();
        let with_reports: HashSet<(u32, u32)> = reports.iter().map(|(_, one)| (one.run, one.repo)).collect();
        let is_scored = reports.iter().all(|(_, one)| scope.is_scored(one.run, one.repo));
        let matched = reports.iter().filter(|(finding, _)| scope.dataset.is_matched[*finding as usize]).count();
        StatedConfidence {
            model: model.to_owned(),
            reports: reports.len(),
            confidence: mean(reports.iter().map(|(finding, _)| stated.get(finding).copied())),
            p_genuine: mean(
                points
                    .iter()
                    .filter(|point| with_reports.contains(&(point.run, point.repo)))
                    .map(|point| point.p_genuine),
            ),
            precision: ratio(matched as f64, reports.len() as f64).filter(|_| is_scored),
        }
    };
    Ok(by_models(scope, &last, |point| point.run).into_iter().map(row).collect())
}

fn stops(scope: &Scope, _: &mut Notes) -> Result<Vec<Stopping>> {
    let stops: Vec<Stop> =
        scope.facts.control.stops.iter().copied().filter(|stop| is_in_view(scope, stop.run, stop.repo)).collect();
    if stops.is_empty() {
        return Err(Error::missing("No run in view says why it stopped.", remedies::EXPLORE));
    }
    let (last, mut rows) = (last_checkpoints(scope), Vec::new());
    for (model, stops) in by_models(scope, &stops, |stop| stop.run) {
        for (tree, is_fixed) in [("buggy", false), ("fixed", true)] {
            let own: Vec<&Stop> = stops.iter().filter(|stop| scope.run(stop.run).on_fixed_tree == is_fixed).collect();
            let finished = own.iter().filter(|stop| stop.is_voluntary).count();
            rows.extend((!own.is_empty()).then(|| Stopping {
                model: model.to_owned(),
                tree: tree.to_owned(),
                audits: own.len(),
                finished,
                out_of_budget: own.len() - finished,
                calls: mean(own.iter().map(|stop| stop.calls.map(|calls| calls as f64))),
                budget: mean(own.iter().map(|stop| stop.budget.map(|budget| budget as f64))),
                p_clean: mean(own.iter().map(|stop| last.get(&(stop.run, stop.repo))?.p_clean)),
            }));
        }
    }
    Ok(rows)
}
