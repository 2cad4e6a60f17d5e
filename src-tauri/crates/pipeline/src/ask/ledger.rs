//! The rows of `requests` and `attempts`.
//!
//! A dialogue's first request holds the whole conversation. Each later one holds its parent's id and
//! the one message that follows the parent's reply, so a long tool loop takes linear space.

use std::path::PathBuf;

use anyhow::Result;
use chrono::{SecondsFormat, Utc};
use probe_agents::{Attempt, Conversation, Ending, FailureKind, Message, Model, Reply};
use probe_store::{Edit, Writer};
use serde_json::{Value, json};

use super::budget::Charge;
use super::{Asker, Question, Receipt, Spending};
use crate::cells::{Cells, hash};

const ID_DIGITS: usize = 32;

#[derive(Clone)]
pub(super) struct Request {
    pub id: String,
    first_id: String,
    pub model: Model,
    pub likely_output_tokens: u64,
    /// The folder that goes with it to an agent elsewhere.
    pub workspace: Option<PathBuf>,
    /// Its cells in `requests`, but for the state and the reply.
    cells: Value,
}

impl Request {
    /// The provider is no part of the id, so an answer from a batch serves a live run, and the reverse.
    /// `program` is the outside program that answers, if one does.
    pub fn first(
        asker: &Asker,
        question: &Question,
        prompt_hash: &str,
        conversation: &Conversation,
        program: &str,
    ) -> Result<Self> {
        let mut model = asker.model.clone();
        if question.is_hard && matches!(model.effort.as_deref(), Some("minimal" | "low" | "medium")) {
            model.effort = Some("high".to_owned());
        }
        let body = serde_json::to_string(conversation)?;
        let id = hash(
            &json!([model.id, model.effort, question.repeat, question.setting, program, body]).to_string(),
            ID_DIGITS,
        );
        let cells = json!({
            "stage": asker.stage,
            "about": question.about,
            "model": model.name,
            "effort": model.effort,
            "prompt": question.prompt,
            "prompt_hash": prompt_hash,
            "body": body,
        });
        Ok(Self {
            first_id: id.clone(),
            id,
            model,
            likely_output_tokens: question.likely_output_tokens,
            workspace: None,
            cells,
        })
    }

    pub fn next(self, reply: &Reply, message: Option<&Message>) -> Result<Self> {
        self.child(json!(reply), message)
    }

    /// The request that an outside program makes of its model after `earlier` others.
    pub fn relayed(self, earlier: usize, message: &Message) -> Result<Self> {
        self.child(earlier.into(), Some(message))
    }

    /// The same conversation with its tool results cut short, and then this message.
    pub fn shortened(self, message: &Message) -> Result<Self> {
        self.child("shortened".into(), Some(message))
    }

    fn child(mut self, after: Value, message: Option<&Message>) -> Result<Self> {
        let body = serde_json::to_string(&message)?;
        let id = hash(&json!([self.id, after, body]).to_string(), ID_DIGITS);
        (self.cells["parent"], self.cells["body"]) = (self.id.into(), body.into());
        Ok(Self { id, ..self })
    }

    /// The message that followed this reply in an earlier call.
    pub fn stored_sequel(&self, writer: &Writer, reply: &Reply) -> Result<Option<Message>> {
        let children = writer.read().rows("requests", &[("parent", &self.id)])?;
        Ok(children.iter().rev().find_map(|child| {
            let message: Message = serde_json::from_str(child.text("body")).ok()?;
            (self.clone().next(reply, Some(&message)).ok()?.id == child.text("request_id")).then_some(message)
        }))
    }

    pub fn receipt(&self) -> Receipt {
        let [name, hash] = ["prompt", "prompt_hash"].map(|cell| self.cells[cell].as_str().unwrap_or_default());
        Receipt { request_id: self.id.clone(), first_id: self.first_id.clone(), prompt: format!("{name}@{hash}") }
    }

    /// Enters it as waiting for a reply.
    pub fn enter(&self, edit: &mut Edit) -> Result<()> {
        let mut cells = self.cells.clone();
        (cells["state"], cells["reply"], cells["fault"]) = ("pending".into(), Value::Null, Value::Null);
        Ok(edit.upsert("requests", &[("request_id", &self.id)], cells)?)
    }
}

pub(super) enum Stored {
    Reply(Reply),
    /// The provider will not take the request as it is.
    Rejected(String),
    /// Every attempt met a fault that may pass.
    Unanswered(String),
    /// It was written to a batch file.
    Waiting,
    /// Also where a copy of the study has left the reply out.
    Nothing,
}

pub(super) fn look_up(writer: &Writer, id: &str) -> Result<Stored> {
    let Some(row) = writer.read().row("requests", &[("request_id", id)])? else { return Ok(Stored::Nothing) };
    Ok(match (serde_json::from_str(row.text("reply")), row.text("state"), row.text("fault").to_owned()) {
        (Ok(reply), ..) => Stored::Reply(reply),
        (_, "failed", fault) if !fault.is_empty() => Stored::Rejected(fault),
        (_, "unanswered", fault) => Stored::Unanswered(fault),
        (_, "pending", _) => Stored::Waiting,
        _ => Stored::Nothing,
    })
}

/// The state and the fault of a reply that no repair would mend.
pub(super) fn fault_of(reply: &Reply) -> Option<(&'static str, String)> {
    match &reply.ending {
        Ending::Refused(reason) => Some(("refused", format!("the model refused: {reason}"))),
        Ending::Truncated => Some(("failed", "the reply was cut off; raise the model's max_output_tokens".to_owned())),
        Ending::Complete | Ending::Paused => None,
    }
}

/// Gives a request the state that its latest attempt leaves it in.
pub(super) fn settle(edit: &mut Edit, id: &str, attempt: &Attempt) -> Result<()> {
    let (state, fault) = match &attempt.result {
        Ok(reply) => fault_of(reply).unwrap_or(("answered", String::new())),
        Err(failure) if failure.kind == FailureKind::Request => ("failed", failure.cause.clone()),
        Err(failure) => ("unanswered", failure.cause.clone()),
    };
    let reply = attempt.result.as_ref().ok().map(serde_json::to_string).transpose()?;
    edit.update("requests", &[("request_id", id)], json!({ "state": state, "reply": reply, "fault": fault }))?;
    Ok(())
}

/// `line_hash` is that of the batch file's line, where the attempt comes from one.
pub(super) fn add_attempt(
    edit: &mut Edit,
    id: &str,
    attempt: &Attempt,
    Charge { cost_usd, feared_usd }: Charge,
    line_hash: Option<&str>,
    spending: &mut Spending,
) -> Result<()> {
    let (usage, failure) = (attempt.usage, attempt.result.as_ref().err());
    let outcome = match failure.map(|failure| failure.kind) {
        None => "reply",
        Some(FailureKind::Throttled) => "throttled",
        Some(FailureKind::Transient) => "transient",
        Some(FailureKind::Request) => "rejected",
        Some(FailureKind::Fatal) => "fatal",
    };
    // A count that the format cannot hold would keep the study's export from being imported.
    let tokens = |count: fn(probe_agents::Usage) -> u64| usage.map(count).and_then(|count| u32::try_from(count).ok());
    let row = json!({
        "request_id": id,
        "time": Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true),
        "via": if line_hash.is_some() { "batch" } else { "live" },
        "outcome": outcome,
        "input_tokens": tokens(|usage| usage.input),
        "cache_read_tokens": tokens(|usage| usage.cache_read),
        "cache_write_tokens": tokens(|usage| usage.cache_write.saturating_add(usage.cache_write_hour)),
        "output_tokens": tokens(|usage| usage.output),
        "reasoning_tokens": tokens(|usage| usage.reasoning),
        "cost_usd": cost_usd,
        "feared_usd": feared_usd,
        "line_hash": line_hash,
        "fault": failure.map(|failure| &failure.cause),
    });
    edit.insert("attempts", row)?;
    spending.received += usize::from(failure.is_none());
    spending.unpriced += usize::from(failure.is_none() && cost_usd.is_none());
    spending.cost_usd += cost_usd.unwrap_or(0.0);
    Ok(())
}

pub(super) fn mark_invalid(writer: &Writer, id: &str, fault: &str) -> Result<()> {
    let changes = json!({ "state": "invalid", "fault": fault });
    writer.edit(|edit| edit.update("requests", &[("request_id", id)], changes))?;
    Ok(())
}
