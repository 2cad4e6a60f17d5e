use crate::Repository;
use crate::error::{Error, Result};
use crate::lines::{self, Hunk, Whitespace};
use crate::repository::{read_text, resolve};
use crate::scope::{Role, Scope};
use crate::trees::{self, Delta, Entry, Kind};

/// What a commit changes against its first parent, in order of path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub files: Vec<FileChange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// `None` for an added file.
    pub old_path: Option<String>,
    /// `None` for a removed file.
    pub new_path: Option<String>,
    pub role: Role,
    /// Why the file has no hunks: it is binary, a submodule, a link, huge or missing.
    pub skipped: Option<String>,
    pub hunks: Vec<Hunk>,
}

impl FileChange {
    /// The new path, or the old one of a removed file.
    pub fn path(&self) -> &str {
        self.new_path.as_deref().or(self.old_path.as_deref()).unwrap_or_default()
    }

    /// Removed plus added lines.
    pub fn changed_lines(&self) -> u64 {
        self.hunks.iter().map(|hunk| u64::from(hunk.old_lines) + u64::from(hunk.new_lines)).sum()
    }
}

impl Repository {
    /// Pass [`crate::Lineage::scope`] for the roles to follow source files that move during the window.
    pub fn change(&self, commit: &str, scope: &Scope) -> Result<Change> {
        self.with(|git| {
            let deltas = trees::changed_by(git, &resolve(git, commit)?)?;
            Ok(Change { files: deltas.into_iter().map(|delta| describe(git, delta, scope)).collect::<Result<_>>()? })
        })
    }
}

fn describe(git: &git2::Repository, delta: Delta, scope: &Scope) -> Result<FileChange> {
    let role = delta.sides().map(|entry| scope.role(&entry.path)).min().unwrap_or(Role::Other);
    let (hunks, skipped) = match Contents::read(git, &delta) {
        Ok(contents) => (lines::hunks(contents.before(), contents.after(), Whitespace::Counts)?, None),
        Err(reason) => (Vec::new(), Some(reason)),
    };
    let path = |side: Option<Entry>| side.map(|entry| entry.path);
    Ok(FileChange { old_path: path(delta.old), new_path: path(delta.new), role, skipped, hunks })
}

/// Both sides of a changed text file. An absent side is empty.
pub(crate) struct Contents<'r>([Option<git2::Blob<'r>>; 2]);

impl<'r> Contents<'r> {
    /// Fails with the reason for skipping the file.
    pub fn read(git: &'r git2::Repository, delta: &Delta) -> std::result::Result<Self, String> {
        let read = |side: &Option<Entry>| side.as_ref().map(|entry| text_or_reason(git, entry)).transpose();
        Ok(Contents([read(&delta.old)?, read(&delta.new)?]))
    }

    pub fn before(&self) -> &[u8] {
        self.0[0].as_ref().map_or(&[], |blob| blob.content())
    }

    pub fn after(&self) -> &[u8] {
        self.0[1].as_ref().map_or(&[], |blob| blob.content())
    }
}

pub(crate) fn text_or_reason<'r>(
    git: &'r git2::Repository,
    entry: &Entry,
) -> std::result::Result<git2::Blob<'r>, String> {
    match entry.kind {
        Kind::Submodule => Err("submodule".to_owned()),
        Kind::Link => Err("symbolic link".to_owned()),
        Kind::Folder => Err("folder".to_owned()),
        Kind::File => match read_text(git, entry.id, &entry.path) {
            Ok(blob) => blob.ok_or_else(|| "binary".to_owned()),
            Err(Error::TooLarge { bytes, .. }) => Err(format!("huge ({bytes} bytes)")),
            Err(Error::MissingObject { id, .. }) => Err(format!("missing from the repository (object {id})")),
            Err(error) => Err(format!("unreadable ({error})")),
        },
    }
}
