//! The audit stage: every pass of every repeat, and the runs that they make.
//!
//! `audits` says how each pass stands while it runs. A repository's findings enter a run once none of its passes
//! is pending, in the plan's order, so that a resumed run is the same as an undisturbed one.

use std::time::Duration;

use anyhow::{Result, bail};
use probe_model::UsageError;
use probe_model::display::{count, counted, listed};
use probe_store::Edit;
use serde_json::json;

use super::finder::{Finder, Found};
use super::harness::{Harness, Task};
use super::method::Method;
use super::request::{Audit, Trees};
use super::subject::Subject;
use super::{documents, passes};
use crate::ask::{Asked, Asker, Failure, Question, Receipt};
use crate::cells::Cells;
use crate::runs::{self, RunName, check_name};
use crate::stage::Stage;
use crate::stages::describe_failures;
use crate::{Outcome, clones, control};

/// For a dry run: the replies in a pass, and the tokens that tools add to its prompt.
const LIKELY_STEPS: f64 = 6.0;
const LIKELY_TOOL_TOKENS: u64 = 12_000;

/// One repeat on one repository, with the passes whose findings it does not have yet.
struct Unit<'a> {
    run_id: String,
    repeat: u32,
    subject: &'a Subject,
    passes: usize,
    due: Vec<&'a Task>,
}

pub(crate) fn audit(
    stage: &Stage,
    audit: &Audit,
    command: Option<&str>,
    context_model: Option<&str>,
    outcome: &mut Outcome,
) -> Result<()> {
    let asking = &stage.request.asking;
    let finder = Finder::new(audit.finder.as_deref(), command, asking, stage.settings)?;
    let (time_limit, harness) = (audit.check(&finder, asking)?, audit.harness_of(&finder));
    let config = audit.name(asking.model.as_deref(), &finder);
    check_name(&config, "configuration")?;
    if stage.repos.is_empty() {
        bail!("there is no repository to audit; add one with `probe add-repo`");
    }

    let asker = stage.asker_of(asking.model.as_deref());
    let (model, effort) =
        (asker.model().map(|model| model.id.as_str()), asker.model().and_then(|model| model.effort.as_deref()));
    let name = RunName { config: &config, on_fixed_tree: false, model, effort, harness: Some(harness.name()) };
    let calls = (harness == Harness::Explore).then_some(audit.calls);
    let method = Method { finder: &finder, prompt_hash: asker.prompts.hash(harness.prompt()), calls };
    let (mut subjects, mut plans, mut controls) = (Vec::new(), Vec::new(), Vec::new());
    for repo in &stage.repos {
        let mut prepare = || -> Result<_> {
            let subject = Subject::for_stage(stage, repo, audit.read_only || calls.is_some(), outcome)?;
            method.check(&stage.writer.read(), &name, &subject, &subjects)?;
            let plan = if harness.has_passes() {
                passes::ensure(stage.writer, &subject, stage.job, outcome)?
            } else {
                Vec::new()
            };
            let control = (audit.tree != Trees::Buggy).then(|| -> Result<_> {
                let fixed = control::subject(stage.writer, repo, &subject, outcome)?;
                let plan = passes::carry_over(&plan, &fixed, stage.job)?;
                Ok((fixed, plan))
            });
            Ok((control.transpose()?, subject, plan))
        };
        match prepare() {
            Ok((control, subject, plan)) => {
                controls.push(control);
                subjects.push(subject);
                plans.push(plan);
            }
            Err(error) => outcome.left.push(format!("Cannot audit {}: {error:#}.", repo.text("repo"))),
        }
    }
    let contexts = match context_model.or(asking.model.as_deref()) {
        _ if harness != Harness::Full => vec![Some(String::new()); subjects.len()],
        Some(model) => {
            documents::ensure(stage, stage.asker_of(Some(model)), &subjects, documents::FOR_FINDERS, outcome)?
        }
        None => {
            let stored: Vec<_> = subjects
                .iter()
                .map(|subject| documents::stored(stage, subject, documents::FOR_FINDERS))
                .collect::<Result<_>>()?;
            if stored.contains(&None) {
                bail!(UsageError(
                    "the full harness needs a context document; name its writer with --context-model".to_owned()
                ));
            }
            stored
        }
    };
    // Both trees get the snapshot's context document, so that their requests differ in the code alone.
    let mut ready: Vec<(&Subject, Vec<Task>)> = Vec::new();
    for (((buggy, plan), control), context) in subjects.iter().zip(&plans).zip(&controls).zip(&contexts) {
        let Some(context) = context else { continue };
        let sides = (audit.tree != Trees::Fixed).then_some((buggy, plan)).into_iter();
        for (subject, plan) in sides.chain(control.as_ref().map(|(fixed, plan)| (fixed, plan))) {
            ready.push((subject, harness.tasks(subject, plan, context, audit.calls)?));
        }
    }

    let units = stage.writer.edit(|edit| units(edit, &name, audit.repeats, &ready))?;

    let work: Vec<(&Unit, &Task)> =
        units.iter().flat_map(|unit| unit.due.iter().map(move |&task| (unit, task))).collect();
    let results = asker.each_within(stage.settings.agents_at_once, "Auditing", &work, |&(unit, task)| {
        // The window finds a running pass's requests by these words.
        let question = Question::new(
            harness.prompt(),
            format!("{} on {}, pass {}", unit.run_id, unit.subject.name, task.pass),
            task.values.clone(),
        );
        let question = Question {
            repeat: unit.repeat,
            seed: Some(unit.repeat),
            setting: unit.subject.setting(),
            likely_output_tokens: 2500,
            ..question
        };
        run_pass(stage, asker, &method, unit, task, question, time_limit)
    })?;

    // An outage says nothing of the finder, so its passes wait for the next call.
    let holds_up = |asked: &Asked<Found>| {
        asked.is_pending()
            || asked.failure().is_some_and(|failure| !failure.is_lasting && !stage.request.accept_failures)
    };
    let (mut rest, mut unfinished) = (results.as_slice(), Vec::new());
    for unit in &units {
        let results = rest.split_off(..unit.due.len()).expect("each pass has its result");
        let is_stored =
            !results.iter().any(holds_up) && stage.writer.edit(|edit| store(edit, unit, &finder, results, outcome))?;
        unfinished.extend((!is_stored).then(|| format!("{} on {}", unit.run_id, unit.subject.name)));
    }
    let found: Vec<_> = results.iter().filter_map(Asked::answer).map(|found| &found.findings).collect();
    let (findings, rejects) =
        found.iter().fold((0, 0), |sum, found| (sum.0 + found.rows.len(), sum.1 + found.rejects.len()));
    outcome.done.push(match work.len() {
        0 if ready.is_empty() => format!("{config} has no pass that can run yet."),
        0 => format!("{config} has no pass left to run."),
        passes => format!(
            "{config}: finished {} of {}, with {}.",
            count(found.len()),
            counted(passes, "pass"),
            counted(findings, "finding")
        ),
    });
    outcome
        .warnings
        .extend((rejects > 0).then(|| format!("set {} aside in the table rejects", counted(rejects, "record"))));
    outcome.left.extend(describe_failures(results.iter().filter_map(Asked::failure), "pass"));
    outcome.left.extend((!unfinished.is_empty()).then(|| format!("Not finished: {}.", listed(unfinished))));
    Ok(())
}

fn units<'a>(
    edit: &mut Edit,
    name: &RunName,
    repeats: u32,
    ready: &'a [(&'a Subject, Vec<Task>)],
) -> Result<Vec<Unit<'a>>> {
    let mut units = Vec::new();
    for repeat in 1..=repeats {
        for (subject, tasks) in ready {
            let run_id =
                runs::find_or_make_run(edit, &RunName { on_fixed_tree: subject.fixed.is_some(), ..*name }, repeat)?;
            let earlier = edit.rows("audits", &[("run_id", &run_id), ("repo", &subject.name)])?;
            let is_stored = |task: &&Task| {
                earlier.iter().any(|pass| pass.count("pass") == task.pass && pass.contains_key("findings"))
            };
            let due: Vec<&Task> = tasks.iter().filter(|task| !is_stored(task)).collect();
            for task in due.iter().filter(|task| !earlier.iter().any(|pass| pass.count("pass") == task.pass)) {
                edit.insert(
                    "audits",
                    json!({ "run_id": run_id, "repo": subject.name, "pass": task.pass, "state": "waiting" }),
                )?;
            }
            units.extend((!due.is_empty()).then(|| Unit {
                run_id: run_id.clone(),
                repeat,
                subject,
                passes: tasks.len(),
                due,
            }));
        }
    }
    Ok(units)
}

impl Unit<'_> {
    fn pass<'p>(&'p self, number: &'p str) -> [(&'static str, &'p str); 3] {
        [("run_id", &self.run_id), ("repo", &self.subject.name), ("pass", number)]
    }

    fn note(&self, edit: &mut Edit, task: &Task, cells: serde_json::Value) -> probe_store::Result<()> {
        edit.upsert("audits", &self.pass(&task.pass.to_string()), cells)
    }
}

fn run_pass(
    stage: &Stage,
    asker: &Asker,
    method: &Method,
    unit: &Unit,
    task: &Task,
    question: Question,
    time_limit: Duration,
) -> Result<Asked<Found>> {
    if asker.job.is_cancelled() {
        return Ok(asker.put_off());
    }
    // Going on with it unasked would give this pass more time than the others had.
    let earlier = stage.writer.read().row("audits", &unit.pass(&task.pass.to_string()))?;
    if earlier.is_some_and(|pass| pass.text("state") == "timed_out") && !stage.request.asking.retry_failed {
        return Ok(Asked::Failed(Failure::timeout(Receipt::default())));
    }
    let mut running = method.cells(unit.subject);
    running["state"] = "running".into();
    stage.writer.edit(|edit| unit.note(edit, task, running))?;
    let prompt_tokens = question.values.to_string().len() as u64 * 2 / 7;
    let asked = method.finder.find(asker, unit.subject, question, time_limit, method.calls)?;
    let (state, receipt, fault) = match &asked {
        Asked::Answered(_, receipt) => ("done", Some(receipt), None),
        Asked::Failed(failure) => {
            (if failure.is_timeout() { "timed_out" } else { "failed" }, Some(&failure.receipt), Some(&failure.cause))
        }
        Asked::Pending => {
            asker.foresee(LIKELY_STEPS - 1.0, prompt_tokens + LIKELY_TOOL_TOKENS, 600);
            ("waiting", None, None)
        }
    };
    stage.writer.edit(|edit| {
        let cost = receipt.map(|receipt| edit.dialogue_cost(&receipt.first_id)).transpose()?.flatten();
        let request_id = receipt.map(|receipt| &receipt.request_id);
        unit.note(edit, task, json!({ "state": state, "request_id": request_id, "cost_usd": cost, "fault": fault }))
    })?;
    Ok(asked)
}

/// Returns whether the run covers the repository now. With every pass failed it does not: that is no audit that found nothing.
fn store(
    edit: &mut Edit,
    unit: &Unit,
    finder: &Finder,
    results: &[Asked<Found>],
    outcome: &mut Outcome,
) -> Result<bool> {
    let (subject, failed) = (unit.subject, results.iter().filter_map(Asked::failure).count());
    let chosen = [("run_id", unit.run_id.as_str()), ("repo", subject.name.as_str())];
    if failed == unit.passes {
        return Ok(false);
    }
    let mut has_new = edit.count("coverage", &chosen)? == 0;
    for (task, asked) in unit.due.iter().zip(results) {
        let Asked::Answered(Found { findings: found, course }, receipt) = asked else { continue };
        course.iter().try_for_each(|course| course.store(edit, &unit.run_id, &subject.name))?;
        let mut rows = found.rows.clone();
        for row in &mut rows {
            row.extend(
                clones::missing_snippet(&subject.snapshot, row)?.map(|code| ("code_snippet".to_owned(), code.into())),
            );
            row.extend(
                [
                    ("pass", json!(task.pass)),
                    ("prompt", json!(receipt.prompt)),
                    ("request_id", json!(receipt.request_id)),
                ]
                .map(|(name, cell)| (name.to_owned(), cell)),
            );
        }
        has_new |= !rows.is_empty();
        unit.note(edit, task, json!({ "findings": rows.len() }))?;
        runs::insert_findings(edit, &unit.run_id, &subject.name, rows)?;
        runs::insert_rejects(edit, &unit.run_id, &subject.name, &format!("pass {}", task.pass), &found.rejects)?;
    }
    let cost: Option<f64> = edit.rows("audits", &chosen)?.iter().map(|pass| pass.amount("cost_usd")).sum();
    let image = subject.sandbox.as_ref().map(|sandbox| &sandbox.image);
    let mut cells = json!({ "passes": unit.passes, "passes_failed": failed, "cost_usd": cost, "finder": finder.name(), "tools": subject.tools(), "image": image });
    if has_new {
        (cells["scored"], cells["merged"]) = (false.into(), false.into());
        edit.delete("filters", &chosen)?;
        edit.delete("candidates", &chosen)?;
    }
    edit.upsert("coverage", &chosen, cells)?;
    outcome.warnings.extend(runs::total_cost(edit, &unit.run_id)?);
    Ok(true)
}
