//! The models of repeated discovery against what the runs reported.

use probe_model::Selection;
use probe_model::display::{count, counted, fixed, or_dash, p_value, share};
use probe_model::results::{DiscoveryCount, DiscoveryFit, UnionBound};

use super::{as_f64, best_by, grouped};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Plot, Row, RowChart, Spot, Unit, draw_plots};
use crate::style::{Marker, Shape, Stroke};

type Pick = fn(&DiscoveryCount) -> Option<f64>;

fn models(canvas: &Canvas) -> [(&'static str, Pick, Stroke); 3] {
    let stroke = |index: usize| Stroke::new(canvas.palette.series(index), 1.0);
    [
        ("Binomial", |row| row.binomial, stroke(2).dotted()),
        ("Beta-binomial", |row| row.beta_binomial, stroke(1).dashed()),
        ("Stable-beta", |row| row.stable_beta, stroke(0)),
    ]
}

/// One plot for each configuration, of the observed counts and each model's. Values under `floor` are cut.
fn draw_counts(
    canvas: &mut Canvas,
    counts: &[DiscoveryCount],
    axes: (Axis, Axis),
    floor: f64,
    name: impl Fn(&DiscoveryCount) -> (String, Selection),
) {
    let (models, observed) = (models(canvas), Marker::new(Shape::Circle, canvas.palette.ink).sized(2.1));
    let plot = |(config, own): (&str, Vec<&DiscoveryCount>)| {
        let mut plot = Plot::new(axes.0.clone(), axes.1.clone()).titled(config);
        for (_, pick, stroke) in models {
            plot.line(
                own.iter().filter_map(|row| Some((row.k as f64, pick(row).filter(|&value| value >= floor)?))),
                stroke,
            );
        }
        for row in own {
            let (title, selection) = name(row);
            let tip = Tip::new(title, row.observed.map(|_| selection))
                .line(row.observed.map(|seen| format!("Observed: {}", count(seen))));
            let tip = models.iter().fold(tip, |tip, model| {
                tip.line(format!("{}: {}", model.0, or_dash(model.1(row), |value| fixed(value, 0))))
            });
            let marker =
                if row.observed.is_some() { observed } else { observed.coloured(models[2].2.colour).sized(0.9) };
            as_f64(row.observed)
                .or(row.stable_beta)
                .into_iter()
                .for_each(|value| plot.spot(Spot::new((row.k as f64, value), marker, tip.clone())));
        }
        plot
    };
    let plots: Vec<Plot> = grouped(counts, |row| &row.config).into_iter().map(plot).collect();
    let lines = models.iter().rev().map(|model| (Key::Line(model.2), model.0.to_owned()));
    draw_plots(canvas, &plots, std::iter::once((Key::Marker(observed), "Observed".to_owned())).chain(lines).collect());
}

/// Without a `spectrum`, as in a published study, the misfit of each model is drawn in its place.
pub fn discovery(canvas: &mut Canvas, fits: &[DiscoveryFit], spectrum: &[DiscoveryCount]) -> String {
    let configs = grouped(fits, |fit| &fit.config);
    if spectrum.is_empty() {
        let mut rows = Vec::new();
        for (config, own) in &configs {
            rows.push(Row::heading(format!("{config}, {} distinct findings", or_dash(own[0].distinct, count))));
            rows.extend(own.iter().map(|fit| misfit_row(fit, canvas.marker_of(config))));
        }
        let misfit = Panel::plot(Axis::new("Misfit w (log scale)", Unit::Plain).logarithmic());
        RowChart { panels: vec![misfit, Panel::column("p")], rows }.draw(canvas);
    } else {
        let smallest = spectrum.iter().filter_map(|row| row.observed).filter(|&seen| seen > 0).min().unwrap_or(1);
        let axes = (
            Axis::new("Runs that report the finding", Unit::Count),
            Axis::new("Distinct findings (log scale)", Unit::Count).logarithmic(),
        );
        draw_counts(canvas, spectrum, axes, (smallest as f64 / 30.0).max(0.5), |row| {
            (
                format!("{}: in exactly {}", row.config, counted(row.k, "run")),
                Selection::Spectrum { config: row.config.clone(), k: row.k },
            )
        });
    }
    let winner = |(config, own): (&&str, &Vec<&DiscoveryFit>)| {
        let best = best_by(own.iter().copied(), |fit| fit.w.map(|w| -w))?;
        Some(format!("the {} model for {config} (w = {})", best.fit, or_dash(best.w, |w| fixed(w, 3))))
    };
    format!("The closest fit is {}.", probe_model::display::listed(configs.iter().filter_map(winner)))
}

fn misfit_row(fit: &DiscoveryFit, marker: Marker) -> Row {
    let w = or_dash(fit.w, |w| fixed(w, 3));
    let tip = Tip::new(format!("{}: {}", fit.config, fit.fit), None)
        .line(format!("w = {w}, n = {}", or_dash(fit.distinct, count)))
        .line(fit.chi2.map(|chi2| format!("χ² = {} on {} degrees of freedom", fixed(chi2, 1), or_dash(fit.df, count))));
    Row::new(&fit.fit, vec![Cell::text(w).dot(fit.w, marker), Cell::text(or_dash(fit.p, p_value))], tip)
}

pub fn growth(canvas: &mut Canvas, unions: &[DiscoveryCount], bounds: &[UnionBound]) -> String {
    let axes = (
        Axis::new("Runs", Unit::Count).with_zero(),
        Axis::new("Distinct findings in the union", Unit::Count).with_zero(),
    );
    draw_counts(canvas, unions, axes, 0.0, |row| {
        (
            format!("{}: the union of {}", row.config, counted(row.k, "run")),
            Selection::Ensemble { config: row.config.clone(), runs: row.k, k: 1 },
        )
    });
    let sentence = || {
        let made = best_by(unions, |row| row.observed.map(|_| row.k as f64))?;
        let last = unions.iter().rfind(|row| row.config == made.config)?;
        let [seen, endless, finite] =
            [made.observed? as f64, last.stable_beta?, last.beta_binomial?].map(|findings| fixed(findings, 0));
        Some(format!(
            "{} runs of {} report {seen} distinct findings. From {}, the stable-beta process expects {endless} and the beta-binomial {finite}.",
            made.k, made.config, last.k
        ))
    };
    let bound = best_by(bounds, |row| row.false_share.filter(|&share| share > 0.0)).map(|row| {
        let (bugs, least) = (or_dash(row.max_bugs, count), share(row.false_share));
        format!(
            " If {} holds at most {bugs} bugs, at least {least} of what {} has reported there is false.",
            row.repo, row.config
        )
    });
    sentence().into_iter().chain(bound).collect()
}
