use serde_json::{Value, json};

use crate::model_server::{Model, Say, fair_judge, tags};
use crate::support::{Desk, assert_says, words};

const MERGE: &str = "merge s.probe --model m";

/// Three scored repeats with eight findings, of which four are distinct. Every pair passes the filter.
fn repeats(model: &Model) -> Desk {
    let desk = Desk::with(&[("bugs.csv", "bug_id,repo,description\nb,o/r,Unrelated words entirely.\n")]).imported();
    model.serve(&desk, "openai-chat");
    for (repeat, tags) in [(1, &[1, 1, 2][..]), (2, &[2, 3]), (3, &[1, 2, 4])] {
        let finding = |(place, tag)| {
            let description = format!("Run {repeat}, finding {place} [[{tag}]]");
            json!({"file": "a.py", "line_start": 1, "line_end": 1, "description": description, "suggested_fix": "Add a guard."})
        };
        desk.write("found.json", Value::from_iter(tags.iter().enumerate().map(finding)).to_string());
        desk.ok(&words(&format!("add-run s.probe found.json --repo o/r --config A --repeat {repeat}")));
    }
    desk.ok(&words("match s.probe --model m"));
    model.take();
    desk
}

#[track_caller]
fn assert_planted_clusters(desk: &Desk) {
    let ensemble = desk.table("ensemble", &[]);
    for (runs, k, findings) in [(2, 1, 3), (2, 2, 1), (3, 1, 4), (3, 2, 2), (3, 3, 1)] {
        ensemble.has(json!({"runs": runs, "k": k}), json!({"findings": findings}));
    }
}

#[test]
fn repeats_merge_run_by_run_into_the_planted_findings() {
    let model = Model::new(fair_judge);
    let (live, batched) = (repeats(&model), repeats(&model));
    assert_eq!(model.run_in_batches(&batched, MERGE), 3);
    assert_says(&live.ok(&words(MERGE)), &["Merged 8 findings into 4 distinct ones"]);
    let seen = model.take();
    assert_eq!(
        seen.len(),
        3 + (2 * 2 + 1) + (3 * 3 + 3),
        "a run meets itself, and one member of each distinct finding"
    );
    assert!(seen.iter().all(|seen| seen.request.matches("Suggested fix: Add a guard.").count() == 2));
    assert_planted_clusters(&live);
    assert_eq!(live.digest("s.probe"), batched.digest("s.probe"));
    assert_says(&live.ok(&words(MERGE)), &["nothing to merge"]);
}

#[test]
fn a_failed_pair_holds_its_run_up_until_it_is_accepted() {
    let model = Model::new(|seen| if tags(&seen.request) == ["3", "4"] { Say::Refuse } else { fair_judge(seen) });
    let desk = repeats(&model);
    assert_says(&desk.fails(1, &words(MERGE)), &["No answer on 1 pair", "Not finished: A on o/r"]);
    assert!(desk.table("ensemble", &[]).0.is_empty());
    desk.ok(&words(&format!("{MERGE} --accept-failures")));
    assert_planted_clusters(&desk);
}

#[test]
fn removing_the_run_that_linked_the_others_makes_them_merge_again() {
    let model = Model::new(fair_judge);
    let desk = repeats(&model);
    desk.ok(&words(MERGE));
    desk.ok(&words("remove s.probe --run a-r1"));
    assert!(desk.table("ensemble", &[]).0.is_empty());
    desk.ok(&words(MERGE));
    desk.table("ensemble", &[]).has(json!({"runs": 2, "k": 2}), json!({"findings": 1}));
}
