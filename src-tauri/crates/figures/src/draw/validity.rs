//! The panel's verdicts, against precision and against people's grades.

use probe_model::Selection;
use probe_model::display::{count, counted, fixed, or_dash, share};
use probe_model::results::{AgreementScore, Extrapolation, GradeCounts, PanelScore, PanelSplit};

use super::{PAPER, as_f64, effort_legend, paper_marker, point_name, range_text, share_line};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Grid, GridCell, GridRow, Panel, Plot, Row, RowChart, RowKind, Spot, Unit, draw_plots};
use crate::style::{Marker, Shape, Stroke};

fn verdict_lines(tip: Tip, score: &PanelScore) -> Tip {
    let decided = score.confirmed.zip(score.rejected).map(|(confirmed, rejected)| confirmed + rejected);
    tip.line(share_line("Validity", score.validity, as_f64(score.confirmed), as_f64(decided), "decided findings"))
        .line(score.low.map(|_| format!("95% interval: {} to {}", share(score.low), share(score.high))))
        .line(score.abstained.map(|abstained| format!("The panel abstained on {}", count(abstained))))
        .line(score.precision.map(|_| format!("Precision {}", share(score.precision))))
}

pub fn validity(canvas: &mut Canvas, scores: &[PanelScore], splits: &[PanelSplit], paper: &[PanelScore]) -> String {
    let mut plot = Plot::new(
        Axis::new("Precision against the reference set (%)", Unit::Percent),
        Axis::new("Validity by the panel (%)", Unit::Percent),
    );
    let place = |score: &PanelScore| score.precision.zip(score.validity);
    for (score, at) in paper.iter().filter_map(|score| Some((score, place(score)?))) {
        plot.spot(Spot::new(
            at,
            paper_marker(canvas),
            verdict_lines(Tip::new(format!("{}, {PAPER}", score.config), None), score),
        ));
    }
    let configs = || scores.iter().map(|score| &score.config);
    for (score, at) in scores.iter().filter_map(|score| Some((score, place(score)?))) {
        let marker = canvas.marker_of(&score.config);
        plot.line(
            [score.low, score.high].into_iter().flatten().map(|end| (at.0, end)),
            Stroke::new(canvas.palette.faint(marker.colour), 1.1),
        );
        let tip = Tip::new(&score.config, Selection::Validity { config: Some(score.config.clone()), matched: None });
        plot.spot(Spot::new(at, marker, verdict_lines(tip, score)).named(point_name(canvas, &score.config, configs())));
    }
    let mut legend = effort_legend(canvas, configs());
    legend.push((Key::Line(Stroke::new(canvas.palette.faint(canvas.palette.muted), 1.1)), "95% interval".to_owned()));
    legend.extend((!paper.is_empty()).then(|| (Key::Marker(paper_marker(canvas)), PAPER.to_owned())));
    draw_plots(canvas, &[plot], legend);

    let pooled: Vec<&PanelSplit> = splits.iter().filter(|split| split.config.is_none()).collect();
    let row = |split: &&PanelSplit| {
        let PanelSplit { confirmed, rejected, abstained, validity, low, high, .. } = **split;
        let (label, marker) =
            (format!("All {} findings", split.findings), Marker::new(Shape::Circle, canvas.palette.ink));
        let tip = Tip::new(&label, Selection::Validity { config: None, matched: Some(split.findings == "matched") });
        let tip = verdict_lines(
            tip,
            &PanelScore { confirmed, rejected, abstained, validity, low, high, ..PanelScore::default() },
        );
        Row::new(
            label,
            vec![
                Cell::text(or_dash(validity, |share| fixed(100.0 * share, 0)))
                    .range(low, high, canvas.palette.faint(marker.colour))
                    .dot(validity, marker),
            ],
            tip,
        )
    };
    if !pooled.is_empty() {
        let (rows, axis) =
            (pooled.iter().map(row).collect(), Axis::new("Validity (%)", Unit::Percent).with_zero().spanning([1.0]));
        canvas.gap();
        RowChart { panels: vec![Panel::plot(axis)], rows }.draw(canvas);
    }

    let parts = pooled.iter().filter(|split| split.validity.is_some()).map(|split| {
        format!("{}% of the {} findings", fixed(100.0 * split.validity.unwrap_or(0.0), 0), split.findings)
    });
    let values = || scores.iter().filter_map(|score| score.validity);
    match (probe_model::display::listed(parts), values().reduce(f64::min)) {
        (parts, _) if !parts.is_empty() => format!("Where it decides, the panel confirms {parts}."),
        (_, Some(least)) => format!(
            "Where it decides, the panel confirms {} of the findings.",
            range_text(share(Some(least)), share(values().reduce(f64::max)))
        ),
        _ => "The panel abstained on every finding in view.".to_owned(),
    }
}

pub fn extrapolation(canvas: &mut Canvas, estimates: &[Extrapolation]) -> String {
    let span = |low: Option<f64>, high: Option<f64>| {
        let ends = low.zip(high).map(|(low, high)| [low, high].map(|share| fixed(100.0 * share, 0)));
        or_dash(ends, |[low, high]| if low == high { low } else { format!("{low}–{high}") })
    };
    let (palette, has_validity) = (canvas.palette, estimates.iter().any(|row| row.validity.is_some()));
    let (measured, valid) =
        (Marker::new(Shape::Circle, palette.series(0)).sized(2.2), Marker::new(Shape::Diamond, palette.ink).sized(2.2));
    let row = |row: &Extrapolation| {
        let (extrapolated, unfixed) =
            (span(row.extrapolated_min, row.extrapolated_max), span(row.unfixed_min, row.unfixed_max));
        let selection = if row.validity.is_some() {
            Selection::Validity { config: Some(row.config.clone()), matched: None }
        } else {
            super::score_of(&row.config)
        };
        let tip = Tip::new(&row.config, selection)
            .line(format!("Precision {}, and {extrapolated}% against ten years of fixes", share(row.precision)))
            .line(row.validity.map(|_| {
                format!("Validity {}; {unfixed}% of the valid findings would stay unfixed", share(row.validity))
            }));
        let shares = Cell::default().bar(
            row.extrapolated_min.unwrap_or(0.0),
            row.extrapolated_max,
            palette.faint(measured.colour),
        );
        let shares =
            shares.dot(row.extrapolated_max, Marker::new(Shape::Tick, palette.faint(measured.colour)).sized(3.3));
        let mut cells = vec![shares.dot(row.precision, measured).dot(row.validity, valid), Cell::text(extrapolated)];
        cells.extend(has_validity.then(|| Cell::text(unfixed)));
        Row::new(&row.config, cells, tip)
    };
    let mut panels =
        vec![Panel::plot(Axis::new("Findings (%)", Unit::Percent).with_zero()), Panel::column("In 10 years")];
    panels.extend(has_validity.then(|| Panel::column("Valid, unfixed")));
    RowChart { panels, rows: estimates.iter().map(row).collect() }.draw(canvas);
    let mut legend = vec![
        (Key::Marker(measured), "Fixed in the window".to_owned()),
        (Key::Swatch(palette.faint(measured.colour)), "Fixed within 10 years".to_owned()),
    ];
    legend.extend(has_validity.then(|| (Key::Marker(valid), "Valid".to_owned())));
    canvas.legend(&legend);

    let is_doubtful = estimates.iter().any(|row| row.converged == Some(false));
    let doubt = if is_doubtful { " This rests on a fit of the bug pool that did not converge." } else { "" };
    canvas.note(&format!("Each range spans the three fits of the bug pool, and is capped at 100%.{doubt}"));

    let overall = |low: fn(&Extrapolation) -> Option<f64>, high: fn(&Extrapolation) -> Option<f64>| {
        span(estimates.iter().filter_map(low).reduce(f64::min), estimates.iter().filter_map(high).reduce(f64::max))
    };
    let unfixed = format!(
        ", and {}% of the valid findings would still be unfixed",
        overall(|row| row.unfixed_min, |row| row.unfixed_max)
    );
    let unfixed = if estimates.iter().any(|row| row.unfixed_min.is_some()) { unfixed.as_str() } else { "" };
    match estimates.iter().any(|row| row.extrapolated_min.is_some()) {
        true => format!(
            "Against ten years of fixes, precision would be {}%{unfixed}.{doubt}",
            overall(|row| row.extrapolated_min, |row| row.extrapolated_max)
        ),
        false => "There are no findings in view, so there is no precision to extrapolate.".to_owned(),
    }
}

pub fn agreement(canvas: &mut Canvas, grades: &[GradeCounts], score: &AgreementScore) -> String {
    const PANEL: [&str; 3] = ["confirmed", "rejected", "abstained"];
    let total: usize = grades.iter().map(|row| row.confirmed + row.rejected + row.abstained).sum();
    let row = |grade: &GradeCounts| {
        let counts = [grade.confirmed, grade.rejected, grade.abstained];
        let cell = |(panel, findings): (&str, usize)| {
            let selection = Selection::Agreement { person: grade.person.clone(), panel: panel.to_owned() };
            let tip = Tip::new(format!("Person: {}; panel: {panel}", grade.person), selection).line(format!(
                "{} of {}",
                count(findings),
                counted(total, "finding")
            ));
            GridCell { value: Some(findings as f64), text: count(findings), is_best: false, tip: Some(tip) }
        };
        let cells = PANEL.into_iter().zip(counts).map(cell).collect();
        GridRow {
            label: format!("Person: {}", grade.person),
            side: count(counts.iter().sum()),
            kind: RowKind::Plain,
            cells,
        }
    };
    let (columns, rows) = (PANEL.map(|outcome| format!("Panel: {outcome}")).into(), grades.iter().map(row).collect());
    Grid { columns, ends_in_summary: false, side_title: "n", rows, bar: None }.draw(canvas);
    if score.decided == 0 {
        return "No finding in view was decided by both people and the panel.".to_owned();
    }
    let kappa = score.kappa.map_or("κ is undefined".to_owned(), |kappa| format!("κ = {}", fixed(kappa, 3)));
    canvas.note(&format!(
        "Agreement {} on the {} that both decided; {kappa}.",
        share(score.agreement),
        count(score.decided)
    ));
    format!(
        "People and the panel agree on {} of the {} that both decided ({kappa}).",
        share(score.agreement),
        counted(score.decided, "finding")
    )
}
