//! Points, lines and bars on two axes, with the points labelled directly.

use super::axis::{Axis, Scale};
use super::placement::Room;
use crate::canvas::{Align, Canvas, Key, Pen, Tip};
use crate::font::Font;
use crate::geometry::{Point, Rect};
use crate::style::{Colour, Marker, Stroke, blend};

const NARROWEST_PLOT: f64 = 175.0;
const PLOT_GAP: f64 = 12.0;

pub(crate) struct Plot {
    pub title: Option<String>,
    x: Axis,
    y: Axis,
    bars: Vec<(Rect, Colour, Tip)>,
    lines: Vec<(Vec<Point>, Stroke)>,
    spots: Vec<Spot>,
    /// Points kept clear of the data on each side, for the labels.
    margin: f64,
}

pub(crate) struct Spot {
    at: Point,
    marker: Marker,
    tip: Tip,
    label: Option<String>,
    /// Whether the label goes to the legend if there is no room for it, or is just left out.
    is_essential: bool,
}

impl Spot {
    pub fn new(at: Point, marker: Marker, tip: Tip) -> Self {
        Self { at, marker, tip, label: None, is_essential: false }
    }

    pub fn named(self, label: impl Into<Option<String>>) -> Self {
        Self { label: label.into(), is_essential: true, ..self }
    }

    pub fn annotated(self, label: impl Into<Option<String>>) -> Self {
        Self { label: label.into(), ..self }
    }
}

impl Plot {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { title: None, x, y, bars: Vec::new(), lines: Vec::new(), spots: Vec::new(), margin: 7.0 }
    }

    pub fn titled(self, title: &str) -> Self {
        Self { title: Some(title.to_owned()), ..self }
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, stroke: Stroke) {
        let points = points.into_iter().filter(|&point| self.include(point)).collect();
        self.lines.push((points, stroke));
    }

    pub fn bar(&mut self, (from, to): (f64, f64), height: f64, colour: Colour, tip: Tip) {
        if self.include((from, height)) && self.include((to, height)) {
            self.bars.push((Rect::between((from, 0.0), (to, height)), colour, tip));
        }
    }

    pub fn spot(&mut self, spot: Spot) {
        if self.include(spot.at) {
            self.margin = if spot.label.is_some() { 17.0 } else { self.margin };
            self.spots.push(spot);
        }
    }

    /// Whether the point can be shown. If so, the axes grow to hold it.
    fn include(&mut self, (x, y): Point) -> bool {
        let can_show = self.x.can_show(x) && self.y.can_show(y);
        if can_show {
            self.x.include(x);
            self.y.include(y);
        }
        can_show
    }

    /// Returns the names that found no room in the plot.
    fn draw(&self, canvas: &mut Canvas, mut frame: Rect) -> Vec<(Key, String)> {
        if let Some(title) = &self.title {
            let font = Font::TITLE.bold_if(true);
            canvas.text(
                &font.wrap(title, frame.width, 1).concat(),
                (frame.x, frame.y + 5.0),
                canvas.ink(font, Align::Start),
            );
            frame = Rect::new(frame.x, frame.y + 11.0, frame.width, frame.height - 11.0);
        }
        let (area, x, y) = self.draw_axes(canvas, frame);
        let place = |point: Point| (x.at(point.0), y.at(point.1));

        let lines: Vec<(Vec<Point>, Stroke)> =
            self.lines.iter().map(|(points, stroke)| (points.iter().copied().map(place).collect(), *stroke)).collect();
        let mut room = Room {
            bounds: area.grown(-1.0),
            markers: self.spots.iter().map(|spot| Rect::around(place(spot.at), spot.marker.radius + 0.3)).collect(),
            segments: lines.iter().flat_map(|line| line.0.windows(2)).map(|pair| (pair[0], pair[1])).collect(),
            labels: Vec::new(),
            leaders: Vec::new(),
        };

        // Names go first, and among them the most crowded, which have the fewest places to go.
        let neighbours = |spot: &Spot| {
            room.markers.iter().filter(|marker| marker.overlaps(Rect::around(place(spot.at), 18.0))).count()
        };
        let mut labelled: Vec<(&Spot, &String)> =
            self.spots.iter().filter_map(|spot| Some((spot, spot.label.as_ref()?))).collect();
        labelled.sort_by_cached_key(|(spot, _)| {
            (!spot.is_essential, std::cmp::Reverse(if spot.is_essential { neighbours(spot) } else { 0 }))
        });
        let (font, mut labels, mut unplaced) = (Font::SMALL, Vec::new(), Vec::new());
        for (spot, label) in labelled {
            let text = font.wrap(label, 0.5 * area.width, 2);
            match room.place(place(spot.at), font.widest(&text), text.len() as f64 * font.line_height() - 0.6) {
                Some(placed) => labels.push((placed, text, blend(spot.marker.colour, canvas.palette.ink, 0.35))),
                None if spot.is_essential => unplaced.push((Key::Marker(spot.marker), label.clone())),
                None => {}
            }
        }

        // A label hides the grid behind it, but never the data.
        labels.iter().for_each(|label| canvas.fill(label.0.area, canvas.palette.paper));
        for (bar, colour, tip) in &self.bars {
            let bar = Rect::between(place((bar.x, bar.y)), place((bar.right(), bar.bottom())));
            canvas.fill(Rect::new(bar.x + 0.3, bar.y, (bar.width - 0.6).max(0.2), bar.height), *colour);
            canvas.hit(Rect::new(bar.x, area.y, bar.width, area.height), Some(tip));
        }
        lines.into_iter().for_each(|(points, stroke)| canvas.line(points, stroke));
        for spot in &self.spots {
            canvas.mark(place(spot.at), spot.marker);
            canvas.hit(Rect::around(place(spot.at), spot.marker.radius + 1.5), Some(&spot.tip));
        }
        for (placed, text, colour) in labels {
            placed.leader.into_iter().for_each(|(from, to)| canvas.line([from, to], Stroke::new(colour, 0.35)));
            canvas.lines(&text, (placed.area.x, placed.area.centre().1), Pen::new(font, colour, Align::Start));
        }
        unplaced
    }

    /// Returns the area inside the axes, and its two scales.
    fn draw_axes(&self, canvas: &mut Canvas, frame: Rect) -> (Rect, Scale, Scale) {
        let (palette, font) = (canvas.palette, Font::LABEL);
        let x_title = font.wrap(&self.x.title, frame.width - 45.0, 2);
        let (top, bottom) = (frame.y + 3.5, frame.bottom() - 12.0 - x_title.len() as f64 * font.line_height());
        let y = self.y.scale(bottom, top, self.margin);
        let (y_ticks, y_title) = (y.ticks(false), font.wrap(&self.y.title, bottom - top, 2));
        let title_width = y_title.len() as f64 * font.line_height();
        let left = frame.x + title_width + 5.0 + Font::SMALL.widest(y_ticks.iter().map(|tick| &tick.label));
        let area = Rect::between((left, top), (frame.right(), bottom));
        let x = self.x.scale(area.x, area.right(), self.margin);

        for tick in y_ticks {
            canvas.line([(area.x, tick.at), (area.right(), tick.at)], Stroke::new(palette.grid, 0.4));
            canvas.text(&tick.label, (area.x - 3.0, tick.at), canvas.muted(Font::SMALL, Align::End));
        }
        for tick in x.ticks(true) {
            canvas.line([(tick.at, bottom), (tick.at, bottom + 2.0)], Stroke::new(palette.muted, 0.5));
            if tick.at + Font::SMALL.width(&tick.label) / 2.0 <= frame.right() + 1.0 {
                canvas.text(&tick.label, (tick.at, bottom + 7.2), canvas.muted(Font::SMALL, Align::Middle));
            }
        }
        canvas.line([(area.x, top), (area.x, bottom), (area.right(), bottom)], Stroke::new(palette.muted, 0.5));
        let pen = canvas.ink(font, Align::Middle);
        canvas.lines(&x_title, (area.centre().0, (bottom + 12.0 + frame.bottom()) / 2.0), pen);
        canvas.lines(&y_title, (frame.x + title_width / 2.0, area.centre().1), pen.upright());
        (area, x, y)
    }
}

/// Sets plots side by side as far as they fit, and the legend under them.
pub(crate) fn draw_plots(canvas: &mut Canvas, plots: &[Plot], mut legend: Vec<(Key, String)>) {
    let across = (((canvas.width() + PLOT_GAP) / (NARROWEST_PLOT + PLOT_GAP)) as usize).clamp(1, plots.len().max(1));
    let width = (canvas.width() - (across - 1) as f64 * PLOT_GAP) / across as f64;
    for (index, row) in plots.chunks(across).enumerate() {
        let names = row
            .iter()
            .map(|plot| plot.spots.iter().filter(|spot| spot.is_essential && spot.label.is_some()).count())
            .max();
        // A plot full of names needs more room than a plain curve.
        let height = (0.56 * width).clamp(140.0, 230.0) + 4.0 * names.unwrap_or(0).min(16) as f64;
        canvas.y += if index > 0 { 6.0 } else { 0.0 };
        for (column, plot) in row.iter().enumerate() {
            let frame = Rect::new(canvas.left() + column as f64 * (width + PLOT_GAP), canvas.y, width, height);
            legend.extend(plot.draw(canvas, frame));
        }
        canvas.y += height;
    }
    canvas.legend(&legend);
}
