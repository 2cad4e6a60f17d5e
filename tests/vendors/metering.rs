//! What reaches the ledger and the finder, for replies that arrive and for those that do not.

use std::sync::{Arc, Barrier};

use probe_agents::{FailureKind, Protocol};
use serde_json::{Value, json};

use crate::image;
use crate::podman::Podman;
use crate::scripted_model::{ScriptedModel, Turn};
use crate::support::*;

#[test]
fn plain_and_streamed_replies_are_metered_alike_in_every_protocol() {
    let bench = Bench::new();
    for protocol in PROTOCOLS {
        let server = saying("Größe ✓ fine");
        let requests = [false, true].map(|is_stream| request(protocol, is_stream, json!({})));
        let (responses, _) = bench.ask(&relay_to(&server, protocol, &model()), &requests);
        assert!(responses.iter().all(|each| each["status"] == 200 && each["is_whole"] == true), "{responses:?}");
        assert!(serde_json::from_str::<Value>(body(&responses[0])).is_ok() && body(&responses[0]).contains("fine"));
        assert!(body(&responses[1]).contains("data: {") && body(&responses[1]).contains("fine"), "{responses:?}");
        assert!(!body(&responses[1]).contains(r#""choices":[]"#), "the client did not ask for this event");

        let entries = bench.ledger.take();
        assert_eq!(entries.len(), 2);
        for (entry, seen) in entries.into_iter().zip(server.seen()) {
            assert_eq!(entry.exchange.attempt.usage, Some(USAGE), "{protocol:?}");
            assert_eq!(entry.exchange.attempt.result.unwrap().text, "Größe ✓ fine");
            assert_eq!(entry.exchange.request, seen.body.to_string());
            assert!(entry.most_input > entry.exchange.request.len() as u64);
            assert_eq!(entry.most_output, u64::from(CAP));
        }
    }
}

#[test]
fn a_streamed_tool_call_reaches_the_ledger_whole() {
    let bench = Bench::new();
    for protocol in [Protocol::OpenaiResponses, Protocol::Anthropic, Protocol::Gemini] {
        let server = ScriptedModel::start(|_| Turn::Shell("ls -l".into()));
        bench.ask(&relay_to(&server, protocol, &model()), &[request(protocol, true, json!({}))]);
        let calls = bench.ledger.take().remove(0).exchange.attempt.result.unwrap().tool_calls;
        assert!(calls.len() == 1 && calls[0].arguments.ends_with(r#"":"ls -l"}"#), "{calls:?}");
    }
}

#[test]
fn a_stream_that_breaks_off_or_fails_may_be_billed_and_has_no_count() {
    let start = r#"data: {"type":"message_start","message":{"usage":{"input_tokens":9,"output_tokens":1}}}"#;
    let error = r#"data: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}"#;
    let bench = Bench::new();
    for (end, kind) in [("", FailureKind::Transient), (error, FailureKind::Throttled)] {
        let server = ScriptedModel::start(move |_| Turn::Raw(200, "text/event-stream", format!("{start}\n\n{end}")));
        let relay = relay_to(&server, Protocol::Anthropic, &model());
        let (responses, _) = bench.ask(&relay, &[request(Protocol::Anthropic, true, json!({}))]);
        assert_eq!(responses[0]["is_whole"], !end.is_empty());
        assert!(body(&responses[0]).contains(end));
        let attempt = bench.ledger.take().remove(0).exchange.attempt;
        let failure = attempt.result.unwrap_err();
        assert_eq!((failure.kind, failure.may_be_billed, attempt.usage), (kind, true, None));
    }
}

#[test]
fn the_key_reaches_the_provider_and_never_the_container() {
    let server = ScriptedModel::start(|seen| match seen.body["temperature"].is_null() {
        true => Turn::Say(format!("You sent {KEY}, and that is a secret which nobody else should ever get to see.")),
        false => Turn::Raw(429, "application/json", json!({"error": KEY}).to_string().replace('/', "\\/")),
    });
    let bench = Bench::new();
    for (protocol, header) in
        PROTOCOLS.into_iter().zip(["authorization", "authorization", "x-api-key", "x-goog-api-key"])
    {
        let mut requests = [false, true, false].map(|is_stream| request(protocol, is_stream, json!({})));
        requests[0]["headers"] = json!({"Authorization": "own", "x-api-key": "own", "x-goog-api-key": "own",
            "cookie": "own", "OpenAI-Organization": "own", "anthropic-beta": "passed"});
        requests[2]["body"]["temperature"] = json!(1);
        let script = format!("{CLIENT}; env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr '\\0' ' '");
        let finished = bench.run(&script, &relay_to(&server, protocol, &model()), &requests);
        let printed = answer(&finished);
        assert!(printed.matches("[key]").count() >= 3 && printed.contains("PROBE_MODEL=pinned-model"), "{printed}");
        assert!(printed.contains("_API_KEY=probe-relay") && printed.contains("_BASE_URL=http://127.0.0.1:"));
        let attempts: Vec<_> = bench.ledger.take().into_iter().map(|entry| entry.exchange).collect();
        let everything = format!("{finished:?}{attempts:?}");
        assert!(KEY.split('/').all(|half| !everything.contains(half)), "{everything}");

        let headers = server.seen().into_iter().nth_back(2).unwrap().headers;
        assert!(headers[header].ends_with(KEY) && headers["anthropic-beta"] == "passed");
        assert!(headers.values().all(|value| value != "own"), "{headers:?}");
    }
}

#[test]
fn each_interpreter_carries_large_requests_side_by_side() {
    let bench = Bench::on(&image::with_node(Podman::shared()));
    for interpreter in ["perl", "python3", "node"] {
        // No reply leaves until all four requests have come.
        let all = Arc::new(Barrier::new(4));
        let server = ScriptedModel::start(move |seen| {
            all.wait();
            Turn::Say(seen.body["input"].as_str().unwrap().to_owned())
        });
        let texts = ["a", "b", "c", "é"].map(|letter| letter.repeat(600_000));
        let requests = texts.each_ref().map(|text| {
            json!({"path": "/responses", "body": {"input": text}, "at_once": true, "chunked": text.starts_with('a')})
        });
        let (responses, _) = bench.ask(&relay_to(&server, Protocol::OpenaiResponses, &model()), &requests);
        for (response, text) in responses.iter().zip(&texts) {
            let reply: Value = serde_json::from_str(body(response)).unwrap();
            assert!(reply["output"][0]["content"][0]["text"] == *text, "{interpreter}");
        }
        bench.shell(&format!("rm \"$(command -v {interpreter})\""));
    }
    let relay = relay_to(&saying(""), Protocol::Gemini, &model());
    let error = probe_vendors::run_command("true", &bench.errand(""), Some((&relay, &bench.ledger))).unwrap_err();
    assert!(error.to_string().contains("needs node, python3 or perl"), "{error}");
}
