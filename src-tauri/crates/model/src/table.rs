//! A result table: at full precision for programs, and rounded for people.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use ts_rs::TS;

use crate::{Row, display};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Flag,
    Count,
    /// A count that may be a mean over runs.
    MeanCount,
    /// A count shown in thousands.
    Thousands,
    Share,
    /// A share in which one record has to show.
    FineShare,
    /// A difference of shares.
    Points,
    /// A standard deviation of shares, which needs a second decimal.
    Spread,
    Money,
    Decimal(usize),
    /// A fitted parameter of any magnitude.
    Significant,
    PValue,
}

impl Format {
    fn spell(self, value: &Value) -> String {
        let number = match value {
            Value::String(text) => return display::one_line(text),
            Value::Bool(flag) => return if *flag { "yes" } else { "no" }.to_owned(),
            _ => value.as_f64(),
        };
        display::or_dash(number, |number| match self {
            Self::Text | Self::Flag | Self::Count => display::fixed(number, 0),
            Self::MeanCount => display::mean_count(number),
            Self::Thousands => display::fixed(number / 1000.0, 1),
            Self::Share => display::percent(number),
            Self::Points => display::points(number),
            Self::Spread | Self::FineShare => display::fixed(100.0 * number, 2),
            Self::Money => display::money(number),
            Self::Decimal(decimals) => display::fixed(number, decimals),
            Self::Significant if number.abs() >= 1e9 => format!("{number:.2e}"),
            Self::Significant => display::fixed(number, (2.0 - number.abs().log10().floor()).clamp(0.0, 8.0) as usize),
            Self::PValue => display::p_value(number),
        })
    }

    fn unit(self) -> &'static str {
        match self {
            Self::Share | Self::FineShare => " (%)",
            Self::Points | Self::Spread => " (pp)",
            Self::Thousands => " (k)",
            _ => "",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub name: &'static str,
    /// The field of the row type, which differs from `name` where tables share a type.
    pub field: &'static str,
    /// The heading for people. A column with none appears only in JSON and CSV.
    pub label: &'static str,
    pub format: Format,
    pub optional: bool,
}

pub trait ResultRow: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    const COLUMNS: &'static [Column];
}

#[derive(Clone, Debug)]
pub struct Table {
    pub name: &'static str,
    pub title: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

/// A table as people read it.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Printed {
    pub name: String,
    pub title: String,
    pub headings: Vec<String>,
    pub numeric: Vec<bool>,
    pub cells: Vec<Vec<String>>,
    /// The number behind each numeric cell, to sort by.
    pub numbers: Vec<Vec<Option<f64>>>,
    /// The row and the column of each cell to set in bold.
    pub bold: Vec<(usize, usize)>,
}

impl Table {
    pub fn new<R: ResultRow>(name: &'static str, title: &'static str, columns: Vec<Column>, rows: &[R]) -> Self {
        let by_column = |row: &R| {
            let mut fields = serde_json::to_value(row).expect("a result row holds only plain values");
            columns.iter().map(|column| (column.name.to_owned(), fields[column.field].take())).collect()
        };
        Self { name, title, rows: rows.iter().map(by_column).collect(), columns }
    }

    /// Rounds the values, drops columns that hold none, and sets `X_low` and `X_high` beside `X`.
    pub fn printed(&self) -> Printed {
        let has_values = |column: &Column| self.rows.iter().any(|row| !row[column.name].is_null());
        let shown: Vec<&Column> = (self.columns.iter())
            .filter(|column| !column.label.is_empty() && (self.rows.is_empty() || has_values(column)))
            .collect();
        let spell = |row: &Row, column: &Column| {
            let bound = |side: &str| row.get(&format!("{}_{side}", column.name)).filter(|value| !value.is_null());
            let text = column.format.spell(&row[column.name]);
            match (bound("low"), bound("high")) {
                (Some(low), Some(high)) => {
                    format!("{text} [{}, {}]", column.format.spell(low), column.format.spell(high))
                }
                _ => text,
            }
        };
        Printed {
            name: self.name.to_owned(),
            title: self.title.to_owned(),
            bold: Vec::new(),
            headings: shown.iter().map(|column| format!("{}{}", column.label, column.format.unit())).collect(),
            numeric: shown.iter().map(|column| !matches!(column.format, Format::Text | Format::Flag)).collect(),
            cells: self.rows.iter().map(|row| shown.iter().map(|column| spell(row, column)).collect()).collect(),
            numbers: (self.rows.iter())
                .map(|row| shown.iter().map(|column| row[column.name].as_f64()).collect())
                .collect(),
        }
    }
}

/// The types that a result cell may have, and whether each may be empty.
pub(crate) trait Cell {
    const OPTIONAL: bool = false;
}

impl Cell for String {}
impl Cell for usize {}
impl<T> Cell for Option<T> {
    const OPTIONAL: bool = true;
}

/// Declares a row type together with its columns: `field: type, format, "Heading";`.
macro_rules! result_row {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty, $format:expr, $label:literal;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        impl $crate::ResultRow for $name {
            const COLUMNS: &'static [$crate::Column] = {
                use $crate::Format::*;
                &[$($crate::Column {
                    name: stringify!($field),
                    field: stringify!($field),
                    label: $label,
                    format: $format,
                    optional: <$type as $crate::table::Cell>::OPTIONAL,
                },)*]
            };
        }
    };
}
pub(crate) use result_row;
