//! A person's grades against the panel's verdicts, or against the false-positive auditor's flags.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use probe_analysis::tables::{AGREEMENT, KAPPA};
use probe_analysis::{Dataset, Scope};
use probe_model::facts::{self, Mining, Vote};
use probe_model::{Filter, Job, Parameters, RecordKind};
use probe_stats::proportion::{agreement, clopper_pearson};
use probe_stats::ratio;
use serde::Serialize;
use ts_rs::TS;

use super::Grade;
use crate::Session;

const GRADES: [Grade; 3] = [Grade::Confirmed, Grade::Rejected, Grade::Unsure];

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct GradingResults {
    /// How many the person confirmed, rejected and was unsure of.
    pub grades: [usize; 3],
    /// The share of the decided ones that were confirmed, with its 95% Clopper–Pearson interval.
    pub held_up: Option<f64>,
    pub interval: Option<(f64, f64)>,
    /// A row for each grade. The columns are the models' yes, their no, and neither. Absent where no model has ruled.
    pub counts: Option<[[usize; 3]; 3]>,
    /// The records that both sides decided, over which the agreement and kappa are taken.
    pub decided: usize,
    pub agreement: Option<f64>,
    pub kappa: Option<f64>,
}

pub(super) fn compare(session: &Session, kind: RecordKind, grades: &HashMap<&str, Grade>) -> Result<GradingResults> {
    let compared =
        if kind == RecordKind::Bug { against_flags(session, grades) } else { against_panel(session, grades) };
    let tally = GRADES.map(|grade| grades.values().filter(|given| **given == grade).count());
    let (confirmed, decided) = (tally[0], tally[0] + tally[1]);
    let (held_up, interval) = (ratio(confirmed as f64, decided as f64), clopper_pearson(confirmed, decided));
    Ok(GradingResults { grades: tally, held_up, interval, ..compared? })
}

fn against_panel(session: &Session, grades: &HashMap<&str, Grade>) -> Result<GradingResults> {
    let mut facts = session.dataset.facts.clone();
    facts.votes.retain(|vote| !vote.by_person);
    for (finding, id) in (0..).zip(&facts.finding_ids) {
        let grade = match grades.get(&**id) {
            Some(Grade::Confirmed) => facts::Grade::Confirmed,
            Some(Grade::Rejected) => facts::Grade::Rejected,
            Some(Grade::Unsure) => facts::Grade::Unsure,
            None => continue,
        };
        facts.votes.push(Vote { finding, tier: 1, grade, by_person: true });
    }
    // The analyses see only scored runs on mined repositories, and this one uses neither scores nor bugs.
    facts.coverage.iter_mut().for_each(|covered| covered.scored = true);
    facts.repos.iter_mut().for_each(|repo| repo.mining = Mining::Rules);
    let (dataset, filter, parameters) = (Dataset::new(facts)?, Filter::default(), Parameters::default());
    let job = Job::default();
    let scope = Scope::new(&dataset, &filter, &parameters, &job)?;
    let (rows, scores) = (AGREEMENT.get_or_empty(&scope)?, KAPPA.get_or_empty(&scope)?);
    let Some(score) = scores.first() else { return Ok(GradingResults::default()) };
    let counts: Vec<[usize; 3]> = rows.iter().map(|row| [row.confirmed, row.rejected, row.abstained]).collect();
    let (decided, agreement, kappa) = (score.decided, score.agreement, score.kappa);
    Ok(GradingResults { counts: counts.try_into().ok(), decided, agreement, kappa, ..GradingResults::default() })
}

/// A bug counts as flagged if any auditor doubts it.
fn against_flags(session: &Session, grades: &HashMap<&str, Grade>) -> Result<GradingResults> {
    let with_verdict = |verdict: &str| -> Result<HashSet<String>> {
        let rows = session.study()?.rows("flags", &[("verdict", verdict)])?;
        Ok(rows.iter().filter_map(|row| Some(row.get("bug_id")?.as_str()?.to_owned())).collect())
    };
    let (standing, flagged, mut counts) = (with_verdict("stands")?, with_verdict("flagged")?, [[0; 3]; 3]);
    for (&id, &grade) in grades {
        let column = match (flagged.contains(id), standing.contains(id)) {
            (false, true) => 0,
            (true, _) => 1,
            (false, false) => 2,
        };
        counts[grade as usize][column] += 1;
    }
    let both = [0, 1].map(|grade| [counts[grade][0], counts[grade][1]]);
    let ((agreement, kappa), decided) = (agreement(both), both.as_flattened().iter().sum());
    let counts = counts.iter().any(|row| row[0] + row[1] > 0).then_some(counts);
    Ok(GradingResults { counts, decided, agreement, kappa, ..GradingResults::default() })
}
