//! Findings as JSON inside an agent's reply, which may also quote code, data and its own drafts.

mod scan;

use std::collections::HashMap;

use probe_model::display::{counted, listed};
use serde_json::Value;

use self::scan::{Fence, Found, Language, Scan, scan};
use super::json::{self, Document, Likeness};
use super::rows::column;
use super::{Given, Listing};

const NO_LIST: &str = "it holds no list of findings: no JSON array, bare or fenced, no SARIF, and no table with a \
                       description or title column; a finder that found nothing writes []";

/// One list, or objects that follow each other directly.
struct Block {
    line: usize,
    fence: Option<Fence>,
    listing: Listing,
    likeness: Likeness,
    /// A list shows by itself that it is complete.
    is_list: bool,
}

pub(super) fn read(text: &str) -> Result<Listing, String> {
    let Scan { found, invalid: mut unread, unclosed } = scan(text)?;
    let blocks = blocks(found)?;
    // A list with only titles counts where there is nothing better, and a lone object with only a title never.
    let has_plain = blocks.iter().any(|block| block.likeness == Likeness::Plain && !block.listing.records.is_empty());
    let (lists, others): (Vec<Block>, Vec<Block>) = blocks.into_iter().partition(|block| match block.likeness {
        Likeness::Plain => true,
        Likeness::Slight => block.is_list && !has_plain,
        Likeness::None => false,
    });
    let is_notable = |block: &&Block| {
        block.likeness > Likeness::None || block.fence.is_some_and(|fence| fence.language == Language::Json)
    };
    unread.extend(others.iter().filter(is_notable).map(|block| block.line));
    unread.sort_unstable();

    let mut listing = Listing { commas_are_decimal: true, ..Listing::default() };
    if let Some(fence) = unclosed {
        let inside = lists.last().filter(|block| block.fence == unclosed);
        let is_harmless = fence.language != Language::Json && has_plain;
        if !inside.map_or(is_harmless, |block| block.is_list) {
            return Err(format!("it is cut off: the block that opens at line {} is never closed", fence.line));
        }
        listing.warnings.push(format!("the block at line {} is never closed, so the reply may be cut off", fence.line));
    }
    if lists.is_empty() {
        return Err(NO_LIST.to_owned());
    }
    let lines = |lines: Vec<usize>| listed(lines.iter().map(|line| format!("line {line}")));
    if !unread.is_empty() {
        let unread = lines(unread);
        if lists.iter().all(|block| block.listing.records.is_empty()) {
            return Err(format!("its list is empty, but the JSON at {unread} may be findings in another form"));
        }
        listing.warnings.push(format!("the JSON at {unread} was not read, as it is unlike the findings"));
    }
    if lists.len() > 1 {
        let read = lines(lists.iter().map(|block| block.line).collect());
        listing.warnings.push(format!("the lists at {read} were read as one"));
    }
    join(lists, &mut listing);
    Ok(listing)
}

fn blocks(found: Vec<Found>) -> Result<Vec<Block>, String> {
    let mut blocks: Vec<Block> = Vec::new();
    for Found { value, line, fence, adjoins, is_last } in found {
        match json::document(value).map_err(|cause| format!("line {line}: {cause}"))? {
            Document::List(listing, mut likeness) => {
                // An empty list may as well be what some function returned.
                let is_answer = fence.map_or(is_last, |fence| match fence.language {
                    Language::Json => true,
                    Language::Plain => is_last,
                    Language::Code => false,
                });
                if listing.records.is_empty() {
                    likeness = if is_answer { Likeness::Plain } else { Likeness::None };
                }
                blocks.push(Block { line, fence, listing, likeness, is_list: true });
            }
            Document::Single(likeness) => {
                if !adjoins || blocks.last().is_none_or(|block| block.is_list) {
                    blocks.push(Block { line, fence, listing: Listing::default(), likeness, is_list: false });
                }
                if let Some(block) = blocks.last_mut() {
                    block.likeness = block.likeness.max(likeness);
                    block.listing.records.push(json::record(format!("line {line}"), value.get()));
                }
            }
        }
    }
    Ok(blocks)
}

/// A finding that a later block gives again counts once, in its later words.
fn join(blocks: Vec<Block>, whole: &mut Listing) {
    let is_alone = blocks.len() == 1;
    let (mut earlier, mut repeated) = (HashMap::<String, Vec<usize>>::new(), Vec::new());
    for Block { line, mut listing, is_list, .. } in blocks {
        let identities: Vec<String> = listing.records.iter().map(identity).collect();
        for (given, identity) in listing.records.iter_mut().zip(&identities) {
            if is_list && !is_alone {
                given.place = format!("{} of the list at line {line}", given.place);
            }
            match earlier.get_mut(identity).and_then(Vec::pop) {
                Some(before) if whole.records[before].cells == given.cells => repeated.push(before),
                Some(before) => whole.records[before].cells = Err(format!("it is given anew in {}", given.place)),
                None => {}
            }
        }
        for (identity, index) in identities.into_iter().zip(whole.records.len()..) {
            earlier.entry(identity).or_default().push(index);
        }
        whole.append(listing);
    }
    if !repeated.is_empty() {
        whole.warnings.push(format!("{} given again in a later list counted once", counted(repeated.len(), "finding")));
        repeated.sort_unstable();
        let mut indices = 0..;
        whole.records.retain(|_| indices.next().is_some_and(|index| repeated.binary_search(&index).is_err()));
    }
}

/// A finding's place and its title, or its description where it has no title.
fn identity(given: &Given) -> String {
    let cell = |wanted: &str| {
        let cell = given.cells.iter().flatten().find(|(heading, _)| column(heading) == Some(wanted));
        cell.map(|(_, cell)| cell).filter(|cell| !cell.is_null() && *cell != "").map(Value::to_string)
    };
    match cell("title").or_else(|| cell("description")) {
        Some(words) => format!("{:?}", (cell("file"), cell("line_start"), words)),
        None => given.text.clone(),
    }
}
