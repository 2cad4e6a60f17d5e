//! The extra columns in which the stages say how they came by a record. In an imported record they could hold anything.

use std::collections::BTreeSet;

use probe_model::Row;
use serde_json::Value;

#[derive(Default)]
pub(super) struct Provenance {
    mined_repos: BTreeSet<String>,
    audited_runs: BTreeSet<String>,
}

fn text<'a>(row: &'a Row, column: &str) -> Option<&'a str> {
    row.get(column).and_then(Value::as_str)
}

impl Provenance {
    pub fn survey(&mut self, table: &str, row: &Row) {
        match table {
            "sources" if text(row, "method").is_some() => self.mined_repos.extend(text(row, "repo").map(str::to_owned)),
            "audits" => self.audited_runs.extend(text(row, "run_id").map(str::to_owned)),
            _ => {}
        }
    }

    /// The column that tells whose row it is, and the owners for whom a stage wrote `column`.
    fn owners(&self, table: &str, column: &str) -> Option<(&str, &BTreeSet<String>)> {
        match (table, column) {
            ("bugs", "method" | "anchored_by" | "szz") | ("funnel", "confidence" | "runner_up") => {
                Some(("repo", &self.mined_repos))
            }
            ("coverage", "finder" | "tools") | ("findings", "pass" | "request_id") => {
                Some(("run_id", &self.audited_runs))
            }
            _ => None,
        }
    }

    pub fn has_column(&self, table: &str, column: &str) -> bool {
        self.owners(table, column).is_some_and(|(_, owners)| !owners.is_empty())
    }

    pub fn has_cell(&self, table: &str, column: &str, row: &Row) -> bool {
        self.owners(table, column).is_some_and(|(key, owners)| text(row, key).is_some_and(|id| owners.contains(id)))
    }
}
