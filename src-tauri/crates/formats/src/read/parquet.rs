use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use chrono::DateTime;
use polars::prelude::{AnyValue, ParquetReader, SerReader, TimeUnit};
use serde_json::Value;

use super::Event;
use crate::date;
use crate::problem::Place;

pub(super) fn read(bytes: &[u8], emit: &mut dyn FnMut(Event)) -> Result<(), String> {
    // Polars panics on some damaged files, and on column types that this build leaves out.
    let frame = catch_unwind(AssertUnwindSafe(|| ParquetReader::new(Cursor::new(bytes)).finish()))
        .map_err(|_| "it is damaged, or has a struct or decimal column; save those columns as text".to_owned())?
        .map_err(|error| format!("it cannot be read as Parquet: {error}"))?;
    let columns: Vec<_> = frame.columns().iter().map(|column| column.as_materialized_series().rechunk()).collect();
    let names = columns.iter().map(|column| column.name().to_string()).collect();
    emit(Event::Headings { names, place: None, commas_are_decimal: true });

    let mut cursors: Vec<_> = columns.iter().map(|column| column.iter()).collect();
    for row in 1..=frame.height() {
        emit(Event::Row(Place::row(row), cursors.iter_mut().filter_map(Iterator::next).map(value).collect()));
    }
    Ok(())
}

fn value(cell: AnyValue) -> Value {
    match cell {
        AnyValue::Null => Value::Null,
        AnyValue::Boolean(flag) => flag.into(),
        AnyValue::Float64(number) => number.into(),
        // Widening would turn 0.1 into 0.10000000149.
        AnyValue::Float32(number) => number.to_string().parse::<f64>().ok().into(),
        AnyValue::UInt64(whole) => whole.into(),
        AnyValue::Binary(bytes) => String::from_utf8_lossy(bytes).into(),
        AnyValue::List(items) => items.rechunk().iter().map(value).collect(),
        AnyValue::Datetime(ticks, unit, zone) => {
            let moment = match unit {
                TimeUnit::Nanoseconds => Some(DateTime::from_timestamp_nanos(ticks)),
                TimeUnit::Microseconds => DateTime::from_timestamp_micros(ticks),
                TimeUnit::Milliseconds => DateTime::from_timestamp_millis(ticks),
            };
            moment.map(|at| if zone.is_some() { at.to_rfc3339() } else { date::spell(at.naive_utc()) }).into()
        }
        _ if cell.dtype().is_integer() => cell.extract::<i64>().into(),
        _ => cell.get_str().map_or_else(|| cell.to_string(), str::to_owned).into(),
    }
}
