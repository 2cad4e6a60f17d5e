//! The heatmap's three tables: its cells, its pooled rows and its mean column.

use std::cmp::Reverse;

use indexmap::IndexMap;
use probe_model::display::listed;
use probe_model::results::{ALL, RepoScore, RowMean, Score};
use probe_stats::mean;

use super::REPOS;
use crate::analysis::Notes;
use crate::dataset::distinct;
use crate::scope::Config;
use crate::tally::Tallies;
use crate::{Analysis, Error, Result, Scope};

pub static BY_REPO: Analysis<RepoScore> = Analysis::new("by-repo", "Scores by repository", by_repo);
pub static POOLED: Analysis<RepoScore> =
    Analysis::new("pooled", "Scores pooled by language", pooled).derived().keyed("group", "Group");
pub static ROW_MEANS: Analysis<RowMean> =
    Analysis::new("row-means", "Means over configurations", row_means).derived().of_reference_set();

const NO_LANGUAGE: &str = "Other";

fn cell(tallies: &Tallies, name: &str, config: &Config, repos: &[u32]) -> Option<RepoScore> {
    let Score { config, runs, found, findings, matched, recall, precision, .. } =
        tallies.score(config.name, &config.runs, repos);
    let (repo, bugs) = (name.to_owned(), Some(tallies.bugs(repos)));
    (runs > Some(0)).then_some(RepoScore { repo, config, bugs, runs, found, findings, matched, recall, precision })
}

fn by_repo(scope: &Scope, _: &mut Notes) -> Result<Vec<RepoScore>> {
    scope.require_scores()?;
    let tallies = Tallies::new(scope)?;
    let pairs = scope.repos.iter().flat_map(|repo| scope.configs.iter().map(move |config| (*repo, config)));
    Ok(pairs.filter_map(|(repo, config)| cell(&tallies, scope.repo_name(repo), config, &[repo])).collect())
}

/// The repositories in view by language, in the study's order. Empty where no language is given.
fn languages<'a>(scope: &Scope<'a>) -> IndexMap<&'a str, Vec<u32>> {
    let mut groups: IndexMap<&str, Vec<u32>> = IndexMap::new();
    if !scope.dataset.languages().is_empty() {
        for &repo in &scope.repos {
            groups
                .entry(scope.facts.repos[repo as usize].language.as_deref().unwrap_or(NO_LANGUAGE))
                .or_default()
                .push(repo);
        }
    }
    groups
}

fn pooled(scope: &Scope, _: &mut Notes) -> Result<Vec<RepoScore>> {
    let mut groups = languages(scope);
    groups.insert(ALL, scope.repos.clone());
    if scope.is_published() {
        let size = |group: &str| {
            let is_member = |repo: &&probe_model::facts::Repo| group == ALL || repo.language.as_deref() == Some(group);
            scope.facts.repos.iter().filter(is_member).count()
        };
        let mut rows = POOLED.stored_for_all_repos(scope)?;
        rows.retain(|row| groups.get(row.repo.as_str()).is_some_and(|repos| repos.len() == size(&row.repo)));
        let unpublished = || {
            Error::missing(
                "No pooled row was published for these repositories.",
                "Filter by language, or reset the filter.",
            )
        };
        return if rows.is_empty() { Err(unpublished()) } else { Ok(rows) };
    }
    scope.require_scores()?;
    let (tallies, mut rows) = (Tallies::new(scope)?, Vec::new());
    for (group, repos) in &groups {
        let complete = scope.configs.iter().filter(|config| scope.always_covers(config, repos));
        rows.extend(complete.filter_map(|config| cell(&tallies, group, config, repos)));
    }
    Ok(rows)
}

/// The configurations whose runs are all scored on every repository in view.
pub(super) fn complete_configs(scope: &Scope, notes: &mut Notes) -> Result<Vec<String>> {
    if !scope.is_published() {
        let (complete, partial): (Vec<&Config>, Vec<&Config>) =
            scope.configs.iter().partition(|config| scope.always_covers(config, &scope.repos));
        let partial = Some(listed(partial.iter().map(|config| config.name))).filter(|names| !names.is_empty());
        notes.extend(partial.map(|names| format!("Left out, as not scored on every repository in view: {names}.")));
        return Ok(complete.iter().map(|config| config.name.to_owned()).collect());
    }
    let cells = BY_REPO.get(scope)?;
    let mut configs = distinct(cells.iter().map(|cell| cell.config.clone()));
    configs.retain(|config| cells.iter().filter(|cell| cell.config == *config).count() == scope.repos.len());
    Ok(configs)
}

fn row_means(scope: &Scope, notes: &mut Notes) -> Result<Vec<RowMean>> {
    let (cells, pooled, sizes) = (BY_REPO.get(scope)?, POOLED.get_or_empty(scope)?, REPOS.get_or_empty(scope)?);
    let complete = complete_configs(scope, &mut Notes::new())?;
    let left_out: Vec<&String> = distinct(cells.iter().map(|cell| &cell.config))
        .into_iter()
        .filter(|config| !complete.contains(config))
        .collect();
    if !left_out.is_empty() {
        notes.push(format!("Not scored on every repository in view, so not in the mean: {}.", listed(left_out)));
    }
    // Means of rounded values can miss the printed means by a digit, so those are used while they apply.
    let mut printed =
        if scope.is_published() { ROW_MEANS.stored_for_all_repos(scope).unwrap_or_default() } else { Vec::new() };
    printed.retain(|row| scope.filter.configs.is_empty() && row.configs == Some(complete.len()));
    if scope.is_published() && printed.is_empty() {
        notes.push("The means are of the printed values, which are rounded.".to_owned());
    }

    let bugs = |repo: u32| sizes.iter().find(|size| size.repo == scope.repo_name(repo)).and_then(|size| size.bugs);
    let row = |name: &str, level: &str, language: Option<&str>, repos: &[u32], source: &[RepoScore]| {
        let values: Vec<&RepoScore> =
            source.iter().filter(|cell| cell.repo == name && complete.contains(&cell.config)).collect();
        let printed = printed.iter().find(|row| row.name == name && row.level == level);
        RowMean {
            name: name.to_owned(),
            level: level.to_owned(),
            language: language.map(str::to_owned),
            bugs: repos.iter().map(|&repo| bugs(repo)).sum(),
            configs: Some(values.len()),
            recall: printed.map_or_else(|| mean(values.iter().map(|cell| cell.recall)), |row| row.recall),
            precision: printed.map_or_else(|| mean(values.iter().map(|cell| cell.precision)), |row| row.precision),
        }
    };
    let is_pooled = |name: &str| !scope.is_published() || pooled.iter().any(|cell| cell.repo == name);

    let mut groups: Vec<(Option<&str>, Vec<u32>)> =
        languages(scope).into_iter().map(|(name, repos)| (Some(name), repos)).collect();
    if groups.is_empty() {
        groups.push((None, scope.repos.clone()));
    }
    let mut rows = Vec::new();
    for (language, mut repos) in groups {
        repos.sort_by_key(|&repo| Reverse(bugs(repo)));
        rows.extend(repos.iter().map(|&repo| row(scope.repo_name(repo), "repo", language, &[repo], &cells)));
        rows.extend(
            language.filter(|name| is_pooled(name)).map(|name| row(name, "language", language, &repos, &pooled)),
        );
    }
    rows.extend(is_pooled(ALL).then(|| row(ALL, ALL, None, &scope.repos, &pooled)));
    Ok(rows)
}
