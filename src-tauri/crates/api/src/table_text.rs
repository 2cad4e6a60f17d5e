//! A result table as text, in each of its formats.

use anyhow::Result;
use probe_analysis::Scope;
use probe_analysis::tables::{BY_REPO, POOLED, ROW_MEANS};
use probe_figures::{by_repo_matrix, typeset};
use probe_formats::guard_formula;
use probe_model::display::counted;
use probe_model::{Job, Origin, Printed, Row, Table};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use crate::session::{Answer, MOST_SHOWN};
use crate::views::options;
use crate::{Missing, Request, Session};

/// The columns that carry an exported table's provenance, where its format has no comments.
pub(crate) const STAMP_COLUMNS: [&str; 4] = ["origin", "digest", "command", HEURISTIC.0];
/// The column and the value that mark a table which rests on a rules-only reference set.
pub(crate) const HEURISTIC: (&str, &str) = ("reference_set", "heuristic");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum TableFormat {
    Text,
    Json,
    Csv,
    Md,
    Tex,
}

impl TableFormat {
    pub const ALL: [Self; 5] = [Self::Text, Self::Json, Self::Csv, Self::Md, Self::Tex];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Md => "md",
            Self::Tex => "tex",
        }
    }

    pub fn from_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }
}

pub struct TableText {
    pub text: String,
    /// Why it has no rows.
    pub missing: Option<Missing>,
    pub notes: Vec<String>,
}

impl Session {
    /// A preview is what export would write, cut short where the table is very long. Otherwise JSON, CSV
    /// and plain text carry no digest and no command, so that what is piped can be compared between studies.
    pub fn table_text(&self, request: &Request, format: TableFormat, is_preview: bool, job: &Job) -> Result<TableText> {
        let Answer { request, table, left_out, missing, notes } =
            self.first_rows(request, if is_preview { MOST_SHOWN } else { usize::MAX }, job)?;
        let mut text = self.spell(&table, &request, format, is_preview)?;
        if left_out > 0 {
            text =
                format!("[This preview leaves out the last {}. The file has all.]\n{text}", counted(left_out, "row"));
        }
        Ok(TableText { text, missing, notes })
    }

    pub(crate) fn exported_text(&self, request: &Request, format: TableFormat, job: &Job) -> Result<TableText> {
        let Answer { request, table, missing, notes, .. } = self.answer(request, job)?;
        Ok(TableText { text: self.spell(&table, &request, format, true)?, missing, notes })
    }

    pub(crate) fn provenance(&self, command: &str) -> String {
        format!(
            "PROBE Workbench, {} study, digest {}: {command}",
            self.dataset.facts.about.origin.as_str(),
            self.digest
        )
    }

    /// A paper sets the scores by repository as a matrix, and every other table as it is.
    fn for_a_paper(&self, table: &Table, request: &Request) -> Result<Printed> {
        if table.name != BY_REPO.name || table.rows.is_empty() {
            return Ok(table.printed());
        }
        let (parameters, job) = (request.parameters(), Job::default());
        let scope = Scope::new(&self.dataset, &request.filter, &parameters, &job)?;
        let (cells, pooled, means) = (BY_REPO.get(&scope)?, POOLED.get_or_empty(&scope)?, ROW_MEANS.get(&scope)?);
        Ok(by_repo_matrix(options::metric(request.option(&options::METRIC)), &cells, &pooled, &means, &self.cast))
    }

    pub(crate) fn spell(
        &self,
        table: &Table,
        request: &Request,
        format: TableFormat,
        is_export: bool,
    ) -> Result<String> {
        let (origin, command) = (self.dataset.facts.about.origin, request.command("table", "STUDY", &[]));
        let (footnotes, provenance) = (self.footnotes(table.name, &request.filter)?, self.provenance(&command));
        let stamps = if is_export { 3 } else { usize::from(origin == Origin::Simulated) };
        let mut stamp: Vec<(&str, &str)> =
            STAMP_COLUMNS.into_iter().zip([origin.as_str(), &self.digest, &command]).take(stamps).collect();
        stamp.extend(self.heuristic_note(&request.filter)?.map(|_| HEURISTIC));
        Ok(match format {
            TableFormat::Text if is_export => format!(
                "{}{}\n",
                typeset::text(&table.printed(), &footnotes),
                probe_model::display::one_line(&provenance)
            ),
            TableFormat::Text => typeset::text(&table.printed(), &footnotes),
            TableFormat::Md => typeset::markdown(&self.for_a_paper(table, request)?, &footnotes, &provenance),
            TableFormat::Tex => typeset::latex(&self.for_a_paper(table, request)?, &footnotes, &provenance),
            TableFormat::Json => json(table, &stamp),
            TableFormat::Csv => csv(table, &stamp)?,
        })
    }
}

fn json(table: &Table, stamp: &[(&str, &str)]) -> String {
    let line = |row: &Row| {
        let stamp = stamp.iter().map(|(name, value)| ((*name).to_owned(), Value::from(*value)));
        format!("\n  {}", Value::Object(row.clone().into_iter().chain(stamp).collect()))
    };
    format!(
        "[{}{}]\n",
        table.rows.iter().map(line).collect::<Vec<_>>().join(","),
        if table.rows.is_empty() { "" } else { "\n" }
    )
}

pub(crate) fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => guard_formula(text).into_owned(),
        _ => value.to_string(),
    }
}

fn csv(table: &Table, stamp: &[(&str, &str)]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(table.columns.iter().map(|column| column.name).chain(stamp.iter().map(|stamp| stamp.0)))?;
    for row in &table.rows {
        writer.write_record(row.values().map(csv_cell).chain(stamp.iter().map(|stamp| stamp.1.to_owned())))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
