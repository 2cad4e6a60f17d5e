//! Finding room for a label beside its point.

use crate::geometry::{Point, Rect};

/// How far from its point a label is tried, nearest first. Beyond the first it needs a leader line.
const DISTANCES: [f64; 4] = [4.2, 9.0, 15.0, 23.0];
const DIRECTIONS: [Point; 12] = [
    (1.0, 0.0),
    (-1.0, 0.0),
    (0.0, -1.0),
    (0.0, 1.0),
    (0.7, -0.7),
    (-0.7, -0.7),
    (0.7, 0.7),
    (-0.7, 0.7),
    (0.95, -0.35),
    (-0.95, -0.35),
    (0.95, 0.35),
    (-0.95, 0.35),
];

pub(super) struct Room {
    pub bounds: Rect,
    /// Markers, which no label may cover.
    pub markers: Vec<Rect>,
    /// Lines, which a label covers only if it has nowhere better.
    pub segments: Vec<(Point, Point)>,
    pub labels: Vec<Rect>,
    pub leaders: Vec<(Point, Point)>,
}

pub(super) struct Placed {
    pub area: Rect,
    pub leader: Option<(Point, Point)>,
}

impl Room {
    pub fn place(&mut self, point: Point, width: f64, height: f64) -> Option<Placed> {
        let mut best: Option<(f64, Placed)> = None;
        for (ring, distance) in DISTANCES.into_iter().enumerate() {
            for (turn, (dx, dy)) in DIRECTIONS.into_iter().enumerate() {
                let side = |step: f64, size: f64| {
                    if step.abs() < 0.5 { -size / 2.0 } else { size * (step.signum() - 1.0) / 2.0 }
                };
                let (x, y) = (point.0 + dx * distance, point.1 + dy * distance);
                let area = Rect::new(x + side(dx, width), y + side(dy, height), width, height);
                let leader =
                    (ring > 0).then(|| ((point.0 + 3.0 * dx, point.1 + 3.0 * dy), area.grown(0.6).nearest(point)));
                let placed = Placed { area, leader };
                let cost = self.cost(point, &placed).map(|cost| cost + 3.0 * ring as f64 + 0.1 * turn as f64);
                if let Some(cost) = cost.filter(|cost| best.as_ref().is_none_or(|best| *cost < best.0)) {
                    best = Some((cost, placed));
                }
            }
        }
        let (_, placed) = best?;
        self.labels.push(placed.area);
        self.leaders.extend(placed.leader);
        Some(placed)
    }

    /// `None` where the label cannot go at all.
    fn cost(&self, point: Point, &Placed { area, leader }: &Placed) -> Option<f64> {
        let cuts = |area: &Rect| leader.is_some_and(|(from, to)| area.is_crossed_by(from, to));
        let is_blocked = self.labels.iter().any(|label| label.grown(1.0).overlaps(area) || cuts(label))
            || self.markers.iter().any(|marker| marker.overlaps(area))
            || self.leaders.iter().any(|&(from, to)| area.is_crossed_by(from, to));
        if is_blocked || !self.bounds.contains(area) {
            return None;
        }
        let others = || self.markers.iter().filter(|marker| !marker.contains(Rect::around(point, 0.0)));
        // With no leader, a label that lies as close to another marker could be taken for that one's.
        let rivals =
            others().filter(|marker| leader.is_none() && marker.grown(2.5).overlaps(area) || cuts(marker)).count();
        let crossings = self.segments.iter().filter(|&&(from, to)| area.is_crossed_by(from, to)).count();
        Some(5.0 * rivals as f64 + 7.0 * crossings.min(3) as f64)
    }
}
