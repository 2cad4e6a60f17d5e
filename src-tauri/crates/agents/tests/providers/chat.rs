use probe_agents::{Ending, FailureKind, Protocol, Provider, SchemaMode, Usage, request_body};
use serde_json::{Value, json};

use crate::support::*;

const CHAT: Protocol = Protocol::OpenaiChat;

fn completion(finish: &str, message: Value) -> Value {
    json!({"object": "chat.completion", "choices": [{"index": 0, "finish_reason": finish, "message": message}]})
}

fn usage_of(usage: Value) -> Option<Usage> {
    let mut body = saying(CHAT, "yes");
    body["usage"] = usage;
    attempt(CHAT, ok(body)).usage
}

#[test]
fn the_request_carries_schema_effort_and_cap() {
    let seen = sent(CHAT, &question());
    assert_eq!((seen.method.as_str(), seen.path.as_str()), ("POST", "/v1/chat/completions"));
    assert_eq!(seen.header("authorization"), Some(format!("Bearer {KEY}").as_str()));
    assert_eq!(seen.header("content-type"), Some("application/json"));
    let system = seen.body["messages"][0]["content"].as_str().unwrap();
    assert!(system.starts_with("Judge.\n\n"));
    assert_contains(system, r#""description":"Why.""#);
    let expected = json!({
        "model": "judge-1",
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": "Same bug?"}],
        "max_completion_tokens": 900,
        "reasoning_effort": "high",
        "response_format":
            {"type": "json_schema", "json_schema": {"name": "verdict", "strict": true, "schema": verdict_schema()}},
    });
    assert_eq!(seen.body, expected);
}

#[test]
fn weaker_servers_get_the_old_cap_and_the_schema_in_words() {
    let server = Server::start(ok(saying(CHAT, "yes")));
    for (schema_mode, format) in
        [(SchemaMode::JsonObject, json!({"type": "json_object"})), (SchemaMode::Prompt, Value::Null)]
    {
        let provider = Provider { schema_mode, legacy_max_tokens: true, ..server.provider(CHAT) };
        client(&provider).send(&model(), &question()).result.unwrap();
        let body = server.requests().remove(0).body;
        assert_eq!((&body["max_tokens"], body.get("max_completion_tokens")), (&json!(900), None));
        assert_eq!(body["response_format"], format);
        let system = body["messages"][0]["content"].as_str().unwrap();
        assert!(system.starts_with("Judge.\n\n"));
        assert_eq!(serde_json::from_str::<Value>(system.lines().last().unwrap()).unwrap(), verdict_schema());
    }
}

#[test]
fn only_openai_gets_a_format_beside_tools() {
    let local = sent(CHAT, &question_with_tool()).body;
    let function =
        json!({"name": "read_file", "description": "Reads a file.", "parameters": read_file_schema(), "strict": true});
    assert_eq!(local["tools"], json!([{"type": "function", "function": function}]));
    assert_eq!(local.get("response_format"), None);
    assert_contains(local["messages"][0]["content"].as_str().unwrap(), "\"confidence\"");

    let openai = Provider { protocol: CHAT, ..Provider::presets().remove(0) };
    let hosted = request_body(&openai, &model(), &question_with_tool());
    assert_eq!(hosted["tools"], local["tools"]);
    assert_eq!(hosted["messages"][0]["content"], "Judge.");
    assert_eq!(hosted["response_format"]["json_schema"]["schema"], verdict_schema());
}

#[test]
fn openrouter_is_told_to_drop_no_parameter() {
    let provider = Provider::presets().into_iter().find(|preset| preset.name == "openrouter").unwrap();
    let body = request_body(&provider, &model(), &question());
    assert_eq!(body["provider"], json!({"require_parameters": true}));
    assert_eq!((&body["reasoning"], &body["max_tokens"]), (&json!({"effort": "high"}), &json!(900)));
}

#[test]
fn details_are_taken_out_of_their_totals() {
    let usage = usage_of(json!({
        "prompt_tokens": 1000, "completion_tokens": 300, "total_tokens": 1300,
        "prompt_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 100},
        "completion_tokens_details": {"reasoning_tokens": 250},
    }));
    let expected =
        Usage { input: 300, cache_read: 600, cache_write: 100, cache_write_hour: 0, output: 50, reasoning: 250 };
    assert_eq!(usage, Some(expected));
    // 300 × 2 + 600 × 0.2 + 100 × 2.5 + 300 × 10 millionths.
    assert_dollars(PRICES.cost(&expected), 0.003_97);
}

#[test]
fn compatible_servers_count_in_their_own_ways() {
    let deepseek = json!({"prompt_tokens": 90, "completion_tokens": 7, "prompt_cache_hit_tokens": 64});
    assert_eq!(usage_of(deepseek), Some(Usage { input: 26, cache_read: 64, output: 7, ..Usage::default() }));
    let reasoning_apart = json!({"prompt_tokens": 90, "completion_tokens": 7, "total_tokens": 197});
    assert_eq!(usage_of(reasoning_apart), Some(Usage { input: 90, output: 7, reasoning: 100, ..Usage::default() }));
    let inconsistent =
        json!({"prompt_tokens": 5, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 9}});
    assert_eq!(usage_of(inconsistent), Some(Usage { cache_read: 5, output: 1, ..Usage::default() }));
    for unknown in
        [Value::Null, json!({}), json!({"prompt_tokens": 5}), json!({"prompt_tokens": -1, "completion_tokens": 2})]
    {
        assert_eq!(usage_of(unknown), None);
    }
}

#[test]
fn a_tool_round_trip_echoes_the_reasoning() {
    let message = json!({"role": "assistant", "content": null, "reasoning_content": "Look first.", "tool_calls": [
        {"id": "c1", "type": "function", "function": {"name": "read_file", "arguments": "{\"path\": \"a.py\"}"}},
        {"id": "c2", "type": "function", "function": {"name": "read_file", "arguments": "{\"path\":\"b\"}"}, "extra": 1},
    ]});
    let reply = reply(CHAT, completion("tool_calls", message.clone()));
    assert_eq!((reply.text.as_str(), &reply.ending), ("", &Ending::Complete));
    assert_eq!(reply.tool_calls[0].arguments, "{\"path\": \"a.py\"}");
    let expected = [
        message,
        json!({"role": "tool", "tool_call_id": "c1", "content": "x = 1"}),
        json!({"role": "tool", "tool_call_id": "c2", "content": "Error: no such file"}),
    ];
    assert_eq!(sent(CHAT, &answered(&reply)).body["messages"].as_array().unwrap()[2..], expected);
}

#[test]
fn careless_calls_are_kept_as_written_and_replayed_in_a_form_that_parses() {
    let message = json!({"role": "assistant", "content": "", "annotations": [], "refusal": null, "tool_calls": [
        {"function": {"name": "read_file", "arguments": "{\"path\": "}},
        {"id": "", "function": {"name": "read_file", "arguments": {"path": "b"}}},
    ]});
    let reply = reply(CHAT, completion("stop", message.clone()));
    let calls: Vec<_> = reply.tool_calls.iter().map(|call| (call.id.as_str(), call.arguments.as_str())).collect();
    assert_eq!(calls, [("call_1_0", "{\"path\": "), ("call_1_1", "{\"path\":\"b\"}")]);

    let (next, seen) = exchange(CHAT, &answered(&reply), ok(completion("stop", message)));
    assert_eq!(next.result.unwrap().tool_calls[0].id, "call_3_0");
    let call = |id, arguments| json!({"id": id, "type": "function", "function": {"name": "read_file", "arguments": arguments}});
    let calls = [call("call_1_0", r#"{"malformed_arguments":"{\"path\": "}"#), call("call_1_1", r#"{"path":"b"}"#)];
    assert_eq!(seen.body["messages"][2], json!({"role": "assistant", "content": "", "tool_calls": calls}));
}

#[test]
fn endings() {
    let cut = reply(CHAT, completion("length", json!({"content": "{\"rea", "tool_calls": null})));
    assert_eq!((cut.text.as_str(), cut.ending), ("{\"rea", Ending::Truncated));
    let parts = json!({"content": [{"type": "thinking", "text": "hm"}, {"type": "text", "text": "yes"}]});
    let novel = reply(CHAT, completion("eos", parts));
    assert_eq!((novel.text.as_str(), novel.ending), ("yes", Ending::Complete));
    assert_refused(attempt(CHAT, ok(completion("stop", json!({"content": null, "refusal": "I can't."})))), "I can't.");
    assert_refused(attempt(CHAT, ok(completion("content_filter", Value::Null))), "content_filter");
    for finish in ["error", "abort", "insufficient_system_resource"] {
        assert_eq!(failure(CHAT, ok(completion(finish, json!({"content": "{"})))).kind, FailureKind::Transient);
    }
}

#[test]
fn an_error_in_a_choice_keeps_its_bill() {
    let mut body = completion("error", json!({"content": "{\"same\": fal"}));
    body["choices"][0]["error"] = json!({"code": 502, "message": "Upstream hung up"});
    body["usage"] = json!({"prompt_tokens": 40, "completion_tokens": 6});
    let attempt = attempt(CHAT, ok(body));
    assert_eq!(attempt.usage, Some(Usage { input: 40, output: 6, ..Usage::default() }));
    let failure = attempt.result.unwrap_err();
    assert_eq!((failure.kind, failure.may_be_billed), (FailureKind::Transient, false));
    assert_contains(&failure.cause, "Upstream hung up");
}
