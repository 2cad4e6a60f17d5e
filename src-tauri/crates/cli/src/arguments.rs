use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use probe_api::export::FigureStyle;
use probe_api::{ExportFormat, ImageFormat, Redaction, TableFormat, Theme, venue, views};
use probe_model::Filter;

use crate::pipeline::PipelineCommand;
use crate::view_options::{FigureOptions, ReportOptions, TableOptions};

/// Measure how well coding agents find bugs.
#[derive(Parser)]
#[command(name = "probe", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the built-in studies, or write one out
    Example {
        #[arg(requires = "output")]
        name: Option<String>,
        #[arg(short, long, value_name = "STUDY", requires = "name")]
        output: Option<PathBuf>,
        /// The seed of the simulated study
        #[arg(long, requires = "name")]
        seed: Option<u64>,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Print the script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Make a study from a folder of exchange tables
    Import {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[arg(short, long, value_name = "STUDY")]
        output: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Write a study out as a folder of exchange tables
    Export {
        study: PathBuf,
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        #[arg(long, value_enum, default_value_t = ExchangeFormat::Csv)]
        format: ExchangeFormat,
        #[command(flatten)]
        redaction: RedactionFlags,
        /// Replace the tables that the folder already holds
        #[arg(long)]
        force: bool,
    },
    /// Save a copy of a study, if you like without code or names
    Copy {
        study: PathBuf,
        #[arg(short, long, value_name = "STUDY")]
        output: PathBuf,
        #[command(flatten)]
        redaction: RedactionFlags,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Print a result table
    #[command(after_help = format!("Tables: {}", views::table_names().join(", ")))]
    Table {
        study: PathBuf,
        name: String,
        /// [default: text, or as the output file ends]
        #[arg(long, value_enum)]
        format: Option<TextFormat>,
        /// Write it to a file, with the digest and the command that `probe verify` checks it by
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        filter: FilterFlags,
        #[command(flatten)]
        options: TableOptions,
    },
    /// Draw one figure to a file, or several to a folder
    #[command(after_help = format!("Figures: {}", views::figure_names().join(", ")))]
    Figure {
        study: PathBuf,
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        #[arg(short, long, value_name = "FILE|DIR")]
        output: PathBuf,
        /// [default: as the output file ends]
        #[arg(long, value_enum)]
        format: Option<PictureFormat>,
        #[command(flatten)]
        style: StyleFlags,
        #[command(flatten)]
        filter: FilterFlags,
        #[command(flatten)]
        options: FigureOptions,
    },
    /// Write every figure and table, and an index.html that holds them all
    Report {
        study: PathBuf,
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// The format of the figure files
        #[arg(long, value_enum, default_value_t = PictureFormat::Pdf)]
        format: PictureFormat,
        #[command(flatten)]
        style: StyleFlags,
        #[command(flatten)]
        filter: FilterFlags,
        #[command(flatten)]
        options: ReportOptions,
    },
    /// Check a study's integrity, print its digest and list what weakens its results
    Verify {
        study: PathBuf,
        /// Check an exported table against the study. The filters apply to one that carries none
        #[arg(long = "table", value_name = "FILE", num_args = 1..)]
        tables: Vec<PathBuf>,
        /// Fail unless the records have this digest, or one that starts so
        #[arg(long, value_name = "HEX", value_parser = digest)]
        digest: Option<String>,
        #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
        format: ReportFormat,
        #[command(flatten)]
        filter: FilterFlags,
        #[command(flatten)]
        options: TableOptions,
    },
    #[command(flatten)]
    Pipeline(PipelineCommand),
}

fn digest(text: &str) -> Result<String, &'static str> {
    let is_digest = (8..=64).contains(&text.len()) && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_digest { Ok(text.to_owned()) } else { Err("give 8 to 64 hexadecimal digits") }
}

#[derive(Args)]
#[command(next_help_heading = "Filters (each can be repeated)")]
pub struct FilterFlags {
    /// Only this repository
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Vec<String>,
    /// Only the repositories of this language
    #[arg(long)]
    language: Vec<String>,
    /// Only this configuration
    #[arg(long)]
    config: Vec<String>,
    /// Only the bugs of this severity for recall, and the findings for precision
    #[arg(long)]
    severity: Vec<String>,
}

impl From<FilterFlags> for Filter {
    fn from(flags: FilterFlags) -> Self {
        Self { repos: flags.repo, languages: flags.language, configs: flags.config, severities: flags.severity }
    }
}

#[derive(Args)]
pub struct RedactionFlags {
    /// Leave out code snippets, code quoted in prose, and extra columns
    #[arg(long)]
    without_code: bool,
    /// Replace user names, home paths and e-mail addresses; leave out the credit and extra columns
    #[arg(long)]
    anonymous: bool,
    /// A further name to replace; can be repeated
    #[arg(long, value_name = "NAME", requires = "anonymous")]
    redact: Vec<String>,
}

impl From<RedactionFlags> for Redaction {
    fn from(flags: RedactionFlags) -> Self {
        Self { without_code: flags.without_code, anonymous: flags.anonymous, names: flags.redact }
    }
}

#[derive(Args)]
pub struct StyleFlags {
    #[arg(long, value_parser = venue::width_of, help = format!("Lay out at a venue's width: {}", venue::names()))]
    venue: Option<f64>,
    /// Lay out at this width, such as 3.25in, 8.2cm or 241pt [default: 5.5in]
    #[arg(long, value_parser = venue::parse_width, conflicts_with = "venue")]
    width: Option<f64>,
    #[arg(long, value_parser = ["light", "dark"], default_value = "light")]
    theme: String,
    /// Do not write each figure's data and command beside it
    #[arg(long)]
    figure_only: bool,
}

impl From<StyleFlags> for FigureStyle {
    fn from(flags: StyleFlags) -> Self {
        Self {
            width_inches: flags.venue.or(flags.width).unwrap_or(venue::DEFAULT_INCHES),
            theme: if flags.theme == "dark" { Theme::Dark } else { Theme::Light },
            with_data: !flags.figure_only,
        }
    }
}

/// Declares the values of a `--format` flag, and their conversion to the library's type.
macro_rules! formats {
    ($name:ident => $target:ident: $($variant:ident),*) => {
        #[derive(Clone, Copy, ValueEnum)]
        pub enum $name { $($variant),* }

        impl From<$name> for $target {
            fn from(format: $name) -> Self {
                match format { $($name::$variant => Self::$variant),* }
            }
        }
    };
}

formats!(ExchangeFormat => ExportFormat: Csv, Jsonl, Parquet);
formats!(TextFormat => TableFormat: Text, Json, Csv, Md, Tex);
formats!(PictureFormat => ImageFormat: Svg, Pdf, Png);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
}
