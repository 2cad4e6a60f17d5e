//! How a record came to be: its fix, its way through the funnel, and what was said of it afterwards.

use anyhow::Result;
use probe_model::display::shortened;
use probe_model::schema::FUNNEL_STEPS;
use probe_model::{RecordKind, Row};
use probe_store::Study;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::detail::{exact, text, verdict};
use super::{DiffLine, LineKind, Verdict, diff};

const MOST_DIFF_LINES: usize = 3_000;
const LONGEST_LINE: usize = 1_000;
/// The first steps of the funnel take commits, and the rest candidate bugs.
const STEPS_ON_COMMITS: usize = 3;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Fix {
    pub commit: String,
    pub message: Option<String>,
    /// The record's own file comes first.
    pub diff: Vec<DiffLine>,
    pub lines_left_out: usize,
}

/// Each list is oldest first.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct History {
    /// What each step of mining did with it. The step stands as the judge.
    pub steps: Vec<Verdict>,
    /// The false-positive auditor's verdicts.
    pub flags: Vec<Verdict>,
    /// Each is `excluded`, `restored` or `added`.
    pub exclusions: Vec<Verdict>,
    /// What became of a bug's fix in the fixed tree, or what a judge and a script made of a finding.
    pub control: Vec<Verdict>,
}

pub(super) fn fix(study: &Study, kind: RecordKind, record: &Row) -> Result<Option<Fix>> {
    let commit = exact(record, if kind == RecordKind::Bug { "fix_commit" } else { "commit" });
    let stored = study.row("fixes", &[("repo", exact(record, "repo")), ("commit", commit)])?;
    let given = (kind == RecordKind::Bug && commit.is_empty())
        .then(|| study.row("repairs", &[("bug_id", exact(record, "bug_id"))]));
    let Some(stored) =
        stored.or(given.transpose()?.flatten()).filter(|row| row.contains_key("message") || row.contains_key("diff"))
    else {
        return Ok(None);
    };
    let lines = diff::lines(exact(&stored, "diff"));
    let mut files: Vec<&[DiffLine]> = lines.chunk_by(|_, next| next.kind != LineKind::File).collect();
    files.sort_by_key(|file| !file[0].opens(exact(record, "file")));
    let shown = files.into_iter().flatten().take(MOST_DIFF_LINES);
    Ok(Some(Fix {
        commit: commit.to_owned(),
        message: text(&stored, "message"),
        diff: shown.map(|line| DiffLine { text: shortened(&line.text, LONGEST_LINE), ..*line }).collect(),
        lines_left_out: lines.len().saturating_sub(MOST_DIFF_LINES),
    }))
}

pub(super) fn history(study: &Study, kind: RecordKind, record: &Row) -> Result<History> {
    match kind {
        RecordKind::Passage => Ok(History { steps: steps(study, record)?, ..History::default() }),
        RecordKind::Bug => {
            let bug = ("bug_id", exact(record, "bug_id"));
            let kept = [("repo", exact(record, "repo")), ("step", "deduplication"), ("outcome", "kept"), bug];
            let exclusion = |row: &Row| Verdict {
                verdict: change_of(row).to_owned(),
                judge: text(row, "person"),
                by_person: true,
                reasoning: text(row, "reason"),
                ..verdict(row)
            };
            Ok(History {
                steps: study.row("funnel", &kept)?.map(|last| steps(study, &last)).transpose()?.unwrap_or_default(),
                flags: study.rows("flags", &[bug])?.iter().map(verdict).collect(),
                exclusions: study.rows("exclusions", &[bug])?.iter().map(exclusion).collect(),
                control: study.row("repairs", &[bug])?.as_ref().map(repair).unwrap_or_default(),
            })
        }
        RecordKind::Finding => {
            let row = study.row("readings", &[("finding_id", exact(record, "finding_id"))])?;
            Ok(History { control: row.as_ref().map(readings).unwrap_or_default(), ..History::default() })
        }
        RecordKind::Commit => Ok(History::default()),
    }
}

/// What a row of `exclusions` did to its bug.
pub(crate) fn change_of(row: &Row) -> &'static str {
    match row.get("excluded") {
        Some(Value::Bool(true)) => "excluded",
        _ if row.contains_key("adopted_from") => "added",
        _ => "restored",
    }
}

fn said(judge: &str, verdict: Option<String>, reasoning: Option<String>) -> Option<Verdict> {
    let (verdict, judge) = (verdict?.replace('_', " "), Some(judge.to_owned()));
    Some(Verdict { verdict, judge, by_person: false, tier: None, ground: None, reasoning, request_id: None })
}

fn repair(row: &Row) -> Vec<Verdict> {
    let state = if row.get("applied") == Some(&Value::Bool(true)) { "applied" } else { "still present" };
    let tests =
        text(row, "on_buggy").zip(text(row, "on_fixed")).map(|(before, after)| format!("{before}, then {after}"));
    let entries = [
        said("fixed tree", Some(state.to_owned()), text(row, "reason")),
        said("hidden tests", tests, text(row, "log")),
    ];
    entries.into_iter().flatten().collect()
}

fn readings(row: &Row) -> Vec<Verdict> {
    let read = said(exact(row, "judge"), text(row, "reading"), text(row, "reasoning"));
    let run =
        text(row, "script").into_iter().chain(text(row, "log")).reduce(|script, log| format!("{script}\n\n{log}"));
    let entries = [
        read.map(|read| Verdict { request_id: text(row, "request_id"), ..read }),
        said("script", text(row, "execution"), run),
        said(exact(row, "cited_test"), text(row, "cited_test_result"), None),
    ];
    entries.into_iter().flatten().collect()
}

/// Every row of the funnel on the item of `passage`, after those on its commit where it is a candidate.
fn steps(study: &Study, passage: &Row) -> Result<Vec<Verdict>> {
    let (repo, item, mut steps) = (exact(passage, "repo"), exact(passage, "item"), Vec::new());
    for (place, step) in FUNNEL_STEPS.iter().enumerate() {
        let commit = item.rsplit_once('#').map_or(item, |(commit, _)| commit);
        let chosen = [("repo", repo), ("step", step), ("item", if place < STEPS_ON_COMMITS { commit } else { item })];
        steps.extend(study.row("funnel", &chosen)?.as_ref().map(step_verdict));
    }
    Ok(steps)
}

pub(super) fn step_verdict(passage: &Row) -> Verdict {
    Verdict {
        verdict: exact(passage, "outcome").to_owned(),
        judge: text(passage, "step"),
        reasoning: text(passage, "reason"),
        ..verdict(passage)
    }
}
