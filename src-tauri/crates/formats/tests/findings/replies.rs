use serde_json::{Value, json};

use crate::{assert_fails, assert_warns, column, read};

fn finding(title: &str) -> Value {
    json!({"file": "a.py", "line_start": 3, "title": title, "code_snippet": "```json\n[{\"title\": \"inner\"}]\n```"})
}

fn fenced(value: Value) -> String {
    format!("```json\n{value:#}\n```\n")
}

#[test]
fn a_list_is_found_however_it_is_set_off() {
    let (one, other) = (finding("A"), finding("B"));
    let list = json!([one, other]);
    for reply in [
        format!("Found:\n```\n{list:#}\n```"),
        format!("Found:\r\n  ````JSON title=\"out\"\r\n{list}\r\n  ````\r\n"),
        format!("Found:\n~~~jsonc\n// The list.\n{list:#}\n~~~"),
        format!("Found: ```json {list}``` and no more."),
        format!("Found: ```json\n{list}```"),
        format!("Found:\n```javascript\n{list:#}\n```"),
        format!("Found:\n````markdown\n```json\n{list:#}\n```\n````"),
        format!("Found:\n```jsonl\n{one}\n{other}\n```"),
        format!("I put them in a ```json block, as `[{{\"title\": …}}]`.\n{}", fenced(list.clone())),
        format!("[Audit] My findings are {list} and no more."),
        format!("{list:#}\n\nI hope this helps."),
        format!("Title, file\n\n{}", fenced(json!({"findings": list}))),
        format!("| file | title |\n|---|---|\n| a.py | A |\n\n{}", fenced(list.clone())),
        format!("See:\n```python\nrows = [{one}]\nx = {{'title': t, 'file': f}}\n```\n{}", fenced(list.clone())),
    ] {
        let findings = read(&reply);
        assert_eq!(column(&findings, "title"), json!(["A", "B"]), "{reply}");
        assert_eq!(findings.rows[0]["code_snippet"], one["code_snippet"]);
        assert_eq!((findings.rejects, findings.warnings), (vec![], vec![]), "{reply}");
    }
}

#[test]
fn several_lists_lose_nothing_and_double_nothing() {
    let mut reworded = finding("B");
    reworded["description"] = "Now with the cause.".into();
    let draft = fenced(json!([finding("A"), finding("B"), finding("C")]));
    let findings = read(format!("Draft:\n{draft}Final:\n{}", fenced(json!([finding("A"), reworded, finding("D")]))));
    assert_eq!(column(&findings, "title"), json!(["C", "A", "B", "D"]));
    assert_eq!(findings.rows[2]["description"], "Now with the cause.");
    assert_eq!(findings.rejects.len(), 1);
    assert_eq!(findings.rejects[0].place, "record 2 of the list at line 3");
    assert!(findings.rejects[0].reason.contains("given anew in record 2 of the list at line 26"));
    assert_warns(&findings, &["line 3 and line 26 were read as one", "1 finding given again"]);
}

#[test]
fn repeats_within_one_list_are_the_finder_s_own() {
    assert_eq!(read(fenced(json!([finding("A"), finding("A")]))).rows.len(), 2);
}

#[test]
fn quoted_data_is_not_a_finding() {
    let manifest = fenced(json!({"name": "ledger", "description": "Keeps books"}));
    let findings = read(format!("Its manifest:\n{manifest}{}{}", fenced(json!([finding("A")])), fenced(json!([1]))));
    assert_eq!(column(&findings, "title"), json!(["A"]));
    assert_warns(&findings, &["line 3 and line 19 was not read"]);
    assert_fails("reply", format!("Its manifest:\n{manifest}"), "no list");
    assert_fails("reply", fenced(json!([{"message": "Wrong"}])) + &fenced(json!([])), "may be findings");
}

#[test]
fn a_broken_list_is_an_error_even_beside_a_good_one() {
    let good = fenced(json!([finding("A")]));
    for (rest, cause) in [
        ("```json\n[{\"title\": \"B\"},]\n```", "not valid JSON"),
        ("```json\n[{'title': 'B'}]\n```", "not valid JSON"),
        ("```json\n[{\"file\": \"a.py\", \"title\": \"two\nlines\"}]\n```", "not valid JSON"),
        ("```json\n[{\"title\": \"B\"},\n```", "not valid JSON"),
        ("```json\n[{\"title\": \"B", "cut off"),
        ("```json\n{\"title\": \"B\", \"file\": \"a.py\"}\n", "never closed"),
        ("```json\n", "never closed"),
    ] {
        assert_fails("reply", format!("First:\n{good}More:\n{rest}"), cause);
    }
}

#[test]
fn a_whole_list_needs_no_closing_fence() {
    let findings = read(format!("Found:\n```json\n{}", json!([finding("A")])));
    assert_eq!(findings.rows.len(), 1);
    assert_warns(&findings, &["never closed"]);
}
