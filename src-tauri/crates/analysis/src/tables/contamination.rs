//! Whether a model finds the bugs that were fixed before its knowledge ends more often than later ones.

use indexmap::IndexMap;
use probe_model::display::{counted, listed};
use probe_model::facts::{Repo, Run};
use probe_model::results::{Cutoff, RankTest};
use probe_stats::rank_test::{self, Stratum, holm};

use crate::analysis::Notes;
use crate::dataset::distinct;
use crate::{Analysis, Error, Result, Scope};

pub static CONTAMINATION: Analysis<RankTest> =
    Analysis::new("contamination", "Fix-rank permutation tests", contamination);
pub static CUTOFFS: Analysis<Cutoff> = Analysis::new("cutoffs", "Knowledge cut-offs", cutoffs).derived();

/// The first and the last day of the window: as the repositories state it, or else as their fixes span it.
fn window<'a>(scope: &Scope<'a>) -> Option<(&'a str, &'a str)> {
    let day = |text: &'a String| {
        let is_date = |day: &&str| {
            day.char_indices().all(|(at, c)| if at == 4 || at == 7 { c == '-' } else { c.is_ascii_digit() })
        };
        text.get(..10).filter(is_date)
    };
    let stated = |pick: fn(&'a Repo) -> &'a Option<String>| {
        scope.repos.iter().filter_map(move |&repo| pick(&scope.facts.repos[repo as usize]).as_ref()).filter_map(day)
    };
    let commits = scope.facts.commits.iter().filter(|commit| scope.shows_repo(commit.repo)).map(|commit| &commit.time);
    let fixes: Vec<&str> =
        commits.chain(scope.bugs().map(|(_, bug)| &bug.fix_time)).flatten().filter_map(day).collect();
    let start = stated(|repo| &repo.snapshot).min().or(fixes.iter().copied().min());
    start.zip(stated(|repo| &repo.window_end).max().or(fixes.iter().copied().max()))
}

fn position(run: &Run, window: Option<(&str, &str)>) -> &'static str {
    let Some((cutoff, (start, end))) = run.knowledge_cutoff.as_deref().zip(window) else { return "unknown" };
    // A cut-off given as a month is compared by month.
    let cutoff = cutoff.get(..10).unwrap_or(cutoff);
    match cutoff.len().min(10) {
        length if cutoff < &start[..length] => "before",
        length if cutoff > &end[..length] => "after",
        _ => "inside",
    }
}

fn cutoffs(scope: &Scope, notes: &mut Notes) -> Result<Vec<Cutoff>> {
    let window = window(scope);
    let mut models: IndexMap<(&str, Option<&String>), &Run> = IndexMap::new();
    for (_, run) in scope.runs().filter(|(_, run)| !run.on_fixed_tree) {
        models.entry((run.model_or_config(), run.knowledge_cutoff.as_ref())).or_insert(run);
    }
    if models.is_empty() {
        return Err(Error::missing("There are no runs in view.", "Import runs with a knowledge_cutoff column."));
    }
    note_untestable(models.values().copied(), window, notes);
    let row = |run: &Run| Cutoff {
        model: run.model_or_config().to_owned(),
        knowledge_cutoff: run.knowledge_cutoff.clone(),
        window_start: window.map(|window| window.0.to_owned()),
        window_end: window.map(|window| window.1.to_owned()),
        cutoff: position(run, window).to_owned(),
    };
    Ok(models.into_values().map(row).collect())
}

fn note_untestable<'a>(runs: impl Iterator<Item = &'a Run>, window: Option<(&str, &str)>, notes: &mut Notes) {
    let models = distinct(runs.filter(|run| position(run, window) != "inside").map(Run::model_or_config));
    if window.is_none() {
        notes.push("The window's dates are unknown, and the test shows nothing unless a model's knowledge cut-off lies inside it.".to_owned());
    } else if !models.is_empty() {
        notes.push(format!(
            "The test cannot rule out contamination for {}: no knowledge cut-off is known to lie inside the window.",
            listed(models)
        ));
    }
}

fn contamination(scope: &Scope, notes: &mut Notes) -> Result<Vec<RankTest>> {
    scope.require_scores()?;
    let mut placed: Vec<Vec<(usize, u32)>> = vec![Vec::new(); scope.facts.repos.len()];
    let mut unplaced = 0;
    for (index, bug) in scope.bugs() {
        match bug.fix_index {
            Some(position) => placed[bug.repo as usize].push((position, index)),
            None => unplaced += 1,
        }
    }
    if placed.iter().all(Vec::is_empty) {
        return Err(Error::missing(
            "No bug in view has a place in its repository's order of fixes.",
            "Import the bugs with a fix_index column.",
        ));
    }
    notes.extend((unplaced > 0).then(|| format!("Left out, with no fix position: {}.", counted(unplaced, "bug"))));

    let test = |run: u32| {
        let found = scope.found_by(run);
        let stratum = |repo: u32| {
            placed[repo as usize].iter().map(|&(position, bug)| (position as f64, found[bug as usize])).collect()
        };
        let strata: Vec<Stratum> = scope.by_name(&scope.scored_repos(run)).into_iter().map(stratum).collect();
        Some((scope.run(run), rank_test::RankTest::new(&strata)?))
    };
    let tests: Vec<_> = scope.configs.iter().flat_map(|config| &config.runs).copied().filter_map(test).collect();
    if tests.is_empty() {
        return Err(Error::missing("No run in view matches a bug with a fix position.", "Widen or reset the filter."));
    }

    let permutations = scope.parameters.permutations;
    scope.job.start(tests.len() * permutations);
    let outcomes = tests.iter().map(|(_, test)| test.run(permutations, &|steps| scope.job.advance(steps)));
    let outcomes: Vec<_> = outcomes.collect::<Option<_>>().ok_or(Error::Cancelled)?;
    let adjusted = holm(&outcomes.iter().map(|outcome| outcome.p).collect::<Vec<_>>());

    let window = window(scope);
    note_untestable(tests.iter().map(|test| test.0), window, notes);
    let rows = tests.iter().zip(outcomes).zip(adjusted).map(|(((run, _), outcome), p_holm)| RankTest {
        run_id: run.id.clone(),
        config: Some(run.config.clone()),
        matched: Some(outcome.matched),
        d: Some(outcome.d),
        p: Some(outcome.p),
        p_holm: Some(p_holm),
        cutoff: Some(position(run, window).to_owned()),
    });
    Ok(rows.collect())
}
