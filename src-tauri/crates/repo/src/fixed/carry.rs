//! Carrying a later commit's change back onto the snapshot.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use git2::{MergeFileInput, Oid};
use regex::Regex;

use super::diff::{self, FileDiff};
use super::draft::Draft;
use super::locate::{Found, Splice, locate};
use crate::change::Contents;
use crate::error::{Error, Result};
use crate::lines::{self, Whitespace};
use crate::repository::{first_parent, resolve};
use crate::scope::{Language, Role, Scope};
use crate::{comments, functions, trees};

/// What a commit does to one file, under the file's path in the snapshot.
#[derive(Debug)]
pub(super) struct Carried {
    pub diff: FileDiff,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// The commit's changes to the files of one role.
pub(super) fn changes(
    git: &git2::Repository,
    snapshot: Oid,
    commit: &str,
    scope: &Scope,
    role: Role,
) -> Result<Vec<Carried>> {
    let commit = resolve(git, commit)?;
    let parent = first_parent(git, &commit)?.map_or(snapshot, |parent| parent.tree_id());
    let moves = trees::changed_code(git, Some(snapshot), parent)?.into_iter();
    let origins: HashMap<String, String> = moves.filter_map(|delta| Some((delta.new?.path, delta.old?.path))).collect();
    let mut carried = Vec::new();
    for delta in trees::changed_by(git, &commit)? {
        let [then, new] = [&delta.old, &delta.new].map(|side| side.as_ref().map(|entry| entry.path.clone()));
        let old = then.as_ref().map(|then| origins.get(then).unwrap_or(then).clone());
        let new = if new == then { old.clone() } else { new };
        if !old.iter().chain(&new).any(|path| scope.role(path) == role) {
            continue;
        }
        let contents = Contents::read(git, &delta).ok();
        let (before, after) =
            contents.as_ref().map_or_else(Default::default, |it| (it.before().to_vec(), it.after().to_vec()));
        let hunks = diff::between(&before, &after)?;
        carried.push(Carried {
            diff: FileDiff { old, new, is_executable: None, is_binary: contents.is_none(), hunks },
            before,
            after,
        });
    }
    Ok(carried)
}

/// Merges as a cherry-pick does. Where later work beside the change makes that a conflict, its hunks may still be found.
pub(super) fn apply(git: &git2::Repository, draft: &mut Draft, change: &Carried) -> Result<()> {
    let (mut diff, path) = (change.diff.clone(), change.diff.path());
    if let Some(moved) = diff.old.as_deref().and_then(|old| draft.path_of(old)).map(str::to_owned) {
        diff.new = if diff.new == diff.old { Some(moved.clone()) } else { diff.new };
        diff.old = Some(moved);
    }
    let file = draft.open(git, &diff)?;
    let ours = file.content();
    let found = match merge(&change.before, &ours, &change.after)? {
        Some(merged) => {
            let new: Vec<&[u8]> = merged.split_inclusive(|&byte| byte == b'\n').collect();
            let found = |hunk: &lines::Hunk| {
                let splice =
                    Splice { old: hunk.before(), new: new[hunk.after()].iter().map(|line| line.to_vec()).collect() };
                Found { splices: vec![splice], claim: None }
            };
            lines::hunks(&ours, &merged, Whitespace::Counts)?.iter().map(found).collect()
        }
        None => {
            let conflict = |_| Error::Invalid(format!("it changes lines of {path} that differ in the snapshot"));
            let found = locate(&file.texts(), &diff.hunks).map_err(conflict)?;
            found.into_iter().map(|found| Found { claim: None, ..found }).collect()
        }
    };
    draft.change(&diff, file, found)?;
    let Some(result) = diff.new.as_ref().map(|new| draft.read(git, new)).transpose()?.flatten() else { return Ok(()) };
    let result = result.content();
    if functions::is_broken(path, &result)
        && !functions::is_broken(path, &ours)
        && !functions::is_broken(path, &change.after)
    {
        return Err(Error::Invalid(format!("it would leave {path} with a syntax error")));
    }
    match later_name(path, &ours, &result, &change.before) {
        Some(name) => Err(Error::Invalid(format!("it uses `{name}`, which {path} got only after the snapshot"))),
        None => Ok(()),
    }
}

fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Option<Vec<u8>>> {
    let [mut first, mut second, mut third] = [(); 3].map(|()| MergeFileInput::new());
    let merged = git2::merge_file(first.content(base), second.content(ours), third.content(theirs), None)?;
    // An empty result has no buffer to read.
    Ok(merged
        .is_automergeable()
        .then(|| if theirs.is_empty() && base == ours { Vec::new() } else { merged.content().to_vec() }))
}

/// A name that the change brings into the file, and that only a commit in between defines or imports there.
fn later_name(path: &str, ours: &[u8], result: &[u8], parent: &[u8]) -> Option<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[A-Za-z_]\w*").expect("the pattern is valid"));
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#).expect("the pattern is valid"));
    static BINDING: LazyLock<Regex> = LazyLock::new(|| {
        let declared =
            r"\b(?:def|class|function|fn|func|struct|enum|interface|const|let|var|as|for)\s+(?:mut\s+)?(\w+)";
        let assigned = r"^\s*(?:self\.|this\.)?(\w+)\s*(?::[^=\n]*)?=[^=]";
        let imported = r"\b(?:import|use)\s+(?:type\s+)?(\([^)]*\)|\{[^}]*\}|[^\n]*)";
        Regex::new(&format!("(?m){declared}|{assigned}|{imported}")).expect("the pattern is valid")
    });
    let language = Language::of(path)?;
    let [ours, result, parent] =
        [ours, result, parent].map(|text| STRING.replace_all(&comments::strip(text, language), "\"\"").into_owned());
    let words = |text: &str| WORD.find_iter(text).map(|word| word.as_str().to_owned()).collect::<BTreeSet<_>>();
    let bound = |text: &str| -> BTreeSet<String> {
        BINDING
            .captures_iter(text)
            .filter_map(|found| found.iter().skip(1).flatten().next())
            .flat_map(|names| words(names.as_str()))
            .collect()
    };
    let unknown = &(&words(&result) - &words(&ours)) - &bound(&result);
    unknown.intersection(&bound(&parent)).next().cloned()
}
