//! What a dry run finds that a stage would ask.

use probe_agents::{Conversation, Model, Usage, likely_input_tokens, most_input_tokens};
use serde::Serialize;
use ts_rs::TS;

use super::ledger::Request;

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Estimate {
    /// The requests that could be made now.
    pub requests: usize,
    /// A guess at those that depend on the answers.
    pub later_requests: f64,
    /// Of both kinds.
    pub input_tokens: f64,
    pub output_tokens: f64,
    /// `None` for a model with no prices.
    pub likely_usd: Option<f64>,
    /// If every reply ran to the model's limit. Retries and repairs would add to it.
    pub most_usd: Option<f64>,
    pub at_batch_prices: bool,
}

impl Estimate {
    pub(super) fn new(model: &Model, at_batch_prices: bool) -> Self {
        let nothing = model.prices.as_ref().map(|_| 0.0);
        Self { likely_usd: nothing, most_usd: nothing, at_batch_prices, ..Self::default() }
    }

    pub(crate) fn guessed(model: &Model, requests: f64, (input_tokens, output_tokens): (u64, u64)) -> Self {
        let mut estimate = Self::new(model, false);
        estimate.foresee(model, requests, input_tokens, output_tokens);
        estimate
    }

    /// Its cost is unknown where that of a part with any request is.
    pub(crate) fn plus(self, other: Self) -> Self {
        match [&self, &other].map(|part| part.input_tokens == 0.0) {
            [_, true] => self,
            [true, _] => other,
            _ => Self {
                requests: self.requests + other.requests,
                later_requests: self.later_requests + other.later_requests,
                input_tokens: self.input_tokens + other.input_tokens,
                output_tokens: self.output_tokens + other.output_tokens,
                likely_usd: self.likely_usd.zip(other.likely_usd).map(|(own, other)| own + other),
                most_usd: self.most_usd.zip(other.most_usd).map(|(own, other)| own + other),
                at_batch_prices: self.at_batch_prices,
            },
        }
    }

    pub(super) fn add(&mut self, request: &Request, conversation: &Conversation) {
        self.requests += 1;
        let input = (likely_input_tokens(conversation), most_input_tokens(conversation));
        self.price(&request.model, 1.0, input, request.likely_output_tokens);
    }

    pub(super) fn foresee(&mut self, model: &Model, requests: f64, input_tokens: u64, output_tokens: u64) {
        self.later_requests += requests;
        self.price(model, requests, (input_tokens, input_tokens), output_tokens);
    }

    fn price(&mut self, model: &Model, requests: f64, (input, most_input): (u64, u64), output: u64) {
        let cap = u64::from(model.max_output_tokens);
        let usage = Usage { input, output: output.min(cap), ..Usage::default() };
        self.input_tokens += requests * usage.input as f64;
        self.output_tokens += requests * usage.output as f64;
        let Some(prices) = &model.prices else { return };
        let share = requests * if self.at_batch_prices { super::batch::discount(prices) } else { 1.0 };
        self.likely_usd = self.likely_usd.map(|usd| usd + share * prices.cost(&usage));
        self.most_usd = self.most_usd.map(|usd| usd + share * prices.most(most_input, cap));
    }
}
