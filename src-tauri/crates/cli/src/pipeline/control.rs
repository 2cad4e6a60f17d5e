//! The commands of the control experiment.

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use probe_api::pipeline::control::{self, NewPatches};
use probe_api::pipeline::{self, Settings, StageRequest, Task};

use super::arguments::{RunFlags, SignatureFlags, StageFlags};
use super::commands::{report, run_stage};
use crate::arguments::ReportFormat;
use crate::terminal::interruptibly;

#[derive(Subcommand)]
pub enum ControlCommand {
    /// Add a reference set that is a base commit and its fixes: a folder of patches, or SWE-sweep's tasks
    AddPatches {
        study: PathBuf,
        folder: PathBuf,
        /// The repository [default: the task's URL]
        #[arg(long, value_name = "PATH|URL")]
        clone: Option<String>,
        /// The base commit [default: the task's]
        #[arg(long, value_name = "REV")]
        snapshot: Option<String>,
        /// [default: as its origin, or its folder, is named]
        #[arg(long, value_name = "OWNER/NAME")]
        name: Option<String>,
        /// The folder that holds the audited code [default: a suggestion]
        #[arg(long, value_name = "DIR")]
        source_root: Option<String>,
    },
    /// Build the fixed trees, and check them with the fixes' own tests where there is an environment
    Control {
        study: PathBuf,
        /// Only this repository; can be repeated
        #[arg(long, value_name = "OWNER/NAME")]
        repo: Vec<String>,
        /// Runs the tests that are named after it, or where it has {tests} [default: the environment's]
        #[arg(long, value_name = "COMMAND")]
        test: Option<String>,
        /// Only say which fixes apply
        #[arg(long)]
        dry_run: bool,
        #[arg(long, value_name = "FILE")]
        settings: Option<PathBuf>,
        #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
        format: ReportFormat,
    },
    /// Have a judge read each report, and run a script that is written for it
    #[command(mut_arg("model", |model| model.required(true)))]
    Examine {
        #[command(flatten)]
        stage: StageFlags,
        /// Only this configuration; can be repeated
        #[arg(long)]
        config: Vec<String>,
        /// Run nothing, although there is an environment
        #[arg(long)]
        read_only: bool,
    },
    /// Add a finding to the reference set
    Adopt {
        study: PathBuf,
        finding_id: String,
        #[command(flatten)]
        signature: SignatureFlags,
    },
}

/// Returns whether all the work was done.
pub fn run(command: ControlCommand) -> Result<bool> {
    match command {
        ControlCommand::AddPatches { study, folder, clone, snapshot, name, source_root } => {
            let new = NewPatches { folder, location: clone, name, snapshot, source_root };
            report(&interruptibly("Reading", |job| control::add_patches(&study, &new, job))?, ReportFormat::Text)
        }
        ControlCommand::Control { study, repo, test, dry_run, settings, format } => {
            let mut request = StageRequest::unasked(Task::Control { test_command: test }, repo);
            request.asking.dry_run = dry_run;
            let settings = Settings::load(settings.as_deref())?;
            report(&interruptibly("Starting", |job| pipeline::run(&study, &request, &settings, job))?, format)
        }
        ControlCommand::Examine { stage, config, read_only } => {
            run_stage(Task::Examine { read_only }, stage, RunFlags { config, accept_failures: false })
        }
        ControlCommand::Adopt { study, finding_id, signature } => {
            report(&control::adopt(&study, &finding_id, &signature.into())?, ReportFormat::Text)
        }
    }
}
