//! One record, with the records that it was judged against.

use anyhow::Result;
use indexmap::IndexMap;
use probe_model::display::{one_line, shortened};
use probe_model::{RecordKind, Row};
use probe_store::Study;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::Session;

const MOST_COUNTERPARTS: usize = 200;
const LONGEST_TEXT: usize = 20_000;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Summary {
    pub key: u32,
    pub id: String,
    pub title: String,
    pub repo: String,
    pub config: Option<String>,
    pub location: Option<String>,
    pub severity: Option<String>,
    pub category: Option<String>,
    pub status: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RecordView {
    pub kind: RecordKind,
    pub summary: Summary,
    pub description: Option<String>,
    pub suggested_fix: Option<String>,
    pub code: Option<String>,
    /// Every other field that has a value, extra columns included.
    pub fields: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Verdict {
    pub verdict: String,
    pub judge: Option<String>,
    pub by_person: bool,
    pub tier: Option<u32>,
    pub reasoning: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Counterpart {
    pub record: RecordView,
    /// The verdict that decides the pair comes first, then those that it overrules.
    pub verdicts: Vec<Verdict>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Detail {
    pub record: RecordView,
    /// The findings judged against a bug, or the bugs judged against a finding. Matches come first.
    pub counterparts: Vec<Counterpart>,
    pub counterparts_left_out: usize,
    /// Whether the panel and people take a finding for a real bug.
    pub votes: Vec<Verdict>,
}

impl Session {
    /// Beside a bug, only the findings of `run_ids` are shown.
    pub fn detail(&self, kind: RecordKind, key: u32, run_ids: &[String]) -> Result<Detail> {
        let study = self.study();
        let mut pairs: IndexMap<u32, Vec<Verdict>> = IndexMap::new();
        let (facts, other_kind) =
            (&self.dataset.facts, if kind == RecordKind::Bug { RecordKind::Finding } else { RecordKind::Bug });
        let is_wanted = |other: u32| {
            let finding =
                facts.findings.binary_search_by_key(&other, |finding| finding.key).map(|index| &facts.findings[index]);
            kind != RecordKind::Bug
                || finding.is_ok_and(|finding| run_ids.contains(&facts.runs[finding.run as usize].id))
        };
        for judged in (kind != RecordKind::Commit)
            .then(|| study.judgements(kind, key))
            .transpose()?
            .into_iter()
            .flatten()
            .filter(|judged| is_wanted(judged.other))
        {
            pairs.entry(judged.other).or_default().push(verdict(&judged.row));
        }
        for verdicts in pairs.values_mut() {
            verdicts.sort_by_key(|verdict| verdict.by_person);
            verdicts.reverse();
        }
        pairs.sort_by_cached_key(|_, verdicts| verdicts[0].verdict != "match");

        let counterparts_left_out = pairs.len().saturating_sub(MOST_COUNTERPARTS);
        let counterpart =
            |(other, verdicts)| Ok(Counterpart { record: self.record(&study, other_kind, other)?, verdicts });
        Ok(Detail {
            record: self.record(&study, kind, key)?,
            counterparts: pairs.into_iter().take(MOST_COUNTERPARTS).map(counterpart).collect::<Result<_>>()?,
            counterparts_left_out,
            votes: if kind == RecordKind::Finding {
                study.votes(key)?.iter().map(verdict).collect()
            } else {
                Vec::new()
            },
        })
    }

    pub(super) fn summary(&self, kind: RecordKind, key: u32, row: &Row) -> Summary {
        let short = |column: &str| text(row, column).map(|text| one_line(&shortened(text.trim(), 240)));
        let line = |column: &str| row.get(column).and_then(Value::as_u64).filter(|&line| line > 0);
        let lines = match (line("line_start"), line("line_end")) {
            (Some(start), Some(end)) if end > start => format!(":{start}–{end}"),
            (start, _) => start.map(|start| format!(":{start}")).unwrap_or_default(),
        };
        let (id, title) = match kind {
            RecordKind::Commit => (
                short("commit"),
                Some(format!("Fix {} on {}", line("fix_index").unwrap_or(0), short("time").unwrap_or_default())),
            ),
            _ => (
                short(if kind == RecordKind::Bug { "bug_id" } else { "finding_id" }),
                short("title").or_else(|| short("description")),
            ),
        };
        let run = self
            .dataset
            .facts
            .runs
            .iter()
            .find(|run| kind == RecordKind::Finding && row.get("run_id").is_some_and(|id| *id == *run.id));
        Summary {
            key,
            id: id.unwrap_or_default(),
            title: title.unwrap_or_else(|| "No description".to_owned()),
            repo: short("repo").unwrap_or_default(),
            config: run.map(|run| run.config.clone()),
            location: short("file").map(|file| format!("{file}{lines}")),
            severity: short("severity"),
            category: short("category"),
            status: String::new(),
        }
    }

    fn record(&self, study: &Study, kind: RecordKind, key: u32) -> Result<RecordView> {
        const SHOWN_ELSEWHERE: [&str; 10] = [
            "bug_id",
            "finding_id",
            "repo",
            "file",
            "line_start",
            "line_end",
            "title",
            "description",
            "suggested_fix",
            "code_snippet",
        ];
        let row = study.record(kind, key)?;
        let is_listed = |(name, value): &(&String, &Value)| {
            !(SHOWN_ELSEWHERE.contains(&name.as_str()) || *name == "excluded" && **value == false)
        };
        let fields = row
            .iter()
            .filter(is_listed)
            .take(100)
            .map(|(name, _)| (name.clone(), shortened(&text(&row, name).unwrap_or_default(), 2_000)));
        Ok(RecordView {
            kind,
            summary: self.summary(kind, key, &row),
            description: text(&row, "description"),
            suggested_fix: text(&row, "suggested_fix"),
            code: text(&row, "code_snippet"),
            fields: fields.collect(),
        })
    }
}

fn text(row: &Row, column: &str) -> Option<String> {
    let value = row.get(column)?;
    let text = value.as_str().map_or_else(|| value.to_string(), |text| shortened(text, LONGEST_TEXT + 1));
    let is_cut = text.chars().count() > LONGEST_TEXT;
    Some(if is_cut {
        format!("{}\n[Cut short here. Export the study for the whole text.]", shortened(&text, LONGEST_TEXT))
    } else {
        text
    })
}

fn verdict(row: &Row) -> Verdict {
    Verdict {
        verdict: text(row, "verdict").unwrap_or_default(),
        judge: text(row, "judge"),
        by_person: row.get("source").is_some_and(|source| source == "person"),
        tier: row.get("tier").and_then(Value::as_u64).map(|tier| tier as u32),
        reasoning: text(row, "reasoning"),
    }
}
