//! Finders in real containers, and the relay between them and a scripted model on loopback.
//!
//! `cargo test --workspace --test relay -- --ignored` also installs the vendors' agents from npm, and runs them.

mod agents;
mod endings;
mod image;
mod metering;
#[path = "../containers/podman.rs"]
mod podman;
mod policy;
mod scripted_model;
mod support;
