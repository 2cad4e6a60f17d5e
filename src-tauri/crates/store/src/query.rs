//! Reading any exchange table's rows by the values of their columns.

use probe_model::Row;
use probe_model::schema::{self, TableSpec};
use rusqlite::params_from_iter;

use crate::layout::each_row;
use crate::{Result, Study};

/// Columns with the value that each must have. A row that only names a finding or a bug, as in
/// `matches`, can be chosen by that record's `repo` or `run_id` too.
pub type Where<'a> = &'a [(&'static str, &'a str)];

pub(crate) fn spec(name: &str) -> &'static TableSpec<'static> {
    schema::table(name).expect("the name is an exchange table's")
}

/// The SQL condition, and the values of its parameters.
pub(crate) fn condition<'a>(spec: &TableSpec, wanted: Where<'a>) -> (String, Vec<&'a str>) {
    let (own, through): (Vec<_>, Vec<_>) = wanted.iter().partition(|(column, _)| spec.field(column).is_some());
    let all_of = |tests: &[&(&str, &str)]| {
        tests.iter().fold("true".to_owned(), |sql, (column, _)| format!("{sql} AND \"{column}\" = ?"))
    };
    let mut sql = all_of(&own);
    if !through.is_empty() {
        let links = [
            ("finding_id", "finding_id", "findings"),
            ("finding_a", "finding_id", "findings"),
            ("bug_id", "bug_id", "bugs"),
        ];
        let (column, id, records) =
            links.into_iter().find(|link| spec.field(link.0).is_some()).expect("the table names a record");
        sql += &format!(" AND {column} IN (SELECT {id} FROM {records} WHERE {})", all_of(&through));
    }
    (sql, own.iter().chain(&through).map(|(_, value)| *value).collect())
}

impl Study {
    /// Whole rows, in the table's order. Empty cells are left out.
    pub fn rows(&self, table: &str, wanted: Where) -> Result<Vec<Row>> {
        let ((sql, values), mut rows) = (condition(spec(table), wanted), Vec::new());
        each_row(&self.connection, spec(table), &sql, params_from_iter(values), |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    pub fn row(&self, table: &str, wanted: Where) -> Result<Option<Row>> {
        Ok(self.rows(table, wanted)?.pop())
    }

    pub fn count(&self, table: &str, wanted: Where) -> Result<usize> {
        let (sql, values) = condition(spec(table), wanted);
        let mut statement = self.connection.prepare_cached(&format!("SELECT count(*) FROM {table} WHERE {sql}"))?;
        Ok(statement.query_row(params_from_iter(values), |row| row.get::<_, u32>(0))? as usize)
    }

    /// How many rows have a value in the column, which is not one of prose.
    pub fn count_given(&self, table: &str, column: &'static str) -> Result<usize> {
        let sql = format!("SELECT count(\"{column}\") FROM {}", spec(table).name);
        Ok(self.connection.query_row(&sql, [], |row| row.get::<_, u32>(0))? as usize)
    }
}
