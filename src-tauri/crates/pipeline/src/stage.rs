use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use indexmap::IndexSet;
use probe_model::display::listed;
use probe_model::{Job, Row, UsageError};
use probe_sandbox::Engine;
use probe_similarity::Filter;
use probe_store::{Study, Writer};
use serde::Deserialize;
use ts_rs::TS;

use crate::ask::{Asker, Budget, beside, read_answers};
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

impl StageRequest {
    /// For a task that asks no model.
    pub fn unasked(task: Task, repos: Vec<String>) -> Self {
        Self { task, repos, configs: Vec::new(), accept_failures: false, asking: Asking::default() }
    }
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
    /// The label of this study's containers.
    pub owner: &'a str,
    engine: Mutex<Option<Engine>>,
}

impl<'a> Stage<'a> {
    pub fn asker(&self) -> Result<&'a Asker<'a>> {
        anyhow::ensure!(self.has_model(), UsageError("this needs a model; name one with --model".to_owned()));
        Ok(&self.askers[0])
    }

    /// The asker of a model that the task names, or with `None` one that reaches no model.
    pub fn asker_of(&self, name: Option<&str>) -> &'a Asker<'a> {
        let asker = self.askers.iter().find(|asker| asker.model().map(|model| model.name.as_str()) == name);
        asker.expect("the task names each of its models")
    }

    /// Its first use removes the containers that a killed stage has left, since nobody else can be using them.
    pub fn engine(&self) -> Result<Engine> {
        let mut known = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(engine) = &*known {
            return Ok(engine.clone());
        }
        let engine = Engine::connect(&self.settings.sandbox)?;
        if !self.request.asking.dry_run {
            engine.sweep(self.owner)?;
        }
        Ok(known.insert(engine).clone())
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
        let others = request.task.other_models().into_iter().map(Some).chain([None]);
        let names: IndexSet<Option<&str>> = [asking.model.as_deref()].into_iter().chain(others).collect();
        // The panel has no --model, and its first model must not leave the named file as an earlier stage wrote it.
        let first = names.iter().copied().flatten().next();
        let hire = |name: Option<&str>| {
            let file = asking.batch_out.as_deref().map(|file| match name.filter(|_| name != first) {
                Some(other) => beside(file, &other.replace(|letter: char| !letter.is_alphanumeric(), "_")),
                None => file.to_owned(),
            });
            Asker::new(self, request.task.stage(), asking, name, file.as_deref())
        };
        let askers: Vec<Asker> = names.iter().copied().map(hire).collect::<Result<_>>()?;
        for file in &asking.batch_in {
            read_answers(writer, file, settings, &mut outcome)?;
        }
        let filter = Mutex::new(Filter::new(settings.embedding_location()));
        let owner = &crate::audit::owner_of(self.study);
        let stage = Stage {
            writer,
            settings,
            job,
            request,
            repos,
            runs,
            askers: &askers,
            filter,
            owner,
            engine: Mutex::default(),
        };
        request.task.run(&stage, &mut outcome)?;
        outcome.warnings.extend(stage.filter().warnings());
        outcome.warnings.extend(stage.engine.into_inner().ok().flatten().iter().flat_map(Engine::warnings));
        askers.into_iter().try_for_each(|asker| asker.finish(&mut outcome))?;
        Ok(outcome)
    }
}

/// A dry run works on a copy.
pub(crate) fn open_for(study: &Path, asking: &Asking) -> Result<Writer> {
    if let Some(usd) = asking.budget.filter(|usd| !(usd.is_finite() && *usd >= 0.0)) {
        bail!(UsageError(format!("{usd} is not a budget")));
    }
    if asking.dry_run {
        Writer::rehearse(study).with_context(|| format!("cannot open {}", study.display()))
    } else {
        open(study)
    }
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
