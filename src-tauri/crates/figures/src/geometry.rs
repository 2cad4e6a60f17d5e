use serde::Serialize;
use ts_rs::TS;

/// In points from the top left corner.
pub(crate) type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub(crate) fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    pub(crate) fn between(a: Point, b: Point) -> Self {
        Self::new(a.0.min(b.0), a.1.min(b.1), (a.0 - b.0).abs(), (a.1 - b.1).abs())
    }

    pub(crate) fn around(centre: Point, radius: f64) -> Self {
        Self::between(centre, centre).grown(radius)
    }

    pub(crate) fn grown(self, by: f64) -> Self {
        Self::new(self.x - by, self.y - by, self.width + 2.0 * by, self.height + 2.0 * by)
    }

    pub(crate) fn right(self) -> f64 {
        self.x + self.width
    }

    pub(crate) fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub(crate) fn centre(self) -> Point {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// The point of the rectangle that is closest to `point`.
    pub(crate) fn nearest(self, point: Point) -> Point {
        (point.0.clamp(self.x, self.right()), point.1.clamp(self.y, self.bottom()))
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.x <= other.x && other.right() <= self.right() && self.y <= other.y && other.bottom() <= self.bottom()
    }

    pub(crate) fn is_crossed_by(self, from: Point, to: Point) -> bool {
        let side = |(x, y): Point| ((to.0 - from.0) * (y - from.1) - (to.1 - from.1) * (x - from.0)).signum();
        let corners =
            [(self.x, self.y), (self.right(), self.y), (self.x, self.bottom()), (self.right(), self.bottom())];
        self.overlaps(Self::between(from, to).grown(0.01))
            && corners.iter().any(|&corner| side(corner) != side(corners[0]))
    }
}
