//! A scripted server, and the question that most tests ask.

use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use probe_agents::{
    Attempt, Client, Conversation, Ending, Failure, Message, Model, Prices, Protocol, Provider, Reply, Schema, Secret,
    Tool, ToolResult,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub const KEY: &str = "sk-planted-Zq7Lm2Xw9Rt4Vb8Nc3Hs6Jd5";
pub const PROTOCOLS: [Protocol; 4] =
    [Protocol::OpenaiResponses, Protocol::OpenaiChat, Protocol::Anthropic, Protocol::Gemini];
pub const PRICES: Prices = Prices {
    input: 2.0,
    output: 10.0,
    cache_read: Some(0.2),
    cache_write: Some(2.5),
    cache_write_hour: Some(4.0),
    batch_factor: None,
};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Verdict {
    /// Why.
    pub reason: String,
    pub same: bool,
    #[schemars(range(min = 1, max = 5))]
    pub confidence: u8,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct ReadFile {
    pub path: String,
}

/// The schema of [`Verdict`] for a provider that enforces bounds.
pub fn verdict_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "reason": {"type": "string", "description": "Why."},
            "same": {"type": "boolean"},
            "confidence": {"type": "integer", "minimum": 1, "maximum": 5},
        },
        "required": ["reason", "same", "confidence"],
        "additionalProperties": false,
    })
}

pub fn read_file_schema() -> Value {
    json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"], "additionalProperties": false})
}

pub fn model() -> Model {
    Model { effort: Some("high".to_owned()), max_output_tokens: 900, ..Model::unlisted("judge-1") }
}

pub fn question() -> Conversation {
    Conversation {
        seed: None,
        system: "Judge.".to_owned(),
        messages: vec![Message::User("Same bug?".to_owned())],
        tools: Vec::new(),
        schema: Some(Schema::of::<Verdict>("verdict")),
    }
}

pub fn question_with_tool() -> Conversation {
    Conversation { tools: vec![Tool::of::<ReadFile>("read_file", "Reads a file.")], ..question() }
}

/// The conversation after the reply's first call has succeeded and its others have failed.
pub fn answered(reply: &Reply) -> Conversation {
    let results = reply.tool_calls.iter().enumerate().map(|(index, call)| ToolResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        text: if index == 0 { "x = 1" } else { "no such file" }.to_owned(),
        is_error: index > 0,
    });
    let mut conversation = question_with_tool();
    conversation.messages.extend([Message::Assistant(reply.clone()), Message::ToolResults(results.collect())]);
    // A resumed stage continues from the stored form.
    serde_json::from_str(&serde_json::to_string(&conversation).unwrap()).unwrap()
}

/// The least that each protocol sends for a complete reply.
pub fn saying(protocol: Protocol, text: &str) -> Value {
    match protocol {
        Protocol::OpenaiResponses => json!({"object": "response", "status": "completed", "output": [
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]},
        ]}),
        Protocol::OpenaiChat => {
            json!({"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": text}}]})
        }
        Protocol::Anthropic => json!({"stop_reason": "end_turn", "content": [{"type": "text", "text": text}]}),
        Protocol::Gemini => json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": text}]}}]}),
    }
}

#[derive(Clone)]
pub enum Script {
    Answer {
        status: u16,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// Writes these bytes, and nothing more until the server stops.
    Stall(&'static str),
}

pub fn status(status: u16, body: Value) -> Script {
    plain(status, &body.to_string())
}

pub fn ok(body: Value) -> Script {
    status(200, body)
}

pub fn plain(status: u16, body: &str) -> Script {
    Script::Answer { status, headers: Vec::new(), body: body.into() }
}

impl Script {
    pub fn header(mut self, name: &str, value: &str) -> Script {
        if let Script::Answer { headers, .. } = &mut self {
            headers.push((name.to_owned(), value.to_owned()));
        }
        self
    }
}

pub struct Seen {
    pub method: String,
    pub path: String,
    headers: Vec<tiny_http::Header>,
    pub body: Value,
}

impl Seen {
    pub fn header(&self, name: &'static str) -> Option<&str> {
        self.headers.iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
    }
}

/// Answers every request in the same way.
pub struct Server {
    http: Arc<tiny_http::Server>,
    seen: Receiver<Seen>,
}

impl Server {
    pub fn start(script: Script) -> Server {
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (sender, seen) = channel();
        let listener = Arc::clone(&http);
        thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut request in listener.incoming_requests() {
                let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let (method, path) = (request.method().to_string(), request.url().to_owned());
                sender.send(Seen { method, path, headers: request.headers().to_vec(), body }).ok();
                match script.clone() {
                    Script::Answer { status, headers, body } => {
                        let mut response = tiny_http::Response::from_data(body).with_status_code(status);
                        for (name, value) in headers {
                            response.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
                        }
                        // A client may hang up on an answer that is too large.
                        request.respond(response).ok();
                    }
                    Script::Stall(bytes) => {
                        let mut writer = request.into_writer();
                        writer.write_all(bytes.as_bytes()).and_then(|()| writer.flush()).unwrap();
                        stalled.push(writer);
                    }
                }
            }
        });
        Server { http, seen }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.http.server_addr())
    }

    pub fn provider(&self, protocol: Protocol) -> Provider {
        let version = if protocol == Protocol::Gemini { "v1beta" } else { "v1" };
        Provider::new("scripted", protocol, &format!("{}/{version}", self.url()))
    }

    pub fn requests(&self) -> Vec<Seen> {
        self.seen.try_iter().collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

pub fn client(provider: &Provider) -> Client {
    Client::with_key(provider, Some(Secret::new(KEY).unwrap())).unwrap()
}

/// Also checks that one attempt is one request.
pub fn exchange(protocol: Protocol, conversation: &Conversation, script: Script) -> (Attempt, Seen) {
    let server = Server::start(script);
    let attempt = client(&server.provider(protocol)).send(&model(), conversation);
    let mut requests = server.requests();
    assert_eq!(requests.len(), 1);
    (attempt, requests.remove(0))
}

pub fn sent(protocol: Protocol, conversation: &Conversation) -> Seen {
    exchange(protocol, conversation, ok(saying(protocol, "done"))).1
}

pub fn attempt(protocol: Protocol, script: Script) -> Attempt {
    exchange(protocol, &question(), script).0
}

pub fn reply(protocol: Protocol, body: Value) -> Reply {
    attempt(protocol, ok(body)).result.unwrap()
}

pub fn failure(protocol: Protocol, script: Script) -> Failure {
    attempt(protocol, script).result.unwrap_err()
}

#[track_caller]
pub fn assert_refused(attempt: Attempt, words: &str) {
    match attempt.result.map(|reply| reply.ending) {
        Ok(Ending::Refused(reason)) => assert_contains(&reason, words),
        other => panic!("not a refusal: {other:?}"),
    }
}

#[track_caller]
pub fn assert_contains(text: &str, words: &str) {
    assert!(text.contains(words), "{text:?} lacks {words:?}");
}

#[track_caller]
pub fn assert_dollars(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-12, "{actual} is not {expected}");
}
