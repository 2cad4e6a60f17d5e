//! A patch, as its files and hunks.

use std::sync::LazyLock;

use diffy::patch_set::{FileMode, FileOperation, ParseOptions, PatchSet};
use git2::{ObjectType, Oid};
use regex::{Captures, Regex};

use crate::error::{Error, Result};
use crate::repository::lossy;

/// The parser wants hunks in the order of their numbers, which mean nothing here. So each gets a range of its own.
const SPACING: usize = 1 << 24;

#[derive(Clone, Debug)]
pub(super) struct FileDiff {
    /// `None` for an added file.
    pub old: Option<String>,
    /// `None` for a removed file.
    pub new: Option<String>,
    pub is_executable: Option<bool>,
    pub is_binary: bool,
    pub hunks: Vec<DiffHunk>,
}

#[derive(Clone, Debug)]
pub(super) struct DiffHunk {
    /// The line at which the patch says that it starts.
    pub stated: u32,
    /// What git writes after the numbers: the line that opens the function or class.
    pub heading: String,
    /// Each with its sign, ` `, `-` or `+`, and its line ending.
    pub lines: Vec<(char, Vec<u8>)>,
}

impl FileDiff {
    pub fn path(&self) -> &str {
        self.new.as_deref().or(self.old.as_deref()).unwrap_or_default()
    }
}

pub(super) fn parse(patch: &str) -> Result<Vec<FileDiff>> {
    static HEADER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^@@ -(\d+)(,\d+)? \+\d+(,\d+)? @@").expect("the pattern is valid"));
    let mut patch = patch.replace("\r\n", "\n");
    if !patch.ends_with('\n') {
        patch.push('\n');
    }
    let mut stated: Vec<u32> = Vec::new();
    let spaced = HEADER.replace_all(&patch, |header: &Captures| {
        stated.push(header[1].parse().unwrap_or(0));
        let (start, [old, new]) =
            (stated.len() * SPACING, [2, 3].map(|at| header.get(at).map_or("", |it| it.as_str())));
        format!("@@ -{start}{old} +{start}{new} @@")
    });
    let is_git = spaced.starts_with("diff --git ") || spaced.contains("\ndiff --git ");
    let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let mut files = Vec::new();
    for file in PatchSet::parse(&spaced, options) {
        let file = file.map_err(|error| Error::Invalid(format!("it is not a patch that can be read ({error})")))?;
        let (old, new) = paths(file.operation())?;
        let hunk = |hunk: &diffy::Hunk<str>| DiffHunk {
            stated: (hunk.old_range().start() / SPACING)
                .checked_sub(1)
                .and_then(|at| stated.get(at))
                .map_or(0, |at| *at),
            heading: hunk.function_context().unwrap_or_default().trim().to_owned(),
            lines: hunk.lines().iter().map(signed).collect(),
        };
        let is_special = matches!(file.new_mode().or(file.old_mode()), Some(FileMode::Symlink | FileMode::Gitlink));
        files.push(FileDiff {
            old,
            new,
            is_executable: file.new_mode().map(|mode| *mode == FileMode::Executable),
            is_binary: file.patch().is_binary() || is_special,
            hunks: file.patch().as_text().iter().flat_map(|text| text.hunks()).map(hunk).collect(),
        });
    }
    if files.is_empty() {
        return Err(Error::Invalid("it is not a patch: it names no file".to_owned()));
    }
    Ok(files)
}

fn signed(line: &diffy::Line<str>) -> (char, Vec<u8>) {
    let (sign, text) = match line {
        diffy::Line::Context(text) => (' ', text),
        diffy::Line::Delete(text) => ('-', text),
        diffy::Line::Insert(text) => ('+', text),
    };
    (sign, text.as_bytes().to_vec())
}

fn paths(operation: &FileOperation<str>) -> Result<(Option<String>, Option<String>)> {
    let bare = |path: &str, prefix: &str| path.strip_prefix(prefix).unwrap_or(path).trim_start_matches("./").to_owned();
    let (old, new) = match operation {
        FileOperation::Delete(path) => (Some(bare(path, "a/")), None),
        FileOperation::Create(path) => (None, Some(bare(path, "b/"))),
        FileOperation::Rename { from, to } => (Some(from.to_string()), Some(to.to_string())),
        FileOperation::Copy { to, .. } => {
            return Err(Error::Invalid(format!("it copies a file to {to}; make it without -C")));
        }
        FileOperation::Modify { original, modified } => {
            // Two trees that `diff -r` compared differ in their first folder alone.
            let path = match original.split_once('/').zip(modified.split_once('/')) {
                Some(((first, rest), (other, same))) if first != other && rest == same => rest.to_owned(),
                _ => bare(modified, "./"),
            };
            (Some(path.clone()), Some(path))
        }
    };
    let is_outside = |path: &&String| {
        path.contains('\0')
            || path.split(['/', '\\']).any(|name| matches!(name, "" | "." | "..") || name.eq_ignore_ascii_case(".git"))
    };
    match old.iter().chain(&new).find(is_outside) {
        Some(path) => Err(Error::Invalid(format!("it names {path:?}, which is no path in a repository"))),
        None => Ok((old, new)),
    }
}

pub(super) fn between(old: &[u8], new: &[u8]) -> Result<Vec<DiffHunk>> {
    let mut options = git2::DiffOptions::new();
    let patch = git2::Patch::from_buffers(old, None, new, None, Some(options.force_text(true).indent_heuristic(true)))?;
    let hunk = |index| {
        let (hunk, length) = patch.hunk(index)?;
        let mut lines = Vec::new();
        for at in 0..length {
            let line = patch.line_in_hunk(index, at)?;
            lines.extend(matches!(line.origin(), ' ' | '+' | '-').then(|| (line.origin(), line.content().to_vec())));
        }
        let heading = lossy(hunk.header()).splitn(3, "@@").nth(2).unwrap_or_default().trim().to_owned();
        Ok(DiffHunk { stated: hunk.old_start(), heading, lines })
    };
    (0..patch.num_hunks()).map(hunk).collect()
}

/// Without line numbers, so that two patches with the same changes give the same text.
pub(super) fn render(files: &[FileDiff]) -> String {
    let mut text = String::new();
    for file in files {
        let [old, new] = [&file.old, &file.new].map(|path| path.as_deref().unwrap_or("/dev/null"));
        text += &format!("--- {old}\n+++ {new}\n");
        for hunk in &file.hunks {
            text += format!("@@ {}", hunk.heading).trim_end();
            for (sign, line) in &hunk.lines {
                text += &format!("\n{sign}{}", lossy(line).trim_end_matches(['\r', '\n']));
            }
            text.push('\n');
        }
    }
    text
}

pub(super) fn fingerprint(files: &[FileDiff]) -> Option<String> {
    let id = Oid::hash_object(ObjectType::Blob, render(files).as_bytes()).ok().filter(|_| !files.is_empty())?;
    Some(id.to_string()[..16].to_owned())
}
