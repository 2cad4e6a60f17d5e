//! A snapshot's tree as a tar, without history.

use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use probe_repo::{Content, Snapshot};
use tar::{Archive, Builder, Entry, EntryType, Header};

use crate::Error;

/// The start of 2000. Python's wheels and other zip files refuse times before 1980.
const TIME: u64 = 946_684_800;
const OWNER: u64 = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub tar: Vec<u8>,
    /// Paths whose content is not in the tar: objects that the clone lacks, submodules, and unsafe names.
    pub missing: Vec<String>,
}

/// The same snapshot always gives the same bytes. A link keeps its target, wherever that points.
pub fn archive(snapshot: &Snapshot) -> Result<Tree, Error> {
    let mut tar = Builder::new(Vec::new());
    let mut missing = Vec::new();
    snapshot.walk(|names, content| {
        let path = names.join(&b'/');
        let shown = || String::from_utf8_lossy(&path).into_owned();
        let is_packed = names.iter().all(|name| is_safe(name))
            && append(&mut tar, &to_path(&path), content)
                .map_err(|error| Error::Pack { path: shown(), reason: error.to_string() })?;
        if !is_packed || content == Content::Submodule {
            missing.push(shown());
        }
        Ok::<_, Error>(is_packed)
    })?;
    let tar = tar.into_inner().map_err(|error| Error::Pack { path: ".".to_owned(), reason: error.to_string() })?;
    Ok(Tree { tar, missing })
}

/// Tells whether there was something to append.
fn append(tar: &mut Builder<Vec<u8>>, path: &Path, content: Content) -> io::Result<bool> {
    let (kind, mode, bytes) = match content {
        Content::Folder | Content::Submodule => (EntryType::Directory, 0o755, &[][..]),
        Content::File { bytes, is_executable } => {
            (EntryType::Regular, if is_executable { 0o755 } else { 0o644 }, bytes)
        }
        Content::Link { target } if !target.is_empty() && !target.contains(&0) => (EntryType::Symlink, 0o777, &[][..]),
        Content::Link { .. } | Content::Missing => return Ok(false),
    };
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(bytes.len() as u64);
    header.set_mtime(TIME);
    header.set_uid(OWNER);
    header.set_gid(OWNER);
    match content {
        // A target that is too long for the header needs an entry of its own.
        Content::Link { target } if header.set_link_name_literal(target).is_err() => {
            tar.append_link(&mut header, path, to_path(target))?;
        }
        _ => tar.append_data(&mut header, path, bytes)?,
    }
    Ok(true)
}

/// Some file systems ignore case and trailing dots and spaces, and know `.git` as `git~1` too.
fn is_safe(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name).to_ascii_lowercase();
    let is_git = |part: &str| matches!(part.trim_end_matches(['.', ' ']), ".git" | "git~1");
    !name.is_empty() && name != "." && !name.contains('/') && !name.split('\\').any(|part| part == ".." || is_git(part))
}

#[cfg(unix)]
fn to_path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn to_path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// Creates `into` if need be. It follows no link below that folder, and replaces no file.
pub fn unpack(tree: &Tree, into: &Path) -> Result<(), Error> {
    let failed = |path: &Path, error: io::Error| Error::Unpack { path: path.to_owned(), reason: error.to_string() };
    fs::create_dir_all(into).map_err(|error| failed(into, error))?;
    let mut archive = Archive::new(tree.tar.as_slice());
    archive.set_overwrite(false);
    for entry in archive.entries().map_err(|error| failed(into, error))? {
        let mut entry = entry.map_err(|error| failed(into, error))?;
        let path = to_path(&entry.path_bytes());
        extract(&mut entry, &path, into).map_err(|error| failed(&into.join(&path), error))?;
    }
    Ok(())
}

fn extract(entry: &mut Entry<impl Read>, path: &Path, into: &Path) -> io::Result<()> {
    let kind = entry.header().entry_type();
    if !matches!(kind, EntryType::Directory | EntryType::Regular | EntryType::Symlink) {
        return Err(io::Error::other("it is not a file, a folder or a symbolic link"));
    }
    let mut place = into.to_owned();
    for part in path.components() {
        match part {
            Component::Normal(name) if is_safe(name.as_encoded_bytes()) => place.push(name),
            _ => return Err(io::Error::other("its path leaves the folder or names .git")),
        }
        if place.is_symlink() {
            return Err(io::Error::other(format!("{} is a symbolic link", place.display())));
        }
    }
    if place.exists() && !(kind.is_dir() && place.is_dir()) {
        return Err(io::Error::other("it exists already"));
    }
    entry.unpack_in(into).map(drop)
}
