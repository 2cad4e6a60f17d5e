//! Records for people to read.

mod detail;
mod list;

pub use detail::{Counterpart, Detail, RecordView, Summary, Verdict};
pub(crate) use list::ListingCache;
pub use list::{GroupInfo, ListQuery, ListSource, Listing};
