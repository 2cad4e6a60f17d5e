use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use probe_model::Origin;
use rusqlite::{OpenFlags, Transaction, TransactionBehavior};

use crate::header::Header;
use crate::lock::{self, WriteLock};
use crate::migrations::{self, FORMAT_VERSION};
use crate::study::connect;
use crate::{Edit, Error, Result, Study};

/// A study opened for changing, by any number of threads.
///
/// It keeps SQLite's rollback journal. With a write-ahead log, a copy of the file alone would lose
/// committed answers after a crash, and network file systems would refuse it.
pub struct Writer {
    study: Mutex<Study>,
    /// The tables that were found to be as their seals say.
    trusted: Mutex<BTreeSet<&'static str>>,
    // Declared last, so that it is released after the file is closed.
    _lock: Option<WriteLock>,
}

impl Writer {
    pub fn open(path: &Path) -> Result<Self> {
        Header::read(path)?;
        let lock = WriteLock::take(path)?;
        let study = Study { connection: connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?, _scratch: None };
        Self::new(study, Some(lock))
    }

    /// Works on a temporary copy, so that the study itself stays as it is.
    pub fn rehearse(path: &Path) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let copy = scratch.path().join("rehearsal.probe");
        Study::open(path)?.save_copy(&copy, false)?;
        let connection = connect(&copy, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.pragma_update(None, "synchronous", "OFF")?;
        Self::new(Study { connection, _scratch: Some(scratch) }, None)
    }

    fn new(mut study: Study, lock: Option<WriteLock>) -> Result<Self> {
        if study.about()?.origin == Origin::Published {
            return Err(Error::Published);
        }
        if study.connection.is_readonly(rusqlite::MAIN_DB)? {
            return Err(Error::ReadOnly);
        }
        lock::outside_transactions(|| {
            // Removed rows can hold code and names, which must not linger in free pages.
            study.connection.execute_batch(
                "PRAGMA journal_mode = DELETE; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_size = -65536;",
            )?;
            match migrations::version(&study.connection)? {
                FORMAT_VERSION => Ok(()),
                _ => migrations::migrate(&mut study.connection, FORMAT_VERSION),
            }
        })?;
        study.facts()?;
        Ok(Self { study: Mutex::new(study), trusted: Mutex::default(), _lock: lock })
    }

    /// Nothing can be written while this is held.
    pub fn read(&self) -> MutexGuard<'_, Study> {
        self.study.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes all of the changes or none. They are on the disk, and sealed, when this returns.
    pub fn edit<T, E: From<Error>>(
        &self,
        change: impl FnOnce(&mut Edit) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let study = self.read();
        let mut trusted = self.trusted.lock().unwrap_or_else(PoisonError::into_inner);
        lock::outside_transactions(|| {
            let transaction =
                Transaction::new_unchecked(&study.connection, TransactionBehavior::Immediate).map_err(Error::from)?;
            let mut edit = Edit::new(&study, &mut trusted);
            let value = change(&mut edit)?;
            edit.reseal()?;
            transaction.commit().map_err(Error::from)?;
            Ok(value)
        })
    }
}
