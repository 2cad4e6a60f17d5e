//! Recall or precision by repository and configuration.

use std::collections::HashMap;

use probe_model::Selection;
use probe_model::display::{DASH, count, counted, or_dash, share};
use probe_model::results::{ALL, RepoScore, RowMean};

use super::{PAPER, as_f64, leaders, mean_of_runs, percent_text, share_line, short_name};
use crate::canvas::{Canvas, Tip};
use crate::chart::{Grid, GridCell, GridRow, RowKind, Unit};
use crate::matrix::best_places;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Recall,
    Precision,
}

impl Metric {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Recall { "Recall" } else { "Precision" }
    }

    pub(crate) fn pick(self, recall: Option<f64>, precision: Option<f64>) -> Option<f64> {
        if self == Self::Recall { recall } else { precision }
    }
}

pub fn by_repo<'m>(
    canvas: &mut Canvas,
    metric: Metric,
    cells: &[RepoScore],
    pooled: &[RepoScore],
    means: &'m [RowMean],
    paper: &[RowMean],
) -> String {
    let configs = canvas.cast.in_order(cells.iter().map(|cell| cell.config.as_str()));
    let repos: Vec<&RowMean> = means.iter().filter(|row| row.level == "repo").collect();
    let names: Vec<&str> = repos.iter().map(|row| row.name.as_str()).collect();
    let members = |row: &RowMean| -> Vec<String> {
        let is_member = |repo: &&&RowMean| {
            if row.level == "repo" { repo.name == row.name } else { row.level == ALL || repo.language == row.language }
        };
        repos.iter().filter(is_member).map(|repo| repo.name.clone()).collect()
    };
    // A pooled row that would only repeat other rows is left out.
    let has_groups = means.iter().any(|row| row.level == "language" && (2..repos.len()).contains(&members(row).len()));
    let is_shown = |row: &&RowMean| row.level == "repo" || if row.level == ALL { repos.len() > 1 } else { has_groups };

    let index = |rows: &'_ [RepoScore]| -> HashMap<(String, String), RepoScore> {
        rows.iter().map(|cell| ((cell.repo.clone(), cell.config.clone()), cell.clone())).collect()
    };
    let (cells, pooled, has_mean) = (index(cells), index(pooled), configs.len() > 1);
    let grid_row = |row: &RowMean| {
        let (source, kind) = if row.level == "repo" { (&cells, RowKind::Plain) } else { (&pooled, RowKind::Summary) };
        let label = if row.level == ALL {
            "All"
        } else if row.level == "repo" {
            short_name(&row.name, &names)
        } else {
            &row.name
        };
        let (title, members) = (if row.level == ALL { "All repositories" } else { &row.name }, members(row));
        let score = |config: &&str| {
            score_cell(metric, title, config, source.get(&(row.name.clone(), (*config).to_owned())), &members)
        };
        let mut cells: Vec<GridCell> = configs.iter().map(score).collect();
        let values: Vec<Option<f64>> = cells.iter().map(|cell| cell.value).collect();
        best_places(&values).for_each(|place| cells[place].is_best = true);

        let published =
            paper.iter().find(|other| other.level == row.level && other.name.eq_ignore_ascii_case(&row.name));
        cells.extend(
            (!paper.is_empty()).then(|| {
                published.map_or_else(no_value, |row| mean_cell(metric, format!("{title}, {PAPER}"), row, None))
            }),
        );
        let everyone = Selection::Score { config: None, repos: members };
        cells.extend(has_mean.then(|| mean_cell(metric, title.to_owned(), row, Some(everyone))));
        GridRow { label: label.to_owned(), side: or_dash(row.bugs, count), kind, cells }
    };

    let mut columns: Vec<String> = configs.iter().map(|config| (*config).to_owned()).collect();
    columns.extend((!paper.is_empty()).then(|| format!("{PAPER} mean")));
    columns.extend(has_mean.then(|| "Mean".to_owned()));
    let rows: Vec<GridRow> = means.iter().filter(is_shown).map(grid_row).collect();
    let has_gaps = rows.iter().flat_map(|row| &row.cells).any(|cell| cell.value.is_none());
    let bar = Some((format!("{} (%)", metric.name()), Unit::Percent));
    Grid { columns, ends_in_summary: has_mean, side_title: "Bugs", rows, bar }.draw(canvas);
    let keys = [(has_mean, "A box marks each row's best."), (has_gaps, "– is not scored, or undefined.")];
    let keys: Vec<&str> = keys.into_iter().filter(|key| key.0).map(|key| key.1).collect();
    if !keys.is_empty() {
        canvas.note(&keys.join(" "));
    }

    let value = |row: &RowMean| metric.pick(row.recall, row.precision);
    let short = |row: &'m RowMean| short_name(&row.name, &names);
    let extremes = leaders(&repos, |row| value(row).map(|value| -value), short).zip(leaders(&repos, value, short));
    let name = metric.name().to_lowercase();
    match extremes {
        Some(((least, low), (most, high))) if low != high => {
            format!("Mean {name} runs from {} on {low} to {} on {high}.", share(value(least)), share(value(most)))
        }
        Some(((only, names), _)) => format!("Mean {name} is {} on {names}.", share(value(only))),
        None => format!("There is no mean {name}: it is undefined for every configuration that covers the view."),
    }
}

fn no_value() -> GridCell {
    GridCell { text: DASH.to_owned(), ..GridCell::default() }
}

fn score_cell(metric: Metric, row: &str, config: &str, score: Option<&RepoScore>, repos: &[String]) -> GridCell {
    let title = format!("{row} × {config}");
    let Some(score) = score else {
        let why =
            if repos.len() > 1 { "Not scored on all of these repositories" } else { "Not audited, or not scored yet" };
        return GridCell { tip: Some(Tip::new(title, None).line(why.to_owned())), ..no_value() };
    };
    let tip = Tip::new(title, Selection::Score { config: Some(config.to_owned()), repos: repos.to_vec() })
        .line(share_line("Recall", score.recall, score.found, as_f64(score.bugs), "bugs"))
        .line(share_line("Precision", score.precision, score.matched, score.findings, "findings"))
        .line(mean_of_runs(score.runs));
    let value = metric.pick(score.recall, score.precision);
    GridCell { value, text: percent_text(value), is_best: false, tip: Some(tip) }
}

fn mean_cell(metric: Metric, title: String, row: &RowMean, selection: Option<Selection>) -> GridCell {
    let value = metric.pick(row.recall, row.precision);
    let tip = Tip::new(title, selection)
        .line(format!(
            "{} {}, the mean of {}",
            metric.name(),
            share(value),
            counted(row.configs.unwrap_or(0), "configuration")
        ))
        .line(row.bugs.map(|bugs| counted(bugs, "reference bug")));
    GridCell { value, text: percent_text(value), is_best: false, tip: Some(tip) }
}
