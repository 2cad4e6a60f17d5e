use probe_agents::{Ending, FailureKind, Model, Protocol, Usage};
use serde_json::{Value, json};

use crate::support::*;

const GEMINI: Protocol = Protocol::Gemini;

fn candidate(finish: &str, parts: Value) -> Value {
    json!({"candidates": [{"finishReason": finish, "content": {"role": "model", "parts": parts}}], "usageMetadata": {
        "promptTokenCount": 3000, "cachedContentTokenCount": 2000,
        "candidatesTokenCount": 40, "thoughtsTokenCount": 500, "totalTokenCount": 3540,
    }})
}

#[test]
fn the_request_carries_schema_effort_and_cap_and_no_key_in_its_url() {
    let seen = sent(GEMINI, &question());
    assert_eq!(seen.path, "/v1beta/models/judge-1:generateContent");
    assert_eq!((seen.header("x-goog-api-key"), seen.header("authorization")), (Some(KEY), None));
    let expected = json!({
        "systemInstruction": {"parts": [{"text": "Judge."}]},
        "contents": [{"role": "user", "parts": [{"text": "Same bug?"}]}],
        "generationConfig": {
            "maxOutputTokens": 900,
            "thinkingConfig": {"thinkingLevel": "HIGH"},
            "responseMimeType": "application/json",
            "responseJsonSchema": verdict_schema(),
        },
    });
    assert_eq!(seen.body, expected);
}

#[test]
fn a_schema_goes_beside_tools_from_the_third_generation_on() {
    let server = Server::start(ok(saying(GEMINI, "yes")));
    let ask = |id: &str| {
        client(&server.provider(GEMINI)).send(&Model::unlisted(id), &question_with_tool()).result.unwrap();
        server.requests().remove(0)
    };
    let (old, new) = (ask("gemini-2.5-pro"), ask("models/gemini-3.1-pro"));
    assert_eq!(new.path, "/v1beta/models/gemini-3.1-pro:generateContent");
    assert_eq!(new.body["generationConfig"]["responseJsonSchema"], verdict_schema());
    let declaration =
        json!({"name": "read_file", "description": "Reads a file.", "parametersJsonSchema": read_file_schema()});
    assert_eq!(new.body["tools"], json!([{"functionDeclarations": [declaration]}]));
    assert_eq!(old.body["tools"], new.body["tools"]);
    assert_eq!(old.body["generationConfig"], json!({"maxOutputTokens": 16000}));
    assert_contains(old.body["systemInstruction"]["parts"][0]["text"].as_str().unwrap(), "\"confidence\"");
    assert_eq!(ask("../x?y").path, "/v1beta/models/..%2Fx%3Fy:generateContent");
}

#[test]
fn thoughts_are_billed_on_top_and_left_out_of_the_text() {
    let attempt = attempt(GEMINI, ok(candidate("STOP", json!([{"text": "Hm.", "thought": true}, {"text": "{}"}]))));
    assert_eq!(attempt.result.unwrap().text, "{}");
    let usage = Usage { input: 1000, cache_read: 2000, output: 40, reasoning: 500, ..Usage::default() };
    assert_eq!(attempt.usage, Some(usage));
    // 1000 × 2 + 2000 × 0.2 + 540 × 10 millionths.
    assert_dollars(PRICES.cost(&usage), 0.0078);
}

#[test]
fn a_tool_round_trip_replays_the_parts_and_repeats_only_given_ids() {
    let parts = json!([
        {"functionCall": {"name": "read_file", "args": {"path": "a.py"}}, "thoughtSignature": "CiQB"},
        {"functionCall": {"id": "g2", "name": "read_file"}},
    ]);
    let reply = reply(GEMINI, candidate("STOP", parts.clone()));
    let calls: Vec<_> = reply.tool_calls.iter().map(|call| (call.id.as_str(), call.arguments.as_str())).collect();
    assert_eq!(calls, [("call_1_0", r#"{"path":"a.py"}"#), ("g2", "{}")]);
    let results = json!([
        {"functionResponse": {"name": "read_file", "response": {"output": "x = 1"}}},
        {"functionResponse": {"id": "g2", "name": "read_file", "response": {"error": "no such file"}}},
    ]);
    let expected = [json!({"role": "model", "parts": parts}), json!({"role": "user", "parts": results})];
    assert_eq!(sent(GEMINI, &answered(&reply)).body["contents"].as_array().unwrap()[1..], expected);
}

#[test]
fn an_empty_200_is_a_refusal_a_truncation_or_a_failure() {
    let blocked = json!({"promptFeedback": {"blockReason": "OTHER"}, "usageMetadata": {"promptTokenCount": 12}});
    let blocked = attempt(GEMINI, ok(blocked));
    assert_eq!(blocked.usage, Some(Usage { input: 12, ..Usage::default() }));
    assert_refused(blocked, "blocked: OTHER");
    for reason in ["SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII"] {
        assert_refused(attempt(GEMINI, ok(json!({"candidates": [{"finishReason": reason}]}))), reason);
    }
    assert_eq!(reply(GEMINI, candidate("MAX_TOKENS", Value::Null)).ending, Ending::Truncated);
    let faults = [
        ("MALFORMED_FUNCTION_CALL", FailureKind::Transient),
        ("OTHER", FailureKind::Transient),
        ("MISSING_THOUGHT_SIGNATURE", FailureKind::Request),
    ];
    for (reason, kind) in faults {
        let attempt = attempt(GEMINI, ok(candidate(reason, Value::Null)));
        assert_eq!(attempt.usage.unwrap().reasoning, 500);
        let failure = attempt.result.unwrap_err();
        assert_eq!(failure.kind, kind);
        assert_contains(&failure.cause, reason);
    }
}
