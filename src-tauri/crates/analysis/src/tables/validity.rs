//! What the panel of judges, and people, make of sampled findings.

use std::collections::BTreeMap;

use probe_model::facts::{Grade, Vote};
use probe_model::results::{AgreementScore, Extrapolation, GradeCounts, PanelScore, PanelSplit};
use probe_stats::proportion::{agreement, clopper_pearson};
use probe_stats::{mean, ratio};

use super::{BUG_POOL, LEADERBOARD, no_complete_run};
use crate::analysis::Notes;
use crate::dataset::distinct;
use crate::scope::mask;
use crate::tally::Tallies;
use crate::{Analysis, Error, Result, Scope};

pub static VALIDITY: Analysis<PanelScore> = Analysis::new("validity", "Validity of findings", validity);
pub static VALIDITY_SPLIT: Analysis<PanelSplit> =
    Analysis::new("validity-split", "Validity of matched and unmatched findings", split);
pub static EXTRAPOLATION: Analysis<Extrapolation> =
    Analysis::new("extrapolation", "Precision against ten years of fixes", extrapolation).derived();
pub static AGREEMENT: Analysis<GradeCounts> = Analysis::new("agreement", "People's grades against the panel", grades);
pub static KAPPA: Analysis<AgreementScore> =
    Analysis::new("kappa", "Agreement of people and the panel", kappa).derived();

pub(crate) const PANEL_OUTCOMES: [&str; 3] = ["confirmed", "rejected", "abstained"];
pub(crate) const PERSON_OUTCOMES: [&str; 3] = ["confirmed", "rejected", "unsure"];
const UNDECIDED: usize = 2;

/// A finding that the panel judged. Its outcomes are places in the lists above.
pub(crate) struct Judged<'a> {
    pub finding: u32,
    pub run: u32,
    pub config: &'a str,
    /// Unknown where its run is not scored on its repository.
    pub is_matched: Option<bool>,
    pub panel: usize,
    pub person: Option<usize>,
}

/// The outcome that at least `quorum` decided votes all give.
fn unanimous(votes: &[&Vote], quorum: usize) -> Option<usize> {
    let count = |grade: Grade| votes.iter().filter(|vote| vote.grade == grade).count();
    match (count(Grade::Confirmed), count(Grade::Rejected)) {
        (confirmed, 0) if confirmed >= quorum => Some(0),
        (0, rejected) if rejected >= quorum => Some(1),
        _ => None,
    }
}

pub(crate) fn judged<'a>(scope: &Scope<'a>) -> Result<Vec<Judged<'a>>> {
    scope.require_scores()?;
    let runs: Vec<u32> = scope.configs.iter().flat_map(|config| config.runs.iter().copied()).collect();
    let in_view: Vec<u32> = scope.findings_of(&runs, &scope.repos).map(|(index, _)| index).collect();
    let is_in_view = mask(scope.facts.findings.len(), &in_view);
    let mut by_finding: BTreeMap<u32, Vec<&Vote>> = BTreeMap::new();
    for vote in scope.facts.votes.iter().filter(|vote| is_in_view[vote.finding as usize]) {
        by_finding.entry(vote.finding).or_default().push(vote);
    }
    let judge = |(index, mut votes): (u32, Vec<&Vote>)| {
        votes.sort_by_key(|vote| vote.tier);
        let (mut people, panel): (Vec<&Vote>, Vec<&Vote>) = votes.into_iter().partition(|vote| vote.by_person);
        people.retain(|vote| vote.grade != Grade::Failed);
        let finding = &scope.facts.findings[index as usize];
        (!panel.is_empty()).then(|| Judged {
            finding: index,
            run: finding.run,
            config: &scope.run(finding.run).config,
            is_matched: scope.is_scored(finding.run, finding.repo).then(|| scope.dataset.is_matched[index as usize]),
            panel: panel.chunk_by(|a, b| a.tier == b.tier).find_map(|tier| unanimous(tier, 2)).unwrap_or(UNDECIDED),
            person: (!people.is_empty()).then(|| unanimous(&people, 1).unwrap_or(UNDECIDED)),
        })
    };
    let judged: Vec<Judged> = by_finding.into_iter().filter_map(judge).collect();
    if judged.is_empty() {
        return Err(Error::missing(
            "No finding in view has been put to a panel of judges.",
            "Put a sample to a panel with `probe validate` or on the Pipeline screen, or widen the filter.",
        ));
    }
    Ok(judged)
}

fn outcomes<'j>(judged: impl IntoIterator<Item = &'j Judged<'j>>) -> [usize; 3] {
    let mut counts = [0; 3];
    judged.into_iter().for_each(|one| counts[one.panel] += 1);
    counts
}

fn panel_score(config: &str, [confirmed, rejected, abstained]: [usize; 3]) -> PanelScore {
    let (low, high) = clopper_pearson(confirmed, confirmed + rejected).unzip();
    PanelScore {
        config: config.to_owned(),
        confirmed: Some(confirmed),
        rejected: Some(rejected),
        abstained: Some(abstained),
        validity: ratio(confirmed as f64, (confirmed + rejected) as f64),
        low,
        high,
        precision: None,
    }
}

fn validity(scope: &Scope, notes: &mut Notes) -> Result<Vec<PanelScore>> {
    scope.note_unscored_runs(notes);
    let (judged, tallies) = (judged(scope)?, Tallies::new(scope)?);
    let row = |config: &str| {
        let own = || judged.iter().filter(move |one| one.config == config);
        let mut sampled = distinct(own().map(|one| one.run));
        sampled.sort_unstable();
        let precision = mean(sampled.into_iter().map(|run| tallies.of(run, &scope.repos).precision()));
        own().next().map(|_| PanelScore { precision, ..panel_score(config, outcomes(own())) })
    };
    let mut rows: Vec<PanelScore> = scope.configs.iter().filter_map(|config| row(config.name)).collect();
    rows.sort_by(|a, b| b.validity.unwrap_or(-1.0).total_cmp(&a.validity.unwrap_or(-1.0)));
    Ok(rows)
}

fn split(scope: &Scope, _: &mut Notes) -> Result<Vec<PanelSplit>> {
    let (judged, mut rows) = (judged(scope)?, Vec::new());
    for config in std::iter::once(None).chain(scope.configs.iter().map(|config| Some(config.name))) {
        for (findings, is_matched) in [("matched", true), ("unmatched", false)] {
            let counts = outcomes(
                judged
                    .iter()
                    .filter(|one| config.is_none_or(|name| name == one.config) && one.is_matched == Some(is_matched)),
            );
            let PanelScore { confirmed, rejected, abstained, validity, low, high, .. } = panel_score("", counts);
            let (config, findings) = (config.map(str::to_owned), findings.to_owned());
            rows.extend((counts != [0; 3]).then_some(PanelSplit {
                config,
                findings,
                confirmed,
                rejected,
                abstained,
                validity,
                low,
                high,
            }));
        }
    }
    Ok(rows)
}

fn extrapolation(scope: &Scope, notes: &mut Notes) -> Result<Vec<Extrapolation>> {
    let (pool, scores, panel) = (BUG_POOL.get(scope)?, LEADERBOARD.get(scope)?, VALIDITY.get_or_empty(scope)?);
    let ceilings = || pool.iter().filter_map(|fit| fit.ceiling_ten).filter(|&ceiling| ceiling > 0.0);
    let (lowest, highest) = ceilings().reduce(f64::min).zip(ceilings().reduce(f64::max)).ok_or_else(|| {
        Error::missing(
            "The bug pool has no ten-year total to extrapolate to.",
            "Import the repositories with window_months, which probe add-repo measures for those that it adds.",
        )
    })?;
    // The ceiling rests on the repositories that the fit could use, which its notes name.
    if !scope.is_published() {
        super::pool::Pool::get(scope, notes)?;
    }
    let converged = Some(pool.iter().all(|fit| fit.converged != Some(false)));
    if converged == Some(false) {
        notes.push("The extrapolation includes a fit of the bug pool that has not converged.".to_owned());
    }
    // The ceiling is the whole view's, and says nothing of a score on a part of it.
    let complete = super::by_repo::complete_configs(scope, notes)?;
    if complete.is_empty() {
        return Err(no_complete_run());
    }
    let rows = scores.iter().filter(|score| complete.contains(&score.config)).map(|score| {
        let sampled = panel.iter().find(|row| row.config == score.config);
        let (precision, validity) =
            (sampled.and_then(|row| row.precision).or(score.precision), sampled.and_then(|row| row.validity));
        let [least, most] = [highest, lowest].map(|ceiling| precision.map(|precision| (precision / ceiling).min(1.0)));
        let unfixed = |fixed: Option<f64>| Some((1.0 - ratio(fixed?, validity?)?).max(0.0));
        Extrapolation {
            config: score.config.clone(),
            precision,
            extrapolated_min: least,
            extrapolated_max: most,
            validity,
            unfixed_min: unfixed(most),
            unfixed_max: unfixed(least),
            converged,
        }
    });
    Ok(rows.collect())
}

fn grades(scope: &Scope, _: &mut Notes) -> Result<Vec<GradeCounts>> {
    let judged = judged(scope)?;
    if judged.iter().all(|one| one.person.is_none()) {
        return Err(Error::missing(
            "No finding in view was graded by both the panel and a person.",
            "Grade a sample on the Grading screen, and add the grades to the study.",
        ));
    }
    let row = |(grade, person): (usize, &str)| {
        let [confirmed, rejected, abstained] = outcomes(judged.iter().filter(|one| one.person == Some(grade)));
        GradeCounts { person: person.to_owned(), confirmed, rejected, abstained }
    };
    Ok(PERSON_OUTCOMES.into_iter().enumerate().map(row).collect())
}

fn kappa(scope: &Scope, _: &mut Notes) -> Result<Vec<AgreementScore>> {
    let grades = AGREEMENT.get(scope)?;
    let decided = [0, 1].map(|grade| {
        grades
            .iter()
            .find(|row| row.person == PERSON_OUTCOMES[grade])
            .map_or([0, 0], |row| [row.confirmed, row.rejected])
    });
    let (agreement, kappa) = agreement(decided);
    Ok(vec![AgreementScore { decided: decided.as_flattened().iter().sum(), agreement, kappa }])
}
