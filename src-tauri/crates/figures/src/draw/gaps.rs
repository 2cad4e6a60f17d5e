//! The human share of each kind of bug against the agents' mean and range.

use probe_model::display::{counted, fixed, or_dash, points, share};
use probe_model::results::Gap;
use probe_model::{Dimension, Selection};

use super::{PAPER, as_f64, best_by, percent_text, share_line};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Row, RowChart, Unit};
use crate::style::{Marker, Shape, Stroke};

/// With `extremes`, only that many of the most over-reported kinds and of the most under-reported are drawn.
pub fn gaps(canvas: &mut Canvas, dimension: Dimension, all: &[Gap], extremes: Option<usize>, paper: &[Gap]) -> String {
    let palette = canvas.palette;
    let (human, agent) =
        (Marker::new(Shape::Diamond, palette.ink).sized(2.2), Marker::new(Shape::Circle, palette.series(0)).sized(2.3));
    let (paper_human, paper_agent) =
        (human.coloured(palette.muted).hollow(), agent.coloured(palette.series(1)).hollow());
    let has_agents = all.iter().any(|row| row.agent_share.is_some());
    let (bugs, is_wide) = (all.iter().filter_map(|row| row.human).sum::<usize>(), !canvas.is_narrow());
    let published = |row: &Gap| paper.iter().find(|other| other.category == row.category);

    let chart_row = |row: &Gap| {
        let runs = row.runs.map(|runs| format!(", the mean of {}", counted(runs, "run"))).unwrap_or_default();
        let tip = Tip::new(&row.category, Selection::Label { dimension, label: row.category.clone() })
            .line(share_line("Human", row.human_share, as_f64(row.human), Some(bugs as f64), "bugs"))
            .line(
                row.agents.map(|findings| {
                    format!("Agents {}: {} findings{runs}", share(row.agent_share), fixed(findings, 0))
                }),
            )
            .line(
                row.agent_share
                    .filter(|_| row.agents.is_none())
                    .map(|value| format!("Agents {}{runs}", share(Some(value)))),
            )
            .line(row.agent_min.map(|_| format!("Single runs: {} to {}", share(row.agent_min), share(row.agent_max))))
            .line(row.gap.map(|gap| {
                format!("Gap {} points, ratio {}", points(gap), or_dash(row.ratio, |ratio| fixed(ratio, 2)))
            }))
            .line(published(row).map(|other| {
                format!("{PAPER}: human {}, agents {}", share(other.human_share), share(other.agent_share))
            }));
        let shares = Cell::default()
            .bar(0.0, row.human_share.filter(|_| !has_agents), palette.faint(palette.muted))
            .range(row.agent_min, row.agent_max, palette.faint(agent.colour))
            .dot(published(row).and_then(|other| other.human_share), paper_human)
            .dot(published(row).and_then(|other| other.agent_share), paper_agent)
            .dot(row.agent_share, agent)
            .dot(row.human_share, human);
        let mut cells = vec![shares];
        cells.extend((is_wide || !has_agents).then(|| Cell::text(percent_text(row.human_share))));
        cells.extend((is_wide && has_agents).then(|| Cell::text(percent_text(row.agent_share))));
        let colour = if row.gap > Some(0.0) { agent.colour } else { palette.muted };
        cells.extend(has_agents.then(|| Cell::text(or_dash(row.gap, points)).bar(0.0, row.gap, colour)));
        Row::new(&row.category, cells, tip)
    };

    let rows = match extremes.filter(|&count| has_agents && all.len() > 2 * count) {
        None => all.iter().map(chart_row).collect(),
        Some(count) => {
            // A published table keeps its printed order, which need not be by gap.
            let mut ranked: Vec<&Gap> = all.iter().collect();
            ranked.sort_by(|a, b| b.gap.unwrap_or(0.0).total_cmp(&a.gap.unwrap_or(0.0)));
            let over = ranked.iter().copied().take(count).filter(|row| row.gap > Some(0.0)).map(chart_row);
            let under = ranked
                .iter()
                .copied()
                .rev()
                .take(count)
                .filter(|row| row.gap.is_some_and(|gap| gap < 0.0))
                .map(chart_row);
            [Row::heading("Agents report more")]
                .into_iter()
                .chain(over)
                .chain([Row::heading("Agents report fewer")])
                .chain(under)
                .collect()
        }
    };
    let mut panels = vec![Panel::plot(Axis::new("Share (%)", Unit::Percent).with_zero()).weighted(3.0)];
    panels.extend((is_wide || !has_agents).then(|| Panel::column("Human")));
    panels.extend((is_wide && has_agents).then(|| Panel::column("Agents")));
    panels.extend(has_agents.then(|| {
        if is_wide {
            Panel::plot(Axis::new("Gap (points)", Unit::Percent)).ruled_at(0.0)
        } else {
            Panel::column("Gap (pp)")
        }
    }));
    RowChart { panels, rows }.draw(canvas);

    let mut legend = vec![(Key::Marker(human), format!("Human (n = {})", fixed(bugs as f64, 0)))];
    let runs = all
        .iter()
        .find_map(|row| row.runs)
        .map(|runs| format!(", mean of {}", counted(runs, "run")))
        .unwrap_or_default();
    legend.extend(has_agents.then(|| (Key::Marker(agent), format!("Agents{runs}"))));
    legend.extend(
        all.iter()
            .any(|row| row.agent_min < row.agent_max)
            .then(|| (Key::Line(Stroke::new(palette.faint(agent.colour), 1.1)), "Range of runs".to_owned())),
    );
    if all.iter().any(|row| published(row).is_some()) {
        legend.extend([
            (Key::Marker(paper_human), format!("{PAPER}: human")),
            (Key::Marker(paper_agent), format!("{PAPER}: agents")),
        ]);
    }
    canvas.legend(&legend);

    let against =
        |row: &Gap| format!("“{}” ({} against {})", row.category, share(row.agent_share), share(row.human_share));
    match (
        best_by(all, |row| row.gap.filter(|&gap| gap > 0.0)),
        best_by(all, |row| row.gap.map(|gap| -gap)),
        best_by(all, |row| row.human_share),
    ) {
        (Some(over), Some(under), _) => {
            format!("Agents most over-report {} and most under-report {}.", against(over), against(under))
        }
        (None, Some(_), _) => "Agents and maintainers have the same shares.".to_owned(),
        (_, _, Some(top)) => {
            format!("The most common among the reference bugs is “{}”, at {}.", top.category, share(top.human_share))
        }
        _ => "No reference bug in view is classified, so only the findings are shown.".to_owned(),
    }
}
