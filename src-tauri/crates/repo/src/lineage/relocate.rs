//! Finds moved and reformatted lines in the snapshot, by the longest stretch of equal tokens around each.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::Lineage;
use super::before::Before;
use super::origins::Version;
use super::place::Place;
use super::tokens::{DISTINCTIVE, Token, weight};
use crate::trees;

/// The weight that a stretch needs to place a line in another file than its own.
const FOREIGN: u32 = 24;
/// A token that occurs more often than this starts no search.
const MAX_SEEDS: usize = 2000;
/// A line of common tokens is looked for by this many tokens on either side.
const NEIGHBOURS: usize = 12;

/// The file and position of each token in the audited files.
pub(super) type Index = HashMap<u64, Vec<(u32, u32)>>;

/// The versions before the fix that continue a file of the snapshot, with their paths.
type Heirs = HashMap<u32, Vec<(String, Arc<Version>)>>;

/// Tokens before the fix that equal those of a snapshot file from the position `there`.
#[derive(Clone, PartialEq, Eq)]
struct Stretch {
    here: Range<usize>,
    file: u32,
    there: usize,
    weight: u32,
}

impl Lineage {
    /// The places of those lines that have exactly one best match.
    pub(super) fn relocate(&self, before: &Before, range: &Range<usize>) -> Vec<Place> {
        let mut heirs = Heirs::new();
        let all = before.text.positions(range.clone());
        if all.is_empty() {
            return self.relocate_empty(before, range, all.start, &mut heirs).into_iter().collect();
        }
        let is_plain = before.text.weight(range.clone()) < DISTINCTIVE;
        let mut places = Vec::new();
        let mut stretch: Option<Stretch> = None;
        for line in range.clone() {
            let own = before.text.positions(line..line + 1);
            if own.is_empty() {
                continue;
            }
            stretch = stretch
                .filter(|it| own.end <= it.here.end)
                .or_else(|| self.best_stretch(before, &own, is_plain, &mut heirs));
            places.extend(stretch.as_ref().map(|stretch| Place {
                file: stretch.file,
                first: self.line_of(stretch, own.start),
                last: self.line_of(stretch, own.end - 1),
                weight: before.text.weight(line..line + 1),
                lines: 1,
            }));
        }
        places
    }

    /// Lines without tokens, such as `);`, keep their distance from the last token above them, as far as there is room.
    fn relocate_empty(&self, before: &Before, range: &Range<usize>, next: usize, heirs: &mut Heirs) -> Option<Place> {
        let above = next.checked_sub(1)?;
        let line = before.text.tokens[above].line as usize;
        let is_plain = before.text.weight(line..line + 1) < DISTINCTIVE;
        let stretch = self.best_stretch(before, &before.text.positions(line..line + 1), is_plain, heirs)?;
        let (text, top) = (self.text(stretch.file), self.line_of(&stretch, above));
        let below =
            text.tokens.get(stretch.there + next - stretch.here.start).map_or(text.lines() as u32, |it| it.line);
        let shifted = |at: usize| (top + (at - line) as u32).min(below.saturating_sub(1).max(top));
        let (first, last) = (shifted(range.start), shifted(range.end - 1));
        Some(Place { file: stretch.file, first, last, weight: 0, lines: last - first + 1 })
    }

    fn line_of(&self, stretch: &Stretch, position: usize) -> u32 {
        self.text(stretch.file).tokens[stretch.there + position - stretch.here.start].line
    }

    /// A plain range, whose neighbours may belong to the next function, and a match of just part of a line have to stay
    /// within a function of the same name. That name also makes up for a line whose neighbours have all changed.
    fn best_stretch(&self, before: &Before, own: &Range<usize>, is_plain: bool, heirs: &mut Heirs) -> Option<Stretch> {
        let tokens = &before.text.tokens;
        let is_light = weight(&tokens[own.clone()]) < DISTINCTIVE;
        let mut stretches: Vec<Stretch> = (self.candidates(before, own).into_iter())
            .filter_map(|(file, start)| self.stretch(before, own, file, start))
            .filter(|stretch| !is_light || self.convinces(before, own, stretch))
            .collect();
        // A line such as `}` belongs to the code above it more than to what follows.
        let rank = |stretch: &Stretch| {
            let lead = if is_light { weight(&tokens[stretch.here.start..own.start]) } else { 0 };
            Reverse((lead, stretch.weight, stretch.here.len(), before.home == Some(stretch.file)))
        };
        stretches.sort_by_cached_key(rank);
        let fits = |stretch: &Stretch| {
            let is_convincing = self.convinces(before, own, stretch);
            if is_convincing && !is_plain && self.fills_lines(stretch, own) {
                return true;
            }
            let (here, there) = (tokens[own.start].line as usize, self.line_of(stretch, own.start));
            let place = Place { file: stretch.file, first: there, last: there, weight: 0, lines: 1 };
            match self.functions_around(before, &(here..here + 1), &place) {
                (Some(now), Some(then)) => now.name == then.name || is_convincing && now.own_name() == then.own_name(),
                (now, then) => is_convincing && now.is_none() && then.is_none(),
            }
        };
        let mut fitting = stretches.into_iter().filter(|it| !self.is_copy(before, own, it, heirs) && fits(it));
        let best = fitting.next()?;
        fitting.next().is_none_or(|second| rank(&second) != rank(&best)).then_some(best)
    }

    /// Whether the stretch covers the whole of the snapshot's lines on which `own` falls.
    fn fills_lines(&self, stretch: &Stretch, own: &Range<usize>) -> bool {
        let (first, last) = (self.line_of(stretch, own.start), self.line_of(stretch, own.end - 1));
        let lines = self.text(stretch.file).positions(first as usize..last as usize + 1);
        stretch.there <= lines.start && lines.end <= stretch.there + stretch.here.len()
    }

    /// Where the line would start in the snapshot, going by the rarest token in it, before it and after it.
    fn candidates(&self, before: &Before, own: &Range<usize>) -> BTreeSet<(u32, usize)> {
        let tokens = &before.text.tokens;
        let index = self.index.get_or_init(|| self.build_index());
        let sites = |position: usize| index.get(&tokens[position].hash).map_or(&[][..], Vec::as_slice);
        let mut candidates = BTreeSet::new();
        let rarest = |part: Range<usize>| part.min_by_key(|&position| sites(position).len());
        let is_rare = |position: &usize| sites(*position).len() <= MAX_SEEDS;
        let seeds: Vec<usize> = match rarest(own.clone()).filter(is_rare) {
            Some(seed) => vec![seed],
            None => {
                let known = |position: &usize| !sites(*position).is_empty();
                let above = (own.start.saturating_sub(NEIGHBOURS)..own.start).rev().take_while(known);
                let below = (own.end..tokens.len()).take(NEIGHBOURS).take_while(known);
                let rarity = |position: &usize| sites(*position).len();
                above.min_by_key(rarity).into_iter().chain(below.min_by_key(rarity)).filter(is_rare).collect()
            }
        };
        for seed in seeds {
            let start = |&(file, site): &(u32, u32)| Some((file, (site as usize + own.start).checked_sub(seed)?));
            candidates.extend(sites(seed).iter().filter_map(start));
        }
        candidates
    }

    fn build_index(&self) -> Index {
        let mut index = Index::new();
        for (file, _) in (0..).zip(&self.files).filter(|(_, path)| self.scope.audits(path)) {
            for (position, token) in (0..).zip(&self.text(file).tokens) {
                index.entry(token.hash).or_default().push((file, position));
            }
        }
        index
    }

    /// Grows a match of the whole line as far as it goes in both directions.
    fn stretch(&self, before: &Before, own: &Range<usize>, file: u32, start: usize) -> Option<Stretch> {
        let (here, there) = (&before.text.tokens, &self.text(file).tokens);
        let same = |(a, b): &(&Token, &Token)| a.hash == b.hash;
        let forward = here[own.start..].iter().zip(there.get(start..)?).take_while(same).count();
        if forward < own.len() {
            return None;
        }
        let back = here[..own.start].iter().rev().zip(there[..start].iter().rev()).take_while(same).count();
        let range = own.start - back..own.start + forward;
        Some(Stretch { weight: weight(&here[range.clone()]), here: range, file, there: start - back })
    }

    /// New code has to border on something, so lines that never moved count only if they enclose the line, or if they
    /// lead up to one that says little by itself.
    fn convinces(&self, before: &Before, own: &Range<usize>, stretch: &Stretch) -> bool {
        let tokens = &before.text.tokens;
        let has_moved = |token: &&Token| !before.origins[token.line as usize].is_snapshot();
        let moved: u32 = tokens[stretch.here.clone()].iter().filter(has_moved).map(|token| token.weight).sum();
        let [above, own, below] =
            [stretch.here.start..own.start, own.clone(), own.end..stretch.here.end].map(|part| weight(&tokens[part]));
        let around = if own < DISTINCTIVE { above } else { 0 }.max(2 * above.min(below));
        moved.max(own + around) >= if before.home == Some(stretch.file) { DISTINCTIVE } else { FOREIGN }
    }

    /// Whether the snapshot's line lives on somewhere else, so that this one is a newer copy. A diff may have paired a
    /// common line by chance, so for such a line its neighbours decide, first those above it.
    fn is_copy(&self, before: &Before, own: &Range<usize>, stretch: &Stretch, heirs: &mut Heirs) -> bool {
        let heirs = heirs.entry(stretch.file).or_insert_with(|| {
            let find = |path: &String| trees::find(before.git, before.tree, path).ok().flatten();
            let entries = self.aliases[stretch.file as usize].iter().filter_map(find);
            entries.map(|entry| (entry.path.clone(), self.version(before.git, before.tree, &entry))).collect()
        });
        let own_lines = before.text.tokens[stretch.here.start].line..=before.text.tokens[stretch.here.end - 1].line;
        let lives_elsewhere = |line: &[Token]| {
            heirs.iter().any(|(path, version)| {
                let heir = version.heir_of(stretch.file, line[0].line);
                heir.is_some_and(|heir| path != before.path || !own_lines.contains(&heir))
            })
        };
        let text = self.text(stretch.file);
        let (above, below) = text.tokens[stretch.there..][..stretch.here.len()].split_at(own.end - stretch.here.start);
        let on_one_line = |a: &Token, b: &Token| a.line == b.line;
        let enough = if text.is_distinctive(self.line_of(stretch, own.end - 1) as usize) { 1 } else { 2 * FOREIGN };
        let (mut seen, mut elsewhere) = (0, 0);
        for line in above.chunk_by(on_one_line).rev().chain(below.chunk_by(on_one_line)) {
            seen += weight(line);
            elsewhere += if lives_elsewhere(line) { weight(line) } else { 0 };
            if seen >= enough {
                break;
            }
        }
        2 * elsewhere > seen
    }
}
