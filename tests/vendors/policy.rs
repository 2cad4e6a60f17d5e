//! What the relay refuses, answers itself, and changes.

use probe_agents::{Model, Protocol};
use serde_json::{Value, json};

use crate::scripted_model::Seen;
use crate::support::*;

const ELSEWHERE: &str = "https://example.invalid/fix";

/// What the provider gets for each set of fields, and the log.
fn forwarded(bench: &Bench, protocol: Protocol, model: &Model, fields: &[Value]) -> (Vec<Seen>, String) {
    let server = saying("Fine");
    let requests: Vec<_> = fields.iter().map(|fields| request(protocol, false, fields.clone())).collect();
    let (responses, log) = bench.ask(&relay_to(&server, protocol, model), &requests);
    assert!(responses.iter().all(|response| response["status"] == 200), "{responses:?}");
    (server.seen(), log)
}

#[test]
fn everything_but_generation_is_refused_or_answered_without_the_provider() {
    let with = |fields| request(Protocol::OpenaiResponses, false, fields);
    let raw = |rest: &str| json!({"raw": format!("POST /v1/responses HTTP/1.1\r\n{rest}")});
    let cases = [
        (json!({"path": "/files", "body": {}}), 403),
        (json!({"path": "/responses/../files", "body": {}}), 403),
        (json!({"path": "/responses", "method": "GET"}), 403),
        (json!({"path": "/responses/resp_1", "method": "DELETE"}), 403),
        (request(Protocol::OpenaiChat, false, json!({})), 403),
        (json!({"raw": "CONNECT example.invalid:443 HTTP/1.1\r\n\r\n"}), 403),
        (json!({"raw": "POST http://example.invalid/v1/responses HTTP/1.1\r\n\r\n"}), 403),
        (json!({"raw": "\u{1}nonsense\r\n\r\n"}), 400),
        (json!({"path": "/responses", "body": ["a list"]}), 400),
        (with(json!({"previous_response_id": "resp_1"})), 400),
        (with(json!({"prompt": {"id": "pmpt_1"}})), 400),
        (with(json!({"input": [{"type": "item_reference", "id": "msg_1"}]})), 400),
        (raw("content-length: 50\r\n\r\n{}"), 400),
        (raw("content-length: -1\r\n\r\n{}"), 400),
        (raw("content-length: 40000000\r\n\r\n{}"), 413),
        (raw("transfer-encoding: chunked\r\n\r\nffffffffffffffff\r\n{}"), 413),
        (raw("content-encoding: gzip\r\n\r\n"), 415),
        (raw(&format!("long: {}\r\n\r\n", "x".repeat(70_000))), 431),
        (json!({"raw": "GET / HTTP/1.1\r\n\r\n"}), 200),
        (json!({"path": "/models", "method": "GET"}), 200),
        (json!({"path": "/responses/input_tokens", "body": {"input": "x".repeat(3600)}}), 200),
    ];
    let (bench, server) = (Bench::new(), saying("Fine"));
    let (requests, statuses): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let (responses, log) = bench.ask(&relay_to(&server, Protocol::OpenaiResponses, &model()), &requests);
    assert_eq!(responses.iter().map(|each| each["status"].as_i64().unwrap()).collect::<Vec<_>>(), statuses);
    assert!(body(&responses[19]).contains("pinned-model") && body(&responses[20]).contains(r#""input_tokens":10"#));
    assert!(log.contains("POST /v1/files is not the model's endpoint"), "{log}");

    let requests = [
        request(Protocol::Gemini, false, json!({"cached_content": "cachedContents/1"})),
        json!({"path": "/models/other:streamGenerateContent", "body": {}}),
        json!({"path": "/models/other:embedContent", "body": {}}),
        json!({"path": "/models/other:countTokens", "body": {}}),
    ];
    let (responses, _) = bench.ask(&relay_to(&server, Protocol::Gemini, &model()), &requests);
    assert_eq!(responses.iter().map(|each| each["status"].clone()).collect::<Vec<_>>(), [400, 400, 403, 200]);

    let tool = json!({"type": "tool_definition", "definition": {"type": "web_search_20250305", "name": "web_search"}});
    let messages = json!({"messages": [{"role": "system", "content": [{"type": "tool_addition", "tool": tool}]}]});
    let requests = [
        request(Protocol::Anthropic, false, messages),
        json!({"path": "/messages/batches", "body": {}}),
        json!({"path": "/messages/count_tokens", "body": {}}),
    ];
    let (responses, _) = bench.ask(&relay_to(&server, Protocol::Anthropic, &model()), &requests);
    assert_eq!(responses.iter().map(|each| each["status"].clone()).collect::<Vec<_>>(), [400, 403, 200]);
    assert!(server.seen().is_empty() && bench.ledger.take().is_empty());
}

#[test]
fn the_model_the_effort_and_the_cap_are_the_configured_ones() {
    let (bench, model) = (Bench::new(), Model { effort: Some("high".into()), ..model() });
    for protocol in PROTOCOLS {
        let asking = |cap: Value| match protocol {
            Protocol::OpenaiResponses => json!({"max_output_tokens": cap, "reasoning": 1, "background": true}),
            Protocol::OpenaiChat => json!({"max_tokens": cap, "reasoning_effort": "low", "n": 9, "models": ["dear"]}),
            Protocol::Anthropic => json!({"max_tokens": cap, "thinking": {"budget_tokens": 9000}, "speed": "dear"}),
            Protocol::Gemini => json!({"generation_config": {"max_output_tokens": cap, "candidate_count": 9,
                "thinking_config": {"thinking_budget": 9}}}),
        };
        let (cap, effort) = match protocol {
            Protocol::OpenaiResponses => ("/max_output_tokens", "/reasoning/effort"),
            Protocol::OpenaiChat => ("/max_completion_tokens", "/reasoning_effort"),
            Protocol::Anthropic => ("/max_tokens", "/output_config/effort"),
            Protocol::Gemini => ("/generationConfig/maxOutputTokens", "/generationConfig/thinkingConfig/thinkingLevel"),
        };
        let (seen, _) = forwarded(&bench, protocol, &model, &[json!(900_000), json!(-1), json!(1500)].map(asking));
        let entries = bench.ledger.take();
        assert_eq!(seen.len(), 3);
        for ((Seen { url, body, .. }, entry), expected) in seen.iter().zip(entries).zip([CAP, CAP, 1500]) {
            assert_eq!((body.pointer(cap), entry.most_output), (Some(&json!(expected)), expected.into()));
            assert!(body.pointer(effort).unwrap().as_str().unwrap().eq_ignore_ascii_case("high"));
            assert!(body["model"] == "pinned-model" || url == "/v1/models/pinned-model:generateContent");
            assert!(body["thinking"]["budget_tokens"].as_u64().is_none_or(|budget| budget < expected.into()));
            let sent = body.to_string();
            assert!(["other", "dear", "background", ":9"].iter().all(|word| !sent.contains(word)), "{sent}");
        }
    }
}

#[test]
fn tools_that_the_provider_would_run_are_removed() {
    let own = json!({"type": "function", "name": "own"});
    let cases = [
        json!({"tool_choice": {"type": "web_search"},
            "tools": [{"type": "web_search"}, own, {"type": "mcp", "server_url": ELSEWHERE}, {"type": "code_interpreter"},
                {"type": "shell", "environment": {"type": "container_auto"}}],
            "input": [{"type": "additional_tools", "tools": [{"type": "namespace", "tools": [{"type": "web_search"}]}]}]}),
        json!({"tools": [own, {"type": "openrouter:web_search"}], "web_search_options": {}, "plugins": [{"id": "web"}]}),
        json!({"tool_choice": {"type": "tool", "name": "web_search"}, "mcp_servers": [{"url": ELSEWHERE}],
            "tools": [{"type": "web_search_20250305", "name": "web_search"}, {"name": "own", "input_schema": {}},
                {"type": "web_fetch_20250910", "name": "web_fetch"}, {"type": "code_execution_20250825"}]}),
        json!({"tools": [{"google_search": {}}, {"urlContext": {}, "codeExecution": {}, "function_declarations": [own]}]}),
    ];
    let bench = Bench::new();
    for (protocol, fields) in PROTOCOLS.into_iter().zip(cases) {
        let (seen, log) = forwarded(&bench, protocol, &model(), &[fields]);
        assert_eq!(seen[0].tools(), ["own"]);
        let sent = seen[0].body.to_string().to_lowercase();
        assert!(["web", "search", "mcp", "code", "url", "shell"].iter().all(|word| !sent.contains(word)), "{sent}");
        assert!(log.contains("The relay removed the provider's tool"), "{log}");
    }
}

#[test]
fn attachments_that_the_provider_would_fetch_are_removed_and_inline_ones_stay() {
    let inline = "data:image/png;base64,INLINE";
    let call = json!({"image_url": "https://example.invalid/argument"});
    let cases = [
        json!({"input": [{"type": "function_call", "arguments": call.to_string()}, {"role": "user", "content": [
            {"type": "input_image", "image_url": ELSEWHERE}, {"type": "input_file", "file_url": ELSEWHERE},
            {"type": "input_file", "file_id": "fix"}, {"type": "input_image", "image_url": inline}]}]}),
        json!({"messages": [{"tool_calls": [{"function": {"arguments": call.to_string()}}]}, {"content": [
            {"type": "image_url", "image_url": {"url": ELSEWHERE}}, {"type": "file", "file": {"file_data": ELSEWHERE}},
            {"type": "file", "file": {"file_id": "fix"}}, {"type": "image_url", "image_url": {"url": inline}}]}]}),
        json!({"messages": [{"content": [{"type": "tool_use", "input": call},
            {"type": "tool_result", "content": [{"type": "image", "source": {"type": "url", "url": ELSEWHERE}}]},
            {"type": "document", "source": {"type": "file", "file_id": "fix"}}, {"type": "container_upload", "file_id": "fix"},
            {"type": "image", "source": {"type": "base64", "data": "INLINE"}}]}]}),
        json!({"contents": [{"parts": [{"functionCall": {"args": call}}, {"fileData": {"fileUri": ELSEWHERE}},
            {"file_data": {"file_uri": ELSEWHERE}}, {"functionResponse": {"parts": [{"fileData": {"fileUri": ELSEWHERE}}]}},
            {"inlineData": {"data": "INLINE"}}]}]}),
    ];
    let bench = Bench::new();
    for (protocol, fields) in PROTOCOLS.into_iter().zip(cases) {
        let (seen, log) = forwarded(&bench, protocol, &model(), &[fields]);
        let sent = seen[0].body.to_string();
        assert!(!sent.contains("fix") && sent.contains("INLINE") && sent.contains("/argument"), "{sent}");
        assert!(log.contains("would have fetched. (3 times)"), "{log}");
    }
}

#[test]
fn fields_of_the_wrong_type_do_no_harm() {
    let names = "model input messages contents tools tool_choice reasoning thinking output_config generationConfig \
        stream_options context_management";
    let all = |value: Value| names.split(' ').map(|name| (name, value.clone())).collect();
    let fields = [json!(7), json!("text"), json!([1, [null]]), json!({"tools": 1, "thinkingConfig": []})].map(all);
    let (bench, model) = (Bench::new(), Model { effort: Some("low".into()), ..model() });
    for protocol in PROTOCOLS {
        let (seen, _) = forwarded(&bench, protocol, &model, &fields);
        assert_eq!(seen.iter().filter(|seen| seen.body.to_string().contains(&format!(":{CAP}"))).count(), 4);
    }
}
