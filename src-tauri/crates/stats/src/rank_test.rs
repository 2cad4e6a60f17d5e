//! A permutation test of whether matched bugs sit early or late in their repository's fix order.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::mid_ranks;

const TOLERANCE: f64 = 1e-12;
/// Each batch has its own seed, so the result does not depend on which thread takes it.
const BATCH: usize = 2_000;

/// One repository's bugs: each one's place in the fix order, and whether it was matched.
pub type Stratum = Vec<(f64, bool)>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub matched: usize,
    pub d: f64,
    pub p: f64,
}

/// All bugs in order of rank. A bug's index in that order is its slot.
pub struct RankTest {
    /// The matches expected below and up to each slot's rank. Bugs of equal rank share both.
    expected: Vec<(f64, f64)>,
    /// Each repository's slots, and how many of them are matched.
    strata: Vec<(Vec<u32>, usize)>,
    observed: Vec<u64>,
    matched: usize,
}

impl RankTest {
    /// `None` where nothing is matched.
    pub fn new(strata: &[Stratum]) -> Option<Self> {
        let hits: Vec<usize> = strata.iter().map(|bugs| bugs.iter().filter(|bug| bug.1).count()).collect();
        let mut bugs = Vec::new();
        for (stratum, members) in strata.iter().enumerate() {
            let ranks = mid_ranks(&members.iter().map(|bug| bug.0).collect::<Vec<_>>());
            bugs.extend(
                ranks.iter().zip(members).map(|(rank, bug)| ((rank - 0.5) / members.len() as f64, stratum, bug.1)),
            );
        }
        bugs.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut test = Self {
            expected: Vec::with_capacity(bugs.len()),
            strata: hits.iter().map(|&hits| (Vec::new(), hits)).collect(),
            observed: vec![0; bugs.len().div_ceil(64)],
            matched: hits.iter().sum(),
        };
        let mut below = 0.0;
        for tied in bugs.chunk_by(|a, b| b.0 - a.0 <= TOLERANCE) {
            let up_to = below + tied.iter().map(|bug| hits[bug.1] as f64 / strata[bug.1].len() as f64).sum::<f64>();
            for &(_, stratum, hit) in tied {
                let slot = test.expected.len();
                test.expected.push((below, up_to));
                test.strata[stratum].0.push(slot as u32);
                test.observed[slot / 64] |= u64::from(hit) << (slot % 64);
            }
            below = up_to;
        }
        (test.matched > 0).then_some(test)
    }

    /// `advance` hears of each finished batch, and stops the test by answering false.
    pub fn run(&self, permutations: usize, advance: &(dyn Fn(usize) -> bool + Sync)) -> Option<Outcome> {
        let mut largest = 0.0_f64;
        let mut count = 0.0;
        for (word, &bits) in self.observed.iter().enumerate() {
            for slot in set_bits(word, bits) {
                largest = largest.max(self.deviation(slot, count));
                count += 1.0;
            }
        }
        let threshold = largest - TOLERANCE * self.matched as f64;
        let as_large: Option<usize> = (0..permutations.div_ceil(BATCH))
            .into_par_iter()
            .map(|batch| {
                let size = BATCH.min(permutations - batch * BATCH);
                advance(0).then(|| self.count_as_large(threshold, size, batch as u64)).filter(|_| advance(size))
            })
            .sum();
        let p = (as_large? + 1) as f64 / (permutations + 1) as f64;
        Some(Outcome { matched: self.matched, d: largest / self.matched as f64, p })
    }

    /// The two CDFs are furthest apart just before or just after a match, so only matches are visited.
    fn deviation(&self, slot: usize, earlier_matches: f64) -> f64 {
        let (below, up_to) = self.expected[slot];
        let (behind, ahead) = (below - earlier_matches, earlier_matches + 1.0 - up_to);
        if behind > ahead { behind } else { ahead }
    }

    fn count_as_large(&self, threshold: f64, permutations: usize, seed: u64) -> usize {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut strata = self.strata.clone();
        let mut matches = vec![0_u64; self.observed.len()];
        let mut is_as_large = || {
            matches.fill(0);
            for (slots, hits) in &mut strata {
                // A partial Fisher-Yates shuffle: only the matched places need drawing.
                for placed in 0..*hits {
                    // Scaling 64 random bits has a bias under 2^-40 for any list of bugs.
                    let left = (slots.len() - placed) as u128;
                    slots.swap(placed, placed + ((u128::from(random.next_u64()) * left) >> 64) as usize);
                    matches[slots[placed] as usize / 64] |= 1 << (slots[placed] % 64);
                }
            }
            self.reaches(&matches, threshold)
        };
        (0..permutations).filter(|_| is_as_large()).count()
    }

    fn reaches(&self, matches: &[u64], threshold: f64) -> bool {
        let mut count = 0.0;
        for (word, &bits) in matches.iter().enumerate() {
            let after = count + f64::from(bits.count_ones());
            let (first, last) = (64 * word, (64 * word + 63).min(self.expected.len() - 1));
            // Most words cannot reach the threshold wherever their matches lie.
            if self.expected[last].0 - count >= threshold || after - self.expected[first].1 >= threshold {
                for slot in set_bits(word, bits) {
                    if self.deviation(slot, count) >= threshold {
                        return true;
                    }
                    count += 1.0;
                }
            }
            count = after;
        }
        false
    }
}

fn set_bits(word: usize, mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| 64 * word + bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Holm's step-down correction for testing several hypotheses.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (vec![0.0; p_values.len()], 0.0_f64);
    for (place, &index) in order.iter().enumerate() {
        floor = floor.max(p_values[index] * (p_values.len() - place) as f64);
        adjusted[index] = floor.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stratum(bugs: usize, is_matched: impl Fn(usize) -> bool) -> Stratum {
        (0..bugs).map(|bug| (bug as f64, is_matched(bug))).collect()
    }

    #[test]
    fn p_is_the_exact_share_of_arrangements() {
        // Of the 20 ways to match 3 of 6, only the first three and the last three are this far out.
        let outcome = RankTest::new(&[stratum(6, |bug| bug < 3)]).unwrap().run(100_000, &|_| true).unwrap();
        assert_eq!((outcome.matched, outcome.d), (3, 0.5));
        assert!((outcome.p - 0.1).abs() < 0.004, "{outcome:?}");
    }

    #[test]
    fn skipping_words_loses_no_deviation() {
        // One match among 200: D is at least 0.755 for the 49 slots at each end.
        let outcome = RankTest::new(&[stratum(200, |bug| bug == 48)]).unwrap().run(100_000, &|_| true).unwrap();
        assert!((outcome.d - 0.755).abs() < 1e-12 && (outcome.p - 0.49).abs() < 0.006, "{outcome:?}");
    }

    #[test]
    fn bugs_of_one_commit_cannot_be_told_apart() {
        let outcome = RankTest::new(&[vec![(1.0, true), (1.0, false)]]).unwrap().run(99, &|_| true).unwrap();
        assert_eq!((outcome.d, outcome.p), (0.0, 1.0));
    }

    #[test]
    fn the_number_of_threads_changes_nothing() {
        let test = RankTest::new(&[stratum(90, |bug| bug % 7 == 0), stratum(40, |bug| bug % 11 < 2)]).unwrap();
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| test.run(9_000, &|_| true))
        };
        assert_eq!(on(1), on(5));
    }

    #[test]
    fn a_cancelled_test_gives_no_number() {
        assert_eq!(RankTest::new(&[stratum(6, |bug| bug < 3)]).unwrap().run(10_000, &|_| false), None);
    }

    #[test]
    fn holm_never_reorders() {
        assert_eq!(holm(&[0.25, 0.0625, 0.375]), [0.5, 0.1875, 0.5]);
    }
}
