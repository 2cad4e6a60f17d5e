//! Blind grading: a person rules on a sample of findings or of reference bugs.
//!
//! A [`Grading`] draws a [`Sample`] and hands out a [`Sheet`], which holds nothing but each report under an opaque
//! key. The grades go to a file of the person's own, so a reviewer needs no write access to the study.

mod draw;
mod file;
mod results;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use probe_model::display::{count, counted, shortened};
use probe_model::{RecordKind, Row, UsageError};
use probe_store::Writer;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::Session;
pub use results::GradingResults;

const LARGEST_SAMPLE: usize = 2_000;
const LONGEST_TEXT: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Sample {
    /// Findings or bugs.
    pub kind: RecordKind,
    pub size: usize,
    pub seed: u32,
    pub grader: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Confirmed,
    Rejected,
    Unsure,
}

/// All that the person learns of a record.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Card {
    pub key: String,
    pub repo: String,
    pub snapshot: Option<String>,
    pub location: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub code: Option<String>,
    pub grade: Option<Grade>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Sheet {
    pub sample: Sample,
    pub file: PathBuf,
    /// How many records the sample was drawn from, and whether those are the ones that the panel has judged.
    pub pool: usize,
    pub is_of_judged: bool,
    pub cards: Vec<Card>,
}

pub struct Grading {
    study: PathBuf,
    sheet: Sheet,
    /// The id behind each card.
    ids: Vec<String>,
}

impl Grading {
    /// A file that holds grades says what its sample is, and that one is resumed whatever `wanted` says.
    pub fn open(session: &Session, file: &Path, wanted: Option<Sample>) -> Result<Self> {
        let (stored, grades) = file::read(file)?;
        let sample = stored.or(wanted).with_context(|| format!("{} holds no grades to resume", file.display()))?;
        let sample = Sample { grader: sample.grader.trim().to_owned(), ..sample };
        if sample.grader.is_empty() || sample.grader.contains(char::is_control) {
            bail!(UsageError("the grader needs a name, on one line".to_owned()));
        }
        if !(1..=LARGEST_SAMPLE).contains(&sample.size) {
            bail!(UsageError(format!("a sample has from 1 to {} records", count(LARGEST_SAMPLE))));
        }
        let facts = &session.dataset.facts;
        let drawn =
            draw::draw(facts, &sample, &grades).with_context(|| format!("cannot grade {}", facts.about.title))?;

        let study = session.study()?;
        let repos = study.rows("repos", &[])?;
        let card = |record: &draw::Record| -> Result<Card> {
            let row = study.record(sample.kind, record.key)?;
            let repo = repos.iter().find(|repo| repo.get("repo") == row.get("repo"));
            Ok(Card {
                key: draw::opaque_key(sample.seed, record.id),
                repo: text(&row, "repo").unwrap_or_default(),
                snapshot: repo.and_then(|repo| text(repo, "snapshot")),
                location: location(&row),
                title: text(&row, "title"),
                description: text(&row, "description"),
                code: text(&row, "code_snippet"),
                grade: grades.get(record.id).copied(),
            })
        };
        let cards = drawn.records.iter().map(card).collect::<Result<_>>()?;
        let ids = drawn.records.iter().map(|record| record.id.to_owned()).collect();
        let sheet = Sheet { sample, file: file.to_owned(), pool: drawn.pool, is_of_judged: drawn.is_of_judged, cards };
        Ok(Self { study: session.path().to_owned(), sheet, ids })
    }

    pub fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    /// The grade is on the disk when this returns.
    pub fn grade(&mut self, key: &str, grade: Grade) -> Result<()> {
        let Sheet { sample, file, cards, .. } = &mut self.sheet;
        let place = cards.iter().position(|card| card.key == key).context("the sample has no such record")?;
        // Another window may have added to the file, and the file may have been deleted.
        let (stored, mut grades) = file::read(file)?;
        ensure!(stored.is_none_or(|stored| stored == *sample), "{} now holds another sample's grades", file.display());
        for (id, earlier) in self.ids.iter().zip(&*cards).filter_map(|(id, card)| Some((id, card.grade?))) {
            grades.entry(id.clone()).or_insert(earlier);
        }
        grades.insert(self.ids[place].clone(), grade);
        file::write(file, sample, &grades)?;
        cards[place].grade = Some(grade);
        Ok(())
    }

    /// Nothing is told before the last grade, since a running tally would give the verdicts away one by one.
    pub fn results(&self, session: &Session) -> Result<GradingResults> {
        results::compare(session, self.sheet.sample.kind, &self.finished(session.path())?)
    }

    /// Adds the grades of findings to the study's `verdicts`, and says what that did.
    pub fn add_to(&self, study: &Path) -> Result<String> {
        let (Sample { kind, grader, .. }, grades) = (&self.sheet.sample, self.finished(study)?);
        ensure!(*kind == RecordKind::Finding, "a study holds people's grades of findings, and none of bugs");
        let add = || -> Result<usize> {
            Writer::open(study)?.edit(|edit| {
                let mut replaced = 0;
                for id in &self.ids {
                    replaced +=
                        edit.delete("verdicts", &[("finding_id", id), ("judge", grader), ("source", "person")])?;
                    let verdict = grades[id.as_str()];
                    let row = json!({ "finding_id": id, "judge": grader, "verdict": verdict, "source": "person" });
                    edit.insert("verdicts", row)?;
                }
                Ok(replaced)
            })
        };
        let replaced = add().with_context(|| format!("cannot change {}", study.display()))?;
        let earlier =
            if replaced > 0 { format!(", in place of {} of that name", count(replaced)) } else { String::new() };
        Ok(format!("Added {} by {grader} to the study{earlier}.", counted(grades.len(), "grade")))
    }

    fn finished(&self, study: &Path) -> Result<HashMap<&str, Grade>> {
        ensure!(study == self.study, "the sample was drawn from {}", self.study.display());
        let graded = self.ids.iter().zip(&self.sheet.cards).filter_map(|(id, card)| Some((id.as_str(), card.grade?)));
        let grades: HashMap<&str, Grade> = graded.collect();
        let left = self.ids.len() - grades.len();
        ensure!(left == 0, "the sample still has {} to grade", counted(left, "record"));
        Ok(grades)
    }
}

fn text(row: &Row, column: &str) -> Option<String> {
    row.get(column).and_then(Value::as_str).map(|text| shortened(text, LONGEST_TEXT))
}

fn location(row: &Row) -> Option<String> {
    let line = |column: &str| row.get(column).and_then(Value::as_u64).filter(|&line| line > 0);
    let file = text(row, "file")?;
    Some(match (line("line_start"), line("line_end")) {
        (Some(start), Some(end)) if end > start => format!("{file}:{start}–{end}"),
        (Some(start), _) => format!("{file}:{start}"),
        (None, _) => file,
    })
}
