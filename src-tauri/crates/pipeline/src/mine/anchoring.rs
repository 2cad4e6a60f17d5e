//! Step 3: carrying each candidate's lines back onto the snapshot.

use anyhow::Result;
use probe_repo::{Anchor, Unanchored};
use serde_json::{Value, json};

use super::funnel::{Entry, Funnel};
use super::{Candidate, Site};

const MOST_ANCHORS: usize = 8;
const CONTEXT_LINES: u32 = 12;
/// A longer function would bury the bug, and the lines around it serve better.
const LONGEST_SNIPPET: u32 = 200;

pub(super) fn anchor<'a>(
    site: &Site,
    candidates: Vec<Candidate<'a>>,
    funnel: &mut Funnel,
) -> Result<Vec<Candidate<'a>>> {
    let results = site.each("anchoring", &candidates, |candidate| {
        let results = candidate
            .suspects
            .iter()
            .map(|at| site.lineage.anchor(&candidate.fix.commit.id, &at.path, at.start, at.end));
        results.collect::<Vec<_>>()
    })?;
    let mut anchored = Vec::new();
    for (mut candidate, results) in candidates.into_iter().zip(results) {
        let (mut misses, mut errors) = (Vec::new(), Vec::new());
        for result in results {
            let is_known = |new: &Anchor| {
                candidate.anchors.iter().any(|old| (&old.path, old.start, old.end) == (&new.path, new.start, new.end))
            };
            match result {
                Ok(Ok(anchor)) if is_known(&anchor) || candidate.anchors.len() == MOST_ANCHORS => {}
                Ok(Ok(anchor)) => candidate.anchors.push(anchor),
                Ok(Err(Unanchored::Unreadable(cause))) => errors.push(cause),
                Ok(Err(miss)) => misses.push(miss),
                Err(error) => errors.push(error.to_string()),
            }
        }
        let entry = Entry::of_candidate("anchoring", &candidate);
        match (candidate.anchors.first(), errors.first(), misses.first()) {
            (Some(anchor), ..) => {
                funnel.keep(
                    entry,
                    anchor.method.as_str(),
                    &format!("The snapshot has {} of its {} lines.", anchor.kept, anchor.of),
                );
                anchored.push(candidate);
            }
            (_, Some(error), _) => funnel.skip(entry, error),
            (.., Some(miss)) => funnel.drop(entry, ground(miss), &miss.to_string()),
            _ => funnel.drop(entry, "not-placed", "It could not be placed in any code that the fix changes."),
        }
    }
    Ok(anchored)
}

fn ground(miss: &Unanchored) -> &'static str {
    match miss {
        Unanchored::NewFile => "new-file",
        Unanchored::NewCode => "new-code",
        Unanchored::NotSource | Unanchored::NotAudited(_) => "not-audited",
        Unanchored::ChangedBeforeSnapshot => "not-in-snapshot",
        _ => "not-placed",
    }
}

/// The lines to show for an anchor: its enclosing function, or failing that, those around it.
fn surroundings(site: &Site, anchor: &Anchor) -> (u32, u32) {
    match site.lineage.snapshot().enclosing(&anchor.path, anchor.start, anchor.end) {
        Ok(Some(function)) if function.end - function.start < LONGEST_SNIPPET => (function.start, function.end),
        _ => {
            let start = anchor.start.saturating_sub(CONTEXT_LINES).max(1);
            (start, (anchor.end + CONTEXT_LINES).min(start + LONGEST_SNIPPET - 1))
        }
    }
}

/// The snippet, and the number of its first line.
pub(super) fn snippet(site: &Site, anchor: &Anchor) -> (String, u32) {
    let (start, end) = surroundings(site, anchor);
    (site.lineage.snapshot().lines(&anchor.path, start, end).ok().flatten().unwrap_or_default(), start)
}

/// The candidate's places with their numbered source, for a prompt.
pub(super) fn locations(site: &Site, candidate: &Candidate) -> Vec<Value> {
    let location = |anchor: &Anchor| {
        let (code, first) = snippet(site, anchor);
        let numbered: Vec<String> =
            (first..).zip(code.lines()).map(|(number, line)| format!("{number}\t{line}")).collect();
        let Anchor { path, start, end, method, kept, of } = anchor;
        let source = crate::cells::abridged(&numbered.join("\n"), 16_000);
        json!({ "file": path, "start": start, "end": end, "method": method.as_str(), "kept": kept, "of": of, "source": source })
    };
    candidate.anchors.iter().map(location).collect()
}
