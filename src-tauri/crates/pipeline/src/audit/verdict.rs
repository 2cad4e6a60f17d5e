//! One panel judge's answer, and the rules between its fields.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::levels::{Confidence, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Decision {
    Confirmed,
    Rejected,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Rejection {
    CodeMismatch,
    Unreachable,
    Intentional,
    ErrorModeOnly,
    OutOfScope,
    StyleOnly,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Verdict {
    /// What you checked and found, with file and line.
    validation_notes: String,
    /// A shell script that shows the behaviour from a fresh copy of the repository, or null.
    pub poc: Option<String>,
    /// What happened when you ran it, or null.
    poc_result: Option<String>,
    pub verdict: Decision,
    /// Null when confirmed.
    rejection_reason: Option<Rejection>,
    confidence: Confidence,
    /// Null when rejected.
    severity: Option<Severity>,
    /// One sentence on how a real user meets the bug. Null when rejected.
    realistic_scenario: Option<String>,
    /// The place and the wording of the report, corrected where they were off.
    file: String,
    line_start: u32,
    line_end: u32,
    title: String,
    description: String,
    code_snippet: Option<String>,
    suggested_fix: Option<String>,
}

impl Verdict {
    pub fn check(&self, has_run_anything: bool) -> Result<(), String> {
        let is_given = |text: &Option<String>| text.as_deref().is_some_and(|text| !text.trim().is_empty());
        let (is_confirmed, has_poc) = (self.verdict == Decision::Confirmed, self.poc.is_some());
        let rules = [
            (
                self.rejection_reason.is_none() == is_confirmed,
                "rejection_reason is required when rejected, and null when confirmed",
            ),
            (self.severity.is_some() == is_confirmed, "severity is required when confirmed, and null when rejected"),
            (
                is_given(&self.realistic_scenario) == is_confirmed,
                "realistic_scenario is required when confirmed, and null when rejected",
            ),
            (
                is_given(&self.poc) == has_poc && is_given(&self.poc_result) == has_poc,
                "poc and poc_result are both given, or both null",
            ),
            (
                self.poc.as_ref().is_none_or(|poc| poc.len() <= 100_000 && !poc.contains('\0')),
                "the poc is too long, or has a NUL",
            ),
            (!has_poc || has_run_anything, "you have run no command, so poc and poc_result have to be null"),
            (
                !is_confirmed || has_poc || self.confidence == Confidence::Low,
                "confirmed with no poc, the confidence has to be low",
            ),
            (!self.validation_notes.trim().is_empty(), "validation_notes is empty"),
            (self.line_start <= self.line_end, "line_end is before line_start"),
        ];
        let broken: Vec<&str> = rules.iter().filter(|rule| !rule.0).map(|rule| rule.1).collect();
        if broken.is_empty() { Ok(()) } else { Err(broken.join("; ")) }
    }

    /// `poc_output` is what the proof printed when the workbench ran it.
    pub fn cells(&self, poc_output: Option<String>) -> Value {
        json!({
            "verdict": self.verdict, "reasoning": self.validation_notes, "rejection_reason": self.rejection_reason,
            "confidence": self.confidence, "severity": self.severity, "realistic_scenario": self.realistic_scenario,
            "poc": self.poc, "poc_result": self.poc_result, "poc_output": poc_output,
            "file": self.file, "line_start": self.line_start, "line_end": self.line_end, "title": self.title,
            "description": self.description, "code_snippet": self.code_snippet, "suggested_fix": self.suggested_fix,
        })
    }
}
