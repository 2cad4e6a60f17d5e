use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use probe_model::display::listed;
use probe_model::{Job, Row, UsageError};
use probe_similarity::Filter;
use probe_store::{Study, Writer};
use serde::Deserialize;
use ts_rs::TS;

use crate::ask::{Asker, Budget, read_answers};
use crate::cells::Cells;
use crate::{Asking, Outcome, Settings, Task};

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
    /// The one for the request's model, or for none, and then those of the task's other models.
    askers: &'a [Asker<'a>],
    filter: Mutex<Filter>,
}

impl<'a> Stage<'a> {
    pub fn asker(&self) -> Result<&'a Asker<'a>> {
        anyhow::ensure!(self.has_model(), UsageError("this needs a model; name one with --model".to_owned()));
        Ok(&self.askers[0])
    }

    pub fn has_model(&self) -> bool {
        self.askers[0].model().is_some()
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

/// A study that is open for one or more stages, which share a budget.
#[derive(Clone, Copy)]
pub(crate) struct Session<'a> {
    pub study: &'a Path,
    pub writer: &'a Writer,
    pub settings: &'a Settings,
    pub job: &'a Job,
    pub budget: &'a Budget,
}

pub fn run(study: &Path, request: &StageRequest, settings: &Settings, job: &Job) -> Result<Outcome> {
    let (writer, budget) = (&open_for(study, &request.asking)?, &Budget::new(request.asking.budget));
    let mut outcome = Session { study, writer, settings, job, budget }.run(request)?;
    if request.asking.dry_run {
        outcome.end_rehearsal();
    }
    Ok(outcome)
}

impl Session<'_> {
    pub fn run(&self, request: &StageRequest) -> Result<Outcome> {
        let (Self { writer, settings, job, .. }, asking, mut outcome) = (*self, &request.asking, Outcome::default());
        let repos = choose(&writer.read(), "repos", "repo", &request.repos)?;
        let runs = choose(&writer.read(), "runs", "config", &request.configs)?;
        let askers = vec![Asker::new(self, request.task.stage(), asking, asking.model.as_deref(), asking.batch_out.as_deref())?];
        for file in &asking.batch_in {
            read_answers(writer, file, settings, &mut outcome)?;
        }
        let filter = Mutex::new(Filter::new(settings.embedding_location()));
        let stage = Stage { writer, settings, job, request, repos, runs, askers: &askers, filter };
        request.task.run(&stage, &mut outcome)?;
        outcome.warnings.extend(stage.filter().warnings());
        askers.into_iter().try_for_each(|asker| asker.finish(&mut outcome))?;
        Ok(outcome)
    }
}

/// A dry run works on a copy.
pub(crate) fn open_for(study: &Path, asking: &Asking) -> Result<Writer> {
    if let Some(usd) = asking.budget.filter(|usd| !(usd.is_finite() && *usd >= 0.0)) {
        bail!(UsageError(format!("{usd} is not a budget")));
    }
    if asking.dry_run { Writer::rehearse(study).with_context(|| format!("cannot open {}", study.display())) } else { open(study) }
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
