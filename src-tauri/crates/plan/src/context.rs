//! The callers and callees that a pass is shown.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::Snippet;
use crate::graph::{File, Graph, Links};
use crate::index::Id;
use crate::outline::Function;

const MAX_FOR_ONE_FILE: usize = 40;
const MAX_FOR_A_BATCH: usize = 25;
/// The paper's snippets are "short", and it gives no length.
const MAX_LINES: usize = 40;
const MAX_CHARACTERS: usize = 2400;
/// More text than this before a function on its line, as in minified code, is left out.
const MAX_LEAD_BYTES: usize = 120;

/// The callers and the callees of the files, which are in order.
pub(crate) fn snippets(graph: &Graph, files: &[usize]) -> (Vec<Snippet>, Vec<Snippet>) {
    (select(graph, files, &graph.callers), select(graph, files, &graph.callees))
}

fn select(graph: &Graph, files: &[usize], links: &[Links]) -> Vec<Snippet> {
    let is_batch = files.len() > 1;
    let mut outside: BTreeMap<Id, BTreeSet<Id>> = BTreeMap::new();
    for &(own, other) in files.iter().flat_map(|&file| &links[file]) {
        if files.binary_search(&other.file).is_err() {
            outside.entry(other).or_default().insert(own);
        }
    }
    let name = |&own: &Id| match (&graph.function(own).name, is_batch) {
        (name, true) => format!("{}:{name}", graph.files[own.file].path),
        (name, false) => name.clone(),
    };
    let candidate = |(other, partners): (Id, BTreeSet<Id>)| {
        let (file, function) = (&graph.files[other.file], graph.function(other));
        let referring = partners.iter().map(|own| own.file).collect::<BTreeSet<_>>().len();
        let snippet = Snippet {
            path: file.path.clone(),
            function: function.name.clone(),
            start: function.start,
            end: function.end,
            code: code(file, function),
            partners: partners.iter().map(name).collect::<BTreeSet<_>>().into_iter().collect(),
        };
        (referring, snippet)
    };
    let mut candidates: Vec<_> = outside.into_iter().map(candidate).collect();
    // The sort is stable, which leaves ties in order of path and line.
    candidates.sort_by_cached_key(|(referring, snippet)| Reverse((*referring, snippet.code.chars().count())));
    let limit = if is_batch { MAX_FOR_A_BATCH } else { MAX_FOR_ONE_FILE };
    candidates.into_iter().take(limit).map(|(_, snippet)| snippet).collect()
}

fn code(file: &File, function: &Function) -> String {
    let start = function.bytes.start;
    let line_start = file.text.get(..start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
    let start = if start - line_start <= MAX_LEAD_BYTES { line_start } else { start };
    let whole = file.text.get(start..function.bytes.end).unwrap_or_default().trim_end();
    let by_lines = whole.match_indices('\n').nth(MAX_LINES - 1).map(|(at, _)| at);
    let by_characters = whole.char_indices().nth(MAX_CHARACTERS).map(|(at, _)| whole[..at].rfind('\n').unwrap_or(at));
    match by_lines.into_iter().chain(by_characters).min() {
        Some(cut) => format!("{}\n[cut: the function ends on line {}]", whole[..cut].trim_end(), function.end),
        None => whole.to_owned(),
    }
}
