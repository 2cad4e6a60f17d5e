//! Keeps a conversation to what it holds itself. A provider that fetches an address is a route out of the container.

use probe_agents::Protocol;
use serde_json::{Value, json};

use super::{text, tools};
use crate::http::Refusal;
use crate::watch::Watch;

const CONVERSATION_FIELDS: [&str; 6] = ["input", "instructions", "messages", "system", "contents", "systemInstruction"];
/// What models and tools wrote is data to the provider, whatever its fields are called.
const OPAQUE_FIELDS: [&str; 6] = ["input", "arguments", "args", "response", "annotations", "citations"];
const STAND_IN: &str = "[An attachment was removed, because only inline data may be sent.]";

/// Replaces each part that points elsewhere with a note, and counts the inline attachments.
pub(super) fn keep_inline(protocol: Protocol, body: &mut Value, watch: &Watch) -> Result<u64, Refusal> {
    let mut attachments = 0;
    for name in CONVERSATION_FIELDS {
        if let Some(value) = body.get_mut(name) {
            attachments += walk(protocol, value, watch)?;
        }
    }
    Ok(attachments)
}

/// The JSON parser has bounded the depth.
fn walk(protocol: Protocol, value: &mut Value, watch: &Watch) -> Result<u64, Refusal> {
    // An item with nothing but an id is a reference too.
    let is_bare = value.get("id").is_some() && ["type", "role"].iter().all(|name| value[*name].is_null());
    if protocol == Protocol::OpenaiResponses && (is_bare || value["type"] == "item_reference") {
        return Err(Refusal::new(400, "item_reference is not allowed; send the whole conversation"));
    }
    // Anthropic lets a message add a tool.
    if let Some(tool) = value.get("definition").filter(|_| protocol == Protocol::Anthropic) {
        let refusal = || Refusal::new(400, "a message may not add a tool that the provider runs");
        return if tools::is_local(protocol, tool) { Ok(0) } else { Err(refusal()) };
    }
    if points_elsewhere(value) {
        watch.note("The relay removed an attachment that the provider would have fetched.");
        *value = match protocol {
            Protocol::OpenaiResponses => json!({"type": "input_text", "text": STAND_IN}),
            Protocol::OpenaiChat | Protocol::Anthropic => json!({"type": "text", "text": STAND_IN}),
            Protocol::Gemini => json!({"text": STAND_IN}),
        };
    }
    let carriers = ["image_url", "file_data", "source", "inlineData", "inline_data"];
    let mut attachments = u64::from(carriers.iter().any(|name| value.get(name).is_some()));
    match value {
        Value::Array(items) => {
            for item in items {
                attachments += walk(protocol, item, watch)?;
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                // For its newer models, Codex declares its tools inside the conversation.
                if name == "tools" {
                    tools::filter(protocol, field, watch);
                } else if !OPAQUE_FIELDS.contains(&name.as_str()) {
                    attachments += walk(protocol, field, watch)?;
                }
            }
        }
        _ => {}
    }
    Ok(attachments)
}

fn points_elsewhere(part: &Value) -> bool {
    let has = |value: &Value| !value.is_null();
    let is_foreign = |place: &Value| {
        let address = place.get("url").unwrap_or(place);
        has(address) && !text(address).starts_with("data:")
    };
    // These fields take bare base64, which has no colon, and on some servers an address.
    let contents = [&part["file_data"], &part["file"]["file_data"], &part["input_audio"]["data"]];
    let references = [&part["file_id"], &part["file"]["file_id"], &part["fileData"], &part["input_audio"]["url"]];
    ["image_url", "file_url", "audio_url", "video_url"].iter().any(|name| is_foreign(&part[*name]))
        || contents
            .into_iter()
            .any(|content| is_foreign(content) && content.as_str().is_none_or(|text| text.contains(':')))
        || references.into_iter().any(has)
        || (part["source"].is_object() && !matches!(text(&part["source"]["type"]), "base64" | "text" | "content"))
}
