use serde_json::{Value, json};

use crate::model_server::{Model, Say, Seen, answer, tags};
use crate::support::{Desk, assert_says, words};

const CLASSIFY: &str = "classify s.probe --model m";

/// 60 bugs and 60 findings. Each is tagged with its number modulo 4, but for one finding, which has a tag of its own.
fn unlabelled(model: &Model) -> Desk {
    let rows = |kind: &str, run: &str| -> String {
        let tag = |number| if kind == "finding" && number == 59 { 4 } else { number % 4 };
        (0..60).map(|number| format!("{kind}-{number},{run}o/r,Report [[{}]]\n", tag(number))).collect()
    };
    let desk = Desk::with(&[
        ("bugs.csv", &format!("bug_id,repo,description\n{}", rows("bug", ""))),
        ("findings.csv", &format!("finding_id,run_id,repo,description\n{}", rows("finding", "A,"))),
        ("matches.csv", "finding_id,bug_id\n"),
    ]);
    model.serve(&desk, "openai-chat");
    desk.imported()
}

/// It gives each record its tag as both ids, and at first forgets one record of every batch.
fn taxonomist(seen: &Seen) -> Say {
    let named = |name: &str| json!({"name": name, "definition": format!("Mistakes of the kind {name}.")});
    if seen.system.starts_with("Design a flat taxonomy") {
        return answer(json!({"categories": (["One", "Two", "Three", "Four"].map(named))}));
    }
    if seen.system.contains("Tidy it") {
        let merge = json!({"into": 3, "absorb": [4], "definition": "Wider."});
        return answer(json!({"merges": Vec::from_iter((!seen.later.is_empty()).then_some(merge)), "keep": []}));
    }
    if seen.system.starts_with("Group the categories") {
        return answer(
            json!({"families": [{"name": "Low", "category_ids": [1, 2]}, {"name": "High", "category_ids": [3]}]}),
        );
    }
    let records = seen.request.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let assignments = records.skip(usize::from(seen.later.is_empty())).map(|record| {
        let id: usize = tags(record["description"].as_str().unwrap())[0].parse().unwrap();
        json!({"key": record["key"], "category_id": id, "trigger_id": id})
    });
    answer(json!({"assignments": Value::from_iter(assignments)}))
}

#[test]
fn records_get_their_planted_labels_in_batches_of_50_under_opaque_keys() {
    let model = Model::new(taxonomist);
    let (live, batched) = (unlabelled(&model), unlabelled(&model));
    assert_eq!(model.run_in_batches(&batched, CLASSIFY), 2);
    assert_says(&live.ok(&words(CLASSIFY)), &["Classified 120 of 120 records"]);
    let seen = model.take();
    let mut sizes: Vec<usize> =
        seen.iter().filter(|seen| seen.later.is_empty()).map(|seen| tags(&seen.request).len()).collect();
    sizes.sort_unstable();
    assert_eq!((sizes, seen.len()), (vec![20, 50, 50], 6));
    assert!(seen.iter().all(|seen| !seen.request.contains("bug-") && !seen.request.contains("finding-")));
    assert_says(&seen[0].system, &["\n33. ", "5. Timing"]);

    let bugs = live.stored("bugs");
    bugs.has(
        json!({"bug_id": "bug-2"}),
        json!({"category": "Missing rejection of invalid input", "trigger": "A specific input"}),
    );
    assert_eq!(bugs.row(json!({"bug_id": "bug-4"}))["category"], "No listed category fits");
    live.table("triggers", &[]).has(json!({"trigger": "Ordinary use"}), json!({"human": 15, "human_share": 1.0 / 3.0}));
    assert_eq!(live.digest("s.probe"), batched.digest("s.probe"));
    assert_says(&live.ok(&words(CLASSIFY)), &["0 of 0 records"]);
}

#[test]
fn labels_from_elsewhere_stay_unless_they_are_redone_and_then_are_kept_beside() {
    let model = Model::new(taxonomist);
    let desk = Desk::with(&[("bugs.csv", "bug_id,repo,description,category\nb,o/r,Report [[3]],Style\n")]).imported();
    model.serve(&desk, "openai-chat");
    assert_says(&desk.run(&words(CLASSIFY)).err, &["not in the study's taxonomy, such as \"Style\""]);
    desk.stored("bugs").has(json!({}), json!({"category": "Style", "trigger": "A specific environment"}));
    desk.ok(&words(&format!("{CLASSIFY} --redo")));
    desk.stored("bugs").has(json!({}), json!({"category": "Unhandled degenerate value", "earlier_category": "Style"}));
}

#[test]
fn an_induced_taxonomy_loses_its_thin_category_and_gains_families() {
    let (model, induce) = (Model::new(taxonomist), format!("{CLASSIFY} --induce --most-categories 5"));
    let (live, batched) = (unlabelled(&model), unlabelled(&model));
    model.run_in_batches(&batched, &induce);
    assert_says(&live.ok(&words(&induce)), &["Induced 4 categories, merged them into 3 in 2 families"]);
    assert!(model.take().iter().any(|seen| seen.later.concat().contains("category 4 is thin")));

    let taxonomy = live.stored("taxonomy");
    assert_eq!(taxonomy.column("category"), ["One", "Two", "Three", "No listed category fits"]);
    taxonomy.has(json!({"category": "Three"}), json!({"family": "High", "definition": "Wider."}));
    live.stored("findings").has(json!({"finding_id": "finding-59"}), json!({"category": "Three"}));
    live.table("families", &[]).has(json!({"family": "Low"}), json!({"human": 30}));
    assert_eq!(live.digest("s.probe"), batched.digest("s.probe"));
}

#[test]
fn a_batch_that_is_out_is_not_lost_when_more_records_arrive() {
    let model = Model::new(|seen| taxonomist(&Seen { later: vec![String::new()], ..seen.clone() }));
    let desk = unlabelled(&model);
    desk.fails(1, &words(&format!("{CLASSIFY} --batch-out requests.jsonl")));
    desk.write("answers.jsonl", model.answer_batch(&desk.text("requests.jsonl")).join("\n"));
    desk.write(
        "found.json",
        Value::from_iter((0..9).map(|at| json!({"description": format!("{at} [[1]]")}))).to_string(),
    );
    desk.ok(&words("add-run s.probe found.json --repo o/r --config B"));
    assert_says(&desk.fails(1, &words(&format!("{CLASSIFY} --batch-in answers.jsonl"))), &["Classified 120 of 129"]);
}
