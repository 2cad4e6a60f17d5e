use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Narrows a study. An empty list leaves its dimension whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Filter {
    pub repos: Vec<String>,
    pub languages: Vec<String>,
    pub configs: Vec<String>,
    pub severities: Vec<String>,
}

impl Filter {
    pub fn narrows_repos(&self) -> bool {
        !self.repos.is_empty() || !self.languages.is_empty()
    }

    /// Each dimension's values under the name of its command-line flag.
    pub fn by_flag(&self) -> [(&'static str, &[String]); 4] {
        [
            ("repo", &self.repos),
            ("language", &self.languages),
            ("config", &self.configs),
            ("severity", &self.severities),
        ]
    }

    pub fn values_mut(&mut self, flag: &str) -> Option<&mut Vec<String>> {
        match flag {
            "repo" => Some(&mut self.repos),
            "language" => Some(&mut self.languages),
            "config" => Some(&mut self.configs),
            "severity" => Some(&mut self.severities),
            _ => None,
        }
    }
}

/// The inputs of the few analyses that take more than a filter.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    /// The two configurations to compare. The best by recall stand in for absent ones.
    pub a: Option<String>,
    pub b: Option<String>,
    pub budget_usd: Option<f64>,
    /// The most bugs that one repository is assumed to hold.
    pub max_bugs: usize,
    pub permutations: usize,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { a: None, b: None, budget_usd: None, max_bugs: 1_000, permutations: 100_000 }
    }
}
