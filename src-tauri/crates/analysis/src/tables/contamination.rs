//! Whether a model finds the bugs that were fixed before its knowledge ends more often than later ones.

use indexmap::IndexMap;
use probe_model::display::{counted, listed};
use probe_model::facts::Run;
use probe_model::results::{Cutoff, RankTest};
use probe_stats::rank_test::{self, Stratum, holm};

use crate::analysis::Notes;
use crate::dataset::distinct;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static CONTAMINATION: Analysis<RankTest> =
    Analysis::new("contamination", "Fix-rank permutation tests", contamination);
pub static CUTOFFS: Analysis<Cutoff> = Analysis::new("cutoffs", "Knowledge cut-offs", cutoffs).derived();

/// The first and the last day of each repository's window: as it states them, or else as its fixes span it.
fn windows<'a>(scope: &Scope<'a>) -> Vec<(&'a str, &'a str)> {
    let day = |text: &'a Option<String>| {
        let is_date = |day: &&str| {
            day.char_indices().all(|(at, c)| if at == 4 || at == 7 { c == '-' } else { c.is_ascii_digit() })
        };
        text.as_ref()?.get(..10).filter(is_date)
    };
    let window = |&repo: &u32| {
        let commits = scope.facts.commits.iter().filter(|commit| commit.repo == repo).map(|commit| &commit.time);
        let fixes: Vec<&str> =
            commits.chain(scope.bugs_in(&[repo]).map(|(_, bug)| &bug.fix_time)).filter_map(day).collect();
        let stated = &scope.facts.repos[repo as usize];
        day(&stated.snapshot)
            .or(fixes.iter().copied().min())
            .zip(day(&stated.window_end).or(fixes.iter().copied().max()))
    };
    scope.repos.iter().filter_map(window).collect()
}

fn position(run: &Run, windows: &[(&str, &str)]) -> &'static str {
    let Some(cutoff) = run.knowledge_cutoff.as_deref().filter(|_| !windows.is_empty()) else { return "unknown" };
    // A cut-off given as a month is compared by month.
    let (cutoff, length) = (cutoff.get(..10).unwrap_or(cutoff), cutoff.len().min(10));
    let before = windows.iter().filter(|(start, _)| cutoff < &start[..length]).count();
    let after = windows.iter().filter(|(_, end)| cutoff > &end[..length]).count();
    match windows.len() {
        all if before + after < all => "inside",
        all if before == all => "before",
        all if after == all => "after",
        _ => "between",
    }
}

fn cutoffs(scope: &Scope, notes: &mut Notes) -> Result<Vec<Cutoff>> {
    let windows = windows(scope);
    let mut models: IndexMap<(&str, Option<&String>), &Run> = IndexMap::new();
    for (_, run) in scope.runs().filter(|(_, run)| !run.on_fixed_tree) {
        models.entry((run.model_or_config(), run.knowledge_cutoff.as_ref())).or_insert(run);
    }
    if models.is_empty() {
        return Err(Error::missing("There are no runs in view.", remedies::ADD_RUN));
    }
    note_untestable(models.values().copied(), &windows, notes);
    let row = |run: &Run| Cutoff {
        model: run.model_or_config().to_owned(),
        knowledge_cutoff: run.knowledge_cutoff.clone(),
        window_start: windows.iter().map(|window| window.0).min().map(str::to_owned),
        window_end: windows.iter().map(|window| window.1).max().map(str::to_owned),
        cutoff: position(run, &windows).to_owned(),
    };
    Ok(models.into_values().map(row).collect())
}

fn note_untestable<'a>(runs: impl Iterator<Item = &'a Run>, windows: &[(&str, &str)], notes: &mut Notes) {
    let models = distinct(runs.filter(|run| position(run, windows) != "inside").map(Run::model_or_config));
    if windows.is_empty() {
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
            format!("{} Imported bugs need a fix_index column.", remedies::MINE),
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

    let windows = windows(scope);
    note_untestable(tests.iter().map(|test| test.0), &windows, notes);
    let rows = tests.iter().zip(outcomes).zip(adjusted).map(|(((run, _), outcome), p_holm)| RankTest {
        run_id: run.id.clone(),
        config: Some(run.config.clone()),
        matched: Some(outcome.matched),
        d: Some(outcome.d),
        p: Some(outcome.p),
        p_holm: Some(p_holm),
        cutoff: Some(position(run, &windows).to_owned()),
    });
    Ok(rows.collect())
}
