//! Loading what analysis reads, and checking on the way that it is what was stored.
//!
//! The full digest would need the prose. A checksum over just these columns costs a few
//! milliseconds, and stops a damaged or edited file from giving numbers under its old digest.

mod control;
mod reader;

use indexmap::IndexSet;
use probe_model::About;
use probe_model::facts::{
    Bug, Candidate, Commit, Coverage, Facts, Fate, Filtering, Finding, Grade, Judgement, MatchVerdict, Mining, Passage,
    Repo, Run, SIGNALS, Vote,
};
use probe_model::schema::{FUNNEL_STEPS, RESULTS_PREFIX};
use rusqlite::{Connection, OptionalExtension};

use self::reader::{Ids, Reader};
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
    // The first format had only the first of its two words.
    Ok((facts, stored.is_some_and(|stored| stored == checksum || Some(&*stored) == checksum.split(' ').next())))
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
    let first = std::mem::take(&mut reader.checksum).finalize();
    facts.control = control::read(&mut reader, [&repo_ids, &run_ids, &bug_ids, &finding_ids])?;
    (facts.bug_ids, facts.finding_ids) = (Vec::from_iter(bug_ids.ids), Vec::from_iter(finding_ids.ids));
    Ok((facts, format!("{first:08x} {:08x}", reader.checksum.finalize())))
}

fn read_mining(reader: &mut Reader, facts: &mut Facts, repo_ids: &Ids, bug_ids: &Ids) -> Result<()> {
    reader.table("sources", "repo, method, links", |cells| {
        let index = repo_ids.find(cells.text()?)?;
        let repo = &mut facts.repos[index as usize];
        repo.mining = match cells.string()?.as_deref() {
            Some("rules") => Mining::Rules,
            Some("patches") => Mining::Imported,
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
