//! Where each line of each version of each source file comes from.
//!
//! A version is a path with a content, so no table of files per commit is needed: a commit's tree names its versions.
//! One pass over the window and its merged branches hands origins down from parents to children, as `git blame -w`
//! would find them. The exception is a file that returns to an earlier content, which gets its earlier origins back.

mod anchor;
mod before;
mod edits;
mod origins;
mod pass;
mod place;
mod relocate;
mod survivors;
mod suspects;
mod szz;
mod tokens;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use git2::Oid;

pub use anchor::{Anchor, Method, Unanchored};
use origins::{Origin, Version};
pub use suspects::Suspect;
pub use szz::{Szz, Verdict};

use crate::change::text_or_reason;
use crate::error::{Error, Result};
use crate::lines::{self, Whitespace};
use crate::repository::resolve;
use crate::scope::below;
use crate::trees::{self, Entry, Kind};
use crate::{Change, Repository, Scope, Snapshot};

/// The origin of every line in a window. It can be shared between threads.
pub struct Lineage {
    repository: Repository,
    snapshot: Snapshot,
    scope: Scope,
    commits: Vec<Oid>,
    /// The snapshot's files that are followed, in order. Origins name them by position.
    files: Vec<String>,
    versions: HashMap<Entry, Arc<Version>>,
    /// Every path that each of `files` has at some time.
    aliases: Vec<BTreeSet<String>>,
    skips: Vec<Skip>,
    /// For some trees, the snapshot's names of the files that are named otherwise there.
    renames: Mutex<HashMap<Oid, HashMap<String, String>>>,
    texts: Vec<OnceLock<tokens::Text>>,
    recent: Mutex<before::Recent>,
    index: OnceLock<relocate::Index>,
}

/// Something that the pass could not read. Later lines are then compared with the snapshot directly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skip {
    pub commit: String,
    /// `None` if the whole commit is concerned.
    pub path: Option<String>,
    pub reason: String,
}

impl std::fmt::Debug for Lineage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Lineage({} commits, {} versions)", self.commits.len(), self.versions.len())
    }
}

impl Lineage {
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The scope that was given, widened to where the source root and the audited files move.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// [`Repository::change`] in the widened scope.
    pub fn change(&self, commit: &str) -> Result<Change> {
        self.repository.change(commit, &self.scope)
    }

    pub fn skips(&self) -> &[Skip] {
        &self.skips
    }

    fn window_commit<'r>(&self, git: &'r git2::Repository, revision: &str) -> Result<git2::Commit<'r>> {
        let commit = resolve(git, revision)?;
        if self.commits.contains(&commit.id()) { Ok(commit) } else { Err(Error::OutsideWindow(revision.to_owned())) }
    }

    fn position(&self, path: &str) -> Option<u32> {
        self.files.binary_search_by(|file| file.as_str().cmp(path)).ok().map(|at| at as u32)
    }

    /// A version that the pass did not meet was written by an ancestor of the snapshot, or by an unreadable commit.
    fn version(&self, git: &git2::Repository, tree: Oid, entry: &Entry) -> Arc<Version> {
        self.versions.get(entry).cloned().unwrap_or_else(|| {
            let is_whole = self.skips.iter().all(|skip| skip.path.is_some());
            Arc::new(self.bridge(git, tree, entry, if is_whole { Origin::Older } else { Origin::Unknown }))
        })
    }

    /// Compares a file with the snapshot directly. The lines that the snapshot lacks get the origin `other`.
    fn bridge(&self, git: &git2::Repository, tree: Oid, entry: &Entry, other: Origin) -> Version {
        let home = self.position(&entry.path).or_else(|| self.position(&self.former_name(git, tree, &entry.path)?));
        let Ok(new) = text_or_reason(git, entry) else { return Version::new(home, &[]) };
        let compare = |file: u32| {
            let path = self.files[file as usize].clone();
            let old = text_or_reason(git, &Entry { id: self.snapshot.blobs[&path], path, kind: Kind::File }).ok()?;
            let hunks = lines::hunks(old.content(), new.content(), Whitespace::Ignored).ok()?;
            Some(origins::inherit(&Version::original(file).origins(lines::count(old.content())), &hunks))
        };
        let (inherited, other) = match home.map(compare) {
            Some(Some(inherited)) => (inherited, other),
            Some(None) => (Vec::new(), Origin::Unknown),
            None => (Vec::new(), other),
        };
        let origin = |at| inherited.get(at).copied().flatten().unwrap_or(other);
        Version::new(home, &(0..lines::count(new.content()) as usize).map(origin).collect::<Vec<_>>())
    }

    fn former_name(&self, git: &git2::Repository, tree: Oid, path: &str) -> Option<String> {
        let mut renames = self.renames.lock().unwrap_or_else(PoisonError::into_inner);
        let names = renames.entry(tree).or_insert_with(|| {
            let deltas = trees::changed_code(git, Some(self.snapshot.tree), tree).unwrap_or_default();
            deltas.into_iter().filter_map(|delta| Some((delta.new?.path, delta.old?.path))).collect()
        });
        names.get(path).cloned()
    }

    /// Records where files move. A folder becomes a root too once most audited files keep their places below it.
    fn follow_moves(&mut self) {
        for (entry, version) in &self.versions {
            if let Some(home) = version.home {
                self.aliases[home as usize].insert(entry.path.clone());
            }
        }
        let mut audited = 0;
        let mut roots: BTreeMap<&str, usize> = BTreeMap::new();
        for (file, aliases) in self.files.iter().zip(&self.aliases) {
            let Some(inside) = below(&self.scope.source_root, file).filter(|_| self.scope.audits(file)) else {
                continue;
            };
            audited += 1;
            for alias in aliases.iter().filter(|&alias| alias != file) {
                self.scope.moved_files.insert(alias.clone());
                if let Some(root) = alias.strip_suffix(inside).and_then(|root| root.strip_suffix('/')) {
                    *roots.entry(root).or_default() += 1;
                }
            }
        }
        let moved = roots.into_iter().filter(|&(_, files)| 2 * files > audited).map(|(root, _)| root);
        // A move further down, as from `src` to `src/name`, leaves the files under the old root.
        let is_new = |root: &&str| below(&self.scope.source_root, root).is_none() || !self.scope.exclude.is_empty();
        self.scope.moved_roots = moved.filter(is_new).map(str::to_owned).collect();
    }
}
