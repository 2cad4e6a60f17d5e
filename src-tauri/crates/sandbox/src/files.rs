//! Moving files in and out.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::pin::pin;
use std::time::{Duration, SystemTime};

use bollard::errors::Error as ClientError;
use bollard::query_parameters::{DownloadFromContainerOptions, UploadToContainerOptions};
use futures_util::StreamExt;
use probe_model::Job;
use tar::{Archive, Builder, EntryType, Header};

use crate::error::{failed_to, is_missing};
use crate::{Command, Container, Ending, Error};

/// Prints the user's ids, and succeeds if folder `$1` is there for that user to write in.
const PREPARE: &str = r#"id -u && id -g && mkdir -p "$1" && [ -w "$1" ] && [ -x "$1" ]"#;
const TRANSFER_TIME: Duration = Duration::from_secs(1800);
/// Room for a tar's headers, long names included.
const TAR_OVERHEAD: usize = 64 << 10;
const MOST_LINKS: usize = 8;

#[derive(Clone, Copy)]
struct User {
    uid: u64,
    gid: u64,
}

impl Container {
    /// Unpacks a tar into `folder`, which is made if need be. Whatever the tar says, the user that commands run as
    /// owns the files and can read and write them: without capabilities, not even root could otherwise.
    pub fn upload(&self, folder: &str, tar: &[u8]) -> Result<(), Error> {
        let folder = self.absolute(folder);
        let user = self.prepare(&folder)?;
        self.unpack(&folder, handed_to(user, tar))
    }

    /// Makes or replaces a file, and the folders above it.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = self.absolute(path);
        let (folder, name) = path.rsplit_once('/').unwrap_or_default();
        if ["", ".", ".."].contains(&name) {
            return Err(Error::Invalid(format!("{path} is not the path of a file")));
        }
        let folder = format!("{folder}/");
        let user = self.prepare(&folder)?;
        self.unpack(&folder, tar_of_one(header(user, EntryType::Regular, 0o644), name, bytes))
    }

    /// A file's bytes, or `None` if it is not there. It also works after the container was killed.
    pub fn read(&self, path: &str, most_bytes: usize) -> Result<Option<Vec<u8>>, Error> {
        let unreadable = |error: io::Error| Error::Engine { action: "send a file", cause: error.to_string() };
        let mut target = self.absolute(path);
        for _ in 0..=MOST_LINKS {
            let Some(tar) = self.download(&target, most_bytes.saturating_add(TAR_OVERHEAD))? else { return Ok(None) };
            let mut archive = Archive::new(tar.as_slice());
            let Some(entry) = archive.entries().map_err(unreadable)?.next() else { break };
            let mut entry = entry.map_err(unreadable)?;
            match entry.header().entry_type() {
                EntryType::Regular if entry.size() > most_bytes as u64 => {
                    return Err(Error::TooLarge { path: path.to_owned(), most_bytes });
                }
                EntryType::Regular => {
                    let mut bytes = vec![0; entry.size() as usize];
                    entry.read_exact(&mut bytes).map_err(unreadable)?;
                    return Ok(Some(bytes));
                }
                EntryType::Symlink => {
                    let link = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
                    target = joined(target.rsplit_once('/').unwrap_or_default().0, &link);
                }
                _ => break,
            }
        }
        Err(Error::Invalid(format!("{path} in the container is not a regular file")))
    }

    fn absolute(&self, path: &str) -> String {
        joined(&self.folder, path)
    }

    /// Makes `folder` writable for the user that commands run as, and tells who that is.
    fn prepare(&self, folder: &str) -> Result<User, Error> {
        let mut command = Command::shell(PREPARE, Duration::from_secs(120));
        command.words.extend(["sh".to_owned(), folder.to_owned()]);
        let output = self.run(&command, &Job::default())?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut ids = printed.lines().map(str::parse);
        let (Some(Ok(uid)), Some(Ok(gid))) = (ids.next(), ids.next()) else {
            let cause = format!("{:?}: {}", output.ending, String::from_utf8_lossy(&output.stderr).trim());
            return Err(Error::Engine { action: "tell which user runs commands", cause });
        };
        let user = User { uid, gid };
        let name = folder.trim_matches('/');
        if output.ending != Ending::Exited(0) && !name.is_empty() {
            // The engine has the rights that the user lacks.
            self.unpack("/", tar_of_one(header(user, EntryType::Directory, 0o755), name, &[]))?;
        }
        Ok(user)
    }

    fn unpack(&self, folder: &str, tar: io::Result<Vec<u8>>) -> Result<(), Error> {
        let tar = tar.map_err(|error| Error::Invalid(format!("the files for {folder} cannot be packed: {error}")))?;
        let options = UploadToContainerOptions {
            path: folder.to_owned(),
            no_overwrite_dir_non_dir: Some("true".into()),
            copy_uidgid: None,
        };
        let docker = self.engine.docker.clone().with_timeout(TRANSFER_TIME);
        let upload = docker.upload_to_container(&self.id, Some(options), bollard::body_full(tar.into()));
        self.engine.runtime.block_on(upload).map_err(failed_to("copy files into a container"))
    }

    /// The start of a tar of `path`.
    fn download(&self, path: &str, most_bytes: usize) -> Result<Option<Vec<u8>>, Error> {
        let options = DownloadFromContainerOptions { path: path.to_owned() };
        let download = async {
            let mut pieces = pin!(self.engine.docker.download_from_container(&self.id, Some(options)));
            let mut tar = Vec::new();
            while tar.len() < most_bytes
                && let Some(piece) = pieces.next().await
            {
                tar.extend_from_slice(&piece?);
            }
            Ok(tar)
        };
        let tar = self.engine.runtime.block_on(async { tokio::time::timeout(TRANSFER_TIME, download).await });
        match tar.unwrap_or(Err(ClientError::RequestTimeoutError)) {
            // A missing container gets the same answer as a missing file.
            Err(error) if is_missing(&error) => self.engine.state(&self.id)?.map(|_| None).ok_or(Error::Stopped),
            tar => tar.map(Some).map_err(failed_to("send a file")),
        }
    }
}

/// Joins as Linux does, whatever the host is.
fn joined(folder: &str, path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("{}/{path}", folder.trim_end_matches('/')) }
}

fn header(user: User, kind: EntryType, mode: u32) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_uid(user.uid);
    header.set_gid(user.gid);
    header.set_mode(mode & 0o777 | if kind.is_dir() { 0o700 } else { 0o600 });
    header.set_size(0);
    header.set_mtime(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
    header
}

fn tar_of_one(mut header: Header, path: &str, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut builder = Builder::new(Vec::new());
    header.set_size(bytes.len() as u64);
    builder.append_data(&mut header, path, bytes)?;
    builder.into_inner()
}

/// The same files, owned by `user`. Every folder gets an entry, since an engine would give an implied one to root.
fn handed_to(user: User, tar: &[u8]) -> io::Result<Vec<u8>> {
    let mut builder = Builder::new(Vec::with_capacity(tar.len()));
    let mut folders = HashSet::from([PathBuf::new()]);
    for entry in Archive::new(tar).entries()? {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        let path = inside(&entry.path()?)?;
        if kind.is_pax_global_extensions() || path.as_os_str().is_empty() {
            continue;
        }
        let parents: Vec<&Path> = path.ancestors().skip(1).take_while(|parent| !folders.contains(*parent)).collect();
        for parent in parents.into_iter().rev() {
            builder.append_data(&mut header(user, EntryType::Directory, 0o755), parent, io::empty())?;
            folders.insert(parent.to_owned());
        }
        let mut new = header(user, kind, entry.header().mode().unwrap_or(0o644));
        if let Ok(time) = entry.header().mtime() {
            new.set_mtime(time);
        }
        match kind {
            EntryType::Directory => {
                builder.append_data(&mut new, &path, io::empty())?;
                folders.insert(path);
            }
            EntryType::Regular => {
                new.set_size(entry.size());
                if entry.raw_file_position().saturating_add(entry.size()) > tar.len() as u64 {
                    return Err(io::Error::other(format!("the tar ends in the middle of {}", path.display())));
                }
                builder.append_data(&mut new, &path, &mut entry)?;
            }
            // A short target is kept to the letter, because git would see a tidied one as a change.
            EntryType::Symlink | EntryType::Link => {
                match new.set_link_name_literal(entry.link_name_bytes().unwrap_or_default()) {
                    Ok(()) => builder.append_data(&mut new, &path, io::empty())?,
                    Err(_) => builder.append_link(&mut new, &path, entry.link_name()?.unwrap_or_default())?,
                }
            }
            _ => return Err(io::Error::other(format!("{} is not a file, a folder or a link", path.display()))),
        }
    }
    builder.into_inner()
}

fn inside(path: &Path) -> io::Result<PathBuf> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let checked = parts.map(|part| match part {
        Component::Normal(name) => Ok(name),
        _ => Err(io::Error::other(format!("{} leads out of the folder", path.display()))),
    });
    checked.collect()
}
