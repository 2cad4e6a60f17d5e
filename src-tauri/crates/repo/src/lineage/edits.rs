//! What a fix does to the code of its source files, apart from comments and layout.

use git2::Oid;

use super::Lineage;
use crate::change::Contents;
use crate::comments;
use crate::error::Result;
use crate::lines::{self, Hunk, Whitespace};
use crate::repository::first_parent;
use crate::scope::{Language, Role};
use crate::trees::{self, Delta, Entry};

/// A source file that exists before a fix, with both sides' code free of comments.
pub(super) struct Edit {
    pub old_tree: Oid,
    pub old: Entry,
    pub new_tree: Oid,
    pub new: Option<Entry>,
    pub language: Language,
    pub before: String,
    pub after: String,
}

impl Edit {
    /// The hunks that do more than add, remove or wrap white space.
    pub fn hunks(&self, whitespace: Whitespace) -> Result<Vec<Hunk>> {
        let (before, after): (Vec<&str>, Vec<&str>) = (self.before.lines().collect(), self.after.lines().collect());
        let essence = |lines: &[&str]| -> String {
            let code = lines.iter().filter(|line| !line.trim().is_empty());
            match whitespace {
                Whitespace::Ignored => code.flat_map(|line| line.split_whitespace()).collect(),
                Whitespace::Counts => code.map(|line| line.trim_end()).collect(),
            }
        };
        let mut hunks = lines::hunks(self.before.as_bytes(), self.after.as_bytes(), whitespace)?;
        hunks.retain(|hunk| essence(&before[hunk.before()]) != essence(&after[hunk.after()]));
        Ok(hunks)
    }
}

impl Lineage {
    /// Files that cannot be read are left out; the commit's [`crate::Change`] gives the reasons.
    pub(super) fn edits(&self, git: &git2::Repository, fix: &str, only: Option<&str>) -> Result<Vec<Edit>> {
        let fix = self.window_commit(git, fix)?;
        let Some(old_tree) = first_parent(git, &fix)?.map(|parent| parent.tree_id()) else { return Ok(Vec::new()) };
        let new_tree = fix.tree_id();
        let is_wanted =
            |old: &Entry| self.scope.role(&old.path) == Role::Source && only.is_none_or(|it| it == old.path);
        let edit = |delta: Delta| {
            let old = delta.old.clone().filter(is_wanted)?;
            let language = Language::of(&old.path)?;
            let contents = Contents::read(git, &delta).ok()?;
            let (before, after) =
                (comments::strip(contents.before(), language), comments::strip(contents.after(), language));
            Some(Edit { old_tree, old, new_tree, new: delta.new, language, before, after })
        };
        Ok(trees::changed_code(git, Some(old_tree), new_tree)?.into_iter().filter_map(edit).collect())
    }
}
