//! Where the model's two files come from, and which model they are.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use probe_model::Job;

use super::download::{STEP, download};
use super::encoder::Encoder;
use super::{Location, sha256};
use crate::Error;

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";

struct Pinned {
    name: &'static str,
    size: usize,
    sha256: &'static str,
}

/// The tokenizer and the network, which keep this order throughout.
const FILES: [Pinned; 2] = [
    Pinned {
        name: "tokenizer.json",
        size: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    Pinned {
        name: "onnx/model.onnx",
        size: 90_387_606,
        sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    },
];

pub(super) struct Source {
    folder: PathBuf,
    paths: [PathBuf; 2],
    /// A digest of both files' contents.
    identity: String,
    origin: Origin,
}

enum Origin {
    Hub(String),
    /// `note` is the file that remembers the identity of the user's files as they are now.
    User {
        note: PathBuf,
    },
}

impl Source {
    /// Reads the model only if it is the user's and has changed since it was last seen.
    pub fn find(location: &Location) -> Result<Self, Error> {
        let Some(folder) = location.model_folder.clone() else {
            let folder = location.cache.join("models").join(REPOSITORY);
            let (paths, hub) = (FILES.map(|file| folder.join(file.name)), location.hub.trim_end_matches('/'));
            return Ok(Self { folder, paths, identity: pinned_identity(), origin: Origin::Hub(hub.to_owned()) });
        };
        let unusable = |cause| Error::Model { folder: folder.clone(), cause };
        let paths = locate(&folder).map_err(unusable)?;
        let stamp = stamp(&paths).map_err(|error| unusable(error.to_string()))?;
        let note = location.cache.join("models").join("seen").join(sha256(stamp));
        let is_digest = |text: &String| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let identity = match fs::read_to_string(&note).ok().filter(is_digest) {
            Some(identity) => identity,
            None => {
                let identity = identity(read(&paths).map_err(unusable)?.map(sha256));
                // Without the note, the files are only hashed again next time.
                write_whole(&note, identity.as_bytes()).ok();
                identity
            }
        };
        Ok(Self { folder, paths, identity, origin: Origin::User { note } })
    }

    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn load(&self, job: &Job) -> Result<Encoder, Error> {
        let [tokenizer, network] = match &self.origin {
            Origin::Hub(hub) => self.fetch(hub, job)?,
            Origin::User { note } => {
                let files = read(&self.paths).map_err(|cause| self.unusable(cause))?;
                if identity(files.each_ref().map(sha256)) != self.identity {
                    fs::remove_file(note).ok();
                    return Err(self.unusable("its files changed while they were in use; try again".to_owned()));
                }
                files
            }
        };
        Encoder::new(&tokenizer, network).map_err(|cause| self.unusable(cause))
    }

    pub fn unusable(&self, cause: String) -> Error {
        Error::Model { folder: self.folder.clone(), cause }
    }

    pub fn warning(&self) -> Option<String> {
        (self.identity != pinned_identity()).then(|| {
            let folder = self.folder.display();
            format!("the files in {folder} are not those of {REPOSITORY}, so the paper's thresholds may not suit them")
        })
    }

    /// Downloads each file that is missing or damaged.
    fn fetch(&self, hub: &str, job: &Job) -> Result<[Vec<u8>; 2], Error> {
        let mut files = self.paths.each_ref().map(|path| fs::read(path).unwrap_or_default());
        let wanted: Vec<usize> = (0..FILES.len()).filter(|&at| sha256(&files[at]) != FILES[at].sha256).collect();
        if !wanted.is_empty() {
            job.describe("Downloading the embedding model");
            job.start(wanted.iter().map(|&at| FILES[at].size / STEP).sum());
        }
        for at in wanted {
            let Pinned { name, size, sha256: expected } = FILES[at];
            let url = format!("{hub}/{REPOSITORY}/resolve/main/{name}");
            files[at] = download(&url, size, job)?;
            if sha256(&files[at]) != expected {
                let cause = format!("what arrived is not the expected file of {size} bytes with SHA-256 {expected}");
                return Err(Error::Download { url, cause });
            }
            // A cache that cannot be written costs another download, and the embeddings' warning tells of it.
            write_whole(&self.paths[at], &files[at]).ok();
        }
        Ok(files)
    }
}

fn identity(digests: [String; 2]) -> String {
    sha256(digests.concat())
}

fn pinned_identity() -> String {
    identity(FILES.map(|file| file.sha256.to_owned()))
}

/// Takes a copy of the repository, the two files side by side, or the repository's folder in Hugging Face's cache.
fn locate(folder: &Path) -> Result<[PathBuf; 2], String> {
    if !folder.is_dir() {
        return Err(if folder.exists() { "it is a file, not a folder" } else { "there is no such folder" }.to_owned());
    }
    let revision = fs::read_to_string(folder.join("refs/main")).ok().or_else(|| {
        let snapshots: Vec<_> = folder.join("snapshots").read_dir().ok()?.flatten().collect();
        (snapshots.len() == 1).then(|| snapshots[0].file_name().to_string_lossy().into_owned())
    });
    let folder = revision.map_or_else(|| folder.to_owned(), |revision| folder.join("snapshots").join(revision.trim()));
    let find = |name: &str| {
        let places = [folder.join(name), folder.join("onnx").join(name)];
        places.into_iter().find(|path| path.is_file()).ok_or_else(|| format!("it has no {name}"))
    };
    Ok([find("tokenizer.json")?, find("model.onnx")?])
}

fn read(paths: &[PathBuf; 2]) -> Result<[Vec<u8>; 2], String> {
    let read = |path: &PathBuf| fs::read(path).map_err(|error| format!("{} cannot be read: {error}", path.display()));
    Ok([read(&paths[0])?, read(&paths[1])?])
}

/// What changes whenever a file does.
fn stamp(paths: &[PathBuf]) -> io::Result<String> {
    let mut stamp = String::new();
    for path in paths {
        let metadata = path.metadata()?;
        stamp += &format!("{:?} {} {:?}\n", path.canonicalize()?, metadata.len(), metadata.modified()?);
        // A copy can keep the old time of modification, but not this one.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            stamp += &format!("{} {}\n", metadata.ctime(), metadata.ctime_nsec());
        }
    }
    Ok(stamp)
}

/// Another process sees the whole file or none.
fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
