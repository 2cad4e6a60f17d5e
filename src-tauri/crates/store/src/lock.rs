//! One writer at a time. The system drops the lock when its process ends, so a crash never leaves a study locked.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::study::sibling;
use crate::{Error, Result};

/// [`is_being_written`] holds the lock for an instant, which must not turn a writer away.
const TRIES: usize = 5;

pub(crate) struct WriteLock {
    path: PathBuf,
    _file: File,
}

impl WriteLock {
    pub fn take(study: &Path) -> Result<Self> {
        let path = lock_path(study)?;
        for _ in 0..TRIES {
            let opened = File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let mut file = opened.map_err(|error| match error.kind() {
                io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => Error::ReadOnly,
                _ => error.into(),
            })?;
            match file.try_lock() {
                Ok(()) if is_still_there(&file, &path) => {
                    file.set_len(0)?;
                    write!(file, "{}", std::process::id())?;
                    return Ok(Self { path, _file: file });
                }
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        let holder = std::fs::read_to_string(&path).ok().and_then(|text| text.parse::<u32>().ok());
        Err(Error::Locked(holder.map(|id| format!(" (process {id})")).unwrap_or_default()))
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        // A file that stays behind locks nothing.
        let _ = std::fs::remove_file(&self.path);
    }
}

pub fn is_being_written(study: &Path) -> bool {
    let file = lock_path(study).and_then(File::open);
    file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn lock_path(study: &Path) -> io::Result<PathBuf> {
    Ok(sibling(&study.canonicalize()?, ".lock"))
}

/// The last holder removes the file, perhaps just after this process has opened it.
#[cfg(unix)]
fn is_still_there(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().is_ok_and(|held| path.metadata().is_ok_and(|named| held.ino() == named.ino()))
}

#[cfg(not(unix))]
fn is_still_there(_: &File, path: &Path) -> bool {
    path.exists()
}

/// On Unix, closing any handle of a file drops every lock that SQLite holds on it in this process. So
/// plain reads of a study and write transactions take turns.
pub(crate) fn outside_transactions<T>(work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    work()
}
