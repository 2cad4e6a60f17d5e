//! Reading the output of bug finders.

mod forms;
mod fuzz;
mod labels;
mod paths;
mod records;
mod replies;
mod sarif;

use probe_formats::findings::{self, Findings, Options};
use serde_json::Value;

const OPTIONS: Options = Options { repo: "acme/ledger", root: None, files: None };

#[track_caller]
fn read_as(name: &str, text: impl AsRef<[u8]>) -> Findings {
    findings::read(text.as_ref(), name, &OPTIONS).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn read(text: impl ToString) -> Findings {
    read_as("output", text.to_string())
}

#[track_caller]
fn assert_fails(name: &str, text: impl AsRef<[u8]>, cause: &str) {
    let error = findings::read(text.as_ref(), name, &OPTIONS).expect_err(cause).to_string();
    assert!(error.starts_with(&format!("{name}: ")) && error.contains(cause), "{error}");
}

#[track_caller]
fn assert_warns(findings: &Findings, expected: &[&str]) {
    let warnings = &findings.warnings;
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    assert!(warnings.iter().zip(expected).all(|(warning, part)| warning.contains(part)), "{warnings:#?}");
}

fn column(findings: &Findings, name: &str) -> Value {
    findings.rows.iter().map(|row| row.get(name).cloned().unwrap_or_default()).collect()
}
