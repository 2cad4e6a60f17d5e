//! Every view, declared once. The window, the command line and the report all list these.

mod context;
mod control;
mod declarations;
pub mod options;

pub(crate) use context::Context;
pub use declarations::VIEWS;
use options::OptionSpec;
use probe_analysis::AnyAnalysis;
use probe_figures::Canvas;
use serde::Serialize;
use ts_rs::TS;

use crate::{Options, UsageError, methods};

pub struct View {
    pub name: &'static str,
    /// Its short name, in a list.
    pub label: &'static str,
    pub title: &'static str,
    pub section: &'static str,
    /// The figures and tables of the PROBE paper, or of the control experiment's note, that it makes.
    pub in_paper: &'static str,
    /// Its section of `docs/methods.md`.
    pub(crate) method: &'static str,
    pub options: &'static [&'static OptionSpec],
    pub(crate) tables: &'static [&'static dyn AnyAnalysis],
    /// Draws the figure and returns its sentence, or says what the study lacks for it.
    pub(crate) draw: fn(&Context, &mut Canvas) -> probe_analysis::Result<String>,
}

/// Further names for figures: each is a view with one option set.
const ALIASES: &[(&str, &str, (&str, &str))] = &[
    ("leaderboard", "overview", ("panel", "leaderboard")),
    ("cost", "overview", ("panel", "cost")),
    ("runs", "overview", ("panel", "cost")),
    ("families", "taxonomy", ("by", "family")),
];

/// The view that draws the figure `name`, with any option that the name implies.
pub(crate) fn figure(name: &str) -> Result<(&'static View, Options), UsageError> {
    let alias = ALIASES.iter().find(|alias| alias.0 == name);
    let implied = alias.iter().map(|(.., (option, value))| ((*option).to_owned(), (*value).to_owned())).collect();
    let view = VIEWS.iter().find(|view| view.name == alias.map_or(name, |alias| alias.1));
    Ok((view.ok_or_else(|| unknown("figure", name, &figure_names()))?, implied))
}

/// The table `name`, with the options that change it.
pub(crate) fn table(name: &str) -> Result<(&'static dyn AnyAnalysis, Vec<&'static OptionSpec>), UsageError> {
    let found = VIEWS.iter().find_map(|view| Some((*view.tables.iter().find(|table| table.name() == name)?, view)));
    let (table, view) = found.ok_or_else(|| unknown("table", name, &table_names()))?;
    Ok((table, view.options.iter().copied().filter(|spec| spec.changes_tables).collect()))
}

/// The options that the figure or the table `name` takes.
pub fn options_of(name: &str, is_figure: bool) -> Result<Vec<&'static OptionSpec>, UsageError> {
    if is_figure { Ok(figure(name)?.0.options.to_vec()) } else { Ok(table(name)?.1) }
}

pub(crate) fn tables() -> impl Iterator<Item = &'static dyn AnyAnalysis> {
    VIEWS.iter().flat_map(|view| view.tables.iter().copied())
}

pub fn table_names() -> Vec<&'static str> {
    tables().map(AnyAnalysis::name).collect()
}

pub fn figure_names() -> Vec<&'static str> {
    VIEWS.iter().map(|view| view.name).chain(ALIASES.iter().map(|alias| alias.0)).collect()
}

fn unknown(kind: &str, name: &str, known: &[&str]) -> UsageError {
    UsageError(format!("there is no {kind} {name:?}; the {kind}s are {}", known.join(", ")))
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ViewInfo {
    pub name: &'static str,
    pub label: &'static str,
    pub title: &'static str,
    pub section: &'static str,
    pub in_paper: &'static str,
    /// Paragraphs, with `code` between backticks.
    pub method: Vec<String>,
    pub options: Vec<OptionSpec>,
    /// Each table's name and title.
    pub tables: Vec<(&'static str, &'static str)>,
}

impl View {
    pub fn info(&self) -> ViewInfo {
        let Self { name, label, title, section, in_paper, .. } = *self;
        let (options, tables) =
            (self.options.iter().map(|spec| **spec), self.tables.iter().map(|table| (table.name(), table.title())));
        ViewInfo {
            name,
            label,
            title,
            section,
            in_paper,
            method: methods::section(self.method),
            options: options.collect(),
            tables: tables.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique_and_every_view_has_its_method() {
        for mut names in [table_names(), figure_names()] {
            let count = names.len();
            names.sort_unstable();
            names.dedup();
            assert_eq!(names.len(), count);
        }
        for view in VIEWS {
            assert!(!view.info().method.is_empty(), "docs/methods.md has no section {:?}", view.method);
        }
    }

    #[test]
    fn the_manual_lists_every_table_with_its_columns() {
        let manual = include_str!("../../../../../docs/tables.md");
        for table in tables() {
            let line = manual
                .lines()
                .rfind(|line| line.starts_with(&format!("| `{}` ", table.name())))
                .unwrap_or(table.name());
            let listed: Vec<&str> = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
            assert!(table.columns().iter().all(|column| listed.contains(&column.name)), "{line}");
        }
    }
}
