//! Any bug finder's output, as rows of the `findings` table.
//!
//! [`read`] tells the form from the content. Each form's reader yields a `Listing` of records as they were given, and
//! `rows` then types them or sets them aside. A file that does not plainly hold a list is an error, because reading it
//! as an empty one would score the finder at zero.

mod json;
mod labels;
mod paths;
mod reply;
mod rows;
mod sarif;
mod table;

use std::collections::BTreeSet;

use probe_model::Row;
use probe_model::display::one_line;
use serde_json::Value;

pub use self::labels::{Label, read_labels};
pub use self::paths::relative_path;
use crate::read::{FileFormat, text};

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// `OWNER/NAME`.
    pub repo: &'a str,
    /// Where the checkout was when the finder ran.
    pub root: Option<&'a str>,
    /// The snapshot's paths, when they are known.
    pub files: Option<&'a BTreeSet<String>>,
}

/// A record that breaks the schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reject {
    /// Such as "record 4" or "line 12".
    pub place: String,
    pub reason: String,
    /// The record as it was given.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    /// Without `finding_id`, `run_id` and `repo`. The finder's own id is in `source_id`.
    pub rows: Vec<Row>,
    pub rejects: Vec<Reject>,
    /// Each begins with the file's name.
    pub warnings: Vec<String>,
    /// The finder's name, where the file gives it.
    pub tool: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", one_line(&format!("{file}: {cause}")))]
pub struct Error {
    pub file: String,
    pub cause: String,
}

/// A record before it is checked.
struct Given {
    place: String,
    text: String,
    /// By heading, or why the record cannot be taken apart.
    cells: Result<Vec<(String, Value)>, String>,
    /// The folder that the file itself calls the root of the sources.
    source_root: Option<String>,
}

#[derive(Default)]
struct Listing {
    records: Vec<Given>,
    warnings: Vec<String>,
    tool: Option<String>,
    commas_are_decimal: bool,
}

impl Listing {
    fn append(&mut self, other: Listing) {
        self.records.extend(other.records);
        self.warnings.extend(other.warnings);
        self.tool = self.tool.take().or(other.tool);
    }
}

/// Reads JSON, JSON Lines, JSON inside an agent's reply, SARIF 2.1.0, or a table. `name` is the file's.
pub fn read(bytes: &[u8], name: &str, options: &Options) -> Result<Findings, Error> {
    let listing = list(bytes, name).map_err(|cause| Error { file: name.to_owned(), cause })?;
    let mut findings = rows::check(listing, options);
    findings.warnings.iter_mut().for_each(|warning| *warning = one_line(&format!("{name}: {warning}")));
    Ok(findings)
}

fn list(bytes: &[u8], name: &str) -> Result<Listing, String> {
    if let Some(format) = binary_format(bytes) {
        return table::read_binary(format, bytes);
    }
    if bytes.starts_with(b"\x1f\x8b") {
        return Err("it is compressed; unpack it first".to_owned());
    }
    let (text, warning) = text::decode(bytes)?;
    if text.trim().is_empty() {
        return Err("the file is empty; a finder that found nothing writes []".to_owned());
    }
    let mut listing =
        json::read(&text).or_else(|| table::read_text(&text, name)).unwrap_or_else(|| reply::read(&text))?;
    listing.warnings.extend(warning.map(str::to_owned));
    Ok(listing)
}

fn binary_format(bytes: &[u8]) -> Option<FileFormat> {
    match bytes.first_chunk()? {
        b"PAR1" => Some(FileFormat::Parquet),
        b"PK\x03\x04" | b"\xd0\xcf\x11\xe0" => Some(FileFormat::Workbook),
        _ => None,
    }
}
