//! Documented errors, each tried on every protocol, because gateways pass them across.

use std::time::{Duration, SystemTime};

use probe_agents::FailureKind::{self, Fatal, Request, Throttled, Transient};
use probe_agents::Protocol;
use serde_json::{Value, json};

use crate::support::*;

fn openai(code: u16, kind: &str, name: &str, message: &str) -> Script {
    status(code, json!({"error": {"message": message, "type": kind, "param": null, "code": name}}))
}

fn anthropic(code: u16, kind: &str, message: &str) -> Script {
    status(code, json!({"type": "error", "error": {"type": kind, "message": message}}))
}

fn google(code: u16, name: &str, message: &str, details: Value) -> Script {
    status(code, json!({"error": {"code": code, "message": message, "status": name, "details": details}}))
}

fn numeric(http: u16, code: u16, message: &str) -> Script {
    status(http, json!({"error": {"code": code, "message": message}}))
}

fn quota(id: &str) -> Value {
    json!([
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": id}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "34.5s"},
    ])
}

#[track_caller]
fn assert_kinds(cases: impl IntoIterator<Item = (Script, FailureKind)>) {
    for (script, kind) in cases {
        for protocol in PROTOCOLS {
            let attempt = attempt(protocol, script.clone());
            let failure = attempt.result.unwrap_err();
            assert_eq!((failure.kind, attempt.usage), (kind, None), "{protocol:?}: {}", failure.cause);
        }
    }
}

#[test]
fn a_status_alone_decides_when_the_body_is_not_json() {
    let groups: [(&[u16], FailureKind); 4] = [
        (&[429, 529], Throttled),
        (&[408, 409, 500, 502, 503, 504], Transient),
        (&[400, 413, 422], Request),
        (&[401, 402, 403, 404, 405], Fatal),
    ];
    for (codes, kind) in groups {
        assert_kinds(codes.iter().map(|&code| (plain(code, "<html>No.</html>"), kind)));
    }
}

#[test]
fn openai_errors() {
    let parameter = json!({"error": {"message": "Function tools are not available.", "param": "reasoning_effort"}});
    assert_kinds([
        (openai(429, "tokens", "rate_limit_exceeded", "Rate limit reached"), Throttled),
        (
            openai(429, "tokens", "rate_limit_exceeded", "Request too large for m: Limit 30000, Requested 37313"),
            Request,
        ),
        (openai(429, "insufficient_quota", "insufficient_quota", "Check your plan"), Fatal),
        (openai(429, "insufficient_quota", "credit_balance_exhausted", "No credit"), Fatal),
        (openai(429, "insufficient_quota", "project_spend_limit_exceeded", "Over"), Fatal),
        (openai(400, "invalid_request_error", "context_length_exceeded", "Too long"), Request),
        (openai(400, "invalid_request_error", "model_not_found", "No such model"), Fatal),
        (openai(400, "invalid_request_error", "unsupported_value", "No such effort"), Fatal),
        (openai(401, "invalid_request_error", "invalid_api_key", "Incorrect key"), Fatal),
        (status(400, parameter), Fatal),
    ]);
}

#[test]
fn anthropic_errors() {
    let enforced = json!({"type": "error", "error": {
        "type": "rate_limit_error", "message": "Stop.", "details": {"error_code": "enforced_spend_limit_reached"},
    }});
    assert_kinds([
        (anthropic(429, "rate_limit_error", "Too many input tokens per minute"), Throttled),
        (anthropic(529, "overloaded_error", "Overloaded"), Throttled),
        (anthropic(200, "overloaded_error", "Overloaded"), Throttled),
        (anthropic(500, "api_error", "Internal server error"), Transient),
        (anthropic(400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"), Request),
        (anthropic(413, "request_too_large", "Too large"), Request),
        (anthropic(400, "invalid_request_error", "You have reached your specified API usage limits."), Fatal),
        (anthropic(400, "invalid_request_error", "Your credit balance is too low"), Fatal),
        (anthropic(400, "invalid_request_error", "adaptive thinking is not supported on this model"), Fatal),
        (anthropic(404, "not_found_error", "model: judge-1"), Fatal),
        (status(429, enforced), Fatal),
    ]);
}

#[test]
fn gemini_errors() {
    let exhausted = |message, details| google(429, "RESOURCE_EXHAUSTED", message, details);
    assert_kinds([
        (exhausted("Quota exceeded, limit: 10", quota("GenerateRequestsPerMinutePerProjectPerModel")), Throttled),
        (exhausted("Quota exceeded, limit: 0.5", json!([])), Throttled),
        (exhausted("Quota exceeded, limit: 250", quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")), Fatal),
        (exhausted("Quota exceeded, limit: 0, model: m", quota("PerMinute")), Fatal),
        (exhausted("Quota exceeded, limit: 0.", json!([])), Fatal),
        (google(400, "INVALID_ARGUMENT", "API key not valid.", json!([{"reason": "API_KEY_INVALID"}])), Fatal),
        (google(400, "FAILED_PRECONDITION", "User location is not supported", json!([])), Fatal),
        (google(400, "INVALID_ARGUMENT", "The input token count exceeds the maximum", json!([])), Request),
        (google(503, "UNAVAILABLE", "The model is overloaded.", json!([])), Throttled),
        (status(400, json!([{"error": {"code": 400, "status": "FAILED_PRECONDITION"}}])), Fatal),
    ]);
}

#[test]
fn errors_of_compatible_servers() {
    let context = json!({"error": {"code": 400, "message": "Too many tokens", "type": "exceed_context_size_error"}});
    let flat =
        json!({"object": "error", "code": 400, "message": "auto tool choice requires --enable-auto-tool-choice"});
    assert_kinds([
        (numeric(200, 429, "Rate limited upstream"), Throttled),
        (numeric(200, 502, "Provider returned error"), Transient),
        (numeric(200, 400, "Bad input"), Request),
        (numeric(200, 402, "Insufficient credits"), Fatal),
        (numeric(402, 402, "Insufficient credits"), Fatal),
        (numeric(402, 402, "Too much in flight").header("Retry-After", "3"), Throttled),
        (numeric(500, 500, "tools param requires --jinja flag"), Fatal),
        (numeric(500, 500, "Failed to parse input: the spend limit check is for safety reasons"), Transient),
        (status(400, context), Request),
        (status(400, flat), Fatal),
        (status(400, json!({"error": "tiny does not support tools"})), Fatal),
        (status(200, json!({"error": "Unexpected endpoint"})), Transient),
    ]);
}

#[test]
fn refusals_that_come_as_errors_are_replies() {
    let moderated = json!({"error": {"code": 403, "message": "Input flagged", "metadata": {"reasons": ["violence"]}}});
    let cases = [
        (openai(400, "invalid_request_error", "cyber_policy", "Flagged"), "cyber_policy"),
        (openai(403, "invalid_request_error", "cyber_policy", "Flagged"), "cyber_policy"),
        (openai(400, "invalid_request_error", "content_filter", "Filtered"), "content_filter"),
        (openai(400, "", "invalid_prompt", "Flagged as potentially violating our usage policy."), "usage policy"),
        (anthropic(400, "invalid_request_error", "Output blocked by content filtering policy"), "blocked"),
        (status(403, moderated), "Input flagged"),
    ];
    for (script, words) in cases {
        PROTOCOLS.into_iter().for_each(|protocol| assert_refused(attempt(protocol, script.clone()), words));
    }
}

#[test]
fn x_should_retry_overrules_the_status_but_not_an_empty_account() {
    assert_kinds([
        (plain(400, "").header("x-should-retry", "true"), Transient),
        (plain(429, "").header("x-should-retry", "true"), Throttled),
        (plain(500, "").header("x-should-retry", "false"), Request),
        (plain(401, "").header("x-should-retry", "false"), Fatal),
        (openai(429, "insufficient_quota", "", "No").header("x-should-retry", "true"), Fatal),
    ]);
}

#[test]
fn every_form_of_delay_is_read() {
    let limited = |name: &str, value: &str| plain(429, "").header(name, value);
    let dated = |value| limited("Date", "Sun, 06 Nov 1994 08:49:37 GMT").header("Retry-After", value);
    let cases = [
        (limited("retry-after", "7"), Some(7000)),
        (limited("retry-after", "0.25"), Some(250)),
        (limited("retry-after", "7").header("retry-after-ms", "1500"), Some(1500)),
        (limited("retry-after", "7").header("retry-after-ms", "soon"), Some(7000)),
        (dated("Sun, 06 Nov 1994 08:51:07 GMT"), Some(90_000)),
        (dated("Sun, 06 Nov 1994 08:00:00 GMT"), Some(0)),
        (google(429, "RESOURCE_EXHAUSTED", "Wait", quota("PerMinute")), Some(34_500)),
        (google(429, "RESOURCE_EXHAUSTED", "Wait", quota("PerDay")), None),
        (limited("retry-after", "1e300"), Some(7 * 86_400_000)),
        (limited("retry-after", "-1"), None),
        (limited("retry-after", "NaN"), None),
        (plain(429, ""), None),
    ];
    for (script, milliseconds) in cases {
        for protocol in PROTOCOLS {
            assert_eq!(failure(protocol, script.clone()).retry_after, milliseconds.map(Duration::from_millis));
        }
    }
    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    let delay = failure(Protocol::OpenaiChat, limited("retry-after", &tomorrow)).retry_after.unwrap();
    assert!((80_000..=86_400).contains(&delay.as_secs()));
}

#[test]
fn a_200_that_holds_no_reply_is_never_an_empty_answer() {
    let bodies =
        ["", "<html>Sign in</html>", "{\"choices\": [", "{}", "[]", "null", "7", r#"{"choices":[],"candidates":[{}]}"#];
    for protocol in PROTOCOLS {
        for body in bodies {
            let failure = failure(protocol, plain(200, body));
            assert_eq!((failure.kind, failure.may_be_billed), (Transient, true), "{protocol:?}: {body}");
        }
    }
}

#[test]
fn only_a_request_that_the_model_may_have_seen_may_be_billed() {
    for (code, may_be_billed) in [(400, false), (429, false), (500, false), (504, true)] {
        assert_eq!(failure(Protocol::OpenaiChat, plain(code, "")).may_be_billed, may_be_billed);
    }
    assert!(failure(Protocol::OpenaiChat, numeric(200, 502, "Upstream hung up")).may_be_billed);
    assert!(!failure(Protocol::OpenaiChat, numeric(200, 429, "Wait")).may_be_billed);
}

#[test]
fn a_cause_is_one_short_line_that_names_status_code_and_message() {
    let cause = |script| failure(Protocol::OpenaiChat, script).cause;
    assert_eq!(
        cause(openai(404, "x", "model_not_found", "No\nsuch\u{1b} model")),
        "HTTP 404: model_not_found: No such model"
    );
    assert_eq!(cause(plain(502, "")), "HTTP 502: the server gave no reason");
    assert!(cause(plain(502, &"é".repeat(9000))).chars().count() < 700);
}
