//! The `pilot` study gives what its datasheet says, and holds nothing of its repositories.

use serde_json::{Value, json};

use crate::support::{Desk, assert_says};

#[test]
fn the_pilot_verifies_and_gives_the_datasheets_figures() {
    let desk = Desk::example("pilot");
    let verified = desk.ok(&["verify", "s.probe"]);
    assert!(verified.contains("Verified") && !verified.contains("edited"), "{verified}");
    let scores = desk.table("leaderboard", &[]);
    scores.has(json!({"config": "claude"}), json!({"runs": 3, "bugs": 52, "recall": 118.0 / 156.0}));
    scores.has(json!({"config": "claude passes"}), json!({"found": 38, "findings": 192, "matched": 47}));
    scores.has(json!({"config": "claude vanilla"}), json!({"found": 26, "findings": 96, "matched": 24}));
    desk.table("validity", &[]).has(json!({"config": "claude"}), json!({"confirmed": 11, "abstained": 1}));
    let pair = json!({"buggy": 347.0 / 3.0, "fixed": 114, "recall_on_fixed": 4.0 / 44.0});
    desk.table("paired", &[]).has(json!({"model": "all"}), pair);
    let left_out = "Left out of the fit, with under 25 bugs of known fix position: msgpack";
    assert_says(&desk.run(&["table", "s.probe", "extrapolation"]).err, &[left_out]);
    assert_says(&desk.fails(2, &["example", "pilot", "--seed", "1", "-o", "p.probe"]), &["takes a seed"]);
}

#[test]
fn the_pilot_holds_no_code_and_no_commit_text() {
    let desk = Desk::example("pilot");
    desk.ok(&["export", "s.probe", "-o", "out", "--format", "jsonl"]);
    for (table, columns) in [
        ("bugs", &["code_snippet"][..]),
        ("findings", &["code_snippet"]),
        ("fixes", &["diff", "message"]),
        ("funnel", &["subject"]),
        ("repairs", &["diff"]),
        ("requests", &["body", "reply"]),
    ] {
        let text = desk.text(&format!("out/{table}.jsonl"));
        let rows: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(!rows.is_empty() && rows.iter().all(|row| columns.iter().all(|name| row[name].is_null())), "{table}");
    }
}
