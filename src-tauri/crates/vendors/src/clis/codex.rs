//! OpenAI's Codex CLI.

use probe_agents::Protocol;
use serde_json::{Value, json};

use super::{Cli, Launch, words};
use crate::Relay;
use crate::relay::text;

pub(super) const CLI: Cli = Cli {
    name: "codex",
    program: "codex",
    package: "@openai/codex@0.177.3",
    protocol: Protocol::OpenaiResponses,
    disguise: None,
    launch,
    answer,
};

fn launch(relay: &Relay, own: &str, port: u16) -> Launch {
    // A JSON string is a TOML string too.
    let model = json!(relay.model.id);
    let effort = relay.model.effort.as_deref().map(str::to_ascii_lowercase);
    let effort = effort.map(|effort| format!("model_reasoning_effort = {}", json!(effort))).unwrap_or_default();
    let patience = u64::from(relay.provider.timeout_seconds) * 1000;
    let settings = format!(
        r#"model = {model}
{effort}
model_provider = "probe"
web_search = "disabled"
project_doc_max_bytes = 0
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.probe]
name = "probe"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "OPENAI_API_KEY"
stream_idle_timeout_ms = {patience}
"#
    );
    Launch {
        arguments: words("exec --json --ephemeral --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox -"),
        env: vec![("CODEX_HOME", format!("{own}/codex"))],
        files: vec![("codex/config.toml", settings)],
    }
}

/// An `error` event may be a retry, so only the end of the turn counts.
fn answer(events: &[Value]) -> Option<Result<String, String>> {
    let end = events.iter().rfind(|event| matches!(text(&event["type"]), "turn.completed" | "turn.failed"))?;
    if end["type"] == "turn.failed" {
        return Some(Err(text(&end["error"]["message"]).to_owned()));
    }
    let message = events.iter().rfind(|event| event["item"]["type"] == "agent_message");
    Some(Ok(message.map_or("", |event| text(&event["item"]["text"])).to_owned()))
}
