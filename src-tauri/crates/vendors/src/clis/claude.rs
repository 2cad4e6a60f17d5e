//! Anthropic's Claude Code.

use probe_agents::Protocol;
use serde_json::Value;

use super::{Cli, Launch, words};
use crate::Relay;
use crate::relay::text;

pub(super) const CLI: Cli = Cli {
    name: "claude-code",
    program: "claude",
    package: "@anthropic-ai/claude-code@2.1.358",
    protocol: Protocol::Anthropic,
    disguise: None,
    launch,
    answer,
};

fn launch(relay: &Relay, own: &str, _port: u16) -> Launch {
    let model = &relay.model;
    let mut arguments =
        words("--print --output-format json --safe-mode --no-session-persistence --dangerously-skip-permissions");
    // Findings that went to ReportFindings would be missing from the final message.
    arguments
        .extend(["--disallowedTools=WebSearch,WebFetch,ReportFindings".to_owned(), format!("--model={}", model.id)]);
    let effort = model.effort.as_deref().map(str::to_ascii_lowercase).filter(|effort| effort != "none");
    arguments.extend(effort.map(|effort| format!("--effort={effort}")));
    let mut env = vec![
        ("CLAUDE_CONFIG_DIR", format!("{own}/claude")),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".to_owned()),
        // The code in a prompt is full of at signs, which would attach files.
        ("CLAUDE_CODE_DISABLE_FILE_MENTIONS", "1".to_owned()),
        ("CLAUDE_CODE_MAX_OUTPUT_TOKENS", model.max_output_tokens.to_string()),
        ("API_TIMEOUT_MS", (u64::from(relay.provider.timeout_seconds) * 1000).to_string()),
        // Without this it does not skip approvals for root, which most images run as.
        ("IS_SANDBOX", "1".to_owned()),
    ];
    // Side requests then have the form that the model which answers them takes.
    let aliases = ["ANTHROPIC_DEFAULT_HAIKU_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL"];
    env.extend(aliases.map(|name| (name, model.id.clone())));
    Launch { arguments, env, files: Vec::new() }
}

/// The subtype can be `success` beside an error.
fn answer(events: &[Value]) -> Option<Result<String, String>> {
    let end = events.iter().rfind(|event| event["type"] == "result")?;
    let result = text(&end["result"]).to_owned();
    Some(if end["subtype"] == "success" && end["is_error"] != true { Ok(result) } else { Err(result) })
}
