//! Which finders together find the most bugs, for a number of finders or for a price.

use std::cmp::Ordering;

/// Up to this many finders, every subset is tried.
pub const MOST_FOR_EXACT_SEARCH: usize = 20;

#[derive(Clone, Debug)]
pub struct Finder {
    /// Whether it finds each bug.
    pub finds: Vec<bool>,
    pub cost: Option<f64>,
    /// How much it gives its user to read.
    pub findings: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Team {
    pub members: Vec<usize>,
    pub found: usize,
    pub cost: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Teams {
    /// The best team of one, of two, and so on. Among equals the cheaper wins, and then the terser.
    pub by_size: Vec<Team>,
    /// For each size, how many other teams find as many bugs.
    pub ties: Vec<usize>,
    /// The teams that no cheaper team equals, cheapest first. All their members have a cost.
    pub by_cost: Vec<Team>,
    pub exact: bool,
}

pub fn best_teams(finders: &[Finder]) -> Teams {
    let bugs = finders.first().map_or(0, |finder| finder.finds.len());
    let pack = |chunk: &[bool]| chunk.iter().fold(0, |word, &found| word << 1 | u64::from(found));
    let mut search = Search {
        finders,
        bits: finders.iter().map(|finder| finder.finds.chunks(64).map(pack).collect()).collect(),
        ties: vec![0; finders.len()],
        unions: vec![vec![0; bugs.div_ceil(64)]; finders.len() + 1],
        members: Vec::new(),
        by_size: vec![None; finders.len()],
        cheapest_by_found: vec![None; bugs + 1],
    };
    let exact = finders.len() <= MOST_FOR_EXACT_SEARCH;
    if exact {
        search.try_all(0);
    } else {
        search.grow_greedily(|gain, _| gain);
        search.grow_greedily(|gain, cost| cost.map_or(-1.0, |cost| gain / cost.max(1e-9)));
    }

    let mut by_cost: Vec<Team> = Vec::new();
    for team in search.cheapest_by_found.into_iter().skip(1).rev().flatten() {
        if by_cost.last().is_none_or(|better| team.cost < better.cost) {
            by_cost.push(team);
        }
    }
    by_cost.reverse();
    Teams { by_size: search.by_size.into_iter().flatten().collect(), ties: search.ties, by_cost, exact }
}

struct Search<'a> {
    finders: &'a [Finder],
    bits: Vec<Vec<u64>>,
    ties: Vec<usize>,
    /// The bugs that the first 0, 1, 2… members find between them.
    unions: Vec<Vec<u64>>,
    members: Vec<usize>,
    by_size: Vec<Option<Team>>,
    cheapest_by_found: Vec<Option<Team>>,
}

impl Search<'_> {
    fn try_all(&mut self, from: usize) {
        for finder in from..self.finders.len() {
            self.add(finder);
            self.try_all(finder + 1);
            self.members.pop();
        }
    }

    fn grow_greedily(&mut self, worth: fn(f64, Option<f64>) -> f64) {
        let mut found = 0;
        self.members.clear();
        loop {
            let mut best: Option<(f64, usize)> = None;
            for finder in 0..self.finders.len() {
                if !self.members.contains(&finder) {
                    let worth = worth((self.add(finder) - found) as f64, self.finders[finder].cost);
                    self.members.pop();
                    best = best.filter(|best| best.0 >= worth).or(Some((worth, finder)));
                }
            }
            let Some((_, finder)) = best else { return };
            found = self.add(finder);
        }
    }

    /// Adds a member, keeps the team if it is a best one so far, and tells how many bugs it finds.
    fn add(&mut self, finder: usize) -> usize {
        let size = self.members.len();
        self.members.push(finder);
        let (before, after) = self.unions.split_at_mut(size + 1);
        let mut found = 0;
        for ((union, earlier), own) in after[0].iter_mut().zip(&before[size]).zip(&self.bits[finder]) {
            *union = earlier | own;
            found += union.count_ones() as usize;
        }
        let cost: Option<f64> = self.members.iter().map(|&member| self.finders[member].cost).sum();
        let burden = |cost: Option<f64>, members: &[usize]| {
            (cost.unwrap_or(f64::INFINITY), members.iter().map(|&member| self.finders[member].findings).sum::<usize>())
        };
        let is_cheaper = |than: &Team| burden(cost, &self.members) < burden(than.cost, &than.members);
        match self.by_size[size].as_ref().map(|best| found.cmp(&best.found)) {
            Some(Ordering::Equal) => self.ties[size] += 1,
            Some(Ordering::Greater) => self.ties[size] = 0,
            _ => {}
        }
        let team = || Some(Team { members: self.members.clone(), found, cost });
        if self.by_size[size].as_ref().is_none_or(|best| found > best.found || found == best.found && is_cheaper(best))
        {
            self.by_size[size] = team();
        }
        if cost.is_some() && self.cheapest_by_found[found].as_ref().is_none_or(is_cheaper) {
            self.cheapest_by_found[found] = team();
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finder(bugs: &[usize], cost: Option<f64>) -> Finder {
        Finder { finds: (0..70).map(|bug| bugs.contains(&bug)).collect(), cost, findings: bugs.len() }
    }

    #[test]
    fn the_best_pair_need_not_hold_the_best_finder() {
        let finders =
            [finder(&[1, 2, 3, 69], Some(10.0)), finder(&[0, 1, 2], Some(1.0)), finder(&[3, 68, 69], Some(2.0))];
        let teams = best_teams(&finders);
        assert_eq!(teams.by_size[0].members, [0]);
        assert_eq!(teams.by_size[1], Team { members: vec![1, 2], found: 6, cost: Some(3.0) });
        assert_eq!(teams.by_cost.iter().map(|team| team.found).collect::<Vec<_>>(), [3, 6]);
    }

    #[test]
    fn a_tie_is_counted_and_goes_to_the_terser_finder() {
        let teams = best_teams(&[Finder { findings: 90, ..finder(&[1], None) }, finder(&[2], None), finder(&[], None)]);
        assert_eq!((&teams.by_size[0].members, teams.ties[0]), (&vec![1], 1));
    }

    #[test]
    fn an_unknown_cost_is_not_free() {
        let teams = best_teams(&[finder(&[1, 2, 3], None), finder(&[4], Some(5.0))]);
        assert_eq!(teams.by_cost, [Team { members: vec![1], found: 1, cost: Some(5.0) }]);
    }

    #[test]
    fn many_finders_are_searched_greedily_and_marked() {
        let finders: Vec<Finder> = (0..30).map(|own| finder(&[own], Some(1.0))).collect();
        let teams = best_teams(&finders);
        assert!(!teams.exact);
        assert_eq!(teams.by_size.iter().map(|team| team.found).collect::<Vec<_>>(), (1..=30).collect::<Vec<_>>());
    }
}
