use probe_agents::batch::{Endpoint, read_line, request_line};
use probe_agents::{Attempt, FailureKind, Protocol, Provider, Usage, request_body};
use serde_json::{Value, json};

use crate::support::*;

fn read(response: Value, error: Value) -> Attempt {
    let line = json!({"id": "batch_req_1", "custom_id": "k1", "response": response, "error": error});
    let answer = read_line(&format!("\u{feff}{line}\r\n")).unwrap();
    assert_eq!(answer.custom_id, "k1");
    answer.attempt
}

fn response(status: u16, body: Value) -> Value {
    json!({"status_code": status, "request_id": "r1", "body": body})
}

#[test]
fn a_request_line_holds_the_request_that_openai_would_get() {
    for (endpoint, protocol) in
        [(Endpoint::Chat, Protocol::OpenaiChat), (Endpoint::Responses, Protocol::OpenaiResponses)]
    {
        let mut conversation = question();
        conversation.system = "Two\nlines.".to_owned();
        let (line, live) = (request_line("k1", endpoint, &model(), &conversation), sent(protocol, &conversation));
        assert!(!line.contains('\n'));
        let body = request_body(&Provider { protocol, ..Provider::presets().remove(0) }, &model(), &conversation);
        let expected = json!({"custom_id": "k1", "method": "POST", "url": live.path, "body": body});
        assert_eq!(serde_json::from_str::<Value>(&line).unwrap(), expected);
        assert_contains(&read_line(&line).unwrap_err(), "a request, not an answer");
    }
}

#[test]
fn the_body_tells_the_endpoint() {
    let usages = [
        (Protocol::OpenaiChat, json!({"prompt_tokens": 9, "completion_tokens": 2})),
        (Protocol::OpenaiResponses, json!({"input_tokens": 9, "output_tokens": 2})),
    ];
    for (protocol, usage) in usages {
        let mut body = saying(protocol, "yes");
        body["usage"] = usage;
        let attempt = read(response(200, body), Value::Null);
        assert_eq!(attempt.usage, Some(Usage { input: 9, output: 2, ..Usage::default() }));
        let reply = attempt.result.unwrap();
        assert_eq!((reply.text.as_str(), reply.native.unwrap().protocol), ("yes", protocol));
    }
}

#[test]
fn error_lines_are_classified_and_cost_nothing() {
    let coded = |code: &str| json!({"code": code, "message": "It did not run."});
    let cases = [
        (Value::Null, coded("batch_expired"), FailureKind::Transient),
        (Value::Null, coded("batch_cancelled"), FailureKind::Transient),
        (Value::Null, coded("request_timeout"), FailureKind::Transient),
        (Value::Null, coded("invalid_request"), FailureKind::Request),
        (Value::Null, coded("model_not_found"), FailureKind::Fatal),
        (response(400, json!({"error": coded("context_length_exceeded")})), Value::Null, FailureKind::Request),
        (response(500, json!({"error": coded("server_error")})), Value::Null, FailureKind::Transient),
        (
            response(400, Value::Null),
            json!({"error": {"code": 400, "message": "It did not run."}}),
            FailureKind::Request,
        ),
    ];
    for (response, error, kind) in cases {
        let failure = read(response, error).result.unwrap_err();
        assert_eq!((failure.kind, failure.may_be_billed), (kind, false), "{failure}");
        assert_contains(&failure.cause, "It did not run.");
        assert!(!failure.cause.contains("200"));
    }
    assert_refused(read(response(400, json!({"error": coded("cyber_policy")})), Value::Null), "cyber_policy");
}

#[test]
fn other_lines_name_their_fault() {
    let cases = [
        ("{\"custom_id\": \"k1\", \"resp", "not JSON"),
        ("[1]", "no custom_id"),
        (r#"{"custom_id": "k1"}"#, "neither a response nor an error"),
        (r#"{"custom_id": "k1", "response": {"status_code": 200}}"#, "no body"),
        (r#"{"custom_id": "k1", "response": {"status_code": 65736, "body": {}}}"#, "status_code"),
    ];
    for (line, words) in cases {
        assert_contains(&read_line(line).unwrap_err(), words);
    }
}
