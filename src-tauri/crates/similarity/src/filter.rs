use probe_model::Job;
use rayon::prelude::*;

use crate::comparison::Comparison;
use crate::embedding::Embeddings;
use crate::{Error, Location, Record, Signals};

/// Two records, by their places in the lists that were compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub left: usize,
    pub right: usize,
    pub signals: Signals,
}

/// Compares records that [`Filter::embed`] has seen. A word's weight depends on all the records of one call.
pub struct Filter {
    embeddings: Embeddings,
}

impl Filter {
    /// Touches neither the disk nor the network.
    pub fn new(location: Location) -> Filter {
        Filter { embeddings: Embeddings::new(location) }
    }

    /// The model is loaded, and first downloaded, only for a text that is not in the cache.
    /// What was finished before an error or a cancellation is kept.
    pub fn embed(&mut self, records: &[Record], job: &Job) -> Result<(), Error> {
        self.embeddings.add(records.iter().flat_map(Record::texts), job)
    }

    /// Frees the vectors in memory, 1.5 kB a text. The model stays loaded, and the cache keeps them.
    pub fn forget(&mut self) {
        self.embeddings.forget();
    }

    /// What did not stop the work but is worth telling: a cache that fails, or a model other than the usual one.
    pub fn warnings(&self) -> Vec<String> {
        self.embeddings.warnings()
    }

    /// The pairs that reach a threshold, in order.
    pub fn candidates(&self, left: &[Record], right: &[Record], thresholds: &Signals) -> Result<Vec<Pair>, Error> {
        let mut pairs = self.passing(&[left, right].concat(), left.len(), |_| left.len(), thresholds)?;
        pairs.iter_mut().for_each(|pair| pair.right -= left.len());
        Ok(pairs)
    }

    /// The pairs within one list that reach a threshold, in order, with `left < right` and `right >= first_new`.
    pub fn candidates_among(
        &self,
        records: &[Record],
        first_new: usize,
        thresholds: &Signals,
    ) -> Result<Vec<Pair>, Error> {
        self.passing(records, records.len(), |left| first_new.clamp(left + 1, records.len()), thresholds)
    }

    /// The signals of the given pairs, whether or not they would pass.
    pub fn signals(&self, left: &[Record], right: &[Record], pairs: &[(usize, usize)]) -> Result<Vec<Signals>, Error> {
        if let Some(&(left, right)) = pairs.iter().find(|pair| pair.0 >= left.len() || pair.1 >= right.len()) {
            return Err(Error::NoSuchPair { left, right });
        }
        let records = [left, right].concat();
        let comparison = Comparison::new(&records, &self.embeddings)?;
        Ok(pairs.par_iter().map(|&(one, other)| comparison.pair(one, left.len() + other)).collect())
    }

    /// Compares each of the first `rows` records with all the records from its `first_partner` on.
    fn passing(
        &self,
        records: &[Record],
        rows: usize,
        first_partner: impl Fn(usize) -> usize + Sync,
        thresholds: &Signals,
    ) -> Result<Vec<Pair>, Error> {
        let comparison = Comparison::new(records, &self.embeddings)?;
        let row = |left: usize| {
            let passing = comparison.row(left, first_partner(left)).filter(|(_, signals)| signals.reaches(thresholds));
            passing.map(move |(right, signals)| Pair { left, right, signals })
        };
        Ok((0..rows).into_par_iter().flat_map_iter(row).collect())
    }
}
