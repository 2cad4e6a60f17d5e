//! Tests through the real `probe` program, in one binary so that it is linked once.

mod asking;
mod bad_studies;
mod classifying;
mod contract;
mod drill_down;
mod figures;
mod file_forms;
mod import;
mod matching;
mod merging;
mod mining;
mod model_server;
mod paper;
mod reference_set;
mod reviewers;
mod runs;
mod scores;
mod scripted_repo;
mod support;
