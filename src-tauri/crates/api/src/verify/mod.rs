//! What a reviewer wants to know of a study: whether it is intact, and what weakens its results.

mod edits;
mod exported;
mod mining;
mod weaknesses;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
pub use exported::TableCheck;
use probe_figures::typeset;
use probe_model::display::{listed, one_line};
use probe_model::{Derivation, Facts, Printed};
use probe_store::{Seals, Study};
use serde::Serialize;
use ts_rs::TS;

use crate::Session;
use crate::session::open_study;

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Verification {
    /// The digest of the records as they are now.
    pub digest: Option<String>,
    /// What is wrong with the file itself. With any of these, its numbers cannot be trusted.
    pub problems: Vec<String>,
    pub weaknesses: Vec<Weakness>,
    /// Each verdict that a person gave on a match, and each bug that was excluded or restored.
    pub edits: Vec<String>,
    /// The scores without those edits and with them, for the configurations that they change.
    pub score_changes: Option<Printed>,
    pub tables: Vec<TableCheck>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Weakness {
    pub title: String,
    pub details: Vec<String>,
}

/// All that is read of the file, so that it can be read at one moment while a stage is writing.
struct Reading {
    stored: Seals,
    fresh: Seals,
    facts: Facts,
    is_sealed: bool,
    edits: edits::Edits,
    traces: weaknesses::Traces,
}

impl Reading {
    fn of(study: &Study) -> Result<Self> {
        let (facts, is_sealed) = study.facts_as_they_are()?;
        let (stored, fresh) = (study.stored_seals()?, study.fresh_seals()?);
        Ok(Self {
            stored,
            fresh,
            facts,
            is_sealed,
            edits: edits::Edits::read(study)?,
            traces: weaknesses::Traces::read(study)?,
        })
    }

    fn alteration(&self) -> Option<String> {
        let Self { stored, fresh, .. } = self;
        let mut changed: BTreeSet<&String> = stored.tables.keys().chain(fresh.tables.keys()).collect();
        changed.retain(|table| stored.tables.get(*table) != fresh.tables.get(*table));
        let what = if changed.is_empty() {
            "what it says of itself, its seals or the order of its rows".to_owned()
        } else {
            listed(changed)
        };
        (stored != fresh || !self.is_sealed).then(|| {
            format!(
                "The study was changed after it was written, in: {what}. It was sealed with the digest {}.",
                stored.digest
            )
        })
    }
}

/// Checks a study that may be too damaged to open. Returns it too, where it could be read.
pub fn verify(path: &Path) -> Result<(Verification, Option<Session>)> {
    let study = open_study(path)?;
    let check = || -> Result<(Verification, Option<Session>)> {
        let (damage, reading) = study.at_one_moment(|| -> Result<_> {
            let damage = study.damage().unwrap_or_else(|error| vec![error.to_string()]);
            let reading = damage.is_empty().then(|| Reading::of(&study)).transpose()?;
            Ok((damage, reading))
        })?;
        let Some(reading) = reading else {
            let problems = damage.iter().map(|problem| format!("The file is damaged: {problem}")).collect();
            return Ok((Verification { problems, ..Verification::default() }, None));
        };
        let (problems, digest) = (Vec::from_iter(reading.alteration()), reading.fresh.digest);
        let session = Session::from_parts(path, study, reading.facts, digest.clone())?;
        let weaknesses = weaknesses::find(&session, &reading.traces)?;
        let (edits, score_changes) = edits::find(&session, reading.edits)?;
        Ok((
            Verification { digest: Some(digest), problems, weaknesses, edits, score_changes, tables: Vec::new() },
            Some(session),
        ))
    };
    check().with_context(|| format!("cannot verify {}", path.display()))
}

impl Session {
    /// Whether a digest is this study's, or that of one which it says it is a redacted copy of. That
    /// is only a claim, so it may excuse a table's digest but never its values.
    pub(crate) fn answers_to(&self, digest: &str) -> bool {
        let originals =
            self.dataset.facts.about.parents.iter().rev().take_while(|parent| parent.change == Derivation::Redacted);
        std::iter::once(&self.digest).chain(originals.map(|parent| &parent.digest)).any(|own| own == digest)
    }
}

impl Verification {
    pub fn passes(&self) -> bool {
        self.problems.is_empty() && self.tables.iter().all(|table| table.differences.is_empty())
    }

    /// For a terminal, with the verdict last.
    pub fn to_text(&self) -> String {
        let section = |title: &str, lines: &[String]| {
            let lines: String = lines.iter().map(|line| format!("  {}\n", one_line(line))).collect();
            if lines.is_empty() { lines } else { format!("{}\n{lines}\n", one_line(title)) }
        };
        let mut text = section(&format!("Manual edits ({})", self.edits.len()), &self.edits);
        if !self.edits.is_empty() {
            let table =
                self.score_changes.as_ref().map(|table| typeset::text(table, &[]).lines().map(str::to_owned).collect());
            text += &section(
                "Scores before and after the edits",
                &table.unwrap_or_else(|| vec!["They change no score.".to_owned()]),
            );
        }
        text.extend(
            self.weaknesses.iter().map(|weakness| section(&format!("Weakness: {}", weakness.title), &weakness.details)),
        );
        text.extend(self.tables.iter().map(|table| match table.differences.is_empty() {
            true => section(&format!("{} agrees with the study", table.file), std::slice::from_ref(&table.command)),
            false => section(&format!("{} does not agree with the study", table.file), &table.differences),
        }));
        text += &section("Problems", &self.problems);
        text.extend(self.digest.as_ref().map(|digest| format!("Digest: {digest}\n")));
        text + if self.passes() {
            "Verified: the file is intact, and its records are the ones it was sealed with.\n"
        } else {
            "NOT VERIFIED\n"
        }
    }
}
