//! OpenAI's Responses, with nothing stored at the provider.

use serde_json::{Value, json};

use super::{
    Format, Request, items, native, openai, refused, replayable, spoken, stopped, text, tool_call, unreadable,
};
use crate::schema::Dialect;
use crate::{Ending, Failure, Message, Protocol, Reply};

pub(super) fn body(request: &Request) -> Value {
    let Request { model, conversation, .. } = request;
    let (format, system) = request.format_and_system(Dialect::Openai, true);
    let mut input = Vec::new();
    // JSON mode looks for the word "JSON" in the input, and does not look in `instructions`.
    if !system.is_empty() {
        input.push(json!({"role": "system", "content": system}));
    }
    for message in &conversation.messages {
        match message {
            Message::User(text) => input.push(json!({"role": "user", "content": text})),
            Message::Assistant(reply) => input.extend(assistant(reply)),
            Message::ToolResults(results) => input.extend(results.iter().map(|result| {
                json!({"type": "function_call_output", "call_id": result.call_id, "output": openai::result_text(result)})
            })),
        }
    }

    let mut body = json!({
        "model": model.id,
        "input": input,
        "max_output_tokens": model.max_output_tokens,
        "store": false,
    });
    // Models that do not reason reject this, and those that do need it to carry their reasoning between turns.
    if !["gpt-3", "gpt-4", "chatgpt-", "ft:gpt-3", "ft:gpt-4"].iter().any(|family| model.id.starts_with(family)) {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if let Some(effort) = request.effort() {
        body["reasoning"] = json!({"effort": effort});
    }
    if !conversation.tools.is_empty() {
        let declare = |tool| {
            let mut function = openai::function(tool);
            function["type"] = json!("function");
            function
        };
        body["tools"] = conversation.tools.iter().map(declare).collect();
    }
    match format {
        Format::Free => {}
        Format::Json => body["text"] = json!({"format": {"type": "json_object"}}),
        Format::Schema { name, schema } => {
            body["text"] = json!({"format": {"type": "json_schema", "name": name, "strict": true, "schema": schema}});
        }
    }
    body
}

fn assistant(reply: &Reply) -> Vec<Value> {
    if let Some(items) = replayable(reply, Protocol::OpenaiResponses) {
        // A reply that was cut off can end in reasoning, which is rejected without an item after it.
        let end = items.iter().rposition(|item| item["type"] != "reasoning").map_or(0, |last| last + 1);
        let mut items = items[..end].to_vec();
        let calls = items.iter_mut().filter(|item| item["type"] == "function_call");
        calls.zip(&reply.tool_calls).for_each(|(item, call)| item["call_id"] = json!(call.id));
        return items;
    }
    let said = spoken(reply).map(|text| json!({"role": "assistant", "content": text}));
    let calls = reply.tool_calls.iter().map(
        |call| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}),
    );
    said.into_iter().chain(calls).collect()
}

pub(super) fn reply(body: &Value, turn: usize) -> Result<Reply, Failure> {
    let output = items(&body["output"]);
    let of_type = |kind: &'static str| output.iter().filter(move |item| item["type"] == kind);
    let refusal = of_type("message").flat_map(|item| items(&item["content"])).find(|part| part["type"] == "refusal");
    let ending = match (refusal, text(&body["status"])) {
        (Some(part), _) => refused(&[text(&part["refusal"])]),
        (_, "incomplete") if body["incomplete_details"]["reason"] == "content_filter" => refused(&["content_filter"]),
        (_, "incomplete") => Ending::Truncated,
        (_, status @ ("failed" | "cancelled" | "queued" | "in_progress")) => return Err(stopped(status)),
        _ if !body["output"].is_array() => return Err(unreadable(body, "output")),
        _ => Ending::Complete,
    };
    // Commentary is the model talking on its way to the answer.
    let has_answer = of_type("message").any(|item| item["phase"] != "commentary");
    let said: Vec<String> = of_type("message")
        .filter(|item| !has_answer || item["phase"] != "commentary")
        .map(|item| items(&item["content"]).iter().map(|part| text(&part["text"])).collect())
        .collect();
    let calls = of_type("function_call")
        .enumerate()
        .map(|(index, call)| tool_call(&call["call_id"], &call["name"], &call["arguments"], (turn, index)));
    let native = native(Protocol::OpenaiResponses, output);
    Ok(Reply { text: said.join("\n"), tool_calls: calls.collect(), ending, native })
}
