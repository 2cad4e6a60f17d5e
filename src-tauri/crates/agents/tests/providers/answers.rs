use probe_agents::parse_answer;

use crate::schemas::{Bug, Place, Report, Severity, Tree};
use crate::support::*;

const YES: &str = r#"{"reason": "a } in <think> and ```", "same": true, "confidence": 4}"#;
const NO: &str = r#"{"reason": "no", "same": false, "confidence": 1}"#;

#[test]
fn the_answer_is_found_among_prose_fences_and_thoughts() {
    let replies = [
        YES.to_owned(),
        format!("\u{feff}\n {YES} \n"),
        format!("```json\n{YES}\n```"),
        format!("In é `if (a[0] < b) {{ x[\"k\"] }}` and {{\"path\": 1}}, so:\n```\n{YES}\n```\nDone [1]."),
        format!("The line `parts = [\"a\", ` lacks its end, and `{{\"` too.\n\n{YES}"),
        format!("<think>Perhaps {NO}</think>{YES}"),
        format!("Perhaps {NO}, or {{\"same\": </think>\n{YES}"),
        format!("{YES}\nAgain:\n{}", YES.replace(": ", ":")),
        format!("{}\n{YES}", verdict_schema()),
        YES.replace("4}", "4.0, \"extra\": null}"),
    ];
    for reply in replies {
        let expected = Verdict { reason: "a } in <think> and ```".to_owned(), same: true, confidence: 4 };
        assert_eq!(parse_answer(&reply), Ok(expected), "{reply}");
    }
}

#[test]
fn nothing_is_guessed() {
    let cases = [
        (String::new(), "no JSON"),
        ("They are not the same.".to_owned(), "no JSON"),
        (format!("<think>Perhaps {NO}"), "no JSON"),
        (format!("{YES} or {NO}"), "more than one answer"),
        (format!("{NO}\nCorrection: {{\"reason\": \"yes\", \"same\": tr"), "more than one answer"),
        (format!("{{\"same\": \"maybe\"}} {NO}"), "more than one answer"),
        (format!("{{\"drafts\": [{NO}, "), "not valid JSON"),
        (format!("{{\"drafts\": [oops,\n{NO}\n]}}"), "not valid JSON"),
        (format!("{{\"answer\": {NO}}}"), "none of the expected fields: reason, same, confidence"),
        (format!("[{YES}, {NO}]"), "expected object"),
        (r#"["why", true, 3]"#.to_owned(), "expected object"),
        (NO.replace('}', ", \"same\": true}"), "`same` is given twice"),
        (NO.replace("false", "\"false\""), "at `same`: expected boolean"),
        (NO.replace("\"same\": false,", ""), "missing field `same`"),
        (NO.replace('1', "6"), "at `confidence`: it has to be at most 5, not 6"),
        (NO.replace('1', "1.5"), "at `confidence`: expected integer"),
        ("[".repeat(100_000), "not valid JSON"),
    ];
    for (reply, words) in cases {
        assert_contains(&parse_answer::<Verdict>(&reply).expect_err(&reply), words);
    }
}

#[test]
fn enum_capitals_are_forgiven_at_any_depth_and_text_is_left_alone() {
    let reply = r#"{"bugs": [{"title": "high", "severity": "Very_LOW", "format": {"kind": "LINE", "line": 3}}]}"#;
    let bug =
        Bug { title: "high".to_owned(), severity: Some(Severity::VeryLow), format: Some(Place::Line { line: 3 }) };
    assert_eq!(parse_answer(reply), Ok(Report { bugs: vec![bug] }));
    let tree: Tree =
        parse_answer(r#"{"severity": "high", "children": [{"severity": "HIGH", "children": []}]}"#).unwrap();
    assert_eq!(tree.children[0].severity, Severity::High);
    assert_eq!(parse_answer::<Verdict>(&NO.replace("\"no\"", "\"High\"")).unwrap().reason, "High");
}

#[test]
fn a_complaint_names_the_path() {
    let second = |bug: &str| format!(r#"{{"bugs": [{{"title": "a", "severity": null}}, {bug}]}}"#);
    let cases = [
        (
            second(r#"{"title": "b", "severity": "grave"}"#),
            r#"`bugs[1].severity`: "grave" is not one of ["high","very_low"]"#,
        ),
        (
            second(r#"{"title": "b", "format": {"kind": "line", "line": -1}}"#),
            "`bugs[1].format.line`: it has to be at least 0",
        ),
        (second(r#"{"title": "far too long a title"}"#), "`bugs[1].title`: its length has to be at most 12"),
        (second(r#"{"title": "B"}"#), "`bugs[1].title`: \"B\" does not match"),
        (second("{}"), "`bugs[1]`: missing field `title`"),
        (r#"{"bugs": []}"#.to_owned(), "`bugs`: the number of items has to be at least 1"),
    ];
    for (reply, words) in cases {
        assert_contains(&parse_answer::<Report>(&reply).unwrap_err(), words);
    }
}

#[test]
fn a_list_is_found_beside_other_brackets() {
    let fenced = "```json\n[{\"title\": \"a\"}]\n```";
    assert_eq!(parse_answer::<Vec<Bug>>(&format!("See line [12].\n{fenced}")).unwrap()[0].title, "a");
    assert_contains(&parse_answer::<Vec<Bug>>(&format!("[] or\n{fenced}")).unwrap_err(), "more than one answer");
}
