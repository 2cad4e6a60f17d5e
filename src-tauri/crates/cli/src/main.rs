//! The `probe` command. Results go to standard output; progress, notes and errors to standard error.

mod arguments;
mod commands;
mod pipeline;
mod terminal;
mod view_options;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match commands::run(arguments::Arguments::parse().command) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            terminal::tell("error", &format!("{error:#}"));
            if probe_api::is_usage_error(&error) { ExitCode::from(2) } else { ExitCode::FAILURE }
        }
    }
}
