//! The vocabulary that every other crate shares. Nothing here touches a file.
//!
//! [`schema`] describes the exchange tables, whose [`Row`]s stream from a reader into a [`Sink`].
//! [`Facts`] is the part of a study that analysis reads. Analysis turns it and a [`Filter`] into the
//! rows of [`results`], and a [`Selection`] leads from any drawn value back to its records.

mod about;
pub mod control;
pub mod display;
pub mod facts;
mod filter;
mod job;
pub mod results;
pub mod schema;
mod selection;
mod table;
mod usage;

pub use about::{About, Derivation, Origin, Parent};
pub use facts::Facts;
pub use filter::{Filter, Parameters};
pub use job::{Job, Progress};
pub use schema::{Row, Sink};
pub use selection::{Dimension, RecordKind, Selection, SortColumn};
pub use table::{Column, Format, Printed, ResultRow, Table};
pub use usage::UsageError;

/// The name under which the reference set stands among the configurations.
pub const HUMAN: &str = "human";
