use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use ts_rs::TS;

/// Shared between slow work and whoever waits for it: progress goes one way, cancellation the other.
#[derive(Debug, Default)]
pub struct Job {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
    activity: Mutex<Option<String>>,
}

/// `total` is 0 while the amount of work is not known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    /// Which of its several parts the work is at.
    pub activity: Option<String>,
}

impl Job {
    pub fn start(&self, total: usize) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// Work that is found on the way makes the whole longer.
    pub fn extend(&self, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    pub fn describe(&self, activity: &str) {
        *self.activity.lock().unwrap_or_else(PoisonError::into_inner) = Some(activity.to_owned());
    }

    /// Records finished steps, and tells whether the work should go on.
    pub fn advance(&self, steps: usize) -> bool {
        self.done.fetch_add(steps, Relaxed);
        !self.is_cancelled()
    }

    pub fn progress(&self) -> Progress {
        let activity = self.activity.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Progress { done: self.done.load(Relaxed), total: self.total.load(Relaxed), activity }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}
