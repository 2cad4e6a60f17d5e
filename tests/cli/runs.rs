//! Adding, combining, removing and renaming runs.

use serde_json::json;

use crate::support::{Desk, assert_says, fixture, words};

const REPLY: &str = r#"I found two things.

```json
[{"file": "/ci/alpha/src/parse.py", "line_start": 10, "line_end": 12, "title": "Short", "description": "One short.", "category": "style"},
 {"file": "src/io.py", "line_start": 9, "line_end": 3, "description": "Backwards."}]
```"#;

#[test]
fn files_build_up_one_run_and_what_breaks_the_schema_is_kept_aside() {
    let desk = Desk::small().imported();
    desk.write("reply.md", REPLY);
    desk.write("none.json", "[]");
    let add = "add-run s.probe reply.md --repo org/alpha --config New --cost 1.5 --root /ci/alpha";
    let added = desk.run(&words(add));
    assert_says(&(added.out + &added.err), &["Added 1 finding on org/alpha to the run new-r1", "set 1 record aside"]);
    assert_says(&desk.run(&words(add)).err, &["already has the findings of reply.md"]);
    desk.ok(&words("add-run s.probe none.json --repo org/beta --config New --cost 0.25"));

    desk.table("runs", &[]).has(json!({"run_id": "new-r1"}), json!({"config": "New", "findings": 1}));
    desk.stored("runs").has(json!({"run_id": "new-r1"}), json!({"cost_usd": 1.75}));
    desk.stored("coverage")
        .has(json!({"run_id": "new-r1", "repo": "org/beta"}), json!({"scored": false, "cost_usd": 0.25}));
    let findings = desk.stored("findings");
    findings.has(
        json!({"run_id": "new-r1"}),
        json!({"file": "src/parse.py", "line_end": 12, "reported_category": "style"}),
    );
    assert!(findings.row(json!({"run_id": "new-r1"}))["category"].is_null());
    assert_says(desk.stored("rejects").column("record")[0], &["Backwards."]);
    desk.ok(&words("verify s.probe"));
}

#[test]
fn more_findings_unscore_a_run_and_a_cost_with_a_gap_is_unknown() {
    let desk = Desk::small().imported();
    desk.write("reply.md", REPLY);
    desk.ok(&words("add-run s.probe reply.md --repo org/alpha --config B"));
    let coverage = desk.stored("coverage");
    coverage.has(json!({"run_id": "b1", "repo": "org/alpha"}), json!({"scored": false}));
    coverage.has(json!({"run_id": "b1", "repo": "org/beta"}), json!({"scored": true}));
    coverage.has(json!({"run_id": "b1", "repo": "org/alpha"}), json!({"cost_usd": null}));
    assert!(desk.stored("runs").row(json!({"run_id": "b1"}))["cost_usd"].is_null());
}

#[test]
fn a_file_that_cannot_be_added_changes_nothing() {
    let desk = Desk::small().imported();
    desk.write("reply.md", REPLY);
    desk.write("prose.md", "I ran out of time.");
    desk.write("broken.json", r#"[{"file": "a.py", "line_start": -4, "description": "x"}]"#);
    let digest = desk.digest("s.probe");
    for (code, flags, cause) in [
        (1, "prose.md --repo org/alpha --config N", "prose.md"),
        (1, "broken.json --repo org/alpha --config N", "none of its 1 record can be used"),
        (1, "absent.json --repo org/alpha --config N", "cannot read absent.json"),
        (2, "reply.md --repo alpha --config N", "no repository \"alpha\"; it has org/alpha"),
        (2, "reply.md --repo org/alpha --config human", "stands for the reference set"),
        (2, "reply.md --repo org/alpha --config A --model model-z", "the model of A is \"model-a\""),
        (2, "reply.md --repo org/alpha --config N --cost=-1", "not below 0"),
    ] {
        assert_says(&desk.fails(code, &words(&format!("add-run s.probe {flags}"))), &[cause]);
    }
    assert_eq!(desk.digest("s.probe"), digest);
    assert_says(&Desk::example("paper").fails(1, &words("remove s.probe --config A")), &["published study"]);
}

#[test]
fn a_study_taken_apart_and_combined_again_has_its_scores() {
    let desk = Desk::small().imported();
    let scores = |study: &str| {
        let mut rows = desk.table_of(study, "by-repo", &[]).0;
        rows.sort_by_key(ToString::to_string);
        rows
    };
    let whole = scores("s.probe");
    desk.ok(&words("copy s.probe -o part.probe"));
    assert_says(&desk.ok(&words("remove s.probe --config B --dry-run")), &["would remove 1 run, 2 findings"]);
    assert_eq!(scores("s.probe"), whole);
    desk.ok(&words("remove s.probe --config B"));
    desk.ok(&words("remove s.probe --run a1 --repo org/beta"));
    desk.stored("runs").has(json!({"run_id": "a1"}), json!({"cost_usd": 3}));
    assert_ne!(scores("s.probe"), whole);

    assert_says(&desk.ok(&words("combine s.probe part.probe")), &["Added 2 runs with 3 findings"]);
    assert_eq!(scores("s.probe"), whole);
    desk.stored("runs").has(json!({"run_id": "a1"}), json!({"cost_usd": 4}));
    assert_says(&desk.ok(&words("combine s.probe part.probe")), &["Added 0 runs"]);
    desk.ok(&words("verify s.probe"));
}

#[test]
fn combine_gives_clashing_ids_new_ones_and_refuses_what_does_not_belong() {
    let (desk, other) = (Desk::small().imported(), Desk::small().imported());
    let combine = ["combine", "s.probe", other.path("s.probe").to_str().unwrap()].map(str::to_owned);
    let combine = combine.each_ref().map(String::as_str);
    other.ok(&words("rename s.probe --config B Twin"));
    desk.ok(&combine);
    let scores = desk.table("leaderboard", &[]);
    scores
        .has(json!({"config": "Twin"}), json!({"recall": scores.row(json!({"config": "B"}))["recall"], "findings": 2}));

    let digest = desk.digest("s.probe");
    for (file, from, to, cause) in [
        ("in/findings.csv", "It is odd.", "It is even.", "with different findings"),
        ("in/runs.csv", "model-a", "model-z", "the model of A is \"model-a\""),
        ("in/bugs.csv", "Leaks a file.", "Leaks a socket.", "the bug \"003\" has another description"),
    ] {
        other.replace(file, from, to);
        other.ok(&words("import in -o s.probe --force"));
        assert_says(&desk.run(&combine).err, &[cause]);
    }
    other.sql("s.probe", "UPDATE matches_text SET reasoning = 'Forged.'");
    assert_says(&desk.fails(1, &combine), &["changed outside the workbench"]);
    assert_eq!(desk.digest("s.probe"), digest);
}

#[test]
fn renaming_and_removing_reach_every_table() {
    let desk = Desk::small().imported();
    for change in ["--repo org/alpha org/gamma", "--run a1 first", "--config A Z"] {
        desk.ok(&words(&format!("rename s.probe {change}")));
    }
    desk.table("leaderboard", &[]).has(json!({"config": "Z"}), json!({"recall": 0.375, "runs": 2}));
    assert_says(&desk.fails(2, &words("rename s.probe --run first a2")), &["already has a run \"a2\""]);
    assert_says(&desk.fails(2, &words("rename s.probe --config C B")), &["the harness of B is \"full\""]);
    desk.write("none.json", "[]");
    desk.ok(&words("add-run s.probe none.json --repo org/beta --config Again"));
    desk.ok(&words("rename s.probe --config Again B"));
    desk.stored("runs").has(json!({"run_id": "again-r1"}), json!({"config": "B", "repeat": 2}));

    desk.ok(&words("remove s.probe --repo org/gamma"));
    desk.stored("runs").has(json!({"run_id": "first"}), json!({"cost_usd": 1}));
    assert_eq!(desk.stored("bugs").column("bug_id"), ["005"]);
    assert!(
        !desk.bytes("s.probe").windows(14).any(|bytes| bytes == b"Drops the last"),
        "removed text lingers in the file"
    );
    desk.ok(&words("verify s.probe"));
}

#[test]
fn a_change_does_not_seal_an_outsiders_edit() {
    let desk = Desk::small().imported();
    desk.sql("s.probe", "UPDATE matches_text SET reasoning = 'Forged.'");
    assert_says(
        &desk.fails(1, &words("overrule s.probe f03 001 match --reason Same.")),
        &["changed outside the workbench"],
    );
    desk.ok(&words("exclude s.probe 001 --reason Intended."));
    assert_says(&desk.fails(1, &words("verify s.probe")), &["changed after it was written, in: matches"]);
}

#[test]
fn a_study_of_format_1_is_migrated_by_its_first_change() {
    let (old, new) = (Desk::empty(), Desk::small().imported());
    old.write("s.probe", std::fs::read(fixture("format-1.probe")).unwrap());
    for desk in [&old, &new] {
        desk.ok(&words("exclude s.probe 001 --reason Intended."));
    }
    assert_eq!(old.digest("s.probe"), new.digest("s.probe"));
}
