//! Exchange tables: the way in and out of a study.
//!
//! [`import`] reads a [`Folder`] in any mix of formats, checks every row and sends it to a sink.
//! [`Exporter`] is a sink that writes such a folder. Each is the inverse of the other.

mod cell;
mod date;
mod export;
pub mod findings;
mod folder;
mod formula_guard;
mod header;
mod import;
mod limits;
mod problem;
mod read;
mod rules;

pub use export::{ExportFormat, Exporter};
pub use folder::Folder;
pub use formula_guard::guard as guard_formula;
pub use import::{Imported, ResultSpec, import, send_built_in_taxonomy};
pub use limits::{read_file, read_text};
pub use problem::{Error, Problem};
pub use read::text::decode as decode_text;

const ABOUT_FILE: &str = "study.json";
/// The keys of `study.json` that describe the export rather than the study.
const DIGEST_KEY: &str = "digest";
const GUARD_KEY: &str = "formulas_guarded";
