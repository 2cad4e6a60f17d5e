//! Conversations to request bodies, and response bodies to attempts. Each protocol has a module, and none does I/O.

mod anthropic;
mod chat;
mod gemini;
mod openai;
mod responses;

use serde_json::{Value, json};
use url::Url;

use crate::classify::{self, Advice};
use crate::schema::Dialect;
use crate::{Attempt, Conversation, Ending, Failure, Model, Native, Protocol, Provider, Reply, SchemaMode, ToolCall};

/// The JSON that a [`Client`](crate::Client) of this provider sends. It never holds the key.
pub fn request_body(provider: &Provider, model: &Model, conversation: &Conversation) -> Value {
    let request = Request { provider, model, conversation };
    match provider.protocol {
        Protocol::OpenaiResponses => responses::body(&request),
        Protocol::OpenaiChat => chat::body(&request),
        Protocol::Anthropic => anthropic::body(&request),
        Protocol::Gemini => gemini::body(&request),
    }
}

struct Request<'a> {
    provider: &'a Provider,
    model: &'a Model,
    conversation: &'a Conversation,
}

/// What the server is asked to enforce.
enum Format {
    Free,
    Json,
    Schema { name: String, schema: Value },
}

impl Request<'_> {
    /// The format, and the system text, which gives the schema whenever the format does not.
    fn format_and_system(&self, dialect: Dialect, combines_with_tools: bool) -> (Format, String) {
        let Conversation { system, tools, schema, .. } = self.conversation;
        let Some(schema) = schema else { return (Format::Free, system.clone()) };
        let format = match self.provider.schema_mode {
            _ if !tools.is_empty() && !combines_with_tools => Format::Free,
            SchemaMode::JsonSchema => match dialect.lower(&schema.json) {
                Some(lowered) => {
                    return (Format::Schema { name: identifier(&schema.name), schema: lowered }, system.clone());
                }
                None => Format::Free,
            },
            SchemaMode::JsonObject if schema.json["type"] == "object" => Format::Json,
            SchemaMode::JsonObject | SchemaMode::Prompt => Format::Free,
        };
        (format, self.system_with_schema())
    }

    fn system_with_schema(&self) -> String {
        let Conversation { system, schema, .. } = self.conversation;
        let Some(schema) = schema else { return system.clone() };
        let gap = if system.is_empty() { "" } else { "\n\n" };
        let instruction = "Give your final answer as JSON alone, in the form that this JSON Schema describes:";
        format!("{system}{gap}{instruction}\n{}", schema.json)
    }

    fn is_hosted_at(&self, domain: &str) -> bool {
        let is_within = |host: &str| host == domain || host.ends_with(&format!(".{domain}"));
        Url::parse(&self.provider.base_url).is_ok_and(|url| url.host_str().is_some_and(is_within))
    }

    fn effort(&self) -> Option<String> {
        self.model.effort.as_deref().map(str::to_ascii_lowercase)
    }
}

pub(crate) struct Received<'a> {
    pub status: u16,
    pub advice: Advice,
    /// A body that is not JSON stands here as a string.
    pub body: &'a Value,
    /// The number of messages before this reply, which keeps made-up call ids apart.
    pub turn: usize,
}

pub(crate) fn read(protocol: Protocol, received: &Received) -> Attempt {
    // Google's errors sometimes come as a list of one.
    let body = received.body.get(0).unwrap_or(received.body);
    let usage = match protocol {
        Protocol::OpenaiResponses | Protocol::OpenaiChat => openai::usage(&body["usage"]),
        Protocol::Anthropic => anthropic::usage(&body["usage"]),
        Protocol::Gemini => gemini::usage(&body["usageMetadata"]),
    };
    let is_error =
        |error: &&Value| error.as_object().is_some_and(|fields| !fields.is_empty()) || !text(error).is_empty();
    let error = [&body["error"], &body["choices"][0]["error"]].into_iter().find(is_error);
    let mut result = if error.is_some() || !(200..300).contains(&received.status) || body["object"] == "error" {
        classify::error(received.status, received.advice, error.unwrap_or(body))
    } else {
        match protocol {
            Protocol::OpenaiResponses => responses::reply(body, received.turn),
            Protocol::OpenaiChat => chat::reply(body, received.turn),
            Protocol::Anthropic => anthropic::reply(body, received.turn),
            Protocol::Gemini => gemini::reply(body, received.turn),
        }
    };
    match (&mut result, usage) {
        (Ok(Reply { native: Some(native), .. }), Some(usage)) => {
            // Anthropic may count thinking as plain output.
            native.hidden_tokens = if protocol == Protocol::Anthropic { usage.all_output() } else { usage.reasoning };
        }
        (Err(failure), Some(_)) => failure.may_be_billed = false,
        _ => {}
    }
    Attempt { result, usage }
}

fn unreadable(body: &Value, lacking: &str) -> Failure {
    Failure::lost(match body.as_str() {
        Some(text) if text.trim().is_empty() => "the answer is empty".to_owned(),
        Some(text) => format!("the answer is not JSON: {}", classify::excerpt(text)),
        None => format!("the answer has no {lacking}: {}", classify::excerpt(&body.to_string())),
    })
}

fn stopped(reason: &str) -> Failure {
    Failure::lost(format!("the provider stopped the reply: {}", classify::excerpt(reason)))
}

fn refused(reasons: &[&str]) -> Ending {
    let reasons: Vec<&str> = reasons.iter().copied().filter(|reason| !reason.is_empty()).collect();
    Ending::Refused(if reasons.is_empty() { "refusal".to_owned() } else { classify::excerpt(&reasons.join(": ")) })
}

fn native(protocol: Protocol, items: &[Value]) -> Option<Native> {
    (!items.is_empty()).then(|| Native { protocol, items: items.to_vec(), hidden_tokens: 0 })
}

fn is_silent(reply: &Reply) -> bool {
    reply.text.trim().is_empty() && reply.tool_calls.is_empty()
}

/// The items to replay, if they are this protocol's. Providers reject reasoning that nothing follows.
fn replayable(reply: &Reply, protocol: Protocol) -> Option<&[Value]> {
    let native = reply.native.as_ref().filter(|native| native.protocol == protocol)?;
    (!is_silent(reply) || reply.ending == Ending::Paused).then_some(&native.items)
}

/// The text to send in place of native items. Providers reject an empty turn, and blank text beside calls.
fn spoken(reply: &Reply) -> Option<&str> {
    if is_silent(reply) {
        Some("(no answer)")
    } else {
        Some(reply.text.as_str()).filter(|text| !text.trim().is_empty())
    }
}

fn tool_call(id: &Value, name: &Value, arguments: &Value, (turn, index): (usize, usize)) -> ToolCall {
    let id = match text(id) {
        "" => format!("call_{turn}_{index}"),
        id => id.to_owned(),
    };
    let arguments = match arguments {
        Value::String(written) if !written.trim().is_empty() => written.clone(),
        Value::String(_) | Value::Null => "{}".to_owned(),
        parsed => parsed.to_string(),
    };
    ToolCall { id, name: text(name).to_owned(), arguments }
}

/// Servers parse the arguments of earlier calls, so malformed ones go back wrapped in an object.
fn arguments_object(call: &ToolCall) -> Value {
    let parsed = serde_json::from_str(&call.arguments).ok().filter(Value::is_object);
    parsed.unwrap_or_else(|| json!({"malformed_arguments": call.arguments}))
}

/// The strictest rule that a provider has for names and ids.
fn identifier(name: &str) -> String {
    let name = if name.is_empty() { "answer" } else { name };
    name.chars().take(64).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// A string, or nothing for any other value.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list, or nothing for any other value.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Some servers write counts as `12.0`.
fn count(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_f64().filter(|count| *count >= 0.0).map(|count| count.ceil() as u64))
}
