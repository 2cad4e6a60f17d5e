//! The figures. Each function draws one from its tables, and returns one sentence on what it shows.
//!
//! A `paper` argument holds the published rows to set beside the study's own, or none.

mod beliefs;
mod benchmark;
mod by_repo;
mod comparison;
mod control;
mod correlations;
mod cost;
mod discovery;
mod divergence;
mod gaps;
mod history;
mod leaderboard;
mod pipeline;
mod pool;
mod repeats;
mod validity;

pub use beliefs::{beliefs, stopping};
pub use benchmark::benchmark;
pub use by_repo::{Metric, by_repo};
pub use comparison::{budget, combinations, compare, unique};
pub use control::{fixed_trees, leads, paired, readings};
pub use correlations::correlations;
pub use cost::cost;
pub use discovery::{discovery, growth};
pub use divergence::{divergence_matrix, divergence_strip};
pub use gaps::gaps;
pub use history::{contamination, fix_activity, repos};
pub use leaderboard::{harness, leaderboard, separability};
pub use pipeline::{funnel, recall_bound};
pub use pool::bug_pool;
pub use repeats::{ensemble, overlap, rediscovery, reruns};
pub use validity::{agreement, extrapolation, validity};

use indexmap::IndexMap;
use probe_model::Selection;
use probe_model::display::{mean_count, or_dash, percent, share};
use probe_model::results::Score;

use crate::canvas::{Canvas, Key, Tip};
use crate::style::{EFFORTS, Marker, Shape};

const PAPER: &str = "PROBE paper";

fn grouped<'r, R>(rows: &'r [R], key: impl Fn(&'r R) -> &'r str) -> IndexMap<&'r str, Vec<&'r R>> {
    let mut groups: IndexMap<&str, Vec<&R>> = IndexMap::new();
    rows.iter().for_each(|row| groups.entry(key(row)).or_default().push(row));
    groups
}

/// The first of the rows with the highest value.
fn best_by<'r, R>(rows: impl IntoIterator<Item = &'r R>, value: impl Fn(&R) -> Option<f64>) -> Option<&'r R> {
    let valued = rows.into_iter().filter_map(|row| Some((row, value(row)?)));
    valued.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0)
}

/// The first of the rows with the highest value, and the names of all that reach it.
fn leaders<'r, R>(
    rows: &[&'r R],
    value: impl Fn(&R) -> Option<f64>,
    name: impl Fn(&'r R) -> &'r str,
) -> Option<(&'r R, String)> {
    let best = best_by(rows.iter().copied(), &value)?;
    let level = rows.iter().filter(|row| value(row).zip(value(best)).is_some_and(|(own, top)| top - own < 1e-12));
    Some((best, probe_model::display::listed(level.map(|row| name(row)))))
}

/// "3 to 5", or just "3" where the ends read the same.
fn range_text(low: String, high: String) -> String {
    if low == high { low } else { format!("{low} to {high}") }
}

const NO_BUGS: &str = "There are no reference bugs in view.";

fn percent_text(share: Option<f64>) -> String {
    or_dash(share, percent)
}

/// "Recall 17.0%: 28 of 165 bugs", or as much of that as is known.
fn share_line(name: &str, value: Option<f64>, part: Option<f64>, whole: Option<f64>, nouns: &str) -> String {
    let counts = match (part, whole) {
        (Some(part), Some(whole)) => format!(": {} of {} {nouns}", mean_count(part), mean_count(whole)),
        (None, Some(whole)) => format!(" of {} {nouns}", mean_count(whole)),
        _ => String::new(),
    };
    format!("{name} {}{counts}", if value.is_some() { share(value) } else { "undefined".to_owned() })
}

fn as_f64(count: Option<usize>) -> Option<f64> {
    count.map(|count| count as f64)
}

fn mean_of_runs(runs: Option<usize>) -> Option<String> {
    runs.filter(|&runs| runs > 1).map(|runs| format!("Mean of {runs} runs"))
}

fn score_of(config: &str) -> Selection {
    Selection::Score { config: Some(config.to_owned()), repos: Vec::new() }
}

fn score_tip(score: &Score, selection: Option<Selection>) -> Tip {
    let interval = |name: &str, low: Option<f64>, high| {
        low.map(|_| format!("{name}, 95% interval: {} to {}", share(low), share(high)))
    };
    let failures = |count: Option<usize>, what: &str| {
        count.filter(|&count| count > 0).map(|count| format!("Failed {what}: {count}"))
    };
    Tip::new(&score.config, selection)
        .line(share_line("Recall", score.recall, score.found, score.bugs, "bugs"))
        .line(share_line("Precision", score.precision, score.matched, score.findings, "findings"))
        .line(format!("F1 {}", share(score.f1)))
        .line(interval("Recall", score.recall_low, score.recall_high))
        .line(interval("Precision", score.precision_low, score.precision_high))
        .line(score.cost_usd.map(|usd| format!("Cost {}", probe_model::display::money(usd))))
        .line(mean_of_runs(score.runs))
        .line(failures(score.failed_judgements, "judgements"))
        .line(failures(score.failed_passes, "passes"))
}

fn paper_marker(canvas: &Canvas) -> Marker {
    Marker::new(Shape::Circle, canvas.palette.muted).hollow().sized(2.2)
}

/// The markers of the efforts among these configurations, if they differ.
fn effort_legend<'c>(canvas: &Canvas, configs: impl IntoIterator<Item = &'c String>) -> Vec<(Key, String)> {
    let ranks: std::collections::BTreeSet<usize> =
        configs.into_iter().filter_map(|config| canvas.cast.role(config)?.effort_rank()).collect();
    let entry = |&rank: &usize| {
        (Key::Marker(Marker::new(EFFORTS[rank].1, canvas.palette.muted)), format!("{} effort", EFFORTS[rank].0))
    };
    if ranks.len() > 1 { ranks.iter().map(entry).collect() } else { Vec::new() }
}

/// Names a point by its model where the marker tells the effort and no other point could be meant.
fn point_name<'c>(canvas: &Canvas, config: &str, all: impl IntoIterator<Item = &'c String>) -> String {
    let Some(role) = canvas.cast.role(config).filter(|role| role.effort_rank().is_some()) else {
        return config.to_owned();
    };
    let is_twin = |other: &String| {
        canvas.cast.role(other).is_some_and(|other| other.model == role.model && other.effort == role.effort)
    };
    let is_plain = config == format!("{} ({})", role.model, role.effort.as_deref().unwrap_or_default());
    if is_plain || all.into_iter().filter(|other| is_twin(other)).count() == 1 {
        role.model.clone()
    } else {
        config.to_owned()
    }
}

/// A repository without its owner, unless another of `all` would then have the same name.
fn short_name<'n>(repo: &'n str, all: &[&str]) -> &'n str {
    let tail = |name: &str| name.rsplit('/').next().unwrap_or_default().to_owned();
    let own = tail(repo);
    if !own.is_empty() && all.iter().filter(|other| tail(other) == own).count() <= 1 {
        &repo[repo.len() - own.len()..]
    } else {
        repo
    }
}
