use serde::Serialize;
use ts_rs::TS;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} {}", .0.what, .0.remedy)]
    Missing(Missing),
    #[error("the study has no {flag} {value:?}; it has {known}")]
    UnknownValue { flag: &'static str, value: String, known: String },
    #[error("the stored table {name} cannot be read: {cause}")]
    BadStoredTable { name: &'static str, cause: serde_json::Error },
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    Polars(#[from] polars::error::PolarsError),
}

/// Why a table has no rows: what the study lacks, and the step that supplies it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Missing {
    pub what: String,
    pub remedy: String,
}

impl Error {
    pub fn missing(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Missing(Missing { what: what.into(), remedy: remedy.into() })
    }

    pub(crate) fn needs_records() -> Self {
        Self::missing(
            "This needs records, and a published study holds only the tables that were printed.",
            "Open the simulated study to see it, or import results of your own.",
        )
    }
}
