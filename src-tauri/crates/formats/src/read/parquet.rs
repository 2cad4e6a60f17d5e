use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use chrono::DateTime;
use polars::prelude::{AnyValue, DataFrame, DataType, ParquetReader, PolarsError, SerReader, Series, TimeUnit};
use serde_json::Value;

use super::Event;
use crate::problem::Place;
use crate::{date, limits};

pub(super) fn read(bytes: &[u8], emit: &mut dyn FnMut(Event)) -> Result<(), String> {
    // Polars panics on some damaged files, and on column types that this build leaves out.
    let frame = catch_unwind(AssertUnwindSafe(|| frame(bytes))).map_err(|_| {
        "it is damaged, or has a column of decimals or another rare type; save such columns as text".to_owned()
    })??;
    let columns: Vec<Series> =
        frame.columns().iter().map(|column| readable(column.as_materialized_series())).collect::<Result<_, _>>()?;
    let names = columns.iter().map(|column| column.name().to_string()).collect();
    emit(Event::Headings { names, place: None, commas_are_decimal: true });

    let mut cursors: Vec<_> = columns.iter().map(|column| column.iter()).collect();
    for row in 1..=frame.height() {
        emit(Event::Row(Place::row(row), cursors.iter_mut().filter_map(Iterator::next).map(value).collect()));
    }
    Ok(())
}

fn frame(bytes: &[u8]) -> Result<DataFrame, String> {
    let unreadable = |error: PolarsError| format!("it cannot be read as Parquet: {error}");
    let mut reader = ParquetReader::new(Cursor::new(bytes));
    let groups = &reader.get_metadata().map_err(unreadable)?.row_groups;
    let rows = groups.iter().fold(0u64, |sum, group| sum.saturating_add(group.num_rows() as u64));
    limits::check_shape(rows, groups.first().map_or(0, |group| group.n_columns()))?;
    if groups.iter().fold(0u64, |sum, group| sum.saturating_add(group.total_byte_size() as u64)) > limits::LARGEST_FILE
    {
        return Err(limits::too_large());
    }
    reader.finish().map_err(unreadable)
}

/// The column in a type that [`value`] reads without loss.
fn readable(column: &Series) -> Result<Series, String> {
    fn is_plain(kind: &DataType) -> bool {
        match kind {
            DataType::List(item) => is_plain(item),
            DataType::Null | DataType::Boolean | DataType::String | DataType::Date | DataType::Datetime(..) => true,
            _ => kind.is_primitive_numeric(),
        }
    }
    let kind = column.dtype();
    let as_text = (kind.is_categorical() || kind.is_enum() || kind.is_binary())
        .then(|| column.strict_cast(&DataType::String).ok())
        .flatten();
    let column = as_text
        .or_else(|| is_plain(kind).then(|| column.clone()))
        .ok_or_else(|| format!("column {} is of the type {kind}; save it as text", column.name()))?;
    Ok(column.rechunk())
}

fn value(cell: AnyValue) -> Value {
    match cell {
        AnyValue::Null => Value::Null,
        AnyValue::Boolean(flag) => flag.into(),
        AnyValue::Float64(number) if number.is_infinite() => number.to_string().into(),
        AnyValue::Float64(number) => number.into(),
        // Widening would turn 0.1 into 0.10000000149.
        AnyValue::Float32(number) => number.to_string().parse::<f64>().ok().into(),
        AnyValue::UInt64(whole) => whole.into(),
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
