//! Models of how often repeated runs report the same finding.
//!
//! The data is a spectrum: how many distinct findings were seen in exactly k of n runs, for k = 1..n.

use statrs::distribution::{ChiSquared, ContinuousCDF};
use statrs::function::{beta::ln_beta, factorial::ln_binomial, gamma::ln_gamma};

use crate::optimise::minimise;

/// With fewer runs, a two-parameter model has no degree of freedom left.
pub const FEWEST_RUNS: usize = 4;
const SMALLEST_SHAPE: f64 = 1e-6;
const LARGEST_SHAPE: f64 = 1e4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    Binomial { probability: f64 },
    BetaBinomial { alpha: f64, beta: f64 },
    StableBeta { discount: f64, concentration: f64 },
}

impl Model {
    pub fn name(self) -> &'static str {
        match self {
            Self::Binomial { .. } => "binomial",
            Self::BetaBinomial { .. } => "beta-binomial",
            Self::StableBeta { .. } => "stable-beta",
        }
    }

    /// The log of the expected findings in exactly `k` of `n` runs, per unit of pool or of mass.
    fn log_weight(self, k: usize, n: usize) -> f64 {
        let (seen, missed) = (k as f64, (n - k) as f64);
        ln_binomial(n as u64, k as u64)
            + match self {
                Self::Binomial { probability } => seen * probability.ln() + missed * (-probability).ln_1p(),
                Self::BetaBinomial { alpha, beta } => ln_beta(seen + alpha, missed + beta) - ln_beta(alpha, beta),
                Self::StableBeta { discount: s, concentration: c } => {
                    ln_beta(seen - s, missed + (c + s)) - ln_beta(1.0 - s, c + s)
                }
            }
    }

    /// The expected spectrum of `runs` runs, per unit of pool or of mass.
    pub fn spectrum(self, runs: usize) -> Vec<f64> {
        (1..=runs).map(|k| self.log_weight(k, runs).exp()).collect()
    }

    /// The expected distinct findings of `runs` runs, per unit of pool or of mass.
    pub fn union(self, runs: usize) -> f64 {
        let Self::StableBeta { discount: s, concentration: c } = self else {
            return self.spectrum(runs).iter().sum();
        };
        let new_in_run = |i: f64| ln_gamma(1.0 + c) + ln_gamma(i + (c + s)) - ln_gamma(i + 1.0 + c) - ln_gamma(c + s);
        (0..runs).map(|i| new_in_run(i as f64).exp()).sum()
    }

    /// The chance that one run's finding turns up in one other run.
    pub fn recurrence(self) -> f64 {
        match self {
            Self::Binomial { probability } => probability,
            Self::BetaBinomial { alpha, beta } => (alpha + 1.0) / (alpha + beta + 1.0),
            Self::StableBeta { discount, concentration } => (1.0 - discount) / (1.0 + concentration),
        }
    }

    /// The mean negative log-likelihood, given that a finding was seen at all.
    fn loss(self, observed: &[f64]) -> f64 {
        let weights: Vec<f64> = (1..=observed.len()).map(|k| self.log_weight(k, observed.len())).collect();
        let top = weights.iter().copied().fold(f64::MIN, f64::max);
        let log_total = top + weights.iter().map(|weight| (weight - top).exp()).sum::<f64>().ln();
        let loss: f64 = observed.iter().zip(weights).map(|(count, weight)| count * (log_total - weight)).sum();
        loss / observed.iter().sum::<f64>()
    }
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub model: Model,
    /// The pool, or for the stable-beta process the mass.
    pub size: f64,
    /// Whether the data settle `size`. It runs away when a parameter ends at its lower bound.
    pub size_is_estimated: bool,
    pub expected: Vec<f64>,
    pub chi2: f64,
    pub df: usize,
    pub p: f64,
    pub w: f64,
}

/// The binomial, beta-binomial and stable-beta fits. `None` where the spectrum cannot tell them
/// apart: under [`FEWEST_RUNS`] runs, or with every finding seen equally often.
pub fn fit_all(observed: &[f64]) -> Option<[Fit; 3]> {
    if observed.len() < FEWEST_RUNS || observed.iter().filter(|&&count| count > 0.0).count() < 2 {
        return None;
    }
    let best = |make: fn(&[f64]) -> Model, starts: &[&[f64]], bounds: &[(f64, f64)]| {
        make(&minimise(&|point| make(point).loss(observed), starts, bounds).point)
    };
    let shape = (SMALLEST_SHAPE.ln(), LARGEST_SHAPE.ln());
    let binomial = best(|p| Model::Binomial { probability: 1.0 / (1.0 + (-p[0]).exp()) }, &[&[-1.0]], &[(-20.0, 20.0)]);
    // The likelihood flattens as alpha nears its bound, so a search may stop short of it.
    let free = best(
        |p| Model::BetaBinomial { alpha: p[0].exp(), beta: p[1].exp() },
        &[&[-2.0, -0.7], &[0.0, 0.0]],
        &[shape; 2],
    );
    let bound = best(|p| Model::BetaBinomial { alpha: SMALLEST_SHAPE, beta: p[0].exp() }, &[&[0.0]], &[shape]);
    let at_bound = bound.loss(observed) <= free.loss(observed) + 1e-12;
    let stable_beta = best(
        |p| Model::StableBeta { discount: p[0], concentration: p[1].exp() - p[0] },
        &[&[0.2, -0.7], &[0.4, 0.0]],
        &[(0.0, 1.0 - 1e-9), shape],
    );
    Some([
        assess(binomial, 1, true, observed),
        assess(if at_bound { bound } else { free }, 2, !at_bound, observed),
        assess(stable_beta, 2, true, observed),
    ])
}

fn assess(model: Model, parameters: usize, size_is_estimated: bool, observed: &[f64]) -> Fit {
    let (distinct, weights) = (observed.iter().sum::<f64>(), model.spectrum(observed.len()));
    let size = distinct / weights.iter().sum::<f64>();
    let expected: Vec<f64> = weights.iter().map(|weight| size * weight).collect();
    let misfit = |(seen, expected): (&f64, &f64)| (seen - expected).powi(2) / expected.max(1e-280);
    let chi2: f64 = observed.iter().zip(&expected).map(misfit).sum();
    let df = observed.len() - 1 - parameters;
    let p = chi_square_p(chi2, df);
    Fit { model, size, size_is_estimated, expected, chi2, df, p, w: effect_size(chi2, distinct) }
}

pub fn chi_square_p(chi2: f64, df: usize) -> f64 {
    ChiSquared::new(df as f64).expect("a fit leaves a degree of freedom").sf(chi2)
}

/// Cohen's w.
pub fn effect_size(chi2: f64, distinct: f64) -> f64 {
    (chi2 / distinct).sqrt()
}
