//! What an audit is asked to be.

use std::time::Duration;

use anyhow::{Result, bail};
use probe_model::UsageError;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::finder::{BUILT_IN, Finder};
use super::harness::Harness;
use crate::Asking;

/// A configuration, and how often to run it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// Where empty, it is made from the model, the finder and the harness.
    pub config: Option<String>,
    /// `built-in`, a vendor's program or a finder of the settings.
    pub finder: Option<String>,
    /// Where empty: `vanilla` for a command, and otherwise `full`.
    pub harness: Option<Harness>,
    pub repeats: u32,
    pub tree: Trees,
    /// Give the built-in agent no shell, although there is an environment.
    pub read_only: bool,
    pub pass_minutes: f64,
    /// How often the `explore` harness may list, read or grep.
    pub calls: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Trees {
    #[default]
    Buggy,
    Fixed,
    Both,
}

impl Default for Audit {
    fn default() -> Self {
        Self {
            config: None,
            finder: None,
            harness: None,
            repeats: 1,
            tree: Trees::Buggy,
            read_only: false,
            pass_minutes: 180.0,
            calls: 60,
        }
    }
}

impl Audit {
    /// Returns the time limit of a pass.
    pub(super) fn check(&self, finder: &Finder, asking: &Asking) -> Result<Duration> {
        let refuse = |reason: &str| UsageError(reason.to_owned());
        let time_limit = Duration::try_from_secs_f64(self.pass_minutes * 60.0)
            .ok()
            .filter(|limit| !limit.is_zero() && limit.as_secs() < 1 << 24);
        let Some(time_limit) = time_limit.filter(|_| (1..=1000).contains(&self.repeats)) else {
            bail!(refuse("an audit needs from 1 to 1,000 repeats, and a time limit above 0 and below half a year"));
        };
        let is_built_in = matches!(finder, Finder::BuiltIn);
        if !is_built_in && (self.read_only || asking.batch_out.is_some() || !asking.batch_in.is_empty()) {
            bail!(refuse("only the built-in agent works without a container, or through batch files"));
        }
        if self.harness == Some(Harness::Explore) && !(is_built_in && (1..=10_000).contains(&self.calls)) {
            bail!(refuse("the explore harness needs the built-in agent, and from 1 to 10,000 calls"));
        }
        Ok(time_limit)
    }

    pub(super) fn harness_of(&self, finder: &Finder) -> Harness {
        self.harness.unwrap_or(usual_harness(finder))
    }

    pub(super) fn name(&self, model: Option<&str>, finder: &Finder) -> String {
        let harness = self.harness_of(finder);
        let finder_name = Some(finder.name()).filter(|name| *name != BUILT_IN);
        let parts = [model, finder_name, (harness != usual_harness(finder)).then(|| harness.name())];
        self.config.clone().unwrap_or_else(|| parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

fn usual_harness(finder: &Finder) -> Harness {
    if matches!(finder, Finder::Command(..)) { Harness::Vanilla } else { Harness::Full }
}
