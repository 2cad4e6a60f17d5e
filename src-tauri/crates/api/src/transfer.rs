//! Making a study file from tables or from an example, and tables or a copy from a study file.

use std::path::Path;

use anyhow::{Context, Result, bail};
use probe_formats::{ExportFormat, Exporter, Folder, ResultSpec};
use probe_model::{About, Derivation, Job, Origin, Parent};
use probe_store::{Builder, Study};
use serde::Serialize;
use ts_rs::TS;

use crate::session::open_study;
use crate::{Redaction, UsageError, views};

#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct Example {
    pub name: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    pub origin: Origin,
}

pub const EXAMPLES: &[Example] = &[
    Example {
        name: "pilot",
        title: "Pilot study",
        summary: "Real bugs and one model's real findings in three repositories, with a control. All model-labelled.",
        origin: Origin::Measured,
    },
    Example {
        name: "paper",
        title: "The PROBE paper",
        summary: "Its published tables: ten models against 2,457 bugs in 20 repositories. No records.",
        origin: Origin::Published,
    },
    Example {
        name: "simulated",
        title: "Simulated study",
        summary: "Invented records at the paper's scale, so that every view has something to show.",
        origin: Origin::Simulated,
    },
];

/// A study with the built-in taxonomy and nothing else. With no title, it takes its file's name.
pub fn create_empty(target: &Path, title: Option<&str>, overwrite: bool) -> Result<()> {
    let mut builder = create(target, overwrite)?;
    probe_formats::send_built_in_taxonomy(&mut builder)?;
    let stem = target.file_stem().unwrap_or_default().to_string_lossy();
    let title = title.map(str::trim).filter(|title| !title.is_empty()).unwrap_or(&stem).to_owned();
    builder.finish(About { title, ..About::default() }, |_, _| {}).with_context(|| cannot_write(target))?;
    Ok(())
}

/// Returns the warnings.
pub fn import(folder: &Path, target: &Path, overwrite: bool, job: &Job) -> Result<Vec<String>> {
    let cannot_import = || format!("cannot import {}", folder.display());
    let tables = Folder::open(folder).with_context(cannot_import)?;
    import_tables(&tables, create(target, overwrite)?, job).with_context(cannot_import)
}

fn import_tables(folder: &Folder, mut builder: Builder, job: &Job) -> Result<Vec<String>> {
    let results: Vec<ResultSpec> = views::tables().map(|table| (table.name(), table.columns())).collect();
    let probe_formats::Imported { about, exported_digest, mut warnings } =
        probe_formats::import(folder, &results, &mut builder, job)?;
    builder.finish(about, |about, digest| {
        if let Some(earlier) = exported_digest.filter(|earlier| earlier != digest) {
            warnings.push("the tables were changed after they were exported; the study records that".to_owned());
            about.parents.push(Parent { digest: earlier, change: Derivation::Edited });
        }
    })?;
    Ok(warnings)
}

pub fn write_example(name: &str, seed: Option<u64>, target: &Path, overwrite: bool, job: &Job) -> Result<()> {
    match (probe_examples::tables(name), seed) {
        (Some(files), None) => drop(import_tables(&Folder::embedded(files), create(target, overwrite)?, job)?),
        (Some(_), Some(_)) => bail!(UsageError("only the simulated study takes a seed".to_owned())),
        _ if name == "simulated" => {
            let mut builder = create(target, overwrite)?;
            probe_formats::send_built_in_taxonomy(&mut builder)?;
            let about = probe_examples::simulate(seed.unwrap_or(probe_examples::DEFAULT_SEED), &mut builder)?;
            builder.finish(about, |_, _| {})?;
        }
        _ => {
            let names: Vec<&str> = EXAMPLES.iter().map(|example| example.name).collect();
            bail!(UsageError(format!("there is no built-in study {name:?}; there are {}", names.join(", "))))
        }
    }
    Ok(())
}

/// Returns the warnings.
pub fn export(
    study: &Path,
    folder: &Path,
    format: ExportFormat,
    redaction: &Redaction,
    overwrite: bool,
) -> Result<Vec<String>> {
    // The copy is what gets exported, so that the folder carries the digest of what it holds.
    if redaction.removes_anything() {
        let scratch = tempfile::tempdir()?;
        let redacted = scratch.path().join("redacted.probe");
        let warnings = copy(study, &redacted, redaction, false)?;
        return export(&redacted, folder, format, &Redaction::default(), overwrite).map(|_| warnings);
    }
    let source = open_study(study)?;
    let write = || -> Result<()> {
        let mut exporter = Exporter::create(folder, format, overwrite)?;
        source.send(&mut exporter)?;
        // The sealed digest: if the file was edited behind its back, importing this shows it.
        exporter.finish(&source.about()?, &source.stored_seals()?.digest)?;
        Ok(())
    };
    source
        .at_one_moment(write)
        .with_context(|| format!("cannot export {} to {}", study.display(), folder.display()))?;
    Ok(Vec::new())
}

/// Returns the warnings.
pub fn copy(study: &Path, target: &Path, redaction: &Redaction, overwrite: bool) -> Result<Vec<String>> {
    let source = open_study(study)?;
    if target.canonicalize().is_ok_and(|target| study.canonicalize().is_ok_and(|study| study == target)) {
        bail!("cannot write {}: it is the study that is being copied", target.display());
    }
    if let Some(damage) = source.damage().unwrap_or_else(|error| vec![error.to_string()]).into_iter().next() {
        return Err(probe_store::Error::Damaged(damage)).with_context(|| format!("cannot copy {}", study.display()));
    }
    if !redaction.removes_anything() {
        source.save_copy(target, overwrite).with_context(|| cannot_write(target))?;
        return Ok(Vec::new());
    }
    // A new file, since a cleaned one would keep the old text in its free pages.
    let mut builder = create(target, overwrite)?;
    let (digest, (mut about, warnings)) = source.at_one_moment(|| -> Result<_> {
        let digest = sealed_digest(&source).with_context(|| format!("cannot copy {}", study.display()))?;
        Ok((digest, redaction.send(&source, &mut builder)?))
    })?;
    about.parents.push(Parent { digest, change: Derivation::Redacted });
    builder.finish(about, |_, _| {}).with_context(|| cannot_write(target))?;
    Ok(warnings)
}

/// A copy gets fresh seals, which must not turn an altered study into a clean one.
fn sealed_digest(study: &Study) -> probe_store::Result<String> {
    let seals = study.stored_seals()?;
    if seals == study.fresh_seals()? { Ok(seals.digest) } else { Err(probe_store::Error::Altered) }
}

fn create(target: &Path, overwrite: bool) -> Result<Builder> {
    Builder::create(target, overwrite).with_context(|| cannot_write(target))
}

pub(crate) fn cannot_write(target: &Path) -> String {
    format!("cannot write {}", target.display())
}
