//! A request is sent only if the budget could bear its worst case, on top of the worst cases of those under way.

use std::sync::{Condvar, Mutex, PoisonError};

use probe_agents::{Attempt, Prices};
use probe_model::display::money;

use super::locked;

pub(crate) struct Budget {
    limit: Option<f64>,
    account: Mutex<Account>,
    settled: Condvar,
}

#[derive(Default)]
struct Account {
    spent: f64,
    reserved: f64,
    open: usize,
}

/// What an attempt cost, or where that is unknown, the most that it may have.
#[derive(Clone, Copy)]
pub(super) struct Charge {
    pub cost_usd: Option<f64>,
    pub feared_usd: Option<f64>,
}

/// Dropped without [`Reservation::settle`], it counts as spent in full.
pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    most: f64,
    cost: f64,
}

impl Budget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { limit, account: Mutex::default(), settled: Condvar::new() }
    }

    /// Waits for other requests to turn out cheaper than feared. The error says why there is no room.
    pub(super) fn reserve(&self, most: f64) -> Result<Reservation<'_>, String> {
        let limit = self.limit.unwrap_or(f64::INFINITY);
        let may_fit_later = |account: &mut Account| {
            account.open > 0 && account.spent + most <= limit && account.spent + account.reserved + most > limit
        };
        let mut account =
            self.settled.wait_while(locked(&self.account), may_fit_later).unwrap_or_else(PoisonError::into_inner);
        if account.spent + most > limit {
            return Err(format!(
                "the next one could cost up to {}, which the budget of {} has no room for. Another call goes on from here, \
                 and a lower max_output_tokens lets a small budget go further.",
                money(most),
                money(limit)
            ));
        }
        account.reserved += most;
        account.open += 1;
        Ok(Reservation { budget: self, most, cost: most })
    }
}

impl Reservation<'_> {
    pub fn settle(mut self, cost: f64) {
        self.cost = cost;
    }

    /// What may have been billed with no count of its tokens is taken at its worst.
    pub fn settle_by(self, attempt: &Attempt, prices: Option<&Prices>) -> Charge {
        let cost = prices.zip(attempt.usage).map(|(prices, usage)| prices.cost(&usage));
        let may_be_billed = attempt.result.as_ref().map_or_else(|failure| failure.may_be_billed, |_| true);
        let feared = if may_be_billed { self.most } else { 0.0 };
        self.settle(cost.unwrap_or(feared));
        Charge { cost_usd: cost, feared_usd: (cost.is_none() && feared > 0.0).then_some(feared) }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut account = locked(&self.budget.account);
        account.spent += self.cost;
        account.reserved -= self.most;
        account.open -= 1;
        self.budget.settled.notify_all();
    }
}
