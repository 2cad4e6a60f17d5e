//! Weaknesses of the benchmark itself.

use std::collections::HashSet;

use indexmap::IndexMap;
use probe_model::control::Repair;
use probe_model::display::counted;
use probe_model::results::{ALL, BenchmarkHealth, SharedFix, SmallRepoShare};
use probe_stats::{mean, quantile, ratio};

use crate::analysis::Notes;
use crate::tally::Tallies;
use crate::{Analysis, Error, Result, Scope, remedies};

/// A repository with fewer bugs than this is small.
const SMALL: usize = 25;

pub static BENCHMARK: Analysis<BenchmarkHealth> =
    Analysis::new("benchmark", "Visible tests, shared fixes and hunk offsets", health).of_reference_set();
pub static SAME_FIXES: Analysis<SharedFix> =
    Analysis::new("same-fixes", "Bugs that share a fix", same_fixes).of_reference_set();
pub static SMALL_REPOS: Analysis<SmallRepoShare> =
    Analysis::new("small-repos", "Each score's share from repositories with fewer than 25 bugs", small_shares);

/// The fixes in view of some repositories, with those that are the same together.
pub(crate) fn by_fix<'a>(scope: &Scope<'a>, repos: &[u32]) -> Vec<Vec<&'a Repair>> {
    let (bugs, mut groups) =
        (scope.bugs_in(repos).map(|(bug, _)| bug).collect::<HashSet<_>>(), IndexMap::<_, Vec<_>>::new());
    for repair in
        scope.facts.control.repairs.iter().filter(|repair| bugs.contains(&repair.bug) && repair.fix_hash.is_some())
    {
        groups.entry((scope.facts.bugs[repair.bug as usize].repo, &repair.fix_hash)).or_default().push(repair);
    }
    groups.into_values().collect()
}

fn has_same_tests(group: &[&Repair]) -> bool {
    group.iter().all(|repair| repair.tests_hash.is_some() && repair.tests_hash == group[0].tests_hash)
}

fn health(scope: &Scope, notes: &mut Notes) -> Result<Vec<BenchmarkHealth>> {
    scope.require_repos()?;
    scope.require_mined(&scope.repos)?;
    let tests = |repo: u32| scope.facts.repos[repo as usize].tests;
    let row = |name: &str, repos: &[u32]| {
        let (bugs, fixes) = (scope.bugs_in(repos).map(|(bug, _)| bug).collect::<HashSet<_>>(), by_fix(scope, repos));
        let groups = || fixes.iter().filter(|group| group.len() > 1);
        let of_fixes = |count: usize| (!fixes.is_empty()).then_some(count);
        let hunks = scope.facts.control.hunks.iter().filter(|hunk| bugs.contains(&hunk.bug));
        let numbered: Vec<u64> = hunks.filter_map(|hunk| hunk.offset).map(i64::unsigned_abs).collect();
        let mut offsets: Vec<f64> =
            numbered.iter().filter(|&&offset| offset > 0).map(|&offset| offset as f64).collect();
        let unguarded = || scope.bugs_in(repos).filter(|(_, bug)| tests(bug.repo) == Some(0)).count();
        BenchmarkHealth {
            repo: name.to_owned(),
            bugs: bugs.len(),
            with_known_tests: Some(scope.bugs_in(repos).filter(|(_, bug)| tests(bug.repo).is_some()).count()),
            with_known_fix: Some(fixes.iter().map(Vec::len).sum()),
            unguarded: repos.iter().any(|&repo| tests(repo).is_some()).then(unguarded),
            fix_groups: of_fixes(groups().count()),
            grouped_bugs: of_fixes(groups().map(Vec::len).sum()),
            test_groups: of_fixes(groups().filter(|group| has_same_tests(group)).count()),
            hunks: (!numbered.is_empty()).then_some(numbered.len()),
            offset_hunks: (!numbered.is_empty()).then_some(offsets.len()),
            median_offset: quantile(&mut offsets, 0.5),
            largest_offset: numbered.iter().max().map(|&offset| offset as usize),
        }
    };
    let own: Vec<BenchmarkHealth> = scope.repos.iter().map(|&repo| row(scope.repo_name(repo), &[repo])).collect();
    for (unknown, what) in [
        (own.iter().filter(|row| row.unguarded.is_none()).count(), "The number of visible tests is"),
        (own.iter().filter(|row| row.fix_groups.is_none()).count(), "The fixes are"),
    ] {
        notes.extend(
            (unknown > 0)
                .then(|| format!("{what} unknown for {unknown} of the {} in view.", counted(own.len(), "repository"))),
        );
    }
    Ok([row(ALL, &scope.repos)].into_iter().chain(own).collect())
}

fn same_fixes(scope: &Scope, _: &mut Notes) -> Result<Vec<SharedFix>> {
    let (fixes, id) =
        (by_fix(scope, &scope.repos), |repair: &Repair| scope.facts.bug_ids[repair.bug as usize].to_string());
    if fixes.is_empty() {
        return Err(Error::missing("The fixes of the bugs in view are not known.", remedies::CONTROL));
    }
    let rows = fixes.iter().filter(|group| group.len() > 1).flat_map(|group| {
        group.iter().map(move |repair| SharedFix {
            bug_id: id(repair),
            repo: scope.repo_name(scope.facts.bugs[repair.bug as usize].repo).to_owned(),
            group: id(group[0]),
            same_tests: Some(has_same_tests(group)),
        })
    });
    Ok(rows.collect())
}

/// By all of their reference bugs, whatever severities are in view.
fn small(scope: &Scope) -> Vec<u32> {
    let mut bugs = vec![0; scope.facts.repos.len()];
    scope.facts.bugs.iter().filter(|bug| !bug.excluded).for_each(|bug| bugs[bug.repo as usize] += 1);
    scope.repos.iter().copied().filter(|&repo| bugs[repo as usize] < SMALL).collect()
}

pub fn small_repos(scope: &Scope) -> Vec<String> {
    small(scope).into_iter().map(|repo| scope.repo_name(repo).to_owned()).collect()
}

fn small_shares(scope: &Scope, notes: &mut Notes) -> Result<Vec<SmallRepoShare>> {
    scope.require_scores()?;
    scope.note_unscored_runs(notes);
    let (tallies, small) = (Tallies::new(scope)?, small(scope));
    let row = |config: &crate::scope::Config| {
        let [whole, part] = [&scope.repos, &small]
            .map(|repos| config.runs.iter().map(|&run| tallies.of(run, repos)).collect::<Vec<_>>());
        let [found, found_in_small] = [&whole, &part].map(|runs| mean(runs.iter().map(|run| run.found as f64)));
        let [bugs, bugs_in_small] = [&whole, &part].map(|runs| runs.iter().map(|run| run.bugs as f64).sum());
        SmallRepoShare {
            config: config.name.to_owned(),
            found,
            found_in_small,
            score_share: found_in_small.zip(found).and_then(|(part, whole)| ratio(part, whole)),
            bug_share: ratio(bugs_in_small, bugs),
        }
    };
    Ok(scope.configs.iter().map(row).collect())
}
