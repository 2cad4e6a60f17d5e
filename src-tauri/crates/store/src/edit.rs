use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;

use probe_model::Row;
use probe_model::schema::{self, Kind, LEDGER, Presence, TableSpec};
use rusqlite::params_from_iter;
use serde_json::Value;

use crate::layout::{self, Inserter};
use crate::query::{condition, spec};
use crate::{Error, Result, Seals, Study, Where, facts};

/// Removing one of their rows, or changing its id, reaches into other tables.
const REFERRED_TO: [(&str, &str); 4] =
    [("repos", "repo"), ("runs", "run_id"), ("bugs", "bug_id"), ("findings", "finding_id")];

/// One transaction's changes to the exchange tables. It reads as the study with those changes made.
pub struct Edit<'a> {
    study: &'a Study,
    trusted: &'a mut BTreeSet<&'static str>,
    changed: BTreeSet<&'static str>,
    inserters: HashMap<&'static str, Inserter>,
}

impl Deref for Edit<'_> {
    type Target = Study;

    fn deref(&self) -> &Study {
        self.study
    }
}

impl<'a> Edit<'a> {
    pub(crate) fn new(study: &'a Study, trusted: &'a mut BTreeSet<&'static str>) -> Self {
        Self { study, trusted, changed: BTreeSet::new(), inserters: HashMap::new() }
    }

    /// `row` is a [`Row`] or a JSON object.
    pub fn insert(&mut self, table: &str, row: impl Into<Value>) -> Result<()> {
        self.write(spec(table), None, object(row.into()))
    }

    /// Sets some cells of the chosen rows, where `null` empties one. Returns how many rows there were.
    pub fn update(&mut self, table: &str, wanted: Where, changes: impl Into<Value>) -> Result<usize> {
        let (spec, changes, mut rows) = (spec(table), object(changes.into()), Vec::new());
        let (sql, values) = condition(spec, wanted);
        layout::each_numbered_row(&self.study.connection, spec, &sql, params_from_iter(values), |seq, row| {
            rows.push((seq, row));
            Ok(())
        })?;
        if REFERRED_TO.iter().any(|&(name, id)| name == table && changes.contains_key(id)) {
            self.touch_all()?;
        }
        let count = rows.len();
        for (seq, before) in rows {
            let mut after = before.clone();
            after.extend(changes.clone());
            after.retain(|_, value| !value.is_null());
            if after != before {
                self.write(spec, Some(seq), after)?;
            }
        }
        Ok(count)
    }

    /// Updates the chosen rows, or adds one with those values where there is none.
    pub fn upsert(&mut self, table: &str, wanted: Where, changes: impl Into<Value>) -> Result<()> {
        let mut row = object(changes.into());
        if self.update(table, wanted, row.clone())? > 0 {
            return Ok(());
        }
        row.extend(wanted.iter().map(|&(column, value)| (column.to_owned(), value.into())));
        self.insert(table, row)
    }

    /// Removes the chosen rows, and every row that refers to one. Returns how many were chosen.
    pub fn delete(&mut self, table: &str, wanted: Where) -> Result<usize> {
        let count = self.count(table, wanted)?;
        if count == 0 {
            return Ok(0);
        }
        if REFERRED_TO.iter().any(|&(name, _)| name == table) {
            self.touch_all()
        } else {
            self.touch(spec(table).name)
        }?;
        let (sql, values) = condition(spec(table), wanted);
        let mut statement = self.study.connection.prepare_cached(&format!("DELETE FROM {table} WHERE {sql}"))?;
        statement.execute(params_from_iter(values))?;
        Ok(count)
    }

    fn write(&mut self, spec: &'static TableSpec<'static>, seq: Option<i64>, row: Row) -> Result<()> {
        self.touch(spec.name)?;
        let (connection, row) = (&self.study.connection, as_imported(spec, row));
        for name in row.keys().filter(|name| spec.field(name).is_none()) {
            layout::announce(connection, spec.name, name)?;
        }
        self.inserters.entry(spec.name).or_insert_with(|| Inserter::new(spec)).write(connection, seq, &row)
    }

    fn touch_all(&mut self) -> Result<()> {
        schema::tables().try_for_each(|spec| self.touch(spec.name))
    }

    /// A table is checked before its first change, or its new seal would cover for an outsider's edit.
    fn touch(&mut self, table: &'static str) -> Result<()> {
        if LEDGER.contains(&table) || !self.changed.insert(table) || self.trusted.contains(table) {
            return Ok(());
        }
        if Seals::of_table(&self.study.connection, table)? != self.study.stored_seals()?.tables.remove(table) {
            return Err(Error::Altered);
        }
        self.trusted.insert(table);
        Ok(())
    }

    pub(crate) fn reseal(self) -> Result<()> {
        if self.changed.is_empty() {
            return Ok(());
        }
        let (connection, mut tables) = (&self.study.connection, self.study.stored_seals()?.tables);
        for table in self.changed {
            match Seals::of_table(connection, table)? {
                Some(digest) => tables.insert(table.to_owned(), digest),
                None => tables.remove(table),
            };
        }
        Seals::from_tables(tables, self.study.about()?.origin).store(connection)?;
        facts::store_checksum(connection)
    }
}

fn object(value: Value) -> Row {
    let Value::Object(row) = value else { unreachable!("a row is a JSON object") };
    row
}

/// Spells the cells as import would, so that the digest survives export and import.
fn as_imported(spec: &TableSpec, mut row: Row) -> Row {
    for (name, cell) in &mut row {
        match (spec.field(name).map(|field| field.kind), cell.as_str()) {
            (Some(Kind::Id | Kind::Label | Kind::Path), Some(text)) => *cell = text.trim().into(),
            (Some(Kind::Level), Some(text)) => *cell = text.trim().to_lowercase().into(),
            _ => {}
        }
    }
    row.retain(|_, cell| !cell.is_null() && *cell != "");
    for field in spec.fields {
        if let Presence::Default(text) = field.presence {
            row.entry(field.name).or_insert_with(|| serde_json::from_str(text).unwrap_or_else(|_| text.into()));
        }
    }
    row
}
