//! The three kinds of finder, each of which turns a pass into findings.

use std::time::Duration;

use anyhow::{Result, bail};
use probe_agents::Schema;
use probe_formats::findings::{self, Findings, Options};
use probe_model::UsageError;
use probe_model::display::listed;
use probe_vendors::{Errand, Relay, Vendor, run_command, run_vendor};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::explorer::{self, Course};
use super::harness::Answer;
use super::subject::{FOLDER, Subject};
use super::workspace::Workspace;
use crate::ask::{Asked, Asker, Question};
use crate::{Asking, Settings};

pub(super) const BUILT_IN: &str = "built-in";

/// A command of the user's that prints findings or SARIF.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct CommandFinder {
    pub name: String,
    /// Run by `sh` in the tree's folder, with the pass's prompt on its standard input.
    pub command: String,
}

/// What one pass gave.
pub(super) struct Found {
    pub findings: Findings,
    /// What the `explore` harness believed on its way.
    pub course: Option<Course>,
}

pub(super) enum Finder {
    BuiltIn,
    Vendor(Vendor, Option<Relay>),
    Command(CommandFinder, Option<Relay>),
}

impl Finder {
    /// `command` stands in for an entry of the settings.
    pub fn new(name: Option<&str>, command: Option<&str>, asking: &Asking, settings: &Settings) -> Result<Self> {
        let model = asking.model.as_deref();
        // A dry run needs no key.
        let relay = |name: &str| -> Result<Option<Relay>> {
            let route = settings.model(name).and_then(|model| Some((settings.provider_of(model)?, model)));
            let (provider, model) = route.ok_or_else(|| settings.cannot_reach(name))?;
            Ok((!asking.dry_run).then(|| Relay::new(provider, model)).transpose()?)
        };
        let needs_model = || UsageError("this finder needs a model; name one with --model".to_owned());
        let given = command.map(|command| {
            let name = name.or(command.split_whitespace().next()).unwrap_or("command");
            CommandFinder { name: name.to_owned(), command: command.to_owned() }
        });
        let name = name.unwrap_or(BUILT_IN);
        if let Some(finder) = given.or_else(|| settings.finders.iter().find(|finder| finder.name == name).cloned()) {
            return Ok(Self::Command(finder, model.map(relay).transpose()?.flatten()));
        }
        match Vendor::ALL.into_iter().find(|vendor| vendor.name() == name) {
            Some(vendor) => Ok(Self::Vendor(vendor, relay(model.ok_or_else(needs_model)?)?)),
            None if name == BUILT_IN => Ok(model.map(|_| Self::BuiltIn).ok_or_else(needs_model)?),
            None => {
                bail!(UsageError(format!("there is no finder {name:?}; there are {}", listed(settings.finder_names()))))
            }
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::BuiltIn => BUILT_IN,
            Self::Vendor(vendor, _) => vendor.name(),
            Self::Command(finder, _) => &finder.name,
        }
    }

    /// What tells it from any other finder.
    pub fn identity(&self) -> &str {
        if let Self::Command(finder, _) = self { &finder.command } else { self.name() }
    }

    pub fn find(
        &self,
        asker: &Asker,
        subject: &Subject,
        question: Question,
        time_limit: Duration,
        calls: Option<u32>,
    ) -> Result<Asked<Found>> {
        let options = Options { repo: &subject.name, root: Some(FOLDER), files: Some(subject.snapshot.paths()) };
        let read = |text: &str| {
            let found = findings::read(text.as_bytes(), "the answer", &options).map_err(|error| error.cause)?;
            match found.rejects.first().filter(|_| found.rows.is_empty()) {
                Some(reject) => Err(format!("no finding can be used; {}: {}", reject.place, reject.reason)),
                None => Ok(Found { findings: found, course: None }),
            }
        };
        let outside = |run: &dyn Fn(&Errand, &dyn probe_vendors::Meter) -> Result<_, probe_vendors::Error>| {
            asker.delegate(&question, self.identity(), read, |prompt, meter| {
                let container = subject.container(time_limit, asker.job)?;
                Ok(run(
                    &Errand { container: &container, folder: FOLDER, prompt, timeout: time_limit, job: asker.job },
                    meter,
                )?)
            })
        };
        match self {
            Self::Vendor(vendor, relay) => outside(&|errand, meter| {
                run_vendor(*vendor, errand, relay.as_ref().expect("a dry run starts no finder"), meter)
            }),
            Self::Command(finder, relay) => outside(&|errand, meter| {
                run_command(&finder.command, errand, relay.as_ref().map(|relay| (relay, meter)))
            }),
            Self::BuiltIn => {
                let workspace = Workspace::new(subject, asker, time_limit);
                if let Some(budget) = calls {
                    return explorer::explore(asker, question, &workspace, &options, budget);
                }
                asker.converse(
                    &Question { toolbox: Some(&workspace), ..question },
                    Schema::of::<Answer>("answer"),
                    read,
                )
            }
        }
    }
}

impl Settings {
    pub fn finder_names(&self) -> Vec<String> {
        let own = self.finders.iter().map(|finder| finder.name.as_str());
        [BUILT_IN].into_iter().chain(Vendor::ALL.map(Vendor::name)).chain(own).map(str::to_owned).collect()
    }
}
