//! The size of a request before it is sent, without the provider's tokenizer.

use serde_json::Value;

use crate::{Conversation, Message};

/// The tokens that providers and chat templates put around what they are given.
struct Framing {
    request: u64,
    /// The provider's own instructions on tools, and again on schemas.
    feature: u64,
    item: u64,
}

/// An upper bound on the input tokens, on any protocol: no token is shorter than a byte, and the framing is allowed
/// well over what providers document.
pub fn most_input_tokens(conversation: &Conversation) -> u64 {
    let size = Size::of(conversation);
    // Providers indent schemas, and a dialect may spell their bounds out in words.
    let bytes = size.text + size.native + 2 * size.schemas;
    size.framed(bytes, Framing { request: 512, feature: 1024, item: 64 })
}

/// A guess at the input tokens, for mixed prose and code.
pub fn likely_input_tokens(conversation: &Conversation) -> u64 {
    const BYTES_PER_TOKEN: f64 = 3.6;
    let size = Size::of(conversation);
    let tokens = ((size.text + size.schemas) as f64 / BYTES_PER_TOKEN).ceil() as u64;
    size.framed(tokens, Framing { request: 3, feature: 40, item: 4 })
}

#[derive(Default)]
struct Size {
    text: u64,
    native: u64,
    schemas: u64,
    hidden_tokens: u64,
    features: u64,
    items: u64,
}

impl Size {
    fn of(conversation: &Conversation) -> Size {
        let mut size = Size::default();
        size.add_item(conversation.system.len());
        for message in &conversation.messages {
            match message {
                Message::User(text) => size.add_item(text.len()),
                Message::Assistant(reply) => {
                    size.add_item(reply.text.len());
                    for call in &reply.tool_calls {
                        size.add_item(call.id.len() + call.name.len() + escaped_length(&call.arguments));
                    }
                    if let Some(native) = &reply.native {
                        size.native += native.items.iter().map(json_length).sum::<u64>();
                        size.hidden_tokens = size.hidden_tokens.saturating_add(native.hidden_tokens);
                    }
                }
                Message::ToolResults(results) => {
                    for result in results {
                        size.add_item(result.call_id.len() + result.name.len() + escaped_length(&result.text));
                    }
                }
            }
        }
        for tool in &conversation.tools {
            size.add_item(tool.name.len() + escaped_length(&tool.description));
            size.schemas += json_length(&tool.parameters);
        }
        if let Some(schema) = &conversation.schema {
            size.add_item(schema.name.len());
            size.schemas += json_length(&schema.json);
        }
        size.features = u64::from(!conversation.tools.is_empty()) + u64::from(conversation.schema.is_some());
        size
    }

    fn add_item(&mut self, bytes: usize) {
        self.text += bytes as u64;
        self.items += 1;
    }

    fn framed(&self, tokens: u64, framing: Framing) -> u64 {
        let around = framing.request + self.features * framing.feature + self.items * framing.item;
        (tokens + around).saturating_add(self.hidden_tokens)
    }
}

fn json_length(value: &Value) -> u64 {
    value.to_string().len() as u64
}

/// Some templates show the model a tool's text as a JSON string.
fn escaped_length(text: &str) -> usize {
    Value::from(text).to_string().len()
}
