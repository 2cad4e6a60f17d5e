//! When in a repository's sequence of bug-fixing commits the snapshot's bugs are fixed.
//!
//! Only fixes inside the window are seen, so every likelihood here is truncated at its end.

use std::f64::consts::{PI, SQRT_2};

use statrs::function::erf::erfc;

use crate::optimise::minimise;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Exponential,
    Weibull,
    Lognormal,
}

pub const FAMILIES: [Family; 3] = [Family::Exponential, Family::Weibull, Family::Lognormal];

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exponential => "exponential",
            Self::Weibull => "weibull",
            Self::Lognormal => "lognormal",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Exponential { rate: f64 },
    Weibull { shape: f64, scale: f64 },
    Lognormal { mu: f64, sigma: f64 },
}

impl Law {
    pub fn parameters(self) -> Vec<(&'static str, f64)> {
        match self {
            Self::Exponential { rate } => vec![("rate", rate)],
            Self::Weibull { shape, scale } => vec![("shape", shape), ("scale", scale)],
            Self::Lognormal { mu, sigma } => vec![("mu", mu), ("sigma", sigma)],
        }
    }

    fn log_cdf(self, t: f64) -> f64 {
        match self {
            Self::Exponential { rate } => (-(-rate * t).exp_m1()).ln(),
            Self::Weibull { shape, scale } => (-(-(t / scale).powf(shape)).exp_m1()).ln(),
            Self::Lognormal { mu, sigma } => log_normal_cdf((t.ln() - mu) / sigma),
        }
    }

    fn log_density(self, t: f64) -> f64 {
        match self {
            Self::Exponential { rate } => rate.ln() - rate * t,
            Self::Weibull { shape, scale } => {
                let log_ratio = (t / scale).ln();
                (shape / scale).ln() + (shape - 1.0) * log_ratio - (shape * log_ratio).exp()
            }
            Self::Lognormal { mu, sigma } => {
                -((t.ln() - mu) / sigma).powi(2) / 2.0 - (t * sigma * (2.0 * PI).sqrt()).ln()
            }
        }
    }

    /// How many bugs are fixed by `t` for each one fixed by `window`. `t` may be infinite.
    pub fn growth(self, t: f64, window: f64) -> f64 {
        if t <= 0.0 { 0.0 } else { (self.log_cdf(t) - self.log_cdf(window)).exp() }
    }
}

/// A lognormal fit can wander so far into the tail that the CDF itself underflows.
fn log_normal_cdf(z: f64) -> f64 {
    if z > -30.0 {
        return (erfc(-z / SQRT_2) / 2.0).ln();
    }
    let inverse = z.powi(-2);
    -z * z / 2.0 - (-z * (2.0 * PI).sqrt()).ln() + (1.0 - inverse * (1.0 - 3.0 * inverse * (1.0 - 5.0 * inverse))).ln()
}

/// One repository: where its bugs were fixed, and how many commits were watched.
#[derive(Clone, Debug)]
pub struct Window {
    pub positions: Vec<f64>,
    pub length: f64,
}

impl Window {
    pub fn first_half(&self) -> Self {
        let length = (self.length / 2.0).floor();
        Self { positions: self.positions.iter().copied().filter(|&t| t <= length).collect(), length }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Fit {
    pub law: Law,
    pub log_likelihood: f64,
    /// False where the likelihood still rises as the tail grows without end. The curve inside and
    /// near the window is then still the best one, but its parameters and its total mean nothing.
    pub converged: bool,
}

/// Maximum likelihood, with parameters shared by the windows. `None` without two distinct positions.
pub fn fit(family: Family, windows: &[Window]) -> Option<Fit> {
    let mut positions: Vec<f64> = windows.iter().flat_map(|window| window.positions.iter().copied()).collect();
    positions.sort_by(f64::total_cmp);
    let counted: Vec<(f64, f64)> = positions.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as f64)).collect();
    if counted.len() < 2 {
        return None;
    }
    let watched = || windows.iter().filter(|window| !window.positions.is_empty());
    let log_likelihood = |law: Law| {
        counted.iter().map(|(t, bugs)| bugs * law.log_density(*t)).sum::<f64>()
            - watched().map(|window| window.positions.len() as f64 * law.log_cdf(window.length)).sum::<f64>()
    };
    // The first coordinate sets the length of the tail. The lognormal's second is mu / sigma², which
    // stays put as the tail grows, so that its long flat valley lies along one axis.
    let law = |point: &[f64]| match family {
        Family::Exponential => Law::Exponential { rate: (-point[0]).exp() },
        Family::Weibull => Law::Weibull { scale: point[0].exp(), shape: point[1].exp() },
        Family::Lognormal => Law::Lognormal { mu: point[1] * (2.0 * point[0]).exp(), sigma: point[0].exp() },
    };
    let typical = positions[positions.len() / 2].ln() + 1.0;
    let (start, bounds) = match family {
        Family::Exponential => (vec![typical], vec![(-3.0, 40.0)]),
        Family::Weibull => (vec![typical, 0.0], vec![(-3.0, 40.0), (-3.0, 2.5)]),
        Family::Lognormal => (vec![0.7, typical / 4.0], vec![(-3.0, 3.4), (-1e3, 1e4)]),
    };
    let loss = |point: &[f64]| -log_likelihood(law(point)) / positions.len() as f64;
    let best = minimise(&loss, &[&start], &bounds);

    let mut endless = best.point.clone();
    endless[0] = bounds[0].1;
    let inside = best.point.iter().zip(&bounds).all(|(value, (low, high))| value > low && value < high);
    // The bound is compared by likelihood too, since a search stalls on the plateau before it.
    let converged = best.settled && inside && loss(&endless) > best.loss + 1e-9;
    Some(Fit { law: law(&best.point), log_likelihood: log_likelihood(law(&best.point)), converged })
}

/// The bugs fixed within `years`, if fixing goes on at its pace. A repository is given as its
/// bugs, its bug-fixing commits and the months of its window.
pub fn fixed_within(law: Law, years: f64, repos: &[(f64, f64, f64)]) -> f64 {
    repos.iter().map(|(bugs, commits, months)| bugs * law.growth(commits * 12.0 * years / months, *commits)).sum()
}

/// The bugs expected in the second half of each window, given as its bugs and its commits.
pub fn fixed_late(law: Law, repos: &[(f64, f64)]) -> f64 {
    repos.iter().map(|(bugs, commits)| bugs * (1.0 - law.growth((commits / 2.0).floor(), *commits))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_series_meets_the_error_function() {
        assert!((log_normal_cdf(-30.0) - log_normal_cdf(-30.0 + 1e-10)).abs() < 1e-7);
    }
}
