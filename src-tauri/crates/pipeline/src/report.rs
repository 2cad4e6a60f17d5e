use probe_model::Row;
use probe_similarity::Record;
use serde_json::{Value, json};

use crate::cells::{Cells, abridged};

/// Far more than a function, and far less than a context window.
const LONGEST_TEXT: usize = 20_000;

/// What a bug or a finding says, as the filter and the judge see it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub id: String,
    pub file: String,
    pub line_start: u32,
    pub line_end: u32,
    pub title: String,
    pub description: String,
    pub code_snippet: String,
}

impl Report {
    /// From a row of `bugs` or `findings`.
    pub fn new(row: &Row, id_column: &str) -> Self {
        Self {
            id: row.text(id_column).to_owned(),
            file: row.text("file").to_owned(),
            line_start: row.count("line_start"),
            line_end: row.count("line_end").max(row.count("line_start")),
            title: row.text("title").to_owned(),
            description: row.text("description").to_owned(),
            code_snippet: row.text("code_snippet").to_owned(),
        }
    }

    pub fn record(&self) -> Record<'_> {
        let Self { file, title, description, code_snippet, .. } = self;
        Record { file, line_start: self.line_start, line_end: self.line_end, title, description, code_snippet }
    }

    /// It has no id, which could tell the judge who found it, and would keep equal reports from sharing an answer.
    pub fn for_prompt(&self) -> Value {
        let location = match (self.file.as_str(), self.line_start) {
            ("", _) | (_, 0) => self.file.clone(),
            (file, start) => format!("{file}, lines {start} to {}", self.line_end),
        };
        json!({
            "title": abridged(&self.title, LONGEST_TEXT),
            "location": location,
            "description": abridged(&self.description, LONGEST_TEXT),
            "code_snippet": abridged(&self.code_snippet, LONGEST_TEXT),
        })
    }
}

pub(crate) fn records<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Vec<Record<'a>> {
    reports.into_iter().map(Report::record).collect()
}
