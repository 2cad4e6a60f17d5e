//! Labelled rows across one or more panels: dot plots, bars and columns of values.

use super::axis::{Axis, Scale};
use crate::canvas::{Align, Canvas, Tip};
use crate::font::Font;
use crate::geometry::Rect;
use crate::style::{Colour, Marker, Stroke};

const ROW_HEIGHT: f64 = 10.5;
const PANEL_GAP: f64 = 7.0;
/// Between a panel's values and its plot. They stand first, so that no value lies beside another panel's mark.
const VALUE_GAP: f64 = 4.5;
const NARROWEST_PLOT: f64 = 32.0;

pub(crate) struct RowChart {
    pub panels: Vec<Panel>,
    pub rows: Vec<Row>,
}

pub(crate) struct Panel {
    title: String,
    axis: Option<Axis>,
    /// Its share of the spare width.
    weight: f64,
    narrowest: f64,
    /// A value to rule a line at.
    reference: Option<f64>,
}

impl Panel {
    pub fn plot(axis: Axis) -> Self {
        Self { title: axis.title.clone(), axis: Some(axis), weight: 1.0, narrowest: NARROWEST_PLOT, reference: None }
    }

    /// It is as wide as the title's longest word, so words that belong together take a no-break space.
    pub fn column(title: &str) -> Self {
        Self { title: title.to_owned(), axis: None, weight: 0.0, narrowest: 0.0, reference: None }
    }

    pub fn weighted(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    pub fn at_least(self, narrowest: f64) -> Self {
        Self { narrowest, ..self }
    }

    pub fn ruled_at(self, value: f64) -> Self {
        Self { reference: Some(value), ..self }
    }
}

#[derive(Default)]
pub(crate) struct Row {
    pub label: String,
    /// One for each panel. A row with none is a heading.
    pub cells: Vec<Cell>,
    pub tip: Option<Tip>,
    pub is_emphasised: bool,
    pub is_muted: bool,
}

impl Row {
    pub fn new(label: impl Into<String>, cells: Vec<Cell>, tip: Tip) -> Self {
        Self { label: label.into(), cells, tip: Some(tip), ..Self::default() }
    }

    pub fn heading(label: impl Into<String>) -> Self {
        Self { label: label.into(), is_emphasised: true, ..Self::default() }
    }

    pub fn emphasised_if(self, is_emphasised: bool) -> Self {
        Self { is_emphasised, ..self }
    }

    fn font(&self) -> Font {
        Font { size: 7.5, bold: self.is_emphasised }
    }
}

enum Mark {
    Dot(Marker),
    Range(Colour),
    /// A range that does not stretch the axis, and ends in an arrow where it runs past it.
    LooseRange(Colour),
    Bar(Colour),
}

/// Its marks are drawn in the order given. One whose value is unknown is left out.
#[derive(Default)]
pub(crate) struct Cell {
    marks: Vec<(Mark, [f64; 2], Option<Tip>)>,
    text: String,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { marks: Vec::new(), text: text.into() }
    }

    pub fn dot(self, value: Option<f64>, marker: Marker) -> Self {
        self.with(Mark::Dot(marker), value, value)
    }

    pub fn range(self, low: Option<f64>, high: Option<f64>, colour: Colour) -> Self {
        self.with(Mark::Range(colour), low, high)
    }

    pub fn loose_range(self, low: Option<f64>, high: Option<f64>, colour: Colour) -> Self {
        self.with(Mark::LooseRange(colour), low, high)
    }

    pub fn bar(self, from: f64, to: Option<f64>, colour: Colour) -> Self {
        self.with(Mark::Bar(colour), Some(from), to)
    }

    /// Gives the last mark a tip of its own, in place of its row's.
    pub fn tip(mut self, tip: Tip) -> Self {
        if let Some(last) = self.marks.last_mut() {
            last.2.get_or_insert(tip);
        }
        self
    }

    fn with(mut self, mark: Mark, from: Option<f64>, to: Option<f64>) -> Self {
        self.marks.extend(from.zip(to).map(|(from, to)| (mark, [from, to], None)));
        self
    }
}

impl RowChart {
    /// Panels that do not fit side by side continue below, with the labels repeated.
    pub fn draw(mut self, canvas: &mut Canvas) {
        for row in &self.rows {
            for (panel, cell) in self.panels.iter_mut().zip(&row.cells) {
                let firm = cell.marks.iter().filter(|mark| !matches!(mark.0, Mark::LooseRange(_)));
                let values = firm.flat_map(|mark| mark.1).chain(panel.reference);
                panel.axis = panel.axis.take().map(|axis| axis.spanning(values));
            }
        }
        let text_widths: Vec<f64> = (0..self.panels.len()).map(|panel| self.text_width(panel)).collect();
        let gaps: Vec<f64> = (0..self.panels.len()).map(|panel| self.gap_before(canvas, panel)).collect();
        let needs = |panel: usize| gaps[panel] + text_widths[panel] + self.panels[panel].narrowest;
        let needed: f64 = (0..self.panels.len()).map(needs).sum();

        // Labels give way to the panels, but only where that lets all of them fit side by side.
        let (left_over, most) = (1.0 - needed / canvas.width(), if canvas.is_narrow() { 0.52 } else { 0.42 });
        let share = if left_over < 0.25 { 0.42 } else { left_over.min(most) };
        let labels: Vec<(&str, Font)> = self
            .rows
            .iter()
            .map(|row| (if row.cells.is_empty() { "" } else { row.label.as_str() }, row.font()))
            .collect();
        let (label_width, labels) = super::wrap_labels(canvas, &labels, share);

        let mut band: Vec<usize> = Vec::new();
        let mut spare = canvas.width() - label_width;
        for panel in 0..self.panels.len() {
            if needs(panel) > spare + 1e-6 && !band.is_empty() {
                self.draw_band(canvas, &std::mem::take(&mut band), (label_width, &labels), &text_widths, spare);
                canvas.gap();
                spare = canvas.width() - label_width;
            }
            band.push(panel);
            spare -= needs(panel);
        }
        self.draw_band(canvas, &band, (label_width, &labels), &text_widths, spare);
    }

    /// After a plot there is more room, where the page has it, so that its marks stay apart from the next values.
    fn gap_before(&self, canvas: &Canvas, panel: usize) -> f64 {
        if self.follows_plot(panel) && !canvas.is_narrow() { 1.7 * PANEL_GAP } else { PANEL_GAP }
    }

    fn follows_plot(&self, panel: usize) -> bool {
        panel.checked_sub(1).is_some_and(|before| self.panels[before].axis.is_some())
    }

    fn text_width(&self, panel: usize) -> f64 {
        let texts = self.rows.iter().filter_map(|row| Some(row.font().width(&row.cells.get(panel)?.text)));
        match (texts.fold(0.0, f64::max), &self.panels[panel]) {
            (width, Panel { axis: None, title, .. }) => width.max(Font::LABEL.widest(title.split(' '))),
            (0.0, _) => 0.0,
            (width, _) => width + VALUE_GAP,
        }
    }

    fn draw_band(
        &self,
        canvas: &mut Canvas,
        band: &[usize],
        (label_width, labels): (f64, &[Vec<String>]),
        text_widths: &[f64],
        spare: f64,
    ) {
        let weights: f64 = band.iter().map(|&panel| self.panels[panel].weight).sum();
        let mut x = canvas.left() + label_width;
        let mut columns: Vec<(usize, Rect, Option<Scale>)> = Vec::new();
        for &index in band {
            let panel = &self.panels[index];
            let plot_width = panel.axis.as_ref().map_or(0.0, |_| panel.narrowest + spare * panel.weight / weights);
            let area = Rect::new(x + self.gap_before(canvas, index), 0.0, plot_width + text_widths[index], 0.0);
            columns.push((
                index,
                area,
                panel.axis.as_ref().map(|axis| axis.scale(area.right() - plot_width, area.right(), 3.5)),
            ));
            x = area.right();
        }
        self.draw_titles(canvas, &columns);

        let heights = labels.iter().zip(&self.rows).map(|(lines, row)| {
            if row.cells.is_empty() {
                ROW_HEIGHT + 2.0
            } else {
                ROW_HEIGHT + lines.len().saturating_sub(1) as f64 * row.font().line_height()
            }
        });
        let (top, mut strips) = (canvas.y, Vec::new());
        for height in heights {
            strips.push(Rect::new(canvas.left(), canvas.y, x - canvas.left(), height));
            canvas.y += height;
        }
        let with_cells = strips.iter().zip(&self.rows).filter(|(_, row)| !row.cells.is_empty());
        with_cells.step_by(2).for_each(|(strip, _)| canvas.fill(*strip, canvas.palette.band));
        for (index, area, scale) in &columns {
            if self.follows_plot(*index) && *index != band[0] {
                canvas.fill(Rect::between((area.x - 5.5, top), (area.x - 2.5, canvas.y)), canvas.palette.paper);
            }
            scale.iter().for_each(|scale| draw_axis(canvas, scale, *area, top, self.panels[*index].reference));
        }
        for ((row, strip), lines) in self.rows.iter().zip(strips).zip(labels) {
            draw_row(canvas, row, strip, (label_width, lines), &columns);
        }
        canvas.y += if weights > 0.0 { 11.0 } else { 0.0 };
    }

    fn draw_titles(&self, canvas: &mut Canvas, columns: &[(usize, Rect, Option<Scale>)]) {
        let font = Font::LABEL;
        let titles: Vec<Vec<String>> =
            columns.iter().map(|(index, area, _)| font.wrap(&self.panels[*index].title, area.width, 4)).collect();
        canvas.y += titles.iter().map(Vec::len).max().unwrap_or(0) as f64 * font.line_height();
        for (lines, (_, area, scale)) in titles.iter().zip(columns) {
            let (x, align) = if scale.is_some() { (area.x, Align::Start) } else { (area.right(), Align::End) };
            canvas.lines(lines, (x, canvas.y - lines.len() as f64 * font.line_height() / 2.0), canvas.ink(font, align));
        }
        canvas.y += 2.0;
    }
}

/// The grid lines from `top` down to the free space, and the tick labels under them.
fn draw_axis(canvas: &mut Canvas, scale: &Scale, area: Rect, top: f64, reference: Option<f64>) {
    let (bottom, palette) = (canvas.y, canvas.palette);
    for tick in scale.ticks(true) {
        canvas.line([(tick.at, top), (tick.at, bottom + 2.0)], Stroke::new(palette.grid, 0.5));
        let half = Font::SMALL.width(&tick.label) / 2.0;
        // A label may lean into the gaps beside its panel, but not into the next one or off the page.
        let limit = (area.right() + PANEL_GAP / 2.0 - 1.0).min(canvas.left() + canvas.width() + 1.0);
        if tick.at - half >= area.x - PANEL_GAP / 2.0 - 1.0 && tick.at + half <= limit {
            canvas.text(&tick.label, (tick.at, bottom + 6.5), canvas.muted(Font::SMALL, Align::Middle));
        }
    }
    if let Some(x) = reference.map(|value| scale.at(value)) {
        canvas.line([(x, top), (x, bottom + 2.0)], Stroke::new(palette.muted, 0.6));
    }
}

fn draw_row(
    canvas: &mut Canvas,
    row: &Row,
    strip: Rect,
    (label_width, lines): (f64, &[String]),
    columns: &[(usize, Rect, Option<Scale>)],
) {
    let (y, font) = (strip.centre().1, row.font());
    let pen = if row.is_muted { canvas.muted(font, Align::End) } else { canvas.ink(font, Align::End) };
    if row.cells.is_empty() {
        canvas.fill(strip, canvas.palette.paper);
        return canvas.text(
            &font.wrap(&row.label, canvas.width(), 1).concat(),
            (strip.x, y + 1.0),
            canvas.ink(font, Align::Start),
        );
    }
    canvas.lines(lines, (strip.x + label_width, y), pen);
    canvas.hit(strip, row.tip.as_ref());
    for (index, area, scale) in columns {
        let cell = &row.cells[*index];
        canvas.text(&cell.text, (scale.map_or(area.right(), |scale| scale.start - VALUE_GAP), y), pen);
        let Some(scale) = scale else { continue };
        for (mark, values, tip) in &cell.marks {
            let [from, to] = values.map(|value| scale.at(value));
            let span = |half_height: f64| Rect::between((from, y - half_height), (to, y + half_height));
            match *mark {
                Mark::Dot(marker) => canvas.mark((from, y), marker),
                Mark::Range(colour) | Mark::LooseRange(colour) => {
                    canvas.line([(from, y), (to, y)], Stroke::new(colour, 1.1));
                    if to >= area.right() - 1e-6 {
                        canvas.line([(to - 2.0, y - 2.0), (to, y), (to - 2.0, y + 2.0)], Stroke::new(colour, 0.9));
                    }
                }
                Mark::Bar(colour) => canvas.fill(span(3.3), colour),
            }
            canvas.hit(
                if matches!(mark, Mark::Bar(_)) { span(strip.height / 2.0) } else { span(1.5).grown(2.2) },
                tip.as_ref(),
            );
        }
    }
}
