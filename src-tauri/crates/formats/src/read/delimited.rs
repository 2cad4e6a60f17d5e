//! CSV and TSV, with whichever separator the header uses.

use probe_model::schema::TableSpec;
use serde_json::Value;

use super::Event;
use super::text::{Lines, breaks};
use crate::problem::Place;
use crate::{header, limits};

const HEADER_WITHIN: usize = 1 << 20;

pub(super) fn read(text: &str, spec: &TableSpec, emit: &mut dyn FnMut(Event)) -> Result<(), String> {
    // A file with no line break would be split into all its cells once for each separator.
    let start = &text[..text.floor_char_boundary(HEADER_WITHIN)];
    let header_with = |separator: u8| {
        let top = records(start, separator, true).take(header::SEARCH_DEPTH).flatten();
        let top: Vec<Vec<String>> = top.map(|record| record.iter().map(str::to_owned).collect()).collect();
        header::best_row(spec, &top).map(|(index, score)| ((score, top[index].len()), separator, index))
    };
    let Some((_, separator, header_index)) = b"|\t;,".iter().copied().filter_map(header_with).max_by_key(|best| best.0)
    else {
        return Ok(());
    };
    // Many programs write TSV with no quoting at all, so there a stray quote is plain text.
    let stray_quote = find_stray_quote(text, separator);
    if let Some((line, cause)) = stray_quote.filter(|_| separator != b'\t') {
        return Err(format!("line {line}: {cause}"));
    }

    if let Some((line, _)) = stray_quote {
        emit(Event::Warning(format!(
            "line {line} has a quote that is not closed, so all quotes were read as plain text"
        )));
    }

    let (mut lines, mut breaks_in_cells, mut width) = (Lines::new(text), 0, 0);
    for (index, record) in records(text, separator, stray_quote.is_none()).enumerate() {
        let record = record.map_err(|error| error.to_string())?;
        // The reader places a record where the one before it ended, ahead of any blank lines.
        let end_of_last = record.position().map_or(0, |position| position.byte() as usize);
        let line = lines.at(text.len() - text[end_of_last..].trim_start_matches(['\r', '\n']).len());
        let place = Place { row: line.saturating_sub(breaks_in_cells), line };
        breaks_in_cells += breaks(record.as_slice().as_bytes());

        let filled =
            record.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()).last().map_or(0, |(at, _)| at + 1);
        if index == header_index {
            width = filled;
            limits::check_shape(1, width)?;
            let names = record.iter().take(width).map(str::to_owned).collect();
            emit(Event::Headings { names, place: Some(place), commas_are_decimal: separator != b',' });
        } else if index < header_index || filled == 0 {
            continue;
        } else if record.len() < width || filled > width {
            emit(Event::BadRow(place, format!("it has {} cells, and the header has {width}", record.len())));
        } else {
            // In a TSV file that is not meant to have quoting, two plain quotes can fold rows into one.
            let looks_like_rows =
                |cell: &str| cell.lines().skip(1).any(|line| line.trim().matches('\t').count() + 1 == width.max(2));
            if separator == b'\t' && record.iter().any(looks_like_rows) {
                emit(Event::Warning(format!(
                    "{place} has a quoted cell that looks like further rows; check its quotes"
                )));
            }
            emit(Event::Row(place, record.iter().take(width).map(Value::from).collect()));
        }
    }
    Ok(())
}

fn records(text: &str, separator: u8, quoting: bool) -> csv::StringRecordsIntoIter<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(separator)
        .quoting(quoting)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records()
}

/// The csv crate reads on past a quote that is never closed, and folds the rows after it into one cell.
fn find_stray_quote(text: &str, separator: u8) -> Option<(usize, &'static str)> {
    let bytes = text.as_bytes();
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == separator || byte == b'\n' || byte == b'\r');
    let mut quotes = text.match_indices('"').map(|(at, _)| at);
    while let Some(opening) = quotes.next() {
        if !is_edge(bytes[..opening].last()) {
            continue;
        }
        let stray = |cause| Some((1 + breaks(&bytes[..opening]), cause));
        loop {
            let Some(quote) = quotes.next() else { return stray("a quote opens a cell and is never closed") };
            if bytes.get(quote + 1) == Some(&b'"') {
                quotes.next();
            } else if is_edge(bytes[quote + 1..].iter().find(|&&byte| byte != b' ')) {
                break;
            } else {
                return stray("a quoted cell goes on after its closing quote; a quote inside a cell has to be doubled");
            }
        }
    }
    None
}
