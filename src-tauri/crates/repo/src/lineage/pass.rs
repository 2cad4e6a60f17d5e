//! The pass itself. Commits are diffed in parallel, and their results are applied in order.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock};

use git2::Oid;
use probe_model::Job;
use rayon::prelude::*;

use super::origins::{self, Origin, Version};
use super::{Lineage, Skip};
use crate::change::text_or_reason;
use crate::error::{Error, Result};
use crate::lines::{self, Hunk, Whitespace};
use crate::repository::read_commit;
use crate::trees::{self, Delta, Entry, Kind};
use crate::{Repository, Scope, Window};

/// How many commits' diffs are held at once.
const BATCH: usize = 256;

/// A version that a commit writes.
struct Written {
    tree: Oid,
    entry: Entry,
    /// Fails with the reason why this version or an earlier one cannot be read.
    diffs: std::result::Result<Diffs, String>,
}

struct Diffs {
    lines: u32,
    parents: Vec<ParentDiff>,
}

struct ParentDiff {
    tree: Oid,
    entry: Entry,
    lines: u32,
    hunks: Vec<Hunk>,
}

impl Repository {
    /// Follows every source line through the window. What cannot be read is listed in [`Lineage::skips`].
    pub fn lineage(&self, window: &Window, scope: &Scope, job: &Job) -> Result<Lineage> {
        let commits = window.commits.iter().map(|commit| Ok(commit.id.parse()?)).collect::<Result<Vec<Oid>>>()?;
        let mut steps: Vec<(Oid, u32)> = Vec::new();
        for (position, commit) in (0..).zip(&commits) {
            steps.extend(window.merged.get(commit).into_iter().flatten().chain([commit]).map(|&id| (id, position)));
        }
        let mut lineage = Lineage::at_snapshot(self, &window.snapshot.id, scope, commits)?;

        job.start(steps.len());
        for batch in steps.chunks(BATCH) {
            let diff = |&(id, _): &(Oid, u32)| match job.advance(1) {
                true => self.with(|git| written_by(git, id, scope)),
                false => Err(Error::Cancelled),
            };
            let diffed: Vec<Result<Vec<Written>>> = batch.par_iter().map(diff).collect();
            if job.is_cancelled() {
                return Err(Error::Cancelled);
            }
            self.with(|git| {
                for (&(id, position), written) in batch.iter().zip(diffed) {
                    match written {
                        Ok(files) => files.into_iter().for_each(|file| lineage.record(git, id, position, file)),
                        Err(error) => lineage.skip(id, None, error.to_string()),
                    }
                }
                Ok(())
            })?;
        }
        lineage.follow_moves();
        Ok(lineage)
    }
}

impl Lineage {
    fn at_snapshot(repository: &Repository, snapshot: &str, scope: &Scope, commits: Vec<Oid>) -> Result<Lineage> {
        let snapshot = repository.snapshot(snapshot)?;
        let files: Vec<String> = snapshot.paths().iter().filter(|path| scope.follows(path)).cloned().collect();
        let original = |(file, path): (u32, &String)| {
            let entry = Entry { path: path.clone(), id: snapshot.blobs[path], kind: Kind::File };
            (entry, Arc::new(Version::original(file)))
        };
        Ok(Lineage {
            repository: repository.clone(),
            scope: scope.clone(),
            commits,
            versions: (0..).zip(&files).map(original).collect(),
            aliases: vec![BTreeSet::new(); files.len()],
            skips: Vec::new(),
            renames: Mutex::default(),
            texts: files.iter().map(|_| OnceLock::new()).collect(),
            recent: Mutex::default(),
            index: OnceLock::new(),
            files,
            snapshot,
        })
    }

    fn skip(&mut self, commit: Oid, path: Option<&str>, reason: String) {
        self.skips.push(Skip { commit: commit.to_string(), path: path.map(str::to_owned), reason });
    }

    fn record(&mut self, git: &git2::Repository, commit: Oid, position: u32, written: Written) {
        if self.versions.contains_key(&written.entry) {
            return;
        }
        let version = match written.diffs {
            Ok(diffs) => self.combine(git, diffs, Origin::Window(position)),
            Err(reason) => {
                self.skip(commit, Some(&written.entry.path), reason);
                self.bridge(git, written.tree, &written.entry, Origin::Unknown)
            }
        };
        self.versions.insert(written.entry, Arc::new(version));
    }

    /// A line takes its origin from the first parent that has it, unless another traces it to the snapshot.
    fn combine(&mut self, git: &git2::Repository, diffs: Diffs, fresh: Origin) -> Version {
        let mut found: Vec<Option<Origin>> = vec![None; diffs.lines as usize];
        let mut home = None;
        for parent in diffs.parents {
            let version = self.version(git, parent.tree, &parent.entry);
            home = home.or(version.home);
            for (found, offered) in
                found.iter_mut().zip(origins::inherit(&version.origins(parent.lines), &parent.hunks))
            {
                if found.is_none_or(|found| !found.is_snapshot() && offered.is_some_and(Origin::is_snapshot)) {
                    *found = offered;
                }
            }
            self.versions.entry(parent.entry).or_insert(version);
        }
        Version::new(home, &found.into_iter().map(|origin| origin.unwrap_or(fresh)).collect::<Vec<_>>())
    }
}

fn written_by(git: &git2::Repository, id: Oid, scope: &Scope) -> Result<Vec<Written>> {
    let commit = read_commit(git, id)?;
    let tree = commit.tree_id();
    let parents = commit.parent_ids().map(|id| Ok(read_commit(git, id)?.tree_id())).collect::<Result<Vec<Oid>>>()?;
    let mut renames: HashMap<Oid, Vec<Delta>> = HashMap::new();
    let mut written = Vec::new();
    for delta in trees::changed_code(git, parents.first().copied(), tree)? {
        let Some(entry) = delta.new.filter(|entry| scope.follows(&entry.path)) else { continue };
        let mut sources: Vec<(Oid, Entry)> = parents.first().copied().zip(delta.old).into_iter().collect();
        for &parent in parents.iter().skip(1) {
            let mut old = trees::find(git, parent, &entry.path)?.filter(|old| old.kind == Kind::File);
            if old.is_none() {
                if let std::collections::hash_map::Entry::Vacant(slot) = renames.entry(parent) {
                    slot.insert(trees::changed_code(git, Some(parent), tree)?);
                }
                old = renames[&parent]
                    .iter()
                    .find(|delta| delta.new.as_ref() == Some(&entry))
                    .and_then(|it| it.old.clone());
            }
            sources.extend(old.map(|old| (parent, old)));
        }
        // A merge mostly takes files over as they are, and those versions are known from its branch.
        if sources.iter().all(|(_, old)| *old != entry) {
            written.push(Written { tree, diffs: diffs(git, &entry, sources), entry });
        }
    }
    Ok(written)
}

fn diffs(git: &git2::Repository, entry: &Entry, sources: Vec<(Oid, Entry)>) -> std::result::Result<Diffs, String> {
    let new = text_or_reason(git, entry)?;
    let diff = |(tree, entry): (Oid, Entry)| {
        let old = text_or_reason(git, &entry).map_err(|reason| format!("its previous version is {reason}"))?;
        let hunks =
            lines::hunks(old.content(), new.content(), Whitespace::Ignored).map_err(|error| error.to_string())?;
        Ok(ParentDiff { tree, entry, lines: lines::count(old.content()), hunks })
    };
    let parents = sources.into_iter().map(diff).collect::<std::result::Result<_, String>>()?;
    Ok(Diffs { lines: lines::count(new.content()), parents })
}
