//! Loading the facts of the control experiment.

use probe_model::control::{Checkpoint, Control, Hunk, Place, Reading, Repair, Stop};
use probe_model::schema::{EXECUTIONS, READINGS};

use super::reader::{Cells, Ids, Reader};
use crate::Result;

pub(super) fn read(reader: &mut Reader, [repos, runs, bugs, findings]: [&Ids; 4]) -> Result<Control> {
    let checkpoints = reader.table("checkpoints", "run_id, repo, step, remaining, p_clean, p_genuine", |cells| {
        Ok(Checkpoint {
            run: runs.find(cells.text()?)?,
            repo: repos.find(cells.text()?)?,
            step: cells.count()?.unwrap_or(0),
            remaining: cells.number()?,
            p_clean: cells.number()?,
            p_genuine: cells.number()?,
        })
    })?;
    let stops = reader.table("stops", "run_id, repo, reason, calls, budget", |cells| {
        Ok(Stop {
            run: runs.find(cells.text()?)?,
            repo: repos.find(cells.text()?)?,
            is_voluntary: cells.text()? == "finished",
            calls: cells.count()?,
            budget: cells.count()?,
        })
    })?;
    let trees = reader.table("fixed_trees", "repo", |cells| repos.find(cells.text()?))?;
    let repairs = reader.table("repairs", "bug_id, applied, fix_hash, tests_hash, on_buggy, on_fixed", |cells| {
        Ok(Repair {
            bug: bugs.find(cells.text()?)?,
            is_applied: cells.flag()?,
            fix_hash: cells.string()?,
            tests_hash: cells.string()?,
            is_shown_by_tests: passes(cells)?.zip(passes(cells)?).map(|(before, after)| !before && after),
        })
    })?;
    let hunks = reader.table("hunks", "bug_id, fixed_file, fixed_start, fixed_end, \"offset\"", |cells| {
        Ok(Hunk { bug: bugs.find(cells.text()?)?, place: place(cells)?, offset: cells.signed()? })
    })?;
    let readings = reader.table("readings", "finding_id, reading, execution, cited_test_result", |cells| {
        let among =
            |names: &[&str], name: Option<String>| names.iter().position(|known| Some(*known) == name.as_deref());
        Ok(Reading {
            finding: findings.find(cells.text()?)?,
            reading: among(READINGS, cells.string()?),
            execution: among(EXECUTIONS, cells.string()?),
            cited_test_passes: passes(cells)?,
        })
    })?;
    let places = reader.rows(
        "SELECT finding_id, file, line_start, line_end FROM findings
         WHERE run_id IN (SELECT run_id FROM runs WHERE tree = 'fixed') ORDER BY seq",
        |cells| Ok((findings.find(cells.text()?)?, place(cells)?)),
    )?;
    let confidences = reader.rows(
        "SELECT finding_id, confidence FROM findings WHERE run_id IN (SELECT run_id FROM checkpoints) ORDER BY seq",
        |cells| {
            let (finding, stated) = (findings.find(cells.text()?)?, cells.string()?.and_then(|text| text.parse().ok()));
            Ok(stated.filter(|chance| (0.0..=1.0).contains(chance)).map(|chance| (finding, chance)))
        },
    )?;
    let confidences = confidences.into_iter().flatten().collect();
    Ok(Control { checkpoints, stops, trees, repairs, hunks, readings, places, confidences })
}

fn passes(cells: &mut Cells) -> Result<Option<bool>> {
    Ok(cells.string()?.filter(|result| result != "not_run").map(|result| result == "passed"))
}

fn place(cells: &mut Cells) -> Result<Place> {
    let (file, start) = (cells.string()?.unwrap_or_default(), cells.count()?.unwrap_or(0));
    Ok(Place { file, start, end: cells.count()?.unwrap_or(0).max(start) })
}
