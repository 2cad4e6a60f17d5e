//! What a view draws from. It remembers the tables that were asked for, which are the figure's data.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use probe_analysis::{Analysis, AnyAnalysis, Computed, Result, Scope, tables};
use probe_model::display::counted;
use probe_model::{ResultRow, Table};

use super::options::OptionSpec;
use crate::Request;

pub(crate) struct Context<'a> {
    pub scope: &'a Scope<'a>,
    request: &'a Request,
    /// The paper's published study, where it is to be overlaid.
    paper: Option<&'a Scope<'a>>,
    used: RefCell<Vec<(&'static dyn AnyAnalysis, bool)>>,
    notes: RefCell<Vec<String>>,
}

impl<'a> Context<'a> {
    pub fn new(scope: &'a Scope<'a>, request: &'a Request, paper: Option<&'a Scope<'a>>) -> Self {
        Self { scope, request, paper, used: RefCell::default(), notes: RefCell::default() }
    }

    pub fn option(&self, spec: &'a OptionSpec) -> &'a str {
        self.request.option(spec)
    }

    pub fn repos_in_view(&self) -> usize {
        self.scope.repo_names().len()
    }

    pub fn rows<R: ResultRow>(&self, analysis: &'static Analysis<R>) -> Result<Arc<Computed<R>>> {
        Ok(self.record(analysis, analysis.get(self.scope)?))
    }

    /// Rows that the figure can do without.
    pub fn optional_rows<R: ResultRow>(&self, analysis: &'static Analysis<R>) -> Result<Arc<Computed<R>>> {
        Ok(self.record(analysis, analysis.get_or_empty(self.scope)?))
    }

    /// As [`Self::optional_rows`], for a table whose notes the view's main one has already given.
    pub fn supporting_rows<R: ResultRow>(&self, analysis: &'static Analysis<R>) -> Result<Arc<Computed<R>>> {
        let said = self.notes.borrow().len();
        let rows = self.optional_rows(analysis);
        self.notes.borrow_mut().truncate(said);
        rows
    }

    /// The paper's rows, or none unless the overlay is on.
    pub fn paper_rows<R: ResultRow>(&self, analysis: &'static Analysis<R>) -> Result<Vec<R>> {
        let Some(paper) = self.paper else { return Ok(Vec::new()) };
        self.remember(analysis, true);
        Ok(analysis.get(paper)?.to_vec())
    }

    pub fn note(&self, note: String) {
        let mut notes = self.notes.borrow_mut();
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().clone()
    }

    /// The tables that the figure was drawn from, each with whether it is the paper's.
    pub fn data(&self) -> Result<Vec<(Table, bool)>> {
        let table = |&(analysis, is_papers): &(&dyn AnyAnalysis, bool)| {
            Ok((analysis.table(self.paper.filter(|_| is_papers).unwrap_or(self.scope), usize::MAX)?.0, is_papers))
        };
        self.used.borrow().iter().map(table).collect()
    }

    /// How the reference set in view differs from the paper's, for a figure that shows both.
    pub fn overlay_caveat(&self) -> Result<Option<String>> {
        let Some(paper) = self.paper else { return Ok(None) };
        let sizes = |scope: &Scope| -> Result<BTreeSet<(String, usize)>> {
            Ok(tables::REPOS
                .get_or_empty(scope)?
                .iter()
                .filter_map(|row| Some((row.repo.to_lowercase(), row.bugs?)))
                .collect())
        };
        let (own, published) = (sizes(self.scope)?, sizes(paper)?);
        let shared = own.iter().filter(|repo| published.iter().any(|other| other.0 == repo.0)).count();
        let size = |repos: &BTreeSet<(String, usize)>| {
            format!(
                "{} in {}",
                counted(repos.iter().map(|repo| repo.1).sum(), "bug"),
                counted(repos.len(), "repository")
            )
        };
        Ok(Some(match own == published {
            true => "The reference set has the paper's repositories and bug counts; the bugs themselves may differ."
                .to_owned(),
            false => format!(
                "The reference sets differ, so the values are not directly comparable: {} here, {} in the paper, {} in both.",
                size(&own),
                size(&published),
                counted(shared, "repository")
            ),
        }))
    }

    fn record<R: ResultRow>(&self, analysis: &'static Analysis<R>, computed: Arc<Computed<R>>) -> Arc<Computed<R>> {
        if !computed.is_empty() {
            self.remember(analysis, false);
        }
        computed.notes.iter().for_each(|note| self.note(note.clone()));
        computed
    }

    fn remember(&self, analysis: &'static dyn AnyAnalysis, is_papers: bool) {
        let mut used = self.used.borrow_mut();
        if !used.iter().any(|known| known.0.name() == analysis.name() && known.1 == is_papers) {
            used.push((analysis, is_papers));
        }
    }
}
