//! Jensen-Shannon distances between distributions of bug types.

use probe_model::display::{count, fixed, or_dash};
use probe_model::results::Distance;
use probe_model::{HUMAN, Selection};

use super::grouped;
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Grid, GridCell, GridRow, Panel, Row, RowChart, RowKind, Unit};
use crate::style::{Marker, Shape};

fn name(side: &str) -> &str {
    if side == HUMAN { "Human" } else { side }
}

fn tip(row: &Distance) -> Tip {
    Tip::new(
        format!("{} and {}", name(&row.a), name(&row.b)),
        Selection::Distributions { a: row.a.clone(), b: row.b.clone() },
    )
    .line(format!("Distance {}", or_dash(row.distance, |distance| fixed(distance, 3))))
    .line(format!("n = {} and {}", or_dash(row.n_a, count), or_dash(row.n_b, count)))
}

fn sentence(distances: &[Distance]) -> String {
    let span = |to_human: bool| {
        let values = || {
            distances.iter().filter(|row| row.a != HUMAN && (row.b == HUMAN) == to_human).filter_map(|row| row.distance)
        };
        let [low, high] = [values().reduce(f64::min)?, values().reduce(f64::max)?].map(|distance| fixed(distance, 2));
        Some(super::range_text(low, high))
    };
    match (span(false), span(true)) {
        (Some(agents), Some(human)) => {
            format!("Agents lie {agents} from one another, and {human} from the human reference set.")
        }
        (Some(agents), None) => {
            format!("Agents lie {agents} from one another. No reference bug in view has a type.")
        }
        (None, Some(human)) => format!("The agent lies {human} from the human reference set."),
        (None, None) => "No reference bug in view has a type, so there is no distance to the reference set.".to_owned(),
    }
}

pub fn divergence_strip(canvas: &mut Canvas, distances: &[Distance]) -> String {
    let human = Marker::new(Shape::Diamond, canvas.palette.ink).sized(2.2);
    let row = |(side, others): (&str, Vec<&Distance>)| {
        let mut cell = Cell::default();
        for other in others.iter().filter(|other| other.distance.is_some()) {
            let marker = if other.b == HUMAN { human } else { canvas.marker_of(&other.b).sized(1.8) };
            cell = cell.dot(other.distance, marker).tip(tip(other));
        }
        let nearest = super::best_by(others.iter().copied(), |other| other.distance.map(|distance| -distance))
            .unwrap_or(others[0]);
        let cells = vec![cell, Cell::text(or_dash(nearest.n_a, count))];
        Row::new(name(side), cells, tip(nearest).line("The nearest to this row".to_owned()))
            .emphasised_if(side == HUMAN)
    };
    let rows = grouped(distances, |row| &row.a).into_iter().map(row).collect();
    let panels = vec![Panel::plot(Axis::new("Jensen–Shannon distance", Unit::Plain).with_zero()), Panel::column("n")];
    RowChart { panels, rows }.draw(canvas);

    let mut legend = vec![(Key::Marker(human), "To Human".to_owned())];
    let configs: Vec<&String> = distances.iter().filter(|row| row.a == HUMAN).map(|row| &row.b).collect();
    for config in &configs {
        let label = super::point_name(canvas, config, configs.iter().copied());
        if legend.iter().all(|entry| entry.1 != label) {
            legend.push((Key::Swatch(canvas.marker_of(config).colour), label));
        }
    }
    legend.extend(super::effort_legend(canvas, configs));
    canvas.legend(&legend);
    sentence(distances)
}

pub fn divergence_matrix(canvas: &mut Canvas, distances: &[Distance]) -> String {
    let sides = grouped(distances, |row| &row.a);
    let row = |(side, others): (&&str, &Vec<&Distance>)| {
        let cell = |column: &&str| {
            others.iter().find(|other| other.b == *column).map_or_else(GridCell::default, |other| GridCell {
                value: other.distance,
                text: or_dash(other.distance, |distance| fixed(distance, 2).trim_start_matches('0').to_owned()),
                is_best: false,
                tip: Some(tip(other)),
            })
        };
        let kind = if *side == HUMAN { RowKind::Summary } else { RowKind::Plain };
        GridRow {
            label: name(side).to_owned(),
            side: or_dash(others[0].n_a, count),
            kind,
            cells: sides.keys().map(cell).collect(),
        }
    };
    let (columns, rows) = (sides.keys().map(|side| name(side).to_owned()).collect(), sides.iter().map(row).collect());
    Grid {
        columns,
        ends_in_summary: false,
        side_title: "n",
        rows,
        bar: Some(("Jensen–Shannon distance".to_owned(), Unit::Plain)),
    }
    .draw(canvas);
    sentence(distances)
}
