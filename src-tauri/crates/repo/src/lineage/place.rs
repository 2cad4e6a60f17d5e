use std::cmp::Reverse;
use std::ops::Range;

/// How much further apart two lines of one range may lie in the snapshot than the range is long.
const MAX_SPREAD: u32 = 30;

/// Where in the snapshot one or more lines are, as indices from 0 with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub file: u32,
    pub first: u32,
    pub last: u32,
    pub weight: u32,
    pub lines: u32,
}

/// Joins places that lie near each other, and keeps the group with the most to say.
pub(super) fn heaviest_cluster(mut places: Vec<Place>, range: &Range<usize>) -> Option<Place> {
    places.sort();
    let reach = range.len() as u32 + MAX_SPREAD;
    let join = |a: Place, b: Place| Place {
        last: a.last.max(b.last),
        weight: a.weight + b.weight,
        lines: a.lines + b.lines,
        ..a
    };
    let clusters = places.chunk_by(|a, b| a.file == b.file && b.first <= a.last + reach);
    clusters
        .filter_map(|cluster| cluster.iter().copied().reduce(join))
        .min_by_key(|place| Reverse((place.weight, place.lines)))
}
