//! The study file: one SQLite database.
//!
//! A [`Builder`] takes rows and puts a finished file in place in one step. A [`Study`] opens one for
//! reading and never changes it. It gives analysis its [`probe_model::Facts`], the window its pages of
//! records, and export its rows back. [`Seals`] record what the file held when it was written.

mod builder;
mod error;
mod facts;
mod layout;
mod migrations;
mod records;
mod seals;
mod study;

pub use builder::{Builder, Staged};
pub use error::{Error, Result};
pub use migrations::FORMAT_VERSION;
pub use records::{Judged, PROMPT_COLUMNS, PersonEdit};
pub use seals::Seals;
pub use study::Study;
