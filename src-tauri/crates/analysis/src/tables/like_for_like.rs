//! Scores on the repositories that every compared configuration covers.

use indexmap::IndexMap;
use probe_model::display::{counted, listed};
use probe_model::results::{HarnessScore, Score};

use super::BY_REPO;
use super::leaderboard::{rank, scores};
use crate::analysis::Notes;
use crate::dataset::distinct;
use crate::scope::Config;
use crate::tally::Tallies;
use crate::{Analysis, Error, Result, Scope};

pub static LIKE_FOR_LIKE: Analysis<Score> =
    Analysis::new("like-for-like", "Scores on the shared repositories", like_for_like).derived();
pub static HARNESS: Analysis<HarnessScore> = Analysis::new("harness", "Harness ablation", harness);

/// The repositories that the like-for-like table is scored on. No filter changes a published table's.
pub fn common_repos<'a>(scope: &Scope<'a>) -> Result<Vec<&'a str>> {
    if !scope.is_published() {
        return Ok(shared_by(scope, &scope.configs.iter().collect::<Vec<_>>())
            .into_iter()
            .map(|repo| scope.repo_name(repo))
            .collect());
    }
    let unfiltered = Default::default();
    let cells = BY_REPO.get_or_empty(&Scope::new(scope.dataset, &unfiltered, scope.parameters, scope.job)?)?;
    let configs = distinct(cells.iter().map(|cell| &cell.config)).len();
    let names = scope.facts.repos.iter().map(|repo| repo.name.as_str());
    Ok(names.filter(|name| cells.iter().filter(|cell| cell.repo == *name).count() == configs).collect())
}

fn shared_by(scope: &Scope, configs: &[&Config]) -> Vec<u32> {
    scope.repos_scored_by_all(&configs.iter().flat_map(|config| config.runs.iter().copied()).collect::<Vec<_>>())
}

fn like_for_like(scope: &Scope, notes: &mut Notes) -> Result<Vec<Score>> {
    let names = common_repos(scope)?;
    if names.len() < scope.repos.len() {
        notes.push(format!("Scored on {}: {}.", counted(names.len(), "repository"), listed(&names)));
    }
    if scope.is_published() {
        if !names.iter().all(|name| scope.repo_names().contains(name)) {
            let what = format!("This table was published for {} together.", listed(names));
            return Err(Error::missing(what, "Reset the filter to see the published values."));
        }
        let mut rows = LIKE_FOR_LIKE.stored_for_all_repos(scope)?;
        rank(&mut rows);
        return Ok(rows);
    }
    scope.require_scores()?;
    if names.is_empty() {
        return Err(Error::missing(
            "No repository in view was scored by every run in view.",
            "Leave out the configurations that cover other repositories than the rest.",
        ));
    }
    let configs: Vec<&Config> = scope.configs.iter().collect();
    scores(scope, &configs, &shared_by(scope, &configs), notes)
}

/// Configurations of one model and effort, each with its harness.
pub(crate) struct Ablation<'s, 'a> {
    name: String,
    pub members: Vec<(&'a str, &'s Config<'a>)>,
    /// The repositories that all of them are scored on.
    pub repos: Vec<u32>,
}

pub(crate) fn ablations<'s, 'a>(scope: &'s Scope<'a>) -> Vec<Ablation<'s, 'a>> {
    let mut groups: IndexMap<String, Vec<(&str, &Config)>> = IndexMap::new();
    for config in &scope.configs {
        let run = scope.run(config.first_run());
        if let Some((model, harness)) = run.model.as_ref().zip(run.harness.as_deref()) {
            let name = run.effort.as_ref().map_or_else(|| model.clone(), |effort| format!("{model} ({effort})"));
            groups.entry(name).or_default().push((harness, config));
        }
    }
    groups.retain(|_, members| distinct(members.iter().map(|member| member.0)).len() > 1);
    let ablation = |(name, members): (String, Vec<(&'a str, &'s Config<'a>)>)| {
        let repos = shared_by(scope, &members.iter().map(|member| member.1).collect::<Vec<_>>());
        Ablation { name, members, repos }
    };
    groups.into_iter().map(ablation).collect()
}

fn harness(scope: &Scope, notes: &mut Notes) -> Result<Vec<HarnessScore>> {
    scope.require_scores()?;
    let (tallies, mut rows) = (Tallies::new(scope)?, Vec::new());
    for Ablation { name: group, mut members, repos } in ablations(scope) {
        if repos.len() < scope.repos.len() {
            notes.push(format!(
                "The harnesses of {group} share {}, and are compared on those alone.",
                counted(repos.len(), "repository")
            ));
        }
        // From the least help to the most, with other people's harnesses before the full one.
        members.sort_by_key(|member| {
            ["vanilla", "passes", "", "full"].iter().position(|name| *name == member.0).unwrap_or(2)
        });
        for (harness, config) in members.into_iter().filter(|_| !repos.is_empty()) {
            let Score { config, repos, bugs, recall, precision, f1, findings, cost_usd, .. } =
                tallies.score(config.name, &config.runs, &repos);
            let (group, harness) = (group.clone(), harness.to_owned());
            rows.push(HarnessScore { group, harness, config, repos, bugs, recall, precision, f1, findings, cost_usd });
        }
    }
    if rows.is_empty() {
        return Err(Error::missing(
            "No model in view was run under two harnesses on the same repositories.",
            "Add runs that share a model and an effort, and differ in config and harness, with probe add-run or on the Pipeline screen.",
        ));
    }
    Ok(rows)
}
