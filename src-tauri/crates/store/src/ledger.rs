//! Summing up and paging through the ledger, without reading a request's body.

use rusqlite::params;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Result, Study};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Tally {
    pub name: String,
    pub count: u32,
}

/// All that one stage has ever asked for this study.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct StageLedger {
    /// Its requests by state.
    pub states: Vec<Tally>,
    pub models: Vec<String>,
    pub input_tokens: f64,
    pub output_tokens: f64,
    pub cost_usd: f64,
    /// The replies that `cost_usd` lacks, for want of prices or of token counts.
    pub unpriced: u32,
    /// The attempts that got no reply, by cause, most frequent first.
    pub faults: Vec<Tally>,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct RequestQuery {
    pub stage: Option<String>,
    pub state: Option<String>,
    /// Text that the request's id begins with, or that what it is about holds.
    pub search: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RequestSummary {
    pub request_id: String,
    pub stage: String,
    pub about: Option<String>,
    pub model: String,
    pub prompt: Option<String>,
    pub state: String,
    pub attempts: u32,
    pub cost_usd: Option<f64>,
}

const CHOSEN: &str = "(?1 IS NULL OR stage = ?1) AND (?2 IS NULL OR state = ?2)
    AND (?3 = '' OR instr(request_id, ?3) = 1 OR instr(lower(about), lower(?3)) > 0)";

impl Study {
    pub fn stage_ledger(&self, stage: &str) -> Result<StageLedger> {
        let tallies = |sql: &str| -> Result<Vec<Tally>> {
            let mut statement = self.connection.prepare_cached(sql)?;
            let rows = statement.query_map([stage], |row| Ok(Tally { name: row.get(0)?, count: row.get(1)? }))?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        };
        let (input_tokens, output_tokens, cost_usd, unpriced) = self.connection.query_row(
            "SELECT total(input_tokens) + total(cache_read_tokens) + total(cache_write_tokens),
                    total(output_tokens) + total(reasoning_tokens), total(cost_usd),
                    count(*) FILTER (WHERE outcome = 'reply' AND cost_usd IS NULL)
             FROM attempts JOIN requests USING (request_id) WHERE stage = ?",
            [stage],
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?)),
        )?;
        let models = tallies("SELECT model, count(*) FROM requests WHERE stage = ? GROUP BY model")?;
        Ok(StageLedger {
            states: tallies("SELECT state, count(*) FROM requests WHERE stage = ? GROUP BY state")?,
            models: models.into_iter().map(|model| model.name).collect(),
            input_tokens,
            output_tokens,
            cost_usd,
            unpriced,
            faults: tallies(
                "SELECT coalesce(substr(attempts_text.fault, 1, 200), outcome), count(*)
                 FROM attempts JOIN requests USING (request_id) LEFT JOIN attempts_text ON attempts_text.seq = attempts.seq
                 WHERE stage = ? AND outcome <> 'reply' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
            )?,
        })
    }

    /// All that has been spent on the study, with what may have been billed unseen at its worst.
    pub fn ledger_cost(&self) -> Result<f64> {
        Ok(self
            .connection
            .query_row("SELECT total(cost_usd) + total(feared_usd) FROM attempts", [], |row| row.get(0))?)
    }

    /// The cost of a request and of all that followed from it, or `None` where that of a reply is unknown.
    pub fn dialogue_cost(&self, first_id: &str) -> Result<Option<f64>> {
        let sql = "WITH RECURSIVE dialogue (id) AS (SELECT ? UNION SELECT request_id FROM requests JOIN dialogue ON parent = id)
                   SELECT iif(sum(outcome = 'reply' AND cost_usd IS NULL) = 0, round(total(cost_usd), 9), NULL)
                   FROM attempts JOIN dialogue ON request_id = id";
        Ok(self.connection.query_row(sql, [first_id], |row| row.get(0))?)
    }

    pub fn count_requests(&self, query: &RequestQuery) -> Result<usize> {
        let (sql, values) =
            (format!("SELECT count(*) FROM requests WHERE {CHOSEN}"), params![query.stage, query.state, query.search]);
        Ok(self.connection.query_row(&sql, values, |row| row.get::<_, u32>(0))? as usize)
    }

    /// Oldest first, so that a page stays in place while a stage adds more.
    pub fn requests(&self, query: &RequestQuery, offset: u32, limit: u32) -> Result<Vec<RequestSummary>> {
        let mut statement = self.connection.prepare_cached(&format!(
            "SELECT request_id, stage, about, model, prompt, state,
                    (SELECT count(*) FROM attempts WHERE attempts.request_id = requests.request_id),
                    (SELECT sum(cost_usd) FROM attempts WHERE attempts.request_id = requests.request_id)
             FROM requests WHERE {CHOSEN} ORDER BY seq LIMIT ?4 OFFSET ?5"
        ))?;
        let rows = statement.query_map(params![query.stage, query.state, query.search, limit, offset], |row| {
            Ok(RequestSummary {
                request_id: row.get(0)?,
                stage: row.get(1)?,
                about: row.get(2)?,
                model: row.get(3)?,
                prompt: row.get(4)?,
                state: row.get(5)?,
                attempts: row.get(6)?,
                cost_usd: row.get(7)?,
            })
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }
}
