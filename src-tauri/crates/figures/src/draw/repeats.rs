//! What repeated runs of one configuration show.

use probe_model::Selection;
use probe_model::display::{count, counted, fixed, or_dash, share};
use probe_model::results::{EnsemblePoint, Rediscovered, RerunSpread, RunScore, TypeOverlap};

use super::cost::run_tip;
use super::{PAPER, as_f64, best_by, grouped, paper_marker, percent_text, range_text, score_of, share_line};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Plot, Row, RowChart, Spot, Unit, draw_plots};
use crate::style::{Marker, Shape, Stroke};

/// Beside the curve of all runs, those of the first two and the first five are drawn, unless `every_curve`.
pub fn ensemble(canvas: &mut Canvas, points: &[EnsemblePoint], every_curve: bool) -> String {
    let mut plot = Plot::new(Axis::new("Recall (%)", Unit::Percent), Axis::new("Precision (%)", Unit::Percent));
    let place = |point: &EnsemblePoint| point.recall.zip(point.precision);
    let (configs, mut has_faint) = (grouped(points, |point| &point.config), false);
    let most_runs = |config: &str| configs[config].iter().map(|point| point.runs).max().unwrap_or(0);

    for curve in points.chunk_by(|a, b| a.config == b.config && a.runs == b.runs) {
        let (config, runs) = (&curve[0].config, curve[0].runs);
        let (is_full, marker) = (runs == most_runs(config), canvas.marker_of(config));
        if !(is_full || every_curve || [2, 5].contains(&runs)) {
            continue;
        }
        has_faint |= !is_full;
        let marker = if is_full { marker } else { marker.coloured(canvas.palette.faint(marker.colour)).sized(1.6) };
        plot.line(curve.iter().filter_map(place), Stroke::new(marker.colour, if is_full { 1.1 } else { 0.7 }));
        for (point, at) in curve.iter().filter_map(|point| Some((point, place(point)?))) {
            let selection = Selection::Ensemble { config: config.clone(), runs, k: point.k };
            let tip = Tip::new(format!("{config}: in at least {} of {runs} runs", point.k), selection)
                .line(share_line("Recall", point.recall, as_f64(point.found), as_f64(point.bugs), "bugs"))
                .line(share_line(
                    "Precision",
                    point.precision,
                    as_f64(point.matched),
                    as_f64(point.findings),
                    "distinct findings",
                ));
            plot.spot(match (is_full, point.k) {
                (true, 1) => Spot::new(at, marker, tip).named(format!("{config}, union of {runs}")),
                (true, k) if k == runs => Spot::new(at, marker, tip).annotated(format!("all {runs}")),
                (true, k) => Spot::new(at, marker, tip).annotated(k.to_string()),
                (false, k) => {
                    Spot::new(at, marker, tip).annotated((k == 1 && !every_curve).then(|| format!("{runs} runs")))
                }
            });
        }
    }
    let key = |colour, width, label: &str| (Key::Line(Stroke::new(colour, width)), label.to_owned());
    let mut legend = vec![key(canvas.palette.muted, 1.1, "Seen in at least k of all runs, k as numbered")];
    legend.extend(has_faint.then(|| key(canvas.palette.faint(canvas.palette.muted), 0.7, "First runs only")));
    draw_plots(canvas, &[plot], legend);

    let full = || points.iter().filter(|point| point.runs == most_runs(&point.config));
    let most_bugs = points.iter().filter_map(|point| point.bugs).max();
    if points.iter().any(|point| point.bugs != most_bugs) {
        let bases =
            configs.iter().map(|(config, own)| format!("{} for {config}", counted(own[0].bugs.unwrap_or(0), "bug")));
        canvas.note(&format!("The curves are on different repositories: {}.", probe_model::display::listed(bases)));
    }
    // Only curves on the same bugs can be ranked.
    let comparable = || full().filter(|point| point.bugs == most_bugs);
    match best_by(comparable(), |point| point.recall).zip(best_by(comparable(), |point| point.precision)) {
        Some((union, surest)) => format!(
            "The union of {} runs of {} reaches {} recall; keeping what is seen in at least {} of {} runs of {} reaches {} precision.",
            union.runs,
            union.config,
            share(union.recall),
            surest.k,
            surest.runs,
            surest.config,
            share(surest.precision)
        ),
        None => "There are no bugs or no findings in view, so there is no curve.".to_owned(),
    }
}

pub fn reruns(canvas: &mut Canvas, spreads: &[RerunSpread], runs: &[RunScore], paper: &[RerunSpread]) -> String {
    let mut has_single_runs = false;
    let mut row = |spread: &RerunSpread, is_own: bool| {
        let marker = if is_own { canvas.marker_of(&spread.config) } else { paper_marker(canvas) };
        let faint = canvas.palette.faint(marker.colour);
        // A run that is scored on more repositories than its siblings is not the one that the spread is of.
        let own: Vec<&RunScore> = runs
            .iter()
            .filter(|run| is_own && run.config == spread.config && run.scored == spread.repos && run.recall.is_some())
            .collect();
        has_single_runs |= !own.is_empty();
        let deviation = |sd: Option<f64>| or_dash(sd, |sd| fixed(100.0 * sd, 2));
        let cell = |mean: Option<f64>, sd: Option<f64>, pick: fn(&RunScore) -> Option<f64>| {
            let mut cell = Cell::text(format!("{} ± {}", percent_text(mean), deviation(sd)));
            for run in own.iter().filter(|run| pick(run).is_some()) {
                cell = cell.dot(pick(run), Marker::new(Shape::Tick, faint).sized(3.8)).tip(run_tip(run));
            }
            let [low, high] = [-1.0, 1.0].map(|side| mean.zip(sd).map(|(mean, sd)| (mean + side * sd).clamp(0.0, 1.0)));
            cell.range(low, high, marker.colour).dot(mean, marker)
        };
        let tip = Tip::new(
            format!("{}, {}", spread.config, counted(spread.runs, "run")),
            is_own.then(|| score_of(&spread.config)),
        )
        .line(format!("Recall {}, standard deviation {} points", share(spread.recall), deviation(spread.recall_sd)))
        .line(format!(
            "Precision {}, standard deviation {} points",
            share(spread.precision),
            deviation(spread.precision_sd)
        ))
        .line(format!("Also reported by another run: {}", share(spread.overlap)));
        let cells = vec![
            cell(spread.recall, spread.recall_sd, |run| run.recall),
            cell(spread.precision, spread.precision_sd, |run| run.precision),
            Cell::text(or_dash(spread.overlap, |overlap| fixed(100.0 * overlap, 0))).bar(0.0, spread.overlap, faint),
        ];
        Row { is_muted: !is_own, ..Row::new(format!("{}, {} runs", spread.config, spread.runs), cells, tip) }
    };
    let mut rows: Vec<Row> = spreads.iter().map(|spread| row(spread, true)).collect();
    rows.extend((!paper.is_empty()).then(|| Row::heading(PAPER)));
    rows.extend(paper.iter().map(|spread| row(spread, false)));
    let plot = |title: &str| Panel::plot(Axis::new(title, Unit::Percent)).at_least(54.0);
    let overlap = Panel::plot(Axis::new("Overlap (%)", Unit::Percent).with_zero().spanning([1.0])).weighted(0.4);
    RowChart { panels: vec![plot("Recall (%)"), plot("Precision (%)"), overlap], rows }.draw(canvas);
    let mut legend = vec![(Key::Line(Stroke::new(canvas.palette.muted, 1.1)), "Mean ± standard deviation".to_owned())];
    legend.extend(has_single_runs.then(|| {
        (
            Key::Marker(Marker::new(Shape::Tick, canvas.palette.faint(canvas.palette.muted)).sized(3.5)),
            "One run".to_owned(),
        )
    }));
    canvas.legend(&legend);

    let Some(widest) = spreads.iter().filter_map(|spread| spread.recall_sd).reduce(f64::max) else {
        return "The reruns share no reference bugs in view, so recall has no spread.".to_owned();
    };
    let overlaps = || spreads.iter().filter_map(|spread| spread.overlap);
    let whole = |share: f64| format!("{}%", fixed(100.0 * share, 0));
    let overlap = overlaps().reduce(f64::min).zip(overlaps().reduce(f64::max)).map(|(low, high)| {
        format!(", and {} of a run's findings recur in another", range_text(whole(low), whole(high)))
    });
    format!(
        "Recall varies between reruns by a standard deviation of at most {} points{}.",
        fixed(100.0 * widest, 2),
        overlap.unwrap_or_default()
    )
}

/// One configuration is drawn as its two recalls, and several as their ratios alone.
pub fn overlap(canvas: &mut Canvas, types: &[TypeOverlap]) -> String {
    let (human, configs) =
        (Marker::new(Shape::Diamond, canvas.palette.ink).sized(2.2), grouped(types, |row| &row.config));
    let ratio = |row: &TypeOverlap| or_dash(row.ratio, |ratio| format!("{}×", fixed(ratio, 1)));
    let tip = |row: &TypeOverlap| {
        Tip::new(
            format!("{}: {}", row.config, row.category),
            Selection::Overlap { config: row.config.clone(), category: row.category.clone() },
        )
        .line(share_line("Recall on another run", row.recall_on_runs, None, row.findings, "findings"))
        .line(share_line("Recall on the reference set", row.recall_on_human, None, as_f64(row.bugs), "bugs"))
        .line(format!("Ratio {}", ratio(row)))
    };
    let row = |own: &Vec<&TypeOverlap>| {
        let (first, faint) = (own[0], canvas.palette.faint(canvas.palette.muted));
        let cells =
            if configs.len() == 1 {
                let recalls = Cell::default()
                    .range(first.recall_on_human, first.recall_on_runs, faint)
                    .dot(first.recall_on_human, human);
                vec![recalls.dot(first.recall_on_runs, canvas.marker_of(&first.config)), Cell::text(ratio(first))]
            } else {
                let shown = own.iter().filter(|row| row.ratio > Some(0.0));
                vec![shown.fold(Cell::default(), |cell, row| {
                    cell.dot(row.ratio, canvas.marker_of(&row.config)).tip(tip(row))
                })]
            };
        Row::new(&first.category, cells, tip(first))
    };
    let mut by_type: Vec<Vec<&TypeOverlap>> = grouped(types, |row| &row.category).into_values().collect();
    let highest = |own: &[&TypeOverlap]| own.iter().filter_map(|row| row.ratio).fold(0.0, f64::max);
    by_type.sort_by(|a, b| highest(b).total_cmp(&highest(a)));

    let mut legend: Vec<(Key, String)> =
        configs.keys().map(|config| (Key::Marker(canvas.marker_of(config)), (*config).to_owned())).collect();
    let panels = if configs.len() == 1 {
        legend[0].1 = format!("On another run of {}", legend[0].1);
        legend.push((Key::Marker(human), "On the reference set".to_owned()));
        vec![Panel::plot(Axis::new("Recall of one run (%)", Unit::Percent).with_zero()), Panel::column("Ratio")]
    } else {
        vec![
            Panel::plot(Axis::new("Recall on another run over recall on the reference set", Unit::Plain).logarithmic())
                .ruled_at(1.0),
        ]
    };
    RowChart { panels, rows: by_type.iter().map(row).collect() }.draw(canvas);
    canvas.legend(&legend);

    let sentence = |(config, own): (&&str, &Vec<&TypeOverlap>)| {
        let mut ratios: Vec<f64> = own.iter().filter_map(|row| row.ratio).collect();
        ratios.sort_by(f64::total_cmp);
        let median = (ratios.get(ratios.len() / 2)? + ratios[(ratios.len() - 1) / 2]) / 2.0;
        Some(format!(
            "{} for {config} (least {}, {})",
            fixed(median, 1),
            fixed(ratios[0], 1),
            counted(ratios.len(), "type")
        ))
    };
    match configs.iter().filter_map(sentence).collect::<Vec<_>>() {
        medians if medians.is_empty() => {
            "No run finds a reference bug of these types, so there is no ratio.".to_owned()
        }
        medians => format!(
            "Within a type, the median ratio of recall on another run to recall on the reference set is {}.",
            probe_model::display::listed(medians)
        ),
    }
}

pub fn rediscovery(canvas: &mut Canvas, bins: &[Rediscovered]) -> String {
    let palette = canvas.palette;
    type Pick = fn(&Rediscovered) -> Option<f64>;
    let series: [(&str, Pick, Stroke, Marker); 3] = [
        (
            "By chance within each type",
            |bin| bin.chance,
            Stroke::new(palette.muted, 0.8).dashed(),
            Marker::new(Shape::Circle, palette.muted).sized(1.2),
        ),
        (
            "Held-out run",
            |bin| bin.held_out,
            Stroke::new(palette.series(1), 0.9),
            Marker::new(Shape::Square, palette.series(1)).sized(2.0).hollow(),
        ),
        (
            "Other models",
            |bin| bin.others,
            Stroke::new(palette.ink, 1.1),
            Marker::new(Shape::Circle, palette.ink).sized(2.2),
        ),
    ];
    let configs = grouped(bins, |bin| &bin.config);
    let plot = |(config, own): (&&str, &Vec<&Rediscovered>)| {
        let runs = own[0].of_runs.unwrap_or(0);
        let x = Axis::new(format!("Runs that find the bug, of {runs}"), Unit::Count).spanning([0.0, runs as f64]);
        let mut plot =
            Plot::new(x, Axis::new("Bugs found (%)", Unit::Percent).with_zero().spanning([1.0])).titled(config);
        for (_, pick, stroke, marker) in series {
            plot.line(own.iter().filter_map(|bin| Some((bin.k as f64, pick(bin)?))), stroke);
            for (bin, value) in own.iter().filter_map(|bin| Some((bin, pick(bin)?))) {
                let tip = Tip::new(
                    format!("Found in {} of {runs} runs of {config}", bin.k),
                    Selection::Rediscovery { config: bin.config.clone(), k: bin.k },
                );
                let tip = tip.line(format!("n = {} bugs", or_dash(bin.bugs, count)));
                plot.spot(Spot::new(
                    (bin.k as f64, value),
                    marker,
                    series.iter().rev().fold(tip, |tip, line| tip.line(format!("{}: {}", line.0, share(line.1(bin))))),
                ));
            }
        }
        plot
    };
    let key = |&(name, _, stroke, marker): &(&str, Pick, Stroke, Marker)| {
        (if stroke.dash.is_some() { Key::Line(stroke) } else { Key::Marker(marker) }, name.to_owned())
    };
    draw_plots(canvas, &configs.iter().map(plot).collect::<Vec<_>>(), series.iter().rev().map(key).collect());

    let Some((config, own)) = configs.iter().max_by_key(|(_, own)| own[0].of_runs) else { return String::new() };
    let (first, last) = (own[0], own[own.len() - 1]);
    let (who, pick) =
        if first.others.is_some() { ("Other models find", series[2].1) } else { ("A held-out run finds", series[1].1) };
    let runs = counted(first.of_runs.unwrap_or(0), "run");
    let most = if last.k > first.k {
        format!(", and {} of those found in {}", share(pick(last)), last.k)
    } else {
        String::new()
    };
    format!("{who} {} of the bugs found in {} of {runs} of {config}{most}.", share(pick(first)), first.k)
}
