//! The built-in studies.

mod simulated;

use include_dir::{Dir, include_dir};
pub use simulated::{DEFAULT_SEED, simulate};

static PAPER: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../datasets/paper");
static PILOT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../datasets/pilot");

/// The exchange tables of a study that is stored and not generated, by their relative names.
pub fn tables(study: &str) -> Option<impl Iterator<Item = (String, &'static [u8])> + use<>> {
    let folder = match study {
        "paper" => &PAPER,
        "pilot" => &PILOT,
        _ => return None,
    };
    let files = folder.files().chain(folder.dirs().flat_map(Dir::files));
    Some(files.map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents())))
}

fn paper_table<R: serde::de::DeserializeOwned>(name: &str) -> Vec<R> {
    let file = PAPER.get_file(format!("{name}.csv")).expect("the paper study has this table");
    csv::Reader::from_reader(file.contents())
        .deserialize()
        .collect::<Result<_, _>>()
        .expect("the paper's tables are well formed")
}
