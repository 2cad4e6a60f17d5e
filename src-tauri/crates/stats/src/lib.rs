//! Numerics on slices. This crate knows nothing of studies.
//!
//! Whatever is random here has a fixed seed, and no result depends on the number of threads.

pub mod bootstrap;
pub mod correlation;
pub mod cover;
pub mod discovery;
pub mod fix_position;
mod optimise;
pub mod proportion;
pub mod rank_test;
mod summary;

pub use summary::{components, f1, jensen_shannon, mean, mid_ranks, quantile, ratio, standard_deviation};
