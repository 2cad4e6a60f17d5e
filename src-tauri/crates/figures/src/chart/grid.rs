//! An annotated heatmap with a colour bar.

use std::ops::Range;

use super::axis::{Axis, Unit};
use crate::canvas::{Align, Canvas, Pen, Tip};
use crate::font::Font;
use crate::geometry::Rect;
use crate::style::Stroke;

const ROW_HEIGHT: f64 = 10.5;
const PROFILE_HEIGHT: f64 = 34.0;
const WIDEST_CELL: f64 = 56.0;
const TALLEST_HEADER: f64 = 96.0;
/// The space that sets a summary row or column apart.
const BREAK: f64 = 2.5;
const LABEL: Font = Font { size: 7.5, bold: false };

pub(crate) struct Grid {
    pub columns: Vec<String>,
    /// Whether the last column sums up the others.
    pub ends_in_summary: bool,
    /// The heading of a column of plain numbers beside the labels.
    pub side_title: &'static str,
    pub rows: Vec<GridRow>,
    /// The colour bar's title and unit. Without one, the cells' own numbers are the only key.
    pub bar: Option<(String, Unit)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKind {
    Plain,
    /// Pools the rows above it.
    Summary,
    /// A summary drawn as bars, with a dashed line at their mean.
    Profile,
}

pub(crate) struct GridRow {
    pub label: String,
    pub side: String,
    pub kind: RowKind,
    pub cells: Vec<GridCell>,
}

#[derive(Clone, Default)]
pub(crate) struct GridCell {
    /// A cell with no value has no colour.
    pub value: Option<f64>,
    pub text: String,
    pub is_best: bool,
    pub tip: Option<Tip>,
}

struct Layout {
    labels: Vec<Vec<String>>,
    label_right: f64,
    cells_left: f64,
    cell_width: f64,
    highest: f64,
}

impl Grid {
    /// Columns that do not fit at a legible size continue in a further block below.
    pub fn draw(&self, canvas: &mut Canvas) {
        let labels: Vec<(&str, Font)> = self.rows.iter().map(|row| (row.label.as_str(), row.font())).collect();
        let (label_width, labels) = super::wrap_labels(canvas, &labels, if canvas.is_narrow() { 0.36 } else { 0.26 });
        let side_width = Font::SMALL.widest(self.rows.iter().map(|row| row.side.as_str()).chain([self.side_title]));
        let cells_left = canvas.left() + label_width + 3.0 + if side_width > 0.0 { side_width + 4.0 } else { 0.0 };
        let room = canvas.left() + canvas.width() - cells_left - BREAK * f64::from(self.ends_in_summary);

        let cells = || self.rows.iter().flat_map(|row| &row.cells);
        let longest = cells().map(|cell| cell.text.chars().count()).max().unwrap_or(0);
        let longest_texts = cells().filter(|cell| cell.text.chars().count() == longest);
        let text_width =
            longest_texts.map(|cell| Font::SMALL.bold_if(cell.is_best).width(&cell.text)).fold(0.0, f64::max);
        let narrowest =
            (text_width + if cells().any(|cell| cell.is_best) { 3.0 } else { 1.0 }).max(Font::SMALL.line_height());
        let blocks = self.columns.len().div_ceil(((room / narrowest) as usize).max(1)).max(1);
        let per_block = self.columns.len().div_ceil(blocks).max(1);

        let highest = cells().filter_map(|cell| cell.value).fold(0.0, f64::max);
        let cell_width = (room / per_block as f64).min(WIDEST_CELL);
        let layout = Layout {
            labels,
            label_right: canvas.left() + label_width,
            cells_left,
            cell_width,
            highest: if highest > 0.0 { highest } else { 1.0 },
        };
        for first in (0..self.columns.len()).step_by(per_block) {
            self.draw_block(canvas, &layout, first..(first + per_block).min(self.columns.len()));
            canvas.y += 5.0;
        }
        if let Some((title, unit)) = &self.bar {
            draw_colour_bar(canvas, &layout, title, *unit);
        }
    }

    fn draw_block(&self, canvas: &mut Canvas, layout: &Layout, columns: Range<usize>) {
        let is_summary = |column: usize| self.ends_in_summary && column + 1 == self.columns.len();
        let left = |column: usize| {
            layout.cells_left
                + (column - columns.start) as f64 * layout.cell_width
                + BREAK * f64::from(is_summary(column))
        };

        let (font, width) = (Font::SMALL, layout.cell_width - 2.0);
        let words = self.columns.iter().flat_map(|name| name.split([' ', '/']));
        let lies_flat = font.widest(words) <= width && font.widest(&self.columns) <= 2.6 * width;
        let side_by_side = ((layout.cell_width / font.line_height()) as usize).clamp(1, 2);
        // Long names take two lines where the column is wide enough, at the least height that cuts none.
        let is_whole =
            |length: &f64| self.columns.iter().all(|name| font.wrap(name, *length, usize::MAX).len() <= side_by_side);
        let length = [56.0, 68.0, 82.0].into_iter().find(is_whole).unwrap_or(TALLEST_HEADER);
        let wrap = |column: usize| {
            let font = font.bold_if(is_summary(column));
            if lies_flat {
                font.wrap(&self.columns[column], width, 4)
            } else {
                font.wrap(&self.columns[column], length, side_by_side)
            }
        };
        let headers: Vec<Vec<String>> = columns.clone().map(wrap).collect();
        let height = |lines: &Vec<String>| {
            if lies_flat { lines.len() as f64 * font.line_height() } else { font.bold_if(true).widest(lines) }
        };
        canvas.y += headers.iter().map(height).fold(font.line_height(), f64::max);
        for (column, lines) in columns.clone().zip(&headers) {
            let (x, font) = (left(column) + layout.cell_width / 2.0, font.bold_if(is_summary(column)));
            match lies_flat {
                true => canvas.lines(lines, (x, canvas.y - height(lines) / 2.0), canvas.ink(font, Align::Middle)),
                false => canvas.lines(lines, (x, canvas.y), canvas.ink(font, Align::Start).upright()),
            }
        }
        canvas.text(
            self.side_title,
            (layout.cells_left - 3.0, canvas.y - font.line_height() / 2.0),
            canvas.muted(font, Align::End),
        );
        canvas.y += 2.5;

        for (index, (row, lines)) in self.rows.iter().zip(&layout.labels).enumerate() {
            let follows_summary = index > 0 && self.rows[index - 1].kind != RowKind::Plain;
            canvas.y += if follows_summary {
                2.0 * BREAK
            } else if row.kind == RowKind::Summary && index > 0 {
                BREAK / 2.0
            } else {
                0.0
            };
            let height = if row.kind == RowKind::Profile { PROFILE_HEIGHT } else { ROW_HEIGHT }
                + lines.len().saturating_sub(1) as f64 * LABEL.line_height();
            let middle = canvas.y + height / 2.0;
            canvas.lines(lines, (layout.label_right, middle), canvas.ink(row.font(), Align::End));
            canvas.text(&row.side, (layout.cells_left - 3.0, middle), canvas.muted(font, Align::End));
            let top = canvas.y;
            let areas = columns
                .clone()
                .map(|column| (&row.cells[column], Rect::new(left(column), top, layout.cell_width, height)));
            match row.kind {
                RowKind::Profile => draw_profile(canvas, row, areas.collect()),
                _ => areas.for_each(|(cell, area)| draw_cell(canvas, cell, area, layout.highest)),
            }
            canvas.y += height;
        }
    }
}

impl GridRow {
    fn font(&self) -> Font {
        LABEL.bold_if(self.kind != RowKind::Plain)
    }
}

fn draw_cell(canvas: &mut Canvas, cell: &GridCell, area: Rect, highest: f64) {
    let (fill, ink) =
        cell.value.map_or((canvas.palette.paper, canvas.palette.muted), |value| canvas.palette.heat(value / highest));
    if cell.value.is_some() {
        canvas.fill(area.grown(-0.2), fill);
    }
    if cell.is_best {
        // Two lines, so that the box shows on the palest fill and on the deepest.
        canvas.outline(area.grown(-0.9), Stroke::new(canvas.palette.paper, 0.5));
        canvas.outline(area.grown(-0.35), Stroke::new(canvas.palette.ink, 0.7));
    }
    canvas.text(&cell.text, area.centre(), Pen::new(Font::SMALL.bold_if(cell.is_best), ink, Align::Middle));
    canvas.hit(area, cell.tip.as_ref());
}

fn draw_profile(canvas: &mut Canvas, row: &GridRow, cells: Vec<(&GridCell, Rect)>) {
    let values = || row.cells.iter().filter_map(|cell| cell.value);
    let (highest, mean) =
        (values().fold(f64::MIN_POSITIVE, f64::max), values().sum::<f64>() / values().count().max(1) as f64);
    let top = |area: Rect, value: f64| area.bottom() - area.height * value / highest;
    for &(cell, area) in &cells {
        let bar =
            Rect::between((area.x + 0.6, top(area, cell.value.unwrap_or(0.0))), (area.right() - 0.6, area.bottom()));
        canvas.fill(bar, canvas.palette.faint(canvas.palette.muted));
        canvas.text(
            &cell.text,
            (area.centre().0, area.bottom() - ROW_HEIGHT / 2.0),
            canvas.ink(Font::SMALL, Align::Middle),
        );
        canvas.hit(area, cell.tip.as_ref());
    }
    if let Some(((_, first), (_, last))) = cells.first().zip(cells.last()) {
        canvas.line(
            [(first.x, top(*first, mean)), (last.right(), top(*last, mean))],
            Stroke::new(canvas.palette.ink, 0.6).dashed(),
        );
    }
}

fn draw_colour_bar(canvas: &mut Canvas, layout: &Layout, title: &str, unit: Unit) {
    const STEPS: usize = 48;
    let left = layout.cells_left.max(canvas.left() + Font::SMALL.width(title) + 6.0);
    let bar = Rect::new(left, canvas.y + 1.0, (canvas.left() + canvas.width() - left - 8.0).min(130.0), 5.0);
    let scale = Axis::new(title, unit).with_zero().spanning([layout.highest]).scale(bar.x, bar.right(), 0.0);
    for step in 0..STEPS {
        // Each step runs to the bar's end, so that no seam shows between them.
        let from = scale.at(layout.highest * step as f64 / STEPS as f64);
        canvas.fill(
            Rect::between((from, bar.y), (bar.right(), bar.bottom())),
            canvas.palette.heat((step as f64 + 0.5) / STEPS as f64).0,
        );
    }
    canvas.text(title, (bar.x - 6.0, bar.centre().1), canvas.ink(Font::SMALL, Align::End));
    for tick in scale.ticks(true) {
        canvas.line([(tick.at, bar.bottom()), (tick.at, bar.bottom() + 1.5)], Stroke::new(canvas.palette.muted, 0.5));
        canvas.text(&tick.label, (tick.at, bar.bottom() + 5.5), canvas.muted(Font::SMALL, Align::Middle));
    }
    canvas.y = bar.bottom() + 9.5;
}
