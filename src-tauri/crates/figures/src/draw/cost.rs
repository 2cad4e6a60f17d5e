use probe_model::Selection;
use probe_model::display::{money, share};
use probe_model::results::{RunScore, Score};

use super::{PAPER, as_f64, effort_legend, leaders, paper_marker, point_name, score_of, score_tip, share_line};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Plot, Spot, Unit, draw_plots};
use crate::style::{Marker, Shape, Stroke};

/// F1 against cost. `None`, with nothing drawn, where no configuration that covers the view has a cost.
pub fn cost(
    canvas: &mut Canvas,
    scores: &[Score],
    runs: &[RunScore],
    in_view: usize,
    paper: &[Score],
) -> Option<String> {
    let place = |score: &Score| score.cost_usd.filter(|&usd| usd > 0.0).zip(score.f1);
    // A run on fewer repositories costs less for that reason alone.
    let (priced, left_out): (Vec<&Score>, Vec<&Score>) =
        scores.iter().partition(|score| place(score).is_some() && score.repos.is_none_or(|repos| repos >= in_view));
    let (best, names) = leaders(&priced, |score| score.f1, |score| &score.config)?;
    let mut plot = Plot::new(
        Axis::new("Cost of one run (log scale)", Unit::Dollars).logarithmic(),
        Axis::new("F1 (%)", Unit::Percent),
    );

    for score in paper {
        let tip = score_tip(score, None).line(PAPER.to_owned());
        place(score).into_iter().for_each(|at| plot.spot(Spot::new(at, paper_marker(canvas), tip.clone())));
    }
    let is_rerun = |run: &&RunScore| priced.iter().any(|score| score.config == run.config && score.runs > Some(1));
    let reruns: Vec<(&RunScore, (f64, f64))> =
        runs.iter().filter(is_rerun).filter_map(|run| Some((run, run.cost_usd.zip(run.f1)?))).collect();
    for &(run, at) in &reruns {
        let marker = canvas.marker_of(&run.config);
        plot.spot(Spot::new(at, marker.coloured(canvas.palette.faint(marker.colour)).sized(1.8), run_tip(run)));
    }

    // One model's efforts under one harness form a sweep, which is joined and named once.
    let sweep_of = |score: &Score| {
        canvas.cast.role(&score.config).and_then(|role| Some(((&role.model, &role.harness), role.effort_rank()?)))
    };
    for score in &priced {
        let mut sweep: Vec<_> = priced
            .iter()
            .filter(|other| sweep_of(other).zip(sweep_of(score)).is_some_and(|(a, b)| a.0 == b.0))
            .collect();
        sweep.sort_by_key(|other| sweep_of(other).map(|(_, rank)| rank));
        let (marker, leads) =
            (canvas.marker_of(&score.config), sweep.last().is_none_or(|top| sweep_of(top) == sweep_of(score)));
        if leads && sweep.len() > 1 {
            plot.line(sweep.iter().filter_map(|other| place(other)), Stroke::new(marker.colour, 0.9));
        }
        let name = leads.then(|| point_name(canvas, &score.config, priced.iter().map(|score| &score.config)));
        plot.spot(
            Spot::new(place(score)?, marker.sized(2.8), score_tip(score, Some(score_of(&score.config)))).named(name),
        );
    }

    let mut legend = effort_legend(canvas, priced.iter().map(|score| &score.config));
    let rerun = Marker::new(Shape::Circle, canvas.palette.faint(canvas.palette.muted)).sized(1.8);
    legend.extend((!reruns.is_empty()).then(|| (Key::Marker(rerun), "single reruns".to_owned())));
    legend.extend((!paper.is_empty()).then(|| (Key::Marker(paper_marker(canvas)), PAPER.to_owned())));
    canvas.gap();
    draw_plots(canvas, &[plot], legend);
    if !left_out.is_empty() {
        let names = probe_model::display::listed(left_out.iter().map(|score| &score.config));
        canvas.note(&format!("Not shown, as free, of unknown cost or on only some repositories: {names}."));
    }
    let price = best
        .cost_usd
        .filter(|_| names == best.config)
        .map(|usd| format!(" and {} a run", money(usd)))
        .unwrap_or_default();
    Some(format!("Among those shown, F1 is highest for {names}, at {}{price}.", share(best.f1)))
}

pub(super) fn run_tip(run: &RunScore) -> Tip {
    Tip::new(&run.run_id, Selection::Run { run_id: run.run_id.clone() })
        .line(share_line("Recall", run.recall, as_f64(run.found), as_f64(run.bugs), "bugs"))
        .line(share_line("Precision", run.precision, None, as_f64(run.findings), "findings"))
        .line(format!("F1 {}", share(run.f1)))
        .line(run.cost_usd.map(|usd| format!("Cost {}", money(usd))))
}
