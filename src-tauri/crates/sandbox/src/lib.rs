//! Running commands in a container, on Docker or Podman, local or remote.
//!
//! A [`Config`] leads to an [`Engine`], which builds images and starts a [`Container`] from one. A container has no
//! network, no mounts and no capabilities, so whatever it needs is uploaded or piped in. It runs each [`Command`] to
//! an [`Output`], and is removed when dropped. One that outlives a crash ends by itself, and carries a label by which
//! [`Engine::sweep`] finds it.
//!
//! Every call blocks, so none may be made from an asynchronous task. An image needs `/bin/sh` and the basic utilities.

mod build;
mod command;
mod config;
mod container;
mod engine;
mod error;
mod excerpt;
mod files;
mod isolation;
mod pipe;
mod run;
mod waiting;

pub use build::Built;
pub use command::{Command, Ending, Output};
pub use config::Config;
pub use container::Container;
pub use engine::Engine;
pub use error::Error;
pub use pipe::Pipe;
