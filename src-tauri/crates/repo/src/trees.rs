//! Which files a tree holds, and which differ between two trees.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use git2::{DiffFindOptions, DiffOptions, ErrorCode, Oid};

use crate::error::{Error, Result};
use crate::repository::{first_parent, lossy};
use crate::scope::{Language, below, join};

/// With more removed files times added files than this, only unchanged files are recognised as renamed.
const MAX_RENAME_PAIRS: usize = 4_000_000;
const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    File,
    Link,
    Submodule,
    Folder,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub path: String,
    pub id: Oid,
    pub kind: Kind,
}

impl Entry {
    fn new(path: String, entry: &git2::TreeEntry) -> Entry {
        let kind = match entry.filemode() {
            0o040000 => Kind::Folder,
            0o120000 => Kind::Link,
            0o160000 => Kind::Submodule,
            _ => Kind::File,
        };
        Entry { path, id: entry.id(), kind }
    }
}

/// A file before and after a commit. At least one side is there.
#[derive(Clone, Debug)]
pub(crate) struct Delta {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Delta {
    pub fn sides(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.old.iter().chain(&self.new)
    }

    /// The new path, or the old one of a removed file.
    pub fn path(&self) -> &str {
        self.sides().next_back().map_or("", |entry| &entry.path)
    }
}

fn read_tree(git: &git2::Repository, id: Oid) -> Result<git2::Tree<'_>> {
    git.find_tree(id).map_err(|error| Error::reading("a folder", id, error))
}

pub(crate) fn find(git: &git2::Repository, tree: Oid, path: &str) -> Result<Option<Entry>> {
    if path.is_empty() {
        return Ok(Some(Entry { path: String::new(), id: tree, kind: Kind::Folder }));
    }
    // git2 refuses such paths with an error of its own, but they are simply not there.
    if path.contains('\0') || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Ok(None);
    }
    match read_tree(git, tree)?.get_path(Path::new(path)) {
        Ok(entry) => Ok(Some(Entry::new(path.to_owned(), &entry))),
        Err(error) if error.code() == ErrorCode::NotFound && error.class() == git2::ErrorClass::Tree => Ok(None),
        Err(error) => Err(error.into()),
    }
}

pub(crate) fn children(git: &git2::Repository, folder: &Entry) -> Result<Vec<Entry>> {
    let tree = read_tree(git, folder.id)?;
    Ok(tree.iter().map(|entry| Entry::new(join(&folder.path, &lossy(entry.name_bytes())), &entry)).collect())
}

/// Everything but folders at or under `within`, in order of path.
pub(crate) fn files(git: &git2::Repository, tree: Oid, within: &str) -> Result<Vec<Entry>> {
    Ok(differences(git, None, tree, within)?.into_iter().filter_map(|delta| delta.new).collect())
}

/// The files at or under `within` that differ, without renames. Unlike libgit2's, this walk skips equal folders.
pub(crate) fn differences(git: &git2::Repository, old: Option<Oid>, new: Oid, within: &str) -> Result<Vec<Delta>> {
    let mut deltas = Vec::new();
    let mut folders = vec![(String::new(), old, Some(new))];
    while let Some((folder, old, new)) = folders.pop() {
        if folder.matches('/').count() > MAX_DEPTH {
            return Err(Error::Invalid(format!("the repository has folders nested over {MAX_DEPTH} deep")));
        }
        let [old, new] = [old, new].map(|id| id.map(|id| read_tree(git, id)).transpose());
        let (old, new) = (old?, new?);
        let mut olds = old.iter().flatten().peekable();
        let mut news = new.iter().flatten().peekable();
        loop {
            // Entries compare in the order in which git stores them, so a file never meets a folder.
            let (old, new) = match (olds.peek(), news.peek()) {
                (None, None) => break,
                (Some(old), Some(new)) if old == new => (olds.next(), news.next()),
                (Some(old), new) if new.is_none_or(|new| old < new) => (olds.next(), None),
                _ => (None, news.next()),
            };
            let Some(named) = old.as_ref().or(new.as_ref()) else { break };
            if old.as_ref().map(|entry| entry.id()) == new.as_ref().map(|entry| entry.id()) {
                continue;
            }
            let path = join(&folder, &lossy(named.name_bytes()));
            let is_inside = path == within || below(within, &path).is_some();
            let [old, new] = [old, new].map(|side| side.map(|entry| Entry::new(path.clone(), &entry)));
            if old.iter().chain(&new).any(|entry| entry.kind == Kind::Folder) {
                if is_inside || below(&path, within).is_some() {
                    folders.push((path, old.map(|entry| entry.id), new.map(|entry| entry.id)));
                }
            } else if is_inside {
                deltas.push(Delta { old, new });
            }
        }
    }
    deltas.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(deltas)
}

/// What a commit changes against its first parent, with renames.
pub(crate) fn changed_by(git: &git2::Repository, commit: &git2::Commit) -> Result<Vec<Delta>> {
    let old = first_parent(git, commit)?.map(|parent| parent.tree_id());
    let (code, rest) = differences(git, old, commit.tree_id(), "")?.into_iter().partition(is_code);
    let mut deltas = with_renames(git, old, commit.tree_id(), code);
    deltas.extend(with_renames(git, old, commit.tree_id(), rest));
    deltas.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(deltas)
}

/// The part of [`changed_by`] that concerns code, between any two trees.
pub(crate) fn changed_code(git: &git2::Repository, old: Option<Oid>, new: Oid) -> Result<Vec<Delta>> {
    Ok(with_renames(git, old, new, differences(git, old, new, "")?.into_iter().filter(is_code).collect()))
}

fn is_code(delta: &Delta) -> bool {
    Language::of(delta.path()).is_some() && delta.sides().all(|entry| entry.kind == Kind::File)
}

fn with_renames(git: &git2::Repository, old_tree: Option<Oid>, new_tree: Oid, deltas: Vec<Delta>) -> Vec<Delta> {
    let (mut removed, mut added, mut paired) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for delta in deltas {
        match delta {
            Delta { old: Some(old), new: None } => drop(removed.insert(old.path.clone(), old)),
            Delta { old: None, new: Some(new) } => drop(added.insert(new.path.clone(), new)),
            delta => paired.push(delta),
        }
    }
    for (old, new) in identical(&removed, &added) {
        paired.push(Delta { old: removed.remove(&old), new: added.remove(&new) });
    }
    if let Some(old_tree) = old_tree.filter(|_| (1..=MAX_RENAME_PAIRS).contains(&(removed.len() * added.len()))) {
        // A file that cannot be read stays a removal or an addition, and is reported when it is diffed.
        for (old, new) in similar(git, old_tree, new_tree, removed.keys().chain(added.keys())).unwrap_or_default() {
            if removed.contains_key(&old) && added.contains_key(&new) {
                paired.push(Delta { old: removed.remove(&old), new: added.remove(&new) });
            }
        }
    }
    paired.extend(removed.into_values().map(|old| Delta { old: Some(old), new: None }));
    paired.extend(added.into_values().map(|new| Delta { old: None, new: Some(new) }));
    paired
}

/// Pairs the paths of unchanged files. Among equal files, the longest common ending of the paths decides.
fn identical(removed: &BTreeMap<String, Entry>, added: &BTreeMap<String, Entry>) -> Vec<(String, String)> {
    let mut by_content: HashMap<Oid, Vec<&str>> = HashMap::new();
    for new in added.values() {
        by_content.entry(new.id).or_default().push(&new.path);
    }
    let pair = |old: &Entry| {
        let paths = by_content.get_mut(&old.id)?;
        let shared = |path: &str| path.bytes().rev().zip(old.path.bytes().rev()).take_while(|(a, b)| a == b).count();
        let best = (0..paths.len()).min_by_key(|&at| (Reverse(shared(paths[at])), paths[at].len()))?;
        Some((old.path.clone(), paths.remove(best).to_owned()))
    };
    removed.values().filter_map(pair).collect()
}

fn similar<'p>(
    git: &git2::Repository,
    old: Oid,
    new: Oid,
    paths: impl Iterator<Item = &'p String>,
) -> Result<Vec<(String, String)>> {
    let mut options = DiffOptions::new();
    options.disable_pathspec_match(true).skip_binary_check(true);
    for path in paths {
        options.pathspec(path);
    }
    let mut diff =
        git.diff_tree_to_tree(Some(&read_tree(git, old)?), Some(&read_tree(git, new)?), Some(&mut options))?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true).ignore_whitespace(true).rename_limit(10_000)))?;
    let renames = diff.deltas().filter(|delta| delta.status() == git2::Delta::Renamed);
    let path = |file: git2::DiffFile| lossy(file.path_bytes().unwrap_or_default());
    Ok(renames.map(|delta| (path(delta.old_file()), path(delta.new_file()))).collect())
}
