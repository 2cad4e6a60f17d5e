use probe_model::results::{Correlation, RepoScore};
use probe_stats::correlation::{kendall_w, pearson, spearman};

use super::by_repo::complete_configs;
use super::{BY_REPO, LEADERBOARD, ROW_MEANS};
use crate::analysis::Notes;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static CORRELATIONS: Analysis<Correlation> = Analysis::new("correlations", "Correlations", correlations).derived();

fn correlations(scope: &Scope, notes: &mut Notes) -> Result<Vec<Correlation>> {
    let (cells, means, scores) = (BY_REPO.get(scope)?, ROW_MEANS.get(scope)?, LEADERBOARD.get_or_empty(scope)?);
    let configs = complete_configs(scope, notes)?;
    let row = |statistic: &str, of: &str, value, repos, configs| Correlation {
        statistic: statistic.to_owned(),
        of: of.to_owned(),
        value,
        repos: Some(repos),
        configs: Some(configs),
    };
    // A repository is ranked only if every configuration has a value there.
    let concordance = |of: &str, metric: fn(&RepoScore) -> Option<f64>| {
        let value = |repo: &str, config: &String| {
            cells.iter().find(|cell| cell.repo == repo && cell.config == *config).and_then(metric)
        };
        let repos: Vec<&str> = scope
            .repo_names()
            .into_iter()
            .filter(|repo| configs.iter().all(|config| value(repo, config).is_some()))
            .collect();
        let rankings: Vec<Vec<f64>> =
            configs.iter().map(|config| repos.iter().filter_map(|repo| value(repo, config)).collect()).collect();
        row("Kendall's W", of, kendall_w(&rankings), repos.len(), configs.len())
    };

    let repos = means.iter().filter(|row| row.level == "repo");
    let (bugs, mean_recall): (Vec<f64>, Vec<f64>) =
        repos.filter_map(|row| Some((row.bugs? as f64, row.recall?))).unzip();
    let complete = scores.iter().filter(|score| configs.contains(&score.config));
    let (findings, recall): (Vec<f64>, Vec<f64>) =
        complete.filter_map(|score| score.findings.zip(score.recall)).unzip();
    let rows = vec![
        row(
            "Spearman's ρ",
            "a repository's bugs and its mean recall",
            spearman(&bugs, &mean_recall),
            bugs.len(),
            configs.len(),
        ),
        concordance("the order of repositories by recall", |cell| cell.recall),
        concordance("the order of repositories by precision", |cell| cell.precision),
        row(
            "Pearson's r",
            "a configuration's findings and its recall",
            pearson(&findings, &recall),
            scope.repos.len(),
            recall.len(),
        ),
    ];
    match rows.iter().filter(|row| row.value.is_none()).count() {
        0 => {}
        4 => {
            return Err(Error::missing(
                "A correlation needs three repositories or three configurations that differ.",
                remedies::MORE_RUNS,
            ));
        }
        _ => notes
            .push("A statistic is left empty where it has under three known points, or none that differ.".to_owned()),
    }
    Ok(rows)
}
