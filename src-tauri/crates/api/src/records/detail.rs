//! One record, with the records that it was judged against.

use anyhow::Result;
use indexmap::IndexMap;
use probe_model::display::{one_line, shortened};
use probe_model::facts::{Mining, SIGNALS};
use probe_model::{RecordKind, Row};
use probe_store::Study;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::history::{Fix, History, fix, history, step_verdict};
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
    /// Whether it is a bug that rules alone chose.
    pub heuristic: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RecordView {
    pub kind: RecordKind,
    pub summary: Summary,
    pub excluded: bool,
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
    pub ground: Option<String>,
    pub reasoning: Option<String>,
    /// The request to a model that it came from.
    pub request_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Counterpart {
    pub record: RecordView,
    /// The verdict that decides the pair comes first, then those that it overrules. An unjudged candidate has none.
    pub verdicts: Vec<Verdict>,
    /// The filter's signals, where the pair passed it.
    pub signals: Vec<(&'static str, f64)>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Detail {
    pub record: RecordView,
    pub is_on_fixed_tree: bool,
    /// The findings judged against a bug, or the bugs judged against a finding. Matches come first.
    pub counterparts: Vec<Counterpart>,
    pub counterparts_left_out: usize,
    /// Whether the panel and people take a finding for a real bug, or what a step did with a row of the funnel.
    pub votes: Vec<Verdict>,
    pub fix: Option<Fix>,
    pub history: History,
    /// The bug that a candidate became, or was merged into.
    pub bug: Option<RecordView>,
}

/// What is known of a bug and a finding together.
#[derive(Default)]
struct Pair {
    verdicts: Vec<Verdict>,
    signals: Vec<(&'static str, f64)>,
}

impl Session {
    /// Beside a bug, only the findings of `run_ids` are shown.
    pub fn detail(&self, kind: RecordKind, key: u32, run_ids: &[String]) -> Result<Detail> {
        let study = self.study()?;
        let (row, pairs) = (study.record(kind, key)?, self.pairs(&study, kind, key, run_ids)?);
        let other_kind = if kind == RecordKind::Bug { RecordKind::Finding } else { RecordKind::Bug };
        let view = |kind, key| -> Result<RecordView> { Ok(self.record(kind, key, &study.record(kind, key)?)) };
        let counterparts_left_out = pairs.len().saturating_sub(MOST_COUNTERPARTS);
        let counterpart = |(other, Pair { verdicts, signals })| {
            Ok(Counterpart { record: view(other_kind, other)?, verdicts, signals })
        };

        let facts = &self.dataset.facts;
        let bug = facts.bug_ids.iter().position(|id| kind == RecordKind::Passage && **id == *exact(&row, "bug_id"));
        Ok(Detail {
            record: self.record(kind, key, &row),
            is_on_fixed_tree: kind == RecordKind::Finding
                && facts.runs.iter().any(|run| run.on_fixed_tree && run.id == exact(&row, "run_id")),
            counterparts: pairs.into_iter().take(MOST_COUNTERPARTS).map(counterpart).collect::<Result<_>>()?,
            counterparts_left_out,
            votes: match kind {
                RecordKind::Finding => study.votes(key)?.iter().map(verdict).collect(),
                RecordKind::Passage => vec![step_verdict(&row)],
                RecordKind::Bug | RecordKind::Commit => Vec::new(),
            },
            fix: fix(&study, kind, &row)?,
            history: history(&study, kind, &row)?,
            bug: bug.map(|bug| view(RecordKind::Bug, facts.bugs[bug].key)).transpose()?,
        })
    }

    /// By the key of the record on the other side: the matches, the other judged pairs, and then the unjudged.
    fn pairs(&self, study: &Study, kind: RecordKind, key: u32, run_ids: &[String]) -> Result<IndexMap<u32, Pair>> {
        let (facts, mut pairs) = (&self.dataset.facts, IndexMap::<u32, Pair>::new());
        if !matches!(kind, RecordKind::Bug | RecordKind::Finding) {
            return Ok(pairs);
        }
        for judged in study.judgements(kind, key)? {
            pairs.entry(judged.other).or_default().verdicts.push(verdict(&judged.row));
        }
        for candidate in &facts.candidates {
            let (bug, finding) =
                (facts.bugs[candidate.bug as usize].key, facts.findings[candidate.finding as usize].key);
            let (own, other) = if kind == RecordKind::Bug { (bug, finding) } else { (finding, bug) };
            if own == key {
                let signals =
                    SIGNALS.into_iter().zip(candidate.signals).filter_map(|(name, value)| Some((name, value?)));
                pairs.entry(other).or_default().signals = signals.collect();
            }
        }
        pairs.retain(|other, _| {
            let finding = facts.findings.binary_search_by_key(other, |finding| finding.key);
            let is_wanted = |index: usize| run_ids.contains(&facts.runs[facts.findings[index].run as usize].id);
            kind != RecordKind::Bug || finding.is_ok_and(is_wanted)
        });
        for Pair { verdicts, .. } in pairs.values_mut() {
            verdicts.sort_by_key(|verdict| verdict.by_person);
            verdicts.reverse();
        }
        pairs.sort_by_cached_key(|_, pair| pair.verdicts.first().map_or(2, |first| u8::from(first.verdict != "match")));
        Ok(pairs)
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
                exact(row, "commit"),
                Some(format!("Fix {} on {}", line("fix_index").unwrap_or(0), short("time").unwrap_or_default())),
            ),
            RecordKind::Passage => {
                (exact(row, "item"), short("summary").or_else(|| short("subject")).or_else(|| short("item")))
            }
            RecordKind::Bug | RecordKind::Finding => (
                exact(row, if kind == RecordKind::Bug { "bug_id" } else { "finding_id" }),
                short("title").or_else(|| short("description")),
            ),
        };
        let run = self
            .dataset
            .facts
            .runs
            .iter()
            .find(|run| kind == RecordKind::Finding && row.get("run_id").is_some_and(|id| *id == *run.id));
        let repo = self.dataset.facts.repos.iter().find(|repo| repo.name == exact(row, "repo"));
        Summary {
            key,
            id: id.to_owned(),
            title: title.unwrap_or_else(|| "No description".to_owned()),
            repo: exact(row, "repo").to_owned(),
            config: run.map(|run| run.config.clone()),
            location: short("file").map(|file| format!("{file}{lines}")),
            severity: short("severity"),
            category: short("category"),
            status: if kind == RecordKind::Passage { short("reason").unwrap_or_default() } else { String::new() },
            heuristic: kind == RecordKind::Bug && repo.is_some_and(|repo| repo.mining == Mining::Rules),
        }
    }

    fn record(&self, kind: RecordKind, key: u32, row: &Row) -> RecordView {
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
        const IN_A_PASSAGE: [&str; 7] = ["step", "item", "outcome", "ground", "request_id", "summary", "reason"];
        let is_listed = |(name, _): &(&String, &Value)| {
            let is_in_passage =
                IN_A_PASSAGE.contains(&name.as_str()) || *name == "subject" && !row.contains_key("summary");
            !(SHOWN_ELSEWHERE.contains(&name.as_str())
                || kind == RecordKind::Bug && *name == "excluded"
                || kind == RecordKind::Passage && is_in_passage)
        };
        let fields = row
            .iter()
            .filter(is_listed)
            .take(100)
            .map(|(name, _)| (name.clone(), shortened(&text(row, name).unwrap_or_default(), 2_000)));
        RecordView {
            kind,
            summary: self.summary(kind, key, row),
            excluded: kind == RecordKind::Bug && row.get("excluded") == Some(&Value::Bool(true)),
            description: text(row, if kind == RecordKind::Passage { "summary" } else { "description" }),
            suggested_fix: text(row, "suggested_fix"),
            code: text(row, "code_snippet"),
            fields: fields.collect(),
        }
    }
}

/// A cell to the letter, for looking up other rows by.
pub(super) fn exact<'r>(row: &'r Row, column: &str) -> &'r str {
    row.get(column).and_then(Value::as_str).unwrap_or_default()
}

pub(super) fn text(row: &Row, column: &str) -> Option<String> {
    let value = row.get(column)?;
    let text = value.as_str().map_or_else(|| value.to_string(), |text| shortened(text, LONGEST_TEXT + 1));
    let is_cut = text.chars().count() > LONGEST_TEXT;
    Some(if is_cut {
        format!("{}\n[Cut short here. Export the study for the whole text.]", shortened(&text, LONGEST_TEXT))
    } else {
        text
    })
}

pub(super) fn verdict(row: &Row) -> Verdict {
    Verdict {
        verdict: text(row, "verdict").unwrap_or_default(),
        judge: text(row, "judge"),
        by_person: row.get("source").is_some_and(|source| source == "person"),
        tier: row.get("tier").and_then(Value::as_u64).map(|tier| tier as u32),
        ground: text(row, "ground"),
        reasoning: text(row, "reasoning"),
        request_id: text(row, "request_id"),
    }
}
