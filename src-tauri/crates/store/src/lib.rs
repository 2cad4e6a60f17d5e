//! The study file: one SQLite database.
//!
//! A [`Builder`] takes rows and puts a finished file in place in one step. A [`Study`] opens one for
//! reading and never changes it. It gives analysis its [`probe_model::Facts`], the window its pages of
//! records, and export its rows back. [`Seals`] record what the file held when it was written.
//!
//! One [`Writer`] at a time may change a study. Each of its [`Edit`]s is a transaction that renews the
//! seals, so the file is whole and sealed at whatever moment the process ends.

mod builder;
mod edit;
mod error;
mod facts;
mod header;
mod layout;
mod ledger;
mod lock;
mod migrations;
mod query;
mod records;
mod seals;
mod study;
mod writer;

pub use builder::{Builder, Staged};
pub use edit::Edit;
pub use error::{Error, Result};
pub use ledger::{RequestQuery, RequestSummary, StageLedger, Tally};
pub use lock::is_being_written;
pub use migrations::FORMAT_VERSION;
pub use query::Where;
pub use records::{Judged, PROMPT_COLUMNS, PersonEdit};
pub use seals::Seals;
pub use study::Study;
pub use writer::Writer;
