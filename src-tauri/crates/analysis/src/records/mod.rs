//! From a drawn value back to the records that it was computed from.

mod control;
mod pipeline;

use probe_model::facts::Labels;
use probe_model::{Dimension, HUMAN, RecordKind, Selection};

use crate::clusters::{Cluster, Repeated};
use crate::scope::Config;
use crate::tables::activity::month_of;
use crate::tables::like_for_like::ablations;
use crate::tables::pool::Pool;
use crate::tables::repeats::other_models;
use crate::tables::types::label_of;
use crate::tables::validity::{PANEL_OUTCOMES, PERSON_OUTCOMES, judged};
use crate::{Error, Result, Scope};

/// A record, by its key in the store.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub key: u32,
    /// How many of the group's runs find this bug, or report this distinct finding.
    pub times: usize,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub label: String,
    pub kind: RecordKind,
    pub members: Vec<Member>,
    /// The runs that `times` counts among, or 0 where it counts nothing.
    pub of_runs: usize,
}

#[derive(Clone, Debug)]
pub struct Behind {
    pub groups: Vec<Group>,
    /// The runs whose findings belong beside the bugs.
    pub run_ids: Vec<String>,
}

pub fn behind(scope: &Scope, selection: &Selection) -> Result<Behind> {
    if scope.is_published() {
        return Err(Error::needs_records());
    }
    let lister = Lister { scope };
    let (groups, runs) = match selection {
        Selection::Score { config, repos } => {
            let configs = match config {
                Some(name) => vec![scope.config(name)?],
                None => scope.configs.iter().filter(|config| scope.always_covers(config, &scope.repos)).collect(),
            };
            lister.score(configs.into_iter().flat_map(|config| config.runs.clone()).collect(), &lister.repos(repos))
        }
        Selection::Harness { config } => {
            let ablation = ablations(scope)
                .into_iter()
                .find(|ablation| ablation.members.iter().any(|member| member.1.name == config));
            lister
                .score(scope.config(config)?.runs.clone(), &ablation.map(|ablation| ablation.repos).unwrap_or_default())
        }
        Selection::Run { run_id } => {
            lister.score(scope.runs().filter(|run| run.1.id == *run_id).map(|run| run.0).collect(), &scope.repos)
        }
        Selection::Repo { repo } => {
            let (runs, repos) = (all_runs(scope), lister.repos(std::slice::from_ref(repo)));
            scope.require_mined(&repos)?;
            (vec![lister.bugs("Reference bugs", &runs, scope.bugs_in(&repos).map(|(bug, _)| bug))], runs)
        }
        Selection::Label { dimension, label } => {
            let runs = first_runs(&scope.complete_configs());
            let has_label = |labels| label_of(scope.facts, *dimension, labels) == Some(label);
            (
                vec![lister.labelled_bugs(&runs, &has_label), lister.labelled_findings("Findings", &runs, &has_label)],
                runs,
            )
        }
        Selection::Distributions { a, b } => lister.distributions([a, b])?,
        Selection::Ensemble { config, runs, k } => lister.ensemble(&Repeated::named(scope, config)?, *runs, *k),
        Selection::Spectrum { config, k } => {
            let repeated = Repeated::named(scope, config)?;
            (lister.distinct(&repeated, repeated.runs.len(), &|cluster| cluster.k == *k).into(), repeated.runs)
        }
        Selection::Overlap { config, category } => lister.overlap(&Repeated::named(scope, config)?, category),
        Selection::Rediscovery { config, k } => lister.rediscovery(&Repeated::named(scope, config)?, *k),
        Selection::BugPool { bin } => {
            let pool = Pool::get(scope, &mut Vec::new())?;
            let bugs = pool.bugs.iter().filter(|bug| bin.is_none_or(|bin| bin == bug.1)).map(|bug| bug.0);
            (vec![lister.bugs("Reference bugs", &[], bugs)], all_runs(scope))
        }
        Selection::FixActivity { repo, month } => {
            (vec![lister.commits(&lister.repos(repo.as_slice()), month)], Vec::new())
        }
        Selection::Validity { config, matched } => {
            let mut judged = judged(scope)?;
            judged.retain(|one| {
                config.as_ref().is_none_or(|name| name == one.config)
                    && matched.is_none_or(|wanted| one.is_matched == Some(wanted))
            });
            let group = |(outcome, label)| {
                lister.findings(label, judged.iter().filter(|one| one.panel == outcome).map(|one| one.finding))
            };
            (["Confirmed", "Rejected", "Abstained"].into_iter().enumerate().map(group).collect(), all_runs(scope))
        }
        Selection::Agreement { person, panel } => {
            let mut judged = judged(scope)?;
            judged.retain(|one| {
                PANEL_OUTCOMES[one.panel] == panel && one.person.is_some_and(|grade| PERSON_OUTCOMES[grade] == person)
            });
            (vec![lister.findings("Findings", judged.iter().map(|one| one.finding))], all_runs(scope))
        }
        Selection::Pair { a, b, repos, first } => {
            lister.pair([scope.config(a)?, scope.config(b)?], &lister.repos(repos), first.as_deref())
        }
        Selection::Unique { config } => lister.unique(config.as_deref().map(|name| scope.config(name)).transpose()?),
        Selection::Combination { configs } => {
            let runs = first_runs(&configs.iter().map(|name| scope.config(name)).collect::<Result<Vec<_>>>()?);
            (lister.found_and_missed(&runs, &scope.repos).into(), runs)
        }
        Selection::Candidates { config } => lister.candidates(config)?,
        Selection::Funnel { stage } => lister.stage(stage)?,
        Selection::Trees { model, config } => lister.trees(model.as_deref(), config.as_deref())?,
        Selection::Believers { model } => lister.believers(model.as_deref()),
        Selection::Repairs { repo } => lister.repairs(&lister.repos(repo.as_slice())),
        Selection::Readings { reading, execution } => lister.readings(reading, execution.as_deref()),
        Selection::Leads { finding_id } => lister.leads(finding_id.as_deref())?,
        Selection::Findings { repo, run_ids } => {
            let runs: Vec<u32> = scope.runs().filter(|run| run_ids.contains(&run.1.id)).map(|run| run.0).collect();
            let findings = scope.findings_of(&runs, &lister.repos(std::slice::from_ref(repo)));
            (vec![lister.findings("Findings", findings.map(|finding| finding.0))], runs)
        }
    };
    Ok(Behind { groups, run_ids: runs.into_iter().map(|run| scope.run(run).id.clone()).collect() })
}

/// Every bug or every finding in view, for browsing. Unlike a score, this takes in the excluded
/// bugs, and the findings that are not scored or are on the fixed tree.
pub fn all(scope: &Scope, kind: RecordKind) -> Result<Behind> {
    if scope.is_published() {
        return Err(Error::needs_records());
    }
    let (lister, runs) = (Lister { scope }, scope.runs().map(|run| run.0).collect::<Vec<_>>());
    let groups = if kind == RecordKind::Bug {
        scope.require_mined(&scope.repos)?;
        let (scored, bugs) = (all_runs(scope), (0..).zip(&scope.facts.bugs));
        let (excluded, counted): (Vec<_>, Vec<_>) = bugs
            .filter(|(_, bug)| scope.shows_repo(bug.repo) && scope.shows_severity(bug.labels))
            .partition(|(_, bug)| bug.excluded);
        let unscored = counted.iter().filter(|(_, bug)| !scored.iter().any(|&run| scope.is_scored(run, bug.repo)));
        let [found, missed] = lister.found_and_missed(&scored, &scope.repos);
        vec![
            found,
            missed,
            lister.bugs("Not scored", &[], unscored.map(|bug| bug.0)),
            lister.bugs("Excluded", &[], excluded.iter().map(|bug| bug.0)),
        ]
    } else {
        let (fixed, buggy): (Vec<u32>, Vec<u32>) = runs.iter().partition(|&&run| scope.run(run).on_fixed_tree);
        let unscored =
            scope.findings_of(&buggy, &scope.repos).filter(|(_, finding)| !scope.is_scored(finding.run, finding.repo));
        let [matched, unmatched] = lister.matched_and_unmatched(&buggy, &scope.repos);
        let fixed = scope.findings_of(&fixed, &scope.repos).map(|finding| finding.0);
        vec![
            matched,
            unmatched,
            lister.findings("Not scored", unscored.map(|finding| finding.0)),
            lister.findings("Fixed tree", fixed),
        ]
    };
    Ok(Behind { groups, run_ids: runs.into_iter().map(|run| scope.run(run).id.clone()).collect() })
}

fn all_runs(scope: &Scope) -> Vec<u32> {
    scope.configs.iter().flat_map(|config| config.runs.iter().copied()).collect()
}

fn first_runs(configs: &[&Config]) -> Vec<u32> {
    configs.iter().map(|config| config.first_run()).collect()
}

/// Groups, and the runs that they concern.
type Listing = (Vec<Group>, Vec<u32>);

struct Lister<'s, 'a> {
    scope: &'s Scope<'a>,
}

impl Lister<'_, '_> {
    /// The repositories in view of these names, or all of them where none is named.
    fn repos(&self, names: &[String]) -> Vec<u32> {
        let is_named = |repo: &u32| names.is_empty() || names.iter().any(|name| name == self.scope.repo_name(*repo));
        self.scope.repos.iter().copied().filter(is_named).collect()
    }

    fn bugs(&self, label: &str, runs: &[u32], bugs: impl Iterator<Item = u32>) -> Group {
        let times = self.scope.times_found(runs);
        let members =
            bugs.map(|bug| Member { key: self.scope.facts.bugs[bug as usize].key, times: times[bug as usize] });
        Group { label: label.to_owned(), kind: RecordKind::Bug, members: members.collect(), of_runs: runs.len() }
    }

    fn counted_findings(&self, label: &str, of_runs: usize, findings: impl Iterator<Item = (u32, usize)>) -> Group {
        let members =
            findings.map(|(finding, times)| Member { key: self.scope.facts.findings[finding as usize].key, times });
        Group { label: label.to_owned(), kind: RecordKind::Finding, members: members.collect(), of_runs }
    }

    fn findings(&self, label: &str, findings: impl Iterator<Item = u32>) -> Group {
        self.counted_findings(label, 0, findings.map(|finding| (finding, 0)))
    }

    fn commits(&self, repos: &[u32], month: &str) -> Group {
        let commits = self
            .scope
            .facts
            .commits
            .iter()
            .filter(|commit| repos.contains(&commit.repo) && month_of(commit) == Some(month));
        let members = commits.map(|commit| Member { key: commit.key, times: 0 }).collect();
        Group { label: "Bug-fixing commits".to_owned(), kind: RecordKind::Commit, members, of_runs: 0 }
    }

    /// Splits the bugs of `repos` by a test, each part with its label.
    fn split_bugs(&self, labels: [&str; 2], runs: &[u32], repos: &[u32], test: impl Fn(usize) -> bool) -> [Group; 2] {
        let (yes, no): (Vec<u32>, Vec<u32>) =
            self.scope.bugs_in(repos).map(|(bug, _)| bug).partition(|&bug| test(bug as usize));
        [self.bugs(labels[0], runs, yes.into_iter()), self.bugs(labels[1], runs, no.into_iter())]
    }

    /// A bug counts as missed only where one of the runs was scored.
    fn found_and_missed(&self, runs: &[u32], repos: &[u32]) -> [Group; 2] {
        let scored: Vec<u32> =
            repos.iter().copied().filter(|&repo| runs.iter().any(|&run| self.scope.is_scored(run, repo))).collect();
        let times = self.scope.times_found(runs);
        self.split_bugs(["Found", "Missed"], runs, &scored, |bug| times[bug] > 0)
    }

    fn matched_and_unmatched(&self, runs: &[u32], repos: &[u32]) -> [Group; 2] {
        let scored =
            self.scope.findings_of(runs, repos).filter(|(_, finding)| self.scope.is_scored(finding.run, finding.repo));
        let (matched, unmatched): (Vec<u32>, Vec<u32>) =
            scored.map(|(finding, _)| finding).partition(|&finding| self.scope.dataset.is_matched[finding as usize]);
        [self.findings("Matched", matched.into_iter()), self.findings("Unmatched", unmatched.into_iter())]
    }

    fn score(&self, mut runs: Vec<u32>, repos: &[u32]) -> Listing {
        runs.retain(|&run| repos.iter().any(|&repo| self.scope.is_scored(run, repo)));
        (
            self.found_and_missed(&runs, repos).into_iter().chain(self.matched_and_unmatched(&runs, repos)).collect(),
            runs,
        )
    }

    fn labelled_bugs(&self, runs: &[u32], test: &dyn Fn(Labels) -> bool) -> Group {
        self.bugs("Reference bugs", runs, self.scope.bugs().filter(|(_, bug)| test(bug.labels)).map(|(bug, _)| bug))
    }

    fn labelled_findings(&self, label: &str, runs: &[u32], test: &dyn Fn(Labels) -> bool) -> Group {
        let findings = self.scope.findings_of(runs, &self.scope.repos).filter(|(_, finding)| test(finding.labels));
        self.findings(label, findings.map(|(finding, _)| finding))
    }

    fn distributions(&self, sides: [&String; 2]) -> Result<Listing> {
        let is_typed = |labels: Labels| labels.category.is_some();
        let configs = sides.iter().filter(|side| **side != HUMAN).map(|side| self.scope.config(side));
        let runs = first_runs(&configs.collect::<Result<Vec<_>>>()?);
        let group = |side: &String| match self.scope.config(side) {
            Ok(config) => self.labelled_findings(side, &[config.first_run()], &is_typed),
            Err(_) => self.labelled_bugs(&runs, &is_typed),
        };
        Ok((sides.map(group).into(), runs))
    }

    /// The distinct findings of the first `runs` runs that pass a test, each shown by one member.
    fn distinct(&self, repeated: &Repeated, runs: usize, test: &dyn Fn(&Cluster) -> bool) -> [Group; 2] {
        let clusters = repeated.clusters(self.scope, runs);
        [("Matched", true), ("Unmatched", false)].map(|(label, is_matched)| {
            let kept = clusters.shown().filter(|cluster| cluster.is_matched == is_matched && test(cluster));
            self.counted_findings(label, runs, kept.filter_map(|cluster| Some((cluster.shown?, cluster.k))))
        })
    }

    fn ensemble(&self, repeated: &Repeated, runs: usize, k: usize) -> Listing {
        let used = &repeated.runs[..runs.min(repeated.runs.len())];
        let best_k = repeated.clusters(self.scope, runs).best_k_by_bug(self.scope.facts.bugs.len());
        let bugs = self.split_bugs(["Found", "Missed"], used, &repeated.repos, |bug| best_k[bug] >= k);
        (bugs.into_iter().chain(self.distinct(repeated, runs, &|cluster| cluster.k >= k)).collect(), used.to_vec())
    }

    fn overlap(&self, repeated: &Repeated, category: &str) -> Listing {
        let (scope, runs) = (self.scope, repeated.runs.len());
        let is_of_type = |labels| {
            scope.shows_severity(labels) && label_of(scope.facts, Dimension::Category, labels) == Some(category)
        };
        let bugs = scope.bugs_in(&repeated.repos).filter(|(_, bug)| is_of_type(bug.labels)).map(|(bug, _)| bug);
        let clusters = repeated.clusters(scope, runs);
        let findings =
            clusters.findings().filter(|&(finding, _)| is_of_type(scope.facts.findings[finding as usize].labels));
        (
            vec![self.bugs("Reference bugs", &repeated.runs, bugs), self.counted_findings("Findings", runs, findings)],
            repeated.runs.clone(),
        )
    }

    fn rediscovery(&self, repeated: &Repeated, k: usize) -> Listing {
        let (times, others) =
            (self.scope.times_found(&repeated.runs[..repeated.runs.len() - 1]), other_models(self.scope, repeated));
        let [bugs, _] = self.split_bugs(["Reference bugs", ""], &others, &repeated.repos, |bug| times[bug] == k);
        (vec![bugs], [&repeated.runs[..], &others].concat())
    }

    fn pair(&self, configs: [&Config; 2], repos: &[u32], first: Option<&str>) -> Listing {
        let runs = first_runs(&configs);
        let mut shared = self.scope.repos_scored_by_all(&runs);
        shared.retain(|repo| repos.contains(repo));
        let (by_a, by_b) = (self.scope.found_by(runs[0]), self.scope.found_by(runs[1]));
        let mut outcomes = [
            ("both", "Both".to_owned(), (true, true)),
            ("only_a", format!("Only {}", configs[0].name), (true, false)),
            ("only_b", format!("Only {}", configs[1].name), (false, true)),
            ("neither", "Neither".to_owned(), (false, false)),
        ];
        outcomes.sort_by_key(|outcome| first != Some(outcome.0));
        let group = |(_, label, outcome): (_, String, _)| {
            let bugs = self.scope.bugs_in(&shared).map(|(bug, _)| bug);
            self.bugs(&label, &[], bugs.filter(|&bug| (by_a[bug as usize], by_b[bug as usize]) == outcome))
        };
        (outcomes.map(group).into(), runs)
    }

    fn unique(&self, config: Option<&Config>) -> Listing {
        let (scope, runs) = (self.scope, first_runs(&self.scope.complete_configs()));
        let times = scope.times_found(&runs);
        let Some(config) = config else {
            return (
                self.split_bugs(["Found by nobody", "Found by some"], &runs, &scope.repos, |bug| times[bug] == 0)
                    .into(),
                runs,
            );
        };
        let found = scope.found_by(config.first_run());
        let [alone, _] = self.split_bugs(["By it alone", ""], &runs, &scope.repos, |bug| found[bug] && times[bug] == 1);
        let [shared, _] =
            self.split_bugs(["By others too", ""], &runs, &scope.repos, |bug| found[bug] && times[bug] > 1);
        (vec![alone, shared], runs)
    }
}
