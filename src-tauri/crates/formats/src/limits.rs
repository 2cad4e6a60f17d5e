//! How large what is read may be. Each limit is far above real use, and keeps a bad file from taking all memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use probe_model::display::count;
use probe_model::schema::Kind;
use serde_json::Value;

/// It holds for what a workbook or a Parquet file unpacks to as well.
pub(crate) const LARGEST_FILE: u64 = 4 << 30;
const LONGEST_PROSE: usize = 32 << 20;
const LONGEST_NAME: usize = 10_000;
const MOST_COLUMNS: usize = 2000;
const MOST_CELLS: u64 = 100_000_000;
const DEEPEST_NESTING: usize = 64;

pub(crate) fn too_large() -> String {
    format!("it holds more than {} GiB, which is the limit", LARGEST_FILE >> 30)
}

/// As `std::fs::read`, for a file that somebody else made. A pipe is read too.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size <= LARGEST_FILE {
        bytes.try_reserve_exact(size as usize)?;
        file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > LARGEST_FILE { Err(io::Error::other(too_large())) } else { Ok(bytes) }
}

/// A file's text, in any encoding that the tables may have.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(crate::decode_text(&read_file(path)?).map_err(io::Error::other)?.0.into_owned())
}

pub(crate) fn check_shape(rows: u64, columns: usize) -> Result<(), String> {
    if columns > MOST_COLUMNS {
        return Err(format!("it has more than {} columns, which is the limit", count(MOST_COLUMNS)));
    }
    if rows.saturating_mul(columns as u64) > MOST_CELLS {
        let [rows, columns, most] = [rows as usize, columns, MOST_CELLS as usize].map(count);
        return Err(format!("it spans {rows} rows of {columns} columns, and the limit is {most} cells"));
    }
    Ok(())
}

/// `kind` is `None` in an extra column.
pub(crate) fn check_cell(kind: Option<Kind>, cell: &Value) -> Result<(), String> {
    let most = if matches!(kind, None | Some(Kind::Prose)) { LONGEST_PROSE } else { LONGEST_NAME };
    match measure(cell) {
        (bytes, _) if bytes > most => Err(format!("it has {} bytes, and the limit is {}", count(bytes), count(most))),
        (_, depth) if depth > DEEPEST_NESTING => {
            Err(format!("it is nested {depth} deep, and the limit is {DEEPEST_NESTING}"))
        }
        _ => Ok(()),
    }
}

/// Its bytes of text, and its depth. The JSON parser has bounded the recursion.
fn measure(cell: &Value) -> (usize, usize) {
    let around = |sum: (usize, usize), (bytes, depth): (usize, usize)| (sum.0 + bytes + 1, sum.1.max(depth + 1));
    match cell {
        Value::String(text) => (text.len(), 0),
        Value::Array(items) => items.iter().map(measure).fold((0, 1), around),
        Value::Object(fields) => fields.values().map(measure).fold((fields.keys().map(String::len).sum(), 1), around),
        _ => (1, 0),
    }
}
