//! Vectors by the hash of their text, in one SQLite file for each model.
//!
//! SQLite takes care of other processes and of one that is killed, and a checksum on each row catches damage.
//! Nothing that goes wrong here is an error, since a vector that is lost can be computed again.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior};

use super::{DIMENSIONS, Key, Vector};

/// Changes whenever the same model would give a text another vector, or the file's layout changes.
const VERSION: u32 = 1;
const WAIT_FOR_OTHERS: Duration = Duration::from_secs(5);

pub(super) struct Cache {
    path: PathBuf,
    failure: Option<String>,
}

impl Cache {
    pub fn open(folder: &Path, model: &str) -> Self {
        Self { path: folder.join("embeddings").join(format!("{model}-{VERSION}.sqlite")), failure: None }
    }

    pub fn read<'a>(&mut self, keys: impl Iterator<Item = &'a Key>) -> Vec<(Key, Box<Vector>)> {
        let mut found = Vec::new();
        let select = || {
            let mut connection = self.connect()?;
            let transaction = connection.transaction()?;
            let mut select = transaction.prepare("SELECT vector FROM vectors WHERE key = ?")?;
            for key in keys {
                let unpacked = |row: &rusqlite::Row| Ok(row.get_ref(0)?.as_blob().ok().and_then(|it| unpack(key, it)));
                found.extend(select.query_row([key], unpacked).optional()?.flatten().map(|vector| (*key, vector)));
            }
            Ok(())
        };
        if let Err(error) = select() {
            self.discard_if_damaged(&error);
        }
        found
    }

    pub fn write(&mut self, vectors: &[(Key, Box<Vector>)]) {
        let insert = || {
            let mut connection = self.connect()?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (key, vector) in vectors {
                let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO vectors VALUES (?, ?)")?;
                insert.execute((key, pack(key, vector)))?;
            }
            transaction.commit()
        };
        let outcome = match self.path.parent().map_or(Ok(()), fs::create_dir_all) {
            Ok(()) => (insert().or_else(|error| if self.discard_if_damaged(&error) { insert() } else { Err(error) }))
                .map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        self.failure = outcome.err().or(self.failure.take());
    }

    pub fn warning(&self) -> Option<String> {
        let (cause, path) = (self.failure.as_ref()?, self.path.display());
        Some(format!("embeddings could not be kept in {path} ({cause}), so they will be computed again next time"))
    }

    /// Each use connects anew, so that a file that was deleted or replaced meanwhile is not held on to.
    fn connect(&self) -> rusqlite::Result<Connection> {
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(WAIT_FOR_OTHERS)?;
        // Five rows fill such a page. The journal needs no syncing to survive a killed process.
        connection.execute_batch(
            "PRAGMA page_size = 8192;
             PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)",
        )?;
        Ok(connection)
    }

    fn discard_if_damaged(&self, error: &rusqlite::Error) -> bool {
        // A table or a column whose name is damaged gives SQLite's generic error.
        let is_damaged = matches!(error, rusqlite::Error::SqlInputError { .. })
            || matches!(
                error.sqlite_error_code(),
                Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            );
        is_damaged && fs::remove_file(&self.path).is_ok()
    }
}

fn pack(key: &Key, vector: &Vector) -> Vec<u8> {
    let mut bytes: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
    bytes.extend(checksum(key, &bytes));
    bytes
}

fn unpack(key: &Key, bytes: &[u8]) -> Option<Box<Vector>> {
    let (values, stored) = bytes.split_at_checked(DIMENSIONS * size_of::<f32>())?;
    let vector = || Box::new(std::array::from_fn(|at| f32::from_le_bytes(values.as_chunks().0[at])));
    (stored == checksum(key, values)).then(vector)
}

/// It covers the key too, because a damaged index can lead to another text's row.
fn checksum(key: &Key, values: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key);
    hasher.update(values);
    hasher.finalize().to_le_bytes()
}
