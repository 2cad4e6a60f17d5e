//! OpenAI's Chat Completions, as OpenAI, OpenRouter, llama.cpp, vLLM and Ollama speak it.

use serde_json::{Value, json};

use super::{
    Format, Request, arguments_object, items, native, openai, refused, replayable, spoken, stopped, text, tool_call,
    unreadable,
};
use crate::schema::Dialect;
use crate::{Ending, Failure, Message, Protocol, Reply, ToolCall};

pub(super) fn body(request: &Request) -> Value {
    let Request { provider, model, conversation } = request;
    // Other servers turn the format into a grammar. It silently rules out every tool call, and the model never sees
    // it, so the fields' descriptions reach the model only through the system text.
    let is_openai = request.is_hosted_at("api.openai.com");
    let (format, system) = request.format_and_system(Dialect::Openai, is_openai);
    let system = if is_openai { system } else { request.system_with_schema() };
    let mut messages = Vec::new();
    if !system.is_empty() {
        messages.push(json!({"role": "system", "content": system}));
    }
    for message in &conversation.messages {
        match message {
            Message::User(text) => messages.push(json!({"role": "user", "content": text})),
            Message::Assistant(reply) => messages.push(assistant(reply)),
            Message::ToolResults(results) => messages.extend(results.iter().map(
                |result| json!({"role": "tool", "tool_call_id": result.call_id, "content": openai::result_text(result)}),
            )),
        }
    }

    let mut body = json!({"model": model.id, "messages": messages});
    let cap = if provider.legacy_max_tokens { "max_tokens" } else { "max_completion_tokens" };
    body[cap] = json!(model.max_output_tokens);
    if let Some(seed) = conversation.seed {
        body["seed"] = seed.into();
    }
    let is_openrouter = request.is_hosted_at("openrouter.ai");
    match request.effort() {
        Some(effort) if is_openrouter => body["reasoning"] = json!({"effort": effort}),
        Some(effort) => body["reasoning_effort"] = json!(effort),
        None => {}
    }
    if is_openrouter {
        // Without this it may pick an upstream that drops the schema or the effort.
        body["provider"] = json!({"require_parameters": true});
    }
    if !conversation.tools.is_empty() {
        let declare = |tool| json!({"type": "function", "function": openai::function(tool)});
        body["tools"] = conversation.tools.iter().map(declare).collect();
    }
    match format {
        Format::Free => {}
        Format::Json => body["response_format"] = json!({"type": "json_object"}),
        Format::Schema { name, schema } => {
            body["response_format"] =
                json!({"type": "json_schema", "json_schema": {"name": name, "strict": true, "schema": schema}});
        }
    }
    body
}

/// The server's own message, with what it could not take back mended: empty fields, and calls without an id or with
/// malformed arguments.
fn assistant(reply: &Reply) -> Value {
    let original = replayable(reply, Protocol::OpenaiChat).and_then(|items| items.first()?.as_object());
    let mut message = match original {
        Some(fields) => {
            let is_filled = |value: &Value| !value.is_null() && *value != json!([]);
            fields.iter().filter(|(_, value)| is_filled(value)).map(|(name, value)| (name, value.clone())).collect()
        }
        None => json!({"content": spoken(reply)}),
    };
    message["role"] = json!("assistant");
    if message["content"].is_null() {
        message["content"] = Value::Null;
    }
    if !reply.tool_calls.is_empty() {
        let calls =
            reply.tool_calls.iter().enumerate().map(|(index, call)| replay(call, &message["tool_calls"][index]));
        message["tool_calls"] = calls.collect();
    }
    message
}

fn replay(call: &ToolCall, original: &Value) -> Value {
    let object = arguments_object(call);
    let is_sound = serde_json::from_str::<Value>(&call.arguments).is_ok_and(|parsed| parsed == object);
    let arguments = if is_sound { call.arguments.clone() } else { object.to_string() };
    let mut replayed = if original.is_object() { original.clone() } else { json!({}) };
    replayed["id"] = json!(call.id);
    replayed["type"] = json!("function");
    replayed["function"] = json!({"name": call.name, "arguments": arguments});
    replayed
}

pub(super) fn reply(body: &Value, turn: usize) -> Result<Reply, Failure> {
    let choice = &body["choices"][0];
    let message = &choice["message"];
    let (finish, refusal) = (text(&choice["finish_reason"]), text(&message["refusal"]));
    let ending = match finish {
        _ if !refusal.is_empty() => refused(&[refusal]),
        "content_filter" | "refusal" => refused(&[finish]),
        "length" | "model_length" => Ending::Truncated,
        "error" | "abort" | "insufficient_system_resource" => return Err(stopped(finish)),
        _ if !message.is_object() => return Err(unreadable(body, "choices with a message")),
        _ => Ending::Complete,
    };
    let said = match &message["content"] {
        Value::Array(parts) => {
            parts.iter().filter(|part| part["type"] == "text").map(|part| text(&part["text"])).collect()
        }
        content => text(content).to_owned(),
    };
    let calls = items(&message["tool_calls"]).iter().enumerate().map(|(index, call)| {
        tool_call(&call["id"], &call["function"]["name"], &call["function"]["arguments"], (turn, index))
    });
    let native = native(Protocol::OpenaiChat, choice.get("message").cloned().as_slice());
    Ok(Reply { text: said, tool_calls: calls.collect(), ending, native })
}
