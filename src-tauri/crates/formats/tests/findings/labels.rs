use probe_formats::findings::{Label, read_labels};

fn labels(text: &str) -> Result<Vec<Label>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pairs");
    std::fs::write(&path, text).unwrap();
    read_labels(&path).map_err(|error| error.to_string())
}

#[test]
fn labels_are_read_in_any_form_and_counted_once() {
    let label = |bug: &str, is_match| Label { finding_id: "007".to_owned(), bug_id: bug.to_owned(), is_match };
    for text in [
        "finding_id,bug_id,verdict\n007,1,match\n007,2,No match\n007,1,match\n",
        "Note\tFinding ID\tBug ID\tLabel\nsure\t007\t1\tyes\n\t007\t2\t0\n",
        r#"[{"finding_id": "007", "bug_id": 1, "match": true}, {"finding_id": "007", "bug_id": 2.0, "match": false}]"#,
        "{\"finding_id\": \"007\", \"bug_id\": 1, \"label\":1}\n{\"finding_id\": \"007\", \"bug_id\": 2, \"label\":0}",
    ] {
        assert_eq!(labels(text), Ok(vec![label("1", true), label("2", false)]), "{text}");
    }
}

#[test]
fn what_is_not_a_plain_label_is_an_error() {
    for (text, cause) in [
        ("finding_id,bug_id,match\nf,b,1\ng,b,1\nf,b,0\n", "row 4 contradicts row 2"),
        ("finding_id,bug_id,verdict\nf,b,failed\n", "row 2: verdict: \"failed\""),
        ("finding_id,bug_id,verdict\nf,b,\n", "no label"),
        ("finding_id,bug_id,verdict\nf,,match\n", "bug_id: it is empty"),
        ("finding_id,bug_id,verdict,label\nf,b,match,no\n", "verdict and label disagree"),
        ("finding_id,bug_id\nf,b\n", "needs the columns"),
        ("finding_id,bug_id,verdict\nf,b\n", "row 2"),
        ("finding_id,bug_id,verdict\n", "no labelled pair"),
        ("", "no labelled pair"),
    ] {
        let error = labels(text).unwrap_err();
        assert!(error.contains("pairs: ") && error.contains(cause), "{error}");
    }
    assert!(read_labels("no-such-file.csv".as_ref()).unwrap_err().to_string().contains("cannot be read"));
}
