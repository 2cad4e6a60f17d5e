//! The six signals that choose pairs for the judge.
//!
//! A [`Filter`] first embeds some [`Record`]s, with the model and the cache that its [`Location`] names. It then
//! gives the [`Pair`]s of them in which any of the [`Signals`] reaches its threshold. [`tune`] goes the other way,
//! from labelled pairs to thresholds.

mod comparison;
mod embedding;
mod error;
mod filter;
mod record;
mod signals;
mod tune;
mod words;

pub use embedding::Location;
pub use error::Error;
pub use filter::{Filter, Pair};
pub use record::Record;
pub use signals::Signals;
pub use tune::{Tuned, tune};
