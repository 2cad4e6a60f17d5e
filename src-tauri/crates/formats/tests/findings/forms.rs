use probe_formats::findings;
use serde_json::{Value, json};

use crate::{OPTIONS, assert_fails, assert_warns, column, read, read_as};

fn records() -> Value {
    json!([
        {"file": "src/sum.py", "line_start": 4, "line_end": 6, "title": "Drops the last entry",
         "description": "It stops at \"n - 1\", one early.", "code_snippet": "```py\nfor i in range(n - 1):\n```"},
        {"file": "src/día.py", "line_start": 0, "line_end": 0, "title": "No lock",
         "description": "Two writers race.", "code_snippet": "save([{}])"},
    ])
}

const CSV: &str = "File,Line start,lineEnd,title,description,code_snippet
src/sum.py,4,6,Drops the last entry,\"It stops at \"\"n - 1\"\", one early.\",\"```py\nfor i in range(n - 1):\n```\"
.\\src\\día.py,0,0,No lock,Two writers race.,save([{}])
";

fn forms() -> Vec<String> {
    let records = records();
    vec![
        format!("{records:#}"),
        json!({"summary": "Two bugs.", "findings": records}).to_string(),
        json!({"defects_found": records, "files_read": ["src/sum.py"]}).to_string(),
        format!("{}\r\n\r\n{}\r\n", records[0], records[1]),
        format!("I read [both] files.\n\n```json\n{records:#}\n```\n\nThat is all."),
        CSV.to_owned(),
        CSV.replace(",\"", "\t\"").replace(",", "\t").replace("\t one", ", one"),
    ]
}

#[test]
fn every_form_gives_the_same_rows_whatever_its_name() {
    for text in forms() {
        for name in ["output", "output.json", "output.csv", "output.sarif"] {
            let findings = read_as(name, &text);
            assert_eq!(json!(findings.rows), records(), "{name}: {text}");
            assert_eq!((findings.rejects, findings.warnings), (vec![], vec![]), "{name}: {text}");
        }
    }
}

#[test]
fn encodings_are_decoded() {
    for text in forms() {
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(json!(read_as("output", utf16).rows), records());
        assert_eq!(json!(read(format!("\u{feff}{text}")).rows), records());
    }
    let findings = read_as("output", b"file,description\nd\xeda.py,Wrong\n");
    assert_eq!(column(&findings, "file"), json!(["día.py"]));
    assert_warns(&findings, &["Windows-1252"]);
}

#[test]
fn an_empty_list_is_a_clean_result() {
    for text in ["[]", " [ ]\n", r#"{"findings": []}"#, "None.\n```json\n[]\n```\nDone.", "None:\n[]", "file,title\n"] {
        assert_eq!(read(text), findings::Findings::default(), "{text}");
    }
}

#[test]
fn what_holds_no_list_is_never_a_clean_result() {
    for (text, cause) in [
        ("", "empty"),
        (" \n", "empty"),
        ("I found no bugs.", "no list"),
        ("It returns:\n```\n[]\n```\nwhich is wrong.", "no list"),
        ("It returns:\n```python\n[]\n```", "no list"),
        ("| file | title |\n|---|---|\n| a.py | Wrong |\n", "no list"),
        (r#"The form is {"findings": []}, but I ran out of time."#, "no list"),
        ("null", "no list"),
        ("{}", "no list"),
        ("[1, 2]", "no list"),
        (r#"{"findings": null}"#, "no list"),
        (r#"{"errors": []}"#, "no list"),
        (r#"{"title": "Not Found", "status": 404}"#, "no list"),
        (r#"{"findings": [], "error": "rate limit"}"#, "rate limit"),
        (r#"{"sure": [{"title": "A"}], "unsure": [{"title": "B"}]}"#, "put them under"),
        ("file,line_start\na.py,1\n", "no column description or title"),
        ("title,Title,file\na,b,c\n", "title appears twice"),
    ] {
        assert_fails("output", text, cause);
    }
    assert_fails("output.json.gz", b"\x1f\x8b\x08\x00", "compressed");
}

#[test]
fn json_that_is_cut_anywhere_is_an_error() {
    let records = records();
    let reply = format!("Here they are.\n```json\n{records:#}");
    for text in [format!("{records:#}"), json!({"findings": records}).to_string(), reply] {
        for end in (0..text.len()).filter(|&end| text.is_char_boundary(end)) {
            assert!(findings::read(&text.as_bytes()[..end], "output", &OPTIONS).is_err(), "{}", &text[..end]);
        }
    }
}

#[test]
fn lines_that_are_cut_are_an_error() {
    assert_fails("a.jsonl", "{\"title\": \"A\"}\n{\"title\": \"B", "cut off");
    assert_fails("a.jsonl", "{\"title\": \"A\"}\noops\n{\"title\": \"B\"}\n{\"title\"", "cut off");
    assert_fails("a.csv", "file,title,description\na.py,A,Wrong\nb.py,B", "cut off");
    assert_fails("a.csv", "file,title,descr", "cut off");
    assert_fails("a", "file,title\na.py,\"A", "never closed");
}

#[test]
fn a_title_is_enough_in_json_lines() {
    assert_eq!(column(&read("{\"title\": \"A\"}\n{\"title\": \"B\"}\n"), "title"), json!(["A", "B"]));
}

#[test]
fn a_bad_line_spoils_no_other() {
    let findings = read("{\"description\": \"A\"}\n{\"description\": B}\n\n7\n{\"description\": \"C\"}\n");
    assert_eq!(column(&findings, "description"), json!(["A", "C"]));
    let rejects: Vec<_> = findings.rejects.iter().map(|reject| (&*reject.place, &*reject.text)).collect();
    assert_eq!(rejects, [("line 2", "{\"description\": B}"), ("line 4", "7")]);

    let findings = read("file,title\na.py,A\nb.py,\"B\nmore\",extra\n\nfile,title\nc.py,C\n");
    assert_eq!(column(&findings, "title"), json!(["A", "C"]));
    assert_eq!((&*findings.rejects[0].place, &*findings.rejects[0].text), ("line 3", "b.py,\"B\nmore\",extra"));
}

#[test]
fn a_wrapper_speaks_for_its_findings() {
    let list = json!([{"title": "A"}, {"title": "B", "file": "b.py"}]);
    let findings = read(json!({"tool": "hound", "file": "a.py", "findings": list, "dismissed": list}));
    assert_eq!((column(&findings, "file"), findings.tool.as_deref()), (json!(["a.py", "b.py"]), Some("hound")));
    assert_warns(&findings, &["not from \"dismissed\""]);
    assert_eq!(read(json!({"repo": "acme/other", "findings": list})).rejects.len(), 2);
    assert_eq!(read(json!({"bugs": [], "results": list})).rows.len(), 2);
    assert_eq!(column(&read(json!({"title": "C", "file": "c.py", "issues": list})), "title"), json!(["C"]));
}

#[test]
fn parquet_and_workbooks_are_tables_too() {
    for name in ["bugs.parquet", "bugs.xlsx"] {
        let path = format!("{}/../../../tests/fixtures/forms/{name}", env!("CARGO_MANIFEST_DIR"));
        let findings = read_as("output", std::fs::read(path).unwrap());
        assert!(!findings.rejects.is_empty() && findings.rows.is_empty(), "{findings:?}");
        assert!(findings.rejects.iter().all(|reject| reject.reason.contains("not acme/ledger")), "{findings:?}");
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let mut read_something = 0;
    for text in forms().into_iter().chain([crate::sarif::FIXTURE.replace(' ', "")]) {
        for (at, replacement) in (0..text.len()).step_by(2).zip(b"\"`[{}],\n\\\r0~".iter().cycle()) {
            let mut bytes = text.clone().into_bytes();
            bytes[at] = *replacement;
            read_something += usize::from(findings::read(&bytes, "output", &OPTIONS).is_ok());
        }
    }
    assert!(read_something > 500);
}
