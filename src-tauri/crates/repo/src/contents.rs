//! All that a snapshot's tree holds, byte for byte.

use crate::Snapshot;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<'c> {
    Folder,
    File {
        bytes: &'c [u8],
        is_executable: bool,
    },
    Link {
        target: &'c [u8],
    },
    Submodule,
    /// The clone lacks the object.
    Missing,
}

impl Snapshot {
    /// Shows `visit` each entry in git's order, a folder before what it holds, and enters the folders for which it
    /// answers `true`. A path is a list of names as git stores them, which a crafted tree can make `..` or `a/b`.
    pub fn walk<E: From<Error>>(
        &self,
        mut visit: impl FnMut(&[Vec<u8>], Content) -> std::result::Result<bool, E>,
    ) -> std::result::Result<(), E> {
        self.repository.with(|git| {
            let mut pending = vec![(Vec::new(), self.tree, FOLDER)];
            while let Some((path, id, mode)) = pending.pop() {
                let object = if mode == SUBMODULE { None } else { present(git.find_object(id, None))? };
                let content = match (mode, object.as_ref().and_then(git2::Object::as_blob)) {
                    (SUBMODULE, _) => Content::Submodule,
                    (FOLDER, None) if object.is_some() => Content::Folder,
                    (FOLDER, _) | (_, None) => Content::Missing,
                    (LINK, Some(blob)) => Content::Link { target: blob.content() },
                    (_, Some(blob)) => Content::File { bytes: blob.content(), is_executable: mode & 0o100 != 0 },
                };
                match if path.is_empty() { Ok(true) } else { visit(&path, content) } {
                    Ok(true) if mode == FOLDER => {}
                    Ok(_) => continue,
                    Err(error) => return Ok(Err(error)),
                }
                for entry in object.iter().filter_map(git2::Object::as_tree).flat_map(|tree| tree.iter().rev()) {
                    let path = path.iter().cloned().chain([entry.name_bytes().to_vec()]).collect();
                    pending.push((path, entry.id(), entry.filemode()));
                }
            }
            Ok(Ok(()))
        })?
    }
}

const FOLDER: i32 = 0o040000;
const LINK: i32 = 0o120000;
const SUBMODULE: i32 = 0o160000;

fn present<T>(found: std::result::Result<T, git2::Error>) -> Result<Option<T>> {
    match found {
        Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(None),
        found => Ok(Some(found?)),
    }
}
