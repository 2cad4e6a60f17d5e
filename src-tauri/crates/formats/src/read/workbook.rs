//! Spreadsheets. The table is the sheet of its name, or the one whose header fits it best.

use std::io::Cursor;

use calamine::{Data, Reader, Sheets};
use probe_model::schema::TableSpec;
use serde_json::Value;

use super::Event;
use crate::problem::Place;
use crate::{date, header};

pub(super) fn read(bytes: &[u8], spec: &TableSpec, emit: &mut dyn FnMut(Event)) -> Result<(), String> {
    let unreadable = |error: calamine::Error| format!("it cannot be read as a workbook: {error}");
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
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
