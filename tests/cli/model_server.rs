//! A scripted model: on a loopback port in each provider's protocol, or answering batch files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use probe_api::pipeline::Settings;
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::support::{Desk, Outcome, assert_says, words};

pub const PROTOCOLS: [&str; 4] = ["openai-chat", "openai-responses", "anthropic", "gemini"];
/// Each reply reports 1,000 tokens in and 100 out, at $1 and $10 a million.
pub const COST_OF_A_REPLY: f64 = 0.002;

/// The real embedding model, downloaded once into Cargo's folder for tests.
static EMBEDDING_MODEL: LazyLock<PathBuf> = LazyLock::new(|| {
    let (desk, cache) = (Desk::with(&[]), Path::new(env!("CARGO_TARGET_TMPDIR")).join("downloads"));
    desk.write("in/bugs.csv", "bug_id,repo,description\nb,o/r,A bug.\n");
    desk.write("in/findings.csv", "finding_id,run_id,repo,description\nf,r,o/r,A finding.\n");
    let desk = desk.imported();
    std::fs::remove_dir_all(cache.join("probe-workbench/embeddings")).ok();
    let network = ["SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy"];
    let mut command = desk.command(crate::support::PROBE, &words("match s.probe --filter-only"));
    command.env("XDG_CACHE_HOME", &cache).envs(std::env::vars().filter(|(name, _)| network.contains(&name.as_str())));
    let outcome = Outcome::of(&mut command);
    assert_eq!(outcome.code, 0, "{}", outcome.err);
    cache.join("probe-workbench/models/Xenova/all-MiniLM-L6-v2")
});

/// One request, in any protocol.
#[derive(Clone, Debug)]
pub struct Seen {
    pub system: String,
    /// The first message.
    pub request: String,
    /// The later ones that are not the model's: tool results, and demands for a repair.
    pub later: Vec<String>,
    pub body: Value,
    pub headers: String,
}

pub enum Say {
    Text(String),
    Call(&'static str, Value),
    Refuse,
    /// An HTTP status with its body. It may be retried at once.
    Fail(u16, Value),
}

pub fn answer(value: Value) -> Say {
    Say::Text(value.to_string())
}

pub fn overloaded(status: u16) -> Say {
    Say::Fail(status, json!({"error": {"message": "The server is busy."}}))
}

type Script = dyn Fn(&Seen) -> Say + Send + Sync;

pub struct Model {
    server: Arc<Server>,
    script: Arc<Script>,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Model {
    pub fn new(script: impl Fn(&Seen) -> Say + Send + Sync + 'static) -> Self {
        let model = Self {
            server: Arc::new(Server::http("127.0.0.1:0").unwrap()),
            script: Arc::new(script),
            seen: Arc::default(),
        };
        let (server, script, log) = (model.server.clone(), model.script.clone(), model.seen.clone());
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let (script, log) = (script.clone(), log.clone());
                std::thread::spawn(move || {
                    let Ok(body) = serde_json::from_reader(request.as_reader()) else { return };
                    let seen = Seen { headers: format!("{:?}", request.headers()), ..read(body) };
                    log.lock().unwrap().push(seen.clone());
                    let (status, body) = write(request.url(), script(&seen));
                    let at_once: Header = "retry-after: 0".parse().unwrap();
                    request
                        .respond(Response::from_string(body.to_string()).with_status_code(status).with_header(at_once))
                        .ok();
                });
            }
        });
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    /// The requests since the last call.
    pub fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    /// Makes it the desk's model `m`.
    pub fn serve(&self, desk: &Desk, protocol: &str) {
        let settings = format!(
            "retries = 2\n[embedding]\nmodel_folder = {:?}\n\
             [[providers]]\nname = 'p'\nprotocol = '{protocol}'\nbase_url = '{}'\nconcurrency = 4\n\
             [[models]]\nname = 'm'\nprovider = 'p'\nid = 'scripted'\neffort = 'medium'\nmax_output_tokens = 100\n\
             prices = {{ input = 1.0, output = 10.0 }}\n",
            *EMBEDDING_MODEL,
            self.url()
        );
        desk.write(SETTINGS, settings);
        Settings::load(Some(&desk.path(SETTINGS))).unwrap();
    }

    /// The lines that answer a batch file, last request first.
    pub fn answer_batch(&self, requests: &str) -> Vec<String> {
        let line = |line: &str| {
            let request: Value = serde_json::from_str(line).unwrap();
            let (status, body) = write(request["url"].as_str().unwrap(), (self.script)(&read(request["body"].clone())));
            json!({"custom_id": request["custom_id"], "response": {"status_code": status, "body": body}, "error": null})
                .to_string()
        };
        requests.lines().rev().map(line).collect()
    }

    /// Runs a stage to its end through batch files alone, handing in each round's answers in two parts.
    pub fn run_in_batches(&self, desk: &Desk, stage: &str) -> usize {
        desk.fails(1, &words(&format!("{stage} --batch-out requests.jsonl")));
        for round in 1..40 {
            let answers = self.answer_batch(&desk.text("requests.jsonl"));
            let (first, second) = answers.split_at(answers.len() / 2);
            desk.write("first.jsonl", first.join("\n"));
            desk.write("second.jsonl", second.join("\n"));
            assert_says(&desk.fails(1, &words(&format!("{stage} --batch-in first.jsonl"))), &["--batch-out"]);
            let outcome = desk.run(&words(&format!("{stage} --batch-in second.jsonl --batch-out requests.jsonl")));
            if outcome.code == 0 {
                assert_eq!((desk.text("requests.jsonl"), self.take().len()), (String::new(), 0));
                return round;
            }
            assert_says(&outcome.err, &["Wrote"]);
        }
        panic!("{stage} never ends")
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

pub const SETTINGS: &str = "home/.config/probe-workbench/settings.toml";

fn read(body: Value) -> Seen {
    fn texts(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(parts) => parts.iter().map(texts).collect(),
            Value::Object(part) => ["text", "content", "parts", "output", "error", "functionResponse", "response"]
                .iter()
                .filter_map(|key| part.get(*key))
                .map(texts)
                .collect(),
            _ => String::new(),
        }
    }
    let messages = ["messages", "input", "contents"].iter().find_map(|key| body[key].as_array()).unwrap();
    let is_system = |message: &&Value| message["role"] == "system" || message["role"] == "developer";
    let is_own = |message: &&Value| {
        message["role"] == "assistant" || message["role"] == "model" || message["type"] == "function_call"
    };
    let system =
        messages.iter().filter(is_system).chain([&body["system"], &body["systemInstruction"]]).map(texts).collect();
    let mut later: Vec<String> =
        messages.iter().filter(|message| !is_system(message) && !is_own(message)).map(texts).collect();
    Seen { system, request: later.remove(0), later, body, headers: String::new() }
}

fn write(url: &str, say: Say) -> (u16, Value) {
    let (text, call) = match &say {
        Say::Fail(status, body) => return (*status, body.clone()),
        Say::Text(text) => (text.as_str(), None),
        Say::Call(name, arguments) => ("", Some((name, arguments))),
        Say::Refuse => ("", None),
    };
    let refuses = matches!(say, Say::Refuse);
    let usage = json!({"input_tokens": 1000, "output_tokens": 100});
    let body = if url.ends_with("/chat/completions") {
        let calls = call.map(|(name, arguments)| {
            [json!({"id": "c", "type": "function", "function": {"name": name, "arguments": arguments.to_string()}})]
        });
        let message =
            json!({"role": "assistant", "content": text, "tool_calls": calls, "refusal": refuses.then_some("No.")});
        json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}})
    } else if url.ends_with("/responses") {
        let part = if refuses {
            json!({"type": "refusal", "refusal": "No."})
        } else {
            json!({"type": "output_text", "text": text})
        };
        let item = call.map_or(json!({"type": "message", "role": "assistant", "content": [part]}), |(name, arguments)| {
            json!({"type": "function_call", "call_id": "c", "name": name, "arguments": arguments.to_string()})
        });
        json!({"object": "response", "status": "completed", "output": [item], "usage": usage})
    } else if url.ends_with("/messages") {
        let block = call.map_or(
            json!({"type": "text", "text": text}),
            |(name, input)| json!({"type": "tool_use", "id": "c", "name": name, "input": input}),
        );
        json!({"content": [block], "stop_reason": if refuses { "refusal" } else { "end_turn" }, "usage": usage})
    } else {
        let part =
            call.map_or(json!({"text": text}), |(name, args)| json!({"functionCall": {"name": name, "args": args}}));
        let candidate = json!({"content": {"role": "model", "parts": [part]}, "finishReason": if refuses { "SAFETY" } else { "STOP" }});
        json!({"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 100}})
    };
    (200, body)
}

/// The planted truth: two reports are one bug if they carry the same tag, such as `[[3]]`.
pub fn tags(text: &str) -> Vec<&str> {
    text.split("[[").skip(1).filter_map(|rest| Some(rest.split_once("]]")?.0)).collect()
}

pub fn fair_judge(seen: &Seen) -> Say {
    let tags = tags(&seen.request);
    answer(json!({"reasoning": format!("Tags {tags:?}."), "is_duplicate": tags.len() == 2 && tags[0] == tags[1]}))
}
