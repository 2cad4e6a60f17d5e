//! A question that an outside program answers: a vendor's agent, or a command of the user's.
//!
//! Its final answer is stored as one request's reply. Whatever it asks its model on the way passes through
//! the meter, which holds it to the budget and enters each exchange as a child of that request.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use probe_agents::{Attempt, Conversation, FailureKind, Message, Reply};
use probe_vendors::{Exchange, Finish, Finished, Meter};
use serde_json::json;

use super::dialogue::{Failure, OUT_OF_TIME};
use super::ledger::{self, Request, Stored};
use super::{Asked, Asker, Question, Route, locked};
use crate::cells::abridged;

/// Each exchange repeats the conversation so far, so its end is what is new.
const KEPT_OF_A_BODY: usize = 8000;

struct Metered<'a> {
    asker: &'a Asker<'a>,
    parent: &'a Request,
    exchanges: AtomicUsize,
}

impl Meter for Metered<'_> {
    fn exchange(&self, most_input: u64, most_output: u64, forward: &mut dyn FnMut() -> Exchange) -> Result<(), String> {
        let (asker, prices) = (self.asker, self.parent.model.prices.as_ref());
        let most = prices.map_or(0.0, |prices| prices.most(most_input, most_output));
        let reservation = asker.budget.reserve(most).inspect_err(|reason| asker.stop(reason.clone()))?;
        if asker.job.is_cancelled() {
            reservation.settle(0.0);
            return Err("cancelled".to_owned());
        }
        let Exchange { request, attempt } = forward();
        let cost = reservation.settle_by(&attempt, prices);
        let tail = &request[request.ceil_char_boundary(request.len().saturating_sub(KEPT_OF_A_BODY))..];
        let enter = |edit: &mut probe_store::Edit| {
            let child =
                self.parent.clone().relayed(self.exchanges.fetch_add(1, Relaxed), &Message::User(tail.to_owned()))?;
            child.enter(edit)?;
            ledger::settle(edit, &child.id, &attempt)?;
            ledger::add_attempt(edit, &child.id, &attempt, cost, None, &mut locked(&asker.spending))
        };
        asker.writer.edit(enter).map_err(|error| format!("{error:#}")).inspect_err(|reason| asker.stop(reason.clone()))
    }
}

impl Asker<'_> {
    /// `identity` tells one program from another. A program cannot be resumed, so one that is stopped starts again.
    pub fn delegate<T>(
        &self,
        question: &Question,
        identity: &str,
        read: impl Fn(&str) -> Result<T, String>,
        run: impl FnOnce(&str, &dyn Meter) -> Result<Finished>,
    ) -> Result<Asked<T>> {
        let rendered = self.prompts.render(question.prompt, &question.values)?;
        let prompt = rendered.whole();
        let conversation = Conversation { messages: vec![Message::User(prompt.clone())], ..Conversation::default() };
        let request = Request::first(self, question, &rendered.hash, &conversation, identity)?;
        let (receipt, _claim) = (request.receipt(), self.claim(&request.id));
        let failed = |cause: String| Asked::Failed(Failure { cause, is_lasting: true, receipt: receipt.clone() });
        let weigh = |reply: &Reply| match read(&reply.text) {
            Ok(answer) => Ok(Asked::Answered(answer, receipt.clone())),
            Err(fault) => ledger::mark_invalid(self.writer, &request.id, &fault)
                .map(|()| failed(format!("its answer cannot be used: {fault}"))),
        };
        let stored = match ledger::look_up(self.writer, &request.id)? {
            Stored::Reply(reply) => Some(weigh(&reply)?),
            Stored::Rejected(cause) => Some(failed(cause)),
            _ => None,
        };
        match (stored, &self.route) {
            (Some(asked), _) if asked.answer().is_some() || !self.retry_failed => return Ok(asked),
            (_, Route::Rehearsal(estimate)) => locked(estimate).add(&request, &conversation),
            _ => {}
        }
        if self.is_stopped() || self.is_dry_run() {
            return Ok(self.put_off());
        }

        let earlier = self
            .writer
            .edit(|edit| request.enter(edit).and_then(|()| Ok(edit.count("requests", &[("parent", &request.id)])?)))?;
        let finished = run(&prompt, &Metered { asker: self, parent: &request, exchanges: AtomicUsize::new(earlier) });
        let Finished { finish, log, version } = finished.unwrap_or_else(|error| Finished {
            finish: Finish::Stopped(format!("{error:#}")),
            log: String::new(),
            version: None,
        });
        let failure = |cause: String| Err(probe_agents::Failure::new(FailureKind::Request, cause));
        let result = match finish {
            Finish::Answered(text) => Ok(Reply::saying(&text)),
            Finish::Failed(cause) => failure(cause),
            Finish::TimedOut => failure(OUT_OF_TIME.to_owned()),
            Finish::Stopped(reason) => {
                self.stop(reason);
                return Ok(self.put_off());
            }
        };
        let attempt = Attempt { result, usage: None };
        self.writer.edit(|edit| -> Result<()> {
            ledger::settle(edit, &request.id, &attempt)?;
            edit.update(
                "requests",
                &[("request_id", &request.id)],
                json!({ "version": version, "log": abridged(&log, 20_000) }),
            )?;
            Ok(())
        })?;
        let asked = attempt.result.map_or_else(|failure| Ok(failed(failure.cause)), |reply| weigh(&reply))?;
        match asked.failure() {
            Some(failure) => self.count_failure(&failure.cause),
            None => self.failures_in_a_row.store(0, Relaxed),
        }
        Ok(asked)
    }
}
