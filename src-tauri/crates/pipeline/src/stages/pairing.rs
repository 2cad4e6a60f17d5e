//! Pairing a run's findings with a repository's bugs, and storing the pairs that pass the filter.

use std::collections::HashMap;
use std::sync::{Arc, MutexGuard};

use anyhow::Result;
use probe_model::Row;
use probe_similarity::{Filter, Pair, Signals};
use serde_json::{Value, json};

use crate::cells::Cells;
use crate::report::{Report, records};
use crate::stage::Stage;

/// One run on one repository. Excluded bugs are among its bugs, so that restoring one needs no rerun.
#[derive(Clone)]
pub(super) struct Unit {
    pub run_id: String,
    pub repo: String,
    pub findings: Vec<Report>,
    pub bugs: Arc<Vec<Report>>,
}

impl Unit {
    pub fn load_all(stage: &Stage, coverage: &[Row]) -> Result<Vec<Self>> {
        let (study, mut bugs_of, mut units) = (stage.writer.read(), HashMap::new(), Vec::new());
        let reports = |rows: Vec<Row>, id: &str| rows.iter().map(|row| Report::new(row, id)).collect::<Vec<_>>();
        for covered in coverage {
            let (run_id, repo) = (covered.text("run_id"), covered.text("repo"));
            if !bugs_of.contains_key(repo) {
                bugs_of.insert(repo, Arc::new(reports(study.rows("bugs", &[("repo", repo)])?, "bug_id")));
            }
            let findings = reports(study.rows("findings", &[("run_id", run_id), ("repo", repo)])?, "finding_id");
            units.push(Self {
                run_id: run_id.to_owned(),
                repo: repo.to_owned(),
                findings,
                bugs: bugs_of[repo].clone(),
            });
        }
        Ok(units)
    }

    pub fn chosen(&self) -> [(&'static str, &str); 2] {
        [("run_id", &self.run_id), ("repo", &self.repo)]
    }

    pub fn pairs(&self) -> usize {
        self.findings.len() * self.bugs.len()
    }
}

/// All at once, which lets the model work on texts of like length.
pub(super) fn embed<'a>(stage: &'a Stage, units: &[Unit]) -> Result<MutexGuard<'a, Filter>> {
    let mut filter = stage.filter();
    let mut paired: Vec<&Unit> = units.iter().filter(|unit| unit.pairs() > 0).collect();
    let mut reports = records(paired.iter().flat_map(|unit| &unit.findings));
    paired.dedup_by_key(|unit| &unit.repo);
    reports.extend(records(paired.iter().flat_map(|unit| unit.bugs.iter())));
    filter.embed(&reports, stage.job)?;
    Ok(filter)
}

/// Each unit's candidates, with the finding on the left.
pub(super) fn filter_and_store(stage: &Stage, units: &[Unit]) -> Result<Vec<Vec<Pair>>> {
    let (filter, thresholds, mut candidates) = (embed(stage, units)?, &stage.settings.thresholds, Vec::new());
    stage.job.describe("Filtering pairs");
    stage.job.start(units.len());
    for unit in units {
        candidates.push(match unit.pairs() {
            0 => Vec::new(),
            _ => filter.candidates(&records(&unit.findings), &records(unit.bugs.iter()), thresholds)?,
        });
        anyhow::ensure!(stage.job.advance(1), "cancelled");
    }

    let spelled = Signals::NAMES.iter().zip(thresholds.values()).map(|(name, least)| format!("{name}={least}"));
    let spelled = spelled.collect::<Vec<_>>().join(" ");
    stage.writer.edit(|edit| -> Result<()> {
        for (unit, pairs) in units.iter().zip(&candidates) {
            let rows: Vec<Row> = pairs.iter().map(|pair| row_of(unit, pair)).collect();
            if edit.rows("candidates", &unit.chosen())? != rows {
                edit.delete("candidates", &unit.chosen())?;
                rows.into_iter().try_for_each(|row| edit.insert("candidates", row))?;
            }
            edit.upsert("filters", &unit.chosen(), json!({ "thresholds": spelled }))?;
        }
        Ok(())
    })?;
    Ok(candidates)
}

fn row_of(unit: &Unit, pair: &Pair) -> Row {
    let ids = [("finding_id", &unit.findings[pair.left].id), ("bug_id", &unit.bugs[pair.right].id)];
    // Later digits of a cosine depend on the processor. Adding zero turns -0 into 0.
    let signals = pair.signals.values().map(|value| Value::from((value.clamp(-1.0, 1.0) * 1e5).round() / 1e5 + 0.0));
    let cells =
        ids.into_iter().map(|(name, id)| (name, id.as_str().into())).chain(Signals::NAMES.into_iter().zip(signals));
    cells.map(|(name, value)| (name.to_owned(), value)).collect()
}
