//! Where this user's clones are. The list is the user's own: a study names no path and starts no download.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use probe_model::{Job, Row};
use probe_repo::{History, Repository, Scope, Snapshot};
use probe_store::Staged;

use crate::cells::{Cells, hash};
use crate::settings::data_folder;

/// A finding that names more lines than this names a file, and its first lines are enough.
const LONGEST_SNIPPET: u32 = 200;

/// By the repository's name in lower case, newest first. Two studies may mean different repositories by one name.
type List = BTreeMap<String, Vec<PathBuf>>;

fn list_path() -> PathBuf {
    data_folder().join("clones.json")
}

fn list() -> List {
    std::fs::read(list_path()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub(crate) fn paths(repo: &str) -> Vec<PathBuf> {
    list().remove(&repo.to_lowercase()).unwrap_or_default()
}

pub(crate) fn remember(repo: &str, clone: &Path) -> Result<()> {
    let write = || -> Result<()> {
        let file = Staged::new(&list_path(), true)?;
        // Several `add-repo` calls may run at once, for different studies.
        let turn = std::fs::File::create(list_path().with_extension("lock"))?;
        turn.lock()?;
        let (mut list, clone) = (list(), std::path::absolute(clone)?);
        let known = list.entry(repo.to_lowercase()).or_default();
        known.retain(|other| *other != clone);
        known.insert(0, clone);
        std::fs::write(file.path(), serde_json::to_vec_pretty(&list)?)?;
        Ok(file.commit_unsynced()?)
    };
    write().with_context(|| format!("cannot write {}", list_path().display()))
}

pub(crate) fn copy_entry(old: &str, new: &str) -> Result<()> {
    paths(old).iter().rev().try_for_each(|clone| remember(new, clone))
}

pub(crate) fn is_url(location: &str) -> bool {
    location.contains("://") || location.starts_with("git@")
}

/// Opens a local repository, or clones one into the user's data folder. Returns it with its path.
pub(crate) fn fetch(location: &str, job: &Job) -> Result<(Repository, PathBuf)> {
    if !is_url(location) {
        return Ok((Repository::open(Path::new(location))?, location.into()));
    }
    let url = location.trim_end_matches('/').trim_end_matches(".git");
    let name: String = url.rsplit('/').next().unwrap_or_default().chars().filter(char::is_ascii_alphanumeric).collect();
    let path = data_folder().join("clones").join(format!("{name}-{}.git", hash(url, 8)));
    job.describe("Cloning");
    Ok((Repository::clone_from(location, &path, job)?, path))
}

/// The audited files, by a row of `sources`.
pub(crate) fn scope(source: &Row) -> Result<Scope> {
    let exclude: Vec<String> = match source.text("exclude") {
        "" => Vec::new(),
        json => serde_json::from_str(json).context("sources.exclude is not a JSON list of patterns")?,
    };
    Ok(Scope::new(source.text("source_root"), &exclude)?)
}

/// The full id of a revision.
pub(crate) fn resolve(clone: &Repository, revision: &str) -> Result<String> {
    Ok(History::new(clone, revision, false)?.resolve("snapshot")?)
}

/// The attached clone that has the commits of this row of `repos`.
pub(crate) fn open(repo: &Row) -> Result<Repository> {
    let (name, mut last_fault) = (repo.text("repo"), None);
    if repo.text("snapshot").is_empty() {
        bail!("the study does not say at which commit {name} was audited; give it with `probe attach --snapshot`");
    }
    for path in paths(name) {
        let pins = [repo.text("snapshot"), repo.text("window_end")].into_iter().filter(|pin| !pin.is_empty());
        let has_pins =
            |clone: Repository| pins.into_iter().try_for_each(|pin| resolve(&clone, pin).map(drop)).map(|()| clone);
        match Repository::open(&path).map_err(Into::into).and_then(has_pins) {
            Ok(clone) => return Ok(clone),
            Err(error) => last_fault = last_fault.or(Some(format!(" ({}: {error})", path.display()))),
        }
    }
    bail!("no clone of {name} is attached{}; attach one with `probe attach`", last_fault.unwrap_or_default())
}

/// `None` where no clone is attached, with a warning if one used to be.
pub(crate) fn snapshot(repo: &Row, warnings: &mut Vec<String>) -> Option<Snapshot> {
    if repo.text("snapshot").is_empty() || paths(repo.text("repo")).is_empty() {
        return None;
    }
    let snapshot = open(repo).and_then(|clone| Ok(clone.snapshot(&resolve(&clone, repo.text("snapshot"))?)?));
    snapshot.map_err(|error| warnings.push(format!("{error:#}"))).ok()
}

/// The snapshot's lines for a bug or a finding that has lines and no snippet.
pub(crate) fn missing_snippet(snapshot: &Snapshot, record: &Row) -> Result<Option<String>> {
    let start = record.count("line_start");
    if start == 0 || !record.text("code_snippet").is_empty() {
        return Ok(None);
    }
    let end = record.count("line_end").clamp(start, start.saturating_add(LONGEST_SNIPPET - 1));
    Ok(snapshot.lines(record.text("file"), start, end)?.filter(|code| !code.trim().is_empty()))
}
