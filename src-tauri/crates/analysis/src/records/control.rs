//! The records behind the figures of the control experiment.

use std::collections::HashSet;

use probe_model::schema::{EXECUTIONS, READINGS};

use super::{Lister, Listing, all_runs};
use crate::Result;
use crate::dataset::distinct;
use crate::tables::beliefs::last_checkpoints;
use crate::tables::benchmark::by_fix;
use crate::tables::leads::{clusters, fixed_runs, overlapping};
use crate::tables::paired::pairs;
use crate::tables::readings;

impl Lister<'_, '_> {
    /// The findings of some audits, each a run and a repository, by their tree.
    fn sides(&self, audits: Vec<(u32, u32)>) -> Listing {
        let (scope, runs) = (self.scope, distinct(audits.iter().map(|audit| audit.0)));
        let audits: HashSet<(u32, u32)> = audits.into_iter().collect();
        let side = |(label, is_fixed): (&str, bool)| {
            let own = scope.findings_of(&runs, &scope.repos).filter(|(_, one)| audits.contains(&(one.run, one.repo)));
            self.findings(
                label,
                own.filter(|(_, one)| scope.run(one.run).on_fixed_tree == is_fixed).map(|(finding, _)| finding),
            )
        };
        ([("Buggy tree", false), ("Fixed tree", true)].map(side).into(), runs)
    }

    pub(super) fn trees(&self, model: Option<&str>, config: Option<&str>) -> Result<Listing> {
        let chosen = pairs(self.scope, &mut Vec::new())?.into_iter().filter(|pair| {
            let run = self.scope.run(pair.runs[0]);
            model.is_none_or(|name| name == run.model_or_config()) && config.is_none_or(|name| name == run.config)
        });
        Ok(self.sides(chosen.flat_map(|pair| pair.runs.map(|run| (run, pair.repo))).collect()))
    }

    pub(super) fn believers(&self, model: Option<&str>) -> Listing {
        let stopped = self.scope.facts.control.stops.iter().map(|stop| (stop.run, stop.repo));
        let audits = last_checkpoints(self.scope).into_keys().chain(stopped).filter(|(run, _)| {
            let run = self.scope.run(*run);
            self.scope.shows_config(&run.config) && model.is_none_or(|name| name == run.model_or_config())
        });
        self.sides(audits.collect())
    }

    pub(super) fn repairs(&self, repos: &[u32]) -> Listing {
        let repairs = &self.scope.facts.control.repairs;
        let applied: HashSet<usize> =
            repairs.iter().filter(|repair| repair.is_applied).map(|repair| repair.bug as usize).collect();
        let groups = if self.scope.bugs_in(repos).any(|(bug, _)| repairs.iter().any(|repair| repair.bug == bug)) {
            let mut groups =
                Vec::from(self.split_bugs(["Fix applied", "Still present"], &[], repos, |bug| applied.contains(&bug)));
            let shared = by_fix(self.scope, repos).into_iter().filter(|group| group.len() > 1).flatten();
            groups.push(self.bugs("Sharing a fix", &[], shared.map(|repair| repair.bug)));
            groups
        } else {
            vec![self.bugs("Reference bugs", &[], self.scope.bugs_in(repos).map(|(bug, _)| bug))]
        };
        (groups, [all_runs(self.scope), fixed_runs(self.scope, repos)].concat())
    }

    pub(super) fn readings(&self, reading: &str, execution: Option<&str>) -> Listing {
        let chosen = readings::in_view(self.scope).into_iter().filter(|one| {
            one.reading.map(|place| READINGS[place]) == Some(reading)
                && one.execution.map(|place| EXECUTIONS[place]) == execution
        });
        (vec![self.findings("Reports", chosen.map(|one| one.finding))], self.scope.runs().map(|run| run.0).collect())
    }

    pub(super) fn leads(&self, finding_id: Option<&str>) -> Result<Listing> {
        let groups = if let Some(id) = finding_id {
            let is_named = |finding: u32| *self.scope.facts.finding_ids[finding as usize] == *id;
            let cluster = clusters(self.scope)?.into_iter().find(|cluster| cluster.iter().any(|one| is_named(one.0)));
            vec![self.findings("Reports", cluster.into_iter().flatten().map(|one| one.0))]
        } else {
            let (findings, bugs): (Vec<u32>, Vec<u32>) =
                overlapping(self.scope)?.into_iter().map(|(one, bug)| (one.0, bug)).unzip();
            vec![
                self.findings("Findings", distinct(findings).into_iter()),
                self.bugs("Their fixes' bugs", &[], distinct(bugs).into_iter()),
            ]
        };
        Ok((groups, fixed_runs(self.scope, &self.scope.repos)))
    }
}
