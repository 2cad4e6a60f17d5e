use probe_model::display::{count, counted, listed};
use probe_model::results::{RunScore, Score};
use probe_stats::bootstrap::{Draws, FEWEST_UNITS};
use rayon::prelude::*;

use super::like_for_like::{LIKE_FOR_LIKE, common_repos};
use crate::analysis::Notes;
use crate::scope::Config;
use crate::tally::Tallies;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static LEADERBOARD: Analysis<Score> = Analysis::new("leaderboard", "Leaderboard", leaderboard).derived();
pub static RUNS: Analysis<RunScore> = Analysis::new("runs", "Runs", runs).derived();

fn leaderboard(scope: &Scope, notes: &mut Notes) -> Result<Vec<Score>> {
    if scope.is_published() {
        // The one subset of repositories whose scores may have been published.
        let is_subset = scope.filter.narrows_repos() && common_repos(scope)? == scope.repo_names();
        let mut rows = if is_subset { LIKE_FOR_LIKE.stored_for_all_repos(scope) } else { LEADERBOARD.stored(scope) }?;
        rank(&mut rows);
        return Ok(rows);
    }
    scope.require_scores()?;
    let rows = scores(scope, &scope.configs.iter().collect::<Vec<_>>(), &scope.repos, notes)?;

    let partial = rows.iter().filter_map(|row| Some((row, row.repos.filter(|&repos| repos < scope.repos.len())?)));
    let partial: Vec<String> =
        partial.map(|(row, repos)| format!("{} ({repos} of {})", row.config, scope.repos.len())).collect();
    if !partial.is_empty() {
        notes.push(format!(
            "Not comparable with the rest, as a run is scored on only some repositories: {}.",
            listed(partial)
        ));
    }
    scope.note_unscored_runs(notes);
    let total = |failures: fn(&Score) -> Option<usize>| {
        Some(rows.iter().filter_map(failures).sum::<usize>()).filter(|&total| total > 0)
    };
    if let Some(failed) = total(|row| row.failed_judgements) {
        notes.push(format!(
            "The judge failed on {}. A failure is undecided, so the scores that it touches are lower bounds.",
            counted(failed, "pair")
        ));
    }
    if let Some(failed) = total(|row| row.failed_passes) {
        notes.push(format!("Failed audit passes: {}. Their files' bugs still count against recall.", count(failed)));
    }
    Ok(rows)
}

/// Each configuration's score on `repos` with its intervals, best first.
pub(super) fn scores(scope: &Scope, configs: &[&Config], repos: &[u32], notes: &mut Notes) -> Result<Vec<Score>> {
    let tallies = Tallies::new(scope)?;
    let (units, draws) = (scope.by_name(repos), Draws::new(repos.len()));
    let score = |config: &&Config| {
        let mut score = tallies.score(config.name, &config.runs, repos);
        if let Some(draws) = draws.as_ref().filter(|_| score.repos >= Some(FEWEST_UNITS)) {
            let counts: Vec<_> = config.runs.iter().map(|&run| tallies.counts(run, &units)).collect();
            let [recall, precision, f1] = draws.score_intervals(&counts);
            (score.recall_low, score.recall_high) = recall.unzip();
            (score.precision_low, score.precision_high) = precision.unzip();
            (score.f1_low, score.f1_high) = f1.unzip();
        }
        score
    };
    let mut rows: Vec<Score> = configs.par_iter().map(score).collect();
    rank(&mut rows);

    let without: Vec<&str> =
        rows.iter().filter(|row| row.repos < Some(FEWEST_UNITS)).map(|row| row.config.as_str()).collect();
    if draws.is_none() {
        notes.push(super::too_few_repos(repos.len()));
    } else if !without.is_empty() {
        notes.push(format!(
            "No intervals for {}: resampling needs {FEWEST_UNITS} scored repositories.",
            listed(without)
        ));
    }
    Ok(rows)
}

/// By F1. A score on fewer repositories is no rival to the others, so it goes below them.
pub(super) fn rank(rows: &mut [Score]) {
    let most = rows.iter().filter_map(|row| row.repos).max();
    let is_partial = |row: &Score| row.repos.is_some() && row.repos < most;
    let f1 = |row: &Score| row.f1.unwrap_or(-1.0);
    rows.sort_by(|a, b| is_partial(a).cmp(&is_partial(b)).then(f1(b).total_cmp(&f1(a))).then(a.config.cmp(&b.config)));
}

fn runs(scope: &Scope, _: &mut Notes) -> Result<Vec<RunScore>> {
    let tallies = Tallies::new(scope)?;
    let row = |(index, run): (u32, &probe_model::facts::Run)| {
        let described = RunScore {
            run_id: run.id.clone(),
            config: run.config.clone(),
            model: run.model.clone(),
            effort: run.effort.clone(),
            harness: run.harness.clone(),
            repeat: Some(run.repeat),
            tree: Some(if run.on_fixed_tree { "fixed" } else { "buggy" }.to_owned()),
            audited: Some(scope.repos.iter().filter(|&&repo| scope.coverage(index, repo).is_some()).count()),
            cost_usd: tallies.cost(index, &scope.repos),
            ..RunScore::default()
        };
        if scope.is_published() {
            return described;
        }
        let tally = tallies.of(index, &scope.repos);
        // On the fixed tree the reference bugs are gone, so there is nothing to recall.
        let scored = Some(tally).filter(|tally| tally.repos > 0 && !run.on_fixed_tree);
        RunScore {
            scored: Some(tally.repos),
            findings: Some(tallies.findings(index)),
            bugs: scored.map(|tally| tally.bugs),
            found: scored.map(|tally| tally.found),
            recall: scored.and_then(|tally| tally.recall()),
            precision: scored.and_then(|tally| tally.precision()),
            f1: scored.and_then(|tally| tally.f1()),
            ..described
        }
    };
    let rows: Vec<RunScore> = scope.runs().map(row).collect();
    if rows.is_empty() {
        return Err(Error::missing("There are no runs in view.", remedies::ADD_RUN));
    }
    Ok(rows)
}
