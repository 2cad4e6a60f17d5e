//! Merging a configuration's repeats into distinct findings, one run at a time.
//!
//! A new run's findings are paired with one another, and with the first member of each distinct finding
//! so far. Confirmed pairs become rows of `duplicates`, whose connected components are the result.

use std::collections::{HashMap, HashSet, VecDeque};

use anyhow::Result;
use indexmap::IndexMap;
use probe_model::Row;
use probe_model::display::{count, counted, listed};
use probe_similarity::Filter;
use serde_json::json;

use super::describe_failures;
use crate::Outcome;
use crate::ask::Asked;
use crate::cells::Cells;
use crate::judge::{self, Ruling};
use crate::report::{Report, records};
use crate::stage::Stage;

/// On one repository: the repeats of a configuration, or all runs on the fixed tree, where what recurs across models counts.
struct Group {
    name: String,
    repo: String,
    /// The findings of the runs that are merged, and then of the one that is being merged.
    findings: Vec<Report>,
    /// Every stored pair in the repository, by id.
    duplicates: HashSet<(String, String)>,
    waiting: VecDeque<(String, Vec<Report>)>,
}

pub(crate) fn merge(stage: &Stage, outcome: &mut Outcome) -> Result<()> {
    let (asker, mut groups, mut filter) = (stage.asker()?, groups(stage)?, stage.filter());
    if groups.is_empty() {
        outcome
            .done
            .push("There is nothing to merge: no configuration has repeats that are not merged yet.".to_owned());
    }
    let reports =
        groups.iter().flat_map(|group| group.findings.iter().chain(group.waiting.iter().flat_map(|run| &run.1)));
    filter.embed(&records(reports), stage.job)?;

    let (mut failures, mut unfinished, mut merged) = (Vec::new(), Vec::new(), Vec::new());
    while !groups.is_empty() {
        let rounds: Vec<_> = groups.iter_mut().map(|group| group.next_run(stage, &filter)).collect::<Result<_>>()?;
        let pairs = groups.iter().zip(&rounds).flat_map(|(group, (_, pairs))| {
            pairs.iter().map(|&(earlier, later)| (&group.findings[earlier], &group.findings[later]))
        });
        let pairs: Vec<(&Report, &Report)> = pairs.collect();
        let rulings = asker.each("Merging repeats", &pairs, |&(a, b)| judge::rule(asker, "match", a, b, 1))?;
        failures.extend(rulings.iter().filter_map(Asked::failure).cloned());

        // A pair with no verdict would count as two findings, and change what later runs are paired with.
        let holds_up = |ruling: &Asked<Ruling>| {
            !asker.is_dry_run() && (ruling.is_pending() || ruling.failure().is_some() && !stage.request.accept_failures)
        };
        let mut rest = rulings.as_slice();
        stage.writer.edit(|edit| -> Result<()> {
            for (mut group, (run_id, pairs)) in std::mem::take(&mut groups).into_iter().zip(rounds) {
                let rulings = rest.split_off(..pairs.len()).expect("each pair has its ruling");
                if rulings.iter().any(holds_up) {
                    unfinished.push(group.name);
                    continue;
                }
                for ((earlier, later), ruling) in pairs.into_iter().zip(rulings) {
                    let Asked::Answered(Ruling { is_duplicate: true, .. }, receipt) = ruling else { continue };
                    let (a, b) = (&group.findings[earlier].id, &group.findings[later].id);
                    if group.duplicates.insert((a.clone(), b.clone())) {
                        let (judge, prompt, request_id) = (asker.judge(), &receipt.prompt, &receipt.request_id);
                        let row = json!({ "finding_a": a, "finding_b": b, "judge": judge, "prompt": prompt, "request_id": request_id });
                        edit.insert("duplicates", row)?;
                    }
                }
                edit.update("coverage", &[("run_id", &run_id), ("repo", &group.repo)], json!({ "merged": true }))?;
                if group.waiting.is_empty() { &mut merged } else { &mut groups }.push(group);
            }
            Ok(())
        })?;
    }

    if !merged.is_empty() {
        let findings = merged.iter().map(|group| group.findings.len()).sum();
        let distinct = merged.iter().map(|group| group.representatives().len()).sum();
        outcome.done.push(format!("Merged {} into {} distinct ones.", counted(findings, "finding"), count(distinct)));
    }
    let failures = describe_failures(&failures, "pair");
    if stage.request.accept_failures {
        outcome.warnings.extend(failures.map(|failures| format!("{failures} Until then each counts as two findings.")));
    } else {
        outcome
            .left
            .extend(failures.map(|failures| format!("{failures} --accept-failures counts each as two findings.")));
    }
    outcome.left.extend((!unfinished.is_empty()).then(|| format!("Not finished: {}.", listed(unfinished))));
    Ok(())
}

/// A configuration with one run has nothing to be merged with, and is taken only when it is named.
fn groups(stage: &Stage) -> Result<Vec<Group>> {
    let mut configs: IndexMap<Option<&str>, Vec<&Row>> = IndexMap::new();
    let all = stage.writer.read().rows("runs", &[])?;
    for run in &all {
        let config = (run.text("tree") != "fixed").then(|| run.text("config"));
        configs.entry(config).or_default().push(run);
    }
    configs.retain(|_, runs| runs.iter().any(|run| stage.runs.contains(run)));
    configs.retain(|_, runs| runs.len() > 1 || !stage.request.configs.is_empty());
    configs.values_mut().for_each(|runs| runs.sort_by_key(|run| run.count("repeat")));

    let (study, mut groups) = (stage.writer.read(), Vec::new());
    for (repo, (config, runs)) in
        stage.repos.iter().flat_map(|repo| configs.iter().map(|config| (repo.text("repo"), config)))
    {
        let (mut merged, mut waiting) = (Vec::new(), Vec::new());
        for run_id in runs.iter().map(|run| run.text("run_id")) {
            let Some(covered) = study.row("coverage", &[("run_id", run_id), ("repo", repo)])? else { continue };
            if covered.flag("merged") { &mut merged } else { &mut waiting }.push(run_id);
        }
        if waiting.is_empty() {
            continue;
        }
        let load = |run_id: &str| -> Result<(String, Vec<Report>)> {
            let rows = study.rows("findings", &[("run_id", run_id), ("repo", repo)])?;
            Ok((run_id.to_owned(), rows.iter().map(with_suggested_fix).collect()))
        };
        let merged: Vec<_> = merged.into_iter().map(load).collect::<Result<_>>()?;
        let pair = |row: &Row| (row.text("finding_a").to_owned(), row.text("finding_b").to_owned());
        groups.push(Group {
            name: format!("{} on {repo}", config.unwrap_or("the fixed tree")),
            repo: repo.to_owned(),
            findings: merged.into_iter().flat_map(|run| run.1).collect(),
            duplicates: study.rows("duplicates", &[("repo", repo)])?.iter().map(pair).collect(),
            waiting: waiting.into_iter().map(load).collect::<Result<_>>()?,
        });
    }
    Ok(groups)
}

fn with_suggested_fix(row: &Row) -> Report {
    let mut report = Report::new(row, "finding_id");
    if !row.text("suggested_fix").is_empty() {
        report.description += &format!("\n\nSuggested fix: {}", row.text("suggested_fix"));
    }
    report
}

impl Group {
    /// The place of each distinct finding's first member.
    fn representatives(&self) -> Vec<usize> {
        let places: HashMap<&String, u32> = self.findings.iter().map(|finding| &finding.id).zip(0..).collect();
        let edges: Vec<(u32, u32)> =
            self.duplicates.iter().filter_map(|(a, b)| Some((*places.get(a)?, *places.get(b)?))).collect();
        let (roots, mut seen) = (probe_stats::components(self.findings.len(), &edges), HashSet::new());
        (0..roots.len()).filter(|&place| seen.insert(roots[place])).collect()
    }

    /// Takes in the next run. Returns its id, and the places of the pairs to judge.
    fn next_run(&mut self, stage: &Stage, filter: &Filter) -> Result<(String, Vec<(usize, usize)>)> {
        let (run_id, new) = self.waiting.pop_front().expect("a group with no run left is finished");
        let mut places = self.representatives();
        let first_new = places.len();
        places.extend(self.findings.len()..self.findings.len() + new.len());
        self.findings.extend(new);
        let among = records(places.iter().map(|&place| &self.findings[place]));
        let pairs = filter.candidates_among(&among, first_new, &stage.settings.thresholds)?;
        Ok((run_id, pairs.iter().map(|pair| (places[pair.left], places[pair.right])).collect()))
    }
}
