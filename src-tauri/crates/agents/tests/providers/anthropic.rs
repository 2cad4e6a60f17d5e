use probe_agents::{Ending, Message, Protocol, Usage};
use serde_json::{Value, json};

use crate::support::*;

const ANTHROPIC: Protocol = Protocol::Anthropic;

fn message(stop_reason: &str, content: Value) -> Value {
    json!({"type": "message", "role": "assistant", "stop_reason": stop_reason, "content": content, "usage": {
        "input_tokens": 100, "cache_read_input_tokens": 5000, "cache_creation_input_tokens": 700, "output_tokens": 80,
        "cache_creation": {"ephemeral_5m_input_tokens": 400, "ephemeral_1h_input_tokens": 300},
    }})
}

fn thinking() -> Value {
    json!({"type": "thinking", "thinking": "Look first.", "signature": "EqQBCg=="})
}

#[test]
fn the_request_carries_tools_effort_cap_and_a_schema_without_bounds() {
    let seen = sent(ANTHROPIC, &question_with_tool());
    assert_eq!(seen.path, "/v1/messages");
    assert_eq!((seen.header("x-api-key"), seen.header("authorization")), (Some(KEY), None));
    assert_eq!(seen.header("anthropic-version"), Some("2023-06-01"));
    let mut schema = verdict_schema();
    schema["properties"]["confidence"] = json!({"type": "integer", "description": "(minimum: 1, maximum: 5)"});
    let expected = json!({
        "model": "judge-1",
        "max_tokens": 900,
        "system": "Judge.",
        "messages": [{"role": "user", "content": "Same bug?"}],
        "thinking": {"type": "adaptive"},
        "output_config": {"effort": "high", "format": {"type": "json_schema", "schema": schema}},
        "tools": [{"name": "read_file", "description": "Reads a file.", "input_schema": read_file_schema()}],
    });
    assert_eq!(seen.body, expected);
}

#[test]
fn the_cache_comes_on_top_of_the_input() {
    let content = json!([thinking(), {"type": "text", "text": "{"}, {"type": "novel"}, {"type": "text", "text": "}"}]);
    let mut body = message("end_turn", content);
    let whole = attempt(ANTHROPIC, ok(body.clone()));
    assert_eq!(whole.result.unwrap().text, "{}");
    let usage =
        Usage { input: 100, cache_read: 5000, cache_write: 400, cache_write_hour: 300, output: 80, reasoning: 0 };
    assert_eq!(whole.usage, Some(usage));
    // 100 × 2 + 5000 × 0.2 + 400 × 2.5 + 300 × 4 + 80 × 10 millionths.
    assert_dollars(PRICES.cost(&usage), 0.0042);

    body["usage"]["cache_creation"] = Value::Null;
    assert_eq!(attempt(ANTHROPIC, ok(body)).usage, Some(Usage { cache_write: 700, cache_write_hour: 0, ..usage }));
}

#[test]
fn a_tool_round_trip_echoes_the_thinking_and_answers_every_call_at_once() {
    let content = json!([
        thinking(),
        {"type": "redacted_thinking", "data": "EmwK"},
        {"type": "tool_use", "id": "toolu_1", "name": "read_file", "input": {"path": "a.py"}},
        {"type": "tool_use", "id": "toolu_2", "name": "read_file", "input": {}},
    ]);
    let reply = reply(ANTHROPIC, message("tool_use", content.clone()));
    assert_eq!((reply.tool_calls[0].arguments.as_str(), &reply.ending), (r#"{"path":"a.py"}"#, &Ending::Complete));
    let results = json!([
        {"type": "tool_result", "tool_use_id": "toolu_1", "content": "x = 1", "is_error": false},
        {"type": "tool_result", "tool_use_id": "toolu_2", "content": "no such file", "is_error": true},
    ]);
    let expected = [json!({"role": "assistant", "content": content}), json!({"role": "user", "content": results})];
    assert_eq!(sent(ANTHROPIC, &answered(&reply)).body["messages"].as_array().unwrap()[1..], expected);
}

#[test]
fn a_paused_turn_is_sent_again_as_it_came() {
    let content = json!([thinking(), {"type": "server_tool_use", "id": "srvtoolu_1", "name": "search", "input": {}}]);
    let reply = reply(ANTHROPIC, message("pause_turn", content.clone()));
    assert_eq!((&reply.ending, reply.tool_calls.len()), (&Ending::Paused, 0));
    let mut conversation = question();
    conversation.messages.push(Message::Assistant(reply));
    assert_eq!(sent(ANTHROPIC, &conversation).body["messages"][1]["content"], content);
}

#[test]
fn truncation_and_refusals() {
    for reason in ["max_tokens", "model_context_window_exceeded"] {
        assert_eq!(reply(ANTHROPIC, message(reason, json!([thinking()]))).ending, Ending::Truncated);
    }
    assert_eq!(reply(ANTHROPIC, message("stop_sequence", json!([]))).ending, Ending::Complete);
    let mut body = message("refusal", json!([]));
    assert_refused(attempt(ANTHROPIC, ok(body.clone())), "refusal");
    body["stop_details"] = json!({"type": "refusal", "category": "cyber"});
    let attempt = attempt(ANTHROPIC, ok(body));
    assert_eq!(attempt.usage.unwrap().all_input(), 5800);
    assert_refused(attempt, "cyber");
}
