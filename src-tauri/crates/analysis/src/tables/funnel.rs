//! How commits became reference bugs: what is left after each stage, and what was lost on the way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use probe_model::display::listed;
use probe_model::facts::{Fate, Mining, Passage};
use probe_model::results::{FunnelDrop, FunnelStage};
use probe_model::schema::FUNNEL_STEPS;
use probe_stats::ratio;

use crate::analysis::Notes;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static FUNNEL: Analysis<FunnelStage> =
    Analysis::new("funnel", "From commits to reference bugs", funnel).derived().of_reference_set();
pub static DROPS: Analysis<FunnelDrop> = Analysis::new("drops", "Drops by step and ground", drops).of_reference_set();

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Left {
    /// The items that entered a step.
    Entering(&'static str),
    KeptBy(&'static str),
    Bugs,
    CountedBugs,
}

pub(crate) struct Stage {
    pub name: &'static str,
    /// The steps between the stage before and this one.
    pub steps: &'static [&'static str],
    pub left: Left,
}

pub(crate) const COMMITS: Left = Left::Entering("rules");
pub(crate) const FIX_COMMITS: Left = Left::KeptBy("classifier");

/// The paper's six stages, and one that shows only once a bug is excluded.
pub(crate) const STAGES: [Stage; 7] = [
    Stage { name: "Commits", steps: &[], left: COMMITS },
    Stage { name: "Bug-fix commits", steps: &["rules", "classifier"], left: FIX_COMMITS },
    Stage { name: "Candidate bugs", steps: &["extraction"], left: Left::Entering("anchoring") },
    Stage { name: "Anchored candidates", steps: &["anchoring"], left: Left::KeptBy("anchoring") },
    Stage { name: "Present candidates", steps: &["presence"], left: Left::KeptBy("presence") },
    Stage { name: "Deduplicated bugs", steps: &["report", "deduplication"], left: Left::Bugs },
    Stage { name: "After exclusions", steps: &[], left: Left::CountedBugs },
];

impl Left {
    pub fn holds(self, passage: &Passage) -> bool {
        match self {
            Self::Entering(step) => passage.step == step,
            Self::KeptBy(step) => passage.step == step && passage.fate == Fate::Kept,
            Self::Bugs | Self::CountedBugs => false,
        }
    }
}

/// One repository's part of the funnel.
struct Part {
    repo: u32,
    mining: Mining,
    items: HashMap<(&'static str, Fate), usize>,
    bugs: usize,
    excluded: usize,
}

impl Part {
    fn all(scope: &Scope) -> Vec<Self> {
        let part = |repo| Self { repo, mining: scope.mining(repo), items: HashMap::new(), bugs: 0, excluded: 0 };
        let mut parts: Vec<Self> = (0..scope.facts.repos.len() as u32).map(part).collect();
        for passage in &scope.facts.funnel {
            *parts[passage.repo as usize].items.entry((passage.step, passage.fate)).or_default() += 1;
        }
        for bug in &scope.facts.bugs {
            parts[bug.repo as usize].bugs += 1;
            parts[bug.repo as usize].excluded += usize::from(bug.excluded);
        }
        parts.retain(|part| scope.shows_repo(part.repo) && (part.mining != Mining::Due || !part.items.is_empty()));
        parts
    }

    /// Unknown where the step was not recorded, or mining has yet to reach it.
    fn count(&self, step: &'static str, fates: &[Fate]) -> Option<usize> {
        let is_known = self.items.keys().any(|key| key.0 == step || self.mining != Mining::Due);
        is_known.then(|| fates.iter().filter_map(|&fate| self.items.get(&(step, fate))).sum())
    }

    fn left(&self, scope: &Scope, left: Left) -> Option<usize> {
        let is_mined = self.mining != Mining::Due;
        match left {
            COMMITS if self.items.is_empty() => scope.facts.repos[self.repo as usize].commits,
            FIX_COMMITS if self.items.is_empty() => super::pool::fix_commits(scope, self.repo),
            Left::Entering(step) => self.count(step, &[Fate::Kept, Fate::Dropped, Fate::Failed]),
            Left::KeptBy(step) => self.count(step, &[Fate::Kept]),
            Left::Bugs => is_mined.then_some(self.bugs),
            Left::CountedBugs => is_mined.then_some(self.bugs - self.excluded),
        }
    }

    fn lost(&self, stage: &Stage, fate: Fate) -> Option<usize> {
        match stage.left {
            Left::CountedBugs => (fate == Fate::Dropped).then_some(self.excluded),
            _ => known_sum(stage.steps.iter().map(|step| self.count(step, &[fate]))),
        }
    }
}

fn known_sum(counts: impl Iterator<Item = Option<usize>>) -> Option<usize> {
    counts.flatten().reduce(|sum, count| sum + count)
}

fn change(before: &FunnelStage, after: &FunnelStage) -> Option<f64> {
    let (before, after) = (before.count? as f64, after.count? as f64);
    ratio(after - before, before)
}

fn funnel(scope: &Scope, notes: &mut Notes) -> Result<Vec<FunnelStage>> {
    if scope.is_published() {
        let mut rows = FUNNEL.stored(scope)?;
        (1..rows.len()).for_each(|at| rows[at].change = rows[at].change.or(change(&rows[at - 1], &rows[at])));
        return Ok(rows);
    }
    scope.require_repos()?;
    let parts = Part::all(scope);
    if parts.is_empty() {
        scope.require_mined(&scope.repos)?;
    }
    let has_exclusions = parts.iter().any(|part| part.excluded > 0);
    let (mut rows, mut known_before): (Vec<FunnelStage>, Vec<bool>) = (Vec::new(), Vec::new());
    for stage in STAGES.iter().filter(|stage| has_exclusions || stage.left != Left::CountedBugs) {
        let counts: Vec<Option<usize>> = parts.iter().map(|part| part.left(scope, stage.left)).collect();
        let lost = |fate| known_sum(parts.iter().map(|part| part.lost(stage, fate)));
        let mut row = FunnelStage {
            stage: stage.name.to_owned(),
            count: known_sum(counts.iter().copied()),
            change: None,
            dropped: lost(Fate::Dropped),
            failed: lost(Fate::Failed),
            repos: Some(counts.iter().flatten().count()),
        };
        // Between counts over different repositories, a change would mean nothing.
        let known: Vec<bool> = counts.iter().map(Option::is_some).collect();
        row.change = rows.last().filter(|_| known == known_before).and_then(|before| change(before, &row));
        known_before = known;
        rows.push(row);
    }

    super::repos::note_unmined(scope, notes);
    let mut note = |what: &str, test: fn(&Part) -> bool| {
        let names = listed(parts.iter().filter(|part| test(part)).map(|part| scope.repo_name(part.repo)));
        notes.extend((!names.is_empty()).then(|| format!("{what}: {names}.")));
    };
    note("The study does not record how these came by their bugs", |part| part.items.is_empty());
    note("The bugs differ in number from what deduplication kept in", |part| {
        part.mining != Mining::Due && part.count("deduplication", &[Fate::Kept]).is_some_and(|kept| kept != part.bugs)
    });
    note_severity(scope, notes);
    Ok(rows)
}

fn note_severity(scope: &Scope, notes: &mut Notes) {
    if !scope.filter.severities.is_empty() {
        notes.push("The severity filter does not apply, as commits and candidates have no severity.".to_owned());
    }
}

/// Items that one step lost in one way.
pub(crate) struct Loss<'a> {
    pub step: &'static str,
    pub fate: Fate,
    pub ground: Option<&'a str>,
    pub keys: Vec<u32>,
}

/// Step by step, with the failures first and then the commonest grounds.
pub(crate) fn losses<'a>(scope: &Scope<'a>, steps: &[&str]) -> Vec<Loss<'a>> {
    let (facts, mut keys) = (scope.facts, BTreeMap::<_, Vec<u32>>::new());
    for lost in facts.funnel.iter().filter(|item| item.fate != Fate::Kept && scope.shows_repo(item.repo)) {
        keys.entry((lost.step, lost.fate, lost.ground.map(|ground| facts.label(ground)))).or_default().push(lost.key);
    }
    let losses = keys.into_iter().map(|((step, fate, ground), keys)| Loss { step, fate, ground, keys });
    let mut losses: Vec<Loss> = losses.filter(|loss| steps.contains(&loss.step)).collect();
    losses.sort_by_key(|loss| (steps.iter().position(|step| *step == loss.step), loss.fate, Reverse(loss.keys.len())));
    losses
}

fn drops(scope: &Scope, notes: &mut Notes) -> Result<Vec<FunnelDrop>> {
    scope.require_repos()?;
    let mut entered: HashMap<&str, usize> = HashMap::new();
    for passage in scope.facts.funnel.iter().filter(|passage| scope.shows_repo(passage.repo)) {
        *entered.entry(passage.step).or_default() += 1;
    }
    if entered.is_empty() {
        return Err(Error::missing("The study records the mining of no repository in view.", remedies::MINE));
    }
    note_severity(scope, notes);
    let row = |loss: Loss| FunnelDrop {
        step: loss.step.to_owned(),
        outcome: if loss.fate == Fate::Failed { "failed" } else { "dropped" }.to_owned(),
        ground: loss.ground.map(str::to_owned),
        items: loss.keys.len(),
        share: ratio(loss.keys.len() as f64, entered[loss.step] as f64),
    };
    Ok(losses(scope, FUNNEL_STEPS).into_iter().map(row).collect())
}
