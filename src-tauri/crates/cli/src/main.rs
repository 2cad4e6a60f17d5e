//! The `probe` command. Results go to standard output; progress, notes and errors to standard error.

mod arguments;
mod commands;
mod terminal;
mod view_options;

use std::process::ExitCode;

use clap::Parser;
use probe_api::UsageError;

fn main() -> ExitCode {
    match commands::run(arguments::Arguments::parse().command) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            terminal::tell("error", &format!("{error:#}"));
            if error.is::<UsageError>() { ExitCode::from(2) } else { ExitCode::FAILURE }
        }
    }
}
