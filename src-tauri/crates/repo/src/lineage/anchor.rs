//! Carries lines from the parent of a fix back to the snapshot.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use git2::Oid;

use super::Lineage;
use super::origins::Origin;
use super::tokens::{DISTINCTIVE, Text};
use crate::change::text_or_reason;
use crate::error::Result;
use crate::functions::{self, Span};
use crate::repository::{first_parent, lossy};
use crate::trees;

/// How much further apart two lines of one range may lie in the snapshot than the range is long.
const MAX_SPREAD: u32 = 30;
/// Content of this weight places a range even if most of the range is new.
const AMPLE: u32 = 80;

/// A place in an audited file of the snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchor {
    pub path: String,
    pub start: u32,
    pub end: u32,
    pub method: Method,
    /// How many lines of the range were found there: 0 for [`Method::Function`].
    pub kept: u32,
    /// How many lines the range has.
    pub of: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// The lines survive from the snapshot, whatever became of their indentation and their file's name.
    Lines,
    /// The code was moved or reformatted.
    Content,
    /// The lines are new, but the function around them is not.
    Function,
}

impl Method {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Content => "content",
            Self::Function => "function",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unanchored {
    NoSuchFile,
    NoSuchLines {
        lines: u32,
    },
    NotSource,
    Unreadable(String),
    /// The code comes from this file of the snapshot.
    NotAudited(String),
    ChangedBeforeSnapshot,
    NewFile,
    NewCode,
}

impl fmt::Display for Unanchored {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoSuchFile => write!(out, "the file does not exist before the fix"),
            Self::NoSuchLines { lines } => {
                write!(out, "the range is not in the file, which has {lines} lines before the fix")
            }
            Self::NotSource => write!(out, "the file is not a source file"),
            Self::Unreadable(reason) => write!(out, "the file cannot be followed: {reason}"),
            Self::NotAudited(path) => write!(out, "the code is in {path} at the snapshot, which is not audited"),
            Self::ChangedBeforeSnapshot => write!(out, "the snapshot's own branch had already changed these lines"),
            Self::NewFile => {
                write!(out, "the file was added after the snapshot, which does not hold its code elsewhere")
            }
            Self::NewCode => write!(out, "neither the lines nor a function around them can be found in the snapshot"),
        }
    }
}

/// A file as it stands before a fix. Lines are indices from 0 here.
pub(super) struct Before<'a> {
    pub git: &'a git2::Repository,
    pub tree: Oid,
    pub path: &'a str,
    pub home: Option<u32>,
    pub origins: Vec<Origin>,
    pub text: Text,
    content: &'a [u8],
    functions: OnceLock<Vec<Span>>,
}

impl Before<'_> {
    fn functions(&self) -> &[Span] {
        self.functions.get_or_init(|| functions::parse(self.path, &lossy(self.content)))
    }

    fn function_around(&self, lines: &Range<usize>) -> Option<&Span> {
        functions::innermost(self.functions(), lines.start as u32 + 1, lines.end as u32)
    }
}

/// Where in the snapshot one or more lines are, as indices from 0 with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub file: u32,
    pub first: u32,
    pub last: u32,
    pub weight: u32,
    pub lines: u32,
}

impl Lineage {
    /// Finds lines of the fix's parent in the snapshot. A range that runs past the file's end stops there.
    pub fn anchor(
        &self,
        fix: &str,
        path: &str,
        start: u32,
        end: u32,
    ) -> Result<std::result::Result<Anchor, Unanchored>> {
        self.repository.with(|git| {
            let parent = first_parent(git, &self.window_commit(git, fix)?)?;
            let Some(tree) = parent.map(|parent| parent.tree_id()) else { return Ok(Err(Unanchored::NoSuchFile)) };
            let Some(entry) = trees::find(git, tree, path)? else { return Ok(Err(Unanchored::NoSuchFile)) };
            if !self.scope.follows(path) {
                return Ok(Err(Unanchored::NotSource));
            }
            let blob = match text_or_reason(git, &entry) {
                Ok(blob) => blob,
                Err(reason) => return Ok(Err(Unanchored::Unreadable(reason))),
            };
            let (content, version) = (blob.content(), self.version(git, tree, &entry));
            let text = Text::new(content);
            let lines = text.lines() as u32;
            if !(1..=end.min(lines)).contains(&start) {
                return Ok(Err(Unanchored::NoSuchLines { lines }));
            }
            let (home, origins) = (version.home, version.origins(lines));
            let before = Before { git, tree, path, home, origins, text, content, functions: OnceLock::new() };
            Ok(self.carry_back(&before, start as usize - 1..end.min(lines) as usize))
        })
    }

    fn carry_back(&self, before: &Before, range: Range<usize>) -> std::result::Result<Anchor, Unanchored> {
        let with = |origin: Origin| range.clone().filter(move |&line| before.origins[line] == origin).count();
        let (place, method) = match self.locate(before, &range) {
            Some(found) => found,
            None if 2 * with(Origin::Older) > range.len() => return Err(Unanchored::ChangedBeforeSnapshot),
            None => match self.by_function(before, &range) {
                Some(place) => (place, Method::Function),
                None if with(Origin::Unknown) > 0 => {
                    return Err(Unanchored::Unreadable("part of its history cannot be read".to_owned()));
                }
                None if before.home.is_none() => return Err(Unanchored::NewFile),
                None => return Err(Unanchored::NewCode),
            },
        };
        let path = self.files[place.file as usize].clone();
        if !self.scope.audits(&path) {
            return Err(Unanchored::NotAudited(path));
        }
        Ok(Anchor {
            path,
            start: place.first + 1,
            end: place.last + 1,
            method,
            kept: place.lines,
            of: range.len() as u32,
        })
    }

    fn locate(&self, before: &Before, range: &Range<usize>) -> Option<(Place, Method)> {
        let by_lines = heaviest_cluster(self.survivors(before, range), range).map(|place| (place, Method::Lines));
        by_lines.or_else(|| Some((self.by_content(before, range)?, Method::Content)))
    }

    /// A diff also pairs the braces and blank lines of unrelated code, so a plain line needs a witness.
    fn survivors(&self, before: &Before, range: &Range<usize>) -> Vec<Place> {
        let origins = &before.origins;
        let place = |at: usize| match origins[at] {
            Origin::Snapshot { file, line } => {
                Some((at, Place { file, first: line, last: line, weight: before.text.weight(at..at + 1), lines: 1 }))
            }
            _ => None,
        };
        let is_witness =
            |at: usize| place(at).is_some_and(|(_, place)| self.text(place.file).is_distinctive(place.first as usize));
        let follows_on = |above: usize| origins[above].is_snapshot() && origins[above].plus(1) == origins[above + 1];
        let run_start = |at: usize| (0..at).rev().take_while(|&above| follows_on(above)).last().unwrap_or(at);
        let run_end = |at: usize| (at..origins.len() - 1).take_while(|&above| follows_on(above)).count() + at + 1;

        if let Some((first, last)) =
            range.clone().find(|&at| is_witness(at)).zip(range.clone().rfind(|&at| is_witness(at)))
        {
            let vouched = run_start(first).max(range.start)..run_end(last).min(range.end);
            return vouched.filter_map(place).map(|(_, place)| place).collect();
        }
        let survivors: Vec<(usize, Place)> = range.clone().filter_map(place).collect();
        let (kept, whole) =
            (survivors.iter().map(|(_, place)| place.weight).sum::<u32>(), before.text.weight(range.clone()));
        if whole > 0 && 2 * kept <= whole {
            return Vec::new();
        }
        let is_vouched = |(at, place): &(usize, Place)| {
            let top = run_start(*at);
            if (top..*at).rev().any(is_witness) || top == 0 && place.first as usize == *at && *at > 0 {
                return true;
            }
            match self.function_names(before, &(*at..*at + 1), place) {
                (None, None) => (*at..run_end(*at)).any(is_witness) || top == 0 && run_end(*at) == origins.len(),
                (now, then) => now == then,
            }
        };
        survivors.into_iter().filter(is_vouched).map(|(_, place)| place).collect()
    }

    fn by_content(&self, before: &Before, range: &Range<usize>) -> Option<Place> {
        let place = heaviest_cluster(self.relocate(before, range), range)?;
        let whole = before.text.weight(range.clone());
        if whole < DISTINCTIVE {
            // Only their neighbours place such lines, and a neighbour may belong to the next function.
            let (now, then) = self.function_names(before, range, &place);
            let own = |name: Option<String>| name.and_then(|name| name.rsplit('.').next().map(str::to_owned));
            return (2 * place.weight >= whole && own(now) == own(then)).then_some(place);
        }
        (2 * place.weight >= whole || place.weight >= AMPLE).then_some(place)
    }

    /// The functions around lines before the fix, and around their supposed place in the snapshot.
    fn function_names(&self, before: &Before, lines: &Range<usize>, place: &Place) -> (Option<String>, Option<String>) {
        let then = self.snapshot.enclosing(&self.files[place.file as usize], place.first + 1, place.last + 1);
        (before.function_around(lines).map(|span| span.name.clone()), then.ok().flatten().map(|span| span.name))
    }

    /// A name is enough within one file, if it is unique. Otherwise the rest of the function has to be found too.
    fn by_function(&self, before: &Before, range: &Range<usize>) -> Option<Place> {
        let function = before.function_around(range)?;
        let only = |file: u32, fits: &dyn Fn(&Span) -> bool| {
            let functions = self.snapshot.functions(&self.files[file as usize]).ok()?;
            match functions.iter().filter(|span| fits(span)).collect::<Vec<_>>()[..] {
                [span] => Some(Place { file, first: span.start - 1, last: span.end - 1, weight: 0, lines: 0 }),
                _ => None,
            }
        };
        let is_namesake = |span: &Span| span.name == function.name;
        let is_unique = before.functions().iter().filter(|span| is_namesake(span)).count() == 1;
        before.home.filter(|_| is_unique).and_then(|home| only(home, &is_namesake)).or_else(|| {
            let (body, _) = self.locate(before, &(function.start as usize - 1..function.end as usize))?;
            only(body.file, &|span| {
                span.own_name() == function.own_name() && span.start <= body.last + 1 && body.first < span.end
            })
        })
    }

    /// A file of the snapshot. One that cannot be read is empty, so nothing is anchored in it.
    pub(super) fn text(&self, file: u32) -> &Text {
        let read = || self.snapshot.text(&self.files[file as usize]).ok().flatten().unwrap_or_default();
        self.texts[file as usize].get_or_init(|| Text::new(read().as_bytes()))
    }
}

/// Joins places that lie near each other, and keeps the group with the most to say.
fn heaviest_cluster(mut places: Vec<Place>, range: &Range<usize>) -> Option<Place> {
    places.sort();
    let reach = range.len() as u32 + MAX_SPREAD;
    let join = |a: Place, b: Place| Place {
        last: a.last.max(b.last),
        weight: a.weight + b.weight,
        lines: a.lines + b.lines,
        ..a
    };
    let clusters = places.chunk_by(|a, b| a.file == b.file && b.first <= a.last + reach);
    clusters
        .filter_map(|cluster| cluster.iter().copied().reduce(join))
        .min_by_key(|place| Reverse((place.weight, place.lines)))
}
