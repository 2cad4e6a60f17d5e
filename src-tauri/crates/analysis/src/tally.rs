//! The counts behind every score, for each run on each repository.

use std::collections::BTreeMap;
use std::sync::Arc;

use probe_model::results::Score;
use probe_stats::bootstrap::RunCounts;
use probe_stats::{f1, mean, ratio};

use crate::frames::{Counts, Source};
use crate::{Result, Scope};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub repos: usize,
    pub bugs: usize,
    pub found: usize,
    pub findings: usize,
    pub matched: usize,
    pub failed_judgements: usize,
    pub failed_passes: usize,
}

impl Tally {
    pub fn recall(&self) -> Option<f64> {
        ratio(self.found as f64, self.bugs as f64)
    }

    pub fn precision(&self) -> Option<f64> {
        ratio(self.matched as f64, self.findings as f64)
    }

    pub fn f1(&self) -> Option<f64> {
        f1(self.recall(), self.precision())
    }
}

struct Cells {
    bugs: BTreeMap<u32, usize>,
    /// Each of these by run and repository.
    findings: Counts,
    matched: Counts,
    found: Counts,
    failed: Counts,
}

pub(crate) struct Tallies<'s, 'a> {
    scope: &'s Scope<'a>,
    cells: Arc<Cells>,
}

impl<'s, 'a> Tallies<'s, 'a> {
    pub fn new(scope: &'s Scope<'a>) -> Result<Self> {
        let cells = scope.dataset.cached(format!("cells {:?}", scope.filter), || {
            let by_cell = |source| -> Result<Counts> { Ok(scope.query(source)?.count_by(["run", "repo"])?) };
            let mut bugs = BTreeMap::new();
            scope.bugs().for_each(|(_, bug)| *bugs.entry(bug.repo).or_default() += 1);
            Ok(Cells {
                bugs,
                findings: by_cell(Source::Findings)?,
                matched: by_cell(Source::MatchedFindings)?,
                found: by_cell(Source::FoundBugs)?,
                failed: by_cell(Source::FailedJudgements)?,
            })
        })?;
        Ok(Self { scope, cells })
    }

    pub fn bugs(&self, repos: &[u32]) -> usize {
        repos.iter().filter_map(|repo| self.cells.bugs.get(repo)).sum()
    }

    /// Every finding of the run in view, scored or not.
    pub fn findings(&self, run: u32) -> usize {
        self.cells.findings.range((run, 0)..=(run, u32::MAX)).map(|(_, count)| count).sum()
    }

    /// Pools the ones of `repos` that the run is scored on.
    pub fn of(&self, run: u32, repos: &[u32]) -> Tally {
        let mut tally = Tally::default();
        for covered in repos.iter().filter_map(|&repo| self.scope.coverage(run, repo)).filter(|covered| covered.scored)
        {
            let count = |counts: &Counts| counts.get(&(run, covered.repo)).copied().unwrap_or(0);
            tally.repos += 1;
            tally.bugs += self.bugs(&[covered.repo]);
            tally.found += count(&self.cells.found);
            tally.findings += count(&self.cells.findings);
            tally.matched += count(&self.cells.matched);
            tally.failed_judgements += count(&self.cells.failed);
            tally.failed_passes += covered.passes_failed.unwrap_or(0);
        }
        tally
    }

    /// The mean over the runs that are scored on any of `repos`.
    pub fn score(&self, config: &str, runs: &[u32], repos: &[u32]) -> Score {
        let scored = runs.iter().map(|&run| (run, self.of(run, repos))).filter(|(_, tally)| tally.repos > 0);
        let (runs, tallies): (Vec<u32>, Vec<Tally>) = scored.unzip();
        let mean_count = |count: fn(&Tally) -> usize| mean(tallies.iter().map(|tally| count(tally) as f64));
        Score {
            config: config.to_owned(),
            runs: Some(runs.len()),
            repos: tallies.iter().map(|tally| tally.repos).min(),
            recall: mean(tallies.iter().map(Tally::recall)),
            precision: mean(tallies.iter().map(Tally::precision)),
            f1: mean(tallies.iter().map(Tally::f1)),
            findings: mean_count(|tally| tally.findings),
            cost_usd: mean(runs.iter().map(|&run| self.cost(run, repos))),
            bugs: mean_count(|tally| tally.bugs),
            found: mean_count(|tally| tally.found),
            matched: mean_count(|tally| tally.matched),
            failed_judgements: Some(tallies.iter().map(|tally| tally.failed_judgements).sum()),
            failed_passes: Some(tallies.iter().map(|tally| tally.failed_passes).sum()),
            ..Score::default()
        }
    }

    /// A run's own total stands only for the whole study. Otherwise every part has to be known.
    pub fn cost(&self, run: u32, repos: &[u32]) -> Option<f64> {
        let is_whole = !self.scope.filter.narrows_repos() && repos.len() == self.scope.repos.len();
        let parts: Vec<Option<f64>> = (self.scope.by_name(repos).into_iter())
            .filter_map(|repo| Some(self.scope.coverage(run, repo)?.cost_usd))
            .collect();
        let sum_of_parts = || if parts.is_empty() { None } else { parts.iter().copied().sum() };
        self.scope.run(run).cost_usd.filter(|_| is_whole).or_else(sum_of_parts)
    }

    pub fn counts(&self, run: u32, repos: &[u32]) -> RunCounts {
        let tallies: Vec<Tally> = repos.iter().map(|&repo| self.of(run, &[repo])).collect();
        let column = |count: fn(&Tally) -> usize| tallies.iter().map(|tally| count(tally) as f64).collect();
        RunCounts {
            bugs: column(|tally| tally.bugs),
            found: column(|tally| tally.found),
            findings: column(|tally| tally.findings),
            matched: column(|tally| tally.matched),
        }
    }
}
