//! Reading folders of patches, and SWE-sweep's task folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

const TASK_FILE: &str = "task.toml";
const LARGEST_FILE: u64 = 16 << 20;

/// One repository's bugs, known by their fixes.
#[derive(Default)]
pub(super) struct PatchSet {
    pub folder: PathBuf,
    pub url: Option<String>,
    pub base: Option<String>,
    /// How many tests pass at the base commit.
    pub visible_tests: Option<u32>,
    pub bugs: Vec<Patched>,
}

pub(super) struct Patched {
    pub id: String,
    pub patch: String,
    pub test_patch: Option<String>,
    /// The tests that fail before the fix and pass after it.
    pub tests: Vec<String>,
}

#[derive(Deserialize)]
struct Task {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    clone_url: String,
    base_ref: String,
    n_subtasks: Option<usize>,
}

#[derive(Deserialize)]
struct Evaluation {
    n_base_passing: Option<u32>,
    subtasks: Vec<Subtask>,
}

#[derive(Deserialize)]
struct Subtask {
    /// Text or a number.
    id: Value,
    #[serde(default)]
    f2p: Vec<String>,
}

/// `folder` is one task, holds tasks directly or under `tasks/`, or holds patches.
pub(super) fn read(folder: &Path) -> Result<Vec<PatchSet>> {
    let mut places = vec![folder.to_owned()];
    if !folder.join(TASK_FILE).is_file() {
        places = entries(&Some(folder.join("tasks")).filter(|tasks| tasks.is_dir()).unwrap_or(folder.to_owned()))?;
    }
    places.retain(|place| place.join(TASK_FILE).is_file());
    if places.is_empty() {
        return Ok(vec![read_patches(folder)?]);
    }
    places.iter().map(|task| read_task(task)).collect()
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.with_context(|| format!("cannot read the folder {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

fn parsed<T>(path: &Path, parse: impl FnOnce(String) -> Result<T>) -> Result<T> {
    let read = || {
        if path.metadata()?.len() > LARGEST_FILE {
            bail!("it is larger than {} MiB", LARGEST_FILE >> 20);
        }
        parse(probe_formats::read_text(path)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn patch(path: &Path) -> Result<String> {
    parsed(path, |text| Ok(probe_repo::check_patch(&text).map(|()| text)?))
}

fn read_task(folder: &Path) -> Result<PatchSet> {
    let Task { metadata } = parsed(&folder.join(TASK_FILE), |text| Ok(toml::from_str(&text)?))?;
    let listing = folder.join("tests/swesweep_eval.json");
    let Evaluation { n_base_passing, subtasks } = parsed(&listing, |text| Ok(serde_json::from_str(&text)?))?;
    if let Some(stated) = metadata.n_subtasks.filter(|stated| *stated != subtasks.len()) {
        bail!("{} lists {} subtasks, and its {TASK_FILE} says {stated}", listing.display(), subtasks.len());
    }
    let mut bugs: Vec<Patched> = Vec::new();
    for Subtask { id, f2p } in subtasks {
        let id = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        if id.contains(['/', '\\']) || id.trim_matches(['.', ' ']).is_empty() || bugs.iter().any(|bug| bug.id == id) {
            bail!("{}: the id {id:?} is used twice, or cannot name a file", listing.display());
        }
        let tests = Some(folder.join(format!("tests/subtasks/{id}/test.patch")));
        let test_patch = tests.filter(|path| path.metadata().is_ok_and(|file| file.len() > 0)).map(|path| patch(&path));
        let fix = patch(&folder.join(format!("tests/oracle/{id}.patch")))?;
        bugs.push(Patched { id, patch: fix, test_patch: test_patch.transpose()?, tests: f2p });
    }
    let Metadata { clone_url, base_ref, .. } = metadata;
    Ok(PatchSet {
        folder: folder.to_owned(),
        url: Some(clone_url),
        base: Some(base_ref),
        visible_tests: n_base_passing,
        bugs,
    })
}

/// `ID.patch` or `ID.diff` is a fix, and `ID.test.patch` its tests.
fn read_patches(folder: &Path) -> Result<PatchSet> {
    let mut texts = BTreeMap::new();
    for path in entries(folder)? {
        let is_patch = path
            .extension()
            .is_some_and(|ending| ["patch", "diff"].iter().any(|known| ending.eq_ignore_ascii_case(known)));
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if is_patch && !name.starts_with('.') && texts.insert(name.clone(), patch(&path)?).is_some() {
            bail!("{} has two patches named {name}", folder.display());
        }
    }
    let (mut tests, fixes): (BTreeMap<_, _>, BTreeMap<_, _>) =
        texts.into_iter().partition(|(name, _)| name.ends_with(".test"));
    let bug = |(id, patch): (String, String)| Patched {
        test_patch: tests.remove(&format!("{id}.test")),
        id,
        patch,
        tests: Vec::new(),
    };
    let bugs: Vec<Patched> = fixes.into_iter().map(bug).collect();
    if let Some(orphan) = tests.keys().next() {
        bail!("{} has the tests {orphan}, and no fix of that name", folder.display());
    }
    if bugs.is_empty() {
        bail!("{} holds no .patch or .diff file, and no {TASK_FILE}", folder.display());
    }
    Ok(PatchSet { folder: folder.to_owned(), bugs, ..PatchSet::default() })
}
