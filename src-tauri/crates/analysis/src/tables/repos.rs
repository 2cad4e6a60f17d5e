use probe_model::display::listed;
use probe_model::facts::Mining;
use probe_model::results::{RepoSize, RepoStatistic};
use probe_stats::mean;

use crate::analysis::Notes;
use crate::{Analysis, Result, Scope};

pub static REPOS: Analysis<RepoSize> = Analysis::new("repos", "Repositories", repos).of_reference_set();
pub static REPO_SUMMARY: Analysis<RepoStatistic> =
    Analysis::new("repo-summary", "Repositories in summary", summary).derived();

pub(super) fn note_unmined(scope: &Scope, notes: &mut Notes) {
    let unmined = scope.repos_by_mining(Mining::Due);
    notes.extend(
        (!unmined.is_empty()).then(|| format!("Not mined yet, so their bugs are unknown: {}.", listed(unmined))),
    );
}

fn repos(scope: &Scope, notes: &mut Notes) -> Result<Vec<RepoSize>> {
    scope.require_repos()?;
    note_unmined(scope, notes);
    let mut bugs = vec![0; scope.facts.repos.len()];
    scope.bugs().for_each(|(_, bug)| bugs[bug.repo as usize] += 1);
    let row = |&index: &u32| {
        let repo = &scope.facts.repos[index as usize];
        RepoSize {
            repo: repo.name.clone(),
            language: repo.language.clone(),
            domain: repo.domain.clone(),
            files: repo.files,
            passes: repo.passes,
            lines: repo.lines,
            tests: repo.tests,
            commits: repo.commits,
            fix_commits: super::pool::fix_commits(scope, index),
            bugs: (repo.mining != Mining::Due).then_some(bugs[index as usize]),
        }
    };
    Ok(scope.repos.iter().map(row).collect())
}

fn summary(scope: &Scope, _: &mut Notes) -> Result<Vec<RepoStatistic>> {
    let repos = REPOS.get(scope)?;
    let row = |quantity: &str, pick: fn(&RepoSize) -> Option<usize>| {
        let values: Vec<usize> = repos.iter().filter_map(pick).collect();
        Some(RepoStatistic {
            quantity: quantity.to_owned(),
            repos: values.len(),
            min: *values.iter().min()?,
            mean: mean(values.iter().map(|&value| value as f64)),
            max: *values.iter().max()?,
            total: values.iter().sum(),
        })
    };
    let rows = [
        row("Files", |repo| repo.files),
        row("Passes", |repo| repo.passes),
        row("Lines", |repo| repo.lines),
        row("Tests", |repo| repo.tests),
        row("Commits", |repo| repo.commits),
        row("Bug-fixing commits", |repo| repo.fix_commits),
        row("Reference bugs", |repo| repo.bugs),
    ];
    Ok(rows.into_iter().flatten().collect())
}
