//! The formulas against the values that the PROBE paper prints, and against data of known origin.

use probe_stats::discovery::{self, Model, chi_square_p, effect_size};
use probe_stats::fix_position::{self, Family, Law, Window, fixed_late, fixed_within};
use probe_stats::proportion::{agreement, clopper_pearson};
use probe_stats::{jensen_shannon, ratio};
use rand::{Rng, SeedableRng};

#[track_caller]
fn assert_near(actual: f64, expected: f64, within: f64) {
    assert!((actual - expected).abs() <= within, "{actual} is not within {within} of {expected}");
}

/// A column of one of the paper study's tables, for the rows that hold `marker`.
fn column(table: &str, name: &str, marker: &str) -> Vec<f64> {
    let text =
        std::fs::read_to_string(format!("{}/../../../datasets/paper/results/{table}.csv", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    // Counted from the right, past any comma inside a name.
    let place = text.lines().next().unwrap().rsplit(',').position(|heading| heading == name).unwrap();
    text.lines()
        .skip(1)
        .filter(|line| line.contains(marker))
        .map(|line| line.rsplit(',').nth(place).unwrap().parse().unwrap())
        .collect()
}

/// The bugs and bug-fixing commits of Table 6's repositories with at least 25 bugs.
fn fitted_repos() -> Vec<(f64, f64)> {
    column("repos", "bugs", "")
        .into_iter()
        .zip(column("repos", "fix_commits", ""))
        .filter(|repo| repo.0 >= 25.0)
        .collect()
}

#[test]
fn pooling_bugs_gives_table_12s_last_row() {
    for (config, printed) in
        [("GPT-5.6 Sol (high)", 0.208), ("DeepSeek V4.1 Flash (high)", 0.152), ("GPT-5.6 Luna (low)", 0.053)]
    {
        let (bugs, recalls) = (column("by-repo", "bugs", config), column("by-repo", "recall", config));
        let found = bugs.iter().zip(recalls).map(|(bugs, recall)| (bugs * recall).round()).sum();
        assert_near(ratio(found, bugs.iter().sum()).unwrap(), printed, 0.0005);
    }
}

#[test]
fn table_20s_columns_are_as_far_apart_as_stated() {
    assert_near(
        jensen_shannon(&column("taxonomy", "human", ""), &column("taxonomy", "agents", "")).unwrap(),
        0.2854,
        0.00005,
    );
}

#[test]
fn the_stable_beta_process_gives_the_unions_and_the_recurrence() {
    let process = Model::StableBeta { discount: 0.277, concentration: 0.277 };
    assert_near(2644.0 * process.union(5), 5689.0, 3.0);
    assert_near(2644.0 * process.union(10), 7472.0, 5.0);
    assert_near(process.spectrum(10).iter().sum(), process.union(10), 1e-9);
    assert_near(process.recurrence(), 0.566, 0.0005);
}

#[test]
fn table_22_and_23s_pools_and_effect_sizes_follow() {
    // A binomial fit depends on the mean of k alone: the findings of all runs over the distinct ones.
    for (runs, distinct, per_run, pool) in [(5, 15_233.0, 7_770.0, 15_761.0), (10, 7_472.0, 2_636.0, 7_577.0)] {
        let mut spectrum = vec![0.0; runs];
        spectrum[runs - 1] = (runs as f64 * per_run - distinct) / (runs - 1) as f64;
        spectrum[0] = distinct - spectrum[runs - 1];
        assert_near(discovery::fit_all(&spectrum).unwrap()[0].size, pool, 1.0);
    }
    for (chi2, distinct, w) in
        [(22_197.0, 15_233.0, 1.207), (318.0, 15_233.0, 0.144), (401.8, 7_472.0, 0.232), (13.3, 7_472.0, 0.042)]
    {
        assert_near(effect_size(chi2, distinct), w, 0.0005);
    }
    assert_near(chi_square_p(13.3, 7), 0.064, 0.002);
}

#[test]
fn tables_6_and_8_give_table_9() {
    let repos: Vec<(f64, f64, f64)> = fitted_repos().into_iter().map(|(bugs, commits)| (bugs, commits, 18.0)).collect();
    // The last number allows for the rounding of the printed parameters.
    for (law, totals, within) in [
        (Law::Weibull { shape: 0.926, scale: 1264.0 }, [5326.0, 7471.0, 15_089.0], 0.0001),
        (Law::Exponential { rate: 0.00112 }, [5195.0, 7197.0, 13_030.0], 0.004),
        (Law::Lognormal { mu: 15.6, sigma: 3.77 }, [5884.0, 9389.0, 747_859.0], 0.05),
    ] {
        for (years, total) in [5.0, 10.0, f64::INFINITY].into_iter().zip(totals) {
            assert_near(fixed_within(law, years, &repos).round(), total, (within * total).max(1.0));
        }
    }
}

#[test]
fn the_first_half_fits_predict_the_late_bugs() {
    let laws = [
        Law::Exponential { rate: 0.0019 },
        Law::Weibull { shape: 0.933, scale: 763.0 },
        Law::Lognormal { mu: 15.5, sigma: 3.82 },
    ];
    for (law, printed) in laws.into_iter().zip([928.0, 957.0, 1008.0]) {
        assert_near(fixed_late(law, &fitted_repos()).round(), printed, 2.0);
    }
}

#[test]
fn table_14s_intervals_and_table_15s_kappa_follow() {
    let printed = [
        (94, 5, 89, 98),
        (92, 5, 88, 98),
        (93, 6, 87, 98),
        (89, 7, 86, 97),
        (85, 10, 81, 95),
        (84, 10, 81, 95),
        (67, 25, 63, 82),
        (65, 27, 60, 80),
        (62, 35, 54, 73),
    ];
    for (confirmed, rejected, low, high) in printed {
        let interval = clopper_pearson(confirmed, confirmed + rejected).unwrap();
        assert_eq!([interval.0, interval.1].map(|end| (100.0 * end).round() as i32), [low, high]);
    }
    let (share, kappa) = agreement([[103, 0], [9, 19]]);
    assert_near(share.unwrap(), 0.931, 0.0005);
    assert_near(kappa.unwrap(), 0.769, 0.0005);
}

#[test]
fn each_discovery_model_is_recovered_from_its_own_spectrum() {
    let models = [
        Model::Binomial { probability: 0.3 },
        Model::BetaBinomial { alpha: 0.6, beta: 1.5 },
        Model::StableBeta { discount: 0.4, concentration: 0.2 },
    ];
    for (place, model) in models.into_iter().enumerate() {
        let fits =
            discovery::fit_all(&model.spectrum(8).iter().map(|weight| 5000.0 * weight).collect::<Vec<_>>()).unwrap();
        assert_near(fits[place].size, 5000.0, 0.5);
        assert_near(fits[place].model.recurrence(), model.recurrence(), 1e-4);
        assert!(
            place == 0 || fits[1].size_is_estimated == (place == 1),
            "only a heavy tail drives the beta-binomial to its bound"
        );
    }
    assert!(discovery::fit_all(&[9.0, 0.0, 0.0, 0.0]).is_none());
}

/// Windows of fixes drawn by `position` from uniform numbers, of which only those inside are seen.
fn windows(position: impl Fn(f64, f64) -> f64) -> Vec<Window> {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(5);
    let mut window = |length: f64| {
        let positions =
            (0..6000).map(|_| position(random.random(), random.random()).floor() + 0.5).filter(|&t| t < length);
        Window { positions: positions.collect(), length }
    };
    [300.0, 900.0, 2000.0].map(&mut window).into()
}

#[test]
fn each_law_of_fix_positions_is_recovered_from_its_own_draws() {
    let normal = |u: f64, v: f64| (-2.0 * u.ln()).sqrt() * (std::f64::consts::TAU * v).cos();
    for (family, drawn, parameters) in [
        (Family::Exponential, windows(|u, _| -700.0 * u.ln()), vec![1.0 / 700.0]),
        (Family::Weibull, windows(|u, _| 800.0 * (-u.ln()).powf(1.0 / 1.3)), vec![1.3, 800.0]),
        (Family::Lognormal, windows(|u, v| (6.0 + 1.2 * normal(u, v)).exp()), vec![6.0, 1.2]),
    ] {
        let fit = fix_position::fit(family, &drawn).unwrap();
        assert!(fit.converged);
        fit.law
            .parameters()
            .iter()
            .zip(parameters)
            .for_each(|((_, actual), expected)| assert_near(*actual, expected, 0.05 * expected));
    }
}

#[test]
fn fixes_that_speed_up_leave_no_fit_converged() {
    let drawn = windows(|u, _| 2500.0 * u.sqrt());
    assert!(!fix_position::fit(Family::Exponential, &drawn).unwrap().converged);
    let power_law = [Window {
        positions: (0..400)
            .map(|bug| (500.0 * (f64::from(bug) / 400.0).powf(0.5) + 0.5).min(499.5))
            .chain([0.5, 499.5, 499.5])
            .collect(),
        length: 500.0,
    }];
    for family in [Family::Weibull, Family::Lognormal] {
        assert!(!fix_position::fit(family, &power_law).unwrap().converged, "{family:?}");
    }
}
