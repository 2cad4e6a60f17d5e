//! What the window keeps between calls and between launches: the open study, and the recent ones.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use probe_figures::venue::{VENUES, Venue};
use probe_model::{Job, Origin};
use probe_pipeline::agents::Provider;
use probe_pipeline::repos::{self, NewRepo};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::session::open_study;
use crate::transfer::{self, EXAMPLES, Example};
use crate::views::{VIEWS, View, ViewInfo};
use crate::{Session, StudyInfo};

const MOST_RECENT: usize = 10;

/// Something that the user pointed at: by dialog, by dropping it, from a list or as an argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Target {
    Path { path: PathBuf },
    Example { name: String },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Opened {
    Study {
        study: Box<StudyInfo>,
    },
    /// A folder of tables, which has to be imported, with a free name for its study.
    Folder {
        folder: PathBuf,
        suggested: PathBuf,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Recent {
    pub path: PathBuf,
    pub title: String,
    pub origin: Origin,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Catalogue {
    pub views: Vec<ViewInfo>,
    pub examples: Vec<Example>,
    pub venues: Vec<Venue>,
    /// The paper's repositories, and the usual providers, to start from.
    pub repo_presets: Vec<NewRepo>,
    pub provider_presets: Vec<Provider>,
    /// What the program was started with.
    pub launch: Option<Target>,
}

impl Catalogue {
    pub fn new(launch: Option<Target>) -> Self {
        Self {
            views: VIEWS.iter().map(View::info).collect(),
            examples: EXAMPLES.to_vec(),
            venues: VENUES.to_vec(),
            repo_presets: repos::presets(),
            provider_presets: Provider::presets(),
            launch,
        }
    }
}

pub struct Workspace {
    session: Mutex<Option<Arc<Session>>>,
    /// The time and the length of its file, when that was last found unchanged.
    seen: Mutex<Option<(SystemTime, u64)>>,
    recent_file: PathBuf,
    examples_folder: PathBuf,
}

impl Workspace {
    pub fn new(config_folder: &Path, cache_folder: &Path) -> Self {
        Self {
            session: Mutex::default(),
            seen: Mutex::default(),
            recent_file: config_folder.join("recent.json"),
            examples_folder: cache_folder.join("examples"),
        }
    }

    pub fn session(&self) -> Result<Arc<Session>> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner).clone().context("no study is open")
    }

    /// The open study's file, unless that is an example's, which the next version of the program would replace.
    pub fn changeable(&self) -> Result<PathBuf> {
        let path = self.session()?.path().to_owned();
        anyhow::ensure!(
            !path.starts_with(&self.examples_folder),
            "a built-in study cannot be changed; save a copy from Export, and open that"
        );
        Ok(path)
    }

    /// Loads the open study again if its records have changed, here or in another process.
    pub fn refresh(&self) -> Result<StudyInfo> {
        let (session, mut seen) = (self.session()?, self.seen.lock().unwrap_or_else(PoisonError::into_inner));
        let stamp = session.path().metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        // A file system may keep its times to no better than two seconds.
        let is_settled = stamp.is_some_and(|(time, _)| time.elapsed().is_ok_and(|age| age > Duration::from_secs(3)));
        if stamp.is_some() && *seen == stamp {
            return Ok(session.info());
        }
        if open_study(session.path())?.stored_seals()?.digest != session.digest {
            let fresh = Arc::new(Session::open(session.path())?);
            let mut open = self.session.lock().unwrap_or_else(PoisonError::into_inner);
            // Another study may have been opened meanwhile.
            open.iter_mut().filter(|open| Arc::ptr_eq(open, &session)).for_each(|open| *open = fresh.clone());
        }
        *seen = stamp.filter(|_| is_settled);
        Ok(self.session()?.info())
    }

    /// On an error, the study that was open stays open.
    pub fn open(&self, target: &Target, job: &Job) -> Result<Opened> {
        let path = match target {
            Target::Example { name } => self.example_file(name, job)?,
            Target::Path { path } => std::path::absolute(path)?,
        };
        if path.is_dir() {
            return Ok(Opened::Folder { suggested: free_name(&path), folder: path });
        }
        let session = Session::open(&path)?;
        if job.is_cancelled() {
            return Err(probe_analysis::Error::Cancelled.into());
        }
        let study = session.info();
        *self.session.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(session));
        if matches!(target, Target::Path { .. }) {
            // A list that cannot be saved is no reason not to show the study.
            let _ = self.remember(Recent { path, title: study.title.clone(), origin: study.origin });
        }
        Ok(Opened::Study { study: Box::new(study) })
    }

    /// The ones that are still there, newest first.
    pub fn recent(&self) -> Vec<Recent> {
        self.stored_recent().into_iter().filter(|study| study.path.is_file()).collect()
    }

    fn stored_recent(&self) -> Vec<Recent> {
        std::fs::read(&self.recent_file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn remember(&self, study: Recent) -> Result<()> {
        let mut recent = self.stored_recent();
        recent.retain(|other| other.path != study.path);
        recent.insert(0, study);
        recent.truncate(MOST_RECENT);
        let file = probe_store::Staged::new(&self.recent_file, true)?;
        std::fs::write(file.path(), serde_json::to_vec_pretty(&recent)?)?;
        Ok(file.commit_unsynced()?)
    }

    /// An example is written once, and again whenever the program is newer than its file.
    fn example_file(&self, name: &str, job: &Job) -> Result<PathBuf> {
        let known = EXAMPLES.iter().find(|example| example.name == name).map_or("unknown", |example| example.name);
        let path = self.examples_folder.join(format!("{known}.probe"));
        let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        // A package's program keeps the time of its build, which can be before the last version wrote this file.
        let installed =
            |program: PathBuf| program.metadata().and_then(|file| file.created()).ok().max(modified(&program));
        let is_fresh = modified(&path) > std::env::current_exe().ok().and_then(installed);
        if !(is_fresh && probe_store::Study::open(&path).is_ok()) {
            transfer::write_example(name, None, &path, true, job)?;
        }
        Ok(path)
    }
}

/// FOLDER.probe beside the folder, or in the home folder where that cannot be written to.
fn free_name(folder: &Path) -> PathBuf {
    let is_writable = |parent: &PathBuf| {
        parent.metadata().is_ok_and(|metadata| !metadata.permissions().readonly())
            && tempfile::tempfile_in(parent).is_ok()
    };
    let parent =
        folder.parent().map(Path::to_owned).filter(is_writable).or_else(std::env::home_dir).unwrap_or_default();
    let stem = folder.file_name().map_or("study".into(), |name| name.to_string_lossy());
    let mut names = (1..).map(|number| {
        parent.join(if number == 1 { format!("{stem}.probe") } else { format!("{stem}-{number}.probe") })
    });
    names.find(|path| !path.exists()).expect("some name is free")
}
