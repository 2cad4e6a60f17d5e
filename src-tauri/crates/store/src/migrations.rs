//! A study's format version is the number of migrations that it has had. A released one never changes.

use std::collections::BTreeSet;

use rusqlite::Connection;

use crate::{Error, Result};

const MIGRATIONS: &[&str] =
    &[include_str!("../migrations/001_records.sql"), include_str!("../migrations/002_pipeline.sql")];

pub const FORMAT_VERSION: usize = MIGRATIONS.len();

/// "PROB", in the header field that SQLite keeps for telling file formats apart.
pub(crate) const APPLICATION_ID: i32 = 0x5052_4f42;

pub(crate) fn version(connection: &Connection) -> Result<usize> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize)
}

pub(crate) fn migrate(connection: &mut Connection, to: usize) -> Result<()> {
    apply(connection, &MIGRATIONS[..to])
}

fn apply(connection: &mut Connection, migrations: &[&str]) -> Result<()> {
    let done = version(connection)?;
    let transaction = connection.transaction()?;
    for sql in &migrations[done..] {
        // A checkout with Windows line ends must write the same schema as any other.
        transaction.execute_batch(&sql.replace('\r', ""))?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
    Ok(transaction.commit()?)
}

/// A file with a view or a trigger in a table's place could make a plain query do anything, so its
/// schema has to be the one that its version's migrations make.
pub(crate) fn check_schema(connection: &Connection) -> Result<()> {
    let mut model = Connection::open_in_memory()?;
    migrate(&mut model, version(connection)?)?;
    match schema(&model)?.symmetric_difference(&schema(connection)?).next() {
        Some((name, _)) => Err(Error::Damaged(format!("`{}` is not as this format defines it", name.escape_debug()))),
        None => Ok(()),
    }
}

fn schema(connection: &Connection) -> Result<BTreeSet<(String, String)>> {
    let mut statement = connection.prepare("SELECT name, sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'")?;
    let objects = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(objects.collect::<rusqlite::Result<_>>()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_migration_keeps_the_rows_and_a_failed_one_changes_nothing() {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, FORMAT_VERSION).unwrap();
        connection.execute("INSERT INTO repos (repo) VALUES ('a/b')", []).unwrap();
        let with = |sql| [MIGRATIONS, &[sql]].concat();

        assert!(apply(&mut connection, &with("DELETE FROM repos; NOT SQL")).is_err());
        assert_eq!(version(&connection).unwrap(), FORMAT_VERSION);

        apply(&mut connection, &with("ALTER TABLE repos ADD stars INTEGER DEFAULT 7")).unwrap();
        let row = connection.query_row("SELECT repo, stars FROM repos", [], |row| Ok((row.get(0)?, row.get(1)?)));
        assert_eq!(row, Ok(("a/b".to_owned(), 7)));
        assert_eq!(version(&connection).unwrap(), FORMAT_VERSION + 1);
    }
}
