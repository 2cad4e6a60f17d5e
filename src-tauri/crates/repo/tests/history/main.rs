//! The crate against scripted and generated repositories, and against a mock of GitHub on this machine.

mod anchors;
mod changes;
mod clones;
mod fixed;
mod generated;
mod github;
mod rules;
mod script;
mod snapshots;
mod szz;
mod tools;
mod windows;
