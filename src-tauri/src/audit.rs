//! The window's commands for pass plans, live audits, the saved plan and the check of this machine.

use probe_api::pipeline::agenda::{self, Agenda};
use probe_api::pipeline::audit::Harness;
use probe_api::pipeline::audit::passes::{self, PassInfo};
use probe_api::pipeline::doctor::{self, Checkup};
use probe_api::pipeline::{Asking, Outcome, Settings, status};
use probe_model::Row;
use tauri::AppHandle;

use crate::jobs::{Reply, run};

#[tauri::command]
pub async fn passes(app: AppHandle, repo: String) -> Reply<Vec<PassInfo>> {
    run(app, None, move |workspace, _| passes::list(workspace.session()?.path(), &repo)).await
}

#[tauri::command]
pub async fn pass_prompt(app: AppHandle, repo: String, pass: u32, harness: Harness) -> Reply<String> {
    run(app, None, move |workspace, _| {
        passes::prompt(workspace.session()?.path(), &repo, pass, harness, &Settings::load(None)?)
    })
    .await
}

#[tauri::command]
pub async fn documents(app: AppHandle, repo: String) -> Reply<Vec<Row>> {
    run(app, None, move |workspace, _| status::documents(workspace.session()?.path(), &repo)).await
}

#[tauri::command]
pub async fn audits(app: AppHandle, run_id: String) -> Reply<Vec<Row>> {
    run(app, None, move |workspace, _| status::audits(workspace.session()?.path(), &run_id)).await
}

#[tauri::command]
pub async fn agenda(app: AppHandle) -> Reply<Option<Agenda>> {
    run(app, None, |workspace, _| agenda::load(workspace.session()?.path())).await
}

#[tauri::command]
pub async fn save_agenda(app: AppHandle, agenda: Agenda) -> Reply<()> {
    run(app, None, move |workspace, _| agenda::save(&workspace.changeable()?, &agenda)).await
}

#[tauri::command]
pub async fn run_agenda(app: AppHandle, job: u64, dry_run: bool, retry_failed: bool) -> Reply<Outcome> {
    run(app, Some(job), move |workspace, job| {
        let study = if dry_run { workspace.session()?.path().to_owned() } else { workspace.changeable()? };
        let asking = Asking { dry_run, retry_failed, ..Asking::default() };
        agenda::carry_out(&study, &[], &asking, &Settings::load(None)?, job)
    })
    .await
}

#[tauri::command]
pub async fn examine(app: AppHandle) -> Reply<Vec<Checkup>> {
    run(app, None, |workspace, _| doctor::examine(Some(workspace.session()?.path()), &Settings::load(None)?)).await
}

#[tauri::command]
pub async fn finder_names(app: AppHandle) -> Reply<Vec<String>> {
    run(app, None, |_, _| Ok(Settings::load(None)?.finder_names())).await
}
