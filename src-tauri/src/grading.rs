//! The window's commands for blind grading. The ids behind the cards stay on this side.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use probe_api::grading::{Grade, Grading, GradingResults, Sample, Sheet};
use probe_api::workspace::Workspace;
use tauri::{AppHandle, Manager};

use crate::jobs::{Reply, run};

#[derive(Default)]
pub struct OpenGrading(Mutex<Option<Grading>>);

async fn with_grading<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&Workspace, &mut Option<Grading>) -> Result<T> + Send + 'static,
) -> Reply<T> {
    run(app.clone(), None, move |workspace, _| {
        let open = app.state::<OpenGrading>();
        work(workspace, &mut open.0.lock().unwrap_or_else(PoisonError::into_inner))
    })
    .await
}

fn current(open: &mut Option<Grading>) -> Result<&mut Grading> {
    open.as_mut().context("no sample is being graded")
}

#[tauri::command]
pub async fn open_grading(app: AppHandle, file: PathBuf, sample: Option<Sample>) -> Reply<Sheet> {
    with_grading(app, move |workspace, open| {
        Ok(open.insert(Grading::open(&*workspace.session()?, &file, sample)?).sheet().clone())
    })
    .await
}

#[tauri::command]
pub async fn grade(app: AppHandle, key: String, grade: Grade) -> Reply<()> {
    with_grading(app, move |_, open| current(open)?.grade(&key, grade)).await
}

#[tauri::command]
pub async fn grading_results(app: AppHandle) -> Reply<GradingResults> {
    with_grading(app, |workspace, open| current(open)?.results(&*workspace.session()?)).await
}

#[tauri::command]
pub async fn add_grades(app: AppHandle) -> Reply<String> {
    with_grading(app, |workspace, open| current(open)?.add_to(&workspace.changeable()?)).await
}
