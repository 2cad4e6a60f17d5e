//! Which kinds of bug agents report, against which kinds maintainers fix.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use probe_model::display::{counted, listed};
use probe_model::facts::{LabelId, Labels};
use probe_model::results::{Distance, Gap};
use probe_model::{Dimension, Facts, HUMAN};
use probe_stats::{jensen_shannon, mean, ratio};

use crate::analysis::Notes;
use crate::frames::{Source, UNSET};
use crate::{Analysis, Error, Result, Scope, remedies};

pub static TAXONOMY: Analysis<Gap> =
    Analysis::new("taxonomy", "Bug types", |scope, notes| gaps(scope, Dimension::Category, notes));
pub static TRIGGERS: Analysis<Gap> =
    Analysis::new("triggers", "Triggers", |scope, notes| gaps(scope, Dimension::Trigger, notes))
        .keyed("trigger", "Trigger");
pub static FAMILIES: Analysis<Gap> =
    Analysis::new("families", "Families of bug types", families).derived().keyed("family", "Family");
pub static DIVERGENCE: Analysis<Distance> = Analysis::new("divergence", "Jensen-Shannon distances", divergence);

const NO_FAMILY: &str = "No family";

fn name_of(facts: &Facts, dimension: Dimension, label: LabelId) -> &str {
    match dimension {
        Dimension::Family => facts.families.get(facts.label(label)).map_or(NO_FAMILY, String::as_str),
        _ => facts.label(label),
    }
}

/// A record's type, family or trigger.
pub(crate) fn label_of(facts: &Facts, dimension: Dimension, labels: Labels) -> Option<&str> {
    let label = if dimension == Dimension::Trigger { labels.trigger } else { labels.category };
    label.map(|label| name_of(facts, dimension, label))
}

type Distribution<'a> = BTreeMap<&'a str, usize>;

struct Distributions<'a> {
    human: Distribution<'a>,
    /// The first run of each configuration that covers the view and has a labelled finding.
    agents: IndexMap<&'a str, Distribution<'a>>,
    labels: BTreeSet<&'a str>,
}

fn noun(dimension: Dimension) -> (&'static str, &'static str) {
    if dimension == Dimension::Trigger { ("trigger", "trigger") } else { ("type", "category") }
}

fn distributions<'a>(scope: &Scope<'a>, dimension: Dimension, notes: &mut Notes) -> Result<Distributions<'a>> {
    scope.require_repos()?;
    let (noun, column) = noun(dimension);
    let configs = scope.complete_configs_noted(notes);
    let runs: Vec<u32> = configs.iter().map(|config| config.first_run()).collect();
    let bugs = scope.query(Source::Bugs)?.count_by(["repo", column])?;
    let findings = scope.query(Source::Findings)?.among("run", Some(&runs))?.count_by(["run", column])?;

    let collect = |counts: &mut dyn Iterator<Item = (&(u32, u32), &usize)>, unlabelled: &mut usize| {
        let mut distribution = Distribution::new();
        for (&(_, label), &count) in counts {
            *if label == UNSET {
                &mut *unlabelled
            } else {
                distribution.entry(name_of(scope.facts, dimension, label)).or_default()
            } += count;
        }
        distribution
    };
    let (mut unlabelled_bugs, mut unlabelled_findings) = (0, 0);
    let human = collect(&mut bugs.iter(), &mut unlabelled_bugs);
    let mut agents: IndexMap<&str, Distribution> = (configs.iter().zip(runs))
        .map(|(config, run)| {
            (config.name, collect(&mut findings.range((run, 0)..=(run, UNSET)), &mut unlabelled_findings))
        })
        .collect();
    let without: Vec<&str> = agents.iter().filter(|(_, counts)| counts.is_empty()).map(|(config, _)| *config).collect();
    agents.retain(|_, counts| !counts.is_empty());

    if human.is_empty() && agents.is_empty() {
        return Err(Error::missing(format!("No bug or finding in view has a {noun}."), remedies::CLASSIFY));
    }
    if agents.is_empty() {
        notes.push(match configs.len() {
            0 => "No run is scored on every repository in view, so only the reference set is shown.".to_owned(),
            _ => format!("The findings have no {noun}s, so only the reference set is shown. To compare, run probe classify or import them with a {column} column."),
        });
    } else if !without.is_empty() {
        notes.push(format!("Left out, as none of their findings has a {noun}: {}.", listed(without)));
    }
    if unlabelled_bugs > 0 || unlabelled_findings > 0 && !agents.is_empty() {
        let counts = format!("{} and {}", counted(unlabelled_bugs, "bug"), counted(unlabelled_findings, "finding"));
        notes.push(format!("Not classified, and so outside the shares: {counts}."));
    }
    let harness =
        |config: &str| scope.config(config).ok().and_then(|config| scope.run(config.first_run()).harness.as_deref());
    let harnesses: BTreeSet<&str> = agents.keys().filter_map(|config| harness(config)).collect();
    if harnesses.len() > 1 {
        notes.push(format!(
            "The agents mix the harnesses {}. The paper uses its full harness alone.",
            listed(harnesses)
        ));
    }
    let labels = agents.values().chain([&human]).flat_map(BTreeMap::keys).copied().collect();
    Ok(Distributions { human, agents, labels })
}

fn count(distribution: &Distribution, label: &str) -> usize {
    distribution.get(label).copied().unwrap_or(0)
}

fn total(distribution: &Distribution) -> usize {
    distribution.values().sum()
}

fn gaps(scope: &Scope, dimension: Dimension, notes: &mut Notes) -> Result<Vec<Gap>> {
    let Distributions { human, agents, labels } = distributions(scope, dimension, notes)?;
    let row = |label: &str| {
        let share = |distribution: &Distribution| ratio(count(distribution, label) as f64, total(distribution) as f64);
        let shares: Vec<f64> = agents.values().filter_map(share).collect();
        with_gap(Gap {
            category: label.to_owned(),
            family: scope.facts.families.get(label).filter(|_| dimension == Dimension::Category).cloned(),
            human: Some(count(&human, label)),
            human_share: share(&human),
            agents: mean(agents.values().map(|distribution| count(distribution, label) as f64)),
            agent_share: mean(shares.iter().copied()),
            agent_min: shares.iter().copied().reduce(f64::min),
            agent_max: shares.iter().copied().reduce(f64::max),
            runs: Some(agents.len()),
            ..Gap::default()
        })
    };
    Ok(by_gap(labels.into_iter().map(row).collect()))
}

fn with_gap(row: Gap) -> Gap {
    let shares = row.agent_share.zip(row.human_share);
    Gap {
        gap: shares.map(|(agents, human)| agents - human),
        ratio: shares.and_then(|(agents, human)| ratio(agents, human)),
        ..row
    }
}

fn by_gap(mut rows: Vec<Gap>) -> Vec<Gap> {
    let key = |row: &Gap| row.gap.or(row.human_share).or(row.agent_share).unwrap_or(0.0);
    rows.sort_by(|a, b| key(b).total_cmp(&key(a)));
    rows
}

fn families(scope: &Scope, notes: &mut Notes) -> Result<Vec<Gap>> {
    let types = TAXONOMY.get(scope)?;
    if types.iter().all(|row| row.family.is_none()) {
        return Err(Error::missing(
            "The study's bug types are not grouped into families.",
            "Induce types and families with probe classify --induce, or import a taxonomy table that gives each category a family.",
        ));
    }
    if !scope.is_published() {
        return gaps(scope, Dimension::Family, notes);
    }
    notes.push(
        "These are sums over the printed types, whose shares are rounded. No range was published by family.".to_owned(),
    );
    let mut members: BTreeMap<&str, Vec<&Gap>> = BTreeMap::new();
    types.iter().for_each(|row| members.entry(row.family.as_deref().unwrap_or(NO_FAMILY)).or_default().push(row));
    let bugs: usize = types.iter().filter_map(|row| row.human).sum();
    let row = |(family, rows): (&str, Vec<&Gap>)| {
        let human: Option<usize> = rows.iter().map(|row| row.human).sum();
        with_gap(Gap {
            category: family.to_owned(),
            human,
            human_share: human.and_then(|human| ratio(human as f64, bugs as f64)),
            agents: rows.iter().map(|row| row.agents).sum(),
            agent_share: rows.iter().map(|row| row.agent_share).sum(),
            runs: rows[0].runs,
            ..Gap::default()
        })
    };
    Ok(by_gap(members.into_iter().map(row).collect()))
}

fn divergence(scope: &Scope, notes: &mut Notes) -> Result<Vec<Distance>> {
    let Distributions { human, mut agents, labels } = distributions(scope, Dimension::Category, notes)?;
    if agents.is_empty() {
        scope.require_scores()?;
        return Err(match scope.complete_configs().len() {
            0 => super::no_complete_run(),
            _ => Error::missing(
                "The findings in view have no types, so there is no distribution to set against the reference set's.",
                remedies::CLASSIFY,
            ),
        });
    }
    agents.shift_insert(0, HUMAN, human);
    let counts =
        |distribution: &Distribution| labels.iter().map(|label| count(distribution, label) as f64).collect::<Vec<_>>();
    let sides: Vec<(&str, Vec<f64>, usize)> =
        agents.iter().map(|(name, side)| (*name, counts(side), total(side))).collect();
    let mut rows = Vec::new();
    for (a, counts_a, n_a) in &sides {
        rows.extend(sides.iter().filter(|side| side.0 != *a).map(|(b, counts_b, n_b)| Distance {
            a: (*a).to_owned(),
            b: (*b).to_owned(),
            distance: jensen_shannon(counts_a, counts_b),
            n_a: Some(*n_a),
            n_b: Some(*n_b),
        }));
    }
    Ok(rows)
}
