//! Taking third-party code, or whatever names the authors, out of a study's rows.
//!
//! A column that the format does not define could hold either, so it is dropped. Ids and labels
//! that differed still differ afterwards, so no score changes.

mod code;
mod names;
mod provenance;

use std::collections::{BTreeSet, HashMap};
use std::io;

use anyhow::Result;
use code::Snippets;
use indexmap::IndexSet;
use names::{Aliases, Names, without_trailers};
use probe_model::display::listed;
use probe_model::schema::{self, Kind, LEDGER, QUOTED_COLUMNS, RESULTS_PREFIX};
use probe_model::{About, Origin, Row, Sink};
use probe_store::{PROMPT_COLUMNS, Study};
use provenance::Provenance;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use crate::records::diff;
use crate::views;

/// These can lead to the authors in ways that no alias hides: a private host, the hours that they work, the
/// accounts that filed an issue, and whatever a record holds that could not be read.
const TELLING_COLUMNS: [(&str, &str); 9] = [
    ("patches", "patch"),
    ("patches", "test_patch"),
    ("sources", "url"),
    ("attempts", "time"),
    ("links", "linked"),
    ("rejects", "record"),
    ("environments", "image"),
    ("environments", "dockerfile"),
    ("environments", "log"),
];
/// The extra columns in which a judge of the panel gives its reasons. They are redacted as any prose is.
const PANEL_COLUMNS: [&str; 5] = ["reasoning", "rejection_reason", "realistic_scenario", "confidence", "severity"];

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Redaction {
    pub without_code: bool,
    pub anonymous: bool,
    /// Further names to replace in an anonymous copy.
    pub names: Vec<String>,
}

impl Redaction {
    pub(crate) fn removes_anything(&self) -> bool {
        self.without_code || self.anonymous
    }

    /// Whether a column that the format defines is emptied.
    fn leaves_out(&self, table: &str, column: &str) -> bool {
        let is_quoted = QUOTED_COLUMNS.contains(&(table, column));
        is_quoted && LEDGER.contains(&table)
            || self.without_code && (is_quoted || column == "code_snippet")
            || self.anonymous && TELLING_COLUMNS.contains(&(table, column))
    }

    /// Sends the study's rows on, redacted. Returns what it now says of itself, and what was removed.
    pub(crate) fn send(&self, study: &Study, sink: &mut dyn Sink) -> Result<(About, Vec<String>)> {
        let mut about = study.about()?;
        let names = self.anonymous.then(|| Names::new(&self.names, about.credit.as_deref()));
        let mut survey =
            Survey { names, snippets: self.without_code.then(Snippets::default), provenance: Provenance::default() };
        study.send(&mut survey)?;
        survey.push("study.json", serde_json::from_value(serde_json::to_value(&about)?)?)?;

        let mut redactor = Redactor {
            redaction: self,
            sink,
            provenance: survey.provenance,
            emptied: BTreeSet::new(),
            aliases: survey.names.map(Aliases::new).transpose()?,
            snippets: survey.snippets,
            identities: HashMap::new(),
            prompts: IndexSet::new(),
            dropped: BTreeSet::new(),
        };
        study.send(&mut redactor)?;

        let keeps_notes = about.origin == Origin::Published && !self.anonymous;
        about.extra.retain(|key, _| matches!(key.as_str(), "notes" | "credits") && keeps_notes);
        about.description = about.description.map(|text| redactor.prose(&text));
        about.licence = about.licence.map(|text| redactor.prose(&text));
        let mut notes = Vec::from_iter(
            (!redactor.dropped.is_empty()).then(|| format!("left out the extra columns {}", listed(&redactor.dropped))),
        );
        notes.extend((!redactor.emptied.is_empty()).then(|| {
            format!("emptied the columns {}", Vec::from_iter(redactor.emptied.iter().map(String::as_str)).join(", "))
        }));
        if let Some(aliases) = &redactor.aliases {
            // A title is often the name of its authors' folder.
            (about.title, about.credit) = ("Anonymous study".to_owned(), None);
            let replaced = Some(listed(aliases.used())).filter(|names| !names.is_empty());
            let replaced =
                replaced.map_or("found no names to replace".to_owned(), |names| format!("replaced the names {names}"));
            notes.push(format!(
                "{replaced}; a name that appears only in prose or in other paths has to be given to be found"
            ));
        }
        Ok((about, notes))
    }
}

/// The first pass, which finds what to look for.
struct Survey {
    names: Option<Names>,
    snippets: Option<Snippets>,
    provenance: Provenance,
}

impl Sink for Survey {
    fn columns(&mut self, _: &str, _: &[String]) -> io::Result<()> {
        Ok(())
    }

    fn push(&mut self, table: &str, mut row: Row) -> io::Result<()> {
        let text = |column: &str| row.get(column).and_then(Value::as_str);
        if let Some(snippets) = &mut self.snippets {
            text("code_snippet").into_iter().for_each(|snippet| snippets.add(snippet));
            // The reasons that mining gives can quote any line of a fix.
            let fix = text("diff").filter(|_| matches!(table, "fixes" | "repairs")).into_iter().flat_map(diff::lines);
            fix.filter(diff::DiffLine::is_code).for_each(|line| snippets.add(&line.text));
        }
        self.provenance.survey(table, &row);
        if let Some(names) = &mut self.names {
            text("person").filter(|_| table == "exclusions").into_iter().for_each(|person| names.add(person));
            // A home folder in other people's code or writing is no author's, and its name may be a common word.
            row.retain(|column, _| {
                column == "fault" || table == "rejects" || !QUOTED_COLUMNS.contains(&(table, column))
            });
            names.survey(&row);
        }
        Ok(())
    }
}

/// The second pass.
struct Redactor<'a> {
    redaction: &'a Redaction,
    sink: &'a mut dyn Sink,
    provenance: Provenance,
    aliases: Option<Aliases>,
    snippets: Option<Snippets>,
    /// Each id or label that was rewritten, by what it became.
    identities: HashMap<String, String>,
    prompts: IndexSet<String>,
    dropped: BTreeSet<String>,
    emptied: BTreeSet<String>,
}

/// The kind of a column that the format defines, or that leads from a record to its request in the ledger.
fn kind_of(table: &str, column: &str) -> Option<Kind> {
    match table.strip_prefix(RESULTS_PREFIX) {
        Some(name) => {
            views::table(name).ok()?.0.columns().iter().any(|known| known.name == column).then_some(Kind::Label)
        }
        None if column == "request_id" && matches!(table, "matches" | "duplicates" | "readings") => Some(Kind::Id),
        None if table == "verdicts" && PANEL_COLUMNS.contains(&column) => Some(Kind::Prose),
        None => schema::table(table)?.field(column).map(|field| field.kind),
    }
}

/// Such a column is kept as numbers, so that a reviewer still sees where the prompts differed.
fn names_prompt(table: &str, column: &str) -> bool {
    matches!(table, "matches" | "duplicates" | "bugs" | "findings")
        && PROMPT_COLUMNS.contains(&column.to_lowercase().as_str())
}

impl Redactor<'_> {
    fn prose(&mut self, text: &str) -> String {
        let text = self.snippets.as_ref().map_or_else(|| text.to_owned(), |snippets| snippets.remove_from(text));
        self.aliases.as_mut().map(|aliases| aliases.apply(&without_trailers(&text))).unwrap_or(text)
    }

    fn identity(&mut self, text: &str, is_person: bool) -> String {
        let Some(aliases) = &mut self.aliases else { return text.to_owned() };
        let mut rewritten = if is_person { aliases.alias(text) } else { aliases.apply(text) };
        // "Ada-1" and "ada-1" must not become one run.
        while rewritten != text && self.identities.entry(rewritten.clone()).or_insert_with(|| text.to_owned()) != text {
            rewritten.push('+');
        }
        rewritten
    }
}

impl Sink for Redactor<'_> {
    fn columns(&mut self, table: &str, names: &[String]) -> io::Result<()> {
        let (kept, extra): (Vec<String>, Vec<String>) = names.iter().cloned().partition(|name| {
            kind_of(table, name).is_some() || names_prompt(table, name) || self.provenance.has_column(table, name)
        });
        self.dropped.extend(extra.iter().map(|name| format!("{table}.{name}")));
        self.sink.columns(table, &kept)
    }

    fn push(&mut self, table: &str, row: Row) -> io::Result<()> {
        let is_by_person = row.get("source").is_some_and(|source| source == "person");
        let kind = |column: &String| {
            kind_of(table, column).or_else(|| self.provenance.has_cell(table, column, &row).then_some(Kind::Label))
        };
        let kinds: Vec<Option<Kind>> = row.keys().map(kind).collect();
        let mut redacted = Row::new();
        for ((column, value), kind) in row.into_iter().zip(kinds) {
            let value = match (kind, value.as_str()) {
                (None, _) if names_prompt(table, &column) => {
                    format!("prompt-{}", self.prompts.insert_full(value.to_string()).0 + 1).into()
                }
                (None, _) => continue,
                _ if self.redaction.leaves_out(table, &column) => {
                    self.emptied.insert(format!("{table}.{column}"));
                    continue;
                }
                (Some(Kind::Prose), Some(text)) => self.prose(text).into(),
                (Some(Kind::Id | Kind::Label | Kind::Path), Some(text)) => self
                    .identity(text, is_by_person && column == "judge" || table == "exclusions" && column == "person")
                    .into(),
                _ => value,
            };
            redacted.insert(column, value);
        }
        if redacted.is_empty() { Ok(()) } else { self.sink.push(table, redacted) }
    }
}
