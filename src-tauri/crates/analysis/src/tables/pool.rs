//! How many of the snapshot's bugs maintainers will go on to fix.

use std::sync::Arc;

use probe_model::display::{counted, listed};
use probe_model::results::{FixPosition, HeldOut, PoolFit, PoolParameter};
use probe_stats::fix_position::{FAMILIES, Family, Fit, Window, fit, fixed_late, fixed_within};
use probe_stats::ratio;

use crate::analysis::Notes;
use crate::{Analysis, Error, Result, Scope};

pub static BUG_POOL: Analysis<PoolFit> = Analysis::new("bug-pool", "The bug pool", bug_pool).of_reference_set();
pub static POOL_PARAMETERS: Analysis<PoolParameter> =
    Analysis::new("pool-parameters", "Fitted parameters", parameters).of_reference_set();
pub static HELD_OUT: Analysis<HeldOut> =
    Analysis::new("held-out", "The second half, predicted from the first", held_out).of_reference_set();
pub static FIX_POSITIONS: Analysis<FixPosition> =
    Analysis::new("fix-positions", "Density of fix positions", positions).of_reference_set();

const FEWEST_BUGS: usize = 25;
const BINS: usize = 20;

/// A repository's bug-fixing commits: as stated, or else as many as the commits table lists.
pub(super) fn fix_commits(scope: &Scope, repo: u32) -> Option<usize> {
    let listed =
        || Some(scope.facts.commits.iter().filter(|commit| commit.repo == repo).count()).filter(|&count| count > 0);
    scope.facts.repos[repo as usize].fix_commits.or_else(listed)
}

pub(crate) struct Pool {
    windows: Vec<Window>,
    months: Vec<Option<f64>>,
    /// Each bug that is fitted, with its bin of fix positions.
    pub bugs: Vec<(u32, usize)>,
    full: Vec<Fit>,
    first_half: Vec<Option<Fit>>,
    notes: Notes,
}

impl Pool {
    pub fn get(scope: &Scope, notes: &mut Notes) -> Result<Arc<Self>> {
        let pool = scope.dataset.cached(format!("pool {:?}", scope.filter), || Self::fit(scope))?;
        notes.extend(pool.notes.iter().cloned());
        Ok(pool)
    }

    fn fit(scope: &Scope) -> Result<Self> {
        scope.require_repos()?;
        let (mut windows, mut months, mut bugs) = (Vec::new(), Vec::new(), Vec::new());
        let (mut left_out, mut unplaced) = (Vec::new(), 0);
        for repo in scope.by_name(&scope.repos) {
            let commits = fix_commits(scope, repo).unwrap_or(0);
            let all: Vec<(u32, Option<usize>)> =
                scope.bugs_in(&[repo]).map(|(index, bug)| (index, bug.fix_index)).collect();
            let placed: Vec<(u32, usize)> = all
                .iter()
                .filter_map(|&(bug, index)| Some((bug, index.filter(|index| (1..=commits).contains(index))?)))
                .collect();
            if placed.len() < FEWEST_BUGS {
                left_out.push(scope.repo_name(repo));
                continue;
            }
            unplaced += all.len() - placed.len();
            bugs.extend(placed.iter().map(|&(bug, index)| (bug, (2 * index - 1) * BINS / (2 * commits))));
            windows.push(Window {
                positions: placed.iter().map(|&(_, index)| index as f64 - 0.5).collect(),
                length: commits as f64,
            });
            months.push(scope.facts.repos[repo as usize].window_months.filter(|&months| months > 0.0));
        }
        if windows.is_empty() {
            return Err(Error::missing(
                format!(
                    "No repository in view has {FEWEST_BUGS} bugs with a known place among its fixes, which a fit needs."
                ),
                "Widen the filter, mine a longer window with probe add-repo and probe mine, or import bugs with fix_index and repos with fix_commits and window_months.",
            ));
        }
        let full =
            FAMILIES.into_iter().map(|family| fit(family, &windows)).collect::<Option<_>>().ok_or_else(|| {
                Error::missing(
                    "All the bugs in view were fixed at one position, so there is no curve to fit.",
                    "Widen the filter.",
                )
            })?;
        let halves: Vec<Window> = windows.iter().map(Window::first_half).collect();

        let mut notes = Notes::new();
        if !left_out.is_empty() {
            notes.push(format!(
                "Left out of the fit, with under {FEWEST_BUGS} bugs of known fix position: {}.",
                listed(left_out)
            ));
        }
        notes.extend((unplaced > 0).then(|| format!("Left out, with no fix position: {}.", counted(unplaced, "bug"))));
        Ok(Self { windows, months, bugs, full, first_half: FAMILIES.map(|family| fit(family, &halves)).into(), notes })
    }

    /// Each repository's bugs and bug-fixing commits.
    fn sizes(&self) -> Vec<(f64, f64)> {
        self.windows.iter().map(|window| (window.positions.len() as f64, window.length)).collect()
    }
}

fn bug_pool(scope: &Scope, notes: &mut Notes) -> Result<Vec<PoolFit>> {
    let pool = Pool::get(scope, notes)?;
    let paced: Option<Vec<_>> = pool
        .sizes()
        .into_iter()
        .zip(&pool.months)
        .map(|((bugs, commits), months)| Some((bugs, commits, (*months)?)))
        .collect();
    if paced.is_none() {
        notes
            .push("No totals by year: a repository has no window_months, so its pace of fixing is unknown.".to_owned());
    }
    let row = |(family, fit): (Family, &Fit)| {
        let within = |years: f64| {
            paced.as_ref().map(|repos| fixed_within(fit.law, years, repos)).filter(|bugs| bugs.is_finite())
        };
        let ceiling = |years: f64| {
            within(years).and_then(|total| ratio(pool.bugs.len() as f64, total)).map(|share| share.min(1.0))
        };
        let eventual: f64 =
            pool.sizes().iter().map(|(bugs, commits)| bugs * fit.law.growth(f64::INFINITY, *commits)).sum();
        PoolFit {
            family: family.name().to_owned(),
            bugs: Some(pool.bugs.len()),
            log_likelihood: Some(fit.log_likelihood),
            five_years: within(5.0),
            ten_years: within(10.0),
            eventual: Some(eventual).filter(|total| fit.converged && total.is_finite()),
            ceiling_five: ceiling(5.0),
            ceiling_ten: ceiling(10.0),
            converged: Some(fit.converged),
        }
    };
    let rows: Vec<PoolFit> = FAMILIES.into_iter().zip(&pool.full).map(row).collect();
    let unsettled: Vec<&str> =
        rows.iter().filter(|row| row.converged == Some(false)).map(|row| row.family.as_str()).collect();
    if !unsettled.is_empty() {
        notes.push(format!(
            "Not converged: {}. The likelihood still rises as the tail grows, so there is no eventual total, and the totals by year are those of the limit.",
            listed(unsettled)
        ));
    }
    Ok(rows)
}

fn parameters(scope: &Scope, notes: &mut Notes) -> Result<Vec<PoolParameter>> {
    let (pool, mut rows) = (Pool::get(scope, notes)?, Vec::new());
    for ((family, full), half) in FAMILIES.iter().zip(&pool.full).zip(&pool.first_half) {
        for (place, (name, value)) in full.law.parameters().into_iter().enumerate() {
            rows.push(PoolParameter {
                family: family.name().to_owned(),
                parameter: name.to_owned(),
                full_window: full.converged.then_some(value),
                first_half: half.filter(|half| half.converged).map(|half| half.law.parameters()[place].1),
            });
        }
    }
    Ok(rows)
}

fn held_out(scope: &Scope, notes: &mut Notes) -> Result<Vec<HeldOut>> {
    let pool = Pool::get(scope, notes)?;
    let early: usize = pool.windows.iter().map(|window| window.first_half().positions.len()).sum();
    let late = pool.bugs.len() - early;
    let row = |(family, half): (&Family, &Option<Fit>)| {
        let predicted = half.map(|half| fixed_late(half.law, &pool.sizes())).filter(|bugs| bugs.is_finite());
        HeldOut {
            family: family.name().to_owned(),
            early: Some(early),
            late: Some(late),
            predicted,
            error: predicted.and_then(|predicted| ratio(predicted - late as f64, late as f64)),
            converged: half.map(|half| half.converged),
        }
    };
    Ok(FAMILIES.iter().zip(&pool.first_half).map(row).collect())
}

fn positions(scope: &Scope, notes: &mut Notes) -> Result<Vec<FixPosition>> {
    let pool = Pool::get(scope, notes)?;
    let density = |bugs: f64| Some(bugs * BINS as f64 / pool.bugs.len() as f64).filter(|density| density.is_finite());
    let row = |bin: usize| {
        let (from, to) = (bin as f64 / BINS as f64, (bin + 1) as f64 / BINS as f64);
        let bugs = pool.bugs.iter().filter(|bug| bug.1 == bin).count();
        let [exponential, weibull, lognormal] = [0, 1, 2].map(|family| {
            let law = pool.first_half[family]?.law;
            let inside = |commits: f64| law.growth(to * commits, commits) - law.growth(from * commits, commits);
            density(pool.sizes().iter().map(|&(bugs, commits)| bugs * inside(commits)).sum())
        });
        FixPosition {
            bin,
            from: Some(from),
            to: Some(to),
            bugs: Some(bugs),
            density: density(bugs as f64),
            exponential,
            weibull,
            lognormal,
        }
    };
    Ok((0..BINS).map(row).collect())
}
