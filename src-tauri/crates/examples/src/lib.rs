//! The built-in studies.

mod simulated;

use include_dir::{Dir, include_dir};
pub use simulated::{DEFAULT_SEED, simulate};

static PAPER: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../datasets/paper");

/// The exchange tables of the `paper` study, by their relative names.
pub fn paper_files() -> impl Iterator<Item = (String, &'static [u8])> {
    let files = PAPER.files().chain(PAPER.dirs().flat_map(Dir::files));
    files.map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents()))
}

fn paper_table<R: serde::de::DeserializeOwned>(name: &str) -> Vec<R> {
    let file = PAPER.get_file(format!("{name}.csv")).expect("the paper study has this table");
    csv::Reader::from_reader(file.contents())
        .deserialize()
        .collect::<Result<_, _>>()
        .expect("the paper's tables are well formed")
}
