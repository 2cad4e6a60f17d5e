//! Which bugs each configuration finds. A configuration stands here as its first run, since a
//! mean over runs is no set of bugs.

use std::sync::Arc;

use probe_model::display::{counted, listed, money};
use probe_model::results::{Combination, PairOutcome, Reach, UniqueFinds};
use probe_stats::bootstrap::Draws;
use probe_stats::cover::{Finder, MOST_FOR_EXACT_SEARCH, Team, Teams, best_teams};
use probe_stats::ratio;

use crate::analysis::Notes;
use crate::scope::Config;
use crate::tally::Tallies;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static COMPARE: Analysis<PairOutcome> =
    Analysis::new("compare", "Bugs found by both, by one and by neither", compare);
pub static UNIQUE: Analysis<UniqueFinds> = Analysis::new("unique", "Bugs that one configuration alone finds", unique);
pub static REACH: Analysis<Reach> = Analysis::new("reach", "All configurations together", reach);
pub static COMBINATIONS: Analysis<Combination> =
    Analysis::new("combinations", "The best combination of each size", combinations);
pub static BUDGET: Analysis<Combination> = Analysis::new("budget", "The best combination at each cost", budget);

pub(super) fn needs_two_configs() -> Error {
    Error::missing(
        "This needs two configurations that are scored on every repository in view.",
        "Filter to the repositories that the configurations share, or add runs with probe add-run and score them with probe match.",
    )
}

fn note_first_runs(configs: &[&Config], notes: &mut Notes) {
    let repeated: Vec<&str> = configs.iter().filter(|config| config.runs.len() > 1).map(|config| config.name).collect();
    if !repeated.is_empty() {
        notes.push(format!(
            "Only the first run of {} counts here; the leaderboard gives the mean over runs.",
            listed(repeated)
        ));
    }
}

/// The two configurations that were asked for, with the best others by recall in place of absent ones.
fn pair<'s, 'a>(scope: &'s Scope<'a>) -> Result<[&'s Config<'a>; 2]> {
    let (tallies, asked) = (Tallies::new(scope)?, [&scope.parameters.a, &scope.parameters.b]);
    let mut others: Vec<&Config> =
        scope.configs.iter().filter(|config| !asked.iter().any(|name| name.as_deref() == Some(config.name))).collect();
    let recall = |config: &Config| tallies.of(config.first_run(), &scope.repos).recall().unwrap_or(0.0);
    others.sort_by(|a, b| {
        scope
            .covers(a, &scope.repos)
            .cmp(&scope.covers(b, &scope.repos))
            .then(recall(a).total_cmp(&recall(b)))
            .then(b.name.cmp(a.name))
    });
    let mut pick = |name: &Option<String>| match name {
        Some(name) => {
            crate::scope::check_known("configuration", [name], || scope.dataset.configs())?;
            scope.config(name)
        }
        None => {
            others.pop().ok_or_else(|| Error::missing("There is only one configuration in view.", remedies::MORE_RUNS))
        }
    };
    Ok([pick(asked[0])?, pick(asked[1])?])
}

fn compare(scope: &Scope, notes: &mut Notes) -> Result<Vec<PairOutcome>> {
    scope.require_scores()?;
    let [a, b] = pair(scope)?;
    let repos = scope.repos_scored_by_all(&[a.first_run(), b.first_run()]);
    if repos.is_empty() {
        return Err(Error::missing(
            format!("{} and {} share no scored repository.", a.name, b.name),
            "Choose another pair.",
        ));
    }
    if repos.len() < scope.repos.len() {
        notes.push(format!("Compared on the {} that both are scored on.", counted(repos.len(), "repository")));
    }
    note_first_runs(&[a, b], notes);

    let (by_a, by_b) = (scope.found_by(a.first_run()), scope.found_by(b.first_run()));
    let row = |repo: Option<&str>, repos: &[u32]| {
        let mut counts = [0; 4];
        scope
            .bugs_in(repos)
            .for_each(|(bug, _)| counts[usize::from(by_a[bug as usize]) + 2 * usize::from(by_b[bug as usize])] += 1);
        let ([neither, only_a, only_b, both], bugs) = (counts, counts.iter().sum());
        let (a, b, repo) = (a.name.to_owned(), b.name.to_owned(), repo.map(str::to_owned));
        let difference = ratio(only_a as f64 - only_b as f64, bugs as f64);
        PairOutcome { a, b, repo, bugs, both, only_a, only_b, neither, difference, ..PairOutcome::default() }
    };
    let mut rows: Vec<PairOutcome> =
        scope.by_name(&repos).into_iter().map(|repo| row(Some(scope.repo_name(repo)), &[repo])).collect();
    let (leads, bugs): (Vec<f64>, Vec<f64>) =
        rows.iter().map(|row| (row.only_a as f64 - row.only_b as f64, row.bugs as f64)).unzip();
    let draws = Draws::new(repos.len());
    notes.extend(draws.is_none().then(|| super::too_few_repos(repos.len())));
    let (difference_low, difference_high) = draws.and_then(|draws| draws.ratio_interval(&leads, &bugs)).unzip();
    rows.sort_by_key(|row| std::cmp::Reverse(row.bugs));
    rows.insert(0, PairOutcome { difference_low, difference_high, ..row(None, &repos) });
    Ok(rows)
}

/// The configurations that cover the view, each with the bugs in view that it finds.
struct Field<'a> {
    names: Vec<&'a str>,
    finders: Vec<Finder>,
    /// How many of them find each bug in view.
    times_found: Vec<usize>,
}

impl<'a> Field<'a> {
    fn new(scope: &Scope<'a>, notes: &mut Notes) -> Result<Self> {
        scope.require_scores()?;
        let (mut configs, tallies) = (scope.complete_configs_noted(notes), Tallies::new(scope)?);
        if configs.len() < 2 {
            return Err(needs_two_configs());
        }
        note_first_runs(&configs, notes);
        configs.sort_by_key(|config| config.name);
        let finder = |config: &&Config| {
            let found = scope.found_by(config.first_run());
            Finder {
                finds: scope.bugs().map(|(bug, _)| found[bug as usize]).collect(),
                cost: tallies.cost(config.first_run(), &scope.repos),
                findings: tallies.findings(config.first_run()),
            }
        };
        let finders: Vec<Finder> = configs.iter().map(finder).collect();
        let times_found =
            (0..finders[0].finds.len()).map(|bug| finders.iter().filter(|finder| finder.finds[bug]).count()).collect();
        Ok(Self { names: configs.iter().map(|config| config.name).collect(), finders, times_found })
    }

    fn teams(&self, scope: &Scope, notes: &mut Notes) -> Result<Arc<Teams>> {
        let teams = scope.dataset.cached(format!("teams {:?}", scope.filter), || Ok(best_teams(&self.finders)))?;
        if !teams.exact {
            notes.push(format!("With over {MOST_FOR_EXACT_SEARCH} configurations the combinations are built greedily, and better ones may exist."));
        }
        Ok(teams)
    }

    fn row(&self, team: &Team, exact: bool) -> Combination {
        let (names, bugs): (Vec<&str>, _) =
            (team.members.iter().map(|&member| self.names[member]).collect(), self.times_found.len());
        Combination {
            size: names.len(),
            found: team.found,
            bugs,
            recall: ratio(team.found as f64, bugs as f64),
            cost_usd: team.cost,
            ties: None,
            exact: Some(exact),
            configs: names.join(" + "),
            members: Some(serde_json::Value::from(names).to_string()),
        }
    }
}

fn unique(scope: &Scope, notes: &mut Notes) -> Result<Vec<UniqueFinds>> {
    let field = Field::new(scope, notes)?;
    let row = |(name, finder): (&&str, &Finder)| {
        let finds = || finder.finds.iter().zip(&field.times_found).filter(|(found, _)| **found);
        let (found, unique) = (finds().count(), finds().filter(|(_, times)| **times == 1).count());
        UniqueFinds { config: (*name).to_owned(), found, unique, bugs: field.times_found.len() }
    };
    let mut rows: Vec<UniqueFinds> = field.names.iter().zip(&field.finders).map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse((row.found, row.unique)));
    Ok(rows)
}

fn reach(scope: &Scope, notes: &mut Notes) -> Result<Vec<Reach>> {
    let Field { names, times_found, .. } = Field::new(scope, notes)?;
    let found_by = |finders: usize| times_found.iter().filter(|&&times| times == finders).count();
    let (configs, bugs, by_nobody) = (names.len(), times_found.len(), found_by(0));
    let found = bugs - by_nobody;
    Ok(vec![Reach {
        configs,
        bugs,
        found,
        by_all: found_by(configs),
        by_nobody,
        recall: ratio(found as f64, bugs as f64),
    }])
}

fn combinations(scope: &Scope, notes: &mut Notes) -> Result<Vec<Combination>> {
    let field = Field::new(scope, notes)?;
    let teams = field.teams(scope, notes)?;
    let row = |(team, ties): (&Team, &usize)| Combination {
        ties: teams.exact.then_some(*ties),
        ..field.row(team, teams.exact)
    };
    Ok(teams.by_size.iter().zip(&teams.ties).map(row).collect())
}

fn budget(scope: &Scope, notes: &mut Notes) -> Result<Vec<Combination>> {
    let field = Field::new(scope, notes)?;
    let teams = field.teams(scope, notes)?;
    let unpriced: Vec<&str> = field
        .names
        .iter()
        .zip(&field.finders)
        .filter(|(_, finder)| finder.cost.is_none())
        .map(|(name, _)| *name)
        .collect();
    let Some(cheapest) = teams.by_cost.first().and_then(|team| team.cost) else {
        return Err(Error::missing("No run in view has both a cost and a match.", remedies::COST));
    };
    notes.extend((!unpriced.is_empty()).then(|| format!("Left out, with no known cost: {}.", listed(unpriced))));
    let limit = scope.parameters.budget_usd.unwrap_or(f64::INFINITY) + 1e-9;
    if cheapest > limit {
        return Err(Error::missing(
            format!("The cheapest run that finds a bug costs {}.", money(cheapest)),
            "Raise the budget.",
        ));
    }
    Ok(teams.by_cost.iter().filter(|team| team.cost <= Some(limit)).map(|team| field.row(team, teams.exact)).collect())
}
