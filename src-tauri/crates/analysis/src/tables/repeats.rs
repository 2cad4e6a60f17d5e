//! What repeated runs of one configuration show.

use std::collections::BTreeMap;

use probe_model::facts::LabelId;
use probe_model::results::{EnsemblePoint, Rediscovered, RerunSpread, TypeOverlap};
use probe_stats::{mean, ratio, standard_deviation};
use rayon::prelude::*;

use crate::analysis::Notes;
use crate::clusters::{Repeated, require_repeats};
use crate::scope::Config;
use crate::tally::{Tallies, Tally};
use crate::{Analysis, Error, Result, Scope, remedies};

pub static ENSEMBLE: Analysis<EnsemblePoint> = Analysis::new("ensemble", "Ensembles of repeated runs", ensemble);
pub static RERUNS: Analysis<RerunSpread> = Analysis::new("reruns", "Spread and overlap of reruns", reruns);
pub static OVERLAP: Analysis<TypeOverlap> = Analysis::new("overlap", "Overlap by bug type", overlap);
pub static REDISCOVERY: Analysis<Rediscovered> =
    Analysis::new("rediscovery", "Rediscovery by other models", rediscovery);

/// A type enters the overlap table with this many bugs, and this many findings a run.
const FEWEST_OF_TYPE: usize = 10;

fn ensemble(scope: &Scope, notes: &mut Notes) -> Result<Vec<EnsemblePoint>> {
    let all = Repeated::all(scope, notes)?;
    let curves: Vec<(&Repeated, usize)> =
        all.iter().flat_map(|repeated| (2..=repeated.runs.len()).map(move |runs| (repeated, runs))).collect();
    let curve = |&(repeated, runs): &(&Repeated, usize)| {
        let clusters = repeated.clusters(scope, runs);
        let best_k = clusters.best_k_by_bug(scope.facts.bugs.len());
        let best_k: Vec<usize> = scope.bugs_in(&repeated.repos).map(|(bug, _)| best_k[bug as usize]).collect();
        let (seen, mut matched) = (clusters.spectrum(runs), vec![0; runs]);
        clusters.shown().filter(|cluster| cluster.is_matched).for_each(|cluster| matched[cluster.k - 1] += 1);
        let point = |k: usize| {
            let (findings, matched): (usize, usize) = (seen[k - 1..].iter().sum(), matched[k - 1..].iter().sum());
            let found = best_k.iter().filter(|&&best| best >= k).count();
            EnsemblePoint {
                config: repeated.config.to_owned(),
                runs,
                k,
                findings: Some(findings),
                matched: Some(matched),
                bugs: Some(best_k.len()),
                found: Some(found),
                recall: ratio(found as f64, best_k.len() as f64),
                precision: ratio(matched as f64, findings as f64),
            }
        };
        (1..=runs).map(point).collect::<Vec<_>>()
    };
    Ok(curves.par_iter().flat_map_iter(curve).collect())
}

fn reruns(scope: &Scope, notes: &mut Notes) -> Result<Vec<RerunSpread>> {
    require_repeats(scope)?;
    let tallies = Tallies::new(scope)?;
    scope.note_unscored_runs(notes);
    for config in scope.configs.iter().filter(|config| config.runs.len() > 1) {
        let merged = Repeated::new(scope, config).map_or(0, |repeated| repeated.repos.len());
        let (name, scored) = (config.name, scope.repos_scored_by_all(&config.runs).len());
        notes.extend((scored == 0).then(|| format!("The runs of {name} share no scored repository.")));
        notes.extend((merged < scored).then(|| format!("The runs of {name} are merged on {merged} of their {scored} repositories, and overlap is of those alone.")));
    }
    let row = |config: &Config| {
        let repos = scope.repos_scored_by_all(&config.runs);
        let values = |metric: fn(&Tally) -> Option<f64>| {
            config.runs.iter().filter_map(|&run| metric(&tallies.of(run, &repos))).collect::<Vec<_>>()
        };
        let (recalls, precisions, runs) = (values(Tally::recall), values(Tally::precision), config.runs.len());
        let overlap = Repeated::new(scope, config).and_then(|repeated| {
            let clusters = repeated.clusters(scope, runs);
            // A distinct finding stands in k runs, and each of them shares it with k - 1 of the others.
            let total =
                |weight: fn(usize) -> usize| clusters.shown().map(|cluster| weight(cluster.k)).sum::<usize>() as f64;
            ratio(total(|k| k * (k - 1)), total(|k| k) * (runs - 1) as f64)
        });
        RerunSpread {
            config: config.name.to_owned(),
            runs,
            repos: Some(repos.len()),
            recall: mean(recalls.iter().copied()),
            recall_sd: standard_deviation(&recalls),
            precision: mean(precisions.iter().copied()),
            precision_sd: standard_deviation(&precisions),
            overlap,
        }
    };
    Ok(scope.configs.iter().filter(|config| config.runs.len() > 1).map(row).collect())
}

fn overlap(scope: &Scope, notes: &mut Notes) -> Result<Vec<TypeOverlap>> {
    #[derive(Default)]
    struct Sums {
        bugs: usize,
        times_found: usize,
        findings: usize,
        other_runs: usize,
    }

    let mut rows = Vec::new();
    for repeated in Repeated::all(scope, notes)? {
        let (runs, times_found) = (repeated.runs.len(), scope.times_found(&repeated.runs));
        let mut by_type: BTreeMap<Option<&str>, Sums> = BTreeMap::new();
        let name = |category: Option<LabelId>| category.map(|category| scope.facts.label(category));
        for (index, bug) in scope.bugs_in(&repeated.repos) {
            let sums = by_type.entry(name(bug.labels.category)).or_default();
            (sums.bugs, sums.times_found) = (sums.bugs + 1, sums.times_found + times_found[index as usize]);
        }
        for (index, k) in repeated.clusters(scope, runs).findings() {
            let labels = scope.facts.findings[index as usize].labels;
            if scope.shows_severity(labels) {
                let sums = by_type.entry(name(labels.category)).or_default();
                (sums.findings, sums.other_runs) = (sums.findings + 1, sums.other_runs + k - 1);
            }
        }
        by_type.retain(|_, sums| sums.bugs >= FEWEST_OF_TYPE && sums.findings >= FEWEST_OF_TYPE * runs);
        let row = |(category, sums): (Option<&str>, Sums)| {
            let on_runs = sums.other_runs as f64 / (sums.findings * (runs - 1)) as f64;
            let on_human = sums.times_found as f64 / (sums.bugs * runs) as f64;
            Some(TypeOverlap {
                config: repeated.config.to_owned(),
                category: category?.to_owned(),
                bugs: Some(sums.bugs),
                findings: Some(sums.findings as f64 / runs as f64),
                recall_on_runs: Some(on_runs),
                recall_on_human: Some(on_human),
                ratio: ratio(on_runs, on_human),
            })
        };
        let mut own: Vec<TypeOverlap> = by_type.into_iter().filter_map(row).collect();
        own.sort_by(|a, b| b.ratio.unwrap_or(f64::INFINITY).total_cmp(&a.ratio.unwrap_or(f64::INFINITY)));
        rows.extend(own);
    }
    if rows.is_empty() {
        return Err(Error::missing(
            format!("No bug type in view has {FEWEST_OF_TYPE} reference bugs and {FEWEST_OF_TYPE} findings a run."),
            remedies::CLASSIFY,
        ));
    }
    if rows.iter().any(|row| row.ratio.is_none()) {
        notes.push("A type has no ratio where no run finds any of its reference bugs.".to_owned());
    }
    Ok(rows)
}

/// The first runs, covering the view, of every model but this one's.
pub(crate) fn other_models(scope: &Scope, repeated: &Repeated) -> Vec<u32> {
    let model = scope.run(repeated.runs[0]).model_or_config();
    let first_runs = scope.complete_configs().into_iter().map(Config::first_run);
    first_runs.filter(|&run| scope.run(run).model_or_config() != model).collect()
}

fn rediscovery(scope: &Scope, notes: &mut Notes) -> Result<Vec<Rediscovered>> {
    let mut rows = Vec::new();
    for repeated in Repeated::all(scope, notes)? {
        let (held_out, earlier) = repeated.runs.split_last().expect("a repeated configuration has runs");
        let others = other_models(scope, &repeated);
        if others.is_empty() {
            notes.push(format!("No model but that of {} is scored on every repository in view.", repeated.config));
        }
        let (own, by_others, by_held_out) =
            (scope.times_found(earlier), scope.times_found(&others), scope.found_by(*held_out));
        let share = |bug: u32| ratio(by_others[bug as usize] as f64, others.len() as f64);

        let (mut by_type, mut by_k): (BTreeMap<_, Vec<u32>>, BTreeMap<_, Vec<_>>) = Default::default();
        for (index, bug) in scope.bugs_in(&repeated.repos) {
            by_type.entry(bug.labels.category).or_default().push(index);
            by_k.entry(own[index as usize]).or_default().push((index, bug.labels.category));
        }
        let chance: BTreeMap<_, _> =
            by_type.into_iter().map(|(category, bugs)| (category, mean(bugs.into_iter().map(share)))).collect();
        rows.extend(by_k.into_iter().map(|(k, bugs)| Rediscovered {
            config: repeated.config.to_owned(),
            k,
            of_runs: Some(earlier.len()),
            bugs: Some(bugs.len()),
            others: mean(bugs.iter().map(|&(bug, _)| share(bug))),
            chance: mean(bugs.iter().map(|(_, category)| chance[category])),
            held_out: mean(bugs.iter().map(|&(bug, _)| f64::from(by_held_out[bug as usize]))),
        }));
    }
    if rows.is_empty() {
        return Err(Error::missing("There are no reference bugs in view.", "Widen or reset the filter."));
    }
    Ok(rows)
}
