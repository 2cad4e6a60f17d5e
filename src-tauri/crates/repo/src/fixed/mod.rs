//! The fixed tree: a snapshot with the source half of each fix applied, and no history.
//!
//! A fix is a patch (`diff`), whose hunks are found by their text (`locate`), or a later commit, which is carried back
//! (`carry`). Both change a `Draft`, which ends as one commit in a scratch repository.

mod carry;
mod diff;
mod draft;
mod locate;

use std::collections::HashMap;
use std::ops::Range;

use git2::Oid;

use self::carry::Carried;
use self::diff::FileDiff;
use self::draft::Draft;
use crate::error::{Error, Result};
use crate::repository::resolve;
use crate::scope::{Role, is_any_test, is_documentation};
use crate::{Repository, Scope, Snapshot};

#[derive(Clone, Copy, Debug)]
pub enum Fix<'a> {
    Commit(&'a str),
    Patch(&'a str),
}

/// The tests that come with a fix.
#[derive(Clone, Copy, Debug)]
pub enum Tests<'a> {
    /// The test files among those that it changes.
    Of(Fix<'a>),
    /// A patch of their own.
    Patch(&'a str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub file: String,
    pub start: u32,
    pub end: u32,
}

/// The lines that a hunk changes, without its context. A side on which its file does not exist is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocatedHunk {
    pub buggy: Option<Stretch>,
    pub fixed: Option<Stretch>,
    /// Its line in the snapshot, less the one that its patch states.
    pub offset: Option<i64>,
}

/// What became of one fix.
#[derive(Clone, Debug, Default)]
pub struct Repair {
    pub is_applied: bool,
    /// Why it does not apply, if it was to be applied.
    pub fault: Option<String>,
    /// Those of a fix that is not applied are where it alone would change the snapshot.
    pub hunks: Vec<LocatedHunk>,
    /// Its source half, without line numbers.
    pub diff: String,
    /// Equal for fixes with the same source half.
    pub fingerprint: Option<String>,
}

#[derive(Debug)]
pub struct FixedTree {
    /// It has the clone's objects too, so an agent may be shown nothing of it but `commit`.
    pub repository: Repository,
    pub commit: String,
    /// In the order of the fixes.
    pub repairs: Vec<Repair>,
    draft: Draft,
}

/// A fix's tests, to be laid over either tree.
#[derive(Debug)]
pub struct HiddenTests {
    pub fingerprint: String,
    /// The test files that they add or change.
    pub files: Vec<String>,
    half: Half,
}

#[derive(Debug)]
enum Half {
    Patch(Vec<FileDiff>),
    Commit(Vec<Carried>),
}

/// Fails for a text that is no patch.
pub fn check_patch(patch: &str) -> Result<()> {
    diff::parse(patch).map(drop)
}

impl Half {
    fn of(git: &git2::Repository, snapshot: Oid, scope: &Scope, fix: Fix, role: Role) -> Result<Self> {
        let patch = match fix {
            Fix::Commit(commit) => return Ok(Self::Commit(carry::changes(git, snapshot, commit, scope, role)?)),
            Fix::Patch(patch) => patch,
        };
        let mut files = diff::parse(patch)?;
        // A change log would tell an agent which tree it has.
        files.retain(|file| match is_any_test(file.path()) {
            true => role == Role::Test,
            false => role == Role::Source && !is_documentation(file.path()),
        });
        Ok(Self::Patch(files))
    }

    fn diffs(&self) -> Vec<FileDiff> {
        match self {
            Self::Patch(files) => files.clone(),
            Self::Commit(changes) => changes.iter().map(|change| change.diff.clone()).collect(),
        }
    }

    fn onto(&self, git: &git2::Repository, draft: &Draft) -> Result<Draft> {
        let mut tried = draft.clone();
        match self {
            Self::Patch(files) => files.iter().try_for_each(|file| tried.patch(git, file))?,
            Self::Commit(changes) => changes.iter().try_for_each(|change| carry::apply(git, &mut tried, change))?,
        }
        if tried.hunk_count() == draft.hunk_count() {
            return Err(Error::Invalid("it changes no line of the snapshot's source".to_owned()));
        }
        Ok(tried)
    }
}

impl Repository {
    /// Each fix comes with whether to apply it. One that is not to be applied is only located.
    pub fn fixed_tree(&self, snapshot: &str, scope: &Scope, fixes: &[(Fix, bool)]) -> Result<FixedTree> {
        let repository = self.scratch()?;
        let (commit, repairs, draft) = repository.with(|git| {
            let blank = Draft::new(resolve(git, snapshot)?.tree_id());
            let (mut repairs, mut halves) = (Vec::new(), Vec::new());
            for &(fix, _) in fixes {
                let half = Half::of(git, blank.base, scope, fix, Role::Source);
                let diffs = half.as_ref().map(Half::diffs).unwrap_or_default();
                let (diff, fingerprint) = (diff::render(&diffs), diff::fingerprint(&diffs));
                repairs.push(Repair {
                    fault: half.as_ref().err().map(Error::to_string),
                    diff,
                    fingerprint,
                    ..Repair::default()
                });
                halves.push(half.ok());
            }
            let wanted = halves.iter().zip(fixes).map(|(half, fix)| half.as_ref().filter(|_| fix.1));
            let (draft, made) = apply_all(git, &blank, &wanted.collect::<Vec<_>>(), &mut repairs);
            let located = draft.located();
            for ((repair, half), made) in repairs.iter_mut().zip(&halves).zip(made) {
                repair.is_applied = made.is_some();
                repair.hunks = match made {
                    Some(range) => located[range].to_vec(),
                    None => {
                        let alone = half.as_ref().and_then(|half| half.onto(git, &blank).ok());
                        let hunks = alone.iter().flat_map(Draft::located);
                        hunks
                            .map(|hunk| LocatedHunk {
                                fixed: hunk.buggy.as_ref().and_then(|it| forward(&draft, it)),
                                ..hunk
                            })
                            .collect()
                    }
                };
            }
            Ok((draft.commit(git)?.to_string(), repairs, draft))
        })?;
        Ok(FixedTree { repository, commit, repairs, draft })
    }

    /// `None` where a fix comes with no test.
    pub fn hidden_tests(&self, snapshot: &str, scope: &Scope, tests: Tests) -> Result<Option<HiddenTests>> {
        let half = match tests {
            Tests::Patch(patch) => Half::Patch(diff::parse(patch)?),
            Tests::Of(fix) => {
                self.with(|git| Half::of(git, resolve(git, snapshot)?.tree_id(), scope, fix, Role::Test))?
            }
        };
        let diffs = half.diffs();
        let files = diffs.iter().filter_map(|file| file.new.clone()).collect();
        Ok(diff::fingerprint(&diffs).map(|fingerprint| HiddenTests { fingerprint, files, half }))
    }
}

/// Returns the draft, and each applied fix's hunks in it. A fix may build on a later one, so failures are tried again.
fn apply_all(
    git: &git2::Repository,
    blank: &Draft,
    halves: &[Option<&Half>],
    repairs: &mut [Repair],
) -> (Draft, Vec<Option<Range<usize>>>) {
    let (mut draft, mut made) = (blank.clone(), vec![None; halves.len()]);
    let mut by_fingerprint: HashMap<Option<String>, Range<usize>> = HashMap::new();
    loop {
        let before = draft.hunk_count();
        for ((half, repair), made) in halves.iter().zip(&mut *repairs).zip(&mut made) {
            let Some(half) = half.filter(|_| made.is_none()) else { continue };
            if !by_fingerprint.contains_key(&repair.fingerprint) {
                match half.onto(git, &draft) {
                    Ok(tried) => {
                        by_fingerprint.insert(repair.fingerprint.clone(), draft.hunk_count()..tried.hunk_count());
                        draft = tried;
                    }
                    Err(error) => repair.fault = Some(error.to_string()),
                }
            }
            *made = by_fingerprint.get(&repair.fingerprint).cloned();
            repair.fault.take_if(|_| made.is_some());
        }
        if draft.hunk_count() == before {
            return (draft, made);
        }
    }
}

/// Where lines of the snapshot are in the draft.
fn forward(draft: &Draft, lines: &Stretch) -> Option<Stretch> {
    let path = draft.path_of(&lines.file)?;
    let Some(Some(file)) = draft.files.get(path) else { return Some(lines.clone()) };
    let mut kept = (1..).zip(&file.lines).filter(|(_, line)| line.was.0 <= lines.end && lines.start <= line.was.1);
    let (start, _) = kept.next()?;
    Some(Stretch { file: path.to_owned(), start, end: kept.last().map_or(start, |(end, _)| end) })
}

impl FixedTree {
    /// The path here of one of the snapshot's files, unless a fix removes it.
    pub fn path_of<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        self.draft.path_of(path)
    }

    /// The snapshot's files that are not here.
    pub fn removed(&self) -> impl Iterator<Item = &str> {
        self.draft.files.iter().filter(|(_, file)| file.is_none()).map(|(path, _)| path.as_str())
    }

    /// Where lines of this tree are in the snapshot. `None` in a file that a fix adds.
    pub fn in_snapshot(&self, lines: &Stretch) -> Option<Stretch> {
        let Some(Some(file)) = self.draft.files.get(&lines.file) else { return Some(lines.clone()) };
        let was = |line: u32| {
            file.lines.get((line as usize).min(file.lines.len()).wrapping_sub(1)).map_or((0, 0), |it| it.was)
        };
        Some(Stretch { file: file.origin.clone()?, start: was(lines.start).0, end: was(lines.end).1 })
    }

    /// `commit`, which is the snapshot or this tree, with the tests laid over it. A commit's are taken as whole files.
    pub fn with_tests(&self, commit: &str, tests: &HiddenTests) -> Result<Snapshot> {
        let tested = self.repository.with(|git| {
            let mut draft = Draft::new(resolve(git, commit)?.tree_id());
            match &tests.half {
                Half::Patch(files) => files.iter().try_for_each(|file| draft.patch(git, file))?,
                Half::Commit(changes) => {
                    for change in changes.iter().filter(|change| !change.diff.is_binary) {
                        change.diff.new.iter().for_each(|path| draft.put(path, &change.after));
                    }
                }
            }
            draft.commit(git)
        })?;
        self.repository.snapshot(&tested.to_string())
    }
}
