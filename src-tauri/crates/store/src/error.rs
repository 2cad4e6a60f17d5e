use std::io;

use rusqlite::ErrorCode;

pub type Result<T> = std::result::Result<T, Error>;

/// Each message continues a sentence that begins with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no such file")]
    Missing,
    #[error("it is a folder, not a study; a folder of exchange tables has to be imported first")]
    Folder,
    #[error("it is not a PROBE study ({0})")]
    NotAStudy(&'static str),
    #[error(
        "it comes from a newer version of PROBE Workbench (format {found}, and this version reads up to {known}); \
         update to open it"
    )]
    Newer { found: usize, known: usize },
    #[error("the study is damaged ({0}); restore it from a copy or import its tables again")]
    Damaged(String),
    #[error(
        "its records were changed outside the workbench, or are damaged. `probe verify` names the tables; \
         to accept the changes, export the study and import it again"
    )]
    Altered,
    #[error("it already exists; choose another name, or replace it with --force")]
    Exists,
    #[error("another process is writing to it{0}; wait for that to end. Reading it works meanwhile")]
    Locked(String),
    #[error("it is a published study, which holds result tables and no records to work on")]
    Published,
    #[error("it is read-only, or its folder is; work on a copy")]
    ReadOnly,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType};
        let is_corrupt =
            matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase));
        let is_bad_value =
            matches!(error, FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..));
        match error.sqlite_error_code() {
            _ if is_corrupt || is_bad_value => Self::Damaged(error.to_string()),
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            _ => Self::Sqlite(error),
        }
    }
}

impl From<rusqlite::types::FromSqlError> for Error {
    fn from(error: rusqlite::types::FromSqlError) -> Self {
        Self::Damaged(format!("a stored value cannot be read: {error}"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(format!("stored JSON cannot be read: {error}"))
    }
}
