//! A control experiment on the small repositories: some runs again on a fixed tree, where they report about as much.

use std::collections::BTreeMap;
use std::io;

use probe_model::Row;
use probe_model::schema::{EXECUTIONS, READINGS};
use rand::Rng;
use serde_json::{Value, json};

use super::World;

const REPOS: usize = 4;
const MODELS: usize = 4;
const BUDGET: u32 = 80;

/// The rows so far that the control builds on.
#[derive(Default)]
pub(super) struct Seen {
    runs: Vec<Row>,
    bugs: BTreeMap<String, Vec<Row>>,
    /// By run and repository, for first repeats only.
    findings: BTreeMap<(String, String), Vec<Row>>,
}

fn text<'r>(row: &'r Row, column: &str) -> &'r str {
    row.get(column).and_then(Value::as_str).unwrap_or_default()
}

impl Seen {
    pub fn note(&mut self, table: &str, row: &Row) {
        let is_new_model = |runs: &[Row]| runs.len() < MODELS && runs.iter().all(|run| run["model"] != row["model"]);
        match table {
            "runs" if is_new_model(&self.runs) => self.runs.push(row.clone()),
            "bugs" => self.bugs.entry(text(row, "repo").to_owned()).or_default().push(row.clone()),
            "findings" if self.runs.iter().any(|run| run["run_id"] == row["run_id"]) => {
                self.findings
                    .entry((text(row, "run_id").to_owned(), text(row, "repo").to_owned()))
                    .or_default()
                    .push(row.clone());
            }
            _ => {}
        }
    }
}

pub(super) fn add_control(world: &mut World) -> io::Result<()> {
    let Seen { runs, bugs, findings } = std::mem::take(&mut world.seen);
    let mut repos: Vec<(&String, &Vec<Row>)> = bugs.iter().filter(|(_, bugs)| bugs.len() >= 10).collect();
    repos.sort_by_key(|(_, bugs)| bugs.len());
    repos.truncate(REPOS);
    for run in &runs {
        world.push(
            "runs",
            [run.clone().into(), json!({ "run_id": fixed(text(run, "run_id")), "tree": "fixed", "cost_usd": null })],
        )?;
    }
    for (repo, bugs) in repos {
        add_repairs(world, bugs)?;
        let mut first_reports: Vec<String> = Vec::new();
        for (model, run) in (0..).zip(&runs) {
            let (buggy, mut reports) = (text(run, "run_id"), 0);
            let Some(own) = findings.get(&(buggy.to_owned(), repo.clone())) else { continue };
            world
                .push("coverage", [json!({ "run_id": fixed(buggy), "repo": repo, "scored": false, "merged": true })])?;
            let rate = world.random.random_range(0.8..1.15);
            for like in own.iter().cycle().take((own.len() as f64 * rate).round() as usize) {
                let id = format!("{}-{repo}-{reports}", fixed(buggy));
                let at_a_fix = if world.chance(0.03) { world.pick(bugs) } else { like };
                let place = json!({ "file": at_a_fix["file"], "line_start": at_a_fix["line_start"], "line_end": at_a_fix["line_end"] });
                world.push(
                    "findings",
                    [like.clone().into(), json!({ "finding_id": id, "run_id": fixed(buggy) }), place],
                )?;
                match first_reports.get(reports) {
                    Some(first) if reports < 3 && world.chance(0.5) => {
                        world.push("duplicates", [json!({ "finding_a": first, "finding_b": id })])?
                    }
                    Some(_) => {}
                    None => first_reports.push(id.clone()),
                }
                if reports < 6 {
                    let (reading, execution) = (
                        world.weighted_order([33.0, 28.0, 10.0, 2.0].into_iter())[0],
                        world.weighted_order([36.0, 23.0, 14.0].into_iter())[0],
                    );
                    world.push("readings", [json!({ "finding_id": id, "judge": "Sim judge", "reading": READINGS[reading], "execution": EXECUTIONS[execution] })])?;
                }
                reports += 1;
            }
            for run_id in [buggy.to_owned(), fixed(buggy)] {
                let (audit, calls) =
                    (json!({ "run_id": run_id, "repo": repo }), world.random.random_range(25..90).min(BUDGET));
                let (remaining, p_genuine): (u32, f64) =
                    (model + world.random.random_range(0..3), f64::from(world.random.random_range(70..98)) / 100.0);
                world.push("checkpoints", [audit.clone(), json!({ "step": calls, "remaining": remaining, "p_clean": 0.5 / f64::from(remaining + 1), "p_genuine": p_genuine })])?;
                world.push("stops", [audit, json!({ "reason": if calls < BUDGET { "finished" } else { "budget" }, "calls": calls, "budget": BUDGET })])?;
            }
        }
    }
    Ok(())
}

fn fixed(run_id: &str) -> String {
    format!("{run_id}-fixed")
}

fn add_repairs(world: &mut World, bugs: &[Row]) -> io::Result<()> {
    for (number, bug) in bugs.iter().enumerate() {
        let (id, is_applied, fix) =
            (json!({ "bug_id": bug["bug_id"] }), world.chance(0.85), format!("fix-{}", number.max(1)));
        world.push("repairs", [id.clone(), json!({ "applied": is_applied, "fix_hash": fix, "tests_hash": fix })])?;
        let offset = if world.chance(0.5) { world.random.random_range(-40..40) } else { 0 };
        world.push("hunks", [id, json!({ "fixed_file": bug["file"], "fixed_start": bug["line_start"], "fixed_end": bug["line_end"], "offset": offset })])?;
    }
    Ok(())
}
