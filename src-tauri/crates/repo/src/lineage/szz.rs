//! The AG-SZZ signal: whether the lines that a fix removes or changes were written before the snapshot.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use super::Lineage;
use super::origins::Origin;
use crate::error::Result;
use crate::lines::Whitespace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    Before,
    After,
    Mixed,
    /// The fix changes no existing line of code, or none whose history can be read.
    Unknown,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::After => "after",
            Self::Mixed => "mixed",
            Self::Unknown => "unknown",
        }
    }
}

/// Like `git blame -w`, this counts code that moves within or between files as written anew. Anchoring does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Szz {
    pub verdict: Verdict,
    /// Lines from the snapshot or its ancestors.
    pub lines_before: u32,
    pub lines_after: u32,
    /// The commits of the window that wrote or merged the later lines, oldest first.
    pub introducers: Vec<String>,
}

impl fmt::Display for Szz {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const NAMED: usize = 5;
        let named: Vec<&str> = self.introducers.iter().take(NAMED).map(|id| id.get(..12).unwrap_or(id)).collect();
        let commits = named.join(", ") + if self.introducers.len() > NAMED { " and others" } else { "" };
        let (before, after) = (self.lines_before, self.lines_after);
        let every = "Every line of code that the fix removes or changes";
        match self.verdict {
            Verdict::Before => write!(out, "{every} ({before} in all) dates from the snapshot or earlier."),
            Verdict::After => {
                write!(out, "{every} ({after} in all) was written or moved after the snapshot, by {commits}.")
            }
            Verdict::Mixed => write!(
                out,
                "The fix removes or changes lines of code from the snapshot or earlier ({before}), and lines written \
                 or moved after it ({after}), by {commits}."
            ),
            Verdict::Unknown => {
                write!(out, "There is no signal, because no traceable line of code is removed or changed.")
            }
        }
    }
}

impl Lineage {
    /// The signal over all source files of a fix. Blank lines, comments, docstrings and white space do not count.
    pub fn szz(&self, fix: &str) -> Result<Szz> {
        self.trace(fix, None, 1..=u32::MAX)
    }

    /// The signal over some lines of the fix's parent.
    pub fn szz_within(&self, fix: &str, path: &str, start: u32, end: u32) -> Result<Szz> {
        self.trace(fix, Some(path), start..=end)
    }

    fn trace(&self, fix: &str, path: Option<&str>, range: RangeInclusive<u32>) -> Result<Szz> {
        let (mut lines_before, mut lines_after, mut introducers) = (0, 0, BTreeSet::new());
        self.repository.with(|git| {
            for edit in self.edits(git, fix, path)? {
                let code: Vec<&str> = edit.before.lines().collect();
                let origins = self.version(git, edit.old_tree, &edit.old).origins(code.len() as u32);
                let removed = edit.hunks(Whitespace::Ignored)?.into_iter().flat_map(|hunk| hunk.before());
                for line in removed.filter(|&line| range.contains(&(line as u32 + 1)) && !code[line].trim().is_empty())
                {
                    match origins[line] {
                        Origin::Snapshot { .. } | Origin::Older => lines_before += 1,
                        Origin::Window(position) => {
                            lines_after += 1;
                            introducers.insert(position as usize);
                        }
                        Origin::Unknown => {}
                    }
                }
            }
            Ok(())
        })?;
        let verdict = match (lines_before, lines_after) {
            (0, 0) => Verdict::Unknown,
            (_, 0) => Verdict::Before,
            (0, _) => Verdict::After,
            _ => Verdict::Mixed,
        };
        let introducers = introducers.into_iter().map(|position| self.commits[position].to_string()).collect();
        Ok(Szz { verdict, lines_before, lines_after, introducers })
    }
}
