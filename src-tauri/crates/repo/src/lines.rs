//! Lines of text, and how they differ. As in git, only a line feed ends a line.

use git2::{DiffOptions, Patch};

use crate::error::Result;

/// Equal lines that are kept around a difference, so that the diff can still slide a hunk to its natural place.
const MARGIN: usize = 40;

/// Changed lines without context. As in a unified diff, a side with no lines starts at the line that it follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old_start: u32,
    pub old_lines: u32,
    pub new_start: u32,
    pub new_lines: u32,
}

impl Hunk {
    /// The indices, from 0, of the lines on the old side.
    pub(crate) fn before(&self) -> std::ops::Range<usize> {
        indices(self.old_start, self.old_lines)
    }

    pub(crate) fn after(&self) -> std::ops::Range<usize> {
        indices(self.new_start, self.new_lines)
    }
}

fn indices(start: u32, lines: u32) -> std::ops::Range<usize> {
    let first = if lines == 0 { start } else { start - 1 } as usize;
    first..first + lines as usize
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Whitespace {
    Counts,
    Ignored,
}

pub(crate) fn count(content: &[u8]) -> u32 {
    (memchr::memchr_iter(b'\n', content).count() + usize::from(content.last().is_some_and(|&last| last != b'\n')))
        as u32
}

pub(crate) fn hunks(old: &[u8], new: &[u8], whitespace: Whitespace) -> Result<Vec<Hunk>> {
    if old == new {
        return Ok(Vec::new());
    }
    // Most commits touch a small part of a large file, and comparing bytes is far cheaper than hashing lines.
    let equal = |(a, b): &(&[u8], &[u8])| a == b;
    let head: usize = old.chunks(64).zip(new.chunks(64)).take_while(equal).map(|(chunk, _)| chunk.len()).sum();
    let head = memchr::memrchr_iter(b'\n', &old[..head]).nth(MARGIN).map_or(0, |at| at + 1);
    let skipped = count(&old[..head]);
    let (old, new) = (&old[head..], &new[head..]);
    let tail: usize = old.rchunks(64).zip(new.rchunks(64)).take_while(equal).map(|(chunk, _)| chunk.len()).sum();
    let tail = memchr::memchr_iter(b'\n', &old[old.len() - tail..]).nth(MARGIN).map_or(0, |at| tail - at - 1);

    let mut options = DiffOptions::new();
    options.force_text(true).context_lines(0).indent_heuristic(true);
    options.ignore_whitespace(whitespace == Whitespace::Ignored);
    let patch =
        Patch::from_buffers(&old[..old.len() - tail], None, &new[..new.len() - tail], None, Some(&mut options))?;
    (0..patch.num_hunks())
        .map(|index| {
            let (hunk, _) = patch.hunk(index)?;
            let (old_start, new_start) = (hunk.old_start() + skipped, hunk.new_start() + skipped);
            Ok(Hunk { old_start, old_lines: hunk.old_lines(), new_start, new_lines: hunk.new_lines() })
        })
        .collect()
}

/// A line for display: without its ending, and cut if it is as long as minified code.
pub(crate) fn clipped(line: &str, max_chars: usize) -> String {
    let line = line.trim_end_matches(['\r', '\n']);
    match line.char_indices().nth(max_chars) {
        Some((at, _)) => format!("{} [cut: {} more bytes on this line]", &line[..at], line.len() - at),
        None => line.to_owned(),
    }
}
