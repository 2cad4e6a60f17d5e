//! How far each stage has got. It only reads, so it works while a stage runs, in this process or another.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use probe_model::Row;
use probe_store::{StageLedger, Study};
use serde::Serialize;
use ts_rs::TS;

use crate::cells::Cells;
use crate::clones;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Status {
    /// Whether some process, perhaps this one, has the study open for writing.
    pub is_being_written: bool,
    pub stages: Vec<StageStatus>,
    pub repos: Vec<RepoStatus>,
    pub runs: Vec<RunStatus>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct StageStatus {
    /// As its command is named.
    pub name: &'static str,
    /// Finished units of work, of all that there are.
    pub done: usize,
    pub total: usize,
    /// What the units are, and what has been done to them, as in "3 of 4 repositories mined".
    pub units: &'static str,
    pub ledger: StageLedger,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RepoStatus {
    pub repo: String,
    pub snapshot: Option<String>,
    /// Whether it came from `add-repo`, and not with imported bugs.
    pub can_be_mined: bool,
    /// `rules` or `model`, once it is mined.
    pub method: Option<String>,
    pub bugs: usize,
    /// This user's clone of it.
    pub clone: Option<PathBuf>,
    /// How many its plan has, once it is planned.
    pub passes: usize,
    /// Its row of `environments`.
    pub environment: Option<Row>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RunStatus {
    pub run_id: String,
    pub config: String,
    pub repeat: u32,
    pub tree: String,
    /// The repositories that it audited, and how many of them are scored.
    pub audited: usize,
    pub scored: usize,
    pub findings: usize,
    pub rejects: usize,
    pub cost_usd: Option<f64>,
}

pub fn status(path: &Path) -> Result<Status> {
    let study = Study::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    study.at_one_moment(|| {
        let (repos, runs) = (study.rows("repos", &[])?, study.rows("runs", &[])?);
        let coverage = study.rows("coverage", &[])?;
        let repos: Vec<RepoStatus> = repos.iter().map(|repo| repo_status(&study, repo)).collect::<Result<_>>()?;
        let runs: Vec<RunStatus> = runs.iter().map(|run| run_status(&study, run, &coverage)).collect::<Result<_>>()?;
        let stages = stages(&study, &repos, &runs, &coverage)?;
        Ok(Status { is_being_written: probe_store::is_being_written(path), stages, repos, runs })
    })
}

fn stages(study: &Study, repos: &[RepoStatus], runs: &[RunStatus], coverage: &[Row]) -> Result<Vec<StageStatus>> {
    let mineable: Vec<&RepoStatus> = repos.iter().filter(|repo| repo.can_be_mined).collect();
    let mined = mineable.iter().filter(|repo| repo.method.is_some()).count();
    let flags = study.rows("flags", &[])?;
    let checked: HashSet<&str> =
        flags.iter().filter(|flag| flag.text("verdict") != "failed").map(|flag| flag.text("bug_id")).collect();
    let is_repeated = |run: &&RunStatus| {
        runs.iter()
            .filter(|other| other.tree == run.tree && (other.config == run.config || run.tree == "fixed"))
            .count()
            > 1
    };
    let repeated: Vec<&str> = runs.iter().filter(is_repeated).map(|run| run.run_id.as_str()).collect();
    let repeats: Vec<&Row> = coverage.iter().filter(|covered| repeated.contains(&covered.text("run_id"))).collect();
    let records = study.count("bugs", &[])? + study.count("findings", &[])?;
    let classified = study.count_given("bugs", "category")? + study.count_given("findings", "category")?;
    let audited = repos.iter().filter(|repo| repo.snapshot.is_some()).count();
    let verdicts = study.rows("verdicts", &[("source", "model")])?;
    let judged: HashSet<&str> = verdicts.iter().map(|verdict| verdict.text("finding_id")).collect();
    let examined = study.count("readings", &[])?;
    let stages = [
        ("mine", mined, mineable.len(), "repositories mined"),
        ("flag", checked.len(), study.count_given("bugs", "fix_commit")?, "bugs checked"),
        ("plan", repos.iter().filter(|repo| repo.passes > 0).count(), audited, "repositories planned"),
        ("environment", repos.iter().filter(|repo| repo.environment.is_some()).count(), audited, "environments ready"),
        (
            "control",
            study.count("fixed_trees", &[])?,
            repos.iter().filter(|repo| repo.snapshot.is_some() && repo.bugs > 0).count(),
            "fixed trees built",
        ),
        ("audit", study.count("audits", &[("state", "done")])?, study.count("audits", &[])?, "passes done"),
        ("match", runs.iter().map(|run| run.scored).sum(), coverage.len(), "audits scored"),
        (
            "merge",
            repeats.iter().filter(|covered| covered.flag("merged")).count(),
            repeats.len(),
            "repeated audits merged",
        ),
        ("classify", classified, records, "records classified"),
        ("validate", judged.len(), judged.len(), "findings judged"),
        ("examine", examined, examined, "reports examined"),
        ("calibrate", 0, 0, ""),
    ];
    let status =
        |(name, done, total, units)| Ok(StageStatus { name, done, total, units, ledger: study.stage_ledger(name)? });
    stages.into_iter().map(status).collect()
}

fn repo_status(study: &Study, repo: &Row) -> Result<RepoStatus> {
    let (name, given) = (repo.text("repo"), |row: &Row, column: &str| Some(row.get(column)?.as_str()?.to_owned()));
    let source = study.row("sources", &[("repo", name)])?;
    Ok(RepoStatus {
        repo: name.to_owned(),
        snapshot: given(repo, "snapshot"),
        can_be_mined: source.as_ref().is_some_and(|source| source.text("method") != "patches"),
        method: source.and_then(|source| given(&source, "method")),
        bugs: study.count("bugs", &[("repo", name)])?,
        passes: study.count("passes", &[("repo", name)])?,
        environment: study.row("environments", &[("repo", name)])?,
        clone: clones::paths(name).into_iter().find(|path| path.is_dir()),
    })
}

fn run_status(study: &Study, run: &Row, coverage: &[Row]) -> Result<RunStatus> {
    let chosen = [("run_id", run.text("run_id"))];
    let audits: Vec<&Row> = coverage.iter().filter(|covered| covered["run_id"] == run["run_id"]).collect();
    Ok(RunStatus {
        run_id: run.text("run_id").to_owned(),
        config: run.text("config").to_owned(),
        repeat: run.count("repeat"),
        tree: run.text("tree").to_owned(),
        audited: audits.len(),
        scored: audits.iter().filter(|covered| covered.flag("scored")).count(),
        findings: study.count("findings", &chosen)?,
        rejects: study.count("rejects", &chosen)?,
        cost_usd: run.amount("cost_usd"),
    })
}

/// The records of a run that were set aside, each with its reason.
pub fn rejects(path: &Path, run_id: &str) -> Result<Vec<Row>> {
    Ok(Study::open(path)?.rows("rejects", &[("run_id", run_id)])?)
}

/// How each pass of a run stands: its rows of `audits`. A pass that is `running` with no writer was interrupted.
pub fn audits(path: &Path, run_id: &str) -> Result<Vec<Row>> {
    Ok(Study::open(path)?.rows("audits", &[("run_id", run_id)])?)
}

/// A repository's rows of `documents`.
pub fn documents(path: &Path, repo: &str) -> Result<Vec<Row>> {
    Ok(Study::open(path)?.rows("documents", &[("repo", repo)])?)
}
