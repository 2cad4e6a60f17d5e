use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use probe_model::display::listed;
use probe_model::{Job, Row, UsageError};
use probe_similarity::Filter;
use probe_store::{Study, Writer};
use serde::Deserialize;
use ts_rs::TS;

use crate::ask::Asker;
use crate::cells::Cells;
use crate::{Asking, Granularity, Outcome, Settings, mine, stages};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub enum Task {
    Mine {
        /// Keywords, anchoring and SZZ stand in for every model.
        rules_only: bool,
        /// Mine the repositories that have been mined in another way too.
        redo: bool,
        /// Do not ask GitHub, although the settings say how.
        no_links: bool,
    },
    /// The false-positive auditor.
    Flag,
    /// The six-signal filter alone, on every run.
    Filter,
    Match {
        /// Judge every pair.
        no_filter: bool,
        /// Judge the runs that are scored already too.
        rescore: bool,
    },
    Merge,
    Classify {
        /// Classify the records that have a type already too.
        redo: bool,
    },
    Induce {
        granularity: Granularity,
    },
    Calibrate {
        labels: PathBuf,
        repeats: u32,
    },
}

impl Task {
    /// The name under which the ledger holds its requests.
    fn stage(&self) -> &'static str {
        match self {
            Self::Mine { .. } => "mine",
            Self::Flag => "flag",
            Self::Filter | Self::Match { .. } => "match",
            Self::Merge => "merge",
            Self::Classify { .. } | Self::Induce { .. } => "classify",
            Self::Calibrate { .. } => "calibrate",
        }
    }
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct StageRequest {
    pub task: Task,
    /// Empty for all.
    pub repos: Vec<String>,
    pub configs: Vec<String>,
    /// Finish units of work in which some requests have failed.
    pub accept_failures: bool,
    pub asking: Asking,
}

/// What a task works with.
pub(crate) struct Stage<'a> {
    pub writer: &'a Writer,
    pub settings: &'a Settings,
    pub job: &'a Job,
    pub request: &'a StageRequest,
    /// The rows of `repos` and of `runs` that the request chooses.
    pub repos: Vec<Row>,
    pub runs: Vec<Row>,
    asker: Option<&'a Asker<'a>>,
    filter: Mutex<Filter>,
}

impl<'a> Stage<'a> {
    pub fn asker(&self) -> Result<&'a Asker<'a>> {
        self.asker.ok_or_else(|| UsageError("this needs a model; name one with --model".to_owned()).into())
    }

    pub fn has_model(&self) -> bool {
        self.asker.is_some()
    }

    pub fn filter(&self) -> MutexGuard<'_, Filter> {
        self.filter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The rows of `coverage` that the request chooses, repository by repository.
    pub fn coverage(&self) -> Result<Vec<Row>> {
        let mut chosen = Vec::new();
        for repo in &self.repos {
            let rows = self.writer.read().rows("coverage", &[("repo", repo.text("repo"))])?.into_iter();
            chosen.extend(rows.filter(|covered| self.runs.iter().any(|run| run["run_id"] == covered["run_id"])));
        }
        Ok(chosen)
    }
}

pub fn run(study: &Path, request: &StageRequest, settings: &Settings, job: &Job) -> Result<Outcome> {
    let writer = &if request.asking.dry_run {
        Writer::rehearse(study).with_context(|| format!("cannot open {}", study.display()))?
    } else {
        open(study)?
    };
    let repos = choose(&writer.read(), "repos", "repo", &request.repos)?;
    let runs = choose(&writer.read(), "runs", "config", &request.configs)?;
    let mut outcome = Outcome::default();
    let asker = Asker::new(writer, request.task.stage(), &request.asking, settings, job, &mut outcome)?;
    let filter = Mutex::new(Filter::new(settings.embedding_location()));
    let stage = &Stage { writer, settings, job, request, repos, runs, asker: asker.as_ref(), filter };
    match &request.task {
        Task::Mine { rules_only, redo, no_links } => mine::mine(stage, *rules_only, *redo, *no_links, &mut outcome),
        Task::Flag => mine::flag(stage, &mut outcome),
        Task::Filter => stages::matching::filter_only(stage, &mut outcome),
        Task::Match { no_filter, rescore } => stages::matching::score(stage, *no_filter, *rescore, &mut outcome),
        Task::Merge => stages::merge::merge(stage, &mut outcome),
        Task::Classify { redo } => stages::classify::classify(stage, *redo, &mut outcome),
        Task::Induce { granularity } => stages::induce::induce(stage, granularity, &mut outcome),
        Task::Calibrate { labels, repeats } => stages::calibrate::calibrate(stage, labels, *repeats, &mut outcome),
    }?;
    outcome.warnings.extend(stage.filter().warnings().iter().cloned());
    asker.map(|asker| asker.finish(&mut outcome)).transpose()?;
    if request.asking.dry_run {
        // The rehearsal's results went into a copy.
        (outcome.done, outcome.left) = (vec!["This was a dry run: the study is unchanged.".to_owned()], Vec::new());
    }
    Ok(outcome)
}

pub(crate) fn open(study: &Path) -> Result<Writer> {
    Writer::open(study).with_context(|| format!("cannot change {}", study.display()))
}

/// The rows whose `column` is one of `names`, or all of them where there are no names.
pub(crate) fn choose(study: &Study, table: &str, column: &str, names: &[String]) -> Result<Vec<Row>> {
    let mut rows = study.rows(table, &[])?;
    if let Some(unknown) = names.iter().find(|name| !rows.iter().any(|row| row.text(column) == *name)) {
        let mut known: Vec<&str> = rows.iter().map(|row| row.text(column)).collect();
        // The likely meaning goes first, where a long list will not cut it off.
        known.sort_by_key(|name| (!name.to_lowercase().contains(&unknown.to_lowercase()), *name));
        known.dedup();
        let known = if known.is_empty() { "none".to_owned() } else { listed(known) };
        let noun = match column {
            "repo" => "repository",
            "config" => "configuration",
            other => other.trim_end_matches("_id"),
        };
        bail!(UsageError(format!("the study has no {noun} {unknown:?}; it has {known}")));
    }
    rows.retain(|row| names.is_empty() || names.iter().any(|name| name == row.text(column)));
    Ok(rows)
}

/// The one row of `repos` with this name.
pub(crate) fn repo_row(study: &Study, name: &str) -> Result<Row> {
    Ok(choose(study, "repos", "repo", &[name.to_owned()])?.remove(0))
}
