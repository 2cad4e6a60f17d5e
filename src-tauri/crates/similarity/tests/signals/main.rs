//! The filter, with the real model. The first run downloads it into Cargo's folder for tests.

mod cache;
mod download;
mod pairs;
mod tuning;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use probe_model::Job;
use probe_similarity::{Error, Filter, Location, Record, Signals};

/// Not an address, so any attempt to download fails.
const NO_HUB: &str = "nowhere";
const FILES: [&str; 2] = ["tokenizer.json", "onnx/model.onnx"];

fn downloaded(cache: &Path) -> PathBuf {
    cache.join("models/Xenova/all-MiniLM-L6-v2")
}

fn model_folder() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("signals");
        // A text that is not cached makes the filter check the model, and download what it lacks.
        std::fs::remove_dir_all(cache.join("embeddings")).ok();
        let location = Location { model_folder: None, hub: "https://huggingface.co".to_owned(), cache: cache.clone() };
        embedded(location, &described(&["A text."])).unwrap_or_else(|error| panic!("{error}"));
        downloaded(&cache)
    })
}

fn with_folder(folder: &Path, cache: &Path) -> Location {
    Location { model_folder: Some(folder.to_owned()), hub: NO_HUB.to_owned(), cache: cache.to_owned() }
}

fn with_model(cache: &Path) -> Location {
    with_folder(model_folder(), cache)
}

/// Can only embed what is in the cache.
fn without_model(cache: &Path) -> Location {
    Location { model_folder: None, hub: NO_HUB.to_owned(), cache: cache.to_owned() }
}

fn described<S: AsRef<str>>(descriptions: &[S]) -> Vec<Record<'_>> {
    descriptions.iter().map(|text| Record { description: text.as_ref(), ..Record::default() }).collect()
}

fn embedded(location: Location, records: &[Record]) -> Result<Filter, Error> {
    let mut filter = Filter::new(location);
    filter.embed(records, &Job::default()).map(|()| filter)
}

/// The signals of every pair.
fn all_signals(filter: &Filter, records: &[Record]) -> Vec<Signals> {
    let pairs = filter.candidates_among(records, 0, &Signals::from_values([0.0; 6])).unwrap();
    pairs.into_iter().map(|pair| pair.signals).collect()
}
