//! The rows of the result tables: what analysis produces, figures draw and a published study stores.
//!
//! Shares run from 0 to 1. `None` is a value that is unknown or undefined, never zero.

mod comparison;
mod control;
mod history;
mod pipeline;
mod repeats;
mod scores;
mod types;
mod validity;

pub use comparison::*;
pub use control::*;
pub use history::*;
pub use pipeline::*;
pub use repeats::*;
pub use scores::*;
pub use types::*;
pub use validity::*;

/// The name of a row that pools every repository or every configuration.
pub const ALL: &str = "all";
