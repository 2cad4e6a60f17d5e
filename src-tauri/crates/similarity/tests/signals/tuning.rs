use probe_similarity::{Signals, tune};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Tries every way to give each match to one signal.
fn fewest_passed(pairs: &[(Signals, bool)]) -> usize {
    let matches: Vec<[f64; 6]> = pairs.iter().filter(|pair| pair.1).map(|pair| pair.0.values()).collect();
    let passed = |mut choice: usize| {
        let mut thresholds = [2.0f64; 6];
        for values in &matches {
            thresholds[choice % 6] = thresholds[choice % 6].min(values[choice % 6]);
            choice /= 6;
        }
        pairs.iter().filter(|pair| pair.0.reaches(&Signals::from_values(thresholds))).count()
    };
    (0..6usize.pow(matches.len() as u32)).map(passed).min().unwrap()
}

#[test]
fn no_thresholds_pass_fewer_pairs() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..150 {
        // Coarse values make ties.
        let steps = [4, 20, 10_000][case % 3];
        let mut signals =
            || Signals::from_values([0; 6].map(|_| f64::from(random.random_range(0..=steps)) / f64::from(steps)));
        let pairs: Vec<(Signals, bool)> = (0..40).map(|at| (signals(), at < 1 + case % 5)).collect();
        let tuned = tune(&pairs);
        assert_eq!((tuned.passed, tuned.matches_kept, tuned.optimal), (fewest_passed(&pairs), 1 + case % 5, true));
    }
}

#[test]
fn thresholds_are_printable_and_only_as_low_as_needed() {
    let pairs = [
        (Signals::from_values([0.0, 0.71239, 0.1, 0.0, 0.0, 0.0]), true),
        (Signals::from_values([0.0, 0.2, 0.1, 0.0, 0.0, 0.29]), true),
        (Signals::from_values([0.0, 0.9, 0.9, 0.0, 0.0, 0.0]), true),
        (Signals::from_values([0.0, 0.7, 0.3, 0.0, 0.0, 0.28999]), false),
        (Signals::from_values([0.0, 0.71231, 0.3, 0.0, f64::NAN, 0.0]), false),
    ];
    let tuned = tune(&pairs);
    assert_eq!(tuned.thresholds.values(), [1.01, 0.7123, 1.01, 1.01, 1.01, 0.29]);
    assert_eq!((tuned.passed, tuned.matches_kept, tuned.optimal), (4, 3, true));
}

#[test]
fn without_matches_nothing_passes() {
    for pairs in [&[][..], &[(Signals::from_values([1.0; 6]), false)]] {
        let tuned = tune(pairs);
        assert_eq!((tuned.thresholds.values(), tuned.passed, tuned.optimal), ([1.01; 6], 0, true));
    }
}

#[test]
fn a_match_with_no_signal_lets_everything_through() {
    let zero = Signals::from_values([0.0; 6]);
    let tuned = tune(&[(zero, true), (zero, false), (Signals::PAPER, false)]);
    assert_eq!((tuned.passed, tuned.matches_kept), (3, 1));
}

#[test]
fn a_study_of_the_paper_s_size_is_solved_exactly() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut pair = |at: usize| {
        let is_match = at < 217;
        let values = [0; 6].map(|_| random.random::<f64>().powi(if is_match { 1 } else { 6 }));
        (Signals::from_values(values), is_match)
    };
    let tuned = tune(&Vec::from_iter((0..3770).map(&mut pair)));
    assert_eq!((tuned.matches_kept, tuned.optimal), (217, true));
}
