//! The control experiment's tables, against the note's published values.

use serde_json::json;

use crate::support::{Desk, assert_says, fixture, words};

/// `sides` holds each pair's repository, model, and its value on the two trees.
fn paired_study(sides: &[(&str, &str, [usize; 2])]) -> Desk {
    let mut tables = [
        "run_id,config,model,repeat,tree\n",
        "run_id,repo\n",
        "run_id,repo,step,remaining\n",
        "finding_id,run_id,repo,description\n",
    ]
    .map(str::to_owned);
    for (pair, (repo, model, values)) in sides.iter().enumerate() {
        for (tree, value) in ["buggy", "fixed"].into_iter().zip(values) {
            let run = format!("{pair}-{tree}");
            tables[0] += &format!("{run},{model},{model},{pair},{tree}\n");
            tables[1] += &format!("{run},{repo}\n");
            tables[2] += &format!("{run},{repo},40,{value}\n{run},{repo},15,99\n");
            tables[3].extend((0..*value).map(|finding| format!("{run}-{finding},{run},{repo},Wrong.\n")));
        }
    }
    let [runs, coverage, checkpoints, findings] = tables.each_ref().map(String::as_str);
    let bugs = "bug_id,repo,description\nb,click,A bug.\n";
    Desk::with(&[
        ("runs.csv", runs),
        ("coverage.csv", coverage),
        ("checkpoints.csv", checkpoints),
        ("findings.csv", findings),
        ("bugs.csv", bugs),
    ])
    .imported()
}

#[test]
fn the_notes_46_pairs_give_its_means() {
    let text = std::fs::read_to_string(fixture("control-beliefs.csv")).unwrap();
    let cells = text.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>());
    let sides: Vec<_> = cells.map(|cells| (cells[0], cells[1], [2, 3].map(|at| cells[at].parse().unwrap()))).collect();
    let beliefs = paired_study(&sides).table("beliefs", &[]);
    for (model, pairs, means) in [
        ("all", 46, "1.6 1.8"),
        ("GPT-5.4", 5, "0.8 1.2"),
        ("GPT-5.4 mini", 24, "1.4 1.3"),
        ("DeepSeek V4 Pro", 5, "2.8 3.4"),
        ("DeepSeek V4.1 Flash", 10, "1.9 2.4"),
        ("GPT-4.1 mini", 2, "2.0 1.5"),
    ] {
        let row = beliefs
            .has(json!({"model": model}), json!({"pairs": pairs, "true_buggy": null}))
            .row(json!({"model": model}));
        assert_eq!(format!("{:.1} {:.1}", row["buggy"].as_f64().unwrap(), row["fixed"].as_f64().unwrap()), means);
    }
}

#[test]
fn the_sign_test_drops_ties_and_counts_audits_with_no_report() {
    let sides = [([1, 0], 15), ([0, 1], 19), ([0, 0], 12)].map(|(reports, pairs)| vec![("click", "M", reports); pairs]);
    let expected = json!({"pairs": 46, "buggy": 15.0 / 46.0, "more_buggy": 15, "more_fixed": 19, "ties": 12, "p": 0.6075913612730801});
    paired_study(&sides.concat()).table("paired", &[]).has(json!({"model": "all"}), expected);
}

#[test]
fn the_paper_study_credits_the_note_for_its_values() {
    let desk = Desk::example("paper");
    desk.table("readings", &[]).has(json!({"judge": "not_a_bug"}), json!({"reproduced": 7}));
    for name in ["paired", "beliefs", "stopping", "readings", "benchmark"] {
        desk.ok(&words(&format!("figure s.probe {name} -o {name}.svg")));
        let figure = desk.text(&format!("{name}.svg"));
        assert_says(&figure, &["Kha-Uong"]);
        assert!(!figure.contains("Frontier Coding Agents"));
    }
}
