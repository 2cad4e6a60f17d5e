//! Spreadsheets. The table is the sheet of its name, or the one whose header fits it best.

use std::io::Cursor;

use calamine::{Data, Reader};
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
    let Some((fit, name, range, header_index)) = sheets.pop() else { return Ok(()) };
    if let Some((_, rival, ..)) = sheets.last().filter(|rival| rival.0 == fit) {
        return Err(format!(
            "the sheets {rival:?} and {name:?} could both be the table; name the right one {:?}",
            spec.name
        ));
    }
    if !sheets.is_empty() {
        emit(Event::Warning(format!("only the sheet {name:?} was read")));
    }

    let first_row = range.start().map_or(0, |(row, _)| row as usize) + 1;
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
