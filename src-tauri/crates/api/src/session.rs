use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Context as _, Result};
use probe_analysis::{AnyAnalysis, Dataset, Error, Missing, Scope};
use probe_figures::{Canvas, Cast, Figure, Footnote, Theme};
use probe_model::{Facts, Filter, Job, Origin, Printed, Table};
use probe_store::Study;
use serde::Serialize;
use ts_rs::TS;

use crate::records::ListingCache;
use crate::views::{self, Context, View, options};
use crate::{Request, transfer};

/// One study, open for reading.
pub struct Session {
    pub(crate) path: PathBuf,
    pub(crate) dataset: Dataset,
    pub(crate) digest: String,
    pub(crate) listings: ListingCache,
    study: Mutex<Study>,
    pub(crate) cast: Cast,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct StudyInfo {
    pub path: String,
    pub title: String,
    pub description: Option<String>,
    pub origin: Origin,
    pub credit: Option<String>,
    pub licence: Option<String>,
    pub digest: String,
    pub bugs: usize,
    pub findings: usize,
    pub runs: usize,
    /// Every value that each filter can take.
    pub choices: Filter,
}

/// A view as drawn. It has either a figure and a sentence, or what is missing for them.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Page {
    pub figure: Option<Figure>,
    pub sentence: Option<String>,
    pub missing: Option<Missing>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TableState {
    pub table: Printed,
    pub missing: Option<Missing>,
    pub notes: Vec<String>,
}

/// A table with all that its readers need. It has no rows where something is `missing`.
pub(crate) struct Answer {
    pub request: Request,
    pub table: Table,
    pub missing: Option<Missing>,
    pub notes: Vec<String>,
}

pub(crate) struct Drawn {
    pub view: &'static View,
    pub request: Request,
    pub page: Page,
    /// The tables behind the figure, each with whether it is the paper's. Empty unless asked for.
    pub data: Vec<(Table, bool)>,
}

impl Session {
    pub fn open(path: &Path) -> Result<Self> {
        let study = open_study(path)?;
        let facts = study.facts().with_context(|| cannot_open(path))?;
        Self::from_parts(path, study, facts)
    }

    pub(crate) fn from_parts(path: &Path, study: Study, facts: Facts) -> Result<Self> {
        let digest = study.stored_seals().with_context(|| cannot_open(path))?.digest;
        let (cast, dataset) = (Cast::new(&facts.runs), Dataset::new(facts)?);
        Ok(Self {
            path: path.to_owned(),
            dataset,
            digest,
            listings: ListingCache::default(),
            study: Mutex::new(study),
            cast,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn info(&self) -> StudyInfo {
        let (dataset, facts) = (&self.dataset, &self.dataset.facts);
        let (about, owned) = (facts.about.clone(), |names: Vec<&str>| names.into_iter().map(str::to_owned).collect());
        StudyInfo {
            path: self.path.display().to_string(),
            title: about.title,
            description: about.description,
            origin: about.origin,
            credit: about.credit,
            licence: about.licence,
            digest: self.digest.clone(),
            bugs: facts.bugs.iter().filter(|bug| !bug.excluded).count(),
            findings: facts.findings.len(),
            runs: facts.runs.len(),
            choices: Filter {
                repos: facts.repos.iter().map(|repo| repo.name.clone()).collect(),
                languages: owned(dataset.languages()),
                configs: owned(dataset.configs()),
                severities: owned(dataset.severities()),
            },
        }
    }

    pub fn page(&self, request: &Request, width_inches: f64, theme: Theme, job: &Job) -> Result<Page> {
        Ok(self.draw(request, width_inches, theme, false, job)?.page)
    }

    pub fn table_state(&self, request: &Request, job: &Job) -> Result<TableState> {
        let Answer { table, missing, notes, .. } = self.answer(request, job)?;
        Ok(TableState { table: table.printed(), missing, notes })
    }

    pub(crate) fn study(&self) -> MutexGuard<'_, Study> {
        self.study.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn answer(&self, request: &Request, job: &Job) -> Result<Answer> {
        let (analysis, specs) = views::table(&request.name)?;
        let request = request.resolved(&specs)?;
        let parameters = request.parameters();
        let (table, notes, missing) =
            match analysis.table(&Scope::new(&self.dataset, &request.filter, &parameters, job)?) {
                Ok((table, notes)) => (table, notes, None),
                Err(Error::Missing(missing)) => (empty_table(analysis), Vec::new(), Some(missing)),
                Err(error) => return Err(error.into()),
            };
        Ok(Answer { request, table, missing, notes })
    }

    pub(crate) fn draw(
        &self,
        request: &Request,
        width_inches: f64,
        theme: Theme,
        with_data: bool,
        job: &Job,
    ) -> Result<Drawn> {
        let (view, implied) = views::figure(&request.name)?;
        let mut request = Request::new(view.name, &request.filter, &request.options);
        request.options.extend(implied);
        let request = request.resolved(view.options)?;

        let (parameters, unfiltered) = (request.parameters(), Filter::default());
        let scope = Scope::new(&self.dataset, &request.filter, &parameters, job)?;
        let paper = (request.option(&options::OVERLAY) == "on").then(paper).transpose()?;
        let paper_scope = paper.map(|paper| Scope::new(&paper.dataset, &unfiltered, &parameters, job)).transpose()?;
        let context = Context::new(&scope, &request, paper_scope.as_ref());

        let mut canvas = Canvas::new(width_inches, theme, &self.cast);
        let (page, data) = match (view.draw)(&context, &mut canvas) {
            Ok(sentence) => {
                let caveat = context.overlay_caveat()?.map(|text| Footnote { text, is_warning: false });
                let footnotes: Vec<Footnote> =
                    caveat.into_iter().chain(paper.and_then(Self::origin_note)).chain(self.origin_note()).collect();
                let page = Page {
                    figure: Some(canvas.finish(&footnotes)),
                    sentence: Some(sentence),
                    missing: None,
                    notes: context.notes(),
                };
                (page, if with_data { context.data()? } else { Vec::new() })
            }
            Err(Error::Missing(missing)) => {
                (Page { figure: None, sentence: None, missing: Some(missing), notes: Vec::new() }, Vec::new())
            }
            Err(error) => return Err(error.into()),
        };
        Ok(Drawn { view, request: request.clone(), page, data })
    }

    /// What every figure and table has to say of where its values come from.
    pub(crate) fn origin_note(&self) -> Option<Footnote> {
        let about = &self.dataset.facts.about;
        match about.origin {
            Origin::Measured => None,
            Origin::Simulated => {
                Some(Footnote { text: "Simulated data, not a measurement.".to_owned(), is_warning: true })
            }
            Origin::Published => {
                let source = about.credit.as_ref().unwrap_or(&about.title);
                Some(Footnote {
                    text: format!("Published values from {}.", source.trim_end_matches('.')),
                    is_warning: false,
                })
            }
        }
    }
}

fn empty_table(analysis: &dyn AnyAnalysis) -> Table {
    Table { name: analysis.name(), title: analysis.title(), columns: analysis.columns(), rows: Vec::new() }
}

fn cannot_open(path: &Path) -> String {
    format!("cannot open {}", path.display())
}

pub(crate) fn open_study(path: &Path) -> Result<Study> {
    Study::open(path).with_context(|| cannot_open(path))
}

/// The built-in `paper` study, for overlays. Only its facts are read, so its file need not outlive this.
pub(crate) fn paper() -> Result<&'static Session> {
    static PAPER: OnceLock<Session> = OnceLock::new();
    if let Some(paper) = PAPER.get() {
        return Ok(paper);
    }
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("paper.probe");
    transfer::write_example("paper", None, &path, false, &Job::default())?;
    let session = Session::open(&path)?;
    Ok(PAPER.get_or_init(|| session))
}
