//! Blocking on the asynchronous client.

use std::pin::pin;
use std::sync::OnceLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use bollard::errors::Error as ClientError;
use probe_model::Job;
use tokio::runtime::{Builder, Runtime};

use crate::{Ending, Error};

pub(crate) const TICK: Duration = Duration::from_millis(50);

/// One runtime serves the process and is never dropped, so that pipes may outlive their engine.
pub(crate) fn runtime() -> Result<&'static Runtime, Error> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let build = || Builder::new_multi_thread().worker_threads(2).thread_name("containers").enable_all().build();
    let runtime = RUNTIME.get_or_init(build).as_ref();
    runtime.map_err(|error| Error::Engine { action: "be reached", cause: error.to_string() })
}

/// Waits for `future`, unless `reason_to_stop` gives one first.
pub(crate) fn wait<T, R>(
    runtime: &Runtime,
    future: impl Future<Output = T>,
    reason_to_stop: impl Fn() -> Option<R>,
) -> Result<T, R> {
    runtime.block_on(async {
        let mut future = pin!(future);
        loop {
            if let Some(reason) = reason_to_stop() {
                return Err(reason);
            }
            if let Ok(value) = tokio::time::timeout(TICK, &mut future).await {
                return Ok(value);
            }
        }
    })
}

/// A reason to stop, once `job` is cancelled or `timeout` has passed from now.
pub(crate) fn interruption(job: &Job, timeout: Duration) -> impl Fn() -> Option<Ending> + Copy {
    let began = Instant::now();
    move || {
        if job.is_cancelled() {
            Some(Ending::Cancelled)
        } else {
            (began.elapsed() >= timeout).then_some(Ending::TimedOut)
        }
    }
}

/// Podman passes through states that Docker's API has no word for, and the client cannot read those. They are brief.
pub(crate) fn settled<T>(ask: impl Fn() -> Result<T, ClientError>) -> Result<T, ClientError> {
    let began = Instant::now();
    loop {
        match ask() {
            Err(ClientError::JsonDataError { .. }) if began.elapsed() < Duration::from_secs(30) => sleep(TICK * 2),
            answer => return answer,
        }
    }
}
