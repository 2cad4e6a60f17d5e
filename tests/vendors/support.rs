//! A container, a relay and a meter, set up in a line.

use std::sync::Mutex;
use std::time::Duration;

use probe_agents::{Model, Protocol, Provider, Secret, Usage};
use probe_model::Job;
use probe_sandbox::{Config, Container, Engine};
use probe_vendors::{Errand, Exchange, Finish, Finished, Meter, Relay, run_command};
use serde_json::{Value, json};

use crate::podman::Podman;
use crate::scripted_model::{CACHED_INPUT, FRESH_INPUT, OUTPUT, REASONING, ScriptedModel, Turn};

pub const KEY: &str = "sk-test-4fQ9zXw7LmN2/pR8vK3jH6tY1bC5";
pub const CAP: u32 = 2000;
pub const PROTOCOLS: [Protocol; 4] =
    [Protocol::OpenaiResponses, Protocol::OpenaiChat, Protocol::Anthropic, Protocol::Gemini];
pub const USAGE: Usage = Usage {
    input: FRESH_INPUT,
    cache_read: CACHED_INPUT,
    cache_write: 0,
    cache_write_hour: 0,
    output: OUTPUT,
    reasoning: REASONING,
};
/// By this name the client still runs where a test has hidden `python3` from the relay.
pub const CLIENT: &str = "/usr/bin/python3.?? /tmp/client.py";

pub fn model() -> Model {
    Model { max_output_tokens: CAP, ..Model::unlisted("pinned-model") }
}

pub fn saying(text: &'static str) -> ScriptedModel {
    ScriptedModel::start(move |_| Turn::Say(text.to_owned()))
}

pub fn relay_to(server: &ScriptedModel, protocol: Protocol, model: &Model) -> Relay {
    let provider = Provider::new("scripted", protocol, &server.base_url());
    Relay::with_key(&provider, model, Some(Secret::new(KEY).unwrap())).unwrap()
}

/// The least that the protocol takes, with these fields added.
pub fn request(protocol: Protocol, is_stream: bool, fields: Value) -> Value {
    let messages = json!([{"role": "user", "content": "Hello"}]);
    let action = if is_stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
    let (path, mut body) = match protocol {
        Protocol::OpenaiResponses => ("/responses".into(), json!({"input": messages})),
        Protocol::OpenaiChat => ("/chat/completions".into(), json!({"messages": messages})),
        Protocol::Anthropic => ("/messages?beta=true".into(), json!({"messages": messages})),
        Protocol::Gemini => (format!("/models/other:{action}"), json!({"contents": [{"parts": [{"text": "Hello"}]}]})),
    };
    if protocol != Protocol::Gemini {
        (body["model"], body["stream"]) = (json!("other"), json!(is_stream));
    }
    body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({"path": path, "body": body})
}

pub struct Entry {
    pub most_input: u64,
    pub most_output: u64,
    pub exchange: Exchange,
}

#[derive(Default)]
pub struct Ledger {
    pub most_entries: Option<usize>,
    pub entries: Mutex<Vec<Entry>>,
}

impl Ledger {
    pub fn take(&self) -> Vec<Entry> {
        std::mem::take(&mut self.entries.lock().unwrap())
    }
}

impl Meter for Ledger {
    fn exchange(&self, most_input: u64, most_output: u64, forward: &mut dyn FnMut() -> Exchange) -> Result<(), String> {
        if self.most_entries == Some(self.entries.lock().unwrap().len()) {
            return Err("the budget is used up".to_owned());
        }
        let exchange = forward();
        self.entries.lock().unwrap().push(Entry { most_input, most_output, exchange });
        Ok(())
    }
}

pub struct Bench {
    pub container: Container,
    pub job: Job,
    pub ledger: Ledger,
    pub timeout: Duration,
}

impl Bench {
    pub fn new() -> Bench {
        Bench::on(&Podman::shared().debian())
    }

    pub fn on(image: &str) -> Bench {
        let config = Config { engine: Some(Podman::shared().url()), ..Config::default() };
        let container =
            Engine::connect(&config).unwrap().start(image, "relay-tests", Duration::from_secs(900)).unwrap();
        let bench =
            Bench { container, job: Job::default(), ledger: Ledger::default(), timeout: Duration::from_secs(600) };
        let errand = Errand { folder: "/", ..bench.errand(include_str!("client.py")) };
        let finished = run_command("mkdir /tmp/tree && cat >/tmp/client.py", &errand, None).unwrap();
        assert_eq!(finished.finish, Finish::Answered(String::new()));
        bench
    }

    pub fn errand<'a>(&'a self, prompt: &'a str) -> Errand<'a> {
        Errand { container: &self.container, folder: "/tmp/tree", prompt, timeout: self.timeout, job: &self.job }
    }

    pub fn shell(&self, script: &str) -> String {
        answer(&run_command(script, &self.errand(""), None).unwrap()).to_owned()
    }

    pub fn run(&self, script: &str, relay: &Relay, requests: &[Value]) -> Finished {
        run_command(script, &self.errand(&json!(requests).to_string()), Some((relay, &self.ledger))).unwrap()
    }

    /// The responses to these requests from inside the container, and the log.
    pub fn ask(&self, relay: &Relay, requests: &[Value]) -> (Vec<Value>, String) {
        let finished = self.run(CLIENT, relay, requests);
        (serde_json::from_str(answer(&finished)).unwrap(), finished.log)
    }
}

pub fn answer(finished: &Finished) -> &str {
    let Finish::Answered(answer) = &finished.finish else { panic!("{finished:#?}") };
    answer
}

pub fn body(response: &Value) -> &str {
    response["body"].as_str().unwrap()
}
