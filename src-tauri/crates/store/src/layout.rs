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
    rows: i64,
}

impl Inserter {
    pub fn new(spec: &'static TableSpec<'static>) -> Self {
        let (prose, plain): (Vec<&Field>, Vec<&Field>) =
            spec.fields.iter().partition(|field| field.kind == Kind::Prose);
        let part = |suffix: &str, fields: Vec<&'static Field>, takes_extra: bool| {
            let mut names: Vec<String> = fields.iter().map(|field| format!("\"{}\"", field.name)).collect();
            names.extend(takes_extra.then(|| "extra".to_owned()));
            let marks = ", ?".repeat(names.len());
            (format!("INSERT INTO {}{suffix} (seq, {}) VALUES (?{marks})", spec.name, names.join(", ")), fields)
        };
        let mut parts = vec![part("", plain, prose.is_empty())];
        parts.extend((!prose.is_empty()).then(|| part("_text", prose, true)));
        Self { spec, parts, rows: 0 }
    }

    pub fn insert(&mut self, connection: &Connection, row: &Row) -> Result<()> {
        self.rows += 1;
        let is_extra = |(name, value): &(&String, &Value)| !value.is_null() && self.spec.field(name).is_none();
        let extra: Row = row.iter().filter(is_extra).map(|(name, value)| (name.clone(), value.clone())).collect();
        let extra = (!extra.is_empty()).then(|| Value::String(Value::Object(extra).to_string()));
        for (place, (sql, fields)) in self.parts.iter().enumerate() {
            let values = fields.iter().map(|field| row.get(field.name));
            let values = values.chain((place + 1 == self.parts.len()).then_some(extra.as_ref())).map(to_sql);
            let seq = std::iter::once(ValueRef::Integer(self.rows));
            connection.prepare_cached(sql)?.execute(params_from_iter(seq.chain(values)))?;
        }
        Ok(())
    }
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
    let names: String = spec.fields.iter().map(|field| format!("\"{}\", ", field.name)).collect();
    let sql = format!("SELECT {names}extra FROM {} WHERE {condition} ORDER BY seq", joined(spec));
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
        visit(row)?;
    }
    Ok(())
}
