//! How the rows of an exchange table lie in SQL: plain fields in NAME, prose in NAME_text.

use probe_model::Row;
use probe_model::schema::{Field, Kind, TableSpec};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params, params_from_iter};
use serde_json::Value;

use crate::{Error, Result};

pub(crate) struct Inserter {
    spec: &'static TableSpec<'static>,
    /// Each statement with its fields. The last one also takes the extra columns.
    parts: Vec<(String, Vec<&'static Field>)>,
}

impl Inserter {
    pub fn new(spec: &'static TableSpec<'static>) -> Self {
        let (prose, plain): (Vec<&Field>, Vec<&Field>) =
            spec.fields.iter().partition(|field| field.kind == Kind::Prose);
        let part = |suffix: &str, fields: Vec<&'static Field>, takes_extra: bool| {
            let mut names: Vec<String> = fields.iter().map(|field| format!("\"{}\"", field.name)).collect();
            names.extend(takes_extra.then(|| "extra".to_owned()));
            let marks = ", ?".repeat(names.len());
            // REPLACE would delete the row first, and with it everything that refers to it.
            let changes: Vec<String> = names.iter().map(|name| format!("{name} = excluded.{name}")).collect();
            let (table, names, changes) = (spec.name, names.join(", "), changes.join(", "));
            let upsert = format!("ON CONFLICT (seq) DO UPDATE SET {changes}");
            (format!("INSERT INTO {table}{suffix} (seq, {names}) VALUES (?{marks}) {upsert}"), fields)
        };
        let mut parts = vec![part("", plain, prose.is_empty())];
        parts.extend((!prose.is_empty()).then(|| part("_text", prose, true)));
        Self { spec, parts }
    }

    pub fn insert(&self, connection: &Connection, row: &Row) -> Result<()> {
        self.write(connection, None, row)
    }

    /// Overwrites the row at `seq`, or with none adds one at the end.
    pub fn write(&self, connection: &Connection, mut seq: Option<i64>, row: &Row) -> Result<()> {
        let is_extra = |(name, value): &(&String, &Value)| !value.is_null() && self.spec.field(name).is_none();
        let extra: Row = row.iter().filter(is_extra).map(|(name, value)| (name.clone(), value.clone())).collect();
        let extra = (!extra.is_empty()).then(|| Value::String(Value::Object(extra).to_string()));
        for (place, (sql, fields)) in self.parts.iter().enumerate() {
            let values = fields.iter().map(|field| row.get(field.name));
            let values = values.chain((place + 1 == self.parts.len()).then_some(extra.as_ref())).map(to_sql);
            let key = std::iter::once(seq.map_or(ValueRef::Null, ValueRef::Integer));
            connection.prepare_cached(sql)?.execute(params_from_iter(key.chain(values)))?;
            seq = seq.or(Some(connection.last_insert_rowid()));
        }
        Ok(())
    }
}

/// Notes a column that the format does not define, so that export knows of it before its first value.
pub(crate) fn announce(connection: &Connection, table: &str, column: &str) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO extra_columns (table_name, name) VALUES (?, ?)";
    connection.prepare_cached(sql)?.execute([table, column])?;
    Ok(())
}

fn to_sql(value: Option<&Value>) -> ValueRef<'_> {
    match value {
        Some(Value::String(text)) => ValueRef::Text(text.as_bytes()),
        Some(Value::Bool(flag)) => ValueRef::Integer(i64::from(*flag)),
        Some(Value::Number(number)) => match number.as_i64() {
            Some(whole) => ValueRef::Integer(whole),
            None => number.as_f64().map_or(ValueRef::Null, ValueRef::Real),
        },
        _ => ValueRef::Null,
    }
}

/// The table joined to its prose, for a FROM clause.
pub(crate) fn joined(spec: &TableSpec) -> String {
    let has_prose = spec.fields.iter().any(|field| field.kind == Kind::Prose);
    if has_prose { format!("{0} LEFT JOIN {0}_text USING (seq)", spec.name) } else { spec.name.to_owned() }
}

/// Visits the rows that meet `condition`, whole and in their order. Empty cells are left out.
pub(crate) fn each_row(
    connection: &Connection,
    spec: &TableSpec,
    condition: &str,
    parameters: impl Params,
    mut visit: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    each_numbered_row(connection, spec, condition, parameters, |_, row| visit(row))
}

/// As [`each_row`], with each row's `seq`.
pub(crate) fn each_numbered_row(
    connection: &Connection,
    spec: &TableSpec,
    condition: &str,
    parameters: impl Params,
    mut visit: impl FnMut(i64, Row) -> Result<()>,
) -> Result<()> {
    let names: String = spec.fields.iter().map(|field| format!("\"{}\", ", field.name)).collect();
    let sql = format!("SELECT {names}extra, seq FROM {} WHERE {condition} ORDER BY seq", joined(spec));
    let mut statement = connection.prepare_cached(&sql)?;
    let mut stored_rows = statement.query(parameters)?;
    while let Some(stored) = stored_rows.next()? {
        let mut row = Row::with_capacity(spec.fields.len());
        for (index, field) in spec.fields.iter().enumerate() {
            let value = match stored.get_ref(index)? {
                ValueRef::Null => continue,
                ValueRef::Integer(flag) if field.kind == Kind::Flag => Value::Bool(flag != 0),
                ValueRef::Integer(whole) => whole.into(),
                ValueRef::Real(number) => number.into(),
                text @ ValueRef::Text(_) => text.as_str()?.into(),
                ValueRef::Blob(_) => return Err(Error::Damaged(format!("{}.{} holds bytes", spec.name, field.name))),
            };
            row.insert(field.name.to_owned(), value);
        }
        if let Some(extra) = stored.get_ref(spec.fields.len())?.as_str_or_null()? {
            row.extend(serde_json::from_str::<Row>(extra)?);
        }
        visit(stored.get(spec.fields.len() + 1)?, row)?;
    }
    Ok(())
}
