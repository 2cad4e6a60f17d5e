//! Building a repository's reference set from its history.
//!
//! A [`Site`] is one repository's window, ready to be read. The steps pass [`Fix`]es and then [`Candidate`]s
//! along, and note each item's fate in the `Funnel`. An item whose question is pending goes no further, so
//! one call takes every item as far as it can. Only when none is pending does `store` write the result.

mod anchoring;
mod citations;
mod commits;
mod dedup;
mod extraction;
mod flag;
mod funnel;
mod links;
mod presence;
mod store;
mod tools;
mod write_up;

use anyhow::{Context, Result, bail};
use probe_model::Row;
use probe_model::display::{counted, listed};
use probe_repo::github::Links;
use probe_repo::{Anchor, Change, Commit, Lineage, Repository, Suspect, Szz, Window};

pub(crate) use self::flag::flag;
use self::funnel::Funnel;
pub(crate) use self::presence::{LIKELY_STEP_TOKENS, LIKELY_STEPS};
use crate::ask::Asker;
use crate::cells::Cells;
use crate::stage::Stage;
use crate::{Outcome, clones};

/// The most of a diff that a prompt shows.
pub(crate) const LONGEST_DIFF: usize = 48_000;

/// Each thread has its own cache of git objects, so more would cost memory and gain little.
const MOST_THREADS: usize = 8;

struct Site<'a> {
    stage: &'a Stage<'a>,
    name: &'a str,
    /// What its bugs' ids begin with.
    id_prefix: String,
    clone: Repository,
    window: Window,
    lineage: Lineage,
    /// `None` where rules stand in for the model.
    asker: Option<&'a Asker<'a>>,
}

/// A commit that may fix a bug.
struct Fix<'a> {
    commit: &'a Commit,
    change: Change,
    links: Option<Links>,
}

/// One bug that a fix repairs, which the snapshot may or may not have.
struct Candidate<'a> {
    fix: &'a Fix<'a>,
    /// Among the bugs of its commit, from 1.
    number: usize,
    summary: String,
    /// Its lines in the fix's parent, and then in the snapshot.
    suspects: Vec<Suspect>,
    anchors: Vec<Anchor>,
    szz: Option<Szz>,
}

/// A candidate with its row of `bugs`.
struct Bug<'a> {
    candidate: Candidate<'a>,
    row: Row,
}

pub(crate) fn mine(stage: &Stage, rules_only: bool, redo: bool, no_links: bool, outcome: &mut Outcome) -> Result<()> {
    let asker = if rules_only { None } else { Some(stage.asker()?) };
    let (mut due, mut imported) = (Vec::new(), Vec::new());
    for repo in &stage.repos {
        let source = stage.writer.read().row("sources", &[("repo", repo.text("repo"))])?;
        match source.filter(|source| source.text("method") != "patches") {
            Some(source) => due.push((repo, source)),
            None => imported.push(repo.text("repo")),
        }
    }
    if due.is_empty() {
        bail!("there is no repository to mine; add one with `probe add-repo`");
    }
    outcome.warnings.extend(
        (!imported.is_empty()).then(|| format!("left alone, as imported with their bugs: {}", listed(imported))),
    );

    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().min(MOST_THREADS)).build()?;
    for (repo, source) in due {
        let name = repo.text("repo");
        let rows_with = |ground| stage.writer.read().count("funnel", &[("repo", name), ("ground", ground)]);
        let has_failures = rows_with("no-answer")? + rows_with("undecided")? + rows_with("unreadable")? > 0;
        let is_same_way = asker.map_or(source.text("method") == "rules", |asker| source.text("model") == asker.judge());
        let is_upgrade = asker.is_some() && source.text("method") == "rules";
        let is_due = redo || is_upgrade || is_same_way && has_failures;
        if source.contains_key("method") && !is_due {
            let way = source.get("model").and_then(|model| model.as_str()).unwrap_or("rules");
            outcome.done.push(format!("{name} is mined already, by {way}; --redo mines it anew."));
            continue;
        }
        let result = threads.install(|| {
            Site::open(stage, repo, &source, asker).and_then(|site| site.mine(&source, redo, no_links, outcome))
        });
        match result {
            Err(_) if stage.job.is_cancelled() => outcome.left.push(format!("Not finished: {name}.")),
            // The study cannot be written to, so there is no sense in paying for the next repository.
            Err(error) if error.is::<probe_store::Error>() || stage.request.asking.dry_run => return Err(error),
            Err(error) => outcome.left.push(format!("Cannot mine {name}: {error:#}.")),
            Ok(()) => {}
        }
    }
    Ok(())
}

impl<'a> Site<'a> {
    fn open(stage: &'a Stage, repo: &'a Row, source: &Row, asker: Option<&'a Asker<'a>>) -> Result<Self> {
        let (name, clone) = (repo.text("repo"), clones::open(repo)?);
        stage.job.describe(&format!("{name}: reading the history"));
        let window = clone.window(None, repo.text("snapshot"), repo.text("window_end"))?;
        let lineage = clone.lineage(&window, &clones::scope(source)?, stage.job)?;
        Ok(Self {
            stage,
            name,
            id_prefix: store::id_prefix(&stage.writer.read(), name)?,
            clone,
            window,
            lineage,
            asker,
        })
    }

    fn mine(&self, source: &Row, redo: bool, no_links: bool, outcome: &mut Outcome) -> Result<()> {
        let mut funnel = Funnel::new(self.name, self.stage.request.accept_failures);
        let mut commits = commits::apply_rules(self, &mut funnel)?;
        let is_linked = self.asker.is_some() && links::add(self, source, &mut commits, no_links, outcome)?;
        let fixes = commits::classify(self, commits, &mut funnel)?;
        let candidates = extraction::extract(self, &fixes, &mut funnel)?;
        let anchored = anchoring::anchor(self, candidates, &mut funnel)?;
        let present = presence::check(self, anchored, &mut funnel, outcome)?;
        let reported = write_up::write_up(self, present, &mut funnel)?;
        // Which of two duplicates stays depends on all the others.
        let bugs = if funnel.is_settled() { dedup::deduplicate(self, reported, &mut funnel)? } else { Vec::new() };

        if self.stage.request.accept_failures { &mut outcome.warnings } else { &mut outcome.left }
            .extend(funnel.failures());
        if !funnel.is_settled() || self.stage.job.is_cancelled() {
            outcome.left.push(format!("Not finished: {}{}.", self.name, funnel.waiting()));
            return Ok(());
        }
        if let Some(first) = self.lineage.skips().first() {
            let skips = counted(self.lineage.skips().len(), "change");
            outcome.warnings.push(format!(
                "{}: {skips} could not be read, as in {:.10}: {}",
                self.name, first.commit, first.reason
            ));
        }
        let summary = funnel.summary(self.asker.is_none());
        store::store(self, &fixes, bugs, funnel, is_linked, redo, outcome)?;
        outcome.done.push(summary);
        Ok(())
    }

    fn activity(&self, doing: &str) -> String {
        format!("{}: {doing}", self.name)
    }

    /// Does work that needs no model for every item, on every core.
    fn each<I: Sync, T: Send>(&self, doing: &str, items: &[I], work: impl Fn(&I) -> T + Sync) -> Result<Vec<T>> {
        use rayon::prelude::*;
        let job = self.stage.job;
        job.describe(&self.activity(doing));
        job.start(items.len());
        let results: Option<Vec<T>> = items.par_iter().map(|item| job.advance(1).then(|| work(item))).collect();
        results.context("cancelled")
    }

    /// A diff that cannot be read is shown as such, and costs no other commit anything.
    fn diff(&self, commit: &Commit) -> String {
        self.clone
            .patch(&commit.id, None, LONGEST_DIFF)
            .unwrap_or_else(|error| format!("[The diff cannot be read: {error}]"))
    }
}
