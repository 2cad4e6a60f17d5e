//! Records for people to read.

mod detail;
pub(crate) mod diff;
mod history;
mod list;

pub use detail::{Counterpart, Detail, RecordView, Summary, Verdict};
pub use diff::{DiffLine, LineKind};
pub(crate) use history::change_of;
pub use history::{Fix, History};
pub(crate) use list::ListingCache;
pub use list::{GroupInfo, ListQuery, ListSource, Listing};
