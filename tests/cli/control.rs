//! Fixed trees, paired runs, strict matching and the two readings, through the program.

use serde_json::{Value, json};

use crate::auditing::{auditor, is_audit, prepared};
use crate::model_server::{Model, SETTINGS, Say, Seen, answer};
use crate::podman::Podman;
use crate::scripted_repo::history;
use crate::support::{Desk, assert_says, words};

const CLAMP: &str = "--- a/pkg/box.py\n+++ b/pkg/box.py\n@@ -42,3 +42,3 @@\n     \"\"\"Keeps a value within its limit.\"\"\"\n\
    -    if value > limit + 1:\n+    if value > limit + 0:\n         return limit\n";
const CLAMP_TEST: &str =
    "--- /dev/null\n+++ b/tests/test_clamp.py\n@@ -0,0 +1,2 @@\n+from pkg.box import clamp\n+assert clamp(6, 5) == 5\n";
const STALE: &str =
    "--- a/pkg/names.py\n+++ b/pkg/names.py\n@@ -1 +1 @@\n-def monogram(name):\n+def monogram(name, dots):\n";
const ADD: &str = "add-patches s.probe fixes --clone repo --name o/pkg --snapshot main~10";

fn patched(model: &Model, patches: &[(&str, &str)]) -> Desk {
    let desk = prepared(model);
    patches.iter().for_each(|(name, text)| desk.write(&format!("fixes/{name}"), text));
    desk.ok(&words("new s.probe --force"));
    desk.ok(&words(ADD));
    desk
}

/// It reads the clamp until it is asked for an estimate, and reports line 3 whatever that holds.
fn explorer(seen: &Seen) -> Say {
    let said = |text: &str| seen.later.iter().any(|result| result.contains(text));
    let estimate = |remaining: u32| json!({"remaining": remaining, "p_clean": 0.25, "p_genuine": 0.5});
    let report = json!({
        "file": "pkg/box.py", "line_start": 3, "line_end": 3, "title": "Clamp", "confidence": 0.75,
        "description": "The clamp lets 6 through a limit of 5, against test_nothing.",
    });
    match &seen.system[..16] {
        "Find as many bug" if !said("Call estimate now") => Say::Call("read", json!({"path": "pkg/box.py"})),
        "Find as many bug" if !said("Noted") => Say::Call("estimate", estimate(9)),
        "Find as many bug" if !said("Filed") => Say::Call("report_bug", report),
        "Find as many bug" => answer(estimate(if said("limit + 1") { 3 } else { 1 })),
        "A report describ" => answer(
            json!({"reasoning": "Read.", "is_duplicate": seen.request.contains("Code:\n    if value > limit + 1")}),
        ),
        _ if seen.system.contains("Judge the report by reading") => {
            answer(json!({"reasoning": "Read.", "reading": "genuine"}))
        }
        _ if seen.system.contains("Write a small script") => answer(json!({
            "script": "python3 -c 'from pkg.box import clamp; print(\"REPRODUCED\" if clamp(6, 5) == 6 else \"CONTRADICTED\")'",
            "cited_test": "test_nothing", "cited_test_command": "python3 tests/test_box.py",
        })),
        _ => auditor(seen),
    }
}

/// The requests of each tree, with the one line that the fix changes made alike.
fn by_tree(seen: Vec<Seen>) -> Vec<String> {
    let mut bodies: Vec<String> =
        seen.iter().map(|seen| seen.body.to_string().replace("limit + 0", "limit + 1")).collect();
    bodies.sort();
    bodies
}

#[test]
fn a_paired_study_runs_in_a_container_and_its_sides_differ_only_in_the_code() {
    const LOOK: &str = "pwd; find . -name .git -prune -o -type f -print | sort | xargs stat -c '%n %s %y %a'; git log --format='%an %ad %s'; cat pkg/box.py";
    let model = Model::new(|seen| match is_audit(seen) && seen.later.is_empty() {
        true => Say::Call("shell", json!({"command": LOOK})),
        false => explorer(seen),
    });
    let desk = patched(&model, &[("clamp.patch", CLAMP), ("clamp.test.patch", CLAMP_TEST), ("stale.diff", STALE)]);
    desk.replace(SETTINGS, "engine = 'none'", &format!("engine = '{}'", Podman::shared().url()));
    desk.ok(&["environment", "s.probe", "--image", &Podman::shared().debian()]);
    let said = desk.ok(&["control", "s.probe", "--test", "PYTHONPATH=. python3 {tests}"]);
    assert_says(&said, &["fixes of 1 of 2 bugs", "pass on the fixed tree for 1 of 1 bug"]);

    desk.ok(&words("audit s.probe --model m --tree both"));
    let seen: Vec<Seen> = model.take().into_iter().filter(is_audit).collect();
    let has = |text: &str| seen.iter().filter(|seen| seen.body.to_string().contains(text)).count();
    assert_eq!(
        [has("limit + 1"), has("limit + 0"), has("[exit code 0]"), has("\"seed\":1"), has("test_clamp")],
        [3, 3, 4, 8, 0]
    );
    let bodies = by_tree(seen);
    assert!(bodies.chunks(2).all(|sides| sides[0] == sides[1]), "{bodies:#?}");

    desk.ok(&words("audit s.probe --model m --tree both --harness explore"));
    desk.ok(&words("match s.probe --model m"));
    desk.ok(&["examine", "s.probe", "--model", "m", "--config", "m explore"]);
    desk.table("paired", &[])
        .has(json!({"model": "all"}), json!({"pairs": 2, "buggy": 1.5, "fixed": 1.5, "ties": 2, "p": 1}));
    desk.table("fixed-trees", &[]).has(json!({"repo": "o/pkg"}), json!({"share": 0.5, "tested": 1, "confirmed": 1}));
    let counts = json!({"reproduced": 1, "contradicted": 1, "script_failed": 0, "cited_tests_passing": 2});
    desk.table("readings", &[]).has(json!({"judge": "genuine"}), counts);
    desk.stored("readings").has(json!({"finding_id": "m-explore-fixed-r1-f1"}), json!({"execution": "contradicted"}));
    desk.ok(&words("verify s.probe"));
}

#[test]
fn the_explorer_states_its_beliefs_and_a_resumed_pass_keeps_its_reports() {
    let model = Model::new(explorer);
    let desk =
        patched(&model, &[("clamp.patch", CLAMP), ("same.patch", &CLAMP.replace("42", "2")), ("stale.patch", STALE)]);
    let audit = "audit s.probe --model m --harness explore --tree both --repeats 2 --calls 16";
    model.run_in_batches(&desk, audit);
    desk.stored("checkpoints")
        .has(json!({"run_id": "m-explore-r1"}), json!({"step": 15, "remaining": 3, "p_clean": 0.25}));
    assert_says(&desk.fails(1, &words(&audit.replace("16", "17").replace("2 ", "3 "))), &["its calls differ"]);

    desk.ok(&words("match s.probe --model m"));
    assert_eq!(model.take().len(), 2, "equal pairs are asked once, and the stale fix's file has no report");
    let beliefs = json!({"pairs": 2, "buggy": 3, "fixed": 1, "true_buggy": 1, "true_fixed": 1});
    desk.table("beliefs", &[]).has(json!({"model": "scripted"}), beliefs);
    desk.table("paired-configs", &[])
        .has(json!({"config": "m explore"}), json!({"recall": 2.0 / 3.0, "recall_on_fixed": 0}));
    desk.table("confidence", &[])
        .has(json!({"model": "all"}), json!({"confidence": 0.75, "p_genuine": 0.5, "precision": 1}));
    desk.table("stops", &[])
        .has(json!({"model": "all", "tree": "fixed"}), json!({"finished": 2, "calls": 15, "budget": 16}));
    assert_eq!(desk.table("at-fixes", &[]).0.len(), 4);
    assert_eq!(desk.table("same-fixes", &[]).column("group"), ["o/pkg@clamp"; 2]);

    let digest = desk.digest("s.probe");
    desk.ok(&words("export s.probe -o out"));
    desk.ok(&words("import out -o again.probe"));
    assert_eq!(desk.digest("again.probe"), digest);
    desk.ok(&words("copy s.probe -o bare.probe --without-code"));
    assert!(!desk.bytes("bare.probe").windows(9).any(|bytes| bytes == b"limit + 0"));
}

#[test]
fn the_explorer_cannot_go_past_its_budget_or_put_off_an_estimate() {
    let model = Model::new(|seen| match seen.later.last().map_or("", String::as_str) {
        last if last.contains("No calls are left") => answer(json!({"remaining": 0, "p_clean": 1, "p_genuine": 1})),
        last if last.contains("Call estimate first") => {
            Say::Call("estimate", json!({"remaining": 4, "p_clean": 0, "p_genuine": 1}))
        }
        _ => Say::Call("list", json!({"folder": "nowhere"})),
    });
    let desk = prepared(&model);
    desk.ok(&words("audit s.probe --model m --harness explore --calls 25"));
    let steps: Vec<Value> = desk.stored("checkpoints").0.iter().map(|row| row["step"].clone()).collect();
    assert_eq!(steps, [20, 25]);
    desk.stored("stops").has(json!({}), json!({"reason": "budget", "calls": 25}));
}

#[test]
fn a_finding_that_recurs_across_configurations_can_join_the_reference_set() {
    let shifted = CLAMP.replace("@@ -42,3 +42,3 @@\n", "@@ -1,4 +1,5 @@\n+import math\n def clamp(value, limit):\n");
    let model = Model::new(auditor);
    let desk = patched(&model, &[("clamp.patch", &shifted)]);
    desk.ok(&words("audit s.probe --model m --tree fixed"));
    desk.ok(&words("audit s.probe --model m --tree fixed --harness vanilla"));
    assert_says(&desk.run(&words("table s.probe recurring")).err, &["not merged yet"]);
    desk.ok(&words("merge s.probe --model m"));
    desk.table("recurring", &[])
        .has(json!({"location": "pkg/box.py:2"}), json!({"finding_id": "m-fixed-r1-f1", "runs": 2}));

    let tree = desk.stored("fixed_trees");
    desk.ok(&words("adopt s.probe m-fixed-r1-f1 --reason Real. --by Ada"));
    desk.stored("bugs").has(json!({"bug_id": "o/pkg@m-fixed-r1-f1"}), json!({"line_start": 1, "line_end": 2}));
    assert_says(&desk.ok(&words("verify s.probe")), &["was a finding: Ada added it (Real.)"]);
    desk.table("fixed-trees", &[]).has(json!({"repo": "all"}), json!({"bugs": 2, "applied": 1}));
    desk.ok(&words("exclude s.probe o/pkg@clamp --reason Meant."));
    desk.ok(&words("audit s.probe --model m --tree fixed --repeats 2"));
    assert_eq!(desk.stored("fixed_trees"), tree, "a tree that was audited stays as it was");
}

#[test]
fn mined_fixes_are_carried_back_and_a_tree_with_none_is_refused() {
    let desk = history().added().desk;
    assert_says(&desk.fails(1, &words("control s.probe")), &["no reference bug with a fix"]);
    desk.ok(&words("mine s.probe --rules-only"));
    desk.ok(&words("control s.probe"));
    desk.ok(&words("snapshot s.probe --repo o/pkg --tree fixed -o out"));
    assert_eq!(desk.names_in("out/tree/pkg"), ["__init__.py", "box.py", "names.py"]);
    assert_says(&desk.text("out/tree/pkg/box.py"), &["value > limit:", "max(len(values), 1)"]);
    assert!(!desk.text("out/tree/pkg/box.py").contains("import math"));
    assert_says(&desk.text("out/tree/pkg/names.py"), &["name.split()\r\n"]);
    assert_says(&desk.text("out/prompts/001.md"), &["3\t    if value > limit:"]);

    let desk = patched(&Model::new(auditor), &[("stale.patch", STALE)]);
    assert_says(&desk.fails(1, &words("audit s.probe --model m --tree both")), &["no fix applies"]);
    desk.stored("repairs").has(json!({}), json!({"applied": false, "reason": "a hunk of pkg/names.py is not in it"}));
    assert!(desk.table("runs", &[]).0.is_empty());
}

#[test]
fn swe_sweep_tasks_are_added_whole_or_not_at_all() {
    let history = history();
    let (desk, task) = (&history.desk, "sweep/tasks/swe-sweep__pkg");
    let metadata = format!(
        "[metadata]\nclone_url = 'https://github.com/o/pkg.git'\nbase_ref = '{}'\nn_subtasks = 2\n",
        history.commits["Start"]
    );
    let subtasks = [json!(7), json!("b")]
        .map(|id| json!({"id": id, "f2p": ["tests/test_clamp.py"], "target_files": ["pkg/box.py"]}));
    desk.write(&format!("{task}/task.toml"), metadata);
    desk.write(
        &format!("{task}/tests/swesweep_eval.json"),
        json!({"n_base_passing": 0, "subtasks": subtasks}).to_string(),
    );
    for id in ["7", "b"] {
        desk.write(&format!("{task}/tests/subtasks/{id}/test.patch"), CLAMP_TEST);
    }
    desk.write(&format!("{task}/tests/oracle/7.patch"), CLAMP);
    desk.ok(&words("new s.probe"));
    let (before, add) = (desk.bytes("s.probe"), words("add-patches s.probe sweep --clone repo"));
    assert_says(&desk.fails(1, &add), &["cannot read", "oracle/b.patch"]);
    desk.write(&format!("{task}/tests/oracle/b.patch"), "Not a diff.");
    assert_says(&desk.fails(1, &add), &["b.patch", "not a patch"]);
    assert!(desk.bytes("s.probe") == before);

    desk.write(
        &format!("{task}/tests/oracle/b.patch"),
        format!("diff --git a/pkg/box.py b/pkg/box.py\nindex 1..2 100644\n{CLAMP}"),
    );
    desk.ok(&add);
    desk.stored("bugs")
        .has(json!({"bug_id": "o/pkg@7"}), json!({"file": "pkg/box.py", "line_start": 3, "line_end": 3}));
    let health = json!({"bugs": 2, "unguarded": 2, "fix_groups": 1, "grouped_bugs": 2, "test_groups": 1, "offset_hunks": 2, "largest_offset": 40});
    desk.table("benchmark", &[]).has(json!({"repo": "o/pkg"}), health);
    assert_says(&desk.fails(1, &add), &["already has o/pkg"]);
}
