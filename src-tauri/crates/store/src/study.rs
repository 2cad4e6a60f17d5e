use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use probe_model::{About, Facts, Row, Sink, schema};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use tempfile::TempDir;

use crate::header::{Header, check_version};
use crate::migrations::{self, FORMAT_VERSION};
use crate::{Error, Result, Seals, Staged, facts, layout, lock};

pub(crate) const CACHED_STATEMENTS: usize = 128;
/// A commit waits for an export to finish reading, and a reader for a commit.
const PATIENCE: Duration = Duration::from_secs(1800);

/// A study opened for reading. No byte of its file changes, and nothing appears beside it.
pub struct Study {
    pub(crate) connection: Connection,
    /// Holds the copy that stands in for a file which cannot be read as it lies.
    pub(crate) _scratch: Option<TempDir>,
}

impl Study {
    pub fn open(path: &Path) -> Result<Self> {
        let header = Header::read(path)?;
        // An old format has to be migrated, and reading through a write-ahead log creates files.
        if header.version < FORMAT_VERSION || header.has_log {
            return Self::open_copy(path);
        }
        match connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY) {
            // A writer was killed in the middle of a commit, and undoing that would change the file.
            Err(_) if sibling(&path.canonicalize()?, "-journal").exists() => Self::open_copy(path),
            connection => Ok(Self { connection: connection?, _scratch: None }),
        }
    }

    fn open_copy(path: &Path) -> Result<Self> {
        let (scratch, path) = (tempfile::tempdir()?, path.canonicalize()?);
        let copy = scratch.path().join("study.probe");
        for suffix in ["-journal", "", "-wal"].into_iter().filter(|suffix| sibling(&path, suffix).exists()) {
            // `fs::copy` would pass on a read-only file's permissions.
            let (from, to) = (sibling(&path, suffix), sibling(&copy, suffix));
            lock::outside_transactions(|| io::copy(&mut File::open(from)?, &mut File::create(to)?))?;
        }
        let mut connection = connect(&copy, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        migrations::migrate(&mut connection, FORMAT_VERSION)?;
        Ok(Self { connection, _scratch: Some(scratch) })
    }

    /// Runs several reads on one state of the study, whatever a stage commits meanwhile.
    pub fn at_one_moment<T, E: From<Error>>(
        &self,
        read: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let begin = || self.connection.unchecked_transaction().map_err(Error::from);
        let _transaction = self.connection.is_autocommit().then(begin).transpose()?;
        read()
    }

    pub fn about(&self) -> Result<About> {
        facts::about(&self.connection)
    }

    /// Fails with [`Error::Altered`] unless they are the facts that the study was sealed with.
    pub fn facts(&self) -> Result<Facts> {
        let (facts, is_sealed) = self.facts_as_they_are()?;
        if !is_sealed {
            return Err(self.damage()?.into_iter().next().map_or(Error::Altered, Error::Damaged));
        }
        Ok(facts)
    }

    /// The facts, and whether they are the ones that the study was sealed with.
    pub fn facts_as_they_are(&self) -> Result<(Facts, bool)> {
        self.at_one_moment(|| facts::load(&self.connection))
    }

    pub fn stored_seals(&self) -> Result<Seals> {
        Seals::stored(&self.connection)
    }

    /// Reads every record, prose included.
    pub fn fresh_seals(&self) -> Result<Seals> {
        self.at_one_moment(|| Seals::compute(&self.connection, self.about()?.origin))
    }

    /// What SQLite finds wrong with the file, and the references that lead nowhere.
    pub fn damage(&self) -> Result<Vec<String>> {
        let mut problems = strings(&self.connection, "PRAGMA integrity_check(10)")?;
        problems.retain(|problem| problem != "ok");
        if problems.is_empty() { broken_references(&self.connection) } else { Ok(problems) }
    }

    /// Sends every table to `sink`, the empty ones too.
    pub fn send(&self, sink: &mut dyn Sink) -> Result<()> {
        for table in table_names(&self.connection)? {
            let fields = schema::table(&table).map_or(&[][..], |spec| spec.fields);
            let mut columns: Vec<String> = fields.iter().map(|field| field.name.to_owned()).collect();
            let sql = "SELECT name FROM extra_columns WHERE table_name = ? ORDER BY seq";
            for name in self.connection.prepare_cached(sql)?.query_map([&table], |row| row.get(0))? {
                columns.push(name?);
            }
            sink.columns(&table, &columns)?;
            each_row_of(&self.connection, &table, |row| Ok(sink.push(&table, row)?))?;
        }
        Ok(())
    }

    pub fn save_copy(&self, target: &Path, overwrite: bool) -> Result<()> {
        let file = Staged::new(target, overwrite)?;
        let path = std::path::absolute(file.path())?;
        let name = path.to_str().ok_or_else(|| io::Error::other("its folder's name is not valid Unicode"))?;
        self.connection.execute("VACUUM INTO ?", [name])?;
        file.commit_study()
    }
}

pub(crate) fn connect(path: &Path, access: OpenFlags) -> Result<Connection> {
    // An absolute path cannot be mistaken for a `file:` URI.
    let connection = Connection::open_with_flags(std::path::absolute(path)?, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    // A write-ahead log can hold a later version than the header does.
    check_version(migrations::version(&connection)?)?;
    migrations::check_schema(&connection)?;
    Ok(connection)
}

pub(crate) fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(crate) fn strings(connection: &Connection, sql: &str) -> Result<Vec<String>> {
    Ok(connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}

/// The exchange tables, then the result tables that the study holds.
pub(crate) fn table_names(connection: &Connection) -> Result<Vec<String>> {
    let sql =
        "SELECT table_name FROM results UNION SELECT table_name FROM extra_columns WHERE table_name GLOB 'results/*'";
    Ok(schema::tables().map(|spec| spec.name.to_owned()).chain(strings(connection, sql)?).collect())
}

pub(crate) fn each_row_of(
    connection: &Connection,
    table: &str,
    mut visit: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    if let Some(spec) = schema::table(table) {
        return layout::each_row(connection, spec, "true", [], visit);
    }
    let mut statement = connection.prepare_cached("SELECT json FROM results WHERE table_name = ? ORDER BY seq")?;
    for json in statement.query_map([table], |row| row.get::<_, String>(0))? {
        visit(serde_json::from_str(&json?)?)?;
    }
    Ok(())
}

pub(crate) fn broken_references(connection: &Connection) -> Result<Vec<String>> {
    strings(
        connection,
        "SELECT count(*) || ' rows of ' || \"table\" || ' refer to missing ' || parent
         FROM pragma_foreign_key_check GROUP BY \"table\", parent
         UNION ALL
         SELECT count(*) || ' matches cross repositories'
         FROM matches JOIN findings USING (finding_id) JOIN bugs USING (bug_id)
         WHERE findings.repo <> bugs.repo HAVING count(*) > 0
         UNION ALL
         SELECT count(*) || ' candidates cross repositories'
         FROM candidates JOIN findings USING (finding_id) JOIN bugs USING (bug_id)
         WHERE findings.repo <> bugs.repo HAVING count(*) > 0",
    )
}
