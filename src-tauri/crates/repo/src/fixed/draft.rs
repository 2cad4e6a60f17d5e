//! A tree that fixes are being applied to. Each line remembers where it was in the snapshot, and which hunks made it.

use std::collections::BTreeMap;
use std::sync::Arc;

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Signature, Time};

use super::diff::FileDiff;
use super::locate::{Found, locate};
use super::{LocatedHunk, Stretch};
use crate::change::text_or_reason;
use crate::error::{Error, Result};
use crate::trees;

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub text: Vec<u8>,
    /// The snapshot's lines that it is, or that it replaces or stands between.
    pub was: (u32, u32),
    /// Places in [`Draft::hunks`].
    hunks: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct File {
    /// Its path in the snapshot.
    pub origin: Option<String>,
    pub lines: Vec<Line>,
    is_executable: bool,
}

impl File {
    pub fn content(&self) -> Vec<u8> {
        self.lines.iter().flat_map(|line| &line.text).copied().collect()
    }

    pub fn texts(&self) -> Vec<&[u8]> {
        self.lines.iter().map(|line| line.text.as_slice()).collect()
    }
}

/// Cheap to clone, so that a fix is tried on a copy and applies wholly or not at all.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub base: Oid,
    /// What differs from the base. `None` is a removed file.
    pub files: BTreeMap<String, Option<Arc<File>>>,
    hunks: Vec<LocatedHunk>,
}

impl Draft {
    pub fn new(base: Oid) -> Self {
        Self { base, files: BTreeMap::new(), hunks: Vec::new() }
    }

    pub fn hunk_count(&self) -> usize {
        self.hunks.len()
    }

    /// The present path of one of the snapshot's files.
    pub fn path_of<'a>(&'a self, origin: &'a str) -> Option<&'a str> {
        let mut files = self.files.iter();
        let moved = files.find(|(_, file)| file.as_ref().is_some_and(|file| file.origin.as_deref() == Some(origin)));
        moved.map(|(path, _)| path.as_str()).or((!self.files.contains_key(origin)).then_some(origin))
    }

    pub fn read(&self, git: &git2::Repository, path: &str) -> Result<Option<File>> {
        if let Some(changed) = self.files.get(path) {
            return Ok(changed.as_deref().cloned());
        }
        let Some(entry) = trees::find(git, self.base, path)? else { return Ok(None) };
        let blob =
            text_or_reason(git, &entry).map_err(|why| Error::Invalid(format!("{path} cannot be changed: {why}")))?;
        let lines = blob.content().split_inclusive(|&byte| byte == b'\n').zip(1..);
        Ok(Some(File {
            origin: Some(path.to_owned()),
            lines: lines.map(|(text, at)| Line { text: text.to_vec(), was: (at, at), hunks: Vec::new() }).collect(),
            is_executable: git.find_tree(self.base)?.get_path(path.as_ref())?.filemode() & 0o100 != 0,
        }))
    }

    /// Applies one file's part of a patch, with its hunks found by their text.
    pub fn patch(&mut self, git: &git2::Repository, diff: &FileDiff) -> Result<()> {
        let file = self.open(git, diff)?;
        let found = locate(&file.texts(), &diff.hunks)
            .map_err(|reason| Error::Invalid(format!("a hunk of {} {reason}", diff.path())))?;
        self.change(diff, file, found)
    }

    /// The file that `diff` starts from.
    pub fn open(&self, git: &git2::Repository, diff: &FileDiff) -> Result<File> {
        let refuse = |path: &str, reason: &str| Err(Error::Invalid(format!("{path} {reason}")));
        match (&diff.old, &diff.new) {
            _ if diff.is_binary => refuse(diff.path(), "is not a text file"),
            (old, Some(new)) if old.as_ref() != Some(new) && self.read(git, new)?.is_some() => {
                refuse(new, "exists already")
            }
            (Some(old), _) => self.read(git, old)?.map_or_else(|| refuse(old, "is not in the snapshot"), Ok),
            (None, _) => Ok(File::default()),
        }
    }

    pub fn change(&mut self, diff: &FileDiff, mut file: File, found: Vec<Found>) -> Result<()> {
        let mut splices = Vec::new();
        for Found { splices: own, claim } in found.into_iter().filter(|found| !found.splices.is_empty()) {
            let was = own.iter().map(|splice| place_of(&file.lines, &splice.old)).reduce(spanning).unwrap_or_default();
            let origin = file.origin.as_ref();
            splices.extend(own.into_iter().map(|splice| (splice, self.hunks.len())));
            self.hunks.push(LocatedHunk {
                buggy: origin.map(|path| Stretch { file: path.clone(), start: was.0, end: was.1 }),
                fixed: None,
                offset: origin.and(claim).map(|(line, stated)| i64::from(file.lines[line].was.0) - stated),
            });
        }
        let ending: &[u8] =
            if file.lines.first().is_some_and(|line| line.text.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" };
        splices.sort_by_key(|(splice, _)| (splice.old.start, splice.old.end));
        for (splice, hunk) in splices.into_iter().rev() {
            let was = place_of(&file.lines, &splice.old);
            let mut hunks: Vec<usize> =
                file.lines[splice.old.clone()].iter().flat_map(|line| line.hunks.clone()).collect();
            hunks.push(hunk);
            let (above, is_removal) = (splice.old.start.saturating_sub(1), splice.new.is_empty());
            let line = |mut text: Vec<u8>| {
                if text.ends_with(b"\n") && !text.ends_with(ending) {
                    text.splice(text.len() - 1.., ending.iter().copied());
                }
                Line { text, was, hunks: hunks.clone() }
            };
            file.lines.splice(splice.old, splice.new.into_iter().map(line));
            if let Some(neighbour) = file.lines.get_mut(above).filter(|_| is_removal) {
                neighbour.hunks.extend(hunks);
            }
        }
        // The last line may have had no ending, and may be the last no more.
        for line in file.lines.iter_mut().rev().skip(1).filter(|line| !line.text.ends_with(b"\n")) {
            line.text.extend(ending);
        }
        if diff.new.is_none() && !file.lines.is_empty() {
            return Err(Error::Invalid(format!("{} holds more than the fix removes", diff.path())));
        }
        file.is_executable = diff.is_executable.unwrap_or(file.is_executable);
        self.files.extend(diff.old.clone().map(|old| (old, None)));
        self.files.extend(diff.new.clone().map(|new| (new, Some(Arc::new(file)))));
        Ok(())
    }

    /// Adds or replaces a file, whatever it holds.
    pub fn put(&mut self, path: &str, content: &[u8]) {
        let lines = vec![Line { text: content.to_vec(), was: (0, 0), hunks: Vec::new() }];
        self.files.insert(path.to_owned(), Some(Arc::new(File { lines, ..File::default() })));
    }

    /// Every hunk so far, with its lines in this tree.
    pub fn located(&self) -> Vec<LocatedHunk> {
        let mut hunks = self.hunks.clone();
        for (path, file) in self.files.iter().filter_map(|(path, file)| Some((path, file.as_ref()?))) {
            for (line, at) in file.lines.iter().zip(1..) {
                for &hunk in &line.hunks {
                    hunks[hunk].fixed.get_or_insert_with(|| Stretch { file: path.clone(), start: at, end: at }).end =
                        at;
                }
            }
        }
        hunks
    }

    /// A commit with no parent and no date to speak of, so that the same tree always has the same id.
    pub fn commit(&self, git: &git2::Repository) -> Result<Oid> {
        let mut update = TreeUpdateBuilder::new();
        for (path, file) in &self.files {
            if let Some(file) = file {
                let mode = if file.is_executable { FileMode::BlobExecutable } else { FileMode::Blob };
                update.upsert(path.as_str(), git.blob(&file.content())?, mode);
            } else if trees::find(git, self.base, path)?.is_some() {
                update.remove(path.as_str());
            }
        }
        let tree = git.find_tree(update.create_updated(git, &git.find_tree(self.base)?)?)?;
        let author = Signature::new("snapshot", "snapshot@example.com", &Time::new(946_684_800, 0))?;
        Ok(git.commit(None, &author, &author, "Snapshot", &tree, &[])?)
    }
}

/// An insertion lies at the lines on both of its sides.
fn place_of(lines: &[Line], range: &std::ops::Range<usize>) -> (u32, u32) {
    let around = range.start.saturating_sub(1)..lines.len().min(range.end + 1);
    lines[if range.is_empty() { around } else { range.clone() }]
        .iter()
        .map(|line| line.was)
        .reduce(spanning)
        .unwrap_or_default()
}

fn spanning(a: (u32, u32), b: (u32, u32)) -> (u32, u32) {
    (a.0.min(b.0), a.1.max(b.1))
}
