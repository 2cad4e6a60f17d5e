use std::collections::{HashMap, HashSet};

use chrono::{DateTime, NaiveDate, NaiveTime};
use git2::Oid;

use crate::Repository;
use crate::error::{Error, Result};
use crate::repository::{first_parent, is_ancestor, lossy, read_commit, resolve};

/// Opens the list of subjects that follows a merge's own message.
pub(crate) const MERGED_HEADING: &str = "Merged commits:";
const MAX_MERGED_SUBJECTS: usize = 30;
const DAY: i64 = 24 * 60 * 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    /// The first parent.
    pub parent: Option<String>,
    pub is_merge: bool,
    /// The committer's time, in seconds since 1970.
    pub time: i64,
    pub author: String,
    pub email: String,
    /// For a merge in a window, this goes on with the subjects of the commits that it brings in.
    pub message: String,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default().trim()
    }

    /// The committer's day in UTC, as YYYY-MM-DD.
    pub fn date(&self) -> String {
        DateTime::from_timestamp(self.time, 0).unwrap_or_default().date_naive().to_string()
    }

    pub(crate) fn read(commit: &git2::Commit) -> Commit {
        Commit {
            id: commit.id().to_string(),
            parent: commit.parent_ids().next().map(|id| id.to_string()),
            is_merge: commit.parent_count() > 1,
            time: commit.time().seconds(),
            author: lossy(commit.author().name_bytes()),
            email: lossy(commit.author().email_bytes()),
            message: lossy(commit.message_bytes()).trim().to_owned(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Window {
    pub snapshot: Commit,
    pub end: Commit,
    /// `SNAPSHOT..END` along first parents, oldest first.
    pub commits: Vec<Commit>,
    /// The commits that each merge brings in and the snapshot lacks, parents before children.
    pub(crate) merged: HashMap<Oid, Vec<Oid>>,
}

impl Window {
    /// The time from the snapshot's commit to the last one, in months of average length.
    pub fn months(&self) -> f64 {
        self.end.time.saturating_sub(self.snapshot.time).max(0) as f64 / (DAY as f64 * 365.25 / 12.0)
    }
}

impl Repository {
    pub fn commit(&self, revision: &str) -> Result<Commit> {
        self.with(|git| Ok(Commit::read(&crate::repository::resolve(git, revision)?)))
    }

    /// `snapshot` and `until` are each a day in UTC (YYYY-MM-DD) or a revision. By day, the end is the last commit on
    /// the first-parent chain of `branch` (or of HEAD), and the snapshot is the newest among all of its ancestors.
    pub fn window(&self, branch: Option<&str>, snapshot: &str, until: &str) -> Result<Window> {
        self.with(|git| {
            if git.is_shallow() {
                return Err(Error::Shallow);
            }
            let names = || (snapshot.to_owned(), until.to_owned());
            let reversed = || Error::ReversedWindow { snapshot: names().0, until: names().1 };
            let (snapshot_limit, end_limit) = (end_of_day(snapshot)?, end_of_day(until)?);
            if snapshot_limit.zip(end_limit).is_some_and(|(from, to)| to < from) {
                return Err(reversed());
            }
            let nothing_before = |day: &str| Error::NothingBefore(day.to_owned());
            let end = match end_limit {
                Some(limit) => last_on_chain(git, tip(git, branch)?, limit)?.ok_or_else(|| nothing_before(until))?,
                None => resolve(git, until)?,
            };
            let start = match snapshot_limit {
                Some(limit) => newest_ancestor(git, end.id(), limit)?.ok_or_else(|| nothing_before(snapshot))?,
                None => resolve(git, snapshot)?,
            };
            if start.id() == end.id() {
                return Err(Error::EmptyWindow { snapshot: names().0, until: names().1 });
            }

            // A full walk, unlike git's own `A..B`, cannot be misled by wrong clocks.
            let mut seen = HashSet::new();
            unseen_ancestors(git, start.id(), &mut seen)?;
            if seen.contains(&end.id()) {
                return Err(reversed());
            }
            if !is_ancestor(git, start.id(), end.id()).unwrap_or(true) {
                return Err(Error::NotAnAncestor { snapshot: names().0, until: names().1 });
            }
            let (commits, merged) = commits_after(git, &end, seen)?;
            Ok(Window { snapshot: Commit::read(&start), end: Commit::read(&end), commits, merged })
        })
    }
}

/// The last second of a day, or `None` for text that is no date and so has to be a revision.
fn end_of_day(text: &str) -> Result<Option<i64>> {
    let parts: Vec<&str> = text.split('-').collect();
    let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if parts.len() != 3 || parts[0].len() != 4 || !parts.iter().all(is_number) {
        return Ok(None);
    }
    let day = NaiveDate::parse_from_str(text, "%Y-%m-%d")
        .map_err(|_| Error::Invalid(format!("{text} is not a day of the calendar; write YYYY-MM-DD")))?;
    Ok(Some(day.and_time(NaiveTime::MIN).and_utc().timestamp() + DAY - 1))
}

fn tip<'r>(git: &'r git2::Repository, branch: Option<&str>) -> Result<git2::Commit<'r>> {
    let Some(branch) = branch else { return resolve(git, "HEAD").map_err(|_| Error::NoHead) };
    ["refs/heads/", "refs/remotes/origin/", ""]
        .iter()
        .find_map(|prefix| resolve(git, &format!("{prefix}{branch}")).ok())
        .ok_or_else(|| Error::UnknownBranch(branch.to_owned()))
}

fn last_on_chain<'r>(git: &'r git2::Repository, tip: git2::Commit<'r>, limit: i64) -> Result<Option<git2::Commit<'r>>> {
    let mut next = Some(tip);
    while let Some(commit) = next.as_ref().filter(|commit| commit.time().seconds() > limit) {
        next = first_parent(git, commit)?;
    }
    Ok(next)
}

/// A rebase gives many commits one time. The last of them wins, because it comes after its ancestors.
fn newest_ancestor(git: &git2::Repository, end: Oid, limit: i64) -> Result<Option<git2::Commit<'_>>> {
    let ancestors = unseen_ancestors(git, end, &mut HashSet::new())?;
    let newest = ancestors.into_iter().filter(|&(_, time)| time <= limit).max_by_key(|&(_, time)| time);
    newest.map(|(id, _)| read_commit(git, id)).transpose()
}

/// `start` and its ancestors with their times, parents before children, leaving out and adding to those in `seen`.
fn unseen_ancestors(git: &git2::Repository, start: Oid, seen: &mut HashSet<Oid>) -> Result<Vec<(Oid, i64)>> {
    let mut ordered = Vec::new();
    let mut stack = vec![(start, None)];
    while let Some((id, time)) = stack.pop() {
        if let Some(time) = time {
            ordered.push((id, time));
        } else if seen.insert(id) {
            let commit = read_commit(git, id)?;
            stack.push((id, Some(commit.time().seconds())));
            stack.extend(commit.parent_ids().rev().map(|parent| (parent, None)));
        }
    }
    Ok(ordered)
}

type Merged = HashMap<Oid, Vec<Oid>>;

fn commits_after(git: &git2::Repository, end: &git2::Commit, mut seen: HashSet<Oid>) -> Result<(Vec<Commit>, Merged)> {
    let mut chain = Vec::new();
    let mut next = Some(end.id());
    while let Some(id) = next.filter(|id| !seen.contains(id)) {
        chain.push(id);
        next = read_commit(git, id)?.parent_ids().next();
    }

    let (mut commits, mut merged) = (Vec::new(), Merged::new());
    for id in chain.into_iter().rev() {
        let mut commit = Commit::read(&read_commit(git, id)?);
        let ancestors = unseen_ancestors(git, id, &mut seen)?;
        let brought: Vec<Oid> = ancestors.into_iter().map(|(other, _)| other).filter(|&other| other != id).collect();
        if !brought.is_empty() {
            commit.message += &subjects(git, &brought)?;
            merged.insert(id, brought);
        }
        commits.push(commit);
    }
    Ok((commits, merged))
}

fn subjects(git: &git2::Repository, commits: &[Oid]) -> Result<String> {
    let mut list = format!("\n\n{MERGED_HEADING}");
    for &id in commits.iter().take(MAX_MERGED_SUBJECTS) {
        list += "\n- ";
        list.extend(Commit::read(&read_commit(git, id)?).subject().chars().take(200));
    }
    if commits.len() > MAX_MERGED_SUBJECTS {
        list += &format!("\n(and {} more)", commits.len() - MAX_MERGED_SUBJECTS);
    }
    Ok(list)
}
