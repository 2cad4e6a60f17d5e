//! The records behind the funnel and behind the bound on recall.

use probe_model::RecordKind;
use probe_model::facts::{Bug, Fate};

use super::{Group, Lister, Listing, Member};
use crate::tables::candidates::filtered;
use crate::tables::funnel::{FIX_COMMITS, Left, Loss, STAGES, losses};
use crate::{Error, Result};

fn group(label: &str, kind: RecordKind, keys: impl IntoIterator<Item = u32>) -> Group {
    let members = keys.into_iter().map(|key| Member { key, times: 0 }).collect();
    Group { label: label.to_owned(), kind, members, of_runs: 0 }
}

impl Lister<'_, '_> {
    pub(super) fn candidates(&self, config: &str) -> Result<Listing> {
        let runs = filtered(self.scope)?.swap_remove(config).ok_or_else(|| {
            Error::missing(format!("{config} has no filtered run in view."), "Widen or reset the filter.")
        })?;
        let repos: Vec<u32> = runs.iter().flat_map(|run| run.repos.iter().copied()).collect();
        let member = |(index, bug): (u32, &Bug)| Member {
            key: bug.key,
            times: runs.iter().filter(|run| run.reached.contains(&index)).count(),
        };
        let (with, without): (Vec<_>, Vec<_>) = self.scope.bugs_in(&repos).map(member).partition(|bug| bug.times > 0);
        // A bug that is counted among one run is shown as found, which no judge has said.
        let of_runs = if runs.len() > 1 { runs.len() } else { 0 };
        let groups = vec![
            Group { members: with, of_runs, ..group("With a candidate", RecordKind::Bug, []) },
            Group { members: without, ..group("With none", RecordKind::Bug, []) },
        ];
        Ok((groups, runs.iter().map(|run| run.run).collect()))
    }

    pub(super) fn stage(&self, name: &str) -> Result<Listing> {
        let (scope, facts) = (self.scope, self.scope.facts);
        let stage = (STAGES.iter().find(|stage| stage.name == name))
            .ok_or_else(|| Error::missing(format!("The funnel has no stage {name:?}."), "Choose one in its figure."))?;
        let lost = |Loss { step, fate, ground, keys }| {
            let label = match (fate, ground) {
                (Fate::Failed, Some(ground)) => format!("Failed in {step}: {ground}"),
                (Fate::Failed, None) => format!("Failed in {step}"),
                (_, Some(ground)) if stage.steps.len() == 1 => format!("Dropped: {ground}"),
                (_, Some(ground)) => format!("Dropped by {step}: {ground}"),
                (_, None) => format!("Dropped by {step}"),
            };
            group(&label, RecordKind::Passage, keys)
        };
        let mut groups: Vec<Group> = losses(scope, stage.steps).into_iter().map(lost).collect();

        if matches!(stage.left, Left::Bugs | Left::CountedBugs) {
            let bugs = |label: &str, test: fn(&Bug) -> bool| {
                let bugs = facts.bugs.iter().filter(|bug| scope.shows_repo(bug.repo) && test(bug));
                group(label, RecordKind::Bug, bugs.map(|bug| bug.key))
            };
            let bugs = [
                bugs("Reference bugs", |bug| !bug.excluded),
                bugs("Of them, flagged", |bug| bug.flagged && !bug.excluded),
                bugs("Excluded", |bug| bug.excluded),
            ];
            groups.splice(..0, bugs);
        } else {
            let mut is_recorded = vec![false; facts.repos.len()];
            facts.funnel.iter().for_each(|passage| is_recorded[passage.repo as usize] = true);
            let left = facts.funnel.iter().filter(|item| scope.shows_repo(item.repo) && stage.left.holds(item));
            let imported = (facts.commits.iter()).filter(|fix| {
                stage.left == FIX_COMMITS && scope.shows_repo(fix.repo) && !is_recorded[fix.repo as usize]
            });
            let left = [
                group(stage.name, RecordKind::Passage, left.map(|passage| passage.key)),
                group("Imported fixes", RecordKind::Commit, imported.map(|commit| commit.key)),
            ];
            groups.extend(left.into_iter().filter(|group| !group.members.is_empty()));
        }
        Ok((groups, scope.runs().filter(|run| !run.1.on_fixed_tree).map(|run| run.0).collect()))
    }
}
