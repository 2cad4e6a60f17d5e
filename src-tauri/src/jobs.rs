//! Running work off the window's thread, under a number that the window can watch and cancel it by.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use probe_api::workspace::Workspace;
use probe_model::Job;
use tauri::{AppHandle, Manager};

/// Numbers only grow, so the oldest jobs are the first to be forgotten.
const REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Jobs(Mutex<BTreeMap<u64, Arc<Job>>>);

impl Jobs {
    /// A job exists from its first mention, since its cancellation can overtake its start.
    pub fn get(&self, number: u64) -> Arc<Job> {
        let mut jobs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let job = jobs.entry(number).or_default().clone();
        if jobs.len() > REMEMBERED {
            // A stage can run for hours, and has to stay within reach of its Cancel button.
            let oldest_idle = jobs.iter().find(|(_, job)| Arc::strong_count(job) == 1).map(|(&number, _)| number);
            oldest_idle.and_then(|number| jobs.remove(&number));
        }
        job
    }
}

/// What the window gets: a value, or a message for its user.
pub type Reply<T> = Result<T, String>;

pub async fn run<T: Send + 'static>(
    app: AppHandle,
    job: Option<u64>,
    work: impl FnOnce(&Workspace, &Job) -> anyhow::Result<T> + Send + 'static,
) -> Reply<T> {
    let job = job.map(|number| app.state::<Jobs>().get(number)).unwrap_or_default();
    match tauri::async_runtime::spawn_blocking(move || work(&app.state::<Workspace>(), &job)).await {
        Ok(result) => result.map_err(|error| format!("{error:#}")),
        Err(panic) => Err(format!("The workbench itself failed, and the study is whole: {panic}")),
    }
}
