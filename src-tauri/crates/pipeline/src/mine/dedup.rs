//! Step 6: merging the bugs that are one defect. The earliest fix stays.

use std::collections::HashMap;

use anyhow::Result;

use super::funnel::{Entry, Funnel};
use super::{Bug, Site};
use crate::ask::{Asked, Asker};
use crate::cells::Cells;
use crate::judge;
use crate::report::{Report, records};

/// Two bugs by their places, the earlier first, and why they are one.
struct Duplicate {
    pair: (u32, u32),
    reason: String,
    request_id: Option<String>,
}

/// `bugs` are in the order of their fixes.
pub(super) fn deduplicate<'a>(site: &Site, bugs: Vec<Bug<'a>>, funnel: &mut Funnel) -> Result<Vec<Bug<'a>>> {
    let (duplicates, undecided) = match site.asker {
        Some(asker) => judged(site, asker, &bugs, funnel)?,
        None => (repeated(&bugs), Vec::new()),
    };
    let edges: Vec<(u32, u32)> = duplicates.iter().map(|duplicate| duplicate.pair).collect();
    let (mut survivor_of, mut kept) = (HashMap::new(), Vec::new());
    for ((place, root), bug) in (0..).zip(probe_stats::components(bugs.len(), &edges)).zip(bugs) {
        let (id, entry) = (bug.row.text("bug_id"), Entry::of_candidate("deduplication", &bug.candidate));
        let survivor = survivor_of.entry(root).or_insert_with(|| id.to_owned());
        let entry = entry.with("bug_id", survivor.as_str());
        match duplicates.iter().find(|one| one.pair.0 == place || one.pair.1 == place).filter(|_| survivor != id) {
            Some(duplicate) => {
                funnel.drop(entry.with("request_id", duplicate.request_id.clone()), "duplicate", &duplicate.reason)
            }
            None if undecided.contains(&place) => {
                funnel.keep(
                    entry,
                    "undecided",
                    "The judge gave no usable answer on one of its pairs, so it may be a duplicate.",
                );
                kept.push(bug);
            }
            None => {
                funnel.keep(entry, "", "");
                kept.push(bug);
            }
        }
    }
    Ok(kept)
}

/// The duplicates, and the later bug of each pair on which the judge failed.
fn judged(site: &Site, asker: &Asker, bugs: &[Bug], funnel: &mut Funnel) -> Result<(Vec<Duplicate>, Vec<u32>)> {
    let share_file = |a: usize, b: usize| {
        bugs[a].candidate.anchors.iter().any(|one| bugs[b].candidate.anchors.iter().any(|other| one.path == other.path))
    };
    if !(0..bugs.len()).any(|later| (0..later).any(|earlier| share_file(earlier, later))) {
        return Ok(Default::default());
    }
    let reports: Vec<Report> = bugs.iter().map(|bug| Report::new(&bug.row, "bug_id")).collect();
    let (mut filter, records) = (site.stage.filter(), records(&reports));
    filter.embed(&records, site.stage.job)?;
    let mut pairs = filter.candidates_among(&records, 0, &site.stage.settings.thresholds)?;
    pairs.retain(|pair| share_file(pair.left, pair.right));

    let rulings = asker.each(&site.activity("merging duplicates"), &pairs, |pair| {
        judge::rule(asker, "deduplicate", &reports[pair.left], &reports[pair.right], 1)
    })?;
    let (mut duplicates, mut undecided) = (Vec::new(), Vec::new());
    for (pair, asked) in pairs.iter().map(|pair| (pair.left as u32, pair.right as u32)).zip(rulings) {
        funnel.count("deduplication", &asked);
        match asked {
            Asked::Answered(ruling, receipt) if ruling.is_duplicate => {
                duplicates.push(Duplicate { pair, reason: ruling.reasoning, request_id: Some(receipt.request_id) });
            }
            Asked::Failed(_) => undecided.push(pair.1),
            _ => {}
        }
    }
    Ok((duplicates, undecided))
}

/// With no judge, only a fix that lands twice counts: the same subject on the same lines.
fn repeated(bugs: &[Bug]) -> Vec<Duplicate> {
    let mut first_of = HashMap::new();
    let duplicate = |(later, bug): (u32, &Bug)| {
        let key =
            ["file", "line_start", "line_end", "title"].map(|column| bug.row.get(column).map(ToString::to_string));
        let earlier = *first_of.entry(key).or_insert(later);
        let reason = "An earlier commit with the same subject changes the same lines.".to_owned();
        (earlier != later).then_some(Duplicate { pair: (earlier, later), reason, request_id: None })
    };
    (0..).zip(bugs).filter_map(duplicate).collect()
}
