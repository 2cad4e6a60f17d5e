//! Agents that work elsewhere: a request goes out with a folder, and only a final answer comes back.

use std::path::Path;

use serde_json::{Value, json};

use crate::auditing::finding;
use crate::mining::miner;
use crate::model_server::Model;
use crate::scripted_repo::history;
use crate::support::{Desk, assert_says, words};

fn requests(desk: &Desk) -> Vec<Value> {
    desk.text("requests.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_pass_goes_out_with_its_tree_and_takes_a_bare_answer() {
    let desk = history().added().desk;
    desk.ok(&words("mine s.probe --rules-only"));
    let audit = "audit s.probe --model far --harness vanilla --tree both --workspaces trees";
    assert_says(&desk.fails(2, &words(audit)), &["goes with --batch-out"]);
    desk.fails(1, &words(&format!("{audit} --batch-out requests.jsonl")));
    let sides = requests(&desk);
    assert!(sides.len() == 2 && sides[0]["body"] == sides[1]["body"] && sides[0]["body"]["tools"].is_null());
    for (side, line) in sides.iter().zip(["limit + 1:", "limit:"]) {
        let folder = Path::new(side["workspace"].as_str().unwrap());
        assert_says(&std::fs::read_to_string(folder.join("pkg/box.py")).unwrap(), &[line]);
        assert!(!folder.join(".git").exists() && folder.file_name().unwrap().len() == 12);
    }

    let found = json!({"findings": [finding("pkg/box.py", "clamp")]});
    let answers = sides.iter().zip([found.clone(), found.to_string().into()]);
    desk.write(
        "answers.jsonl",
        answers
            .map(|(side, answer)| format!("{}\n", json!({"custom_id": side["custom_id"], "answer": answer})))
            .collect::<String>(),
    );
    assert_says(&desk.ok(&words(&format!("{audit} --batch-in answers.jsonl"))), &["with 2 findings"]);
    assert_eq!(desk.stored("coverage").column("tools"), ["outside"; 2]);
    desk.ok(&words("export s.probe -o bare --without-code"));
    assert_says(&desk.text("bare/coverage.csv"), &["finder,tools", "built-in,outside"]);
    assert_says(&desk.text("bare/findings.csv"), &[sides[0]["custom_id"].as_str().unwrap()]);
    let flag = "flag s.probe --model far --workspaces trees --batch-out requests.jsonl";
    assert_says(&desk.fails(2, &words(flag)), &["needs the workbench's own tools"]);
}

#[test]
fn the_presence_check_goes_out_with_a_checkout_that_can_read_the_fix() {
    let (history, model) = (history().added(), Model::new(miner));
    let (desk, mine) = (&history.desk, "mine s.probe --model far --workspaces trees --batch-out requests.jsonl");
    desk.fails(1, &words(mine));
    for _ in ["classifier", "extraction"] {
        desk.write("answers.jsonl", model.answer_batch(&desk.text("requests.jsonl")).join("\n"));
        desk.fails(1, &words(&format!("{mine} --batch-in answers.jsonl")));
    }
    let checks = requests(desk);
    let git =
        |line: &str| desk.tool("git", &[&["-C", checks[0]["workspace"].as_str().unwrap()], &words(line)[..]].concat());
    assert_eq!(git("rev-parse snapshot HEAD"), format!("{0}\n{0}\n", history.commits["Start"]));
    assert_eq!(git(&format!("show -s --format=%s {}", history.commits["Fix halve"])), "Fix halve\n");
    assert_eq!(git("status --short"), "");
}

#[test]
fn the_panels_first_model_writes_to_the_named_file() {
    let desk = history().added().desk;
    desk.ok(&words("mine s.probe --rules-only"));
    desk.write("found.json", json!([finding("pkg/box.py", "clamp")]).to_string());
    desk.ok(&words("add-run s.probe found.json --repo o/pkg --config A"));
    let left = desk.fails(1, &words("validate s.probe --tier1 far,near --workspaces trees --batch-out requests.jsonl"));
    assert_says(&left, &["no context document for the panel yet"]);
    assert_eq!(requests(&desk)[0]["body"]["model"], "far");
    assert!(!desk.path("requests-far.jsonl").exists() && desk.path("requests-near.jsonl").exists());
}
