//! A stored dialogue, put together again for people to read.

use std::collections::HashSet;

use anyhow::{Context, Result};
use probe_agents::{Conversation, Message, Reply};
use probe_model::Row;
use probe_store::Study;
use serde::Serialize;
use ts_rs::TS;

use crate::cells::Cells;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Transcript {
    /// The request's row, without its body and reply.
    pub request: Row,
    /// The attempts at this request alone.
    pub attempts: Vec<Row>,
    /// From the dialogue's start to this request's reply. Empty in a copy that leaves the bodies out.
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Turn {
    /// `instructions`, `request`, `reply`, `tool call` or `tool result`.
    pub role: &'static str,
    pub text: String,
}

pub fn transcript(study: &Study, request_id: &str) -> Result<Transcript> {
    let row = |id: &str| study.row("requests", &[("request_id", id)]);
    let mut request = row(request_id)?.with_context(|| format!("the study has no request {request_id:?}"))?;
    let (mut chain, mut seen) = (vec![request.clone()], HashSet::from([request_id.to_owned()]));
    while let Some(parent) = row(chain[chain.len() - 1].text("parent"))? {
        // A study is untrusted, and its parents could form a ring.
        if !seen.insert(parent.text("request_id").to_owned()) {
            break;
        }
        chain.push(parent);
    }

    let mut turns = Vec::new();
    for step in chain.iter().rev() {
        let mut messages: Vec<Message> = match serde_json::from_str::<Conversation>(step.text("body")) {
            Ok(conversation) => {
                turns.push(Turn { role: "instructions", text: conversation.system });
                conversation.messages
            }
            Err(_) => serde_json::from_str(step.text("body")).into_iter().collect(),
        };
        messages.extend(serde_json::from_str::<Reply>(step.text("reply")).map(Message::Assistant));
        turns.extend(messages.into_iter().flat_map(turns_of));
    }
    turns.retain(|turn| !turn.text.is_empty());
    request.retain(|column, _| column != "body" && column != "reply");
    Ok(Transcript { request, attempts: study.rows("attempts", &[("request_id", request_id)])?, turns })
}

fn turns_of(message: Message) -> Vec<Turn> {
    match message {
        Message::User(text) => vec![Turn { role: "request", text }],
        Message::Assistant(Reply { text, tool_calls, .. }) => {
            let calls = tool_calls.iter().map(|call| ("tool call", format!("{} {}", call.name, call.arguments)));
            [("reply", text)].into_iter().chain(calls).map(|(role, text)| Turn { role, text }).collect()
        }
        Message::ToolResults(results) => {
            results.into_iter().map(|result| Turn { role: "tool result", text: result.text }).collect()
        }
    }
}
