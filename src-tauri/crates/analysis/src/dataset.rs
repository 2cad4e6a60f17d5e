use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use probe_model::Facts;
use probe_model::facts::{Coverage, Mining};
use serde_json::Value;

use crate::Result;
use crate::frames::Frames;

/// Enough for a view to be redrawn, exported and reported without running its slow test again.
const CACHED_TABLES: usize = 128;

type Cache = VecDeque<(String, Arc<dyn Any + Send + Sync>)>;

/// A study, ready for any filter.
pub struct Dataset {
    pub facts: Facts,
    pub(crate) frames: Frames,
    /// Each finding and bug that match: by the deciding verdict, where the run is scored, the bug not excluded.
    pub(crate) links: Vec<(u32, u32)>,
    pub(crate) is_matched: Vec<bool>,
    pub(crate) coverage: HashMap<(u32, u32), Coverage>,
    cache: Mutex<Cache>,
}

impl Dataset {
    pub fn new(mut facts: Facts) -> Result<Self> {
        // Against bugs that are not known yet, every finding would count as unmatched.
        for covered in &mut facts.coverage {
            covered.scored &= facts.repos[covered.repo as usize].mining != Mining::Due;
        }
        let frames = Frames::new(&facts)?;
        let links = frames.links()?;
        let mut is_matched = vec![false; facts.findings.len()];
        links.iter().for_each(|&(finding, _)| is_matched[finding as usize] = true);
        let coverage = facts.coverage.iter().map(|covered| ((covered.run, covered.repo), *covered)).collect();
        Ok(Self { facts, frames, links, is_matched, coverage, cache: Mutex::default() })
    }

    /// Every configuration, in the order of the runs and then of the published tables.
    pub fn configs(&self) -> Vec<&str> {
        let published =
            self.facts.results.values().flatten().filter_map(|row| row.get("config").and_then(Value::as_str));
        distinct(self.facts.runs.iter().map(|run| run.config.as_str()).chain(published))
    }

    pub fn languages(&self) -> Vec<&str> {
        distinct(self.facts.repos.iter().filter_map(|repo| repo.language.as_deref()))
    }

    /// The severities in use, the usual four first and in their order.
    pub fn severities(&self) -> Vec<&str> {
        let labels = self
            .facts
            .bugs
            .iter()
            .map(|bug| bug.labels)
            .chain(self.facts.findings.iter().map(|finding| finding.labels));
        let mut is_used = vec![false; self.facts.labels.len()];
        labels.filter_map(|labels| labels.severity).for_each(|severity| is_used[severity as usize] = true);
        let mut used: Vec<&str> =
            self.facts.labels.iter().zip(is_used).filter(|pair| pair.1).map(|pair| pair.0.as_str()).collect();
        used.sort_by_key(|name| (SEVERITIES.iter().position(|usual| usual == name).unwrap_or(SEVERITIES.len()), *name));
        used
    }

    pub(crate) fn cached<T: Send + Sync + 'static>(
        &self,
        key: String,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) =
            cache().iter().find(|entry| entry.0 == key).and_then(|entry| entry.1.clone().downcast().ok())
        {
            return Ok(value);
        }
        // Not under the lock: one table asks for another, and a slow one must not hold up the rest.
        let value = Arc::new(compute()?);
        let mut cache = cache();
        cache.push_front((key, value.clone()));
        cache.truncate(CACHED_TABLES);
        Ok(value)
    }
}

pub(crate) const SEVERITIES: [&str; 4] = ["low", "medium", "high", "critical"];

pub(crate) fn distinct<T: std::hash::Hash + Eq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    values.into_iter().collect::<IndexSet<_>>().into_iter().collect()
}
