use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, PoisonError};

use git2::{ErrorCode, Oid};
use tempfile::TempDir;

use crate::error::{Error, Result};

/// Larger files are neither diffed nor searched.
pub(crate) const MAX_FILE_BYTES: usize = 4 << 20;

/// A repository on disk. It can be shared between threads, and is cheap to clone.
#[derive(Clone)]
pub struct Repository(Arc<Pool>);

/// A libgit2 handle serves one thread at a time, so each call borrows its own.
struct Pool {
    git_dir: PathBuf,
    idle: Mutex<Vec<git2::Repository>>,
    /// The folder of a scratch repository, which goes with its last handle.
    _folder: Option<TempDir>,
}

impl Repository {
    /// Opens a checkout or a bare repository. A folder inside a checkout is not one.
    pub fn open(path: &Path) -> Result<Repository> {
        // Like git, rely on zlib's checksum, and spare hashing every object again on each read.
        static TUNE: Once = Once::new();
        TUNE.call_once(|| git2::opts::strict_hash_verification(false));

        let git = git2::Repository::open(path).map_err(|error| {
            let reason = match error.code() {
                _ if !path.exists() => "there is no such folder",
                ErrorCode::NotFound => "it is neither the top folder of a checkout nor a bare repository",
                _ => error.message(),
            };
            Error::NotARepository { path: path.to_owned(), reason: reason.to_owned() }
        })?;
        Ok(Self::around(git, None))
    }

    pub(crate) fn around(git: git2::Repository, folder: Option<TempDir>) -> Repository {
        Repository(Arc::new(Pool { git_dir: git.path().to_owned(), idle: Mutex::new(vec![git]), _folder: folder }))
    }

    /// The branch that HEAD is on, if any.
    pub fn default_branch(&self) -> Result<Option<String>> {
        self.with(|git| Ok(git.head().ok().filter(|head| head.is_branch()).map(|head| lossy(head.shorthand_bytes()))))
    }

    /// The full id of a commit, a tag or a branch.
    pub fn commit_id(&self, revision: &str) -> Result<String> {
        self.with(|git| Ok(resolve(git, revision)?.id().to_string()))
    }

    /// `OWNER/NAME`, if the remote `origin` is on github.com.
    pub fn github_name(&self) -> Result<Option<String>> {
        self.with(|git| {
            Ok(git.find_remote("origin").ok().and_then(|origin| crate::github::name_in(&lossy(origin.url_bytes()))))
        })
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(&git2::Repository) -> Result<T>) -> Result<T> {
        let idle = || self.0.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let git = spare.map_or_else(|| git2::Repository::open(&self.0.git_dir), Ok)?;
        let result = work(&git);
        idle().push(git);
        result
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Repository").field(&self.0.git_dir).finish()
    }
}

pub(crate) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(crate) fn resolve<'r>(git: &'r git2::Repository, revision: &str) -> Result<git2::Commit<'r>> {
    let commit = git.revparse_single(revision).and_then(|object| object.peel_to_commit());
    commit.map_err(|_| Error::UnknownRevision(revision.to_owned()))
}

pub(crate) fn read_commit(git: &git2::Repository, id: Oid) -> Result<git2::Commit<'_>> {
    git.find_commit(id).map_err(|error| Error::reading("a commit", id, error))
}

pub(crate) fn first_parent<'r>(git: &'r git2::Repository, commit: &git2::Commit) -> Result<Option<git2::Commit<'r>>> {
    commit.parent_ids().next().map(|id| read_commit(git, id)).transpose()
}

pub(crate) fn read_blob<'r>(git: &'r git2::Repository, id: Oid, path: &str) -> Result<git2::Blob<'r>> {
    git.find_blob(id).map_err(|error| Error::reading(&format!("the content of {path}"), id, error))
}

/// The content of a text file, or `None` for a binary one. A huge file is refused before it is unpacked.
pub(crate) fn read_text<'r>(git: &'r git2::Repository, id: Oid, path: &str) -> Result<Option<git2::Blob<'r>>> {
    let header = git.odb()?.read_header(id);
    let (bytes, _) = header.map_err(|error| Error::reading(&format!("the content of {path}"), id, error))?;
    if bytes > MAX_FILE_BYTES {
        return Err(Error::TooLarge { path: path.to_owned(), bytes });
    }
    Ok(Some(read_blob(git, id, path)?).filter(|blob| !is_binary(blob.content())))
}

/// The test that git applies: a NUL among the first 8,000 bytes.
pub(crate) fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(8000)].contains(&0)
}

pub(crate) fn is_ancestor(git: &git2::Repository, ancestor: Oid, descendant: Oid) -> Result<bool> {
    Ok(ancestor == descendant || git.graph_descendant_of(descendant, ancestor)?)
}
