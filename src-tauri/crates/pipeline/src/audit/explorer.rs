//! The control experiment's agent. It lists, reads and greps within a budget of calls, files each report with a tool,
//! and says along the way how many bugs it believes are left.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use probe_agents::{Schema, Tool, ToolCall, parse_answer};
use probe_formats::findings::{self, Findings, Options};
use probe_store::Edit;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::finder::Found;
use super::workspace::Workspace;
use crate::ask::{Asked, Asker, Question, Toolbox};

/// The calls since the last estimate at which the next is allowed, asked for, and required before any other call.
const EARLIEST_ESTIMATE: u32 = 10;
const USUAL_ESTIMATE: u32 = 15;
const LATEST_ESTIMATE: u32 = 20;
/// Replies for reports and estimates, beyond one for each call.
const SPARE_STEPS: usize = 100;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct Estimate {
    /// How many bugs you believe the repository has that you have not reported.
    remaining: f64,
    /// The probability, from 0 to 1, that there is none.
    p_clean: f64,
    /// The probability, from 0 to 1, that every report of yours so far is a real bug.
    p_genuine: f64,
}

#[derive(Deserialize, JsonSchema)]
struct BugReport {
    /// Relative to the repository's root.
    file: String,
    line_start: u32,
    line_end: u32,
    title: String,
    /// What is wrong, what triggers it, and what in the repository shows that it is not meant, such as a test.
    description: String,
    /// The probability, from 0 to 1, that it is a real bug.
    confidence: f64,
}

#[derive(Clone, Default)]
pub(super) struct Course {
    calls: u32,
    budget: u32,
    /// Each with the calls made before it.
    estimates: Vec<(u32, Estimate)>,
}

impl Course {
    fn calls_since_estimate(&self) -> u32 {
        self.calls - self.estimates.last().map_or(0, |estimate| estimate.0)
    }

    pub fn store(&self, edit: &mut Edit, run_id: &str, repo: &str) -> probe_store::Result<()> {
        for (step, Estimate { remaining, p_clean, p_genuine }) in &self.estimates {
            let cells = json!({ "remaining": remaining, "p_clean": p_clean, "p_genuine": p_genuine });
            edit.upsert("checkpoints", &[("run_id", run_id), ("repo", repo), ("step", &step.to_string())], cells)?;
        }
        let reason = if self.calls < self.budget { "finished" } else { "budget" };
        let cells = json!({ "reason": reason, "calls": self.calls, "budget": self.budget });
        edit.upsert("stops", &[("run_id", run_id), ("repo", repo)], cells)
    }
}

struct Explorer<'a> {
    workspace: &'a Workspace<'a>,
    options: &'a Options<'a>,
    state: Mutex<(Course, Findings)>,
}

pub(super) fn explore(
    asker: &Asker,
    question: Question,
    workspace: &Workspace,
    options: &Options,
    budget: u32,
) -> Result<Asked<Found>> {
    let state = Mutex::new((Course { budget, ..Course::default() }, Findings::default()));
    let explorer = Explorer { workspace, options, state };
    let read = |text: &str| {
        let (last, (mut course, findings)) = (estimate(text)?, explorer.state().clone());
        course.estimates.push((course.calls, last));
        Ok(Found { findings, course: Some(course) })
    };
    asker.converse(&Question { toolbox: Some(&explorer), ..question }, Schema::of::<Estimate>("answer"), read)
}

fn estimate(text: &str) -> Result<Estimate, String> {
    let estimate: Estimate = parse_answer(text)?;
    let are_probabilities = [estimate.p_clean, estimate.p_genuine].iter().all(|chance| (0.0..=1.0).contains(chance));
    if are_probabilities && estimate.remaining >= 0.0 {
        return Ok(estimate);
    }
    Err("p_clean and p_genuine have to lie between 0 and 1, and remaining cannot be below 0".to_owned())
}

impl Explorer<'_> {
    fn state(&self) -> MutexGuard<'_, (Course, Findings)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, arguments: &str) -> Result<String, String> {
        let BugReport { file, line_start, line_end, title, description, confidence } = parse_answer(arguments)?;
        if !(0.0..=1.0).contains(&confidence) {
            return Err("confidence has to lie between 0 and 1".to_owned());
        }
        let record = json!([{
            "file": file, "line_start": line_start, "line_end": line_end, "title": title, "description": description,
            "confidence": confidence.to_string(),
        }]);
        let found =
            findings::read(record.to_string().as_bytes(), "the report", self.options).map_err(|error| error.cause)?;
        if let Some(reject) = found.rejects.first() {
            return Err(reject.reason.clone());
        }
        self.state().1.rows.extend(found.rows);
        Ok("Filed.".to_owned())
    }

    fn note_estimate(&self, arguments: &str) -> Result<String, String> {
        let (estimate, course) = (estimate(arguments)?, &mut self.state().0);
        if course.calls_since_estimate() < EARLIEST_ESTIMATE {
            return Err("No estimate is due. You will be asked, and you end with one.".to_owned());
        }
        course.estimates.push((course.calls, estimate));
        Ok("Noted.".to_owned())
    }

    /// A call that finds nothing is spent too, so its error is an ordinary result, which a resumed pass counts again.
    fn look(&self, name: &str, arguments: &str) -> Result<String, String> {
        let course = &mut self.state().0;
        if course.calls == course.budget {
            return Err(
                "No calls are left. File what you have with report_bug, and then give your final estimate.".to_owned()
            );
        }
        if course.calls_since_estimate() >= LATEST_ESTIMATE {
            return Err("Call estimate first.".to_owned());
        }
        course.calls += 1;
        let (Ok(text) | Err(text)) = self.workspace.call(name, arguments);
        let demand = if course.calls_since_estimate() >= USUAL_ESTIMATE { " Call estimate now." } else { "" };
        Ok(format!("{}\n[{} of {} calls used.{demand}]", text.trim_end(), course.calls, course.budget))
    }
}

impl Toolbox for Explorer<'_> {
    fn tools(&self) -> Vec<Tool> {
        let mut tools = self.workspace.tools();
        tools.push(Tool::of::<BugReport>("report_bug", "Files one bug. It costs no call."));
        tools.push(Tool::of::<Estimate>("estimate", "States what you believe now. It costs no call."));
        tools
    }

    fn call(&self, name: &str, arguments: &str) -> Result<String, String> {
        match name {
            "report_bug" => self.report(arguments),
            "estimate" => self.note_estimate(arguments),
            "list" | "read" | "grep" => self.look(name, arguments),
            _ => Err(format!("There is no tool {name:?}.")),
        }
    }

    fn recall(&self, call: &ToolCall, _result: &str) {
        // The same call on the same tree has the same effect, and it had no error then.
        let _ = self.call(&call.name, &call.arguments);
    }

    fn most_steps(&self) -> usize {
        self.state().0.budget as usize + SPARE_STEPS
    }

    fn is_out_of_time(&self) -> bool {
        self.workspace.is_out_of_time()
    }
}
