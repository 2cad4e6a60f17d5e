//! Which of the lines that the diffs trace to the snapshot really come from there.

use std::ops::Range;

use super::Lineage;
use super::before::Before;
use super::origins::Origin;
use super::place::Place;

impl Lineage {
    /// A diff also pairs the braces and blank lines of unrelated code, so a plain line needs a witness: a distinctive
    /// line that survives together with it, or a function of the same name in which it occurs just once.
    pub(super) fn survivors(&self, before: &Before, range: &Range<usize>) -> Vec<Place> {
        let origins = &before.origins;
        let place = |at: usize| match origins[at] {
            Origin::Snapshot { file, line } => {
                Some((at, Place { file, first: line, last: line, weight: before.text.weight(at..at + 1), lines: 1 }))
            }
            _ => None,
        };
        let is_witness =
            |at: usize| place(at).is_some_and(|(_, place)| self.text(place.file).is_distinctive(place.first as usize));
        let follows_on = |above: usize| origins[above].is_snapshot() && origins[above].plus(1) == origins[above + 1];
        let run_start = |at: usize| (0..at).rev().take_while(|&above| follows_on(above)).last().unwrap_or(at);
        let run_end = |at: usize| (at..origins.len() - 1).take_while(|&above| follows_on(above)).count() + at + 1;

        if let Some((first, last)) =
            range.clone().find(|&at| is_witness(at)).zip(range.clone().rfind(|&at| is_witness(at)))
        {
            let vouched = run_start(first).max(range.start)..run_end(last).min(range.end);
            return vouched.filter_map(place).map(|(_, place)| place).collect();
        }
        let survivors: Vec<(usize, Place)> = range.clone().filter_map(place).collect();
        let (kept, whole) =
            (survivors.iter().map(|(_, place)| place.weight).sum::<u32>(), before.text.weight(range.clone()));
        if whole > 0 && 2 * kept <= whole {
            return Vec::new();
        }
        let is_vouched = |(at, place): &(usize, Place)| {
            let top = run_start(*at);
            if (top..*at).rev().any(is_witness) || top == 0 && place.first as usize == *at && *at > 0 {
                return true;
            }
            match self.functions_around(before, &(*at..*at + 1), place) {
                (None, None) => (*at..run_end(*at)).any(is_witness) || top == 0 && run_end(*at) == origins.len(),
                (Some(now), Some(then)) if now.name == then.name => {
                    before.text.is_alone_in(*at, &now) && self.text(place.file).is_alone_in(place.first as usize, &then)
                }
                _ => false,
            }
        };
        survivors.into_iter().filter(is_vouched).map(|(_, place)| place).collect()
    }
}
