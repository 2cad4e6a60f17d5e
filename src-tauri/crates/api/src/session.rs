use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Context as _, Result};
use probe_analysis::{AnyAnalysis, Dataset, Error, Missing, Scope};
use probe_figures::{Canvas, Cast, Figure, Footnote, Theme};
use probe_model::display::{count, listed};
use probe_model::facts::Mining;
use probe_model::{Facts, Filter, Job, Origin, Parameters, Printed, Table};
use probe_store::Study;
use serde::Serialize;
use ts_rs::TS;

use crate::records::ListingCache;
use crate::views::{self, Context, View, options};
use crate::{Request, transfer};

/// The most rows of a table that the window and the report's page show.
pub(crate) const MOST_SHOWN: usize = 5_000;

/// One study, open for reading.
pub struct Session {
    pub(crate) path: PathBuf,
    pub(crate) dataset: Dataset,
    pub(crate) digest: String,
    /// The digest that the file stated when it was opened. Only in an altered study is it another.
    sealed_as: String,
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
    /// Whether rules alone made the reference set of some repository.
    pub heuristic: bool,
    /// The repositories that are not mined yet. Their bugs are unknown, and not among `bugs`.
    pub unmined: Vec<String>,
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
    /// The rows that `table` stops short of.
    pub left_out: usize,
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
        let read = study.at_one_moment(|| -> Result<_> { Ok((study.facts()?, study.stored_seals()?.digest)) });
        let (facts, digest) = read.with_context(|| cannot_open(path))?;
        Self::from_parts(path, study, facts, digest)
    }

    pub(crate) fn from_parts(path: &Path, study: Study, facts: Facts, digest: String) -> Result<Self> {
        let (cast, dataset) = (Cast::new(&facts.runs), Dataset::new(facts)?);
        Ok(Self {
            path: path.to_owned(),
            dataset,
            sealed_as: digest.clone(),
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
            heuristic: facts.repos.iter().any(|repo| repo.mining == Mining::Rules),
            unmined: facts
                .repos
                .iter()
                .filter(|repo| repo.mining == Mining::Due)
                .map(|repo| repo.name.clone())
                .collect(),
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
        let Answer { table, missing, notes, .. } = self.first_rows(request, MOST_SHOWN, job)?;
        Ok(TableState { table: table.printed(), missing, notes })
    }

    /// The facts name records by their keys, which mean other records once a stage has changed the study.
    pub(crate) fn study(&self) -> Result<MutexGuard<'_, Study>> {
        let study = self.study.lock().unwrap_or_else(PoisonError::into_inner);
        anyhow::ensure!(study.stored_seals()?.digest == self.sealed_as, "the study has changed since it was opened");
        Ok(study)
    }

    pub(crate) fn answer(&self, request: &Request, job: &Job) -> Result<Answer> {
        self.first_rows(request, usize::MAX, job)
    }

    pub(crate) fn first_rows(&self, request: &Request, most: usize, job: &Job) -> Result<Answer> {
        let (analysis, specs) = views::table(&request.name)?;
        let request = request.resolved(&specs)?;
        let parameters = request.parameters();
        let scope = Scope::new(&self.dataset, &request.filter, &parameters, job)?;
        let ((table, mut notes, rows), missing) = match analysis.table(&scope, most) {
            Ok(table) => (table, None),
            Err(Error::Missing(missing)) => ((empty_table(analysis), Vec::new(), 0), Some(missing)),
            Err(error) => return Err(error.into()),
        };
        notes.extend(heuristic_note(&scope).filter(|_| missing.is_none()).map(|note| note.text));
        if rows > most {
            let (most, rows) = (count(most), count(rows));
            notes.push(format!(
                "Only the first {most} of {rows} rows are shown here. An export, or probe table, has all."
            ));
        }
        Ok(Answer { request, left_out: rows - table.rows.len(), table, missing, notes })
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
                let own = self.footnotes(view.name, &request.filter)?;
                let footnotes: Vec<Footnote> =
                    caveat.into_iter().chain(paper.and_then(|paper| paper.origin_note(view.name))).chain(own).collect();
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
    pub(crate) fn footnotes(&self, name: &str, filter: &Filter) -> Result<Vec<Footnote>> {
        Ok(self.origin_note(name).into_iter().chain(self.heuristic_note(filter)?).collect())
    }

    pub(crate) fn heuristic_note(&self, filter: &Filter) -> Result<Option<Footnote>> {
        Ok(heuristic_note(&Scope::new(&self.dataset, filter, &Parameters::default(), &Job::default())?))
    }

    /// A published study can credit the figure or table `name` to another source than the rest.
    pub(crate) fn origin_note(&self, name: &str) -> Option<Footnote> {
        let about = &self.dataset.facts.about;
        match about.origin {
            Origin::Measured => None,
            Origin::Simulated => {
                Some(Footnote { text: "Simulated data, not a measurement.".to_owned(), is_warning: true })
            }
            Origin::Published => {
                let own = about.extra.get("credits").and_then(|credits| credits.get(name)?.as_str());
                let source = own.or(about.credit.as_deref()).unwrap_or(&about.title);
                Some(Footnote {
                    text: format!("Published values from {}.", source.trim_end_matches('.')),
                    is_warning: false,
                })
            }
        }
    }
}

fn heuristic_note(scope: &Scope) -> Option<Footnote> {
    let repos = Some(listed(scope.repos_by_mining(Mining::Rules))).filter(|repos| !repos.is_empty())?;
    let text = format!("Heuristic reference set: rules alone, with no model to check them, chose the bugs of {repos}.");
    Some(Footnote { text, is_warning: true })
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
