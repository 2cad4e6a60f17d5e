use indexmap::IndexMap;
use probe_model::display::{counted, listed};
use probe_model::facts::{Bug, Coverage, Finding, LabelId, Labels, Mining, Run};
use probe_model::{Facts, Filter, Job, Origin, Parameters};

use crate::analysis::Notes;
use crate::dataset::SEVERITIES;
use crate::frames::{Query, Source};
use crate::{Dataset, Error, Result, remedies};

/// The part of a study that a filter leaves in view.
pub struct Scope<'a> {
    pub dataset: &'a Dataset,
    pub facts: &'a Facts,
    pub filter: &'a Filter,
    pub parameters: &'a Parameters,
    pub job: &'a Job,
    pub(crate) repos: Vec<u32>,
    /// The configurations that have a run on the buggy tree, scored on some repository in view.
    pub(crate) configs: Vec<Config<'a>>,
    shows_repo: Vec<bool>,
    severities: Option<Vec<LabelId>>,
}

pub(crate) struct Config<'a> {
    pub name: &'a str,
    /// Its scored runs, by repeat.
    pub runs: Vec<u32>,
}

impl Config<'_> {
    pub fn first_run(&self) -> u32 {
        self.runs[0]
    }
}

impl<'a> Scope<'a> {
    pub fn new(dataset: &'a Dataset, filter: &'a Filter, parameters: &'a Parameters, job: &'a Job) -> Result<Self> {
        let facts = &dataset.facts;
        check_known("repository", &filter.repos, || facts.repos.iter().map(|repo| repo.name.as_str()).collect())?;
        check_known("configuration", &filter.configs, || dataset.configs())?;
        let lowercase = |values: &[String]| values.iter().map(|value| value.to_lowercase()).collect::<Vec<_>>();
        let (languages, severities) = (lowercase(&filter.languages), lowercase(&filter.severities));
        let is_language =
            |given: &&String| dataset.languages().iter().any(|known| known.to_lowercase() == given.to_lowercase());
        check_known("language", filter.languages.iter().filter(|given| !is_language(given)), || dataset.languages())?;
        check_known("severity", severities.iter().filter(|given| !SEVERITIES.contains(&given.as_str())), || {
            dataset.severities()
        })?;

        let allows = |values: &[String], value: Option<String>| {
            values.is_empty() || value.is_some_and(|value| values.contains(&value))
        };
        let shows_repo: Vec<bool> = (facts.repos.iter())
            .map(|repo| {
                allows(&filter.repos, Some(repo.name.clone()))
                    && allows(&languages, repo.language.as_deref().map(str::to_lowercase))
            })
            .collect();
        let label_ids =
            severities.iter().filter_map(|severity| facts.labels.get_index_of(severity)).map(|id| id as LabelId);
        let mut scope = Self {
            dataset,
            facts,
            filter,
            parameters,
            job,
            repos: (0..).zip(&shows_repo).filter(|(_, shown)| **shown).map(|(repo, _)| repo).collect(),
            configs: Vec::new(),
            shows_repo,
            severities: (!severities.is_empty()).then(|| label_ids.collect()),
        };

        let mut configs: IndexMap<&str, Vec<u32>> = IndexMap::new();
        for (index, run) in
            scope.runs().filter(|(index, run)| !run.on_fixed_tree && !scope.scored_repos(*index).is_empty())
        {
            configs.entry(&run.config).or_default().push(index);
        }
        configs.values_mut().for_each(|runs| runs.sort_by_key(|&run| facts.runs[run as usize].repeat));
        scope.configs = configs.into_iter().map(|(name, runs)| Config { name, runs }).collect();
        Ok(scope)
    }

    pub fn is_published(&self) -> bool {
        self.facts.about.origin == Origin::Published
    }

    pub fn repo_names(&self) -> Vec<&'a str> {
        self.repos.iter().map(|&repo| self.repo_name(repo)).collect()
    }

    /// The repositories in view whose bugs come about in one way.
    pub fn repos_by_mining(&self, mining: Mining) -> Vec<&'a str> {
        self.repos.iter().filter(|&&repo| self.mining(repo) == mining).map(|&repo| self.repo_name(repo)).collect()
    }

    pub(crate) fn mining(&self, repo: u32) -> Mining {
        self.facts.repos[repo as usize].mining
    }

    pub(crate) fn repo_name(&self, repo: u32) -> &'a str {
        &self.facts.repos[repo as usize].name
    }

    pub(crate) fn run(&self, run: u32) -> &'a Run {
        &self.facts.runs[run as usize]
    }

    pub(crate) fn shows_config(&self, name: &str) -> bool {
        self.filter.configs.is_empty() || self.filter.configs.iter().any(|config| config == name)
    }

    pub(crate) fn shows_repo(&self, repo: u32) -> bool {
        self.shows_repo[repo as usize]
    }

    pub(crate) fn shows_severity(&self, labels: Labels) -> bool {
        self.severities.as_ref().is_none_or(|shown| labels.severity.is_some_and(|severity| shown.contains(&severity)))
    }

    /// The runs of the configurations in view, on either tree and scored or not.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (u32, &'a Run)> {
        (0..).zip(&self.facts.runs).filter(|(_, run)| self.shows_config(&run.config))
    }

    pub(crate) fn bugs(&self) -> impl Iterator<Item = (u32, &'a Bug)> {
        (0..)
            .zip(&self.facts.bugs)
            .filter(|(_, bug)| !bug.excluded && self.shows_repo(bug.repo) && self.shows_severity(bug.labels))
    }

    pub(crate) fn bugs_in(&self, repos: &[u32]) -> impl Iterator<Item = (u32, &'a Bug)> + use<'_, 'a> {
        let wanted = mask(self.facts.repos.len(), repos);
        self.bugs().filter(move |(_, bug)| wanted[bug.repo as usize])
    }

    /// The findings in view of some runs in some repositories.
    pub(crate) fn findings_of(
        &self,
        runs: &[u32],
        repos: &[u32],
    ) -> impl Iterator<Item = (u32, &'a Finding)> + use<'_, 'a> {
        let (runs, repos) = (mask(self.facts.runs.len(), runs), mask(self.facts.repos.len(), repos));
        (0..).zip(&self.facts.findings).filter(move |(_, finding)| {
            runs[finding.run as usize] && repos[finding.repo as usize] && self.shows_severity(finding.labels)
        })
    }

    /// Whether the run finds each of the study's bugs.
    pub(crate) fn found_by(&self, run: u32) -> Vec<bool> {
        let links = self.dataset.links.iter().filter(|(finding, _)| self.facts.findings[*finding as usize].run == run);
        mask(self.facts.bugs.len(), &links.map(|&(_, bug)| bug).collect::<Vec<_>>())
    }

    /// How many of the runs find each of the study's bugs.
    pub(crate) fn times_found(&self, runs: &[u32]) -> Vec<usize> {
        let mut times = vec![0; self.facts.bugs.len()];
        for &run in runs {
            times.iter_mut().zip(self.found_by(run)).for_each(|(times, found)| *times += usize::from(found));
        }
        times
    }

    pub(crate) fn coverage(&self, run: u32, repo: u32) -> Option<&'a Coverage> {
        self.dataset.coverage.get(&(run, repo))
    }

    pub(crate) fn is_scored(&self, run: u32, repo: u32) -> bool {
        self.coverage(run, repo).is_some_and(|covered| covered.scored)
    }

    pub(crate) fn scored_repos(&self, run: u32) -> Vec<u32> {
        self.repos_scored_by_all(&[run])
    }

    pub(crate) fn repos_scored_by_all(&self, runs: &[u32]) -> Vec<u32> {
        self.repos.iter().copied().filter(|&repo| runs.iter().all(|&run| self.is_scored(run, repo))).collect()
    }

    pub(crate) fn config(&self, name: &str) -> Result<&Config<'a>> {
        self.configs.iter().find(|config| config.name == name).ok_or_else(|| {
            Error::missing(
                format!("{name} has no scored run in view."),
                "Widen the filter, or choose another configuration.",
            )
        })
    }

    pub(crate) fn covers(&self, config: &Config, repos: &[u32]) -> bool {
        repos.iter().all(|&repo| self.is_scored(config.first_run(), repo))
    }

    /// Whether every one of its runs is scored on all of `repos`, as a mean over the runs needs.
    pub(crate) fn always_covers(&self, config: &Config, repos: &[u32]) -> bool {
        config.runs.iter().all(|&run| repos.iter().all(|&repo| self.is_scored(run, repo)))
    }

    /// Names the runs in view that no table counts, as they are not scored there.
    pub(crate) fn note_unscored_runs(&self, notes: &mut Notes) {
        let is_counted = |run: u32| self.configs.iter().any(|config| config.runs.contains(&run));
        let audits = |run: u32| self.repos.iter().any(|&repo| self.coverage(run, repo).is_some());
        let runs: Vec<&String> = self
            .runs()
            .filter(|(index, run)| !run.on_fixed_tree && audits(*index) && !is_counted(*index))
            .map(|(_, run)| &run.id)
            .collect();
        notes.extend((!runs.is_empty()).then(|| format!("Runs left out, as not scored yet: {}.", listed(runs))));
    }

    /// The configurations whose first run is scored on every repository in view.
    pub(crate) fn complete_configs(&self) -> Vec<&Config<'a>> {
        self.configs.iter().filter(|config| self.covers(config, &self.repos)).collect()
    }

    /// As [`Self::complete_configs`], with a note on those left out.
    pub(crate) fn complete_configs_noted(&self, notes: &mut Notes) -> Vec<&Config<'a>> {
        let partial: Vec<&str> =
            self.configs.iter().filter(|config| !self.covers(config, &self.repos)).map(|config| config.name).collect();
        if !partial.is_empty() {
            notes.push(format!("Left out, as not scored on every repository in view: {}.", listed(partial)));
        }
        self.complete_configs()
    }

    /// The repositories in the order that resampling takes them, which no order of rows can change.
    pub(crate) fn by_name(&self, repos: &[u32]) -> Vec<u32> {
        let mut repos = repos.to_vec();
        repos.sort_by_key(|&repo| self.repo_name(repo));
        repos
    }

    /// The records of the repositories and severities in view.
    pub(crate) fn query(&self, source: Source) -> Result<Query> {
        let query =
            self.dataset.frames.query(source).among("repo", self.filter.narrows_repos().then_some(&self.repos))?;
        Ok(query.among("severity", self.severities.as_deref())?)
    }

    pub(crate) fn require_repos(&self) -> Result<()> {
        match (self.facts.repos.is_empty(), self.repos.is_empty()) {
            (true, _) => Err(Error::missing("The study is empty.", remedies::ADD_REPO)),
            (_, true) => Err(Error::missing("The filter leaves no repository.", "Widen or reset the filter.")),
            _ => Ok(()),
        }
    }

    /// Fails where the bugs of all of `repos` are unknown.
    pub(crate) fn require_mined(&self, repos: &[u32]) -> Result<()> {
        if repos.is_empty() || repos.iter().any(|&repo| self.mining(repo) != Mining::Due) {
            return Ok(());
        }
        let names = listed(repos.iter().map(|&repo| self.repo_name(repo)));
        Err(Error::missing(format!("There is no reference set yet for {names}."), remedies::MINE))
    }

    pub(crate) fn require_scores(&self) -> Result<()> {
        self.require_repos()?;
        self.require_mined(&self.repos)?;
        let has_scores =
            self.facts.coverage.iter().any(|covered| covered.scored && !self.run(covered.run).on_fixed_tree);
        match self.facts.runs.len() {
            _ if !self.configs.is_empty() => Ok(()),
            _ if has_scores => Err(Error::missing("The filter leaves no scored run.", "Widen or reset the filter.")),
            0 => Err(Error::missing("The study has no runs yet.", remedies::ADD_RUN)),
            runs => Err(Error::missing(
                format!("The study has {}, but none is scored yet.", counted(runs, "run")),
                remedies::MATCH,
            )),
        }
    }
}

pub(crate) fn check_known<'v, 'k>(
    flag: &'static str,
    given: impl IntoIterator<Item = &'v String>,
    known: impl Fn() -> Vec<&'k str>,
) -> Result<()> {
    let Some(value) = given.into_iter().find(|value| !known().contains(&value.as_str())) else { return Ok(()) };
    // The likely meaning goes first, where a long list will not cut it off.
    let mut known = known();
    known.sort_by_key(|name| !name.to_lowercase().contains(&value.to_lowercase()));
    let known = if known.is_empty() { "none".to_owned() } else { listed(known.iter().map(|name| format!("{name:?}"))) };
    Err(Error::UnknownValue { flag, value: value.clone(), known })
}

pub(crate) fn mask(len: usize, members: &[u32]) -> Vec<bool> {
    let mut mask = vec![false; len];
    members.iter().for_each(|&member| mask[member as usize] = true);
    mask
}
