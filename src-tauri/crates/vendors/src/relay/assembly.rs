//! Puts a stream's events together into the body of a plain reply, so that both are read and counted by the same code.

use std::collections::BTreeMap;

use probe_agents::Protocol;
use serde_json::{Value, json};

use super::{field, items, remove, text};

pub(super) struct Assembly {
    protocol: Protocol,
    body: Value,
    /// Output items, content blocks, tool calls or parts, by their index.
    pieces: BTreeMap<u64, Value>,
    error: Option<Value>,
    has_begun: bool,
    is_whole: bool,
}

impl Assembly {
    pub fn new(protocol: Protocol) -> Assembly {
        Assembly { protocol, body: json!({}), pieces: BTreeMap::new(), error: None, has_begun: false, is_whole: false }
    }

    /// The model has said all that it will, though counts may still follow.
    pub fn has_ended(&self) -> bool {
        self.is_whole || self.error.is_some()
    }

    /// Something other than an error has come, so the provider may bill.
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    pub fn add(&mut self, event: &Value) {
        if is_error(event) {
            self.error = Some(event.get("error").unwrap_or(event).clone());
            return;
        }
        self.has_begun = true;
        match self.protocol {
            Protocol::OpenaiResponses => self.add_responses(event),
            Protocol::OpenaiChat => self.add_chat(event),
            Protocol::Anthropic => self.add_anthropic(event),
            Protocol::Gemini => self.add_gemini(event),
        }
    }

    fn add_responses(&mut self, event: &Value) {
        match text(&event["type"]) {
            "response.output_item.done" => self.push(&event["item"]),
            "response.completed" | "response.incomplete" | "response.failed" => {
                merge(&mut self.body, &event["response"]);
                self.is_whole = true;
            }
            _ => {}
        }
    }

    fn add_chat(&mut self, event: &Value) {
        merge(&mut self.body["usage"], &event["usage"]);
        let choice = &event["choices"][0];
        for name in ["content", "refusal"] {
            append(&mut self.body["message"][name], &choice["delta"][name]);
        }
        for (place, call) in items(&choice["delta"]["tool_calls"]).iter().enumerate() {
            let piece = self.pieces.entry(call["index"].as_u64().unwrap_or(place as u64)).or_default();
            if !text(&call["id"]).is_empty() {
                piece["id"] = call["id"].clone();
            }
            for name in ["name", "arguments"] {
                append(&mut piece["function"][name], &call["function"][name]);
            }
        }
        if !text(&choice["finish_reason"]).is_empty() {
            self.body["finish_reason"] = choice["finish_reason"].clone();
            self.is_whole = true;
        }
    }

    fn add_anthropic(&mut self, event: &Value) {
        let (index, delta) = (event["index"].as_u64().unwrap_or(0), &event["delta"]);
        match text(&event["type"]) {
            "message_start" => merge(&mut self.body, &event["message"]),
            "content_block_start" => merge(self.pieces.entry(index).or_default(), &event["content_block"]),
            "content_block_delta" => {
                for name in ["text", "thinking", "signature", "partial_json"] {
                    if delta[name].is_string() {
                        append(&mut self.pieces.entry(index).or_default()[name], &delta[name]);
                    }
                }
            }
            // Its counts are totals, which replace those of the start.
            "message_delta" => {
                merge(&mut self.body, delta);
                merge(&mut self.body["usage"], &event["usage"]);
                self.is_whole = delta["stop_reason"].is_string();
            }
            _ => {}
        }
    }

    fn add_gemini(&mut self, event: &Value) {
        let candidate = &event["candidates"][0];
        items(&candidate["content"]["parts"]).iter().for_each(|part| self.push(part));
        merge(&mut self.body["candidate"], candidate);
        for name in ["usageMetadata", "promptFeedback"] {
            merge(&mut self.body[name], &event[name]);
        }
        self.is_whole |= [&candidate["finishReason"], &event["promptFeedback"]["blockReason"]]
            .into_iter()
            .any(|reason| !text(reason).is_empty());
    }

    fn push(&mut self, piece: &Value) {
        self.pieces.insert(self.pieces.len() as u64, piece.clone());
    }

    /// `None` for a stream that broke off. Counts from before the end are too low, so they are not given.
    pub fn body(self) -> Option<Value> {
        let Assembly { protocol, mut body, pieces, error, is_whole, .. } = self;
        if !is_whole {
            return error.map(|error| json!({"error": error}));
        }
        let mut pieces: Vec<Value> = pieces.into_values().collect();
        match protocol {
            Protocol::OpenaiResponses if items(&body["output"]).is_empty() => body["output"] = pieces.into(),
            Protocol::OpenaiResponses => {}
            Protocol::OpenaiChat => {
                body["message"]["tool_calls"] = pieces.into();
                let choice = json!({"message": body["message"].take(), "finish_reason": body["finish_reason"].take()});
                body["choices"] = json!([choice]);
            }
            Protocol::Anthropic => {
                for block in &mut pieces {
                    if let Some(written) = remove(block, "partial_json").filter(|written| written != "") {
                        block["input"] = serde_json::from_str(text(&written)).unwrap_or(written);
                    }
                }
                body["content"] = pieces.into();
            }
            Protocol::Gemini if body["candidate"].is_null() => {}
            Protocol::Gemini => {
                *field(&mut body["candidate"], "content") = json!({"parts": pieces});
                body["candidates"] = json!([body["candidate"].take()]);
            }
        }
        if let Some(error) = error {
            body["error"] = error;
        }
        Some(body)
    }
}

pub(super) fn is_error(event: &Value) -> bool {
    event["type"] == "error"
        || event["error"].as_object().is_some_and(|fields| !fields.is_empty())
        || !text(&event["error"]).is_empty()
}

fn merge(target: &mut Value, source: &Value) {
    for (name, value) in source.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        *field(target, name) = value.clone();
    }
}

fn append(target: &mut Value, more: &Value) {
    match (target, more) {
        (Value::String(so_far), Value::String(more)) => so_far.push_str(more),
        (target, Value::String(_)) => *target = more.clone(),
        _ => {}
    }
}
