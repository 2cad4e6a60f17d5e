//! Carries lines from the parent of a fix back to the snapshot.

use std::fmt;
use std::ops::Range;

use super::Lineage;
use super::before::Before;
use super::origins::Origin;
use super::place::{Place, heaviest_cluster};
use super::tokens::DISTINCTIVE;
use crate::error::Result;
use crate::functions::Span;
use crate::repository::first_parent;
use crate::trees;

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
            let before = match self.before(git, tree, &entry) {
                Ok(before) => before,
                Err(reason) => return Ok(Err(Unanchored::Unreadable(reason))),
            };
            let lines = before.origins.len() as u32;
            if !(1..=end.min(lines)).contains(&start) {
                return Ok(Err(Unanchored::NoSuchLines { lines }));
            }
            Ok(self.carry_back(&before, start as usize - 1..end.min(lines) as usize))
        })
    }

    fn carry_back(&self, before: &Before, range: Range<usize>) -> std::result::Result<Anchor, Unanchored> {
        let with = |origin: Origin| range.clone().filter(move |&line| before.origins[line] == origin).count();
        let found = self.locate(before, &range).or_else(|| {
            let function = self.by_function(before, &range)?;
            Some(self.within(before, &range, function).map_or((function, Method::Function), |it| (it, Method::Content)))
        });
        let (place, method) = match found {
            None | Some((_, Method::Function)) if 2 * with(Origin::Older) > range.len() => {
                return Err(Unanchored::ChangedBeforeSnapshot);
            }
            None if with(Origin::Unknown) > 0 => {
                return Err(Unanchored::Unreadable("part of its history cannot be read".to_owned()));
            }
            None if before.home.is_none() => return Err(Unanchored::NewFile),
            None => return Err(Unanchored::NewCode),
            Some(found) => found,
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

    fn by_content(&self, before: &Before, range: &Range<usize>) -> Option<Place> {
        let place = heaviest_cluster(self.relocate(before, range), range)?;
        let whole = before.text.weight(range.clone());
        (2 * place.weight >= whole || place.weight >= AMPLE).then_some(place)
    }

    /// A name is enough within one file, if it is unique. Otherwise some of the function has to be found too, and most
    /// of it if its class has another name.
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
            let body = function.start as usize - 1..function.end as usize;
            let holds = |span: &Span, place: Place| span.start <= place.last + 1 && place.first < span.end;
            if let Some((most, _)) = self.locate(before, &body) {
                return only(most.file, &|span| span.own_name() == function.own_name() && holds(span, most));
            }
            let some = heaviest_cluster(self.relocate(before, &body), &body).filter(|it| it.weight >= DISTINCTIVE)?;
            only(some.file, &|span| is_namesake(span) && holds(span, some))
        })
    }

    /// Once their function is found, lines need less to be recognised: it is enough that they occur once in it.
    fn within(&self, before: &Before, range: &Range<usize>, function: Place) -> Option<Place> {
        let own = before.function_around(range)?;
        let wanted = &before.text.tokens[before.text.positions(range.clone())];
        before.text.find_once(wanted, own.start as usize - 1..own.end as usize)?;
        let (first, last) =
            self.text(function.file).find_once(wanted, function.first as usize..function.last as usize + 1)?;
        Some(Place { first, last, lines: range.len() as u32, ..function })
    }
}
