use std::path::PathBuf;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Each message names its cause, and is fit to show to a person or a model.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} cannot be opened as a git repository: {reason}", path.display())]
    NotARepository { path: PathBuf, reason: String },
    #[error("the repository is a shallow clone, which lacks part of its history; run `git fetch --unshallow` in it")]
    Shallow,
    #[error("the repository lacks {what} (object {id}); it is a partial or damaged clone, so clone it again in full")]
    MissingObject { what: String, id: String },
    #[error("{path} is too large to read ({bytes} bytes)")]
    TooLarge { path: String, bytes: usize },
    #[error("the repository has no branch named {0:?}")]
    UnknownBranch(String),
    #[error("the repository's HEAD points to no commit; if it has any commits, name a branch")]
    NoHead,
    #[error("{0:?} names no single commit of the repository")]
    UnknownRevision(String),
    #[error("there is no commit on or before {0}")]
    NothingBefore(String),
    #[error("the window is empty: no commit follows the snapshot ({snapshot}) up to {until}")]
    EmptyWindow { snapshot: String, until: String },
    #[error("the window is reversed: its end ({until}) comes before the snapshot ({snapshot})")]
    ReversedWindow { snapshot: String, until: String },
    #[error("the snapshot ({snapshot}) is not an ancestor of the window's end ({until})")]
    NotAnAncestor { snapshot: String, until: String },
    #[error("commit {0} is not in the window")]
    OutsideWindow(String),
    /// A date, pattern, path or range that cannot be used.
    #[error("{0}")]
    Invalid(String),
    #[error("cannot clone the repository: {0}")]
    Clone(String),
    #[error("GitHub: {0}")]
    GitHub(String),
    #[error("cancelled")]
    Cancelled,
    #[error("git: {}", .0.message())]
    Git(git2::Error),
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::Git(error)
    }
}

impl Error {
    /// Explains the failure to read an object that another object refers to.
    pub(crate) fn reading(what: &str, id: git2::Oid, error: git2::Error) -> Self {
        match error.code() {
            git2::ErrorCode::NotFound => Self::MissingObject { what: what.to_owned(), id: id.to_string() },
            _ => Self::Git(error),
        }
    }
}
