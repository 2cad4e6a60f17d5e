//! A finder of the user's own.

use crate::bridge::Bridge;
use crate::errand::{Exit, MOST_OUTPUT_BYTES, command};
use crate::relay::Line;
use crate::watch::Watch;
use crate::{Errand, Error, Finish, Finished, Meter, Relay};

/// Runs `sh -c script` in the tree, with the prompt as its input. With a relay it gets `PROBE_BASE_URL`,
/// `PROBE_MODEL`, and the variables in which the protocol's usual clients look for their address and key.
pub fn run_command(script: &str, errand: &Errand, relay: Option<(&Relay, &dyn Meter)>) -> Result<Finished, Error> {
    let watch = Watch::default();
    let line = relay.map(|(relay, meter)| Line { relay, meter, disguise: None });
    let relay = line.map(|line| Bridge::open(errand).map(|bridge| (line, bridge))).transpose();
    let finder = command(&["sh", "-c", script], errand.folder);
    errand.finished(relay.and_then(|relay| errand.carry_out(finder, relay, &watch, judge)), &watch)
}

/// Linters exit with an error when they find something, so output counts for more than the exit code.
fn judge(exit: &Exit) -> Finish {
    if exit.is_cut {
        Finish::Failed(format!("the command printed more than {} MiB", MOST_OUTPUT_BYTES >> 20))
    } else if exit.code != 0 && exit.stdout.trim().is_empty() {
        Finish::Failed(format!("the command printed nothing, and ended with {}", exit.describe()))
    } else {
        Finish::Answered(exit.stdout.clone())
    }
}
