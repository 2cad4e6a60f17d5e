//! The digest of a study's records.
//!
//! It covers what the rows say and not their order, their columns' order or the file's layout, so it
//! survives export and import in any format. Where order does decide a result, the outcome is hashed.

use std::collections::{BTreeMap, HashMap};

use probe_model::schema::LEDGER;
use probe_model::{Origin, Row};
use rusqlite::Connection;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::study::{each_row_of, table_names};
use crate::{Error, Result};

type Hash = [u8; 32];

const WHOLE: &str = "digest";
const TABLE_PREFIX: &str = "table:";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seals {
    pub digest: String,
    /// The digest of each table that has rows.
    pub tables: BTreeMap<String, String>,
}

impl Seals {
    pub(crate) fn compute(connection: &Connection, origin: Origin) -> Result<Self> {
        let mut tables = BTreeMap::new();
        for table in table_names(connection)? {
            if let Some(digest) = Self::of_table(connection, &table)? {
                tables.insert(table, digest);
            }
        }
        Ok(Self::from_tables(tables, origin))
    }

    /// `None` for a table that has no rows, or that the digest leaves out.
    pub(crate) fn of_table(connection: &Connection, table: &str) -> Result<Option<String>> {
        if LEDGER.contains(&table) {
            return Ok(None);
        }
        let (mut hashes, mut order) = (Vec::new(), OrderEffects::default());
        each_row_of(connection, table, |row| {
            order.see(table, &row);
            hashes.push(hash_row(&row));
            Ok(())
        })?;
        hashes.extend(order.hashes());
        hashes.sort_unstable();
        Ok((!hashes.is_empty()).then(|| hex(Sha256::digest(hashes.concat()).into())))
    }

    pub(crate) fn from_tables(tables: BTreeMap<String, String>, origin: Origin) -> Self {
        let listing: String = tables.iter().map(|(table, digest)| format!("{table} {digest}\n")).collect();
        Self { digest: hex(Sha256::digest(format!("{}\n{listing}", origin.as_str())).into()), tables }
    }

    pub(crate) fn store(&self, connection: &Connection) -> Result<()> {
        connection.execute("DELETE FROM seals WHERE name GLOB ? || '*'", [TABLE_PREFIX])?;
        let tables = self.tables.iter().map(|(table, digest)| (format!("{TABLE_PREFIX}{table}"), digest));
        for seal in tables.chain([(WHOLE.to_owned(), &self.digest)]) {
            connection.execute("INSERT OR REPLACE INTO seals (name, value) VALUES (?, ?)", seal)?;
        }
        Ok(())
    }

    pub(crate) fn stored(connection: &Connection) -> Result<Self> {
        let mut statement = connection.prepare("SELECT name, value FROM seals")?;
        let seals = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut seals: BTreeMap<String, String> = seals.collect::<rusqlite::Result<_>>()?;
        let digest = (seals.remove(WHOLE))
            .filter(|digest| digest.len() == 64 && digest.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .ok_or_else(|| Error::Damaged("its digest is missing".to_owned()))?;
        let table = |(name, digest): (String, String)| Some((name.strip_prefix(TABLE_PREFIX)?.to_owned(), digest));
        Ok(Self { digest, tables: seals.into_iter().filter_map(table).collect() })
    }
}

/// The two places where the order of rows decides: the later of two equal verdicts on a pair wins,
/// and runs with the same repeat number count in the order given.
#[derive(Default)]
struct OrderEffects {
    winners: HashMap<String, String>,
}

impl OrderEffects {
    fn see(&mut self, table: &str, row: &Row) {
        let joined = |names: &[&str]| names.iter().filter_map(|name| row.get(*name)).map(Value::to_string).collect();
        match table {
            "matches" => {
                self.winners.insert(joined(&["finding_id", "bug_id", "source"]), joined(&["verdict"]));
            }
            "runs" => {
                self.winners.entry(joined(&["config", "repeat", "tree"])).or_default().push_str(&joined(&["run_id"]))
            }
            _ => {}
        }
    }

    fn hashes(self) -> impl Iterator<Item = Hash> {
        self.winners.into_iter().map(|(contest, winner)| Sha256::digest(format!("{contest}={winner}")).into())
    }
}

/// Values are hashed as a CSV file spells them, since that format cannot tell 7 from "7".
fn hash_row(row: &Row) -> Hash {
    let mut cells: Vec<(&String, &Value)> = row.iter().collect();
    cells.sort_unstable_by_key(|cell| cell.0);
    let mut hasher = Sha256::new();
    let mut add = |text: &str| {
        hasher.update((text.len() as u64).to_le_bytes());
        hasher.update(text);
    };
    for (name, value) in cells {
        add(name);
        match value {
            Value::String(text) => add(text),
            _ => add(&value.to_string()),
        }
    }
    hasher.finalize().into()
}

fn hex(hash: Hash) -> String {
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}
