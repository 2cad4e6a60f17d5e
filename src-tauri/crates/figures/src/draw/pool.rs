//! When the snapshot's bugs get fixed, and how many there will be.

use probe_model::Selection;
use probe_model::display::{count, fixed, or_dash, share};
use probe_model::results::{FixPosition, PoolFit};

use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Plot, Row, RowChart, Unit, draw_plots};
use crate::style::Stroke;

/// Without `positions`, as in a published study, only the totals are drawn.
pub fn bug_pool(canvas: &mut Canvas, fits: &[PoolFit], positions: &[FixPosition], paper: &[PoolFit]) -> String {
    if !positions.is_empty() {
        draw_positions(canvas, positions);
        canvas.gap();
    }
    let mut rows: Vec<Row> =
        fits.iter().map(|fit| total_row(canvas, fit, Some(Selection::BugPool { bin: None }))).collect();
    rows.extend((!paper.is_empty()).then(|| Row::heading(super::PAPER)));
    rows.extend(paper.iter().map(|fit| Row { is_muted: true, ..total_row(canvas, fit, None) }));
    let totals = Panel::plot(Axis::new("Bugs fixed", Unit::Count).with_zero());
    RowChart {
        panels: vec![
            totals,
            Panel::column("5\u{a0}years"),
            Panel::column("10\u{a0}years"),
            Panel::column("Ceiling\u{a0}(%)"),
        ],
        rows,
    }
    .draw(canvas);
    let names = ["In the window", "Within 5 years", "Within 10 years"];
    canvas.legend(
        &shades(canvas)
            .into_iter()
            .zip(names)
            .map(|(colour, name)| (Key::Swatch(colour), name.to_owned()))
            .collect::<Vec<_>>(),
    );
    if fits.iter().any(|fit| fit.converged == Some(false)) {
        canvas.note("† The fit did not converge; these are the totals of its limit.");
    }

    let lowest = fits.iter().filter_map(|fit| fit.ceiling_ten).reduce(f64::min);
    match lowest.zip(fits.iter().filter_map(|fit| fit.ceiling_five).reduce(f64::max)) {
        Some((low, high)) => format!(
            "A finder of exactly the bugs that get fixed within 5 to 10 years would score a precision of {}% to {}%.",
            fixed(100.0 * low, 0),
            fixed(100.0 * high, 0)
        ),
        None => "The windows' lengths in months are unknown, so the fits give no totals by year.".to_owned(),
    }
}

fn shades(canvas: &Canvas) -> [crate::style::Colour; 3] {
    [canvas.palette.ink, canvas.palette.series(0), canvas.palette.faint(canvas.palette.series(0))]
}

fn total_row(canvas: &Canvas, fit: &PoolFit, selection: Option<Selection>) -> Row {
    let bugs = |total: Option<f64>| or_dash(total, |total| fixed(total, 0));
    let percent = |ceiling: Option<f64>| or_dash(ceiling, |ceiling| fixed(100.0 * ceiling, 0));
    let tip = Tip::new(format!("The {} fit to {} bugs", fit.family, or_dash(fit.bugs, count)), selection)
        .line(format!("Within 5 years: {}, a ceiling of {}", bugs(fit.five_years), share(fit.ceiling_five)))
        .line(format!("Within 10 years: {}, a ceiling of {}", bugs(fit.ten_years), share(fit.ceiling_ten)))
        .line(fit.eventual.map(|_| format!("Eventually: {}", bugs(fit.eventual))));
    let [seen, five, ten] = shades(canvas);
    let bars = Cell::default().bar(0.0, fit.ten_years, ten).bar(0.0, fit.five_years, five).bar(
        0.0,
        super::as_f64(fit.bugs),
        seen,
    );
    let ceilings = or_dash(fit.ceiling_ten, |_| format!("{}–{}", percent(fit.ceiling_ten), percent(fit.ceiling_five)));
    let cells = vec![bars, Cell::text(bugs(fit.five_years)), Cell::text(bugs(fit.ten_years)), Cell::text(ceilings)];
    Row::new(format!("{}{}", fit.family, if fit.converged == Some(false) { " †" } else { "" }), cells, tip)
}

fn draw_positions(canvas: &mut Canvas, bins: &[FixPosition]) {
    type Pick = fn(&FixPosition) -> Option<f64>;
    let (palette, stroke) = (canvas.palette, |index: usize| Stroke::new(canvas.palette.series(index), 1.1));
    let families: [(&str, Pick, Stroke); 3] = [
        ("Exponential", |bin| bin.exponential, stroke(2).dotted()),
        ("Weibull", |bin| bin.weibull, stroke(1).dashed()),
        ("Lognormal", |bin| bin.lognormal, stroke(0)),
    ];
    let x = Axis::new("Position among the repository's bug-fixing commits", Unit::Plain).with_zero();
    let mut plot = Plot::new(x, Axis::new("Density of fixes", Unit::Plain).with_zero());
    let [early, late] = [0.55, 0.76].map(|share| crate::style::blend(palette.muted, palette.paper, share));
    for (bin, (from, to)) in bins.iter().filter_map(|bin| Some((bin, bin.from.zip(bin.to)?))) {
        let density = |value: Option<f64>| or_dash(value, |value| fixed(value, 2));
        let tip = Tip::new(
            format!("Positions {} to {}", fixed(from, 2), fixed(to, 2)),
            Selection::BugPool { bin: Some(bin.bin) },
        )
        .line(format!("Density {}: {} bugs", density(bin.density), or_dash(bin.bugs, count)));
        let tip =
            families.iter().fold(tip, |tip, family| tip.line(format!("{}: {}", family.0, density(family.1(bin)))));
        plot.bar((from, to), bin.density.unwrap_or(0.0), if from < 0.5 { early } else { late }, tip);
    }
    for (_, pick, stroke) in families {
        plot.line(bins.iter().filter_map(|bin| Some(((bin.from? + bin.to?) / 2.0, pick(bin)?))), stroke);
    }
    let mut legend = vec![(Key::Swatch(early), "Fitted half".to_owned()), (Key::Swatch(late), "Held out".to_owned())];
    legend.extend(families.map(|family| (Key::Line(family.2), family.0.to_owned())));
    draw_plots(canvas, &[plot], legend);
}
