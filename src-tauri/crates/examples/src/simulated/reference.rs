//! The repositories, their bug-fixing commits and their reference bugs.

use std::io;

use chrono::{Days, NaiveDate};
use probe_model::results::RepoSize;
use rand::Rng;
use serde_json::json;

use super::World;
use super::prose::{Defect, Mix};
use crate::paper_table;

const WINDOW_DAYS: u64 = 546;
/// The paper's Weibull fit of fix positions.
const SHAPE: f64 = 0.926;
const SCALE: f64 = 1264.0;

pub(super) struct Repo {
    pub name: String,
    /// The published repository whose size and scores this one follows.
    pub model: RepoSize,
    pub bugs: Vec<Bug>,
}

pub(super) struct Bug {
    pub id: String,
    pub defect: Defect,
    /// Its fix's place among the repository's bug-fixing commits, from 0.
    pub fix: usize,
    /// How readily any finder finds it. It varies widely, which is what makes finders agree.
    pub ease: f64,
}

pub(super) fn add_repos(world: &mut World) -> io::Result<Vec<Repo>> {
    let (mix, start) = (Mix::human(), NaiveDate::from_ymd_opt(2025, 1, 1).expect("it is a date"));
    let mut repos = Vec::new();
    for (number, model) in (1..).zip(paper_table::<RepoSize>("results/repos")) {
        let (name, commits) = (format!("sim/repo-{number:02}"), model.fix_commits.unwrap_or(1));
        let sizes = json!({ "commits": model.commits, "files": model.files, "lines": model.lines, "passes": model.passes, "tests": model.tests });
        let window = json!({ "snapshot": start.to_string(), "window_end": (start + Days::new(WINDOW_DAYS)).to_string(), "window_months": 18.0 });
        world.push(
            "repos",
            [json!({ "repo": name, "language": model.language, "fix_commits": commits }), sizes, window],
        )?;

        // Fixing comes in bursts: a third of the commits fall within a month of one of two busy days.
        let busy_days = [(); 2].map(|()| world.random.random_range(0..WINDOW_DAYS - 30));
        let mut day = |_| {
            if world.chance(0.33) {
                world.pick(&busy_days) + world.random.random_range(0..30)
            } else {
                world.random.random_range(0..WINDOW_DAYS)
            }
        };
        let mut times: Vec<String> = (0..commits).map(|commit| (start + Days::new(day(commit))).to_string()).collect();
        times.sort();
        for (index, time) in (1..).zip(&times) {
            world.push("commits", [json!({ "repo": name, "fix_index": index, "time": time })])?;
        }

        let (reach, mut bugs) = (1.0 - (-(commits as f64 / SCALE).powf(SHAPE)).exp(), Vec::new());
        for serial in 1..=model.bugs.unwrap_or(0) {
            let position = SCALE * (-(1.0 - reach * world.random.random::<f64>()).ln()).powf(1.0 / SHAPE);
            let (id, index) = (format!("bug-{number:02}-{serial}"), (position as usize).min(commits - 1));
            let defect = Defect::new(world, &mix, model.language.as_deref().unwrap_or_default());
            let own = json!({ "bug_id": id, "repo": name, "fix_index": index + 1, "fix_time": times[index], "excluded": false });
            world.push("bugs", [own, defect.describe(false)])?;
            bugs.push(Bug {
                id,
                defect,
                fix: index,
                ease: (2.4 * world.random.sample::<f64, _>(rand_distr::StandardNormal)).exp(),
            });
        }
        repos.push(Repo { name, model, bugs });
    }
    Ok(repos)
}
