use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use probe_model::{About, Row, Sink, schema};
use rusqlite::Connection;
use tempfile::TempPath;

use crate::layout::{self, Inserter};
use crate::lock::WriteLock;
use crate::{Error, Result, Seals, migrations};

/// A file beside its target, which takes the target's name only once it is whole.
/// Dropped before that, it leaves nothing behind.
pub struct Staged {
    path: TempPath,
    target: PathBuf,
    overwrite: bool,
}

impl Staged {
    pub fn new(target: &Path, overwrite: bool) -> Result<Self> {
        // Renaming over a device or a pipe would replace it, not write to it.
        if target.exists() && !target.is_file() {
            return Err(io::Error::other(if target.is_dir() {
                "it is a folder"
            } else {
                "it is not an ordinary file"
            })
            .into());
        }
        if !overwrite && target.exists() {
            return Err(Error::Exists);
        }
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // A temporary file would be private to its owner, and this one is going to be shared.
        let file = tempfile::Builder::new()
            .prefix(".probe-")
            .suffix(".part")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        Ok(Self { path: file.into_temp_path(), target: target.to_owned(), overwrite })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// For a file that can be made again, and so need not wait for the disk.
    pub fn commit_unsynced(self) -> Result<()> {
        let moved =
            if self.overwrite { self.path.persist(&self.target) } else { self.path.persist_noclobber(&self.target) };
        moved.map_err(|failure| match failure.error.kind() {
            io::ErrorKind::AlreadyExists => Error::Exists,
            _ => failure.error.into(),
        })
    }

    pub(crate) fn commit_study(self) -> Result<()> {
        std::fs::File::options().write(true).open(&self.path)?.sync_all()?;
        let target = self.target.clone();
        // A stage that went on writing to the replaced file would lose what it pays for.
        let _lock = target.exists().then(|| WriteLock::take(&target)).transpose()?;
        self.commit_unsynced()?;
        // SQLite would replay the replaced study's journal into the new one.
        for suffix in ["-wal", "-shm", "-journal"] {
            match std::fs::remove_file(crate::study::sibling(&target, suffix)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Writes a new study. Until [`Builder::finish`] succeeds, whatever is at the target stays as it is.
pub struct Builder {
    // Declared first, so that it closes before the file is removed.
    connection: Connection,
    file: Staged,
    inserters: HashMap<&'static str, Inserter>,
}

impl Builder {
    pub fn create(target: &Path, overwrite: bool) -> Result<Self> {
        let file = Staged::new(target, overwrite)?;
        let mut connection = Connection::open(file.path())?;
        // An unfinished file is thrown away, so it needs no journal. References are checked at the end.
        connection.execute_batch(
            "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; PRAGMA cache_size = -65536;",
        )?;
        connection.set_prepared_statement_cache_capacity(crate::study::CACHED_STATEMENTS);
        migrations::migrate(&mut connection, migrations::FORMAT_VERSION)?;
        connection.execute_batch("BEGIN")?;
        let inserters = schema::tables().map(|spec| (spec.name, Inserter::new(spec))).collect();
        Ok(Self { connection, file, inserters })
    }

    /// Seals the study and moves it into place. `describe` is given the digest of the records.
    pub fn finish(self, mut about: About, describe: impl FnOnce(&mut About, &str)) -> Result<Seals> {
        if let Some(problem) = crate::study::broken_references(&self.connection)?.into_iter().next() {
            return Err(io::Error::other(problem).into());
        }
        let seals = Seals::compute(&self.connection, about.origin)?;
        describe(&mut about, &seals.digest);
        self.connection.execute("INSERT INTO about (json) VALUES (?)", [serde_json::to_string(&about)?])?;
        seals.store(&self.connection)?;
        crate::facts::store_checksum(&self.connection)?;
        self.connection.execute_batch("COMMIT")?;
        self.connection.close().map_err(|(_, error)| error)?;
        self.file.commit_study()?;
        Ok(seals)
    }
}

impl Sink for Builder {
    fn columns(&mut self, table: &str, names: &[String]) -> io::Result<()> {
        let spec = schema::table(table);
        for name in names.iter().filter(|name| spec.is_none_or(|spec| spec.field(name).is_none())) {
            layout::announce(&self.connection, table, name).map_err(io::Error::other)?;
        }
        Ok(())
    }

    fn push(&mut self, table: &str, mut row: Row) -> io::Result<()> {
        if let Some(inserter) = self.inserters.get(table) {
            return inserter.insert(&self.connection, &row).map_err(io::Error::other);
        }
        row.retain(|_, value| !value.is_null());
        let sql = "INSERT INTO results (table_name, json) VALUES (?, ?)";
        self.connection.execute(sql, [table, &serde_json::to_string(&row)?]).map_err(io::Error::other)?;
        Ok(())
    }
}
