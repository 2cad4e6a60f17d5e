use serde_json::json;

use crate::support::{Desk, assert_says};

const BUGS: (&str, &str) = ("bugs.csv", "bug_id,repo,description\nb1,r,One\nb2,s,Two\n");
const FINDINGS: (&str, &str) = ("findings.csv", "finding_id,run_id,repo,description\nf1,x,r,Uno\n");
const IMPORT: &[&str] = &["import", "in", "-o", "s.probe"];

#[test]
fn export_and_import_lose_nothing_in_any_format() {
    for desk in [Desk::small().imported(), Desk::example("paper")] {
        desk.ok(&["export", "s.probe", "-o", "first"]);
        for format in ["csv", "jsonl", "parquet"] {
            desk.ok(&["export", "s.probe", "-o", "via", "--format", format, "--force"]);
            assert_eq!(desk.run(&["import", "via", "-o", "again.probe", "--force"]).err, "");
            desk.ok(&["export", "again.probe", "-o", "second", "--force"]);
            for file in desk.names_in("first").iter().filter(|name| name.contains('.')) {
                assert_eq!(
                    desk.text(&format!("second/{file}")),
                    desk.text(&format!("first/{file}")),
                    "{file} through {format}"
                );
            }
            assert_eq!(desk.digest("again.probe"), desk.digest("s.probe"));
        }
    }
}

#[test]
fn ids_extra_columns_and_overruled_rows_come_back() {
    let desk = Desk::small().imported();
    desk.ok(&["export", "s.probe", "-o", "out", "--format", "jsonl"]);
    assert_says(
        &desk.text("out/bugs.jsonl"),
        &[r#""bug_id":"002""#, r#""ticket":"007""#, r#""title":"=1+1""#, r#"- 1):\n    emit"#],
    );
    assert_eq!(desk.text("out/matches.jsonl").lines().count(), 12);
    assert_says(&desk.text("out/study.json"), &["\"grant\": 7"]);

    desk.ok(&["export", "s.probe", "-o", "sheets"]);
    assert_says(&desk.text("sheets/bugs.csv"), &[",'=1+1,"]);
}

#[test]
fn every_problem_is_named_at_once_and_nothing_is_written() {
    let desk = Desk::with(&[
        (
            "bugs.csv",
            "bug_id,repo,description,line_start,line_end\nb1,r,\"Two\nlines\",9,3\nb1,r,Again,,\nb2,s,Fine,x,\n",
        ),
        ("findings.csv", "finding_id,run_id,repo\nf1,x,r\n"),
        ("matches.csv", "finding_id,bug_id,verdict\nf1,b9,match\nf1,b2,match\nf1,b1,maybe\n"),
    ]);
    assert_says(
        &desk.fails(1, IMPORT),
        &[
            "7 problems",
            "bugs.csv, row 2, column line_end: the line range is reversed",
            "bugs.csv, row 3 (line 4), column bug_id: \"b1\" is repeated: it first appears in row 2",
            "bugs.csv, row 4 (line 5), column line_start: \"x\" is not a number",
            "findings.csv, row 1, column description: this required column is missing",
            "matches.csv, row 2, column bug_id: unknown id \"b9\"",
            "matches.csv, row 3, column bug_id: the pair crosses repositories",
            "matches.csv, row 4, column verdict: \"maybe\" is not one of",
        ],
    );
    assert_eq!(desk.names_in(""), ["in"]);
}

#[test]
fn a_study_is_replaced_only_by_force_and_only_by_a_whole_one() {
    let desk = Desk::small().imported();
    let before = desk.bytes("s.probe");
    assert_says(&desk.fails(1, IMPORT), &["already exists", "--force"]);
    desk.replace("in/commits.csv", "org/beta,2", "org/gamma,2");
    assert_says(&desk.fails(1, &[IMPORT, &["--force"]].concat()), &["commits.csv, row 7, column repo", "repos.csv"]);
    assert_says(&desk.fails(1, &["export", "s.probe", "-o", "in"]), &["already holds", "--force"]);
    assert_says(&desk.fails(1, &["table", "s.probe", "runs", "--format", "csv", "-o", "s.probe"]), &["it is a study"]);
    assert!(desk.bytes("s.probe") == before);
}

#[test]
fn absent_tables_have_the_contracts_defaults() {
    let desk = Desk::with(&[BUGS, FINDINGS]).imported();
    assert_says(&desk.run(&["table", "s.probe", "leaderboard"]).err, &["none is scored yet"]);

    desk.write("in/matches.csv", "finding_id,bug_id\nf1,b1\n");
    let desk = desk.imported();
    desk.table("leaderboard", &[]).has(json!({"config": "x"}), json!({"repos": 2, "recall": 0.5, "precision": 1}));
    desk.ok(&["export", "s.probe", "-o", "out"]);
    assert_says(&desk.text("out/coverage.csv"), &["x,s,true,false"]);
    assert_eq!(desk.text("out/taxonomy.csv").lines().count(), 35);
}

#[test]
fn a_folder_that_would_mislead_is_refused_or_warned_of() {
    for (files, cause) in [
        (vec![FINDINGS], "bugs: the table is missing"),
        (vec![BUGS, ("bugs.json", "[]")], "keep one of them"),
        (vec![BUGS, FINDINGS, ("matches.csv.gz", "")], "cannot be read"),
        (vec![BUGS, FINDINGS, ("matches.csv", "")], "the file is empty"),
        (vec![BUGS, ("runs.csv", "run_id\nhuman\n")], "stands for the reference set"),
        (vec![BUGS, ("study.json", r#"{"origin": "guessed"}"#)], "key origin"),
        (
            vec![("bugs.csv", "bug_id,repo,description\nb1,r,\"Open\nb2,r,Two\n")],
            "line 2: a quote opens a cell and is never closed",
        ),
        (vec![("bugs.csv", "bug_id,repo,description\nb1,r,One, and more\n")], "row 2: it has 4 cells"),
        (vec![("bugs.csv", "bug_id,repo,description,fix_time\nb1,r,One,03/04/2025\n")], "day or month first"),
        (vec![BUGS, ("coverage.parquet/part-0.parquet", "")], "write the table as one file"),
        (vec![("bugs.json", r#"{"bug_id": {"0": "b1"}, "repo": {"0": "r"}}"#)], "orient=\"records\""),
        (vec![("bugs.parquet", "PAR1 not really")], "bugs.parquet"),
    ] {
        assert_says(&Desk::with(&files).fails(1, IMPORT), &[cause]);
    }
    for (file, warning) in [
        (("match.csv", "finding_id,bug_id\n"), "match.csv: not read"),
        (
            ("matches.csv", "finding_id,bug_id,is_match\nf1,b1,false\n"),
            "no column verdict, and \"is_match\" was not read as one",
        ),
        (("matches.csv", "finding_id,bug_id,verdict\nf1,b1,NaN\n"), "an empty verdict means match"),
        (("runs.csv", "run_id\nx\nTotal\n"), "remove its row if it is a summary"),
        (("repos.csv", "repo\nr\ns\nS\n"), "differ only in case"),
        (("taxonomy.tsv", "category\tdefinition\na\t\"Opens\nb\tis 5\"\n"), "looks like further rows"),
    ] {
        let outcome = Desk::with(&[BUGS, FINDINGS, file]).run(IMPORT);
        assert_eq!(outcome.code, 0);
        assert_says(&outcome.err, &[warning]);
    }
}

#[test]
fn export_removes_no_file_that_it_did_not_write() {
    let desk = Desk::small().imported();
    desk.write("out/results/mine.csv", "x\n");
    desk.ok(&["export", "s.probe", "-o", "out", "--force"]);
    desk.write("out/findings.txt", "notes");
    assert_says(
        &desk.fails(1, &["export", "s.probe", "-o", "out", "--force", "--format", "jsonl"]),
        &["findings.txt, which no export wrote"],
    );
    assert_says(
        &desk.fails(1, &["export", "s.probe", "-o", "in", "--force", "--format", "jsonl"]),
        &["which no export wrote"],
    );
    assert_eq!([desk.text("out/results/mine.csv"), desk.text("out/findings.txt")], ["x\n", "notes"]);
}
