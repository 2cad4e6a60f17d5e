use std::collections::BTreeMap;

use probe_model::display::counted;
use probe_model::facts::Commit;
use probe_model::results::MonthlyFixes;
use probe_stats::ratio;

use crate::analysis::Notes;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static FIX_ACTIVITY: Analysis<MonthlyFixes> =
    Analysis::new("fix-activity", "Bug-fixing commits by month", activity).of_reference_set();

/// The month of a commit, as its own time stamp gives it: YYYY-MM.
pub(crate) fn month_of(commit: &Commit) -> Option<&str> {
    commit.time.as_ref()?.get(..7)
}

fn month_number(month: &str) -> Option<u32> {
    let (year, month) = month.split_once('-')?;
    (12 * u32::from(year.parse::<u16>().ok()?) + u32::from(month.parse::<u8>().ok()?)).checked_sub(1)
}

fn activity(scope: &Scope, notes: &mut Notes) -> Result<Vec<MonthlyFixes>> {
    scope.require_repos()?;
    let mut by_repo: BTreeMap<Option<u32>, BTreeMap<u32, usize>> = BTreeMap::new();
    let mut undated = 0;
    for commit in scope.facts.commits.iter().filter(|commit| scope.shows_repo(commit.repo)) {
        let Some(month) = month_of(commit).and_then(month_number) else {
            undated += 1;
            continue;
        };
        for repo in [None, Some(commit.repo)] {
            *by_repo.entry(repo).or_default().entry(month).or_default() += 1;
        }
    }
    let span = by_repo.get(&None).and_then(|months| Some(*months.keys().next()?..=*months.keys().next_back()?));
    let span = span.ok_or_else(|| {
        Error::missing(
            "The study has no dated bug-fixing commits in view.",
            format!("{} An imported study needs a commits table with a time column.", remedies::MINE),
        )
    })?;
    notes.extend((undated > 0).then(|| format!("Left out, with no time: {}.", counted(undated, "commit"))));

    let mut rows = Vec::new();
    for (repo, months) in &by_repo {
        let total: usize = months.values().sum();
        rows.extend(span.clone().map(|month| {
            let commits = months.get(&month).copied().unwrap_or(0);
            MonthlyFixes {
                repo: repo.map(|repo| scope.repo_name(repo).to_owned()),
                month: format!("{:04}-{:02}", month / 12, month % 12 + 1),
                commits,
                share: ratio(commits as f64, total as f64),
            }
        }));
    }
    Ok(rows)
}
