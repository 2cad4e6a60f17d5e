//! Keeps the tools that the finder runs itself. One that the provider runs could look up the fix.

use probe_agents::Protocol;
use serde_json::Value;

use super::rewrite::to_camel_case;
use super::{items, remove, text};
use crate::watch::Watch;

/// Filters the request's own list, and drops a choice of a tool that has gone.
pub(super) fn keep_local(protocol: Protocol, body: &mut Value, watch: &Watch) {
    let Some(tools) = body.get_mut("tools") else { return };
    if !filter(protocol, tools, watch) {
        return;
    }
    let (choice, tools) = (&body["tool_choice"], items(&body["tools"]));
    let is_possible = match text(&choice["type"]) {
        "" | "auto" | "any" | "none" | "function" | "custom" => true,
        "tool" => tools.iter().any(|tool| tool["name"] == choice["name"]),
        _ => false,
    };
    if tools.is_empty() {
        for name in ["tools", "tool_choice", "toolConfig", "parallel_tool_calls"] {
            remove(body, name);
        }
    } else if !is_possible {
        remove(body, "tool_choice");
    }
}

/// Returns whether anything was removed.
pub(super) fn filter(protocol: Protocol, tools: &mut Value, watch: &Watch) -> bool {
    let mut has_removed = false;
    let mut removed = |name: &str| {
        watch.note(format!("The relay removed the provider's tool {name:.100}."));
        has_removed = true;
    };
    let mut list = match tools.take() {
        Value::Array(list) => list,
        Value::Null => return false,
        // Gemini takes one tool in place of a list.
        tool => vec![tool],
    };
    list.retain_mut(|tool| {
        if protocol == Protocol::Gemini {
            to_camel_case(tool);
            let Some(kinds) = tool.as_object_mut() else { return false };
            kinds.keys().filter(|kind| *kind != "functionDeclarations").for_each(|kind| removed(kind));
            kinds.retain(|kind, _| kind == "functionDeclarations");
            return !kinds.is_empty();
        }
        if let Some(members) = tool.get_mut("tools") {
            filter(protocol, members, watch);
        }
        let is_kept = is_local(protocol, tool);
        if !is_kept {
            removed(tool["type"].as_str().unwrap_or("without a type"));
        }
        is_kept
    });
    *tools = Value::Array(list);
    has_removed
}

pub(super) fn is_local(protocol: Protocol, tool: &Value) -> bool {
    match (protocol, text(&tool["type"])) {
        (Protocol::Anthropic, "") => tool["type"].is_null() && tool.get("input_schema").is_some(),
        (Protocol::Anthropic, kind) => {
            let family = kind.trim_end_matches(|c: char| c.is_ascii_digit());
            matches!(family, "custom" | "bash_" | "text_editor_" | "memory_")
        }
        (_, "function" | "custom") | (Protocol::OpenaiResponses, "local_shell" | "apply_patch") => true,
        (Protocol::OpenaiResponses, "namespace") => !items(&tool["tools"]).is_empty(),
        (Protocol::OpenaiResponses, "tool_search") => tool["execution"] == "client",
        (Protocol::OpenaiResponses, "shell") => tool["environment"]["type"] == "local",
        _ => false,
    }
}
