//! What released versions promise: their commands, their columns and their files.

use serde_json::json;

use crate::support::{Desk, SIMULATED, assert_says, fixture};

#[test]
fn released_tables_keep_their_columns() {
    let desk = Desk::empty();
    let session = probe_api::Session::open(SIMULATED.as_ref()).unwrap();
    for line in std::fs::read_to_string(fixture("released-columns.txt")).unwrap().lines() {
        let (name, columns) = line.split_once(": ").unwrap();
        let request =
            probe_api::Request::new(name, &Default::default(), &[("permutations".into(), "100".into())].into());
        let csv = session.table_text(&request, probe_api::TableFormat::Csv, false, &Default::default()).unwrap().text;
        let header: Vec<&str> = csv.lines().next().unwrap().split(',').collect();
        assert!(columns.split(',').all(|column| header.contains(&column)), "{name} has {header:?}");
        assert!(csv.lines().count() > 1, "{name} has no rows in the simulated study");
    }
    assert_says(&desk.ok(&["example"]), &["paper", "simulated"]);
}

#[test]
fn released_commands_keep_their_flags() {
    let desk = Desk::empty();
    for line in std::fs::read_to_string(fixture("released-commands.txt")).unwrap().lines() {
        let (command, flags) = line.split_once(':').unwrap();
        let help = desk.ok(&[command, "--help"]);
        let offered: Vec<&str> = help.split([' ', ',', '\n']).collect();
        assert!(flags.split_whitespace().all(|flag| offered.contains(&flag)), "{line}\n{help}");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says(&desk.ok(&["completions", shell]), &["add-patches", "batch-out"]);
    }
}

#[test]
fn a_study_of_format_1_opens_whole() {
    let desk = Desk::small().imported();
    desk.write("old.probe", std::fs::read(fixture("format-1.probe")).unwrap());
    let before = desk.bytes("old.probe");
    // Verifying reads every record, and holds it against the digest that the file was sealed with.
    assert_eq!(desk.digest("old.probe"), desk.digest("s.probe"));
    desk.table_of("old.probe", "leaderboard", &[]).has(json!({"config": "A"}), json!({"recall": 0.375}));
    assert!(desk.bytes("old.probe") == before);
}

#[test]
fn a_study_of_format_2_opens_whole() {
    let desk = Desk::empty();
    desk.write("s.probe", std::fs::read(fixture("format-2.probe")).unwrap());
    desk.ok(&["verify", "s.probe"]);
    desk.table("leaderboard", &[]).has(json!({"config": "scripted"}), json!({"recall": 1, "precision": 1}));
    assert_says(&desk.ok(&["status", "s.probe"]), &["1 of 1 repositories mined", "1 of 1 passes done"]);
    assert_says(&desk.ok(&["requests", "s.probe", desk.stored("matches").column("request_id")[0]]), &["is_duplicate"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let desk = Desk::small().imported();
    for (words, cause) in [
        ("table s.probe scores", "the tables are leaderboard"),
        ("table s.probe runs --budget 3", "--budget does not apply to runs"),
        ("table s.probe contamination --permutations 1.5", "not a whole number"),
        ("table s.probe compare --a Z", "no configuration \"Z\""),
        ("figure s.probe by-repo -o f.gif", ".svg, .pdf or .png"),
        ("figure s.probe by-repo taxonomy -o f.pdf", "need a folder"),
        ("figure s.probe by-repo -o f.pdf --venue nature", "neurips"),
        ("figure s.probe by-repo -o f.pdf --width 1in", "outside"),
        ("example pilots -o p.probe", "pilot, paper, simulated"),
        ("import in", "--output"),
    ] {
        assert_says(&desk.fails(2, &words.split(' ').collect::<Vec<_>>()), &[cause]);
    }
}

#[test]
fn a_figure_with_no_data_fails_alone() {
    let desk = Desk::small().imported();
    assert_says(
        &desk.fails(1, &["figure", "s.probe", "discovery", "by-repo", "-o", "out", "--format", "svg", "--figure-only"]),
        &["a fit needs 4"],
    );
    assert_eq!(desk.names_in("out"), ["by-repo.svg"]);
}
