//! Tests through the real `probe` program, in one binary so that it is linked once.

mod bad_studies;
mod contract;
mod drill_down;
mod figures;
mod file_forms;
mod import;
mod paper;
mod reviewers;
mod scores;
mod support;
