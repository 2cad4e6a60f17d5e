//! Coding agents and other finders in a container, and the relay to their model.
//!
//! [`run_vendor`] and [`run_command`] carry out an [`Errand`] in a container that has no network, and say how it
//! [`Finished`]. Meanwhile a small script in the container listens on loopback, and passes each connection to the host
//! over its standard streams. There the [`Relay`] rewrites or refuses the request, asks the [`Meter`] for leave, adds
//! the key, and streams the answer back without it. Everything that comes out of the container is untrusted.

mod bridge;
mod clis;
mod command;
mod errand;
mod error;
mod http;
mod relay;
mod watch;

pub use clis::{Vendor, run_vendor};
pub use command::run_command;
pub use errand::{Errand, Finish, Finished};
pub use error::Error;
pub use relay::{Exchange, Meter, Relay};
