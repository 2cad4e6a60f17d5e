//! From a study and a filter to tidy tables.
//!
//! A [`Dataset`] holds a study's facts as Polars frames. A [`Scope`] is the part of it that a filter
//! leaves. Each [`Analysis`] in [`tables`] turns a scope into rows, and [`records`] leads back from a
//! value to the records behind it. Polars does the work that grows with the records; the means and
//! fits over its few groups are plain Rust in a fixed order, so that threads cannot change a digit.
//!
//! Polars panics on an async runtime's own threads: call this crate from a blocking one.

mod analysis;
mod clusters;
mod dataset;
mod error;
mod frames;
pub mod records;
pub mod remedies;
mod scope;
pub mod tables;
mod tally;

pub use analysis::{Analysis, AnyAnalysis, Computed};
pub use dataset::Dataset;
pub use error::{Error, Missing, Result};
pub use scope::Scope;
