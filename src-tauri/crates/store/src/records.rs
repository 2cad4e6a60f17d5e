//! Reading single records with their prose, for people to look at.

use probe_model::schema::TableSpec;
use probe_model::{RecordKind, Row, SortColumn};
use rusqlite::Params;

use crate::layout::{each_row, joined};
use crate::query::spec;
use crate::{Error, Result, Study};

/// The extra columns of `matches` that say which prompt a judge was given.
pub const PROMPT_COLUMNS: [&str; 4] = ["prompt", "prompt_hash", "prompt_id", "prompt_version"];

/// A row of `matches`, with the key of the record on its other side.
pub struct Judged {
    pub other: u32,
    pub row: Row,
}

/// A person's verdict on a pair, beside the model's last one.
pub struct PersonEdit {
    pub finding_id: String,
    pub bug_id: String,
    pub verdict: String,
    pub model_verdict: Option<String>,
    pub judge: Option<String>,
    pub reasoning: Option<String>,
}

/// The table of a kind of record, and its id column.
fn home(kind: RecordKind) -> (&'static TableSpec<'static>, &'static str) {
    match kind {
        RecordKind::Bug => (spec("bugs"), "bug_id"),
        RecordKind::Finding => (spec("findings"), "finding_id"),
        RecordKind::Commit => (spec("commits"), "fix_index"),
        RecordKind::Passage => (spec("funnel"), "item"),
    }
}

impl Study {
    pub fn record(&self, kind: RecordKind, key: u32) -> Result<Row> {
        let row = self.rows_where(home(kind).0, "seq = ?", [key])?.pop();
        row.ok_or_else(|| Error::Damaged(format!("record {key} of {} is missing", home(kind).0.name)))
    }

    /// Every verdict on the pairs that a bug or a finding is part of, oldest first.
    pub fn judgements(&self, kind: RecordKind, key: u32) -> Result<Vec<Judged>> {
        let (own, own_id) = home(kind);
        let (other, other_id) = home(if kind == RecordKind::Bug { RecordKind::Finding } else { RecordKind::Bug });
        let condition = format!("{own_id} = (SELECT {own_id} FROM {} WHERE seq = ?)", own.name);
        let mut key_of =
            self.connection.prepare_cached(&format!("SELECT seq FROM {} WHERE {other_id} = ?", other.name))?;
        let rows = self.rows_where(spec("matches"), &condition, [key])?.into_iter();
        rows.map(|row| Ok(Judged { other: key_of.query_row([row[other_id].as_str()], |key| key.get(0))?, row }))
            .collect()
    }

    /// The verdicts of the panel and of people on whether a finding is real.
    pub fn votes(&self, finding_key: u32) -> Result<Vec<Row>> {
        self.rows_where(spec("verdicts"), "finding_id = (SELECT finding_id FROM findings WHERE seq = ?)", [finding_key])
    }

    /// The keys of the bugs or findings whose text holds every word of `search`, in ascending `order`.
    pub fn find(&self, kind: RecordKind, search: &str, order: Option<SortColumn>) -> Result<Vec<u32>> {
        let (table, id) = home(kind);
        let config = if kind == RecordKind::Finding {
            "(SELECT config FROM runs WHERE run_id = findings.run_id)"
        } else {
            "NULL"
        };
        let order_by = match order {
            // A status comes from analysis, and is not stored.
            None | Some(SortColumn::Status) => "NULL".to_owned(),
            // Sorting by length first puts f9 before f10.
            Some(SortColumn::Id) => format!("length({id}), {id}"),
            Some(SortColumn::Title) => "substr(coalesce(title, description), 1, 80) COLLATE NOCASE".to_owned(),
            Some(SortColumn::Repo) => "repo COLLATE NOCASE".to_owned(),
            Some(SortColumn::Config) => format!("{config} COLLATE NOCASE"),
            Some(SortColumn::Location) => "file, line_start".to_owned(),
            Some(SortColumn::Severity) => "instr('low medium high critical', severity), severity".to_owned(),
            Some(SortColumn::Category) => "category COLLATE NOCASE".to_owned(),
        };
        let escape = |word: &str| format!("%{}%", word.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_"));
        let words: Vec<String> = search.split_whitespace().take(20).map(escape).collect();
        let columns = [id, "repo", "file", "category", "title", config, "description", "suggested_fix", "code_snippet"];
        let holds = |word: usize| columns.map(|column| format!("{column} LIKE ?{word} ESCAPE '\\'")).join(" OR ");
        let conditions: String = (1..=words.len()).map(|word| format!(" AND ({})", holds(word))).collect();

        let sql = format!("SELECT seq FROM {} WHERE true{conditions} ORDER BY {order_by}, seq", joined(table));
        let mut statement = self.connection.prepare(&sql)?;
        let keys = statement.query_map(rusqlite::params_from_iter(words), |row| row.get(0))?;
        Ok(keys.collect::<rusqlite::Result<_>>()?)
    }

    pub fn person_edits(&self) -> Result<Vec<PersonEdit>> {
        let mut statement = self.connection.prepare(
            "SELECT finding_id, bug_id, verdict, judge, reasoning,
                    (SELECT verdict FROM matches AS other
                     WHERE other.finding_id = matches.finding_id AND other.bug_id = matches.bug_id AND source = 'model'
                     ORDER BY seq DESC LIMIT 1)
             FROM matches LEFT JOIN matches_text USING (seq) WHERE source = 'person' ORDER BY seq",
        )?;
        let edits = statement.query_map([], |row| {
            Ok(PersonEdit {
                finding_id: row.get(0)?,
                bug_id: row.get(1)?,
                verdict: row.get(2)?,
                judge: row.get(3)?,
                reasoning: row.get(4)?,
                model_verdict: row.get(5)?,
            })
        })?;
        Ok(edits.collect::<rusqlite::Result<_>>()?)
    }

    /// Each run that has records which were kept aside, with their number.
    pub fn rejects_by_run(&self) -> Result<Vec<(String, u32)>> {
        let mut statement = self.connection.prepare("SELECT run_id, count(*) FROM rejects GROUP BY 1 ORDER BY 1")?;
        Ok(statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<rusqlite::Result<_>>()?)
    }

    /// Each run with each prompt that its matches name in an extra column.
    pub fn match_prompts(&self) -> Result<Vec<(String, String)>> {
        let mut statement = self.connection.prepare(
            "SELECT DISTINCT run_id, CAST(cell.value AS TEXT)
             FROM matches JOIN matches_text USING (seq) JOIN findings USING (finding_id), json_each(matches_text.extra) AS cell
             WHERE source = 'model' AND lower(cell.key) IN (?, ?, ?, ?)
             ORDER BY 1, 2",
        )?;
        Ok(statement
            .query_map(PROMPT_COLUMNS, |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<rusqlite::Result<_>>()?)
    }

    fn rows_where(&self, table: &TableSpec, condition: &str, parameters: impl Params) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        each_row(&self.connection, table, condition, parameters, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }
}
