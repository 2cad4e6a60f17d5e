//! From a question to a checked answer: the tool loop, and the repair of an answer that cannot be used.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use probe_agents::{Conversation, Ending, Message, Reply, Schema, Tool, ToolCall, ToolResult, parse_answer};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ledger::{self, Request};
use super::{Asker, Delivery, Exportable};
use crate::cells::abridged;

pub(super) const OUT_OF_TIME: &str = "it ran out of time";
const MOST_CALLS_A_STEP: usize = 16;
const LONGEST_TOOL_OUTPUT: usize = 16_000;
const SHORTENED_TOOL_OUTPUT: usize = 1000;
/// The steps that a model gets to answer in, once it has been told that its tools are gone.
const GRACE_STEPS: usize = 2;

/// What a model may call while it works on a question.
pub(crate) trait Toolbox: Sync {
    fn tools(&self) -> Vec<Tool>;
    /// An error goes back to the model, and ends nothing.
    fn call(&self, name: &str, arguments: &str) -> Result<String, String>;
    /// The most replies that may call tools.
    fn most_steps(&self) -> usize;
    /// Tells of a call whose result a resumed stage has taken from the ledger.
    fn recall(&self, _call: &ToolCall, _result: &str) {}
    fn is_out_of_time(&self) -> bool {
        false
    }
    /// `None` where a folder cannot stand in for the tools.
    fn exportable(&self) -> Option<Exportable<'_>> {
        None
    }
}

#[derive(Clone)]
pub(crate) struct Question<'a> {
    /// The template's name.
    pub prompt: &'static str,
    /// What it is about, for people who page through the ledger.
    pub about: String,
    pub values: Value,
    /// Questions that differ only in this are asked, and paid for, separately.
    pub repeat: u32,
    /// So are those that differ in this: what the tools look at, where the prompt does not say.
    pub setting: String,
    pub seed: Option<u32>,
    pub most_repairs: usize,
    /// Raises a lower effort to high, where the model has an effort at all.
    pub is_hard: bool,
    pub toolbox: Option<&'a dyn Toolbox>,
    /// For a dry run. It includes reasoning.
    pub likely_output_tokens: u64,
}

impl Question<'_> {
    pub fn new(prompt: &'static str, about: String, values: Value) -> Self {
        Self {
            prompt,
            about,
            values,
            repeat: 1,
            setting: String::new(),
            seed: None,
            most_repairs: 2,
            is_hard: false,
            toolbox: None,
            likely_output_tokens: 600,
        }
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Receipt {
    /// The last request of the dialogue.
    pub request_id: String,
    pub first_id: String,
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

impl Failure {
    pub fn timeout(receipt: Receipt) -> Self {
        Self { cause: OUT_OF_TIME.to_owned(), is_lasting: true, receipt }
    }

    pub fn is_timeout(&self) -> bool {
        self.cause == OUT_OF_TIME
    }
}

impl<T> Asked<T> {
    pub fn answer(&self) -> Option<&T> {
        if let Self::Answered(answer, _) = self { Some(answer) } else { None }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Failed(failure) = self { Some(failure) } else { None }
    }

    pub fn try_map<U>(self, convert: impl FnOnce(T, &Receipt) -> Result<U>) -> Result<Asked<U>> {
        Ok(match self {
            Self::Answered(answer, receipt) => Asked::Answered(convert(answer, &receipt)?, receipt),
            Self::Failed(failure) => Asked::Failed(failure),
            Self::Pending => Asked::Pending,
        })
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
    Wait,
}

#[derive(Default)]
struct Used {
    steps: usize,
    repairs: usize,
    is_shortened: bool,
}

impl Asker<'_> {
    /// `check` refuses an answer that fits the schema and breaks another rule. Its message goes to the model.
    pub fn ask<T: DeserializeOwned + JsonSchema>(
        &self,
        question: &Question,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> Result<Asked<T>> {
        let read = |text: &str| parse_answer::<T>(text).and_then(|answer| check(&answer).map(|()| answer));
        self.converse(question, Schema::of::<T>("answer"), read)
    }

    /// As [`Self::ask`], for an answer that is read in a way of its own.
    pub fn converse<T>(
        &self,
        question: &Question,
        schema: Schema,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Asked<T>> {
        if self.job.is_cancelled() {
            return Ok(self.put_off());
        }
        let rendered = self.prompts.render(question.prompt, &question.values)?;
        let mut conversation = Conversation {
            system: rendered.system,
            messages: vec![Message::User(rendered.user)],
            tools: question.toolbox.map(Toolbox::tools).unwrap_or_default(),
            schema: Some(schema),
            seed: question.seed,
        };
        let workspace = question.toolbox.map(|tools| self.hand_out(tools, &mut conversation)).transpose()?.flatten();
        let question = &Question { toolbox: question.toolbox.filter(|_| workspace.is_none()), ..question.clone() };
        let mut request = Request::first(self, question, &rendered.hash, &conversation, "")?;
        request.workspace = workspace;
        let (mut used, mut again) = (Used::default(), false);
        loop {
            let receipt = request.receipt();
            if question.toolbox.is_some_and(Toolbox::is_out_of_time) {
                return Ok(Asked::Failed(Failure::timeout(receipt)));
            }
            let (cause, is_lasting, is_news) = match self.deliver(&request, &conversation, again)? {
                Delivery::Pending => return Ok(Asked::Pending),
                // The provider took the conversation a step ago, so it has most likely outgrown the model's context.
                Delivery::Failure { is_lasting: true, .. } if used.steps > 0 && !used.is_shortened => {
                    let demand = shorten(&mut conversation);
                    used.steps = used.steps.max(question.toolbox.map_or(0, Toolbox::most_steps));
                    (request, again, used.is_shortened) = (request.shortened(&demand)?, false, true);
                    conversation.messages.push(demand);
                    continue;
                }
                Delivery::Failure { cause, is_lasting, is_news } => (cause, is_lasting, is_news),
                Delivery::Reply(reply) => match self.weigh(&request, &reply, question, &read, &mut used)? {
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
                    Next::Fail(cause) => (cause, true, !again),
                    Next::Wait => return Ok(self.put_off()),
                },
            };
            if self.was_handled(&request) {
                // Old failures that recur would stop every call before it got to anything new.
                is_news.then(|| self.count_failure(&cause));
            } else if self.retry_failed && !again {
                again = true;
                continue;
            }
            return Ok(Asked::Failed(Failure { cause, is_lasting, receipt }));
        }
    }

    pub fn put_off<T>(&self) -> Asked<T> {
        self.pending.fetch_add(1, Relaxed);
        Asked::Pending
    }

    fn weigh<T>(
        &self,
        request: &Request,
        reply: &Reply,
        question: &Question,
        read: impl Fn(&str) -> Result<T, String>,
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
            used.steps += 1;
            // A command need not print the same twice, and the replies that follow are to what it printed then.
            if let Some(Message::ToolResults(results)) = request.stored_sequel(self.writer, reply)? {
                for (call, result) in reply.tool_calls.iter().zip(&results).filter(|(_, result)| !result.is_error) {
                    toolbox.iter().for_each(|toolbox| toolbox.recall(call, &result.text));
                }
                return Ok(Next::Say(Some(Message::ToolResults(results))));
            }
            if self.is_stopped() && !reply.tool_calls.is_empty() {
                return Ok(Next::Wait);
            }
            let results: Vec<ToolResult> =
                reply.tool_calls.iter().enumerate().map(|(place, call)| result_of(toolbox, place, call)).collect();
            return Ok(Next::Say((!results.is_empty()).then_some(Message::ToolResults(results))));
        }
        let fault = match read(&reply.text) {
            Ok(answer) => return Ok(Next::Done(answer)),
            Err(fault) => fault,
        };
        ledger::mark_invalid(self.writer, &request.id, &fault)?;
        if used.repairs == question.most_repairs {
            return Ok(Next::Fail(format!(
                "the answer could not be used, even after {} repairs: {fault}",
                used.repairs
            )));
        }
        used.repairs += 1;
        if let Some(demand) = request.stored_sequel(self.writer, reply)? {
            return Ok(Next::Say(Some(demand)));
        }
        let demand = format!("That answer cannot be used: {fault}\n\nSend the whole answer again, as one JSON object.");
        Ok(Next::Say(Some(Message::User(demand))))
    }
}

/// Cuts every tool result short, and returns the message that says so.
fn shorten(conversation: &mut Conversation) -> Message {
    for message in &mut conversation.messages {
        if let Message::ToolResults(results) = message {
            results.iter_mut().for_each(|result| result.text = abridged(&result.text, SHORTENED_TOOL_OUTPUT));
        }
    }
    let demand = "The conversation grew too long, so the tools' results were cut short. Give your final answer now.";
    Message::User(demand.to_owned())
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
