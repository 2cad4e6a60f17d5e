//! Seeded random studies survive export and import, and their scores equal a plain count.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::{Desk, words};

fn prose() -> impl Strategy<Value = String> {
    let awkward = select(vec![
        "\"",
        ",",
        ";",
        "\t",
        "\n",
        "\r\n",
        "'",
        "=",
        "-1",
        " ",
        "NA",
        "007",
        "1,5",
        "é語🙂",
        "\\",
        "null",
    ]);
    prop::collection::vec(prop_oneof![awkward.prop_map(str::to_owned), "\\PC{1,6}"], 1..6)
        .prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(9), failure_persistence: None, max_shrink_iters: 20, ..ProptestConfig::default() })]

    #[test]
    fn any_study_comes_back_and_scores_as_it_counts(
        bugs in prop::collection::vec((prose(), prose(), any::<bool>()), 1..12),
        findings in prop::collection::vec((prose(), 0..10_000u32), 1..12),
        verdicts in prop::collection::vec((0..12usize, 0..12usize, any::<bool>(), any::<bool>()), 0..30),
        cost in 0.0..1e6f64,
    ) {
        let desk = Desk::empty();
        let verdicts: Vec<_> = verdicts.iter().map(|&(finding, bug, is_match, by_person)| (finding % findings.len(), bug % bugs.len(), is_match, by_person)).collect();
        let tables: [(&str, Vec<Value>); 4] = [
            ("runs", vec![json!({"run_id": "x", "cost_usd": cost})]),
            ("bugs", (0..).zip(&bugs).map(|(id, (text, extra, excluded))| json!({"bug_id": format!("0{id}"), "repo": "r", "description": text, "note": extra, "excluded": id > 0 && *excluded})).collect()),
            ("findings", (0..).zip(&findings).map(|(id, (text, line))| json!({"finding_id": id, "run_id": "x", "repo": "r", "description": text, "line_start": line})).collect()),
            ("matches", verdicts.iter().map(|&(finding, bug, is_match, by_person)| json!({
                "finding_id": finding, "bug_id": format!("0{bug}"), "verdict": if is_match { "match" } else { "no_match" }, "source": if by_person { "person" } else { "model" },
            })).collect()),
        ];
        tables.iter().for_each(|(table, rows)| desk.write(&format!("in/{table}.json"), json!(rows).to_string()));
        let desk = desk.imported();
        let digest = desk.digest("s.probe");
        for format in ["csv", "jsonl", "parquet"] {
            desk.ok(&words(&format!("export s.probe -o {format} --format {format}")));
            desk.ok(&words(&format!("import {format} -o again.probe --force")));
            prop_assert_eq!(&desk.digest("again.probe"), &digest, "{}", format);
        }

        let counts = |bug: usize| bug == 0 || !bugs[bug].2;
        let decides = |one: &&(usize, usize, bool, bool)| verdicts.iter().filter(|other| (other.0, other.1) == (one.0, one.1)).max_by_key(|other| other.3).unwrap().2;
        let (matched, found): (BTreeSet<_>, BTreeSet<_>) = verdicts.iter().filter(decides).filter(|one| counts(one.1)).map(|one| (one.0, one.1)).unzip();
        let recall = found.len() as f64 / (0..bugs.len()).filter(|&bug| counts(bug)).count() as f64;
        desk.table("leaderboard", &[]).has(json!({}), json!({"recall": recall, "precision": matched.len() as f64 / findings.len() as f64, "cost_usd": cost}));
    }
}
