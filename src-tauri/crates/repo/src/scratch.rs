//! Repositories of the workbench's own, which read another's objects and never write to it.

use std::path::Path;

use git2::RepositoryInitOptions;

use crate::Repository;
use crate::error::{Error, Result};
use crate::repository::resolve;

impl Repository {
    /// A temporary repository with all of this one's objects.
    pub(crate) fn scratch(&self) -> Result<Repository> {
        let folder = tempfile::tempdir().map_err(|error| cannot_write(&std::env::temp_dir(), &error))?;
        Ok(Self::around(self.borrower(folder.path(), true)?, Some(folder)))
    }

    /// Makes a folder that holds the files of `commit` a checkout of it, in which every commit can be read by its id.
    pub fn lend_history(&self, folder: &Path, commit: &str) -> Result<()> {
        let git = self.borrower(folder, false)?;
        let commit = resolve(&git, commit)?;
        git.set_head_detached(commit.id())?;
        git.tag_lightweight("snapshot", commit.as_object(), true)?;
        let mut index = git.index()?;
        index.read_tree(&commit.tree()?)?;
        Ok(index.write()?)
    }

    fn borrower(&self, folder: &Path, is_bare: bool) -> Result<git2::Repository> {
        let mut options = RepositoryInitOptions::new();
        let own = git2::Repository::init_opts(folder, options.bare(is_bare).external_template(false))?;
        let (objects, list) =
            (self.with(|git| Ok(git.commondir().join("objects")))?, own.path().join("objects/info/alternates"));
        std::fs::write(&list, format!("{}\n", objects.display())).map_err(|error| cannot_write(&list, &error))?;
        // The list is read when a repository is opened.
        Ok(git2::Repository::open(own.path())?)
    }
}

fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::Invalid(format!("cannot write {}: {error}", path.display()))
}
