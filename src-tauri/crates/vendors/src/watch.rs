//! What the threads around one running finder share: its log, and the reason to end it.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use probe_model::Job;

use crate::Finish;

/// How often a thread that waits looks whether it should give up.
pub(crate) const TICK: Duration = Duration::from_millis(50);
const MOST_NOTES: usize = 100;
const MOST_NOTE_BYTES: usize = 4000;

#[derive(Default)]
pub(crate) struct Watch {
    /// Cancelling it kills the finder, and leaves the rest of the caller's work alone.
    pub finder: Job,
    verdict: OnceLock<Finish>,
    closes_at: OnceLock<Instant>,
    notes: Mutex<Vec<(String, u64)>>,
}

impl Watch {
    /// Ends the finder at once. The first verdict stands, whatever the finder prints.
    pub fn end(&self, verdict: Finish) {
        self.verdict.get_or_init(|| verdict);
        self.finder.cancel();
    }

    pub fn verdict(&self) -> Option<Finish> {
        self.verdict.get().cloned()
    }

    /// The finder is gone. Replies that are under way get this long to bring their counts.
    pub fn close(&self, grace: Duration) {
        self.closes_at.get_or_init(|| Instant::now() + grace);
    }

    pub fn takes_requests(&self) -> bool {
        self.closes_at.get().is_none() && self.verdict.get().is_none()
    }

    pub fn awaits_replies(&self) -> bool {
        self.verdict.get().is_none() && self.closes_at.get().is_none_or(|time| Instant::now() < *time)
    }

    /// A note that repeats is counted, so that a finder cannot flood the log.
    pub fn note(&self, note: impl AsRef<str>) {
        let mut notes = lock(&self.notes);
        let note = note.as_ref();
        let note = if notes.len() < MOST_NOTES || notes.iter().any(|(known, _)| known == note) {
            &note[..note.floor_char_boundary(MOST_NOTE_BYTES)]
        } else {
            "Further notes were left out."
        };
        match notes.iter_mut().find(|(known, _)| known == note) {
            Some((_, count)) => *count += 1,
            None => notes.push((note.to_owned(), 1)),
        }
    }

    pub fn log(&self) -> String {
        let line = |(note, count): &(String, u64)| match count {
            1 => format!("{note}\n"),
            _ => format!("{note} ({count} times)\n"),
        };
        lock(&self.notes).iter().map(line).collect()
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The end of a program's output, which is where it says what went wrong.
pub(crate) fn tail(text: &str, most_bytes: usize) -> &str {
    let text = text.trim();
    &text[text.ceil_char_boundary(text.len().saturating_sub(most_bytes))..]
}
