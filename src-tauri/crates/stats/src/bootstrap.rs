//! The bootstrap over repositories.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{f1, quantile, ratio};

pub const DRAWS: usize = 10_000;
/// With fewer units than this, resampling has too few outcomes to mean anything.
pub const FEWEST_UNITS: usize = 5;
const SEED: u64 = 0;

pub type Interval = (f64, f64);

/// One run's counts on each unit, with zeros where it was not scored.
#[derive(Clone, Debug)]
pub struct RunCounts {
    pub bugs: Vec<f64>,
    pub found: Vec<f64>,
    pub findings: Vec<f64>,
    pub matched: Vec<f64>,
}

/// How often each draw picks each unit. The same number of units always gives the same draws.
pub struct Draws {
    picks_by_unit: Vec<Vec<f64>>,
}

impl Draws {
    pub fn new(units: usize) -> Option<Self> {
        if units < FEWEST_UNITS {
            return None;
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(SEED);
        let mut picks_by_unit = vec![vec![0.0; DRAWS]; units];
        for draw in (0..DRAWS).flat_map(|draw| std::iter::repeat_n(draw, units)) {
            picks_by_unit[random.random_range(0..units as u32) as usize][draw] += 1.0;
        }
        Some(Self { picks_by_unit })
    }

    /// The 95% interval of `sum(parts) / sum(wholes)`.
    pub fn ratio_interval(&self, parts: &[f64], wholes: &[f64]) -> Option<Interval> {
        interval(self.ratios(parts, wholes).into_iter().flatten().collect())
    }

    /// The 95% intervals of recall, precision and F1, each a mean over the runs.
    pub fn score_intervals(&self, runs: &[RunCounts]) -> [Option<Interval>; 3] {
        let mut sums = vec![[(0.0, 0.0); 3]; DRAWS];
        for run in runs {
            let recalls = self.ratios(&run.found, &run.bugs);
            let precisions = self.ratios(&run.matched, &run.findings);
            for ((sums, recall), precision) in sums.iter_mut().zip(recalls).zip(precisions) {
                for (sum, value) in sums.iter_mut().zip([recall, precision, f1(recall, precision)]) {
                    if let Some(value) = value {
                        *sum = (sum.0 + value, sum.1 + 1.0);
                    }
                }
            }
        }
        [0, 1, 2].map(|metric| interval(sums.iter().filter_map(|sum| ratio(sum[metric].0, sum[metric].1)).collect()))
    }

    fn ratios(&self, parts: &[f64], wholes: &[f64]) -> Vec<Option<f64>> {
        self.totals(parts).into_iter().zip(self.totals(wholes)).map(|(part, whole)| ratio(part, whole)).collect()
    }

    fn totals(&self, values: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; DRAWS];
        for (picks, value) in self.picks_by_unit.iter().zip(values) {
            for (total, picked) in totals.iter_mut().zip(picks) {
                *total += picked * value;
            }
        }
        totals
    }
}

fn interval(mut values: Vec<f64>) -> Option<Interval> {
    Some((quantile(&mut values, 0.025)?, quantile(&mut values, 0.975)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_units_are_too_few() {
        assert!(Draws::new(4).is_none());
    }

    #[test]
    fn a_resampled_share_has_the_binomial_quantiles() {
        // Resampling 20 units, half of them ones, is Binomial(20, 0.5), whose quantiles are 6 and 14.
        let parts: Vec<f64> = (0..20).map(|unit| f64::from(unit % 2)).collect();
        assert_eq!(Draws::new(20).unwrap().ratio_interval(&parts, &[1.0; 20]), Some((0.3, 0.7)));
    }

    #[test]
    fn a_run_without_findings_has_no_precision_interval() {
        let run = RunCounts { bugs: vec![3.0; 5], found: vec![0.0; 5], findings: vec![0.0; 5], matched: vec![0.0; 5] };
        assert_eq!(Draws::new(5).unwrap().score_intervals(&[run]), [Some((0.0, 0.0)), None, Some((0.0, 0.0))]);
    }
}
