use std::io;
use std::path::Path;

use anyhow::{Result, bail};
use probe_api::ledger::{self, RequestQuery};
use probe_api::pipeline::repos::{self, NewRepo};
use probe_api::pipeline::review::{self, Signature};
use probe_api::pipeline::runs::{self, NewRun, Part, Removal};
use probe_api::pipeline::{
    self, Asking, Granularity, MatchRule, Outcome, Settings, StageRequest, Task, agents, prompts, status,
};
use probe_api::{UsageError, transfer};
use serde::Serialize;

use super::arguments::{
    AddRepo, AddRun, Exclusion, InductionFlags, PipelineCommand, RunFlags, SignatureFlags, StageFlags,
};
use super::text;
use crate::arguments::ReportFormat;
use crate::terminal::{interruptibly, print, tell, tell_all};

/// Returns whether all the work was done.
pub fn run(command: PipelineCommand) -> Result<bool> {
    use PipelineCommand::*;
    let outcome = match command {
        New { study, title, force } => {
            transfer::create_empty(&study, title.as_deref(), force)?;
            print(&format!("{}\n", study.display()))?;
            return Ok(true);
        }
        AddRepo(arguments) => return add_repos(arguments),
        Attach { study, location, repo, snapshot } => {
            interruptibly("Attaching", |job| repos::attach(&study, &repo, &location, snapshot.as_deref(), job))?
        }
        Mine { stage, rules_only, redo, no_links, accept_failures } => {
            return run_stage(
                Task::Mine { rules_only, redo, no_links },
                stage,
                RunFlags { config: Vec::new(), accept_failures },
            );
        }
        Flag { stage } => return run_stage(Task::Flag, stage, RunFlags::default()),
        Exclude(Exclusion { study, bug_ids, signature }) => review::exclude(&study, &bug_ids, true, &signature.into())?,
        Restore(Exclusion { study, bug_ids, signature }) => {
            review::exclude(&study, &bug_ids, false, &signature.into())?
        }
        Auditing(command) => return super::audit::run(command),
        Controlling(command) => return super::control::run(command),
        AddRun(arguments) => add_run(arguments)?,
        Match { stage, runs, filter_only: true, .. } => return run_stage(Task::Filter, stage, runs),
        Match { stage, runs, no_filter, rescore, rule, .. } => {
            let rule = rule.map(|rule| if rule == "strict" { MatchRule::Strict } else { MatchRule::Reports });
            return run_stage(Task::Match { no_filter, rescore, rule }, stage, runs);
        }
        Merge { stage, runs } => return run_stage(Task::Merge, stage, runs),
        Classify { stage, config, redo, induction } => {
            let InductionFlags { induce, fewest_categories, most_categories, smallest, sample } = induction;
            let granularity = Granularity { fewest_categories, most_categories, smallest, sample };
            let task = if induce { Task::Induce { granularity } } else { Task::Classify { redo } };
            return run_stage(task, stage, RunFlags { config, accept_failures: false });
        }
        Calibrate { stage, labels, repeats } => {
            return run_stage(Task::Calibrate { labels, repeats }, stage, RunFlags::default());
        }
        Overrule { study, finding_id, bug_id, verdict, signature } => {
            review::overrule(&study, &finding_id, &bug_id, verdict == "match", &signature.into())?
        }
        Combine { study, other } => runs::combine(&study, &other)?,
        Remove { study, run, config, repo, dry_run } => {
            runs::remove(&study, &Removal { runs: run, configs: config, repos: repo, dry_run })?
        }
        Rename { study, run, config, repo } => {
            let parts = [(Part::Run, run), (Part::Config, config), (Part::Repo, repo)];
            let (part, names) = parts.into_iter().find(|(_, names)| !names.is_empty()).expect("one flag is required");
            runs::rename(&study, part, &names[0], &names[1])?
        }
        Status { study, format } => return show(&status::status(&study)?, format, text::status),
        Requests { study, request_id: Some(id), format, .. } => {
            return show(&ledger::transcript(&study, &id)?, format, text::transcript);
        }
        Requests { study, stage, state, format, .. } => {
            let page = ledger::requests(&study, &RequestQuery { stage, state, search: String::new() }, 0, u32::MAX)?;
            return show(&page.requests, format, |requests| text::requests(requests));
        }
        Settings { example, store_key, settings } => return show_settings(example, store_key, settings.as_deref()),
        Prompts { output, force } => {
            let files = prompts::write_out(&output, force)?;
            print(&files.iter().map(|file| format!("{}\n", file.display())).collect::<String>())?;
            return Ok(true);
        }
    };
    report(&outcome, ReportFormat::Text)
}

pub(super) fn show<T: Serialize>(value: &T, format: ReportFormat, spell: impl FnOnce(&T) -> String) -> Result<bool> {
    print(&if format == ReportFormat::Json { serde_json::to_string_pretty(value)? + "\n" } else { spell(value) })?;
    Ok(true)
}

pub(super) fn report(outcome: &Outcome, format: ReportFormat) -> Result<bool> {
    show(outcome, format, text::outcome)?;
    tell_all("warning", &outcome.warnings);
    tell_all("incomplete", &outcome.left);
    Ok(outcome.is_complete())
}

pub(super) fn run_stage(task: Task, flags: StageFlags, runs: RunFlags) -> Result<bool> {
    let StageFlags {
        study,
        model,
        repo,
        budget,
        dry_run,
        retry_failed,
        batch_out,
        batch_in,
        workspaces,
        settings,
        format,
    } = flags;
    let asking = Asking { model, budget, dry_run, retry_failed, batch_out, batch_in, workspaces };
    let request =
        StageRequest { task, repos: repo, configs: runs.config, accept_failures: runs.accept_failures, asking };
    let settings = Settings::load(settings.as_deref())?;
    report(&interruptibly("Starting", |job| pipeline::run(&study, &request, &settings, job))?, format)
}

fn add_run(arguments: AddRun) -> Result<Outcome> {
    let AddRun { study, file, repo, config, repeat, cost, model, effort, harness, tree, root } = arguments;
    let on_fixed_tree = tree == "fixed";
    runs::add(
        &study,
        &NewRun { file, repo, config, repeat, on_fixed_tree, cost_usd: cost, model, effort, harness, root },
    )
}

/// One repository that cannot be added does not stop the others.
fn add_repos(arguments: AddRepo) -> Result<bool> {
    let AddRepo { study, location, name, snapshot, until, branch, source_root, exclude, preset, dry_run } = arguments;
    let mut chosen = match preset.as_deref() {
        None => vec![NewRepo::default()],
        Some("all") if location.is_some() || name.is_some() || source_root.is_some() => {
            bail!(UsageError("--preset all takes no path, name or source root".to_owned()))
        }
        Some("all") => repos::presets(),
        Some(wanted) => {
            let presets = repos::presets();
            let names: Vec<&str> = presets.iter().filter_map(|preset| preset.name.as_deref()).collect();
            let place = names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
            let unknown = || UsageError(format!("there is no preset {wanted:?}; there are {}", names.join(", ")));
            vec![presets[place.ok_or_else(unknown)?].clone()]
        }
    };
    for repo in &mut chosen {
        for (field, given) in
            [(&mut repo.location, &location), (&mut repo.snapshot, &snapshot), (&mut repo.until, &until)]
        {
            given.iter().for_each(|given| field.clone_from(given));
        }
        for (field, given) in
            [(&mut repo.name, &name), (&mut repo.branch, &branch), (&mut repo.source_root, &source_root)]
        {
            *field = given.clone().or(field.take());
        }
        repo.exclude.extend_from_slice(&exclude);
    }

    interruptibly("Opening", |job| {
        let mut is_complete = true;
        for repo in chosen.iter().take_while(|_| !job.is_cancelled()) {
            let surveyed = |survey: repos::Survey| Outcome { done: vec![survey.sentence()], ..Outcome::default() };
            match if dry_run { repos::survey(repo, job).map(surveyed) } else { repos::add(&study, repo, job) } {
                Ok(outcome) => is_complete &= report(&outcome, ReportFormat::Text)?,
                Err(error) if chosen.len() == 1 => return Err(error),
                Err(error) => {
                    tell("error", &format!("{error:#}"));
                    is_complete = false;
                }
            }
        }
        Ok(is_complete && !job.is_cancelled())
    })
}

fn show_settings(example: bool, key_entry: Option<String>, file: Option<&Path>) -> Result<bool> {
    if let Some(entry) = key_entry {
        let mut key = String::new();
        io::stdin().read_line(&mut key)?;
        agents::store_key(&entry, key.trim())?;
        print(&format!("Stored. Use it with key_entry = {entry:?}.\n"))?;
    } else if example {
        print(pipeline::settings::EXAMPLE)?;
    } else {
        print(&text::settings(&Settings::load(file)?))?;
    }
    Ok(true)
}

impl From<SignatureFlags> for Signature {
    fn from(flags: SignatureFlags) -> Self {
        Self { reason: flags.reason, person: flags.by }
    }
}
