//! What agents believe when they stop.

use probe_model::Selection;
use probe_model::display::{count, counted, fixed, mean_count, or_dash, share};
use probe_model::results::{ALL, Belief, StatedConfidence, Stopping};

use super::control::{caveat, model_of, tree_legend, tree_markers, without_lone_total};
use super::percent_text;
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Row, RowChart, Unit};
use crate::style::{Marker, Shape};

pub fn beliefs(canvas: &mut Canvas, beliefs: &[Belief]) -> String {
    let (stated, bugs) = (tree_markers(canvas), |bugs: Option<f64>| or_dash(bugs, |bugs| fixed(bugs, 1)));
    let known = stated.map(|marker| Marker::new(Shape::Tick, marker.colour).sized(4.2));
    let row = |belief: &Belief| {
        let (label, model) = model_of(&belief.model);
        let side = |tree: &str, stated, known: Option<f64>| {
            format!(
                "{tree} tree: {} stated{}",
                bugs(stated),
                known.map(|_| format!(", {} known", bugs(known))).unwrap_or_default()
            )
        };
        let tip = Tip::new(label, Selection::Believers { model })
            .line(side("Buggy", belief.buggy, belief.true_buggy))
            .line(side("Fixed", belief.fixed, belief.true_fixed))
            .line(format!("Mean of {}", counted(belief.pairs, "pair")));
        let marks = Cell::text(format!("{} / {}", bugs(belief.buggy), bugs(belief.fixed)))
            .dot(belief.true_buggy, known[0])
            .dot(belief.true_fixed, known[1])
            .dot(belief.fixed, stated[1])
            .dot(belief.buggy, stated[0]);
        Row::new(label, vec![marks, Cell::text(count(belief.pairs))], tip).emphasised_if(belief.model == ALL)
    };
    let panels = vec![Panel::plot(Axis::new("Bugs left on stopping", Unit::Count).with_zero()), Panel::column("Pairs")];
    RowChart { panels, rows: without_lone_total(beliefs).iter().map(row).collect() }.draw(canvas);
    let mut legend: Vec<_> =
        tree_legend(canvas).into_iter().map(|(key, tree)| (key, format!("{tree}, stated"))).collect();
    legend.extend(
        beliefs
            .iter()
            .any(|row| row.true_buggy.is_some())
            .then(|| (Key::Marker(known[0]), "Buggy tree, known".to_owned())),
    );
    legend.extend(
        beliefs
            .iter()
            .any(|row| row.true_fixed.is_some())
            .then(|| (Key::Marker(known[1]), "Fixed tree, known".to_owned())),
    );
    canvas.legend(&legend);
    caveat(canvas);

    let Some(all) = beliefs.first() else { return "There is no pair in view.".to_owned() };
    let truth = all
        .true_buggy
        .zip(all.true_fixed)
        .map(|_| format!(" The reference set has {} and {} left.", bugs(all.true_buggy), bugs(all.true_fixed)));
    format!(
        "On stopping, agents put the bugs left at {} on the buggy tree and {} on the fixed one.{}",
        bugs(all.buggy),
        bugs(all.fixed),
        truth.unwrap_or_default()
    )
}

pub fn stopping(canvas: &mut Canvas, confidences: &[StatedConfidence], stops: &[Stopping]) -> String {
    let mut sentences = Vec::new();
    if let Some(all) = confidences.first() {
        confidence(canvas, confidences);
        let stated = all
            .confidence
            .map(|_| "A report's mean stated confidence is")
            .unwrap_or("The stated chance that all reports are genuine is");
        sentences.push(format!(
            "{stated} {}, and precision is {}.",
            share(all.confidence.or(all.p_genuine)),
            share(all.precision)
        ));
    }
    if !stops.is_empty() {
        canvas.gap();
        calls(canvas, stops);
        let (finished, audits) = stops
            .iter()
            .filter(|row| row.model == ALL)
            .fold((0, 0), |sum, row| (sum.0 + row.finished, sum.1 + row.audits));
        sentences.push(format!("{} of {} stopped with calls left.", count(finished), counted(audits, "audit")));
    }
    sentences.join(" ")
}

fn confidence(canvas: &mut Canvas, confidences: &[StatedConfidence]) {
    let palette = canvas.palette;
    type Value = fn(&StatedConfidence) -> Option<f64>;
    let series: [(&str, Marker, Value); 3] = [
        ("Confidence in a report", Marker::new(Shape::Up, palette.series(2)), |row| row.confidence),
        ("Chance that all are genuine", Marker::new(Shape::Square, palette.series(4)).hollow(), |row| row.p_genuine),
        ("Precision", Marker::new(Shape::Diamond, palette.ink), |row| row.precision),
    ];
    let row = |row: &StatedConfidence| {
        let (label, model) = model_of(&row.model);
        let tip = Tip::new(label, Selection::Believers { model })
            .line(format!("{} on the buggy tree", counted(row.reports, "report")));
        let tip = series
            .iter()
            .fold(tip, |tip, (name, _, value)| tip.line(value(row).map(|_| format!("{name}: {}", share(value(row))))));
        let marks = series.iter().fold(Cell::default(), |cell, (_, marker, value)| cell.dot(value(row), *marker));
        Row::new(label, vec![marks, Cell::text(percent_text(row.precision)), Cell::text(count(row.reports))], tip)
            .emphasised_if(row.model == ALL)
    };
    let axis = Axis::new("Stated and measured (%)", Unit::Percent).with_zero().spanning([1.0]);
    let panels = vec![Panel::plot(axis), Panel::column("Precision"), Panel::column("Reports")];
    RowChart { panels, rows: without_lone_total(confidences).iter().map(row).collect() }.draw(canvas);
    let drawn = series.iter().filter(|(.., value)| confidences.iter().any(|row| value(row).is_some()));
    canvas.legend(&drawn.map(|(name, marker, _)| (Key::Marker(*marker), (*name).to_owned())).collect::<Vec<_>>());
    canvas.note("Precision counts only reference bugs, so it is a lower bound on the share of genuine reports.");
}

fn calls(canvas: &mut Canvas, stops: &[Stopping]) {
    let ([on_buggy, on_fixed], limit) =
        (tree_markers(canvas), Marker::new(Shape::Tick, canvas.palette.muted).sized(4.2));
    let models: Vec<&[Stopping]> = stops.chunk_by(|a, b| a.model == b.model).collect();
    let row = |sides: &&[Stopping]| {
        let (label, model) = model_of(&sides[0].model);
        let (mut tip, mut marks) = (Tip::new(label, Selection::Believers { model }), Cell::default());
        for side in sides.iter().rev() {
            let (calls, budget) = (or_dash(side.calls, mean_count), or_dash(side.budget, mean_count));
            tip = tip.line(format!(
                "On {}: {calls} of {budget} calls; {} of {} by choice",
                side.tree, side.finished, side.audits
            ));
            let marker = match side.tree.as_str() {
                "buggy" => on_buggy,
                "fixed" => on_fixed,
                _ => Marker::new(Shape::Circle, canvas.palette.ink),
            };
            marks = marks.dot(side.budget, limit).dot(side.calls, marker);
        }
        let sum = |column: fn(&Stopping) -> usize| Cell::text(count(sides.iter().map(column).sum()));
        Row::new(label, vec![marks, sum(|side| side.finished), sum(|side| side.out_of_budget)], tip)
            .emphasised_if(sides[0].model == ALL)
    };
    let panels = vec![
        Panel::plot(Axis::new("Calls before stopping", Unit::Count).with_zero()),
        Panel::column("By choice"),
        Panel::column("Out\u{a0}of calls"),
    ];
    RowChart { panels, rows: without_lone_total(&models).iter().map(row).collect() }.draw(canvas);
    let mut legend = if stops.iter().any(|side| side.tree != "both") { tree_legend(canvas) } else { Vec::new() };
    legend.extend(stops.iter().any(|side| side.budget.is_some()).then(|| (Key::Marker(limit), "Budget".to_owned())));
    canvas.legend(&legend);
}
