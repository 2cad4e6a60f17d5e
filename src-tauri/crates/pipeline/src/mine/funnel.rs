//! What became of each commit and each candidate at each step.

use indexmap::IndexMap;
use probe_model::display::{count, counted, listed};
use probe_repo::Commit;
use serde_json::{Value, json};

use super::Candidate;
use crate::ask::{Asked, Failure, Receipt};
use crate::stages::{can_stand, describe_failures};

pub(super) struct Funnel {
    repo: String,
    pub rows: Vec<Value>,
    /// How many items wait for an answer, by step.
    pending: IndexMap<&'static str, usize>,
    failures: Vec<(&'static str, Failure)>,
    questions: IndexMap<&'static str, usize>,
    accept_failures: bool,
}

/// An item at a step: its row of `funnel`, but for the outcome.
pub(super) struct Entry {
    step: &'static str,
    cells: Value,
}

impl Entry {
    pub fn of_commit(step: &'static str, commit: &Commit) -> Self {
        Self { step, cells: json!({ "item": commit.id, "commit": commit.id, "subject": commit.subject() }) }
    }

    /// It has the candidate's place in the snapshot, or before there is one, in the fix's parent.
    pub fn of_candidate(step: &'static str, candidate: &Candidate) -> Self {
        let anchor = candidate.anchors.first().map(|anchor| (&anchor.path, anchor.start, anchor.end));
        let place = anchor.or(candidate.suspects.first().map(|suspect| (&suspect.path, suspect.start, suspect.end)));
        let entry = Self::of_commit(step, candidate.fix.commit)
            .with("item", format!("{}#{}", candidate.fix.commit.id, candidate.number))
            .with("summary", candidate.summary.as_str())
            .with("szz", candidate.szz.as_ref().map(|szz| szz.verdict.as_str()));
        match place {
            Some((file, start, end)) => {
                entry.with("file", file.as_str()).with("line_start", start).with("line_end", end)
            }
            None => entry,
        }
    }

    pub fn with(mut self, column: &str, value: impl Into<Value>) -> Self {
        self.cells[column] = value.into();
        self
    }
}

impl Funnel {
    pub fn new(repo: &str, accept_failures: bool) -> Self {
        Self {
            repo: repo.to_owned(),
            rows: Vec::new(),
            pending: IndexMap::new(),
            failures: Vec::new(),
            questions: IndexMap::new(),
            accept_failures,
        }
    }

    pub fn keep(&mut self, entry: Entry, ground: &str, reason: &str) {
        self.note(entry, "kept", ground, reason);
    }

    pub fn drop(&mut self, entry: Entry, ground: &str, reason: &str) {
        self.note(entry, "dropped", ground, reason);
    }

    /// The repository could not be read at this item.
    pub fn skip(&mut self, entry: Entry, cause: &impl ToString) {
        self.note(entry, "failed", "unreadable", &cause.to_string());
    }

    fn note(&mut self, entry: Entry, outcome: &str, ground: &str, reason: &str) {
        let step = entry.step;
        let entry = entry.with("repo", self.repo.as_str()).with("step", step).with("outcome", outcome);
        self.rows.push(entry.with("ground", ground).with("reason", reason).cells);
    }

    /// The answer, if there is one, with the entry to note its outcome by. A failure is noted here.
    pub fn answered<T>(&mut self, entry: Entry, asked: Asked<T>) -> Option<(T, Entry, Receipt)> {
        self.count(entry.step, &asked);
        match asked {
            Asked::Answered(answer, receipt) => {
                Some((answer, entry.with("request_id", receipt.request_id.as_str()), receipt))
            }
            Asked::Failed(failure) => {
                let entry = entry.with("request_id", failure.receipt.request_id);
                self.note(entry, "failed", "no-answer", "The model gave no usable answer.");
                None
            }
            Asked::Pending => None,
        }
    }

    pub fn count<T>(&mut self, step: &'static str, asked: &Asked<T>) {
        *self.questions.entry(step).or_default() += 1;
        match asked {
            Asked::Answered(..) => {}
            Asked::Failed(failure) => self.failures.push((step, failure.clone())),
            Asked::Pending => *self.pending.entry(step).or_default() += 1,
        }
    }

    /// A few refusals leave a reference set that records them. A step that mostly fails leaves none.
    pub fn is_settled(&self) -> bool {
        let stands = |(step, questions): (&&str, &usize)| {
            let failures: Vec<&Failure> =
                self.failures.iter().filter(|failure| failure.0 == *step).map(|failure| &failure.1).collect();
            can_stand(&failures, *questions)
        };
        self.pending.is_empty() && (self.accept_failures || self.questions.iter().all(stands))
    }

    pub fn failures(&self) -> Option<String> {
        describe_failures(self.failures.iter().map(|(_, failure)| failure), "question")
            .map(|failures| format!("{}: {failures}", self.repo))
    }

    /// The end of a sentence on what is pending.
    pub fn waiting(&self) -> String {
        let steps = listed(self.pending.iter().map(|(step, items)| format!("{} at {step}", count(*items))));
        if steps.is_empty() {
            "; --accept-failures stores it without those answers".to_owned()
        } else {
            format!(", with {steps}")
        }
    }

    pub fn summary(&self, is_heuristic: bool) -> String {
        let at = |step: &'static str| self.rows.iter().filter(move |row| row["step"] == step);
        let kept = |step| at(step).filter(|row| row["outcome"] == "kept").count();
        format!(
            "{}: {}, {}, {}, {} anchored, {} present, {}{}.",
            self.repo,
            counted(at("rules").count(), "commit"),
            counted(kept("classifier"), "bug-fixing commit"),
            counted(at("anchoring").count(), "candidate"),
            count(kept("anchoring")),
            count(kept("presence")),
            counted(kept("deduplication"), "bug"),
            if is_heuristic { " (heuristic)" } else { "" }
        )
    }
}
