//! What is allowed in a study, and still makes its numbers say less than they seem to.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use probe_analysis::Scope;
use probe_analysis::tables::LEADERBOARD;
use probe_model::display::{counted, listed, shortened};
use probe_model::facts::Coverage;
use probe_model::{Derivation, Facts, Filter, Job, Origin, Parameters};
use probe_store::Study;

use super::{Weakness, mining};
use crate::Session;

/// What the stages left in a study beyond its facts.
pub(super) struct Traces {
    prompts: Vec<(String, String)>,
    rejects: Vec<(String, u32)>,
    failed_flags: usize,
}

impl Traces {
    pub fn read(study: &Study) -> Result<Self> {
        let failed_flags = study.count("flags", &[("verdict", "failed")])?;
        Ok(Self { prompts: study.match_prompts()?, rejects: study.rejects_by_run()?, failed_flags })
    }
}

pub(super) fn find(session: &Session, Traces { prompts, rejects, failed_flags }: &Traces) -> Result<Vec<Weakness>> {
    let facts = &session.dataset.facts;
    let (filter, parameters, job) = (Filter::default(), Parameters::default(), Job::default());
    let scores = LEADERBOARD.get_or_empty(&Scope::new(&session.dataset, &filter, &parameters, &job)?)?;
    let failed =
        scores.iter().filter_map(|score| Some((&score.config, score.failed_judgements.filter(|&pairs| pairs > 0)?)));
    let failed = failed.map(|(config, pairs)| {
        format!(
            "{config}: the judge failed on {}; a failure is undecided, so the score is a lower bound",
            counted(pairs, "pair")
        )
    });

    let has_records = facts.about.origin != Origin::Published;
    let judges = facts.judgements.iter().filter(|judgement| !judgement.by_person).map(|judgement| {
        let run = &facts.runs[facts.findings[judgement.finding as usize].run as usize];
        (run.id.as_str(), judgement.judge.map_or("an unnamed judge", |judge| facts.label(judge)))
    });
    let thresholds = (facts.filterings.iter()).filter_map(|filtering| {
        Some((facts.runs[filtering.run as usize].id.as_str(), filtering.thresholds.as_deref()?))
    });
    let rejects = rejects.iter().map(|(run, records)| {
        format!(
            "{run}: {} could not be read as findings, and no score counts them",
            counted(*records as usize, "record")
        )
    });
    let found = [
        ("Not measured records", origin(facts)),
        ("Made from another study", parents(facts)),
        ("Heuristic reference set", mining::heuristic(facts)),
        ("Not mined yet", mining::unmined(facts)),
        ("Failures in mining", mining::failures(facts)),
        ("Mined without GitHub links", mining::unlinked(facts)),
        ("Flagged bugs still in the set", mining::flagged(facts)),
        ("Failed checks for false positives", mining::unchecked(*failed_flags)),
        ("Rejected records", rejects.collect()),
        ("Failed passes", by_run(facts, "passes failed in", |covered| covered.passes_failed > Some(0))),
        (
            "Unjudged pairs",
            failed
                .chain(by_run(facts, "audited, but not scored, on", |covered| {
                    has_records && !covered.scored && !facts.runs[covered.run as usize].on_fixed_tree
                }))
                .collect(),
        ),
        ("Partial coverage", partial_coverage(facts)),
        ("Different filter thresholds across runs", differing(thresholds)),
        ("Different judges across runs", differing(judges)),
        (
            "Different prompts across runs",
            differing(prompts.iter().map(|(run, prompt)| (run.as_str(), prompt.as_str()))),
        ),
    ];
    Ok(found
        .into_iter()
        .filter(|found| !found.1.is_empty())
        .map(|(title, details)| Weakness { title: title.to_owned(), details })
        .collect())
}

fn origin(facts: &Facts) -> Vec<String> {
    match facts.about.origin {
        Origin::Measured => Vec::new(),
        Origin::Simulated => vec!["The data is simulated. It measures nothing.".to_owned()],
        Origin::Published => {
            vec!["The study holds published tables only, which cannot be recomputed from records.".to_owned()]
        }
    }
}

fn parents(facts: &Facts) -> Vec<String> {
    let line = |parent: &probe_model::Parent| match parent.change {
        Derivation::Redacted => {
            format!("It says that it is a copy, with code or names removed, of the study {}.", parent.digest)
        }
        Derivation::Edited => {
            format!("Its tables were edited after they were exported from the study {}.", parent.digest)
        }
    };
    facts.about.parents.iter().map(line).collect()
}

/// For each run, the repositories where its coverage meets a test.
fn by_run(facts: &Facts, what: &str, test: impl Fn(&Coverage) -> bool) -> Vec<String> {
    let mut repos: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for covered in facts.coverage.iter().filter(|covered| test(covered)) {
        let of_all = covered.passes.map(|passes| format!(" of {passes}")).unwrap_or_default();
        let failed =
            covered.passes_failed.filter(|&failed| failed > 0).map(|failed| format!(" ({failed}{of_all} passes)"));
        repos.entry(covered.run).or_default().push(format!(
            "{}{}",
            facts.repos[covered.repo as usize].name,
            failed.unwrap_or_default()
        ));
    }
    repos.into_iter().map(|(run, repos)| format!("{}: {what} {}", facts.runs[run as usize].id, listed(repos))).collect()
}

fn partial_coverage(facts: &Facts) -> Vec<String> {
    let covered: BTreeSet<(u32, u32)> = facts.coverage.iter().map(|covered| (covered.run, covered.repo)).collect();
    let mut outside = vec![0; facts.runs.len()];
    facts
        .findings
        .iter()
        .filter(|finding| !covered.contains(&(finding.run, finding.repo)))
        .for_each(|finding| outside[finding.run as usize] += 1);
    let mut lines = Vec::new();
    for ((index, run), outside) in (0..).zip(&facts.runs).zip(outside) {
        let audited = covered.range((index, 0)..=(index, u32::MAX)).count();
        lines.extend(
            (audited < facts.repos.len())
                .then(|| format!("{}: audited {audited} of {}", run.id, counted(facts.repos.len(), "repository"))),
        );
        lines.extend((outside > 0).then(|| {
            format!(
                "{}: has {} in repositories that it did not audit, which no score counts",
                run.id,
                counted(outside, "finding")
            )
        }));
    }
    lines
}

/// Each value with the runs that used it, where there is more than one value.
fn differing<'a>(uses: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let mut runs: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (run, value) in uses {
        runs.entry(value).or_default().insert(run);
    }
    if runs.len() < 2 {
        return Vec::new();
    }
    runs.into_iter().take(50).map(|(value, runs)| format!("{}: {}", shortened(value, 160), listed(runs))).collect()
}
