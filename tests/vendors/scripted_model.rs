//! A model on loopback that speaks the four protocols, plainly or as a stream. It needs `serde_json` and `tiny_http`.

#![allow(dead_code, reason = "each test binary uses a part of this module")]

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// Every reply is billed as these, each protocol counting in its own way.
pub const FRESH_INPUT: u64 = 70;
pub const CACHED_INPUT: u64 = 30;
pub const OUTPUT: u64 = 15;
pub const REASONING: u64 = 5;

#[derive(Clone, Debug)]
pub struct Seen {
    pub url: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

pub enum Turn {
    Say(String),
    /// A few words, and a call of this command by the vendors' shell tool.
    Shell(String),
    /// A status, a content type and a body.
    Raw(u16, &'static str, String),
}

pub struct ScriptedModel {
    server: Arc<Server>,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl ScriptedModel {
    pub fn start(script: impl Fn(&Seen) -> Turn + Send + Sync + 'static) -> ScriptedModel {
        let model = ScriptedModel { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), seen: Arc::default() };
        let (server, log, script) = (model.server.clone(), model.seen.clone(), Arc::new(script));
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let (log, script) = (log.clone(), script.clone());
                thread::spawn(move || {
                    let pair = |header: &Header| (header.field.to_string().to_lowercase(), header.value.to_string());
                    let seen = Seen {
                        url: request.url().to_owned(),
                        headers: request.headers().iter().map(pair).collect(),
                        body: serde_json::from_reader(request.as_reader()).unwrap(),
                    };
                    log.lock().unwrap().push(seen.clone());
                    let (status, kind, body) = written(&seen, script(&seen));
                    let header = Header::from_bytes("content-type", kind).unwrap();
                    request.respond(Response::from_string(body).with_status_code(status).with_header(header)).ok();
                });
            }
        });
        model
    }

    /// In each conversation, has the agent run `command`, and then gives `answer` as the final message.
    pub fn agent(command: &str, answer: &str) -> ScriptedModel {
        let (command, answer) = (command.to_owned(), answer.to_owned());
        ScriptedModel::start(move |seen| {
            if seen.tool_results().is_empty() && seen.offers_shell() {
                Turn::Shell(command.clone())
            } else {
                Turn::Say(answer.clone())
            }
        })
    }

    /// For a provider of any protocol.
    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Seen {
    /// The results of tools in the conversation so far, as JSON text.
    pub fn tool_results(&self) -> Vec<String> {
        let is_result = |object: &&Value| {
            let kinds = ["function_call_output", "custom_tool_call_output", "tool_result"];
            kinds.iter().any(|kind| object["type"] == *kind) || object.get("functionResponse").is_some()
        };
        objects(&self.body).into_iter().filter(is_result).map(Value::to_string).collect()
    }

    /// The name, or else the type, of each tool that the request declares.
    pub fn tools(&self) -> Vec<&str> {
        let lists = objects(&self.body).into_iter().flat_map(|each| [&each["tools"], &each["functionDeclarations"]]);
        let tools = lists.filter_map(Value::as_array).flatten();
        tools.filter_map(|tool| tool["name"].as_str().or(tool["type"].as_str())).collect()
    }

    fn offers_shell(&self) -> bool {
        self.tools().iter().any(|name| ["exec_command", "exec", "Bash", "run_shell_command"].contains(name))
    }
}

fn objects(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        Value::Object(fields) => std::iter::once(value).chain(fields.values().flat_map(objects)).collect(),
        _ => Vec::new(),
    }
}

fn written(seen: &Seen, turn: Turn) -> (u16, &'static str, String) {
    let (said, command) = match &turn {
        Turn::Raw(status, kind, body) => return (*status, kind, body.clone()),
        Turn::Say(said) => (said.as_str(), None),
        Turn::Shell(command) => ("I will look first.", Some(command.as_str())),
    };
    let (whole, events) = match seen.url.rsplit('/').next().unwrap() {
        "responses" => responses(said, command, seen.tools().contains(&"exec")),
        "completions" => chat(said, seen.body["stream_options"]["include_usage"] == true),
        "messages" => anthropic(said, command),
        _ => gemini(said, command),
    };
    if seen.body["stream"] != true && !seen.url.ends_with(":streamGenerateContent?alt=sse") {
        return (200, "application/json", whole.to_string());
    }
    let event = |event: &Value| match (event["type"].as_str(), event.as_str()) {
        (Some(name), _) => format!("event: {name}\ndata: {event}\n\n"),
        (_, Some(word)) => format!("data: {word}\n\n"),
        _ => format!("data: {event}\r\n\r\n"),
    };
    (200, "text/event-stream", events.iter().map(event).collect())
}

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

/// For its newer models, Codex offers one tool that runs JavaScript, and the shell inside that.
fn responses(said: &str, command: Option<&str>, is_code_mode: bool) -> (Value, Vec<Value>) {
    let message = |content| json!({"type": "message", "id": "msg_1", "role": "assistant", "content": content});
    let mut output = vec![message(json!([{"type": "output_text", "text": said, "annotations": []}]))];
    output.extend(command.map(|command| json!({"cmd": command})).map(|arguments| match is_code_mode {
        true => json!({"type": "custom_tool_call", "call_id": "call_1", "name": "exec",
            "input": format!("text(await tools.exec_command({arguments}));")}),
        false => json!({"type": "function_call", "call_id": "call_1", "name": "exec_command",
            "arguments": arguments.to_string()}),
    }));
    let usage = json!({
        "input_tokens": FRESH_INPUT + CACHED_INPUT, "input_tokens_details": {"cached_tokens": CACHED_INPUT},
        "output_tokens": OUTPUT + REASONING, "output_tokens_details": {"reasoning_tokens": REASONING},
        "total_tokens": FRESH_INPUT + CACHED_INPUT + OUTPUT + REASONING,
    });
    let whole = json!({"id": "resp_1", "object": "response", "status": "completed", "output": output, "usage": usage});
    let mut events = vec![
        json!({"type": "response.created", "response": {"id": "resp_1", "status": "in_progress"}}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": message(json!([]))}),
    ];
    events.extend(
        halves(said).map(|half| json!({"type": "response.output_text.delta", "item_id": "msg_1", "delta": half})),
    );
    events.extend(output.iter().map(|item| json!({"type": "response.output_item.done", "item": item})));
    events.push(json!({"type": "response.completed", "response": whole}));
    (whole, events)
}

fn chat(said: &str, streams_usage: bool) -> (Value, Vec<Value>) {
    let usage = json!({
        "prompt_tokens": FRESH_INPUT + CACHED_INPUT, "prompt_tokens_details": {"cached_tokens": CACHED_INPUT},
        "completion_tokens": OUTPUT + REASONING, "completion_tokens_details": {"reasoning_tokens": REASONING},
    });
    let mut events = halves(said).map(|half| json!({"choices": [{"index": 0, "delta": {"content": half}}]})).to_vec();
    events.push(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}));
    events.extend(streams_usage.then(|| json!({"choices": [], "usage": usage})));
    events.push(json!("[DONE]"));
    let choice = json!({"index": 0, "message": {"role": "assistant", "content": said}, "finish_reason": "stop"});
    (json!({"choices": [choice], "usage": usage}), events)
}

fn anthropic(said: &str, command: Option<&str>) -> (Value, Vec<Value>) {
    let message = |content: Value, stop: Value, usage: Value| {
        json!({"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted", "content": content,
            "stop_reason": stop, "stop_sequence": null, "usage": usage})
    };
    let first = json!({"input_tokens": FRESH_INPUT, "cache_read_input_tokens": CACHED_INPUT, "output_tokens": 1});
    let last = json!({"output_tokens": OUTPUT + REASONING, "output_tokens_details": {"thinking_tokens": REASONING}});
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let stop = |index| json!({"type": "content_block_stop", "index": index});

    let mut content = vec![json!({"type": "text", "text": said})];
    let mut events = vec![json!({"type": "message_start", "message": message(json!([]), Value::Null, first.clone())})];
    events.extend([json!({"type": "ping"}), start(0, json!({"type": "text", "text": ""}))]);
    events.extend(halves(said).map(|half| delta(0, json!({"type": "text_delta", "text": half}))));
    events.push(stop(0));
    if let Some(input) = command.map(|command| json!({"command": command})) {
        let call = |input| json!({"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": input});
        events.push(start(1, call(json!({}))));
        events.extend(
            halves(&input.to_string()).map(|half| delta(1, json!({"type": "input_json_delta", "partial_json": half}))),
        );
        events.push(stop(1));
        content.push(call(input));
    }
    let reason = json!(if command.is_some() { "tool_use" } else { "end_turn" });
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": last}));
    events.push(json!({"type": "message_stop"}));
    let mut usage = first;
    usage.as_object_mut().unwrap().extend(last.as_object().unwrap().clone());
    (message(content.into(), reason, usage), events)
}

fn gemini(said: &str, command: Option<&str>) -> (Value, Vec<Value>) {
    let mut parts = halves(said).map(|half| json!({"text": half})).to_vec();
    parts.extend(
        command.map(|command| json!({"functionCall": {"name": "run_shell_command", "args": {"command": command}}})),
    );
    let ending = |parts: &[Value]| {
        json!({
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": FRESH_INPUT + CACHED_INPUT, "cachedContentTokenCount": CACHED_INPUT,
                "candidatesTokenCount": OUTPUT, "thoughtsTokenCount": REASONING},
        })
    };
    let opening = json!({
        "candidates": [{"content": {"role": "model", "parts": parts[..1]}}],
        "usageMetadata": {"promptTokenCount": FRESH_INPUT + CACHED_INPUT},
    });
    (ending(&parts), vec![opening, ending(&parts[1..])])
}
