//! Spreadsheets. The table is the sheet of its name, or the one whose header fits it best.

use std::io::{self, Cursor, Read};

use calamine::{Data, DataRef, Reader, Sheets, Xls, Xlsx};
use probe_model::schema::TableSpec;
use serde_json::Value;
use zip::ZipArchive;

use super::Event;
use crate::problem::Place;
use crate::{date, header, limits};

fn unreadable(error: impl std::fmt::Display) -> String {
    format!("it cannot be read as a workbook: {error}")
}

/// A sheet is held as a full grid, so a small file with one far cell, or with much to unpack, could take all memory.
fn open(bytes: &[u8]) -> Result<Sheets<Cursor<&[u8]>>, String> {
    if !bytes.starts_with(b"PK") {
        return Xls::new(Cursor::new(bytes)).map(Sheets::Xls).map_err(unreadable);
    }
    let (mut archive, mut left) = (ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?, limits::LARGEST_FILE);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let stated = Some(part.size()).filter(|&size| size <= left).ok_or_else(limits::too_large)?;
        if io::copy(&mut part.take(stated + 1), &mut io::sink()).map_err(unreadable)? > stated {
            return Err(unreadable("a part is larger than it says"));
        }
        left -= stated;
    }
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    for name in book.sheet_names() {
        // A chart has no cells.
        let Ok(mut cells) = book.worksheet_cells_reader(&name) else { continue };
        let (mut rows, mut columns) = (0, 0);
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            if *cell.get_value() != DataRef::Empty {
                (rows, columns) =
                    (rows.max(u64::from(cell.get_position().0) + 1), columns.max(cell.get_position().1 as usize + 1));
                limits::check_shape(rows, columns).map_err(|cause| format!("the sheet {name:?}: {cause}"))?;
            }
        }
    }
    Ok(Sheets::Xlsx(book))
}

pub(super) fn read(bytes: &[u8], spec: &TableSpec, emit: &mut dyn FnMut(Event)) -> Result<(), String> {
    let mut workbook = open(bytes)?;
    let mut sheets = Vec::new();
    for name in workbook.sheet_names() {
        let range = workbook.worksheet_range(&name).map_err(unreadable)?;
        let top: Vec<Vec<String>> =
            range.rows().take(header::SEARCH_DEPTH).map(|row| row.iter().map(Data::to_string).collect()).collect();
        if let Some((header_index, score)) = header::best_row(spec, &top) {
            sheets.push(((name.eq_ignore_ascii_case(spec.name), score), name, range, header_index));
        }
    }
    sheets.sort_by_key(|sheet| sheet.0);
    let Some((fit, name, mut range, header_index)) = sheets.pop() else { return Ok(()) };
    if let Some((_, rival, ..)) = sheets.last().filter(|rival| rival.0 == fit) {
        return Err(format!(
            "the sheets {rival:?} and {name:?} could both be the table; name the right one {:?}",
            spec.name
        ));
    }
    if !sheets.is_empty() {
        emit(Event::Warning(format!("only the sheet {name:?} was read")));
    }

    // A program that writes a formula leaves its value to be computed by the next spreadsheet to open it.
    let (formulas, top) =
        (workbook.worksheet_formula(&name).map_err(unreadable)?, range.start().map_or(0, |start| start.0));
    let (formulas_top, formulas_left) = formulas.start().unwrap_or_default();
    let mut places =
        formulas.used_cells().map(|(row, column, _)| (formulas_top + row as u32, formulas_left + column as u32));
    if let Some((row, column)) =
        places.find(|place| range.get_value(*place).is_none_or(|cell| cell.to_string().is_empty()))
    {
        let place = format!("row {}, column {}", row + 1, column + 1);
        emit(Event::Warning(format!(
            "{place} is the first formula with no value, and was read as empty; if it should have one, open and save the workbook in a spreadsheet"
        )));
    }
    // pandas merges equal cells of an index, and only the first of them then holds the value.
    let merged = if let Sheets::Xlsx(book) = &mut workbook {
        book.worksheet_merge_cells(&name).and_then(Result::ok)
    } else {
        None
    };
    for area in merged.into_iter().flatten().filter(|area| area.start.0 > top + header_index as u32) {
        let (value, last) =
            (range.get_value(area.start).cloned().unwrap_or_default(), range.end().map_or(0, |end| end.0));
        (area.start.0..=area.end.0.min(last)).for_each(|row| range.set_value((row, area.start.1), value.clone()));
    }

    let first_row = top as usize + 1;
    for (index, row) in range.rows().enumerate().skip(header_index) {
        let place = Place::row(first_row + index);
        if index == header_index {
            let names = row.iter().map(Data::to_string).collect();
            emit(Event::Headings { names, place: Some(place), commas_are_decimal: true });
        } else {
            let cells = row.iter().map(value).collect::<Result<_, _>>();
            emit(cells.map_or_else(|cause| Event::BadRow(place, cause), |cells| Event::Row(place, cells)));
        }
    }
    Ok(())
}

fn value(cell: &Data) -> Result<Value, String> {
    Ok(match cell {
        Data::Empty | Data::Error(calamine::CellErrorType::NA) => Value::Null,
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text.as_str().into(),
        Data::Bool(flag) => (*flag).into(),
        Data::Int(whole) => (*whole).into(),
        Data::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => (*number as i64).into(),
        Data::Float(number) => (*number).into(),
        Data::DateTime(moment) => {
            moment.as_datetime().map_or_else(|| moment.as_f64().into(), |at| date::spell(at).into())
        }
        Data::Error(error) => return Err(format!("a cell holds the spreadsheet error {error}")),
    })
}
