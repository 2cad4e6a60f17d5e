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
    /// Each is `excluded` or `restored`.
    pub exclusions: Vec<Verdict>,
}

pub(super) fn fix(study: &Study, kind: RecordKind, record: &Row) -> Result<Option<Fix>> {
    let commit = exact(record, if kind == RecordKind::Bug { "fix_commit" } else { "commit" });
    let stored = study.row("fixes", &[("repo", exact(record, "repo")), ("commit", commit)])?;
    let Some(stored) = stored.filter(|row| row.contains_key("message") || row.contains_key("diff")) else {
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
                verdict: if row.get("excluded") == Some(&Value::Bool(true)) { "excluded" } else { "restored" }
                    .to_owned(),
                judge: text(row, "person"),
                by_person: true,
                reasoning: text(row, "reason"),
                ..verdict(row)
            };
            Ok(History {
                steps: study.row("funnel", &kept)?.map(|last| steps(study, &last)).transpose()?.unwrap_or_default(),
                flags: study.rows("flags", &[bug])?.iter().map(verdict).collect(),
                exclusions: study.rows("exclusions", &[bug])?.iter().map(exclusion).collect(),
            })
        }
        RecordKind::Finding | RecordKind::Commit => Ok(History::default()),
    }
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
