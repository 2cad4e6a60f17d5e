//! Each file format's reader. All of them yield headings and untyped rows, and know no table's rules.

mod delimited;
pub(crate) mod json;
mod parquet;
pub(crate) mod text;
mod workbook;

use probe_model::schema::TableSpec;
use serde_json::Value;

use crate::problem::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileFormat {
    Delimited,
    Json,
    Parquet,
    Workbook,
}

impl FileFormat {
    pub fn of(file_name: &str) -> Option<Self> {
        match file_name.rsplit_once('.')?.1.to_lowercase().as_str() {
            "csv" | "tsv" | "tab" | "txt" => Some(Self::Delimited),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "parquet" => Some(Self::Parquet),
            "xlsx" | "xlsm" | "xls" => Some(Self::Workbook),
            _ => None,
        }
    }
}

pub(crate) enum Event {
    /// Comes before any row. Each row's cells follow the order of `names`.
    Headings {
        names: Vec<String>,
        place: Option<Place>,
        commas_are_decimal: bool,
    },
    Row(Place, Vec<Value>),
    BadRow(Place, String),
    Warning(String),
}

/// An error is why the rest of the file cannot be read.
/// `spec` only helps to find the header among titles and notes.
pub(crate) fn read(
    format: FileFormat,
    bytes: &[u8],
    spec: &TableSpec,
    emit: &mut dyn FnMut(Event),
) -> Result<(), String> {
    match format {
        FileFormat::Parquet => parquet::read(bytes, emit),
        FileFormat::Workbook => workbook::read(bytes, spec, emit),
        FileFormat::Delimited | FileFormat::Json => {
            let (text, warning) = text::decode(bytes)?;
            warning.into_iter().for_each(|warning| emit(Event::Warning(warning.to_owned())));
            if format == FileFormat::Json { json::read(&text, spec, emit) } else { delimited::read(&text, spec, emit) }
        }
    }
}
