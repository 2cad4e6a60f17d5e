//! Reports on the two trees, pair by pair.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use probe_model::display::{counted, listed};
use probe_model::results::{ALL, FixedTreeSummary, PairedReports};
use probe_stats::proportion::sign_test;
use probe_stats::{mean, ratio};

use crate::analysis::Notes;
use crate::frames::Source;
use crate::scope::mask;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static PAIRED: Analysis<PairedReports> = Analysis::new("paired", "Reports on the two trees, by model", by_model);
pub static PAIRED_CONFIGS: Analysis<PairedReports> =
    Analysis::new("paired-configs", "Reports on the two trees, by configuration", by_config)
        .keyed("config", "Configuration");
pub static FIXED_TREES: Analysis<FixedTreeSummary> =
    Analysis::new("fixed-trees", "The fixes in the fixed trees", fixed_trees).of_reference_set();

/// One configuration, repeat and repository on both trees.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub repo: u32,
    /// On the buggy tree and on the fixed one.
    pub runs: [u32; 2],
}

pub(crate) fn pairs(scope: &Scope, notes: &mut Notes) -> Result<Vec<Pair>> {
    scope.require_repos()?;
    let sides = |fixed: bool| scope.runs().filter(move |(_, run)| run.on_fixed_tree == fixed);
    let buggy: HashMap<_, u32> = sides(false).map(|(index, run)| ((&run.config, run.repeat), index)).collect();
    let (mut pairs, mut alone) = (Vec::new(), 0);
    for (fixed, run) in sides(true) {
        for &repo in scope.repos.iter().filter(|&&repo| scope.coverage(fixed, repo).is_some()) {
            match buggy.get(&(&run.config, run.repeat)).filter(|&&buggy| scope.coverage(buggy, repo).is_some()) {
                Some(&buggy) => pairs.push(Pair { repo, runs: [buggy, fixed] }),
                None => alone += 1,
            }
        }
    }
    if pairs.is_empty() {
        return Err(Error::missing("No repository in view was audited on both trees.", remedies::PAIRS));
    }
    notes.extend(
        (alone > 0)
            .then(|| format!("Left out, for want of the buggy side: {} of a fixed tree.", counted(alone, "audit"))),
    );
    let has_failed = |run: u32, repo| scope.coverage(run, repo).is_some_and(|covered| covered.passes_failed > Some(0));
    let partial = pairs.iter().filter(|pair| pair.runs.iter().any(|&run| has_failed(run, pair.repo))).count();
    notes.extend(
        (partial > 0)
            .then(|| format!("In {}, a side has failed passes, and so too few reports.", counted(partial, "pair"))),
    );
    Ok(pairs)
}

/// All items, and then each model's.
pub(crate) fn by_models<'a, T: Clone>(
    scope: &Scope<'a>,
    items: &[T],
    run: impl Fn(&T) -> u32,
) -> Vec<(&'a str, Vec<T>)> {
    let mut groups: IndexMap<&str, Vec<T>> = IndexMap::new();
    items.iter().for_each(|item| groups.entry(scope.run(run(item)).model_or_config()).or_default().push(item.clone()));
    [(ALL, items.to_vec())].into_iter().chain(groups).collect()
}

/// Whether each bug is gone from its repository's fixed tree. Where the study does not say of any, all are taken to be.
pub(crate) fn removed_bugs(scope: &Scope) -> Vec<bool> {
    let (bugs, repairs) = (&scope.facts.bugs, &scope.facts.control.repairs);
    let mut known = scope.facts.control.trees.clone();
    known.extend(repairs.iter().map(|repair| bugs[repair.bug as usize].repo));
    let is_known = mask(scope.facts.repos.len(), &known);
    let mut removed: Vec<bool> = bugs.iter().map(|bug| !is_known[bug.repo as usize]).collect();
    repairs.iter().for_each(|repair| removed[repair.bug as usize] = repair.is_applied);
    removed
}

fn rows(scope: &Scope, groups: Vec<(&str, Vec<Pair>)>) -> Result<Vec<PairedReports>> {
    let (reports, removed) = (scope.query(Source::Findings)?.count_by(["run", "repo"])?, removed_bugs(scope));
    let row = |(name, pairs): (&str, Vec<Pair>)| {
        let counts: Vec<[usize; 2]> = pairs
            .iter()
            .map(|pair| pair.runs.map(|run| reports.get(&(run, pair.repo)).copied().unwrap_or(0)))
            .collect();
        let [more_buggy, more_fixed] =
            [0, 1].map(|side| counts.iter().filter(|both| both[side] > both[1 - side]).count());
        let [buggy, fixed] = [0, 1].map(|side| mean(counts.iter().map(|both| both[side] as f64)));
        let [recall, recall_on_fixed] = [0, 1].map(|side| {
            let mut repos_of: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
            for pair in pairs.iter().filter(|pair| scope.is_scored(pair.runs[side], pair.repo)) {
                repos_of.entry(pair.runs[side]).or_default().push(pair.repo);
            }
            let (mut hits, mut chances) = (0, 0);
            for (run, repos) in repos_of {
                let found = scope.found_by(run);
                for (bug, _) in scope.bugs_in(&repos).filter(|(bug, _)| side == 0 || removed[*bug as usize]) {
                    (hits, chances) = (hits + u32::from(found[bug as usize]), chances + 1);
                }
            }
            ratio(hits.into(), chances.into())
        });
        PairedReports {
            model: name.to_owned(),
            pairs: pairs.len(),
            buggy,
            fixed,
            more_buggy,
            more_fixed,
            ties: pairs.len() - more_buggy - more_fixed,
            p: Some(sign_test(more_buggy, more_fixed)),
            recall,
            recall_on_fixed,
        }
    };
    Ok(groups.into_iter().map(row).collect())
}

fn by_model(scope: &Scope, notes: &mut Notes) -> Result<Vec<PairedReports>> {
    rows(scope, by_models(scope, &pairs(scope, notes)?, |pair| pair.runs[0]))
}

fn by_config(scope: &Scope, notes: &mut Notes) -> Result<Vec<PairedReports>> {
    let mut groups: IndexMap<&str, Vec<Pair>> = IndexMap::new();
    pairs(scope, notes)?
        .into_iter()
        .for_each(|pair| groups.entry(&scope.run(pair.runs[0]).config).or_default().push(pair));
    rows(scope, groups.into_iter().collect())
}

fn fixed_trees(scope: &Scope, notes: &mut Notes) -> Result<Vec<FixedTreeSummary>> {
    scope.require_repos()?;
    let repairs: HashMap<u32, _> = scope.facts.control.repairs.iter().map(|repair| (repair.bug, repair)).collect();
    let has_tree = |repo: &u32| repairs.keys().any(|&bug| scope.facts.bugs[bug as usize].repo == *repo);
    let (repos, without): (Vec<u32>, Vec<u32>) = scope.repos.iter().copied().partition(has_tree);
    if repos.is_empty() {
        return Err(Error::missing("No repository in view has a fixed tree.", remedies::CONTROL));
    }
    let without = listed(without.into_iter().map(|repo| scope.repo_name(repo)));
    notes.extend((!without.is_empty()).then(|| format!("The study holds no fixed tree of {without}.")));
    let row = |name: &str, repos: &[u32]| {
        let bugs = scope.bugs_in(repos).count();
        let applied: Vec<_> =
            scope.bugs_in(repos).filter_map(|(bug, _)| repairs.get(&bug)).filter(|repair| repair.is_applied).collect();
        let tests = || applied.iter().filter_map(|repair| repair.is_shown_by_tests);
        FixedTreeSummary {
            repo: name.to_owned(),
            bugs,
            applied: applied.len(),
            share: ratio(applied.len() as f64, bugs as f64),
            tested: tests().count(),
            confirmed: tests().filter(|&is_shown| is_shown).count(),
        }
    };
    Ok([row(ALL, &repos)].into_iter().chain(repos.iter().map(|&repo| row(scope.repo_name(repo), &[repo]))).collect())
}
