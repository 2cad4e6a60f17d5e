use probe_model::display::listed;
use probe_model::results::Separation;
use probe_stats::bootstrap::Draws;
use probe_stats::{mean, ratio};

use crate::analysis::Notes;
use crate::scope::Config;
use crate::tally::Tallies;
use crate::{Analysis, Error, Result, Scope};

pub static SEPARABILITY: Analysis<Separation> = Analysis::new("separability", "Neighbours by recall", separability);

fn separability(scope: &Scope, notes: &mut Notes) -> Result<Vec<Separation>> {
    scope.require_scores()?;
    let (tallies, repos) = (Tallies::new(scope)?, scope.by_name(&scope.repos));
    let bugs: Vec<f64> = repos.iter().map(|&repo| tallies.bugs(&[repo]) as f64).collect();
    let mean_found = |config: &Config, repo: u32| {
        let scored = config.runs.iter().filter(|&&run| scope.is_scored(run, repo));
        mean(scored.map(|&run| tallies.of(run, &[repo]).found as f64)).unwrap_or(0.0)
    };
    let mut found: Vec<(&str, Vec<f64>)> = (scope.complete_configs_noted(notes).into_iter())
        .map(|config| (config.name, repos.iter().map(|&repo| mean_found(config, repo)).collect()))
        .collect();
    if found.len() < 2 {
        return Err(super::compare::needs_two_configs());
    }
    if tallies.bugs(&repos) == 0 {
        return Err(Error::missing("There are no reference bugs in view.", "Widen or reset the filter."));
    }
    let total = |counts: &[f64]| counts.iter().sum::<f64>();
    found.sort_by(|a, b| total(&b.1).total_cmp(&total(&a.1)).then(a.0.cmp(b.0)));

    let uneven = scope.complete_configs().into_iter().filter(|config| !scope.always_covers(config, &repos));
    let uneven = Some(listed(uneven.map(|config| config.name))).filter(|names| !names.is_empty());
    notes.extend(uneven.map(|names| format!("Some repeats of {names} cover only some repositories. Runs are averaged within each repository here, so recall differs from the leaderboard's.")));
    let draws = Draws::new(repos.len());
    notes.extend(draws.is_none().then(|| super::too_few_repos(repos.len())));
    let row = |pair: &[(&str, Vec<f64>)]| {
        let leads: Vec<f64> = pair[0].1.iter().zip(&pair[1].1).map(|(a, b)| a - b).collect();
        let interval = draws.as_ref().and_then(|draws| draws.ratio_interval(&leads, &bugs));
        Separation {
            a: pair[0].0.to_owned(),
            b: pair[1].0.to_owned(),
            difference: ratio(total(&pair[0].1) - total(&pair[1].1), total(&bugs)),
            low: interval.map(|interval| interval.0),
            high: interval.map(|interval| interval.1),
            separable: interval.map(|interval| interval.0 > 1e-12),
        }
    };
    Ok(found.windows(2).map(row).collect())
}
