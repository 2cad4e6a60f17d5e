//! Thresholds that keep every true match and pass the fewest pairs.
//!
//! This is a set cover: each signal, at some threshold, covers some matches, and the cost is the other pairs that get
//! through. Branch and bound takes the match that is dearest to cover, and tries each signal that could cover it.

use std::cmp::Reverse;

use crate::Signals;

/// Thresholds are whole multiples of 0.0001, so that they lose nothing when they are printed.
const STEPS: f64 = 10_000.0;
/// The threshold of a signal that is not needed: 1.01.
const OFF: i16 = 10_100;
/// In pairs looked at. It is a count and not a time, so that the result is the same on every machine.
const WORK_LIMIT: usize = 1_000_000_000;

/// For each signal, a threshold in steps. For a pair, the highest one that it reaches, or -1.
type Levels = [i16; 6];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuned {
    pub thresholds: Signals,
    /// The pairs that reach the thresholds, matches included.
    pub passed: usize,
    pub matches_kept: usize,
    /// Whether the search ended, which proves that no thresholds from 0 up, with four decimals, pass fewer pairs.
    pub optimal: bool,
}

/// Takes each pair's signals, and whether it is a true match.
pub fn tune(pairs: &[(Signals, bool)]) -> Tuned {
    let levels_of = |is_match: bool| -> Vec<Levels> {
        let levels = pairs.iter().filter(|pair| pair.1 == is_match).map(|pair| pair.0.values().map(level));
        levels.filter(|levels| passes(levels, &[0; 6])).collect()
    };
    let cover = Cover::new(levels_of(true), &levels_of(false));
    let (best, optimal) = cover.search();
    let thresholds = Signals::from_values(cover.tightened(best).map(|level| f64::from(level) / STEPS));
    let passed = || pairs.iter().filter(|pair| pair.0.reaches(&thresholds));
    Tuned { thresholds, passed: passed().count(), matches_kept: passed().filter(|pair| pair.1).count(), optimal }
}

fn level(value: f64) -> i16 {
    if value.is_nan() || value < 0.0 {
        return -1;
    }
    let nearest = (value.min(1.0) * STEPS).round();
    nearest as i16 - i16::from(nearest / STEPS > value)
}

fn passes(pair: &Levels, thresholds: &Levels) -> bool {
    pair.iter().zip(thresholds).fold(false, |passes, (level, least)| passes | (level >= least))
}

struct Cover {
    matches: Vec<Levels>,
    /// For each signal, the numbers of the matches, from the highest level down.
    matches_by: [Vec<usize>; 6],
    /// For each signal, the other pairs, from the highest level down.
    others_by: [Vec<Levels>; 6],
}

/// Thresholds that may still be lowered, but not below their floors.
#[derive(Clone, Copy)]
struct Branch {
    thresholds: Levels,
    floors: Levels,
    /// The other pairs that pass.
    cost: usize,
}

impl Cover {
    fn new(matches: Vec<Levels>, others: &[Levels]) -> Self {
        let matches_by = std::array::from_fn(|signal| {
            let mut numbers: Vec<usize> = (0..matches.len()).collect();
            numbers.sort_by_key(|&number| Reverse(matches[number][signal]));
            numbers
        });
        let others_by = std::array::from_fn(|signal| {
            let mut others = others.to_vec();
            others.sort_unstable_by_key(|pair| (Reverse(pair[signal]), *pair));
            others
        });
        Self { matches, matches_by, others_by }
    }

    /// The best thresholds that were found, and whether no others can be better.
    fn search(&self) -> (Levels, bool) {
        let mut best = self.tightened(self.first_guess());
        let mut least_cost = self.others_by[0].iter().filter(|pair| passes(pair, &best)).count();
        let (mut branches, mut work) = (vec![Branch { thresholds: [OFF; 6], floors: [0; 6], cost: 0 }], 0);
        while let Some(branch) = branches.pop() {
            if branch.cost >= least_cost {
                continue;
            }
            if work > WORK_LIMIT {
                return (best, false);
            }
            let prices = self.prices(&branch, least_cost - branch.cost, &mut work);
            let uncovered = self.matches.iter().zip(prices).filter(|(pair, _)| !passes(pair, &branch.thresholds));
            let Some((dearest, prices)) = uncovered.max_by_key(|(_, prices)| {
                (
                    prices.iter().flatten().min().map_or(usize::MAX, |&price| price),
                    Reverse(prices.iter().flatten().count()),
                )
            }) else {
                (best, least_cost) = (branch.thresholds, branch.cost);
                continue;
            };
            let mut ways: Vec<(usize, usize)> = (0..6).filter_map(|signal| Some((prices[signal]?, signal))).collect();
            ways.sort_unstable();
            let (mut floors, first) = (branch.floors, branches.len());
            for (price, signal) in ways {
                let mut thresholds = branch.thresholds;
                thresholds[signal] = dearest[signal];
                branches.push(Branch { thresholds, floors, cost: branch.cost + price });
                // The dearer branches leave to this one all thresholds in which this signal covers the match.
                floors[signal] = dearest[signal] + 1;
            }
            branches[first..].reverse();
        }
        (best, true)
    }

    /// For each match and signal, how many more pairs pass if that signal covers it, where that is below `budget`.
    fn prices(&self, branch: &Branch, budget: usize, work: &mut usize) -> Vec<[Option<usize>; 6]> {
        let mut prices = vec![[None; 6]; self.matches.len()];
        for (signal, others) in self.others_by.iter().enumerate() {
            let first = others.partition_point(|pair| pair[signal] >= branch.thresholds[signal]);
            let (mut at, mut price) = (first, 0);
            for &number in &self.matches_by[signal] {
                let level = self.matches[number][signal];
                if level < branch.floors[signal] {
                    break;
                }
                while price < budget && others.get(at).is_some_and(|pair| pair[signal] >= level) {
                    price += usize::from(!passes(&others[at], &branch.thresholds));
                    at += 1;
                }
                if price >= budget {
                    break;
                }
                prices[number][signal] = Some(price);
            }
            *work += at - first + self.matches.len();
        }
        prices
    }

    /// Covers each match with the signal in which it stands out most.
    fn first_guess(&self) -> Levels {
        let mut thresholds = [OFF; 6];
        for pair in &self.matches {
            let rank = |&signal: &usize| self.others_by[signal].partition_point(|other| other[signal] >= pair[signal]);
            if let Some(signal) = (0..6).filter(|&signal| pair[signal] >= 0).min_by_key(rank) {
                thresholds[signal] = thresholds[signal].min(pair[signal]);
            }
        }
        thresholds
    }

    /// Turns off the signals that no match needs, then raises the others as far as the matches allow.
    fn tightened(&self, mut thresholds: Levels) -> Levels {
        for only_to_turn_off in [true, false] {
            for signal in 0..6 {
                let before = std::mem::replace(&mut thresholds[signal], OFF);
                let dependants = self.matches.iter().filter(|pair| !passes(pair, &thresholds));
                if let Some(lowest) = dependants.map(|pair| pair[signal]).min() {
                    thresholds[signal] = if only_to_turn_off { before } else { lowest };
                }
            }
        }
        thresholds
    }
}
