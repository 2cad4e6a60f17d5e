//! The window's commands that change a study or the settings, and that watch the stages.

use std::path::PathBuf;

use probe_api::ledger::{self, RequestPage, RequestQuery};
use probe_api::pipeline::control::{self, NewPatches};
use probe_api::pipeline::repos::{self, NewRepo, Survey};
use probe_api::pipeline::review::{self, Signature};
use probe_api::pipeline::runs::{self, NewRun, Part, Removal};
use probe_api::pipeline::status::{self, Status};
use probe_api::pipeline::{self, Outcome, Settings, StageRequest, Transcript, agents, prompts};
use probe_api::{StudyInfo, transfer};
use probe_model::Row;
use tauri::AppHandle;

use crate::jobs::{Reply, run};

#[tauri::command]
pub async fn new_study(app: AppHandle, target: PathBuf, title: String, overwrite: bool) -> Reply<()> {
    run(app, None, move |_, _| transfer::create_empty(&target, Some(&title), overwrite)).await
}

#[tauri::command]
pub async fn refresh(app: AppHandle) -> Reply<StudyInfo> {
    run(app, None, |workspace, _| workspace.refresh()).await
}

#[tauri::command]
pub async fn is_built_in(app: AppHandle) -> Reply<bool> {
    run(app, None, |workspace, _| workspace.session().map(|_| workspace.changeable().is_err())).await
}

#[tauri::command]
pub async fn pipeline_status(app: AppHandle) -> Reply<Status> {
    run(app, None, |workspace, _| status::status(workspace.session()?.path())).await
}

#[tauri::command]
pub async fn run_stage(app: AppHandle, job: u64, request: StageRequest) -> Reply<Outcome> {
    run(app, Some(job), move |workspace, job| {
        let study =
            if request.asking.dry_run { workspace.session()?.path().to_owned() } else { workspace.changeable()? };
        pipeline::run(&study, &request, &Settings::load(None)?, job)
    })
    .await
}

#[tauri::command]
pub async fn add_run(app: AppHandle, addition: NewRun) -> Reply<Outcome> {
    run(app, None, move |workspace, _| runs::add(&workspace.changeable()?, &addition)).await
}

#[tauri::command]
pub async fn combine(app: AppHandle, other: PathBuf) -> Reply<Outcome> {
    run(app, None, move |workspace, _| runs::combine(&workspace.changeable()?, &other)).await
}

#[tauri::command]
pub async fn remove(app: AppHandle, removal: Removal) -> Reply<Outcome> {
    run(app, None, move |workspace, _| runs::remove(&workspace.changeable()?, &removal)).await
}

#[tauri::command]
pub async fn rename(app: AppHandle, part: Part, from: String, to: String) -> Reply<Outcome> {
    run(app, None, move |workspace, _| runs::rename(&workspace.changeable()?, part, &from, &to)).await
}

#[tauri::command]
pub async fn survey_repo(app: AppHandle, job: u64, repo: NewRepo) -> Reply<Survey> {
    run(app, Some(job), move |_, job| repos::survey(&repo, job)).await
}

#[tauri::command]
pub async fn add_repo(app: AppHandle, job: u64, repo: NewRepo) -> Reply<Outcome> {
    run(app, Some(job), move |workspace, job| repos::add(&workspace.changeable()?, &repo, job)).await
}

#[tauri::command]
pub async fn add_patches(app: AppHandle, job: u64, patches: NewPatches) -> Reply<Outcome> {
    run(app, Some(job), move |workspace, job| control::add_patches(&workspace.changeable()?, &patches, job)).await
}

#[tauri::command]
pub async fn adopt(app: AppHandle, finding_id: String, signature: Signature) -> Reply<Outcome> {
    run(app, None, move |workspace, _| control::adopt(&workspace.changeable()?, &finding_id, &signature)).await
}

#[tauri::command]
pub async fn attach(
    app: AppHandle,
    job: u64,
    repo: String,
    location: String,
    snapshot: Option<String>,
) -> Reply<Outcome> {
    run(app, Some(job), move |workspace, job| {
        repos::attach(&workspace.changeable()?, &repo, &location, snapshot.as_deref(), job)
    })
    .await
}

#[tauri::command]
pub async fn overrule(
    app: AppHandle,
    finding_id: String,
    bug_id: String,
    is_match: bool,
    signature: Signature,
) -> Reply<Outcome> {
    run(app, None, move |workspace, _| {
        review::overrule(&workspace.changeable()?, &finding_id, &bug_id, is_match, &signature)
    })
    .await
}

#[tauri::command]
pub async fn exclude(app: AppHandle, bug_id: String, excluded: bool, signature: Signature) -> Reply<Outcome> {
    run(app, None, move |workspace, _| review::exclude(&workspace.changeable()?, &[bug_id], excluded, &signature)).await
}

#[tauri::command]
pub async fn requests(app: AppHandle, query: RequestQuery, offset: u32, limit: u32) -> Reply<RequestPage> {
    run(app, None, move |workspace, _| ledger::requests(workspace.session()?.path(), &query, offset, limit)).await
}

#[tauri::command]
pub async fn transcript(app: AppHandle, request_id: String) -> Reply<Transcript> {
    run(app, None, move |workspace, _| ledger::transcript(workspace.session()?.path(), &request_id)).await
}

#[tauri::command]
pub async fn rejects(app: AppHandle, run_id: String) -> Reply<Vec<Row>> {
    run(app, None, move |workspace, _| status::rejects(workspace.session()?.path(), &run_id)).await
}

#[tauri::command]
pub async fn settings(app: AppHandle) -> Reply<(Settings, PathBuf)> {
    run(app, None, |_, _| Ok((Settings::load(None)?, Settings::usual_path()))).await
}

#[tauri::command]
pub async fn save_settings(app: AppHandle, settings: Settings) -> Reply<()> {
    run(app, None, move |_, _| settings.save(&Settings::usual_path())).await
}

#[tauri::command]
pub async fn store_key(app: AppHandle, entry: String, key: String) -> Reply<()> {
    run(app, None, move |_, _| Ok(agents::store_key(&entry, &key)?)).await
}

#[tauri::command]
pub async fn write_prompts(app: AppHandle, folder: PathBuf) -> Reply<Vec<PathBuf>> {
    run(app, None, move |_, _| prompts::write_out(&folder, false)).await
}
