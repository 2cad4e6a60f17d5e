use probe_formats::findings::{self, Options};
use serde_json::{Value, json};

use crate::{OPTIONS, assert_fails, assert_warns, column, read};

pub const FIXTURE: &str = include_str!("two-tools.sarif");

fn log(run: Value) -> String {
    json!({"version": "2.1.0", "runs": [run]}).to_string()
}

fn result(artifact: Value, region: Value) -> Value {
    let location = json!({"physicalLocation": {"artifactLocation": artifact, "region": region}});
    json!({"message": {"text": "Wrong."}, "locations": [location]})
}

#[test]
fn references_are_followed_within_each_run() {
    let findings = read(FIXTURE);
    let expected = json!([
        {"file": "lib/c++/a%20b.cc", "line_start": 7, "line_end": 9, "title": "Unchecked index",
         "description": "i may exceed {size}.", "severity": "high", "suggested_fix": "Check the bound.",
         "code_snippet": "rows[i]", "rule": "H1", "source_id": "one"},
        {"file": "main.cc", "line_start": 3, "line_end": 4, "title": "stale-read",
         "description": "Something is wrong with {0}.", "severity": "low", "code_snippet": "use(x);",
         "rule": "H2/cache"},
        {"file": "b.cc", "description": "Prefer {a: {b}} here.", "severity": "low", "rule": "P1"},
        {"file": "t.py", "line_start": 2, "line_end": 2, "description": "An empty {}.", "severity": "medium",
         "rule": "T1"},
        {"description": "No licence.", "severity": "high"},
    ]);
    assert_eq!(json!(findings.rows), expected);
    assert_eq!((findings.tool.as_deref(), findings.rejects.len()), (Some("Hound and Terrier"), 0));
    assert_warns(&findings, &["1 result absent", "2 results marked as suppressed", "1 result of a kind", "an offset"]);
}

#[test]
fn the_user_s_root_outranks_the_log_s() {
    let options = Options { root: Some(r"C:\My Builds"), ..OPTIONS };
    let findings = findings::read(FIXTURE.as_bytes(), "log", &options).unwrap();
    assert_eq!(findings.rows[0]["file"], "17/lib/c++/a%20b.cc");
}

#[test]
fn only_a_base_of_the_sources_stands_for_the_repository() {
    let bases = json!({
        "SRCROOT": {"uri": "file:///home/me/ledger/src/"},
        "SYSROOT": {"uri": "file:///usr/include/"},
        "%SRCROOT%": {"uri": "file:///builds/ledger/ledger/"},
        "HERE": {"uri": "file:///tmp/x/"},
    });
    let ids = bases.as_object().unwrap().keys();
    let results: Vec<Value> = ids.map(|id| result(json!({"uri": "a.h", "uriBaseId": id}), Value::Null)).collect();
    let provenance = json!([{"mappedTo": {"uriBaseId": "HERE"}}]);
    let run = json!({"originalUriBaseIds": bases, "versionControlProvenance": provenance, "results": results});
    assert_eq!(column(&read(log(run)), "file"), json!(["src/a.h", "/usr/include/a.h", "a.h", "a.h"]));
}

#[test]
fn a_bad_result_spoils_no_other() {
    let file = json!({"uri": "a.py"});
    for (bad, reason) in [
        (result(json!({"uri": "a.py", "uriBaseId": "A"}), Value::Null), "in terms of itself"),
        (result(json!({"index": 4}), Value::Null), "artifact 4"),
        (result(file.clone(), json!({"startLine": 5, "endLine": 2})), "reversed"),
        (result(file.clone(), json!({"startLine": -1})), "below 0"),
        (json!({"message": {"id": "lost"}}), "defined nowhere"),
        (json!({"message": {"text": "Wrong."}, "level": "dire"}), "\"dire\""),
        (json!({}), "no description"),
        (json!(3), "not an object"),
    ] {
        let bases = json!({"A": {"uri": "a/", "uriBaseId": "B"}, "B": {"uri": "b/", "uriBaseId": "A"}});
        let results = json!([result(file.clone(), Value::Null), bad]);
        let findings = read(log(json!({"originalUriBaseIds": bases, "results": results})));
        let reject = &findings.rejects[0];
        assert_eq!((findings.rows.len(), &*reject.place, &reject.text), (1, "result 2", &bad.to_string()));
        assert!(reject.reason.contains(reason), "{}", reject.reason);
    }
}

#[test]
fn a_failed_analysis_is_not_a_clean_one() {
    let clean = read(log(json!({"tool": {"driver": {"name": "Hound"}}, "results": []})));
    assert_eq!((clean.rows.len(), clean.tool.as_deref()), (0, Some("Hound")));

    let failed = json!([{"executionSuccessful": false}]);
    for (text, cause) in [
        (log(json!({"results": null})), "run 1 has no list of results"),
        (json!({"version": "2.1.0", "runs": [{"results": []}, {}]}).to_string(), "run 2 has no list of results"),
        (log(json!({"results": [], "invocations": failed})), "the tool failed"),
        (log(json!({"results": [], "externalPropertyFileReferences": {"results": [{}]}})), "other files"),
        (json!({"version": "2.1.0", "runs": null}).to_string(), "no runs"),
        (json!({"version": "2.1.0", "runs": []}).to_string(), "no runs"),
        (json!({"version": "1.0.0", "runs": [{"results": []}]}).to_string(), "only 2.1.0"),
        (FIXTURE[..FIXTURE.len() / 2].to_owned(), "cut off"),
    ] {
        assert_fails("log.sarif", text, cause);
    }
    let partial = read(log(json!({"results": [{"message": {"text": "Wrong."}}], "invocations": failed})));
    assert_warns(&partial, &["may be incomplete"]);
}
