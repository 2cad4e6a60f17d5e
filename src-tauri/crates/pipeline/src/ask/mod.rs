//! Asking a model, through the ledger.
//!
//! A stage puts a [`Question`] to the [`Asker`]. `dialogue` turns it into requests: the first, one for each
//! round of tool calls, and one for each repair. A request that the `ledger` has a reply to is not sent
//! again. The others go to a provider (`live`), into a file (`batch`), or only into an estimate.

mod batch;
mod budget;
mod delegate;
mod dialogue;
mod estimate;
mod gate;
mod ledger;
mod live;
mod outside;
mod transcript;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Result, bail};
pub(crate) use batch::{beside, read_answers};
pub(crate) use budget::Budget;
pub(crate) use dialogue::{Asked, Failure, Question, Receipt, Toolbox};
pub use estimate::Estimate;
pub(crate) use outside::Exportable;
use probe_agents::{Conversation, Model, Reply};
use probe_model::display::counted;
use probe_model::{Job, UsageError};
use probe_store::Writer;
use serde::{Deserialize, Serialize};
pub use transcript::{Transcript, Turn, transcript};
use ts_rs::TS;

use self::ledger::{Request, Stored};
use crate::Outcome;
use crate::prompts::Prompts;
use crate::stage::Session;

/// So many failures in a row say that something is wrong with the model or its settings.
const MOST_FAILURES_IN_A_ROW: usize = 12;

const CANCELLED: &str = "Cancelled. Every reply so far is stored, and running it again goes on from there.";

/// Which model to ask, by which route and within which limit.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Asking {
    pub model: Option<String>,
    /// The most that this call may spend, in USD.
    pub budget: Option<f64>,
    pub dry_run: bool,
    /// Ask again where the stored reply is a refusal or cannot be used.
    pub retry_failed: bool,
    pub batch_out: Option<PathBuf>,
    pub batch_in: Vec<PathBuf>,
    /// With batch files: an agent's request goes out whole, with its files under this folder, and takes a final answer.
    #[serde(default)]
    pub workspaces: Option<PathBuf>,
}

/// What one call of a stage asked.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Spending {
    /// Replies that this call received, live or from a batch file.
    pub received: usize,
    /// Replies that the ledger already held.
    pub reused: usize,
    pub retries: usize,
    pub cost_usd: f64,
    /// The replies that `cost_usd` lacks, for want of prices or of token counts.
    pub unpriced: usize,
}

enum Route {
    Live(Box<live::Live>),
    /// With no file, what is pending is only counted.
    Batch(Option<Mutex<batch::Outbox>>),
    Rehearsal(Mutex<Estimate>),
}

/// What became of one request.
enum Delivery {
    Reply(Reply),
    /// One that `is_news` did not happen to this request in an earlier call.
    Failure {
        cause: String,
        is_lasting: bool,
        is_news: bool,
    },
    Pending,
}

pub(crate) struct Asker<'a> {
    writer: &'a Writer,
    pub job: &'a Job,
    stage: &'static str,
    model: Model,
    has_model: bool,
    pub prompts: Prompts,
    route: Route,
    budget: &'a Budget,
    retry_failed: bool,
    workspaces: Option<PathBuf>,
    /// Why nothing more is sent.
    stopped: OnceLock<String>,
    /// The requests that a thread is working on, so that two equal ones are paid for once.
    busy: (Mutex<HashSet<String>>, Condvar),
    /// The requests that this call has sent or put off.
    handled: Mutex<HashSet<String>>,
    pending: AtomicUsize,
    /// Requests that an earlier batch file holds too.
    resent: AtomicUsize,
    failures_in_a_row: AtomicUsize,
    spending: Mutex<Spending>,
}

impl<'a> Asker<'a> {
    /// With no `name`, it reaches no model. A batch file holds one model's requests, so each has its own `batch_out`.
    pub fn new(
        session: &Session<'a>,
        stage: &'static str,
        asking: &Asking,
        name: Option<&str>,
        batch_out: Option<&Path>,
    ) -> Result<Self> {
        let Session { writer, settings, job, budget, .. } = *session;
        let model = name.map_or_else(|| Model::unlisted("none"), |name| settings.model_or_unlisted(name));
        let (provider, is_batch) =
            (settings.provider_of(&model), asking.batch_out.is_some() || !asking.batch_in.is_empty());
        if asking.workspaces.is_some() && !is_batch {
            bail!(UsageError("--workspaces goes with --batch-out or --batch-in".to_owned()));
        }
        let route = match (name, provider) {
            (Some(name), _) if name.trim().is_empty() => bail!(UsageError("the model's name is empty".to_owned())),
            (Some(name), _) if asking.budget.is_some() && model.prices.is_none() && !asking.dry_run => {
                bail!(settings.lacks_prices(name))
            }
            _ if asking.dry_run => Route::Rehearsal(Mutex::new(Estimate::new(&model, is_batch))),
            (None, _) => Route::Batch(None),
            _ if is_batch => {
                Route::Batch(batch_out.map(|path| batch::Outbox::new(path, provider)).transpose()?.map(Mutex::new))
            }
            (_, Some(provider)) => Route::Live(Box::new(live::Live::new(provider, settings.retries)?)),
            (Some(name), None) => bail!(settings.cannot_reach(name)),
        };
        Ok(Self {
            writer,
            job,
            stage,
            model,
            has_model: name.is_some(),
            prompts: Prompts::load(settings.prompts_folder().as_deref())?,
            route,
            budget,
            retry_failed: asking.retry_failed,
            workspaces: asking.workspaces.clone(),
            stopped: OnceLock::new(),
            busy: Default::default(),
            handled: Mutex::default(),
            pending: AtomicUsize::new(0),
            resent: AtomicUsize::new(0),
            failures_in_a_row: AtomicUsize::new(0),
            spending: Mutex::default(),
        })
    }

    /// `None` where it reaches no model.
    pub fn model(&self) -> Option<&Model> {
        self.has_model.then_some(&self.model)
    }

    /// How records name the model that judged them. It is the provider's name, which others can look up.
    pub fn judge(&self) -> String {
        let Model { id, effort, .. } = &self.model;
        effort.as_ref().map_or_else(|| id.clone(), |effort| format!("{id} ({effort})"))
    }

    pub fn is_dry_run(&self) -> bool {
        matches!(self.route, Route::Rehearsal(_))
    }

    /// Does `work` for every item, as many at once as the provider allows. The results are in the items' order.
    pub fn each<I: Sync, T: Send>(
        &self,
        activity: &str,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.each_within(usize::MAX, activity, items, work)
    }

    /// As [`Self::each`], with at most `most` at once.
    pub fn each_within<I: Sync, T: Send>(
        &self,
        most: usize,
        activity: &str,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.job.describe(activity);
        self.job.start(items.len());
        // One thread writes a batch file in the same order every time.
        let threads = match &self.route {
            Route::Live(live) => live.concurrency().min(most),
            _ if !self.has_model && most < usize::MAX => most,
            _ => 1,
        };
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
        let worker = || -> Result<()> {
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(item) = items.get(index) else { return Ok(()) };
                let result = work(item).inspect_err(|error| {
                    next.store(items.len(), Relaxed);
                    self.stop(error.to_string());
                })?;
                locked(&results).push((index, result));
                self.job.advance(1);
            }
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads.min(items.len())).map(|_| scope.spawn(worker)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_unstable_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }

    /// In a dry run, counts requests that cannot be made before others are answered. The tokens are one request's.
    pub fn foresee(&self, requests: f64, input_tokens: u64, output_tokens: u64) {
        if let Route::Rehearsal(estimate) = &self.route {
            locked(estimate).foresee(&self.model, requests, input_tokens, output_tokens);
        }
    }

    /// Closes the batch file, and says what was spent and why anything is left.
    pub fn finish(self, outcome: &mut Outcome) -> Result<()> {
        let (pending, resent) = (self.pending.load(Relaxed), self.resent.load(Relaxed));
        let waiting = counted(pending, "request");
        let stop = match self.stopped.get() {
            _ if pending == 0 => None,
            _ if self.job.is_cancelled() => Some(CANCELLED.to_owned()),
            reason => reason.map(|reason| format!("Stopped with at least {waiting} left: {reason}")),
        };
        outcome.is_stopped |= stop.is_some();
        outcome.left.extend(stop.filter(|stop| !outcome.left.contains(stop)));
        if resent > 0 && !matches!(self.route, Route::Batch(None)) {
            outcome.warnings.push(format!(
                "an earlier batch file holds {} of these too; if you have submitted it, hand in its answers first, or they are paid for twice",
                counted(resent, "request")
            ));
        }
        match self.route {
            Route::Rehearsal(_) if !self.has_model => return Ok(()),
            Route::Rehearsal(estimate) => {
                outcome.add_estimate(locked(&estimate).clone());
                return Ok(());
            }
            Route::Batch(Some(outbox)) => {
                outcome.left.extend(outbox.into_inner().unwrap_or_else(PoisonError::into_inner).close(self.writer)?)
            }
            Route::Batch(None) if pending > 0 && self.has_model => {
                outcome.left.push(format!("There is no answer to {waiting}. Write them to a file with --batch-out."))
            }
            _ => {}
        }
        if self.has_model {
            outcome.add_spending(&locked(&self.spending));
        }
        Ok(())
    }

    pub fn stop(&self, reason: String) {
        let _ = self.stopped.set(reason);
    }

    fn is_stopped(&self) -> bool {
        self.stopped.get().is_some() || self.job.is_cancelled()
    }

    fn was_handled(&self, request: &Request) -> bool {
        locked(&self.handled).contains(&request.id)
    }

    fn count_failure(&self, cause: &str) {
        if self.failures_in_a_row.fetch_add(1, Relaxed) + 1 >= MOST_FAILURES_IN_A_ROW {
            self.stop(format!("{MOST_FAILURES_IN_A_ROW} questions in a row failed, the last one because {cause}"));
        }
    }

    /// The stored reply, or with `again` or with none stored, a new one.
    fn deliver(&self, request: &Request, conversation: &Conversation, again: bool) -> Result<Delivery> {
        let _claim = self.claim(&request.id);
        let is_new = !self.was_handled(request);
        let stored = ledger::look_up(self.writer, &request.id)?;
        let is_news = !again && matches!(stored, Stored::Waiting | Stored::Nothing);
        match stored {
            Stored::Reply(reply) if !(again && is_new) => {
                locked(&self.spending).reused += usize::from(is_new);
                return Ok(Delivery::Reply(reply));
            }
            // A rejected request costs nothing to send again. In a batch it would be written out for ever.
            Stored::Rejected(cause) if !is_new || !again && !matches!(self.route, Route::Live(_)) => {
                return Ok(Delivery::Failure { cause, is_lasting: true, is_news });
            }
            Stored::Unanswered(cause) if !is_new && matches!(self.route, Route::Live(_)) && !self.is_stopped() => {
                return Ok(Delivery::Failure { cause, is_lasting: false, is_news });
            }
            _ if !is_new => return Ok(Delivery::Pending),
            Stored::Waiting if !self.is_stopped() => drop(self.resent.fetch_add(1, Relaxed)),
            _ => {}
        }
        locked(&self.handled).insert(request.id.clone());
        let delivery = match &self.route {
            _ if self.is_stopped() => Delivery::Pending,
            Route::Live(live) => live.send(self, request, conversation, is_news)?,
            Route::Batch(Some(outbox)) => {
                locked(outbox).add(self, request, conversation).map(|()| Delivery::Pending)?
            }
            Route::Batch(None) => Delivery::Pending,
            Route::Rehearsal(estimate) => {
                locked(estimate).add(request, conversation);
                Delivery::Pending
            }
        };
        self.pending.fetch_add(usize::from(matches!(delivery, Delivery::Pending)), Relaxed);
        Ok(delivery)
    }

    fn claim<'c>(&'c self, id: &'c str) -> Claim<'c> {
        let (busy, freed) = &self.busy;
        let mut busy = freed.wait_while(locked(busy), |busy| busy.contains(id)).unwrap_or_else(PoisonError::into_inner);
        busy.insert(id.to_owned());
        Claim { busy: &self.busy, id }
    }
}

struct Claim<'a> {
    busy: &'a (Mutex<HashSet<String>>, Condvar),
    id: &'a str,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        locked(&self.busy.0).remove(self.id);
        self.busy.1.notify_all();
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
