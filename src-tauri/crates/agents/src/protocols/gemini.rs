//! Gemini's generateContent.

use serde_json::{Value, json};

use super::{
    Format, Request, arguments_object, count, is_silent, items, native, refused, replayable, spoken, stopped, text,
    tool_call, unreadable,
};
use crate::schema::Dialect;
use crate::{Ending, Failure, FailureKind, Message, Protocol, Reply, Tool, ToolResult, Usage};

/// Google's stand-in for the signature of a call that another model made.
const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn body(request: &Request) -> Value {
    let Request { model, conversation, .. } = request;
    let combines_with_tools = generation(&model.id).is_some_and(|generation| generation >= 3);
    let (format, system) = request.format_and_system(Dialect::Gemini, combines_with_tools);
    let mut contents: Vec<Value> = Vec::new();
    for message in &conversation.messages {
        contents.push(match message {
            Message::User(text) => json!({"role": "user", "parts": [{"text": text}]}),
            Message::Assistant(reply) => json!({"role": "model", "parts": assistant(reply)}),
            Message::ToolResults(results) => {
                let calls = contents.last().map_or(&[][..], |turn| items(&turn["parts"]));
                let parts: Value = results.iter().map(|result| function_response(result, calls)).collect();
                json!({"role": "user", "parts": parts})
            }
        });
    }

    let mut config = json!({"maxOutputTokens": model.max_output_tokens});
    if let Some(seed) = conversation.seed {
        config["seed"] = seed.into();
    }
    match request.effort().as_deref() {
        None => {}
        Some("none") => config["thinkingConfig"] = json!({"thinkingBudget": 0}),
        Some(effort) => config["thinkingConfig"] = json!({"thinkingLevel": effort.to_ascii_uppercase()}),
    }
    if !matches!(format, Format::Free) {
        config["responseMimeType"] = json!("application/json");
    }
    if let Format::Schema { schema, .. } = format {
        config["responseJsonSchema"] = schema;
    }
    let mut body = json!({"contents": contents, "generationConfig": config});
    if !system.is_empty() {
        body["systemInstruction"] = json!({"parts": [{"text": system}]});
    }
    if !conversation.tools.is_empty() {
        body["tools"] = json!([{"functionDeclarations": conversation.tools.iter().map(declare).collect::<Value>()}]);
    }
    body
}

/// The 3 of `gemini-3.1-pro`. Earlier generations reject a response format beside tools.
fn generation(id: &str) -> Option<u32> {
    id.split_once("gemini-")?.1.split(['.', '-']).next()?.parse().ok()
}

fn declare(tool: &Tool) -> Value {
    let parameters = Dialect::Gemini.lower(&tool.parameters).unwrap_or_else(|| tool.parameters.clone());
    json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": parameters})
}

fn assistant(reply: &Reply) -> Vec<Value> {
    if let Some(parts) = replayable(reply, Protocol::Gemini) {
        return parts.to_vec();
    }
    let calls = reply.tool_calls.iter().enumerate().map(|(index, call)| {
        let mut part = json!({"functionCall": {"name": call.name, "args": arguments_object(call)}});
        if index == 0 {
            part["thoughtSignature"] = json!(FOREIGN_SIGNATURE);
        }
        part
    });
    spoken(reply).map(|text| json!({"text": text})).into_iter().chain(calls).collect()
}

/// The id is repeated only if the model gave it.
fn function_response(result: &ToolResult, calls: &[Value]) -> Value {
    let field = if result.is_error { "error" } else { "output" };
    let mut response = json!({"name": result.name, "response": {field: result.text}});
    if calls.iter().any(|part| part["functionCall"]["id"] == result.call_id) {
        response["id"] = json!(result.call_id);
    }
    json!({"functionResponse": response})
}

pub(super) fn reply(body: &Value, turn: usize) -> Result<Reply, Failure> {
    let candidate = &body["candidates"][0];
    if !candidate.is_object() {
        let feedback = &body["promptFeedback"];
        let reason = feedback["blockReason"].as_str().ok_or_else(|| unreadable(body, "candidates"))?;
        let ending = refused(&["the prompt was blocked", reason, text(&feedback["blockReasonMessage"])]);
        return Ok(Reply { ending, ..Reply::saying("") });
    }
    let parts = items(&candidate["content"]["parts"]);
    let calls = (parts.iter().filter_map(|part| part.get("functionCall")).enumerate())
        .map(|(index, call)| tool_call(&call["id"], &call["name"], &call["args"], (turn, index)));
    let mut reply = Reply {
        text: parts.iter().filter(|part| part["thought"] != true).map(|part| text(&part["text"])).collect(),
        tool_calls: calls.collect(),
        ending: Ending::Complete,
        native: native(Protocol::Gemini, parts),
    };
    let (reason, message) = (text(&candidate["finishReason"]), text(&candidate["finishMessage"]));
    let failure = || stopped(&format!("{reason} {message}"));
    reply.ending = match reason {
        "STOP" => Ending::Complete,
        "MAX_TOKENS" => Ending::Truncated,
        "SAFETY" | "RECITATION" | "PROHIBITED_CONTENT" | "BLOCKLIST" | "SPII" | "LANGUAGE" | "MODEL_ARMOR" => {
            refused(&[reason, message])
        }
        "MISSING_THOUGHT_SIGNATURE" => return Err(Failure { kind: FailureKind::Request, ..failure() }),
        "" if is_silent(&reply) => return Err(unreadable(body, "parts or finish reason")),
        "" => Ending::Complete,
        // Every other reason, such as a malformed call, is a fault of this one sample.
        _ => return Err(failure()),
    };
    Ok(reply)
}

/// Here the cache is part of the prompt, thoughts come on top of the candidates, and a zero is left out.
pub(super) fn usage(usage: &Value) -> Option<Usage> {
    let prompt = count(&usage["promptTokenCount"])?;
    let optional = |name: &str| count(&usage[name]).unwrap_or(0);
    let cache_read = optional("cachedContentTokenCount").min(prompt);
    Some(Usage {
        input: (prompt - cache_read).saturating_add(optional("toolUsePromptTokenCount")),
        cache_read,
        output: optional("candidatesTokenCount"),
        reasoning: optional("thoughtsTokenCount"),
        ..Usage::default()
    })
}
