//! A study's saved plan, and carrying out whatever it still lacks.
//!
//! The plan holds only names. What they stand for comes from the settings of whoever runs it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use probe_model::display::money;
use probe_model::{Job, UsageError};
use probe_store::Study;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::ask::Budget;
use crate::audit::{Audit, Panel, panel};
use crate::cells::Cells;
use crate::stage::{Session, open, open_for};
use crate::{Asking, Estimate, Outcome, Settings, StageRequest, Task};

/// For the estimate of what follows from work that is not done yet. These are the PROBE paper's ratios.
const FINDINGS_A_PASS: f64 = 3.7;
const BUGS_A_COMMIT: f64 = 0.185;
const PASSING_PAIRS: f64 = 0.027;
const MERGE_PAIRS_A_FINDING: f64 = 6.5;
const PAIR_TOKENS: (u64, u64) = (1200, 600);

/// A stage with no model is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Agenda {
    /// For the whole study: what its ledger has cost so far counts against it.
    pub budget_usd: Option<f64>,
    pub miner: Option<String>,
    pub flagger: Option<String>,
    /// Writes the context documents. Where empty, the first model that needs one does.
    pub explorer: Option<String>,
    pub judge: Option<String>,
    /// With the judge. It can cost more than the audits.
    pub merge: bool,
    pub classifier: Option<String>,
    /// Reads each report, and writes a script for it.
    pub examiner: Option<String>,
    pub audits: Vec<PlannedAudit>,
    pub panel: Option<Panel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlannedAudit {
    pub model: Option<String>,
    pub audit: Audit,
}

pub const EXAMPLE: &str = include_str!("agenda.example.toml");

/// As a file has it: an audit's model stands among its other keys.
impl Agenda {
    pub fn read(file: &Path) -> Result<Self> {
        Self::from_toml(&probe_formats::read_text(file)?)
    }

    pub fn from_toml(text: &str) -> Result<Self> {
        let mut table: toml::Table = toml::from_str(text.trim_start_matches('\u{feff}'))?;
        for entry in table.get_mut("audits").and_then(toml::Value::as_array_mut).into_iter().flatten() {
            let mut audit = entry.as_table().context("each of audits has to be a table")?.clone();
            let model = audit.remove("model").map(|model| ("model".to_owned(), model));
            *entry = toml::Table::from_iter(model.into_iter().chain([("audit".to_owned(), audit.into())])).into();
        }
        Ok(table.try_into()?)
    }

    pub fn to_toml(&self) -> Result<String> {
        let mut table = toml::Table::try_from(self)?;
        for entry in table
            .get_mut("audits")
            .and_then(toml::Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter_map(toml::Value::as_table_mut)
        {
            let audit = entry.remove("audit").and_then(|audit| audit.as_table().cloned());
            entry.extend(audit.unwrap_or_default());
        }
        Ok(toml::to_string_pretty(&table)?)
    }

    fn models(&self) -> Vec<&String> {
        let roles = [&self.miner, &self.flagger, &self.explorer, &self.judge, &self.classifier, &self.examiner];
        let judges = self.panel.iter().flat_map(|panel| panel.tier1.iter().chain(&panel.tier2));
        roles.into_iter().chain(self.audits.iter().map(|planned| &planned.model)).flatten().chain(judges).collect()
    }

    /// In order. A task that needs no model of its own has `None`.
    fn tasks(&self) -> Vec<(Task, Option<String>)> {
        let with = |task: Task, model: &Option<String>| model.clone().map(|model| (task, Some(model)));
        let context_model = self.explorer.clone();
        let audits = self.audits.iter().map(|planned| {
            (
                Task::Audit { audit: planned.audit.clone(), command: None, context_model: context_model.clone() },
                planned.model.clone(),
            )
        });
        let before = [
            with(Task::Mine { rules_only: false, redo: false, no_links: false }, &self.miner),
            with(Task::Flag, &self.flagger),
        ];
        let after = [
            with(Task::Match { no_filter: false, rescore: false, rule: None }, &self.judge),
            with(Task::Merge, &self.judge).filter(|_| self.merge),
            with(Task::Classify { redo: false }, &self.classifier),
            with(Task::Examine { read_only: false }, &self.examiner),
            self.panel.clone().map(|panel| (Task::Validate { panel, context_model: context_model.clone() }, None)),
        ];
        before.into_iter().flatten().chain(audits).chain(after.into_iter().flatten()).collect()
    }
}

fn stored(study: &Study) -> Result<Option<Agenda>> {
    let row = study.row("agenda", &[("name", "saved")])?;
    row.map(|row| serde_json::from_str(row.text("plan"))).transpose().context("the study's saved plan cannot be read")
}

pub fn load(study: &Path) -> Result<Option<Agenda>> {
    stored(&Study::open(study).with_context(|| format!("cannot open {}", study.display()))?)
}

pub fn save(study: &Path, agenda: &Agenda) -> Result<()> {
    if agenda.budget_usd.is_some_and(|usd| !(usd.is_finite() && usd >= 0.0)) || agenda.merge && agenda.judge.is_none() {
        bail!(UsageError("a plan's budget cannot be below 0, and merging needs a judge".to_owned()));
    }
    let name = |planned: &PlannedAudit| match &planned.audit {
        Audit { config: Some(config), .. } => json!(config),
        Audit { finder, harness, .. } => json!([planned.model, finder, harness]),
    };
    if agenda.audits.iter().map(|planned| name(planned).to_string()).collect::<HashSet<_>>().len() < agenda.audits.len()
    {
        bail!(UsageError(
            "two of the plan's audits would be one configuration; give each a name as `config`".to_owned()
        ));
    }
    let plan = serde_json::to_string(agenda)?;
    Ok(open(study)?.edit(|edit| edit.upsert("agenda", &[("name", "saved")], json!({ "plan": plan })))?)
}

/// Of `asking`, the dry run, the retrying and the budget apply. That budget is this call's, within the plan's.
pub fn carry_out(study: &Path, repos: &[String], asking: &Asking, settings: &Settings, job: &Job) -> Result<Outcome> {
    let writer = &open_for(study, asking)?;
    let agenda = stored(&writer.read())?
        .ok_or_else(|| UsageError("the study has no saved plan; `probe run --example` shows one".to_owned()))?;
    let spent = writer.read().ledger_cost()?;
    let left = agenda.budget_usd.map(|total| (total - spent).max(0.0));
    let limit = left.into_iter().chain(asking.budget).reduce(f64::min);
    // A name that is wrong in the last stage should not turn up after the others are paid for.
    for name in agenda.models().into_iter().filter(|_| !asking.dry_run) {
        match settings.model(name).filter(|model| settings.provider_of(model).is_some()) {
            None => bail!(settings.cannot_reach(name)),
            Some(model) if limit.is_some() && model.prices.is_none() => bail!(settings.lacks_prices(name)),
            Some(_) => {}
        }
    }

    let (budget, mut whole) = (Budget::new(limit), Outcome::default());
    let session = Session { study, writer, settings, job, budget: &budget };
    for (task, model) in agenda.tasks().into_iter().filter(|(task, _)| task.has_input(&writer.read())) {
        let asking = Asking {
            model,
            budget: limit,
            dry_run: asking.dry_run,
            retry_failed: asking.retry_failed,
            ..Asking::default()
        };
        let request = StageRequest { task, repos: repos.to_vec(), configs: Vec::new(), accept_failures: false, asking };
        // What the earlier stages did and spent still has to be told.
        let outcome = session.run(&request).unwrap_or_else(|error| Outcome {
            left: vec![format!("{error:#}")],
            is_stopped: true,
            ..Outcome::default()
        });
        whole.absorb(outcome);
        if whole.is_stopped || job.is_cancelled() {
            whole.left.push("The rest of the plan was not begun.".to_owned());
            break;
        }
    }
    if asking.dry_run {
        foresee(&writer.read(), &agenda, repos, settings, &mut whole)?;
        // A stage that could not be estimated leaves the total short, which stays an error.
        if !whole.is_stopped {
            whole.end_rehearsal();
        }
    }
    whole.done.extend(
        agenda
            .budget_usd
            .map(|total| format!("Before this call, {} of the plan's {} was spent.", money(spent), money(total))),
    );
    Ok(whole)
}

/// The requests about bugs and findings that do not exist yet.
fn foresee(study: &Study, agenda: &Agenda, repos: &[String], settings: &Settings, outcome: &mut Outcome) -> Result<()> {
    let (mut bugs_to_come, mut findings_to_come, mut pairs, mut unsampled) = (0.0, 0.0, 0.0, 0.0);
    let runs = study.rows("runs", &[])?;
    for repo in study
        .rows("repos", &[])?
        .iter()
        .filter(|repo| repos.is_empty() || repos.iter().any(|name| name == repo.text("repo")))
    {
        let (chosen, commits) = (("repo", repo.text("repo")), f64::from(repo.count("commits")));
        let is_unmined = study
            .row("sources", &[chosen])?
            .is_some_and(|source| !matches!(source.text("method"), "model" | "patches"));
        let bugs = if is_unmined && agenda.miner.is_some() { commits * BUGS_A_COMMIT } else { 0.0 };
        let mut findings = 0.0;
        for run in &runs {
            let of_run = [chosen, ("run_id", run.text("run_id"))];
            let waiting =
                study.rows("audits", &of_run)?.iter().filter(|pass| !pass.contains_key("findings")).count() as f64;
            findings += waiting * FINDINGS_A_PASS;
            unsampled += if run.count("repeat") == 1 { waiting * FINDINGS_A_PASS } else { 0.0 };
        }
        pairs += findings * bugs.max(study.count("bugs", &[chosen])? as f64) * PASSING_PAIRS;
        (bugs_to_come, findings_to_come) = (bugs_to_come + bugs, findings_to_come + findings);
    }

    let mut add = |model: Option<&String>, requests: f64, tokens: (u64, u64)| {
        if let Some(name) = model.filter(|_| requests > 0.0) {
            outcome.add_estimate(Estimate::guessed(&settings.model_or_unlisted(name), requests, tokens));
        }
    };
    add(agenda.flagger.as_ref(), bugs_to_come * crate::mine::LIKELY_STEPS, crate::mine::LIKELY_STEP_TOKENS);
    add(
        agenda.judge.as_ref(),
        pairs + if agenda.merge { findings_to_come * MERGE_PAIRS_A_FINDING } else { 0.0 },
        PAIR_TOKENS,
    );
    add(agenda.examiner.as_ref(), findings_to_come * (1.0 + panel::LIKELY_STEPS), panel::LIKELY_STEP_TOKENS);
    add(agenda.classifier.as_ref(), ((bugs_to_come + findings_to_come) / 50.0).ceil(), (14_000, 2500));
    if let Some(Panel { tier1, tier2, sample, .. }) = &agenda.panel {
        let steps = f64::min(unsampled, (sample * agenda.audits.len()) as f64) * panel::LIKELY_STEPS;
        tier1.iter().for_each(|judge| add(Some(judge), steps, panel::LIKELY_STEP_TOKENS));
        tier2.iter().for_each(|judge| add(Some(judge), steps * panel::LIKELY_SPLIT, panel::LIKELY_STEP_TOKENS));
    }
    Ok(())
}
