//! The commands that plan, prepare and run audits, and validate their findings.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{ArgGroup, Subcommand, ValueEnum};
use probe_api::pipeline::agenda::{self, Agenda};
use probe_api::pipeline::audit::environment::Recipe;
use probe_api::pipeline::audit::{Audit, Harness, Panel, passes};
use probe_api::pipeline::{self, Asking, Settings, StageRequest, Task, doctor};
use probe_model::display::{count, counted, one_line};

use super::arguments::{RunFlags, StageFlags};
use super::commands::{report, run_stage, show};
use crate::arguments::ReportFormat;
use crate::terminal::{interruptibly, print};

#[derive(Clone, Copy, ValueEnum)]
pub enum HarnessFlag {
    /// Passes with the context document, their source, and their callers and callees
    Full,
    /// The same passes, with only their files' names
    Passes,
    /// One request for the whole repository
    Vanilla,
    /// List, read and grep within --calls, with estimates of the bugs left
    Explore,
}

impl From<HarnessFlag> for Harness {
    fn from(flag: HarnessFlag) -> Self {
        match flag {
            HarnessFlag::Full => Self::Full,
            HarnessFlag::Passes => Self::Passes,
            HarnessFlag::Vanilla => Self::Vanilla,
            HarnessFlag::Explore => Self::Explore,
        }
    }
}

#[derive(Subcommand)]
pub enum AuditCommand {
    /// Divide each snapshot's files into audit passes. It needs no model
    Plan {
        study: PathBuf,
        /// Only this repository; can be repeated
        #[arg(long, value_name = "OWNER/NAME")]
        repo: Vec<String>,
        /// List the passes of the repositories that --repo names
        #[arg(long, requires = "repo")]
        list: bool,
        #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
        format: ReportFormat,
    },
    /// Write out a snapshot with no history, its plan and each pass's prompt, for a finder that runs elsewhere
    Snapshot {
        study: PathBuf,
        #[arg(long, value_name = "OWNER/NAME")]
        repo: String,
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        #[arg(long, value_enum, default_value_t = HarnessFlag::Full)]
        harness: HarnessFlag,
        #[arg(long, value_parser = ["buggy", "fixed"], default_value = "buggy")]
        tree: String,
    },
    /// Give repositories an image in which their code runs, and run their tests in it
    #[command(group(ArgGroup::new("way").required(true).args(["image", "dockerfile", "model"])))]
    Environment {
        #[command(flatten)]
        stage: StageFlags,
        /// An image that the container engine has
        #[arg(long)]
        image: Option<String>,
        /// A Dockerfile, or a folder with one. It is built, with the network, on the snapshot as its context
        #[arg(long, value_name = "PATH")]
        dockerfile: Option<PathBuf>,
        /// The command that runs the test suite
        #[arg(long, value_name = "COMMAND", conflicts_with = "model")]
        test: Option<String>,
        /// The image that the model's Dockerfile has to start from
        #[arg(long, value_name = "IMAGE", requires = "model")]
        base: Option<String>,
        /// Let the model's Dockerfile be built, which runs its commands with network access
        #[arg(long, requires = "model")]
        allow_network: bool,
    },
    /// Have a finder look for bugs in the snapshots
    Audit {
        #[command(flatten)]
        stage: StageFlags,
        /// built-in, codex, claude-code, gemini-cli, or a finder of the settings [default: built-in]
        #[arg(long, value_name = "NAME")]
        finder: Option<String>,
        /// A command that prints findings or SARIF, to be run in the environment as the finder
        #[arg(long)]
        command: Option<String>,
        /// [default: full, or vanilla for a command]
        #[arg(long, value_enum)]
        harness: Option<HarnessFlag>,
        /// How many runs the configuration should have in all
        #[arg(long, value_name = "N", default_value_t = 1)]
        repeats: u32,
        /// The snapshot, the snapshot with the reference fixes applied, or a pair of runs on the two
        #[arg(long, value_parser = ["buggy", "fixed", "both"], default_value = "buggy")]
        tree: String,
        /// The budget of the explore harness
        #[arg(long, value_name = "N", default_value_t = Audit::default().calls)]
        calls: u32,
        /// The row of the leaderboard [default: from the model, the finder and the harness]
        #[arg(long, value_name = "NAME")]
        config: Option<String>,
        /// Give the built-in agent no shell, although there is an environment
        #[arg(long)]
        read_only: bool,
        /// Count passes whose provider could not be reached as failed, and store the rest
        #[arg(long)]
        accept_failures: bool,
        /// The time limit of one pass
        #[arg(long, value_name = "MINUTES", default_value_t = Audit::default().pass_minutes)]
        pass_minutes: f64,
        /// Who writes a repository's context document, if it has none yet [default: --model]
        #[arg(long, value_name = "M")]
        context_model: Option<String>,
    },
    /// Put a sample of each configuration's findings to a panel of judges
    #[command(mut_arg("model", |model| model.hide(true).conflicts_with("tier1")))]
    Validate {
        #[command(flatten)]
        stage: StageFlags,
        /// The judges of every finding
        #[arg(long, value_name = "M,M", value_delimiter = ',', required = true)]
        tier1: Vec<String>,
        /// The judges of the findings on which the first tier does not agree
        #[arg(long, value_name = "M,M", value_delimiter = ',')]
        tier2: Vec<String>,
        /// How many findings to draw from each configuration's first run
        #[arg(long, value_name = "N", default_value_t = Panel::default().sample)]
        sample: usize,
        #[arg(long, default_value_t = 0)]
        seed: u32,
        /// Only this configuration; can be repeated
        #[arg(long)]
        config: Vec<String>,
        /// Give the judges no shell, although there is an environment
        #[arg(long)]
        read_only: bool,
        /// Who writes the panel's context document, if there is none yet [default: the first judge]
        #[arg(long, value_name = "M")]
        context_model: Option<String>,
    },
    /// Carry out whatever the study's saved plan still lacks, in order
    Run {
        #[arg(required_unless_present = "example")]
        study: Option<PathBuf>,
        /// Only save this file as the study's plan
        #[arg(long, value_name = "PLAN.toml", group = "instead")]
        save: Option<PathBuf>,
        /// Only print the saved plan
        #[arg(long, group = "instead")]
        show: bool,
        /// Only print a plan to start from
        #[arg(long, group = "instead")]
        example: bool,
        /// Only this repository; can be repeated
        #[arg(long, value_name = "OWNER/NAME")]
        repo: Vec<String>,
        /// Stop before this call could spend more, if the plan's budget has not stopped it first
        #[arg(long, value_name = "USD")]
        budget: Option<f64>,
        /// Estimate all that is left, and change nothing
        #[arg(long, conflicts_with = "instead")]
        dry_run: bool,
        /// Ask again where a model refused, an answer could not be used or a pass ran out of time
        #[arg(long)]
        retry_failed: bool,
        #[arg(long, value_name = "FILE")]
        settings: Option<PathBuf>,
        #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
        format: ReportFormat,
    },
    /// Say what this machine lacks for the stages, and how to get it
    Doctor {
        /// Also check this study's clones and environments
        study: Option<PathBuf>,
        #[arg(long, value_name = "FILE")]
        settings: Option<PathBuf>,
        #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
        format: ReportFormat,
    },
}

/// Returns whether all the work was done.
pub fn run(command: AuditCommand) -> Result<bool> {
    match command {
        AuditCommand::Plan { study, repo, list, format } => plan(study, repo, list, format),
        AuditCommand::Snapshot { study, repo, output, harness, tree } => {
            let settings = Settings::load(None)?;
            report(
                &interruptibly("Writing", |job| {
                    passes::export(&study, &repo, harness.into(), tree == "fixed", &output, &settings, job)
                })?,
                ReportFormat::Text,
            )
        }
        AuditCommand::Environment { stage, image, dockerfile, test: test_command, base, allow_network } => {
            let recipe = match (image, dockerfile) {
                (Some(image), _) => Recipe::Image { image, test_command },
                (_, Some(path)) => Recipe::Dockerfile { path, test_command },
                _ => Recipe::Agent { base_image: base, allow_network },
            };
            run_stage(Task::Environment { recipe }, stage, RunFlags::default())
        }
        AuditCommand::Audit {
            stage,
            finder,
            command,
            harness,
            repeats,
            tree,
            calls,
            config,
            read_only,
            pass_minutes,
            context_model,
            accept_failures,
        } => {
            let (harness, tree) = (harness.map(Into::into), serde_json::from_value(tree.into())?);
            let audit = Audit { config, finder, harness, repeats, tree, read_only, pass_minutes, calls };
            run_stage(
                Task::Audit { audit, command, context_model },
                stage,
                RunFlags { config: Vec::new(), accept_failures },
            )
        }
        AuditCommand::Validate { stage, tier1, tier2, sample, seed, config, read_only, context_model } => {
            let task = Task::Validate { panel: Panel { tier1, tier2, sample, seed, read_only }, context_model };
            run_stage(task, stage, RunFlags { config, accept_failures: false })
        }
        AuditCommand::Run { study: Some(study), save: Some(file), .. } => {
            let plan = Agenda::read(&file);
            agenda::save(&study, &plan.with_context(|| format!("cannot read the plan in {}", file.display()))?)?;
            Ok(print("Saved the plan. `probe run --dry-run` estimates it.\n").map(|()| true)?)
        }
        AuditCommand::Run { study: Some(study), show: true, .. } => {
            Ok(print(&agenda::load(&study)?.context("the study has no saved plan")?.to_toml()?).map(|()| true)?)
        }
        AuditCommand::Run {
            study: Some(study),
            example: false,
            repo,
            budget,
            dry_run,
            retry_failed,
            settings,
            format,
            ..
        } => {
            let (asking, settings) =
                (Asking { budget, dry_run, retry_failed, ..Asking::default() }, Settings::load(settings.as_deref())?);
            report(&interruptibly("Starting", |job| agenda::carry_out(&study, &repo, &asking, &settings, job))?, format)
        }
        AuditCommand::Run { .. } => Ok(print(agenda::EXAMPLE).map(|()| true)?),
        AuditCommand::Doctor { study, settings, format } => {
            let checkups = doctor::examine(study.as_deref(), &Settings::load(settings.as_deref())?)?;
            let line = |one: &doctor::Checkup| {
                format!(
                    "{:<8}{}\n",
                    if one.is_fine { "ok" } else { "missing" },
                    one_line(&format!("{}: {}", one.subject, one.detail))
                )
            };
            show(&checkups, format, |checkups| checkups.iter().map(line).collect())?;
            Ok(checkups.iter().all(|one| one.is_fine))
        }
    }
}

fn plan(study: PathBuf, repos: Vec<String>, list: bool, format: ReportFormat) -> Result<bool> {
    let request = StageRequest::unasked(Task::Plan, repos);
    let outcome = interruptibly("Planning", |job| pipeline::run(&study, &request, &Settings::default(), job))?;
    if !list || !outcome.is_complete() {
        return report(&outcome, format);
    }
    let line = |pass: &passes::PassInfo| {
        let files = counted(pass.files.len(), "file");
        format!("{:>4}  {:>8} tokens  {files:>10}  {}\n", pass.pass, count(pass.tokens as usize), one_line(&pass.name))
    };
    for repo in &request.repos {
        show(&passes::list(&study, repo)?, format, |passes| passes.iter().map(line).collect())?;
    }
    Ok(true)
}
