//! The heatmap as a table to typeset: a row for each repository, and a column for each configuration.

use probe_model::Printed;
use probe_model::display::{count, one_line, or_dash, percent};
use probe_model::results::{ALL, RepoScore, RowMean};

use crate::Cast;
use crate::draw::Metric;

pub fn by_repo_matrix(
    metric: Metric,
    cells: &[RepoScore],
    pooled: &[RepoScore],
    means: &[RowMean],
    cast: &Cast,
) -> Printed {
    let configs = cast.in_order(cells.iter().map(|cell| cell.config.as_str()));
    let corner = format!("{} (%)", metric.name());
    let headings = [corner.as_str(), "Bugs"].into_iter().chain(configs.iter().copied()).chain(["Mean"]);
    let headings: Vec<String> = headings.map(one_line).collect();
    let mut table = Printed {
        name: "by-repo".to_owned(),
        title: format!("{} by repository", metric.name()),
        numeric: (0..headings.len()).map(|column| column > 0).collect(),
        headings,
        ..Printed::default()
    };
    for (place, row) in means.iter().enumerate() {
        let source = if row.level == "repo" { cells } else { pooled };
        let score = |config: &&str| source.iter().find(|cell| cell.repo == row.name && cell.config == *config);
        let mut values: Vec<Option<f64>> = configs
            .iter()
            .map(|config| score(config).and_then(|cell| metric.pick(cell.recall, cell.precision)))
            .collect();
        table.bold.extend(best_places(&values).map(|column| (place, column + 2)));
        table.bold.extend((row.level != "repo").then_some((place, 0)));
        values.push(metric.pick(row.recall, row.precision));

        let label = if row.level == ALL { "All".to_owned() } else { one_line(&row.name) };
        table.cells.push(
            [label, or_dash(row.bugs, count)]
                .into_iter()
                .chain(values.iter().map(|value| or_dash(*value, percent)))
                .collect(),
        );
        table.numbers.push([None, row.bugs.map(|bugs| bugs as f64)].into_iter().chain(values).collect());
    }
    table
}

/// Where a row's highest value stands. Ties all count, unless the whole row ties.
pub(crate) fn best_places(values: &[Option<f64>]) -> impl Iterator<Item = usize> {
    let bar = values.iter().flatten().copied().fold(0.0, f64::max) - 1e-12;
    let has_loser = values.iter().flatten().any(|&value| value < bar);
    (0..values.len()).filter(move |&place| has_loser && values[place] >= Some(bar))
}
