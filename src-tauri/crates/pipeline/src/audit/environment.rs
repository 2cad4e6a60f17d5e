//! The image in which a repository's code runs: the user's own, one built from a Dockerfile, or one that an agent prepares.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use probe_model::display::{count, counted};
use probe_model::{Row, UsageError};
use probe_sandbox::{Ending, Engine};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use super::subject::{FOLDER, Sandbox, Subject, in_tree};
use super::test_counts::{self, TestCounts};
use super::workspace::Workspace;
use crate::ask::{Asked, Question};
use crate::cells::{Cells, abridged, hash};
use crate::stage::Stage;
use crate::stages::describe_failures;
use crate::{Outcome, clones};

const TIME_LIMIT: Duration = Duration::from_secs(3600);
const MOST_TRIES: usize = 6;
/// Beside the snapshot in a build's context.
const RECIPE_FOLDER: &str = ".probe";
const FIND_HISTORY: &str =
    r"find / -xdev -maxdepth 5 \( -name .git -o -name '*.pack' \) ! -path '/app/.git*' 2>/dev/null | head -n 3";

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "from", rename_all = "lowercase")]
pub enum Recipe {
    /// One that the engine has already.
    Image { image: String, test_command: Option<String> },
    /// A Dockerfile, or a folder with one and the files that it needs.
    Dockerfile { path: PathBuf, test_command: Option<String> },
    /// The stage's model writes the Dockerfile. Building that uses the network, which needs the user's consent.
    Agent { base_image: Option<String>, allow_network: bool },
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    /// The whole Dockerfile.
    dockerfile: String,
    /// A shell command that runs the test suite from the repository's folder, with no network.
    test_command: String,
}

struct Trial {
    digest: String,
    ending: Option<Ending>,
    counts: Option<TestCounts>,
    log: String,
    /// Git's files elsewhere in the image, which could hold later commits.
    history: String,
}

pub(crate) fn prepare(stage: &Stage, recipe: &Recipe, outcome: &mut Outcome) -> Result<()> {
    if stage.repos.is_empty() {
        bail!("there is no repository to give an environment; add one with `probe add-repo`");
    }
    let is_dry_run = stage.request.asking.dry_run;
    if matches!(recipe, Recipe::Agent { allow_network: false, .. }) && !is_dry_run {
        bail!(UsageError(
            "building the model's Dockerfile runs its commands with network access; allow that with --allow-network"
                .to_owned()
        ));
    }
    let engine = stage.engine()?;
    for repo in stage.repos.iter().take_while(|_| !stage.job.is_cancelled()) {
        let prepared = prepare_one(stage, &engine, repo, recipe, outcome);
        outcome
            .left
            .extend(prepared.err().map(|error| format!("{} has no new environment: {error:#}", repo.text("repo"))));
    }
    Ok(())
}

fn prepare_one(stage: &Stage, engine: &Engine, repo: &Row, recipe: &Recipe, outcome: &mut Outcome) -> Result<()> {
    let subject = Subject::open(&stage.writer.read(), repo)?;
    let tag = format!("probe-environment:{}", hash(&format!("{} {}", stage.owner, subject.name), 16));
    let (origin, image, dockerfile, test_command, trial) = match recipe {
        Recipe::Agent { base_image, .. } => {
            let Some((proposal, trial)) =
                ask_agent(stage, engine, repo, &subject, &tag, base_image.as_deref(), outcome)?
            else {
                bail!("the agent has not finished.");
            };
            ("agent", &tag, Some(proposal.dockerfile), Some(proposal.test_command), trial)
        }
        _ if stage.request.asking.dry_run => return Ok(()),
        Recipe::Image { image, test_command } => {
            let digest = engine
                .image_id(image)?
                .with_context(|| format!("the engine has no image {image:?}; pull or build it first"))?;
            ("image", image, None, test_command.clone(), try_out(stage, engine, repo, digest, test_command.as_deref())?)
        }
        Recipe::Dockerfile { path, test_command } => {
            let files = recipe_files(path).with_context(|| format!("cannot read {}", path.display()))?;
            let digest = build(stage, engine, &subject, &files, &tag)?;
            let text = String::from_utf8_lossy(&files[0].1).into_owned();
            (
                "dockerfile",
                &tag,
                Some(text),
                test_command.clone(),
                try_out(stage, engine, repo, digest, test_command.as_deref())?,
            )
        }
    };

    let (name, counts) = (&subject.name, trial.counts);
    let exit_code = if let Some(Ending::Exited(code)) = trial.ending { u32::try_from(code).ok() } else { None };
    let cells = json!({
        "origin": origin, "image": image, "digest": trial.digest, "exit_code": exit_code,
        "passed": counts.map(|counts| counts.passed), "failed": counts.map(|counts| counts.failed),
        "skipped": counts.map(|counts| counts.skipped),
        "dockerfile": dockerfile, "test_command": test_command, "log": abridged(&trial.log, 20_000),
    });
    stage.writer.edit(|edit| {
        edit.upsert("environments", &[("repo", name)], cells)?;
        let tests = counts.map(|counts| counts.passed.saturating_add(counts.failed).saturating_add(counts.skipped));
        tests.map(|tests| edit.update("repos", &[("repo", name)], json!({ "tests": tests }))).transpose()
    })?;
    let tests = match counts {
        Some(TestCounts { passed, failed, skipped }) => {
            format!(
                "{} passed, {} failed and {} skipped",
                counted(passed as usize, "test"),
                count(failed as usize),
                count(skipped as usize)
            )
        }
        None if test_command.is_none() => "no test was run, as no command was given".to_owned(),
        None => {
            outcome.warnings.push(format!(
                "{name}: the test command printed no counts. It ended with:\n{}",
                abridged(trial.log.trim(), 800)
            ));
            "its tests could not be counted".to_owned()
        }
    };
    outcome.done.push(format!("{name} runs in {image} ({:.19}): {tests}.", trial.digest));
    if !trial.history.is_empty() {
        outcome.warnings.push(format!(
            "{name}: the image has git history outside {FOLDER}, which agents could read: {}",
            trial.history
        ));
    }
    Ok(())
}

/// The Dockerfile comes first.
fn recipe_files(path: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    if !path.is_dir() {
        return Ok(vec![("Dockerfile".to_owned(), std::fs::read(path)?)]);
    }
    let mut files =
        vec![("Dockerfile".to_owned(), std::fs::read(path.join("Dockerfile")).context("it has no Dockerfile")?)];
    for entry in path.read_dir()? {
        let entry = entry?;
        if entry.path().is_file() && entry.file_name() != "Dockerfile" {
            files.push((entry.file_name().to_string_lossy().into_owned(), std::fs::read(entry.path())?));
        }
    }
    files[1..].sort();
    Ok(files)
}

/// The context is the snapshot, so no build can reach a later commit through it.
fn build(stage: &Stage, engine: &Engine, subject: &Subject, files: &[(String, Vec<u8>)], tag: &str) -> Result<String> {
    stage.job.describe(&format!("{}: building the image", subject.name));
    stage.job.start(0);
    let mut recipe = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o755);
        recipe.append_data(&mut header, format!("{RECIPE_FOLDER}/{name}"), bytes.as_slice())?;
    }
    // Until it is finished, an archive has no end mark, so another can follow it.
    let context = [recipe.get_ref().as_slice(), &subject.tree()?.tar].concat();
    Ok(engine.build(&context, &format!("{RECIPE_FOLDER}/Dockerfile"), tag, TIME_LIMIT, stage.job)?.id)
}

/// Runs the tests just as an agent would: in a fresh container, with no network.
fn try_out(stage: &Stage, engine: &Engine, repo: &Row, digest: String, test_command: Option<&str>) -> Result<Trial> {
    let mut subject = Subject::open(&stage.writer.read(), repo)?;
    subject.sandbox = Some(Sandbox { engine: engine.clone(), image: digest.clone(), owner: stage.owner.to_owned() });
    stage.job.describe(&format!("{}: running the tests", subject.name));
    let container = subject.container(TIME_LIMIT, stage.job)?;
    let run = |script: &str| container.run(&in_tree(&format!("exec 2>&1\n{script}"), TIME_LIMIT), stage.job);
    let history = String::from_utf8_lossy(&run(FIND_HISTORY)?.stdout).trim().replace('\n', ", ");
    let output = test_command.map(run).transpose()?;
    anyhow::ensure!(!stage.job.is_cancelled(), "cancelled");
    let log = output.as_ref().map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    Ok(Trial { digest, ending: output.map(|output| output.ending), counts: test_counts::read(&log), log, history })
}

/// Each proposal is built and tested, and what goes wrong is sent back.
fn ask_agent(
    stage: &Stage,
    engine: &Engine,
    repo: &Row,
    subject: &Subject,
    tag: &str,
    base_image: Option<&str>,
    outcome: &mut Outcome,
) -> Result<Option<(Proposal, Trial)>> {
    let (asker, last) = (stage.asker()?, Mutex::new(None));
    let date = clones::open(repo)?.commit(repo.text("snapshot"))?.date();
    let workspace = Workspace::new(subject, asker, TIME_LIMIT * MOST_TRIES as u32);
    let question =
        Question::new("environment", subject.name.clone(), json!({ "date": date, "base_image": base_image }));
    let question =
        Question { toolbox: Some(&workspace), setting: subject.setting(), most_repairs: MOST_TRIES - 1, ..question };
    let asked = asker.ask(&question, |proposal: &Proposal| {
        if asker.is_dry_run() {
            return Ok(());
        }
        let files = [("Dockerfile".to_owned(), proposal.dockerfile.clone().into_bytes())];
        let trial = build(stage, engine, subject, &files, tag)
            .and_then(|digest| try_out(stage, engine, repo, digest, Some(&proposal.test_command)));
        let trial = trial.map_err(|error| {
            format!("the image could not be built or started: {}", abridged(&format!("{error:#}"), 8000))
        })?;
        if !matches!(trial.ending, Some(Ending::Exited(_)))
            || trial.counts.is_none_or(|counts| counts.passed <= counts.failed)
        {
            return Err(format!(
                "the test suite did not run to its end with most tests passing:\n{}",
                abridged(&trial.log, 8000)
            ));
        }
        *last.lock().unwrap_or_else(PoisonError::into_inner) = Some(trial);
        Ok(())
    })?;
    outcome.left.extend(describe_failures(asked.failure(), "environment"));
    let Asked::Answered(proposal, _) = asked else {
        asker.foresee(12.0, 20_000, 1000);
        return Ok(None);
    };
    Ok(last.into_inner().unwrap_or_else(PoisonError::into_inner).map(|trial| (proposal, trial)))
}
