//! The sheet that a figure is laid out on. Its width is given; its height is whatever gets drawn.

use std::collections::BTreeSet;

use probe_model::Selection;
use probe_model::display::{listed, one_line};
use serde::Serialize;
use ts_rs::TS;

use crate::font::{self, Font};
use crate::geometry::{Point, Rect};
use crate::style::{Cast, Colour, Marker, Palette, Shape, Stroke, Theme};
use crate::svg::{self, Element};

/// Keeps strokes and overhanging letters off the page's edge.
const MARGIN: f64 = 1.5;
/// Below this width, in points, a figure is in one column of a two-column page.
const NARROW: f64 = 330.0;

/// What a mark says when pointed at, and which records it opens.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Tip {
    pub title: String,
    pub lines: Vec<String>,
    pub selection: Option<Selection>,
}

impl Tip {
    pub(crate) fn new(title: impl Into<String>, selection: impl Into<Option<Selection>>) -> Self {
        Self { title: title.into(), lines: Vec::new(), selection: selection.into() }
    }

    pub(crate) fn line(mut self, line: impl Into<Option<String>>) -> Self {
        self.lines.extend(line.into());
        self
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Hit {
    pub area: Rect,
    pub tip: Tip,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Figure {
    pub svg: String,
    /// In points.
    pub width: f64,
    pub height: f64,
    /// Later ones lie on top.
    pub hits: Vec<Hit>,
    /// What an author should look at before using the figure: labels that collide or cannot be set.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Footnote {
    pub text: String,
    pub is_warning: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pen {
    pub font: Font,
    pub colour: Colour,
    pub align: Align,
    /// Reading upwards.
    pub upright: bool,
}

impl Pen {
    pub fn new(font: Font, colour: Colour, align: Align) -> Self {
        Self { font, colour, align, upright: false }
    }

    pub fn upright(self) -> Self {
        Self { upright: true, ..self }
    }
}

/// One entry of a legend.
pub(crate) enum Key {
    Marker(Marker),
    Line(Stroke),
    Swatch(Colour),
}

pub struct Canvas<'a> {
    pub(crate) palette: Palette,
    pub(crate) cast: &'a Cast,
    /// The top of the space that is still free.
    pub(crate) y: f64,
    page_width: f64,
    elements: Vec<Element>,
    hits: Vec<Hit>,
    labels: Vec<(Rect, String)>,
}

impl<'a> Canvas<'a> {
    pub fn new(width_inches: f64, theme: Theme, cast: &'a Cast) -> Self {
        let (palette, page_width) = (Palette::new(theme), 72.0 * width_inches);
        Self { palette, cast, y: MARGIN, page_width, elements: Vec::new(), hits: Vec::new(), labels: Vec::new() }
    }

    pub(crate) fn left(&self) -> f64 {
        MARGIN
    }

    pub(crate) fn width(&self) -> f64 {
        self.page_width - 2.0 * MARGIN
    }

    pub(crate) fn is_narrow(&self) -> bool {
        self.page_width < NARROW
    }

    /// Leaves room after whatever has been drawn so far.
    pub(crate) fn gap(&mut self) {
        self.y += if self.elements.is_empty() { 0.0 } else { 10.0 };
    }

    pub(crate) fn marker_of(&self, config: &str) -> Marker {
        self.cast.marker(config, self.palette)
    }

    pub(crate) fn ink(&self, font: Font, align: Align) -> Pen {
        Pen::new(font, self.palette.ink, align)
    }

    pub(crate) fn muted(&self, font: Font, align: Align) -> Pen {
        Pen::new(font, self.palette.muted, align)
    }

    pub(crate) fn fill(&mut self, area: Rect, colour: Colour) {
        self.elements.push(Element::Fill(area, colour));
    }

    pub(crate) fn line(&mut self, points: impl Into<Vec<Point>>, stroke: Stroke) {
        self.elements.push(Element::Line(points.into(), stroke));
    }

    pub(crate) fn outline(&mut self, area: Rect, stroke: Stroke) {
        let (left, top, right, bottom) = (area.x, area.y, area.right(), area.bottom());
        self.line([(left, top), (right, top), (right, bottom), (left, bottom), (left, top), (right, top)], stroke);
    }

    pub(crate) fn mark(&mut self, at: Point, marker: Marker) {
        let Marker { shape, colour, radius, hollow } = marker;
        if shape == Shape::Tick {
            return self.line([(at.0, at.1 - radius), (at.0, at.1 + radius)], Stroke::new(colour, 1.0));
        }
        self.elements.push(Element::Marker(at, shape, radius, colour));
        if hollow {
            self.elements.push(Element::Marker(at, shape, radius - 0.8, self.palette.paper));
        }
    }

    /// `at` is on the text's middle line.
    pub(crate) fn text(&mut self, text: &str, at: Point, pen: Pen) {
        let text = one_line(text);
        if text.trim().is_empty() {
            return;
        }
        let (length, size) = (pen.font.width(&text), pen.font.size);
        let before = match pen.align {
            Align::Start => 0.0,
            Align::Middle => length / 2.0,
            Align::End => length,
        };
        let area = match pen.upright {
            true => Rect::new(at.0 - size / 2.0, at.1 + before - length, size, length),
            false => Rect::new(at.0 - before, at.1 - size / 2.0, length, size),
        };
        self.labels.push((area, text.clone()));
        self.elements.push(Element::Text(text, at, pen));
    }

    /// Several lines, centred as a block on `at`.
    pub(crate) fn lines(&mut self, lines: &[String], at: Point, pen: Pen) {
        for (index, line) in lines.iter().enumerate() {
            let shift = (index as f64 - (lines.len() - 1) as f64 / 2.0) * pen.font.line_height();
            self.text(line, if pen.upright { (at.0 + shift, at.1) } else { (at.0, at.1 + shift) }, pen);
        }
    }

    /// Text across the whole width, in the free space.
    pub(crate) fn paragraph(&mut self, text: &str, pen: Pen) {
        for line in pen.font.wrap(text, self.width(), 8) {
            self.text(&line, (MARGIN, self.y + pen.font.line_height() / 2.0), pen);
            self.y += pen.font.line_height();
        }
    }

    pub(crate) fn note(&mut self, text: &str) {
        self.y += 2.0;
        self.paragraph(text, self.muted(Font::SMALL, Align::Start));
    }

    /// Flows the entries across the free space.
    pub(crate) fn legend(&mut self, entries: &[(Key, String)]) {
        const KEY_WIDTH: f64 = 14.0;
        const ROW: f64 = 9.5;
        let (pen, mut x) = (self.ink(Font::SMALL, Align::Start), MARGIN);
        self.y += if entries.is_empty() { 0.0 } else { 3.0 + ROW };
        for (key, label) in entries {
            let key_width = if matches!(key, Key::Line(_)) { KEY_WIDTH } else { 7.0 };
            let label = pen.font.wrap(label, self.width() - key_width - 3.0, 1).concat();
            let width = key_width + 3.0 + pen.font.width(&label);
            if x > MARGIN && x + width > MARGIN + self.width() {
                (x, self.y) = (MARGIN, self.y + ROW);
            }
            let centre = (x + key_width / 2.0, self.y - ROW / 2.0);
            match *key {
                Key::Marker(marker) => self.mark(centre, marker),
                Key::Line(stroke) => self.line([(x, centre.1), (x + key_width, centre.1)], stroke),
                Key::Swatch(colour) => self.fill(Rect::around(centre, 3.0), colour),
            }
            self.text(&label, (x + key_width + 3.0, centre.1), pen);
            x += width + 9.0;
        }
    }

    pub(crate) fn hit(&mut self, area: Rect, tip: Option<&Tip>) {
        self.hits.extend(tip.map(|tip| Hit { area, tip: tip.clone() }));
    }

    pub fn finish(mut self, footnotes: &[Footnote]) -> Figure {
        for Footnote { text, is_warning } in footnotes {
            let colour = if *is_warning { self.palette.warning } else { self.palette.muted };
            self.y += 2.0;
            self.paragraph(text, Pen::new(Font::SMALL.bold_if(*is_warning), colour, Align::Start));
        }
        let page = Rect::new(0.0, 0.0, self.page_width, (self.y + MARGIN).ceil());
        let (svg, warnings) = (svg::render(page, self.palette.paper, &self.elements), self.warnings(page));
        Figure { svg, width: page.width, height: page.height, hits: self.hits, warnings }
    }

    fn warnings(&mut self, page: Rect) -> Vec<String> {
        let mut warnings = Vec::new();
        self.labels.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
        for (index, (area, text)) in self.labels.iter().enumerate() {
            let mut below = self.labels[index + 1..].iter().take_while(|other| other.0.y < area.bottom());
            if let Some((_, other)) = below.find(|other| other.0.overlaps(area.grown(-0.05))) {
                warnings.push(format!("The labels {text:?} and {other:?} overlap; choose a wider size."));
            } else if !page.contains(*area) {
                warnings.push(format!("The label {text:?} is cut off; choose a wider size."));
            }
        }
        warnings.truncate(5);
        let letters: BTreeSet<char> = self.labels.iter().flat_map(|label| label.1.chars()).collect();
        let missing: Vec<String> =
            letters.into_iter().filter(|&letter| !font::has_glyph(letter)).map(String::from).collect();
        warnings.extend(
            (!missing.is_empty())
                .then(|| format!("The bundled font has no {}, so PDF and PNG cannot show them.", listed(missing))),
        );
        warnings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_cut_and_unknown_letters_are_reported() {
        let cast = Cast::default();
        let mut canvas = Canvas::new(2.0, Theme::Light, &cast);
        let pen = canvas.ink(Font::LABEL, Align::Start);
        canvas.text("first", (10.0, 10.0), pen);
        canvas.text("second", (14.0, 12.0), pen);
        canvas.text("edge 語", (140.0, 30.0), pen);
        canvas.y = 50.0;
        let warnings = canvas.finish(&[]).warnings;
        assert!(
            warnings[0].contains("overlap") && warnings[1].contains("cut off") && warnings[2].contains('語'),
            "{warnings:?}"
        );
    }
}
