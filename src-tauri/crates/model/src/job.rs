use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use serde::Serialize;
use ts_rs::TS;

/// Shared between slow work and whoever waits for it: progress goes one way, cancellation the other.
#[derive(Debug, Default)]
pub struct Job {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

/// `total` is 0 while the amount of work is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

impl Job {
    pub fn start(&self, total: usize) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// Records finished steps, and tells whether the work should go on.
    pub fn advance(&self, steps: usize) -> bool {
        self.done.fetch_add(steps, Relaxed);
        !self.is_cancelled()
    }

    pub fn progress(&self) -> Progress {
        Progress { done: self.done.load(Relaxed), total: self.total.load(Relaxed) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}
