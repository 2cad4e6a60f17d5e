//! Past each stated limit, a file is refused with its cause.

use std::fs::File;

use crate::support::{Desk, assert_says, fixture, words};

const IMPORT: &str = "import in -o s.probe --force";

fn bug_with(key: &str, value: &str) -> String {
    format!(r#"{{"bug_id": "b", "repo": "r", "description": "Wrong.", "{key}": {value}}}"#)
}

#[test]
fn what_is_at_a_limit_comes_back_and_what_is_past_it_is_refused() {
    let nested = |depth: usize| bug_with("x", &("[".repeat(depth) + &"]".repeat(depth)));
    let named = |bytes: usize| bug_with("category", &format!("\"{}\"", "x".repeat(bytes)));
    let wide = |columns: usize| {
        (3..columns)
            .map(|column| format!("{}\n", bug_with(&format!("c{column}"), "1").replace("\"b\"", &column.to_string())))
            .collect()
    };
    let cases: [(String, String, &str); 3] = [
        (nested(64), nested(65), "nested 65 deep"),
        (named(10_000), named(10_001), "the limit is 10,000"),
        (wide(2000), wide(2001), "2,000 columns"),
    ];
    for (at, past, cause) in cases {
        let desk = Desk::with(&[("bugs.jsonl", &at)]).imported();
        desk.ok(&words("verify s.probe"));
        desk.write("in/bugs.jsonl", past);
        assert_says(&desk.fails(1, &words(IMPORT)), &[cause]);
    }
}

#[test]
fn small_files_that_would_take_all_memory_are_refused() {
    let long = format!("bug_id,repo,description\nb,r,{}\n", "x".repeat((32 << 20) + 1));
    for (file, bytes, cause) in [
        ("bugs.xlsx", std::fs::read(fixture("forms/far-cell.xlsx")).unwrap(), "the limit is 100,000,000 cells"),
        ("bugs.parquet", std::fs::read(fixture("forms/many-rows.parquet")).unwrap(), "the limit is 100,000,000 cells"),
        ("bugs.json", bug_with("x", &("[".repeat(100_000) + &"]".repeat(100_000))).into(), "recursion limit"),
        ("bugs.csv", long.into(), "the limit is 33,554,432"),
    ] {
        let desk = Desk::empty();
        desk.write(&format!("in/{file}"), bytes);
        assert_says(&desk.fails(1, &words(IMPORT)), &[file, cause]);
    }
}

#[test]
fn no_importer_reads_a_file_of_more_than_4_gib() {
    let desk = Desk::small().imported();
    File::create(desk.path("in/bugs.csv")).unwrap().set_len((4 << 30) + 1).unwrap();
    for line in [
        IMPORT,
        "add-run s.probe in/bugs.csv --repo org/alpha --config Z",
        "calibrate s.probe in/bugs.csv",
        "match s.probe --model m --batch-in in/bugs.csv",
        "run s.probe --save in/bugs.csv",
        "settings --settings in/bugs.csv",
    ] {
        assert_says(&desk.fails(1, &words(line)), &["more than 4 GiB"]);
    }
}
