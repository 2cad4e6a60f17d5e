use std::path::PathBuf;

use probe_api::export::{Exported, FigureStyle, extension};
use probe_api::records::{Detail, ListQuery, Listing, Summary};
use probe_api::verify::{self, TableCheck, Verification};
use probe_api::workspace::{Catalogue, Opened, Recent, Target, Workspace};
use probe_api::{
    ExportFormat, ImageFormat, Page, Redaction, Request, TableFormat, TableState, Theme, UsageError, transfer, venue,
};
use probe_model::{Progress, RecordKind};
use tauri::{AppHandle, State};

use crate::jobs::{Jobs, Reply, run};
use crate::{audit, grading, pipeline};

pub fn handler() -> impl Fn(tauri::ipc::Invoke) -> bool {
    tauri::generate_handler![
        catalogue,
        recent,
        progress,
        cancel,
        open,
        import,
        page,
        preview,
        table,
        table_text,
        listing,
        summaries,
        detail,
        export_figure,
        export_table,
        export_report,
        export_tables,
        save_copy,
        verify_study,
        check_table,
        pipeline::new_study,
        pipeline::refresh,
        pipeline::is_built_in,
        pipeline::pipeline_status,
        pipeline::run_stage,
        pipeline::add_run,
        pipeline::combine,
        pipeline::remove,
        pipeline::rename,
        pipeline::survey_repo,
        pipeline::add_repo,
        pipeline::add_patches,
        pipeline::adopt,
        pipeline::attach,
        pipeline::overrule,
        pipeline::exclude,
        pipeline::requests,
        pipeline::transcript,
        pipeline::rejects,
        pipeline::settings,
        pipeline::save_settings,
        pipeline::store_key,
        pipeline::write_prompts,
        audit::passes,
        audit::pass_prompt,
        audit::documents,
        audit::audits,
        audit::agenda,
        audit::save_agenda,
        audit::run_agenda,
        audit::examine,
        audit::finder_names,
        grading::open_grading,
        grading::grade,
        grading::grading_results,
        grading::add_grades
    ]
}

#[tauri::command]
fn catalogue(catalogue: State<Catalogue>) -> Catalogue {
    catalogue.inner().clone()
}

#[tauri::command(async)]
fn recent(workspace: State<Workspace>) -> Vec<Recent> {
    workspace.recent()
}

#[tauri::command]
fn progress(jobs: State<Jobs>, job: u64) -> Progress {
    jobs.get(job).progress()
}

#[tauri::command]
fn cancel(jobs: State<Jobs>, job: u64) {
    jobs.get(job).cancel();
}

#[tauri::command]
async fn open(app: AppHandle, job: u64, target: Target) -> Reply<Opened> {
    run(app, Some(job), move |workspace, job| workspace.open(&target, job)).await
}

#[tauri::command]
async fn import(app: AppHandle, job: u64, folder: PathBuf, target: PathBuf, overwrite: bool) -> Reply<Vec<String>> {
    run(app, Some(job), move |_, job| transfer::import(&folder, &target, overwrite, job)).await
}

#[tauri::command]
async fn page(app: AppHandle, job: u64, request: Request, inches: f64, theme: Theme) -> Reply<Page> {
    run(app, Some(job), move |workspace, job| workspace.session()?.page(&request, inches, theme, job)).await
}

/// The figure exactly as [`export_figure`] would write it.
#[tauri::command]
async fn preview(app: AppHandle, job: u64, request: Request, width: String) -> Reply<Page> {
    run(app, Some(job), move |workspace, job| {
        workspace.session()?.page(&request, style(&width, false)?.width_inches, Theme::Light, job)
    })
    .await
}

#[tauri::command]
async fn table(app: AppHandle, job: u64, request: Request) -> Reply<TableState> {
    run(app, Some(job), move |workspace, job| workspace.session()?.table_state(&request, job)).await
}

#[tauri::command]
async fn table_text(app: AppHandle, job: u64, request: Request, format: TableFormat) -> Reply<String> {
    run(app, Some(job), move |workspace, job| {
        let table = workspace.session()?.table_text(&request, format, true, job)?;
        table.missing.map_or(Ok(table.text), |missing| anyhow::bail!("{} {}", missing.what, missing.remedy))
    })
    .await
}

#[tauri::command]
async fn listing(app: AppHandle, query: ListQuery) -> Reply<Listing> {
    run(app, None, move |workspace, _| workspace.session()?.listing(&query)).await
}

#[tauri::command]
async fn summaries(app: AppHandle, query: ListQuery, group: usize, offset: usize, limit: usize) -> Reply<Vec<Summary>> {
    run(app, None, move |workspace, _| workspace.session()?.summaries(&query, group, offset, limit)).await
}

#[tauri::command]
async fn detail(app: AppHandle, kind: RecordKind, key: u32, run_ids: Vec<String>) -> Reply<Detail> {
    run(app, None, move |workspace, _| workspace.session()?.detail(kind, key, &run_ids)).await
}

#[tauri::command]
async fn export_figure(
    app: AppHandle,
    job: u64,
    request: Request,
    target: PathBuf,
    width: String,
    with_data: bool,
) -> Reply<Exported> {
    run(app, Some(job), move |workspace, job| {
        workspace.session()?.export_figure(&request, &target, style(&width, with_data)?, job)
    })
    .await
}

#[tauri::command]
async fn export_table(
    app: AppHandle,
    job: u64,
    request: Request,
    target: PathBuf,
    format: TableFormat,
) -> Reply<Exported> {
    let format = TableFormat::from_extension(&extension(&target)).unwrap_or(format);
    run(app, Some(job), move |workspace, job| workspace.session()?.export_table(&request, &target, format, job)).await
}

#[tauri::command]
async fn export_report(app: AppHandle, job: u64, request: Request, folder: PathBuf, width: String) -> Reply<PathBuf> {
    run(app, Some(job), move |workspace, job| {
        workspace.session()?.report(&request, &folder, ImageFormat::Pdf, style(&width, true)?, job)
    })
    .await
}

#[tauri::command]
async fn export_tables(
    app: AppHandle,
    folder: PathBuf,
    format: ExportFormat,
    redaction: Redaction,
) -> Reply<Vec<String>> {
    run(app, None, move |workspace, _| {
        transfer::export(workspace.session()?.path(), &folder, format, &redaction, false)
    })
    .await
}

#[tauri::command]
async fn save_copy(app: AppHandle, target: PathBuf, redaction: Redaction, overwrite: bool) -> Reply<Vec<String>> {
    run(app, None, move |workspace, _| transfer::copy(workspace.session()?.path(), &target, &redaction, overwrite))
        .await
}

/// By its path, so that a study too damaged to open can be verified too.
#[tauri::command]
async fn verify_study(app: AppHandle, path: PathBuf) -> Reply<Verification> {
    run(app, None, move |_, _| Ok(verify::verify(&path)?.0)).await
}

#[tauri::command]
async fn check_table(app: AppHandle, job: u64, path: PathBuf, unstamped: Request) -> Reply<TableCheck> {
    run(app, Some(job), move |workspace, job| workspace.session()?.check_table(&path, &unstamped, job)).await
}

fn style(width: &str, with_data: bool) -> Result<FigureStyle, UsageError> {
    Ok(FigureStyle { width_inches: venue::parse_width(width).map_err(UsageError)?, theme: Theme::Light, with_data })
}
