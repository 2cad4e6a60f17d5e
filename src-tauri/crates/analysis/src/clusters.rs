//! Merging the findings of repeated runs into distinct findings.

use probe_model::display::listed;

use crate::analysis::Notes;
use crate::scope::{Config, mask};
use crate::{Error, Result, Scope, remedies};

/// A configuration with several runs, on the repositories where all of them are scored and merged.
pub(crate) struct Repeated<'a> {
    pub config: &'a str,
    pub runs: Vec<u32>,
    pub repos: Vec<u32>,
    /// Its findings of every severity, run after run, so that the first n runs' are a prefix.
    findings: Vec<u32>,
    /// The length of that prefix for n = 1, 2, …
    ends: Vec<usize>,
    /// Duplicates and matches, by place in `findings`.
    duplicates: Vec<(u32, u32)>,
    links: Vec<(u32, u32)>,
}

/// One distinct finding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cluster {
    /// The number of different runs that report it.
    pub k: usize,
    /// Its first member of a severity in view. With none, it counts for recall but not for precision.
    pub shown: Option<u32>,
    pub is_matched: bool,
    last_run: u32,
}

pub(crate) struct Clusters<'r> {
    repeated: &'r Repeated<'r>,
    /// Each finding's cluster, as a place in `clusters`.
    places: Vec<u32>,
    clusters: Vec<Cluster>,
}

impl<'a> Repeated<'a> {
    pub fn new(scope: &Scope<'a>, config: &Config<'a>) -> Option<Self> {
        let is_ready = |repo: &u32| {
            config.runs.iter().all(|&run| scope.coverage(run, *repo).is_some_and(|on| on.scored && on.merged))
        };
        let repos: Vec<u32> = scope.repos.iter().copied().filter(is_ready).collect();
        if config.runs.len() < 2 || repos.is_empty() {
            return None;
        }
        let facts = scope.facts;
        let (is_ready, mut by_run) = (mask(facts.repos.len(), &repos), vec![Vec::new(); config.runs.len()]);
        let place_of_run: Vec<_> =
            (0..facts.runs.len() as u32).map(|run| config.runs.iter().position(|&own| own == run)).collect();
        for (index, finding) in (0..).zip(&facts.findings).filter(|(_, finding)| is_ready[finding.repo as usize]) {
            if let Some(place) = place_of_run[finding.run as usize] {
                by_run[place].push(index);
            }
        }
        let findings: Vec<u32> = by_run.concat();
        let mut places = vec![None; facts.findings.len()];
        (0..).zip(&findings).for_each(|(place, &finding)| places[finding as usize] = Some(place));
        Some(Self {
            config: config.name,
            runs: config.runs.clone(),
            repos,
            findings,
            ends: (1..=by_run.len()).map(|runs| by_run[..runs].iter().map(Vec::len).sum()).collect(),
            duplicates: facts
                .duplicates
                .iter()
                .filter_map(|&(a, b)| places[a as usize].zip(places[b as usize]))
                .collect(),
            links: scope
                .dataset
                .links
                .iter()
                .filter_map(|&(finding, bug)| Some((places[finding as usize]?, bug)))
                .collect(),
        })
    }

    pub fn all(scope: &Scope<'a>, notes: &mut Notes) -> Result<Vec<Self>> {
        require_repeats(scope)?;
        scope.note_unscored_runs(notes);
        let mut all = Vec::new();
        for config in scope.configs.iter().filter(|config| config.runs.len() > 1) {
            let repeated = Self::new(scope, config);
            let used = repeated.as_ref().map_or(&[][..], |repeated| &repeated.repos);
            let left_out = scope.repos.iter().filter(|repo| !used.contains(repo)).map(|&repo| scope.repo_name(repo));
            if used.len() < scope.repos.len() {
                notes.push(format!(
                    "{} leaves out {}, where not every run is scored and merged.",
                    config.name,
                    listed(left_out)
                ));
            }
            all.extend(repeated);
        }
        if all.is_empty() {
            return Err(Error::missing(
                "There is no repository in view on which all the repeated runs are scored, and merged into distinct findings.",
                remedies::MERGE,
            ));
        }
        Ok(all)
    }

    pub fn named(scope: &Scope<'a>, config: &str) -> Result<Self> {
        Self::new(scope, scope.config(config)?).ok_or_else(|| {
            Error::missing(format!("{config} has no merged repeats in view."), "Widen or reset the filter.")
        })
    }

    /// The distinct findings of the first `runs` runs.
    pub fn clusters(&self, scope: &Scope, runs: usize) -> Clusters<'_> {
        let size = self.ends[runs.clamp(1, self.ends.len()) - 1];
        let roots = probe_stats::components(size, &self.duplicates);
        let (mut place_of_root, mut places, mut clusters) = (vec![None; size], Vec::with_capacity(size), Vec::new());
        for (&index, root) in self.findings.iter().zip(roots) {
            let finding = &scope.facts.findings[index as usize];
            let place = *place_of_root[root as usize].get_or_insert_with(|| {
                clusters.push(Cluster { k: 1, shown: None, is_matched: false, last_run: finding.run });
                clusters.len() - 1
            });
            let cluster = &mut clusters[place];
            cluster.k += usize::from(std::mem::replace(&mut cluster.last_run, finding.run) != finding.run);
            if scope.shows_severity(finding.labels) {
                let is_first_match = scope.dataset.is_matched[index as usize] && !cluster.is_matched;
                // A matched cluster is shown by a member that has the match.
                cluster.shown = if is_first_match { Some(index) } else { cluster.shown.or(Some(index)) };
                cluster.is_matched |= is_first_match;
            }
            places.push(place as u32);
        }
        Clusters { repeated: self, places, clusters }
    }
}

pub(crate) fn require_repeats(scope: &Scope) -> Result<()> {
    scope.require_scores()?;
    if scope.configs.iter().any(|config| config.runs.len() > 1) {
        return Ok(());
    }
    Err(Error::missing("No configuration in view was run more than once.", remedies::REPEATS))
}

impl Clusters<'_> {
    pub fn shown(&self) -> impl Iterator<Item = &Cluster> {
        self.clusters.iter().filter(|cluster| cluster.shown.is_some())
    }

    /// How many distinct findings are seen in exactly 1, 2, … `runs` runs.
    pub fn spectrum(&self, runs: usize) -> Vec<usize> {
        let mut counts = vec![0; runs];
        self.shown().for_each(|cluster| counts[cluster.k - 1] += 1);
        counts
    }

    /// Each finding, with the number of runs that report it.
    pub fn findings(&self) -> impl Iterator<Item = (u32, usize)> {
        self.repeated
            .findings
            .iter()
            .zip(&self.places)
            .map(|(&finding, &place)| (finding, self.clusters[place as usize].k))
    }

    /// For each of the study's bugs, the largest k of a distinct finding that matches it.
    pub fn best_k_by_bug(&self, bugs: usize) -> Vec<usize> {
        let mut best = vec![0; bugs];
        for &(finding, bug) in &self.repeated.links {
            if let Some(&place) = self.places.get(finding as usize) {
                best[bug as usize] = best[bug as usize].max(self.clusters[place as usize].k);
            }
        }
        best
    }
}
