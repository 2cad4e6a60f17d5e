//! Where a bug probably is, going by the diff of its fix alone.

use std::cmp::Reverse;
use std::ops::Range;

use super::Lineage;
use super::edits::Edit;
use crate::error::Result;
use crate::lines::{Hunk, Whitespace};
use crate::scope::Language;

/// Hunks with at most this many lines between them are one suspect.
const NEAR: usize = 5;
/// More added lines than this say no more about the lines that they replace.
const MAX_ADDED: usize = 10;

/// Lines of a fix's parent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspect {
    pub path: String,
    pub start: u32,
    pub end: u32,
}

impl Lineage {
    /// The lines that a fix changes, and those around what it inserts, the most substantial first. Imports, new
    /// definitions and removed files come last. A change that the snapshot already has is left out.
    pub fn suspects(&self, fix: &str) -> Result<Vec<Suspect>> {
        let mut suspects = Vec::new();
        self.repository.with(|git| {
            for edit in self.edits(git, fix, None)? {
                for (lines, weight) in self.suspects_in(git, &edit)? {
                    let path = edit.old.path.clone();
                    suspects.push((weight, Suspect { path, start: lines.start as u32 + 1, end: lines.end as u32 }));
                }
            }
            Ok(())
        })?;
        suspects.sort_by_key(|&(weight, _)| Reverse(weight));
        Ok(suspects.into_iter().map(|(_, suspect)| suspect).collect())
    }

    fn suspects_in(&self, git: &git2::Repository, edit: &Edit) -> Result<Vec<(Range<usize>, usize)>> {
        let (before, after): (Vec<&str>, Vec<&str>) = (edit.before.lines().collect(), edit.after.lines().collect());
        let mut hunks = edit.hunks(Whitespace::Ignored)?;
        if hunks.is_empty() && edit.language == Language::Python {
            // Indentation alone can be the fix.
            hunks = edit.hunks(Whitespace::Counts)?;
        } else if let Some(new) = edit.new.as_ref().filter(|new| self.scope.follows(&new.path)) {
            // The merge that brings in the snapshot's own branch shows that branch's changes as its own.
            let origins = self.version(git, edit.new_tree, new).origins(after.len() as u32);
            hunks
                .retain(|hunk| hunk.new_lines == 0 || !origins[hunk.after()].iter().all(|origin| origin.is_snapshot()));
        }

        let mut joined: Vec<(Range<usize>, usize)> = Vec::new();
        for hunk in hunks {
            let Some(lines) = place(&hunk, &before) else { continue };
            let weight = if edit.new.is_some() { weigh(&before[hunk.before()], &after[hunk.after()]) } else { 0 };
            match joined.last_mut() {
                Some((last, sum)) if lines.start <= last.end + NEAR && (weight > 0) == (*sum > 0) => {
                    last.end = last.end.max(lines.end);
                    *sum += weight;
                }
                _ => joined.push((lines, weight)),
            }
        }
        Ok(joined)
    }
}

fn is_code(line: &str) -> bool {
    !line.trim().is_empty()
}

/// The code that a hunk removes. For an insertion, the code above it, and the next line if that is code too.
fn place(hunk: &Hunk, before: &[&str]) -> Option<Range<usize>> {
    let has_code = |line: &usize| before.get(*line).is_some_and(|line| is_code(line));
    let removed = hunk.before();
    if let Some((first, last)) = removed.clone().find(has_code).zip(removed.clone().rfind(has_code)) {
        return Some(first..last + 1);
    }
    let first = (0..removed.start).rfind(has_code).or_else(|| (removed.end..before.len()).find(has_code))?;
    Some(first..if has_code(&removed.end) { removed.end.max(first) } else { first } + 1)
}

fn weigh(removed: &[&str], added: &[&str]) -> usize {
    let opens_with = |line: &str, words: &[&str]| words.iter().any(|word| line.trim_start().starts_with(word));
    let is_import =
        |line: &str| opens_with(line, &["import ", "from ", "use ", "} from "]) || line.contains("require(");
    let count = |lines: &[&str]| lines.iter().filter(|line| is_code(line) && !is_import(line)).count();
    let is_definition = |line: &&str| {
        !line.starts_with([' ', '\t']) || opens_with(line, &["def ", "async def ", "@", "fn ", "pub fn ", "function "])
    };
    match count(removed) {
        0 if added.iter().find(|line| is_code(line)).is_some_and(is_definition) => 0,
        removed => 2 * removed + count(added).min(MAX_ADDED),
    }
}
