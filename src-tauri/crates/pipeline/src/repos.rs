//! Adding a repository to a study, and attaching a clone to one that it has.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use probe_model::display::{count, counted};
use probe_model::{Derivation, Job, Row, UsageError};
use probe_repo::{Preset, Repository, Scope, Snapshot};
use probe_store::{Edit, Study};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::audit::Subject;
use crate::cells::Cells;
use crate::mine::LONGEST_DIFF;
use crate::runs::check_name;
use crate::stage::{open, repo_row};
use crate::{Outcome, clones, control};

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct NewRepo {
    /// A folder, or a URL to clone.
    pub location: String,
    /// Where empty, it follows from the location.
    pub name: Option<String>,
    pub branch: Option<String>,
    /// Each is a day or a revision.
    pub snapshot: String,
    pub until: String,
    /// Where empty, one is suggested.
    pub source_root: Option<String>,
    pub exclude: Vec<String>,
}

/// What a repository would bring into a study.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Survey {
    pub name: String,
    pub clone: PathBuf,
    pub snapshot: String,
    pub snapshot_date: String,
    pub window_end: String,
    pub window_end_date: String,
    pub window_months: f64,
    pub source_root: String,
    pub language: String,
    pub commits: usize,
    pub files: usize,
    pub lines: usize,
}

/// The PROBE paper's repositories, at the commits that give its counts.
pub fn presets() -> Vec<NewRepo> {
    let new = |preset: Preset| NewRepo {
        location: preset.url(),
        name: Some(preset.repo),
        branch: None,
        snapshot: preset.snapshot,
        until: preset.window_end,
        source_root: Some(preset.source_root),
        exclude: preset.exclude,
    };
    probe_repo::presets().into_iter().map(new).collect()
}

pub fn survey(new: &NewRepo, job: &Job) -> Result<Survey> {
    refuse_credentials(&new.location)?;
    let look = || -> Result<Survey> {
        let (clone, path) = clones::fetch(&new.location, job)?;
        let name =
            new.name.clone().filter(|name| !name.is_empty()).map_or_else(|| name_of(&clone, &new.location), Ok)?;
        check_name(&name, "repository")?;
        job.describe("Reading the history");
        let window =
            clone.window(new.branch.as_deref().filter(|branch| !branch.is_empty()), &new.snapshot, &new.until)?;
        let snapshot = clone.snapshot(&window.snapshot.id)?;
        let given_root = new.source_root.clone().filter(|root| !root.is_empty());
        let scope = Scope::new(&given_root.map_or_else(|| snapshot.suggest_source_root(&name), Ok)?, &new.exclude)?;
        let size = snapshot.measure(&scope)?;
        if size.files == 0 {
            let (root, likely) = (&scope.source_root, snapshot.suggest_source_root(&name)?);
            bail!("the snapshot has no source file under {root:?}; its likeliest source root is {likely:?}");
        }
        Ok(Survey {
            name,
            clone: path,
            snapshot_date: window.snapshot.date(),
            window_end_date: window.end.date(),
            window_months: (window.months().max(0.0) * 100.0).round() / 100.0,
            commits: window.commits.len(),
            snapshot: window.snapshot.id,
            window_end: window.end.id,
            source_root: scope.source_root,
            language: size.language,
            files: size.files as usize,
            lines: size.lines as usize,
        })
    };
    look().with_context(|| format!("cannot use {}", new.location))
}

pub(crate) fn refuse_credentials(location: &str) -> Result<()> {
    let rest = location.split_once("://").filter(|(scheme, _)| scheme.starts_with("http")).map(|(_, rest)| rest);
    if rest.and_then(|rest| rest.split('/').next()).is_some_and(|authority| authority.contains('@')) {
        bail!(UsageError("the URL holds a user name or a token; clone it with git, and give the folder".to_owned()));
    }
    Ok(())
}

pub(crate) fn name_of(clone: &Repository, location: &str) -> Result<String> {
    let place = if clones::is_url(location) {
        location.to_owned()
    } else {
        Path::new(location).canonicalize()?.display().to_string()
    };
    let folder = place
        .trim_end_matches(['/', '\\'])
        .trim_end_matches(".git")
        .trim_end_matches(['/', '\\'])
        .rsplit(['/', '\\'])
        .next();
    Ok(clone.github_name()?.unwrap_or_else(|| folder.unwrap_or_default().to_owned()))
}

pub fn add(study: &Path, new: &NewRepo, job: &Job) -> Result<Outcome> {
    let (writer, mut outcome) = (open(study)?, Outcome::default());
    let survey = survey(new, job)?;
    let name = survey.name.as_str();
    writer.edit(|edit| -> Result<()> {
        let chosen = [("repo", name)];
        if let Some(twin) = edit.rows("repos", &[])?.iter().find(|repo| repo.text("repo").eq_ignore_ascii_case(name)) {
            let is_in_use =
                edit.count("bugs", &chosen)? + edit.count("coverage", &chosen)? + edit.count("funnel", &chosen)? > 0;
            if is_in_use || twin.text("repo") != name {
                let twin = twin.text("repo");
                bail!("the study already has {twin}; `probe attach` gives it a clone, and `probe remove` takes it out");
            }
            outcome
                .warnings
                .push(format!("this replaces the earlier window of {name}, from which nothing was made yet"));
        }
        let Survey { language, snapshot, window_end, window_months, commits, files, lines, .. } = &survey;
        let repo = json!({
            "language": language, "snapshot": snapshot, "window_end": window_end, "window_months": window_months,
            "commits": commits, "files": files, "lines": lines,
        });
        edit.upsert("repos", &chosen, repo)?;
        // A folder's path would say who made the study, and mean nothing to anybody else.
        let url = Some(&new.location).filter(|location| location.starts_with("https://"));
        let exclude = (!new.exclude.is_empty()).then(|| json!(new.exclude).to_string());
        edit.upsert("sources", &chosen, json!({ "url": url, "source_root": survey.source_root, "exclude": exclude }))?;
        clones::remember(name, &survey.clone)
    })?;
    outcome.done.push(format!("Added {}", survey.sentence()));
    Ok(outcome)
}

impl Survey {
    pub fn sentence(&self) -> String {
        format!(
            "{}: {} after the snapshot {} of {}, up to {}. Under {}, the snapshot has {} of {} with {} lines.",
            self.name,
            counted(self.commits, "commit"),
            &self.snapshot[..10],
            self.snapshot_date,
            self.window_end_date,
            self.source_root,
            counted(self.files, "file"),
            self.language,
            count(self.lines)
        )
    }
}

/// `snapshot` is for an imported repository whose row names none.
pub fn attach(study: &Path, name: &str, location: &str, snapshot: Option<&str>, job: &Job) -> Result<Outcome> {
    let (writer, mut outcome) = (open(study)?, Outcome::default());
    let repo = repo_row(&writer.read(), name)?;
    let (stored, given) =
        (Some(repo.text("snapshot")).filter(|pin| !pin.is_empty()), snapshot.filter(|pin| !pin.is_empty()));
    let revision = given.or(stored).ok_or_else(|| {
        UsageError(format!("the study does not say at which commit {name} was audited; give it with --snapshot"))
    })?;
    let (clone, path) = clones::fetch(location, job)?;
    let resolve =
        |revision: &str| clones::resolve(&clone, revision).with_context(|| format!("cannot attach {location}"));
    let commit = resolve(revision)?;
    if let Some(stored) = stored.filter(|stored| resolve(stored).is_ok_and(|stored| stored != commit)) {
        bail!(UsageError(format!("the snapshot of {name} is {stored}, not {revision}")));
    }
    if let Some(pin) =
        stored.filter(|stored| stored.len() >= 40 && stored.bytes().all(|digit| digit.is_ascii_hexdigit()))
    {
        resolve(pin)?;
    }
    let tree = clone.snapshot(&commit)?;
    clones::remember(name, &path)?;
    let fixed = fixed_snapshot(&writer.read(), &repo, &mut outcome)?;
    let filled = writer.edit(|edit| -> Result<usize> {
        // An imported study may name its snapshot by a day, or in some other way.
        if stored.is_none_or(|stored| resolve(stored).is_err()) {
            let earlier = stored.map(|stored| ("earlier_snapshot".to_owned(), stored.into()));
            let changes: Row = earlier.into_iter().chain([("snapshot".to_owned(), commit.as_str().into())]).collect();
            edit.update("repos", &[("repo", name)], changes)?;
        }
        fill_fixes(edit, name, &clone)?;
        fill_snippets(edit, name, &tree, fixed.as_ref(), &mut outcome)
    })?;
    outcome.done.push(format!("Attached a clone to {name}, and filled in {}.", counted(filled, "snippet")));
    Ok(outcome)
}

/// A copy without code has lost each fix's diff.
fn fill_fixes(edit: &mut Edit, repo: &str, clone: &Repository) -> Result<()> {
    for fix in edit.rows("fixes", &[("repo", repo)])?.iter().filter(|fix| !fix.contains_key("diff")) {
        let Ok(diff) = clone.patch(fix.text("commit"), None, LONGEST_DIFF) else { continue };
        edit.update("fixes", &[("repo", repo), ("commit", fix.text("commit"))], json!({ "diff": diff }))?;
    }
    Ok(())
}

/// The files of the repository's fixed tree, if it has one that can be made again.
pub(crate) fn fixed_snapshot(study: &Study, repo: &Row, outcome: &mut Outcome) -> Result<Option<Snapshot>> {
    if study.count("fixed_trees", &[("repo", repo.text("repo"))])? == 0 {
        return Ok(None);
    }
    let fixed = Subject::open(study, repo).and_then(|buggy| buggy.control(control::stored_tree(study, repo, &buggy)?));
    let warn = |error| outcome.warnings.push(format!("findings on the fixed tree get no snippets: {error:#}"));
    Ok(fixed.map(|fixed| fixed.snapshot).map_err(warn).ok())
}

fn fill_snippets(
    edit: &mut Edit,
    repo: &str,
    buggy: &Snapshot,
    fixed: Option<&Snapshot>,
    outcome: &mut Outcome,
) -> Result<usize> {
    let (mut filled, mut strays) = (0, Vec::new());
    let on_fixed_tree = edit.rows("runs", &[("tree", "fixed")])?;
    for (table, id) in [("bugs", "bug_id"), ("findings", "finding_id")] {
        for record in edit.rows(table, &[("repo", repo)])? {
            let saw_snapshot = !on_fixed_tree.iter().any(|run| record.get("run_id") == run.get("run_id"));
            let Some(tree) = (if saw_snapshot { Some(buggy) } else { fixed }) else { continue };
            if let Some(code) = clones::missing_snippet(tree, &record)? {
                filled += edit.update(table, &[(id, record.text(id))], json!({ "code_snippet": code }))?;
            }
            let file = record.text("file");
            strays.extend((!file.is_empty() && !tree.paths().contains(file)).then(|| file.to_owned()));
        }
    }
    outcome.warnings.extend(strays.first().map(|first| {
        format!("the file of {} is not in the snapshot, such as {first:?}", counted(strays.len(), "record"))
    }));
    let scored = edit.rows("coverage", &[("repo", repo)])?.iter().any(|covered| covered.flag("scored"));
    // A copy without code lost its snippets only after it was scored.
    let is_copy = edit.about()?.parents.iter().any(|parent| parent.change == Derivation::Redacted);
    if filled > 0 && scored && !is_copy {
        outcome
            .warnings
            .push("the scores were made without these snippets; `probe match --rescore` makes them anew".to_owned());
    }
    Ok(filled)
}
