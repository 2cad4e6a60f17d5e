//! A vector for each text: from memory, else from the [`Cache`], else from a [`Source`]'s [`Encoder`].

mod cache;
mod download;
mod encoder;
mod source;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use probe_model::Job;
use sha2::{Digest, Sha256};

use self::cache::Cache;
use self::encoder::Encoder;
use self::source::Source;
use crate::Error;

const DIMENSIONS: usize = 384;

/// Of length 1.
pub(crate) type Vector = [f32; DIMENSIONS];
/// The SHA-256 of a text.
type Key = [u8; 32];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The user's own copy of the model. With one, nothing is downloaded.
    pub model_folder: Option<PathBuf>,
    /// Such as `https://huggingface.co`.
    pub hub: String,
    /// The downloaded model and the embeddings are kept under this folder.
    pub cache: PathBuf,
}

pub(crate) struct Embeddings {
    location: Location,
    vectors: HashMap<Key, Box<Vector>>,
    opened: Option<Opened>,
}

struct Opened {
    source: Source,
    cache: Cache,
    encoder: Option<Encoder>,
}

impl Embeddings {
    pub fn new(location: Location) -> Self {
        Self { location, vectors: HashMap::new(), opened: None }
    }

    /// An empty text has no vector: the model would find any two of them alike.
    pub fn get(&self, text: &str) -> Result<Option<&Vector>, Error> {
        if text.is_empty() {
            return Ok(None);
        }
        self.vectors.get(&key(text)).map(|vector| Some(&**vector)).ok_or(Error::NotEmbedded)
    }

    pub fn add(&mut self, texts: impl Iterator<Item = String>, job: &Job) -> Result<(), Error> {
        let keyed = texts.filter(|text| !text.is_empty()).map(|text| (key(&text), text));
        let mut missing: BTreeMap<Key, String> = keyed.filter(|(key, _)| !self.vectors.contains_key(key)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let Opened { source, cache, encoder } = match &mut self.opened {
            Some(opened) => opened,
            unopened => {
                let source = Source::find(&self.location)?;
                let cache = Cache::open(&self.location.cache, source.identity());
                unopened.insert(Opened { source, cache, encoder: None })
            }
        };
        self.vectors.extend(cache.read(missing.keys()));
        missing.retain(|key, _| !self.vectors.contains_key(key));
        if missing.is_empty() {
            return Ok(());
        }
        if job.is_cancelled() {
            return Err(Error::Cancelled);
        }

        let encoder = match encoder {
            Some(encoder) => encoder,
            unloaded => unloaded.insert(source.load(job)?),
        };
        job.describe("Embedding");
        job.start(missing.len());
        let missing: Vec<(Key, String)> = missing.into_iter().collect();
        let outcome = encoder.encode(&missing, job, |finished| {
            cache.write(&finished);
            self.vectors.extend(finished);
        });
        match outcome {
            Err(cause) => Err(source.unusable(cause)),
            Ok(()) if missing.iter().all(|(key, _)| self.vectors.contains_key(key)) => Ok(()),
            Ok(()) => Err(Error::Cancelled),
        }
    }

    pub fn forget(&mut self) {
        self.vectors = HashMap::new();
    }

    pub fn warnings(&self) -> Vec<String> {
        self.opened.iter().flat_map(|opened| [opened.source.warning(), opened.cache.warning()]).flatten().collect()
    }
}

fn key(text: &str) -> Key {
    Sha256::digest(text).into()
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
