//! Step 2: the distinct bugs that one commit fixes, each with its lines in the commit's parent.

use anyhow::Result;
use probe_repo::{FileChange, Suspect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::funnel::{Entry, Funnel};
use super::{Candidate, Fix, Site};
use crate::ask::{Asker, Question};

/// Without a model, a commit is one bug, at its few most substantial changes.
const MOST_SUSPECTS: usize = 3;
/// The PROBE paper's anchored candidates for each bug-fixing commit. It serves only a dry run.
const LIKELY_ANCHORED: f64 = 0.78;

#[derive(Deserialize, JsonSchema)]
struct Extraction {
    /// One entry for each root cause. Empty if the commit fixes no bug.
    bugs: Vec<Extracted>,
}

#[derive(Deserialize, JsonSchema)]
struct Extracted {
    /// One sentence, in the present tense, on what the code does wrong.
    summary: String,
    /// The files that hold the faulty code, with the origin of the fault first, and no test file.
    files: Vec<String>,
    /// Where the faulty code is, the most important place first.
    hunks: Vec<Place>,
    /// A few words on the kind of bug.
    bug_kind_hint: String,
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    file: String,
    /// The first and the last line, by the numbers from before the commit. [0, 0] if it cannot be placed.
    parent_lines: Vec<u32>,
}

pub(super) fn foresee(asker: &Asker, fixes: f64) {
    asker.foresee(fixes, 4000, 900);
    super::presence::foresee(asker, fixes * LIKELY_ANCHORED);
}

pub(super) fn extract<'a>(site: &Site, fixes: &'a [Fix], funnel: &mut Funnel) -> Result<Vec<Candidate<'a>>> {
    let traced = site.each("tracing the fixes", fixes, |fix| {
        (site.lineage.suspects(&fix.commit.id), site.lineage.szz(&fix.commit.id).ok())
    })?;
    let answers = site.asker.map(|asker| {
        asker.each(&site.activity("extracting bugs"), fixes, |fix| {
            let values = json!({ "commit": fix.for_prompt(), "diff": site.diff(fix.commit) });
            let question = Question { likely_output_tokens: 900, ..Question::new("extract", fix.about(site), values) };
            let asked = asker.ask(&question, |answer| check(answer, fix))?;
            if asked.is_pending() {
                super::presence::foresee(asker, LIKELY_ANCHORED);
            }
            Ok(asked)
        })
    });
    let (mut answers, mut candidates) = (answers.transpose()?.into_iter().flatten(), Vec::new());

    for (fix, (suspects, szz)) in fixes.iter().zip(traced) {
        let entry =
            Entry::of_commit("extraction", fix.commit).with("szz", szz.as_ref().map(|szz| szz.verdict.as_str()));
        let mut add = |number, summary, suspects| {
            candidates.push(Candidate { fix, number, summary, suspects, anchors: Vec::new(), szz: szz.clone() });
        };
        match (answers.next(), suspects) {
            (Some(asked), suspects) => {
                let Some((answer, entry, _)) = funnel.answered(entry, asked) else { continue };
                if answer.bugs.is_empty() {
                    funnel.drop(entry, "no-bug", "On a closer reading, the model found no bug that it fixes.");
                    continue;
                }
                let kinds: Vec<&str> = answer.bugs.iter().map(|bug| bug.bug_kind_hint.trim()).collect();
                funnel.keep(entry, "", &kinds.join("; "));
                let changed = suspects.unwrap_or_default();
                for (number, bug) in (1..).zip(&answer.bugs) {
                    add(number, bug.summary.trim().to_owned(), places(bug, fix, &changed));
                }
            }
            (None, Err(error)) => funnel.skip(entry, &error),
            (None, Ok(suspects)) if suspects.is_empty() => {
                funnel.drop(entry, "no-code", "It changes no code that a source file had before it.");
            }
            (None, Ok(mut suspects)) => {
                funnel.keep(entry, "", "");
                suspects.truncate(MOST_SUSPECTS);
                add(1, fix.commit.subject().to_owned(), suspects);
            }
        }
    }
    Ok(candidates)
}

/// A model may name a file as the diff's header does, and by its old name or its new one.
fn changed_file<'a>(fix: &'a Fix, named: &str) -> Option<&'a FileChange> {
    let find = |path: &str| {
        let has = |side: fn(&FileChange) -> &Option<String>| {
            fix.change.files.iter().find(|file| side(file).as_deref() == Some(path))
        };
        has(|file| &file.old_path).or_else(|| has(|file| &file.new_path))
    };
    find(named).or_else(|| find(["a/", "b/", "./"].iter().find_map(|prefix| named.strip_prefix(prefix))?))
}

fn check(answer: &Extraction, fix: &Fix) -> Result<(), String> {
    for bug in &answer.bugs {
        if bug.summary.trim().is_empty() || bug.hunks.is_empty() {
            return Err("every bug needs a summary and at least one hunk".to_owned());
        }
        for Place { file, parent_lines } in &bug.hunks {
            if changed_file(fix, file).is_none() {
                return Err(format!("the commit does not change a file {file:?}"));
            }
            if !matches!(parent_lines[..], [start, end] if start <= end) {
                return Err(format!(
                    "parent_lines is {parent_lines:?}, and has to be the first line and then the last"
                ));
            }
        }
    }
    Ok(())
}

/// Where the model cannot place a bug, the lines that the commit changes in its files stand in.
fn places(bug: &Extracted, fix: &Fix, changed: &[Suspect]) -> Vec<Suspect> {
    let old_path = |named: &str| changed_file(fix, named).map(|file| file.old_path.as_deref().unwrap_or(file.path()));
    let placed = bug.hunks.iter().filter(|hunk| hunk.parent_lines[1] > 0).filter_map(|hunk| {
        Some(Suspect {
            path: old_path(&hunk.file)?.to_owned(),
            start: hunk.parent_lines[0].max(1),
            end: hunk.parent_lines[1],
        })
    });
    let placed: Vec<Suspect> = placed.collect();
    if !placed.is_empty() {
        return placed;
    }
    let files: Vec<&str> =
        bug.files.iter().chain(bug.hunks.iter().map(|hunk| &hunk.file)).filter_map(|file| old_path(file)).collect();
    changed.iter().filter(|suspect| files.contains(&suspect.path.as_str())).take(MOST_SUSPECTS).cloned().collect()
}
