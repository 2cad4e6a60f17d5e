//! The exchange tables. Import, storage, export and the digest are all driven by these declarations.

mod control;
mod pipeline;
mod records;

use std::io;

pub use control::{EXECUTIONS, READINGS};
pub use pipeline::{FUNNEL_STEPS, LEDGER, QUOTED_COLUMNS};

/// One record, by column name. An absent key and `null` both mean "not given".
pub type Row = serde_json::Map<String, serde_json::Value>;

/// Receives a study one row at a time, so that no step holds all of its prose at once.
pub trait Sink {
    /// Announces a table and its columns. It may be called again as further columns turn up.
    fn columns(&mut self, table: &str, names: &[String]) -> io::Result<()>;
    fn push(&mut self, table: &str, row: Row) -> io::Result<()>;
}

/// Result tables of a published study are named `results/NAME`.
pub const RESULTS_PREFIX: &str = "results/";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// An identifier or a name: trimmed, and never retyped.
    Id,
    /// A short free label.
    Label,
    /// A label whose case carries no meaning.
    Level,
    /// Text that is kept to the letter and stored apart from what analysis reads.
    Prose,
    Path,
    Choice(&'static [&'static str]),
    Integer {
        min: i64,
    },
    Number {
        min: f64,
        max: f64,
    },
    Flag,
    Date,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Required,
    Optional,
    /// The value of an empty cell, spelled as in a CSV file.
    Default(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub kind: Kind,
    pub presence: Presence,
}

#[derive(Clone, Copy, Debug)]
pub struct TableSpec<'a> {
    pub name: &'a str,
    pub fields: &'a [Field],
    /// The columns that no two rows may share. Empty where rows may repeat.
    pub key: &'a [&'static str],
}

impl TableSpec<'_> {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// Every table comes after the ones that it refers to.
pub fn tables() -> impl Iterator<Item = &'static TableSpec<'static>> {
    records::TABLES.iter().chain(control::TABLES).chain(pipeline::TABLES)
}

pub fn table(name: &str) -> Option<&'static TableSpec<'static>> {
    tables().find(|spec| spec.name == name)
}

const fn required(name: &'static str, kind: Kind) -> Field {
    Field { name, kind, presence: Presence::Required }
}

const fn optional(name: &'static str, kind: Kind) -> Field {
    Field { name, kind, presence: Presence::Optional }
}

const fn default(name: &'static str, kind: Kind, value: &'static str) -> Field {
    Field { name, kind, presence: Presence::Default(value) }
}

const COUNT: Kind = Kind::Integer { min: 0 };
const ORDINAL: Kind = Kind::Integer { min: 1 };
const AMOUNT: Kind = Kind::Number { min: 0.0, max: f64::MAX };
const PROBABILITY: Kind = Kind::Number { min: 0.0, max: 1.0 };
