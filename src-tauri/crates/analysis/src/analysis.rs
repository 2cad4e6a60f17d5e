//! A result table's declaration, and how its rows are come by: computed, cached or published.

use std::ops::Deref;
use std::sync::Arc;

use probe_model::{Column, ResultRow, Row, Table};
use serde_json::Value;

use crate::{Error, Result, Scope};

/// What a reader has to know about a table, a sentence each.
pub(crate) type Notes = Vec<String>;

type Compute<R> = fn(&Scope, &mut Notes) -> Result<Vec<R>>;

pub struct Analysis<R> {
    pub name: &'static str,
    title: &'static str,
    /// The first column's name and heading, where tables share a row type.
    key: Option<(&'static str, &'static str)>,
    compute: Compute<R>,
    needs_records: bool,
    describes_runs: bool,
    is_cached: bool,
}

pub struct Computed<R> {
    pub rows: Vec<R>,
    pub notes: Notes,
}

impl<R> Deref for Computed<R> {
    type Target = [R];

    fn deref(&self) -> &[R] {
        &self.rows
    }
}

impl<R: ResultRow> Analysis<R> {
    /// In a published study, the stored table of this name stands in for `compute`.
    pub(crate) const fn new(name: &'static str, title: &'static str, compute: Compute<R>) -> Self {
        Self { name, title, key: None, compute, needs_records: true, describes_runs: true, is_cached: true }
    }

    /// `compute` works on a published study too, from its other tables.
    pub(crate) const fn derived(self) -> Self {
        Self { needs_records: false, ..self }
    }

    /// No choice of configurations changes it.
    pub(crate) const fn of_reference_set(self) -> Self {
        Self { describes_runs: false, ..self }
    }

    /// It is quick to make and too long to keep for every filter.
    pub(crate) const fn uncached(self) -> Self {
        Self { is_cached: false, ..self }
    }

    pub(crate) const fn keyed(self, name: &'static str, heading: &'static str) -> Self {
        Self { key: Some((name, heading)), ..self }
    }

    pub fn get(&self, scope: &Scope) -> Result<Arc<Computed<R>>> {
        let key = format!("{} {:?} {:?}", self.name, scope.filter, scope.parameters);
        let compute = || {
            let mut notes = Notes::new();
            let rows = if scope.is_published() && self.needs_records {
                self.stored(scope)?
            } else {
                (self.compute)(scope, &mut notes)?
            };
            // A published study can say, in study.json, what a reader should know of each table.
            let remark = scope.facts.about.extra.get("notes").and_then(|notes| notes.get(self.name)?.as_str());
            notes.extend(remark.filter(|_| scope.is_published()).map(str::to_owned));
            Ok(Computed { rows, notes })
        };
        if self.is_cached { scope.dataset.cached(key, compute) } else { compute().map(Arc::new) }
    }

    /// The rows, or none where the study lacks what they need.
    pub fn get_or_empty(&self, scope: &Scope) -> Result<Arc<Computed<R>>> {
        match self.get(scope) {
            Err(Error::Missing(_)) => Ok(Arc::new(Computed { rows: Vec::new(), notes: Notes::new() })),
            result => result,
        }
    }

    /// The published rows under the filter, which can pick among them but cannot recompute them.
    pub(crate) fn stored(&self, scope: &Scope) -> Result<Vec<R>> {
        self.stored_for(scope, scope.filter.narrows_repos())
    }

    /// As [`Self::stored`], for a caller that applies the repository filter itself.
    pub(crate) fn stored_for_all_repos(&self, scope: &Scope) -> Result<Vec<R>> {
        self.stored_for(scope, false)
    }

    fn stored_for(&self, scope: &Scope, narrow_repos: bool) -> Result<Vec<R>> {
        let stored = scope.facts.results.get(self.name).ok_or_else(Error::needs_records)?;
        let columns = self.columns();
        let has = |name: &str| columns.iter().any(|column| column.name == name);
        let narrow_configs = !scope.filter.configs.is_empty() && self.describes_runs;
        let unsupported = [
            ("severity", !scope.filter.severities.is_empty()),
            ("repository", narrow_repos && !has("repo")),
            ("configuration", narrow_configs && !has("config")),
        ];
        if let Some((dimension, _)) = unsupported.into_iter().find(|(_, unsupported)| *unsupported) {
            return Err(Error::missing(
                format!("This table was not published by {dimension}, and there are no records to recompute it from."),
                "Reset the filter to see the published values.",
            ));
        }

        let is_kept = |row: &&Row| {
            let text = |column: &str| row.get(column).and_then(Value::as_str).unwrap_or_default();
            (!narrow_repos || scope.repos.iter().any(|&repo| scope.repo_name(repo) == text("repo")))
                && (!narrow_configs || scope.shows_config(text("config")))
        };
        let parse = |row: &Row| {
            let fields =
                columns.iter().filter_map(|column| Some((column.field.to_owned(), row.get(column.name)?.clone())));
            serde_json::from_value(Value::Object(fields.collect()))
                .map_err(|cause| Error::BadStoredTable { name: self.name, cause })
        };
        let rows: Vec<R> = stored.iter().filter(is_kept).map(parse).collect::<Result<_>>()?;
        if rows.is_empty() {
            return Err(Error::missing(
                "No published row of this table is within the filter.",
                "Widen or reset the filter.",
            ));
        }
        Ok(rows)
    }
}

/// An [`Analysis`] of any row type, for lists of them.
pub trait AnyAnalysis: Sync {
    fn name(&self) -> &'static str;
    fn title(&self) -> &'static str;
    fn columns(&self) -> Vec<Column>;
    /// Its first `most` rows, its notes, and how many rows it has in all.
    fn table(&self, scope: &Scope, most: usize) -> Result<(Table, Vec<String>, usize)>;
}

impl<R: ResultRow> AnyAnalysis for Analysis<R> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn title(&self) -> &'static str {
        self.title
    }

    fn columns(&self) -> Vec<Column> {
        let mut columns = R::COLUMNS.to_vec();
        if let Some((name, label)) = self.key {
            columns.retain(|column| column.name != name);
            columns[0] = Column { name, label, ..columns[0] };
        }
        columns
    }

    fn table(&self, scope: &Scope, most: usize) -> Result<(Table, Vec<String>, usize)> {
        let computed = self.get(scope)?;
        let rows = &computed[..most.min(computed.len())];
        Ok((Table::new(self.name, self.title, self.columns(), rows), computed.notes.clone(), computed.len()))
    }
}
