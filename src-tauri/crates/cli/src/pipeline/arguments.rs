use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};

use super::audit::AuditCommand;
use super::control::ControlCommand;
use crate::arguments::ReportFormat;

const ASKS: [&str; 5] = ["model", "budget", "retry_failed", "batch_out", "batch_in"];

#[derive(Subcommand)]
pub enum PipelineCommand {
    /// Make an empty study
    New {
        study: PathBuf,
        /// [default: the file's name]
        #[arg(long)]
        title: Option<String>,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Add a git repository and a window of its history, to be mined
    AddRepo(AddRepo),
    /// Tell the workbench where a repository's clone is, and fill in missing snippets from it
    Attach {
        study: PathBuf,
        #[arg(value_name = "PATH|URL")]
        location: String,
        #[arg(long, value_name = "OWNER/NAME")]
        repo: String,
        /// The audited commit, where the study does not name it
        #[arg(long, value_name = "REV")]
        snapshot: Option<String>,
    },
    /// Build the reference set from the repositories' histories
    #[command(group(ArgGroup::new("way").required(true).args(["model", "rules_only"])))]
    Mine {
        #[command(flatten)]
        stage: StageFlags,
        /// Use keywords, anchoring and SZZ, and no model. The result is marked as heuristic
        #[arg(long, conflicts_with_all = ASKS)]
        rules_only: bool,
        /// Also replace a reference set that another model has mined
        #[arg(long)]
        redo: bool,
        /// Do not ask GitHub for linked issues and pull requests, although the settings say how
        #[arg(long)]
        no_links: bool,
        /// Store the reference set although many questions got no answer
        #[arg(long)]
        accept_failures: bool,
    },
    /// Audit the reference set for false positives. It flags, and never removes
    #[command(mut_arg("model", |model| model.required(true)))]
    Flag {
        #[command(flatten)]
        stage: StageFlags,
    },
    /// Take bugs out of the reference set
    Exclude(Exclusion),
    /// Put excluded bugs back
    Restore(Exclusion),
    #[command(flatten)]
    Auditing(AuditCommand),
    #[command(flatten)]
    Controlling(ControlCommand),
    /// Add a finder's output: JSON, JSON Lines, CSV or SARIF
    AddRun(AddRun),
    /// Score runs against the reference set
    #[command(group(ArgGroup::new("way").required(true).args(["model", "filter_only"])))]
    Match {
        #[command(flatten)]
        stage: StageFlags,
        #[command(flatten)]
        runs: RunFlags,
        /// Only store the pairs that pass the filter. It needs no model, and gives no score
        #[arg(long, conflicts_with_all = ASKS, conflicts_with_all = ["no_filter", "rescore", "rule"])]
        filter_only: bool,
        /// Judge every pair, of scored runs too
        #[arg(long)]
        no_filter: bool,
        /// Judge the runs that are scored already too. Earlier verdicts are kept, and the new ones count
        #[arg(long)]
        rescore: bool,
        /// `strict`: the lines overlap a hunk of the fix, and the judge agrees with its diff [default: strict for patches]
        #[arg(long, value_parser = ["reports", "strict"])]
        rule: Option<String>,
    },
    /// Merge each configuration's repeats into distinct findings
    #[command(mut_arg("model", |model| model.required(true)))]
    Merge {
        #[command(flatten)]
        stage: StageFlags,
        #[command(flatten)]
        runs: RunFlags,
    },
    /// Give each bug and finding a type and a trigger
    #[command(mut_arg("model", |model| model.required(true)))]
    Classify {
        #[command(flatten)]
        stage: StageFlags,
        /// Only the findings of this configuration, and the bugs; can be repeated
        #[arg(long)]
        config: Vec<String>,
        /// Classify the records that have a type already too
        #[arg(long)]
        redo: bool,
        #[command(flatten)]
        induction: InductionFlags,
    },
    /// Score the filter, and a judge if you name one, against labelled pairs; and tune the thresholds
    Calibrate {
        #[command(flatten)]
        stage: StageFlags,
        /// A table with finding_id, bug_id and verdict
        labels: PathBuf,
        /// How often the judge rules on each pair
        #[arg(long, default_value_t = 1, requires = "model")]
        repeats: u32,
    },
    /// Give your own verdict on a pair. It outranks the judge's, which is kept
    Overrule {
        study: PathBuf,
        finding_id: String,
        bug_id: String,
        #[arg(value_parser = ["match", "no_match", "no-match"])]
        verdict: String,
        #[command(flatten)]
        signature: SignatureFlags,
    },
    /// Add another study's runs on the same reference set
    Combine { study: PathBuf, other: PathBuf },
    /// Remove runs, configurations or repositories; or, naming both kinds, those runs' work on those repositories
    Remove {
        study: PathBuf,
        #[arg(long, value_name = "RUN_ID")]
        run: Vec<String>,
        #[arg(long)]
        config: Vec<String>,
        #[arg(long, value_name = "OWNER/NAME")]
        repo: Vec<String>,
        /// Only say what would go
        #[arg(long)]
        dry_run: bool,
    },
    /// Rename a run, a configuration or a repository
    #[command(group(ArgGroup::new("part").required(true).args(["run", "config", "repo"])))]
    Rename {
        study: PathBuf,
        #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
        run: Vec<String>,
        #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
        config: Vec<String>,
        #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
        repo: Vec<String>,
    },
    /// Show each stage's progress, spending and faults. It works while a stage runs
    Status {
        study: PathBuf,
        #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
        format: ReportFormat,
    },
    /// List the model requests, or show one's prompt and answer
    Requests {
        study: PathBuf,
        request_id: Option<String>,
        #[arg(long, value_parser = ["mine", "flag", "environment", "audit", "match", "merge", "classify", "validate", "examine", "calibrate"])]
        stage: Option<String>,
        #[arg(long, value_parser = ["pending", "answered", "invalid", "refused", "failed", "unanswered"])]
        state: Option<String>,
        #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
        format: ReportFormat,
    },
    /// Check the settings file and list its models
    Settings {
        /// Print a file to start from
        #[arg(long)]
        example: bool,
        /// Read a key from standard input, and store it in the system's keychain under this name
        #[arg(long, value_name = "ENTRY", conflicts_with = "example")]
        store_key: Option<String>,
        #[arg(long, value_name = "FILE")]
        settings: Option<PathBuf>,
    },
    /// Write the built-in prompts to a folder, to edit them
    Prompts {
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// Replace the files that exist
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct StageFlags {
    pub study: PathBuf,
    /// A model of the settings file. With batch files, any name will do
    #[arg(long, value_name = "M")]
    pub model: Option<String>,
    /// Only this repository; can be repeated
    #[arg(long, value_name = "OWNER/NAME")]
    pub repo: Vec<String>,
    /// Stop before this call could spend more
    #[arg(long, value_name = "USD")]
    pub budget: Option<f64>,
    /// Estimate the requests and their cost, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Ask again where the model refused, or its answer could not be used
    #[arg(long)]
    pub retry_failed: bool,
    /// Send nothing, and write the pending requests to this file in OpenAI's Batch format
    #[arg(long, value_name = "FILE")]
    pub batch_out: Option<PathBuf>,
    /// Send nothing, and first read the answers in this file; can be repeated
    #[arg(long, value_name = "FILE")]
    pub batch_in: Vec<PathBuf>,
    /// With batch files: give each agent's request a folder under this one in place of tools, and take its final answer
    #[arg(long, value_name = "DIR")]
    pub workspaces: Option<PathBuf>,
    /// [default: $PROBE_SETTINGS, or the file that `probe settings` names]
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    pub format: ReportFormat,
}

#[derive(Args, Default)]
pub struct RunFlags {
    /// Only this configuration; can be repeated
    #[arg(long)]
    pub config: Vec<String>,
    /// Finish although the judge has failed on some pairs
    #[arg(long)]
    pub accept_failures: bool,
}

#[derive(Args)]
#[command(next_help_heading = "A new taxonomy")]
pub struct InductionFlags {
    /// Induce a taxonomy from the chosen records, and classify the whole study by it
    #[arg(long, conflicts_with = "redo")]
    pub induce: bool,
    /// [default: 25, or fewer in a small study]
    #[arg(long, value_name = "N", requires = "induce")]
    pub fewest_categories: Option<usize>,
    /// [default: 40, or fewer in a small study]
    #[arg(long, value_name = "N", requires = "induce")]
    pub most_categories: Option<usize>,
    /// A category with fewer records is merged unless it is like no other [default: 1 in 108 records]
    #[arg(long, value_name = "N", requires = "induce")]
    pub smallest: Option<usize>,
    /// How many records to propose the categories from [default: 2500]
    #[arg(long, value_name = "N", requires = "induce")]
    pub sample: Option<usize>,
}

#[derive(Args)]
pub struct AddRepo {
    pub study: PathBuf,
    /// A clone, bare or not, which is never changed; or a URL to clone
    #[arg(value_name = "PATH|URL", required_unless_present = "preset")]
    pub location: Option<String>,
    /// [default: as its origin, or its folder, is named]
    #[arg(long, value_name = "OWNER/NAME")]
    pub name: Option<String>,
    /// The commit to audit: a revision, or the last one of a day (YYYY-MM-DD, in UTC)
    #[arg(long, value_name = "DATE|REV", required_unless_present = "preset")]
    pub snapshot: Option<String>,
    /// The end of the window in which fixes count
    #[arg(long, value_name = "DATE|REV", required_unless_present = "preset")]
    pub until: Option<String>,
    /// The branch on which to look for the dates [default: HEAD]
    #[arg(long)]
    pub branch: Option<String>,
    /// The folder that holds the audited code [default: a suggestion]
    #[arg(long, value_name = "DIR")]
    pub source_root: Option<String>,
    /// Files not to audit; can be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// One of the PROBE paper's repositories at its pins, or `all` of them. Other flags override it
    #[arg(long, value_name = "OWNER/NAME")]
    pub preset: Option<String>,
    /// Only show the commits, files and lines
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct AddRun {
    pub study: PathBuf,
    pub file: PathBuf,
    #[arg(long, value_name = "OWNER/NAME")]
    pub repo: String,
    /// The row of the leaderboard. Calls with one configuration and repeat build up one run
    #[arg(long, value_name = "NAME")]
    pub config: String,
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub repeat: u32,
    /// What this file's findings cost
    #[arg(long, value_name = "USD")]
    pub cost: Option<f64>,
    /// The finder's model
    #[arg(long)]
    pub model: Option<String>,
    #[arg(long)]
    pub effort: Option<String>,
    #[arg(long)]
    pub harness: Option<String>,
    #[arg(long, value_parser = ["buggy", "fixed"], default_value = "buggy")]
    pub tree: String,
    /// Where the checkout was when the finder ran, if the file's paths are absolute
    #[arg(long, value_name = "DIR")]
    pub root: Option<String>,
}

#[derive(Args)]
pub struct Exclusion {
    pub study: PathBuf,
    #[arg(required = true, value_name = "BUG_ID")]
    pub bug_ids: Vec<String>,
    #[command(flatten)]
    pub signature: SignatureFlags,
}

#[derive(Args)]
pub struct SignatureFlags {
    #[arg(long)]
    pub reason: String,
    /// Your name, to be stored with it
    #[arg(long, value_name = "NAME")]
    pub by: Option<String>,
}
