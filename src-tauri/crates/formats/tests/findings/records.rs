use serde_json::json;

use crate::{assert_warns, column, read};

#[test]
fn cells_are_typed_as_import_types_them() {
    let findings = read(
        r#"[{"Finding ID": 12345678901234567890123, "run_id": "r", "repo": "https://github.com/Acme/Ledger.git",
             "file": " a.py ", "line_start": "12.0", "line_end": NaN, "description": " kept to the letter ",
             "severity": "HIGH", "confidence": "N/A", "suggested_fix": null, "cwe": [190], "note": ""}]"#,
    );
    let row = json!({
        "source_id": "12345678901234567890123", "file": "a.py", "line_start": 12, "line_end": 12,
        "description": " kept to the letter ", "severity": "high", "confidence": null, "suggested_fix": null,
        "cwe": [190],
    });
    assert_eq!(json!(findings.rows), json!([row]));
}

#[test]
fn a_finder_keeps_its_own_ids() {
    let findings = read(json!([
        {"id": 7, "title": "A"},
        {"finding_id": "", "ID": "007", "title": "B"},
        {"finding_id": "run/3", "source_id": "x", "title": "C"},
    ]));
    assert_eq!(column(&findings, "source_id"), json!(["7", "007", "x"]));
    assert_eq!(column(&findings, "source_finding_id"), json!([null, null, "run/3"]));
}

#[test]
fn a_record_that_breaks_the_schema_is_set_aside_whole() {
    for (record, reason) in [
        (r#"{"title": "A", "line_start": 9, "line_end": 3}"#, "reversed"),
        (r#"{"title": "A", "line_start": 9, "line_end": 0}"#, "reversed"),
        (r#"{"title": "A", "line_start": -1}"#, "line_start: \"-1\" is below 0"),
        (r#"{"title": "A", "line_start": "4-6"}"#, "not a number"),
        (r#"{"title": "A", "line_start": 1e99}"#, "is above"),
        (r#"{"title": " ", "description": null, "file": "a.py"}"#, "no description and no title"),
        (r#"{"title": "A", "file": ["a.py", "b.py"]}"#, "file: "),
        (r#"{"title": "A", "Title": "B"}"#, "title appears twice"),
        (r#"{"title": "\ud83d"}"#, "title: it is not valid JSON"),
        (r#"{"title": "A", "repo": "fork/ledger"}"#, "\"fork/ledger\", not acme/ledger"),
        (r#""a sentence""#, "not an object"),
    ] {
        let findings = read(format!(r#"[{{"title": "Before", "repo": "ledger"}}, {record}, {{"title": "After"}}]"#));
        assert_eq!(column(&findings, "title"), json!(["Before", "After"]), "{record}");
        let [reject] = &findings.rejects[..] else { panic!("{record}") };
        assert_eq!((&*reject.place, &*reject.text), ("record 2", record));
        assert!(reject.reason.contains(reason), "{}", reject.reason);
    }
}

#[test]
fn what_would_change_a_score_unnoticed_is_told() {
    let findings = read("run_id,path,line,title\na,x.py,1,A\nb,y.py,2,B\n");
    assert_warns(&findings, &["no file, and \"path\"", "no line_start, and \"line\"", "runs \"a\" and \"b\""]);
    assert_eq!(column(&findings, "line"), json!(["1", "2"]));
}
