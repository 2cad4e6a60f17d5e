use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How alike two records are in six ways, or the least value at which each way sends a pair to the judge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Signals {
    /// The Jaccard index of the line ranges, in one file.
    pub line_overlap: f64,
    /// The cosine of the embeddings of title, description and the start of the snippet.
    pub full_text: f64,
    /// The cosine of the embeddings of title and description.
    pub description: f64,
    /// The IDF-weighted Jaccard index of the snippets' words.
    pub snippet_tokens: f64,
    /// The IDF-weighted Jaccard index of the longer words in description and snippet.
    pub identifiers: f64,
    /// The IDF-weighted Jaccard index of the names that the snippets call.
    pub calls: f64,
}

impl Signals {
    /// The thresholds of the PROBE paper's Table 10.
    pub const PAPER: Signals = Signals::from_values([0.02, 0.65, 0.57, 0.60, 0.10, 0.22]);
    pub const NAMES: [&str; 6] = ["line_overlap", "full_text", "description", "snippet_tokens", "identifiers", "calls"];

    /// Takes the values in the order of [`Self::NAMES`].
    pub const fn from_values(values: [f64; 6]) -> Self {
        let [line_overlap, full_text, description, snippet_tokens, identifiers, calls] = values;
        Self { line_overlap, full_text, description, snippet_tokens, identifiers, calls }
    }

    /// In the order of [`Self::NAMES`].
    pub fn values(&self) -> [f64; 6] {
        [self.line_overlap, self.full_text, self.description, self.snippet_tokens, self.identifiers, self.calls]
    }

    /// One signal is enough.
    pub fn reaches(&self, thresholds: &Signals) -> bool {
        self.values().into_iter().zip(thresholds.values()).any(|(value, least)| value >= least)
    }
}

impl Default for Signals {
    fn default() -> Self {
        Self::PAPER
    }
}
