//! The pairs that pass the filter, and the most that a judge could make of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use probe_model::display::{counted, listed};
use probe_model::facts::{Candidate, Mining};
use probe_model::results::{CandidatePair, RecallBound};
use probe_stats::{mean, ratio};

use crate::analysis::Notes;
use crate::scope::mask;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static CANDIDATES: Analysis<CandidatePair> =
    Analysis::new("candidates", "Pairs that pass the filter", candidates).uncached();
pub static RECALL_BOUND: Analysis<RecallBound> =
    Analysis::new("recall-bound", "An upper bound on recall", recall_bound);

/// One run, on the repositories in view where it has been through the filter.
#[derive(Default)]
pub(crate) struct Filtered {
    pub run: u32,
    pub repos: BTreeSet<u32>,
    /// The bugs in view that have a candidate.
    pub reached: HashSet<u32>,
    passed: usize,
}

/// The filtered runs on the buggy tree, by configuration.
pub(crate) fn filtered<'a>(scope: &Scope<'a>) -> Result<IndexMap<&'a str, Vec<Filtered>>> {
    scope.require_repos()?;
    scope.require_mined(&scope.repos)?;
    let (facts, mut runs) = (scope.facts, BTreeMap::new());
    for (run, repo) in facts.filterings.iter().map(|filtering| (filtering.run, filtering.repo)) {
        let is_shown = scope.shows_repo(repo) && scope.shows_config(&scope.run(run).config);
        let can_be_scored = scope.coverage(run, repo).is_some() && scope.mining(repo) != Mining::Due;
        if is_shown && can_be_scored && !scope.run(run).on_fixed_tree {
            runs.entry(run).or_insert_with(|| Filtered { run, ..Filtered::default() }).repos.insert(repo);
        }
    }
    if runs.is_empty() {
        return Err(unfiltered(scope));
    }
    let is_counted = bugs_in_view(scope);
    for candidate in facts.candidates.iter().filter(|candidate| is_counted[candidate.bug as usize]) {
        let finding = &facts.findings[candidate.finding as usize];
        if let Some(run) = runs.get_mut(&finding.run).filter(|run| run.repos.contains(&finding.repo)) {
            run.passed += 1;
            run.reached.insert(candidate.bug);
        }
    }
    let mut configs: IndexMap<&str, Vec<Filtered>> = IndexMap::new();
    runs.into_values().for_each(|run| configs.entry(&scope.run(run.run).config).or_default().push(run));
    Ok(configs)
}

fn bugs_in_view(scope: &Scope) -> Vec<bool> {
    mask(scope.facts.bugs.len(), &scope.bugs().map(|(bug, _)| bug).collect::<Vec<_>>())
}

fn unfiltered(scope: &Scope) -> Error {
    match scope.facts.runs.is_empty() {
        true => Error::missing("The study has no runs yet.", remedies::ADD_RUN),
        false => Error::missing("No run in view has been through the six-signal filter.", remedies::FILTER),
    }
}

fn candidates(scope: &Scope, notes: &mut Notes) -> Result<Vec<CandidatePair>> {
    scope.require_repos()?;
    let facts = scope.facts;
    let shows_run: Vec<bool> = facts.runs.iter().map(|run| scope.shows_config(&run.config)).collect();
    let is_shown = |pair: &&Candidate| {
        let (finding, bug) = (&facts.findings[pair.finding as usize], &facts.bugs[pair.bug as usize]);
        shows_run[finding.run as usize] && scope.shows_repo(bug.repo) && scope.shows_severity(bug.labels)
    };
    let pairs: Vec<&Candidate> = facts.candidates.iter().filter(is_shown).collect();
    if pairs.is_empty() && !facts.filterings.iter().any(|on| shows_run[on.run as usize] && scope.shows_repo(on.repo)) {
        return Err(unfiltered(scope));
    }
    let excluded = pairs.iter().filter(|pair| facts.bugs[pair.bug as usize].excluded).count();
    if excluded > 0 {
        notes.push(format!("The bug is excluded in {}, which the bound leaves out.", counted(excluded, "pair")));
    }
    let row = |pair: &Candidate| {
        let [line_overlap, full_text, description, snippet_tokens, identifiers, calls] = pair.signals;
        CandidatePair {
            finding_id: facts.finding_ids[pair.finding as usize].to_string(),
            bug_id: facts.bug_ids[pair.bug as usize].to_string(),
            line_overlap,
            full_text,
            description,
            snippet_tokens,
            identifiers,
            calls,
        }
    };
    Ok(pairs.into_iter().map(row).collect())
}

fn recall_bound(scope: &Scope, notes: &mut Notes) -> Result<Vec<RecallBound>> {
    let (configs, facts) = (filtered(scope)?, scope.facts);
    let (mut bugs_of, mut findings_of) = (vec![0; facts.repos.len()], HashMap::new());
    scope.bugs().for_each(|(_, bug)| bugs_of[bug.repo as usize] += 1);
    facts.findings.iter().for_each(|finding| *findings_of.entry((finding.run, finding.repo)).or_insert(0) += 1);
    let bugs = |run: &Filtered| run.repos.iter().map(|&repo| bugs_of[repo as usize]).sum::<usize>() as f64;
    let pairs = |run: &Filtered| -> usize {
        run.repos.iter().map(|&repo| bugs_of[repo as usize] * findings_of.get(&(run.run, repo)).unwrap_or(&0)).sum()
    };
    let row = |(config, runs): (&&str, &Vec<Filtered>)| RecallBound {
        config: (*config).to_owned(),
        runs: runs.len(),
        repos: runs.iter().map(|run| run.repos.len()).min().unwrap_or(0),
        pairs: runs.iter().map(pairs).sum(),
        passed: runs.iter().map(|run| run.passed).sum(),
        bugs: mean(runs.iter().map(bugs)),
        with_candidate: mean(runs.iter().map(|run| run.reached.len() as f64)),
        upper_bound: mean(runs.iter().map(|run| ratio(run.reached.len() as f64, bugs(run)))),
    };

    notes.push("This is not a score: it counts every bug that has a candidate, whatever a judge would say.".to_owned());
    let runs: HashMap<u32, &Filtered> = configs.values().flatten().map(|run| (run.run, run)).collect();
    let audits = |run: u32| scope.repos.iter().any(|&repo| scope.coverage(run, repo).is_some());
    let left_out =
        scope.runs().filter(|(index, run)| !run.on_fixed_tree && audits(*index) && !runs.contains_key(index));
    let left_out = listed(left_out.map(|(_, run)| &run.id));
    notes.extend((!left_out.is_empty()).then(|| format!("Runs left out, as not filtered: {left_out}.")));

    let is_counted = bugs_in_view(scope);
    let is_beyond = |&(finding, bug): &(u32, u32)| {
        let finding = &facts.findings[finding as usize];
        let run = runs.get(&finding.run).filter(|run| run.repos.contains(&finding.repo));
        is_counted[bug as usize] && run.is_some_and(|run| !run.reached.contains(&bug))
    };
    let beyond: HashSet<u32> = scope.dataset.links.iter().copied().filter(is_beyond).map(|(_, bug)| bug).collect();
    if !beyond.is_empty() {
        notes.push(format!(
            "Recall can exceed the bound here: a person, or a judge without the filter, matched {} with no candidate.",
            counted(beyond.len(), "bug")
        ));
    }
    Ok(configs.iter().map(row).collect())
}
