//! Findings as a table with a header.

use probe_model::Row;
use probe_model::display::listed;

use super::rows::{self, column};
use super::{Given, Listing};
use crate::problem::quoted;
use crate::read::{self, Event, FileFormat};

#[derive(Default)]
struct Table {
    headings: Vec<String>,
    listing: Listing,
    /// The line on which each record starts.
    record_lines: Vec<usize>,
    /// The same for all rows, with those that are no records.
    row_lines: Vec<usize>,
}

impl Table {
    /// What was read comes with why the rest could not be.
    fn read(format: FileFormat, bytes: &[u8]) -> (Self, Result<(), String>) {
        let mut table = Self::default();
        let outcome = read::read(format, bytes, rows::spec(), &mut |event| table.take(event));
        (table, outcome)
    }

    fn take(&mut self, event: Event) {
        if let Event::Row(place, _) | Event::BadRow(place, _) = &event {
            self.row_lines.push(place.line);
        }
        let (place, cells) = match event {
            Event::Headings { names, commas_are_decimal, .. } => {
                (self.headings, self.listing.commas_are_decimal) = (names, commas_are_decimal);
                return;
            }
            Event::Warning(warning) => return self.listing.warnings.push(warning),
            Event::BadRow(place, cause) => (place, Err(cause)),
            // Files that were joined end to end repeat their header.
            Event::Row(_, cells) if cells.len() > 1 && cells == self.headings => return,
            Event::Row(_, cells) if cells.iter().all(|cell| cell.is_null() || cell == "") => return,
            Event::Row(place, cells) => (place, Ok(self.headings.iter().cloned().zip(cells).collect())),
        };
        self.record_lines.push(place.line);
        self.listing.records.push(Given { place: place.to_string(), text: String::new(), cells, source_root: None });
    }

    fn checked(self) -> Result<Listing, String> {
        if !self.headings.iter().any(|heading| matches!(column(heading), Some("description" | "title"))) {
            let found = listed(self.headings.iter().map(|heading| quoted(heading)));
            return Err(format!("it has no column description or title; its header has {found}"));
        }
        rows::columns(self.headings.iter().map(String::as_str)).map_err(|cause| format!("the column {cause}"))?;
        Ok(self.listing)
    }
}

pub(super) fn read_binary(format: FileFormat, bytes: &[u8]) -> Result<Listing, String> {
    let (mut table, outcome) = Table::read(format, bytes);
    outcome?;
    for given in &mut table.listing.records {
        given.text = serde_json::Value::from(given.cells.iter().flatten().cloned().collect::<Row>()).to_string();
    }
    table.checked()
}

/// `None` where the text is more likely prose.
pub(super) fn read_text(text: &str, name: &str) -> Option<Result<Listing, String>> {
    let (mut table, outcome) = Table::read(FileFormat::Delimited, text.as_bytes());
    // A bad quote anywhere stops the reader before it gives the header.
    if outcome.is_err() {
        table = Table::read(FileFormat::Delimited, text.trim_start().lines().next()?.as_bytes()).0;
    }
    let is_named_so = [".csv", ".tsv", ".tab"].iter().any(|ending| name.to_lowercase().ends_with(ending));
    let is_known = |heading: &&String| column(heading).is_some() || heading.eq_ignore_ascii_case("id");
    let has_header = table.headings.iter().filter(is_known).count() >= if is_named_so { 1 } else { 2 };
    let is_regular = outcome.is_ok() && table.listing.records.iter().all(|given| given.cells.is_ok());
    let is_markdown =
        text.lines().any(|line| line.starts_with("|--") || line.starts_with("| --") || line.starts_with("|:-"));
    // A table's cells may hold fences and Markdown, and a reply may hold a line that reads like a header.
    let is_reply = (text.contains("```") && !(is_regular && has_header)
        || is_markdown && table.headings.first().is_some_and(String::is_empty))
        && !(is_named_so && has_header);
    if is_reply || !has_header && !is_named_so {
        return None;
    }

    let is_unfinished = table.listing.records.last().is_none_or(|given| given.cells.is_err());
    let lines: Vec<&str> = text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' }).collect();
    for (given, &line) in table.listing.records.iter_mut().zip(&table.record_lines) {
        let next = table.row_lines.get(table.row_lines.partition_point(|&other| other <= line));
        let source = lines.get(line - 1..next.map_or(lines.len(), |next| next - 1)).unwrap_or_default().concat();
        (given.place, given.text) = (format!("line {line}"), source.trim_matches(['\r', '\n']).to_owned());
    }
    Some(outcome.and_then(|()| table.checked()).and_then(|listing| {
        if is_unfinished && !text.ends_with(['\n', '\r']) {
            return Err(format!("it is cut off: its last line, {}, is incomplete", lines.len()));
        }
        Ok(listing)
    }))
}
