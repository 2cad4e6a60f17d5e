//! Lists of records, searched and sorted here and handed out a page at a time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use probe_analysis::records::{self, Behind, Group};
use probe_analysis::{Error, Missing, Scope};
use probe_model::{Filter, Job, Parameters, RecordKind, Selection, SortColumn};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Summary;
use crate::Session;

const MOST_ROWS: usize = 500;

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(tag = "from", rename_all = "lowercase")]
pub enum ListSource {
    /// The records behind a mark.
    Selection { selection: Selection },
    /// Every record of a kind. The first group holds all the others.
    All { kind: RecordKind },
}

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
pub struct ListQuery {
    pub source: ListSource,
    pub filter: Filter,
    pub search: String,
    pub sort: Option<SortColumn>,
    pub descending: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Listing {
    pub groups: Vec<GroupInfo>,
    /// The runs whose findings belong beside the listed bugs.
    pub run_ids: Vec<String>,
    pub missing: Option<Missing>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct GroupInfo {
    pub label: String,
    pub kind: RecordKind,
    pub count: usize,
}

/// A record in a list, with the group that it was first put in.
#[derive(Clone, Copy)]
struct Entry {
    key: u32,
    times: usize,
    group: usize,
}

struct Arranged {
    listing: Listing,
    entries: Vec<Vec<Entry>>,
    /// Each original group's label and the runs that it counts among.
    origins: Vec<(String, usize)>,
}

/// The last few lists, so that scrolling through one does not search and sort again for each page.
#[derive(Default)]
pub(crate) struct ListingCache(Mutex<Vec<(ListQuery, Arc<Arranged>)>>);

impl Session {
    pub fn listing(&self, query: &ListQuery) -> Result<Listing> {
        Ok(self.arranged(query)?.listing.clone())
    }

    pub fn summaries(&self, query: &ListQuery, group: usize, offset: usize, limit: usize) -> Result<Vec<Summary>> {
        let (arranged, study) = (self.arranged(query)?, self.study()?);
        let Some((entries, info)) = arranged.entries.get(group).zip(arranged.listing.groups.get(group)) else {
            return Ok(Vec::new());
        };
        let summary = |entry: &Entry| {
            let (label, of_runs) = &arranged.origins[entry.group];
            let summary = self.summary(info.kind, entry.key, &study.record(info.kind, entry.key)?);
            let status = match (*of_runs, entry.times) {
                (2.., times @ 1..) => format!("In {times} of {of_runs} runs"),
                (1.., 0) => "Missed".to_owned(),
                (1, _) if info.kind == RecordKind::Bug => "Found".to_owned(),
                _ if matches!(query.source, ListSource::All { .. }) => label.clone(),
                _ => return Ok(summary),
            };
            Ok(Summary { status, ..summary })
        };
        entries.iter().skip(offset).take(limit.min(MOST_ROWS)).map(summary).collect()
    }

    fn arranged(&self, query: &ListQuery) -> Result<Arc<Arranged>> {
        let mut cache = self.listings.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, arranged)) = cache.iter().find(|entry| entry.0 == *query) {
            return Ok(arranged.clone());
        }
        let arranged = Arc::new(self.arrange(query)?);
        cache.insert(0, (query.clone(), arranged.clone()));
        cache.truncate(4);
        Ok(arranged)
    }

    fn arrange(&self, query: &ListQuery) -> Result<Arranged> {
        let (parameters, job) = (Parameters::default(), Job::default());
        let scope = Scope::new(&self.dataset, &query.filter, &parameters, &job)?;
        let found = match &query.source {
            ListSource::Selection { selection } => records::behind(&scope, selection),
            ListSource::All { kind } => records::all(&scope, *kind),
        };
        let (Behind { groups, run_ids }, missing) = match found {
            Err(Error::Missing(missing)) => (Behind { groups: Vec::new(), run_ids: Vec::new() }, Some(missing)),
            found => (found?, None),
        };
        let entries_of = |(index, group): (usize, &Group)| {
            let entries =
                group.members.iter().map(|member| Entry { key: member.key, times: member.times, group: index });
            (group.label.clone(), group.kind, entries.collect::<Vec<_>>())
        };
        let mut lists: Vec<(String, RecordKind, Vec<Entry>)> = groups.iter().enumerate().map(entries_of).collect();
        if let (ListSource::All { kind }, None) = (&query.source, &missing) {
            let mut all: Vec<Entry> = lists.iter().flat_map(|list| list.2.iter().copied()).collect();
            all.sort_by_key(|entry| entry.key);
            lists.retain(|list| !list.2.is_empty());
            lists.insert(0, ("All".to_owned(), *kind, all));
        }

        let order = query.sort.filter(|&column| column != SortColumn::Status);
        for kind in [RecordKind::Bug, RecordKind::Finding] {
            if (order.is_some() || !query.search.trim().is_empty()) && lists.iter().any(|list| list.1 == kind) {
                let places: HashMap<u32, usize> =
                    self.study()?.find(kind, &query.search, order)?.into_iter().zip(0..).collect();
                for (_, _, entries) in lists.iter_mut().filter(|list| list.1 == kind) {
                    entries.retain(|entry| places.contains_key(&entry.key));
                    entries.sort_by_cached_key(|entry| places[&entry.key]);
                }
            }
        }
        for (_, _, entries) in &mut lists {
            if query.sort == Some(SortColumn::Status) {
                entries.sort_by_key(|entry| (entry.group, std::cmp::Reverse(entry.times)));
            }
            if query.descending {
                entries.reverse();
            }
        }
        let infos = lists.iter().map(|(label, kind, entries)| GroupInfo {
            label: label.clone(),
            kind: *kind,
            count: entries.len(),
        });
        Ok(Arranged {
            listing: Listing { groups: infos.collect(), run_ids, missing },
            entries: lists.into_iter().map(|list| list.2).collect(),
            origins: groups.into_iter().map(|group| (group.label, group.of_runs)).collect(),
        })
    }
}
