//! Google's Gemini CLI. It has no flag for the effort, which the relay sets.

use probe_agents::Protocol;
use serde_json::{Value, json};

use super::{Cli, Launch, words};
use crate::Relay;
use crate::relay::{Disguise, text};

pub(super) const CLI: Cli = Cli {
    name: "gemini-cli",
    program: "gemini",
    package: "@google/gemini-cli@0.72.0",
    protocol: Protocol::Gemini,
    // It takes each at sign for a file to attach, and changes the white space and the backslashes around it, which
    // would plant bugs in the code. No setting stops that. Unicode keeps the stand-in out of all text.
    disguise: Some(Disguise { sign: "@", stand_in: "\u{fdd0}" }),
    launch,
    answer,
};

const POLICY: &str = r#"[[rule]]
toolName = ["google_web_search", "web_fetch"]
decision = "deny"
priority = 999
"#;

fn launch(relay: &Relay, own: &str, _port: u16) -> Launch {
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": false},
        "privacy": {"usageStatisticsEnabled": false},
        "advanced": {"ignoreLocalEnv": true},
    });
    let mut arguments = words("--skip-trust --approval-mode yolo --output-format stream-json");
    arguments.push(format!("--model={}", relay.model.id.trim_start_matches("models/")));
    Launch {
        arguments,
        env: vec![("GEMINI_CLI_HOME", own.to_owned())],
        files: vec![(".gemini/settings.json", settings.to_string()), (".gemini/policies/web.toml", POLICY.to_owned())],
    }
}

/// The final message comes in pieces, after the last tool's result.
fn answer(events: &[Value]) -> Option<Result<String, String>> {
    let end = events.iter().rfind(|event| event["type"] == "result")?;
    if end["status"] != "success" {
        return Some(Err(text(&end["error"]["message"]).to_owned()));
    }
    let last_turn = events.rsplit(|event| event["type"] == "tool_result").next()?;
    let pieces = last_turn.iter().filter(|event| event["type"] == "message" && event["role"] == "assistant");
    Some(Ok(pieces.map(|event| text(&event["content"])).collect()))
}
