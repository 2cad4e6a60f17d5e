//! Searches through a tree and through history. An agent proves absence by them, so each says what it left out.

use std::collections::HashMap;

use git2::{Oid, Sort};
use memchr::memmem::Finder;
use regex::bytes::RegexBuilder;

use super::{History, Page, tidy};
use crate::error::{Error, Result};
use crate::lines::clipped;
use crate::repository::{first_parent, lossy, read_commit, read_text};
use crate::scope::is_program;
use crate::trees::{self, Delta, Entry, Kind};

const MAX_MATCH_CHARS: usize = 240;
const MAX_COMMITS: usize = 50_000;
const MAX_READ_BYTES: usize = 512 << 20;
const MAX_LOG_ENTRIES: usize = 50;

/// Reads text files for a search, and keeps count of the work and of the gaps.
#[derive(Default)]
struct Reader {
    bytes: usize,
    unread: Vec<String>,
}

impl Reader {
    /// Binary files are passed over, as by git. Fails for a file that may hold text but cannot be read.
    fn read<'r>(
        &mut self,
        git: &'r git2::Repository,
        entry: &Entry,
    ) -> std::result::Result<Option<git2::Blob<'r>>, ()> {
        if entry.kind != Kind::File {
            return Ok(None);
        }
        let blob = read_text(git, entry.id, &entry.path).map_err(|_| self.unread.push(entry.path.clone()))?;
        // A binary file takes time to unpack too.
        self.bytes += blob.as_ref().map_or(16 << 10, git2::Blob::size);
        Ok(blob)
    }

    fn is_spent(&self) -> bool {
        self.bytes > MAX_READ_BYTES
    }

    fn gaps(mut self) -> String {
        self.unread.sort();
        self.unread.dedup();
        let named = self.unread[..self.unread.len().min(5)].join(", ");
        match self.unread.len() {
            0 => String::new(),
            count => format!("[not searched, being huge or missing from this clone ({count} in all): {named}]\n"),
        }
    }
}

impl History {
    /// The lines that match a regular expression, as `path:number:text`, with program code before tests and the rest.
    pub fn grep(&self, rev: &str, regex: &str, path_prefix: Option<&str>) -> Result<String> {
        let pattern = RegexBuilder::new(regex).multi_line(true).crlf(true).size_limit(4 << 20).build();
        let pattern = pattern.map_err(|error| Error::Invalid(clipped(&error.to_string(), 1000)))?;
        let prefix = path_prefix.map_or("", |prefix| if tidy(prefix).is_empty() { "" } else { prefix });
        let prefix = prefix.trim_start_matches("./").trim_start_matches('/');
        self.repository.with(|git| {
            let folder = prefix.rsplit_once('/').map_or("", |(folder, _)| folder);
            let mut files = trees::files(git, self.commit(git, rev)?.tree_id(), folder)?;
            files.retain(|file| file.path.starts_with(prefix));
            if files.is_empty() {
                return Err(Error::Invalid(format!("no path at {rev} starts with {prefix:?}")));
            }
            files.sort_by_key(|file| !is_program(&file.path));
            let (mut page, mut reader) = (Page::default(), Reader::default());
            for file in &files {
                if reader.is_spent() {
                    return Ok(page.cut(&format!("stopped early, before {}; give a path", file.path)));
                }
                let Ok(Some(blob)) = reader.read(git, file) else { continue };
                for (number, line) in (1..).zip(blob.content().split_inclusive(|&byte| byte == b'\n')) {
                    let line = line.strip_suffix(b"\n").unwrap_or(line);
                    let line = line.strip_suffix(b"\r").unwrap_or(line);
                    let shown = || format!("{}:{number}:{}", file.path, clipped(&lossy(line), MAX_MATCH_CHARS));
                    if pattern.is_match(line) && !page.push(&shown()) {
                        return Ok(page.cut("there are more matches; narrow the pattern or the path"));
                    }
                }
            }
            Ok(page.or("No line matches.") + &reader.gaps())
        })
    }

    /// Like `git log -S TEXT FROM..TO -- PATH`: the commits, newest first and without merges, that change how often
    /// the text occurs in a file.
    pub fn pickaxe(&self, text: &str, from: Option<&str>, to: &str, path: Option<&str>) -> Result<String> {
        if text.is_empty() {
            return Err(Error::Invalid("the text to search for is empty".to_owned()));
        }
        let (finder, within) = (Finder::new(text), path.map_or("", tidy));
        self.repository.with(|git| {
            let (mut page, mut reader, mut counts) = (Page::default(), Reader::default(), HashMap::new());
            let mut has_files = false;
            for (walked, id) in self.walk(git, from, to)?.enumerate() {
                let commit = read_commit(git, id?)?;
                let unsearched = || format!("{} and older commits were not searched", self.headline(&commit));
                if walked == MAX_COMMITS || reader.is_spent() {
                    return Ok(page.cut(&format!("stopped early: {}; narrow the range or the path", unsearched())));
                }
                if commit.parent_count() > 1 {
                    continue;
                }
                let mut count = |side: &Option<Entry>| -> Option<usize> {
                    let Some(entry) = side else { return Some(0) };
                    *counts.entry(entry.id).or_insert_with(|| {
                        Some(reader.read(git, entry).ok()?.map_or(0, |blob| finder.find_iter(blob.content()).count()))
                    })
                };
                let mut hits = |deltas: &[Delta]| -> Vec<String> {
                    let hit = |delta: &Delta| {
                        let (old, new) = count(&delta.old).zip(count(&delta.new)).filter(|(old, new)| old != new)?;
                        Some(format!("    {}: {old} -> {new} occurrences", delta.path()))
                    };
                    deltas.iter().filter_map(hit).collect()
                };
                let parent = first_parent(git, &commit)?.map(|parent| parent.tree_id());
                let deltas = trees::differences(git, parent, commit.tree_id(), within)?;
                has_files |= !deltas.is_empty();
                let mut found = hits(&deltas);
                // A rename is no hit, even from outside the path. Renames are costly, and so are looked for last.
                if !found.is_empty() && deltas.iter().any(|delta| delta.sides().count() == 1) {
                    let mut deltas = trees::changed_by(git, &commit)?;
                    deltas.retain(|delta| crate::patch::touches(delta, within));
                    found = hits(&deltas);
                    let moved_in = deltas.iter().filter(|delta| enters(delta, within));
                    found.extend(moved_in.filter_map(|it| {
                        Some(format!("    renamed from {}; search that path too", it.old.as_ref()?.path))
                    }));
                }
                if found.len() > 10 {
                    let more = found.drain(10..).count();
                    found.push(format!("    and {more} more files"));
                }
                if !found.is_empty() && !page.push(&format!("{}\n{}", self.headline(&commit), found.join("\n"))) {
                    return Ok(page.cut(&unsearched()));
                }
            }
            let empty = if has_files {
                "No commit adds or removes that text."
            } else {
                "No commit in that range changes that path."
            };
            Ok(page.or(empty) + &reader.gaps())
        })
    }

    /// The commits up to `rev` that change a file or folder, newest first. A merge counts only if it differs there
    /// from all of its parents. A file's earlier name is given, but not followed.
    pub fn log(&self, rev: &str, path: &str) -> Result<String> {
        let path = tidy(path);
        self.repository.with(|git| {
            let content = |commit: Oid| -> Result<Option<Oid>> {
                Ok(trees::find(git, read_commit(git, commit)?.tree_id(), path)?.map(|entry| entry.id))
            };
            let (mut page, mut listed) = (Page::default(), 0);
            for (walked, id) in self.walk(git, None, rev)?.enumerate() {
                let commit = read_commit(git, id?)?;
                let rest = || format!("older commits are left out; go on from {}", commit.id());
                if walked == MAX_COMMITS {
                    return Ok(page.cut(&rest()));
                }
                let now = content(commit.id())?;
                let earlier = commit.parent_ids().map(content).collect::<Result<Vec<_>>>()?;
                if earlier.contains(&now) || earlier.is_empty() && now.is_none() {
                    continue;
                }
                let mut line = self.headline(&commit);
                if earlier.first() == Some(&None)
                    && let Some(delta) = trees::changed_by(git, &commit)?.into_iter().find(|it| it.path() == path)
                    && let Some(old) = delta.old
                {
                    line += &format!(" [renamed from {}]", old.path);
                }
                if listed == MAX_LOG_ENTRIES || !page.push(&line) {
                    return Ok(page.cut(&rest()));
                }
                listed += 1;
            }
            Ok(page.or("No commit up to that revision changes that path."))
        })
    }

    fn walk<'r>(&self, git: &'r git2::Repository, from: Option<&str>, to: &str) -> Result<git2::Revwalk<'r>> {
        let mut walk = git.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::TIME)?;
        walk.push(self.commit(git, to)?.id())?;
        if let Some(from) = from {
            walk.hide(self.commit(git, from)?.id())?;
        }
        Ok(walk)
    }
}

/// Whether a file enters the searched path by a rename, which hides its earlier history from the search.
fn enters(delta: &Delta, within: &str) -> bool {
    delta.old.as_ref().is_some_and(|old| old.path != within && crate::scope::below(within, &old.path).is_none())
}
