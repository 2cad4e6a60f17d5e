//! Makes a request ask for one bounded reply from the configured model, on what the request itself holds.

use probe_agents::{Conversation, Model, Protocol, Provider, request_body};
use serde_json::{Map, Value, json};

use super::{field, inputs, remove, text, tools};
use crate::http::Refusal;
use crate::watch::Watch;

// Providers keep adding fields that search, pick another model or change the price, so only known ones pass.
const RESPONSES_FIELDS: &str = "model input instructions tools tool_choice parallel_tool_calls reasoning text stream \
    stream_options store include max_output_tokens temperature top_p top_logprobs truncation prompt_cache_key \
    metadata client_metadata";
const CHAT_FIELDS: &str = "model messages tools tool_choice parallel_tool_calls functions function_call reasoning \
    reasoning_effort response_format verbosity stream stream_options max_tokens max_completion_tokens temperature \
    top_p top_k min_p seed stop frequency_penalty presence_penalty repetition_penalty logit_bias logprobs \
    top_logprobs prompt_cache_key";
const ANTHROPIC_FIELDS: &str = "model messages system tools tool_choice thinking output_config output_format stream \
    max_tokens temperature top_p top_k stop_sequences context_management cache_control metadata";
const GEMINI_FIELDS: &str = "contents systemInstruction tools toolConfig generationConfig safetySettings";
const GEMINI_CONFIG_FIELDS: &str = "maxOutputTokens thinkingConfig temperature topP topK seed stopSequences \
    presencePenalty frequencyPenalty responseMimeType responseSchema responseJsonSchema responseLogprobs logprobs";

/// They stand for input that the provider keeps, whose size is unknown. Without them the request means something else.
const STORED_INPUTS: [&str; 4] = ["previous_response_id", "conversation", "prompt", "cachedContent"];

/// The provider's own instructions on tools and schemas, and its template.
const FRAMING_TOKENS: u64 = 4096;
/// A picture of a few bytes can cost this much.
const ATTACHMENT_TOKENS: u64 = 8192;
const LEAST_THINKING_BUDGET: u64 = 1024;

pub(super) struct Rewritten {
    pub body: Value,
    pub most_input_tokens: u64,
    pub most_output_tokens: u64,
    /// The relay asked a Chat stream for its usage, and the client does not expect that last event.
    pub hides_usage: bool,
}

pub(super) fn rewrite(
    provider: &Provider,
    model: &Model,
    fields: Map<String, Value>,
    watch: &Watch,
) -> Result<Rewritten, Refusal> {
    let protocol = provider.protocol;
    let mut body = Value::Object(fields);
    if protocol == Protocol::Gemini {
        to_camel_case(&mut body);
        to_camel_case(&mut body["generationConfig"]);
        keep_known(&mut body["generationConfig"], GEMINI_CONFIG_FIELDS, watch);
    }
    if let Some(name) = STORED_INPUTS.iter().find(|name| !body[**name].is_null()) {
        return Err(Refusal::new(400, format!("{name} is not allowed; send the whole conversation")));
    }
    let known = match protocol {
        Protocol::OpenaiResponses => RESPONSES_FIELDS,
        Protocol::OpenaiChat => CHAT_FIELDS,
        Protocol::Anthropic => ANTHROPIC_FIELDS,
        Protocol::Gemini => GEMINI_FIELDS,
    };
    keep_known(&mut body, known, watch);
    tools::keep_local(protocol, &mut body, watch);
    let attachments = inputs::keep_inline(protocol, &mut body, watch)?;

    if protocol != Protocol::Gemini {
        let asked = std::mem::replace(&mut body["model"], json!(model.id));
        if asked.as_str().is_some_and(|asked| asked != model.id) {
            watch.note(format!("The relay asked {} in place of {:.100}.", model.id, text(&asked)));
        }
        // Lenient servers take "true" or 1 for true.
        if let Some(stream) = body.get_mut("stream") {
            *stream = json!(*stream == true);
        }
    }
    pin_effort(provider, model, &mut body);
    let most_output_tokens = cap_output(provider, model, &mut body);
    let mut hides_usage = false;
    match protocol {
        Protocol::OpenaiResponses => body["store"] = json!(false),
        Protocol::OpenaiChat if body["stream"] == true => {
            hides_usage = body["stream_options"]["include_usage"] != true;
            body["stream_options"] = json!({"include_usage": true});
        }
        Protocol::Anthropic => {
            // The other edits have the model write a summary, which the reply's counts leave out.
            if let Some(Value::Array(edits)) = body.pointer_mut("/context_management/edits") {
                edits.retain(|edit| text(&edit["type"]).starts_with("clear_"));
            }
        }
        Protocol::OpenaiChat | Protocol::Gemini => {}
    }
    // No token is shorter than a byte. Tools count twice, because providers indent their schemas.
    let bytes = (body.to_string().len() + body["tools"].to_string().len()) as u64;
    let most_input_tokens = bytes + FRAMING_TOKENS + attachments * ATTACHMENT_TOKENS;
    Ok(Rewritten { body, most_input_tokens, most_output_tokens, hides_usage })
}

fn keep_known(object: &mut Value, known: &str, watch: &Watch) {
    let Some(fields) = object.as_object_mut() else { return };
    fields.retain(|name, _| {
        let is_known = known.split(' ').any(|known| known == name);
        if !is_known {
            watch.note(format!("The relay removed the field {name:.100}."));
        }
        is_known
    });
}

/// Gemini takes each field under two spellings.
pub(super) fn to_camel_case(object: &mut Value) {
    let Some(fields) = object.as_object_mut() else { return };
    for (name, value) in std::mem::take(fields) {
        let mut words = name.split('_');
        let mut camel = words.next().unwrap_or_default().to_owned();
        for mut letters in words.map(str::chars) {
            camel.extend(letters.next().map(|first| first.to_ascii_uppercase()));
            camel.extend(letters);
        }
        fields.insert(camel, value);
    }
}

/// A study names its configurations by their effort, so a configured one holds whatever the finder asks for.
fn pin_effort(provider: &Provider, model: &Model, body: &mut Value) {
    let own = request_body(provider, model, &Conversation::default());
    if own["generationConfig"]["thinkingConfig"].is_object() {
        let thinking = field(&mut body["generationConfig"], "thinkingConfig");
        to_camel_case(thinking);
        thinking.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| name == "includeThoughts"));
    }
    if provider.protocol == Protocol::OpenaiChat && model.effort.is_some() {
        remove(body, "reasoning");
        remove(body, "reasoning_effort");
    }
    if own["thinking"]["type"] == "disabled" {
        body["thinking"] = own["thinking"].clone();
        remove(body, "context_management");
    }
    for pointer in [
        "/reasoning/effort",
        "/reasoning_effort",
        "/output_config/effort",
        "/generationConfig/thinkingConfig/thinkingLevel",
        "/generationConfig/thinkingConfig/thinkingBudget",
        "/provider",
    ] {
        if let Some(value) = own.pointer(pointer) {
            *pointer.split('/').skip(1).fold(&mut *body, field) = value.clone();
        }
    }
}

fn cap_output(provider: &Provider, model: &Model, body: &mut Value) -> u64 {
    let most = u64::from(model.max_output_tokens);
    let place = match provider.protocol {
        Protocol::OpenaiResponses => &mut body["max_output_tokens"],
        Protocol::Anthropic => &mut body["max_tokens"],
        Protocol::Gemini => field(&mut body["generationConfig"], "maxOutputTokens"),
        Protocol::OpenaiChat => {
            let asked = [remove(body, "max_completion_tokens"), remove(body, "max_tokens")];
            let place = &mut body[if provider.legacy_max_tokens { "max_tokens" } else { "max_completion_tokens" }];
            *place = asked.into_iter().flatten().find(Value::is_u64).unwrap_or_default();
            place
        }
    };
    // Some servers take zero for no limit.
    let cap = place.as_u64().filter(|asked| *asked > 0).map_or(most, |asked| asked.min(most));
    *place = json!(cap);
    // Anthropic wants the thinking budget below the cap.
    if body["thinking"]["budget_tokens"].as_u64().is_some_and(|budget| budget >= cap) {
        if cap > LEAST_THINKING_BUDGET {
            body["thinking"]["budget_tokens"] = json!(cap - 1);
        } else {
            remove(body, "thinking");
        }
    }
    cap
}
