//! The three signals that compare sets of words, weighted by how rare each word is.

use std::collections::HashMap;
use std::ops::Range;

use crate::Record;

/// Weights are whole multiples of 2⁻³², so that a sum is the same in any order.
const WEIGHT_SCALE: f64 = (1u64 << 32) as f64;

pub(crate) fn snippet_tokens(record: &Record) -> Vec<String> {
    long_words(record.code_snippet, 3).collect()
}

pub(crate) fn identifiers(record: &Record) -> Vec<String> {
    long_words(record.description, 4).chain(long_words(record.code_snippet, 4)).collect()
}

pub(crate) fn calls(record: &Record) -> Vec<String> {
    let code = record.code_snippet;
    words(code).filter(|word| code[word.end..].starts_with('(')).map(|word| code[word].to_ascii_lowercase()).collect()
}

fn long_words(text: &str, shortest: usize) -> impl Iterator<Item = String> {
    words(text).filter(move |word| word.len() >= shortest).map(|word| text[word].to_ascii_lowercase())
}

/// Where `[A-Za-z_][A-Za-z0-9_]*` matches.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| byte.is_ascii_alphabetic() || byte == b'_')?;
        end = start + bytes[start..].iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        Some(start..end)
    })
}

/// Each record's words, and each word's records.
pub(crate) struct WordSets {
    words_of: Vec<Vec<usize>>,
    records_with: Vec<Vec<usize>>,
    weights: Vec<u64>,
    totals: Vec<u64>,
}

impl WordSets {
    pub fn new(records: &[Record], words: fn(&Record) -> Vec<String>) -> Self {
        let mut numbers: HashMap<String, usize> = HashMap::new();
        let mut number = |word| {
            let next = numbers.len();
            *numbers.entry(word).or_insert(next)
        };
        let mut words_of: Vec<Vec<usize>> =
            records.iter().map(|record| words(record).into_iter().map(&mut number).collect()).collect();
        let mut records_with = vec![Vec::new(); numbers.len()];
        for (record, words) in words_of.iter_mut().enumerate() {
            words.sort_unstable();
            words.dedup();
            words.iter().for_each(|&word| records_with[word].push(record));
        }
        let idf = |frequency: usize| ((1 + records.len()) as f64 / (1 + frequency) as f64).ln() + 1.0;
        let weights: Vec<u64> = records_with.iter().map(|with| (idf(with.len()) * WEIGHT_SCALE) as u64).collect();
        let totals = words_of.iter().map(|words| words.iter().map(|&word| weights[word]).sum()).collect();
        Self { words_of, records_with, weights, totals }
    }

    pub fn jaccard(&self, one: usize, other: usize) -> f64 {
        let shared = self.words_of[one].iter().filter(|word| self.words_of[other].binary_search(word).is_ok());
        self.share(one, other, shared.map(|&word| self.weights[word]).sum())
    }

    /// [`Self::jaccard`] with each record from `first` on, visiting only those that share a word.
    pub fn jaccards(&self, one: usize, first: usize) -> Vec<f64> {
        let mut shared = vec![0; self.totals.len() - first];
        for &word in &self.words_of[one] {
            let records = &self.records_with[word];
            for &other in &records[records.partition_point(|&record| record < first)..] {
                shared[other - first] += self.weights[word];
            }
        }
        shared.into_iter().zip(first..).map(|(shared, other)| self.share(one, other, shared)).collect()
    }

    fn share(&self, one: usize, other: usize, shared: u64) -> f64 {
        if shared == 0 { 0.0 } else { shared as f64 / (self.totals[one] + self.totals[other] - shared) as f64 }
    }
}
