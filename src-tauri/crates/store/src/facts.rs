//! Loading what analysis reads, and checking on the way that it is what was stored.
//!
//! The full digest would need the prose. A checksum over just these columns costs a few
//! milliseconds, and stops a damaged or edited file from giving numbers under its old digest.

use indexmap::IndexSet;
use probe_model::About;
use probe_model::facts::{
    Bug, Candidate, Commit, Coverage, Facts, Fate, Filtering, Finding, Grade, Judgement, LabelId, Labels, MatchVerdict,
    Mining, Passage, Repo, Run, SIGNALS, Vote,
};
use probe_model::schema::{FUNNEL_STEPS, RESULTS_PREFIX};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension};

use crate::{Error, Result};

const CHECKSUM: &str = "facts";

pub(crate) fn about(connection: &Connection) -> Result<About> {
    let json: Option<String> = connection.query_row("SELECT json FROM about", [], |row| row.get(0)).optional()?;
    Ok(serde_json::from_str(&json.ok_or_else(|| Error::Damaged("its description is missing".to_owned()))?)?)
}

/// The facts, and whether their checksum is the stored one.
pub(crate) fn load(connection: &Connection) -> Result<(Facts, bool)> {
    let (facts, checksum) = read(connection)?;
    let sql = "SELECT value FROM seals WHERE name = ?";
    let stored: Option<String> = connection.query_row(sql, [CHECKSUM], |row| row.get(0)).optional()?;
    Ok((facts, stored == Some(checksum)))
}

pub(crate) fn store_checksum(connection: &Connection) -> Result<()> {
    connection.execute("INSERT OR REPLACE INTO seals (name, value) VALUES (?, ?)", (CHECKSUM, read(connection)?.1))?;
    Ok(())
}

/// A migration that changes what is read here has to store the checksum anew. One that only adds a
/// table need not, as an empty table adds nothing to the checksum.
fn read(connection: &Connection) -> Result<(Facts, String)> {
    let about = about(connection)?;
    let mut reader = Reader { connection, checksum: crc32fast::Hasher::new() };
    reader.table("about", "json", |cells| cells.text().map(drop))?;
    let (mut repo_ids, mut run_ids) = (Ids::new("repository"), Ids::new("run"));
    let (mut bug_ids, mut finding_ids) = (Ids::new("bug"), Ids::new("finding"));
    let mut names = IndexSet::new();

    let columns = "repo, language, domain, snapshot, window_end, fix_commits, window_months, commits, files, lines, passes, tests";
    let repos = reader.table("repos", columns, |cells| {
        Ok(Repo {
            name: repo_ids.add(cells.text()?).to_owned(),
            language: cells.string()?,
            domain: cells.string()?,
            snapshot: cells.string()?,
            window_end: cells.string()?,
            fix_commits: cells.count()?,
            window_months: cells.number()?,
            commits: cells.count()?,
            files: cells.count()?,
            lines: cells.count()?,
            passes: cells.count()?,
            tests: cells.count()?,
            ..Repo::default()
        })
    })?;
    let runs = reader.table(
        "runs",
        "run_id, config, model, effort, harness, repeat, tree, cost_usd, knowledge_cutoff",
        |cells| {
            Ok(Run {
                id: run_ids.add(cells.text()?).to_owned(),
                config: cells.text()?.to_owned(),
                model: cells.string()?,
                effort: cells.string()?,
                harness: cells.string()?,
                repeat: cells.count()?.unwrap_or(1),
                on_fixed_tree: cells.text()? == "fixed",
                cost_usd: cells.number()?,
                knowledge_cutoff: cells.string()?,
            })
        },
    )?;
    let coverage =
        reader.table("coverage", "run_id, repo, scored, merged, cost_usd, passes, passes_failed", |cells| {
            Ok(Coverage {
                run: run_ids.find(cells.text()?)?,
                repo: repo_ids.find(cells.text()?)?,
                scored: cells.flag()?,
                merged: cells.flag()?,
                cost_usd: cells.number()?,
                passes: cells.count()?,
                passes_failed: cells.count()?,
            })
        })?;
    let columns = "bug_id, seq, repo, severity, category, \"trigger\", fix_index, fix_time, excluded";
    let bugs = reader.table("bugs", columns, |cells| {
        bug_ids.add(cells.text()?);
        Ok(Bug {
            key: cells.key()?,
            repo: repo_ids.find(cells.text()?)?,
            labels: cells.labels(&mut names)?,
            fix_index: cells.count()?,
            fix_time: cells.string()?,
            excluded: cells.flag()?,
            flagged: false,
        })
    })?;
    let findings =
        reader.table("findings", "finding_id, seq, run_id, repo, severity, category, \"trigger\"", |cells| {
            finding_ids.add(cells.text()?);
            Ok(Finding {
                key: cells.key()?,
                run: run_ids.find(cells.text()?)?,
                repo: repo_ids.find(cells.text()?)?,
                labels: cells.labels(&mut names)?,
            })
        })?;
    let judgements = reader.table("matches", "finding_id, bug_id, verdict, source, judge", |cells| {
        Ok(Judgement {
            finding: finding_ids.find(cells.text()?)?,
            bug: bug_ids.find(cells.text()?)?,
            verdict: match cells.text()? {
                "match" => MatchVerdict::Match,
                "no_match" => MatchVerdict::NoMatch,
                _ => MatchVerdict::Failed,
            },
            by_person: cells.text()? == "person",
            judge: cells.label(&mut names)?,
        })
    })?;
    let duplicates = reader.table("duplicates", "finding_a, finding_b", |cells| {
        Ok((finding_ids.find(cells.text()?)?, finding_ids.find(cells.text()?)?))
    })?;
    let votes = reader.table("verdicts", "finding_id, tier, verdict, source", |cells| {
        Ok(Vote {
            finding: finding_ids.find(cells.text()?)?,
            tier: cells.count()?.unwrap_or(1),
            grade: match cells.text()? {
                "confirmed" => Grade::Confirmed,
                "rejected" => Grade::Rejected,
                "unsure" => Grade::Unsure,
                _ => Grade::Failed,
            },
            by_person: cells.text()? == "person",
        })
    })?;
    let commits = reader.table("commits", "seq, repo, time", |cells| {
        Ok(Commit { key: cells.key()?, repo: repo_ids.find(cells.text()?)?, time: cells.string()? })
    })?;
    let families = reader.table("taxonomy", "category, family", |cells| {
        let category = cells.text()?.to_owned();
        Ok(cells.string()?.map(|family| (category, family)))
    })?;

    let mut facts = Facts {
        about,
        repos,
        runs,
        coverage,
        bugs,
        findings,
        judgements,
        duplicates,
        votes,
        commits,
        families: families.into_iter().flatten().collect(),
        labels: names,
        ..Facts::default()
    };
    reader.table("results", "table_name, json", |cells| {
        let name = cells.text()?.trim_start_matches(RESULTS_PREFIX).to_owned();
        facts.results.entry(name).or_default().push(serde_json::from_str(cells.text()?)?);
        Ok(())
    })?;
    read_mining(&mut reader, &mut facts, &repo_ids, &bug_ids)?;

    facts.filterings = reader.table("filters", "run_id, repo, thresholds", |cells| {
        let (run, repo) = (run_ids.find(cells.text()?)?, repo_ids.find(cells.text()?)?);
        Ok(Filtering { run, repo, thresholds: cells.string()? })
    })?;
    facts.candidates = reader.table("candidates", &format!("finding_id, bug_id, {}", SIGNALS.join(", ")), |cells| {
        let (finding, bug, mut signals) = (finding_ids.find(cells.text()?)?, bug_ids.find(cells.text()?)?, [None; 6]);
        for signal in &mut signals {
            *signal = cells.number()?;
        }
        Ok(Candidate { finding, bug, signals })
    })?;
    (facts.bug_ids, facts.finding_ids) = (Vec::from_iter(bug_ids.ids), Vec::from_iter(finding_ids.ids));
    Ok((facts, format!("{:08x}", reader.checksum.finalize())))
}

fn read_mining(reader: &mut Reader, facts: &mut Facts, repo_ids: &Ids, bug_ids: &Ids) -> Result<()> {
    reader.table("sources", "repo, method, links", |cells| {
        let index = repo_ids.find(cells.text()?)?;
        let repo = &mut facts.repos[index as usize];
        repo.mining = match cells.string()?.as_deref() {
            Some("rules") => Mining::Rules,
            Some(_) => Mining::Model,
            None if facts.bugs.iter().any(|bug| bug.repo == index) => Mining::Imported,
            None => Mining::Due,
        };
        repo.lacks_links = cells.string()?.as_deref() == Some("none");
        Ok(())
    })?;
    facts.funnel = reader.table("funnel", "seq, repo, step, outcome, ground", |cells| {
        let (key, repo, step) = (cells.key()?, repo_ids.find(cells.text()?)?, cells.text()?);
        let known = FUNNEL_STEPS.iter().find(|known| **known == step);
        Ok(Passage {
            key,
            repo,
            step: known.ok_or_else(|| Error::Damaged(format!("the funnel has no step {step:?}")))?,
            fate: match cells.text()? {
                "kept" => Fate::Kept,
                "dropped" => Fate::Dropped,
                _ => Fate::Failed,
            },
            ground: cells.label(&mut facts.labels)?,
        })
    })?;
    reader.table("flags", "bug_id, verdict", |cells| {
        let bug = bug_ids.find(cells.text()?)?;
        facts.bugs[bug as usize].flagged |= cells.text()? == "flagged";
        Ok(())
    })?;
    Ok(())
}

struct Reader<'a> {
    connection: &'a Connection,
    checksum: crc32fast::Hasher,
}

impl Reader<'_> {
    fn table<T>(
        &mut self,
        table: &str,
        columns: &str,
        mut parse: impl FnMut(&mut Cells) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare(&format!("SELECT {columns} FROM {table} ORDER BY rowid"))?;
        let (mut rows, mut parsed, mut seen) = (statement.query([])?, Vec::new(), Vec::new());
        while let Some(row) = rows.next()? {
            parsed.push(parse(&mut Cells { row, next: 0, seen: &mut seen })?);
            if seen.len() > 1 << 16 {
                self.checksum.update(&seen);
                seen.clear();
            }
        }
        self.checksum.update(&seen);
        Ok(parsed)
    }
}

/// The cells of one row, taken from left to right. Each is noted for the checksum.
struct Cells<'a> {
    row: &'a rusqlite::Row<'a>,
    next: usize,
    seen: &'a mut Vec<u8>,
}

impl<'a> Cells<'a> {
    fn take(&mut self) -> Result<ValueRef<'a>> {
        let value = self.row.get_ref(self.next)?;
        self.next += 1;
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(whole) => self.seen.extend_from_slice(&whole.to_le_bytes()),
            ValueRef::Real(number) => self.seen.extend_from_slice(&number.to_le_bytes()),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => self.seen.extend_from_slice(bytes),
        }
        self.seen.push(0xff);
        Ok(value)
    }

    fn text(&mut self) -> Result<&'a str> {
        Ok(self.take()?.as_str()?)
    }

    fn string(&mut self) -> Result<Option<String>> {
        Ok(self.take()?.as_str_or_null()?.map(str::to_owned))
    }

    fn number(&mut self) -> Result<Option<f64>> {
        Ok(self.take()?.as_f64_or_null()?.filter(|number| number.is_finite()))
    }

    fn count(&mut self) -> Result<Option<usize>> {
        Ok(self.take()?.as_i64_or_null()?.map(narrow).transpose()?.map(|count| count as usize))
    }

    fn key(&mut self) -> Result<u32> {
        narrow(self.take()?.as_i64()?)
    }

    fn flag(&mut self) -> Result<bool> {
        Ok(self.take()?.as_i64()? != 0)
    }

    fn label(&mut self, names: &mut IndexSet<String>) -> Result<Option<LabelId>> {
        let intern = |name: &str| names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.to_owned()).0);
        Ok(self.take()?.as_str_or_null()?.map(intern).map(|index| index as LabelId))
    }

    fn labels(&mut self, names: &mut IndexSet<String>) -> Result<Labels> {
        Ok(Labels { severity: self.label(names)?, category: self.label(names)?, trigger: self.label(names)? })
    }
}

fn narrow(number: i64) -> Result<u32> {
    u32::try_from(number).map_err(|_| Error::Damaged(format!("{number} is out of range")))
}

/// The ids of one table, in its order.
struct Ids {
    noun: &'static str,
    ids: IndexSet<Box<str>>,
}

impl Ids {
    fn new(noun: &'static str) -> Self {
        Self { noun, ids: IndexSet::new() }
    }

    fn add<'a>(&mut self, id: &'a str) -> &'a str {
        self.ids.insert(id.into());
        id
    }

    fn find(&self, id: &str) -> Result<u32> {
        let missing = || Error::Damaged(format!("a row refers to the missing {} {id:?}", self.noun));
        self.ids.get_index_of(id).map(|index| index as u32).ok_or_else(missing)
    }
}
