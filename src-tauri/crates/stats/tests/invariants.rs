//! What has to hold for any input.

use probe_stats::bootstrap::Draws;
use probe_stats::correlation::{pearson, spearman};
use probe_stats::proportion::{clopper_pearson, sign_test};
use probe_stats::rank_test::holm;
use probe_stats::{components, f1, jensen_shannon, mid_ranks};
use proptest::collection::vec;
use proptest::prelude::*;

const SLACK: f64 = 1e-9;

fn counts(length: usize) -> impl Strategy<Value = Vec<f64>> {
    vec((1..50u8).prop_map(f64::from), length)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_jensen_shannon_distance_is_a_metric_up_to_1(a in counts(6), b in counts(6), c in counts(6)) {
        let distance = |x: &[f64], y: &[f64]| jensen_shannon(x, y).unwrap();
        prop_assert!(distance(&a, &a) < 1e-7 && (distance(&a, &b) - distance(&b, &a)).abs() < SLACK);
        prop_assert!(distance(&a, &c) <= (distance(&a, &b) + distance(&b, &c) + SLACK).min(1.0));
    }

    #[test]
    fn an_exact_interval_holds_its_estimate_and_mirrors(yes in 0..400usize, no in 1..400usize) {
        let ((low, high), (mirrored, _)) = (clopper_pearson(yes, yes + no).unwrap(), clopper_pearson(no, yes + no).unwrap());
        prop_assert!((low..=high).contains(&(yes as f64 / (yes + no) as f64)) && (high + mirrored - 1.0).abs() < 1e-6);
    }

    #[test]
    fn the_sign_test_is_twice_the_smaller_binomial_tail(above in 0..60usize, below in 0..60usize) {
        let trials = above + below;
        let chance = |k: usize| (0..k).fold(0.5f64.powi(trials as i32), |chance, i| chance * (trials - i) as f64 / (i + 1) as f64);
        let expected = (2.0 * (0..=above.min(below)).map(chance).sum::<f64>()).min(1.0);
        prop_assert!((sign_test(above, below) / expected - 1.0).abs() < SLACK);
    }

    #[test]
    fn holm_keeps_the_order_and_lies_between_no_correction_and_bonferronis(p in vec(0.0..1.0f64, 1..12)) {
        let pairs: Vec<(f64, f64)> = p.iter().copied().zip(holm(&p)).collect();
        prop_assert!(pairs.iter().all(|&(raw, adjusted)| raw <= adjusted && adjusted <= (raw * p.len() as f64).min(1.0) + SLACK));
        prop_assert!(pairs.iter().all(|a| pairs.iter().all(|b| a.0 > b.0 || a.1 <= b.1)));
    }

    #[test]
    fn f1_lies_between_recall_and_precision(recall in 0.0..1.0f64, precision in 0.0..1.0f64) {
        prop_assert!((recall.min(precision) - SLACK..=recall.max(precision) + SLACK).contains(&f1(Some(recall), Some(precision)).unwrap()));
    }

    #[test]
    fn a_rank_correlation_ignores_any_increasing_change(x in counts(9), y in counts(9)) {
        let cubed: Vec<f64> = x.iter().map(|value| value.powi(3)).collect();
        prop_assert_eq!(mid_ranks(&x).iter().sum::<f64>(), 45.0);
        prop_assert_eq!(spearman(&x, &y), spearman(&cubed, &y));
        prop_assert!(pearson(&x, &y).is_none_or(|r| r.abs() <= 1.0 + SLACK));
    }

    #[test]
    fn a_bootstrap_interval_lies_within_the_repositories_own_shares(parts in counts(7), wholes in counts(7)) {
        static DRAWS: std::sync::LazyLock<Draws> = std::sync::LazyLock::new(|| Draws::new(7).unwrap());
        let (low, high) = DRAWS.ratio_interval(&parts, &wholes).unwrap();
        let shares = || parts.iter().zip(&wholes).map(|(part, whole)| part / whole);
        prop_assert!(shares().any(|share| share <= low + SLACK) && low <= high && shares().any(|share| share >= high - SLACK));
    }

    #[test]
    fn components_join_every_edge_and_no_more(edges in vec((0..20u32, 0..20u32), 0..15)) {
        let roots = components(20, &edges);
        prop_assert!(edges.iter().all(|&(a, b)| roots[a as usize] == roots[b as usize]));
        prop_assert!(roots.iter().collect::<std::collections::BTreeSet<_>>().len() + edges.len() >= 20);
    }
}
