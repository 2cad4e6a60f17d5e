//! From a question to a checked answer: the tool loop, and the repair of an answer that cannot be used.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use probe_agents::{Conversation, Ending, Message, Reply, Schema, Tool, ToolCall, ToolResult, parse_answer};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ledger::{self, Request};
use super::{Asker, Delivery};
use crate::cells::abridged;

const MOST_REPAIRS: usize = 2;
const MOST_CALLS_A_STEP: usize = 16;
const LONGEST_TOOL_OUTPUT: usize = 16_000;
/// The steps that a model gets to answer in, once it has been told that its tools are gone.
const GRACE_STEPS: usize = 2;

/// What a model may call while it works on a question. A call has to give the same text every time,
/// since a resumed stage makes it again to find the stored reply that followed.
pub(crate) trait Toolbox: Sync {
    fn tools(&self) -> Vec<Tool>;
    /// An error goes back to the model, and ends nothing.
    fn call(&self, name: &str, arguments: &str) -> Result<String, String>;
    /// The most replies that may call tools.
    fn most_steps(&self) -> usize;
}

pub(crate) struct Question<'a> {
    /// The template's name.
    pub prompt: &'static str,
    /// What it is about, for people who page through the ledger.
    pub about: String,
    pub values: Value,
    /// Questions that differ only in this are asked, and paid for, separately.
    pub repeat: u32,
    /// Raises a lower effort to high, where the model has an effort at all.
    pub is_hard: bool,
    pub toolbox: Option<&'a dyn Toolbox>,
    /// For a dry run. It includes reasoning.
    pub likely_output_tokens: u64,
}

impl Question<'_> {
    pub fn new(prompt: &'static str, about: String, values: Value) -> Self {
        Self { prompt, about, values, repeat: 1, is_hard: false, toolbox: None, likely_output_tokens: 600 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Asked<T> {
    Answered(T, Receipt),
    Failed(Failure),
    /// Not asked yet: it waits for a batch or a budget, or the stage was stopped.
    Pending,
}

/// Where an answer, or the lack of one, came from.
#[derive(Clone, Debug)]
pub(crate) struct Receipt {
    /// The last request of the dialogue.
    pub request_id: String,
    /// The template's name and hash, as NAME@HASH.
    pub prompt: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub cause: String,
    /// False where the provider could not be reached, which the next run tries again.
    pub is_lasting: bool,
    pub receipt: Receipt,
}

impl<T> Asked<T> {
    pub fn answer(&self) -> Option<&T> {
        if let Self::Answered(answer, _) = self { Some(answer) } else { None }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Failed(failure) = self { Some(failure) } else { None }
    }

    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Pending)
    }
}

enum Next<T> {
    Done(T),
    /// Go on with the reply, and with this after it.
    Say(Option<Message>),
    Fail(String),
}

#[derive(Default)]
struct Used {
    steps: usize,
    repairs: usize,
}

impl Asker<'_> {
    /// `check` refuses an answer that fits the schema and breaks another rule. Its message goes to the model.
    pub fn ask<T: DeserializeOwned + JsonSchema>(
        &self,
        question: &Question,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> Result<Asked<T>> {
        if self.job.is_cancelled() {
            return Ok(Asked::Pending);
        }
        let rendered = self.prompts.render(question.prompt, &question.values)?;
        let mut conversation = Conversation {
            system: rendered.system,
            messages: vec![Message::User(rendered.user)],
            tools: question.toolbox.map(Toolbox::tools).unwrap_or_default(),
            schema: Some(Schema::of::<T>("answer")),
        };
        let mut request = Request::first(self, question, &rendered.hash, &conversation)?;
        let (mut used, mut again) = (Used::default(), false);
        loop {
            let receipt =
                Receipt { request_id: request.id.clone(), prompt: format!("{}@{}", question.prompt, rendered.hash) };
            let (cause, is_lasting) = match self.deliver(&request, &conversation, again)? {
                Delivery::Pending => return Ok(Asked::Pending),
                Delivery::Failure { cause, is_lasting } => (cause, is_lasting),
                Delivery::Reply(reply) => match self.weigh(&request, &reply, question, &check, &mut used)? {
                    Next::Done(answer) => {
                        if self.was_handled(&request) {
                            self.failures_in_a_row.store(0, Relaxed);
                        }
                        return Ok(Asked::Answered(answer, receipt));
                    }
                    Next::Say(message) => {
                        (request, again) = (request.next(&reply, message.as_ref())?, false);
                        conversation.messages.push(Message::Assistant(reply));
                        conversation.messages.extend(message);
                        continue;
                    }
                    Next::Fail(cause) => (cause, true),
                },
            };
            if self.was_handled(&request) {
                self.count_failure(&cause);
            } else if self.retry_failed && !again {
                again = true;
                continue;
            }
            return Ok(Asked::Failed(Failure { cause, is_lasting, receipt }));
        }
    }

    fn weigh<T: DeserializeOwned + JsonSchema>(
        &self,
        request: &Request,
        reply: &Reply,
        question: &Question,
        check: impl Fn(&T) -> Result<(), String>,
        used: &mut Used,
    ) -> Result<Next<T>> {
        if let Some((_, fault)) = ledger::fault_of(reply) {
            return Ok(Next::Fail(fault));
        }
        if reply.ending == Ending::Paused || !reply.tool_calls.is_empty() {
            let most = question.toolbox.map_or(0, Toolbox::most_steps);
            if used.steps >= most + GRACE_STEPS {
                let fault = format!("the model gave no answer within {} steps", most + GRACE_STEPS);
                ledger::mark_invalid(self.writer, &request.id, &fault)?;
                return Ok(Next::Fail(fault));
            }
            let toolbox = question.toolbox.filter(|_| used.steps < most);
            let results: Vec<ToolResult> =
                reply.tool_calls.iter().enumerate().map(|(place, call)| result_of(toolbox, place, call)).collect();
            used.steps += 1;
            return Ok(Next::Say((!results.is_empty()).then_some(Message::ToolResults(results))));
        }
        let fault = match parse_answer::<T>(&reply.text).and_then(|answer| check(&answer).map(|()| answer)) {
            Ok(answer) => return Ok(Next::Done(answer)),
            Err(fault) => fault,
        };
        ledger::mark_invalid(self.writer, &request.id, &fault)?;
        if used.repairs == MOST_REPAIRS {
            return Ok(Next::Fail(format!("the answer could not be used, even after {MOST_REPAIRS} repairs: {fault}")));
        }
        used.repairs += 1;
        let demand = format!("That answer cannot be used: {fault}\n\nSend the whole answer again, as one JSON object.");
        Ok(Next::Say(Some(Message::User(demand))))
    }
}

/// Providers want a result for every call, also for one that is not made.
fn result_of(toolbox: Option<&dyn Toolbox>, place: usize, call: &ToolCall) -> ToolResult {
    let result = match toolbox {
        None => Err("No tool calls are left. Give your final answer now, from what you have seen.".to_owned()),
        Some(_) if place >= MOST_CALLS_A_STEP => Err(format!("Make at most {MOST_CALLS_A_STEP} calls at a time.")),
        Some(toolbox) => toolbox.call(&call.name, &call.arguments),
    };
    let (Ok(text) | Err(text)) = &result;
    let text = if text.trim().is_empty() { "(no output)".to_owned() } else { abridged(text, LONGEST_TOOL_OUTPUT) };
    ToolResult { call_id: call.id.clone(), name: call.name.clone(), text, is_error: result.is_err() }
}
