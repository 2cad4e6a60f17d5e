use std::collections::HashMap;
use std::fmt;

use probe_model::display::{counted, one_line, shortened};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", report(.problems, *.total))]
    Invalid { problems: Vec<Problem>, total: usize },
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

fn report(problems: &[Problem], total: usize) -> String {
    let mut text = format!("{}, so nothing was imported:", counted(total, "problem"));
    text.extend(problems.iter().map(|problem| format!("\n  {problem}")));
    if total > problems.len() {
        text += &format!("\n  …and {} more of the same kinds", total - problems.len());
    }
    text
}

/// Where a row lies: `row` as a spreadsheet counts, and `line` as a text editor does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub row: usize,
    pub line: usize,
}

impl Place {
    pub fn row(row: usize) -> Self {
        Self { row, line: row }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "row {}", self.row)?;
        if self.line == self.row { Ok(()) } else { write!(f, " (line {})", self.line) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub file: String,
    pub place: Option<Place>,
    pub column: Option<String>,
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = self.place.map(|place| format!(", {place}")).unwrap_or_default();
        let column = self.column.as_ref().map(|column| format!(", column {column}")).unwrap_or_default();
        f.write_str(&one_line(&format!("{}{place}{column}: {}", self.file, self.cause)))
    }
}

/// A value from the input, fit to be shown inside a message.
pub(crate) fn quoted(value: &str) -> String {
    format!("\"{}\"", shortened(value, 60))
}

/// Collects problems. One bad column must not crowd out the others, so each keeps only its first few.
#[derive(Default)]
pub(crate) struct Problems {
    kept: Vec<Problem>,
    counts: HashMap<(String, Option<String>), usize>,
    pub warnings: Vec<String>,
}

impl Problems {
    const MOST_PER_COLUMN: usize = 8;

    pub fn add(&mut self, file: &str, place: Option<Place>, column: Option<&str>, cause: impl Into<String>) {
        let (file, column) = (file.to_owned(), column.map(str::to_owned));
        let count = self.counts.entry((file.clone(), column.clone())).or_default();
        *count += 1;
        if *count <= Self::MOST_PER_COLUMN {
            self.kept.push(Problem { file, place, column, cause: cause.into() });
        }
    }

    pub fn warn(&mut self, file: &str, message: impl fmt::Display) {
        self.warnings.push(one_line(&format!("{file}: {message}")));
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// The warnings, if there was nothing worse.
    pub fn finish(self) -> Result<Vec<String>, Error> {
        if self.is_empty() {
            return Ok(self.warnings);
        }
        Err(Error::Invalid { problems: self.kept, total: self.counts.values().sum() })
    }
}
