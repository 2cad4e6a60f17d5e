//! The sandbox, seen from inside real containers on the tests' own Podman service.

mod commands;
mod engine;
mod files;
mod images;
mod isolation;
mod lifetime;
mod podman;
mod support;
