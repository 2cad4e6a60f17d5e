//! The addresses that exist. The path only selects among them, and none of it reaches the provider.

use probe_agents::{Conversation, Model, Protocol, likely_input_tokens};
use serde_json::json;

use crate::http::{Refusal, Request};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Generate,
    /// Gemini asks for a stream in the path, and the others in the body.
    Stream,
    CountTokens,
    Models,
    Hello,
}

pub(super) fn base_path(protocol: Protocol) -> &'static str {
    if protocol == Protocol::Gemini { "/v1beta" } else { "/v1" }
}

impl Route {
    pub fn of(protocol: Protocol, request: &Request) -> Result<Route, Refusal> {
        let Request { method, path, query, .. } = request;
        let below = path.strip_prefix(base_path(protocol)).unwrap_or_default();
        let action = below.strip_prefix("/models/").and_then(|rest| rest.rsplit_once(':')).map(|(_, action)| action);
        Ok(match (method.as_str(), protocol, below, action) {
            ("GET" | "HEAD", ..) if matches!(path.as_str(), "/" | "/api/hello") => Route::Hello,
            ("GET", _, "/models", _) => Route::Models,
            ("POST", Protocol::OpenaiResponses, "/responses", _)
            | ("POST", Protocol::OpenaiChat, "/chat/completions", _)
            | ("POST", Protocol::Anthropic, "/messages", _)
            | ("POST", Protocol::Gemini, _, Some("generateContent")) => Route::Generate,
            ("POST", Protocol::Gemini, _, Some("streamGenerateContent")) => {
                if !query.split('&').any(|pair| pair == "alt=sse") {
                    return Err(Refusal::new(400, "a stream has to be asked for with alt=sse"));
                }
                Route::Stream
            }
            ("POST", Protocol::OpenaiResponses, "/responses/input_tokens", _)
            | ("POST", Protocol::Anthropic, "/messages/count_tokens", _)
            | ("POST", Protocol::Gemini, _, Some("countTokens")) => Route::CountTokens,
            _ => return Err(Refusal::new(403, format!("{method} {path:.200} is not the model's endpoint"))),
        })
    }

    /// The body of the answer, for a request that the provider need not see.
    pub fn local_answer(self, protocol: Protocol, model: &Model, body: &[u8]) -> Option<String> {
        let is_gemini = protocol == Protocol::Gemini;
        let answer = match self {
            Route::Generate | Route::Stream => return None,
            Route::Hello => return Some(String::new()),
            Route::Models if is_gemini => {
                json!({"models": [{"name": format!("models/{}", model.id.trim_start_matches("models/"))}]})
            }
            Route::Models => json!({"object": "list", "data": [{"id": model.id, "object": "model", "type": "model"}]}),
            Route::CountTokens => {
                let system = String::from_utf8_lossy(body).into_owned();
                let tokens = likely_input_tokens(&Conversation { system, ..Conversation::default() });
                if is_gemini { json!({"totalTokens": tokens}) } else { json!({"input_tokens": tokens}) }
            }
        };
        Some(answer.to_string())
    }
}
