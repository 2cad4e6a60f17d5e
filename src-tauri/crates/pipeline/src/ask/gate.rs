//! How many requests may be under way: half as many after the provider pushes back, then slowly more again.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::locked;

/// How soon a waiting thread notices that the stage has been stopped.
pub(super) const GLANCE: Duration = Duration::from_millis(50);

pub(super) struct Gate {
    pub most: usize,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    allowed: f64,
    under_way: usize,
    /// Counts the halvings, so that one burst of refusals halves once.
    era: usize,
    closed_until: Instant,
}

pub(super) struct Pass<'a> {
    gate: &'a Gate,
    era: usize,
}

impl Gate {
    pub fn new(most: usize) -> Self {
        let state = State { allowed: most as f64, under_way: 0, era: 0, closed_until: Instant::now() };
        Self { most, state: Mutex::new(state), changed: Condvar::new() }
    }

    /// `None` once `is_stopped`.
    pub fn enter(&self, is_stopped: impl Fn() -> bool) -> Option<Pass<'_>> {
        let mut state = locked(&self.state);
        while !is_stopped() {
            if state.under_way < state.allowed as usize && Instant::now() >= state.closed_until {
                state.under_way += 1;
                return Some(Pass { gate: self, era: state.era });
            }
            state = self.changed.wait_timeout(state, GLANCE).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }
}

impl Pass<'_> {
    pub fn succeeded(self) {
        let mut state = locked(&self.gate.state);
        state.allowed = (state.allowed + 1.0 / state.allowed).min(self.gate.most as f64);
    }

    /// A rate limit is the account's, so every request waits.
    pub fn throttled(self, pause: Duration) {
        let mut state = locked(&self.gate.state);
        state.closed_until = state.closed_until.max(Instant::now() + pause);
        if state.era == self.era {
            (state.allowed, state.era) = ((state.allowed / 2.0).max(1.0), state.era + 1);
        }
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        locked(&self.gate.state).under_way -= 1;
        self.gate.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_refusals_halves_the_limit_once_and_successes_restore_it() {
        let gate = Gate::new(8);
        let (enter, allowed) = (|| gate.enter(|| false).unwrap(), || locked(&gate.state).allowed as usize);
        let burst: Vec<Pass> = (0..8).map(|_| enter()).collect();
        burst.into_iter().for_each(|pass| pass.throttled(Duration::ZERO));
        assert_eq!(allowed(), 4);
        (0..3).for_each(|_| enter().throttled(Duration::ZERO));
        assert_eq!(allowed(), 1);
        (0..3).for_each(|_| enter().succeeded());
        assert_eq!(allowed(), 2);
        (0..100).for_each(|_| enter().succeeded());
        assert_eq!(allowed(), 8);
    }
}
