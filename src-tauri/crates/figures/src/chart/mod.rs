//! The three kinds of chart that every figure is made of. They know nothing of bugs or runs.

mod axis;
mod grid;
mod placement;
mod rows;
mod scatter;

pub(crate) use axis::{Axis, Unit};
pub(crate) use grid::{Grid, GridCell, GridRow, RowKind};
pub(crate) use rows::{Cell, Panel, Row, RowChart};
pub(crate) use scatter::{Plot, Spot, draw_plots};

use crate::canvas::Canvas;
use crate::font::Font;

/// The width of a column of row labels, and each label's lines.
fn wrap_labels(canvas: &Canvas, labels: &[(&str, Font)], share: f64) -> (f64, Vec<Vec<String>>) {
    let wrapped: Vec<Vec<String>> =
        labels.iter().map(|(text, font)| font.wrap(text, share * canvas.width(), 3)).collect();
    let width = labels.iter().zip(&wrapped).map(|((_, font), lines)| font.widest(lines)).fold(0.0, f64::max);
    (width, wrapped)
}
