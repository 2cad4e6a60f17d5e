//! Sending a request to its provider, again after a fault that may pass. Every attempt is stored as it ends.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use probe_agents::{Client, Conversation, FailureKind, Provider, most_input_tokens};

use super::gate::{GLANCE, Gate};
use super::ledger::{self, Request};
use super::{Asker, Delivery, locked};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// Told to wait longer than this, a stage stops and says so.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// Being throttled says nothing against a request, so it gets this many times the usual retries.
const THROTTLED_FACTOR: u32 = 4;

pub(super) struct Live {
    client: Client,
    gate: Gate,
    retries: u32,
}

impl Live {
    pub fn new(provider: &Provider, retries: u32) -> Result<Self> {
        let client = Client::new(provider).with_context(|| format!("cannot use the provider {:?}", provider.name))?;
        Ok(Self { client, gate: Gate::new(provider.concurrency as usize), retries })
    }

    pub fn concurrency(&self) -> usize {
        self.gate.most
    }

    pub fn send(
        &self,
        asker: &Asker,
        request: &Request,
        conversation: &Conversation,
        is_news: bool,
    ) -> Result<Delivery> {
        let (model, prices) = (&request.model, request.model.prices.as_ref());
        let most =
            prices.map_or(0.0, |prices| prices.most(most_input_tokens(conversation), model.max_output_tokens.into()));
        let (mut faults, mut throttles) = (0, 0);
        loop {
            let Some(pass) = self.gate.enter(|| asker.is_stopped()) else { return Ok(Delivery::Pending) };
            let reservation = asker.budget.reserve(most).map_err(|reason| asker.stop(reason));
            let Some(reservation) = reservation.ok().filter(|_| !asker.is_stopped()) else {
                return Ok(Delivery::Pending);
            };
            locked(&asker.spending).retries += usize::from(faults + throttles > 0);
            let attempt = self.client.send(model, conversation);
            let cost = reservation.settle_by(&attempt, prices);
            asker.writer.edit(|edit| {
                request.enter(edit)?;
                ledger::settle(edit, &request.id, &attempt)?;
                ledger::add_attempt(edit, &request.id, &attempt, cost, None, &mut locked(&asker.spending))
            })?;

            let failure = match attempt.result {
                Ok(reply) => {
                    pass.succeeded();
                    return Ok(Delivery::Reply(reply));
                }
                Err(failure) => failure,
            };
            let pause = failure.retry_after.unwrap_or_else(|| backoff(faults + throttles, &request.id));
            match failure.kind {
                FailureKind::Request => {
                    return Ok(Delivery::Failure { cause: failure.cause, is_lasting: true, is_news });
                }
                FailureKind::Fatal => asker.stop(failure.cause),
                _ if pause > LONGEST_WAIT => asker.stop(format!(
                    "{}; the provider asks for a pause of {} minutes",
                    failure.cause,
                    pause.as_secs() / 60
                )),
                FailureKind::Throttled if throttles < self.retries.saturating_mul(THROTTLED_FACTOR) => {
                    throttles += 1;
                    pass.throttled(pause);
                }
                FailureKind::Transient if faults < self.retries => {
                    faults += 1;
                    drop(pass);
                    let until = Instant::now() + pause;
                    while Instant::now() < until && !asker.is_stopped() {
                        std::thread::sleep(GLANCE.min(pause));
                    }
                }
                _ => return Ok(Delivery::Failure { cause: failure.cause, is_lasting: false, is_news }),
            }
        }
    }
}

/// It doubles each time. The request's id spreads it, so that requests that failed together do not return together.
fn backoff(earlier_failures: u32, id: &str) -> Duration {
    let spread = f64::from(u8::from_str_radix(&id[..2], 16).unwrap_or(0)) / 255.0;
    (FIRST_PAUSE * 2u32.pow(earlier_failures.min(10))).min(LONGEST_PAUSE).mul_f64(0.75 + spread / 4.0)
}
