//! The `paper` study shows what the paper prints, and computes from it what the paper reports.

use serde_json::json;

use crate::figures::labels;
use crate::support::{Desk, assert_says};

fn figure(desk: &Desk, words: &[&str]) -> String {
    desk.ok(&[&["figure", "s.probe", "-o", "f.svg", "--width", "7in"], words].concat());
    labels(&desk.text("f.svg")).join(" ")
}

#[test]
fn the_heatmap_and_the_bug_types_show_the_printed_values() {
    let desk = Desk::example("paper");
    assert_says(
        &figure(&desk, &["by-repo"]),
        &[
            "pypdf 165 17.0 22.4 9.1 8.5 11.5 27.8 12.7 24.2 23.6 16.4 21.2 14.5 11.4 10.3 30.9 16.5",
            "All 2,457 15.2 15.8 11.0 9.1 9.8 15.9 7.9 20.8 16.9 11.4 17.3 13.0 7.6 5.3 – 12.6",
            "Published values from “PROBE: Frontier",
        ],
    );
    assert_says(
        &figure(&desk, &["by-repo", "--metric", "precision"]),
        &["TypeScript 258 8.7 6.7 6.4 9.4 6.2 5.0 6.0 7.2 7.8 7.6 8.1 8.2 8.0 7.1 – 7.3"],
    );
    assert_says(
        &figure(&desk, &["taxonomy"]),
        &["comparison expression 9.9 18.5 +8.6", "input variant 18.0 7.7 −10.3"],
    );
    assert_says(
        &figure(&desk, &["taxonomy", "--by", "extremes"]),
        &["2.3 4.5 +2.1 Agents report fewer", "4.2 2.6 −1.6"],
    );
}

#[test]
fn table_13_is_typeset_as_a_matrix_with_each_rows_best_in_bold() {
    let latex = Desk::example("paper").ok(&["table", "s.probe", "by-repo", "--metric", "precision", "--format", "tex"]);
    assert_says(
        &latex.split_whitespace().collect::<Vec<_>>().join(" "),
        &[
            "\\textbf{All} & 2,457 & \\textbf{8.1} & 7.0 & 6.9 & 7.6 & 6.4 & 4.8 & 5.8 & 6.7 & 6.7 & 7.5 & 7.1 & 6.9 & 7.0 & 6.5 & -- & 6.8",
        ],
    );
}

#[test]
fn its_derived_values_are_the_ones_in_the_text() {
    let desk = Desk::example("paper");
    let printed = |table: &str| desk.ok(&["table", "s.probe", table]).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_says(
        &printed("correlations"),
        &["mean recall −0.27", "by recall 0.75", "by precision 0.92", "its recall 0.94"],
    );
    assert_says(&printed("kappa"), &["131 93.1 0.769"]);
    assert_says(&printed("repo-summary"), &["Files 20 17 223.4 657 4,468", "Bug-fixing commits 20 6 214.8 979 4,296"]);
    assert_says(&printed("extrapolation"), &["GLM 5.3 Flash (high) 7.0 20.6 26.9"]);
    assert_says(&figure(&desk, &["bug-pool"]), &["34–47", "26–42"]);
}

#[test]
fn a_filter_picks_among_published_rows_and_invents_none() {
    let desk = Desk::example("paper");
    let five = ["honojs/hono", "networkx/networkx", "mozilla/pdf.js", "py-pdf/pypdf", "kozea/weasyprint"]
        .map(|repo| ["--repo", repo])
        .concat();
    desk.table("leaderboard", &five)
        .has(json!({"config": "Claude Opus 5 (medium)"}), json!({"recall": 0.212, "cost_usd": 353}));
    assert_eq!(desk.table("pooled", &["--language", "Python"]).0.len(), 14);
    for words in [
        &["leaderboard", "--repo", "panva/jose"][..],
        &["taxonomy", "--config", "GPT-5.4 (medium)"],
        &["by-repo", "--severity", "high"],
    ] {
        assert_says(&desk.run(&[&["table", "s.probe"], words].concat()).err, &["was not published by"]);
    }
    assert_says(&desk.fails(1, &["figure", "s.probe", "ensemble", "-o", "f.svg"]), &["This needs records"]);
}

#[test]
fn an_overlay_says_how_the_reference_sets_differ() {
    let text = figure(&Desk::small().imported(), &["leaderboard", "--overlay"]);
    assert_says(
        &text,
        &["GPT-5.6 Sol (high) 20.8", "4 bugs in 2 repositories here, 2,457 bugs in 20 repositories in the paper"],
    );
}
