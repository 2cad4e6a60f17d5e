//! A repository's pass plan. It is made once and stored, so that every configuration gets the same one.

use std::path::Path;

use anyhow::{Context, Result, bail};
use probe_model::display::{count, counted};
use probe_model::{Job, Row};
use probe_store::{Study, Writer};
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use super::harness::{Harness, Task};
use super::request::Audit;
use super::subject::Subject;
use crate::cells::Cells;
use crate::prompts::Prompts;
use crate::stage::{Stage, repo_row};
use crate::{Outcome, Settings, control};

#[derive(Clone, Debug, Serialize, TS)]
pub struct PassInfo {
    pub pass: u32,
    pub name: String,
    pub files: Vec<String>,
    pub lines: u32,
    pub tokens: u32,
}

impl PassInfo {
    pub(super) fn new(row: &Row) -> Self {
        let files = row.text("files").lines().map(str::to_owned).collect();
        Self {
            pass: row.count("pass"),
            name: row.text("name").to_owned(),
            files,
            lines: row.count("lines"),
            tokens: row.count("tokens"),
        }
    }
}

pub(crate) fn plan(stage: &Stage, outcome: &mut Outcome) -> Result<()> {
    if stage.repos.is_empty() {
        bail!("there is no repository to plan; add one with `probe add-repo`");
    }
    for repo in &stage.repos {
        let subject = Subject::open(&stage.writer.read(), repo);
        match subject.and_then(|subject| ensure(stage.writer, &subject, stage.job, outcome)) {
            Ok(rows) => {
                let passes: Vec<PassInfo> = rows.iter().map(PassInfo::new).collect();
                let (files, tokens) =
                    passes.iter().fold((0, 0), |sum, pass| (sum.0 + pass.files.len(), sum.1 + pass.tokens as usize));
                let (name, passes, files) = (repo.text("repo"), counted(passes.len(), "pass"), counted(files, "file"));
                outcome
                    .done
                    .push(format!("{name}: {passes} over {files}, with about {} tokens of source.", count(tokens)));
            }
            Err(error) => outcome.left.push(format!("Cannot plan {}: {error:#}.", repo.text("repo"))),
        }
    }
    Ok(())
}

/// The stored rows of `passes`, which are made if there are none, or if a copy has left their code out.
pub(super) fn ensure(writer: &Writer, subject: &Subject, job: &Job, outcome: &mut Outcome) -> Result<Vec<Row>> {
    let chosen = [("repo", subject.name.as_str())];
    let stored = writer.read().rows("passes", &chosen)?;
    if is_whole(&stored) {
        return Ok(stored);
    }
    let rows = make(subject, job, outcome)?;
    if !stored.is_empty() && !stored.iter().map(|row| row.text("files")).eq(rows.iter().map(|row| row.text("files"))) {
        bail!("its stored plan lacks its code, and this version would plan it differently");
    }
    writer.edit(|edit| -> Result<()> {
        edit.delete("passes", &chosen)?;
        rows.iter().try_for_each(|row| edit.insert("passes", row.clone()))?;
        edit.update("repos", &chosen, json!({ "passes": rows.len() }))?;
        Ok(())
    })?;
    Ok(rows)
}

/// The snapshot's plan for its fixed tree: the same files in each pass, with their neighbours as they are there.
pub(super) fn carry_over(plan: &[Row], subject: &Subject, job: &Job) -> Result<Vec<Row>> {
    let Some(fixed) = subject.fixed.as_ref().filter(|_| !plan.is_empty()) else { return Ok(plan.to_vec()) };
    let files =
        |row: &Row| row.text("files").lines().filter_map(|path| fixed.path_of(path)).map(str::to_owned).collect();
    let files: Vec<Vec<String>> = plan.iter().map(files).collect();
    let neighbours = probe_plan::neighbours(&subject.snapshot, &subject.scope, &files, job)?;
    let mut plan = plan.to_vec();
    for ((row, files), (callers, callees)) in plan.iter_mut().zip(&files).zip(neighbours) {
        row["files"] = files.join("\n").into();
        row["neighbours"] = json!({ "callers": callers, "callees": callees }).to_string().into();
    }
    plan.retain(|row| !row.text("files").is_empty());
    Ok(plan)
}

fn is_whole(stored: &[Row]) -> bool {
    !stored.is_empty() && stored.iter().all(|row| row.contains_key("neighbours"))
}

fn make(subject: &Subject, job: &Job, outcome: &mut Outcome) -> Result<Vec<Row>> {
    job.describe(&format!("{}: planning the passes", subject.name));
    let plan = probe_plan::plan(&subject.snapshot, &subject.scope, job)?;
    if plan.passes.is_empty() {
        bail!("it has no source file under {:?}", subject.scope.source_root);
    }
    outcome.warnings.extend(plan.notes.iter().map(|note| format!("{}: {note}", subject.name)));
    let row = |(number, pass): (u32, &probe_plan::Pass)| {
        let neighbours = json!({ "callers": pass.callers, "callees": pass.callees }).to_string();
        serde_json::from_value(json!({
            "repo": subject.name, "pass": number, "name": pass.name, "lines": pass.lines, "tokens": pass.tokens,
            "files": pass.files.join("\n"), "neighbours": neighbours,
        }))
    };
    Ok((1..).zip(&plan.passes).map(row).collect::<Result<_, _>>()?)
}

/// Empty until the repository is planned.
pub fn list(study: &Path, repo: &str) -> Result<Vec<PassInfo>> {
    Ok(Study::open(study)?.rows("passes", &[("repo", repo)])?.iter().map(PassInfo::new).collect())
}

/// A repository's tasks under a harness, without changing the study.
fn tasks(
    study: &Path,
    repo: &str,
    (harness, on_fixed_tree): (Harness, bool),
    job: &Job,
    outcome: &mut Outcome,
) -> Result<(Subject, Vec<Row>, Vec<Task>)> {
    let study = Study::open(study).with_context(|| format!("cannot open {}", study.display()))?;
    let row = repo_row(&study, repo)?;
    let mut subject = Subject::open(&study, &row)?;
    let stored = study.rows("passes", &[("repo", repo)])?;
    let passes = if is_whole(&stored) { stored } else { make(&subject, job, outcome)? };
    if on_fixed_tree {
        subject = subject.control(control::stored_tree(&study, &row, &subject)?)?;
    }
    let passes = carry_over(&passes, &subject, job)?;
    let context = study.row("documents", &[("repo", repo), ("kind", "audit")])?;
    let tasks = harness.tasks(
        &subject,
        &passes,
        context.as_ref().map_or("", |row| row.text("text")),
        Audit::default().calls,
    )?;
    Ok((subject, passes, tasks))
}

/// What a finder is told in one pass. Until the context document is written, the full harness lacks it.
pub fn prompt(study: &Path, repo: &str, pass: u32, harness: Harness, settings: &Settings) -> Result<String> {
    let (.., tasks) = tasks(study, repo, (harness, false), &Job::default(), &mut Outcome::default())?;
    let task = tasks.iter().find(|task| task.pass == pass).with_context(|| format!("{repo} has no pass {pass}"))?;
    Ok(Prompts::load(settings.prompts_folder().as_deref())?.render(harness.prompt(), &task.values)?.whole())
}

/// For a finder that runs elsewhere: the tree with no history, the plan, and each pass's prompt.
pub fn export(
    study: &Path,
    repo: &str,
    harness: Harness,
    on_fixed_tree: bool,
    folder: &Path,
    settings: &Settings,
    job: &Job,
) -> Result<Outcome> {
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        bail!("cannot write {}: it is not empty", folder.display());
    }
    let (mut outcome, prompts) = (Outcome::default(), Prompts::load(settings.prompts_folder().as_deref())?);
    let (subject, passes, tasks) = tasks(study, repo, (harness, on_fixed_tree), job, &mut outcome)?;
    let write = || -> Result<()> {
        std::fs::create_dir_all(folder.join("prompts"))?;
        probe_plan::unpack(subject.tree()?, &folder.join("tree"))?;
        let plan: Vec<PassInfo> = passes.iter().map(PassInfo::new).collect();
        std::fs::write(folder.join("plan.json"), serde_json::to_string_pretty(&plan)? + "\n")?;
        for task in &tasks {
            let prompt = prompts.render(harness.prompt(), &task.values)?.whole();
            std::fs::write(folder.join(format!("prompts/{:03}.md", task.pass)), prompt + "\n")?;
        }
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", folder.display()))?;
    outcome.warnings.extend(subject.tree()?.missing.iter().map(|path| format!("the clone lacks {path}")));
    if harness == Harness::Full && tasks.iter().any(|task| task.values["context"] == "") {
        outcome.warnings.push("the study has no context document for it yet, so the prompts lack one".to_owned());
    }
    outcome.done.push(format!(
        "Wrote the tree, plan.json and {} to {}.",
        counted(tasks.len(), "prompt"),
        folder.display()
    ));
    Ok(outcome)
}
