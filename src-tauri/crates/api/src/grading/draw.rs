//! The stratified sample. It depends on the seed and the records' ids, and not on their order in the study.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail};
use probe_model::{Facts, RecordKind, UsageError};
use sha2::{Digest, Sha256};

use super::Sample;
use super::file::Grades;

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub id: &'a str,
    pub key: u32,
    /// Empty for a bug.
    config: &'a str,
    repo: &'a str,
    is_eligible: bool,
    is_judged: bool,
}

pub(super) struct Drawn<'a> {
    pub records: Vec<Record<'a>>,
    pub pool: usize,
    pub is_of_judged: bool,
}

/// What is `graded` stays in the sample, even where the study has grown since it was drawn.
pub(super) fn draw<'a>(facts: &'a Facts, sample: &Sample, graded: &Grades) -> Result<Drawn<'a>> {
    let all = records(facts, sample.kind)?;
    let mut records: Vec<Record> = all.iter().filter(|record| graded.contains_key(record.id)).copied().collect();
    if let Some(unknown) = graded.keys().find(|id| !records.iter().any(|record| record.id == *id)) {
        bail!("the file grades {unknown:?}, which this study does not have");
    }
    let is_of_judged = all.iter().any(|record| record.is_eligible && record.is_judged);
    let pool: Vec<Record> =
        all.into_iter().filter(|record| record.is_eligible && record.is_judged == is_of_judged).collect();
    if pool.is_empty() && records.is_empty() {
        bail!("it has no {}", if sample.kind == RecordKind::Bug { "reference bug" } else { "finding" });
    }
    let (pool_size, wanted) = (pool.len(), sample.size.saturating_sub(records.len()));
    records.extend(ranked(pool, sample.seed).into_iter().filter(|record| !graded.contains_key(record.id)).take(wanted));
    // In the order of the draw, the configurations would take turns.
    records.sort_by_cached_key(|record| lot(sample.seed, "order", record.id));
    Ok(Drawn { records, pool: pool_size, is_of_judged })
}

fn records(facts: &Facts, kind: RecordKind) -> Result<Vec<Record<'_>>> {
    let repo = |index: u32| facts.repos[index as usize].name.as_str();
    let judged: HashSet<u32> = facts.votes.iter().filter(|vote| !vote.by_person).map(|vote| vote.finding).collect();
    Ok(match kind {
        RecordKind::Finding => (0..)
            .zip(facts.finding_ids.iter().zip(&facts.findings))
            .map(|(index, (id, finding))| {
                let run = &facts.runs[finding.run as usize];
                let (is_eligible, is_judged) = (!run.on_fixed_tree, judged.contains(&index));
                Record { id, key: finding.key, config: &run.config, repo: repo(finding.repo), is_eligible, is_judged }
            })
            .collect(),
        RecordKind::Bug => (facts.bug_ids.iter().zip(&facts.bugs))
            .map(|(id, bug)| {
                let is_eligible = !bug.excluded;
                Record { id, key: bug.key, config: "", repo: repo(bug.repo), is_eligible, is_judged: false }
            })
            .collect(),
        RecordKind::Commit | RecordKind::Passage => bail!(UsageError("only findings and bugs are graded".to_owned())),
    })
}

/// Any first part has the configurations in equal numbers, as far as they last, and each one's repositories in proportion.
fn ranked(pool: Vec<Record<'_>>, seed: u32) -> Vec<Record<'_>> {
    let mut strata: BTreeMap<&str, BTreeMap<&str, Vec<Record>>> = BTreeMap::new();
    for record in pool {
        strata.entry(record.config).or_default().entry(record.repo).or_default().push(record);
    }
    let mut turns = Vec::new();
    for (config, repos) in strata {
        let mut spread = Vec::new();
        for (repo, mut records) in repos {
            records.sort_by_cached_key(|record| lot(seed, "record", record.id));
            // Without the offset, a small repository would always be in a sample, or never.
            let (offset, size) = (lot(seed, config, repo) as f64 / u64::MAX as f64, records.len() as f64);
            spread.extend((0_u32..).zip(records).map(|(place, record)| ((f64::from(place) + offset) / size, record)));
        }
        spread.sort_by(|a, b| a.0.total_cmp(&b.0));
        let seat = lot(seed, "config", config);
        turns.extend(spread.into_iter().enumerate().map(|(round, (_, record))| ((round, seat), record)));
    }
    turns.sort_by_key(|(turn, _)| *turn);
    turns.into_iter().map(|(_, record)| record).collect()
}

pub(super) fn opaque_key(seed: u32, id: &str) -> String {
    format!("{:016x}", lot(seed, "key", id))
}

fn lot(seed: u32, purpose: &str, name: &str) -> u64 {
    let digest = Sha256::digest(format!("{seed}\n{purpose}\n{name}"));
    digest[..8].iter().fold(0, |number, &byte| (number << 8) | u64::from(byte))
}
