use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use probe_api::export::{FigureStyle, extension};
use probe_api::{ImageFormat, Request, Session, TableFormat, UsageError, transfer, verify};
use probe_model::Origin;
use probe_model::display::counted;

use crate::arguments::{Command, ReportFormat};
use crate::terminal::{print, tell, tell_all, with_progress};

/// Returns whether all the work was done.
pub fn run(command: Command) -> Result<bool> {
    match command {
        Command::Example { name: Some(name), output: Some(output), seed, force } => {
            with_progress("Writing", |job| transfer::write_example(&name, seed, &output, force, job))?;
            print_study(&output)?;
        }
        Command::Example { .. } => {
            print(
                &transfer::EXAMPLES
                    .iter()
                    .map(|example| format!("{:<10} {}. {}\n", example.name, example.title, example.summary))
                    .collect::<String>(),
            )?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut <crate::arguments::Arguments as clap::CommandFactory>::command(),
                "probe",
                &mut script,
            );
            print(&String::from_utf8_lossy(&script))?;
        }
        Command::Import { folder, output, force } => {
            tell_all("warning", &with_progress("Importing", |job| transfer::import(&folder, &output, force, job))?);
            print_study(&output)?;
        }
        Command::Export { study, output, format, redaction, force } => {
            tell_all(
                "note",
                &with_progress("Exporting", |_| {
                    transfer::export(&study, &output, format.into(), &redaction.into(), force)
                })?,
            );
            print_path(&output)?;
        }
        Command::Copy { study, output, redaction, force } => {
            tell_all("note", &with_progress("Copying", |_| transfer::copy(&study, &output, &redaction.into(), force))?);
            print_path(&output)?;
        }
        Command::Table { study, name, format, output, filter, options } => {
            options.check_applies_to(std::slice::from_ref(&name))?;
            table(&study, &Request::new(&name, &filter.into(), &options.0), format.map(Into::into), output.as_deref())?;
        }
        Command::Figure { study, names, output, format, style, filter, options } => {
            options.check_applies_to(&names)?;
            let targets = figure_targets(&names, &output, format.map(Into::into))?;
            return figures(
                &Session::open(&study)?,
                &targets,
                &Request::new("", &filter.into(), &options.0),
                style.into(),
            );
        }
        Command::Report { study, output, format, style, filter, options } => {
            let (session, asked) = (Session::open(&study)?, Request::new("", &filter.into(), &options.0));
            print_path(&with_progress("Reporting", |job| {
                session.report(&asked, &output, format.into(), style.into(), job)
            })?)?;
        }
        Command::Verify { study, tables, digest, format, filter, options } => {
            return check(&study, &tables, digest, format, &Request::new("", &filter.into(), &options.0));
        }
        Command::Pipeline(command) => return crate::pipeline::run(command),
    }
    Ok(true)
}

fn print_path(path: &Path) -> Result<()> {
    Ok(print(&format!("{}\n", path.display()))?)
}

fn print_study(path: &Path) -> Result<()> {
    let study = Session::open(path)?.info();
    let counts = [
        (study.choices.repos.len(), "repository"),
        (study.bugs, "bug"),
        (study.runs, "run"),
        (study.findings, "finding"),
    ];
    let counts = counts.map(|(count, noun)| counted(count, noun)).join(", ");
    let unmined = counted(study.unmined.len(), "repository");
    let counts = if study.unmined.is_empty() { counts } else { format!("{counts}; {unmined} not mined yet") };
    let counts = if study.origin == Origin::Published { "result tables and no records" } else { &counts };
    Ok(print(&format!("{}: a {} study with {counts}\n", path.display(), study.origin.as_str()))?)
}

fn table(study: &Path, request: &Request, format: Option<TableFormat>, output: Option<&Path>) -> Result<()> {
    let session = Session::open(study)?;
    let format = match (output.map(|output| TableFormat::from_extension(&extension(output))), format) {
        (Some(None), None) => {
            bail!(UsageError("give -o a file that ends in .txt, .json, .csv, .md or .tex".to_owned()))
        }
        (Some(Some(ending)), Some(format)) if ending != format => {
            bail!(UsageError(format!("the file after -o does not end in .{}", format.extension())))
        }
        (ending, format) => format.or(ending.flatten()).unwrap_or(TableFormat::Text),
    };
    if let Some(output) = output {
        tell_all("note", &with_progress("Computing", |job| session.export_table(request, output, format, job))?.notes);
        return print_path(output);
    }
    let table = with_progress("Computing", |job| session.table_text(request, format, false, job))?;
    print(&table.text)?;
    tell_all("note", &table.notes);
    table.missing.iter().for_each(|missing| tell("note", &format!("{} {}", missing.what, missing.remedy)));
    Ok(())
}

/// Each figure's name with its file.
fn figure_targets<'n>(
    names: &'n [String],
    output: &Path,
    format: Option<ImageFormat>,
) -> Result<Vec<(&'n String, PathBuf)>> {
    let ending = ImageFormat::from_extension(&extension(output)).filter(|_| !output.is_dir());
    let problem = match (names, ending, format) {
        ([_], Some(ending), Some(format)) if ending != format => {
            format!("{} does not end in .{}", output.display(), format.extension())
        }
        ([name], Some(_), _) => return Ok(vec![(name, output.to_owned())]),
        (_, Some(_), _) => "several figures need a folder after -o, and --format".to_owned(),
        (_, None, Some(format)) => {
            return Ok(names
                .iter()
                .map(|name| (name, output.join(format!("{name}.{}", format.extension()))))
                .collect());
        }
        (_, None, None) => "give -o a file that ends in .svg, .pdf or .png, or a folder and --format".to_owned(),
    };
    bail!(UsageError(problem))
}

/// One figure that cannot be drawn does not stop the others.
fn figures(session: &Session, targets: &[(&String, PathBuf)], asked: &Request, style: FigureStyle) -> Result<bool> {
    let mut is_complete = true;
    for (name, target) in targets {
        match with_progress("Drawing", |job| {
            session.export_figure(&Request::new(name, &asked.filter, &asked.options), target, style, job)
        }) {
            Ok(exported) => {
                exported.notes.iter().for_each(|note| tell("note", &format!("{name}: {note}")));
                print_path(target)?;
            }
            Err(error) if probe_api::is_usage_error(&error) => return Err(error),
            Err(error) => {
                tell("error", &format!("{error:#}"));
                is_complete = false;
            }
        }
    }
    Ok(is_complete)
}

fn check(
    study: &Path,
    tables: &[PathBuf],
    digest: Option<String>,
    format: ReportFormat,
    unstamped: &Request,
) -> Result<bool> {
    let (mut verification, session) = with_progress("Verifying", |_| verify::verify(study))?;
    if let Some(session) = &session {
        let unexpected = digest.filter(|digest| !session.info().digest.starts_with(&digest.to_lowercase()));
        verification
            .problems
            .extend(unexpected.map(|digest| format!("These are not the records whose digest is {digest}.")));
        for table in tables {
            verification.tables.push(with_progress("Checking", |job| session.check_table(table, unstamped, job))?);
        }
    }
    print(&if format == ReportFormat::Json {
        serde_json::to_string_pretty(&verification)? + "\n"
    } else {
        verification.to_text()
    })?;
    Ok(verification.passes())
}
