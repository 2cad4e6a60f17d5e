//! The records of one repository, prepared so that any two can be compared quickly.

use rayon::prelude::*;

use crate::embedding::{Embeddings, Vector};
use crate::words::{self, WordSets};
use crate::{Error, Record, Signals};

pub(crate) struct Comparison<'a> {
    records: &'a [Record<'a>],
    /// In the order of [`Record::texts`]. An empty text has no vector.
    vectors: Vec<[Option<&'a Vector>; 2]>,
    word_sets: [WordSets; 3],
}

impl<'a> Comparison<'a> {
    pub fn new(records: &'a [Record<'a>], embeddings: &'a Embeddings) -> Result<Self, Error> {
        let vectors_of = |record: &Record| {
            let [short, full] = record.texts();
            Ok([embeddings.get(&short)?, embeddings.get(&full)?])
        };
        let vectors = records.par_iter().map(vectors_of).collect::<Result<_, Error>>()?;
        let word_sets =
            [words::snippet_tokens, words::identifiers, words::calls].map(|words| WordSets::new(records, words));
        Ok(Self { records, vectors, word_sets })
    }

    pub fn pair(&self, one: usize, other: usize) -> Signals {
        self.signals(one, other, self.word_sets.each_ref().map(|sets| sets.jaccard(one, other)))
    }

    /// [`Self::pair`] with each record from `first` on.
    pub fn row(&self, one: usize, first: usize) -> impl Iterator<Item = (usize, Signals)> {
        let jaccards = self.word_sets.each_ref().map(|sets| sets.jaccards(one, first));
        (first..self.records.len())
            .map(move |other| (other, self.signals(one, other, jaccards.each_ref().map(|row| row[other - first]))))
    }

    fn signals(&self, one: usize, other: usize, [snippet_tokens, identifiers, calls]: [f64; 3]) -> Signals {
        let [short, full] = [0, 1].map(|text| self.vectors[one][text].zip(self.vectors[other][text]));
        Signals {
            line_overlap: self.records[one].line_overlap(&self.records[other]),
            full_text: full.map_or(0.0, cosine),
            description: short.map_or(0.0, cosine),
            snippet_tokens,
            identifiers,
            calls,
        }
    }
}

/// Separate running sums let the compiler use vector instructions, in an order that is the same on every machine.
fn cosine((one, other): (&Vector, &Vector)) -> f64 {
    const LANES: usize = 16;
    // Equal texts share one vector, and rounding must not keep them from a threshold of 1.
    if std::ptr::eq(one, other) {
        return 1.0;
    }
    let mut sums = [0.0; LANES];
    for (one, other) in one.as_chunks::<LANES>().0.iter().zip(other.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += one[lane] * other[lane];
        }
    }
    f64::from(sums.iter().sum::<f32>()).clamp(-1.0, 1.0)
}
