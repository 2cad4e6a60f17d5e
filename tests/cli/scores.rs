//! Values worked out by hand from `fixtures/small`. Its four bugs are 001, 002, 003 and 005, and:
//!
//! | run | finds    | matched findings | remark                                               |
//! |-----|----------|------------------|------------------------------------------------------|
//! | a1  | 001, 005 | 3 of 4           | f03 matches only the excluded bug; f04 is overruled  |
//! | a2  | 001      | 1 of 2           | f06's later verdict is `failed`                      |
//! | b1  | 002, 003 | 1 of 2           | f07 matches both                                     |
//! | c1  | nothing  | none             | its one finding is where it is not scored            |

use serde_json::json;

use crate::support::{Desk, assert_says};

const ARITHMETIC: &str = "Wrong arithmetic or comparison expression";

#[test]
fn a_configuration_is_the_mean_of_its_runs() {
    let desk = Desk::small().imported();
    desk.table("leaderboard", &[])
        .has(json!({"config": "A"}), json!({"runs": 2, "recall": 0.375, "precision": 0.625, "f1": (0.6 + 1.0 / 3.0) / 2.0, "findings": 3, "cost_usd": 5}))
        .has(json!({"config": "A"}), json!({"failed_judgements": 1, "failed_passes": 1, "recall_low": null}))
        .has(json!({"config": "B"}), json!({"recall": 0.5, "precision": 0.5, "f1": 0.5}))
        .has(json!({"config": "C"}), json!({"repos": 1, "bugs": 3, "recall": 0, "precision": null, "f1": 0, "findings": 0}));
    assert_says(
        &desk.run(&["table", "s.probe", "leaderboard"]).err,
        &["at least 5 repositories", "C (1 of 2)", "failed on 1 pair"],
    );
}

#[test]
fn not_scored_is_not_zero() {
    let desk = Desk::small().imported();
    let cells = desk.table("by-repo", &[]);
    cells.has(json!({"repo": "org/beta", "config": "A"}), json!({"bugs": 1, "recall": 0.5, "precision": 1}));
    cells.has(json!({"repo": "org/beta", "config": "B"}), json!({"recall": 0, "precision": null}));
    assert_eq!(cells.0.len(), 5, "C has no row on org/beta");
    desk.table("row-means", &[]).has(json!({"name": "org/alpha"}), json!({"configs": 2, "recall": 0.5}));
    desk.table("runs", &[])
        .has(json!({"run_id": "c1"}), json!({"findings": 1, "scored": 1}))
        .has(json!({"run_id": "af"}), json!({"recall": null}));
}

#[test]
fn filters_narrow_bugs_findings_and_cost() {
    let desk = Desk::small().imported();
    for flags in [["--repo", "org/beta"], ["--language", "go"]] {
        desk.table("leaderboard", &flags)
            .has(json!({"config": "A"}), json!({"recall": 0.5, "cost_usd": 1}))
            .has(json!({"config": "B"}), json!({"cost_usd": null}));
    }
    // f07 is of high severity, and still finds the bug of low severity.
    desk.table("leaderboard", &["--severity", "low"])
        .has(json!({"config": "B"}), json!({"recall": 1, "precision": 0}))
        .has(json!({"config": "A"}), json!({"recall": 0, "precision": 0.25}));
    desk.table("leaderboard", &["--severity", "medium"])
        .has(json!({"config": "B"}), json!({"recall": null, "f1": null}));
    assert_eq!(desk.table("leaderboard", &["--config", "B", "--config", "C"]).0.len(), 2);
    assert_says(
        &desk.fails(2, &["table", "s.probe", "leaderboard", "--repo", "beta"]),
        &["no repository \"beta\"", "\"org/beta\""],
    );
}

#[test]
fn types_come_from_first_runs_that_cover_the_view() {
    let desk = Desk::small().imported();
    let shares = json!({"human": 1, "human_share": 1.0 / 3.0, "agent_share": 0.375, "agent_min": 0, "agent_max": 0.75, "ratio": 1.125});
    desk.table("taxonomy", &[]).has(json!({"category": ARITHMETIC}), shares.clone());
    desk.table("families", &[]).has(json!({"family": "Incorrect expressions and computation"}), shares);
    desk.table("triggers", &[])
        .has(json!({"trigger": "Ordinary use"}), json!({"human": 1, "agent_share": 0.125, "gap": 0.125 - 1.0 / 3.0}));

    // (1/3, 2/3) against (0, 1), whose midpoint is (1/6, 5/6).
    let distance = ((1.0 / 3.0 + 2.0 / 3.0 * 0.8_f64.log2() + 1.2_f64.log2()) / 2.0).sqrt();
    desk.table("divergence", &[])
        .has(json!({"a": "B", "b": "human"}), json!({"distance": distance, "n_a": 1, "n_b": 3}));
}

#[test]
fn duplicates_merge_through_chains_and_count_runs() {
    let desk = Desk::small().imported();
    desk.table("ensemble", &[])
        .has(json!({"k": 1}), json!({"findings": 4, "recall": 0.5, "precision": 0.5}))
        .has(json!({"k": 2}), json!({"findings": 1, "recall": 0.25, "precision": 1}));
    desk.table("ensemble", &["--severity", "high"])
        .has(json!({"k": 1}), json!({"findings": 2, "bugs": 2, "recall": 0.5, "precision": 1}));
    desk.table("reruns", &[]).has(json!({"config": "A"}), json!({"recall_sd": 0.125 * 2_f64.sqrt(), "overlap": 0.4}));
    desk.table("rediscovery", &[])
        .has(json!({"k": 0}), json!({"bugs": 2, "others": 1, "chance": 1, "held_out": 0}))
        .has(json!({"k": 1}), json!({"bugs": 2, "others": 0, "held_out": 0.5}));
    desk.table("union-bound", &["--max-bugs", "2"])
        .has(json!({"repo": "org/alpha"}), json!({"distinct": 3, "false_share": 1.0 / 3.0}));
}

#[test]
fn the_first_unanimous_tier_decides_and_people_stay_out_of_it() {
    let desk = Desk::small().imported();
    desk.table("validity", &[]).has(
        json!({"config": "A"}),
        json!({"confirmed": 2, "rejected": 1, "abstained": 1, "validity": 2.0 / 3.0, "precision": 0.75}),
    );
    desk.table("validity-split", &[])
        .has(json!({"config": null, "findings": "unmatched"}), json!({"abstained": 1, "validity": null}));
    desk.table("kappa", &[]).has(json!({}), json!({"decided": 3, "agreement": 2.0 / 3.0, "kappa": 0.4}));
}

#[test]
fn configurations_are_compared_bug_by_bug() {
    let desk = Desk::small().imported();
    desk.table("compare", &["--a", "B", "--b", "A"])
        .has(json!({"repo": "org/alpha"}), json!({"both": 0, "only_a": 2, "only_b": 1, "difference": 1.0 / 3.0}));
    desk.table("compare", &["--a", "A", "--b", "C"])
        .has(json!({"repo": null}), json!({"bugs": 3, "only_a": 1, "neither": 2}));
    desk.table("reach", &[]).has(json!({}), json!({"configs": 2, "found": 4, "by_nobody": 0}));
    desk.table("unique", &[]).has(json!({"config": "B"}), json!({"unique": 2}));
    desk.table("combinations", &[])
        .has(json!({"size": 1}), json!({"configs": "B", "ties": 1}))
        .has(json!({"size": 2}), json!({"found": 4, "cost_usd": 5}));
    assert_eq!(desk.table("budget", &["--budget", "4.99"]).0.last().unwrap()["configs"], "B");
    desk.table("separability", &[]).has(json!({"a": "B", "b": "A"}), json!({"difference": 0.125, "low": null}));
}

#[test]
fn subsets_are_scored_like_for_like() {
    let desk = Desk::small().imported();
    desk.table("like-for-like", &[])
        .has(json!({"config": "A"}), json!({"repos": 1, "recall": 1.0 / 3.0, "cost_usd": 4}));
    desk.table("harness", &[])
        .has(json!({"harness": "full"}), json!({"group": "model-b (low)", "recall": 2.0 / 3.0, "cost_usd": 0.75}))
        .has(json!({"harness": "vanilla"}), json!({"recall": 0}));
}

#[test]
fn history_is_read_from_fix_order_and_dates() {
    let desk = Desk::small().imported();
    let tests = desk.table("contamination", &[]);
    // The first of three bugs, alone: as far out as the last would be, and further than the middle one.
    tests
        .has(json!({"run_id": "a2"}), json!({"matched": 1, "d": 2.0 / 3.0, "cutoff": "inside"}))
        .has(json!({"run_id": "b1"}), json!({"cutoff": "before"}));
    assert!((tests.row(json!({"run_id": "a2"}))["p"].as_f64().unwrap() - 2.0 / 3.0).abs() < 0.006);
    assert_eq!(tests.0.len(), 3, "c1 has no match");
    desk.table("fix-activity", &[]).has(json!({"repo": null, "month": "2025-02"}), json!({"commits": 3, "share": 0.5}));
}

#[test]
fn too_little_data_gives_the_reason_and_no_number() {
    let desk = Desk::small().imported();
    for (table, reason) in [("discovery", "a fit needs 4"), ("bug-pool", "25 bugs"), ("overlap", "10 reference bugs")] {
        let outcome = desk.run(&["table", "s.probe", table, "--format", "json"]);
        assert_eq!((outcome.code, outcome.out.as_str()), (0, "[]\n"));
        assert_says(&outcome.err, &[reason]);
    }
}

#[test]
fn the_simulated_study_gives_back_the_parameters_it_was_made_with() {
    let table = |name| Desk::empty().table_of(&crate::support::SIMULATED, name, &[]);
    let near = |value: &serde_json::Value, wanted: f64, within: f64| {
        assert!((value.as_f64().unwrap() - wanted).abs() < within, "{value} for {wanted}")
    };
    let fits = table("discovery");
    let process = fits.row(json!({"runs": 10, "fit": "stable-beta"}));
    near(&process["discount"], 0.277, 0.05);
    near(&process["concentration"], 0.277, 0.08);
    near(&table("pool-parameters").row(json!({"parameter": "shape"}))["full_window"], 0.926, 0.06);
    for score in table("leaderboard").0 {
        assert!(score["config"].as_str().unwrap().starts_with("Sim "), "{score}");
        assert!(
            score["recall_low"].as_f64() < score["recall"].as_f64()
                && score["recall"].as_f64() < score["recall_high"].as_f64(),
            "{score}"
        );
    }
}

#[test]
fn a_partly_scored_repeat_stays_out_of_means_over_repositories() {
    let desk = Desk::small();
    desk.replace("in/coverage.csv", "a2,org/beta,true", "a2,org/beta,false");
    let desk = desk.imported();
    desk.table("pooled", &[]).has(json!({"group": "all"}), json!({"config": "B"}));
    desk.table("row-means", &[]).has(json!({"name": "org/alpha"}), json!({"configs": 1, "recall": 2.0 / 3.0}));
    assert_says(
        &desk.run(&["table", "s.probe", "separability"]).err,
        &["Some repeats of A cover only some repositories"],
    );
}

#[test]
fn a_cut_off_between_two_windows_is_inside_neither() {
    let desk = Desk::small();
    desk.replace("in/repos.csv", "Go,2025-01-01,2026-07-01", "Go,2020-01-01,2021-07-01");
    desk.imported().table("cutoffs", &[]).has(json!({"model": "model-b"}), json!({"cutoff": "between"}));
}

#[test]
fn a_sentence_names_every_leader_and_only_the_ones_it_shows() {
    let desk = Desk::small();
    desk.replace("in/matches.csv", "f06,002,failed", "f06,002,match");
    let desk = desk.imported();
    desk.ok(&["figure", "s.probe", "leaderboard", "cost", "-o", ".", "--format", "svg"]);
    assert_says(&desk.text("leaderboard.remake.txt"), &["Recall is highest for A and B, at 50.0%"]);
    assert_says(&desk.text("cost.remake.txt"), &["Among those shown"]);
}
