//! Drawing a finished layout with plotters.

use std::f64::consts::TAU;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::canvas::{Align, Pen};
use crate::font::FAMILY;
use crate::geometry::{Point, Rect};
use crate::style::{Colour, Shape, Stroke};

/// Plotters takes whole numbers only, so it draws this many units to the point.
const UNITS: f64 = 20.0;
/// Plotters' SVG backend divides every font size by this.
const FONT_SIZE_FACTOR: f64 = 1.24;
/// In ems: plotters sets the baseline 0.76 below a top anchor, and digits centre 0.32 above it.
const ANCHOR_ABOVE_MIDDLE: f64 = 0.44;

pub(crate) enum Element {
    Fill(Rect, Colour),
    Line(Vec<Point>, Stroke),
    Marker(Point, Shape, f64, Colour),
    Text(String, Point, Pen),
}

fn units(points: f64) -> i32 {
    (points * UNITS).round() as i32
}

fn place(point: Point) -> (i32, i32) {
    (units(point.0), units(point.1))
}

pub(crate) fn render(page: Rect, paper: Colour, elements: &[Element]) -> String {
    let (mut drawn, (width, height)) = (String::new(), place((page.width, page.height)));
    {
        let area = SVGBackend::with_string(&mut drawn, (width as u32, height as u32)).into_drawing_area();
        let background = Element::Fill(page, paper);
        std::iter::once(&background)
            .chain(elements)
            .for_each(|element| draw(&area, element).expect("drawing into a string cannot fail"));
    }
    // The view box keeps plotters' units, and the size makes them physical.
    let body = drawn.split_once('>').map_or("", |(_, body)| body);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{:.2}pt\" height=\"{:.2}pt\" viewBox=\"0 0 {width} {height}\" \
         stroke-linejoin=\"round\" text-rendering=\"geometricPrecision\">{body}",
        page.width, page.height
    )
}

fn draw(area: &DrawingArea<SVGBackend, Shift>, element: &Element) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    match element {
        Element::Fill(rect, colour) => {
            area.draw(&Rectangle::new([place((rect.x, rect.y)), place((rect.right(), rect.bottom()))], colour.filled()))
        }
        Element::Line(points, stroke) => {
            let (points, style) = (
                points.iter().copied().map(place).collect::<Vec<_>>(),
                stroke.colour.stroke_width(units(stroke.width) as u32),
            );
            match stroke.dash {
                Some((dash, gap)) => area.draw(&DashedPathElement::new(points, units(dash), units(gap), style)),
                None => area.draw(&PathElement::new(points, style)),
            }
        }
        Element::Marker(at, shape, radius, colour) => match corners(*shape) {
            None => area.draw(&Circle::new(place(*at), units(*radius), colour.filled())),
            Some(corners) => {
                let corners: Vec<_> =
                    corners.into_iter().map(|(x, y)| place((at.0 + x * radius, at.1 + y * radius))).collect();
                area.draw(&Polygon::new(corners, colour.filled()))
            }
        },
        Element::Text(text, at, pen) => {
            let family = format!("'{FAMILY}', sans-serif");
            let weight = if pen.font.bold { FontStyle::Bold } else { FontStyle::Normal };
            let font = FontDesc::new(FontFamily::Name(&family), pen.font.size * UNITS * FONT_SIZE_FACTOR, weight);
            let side = match pen.align {
                Align::Start => HPos::Left,
                Align::Middle => HPos::Center,
                Align::End => HPos::Right,
            };
            let lift = ANCHOR_ABOVE_MIDDLE * pen.font.size;
            let (font, anchor) = if pen.upright {
                (font.transform(FontTransform::Rotate270), (at.0 - lift, at.1))
            } else {
                (font, (at.0, at.1 - lift))
            };
            area.draw_text(text, &font.color(&pen.colour).pos(Pos::new(side, VPos::Top)), place(anchor))
        }
    }
}

/// A shape's corners for a radius of 1, sized so that all shapes look equally heavy.
fn corners(shape: Shape) -> Option<Vec<Point>> {
    let (count, turn, radii) = match shape {
        Shape::Circle | Shape::Tick => return None,
        Shape::Square => (4, 0.125, [1.25; 2]),
        Shape::Diamond => (4, 0.0, [1.3; 2]),
        Shape::Up => (3, 0.0, [1.4; 2]),
        Shape::Down => (3, 0.5, [1.4; 2]),
        Shape::Star => (10, 0.0, [1.5, 0.7]),
    };
    let corner = |index: usize| {
        let angle = TAU * (turn + index as f64 / count as f64);
        (radii[index % 2] * angle.sin(), -radii[index % 2] * angle.cos())
    };
    Some((0..count).map(corner).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::font::Font;

    #[test]
    fn text_is_printed_at_its_size_and_stays_text() {
        let text = Element::Text("<b>&".to_owned(), (5.0, 5.0), Pen::new(Font::LABEL, BLACK, Align::Start));
        let svg = render(Rect::new(0.0, 0.0, 234.0, 20.0), WHITE, &[text]);
        let size: f64 = svg.split("font-size=\"").nth(1).unwrap().split('"').next().unwrap().parse().unwrap();
        assert!(svg.contains("width=\"234.00pt\"") && svg.contains("viewBox=\"0 0 4680 400\""));
        assert!((size / UNITS - 8.0).abs() < 1e-6, "{size}");
        assert!(svg.contains("&lt;b&gt;&amp;"));
    }
}
