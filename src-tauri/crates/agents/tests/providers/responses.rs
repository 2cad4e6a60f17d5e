use probe_agents::{Ending, FailureKind, Model, Protocol, Provider, Usage, request_body};
use serde_json::{Value, json};

use crate::support::*;

const RESPONSES: Protocol = Protocol::OpenaiResponses;

fn response(status: &str, output: Value) -> Value {
    json!({"object": "response", "status": status, "error": null, "output": output, "usage": {
        "input_tokens": 2000, "input_tokens_details": {"cached_tokens": 1024, "cache_write_tokens": 476},
        "output_tokens": 900, "output_tokens_details": {"reasoning_tokens": 880}, "total_tokens": 2900,
    }})
}

fn message(phase: &str, text: &str) -> Value {
    json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "phase": phase,
        "content": [{"type": "output_text", "text": text, "annotations": []}]})
}

fn reasoning() -> Value {
    json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAAAB"})
}

#[test]
fn the_request_carries_schema_tools_effort_and_cap() {
    let seen = sent(RESPONSES, &question_with_tool());
    assert_eq!(seen.path, "/v1/responses");
    assert_eq!(seen.header("authorization"), Some(format!("Bearer {KEY}").as_str()));
    let expected = json!({
        "model": "judge-1",
        "input": [{"role": "system", "content": "Judge."}, {"role": "user", "content": "Same bug?"}],
        "max_output_tokens": 900,
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "reasoning": {"effort": "high"},
        "tools": [{"type": "function", "name": "read_file", "description": "Reads a file.",
            "parameters": read_file_schema(), "strict": true}],
        "text": {"format": {"type": "json_schema", "name": "verdict", "strict": true, "schema": verdict_schema()}},
    });
    assert_eq!(seen.body, expected);
}

#[test]
fn a_model_that_does_not_reason_is_not_asked_for_its_reasoning() {
    let body = request_body(&Provider::presets()[0], &Model::unlisted("gpt-4.1"), &question());
    assert_eq!((body.get("include"), body.get("reasoning")), (None, None));
}

#[test]
fn a_success_gives_the_final_answer_and_disjoint_usage() {
    let output = json!([reasoning(), message("commentary", "Checking."), message("final_answer", "{}")]);
    let attempt = attempt(RESPONSES, ok(response("completed", output)));
    let reply = attempt.result.unwrap();
    assert_eq!((reply.text.as_str(), reply.ending), ("{}", Ending::Complete));
    let usage =
        Usage { input: 500, cache_read: 1024, cache_write: 476, cache_write_hour: 0, output: 20, reasoning: 880 };
    assert_eq!(attempt.usage, Some(usage));
    // 500 × 2 + 1024 × 0.2 + 476 × 2.5 + 900 × 10 millionths.
    assert_dollars(PRICES.cost(&usage), 0.011_394_8);
}

#[test]
fn a_tool_round_trip_replays_every_item() {
    let call = json!({"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "read_file", "arguments": "{}"});
    let mut items = vec![reasoning(), message("commentary", "Checking."), call];
    let reply = reply(RESPONSES, response("completed", json!(items)));
    assert_eq!((reply.text.as_str(), reply.tool_calls[0].id.as_str()), ("Checking.", "c1"));
    items.push(json!({"type": "function_call_output", "call_id": "c1", "output": "x = 1"}));
    assert_eq!(sent(RESPONSES, &answered(&reply)).body["input"].as_array().unwrap()[2..], items);
}

#[test]
fn reasoning_can_use_up_the_cap() {
    let mut body = response("incomplete", json!([reasoning()]));
    body["incomplete_details"] = json!({"reason": "max_output_tokens"});
    let attempt = attempt(RESPONSES, ok(body));
    assert_eq!(attempt.usage.unwrap().all_output(), 900);
    let reply = attempt.result.unwrap();
    assert_eq!((reply.text.as_str(), reply.ending), ("", Ending::Truncated));
}

#[test]
fn refusals() {
    let refusal = json!([{"type": "message", "content": [{"type": "refusal", "refusal": "I can't."}]}]);
    assert_refused(attempt(RESPONSES, ok(response("completed", refusal))), "I can't.");
    let mut filtered = response("incomplete", json!([]));
    filtered["incomplete_details"] = json!({"reason": "content_filter"});
    assert_refused(attempt(RESPONSES, ok(filtered)), "content_filter");
    let mut flagged = response("failed", json!([]));
    flagged["error"] = json!({"code": "cyber_policy", "message": "Flagged."});
    assert_refused(attempt(RESPONSES, ok(flagged)), "cyber_policy");
}

#[test]
fn a_failed_response_is_classified_by_its_code_and_keeps_its_bill() {
    let cases = [
        ("server_error", FailureKind::Transient),
        ("rate_limit_exceeded", FailureKind::Throttled),
        ("invalid_prompt", FailureKind::Request),
        ("context_length_exceeded", FailureKind::Request),
        ("insufficient_quota", FailureKind::Fatal),
    ];
    for (code, kind) in cases {
        let mut body = response("failed", json!([message("final_answer", "{}")]));
        body["error"] = json!({"code": code, "message": "It failed."});
        let attempt = attempt(RESPONSES, ok(body));
        assert_eq!((attempt.result.unwrap_err().kind, attempt.usage.unwrap().all_input()), (kind, 2000), "{code}");
    }
    assert_eq!(failure(RESPONSES, ok(response("failed", json!([])))).kind, FailureKind::Transient);
}
