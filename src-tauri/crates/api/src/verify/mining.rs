//! What weakens a reference set that was mined.

use std::collections::BTreeMap;

use probe_model::Facts;
use probe_model::display::{count, counted, listed};
use probe_model::facts::{Fate, Mining, Repo};
use probe_model::schema::FUNNEL_STEPS;

fn by_repo(facts: &Facts, what: &str, test: fn(&Repo) -> bool) -> Vec<String> {
    facts.repos.iter().filter(|repo| test(repo)).map(|repo| format!("{}: {what}", repo.name)).collect()
}

pub(super) fn heuristic(facts: &Facts) -> Vec<String> {
    by_repo(facts, "rules alone chose its bugs, with no model to check them", |repo| repo.mining == Mining::Rules)
}

pub(super) fn unmined(facts: &Facts) -> Vec<String> {
    by_repo(facts, "its bugs are unknown, and no score covers it", |repo| repo.mining == Mining::Due)
}

pub(super) fn unlinked(facts: &Facts) -> Vec<String> {
    by_repo(facts, "its commits were classified without their issues, pull requests and labels", |repo| {
        repo.lacks_links
    })
}

pub(super) fn failures(facts: &Facts) -> Vec<String> {
    let mut failed: BTreeMap<u32, Vec<&str>> = BTreeMap::new();
    for passage in facts.funnel.iter().filter(|passage| passage.fate == Fate::Failed) {
        failed.entry(passage.repo).or_default().push(passage.step);
    }
    let line = |(repo, steps): (u32, Vec<&str>)| {
        let counts = FUNNEL_STEPS.iter().map(|step| (steps.iter().filter(|own| *own == step).count(), step));
        let counts = counts.filter(|(items, _)| *items > 0).map(|(items, step)| format!("{} in {step}", count(items)));
        let (name, items) = (&facts.repos[repo as usize].name, counted(steps.len(), "item"));
        format!("{name}: mining failed on {items} ({}), so bugs may be missing", listed(counts))
    };
    failed.into_iter().map(line).collect()
}

pub(super) fn flagged(facts: &Facts) -> Vec<String> {
    let mut flagged: BTreeMap<u32, Vec<&str>> = BTreeMap::new();
    for (id, bug) in facts.bug_ids.iter().zip(&facts.bugs).filter(|(_, bug)| bug.flagged && !bug.excluded) {
        flagged.entry(bug.repo).or_default().push(id);
    }
    let line = |(repo, ids): (u32, Vec<&str>)| {
        let (name, bugs) = (&facts.repos[repo as usize].name, counted(ids.len(), "bug"));
        format!("{name}: the false-positive auditor doubts {bugs} that the scores count: {}", listed(ids))
    };
    flagged.into_iter().map(line).collect()
}

pub(super) fn unchecked(failed: usize) -> Vec<String> {
    Vec::from_iter((failed > 0).then(|| format!("The auditor gave no verdict in {}.", counted(failed, "check"))))
}
