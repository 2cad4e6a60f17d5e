//! The commands that the command line and the window both call.
//!
//! [`transfer`] makes and unmakes study files. A [`Session`] is one study, open for reading: it draws
//! any of the [`views`] for a [`Request`], lists the [`records`] behind a mark, and exports.
//! The [`pipeline`] changes a study, and the [`ledger`] shows what it asked of models.
//! Every call blocks, and none may run on an async runtime's own threads.

#[cfg(test)]
mod bindings;
pub mod export;
pub mod grading;
pub mod ledger;
mod methods;
pub mod records;
mod redact;
mod report;
mod request;
mod session;
mod table_text;
pub mod transfer;
pub mod verify;
pub mod views;
pub mod workspace;

pub use probe_analysis::Missing;
pub use probe_figures::output::ImageFormat;
pub use probe_figures::{Theme, venue};
pub use probe_formats::ExportFormat;
pub use probe_model::UsageError;
pub use probe_pipeline as pipeline;
pub use redact::Redaction;
pub use request::{Options, Request, is_usage_error};
pub use session::{Page, Session, StudyInfo, TableState};
pub use table_text::{TableFormat, TableText};
