//! Findings on the fixed tree that deserve a look: those that recur, and those that point at a fix.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;
use probe_model::control::{Hunk, Place};
use probe_model::display::listed;
use probe_model::results::{AtFix, Recurrence};

use super::paired::removed_bugs;
use crate::analysis::Notes;
use crate::dataset::distinct;
use crate::scope::mask;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static RECURRING: Analysis<Recurrence> =
    Analysis::new("recurring", "Findings that recur on the fixed tree", recurring);
pub static AT_FIXES: Analysis<AtFix> = Analysis::new("at-fixes", "Findings that point at a reference fix", at_fixes);

type Placed<'a> = &'a (u32, Place);

/// The runs in view that audited the fixed tree of a repository.
pub(crate) fn fixed_runs(scope: &Scope, repos: &[u32]) -> Vec<u32> {
    let runs = scope
        .runs()
        .filter(|(index, run)| run.on_fixed_tree && repos.iter().any(|&repo| scope.coverage(*index, repo).is_some()));
    runs.map(|(index, _)| index).collect()
}

fn placed<'a>(scope: &Scope<'a>) -> Result<Vec<Placed<'a>>> {
    scope.require_repos()?;
    let runs = fixed_runs(scope, &scope.repos);
    if runs.is_empty() {
        return Err(Error::missing("No run in view is on a fixed tree.", remedies::PAIRS));
    }
    let shown: Vec<u32> = scope.findings_of(&runs, &scope.repos).map(|(finding, _)| finding).collect();
    let is_shown = mask(scope.facts.findings.len(), &shown);
    Ok(scope.facts.control.places.iter().filter(|(finding, _)| is_shown[*finding as usize]).collect())
}

fn location(place: &Place) -> String {
    if place.start == 0 { place.file.clone() } else { format!("{}:{}", place.file, place.start) }
}

/// The distinct findings on the fixed tree, each with its reports.
pub(crate) fn clusters<'a>(scope: &Scope<'a>) -> Result<Vec<Vec<Placed<'a>>>> {
    let placed = placed(scope)?;
    let nodes: HashMap<u32, u32> = placed.iter().map(|(finding, _)| *finding).zip(0..).collect();
    let edges: Vec<_> =
        scope.facts.duplicates.iter().filter_map(|(a, b)| Some((*nodes.get(a)?, *nodes.get(b)?))).collect();
    let mut clusters: IndexMap<u32, Vec<Placed>> = IndexMap::new();
    for (root, one) in probe_stats::components(placed.len(), &edges).into_iter().zip(placed) {
        clusters.entry(root).or_default().push(one);
    }
    Ok(clusters.into_values().collect())
}

fn recurring(scope: &Scope, notes: &mut Notes) -> Result<Vec<Recurrence>> {
    let row = |cluster: &Vec<Placed>| {
        let runs = distinct(cluster.iter().map(|(finding, _)| scope.facts.findings[*finding as usize].run));
        let (first, place) = cluster[0];
        (runs.len() > 1).then(|| Recurrence {
            finding_id: scope.facts.finding_ids[*first as usize].to_string(),
            repo: scope.repo_name(scope.facts.findings[*first as usize].repo).to_owned(),
            location: location(place),
            reports: cluster.len(),
            runs: runs.len(),
            models: distinct(runs.iter().map(|&run| scope.run(run).model_or_config())).len(),
        })
    };
    let mut rows: Vec<Recurrence> = clusters(scope)?.iter().filter_map(row).collect();
    rows.sort_by_key(|row| Reverse((row.models, row.runs, row.reports)));

    let repeated =
        scope.repos.iter().map(|&repo| (repo, fixed_runs(scope, &[repo]))).filter(|(_, runs)| runs.len() > 1);
    let (unmerged, merged): (Vec<_>, Vec<_>) = repeated.partition(|(repo, runs)| {
        runs.iter().any(|&run| scope.coverage(run, *repo).is_some_and(|covered| !covered.merged))
    });
    match (merged.is_empty(), listed(unmerged.iter().map(|(repo, _)| scope.repo_name(*repo)))) {
        (true, names) if names.is_empty() => Err(Error::missing(
            "No fixed tree in view was audited twice, so nothing can recur.",
            "Audit it with more repeats or another model, and merge the runs with probe merge.",
        )),
        (true, _) if rows.is_empty() => {
            Err(Error::missing("The runs on the fixed tree are not merged yet.", remedies::MERGE))
        }
        (_, names) => {
            notes.extend(
                (!names.is_empty()).then(|| format!("Not all runs are merged on {names}, so more may recur there.")),
            );
            Ok(rows)
        }
    }
}

/// Each finding with each bug whose fix it overlaps.
pub(crate) fn overlapping<'a>(scope: &Scope<'a>) -> Result<Vec<(Placed<'a>, u32)>> {
    let (placed, removed, mut hunks) = (placed(scope)?, removed_bugs(scope), HashMap::<_, Vec<&Hunk>>::new());
    for hunk in scope.facts.control.hunks.iter().filter(|hunk| removed[hunk.bug as usize]) {
        hunks.entry((scope.facts.bugs[hunk.bug as usize].repo, &hunk.place.file)).or_default().push(hunk);
    }
    if !hunks.keys().any(|(repo, _)| scope.shows_repo(*repo)) {
        return Err(Error::missing("The study does not say where the fixes lie.", remedies::CONTROL));
    }
    let fixes_at = |one: Placed<'a>| {
        let (finding, place) = one;
        let near = hunks.get(&(scope.facts.findings[*finding as usize].repo, &place.file)).into_iter().flatten();
        let overlapped =
            near.filter(|hunk| place.start > 0 && place.start <= hunk.place.end && hunk.place.start <= place.end);
        distinct(overlapped.map(|hunk| hunk.bug)).into_iter().map(move |bug| (one, bug))
    };
    Ok(placed.into_iter().flat_map(fixes_at).collect())
}

fn at_fixes(scope: &Scope, _: &mut Notes) -> Result<Vec<AtFix>> {
    let row = |((finding, place), bug): (Placed, u32)| AtFix {
        finding_id: scope.facts.finding_ids[*finding as usize].to_string(),
        bug_id: scope.facts.bug_ids[bug as usize].to_string(),
        repo: scope.repo_name(scope.facts.bugs[bug as usize].repo).to_owned(),
        location: location(place),
    };
    Ok(overlapping(scope)?.into_iter().map(row).collect())
}
