//! The desktop shell: one window, and commands that pass straight on to `probe_api`.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod audit;
mod commands;
mod grading;
#[cfg(target_os = "linux")]
mod graphics;
mod jobs;
mod pipeline;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use probe_api::workspace::{Catalogue, Target, Workspace};
use tauri::Manager;

/// Explore a PROBE study in a window.
#[derive(Parser)]
#[command(name = "probe-workbench", version)]
struct Arguments {
    /// A study to open, or a folder of exchange tables to import
    study: Option<PathBuf>,
    /// Open a built-in study
    #[arg(long, value_name = "NAME", conflicts_with = "study")]
    example: Option<String>,
    /// On Linux, draw without the graphics card, for a window that stays blank or crashes
    #[arg(long)]
    safe_graphics: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if cfg!(target_os = "linux")
        && ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var_os(name).is_none_or(|value| value.is_empty()))
    {
        eprintln!("error: there is no display to open a window on; the `probe` command works without one");
        return ExitCode::FAILURE;
    }
    #[cfg(target_os = "linux")]
    if let Err(error) = graphics::apply_workarounds(arguments.safe_graphics) {
        eprintln!("warning: the graphics settings could not be applied: {error}");
    }
    let Arguments { study, example, .. } = arguments;
    let launch =
        study.map(|path| Target::Path { path: without_scheme(path) }).or(example.map(|name| Target::Example { name }));

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(Catalogue::new(launch))
        .manage(jobs::Jobs::default())
        .manage(grading::OpenGrading::default())
        .setup(|app| {
            app.manage(Workspace::new(&app.path().app_config_dir()?, &app.path().app_cache_dir()?));
            Ok(())
        })
        .invoke_handler(commands::handler());
    match app.run(tauri::generate_context!()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// File managers pass a double-clicked file as a `file://` address.
fn without_scheme(path: PathBuf) -> PathBuf {
    let address = path.to_str().filter(|text| text.starts_with("file://")).and_then(|text| url::Url::parse(text).ok());
    address.and_then(|address| address.to_file_path().ok()).unwrap_or(path)
}
