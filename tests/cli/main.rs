//! Tests through the real `probe` program, in one binary so that it is linked once.

mod asking;
mod auditing;
mod bad_studies;
mod classifying;
mod contract;
mod control;
mod control_tables;
mod drill_down;
mod faults;
mod figures;
mod file_forms;
mod grading;
mod hostile_text;
mod import;
mod limits;
mod matching;
mod merging;
mod mining;
mod model_server;
mod outside_agents;
mod paper;
mod pilot;
mod reference_set;
mod reviewers;
mod round_trip;
mod runs;
mod sandboxed;
mod scores;
mod scripted_repo;
mod support;

#[path = "../containers/podman.rs"]
mod podman;
#[path = "../vendors/image.rs"]
mod vendor_image;
#[path = "../vendors/scripted_model.rs"]
mod vendor_model;
