//! Requests and answers as lines of OpenAI's Batch format.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::classify::{Advice, excerpt};
use crate::protocols::{self, Received, text};
use crate::settings::OPENAI_URL;
use crate::{Attempt, Conversation, Failure, FailureKind, Model, Protocol, Provider, Reply};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Endpoint {
    Chat,
    Responses,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub custom_id: String,
    pub attempt: Attempt,
}

/// One line of an input file, without its line break.
pub fn request_line(custom_id: &str, endpoint: Endpoint, model: &Model, conversation: &Conversation) -> String {
    let (protocol, url) = match endpoint {
        Endpoint::Chat => (Protocol::OpenaiChat, "/v1/chat/completions"),
        Endpoint::Responses => (Protocol::OpenaiResponses, "/v1/responses"),
    };
    let body = protocols::request_body(&Provider::new("batch", protocol, OPENAI_URL), model, conversation);
    json!({"custom_id": custom_id, "method": "POST", "url": url, "body": body}).to_string()
}

/// Reads one line of an output file or an error file.
pub fn read_line(line: &str) -> Result<Answer, String> {
    let line: Value = serde_json::from_str(line.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("the line is not JSON: {error}"))?;
    let custom_id = text(&line["custom_id"]).to_owned();
    if custom_id.is_empty() {
        return Err("the line has no custom_id, so it answers no request".to_owned());
    }
    // An agent's final answer has no provider's reply around it.
    if let Some(answer) = line.get("answer").filter(|answer| !answer.is_null()) {
        let said = answer.as_str().map_or_else(|| answer.to_string(), str::to_owned);
        return Ok(Answer { custom_id, attempt: Attempt { result: Ok(Reply::saying(&said)), usage: None } });
    }
    let (response, error) = (&line["response"], &line["error"]);
    if response.is_null() && error.is_null() {
        return Err(if line.get("body").is_some() {
            "the line is a request, not an answer; give the batch's output file, not its input file".to_owned()
        } else {
            "the line has neither a response nor an error".to_owned()
        });
    }
    let status = match &response["status_code"] {
        Value::Null => None,
        code => {
            let status = code.as_u64().filter(|code| (100..600).contains(code));
            Some(status.ok_or("the line's status_code is not an HTTP status")? as u16)
        }
    };
    let attempt = match (&response["body"], error) {
        (Value::Null, Value::Null) if status.is_none_or(|status| status < 300) => {
            return Err("the line's response has no body".to_owned());
        }
        (body, Value::Null) => read_body(status.unwrap_or(200), body),
        // vLLM nests the error once more.
        (body, error) => read_error(status, error.get("error").unwrap_or(error), &body["usage"]),
    };
    Ok(Answer { custom_id, attempt })
}

fn read_body(status: u16, body: &Value) -> Attempt {
    let is_responses = body["object"] == "response" || body.get("output").is_some();
    let protocol = if is_responses { Protocol::OpenaiResponses } else { Protocol::OpenaiChat };
    protocols::read(protocol, &Received { status, advice: Advice::default(), body, turn: 0 })
}

fn read_error(status: Option<u16>, error: &Value, usage: &Value) -> Attempt {
    let code = text(&error["code"]);
    if matches!(code, "batch_expired" | "batch_cancelled") {
        let cause = excerpt(&format!("{code}: {}", text(&error["message"])));
        return Failure::new(FailureKind::Transient, cause).into();
    }
    let mut attempt = read_body(status.unwrap_or(200), &json!({"error": error, "usage": usage}));
    if let (Err(failure), None) = (&mut attempt.result, status) {
        // The request never ran, so there was no HTTP exchange to speak of or to pay for.
        let reason = failure.cause.split_once(": ").map_or(failure.cause.as_str(), |(_, reason)| reason);
        *failure = Failure::new(failure.kind, reason);
    }
    attempt
}
