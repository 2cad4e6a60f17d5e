//! The paper's partition of the audited files.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::graph::{File, Graph};

const MIN_PERCENT_OF_TOP_SCORE: u64 = 15;
const MAX_PERCENT_OF_FILES: usize = 15;
const MAX_BATCH_TOKENS: u64 = 60_000;
const LINE_NUMBER_CHARACTERS: u64 = 5;
const CHARACTERS_PER_TOKEN: f64 = 3.5;

pub(crate) struct Part {
    pub name: String,
    /// Indices of the graph's files, in order.
    pub files: Vec<usize>,
}

pub(crate) fn tokens<'f>(files: impl Iterator<Item = &'f File>) -> u64 {
    let characters: u64 = files.map(|file| file.characters + LINE_NUMBER_CHARACTERS * file.lines).sum();
    (characters as f64 / CHARACTERS_PER_TOKEN).ceil() as u64
}

pub(crate) fn partition(graph: &Graph, source_root: &str) -> Vec<Part> {
    let mut ranked: Vec<usize> = (0..graph.files.len()).filter(|&file| graph.files[file].is_audited).collect();
    // The files are in order of path, so their indices break ties.
    ranked.sort_by_cached_key(|&file| (Reverse(graph.twentieths(file)), file));
    let Some(top) = ranked.first().map(|&file| graph.twentieths(file)) else { return Vec::new() };
    let limit = ((ranked.len() * MAX_PERCENT_OF_FILES) as f64 / 100.0).round_ties_even() as usize;
    let high = ranked.partition_point(|&file| 100 * graph.twentieths(file) >= MIN_PERCENT_OF_TOP_SCORE * top);
    let (alone, rest) = ranked.split_at(high.min(limit).max(1));

    let mut groups: Vec<Vec<usize>> = alone.iter().map(|&file| vec![file]).collect();
    let root_depth = if source_root == "." { 0 } else { source_root.split('/').count() };
    for group in by_folder(graph, rest, root_depth) {
        split(graph, group, &mut groups);
    }

    let mut parts_of: BTreeMap<String, u32> = BTreeMap::new();
    let named = |mut files: Vec<usize>| {
        files.sort_unstable();
        if let [file] = files[..] {
            return Part { name: graph.files[file].path.clone(), files };
        }
        let shared = shared_folders(graph, &files);
        let folder = if shared.is_empty() { ".".to_owned() } else { shared.join("/") };
        let number = parts_of.entry(folder.clone()).or_default();
        *number += 1;
        Part { name: format!("{folder} (part {number})"), files }
    };
    groups.into_iter().map(named).collect()
}

fn split(graph: &Graph, mut group: Vec<usize>, batches: &mut Vec<Vec<usize>>) {
    if group.len() == 1 || tokens(group.iter().map(|&file| &graph.files[file])) <= MAX_BATCH_TOKENS {
        batches.push(group);
        return;
    }
    let mut parts = by_folder(graph, &group, shared_folders(graph, &group).len());
    if parts.len() == 1 {
        group.sort_by_key(|&file| (graph.files[file].lines, file));
        let longer = group.split_off(group.len() / 2);
        parts = vec![group, longer];
    }
    for part in parts {
        split(graph, part, batches);
    }
}

/// Groups files by their folder at a depth. Those that lie no deeper form the first group.
fn by_folder(graph: &Graph, files: &[usize], depth: usize) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<Option<&str>, Vec<usize>> = BTreeMap::new();
    for &file in files {
        groups.entry(folders(graph, file).get(depth).copied()).or_default().push(file);
    }
    groups.into_values().collect()
}

fn folders(graph: &Graph, file: usize) -> Vec<&str> {
    graph.files[file].path.rsplit_once('/').map_or_else(Vec::new, |(folder, _)| folder.split('/').collect())
}

fn shared_folders<'g>(graph: &'g Graph, files: &[usize]) -> Vec<&'g str> {
    let shared = files.iter().map(|&file| folders(graph, file)).reduce(|shared, next| {
        shared.into_iter().zip(next).take_while(|(ours, theirs)| ours == theirs).map(|(name, _)| name).collect()
    });
    shared.unwrap_or_default()
}
