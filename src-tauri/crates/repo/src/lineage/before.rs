//! The two texts that anchoring compares: a file before a fix, and a file of the snapshot.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError};

use git2::Oid;

use super::Lineage;
use super::origins::Origin;
use super::place::Place;
use super::tokens::Text;
use crate::change::text_or_reason;
use crate::functions::{self, Span};
use crate::repository::lossy;
use crate::trees::Entry;

/// A fix often has several ranges in one file, and parsing is the dearest part of anchoring each.
const RECENT_FILES: usize = 16;

pub(super) type Recent = VecDeque<Arc<Parsed>>;

pub(super) struct Parsed {
    entry: Entry,
    content: String,
    text: Arc<Text>,
    functions: OnceLock<Arc<Vec<Span>>>,
}

/// A file as it stands before a fix. Lines are indices from 0 here.
pub(super) struct Before<'a> {
    pub git: &'a git2::Repository,
    pub tree: Oid,
    pub path: &'a str,
    pub home: Option<u32>,
    pub origins: Vec<Origin>,
    pub text: Arc<Text>,
    parsed: Arc<Parsed>,
    lineage: &'a Lineage,
}

impl Before<'_> {
    pub fn functions(&self) -> &[Span] {
        self.parsed.functions.get_or_init(|| {
            let snapshot = &self.lineage.snapshot;
            let is_unchanged = snapshot.blobs.get(self.path) == Some(&self.parsed.entry.id);
            let known = is_unchanged.then(|| snapshot.functions(self.path).ok()).flatten();
            known.unwrap_or_else(|| Arc::new(functions::parse(self.path, &self.parsed.content)))
        })
    }

    pub fn function_around(&self, lines: &Range<usize>) -> Option<&Span> {
        functions::innermost(self.functions(), lines.start as u32 + 1, lines.end as u32)
    }
}

impl Lineage {
    /// Fails with the reason why the file cannot be read.
    pub(super) fn before<'a>(
        &'a self,
        git: &'a git2::Repository,
        tree: Oid,
        entry: &'a Entry,
    ) -> Result<Before<'a>, String> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|parsed| parsed.entry == *entry).cloned();
        let parsed = match known {
            Some(parsed) => parsed,
            None => {
                let content = lossy(text_or_reason(git, entry)?.content());
                let text = Arc::new(Text::new(content.as_bytes()));
                let parsed = Arc::new(Parsed { entry: entry.clone(), content, text, functions: OnceLock::new() });
                let mut recent = recent();
                recent.push_front(parsed.clone());
                recent.truncate(RECENT_FILES);
                parsed
            }
        };
        let (version, text) = (self.version(git, tree, entry), parsed.text.clone());
        let origins = version.origins(text.lines() as u32);
        Ok(Before { git, tree, path: &entry.path, home: version.home, origins, text, parsed, lineage: self })
    }

    /// A file of the snapshot. One that cannot be read is empty, so nothing is anchored in it.
    pub(super) fn text(&self, file: u32) -> &Text {
        let read = || self.snapshot.text(&self.files[file as usize]).ok().flatten().unwrap_or_default();
        self.texts[file as usize].get_or_init(|| Text::new(read().as_bytes()))
    }

    /// The functions around lines before the fix, and around their supposed place in the snapshot.
    pub(super) fn functions_around(
        &self,
        before: &Before,
        lines: &Range<usize>,
        place: &Place,
    ) -> (Option<Span>, Option<Span>) {
        let then = self.snapshot.enclosing(&self.files[place.file as usize], place.first + 1, place.last + 1);
        (before.function_around(lines).cloned(), then.ok().flatten())
    }
}
