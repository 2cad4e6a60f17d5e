//! Anthropic's Messages.

use serde_json::{Value, json};

use super::{
    Format, Request, arguments_object, count, identifier, items, native, refused, replayable, spoken, text, tool_call,
    unreadable,
};
use crate::schema::Dialect;
use crate::{Ending, Failure, Message, Protocol, Reply, Tool, ToolResult, Usage};

pub(super) fn body(request: &Request) -> Value {
    let Request { model, conversation, .. } = request;
    let (format, system) = request.format_and_system(Dialect::Anthropic, true);
    let messages = conversation.messages.iter().map(|message| match message {
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant(reply) => json!({"role": "assistant", "content": assistant(reply)}),
        Message::ToolResults(results) => {
            json!({"role": "user", "content": results.iter().map(tool_result).collect::<Value>()})
        }
    });

    let mut body = json!({"model": model.id, "max_tokens": model.max_output_tokens});
    if !system.is_empty() {
        body["system"] = json!(system);
    }
    body["messages"] = messages.collect();
    match request.effort().as_deref() {
        None => {}
        Some("none") => body["thinking"] = json!({"type": "disabled"}),
        Some(effort) => {
            body["thinking"] = json!({"type": "adaptive"});
            body["output_config"]["effort"] = json!(effort);
        }
    }
    if !conversation.tools.is_empty() {
        let declare =
            |tool: &Tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters});
        body["tools"] = conversation.tools.iter().map(declare).collect();
    }
    // There is no mode for JSON without a schema.
    if let Format::Schema { schema, .. } = format {
        body["output_config"]["format"] = json!({"type": "json_schema", "schema": schema});
    }
    body
}

fn assistant(reply: &Reply) -> Vec<Value> {
    if let Some(blocks) = replayable(reply, Protocol::Anthropic) {
        // The service can send a blank text block, and does not take one back.
        let is_blank = |block: &Value| block["type"] == "text" && text(&block["text"]).trim().is_empty();
        let mut blocks: Vec<Value> = blocks.iter().filter(|block| !is_blank(block)).cloned().collect();
        let calls = blocks.iter_mut().filter(|block| block["type"] == "tool_use");
        calls.zip(&reply.tool_calls).for_each(|(block, call)| block["id"] = json!(identifier(&call.id)));
        return blocks;
    }
    let said = spoken(reply).map(|text| json!({"type": "text", "text": text}));
    let calls = reply.tool_calls.iter().map(
        |call| json!({"type": "tool_use", "id": identifier(&call.id), "name": call.name, "input": arguments_object(call)}),
    );
    said.into_iter().chain(calls).collect()
}

fn tool_result(result: &ToolResult) -> Value {
    // An error without content is rejected.
    let content = if result.is_error && result.text.is_empty() { "Error" } else { &result.text };
    let id = identifier(&result.call_id);
    json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": result.is_error})
}

pub(super) fn reply(body: &Value, turn: usize) -> Result<Reply, Failure> {
    let details = &body["stop_details"];
    let ending = match text(&body["stop_reason"]) {
        "refusal" => refused(&[text(&details["category"]), text(&details["explanation"])]),
        "max_tokens" | "model_context_window_exceeded" => Ending::Truncated,
        "pause_turn" => Ending::Paused,
        _ if !body["content"].is_array() => return Err(unreadable(body, "content")),
        _ => Ending::Complete,
    };
    let blocks = items(&body["content"]);
    let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
    let calls = of_type("tool_use")
        .enumerate()
        .map(|(index, call)| tool_call(&call["id"], &call["name"], &call["input"], (turn, index)));
    Ok(Reply {
        text: of_type("text").map(|block| text(&block["text"])).collect(),
        tool_calls: calls.collect(),
        ending,
        native: native(Protocol::Anthropic, blocks),
    })
}

/// Here the cache's tokens come on top of `input_tokens`, and thinking is part of `output_tokens`.
pub(super) fn usage(usage: &Value) -> Option<Usage> {
    let (input, generated) = (count(&usage["input_tokens"])?, count(&usage["output_tokens"])?);
    let optional = |value: &Value| count(value).unwrap_or(0);
    let cache_write_hour = optional(&usage["cache_creation"]["ephemeral_1h_input_tokens"]);
    let cache_write = optional(&usage["cache_creation_input_tokens"])
        .saturating_sub(cache_write_hour)
        .max(optional(&usage["cache_creation"]["ephemeral_5m_input_tokens"]));
    let reasoning = optional(&usage["output_tokens_details"]["thinking_tokens"]).min(generated);
    let cache_read = optional(&usage["cache_read_input_tokens"]);
    Some(Usage { input, cache_read, cache_write, cache_write_hour, output: generated - reasoning, reasoning })
}
