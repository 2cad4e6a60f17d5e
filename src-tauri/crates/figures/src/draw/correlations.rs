use probe_model::Selection;
use probe_model::display::{counted, fixed, share};
use probe_model::results::{Correlation, RowMean, Score};

use super::{as_f64, effort_legend, point_name, score_of, score_tip, short_name};
use crate::canvas::{Canvas, Tip};
use crate::chart::{Axis, Plot, Spot, Unit, draw_plots};
use crate::style::{Marker, Shape};

pub fn correlations(
    canvas: &mut Canvas,
    statistics: &[Correlation],
    means: &[RowMean],
    scores: &[Score],
    in_view: usize,
) -> String {
    let value = |name: &str| {
        statistics
            .iter()
            .find(|row| row.statistic.starts_with(name))
            .and_then(|row| row.value)
            .map(|value| fixed(value, 2))
    };
    let (rho, w, r) = (value("Spearman"), value("Kendall"), value("Pearson"));
    let title = |what: &str, symbol: &str, value: &Option<String>| {
        value.as_ref().map_or(what.to_owned(), |value| format!("{what}: {symbol} = {value}"))
    };

    let axes = (
        Axis::new("Reference bugs (log scale)", Unit::Count).logarithmic(),
        Axis::new("Mean recall (%)", Unit::Percent).with_zero(),
    );
    let mut by_repo = Plot::new(axes.0, axes.1).titled(&title("Repositories", "Spearman's ρ", &rho));
    let repos: Vec<&RowMean> = means.iter().filter(|row| row.level == "repo").collect();
    let names: Vec<&str> = repos.iter().map(|row| row.name.as_str()).collect();
    for (row, at) in repos.iter().filter_map(|row| Some((row, as_f64(row.bugs).zip(row.recall)?))) {
        let tip = Tip::new(&row.name, Selection::Score { config: None, repos: vec![row.name.clone()] }).line(format!(
            "Mean recall {} of {}",
            share(row.recall),
            counted(row.bugs.unwrap_or(0), "bug")
        ));
        let marker = Marker::new(Shape::Circle, canvas.palette.muted).sized(2.0);
        by_repo.spot(Spot::new(at, marker, tip).annotated(short_name(&row.name, &names).to_owned()));
    }

    let axes =
        (Axis::new("Findings of one run", Unit::Count).with_zero(), Axis::new("Recall (%)", Unit::Percent).with_zero());
    let mut by_config = Plot::new(axes.0, axes.1).titled(&title("Configurations", "Pearson's r", &r));
    let complete: Vec<&Score> =
        scores.iter().filter(|score| score.repos.is_none_or(|repos| repos >= in_view)).collect();
    let configs = || complete.iter().map(|score| &score.config);
    let mut named = Vec::new();
    for (score, at) in complete.iter().filter_map(|score| Some((score, score.findings.zip(score.recall)?))) {
        // A model's colour is the same at each of its efforts, so one name serves them all.
        let name = Some(point_name(canvas, &score.config, configs())).filter(|name| !named.contains(name));
        named.extend(name.clone());
        by_config.spot(
            Spot::new(at, canvas.marker_of(&score.config), score_tip(score, Some(score_of(&score.config)))).named(name),
        );
    }
    draw_plots(canvas, &[by_repo, by_config], effort_legend(canvas, configs()));

    let parts = [
        r.map(|r| format!("r = {r} between a configuration's findings and its recall")),
        rho.map(|rho| format!("ρ = {rho} between a repository's bugs and its recall")),
        w.map(|w| format!("W = {w} for how alike the configurations rank the repositories")),
    ];
    format!("The view gives {}.", probe_model::display::listed(parts.into_iter().flatten()))
}
