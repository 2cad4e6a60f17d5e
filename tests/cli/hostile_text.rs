//! Whatever a study's text holds is shown and exported as text.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Desk, assert_says, words};

const HOSTILE: &str = "=cmd|../../../escaped<script>x</script>\\write18{y}\u{1b}]0;z\u{7}";

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn no_output_acts_on_it_and_no_file_leaves_its_folder() {
    let (desk, text) = (Desk::empty(), HOSTILE);
    let record = json!({"repo": text, "file": text, "line_start": 1, "title": text, "description": text, "category": text, "trigger": text, "severity": text});
    let with = |cells: serde_json::Value| {
        json!(
            record
                .as_object()
                .unwrap()
                .clone()
                .into_iter()
                .chain(cells.as_object().unwrap().clone())
                .collect::<serde_json::Map<_, _>>()
        )
    };
    let runs = [("a", "buggy"), ("b", "fixed")];
    for (table, rows) in [
        ("study", json!({"title": text, "description": text, "credit": text})),
        ("bugs", json!([with(json!({"bug_id": text}))])),
        (
            "runs",
            runs.map(
                |(run, tree)| json!({"run_id": format!("{text}{run}"), "config": text, "model": text, "tree": tree}),
            )
            .into(),
        ),
        (
            "findings",
            runs.map(|(run, _)| with(json!({"finding_id": run, "run_id": format!("{text}{run}"), text: text}))).into(),
        ),
        ("matches", json!([{"finding_id": "a", "bug_id": text, "source": "person", "judge": text, "reasoning": text}])),
        ("repairs", json!([{"bug_id": text, "applied": true, "reason": text}])),
    ] {
        desk.write(&format!("in/{table}.json"), rows.to_string());
    }
    let desk = desk.imported();
    let inputs = files_under(&desk.path(""));

    let tables = probe_api::views::table_names().into_iter().map(|name| format!("table s.probe {name}"));
    for line in tables
        .chain(["verify s.probe", "status s.probe", "table s.probe runs --repo x", "plan s.probe"].map(str::to_owned))
    {
        let said = desk.run(&words(&line));
        assert!(said.code <= 2 && !(said.out + &said.err).contains(['\u{1b}', '\u{7}']), "{line}");
    }
    desk.ok(&words("report s.probe -o a/b/c/report --format svg --permutations 100"));
    desk.ok(&words("export s.probe -o a/b/c/tables"));
    for file in files_under(&desk.path("")).into_iter().filter(|file| !inputs.contains(file)) {
        assert!(file.starts_with(desk.path("a/b/c/report")) || file.starts_with(desk.path("a/b/c/tables")), "{file:?}");
        let content = std::fs::read_to_string(&file).unwrap();
        let active: &[&str] = match file.extension().unwrap().to_str().unwrap() {
            "html" | "svg" => &["<script", "\u{1b}"],
            "md" => &["escaped<script", "\u{1b}"],
            "tex" => &["\\write18", "\u{1b}"],
            "csv" => &["\n=cmd", ",=cmd", "\"=cmd"],
            _ => &[],
        };
        assert!(!active.iter().any(|active| content.contains(active)), "{file:?}: {content}");
    }
    assert_says(&desk.text("a/b/c/report/index.html"), &["&lt;script&gt;x"]);
    desk.ok(&words("import a/b/c/tables -o again.probe"));
    assert_eq!(desk.digest("again.probe"), desk.digest("s.probe"));
}
