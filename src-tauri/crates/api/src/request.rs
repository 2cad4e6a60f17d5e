//! What is asked for: a table or a figure by name, under a filter, with its options.

use std::collections::BTreeMap;

use probe_model::{Filter, Parameters, UsageError};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::views::options::{self, OptionKind, OptionSpec};

/// By the option's name. An absent or empty value is the default.
pub type Options = BTreeMap<String, String>;

pub fn is_usage_error(error: &anyhow::Error) -> bool {
    error.is::<UsageError>() || matches!(error.downcast_ref(), Some(probe_analysis::Error::UnknownValue { .. }))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Request {
    pub name: String,
    pub filter: Filter,
    pub options: Options,
}

impl Request {
    pub fn new(name: &str, filter: &Filter, options: &Options) -> Self {
        Self { name: name.to_owned(), filter: filter.clone(), options: options.clone() }
    }

    /// The same request in its one spelling: sorted, and with just the options of `specs` that are
    /// not at their defaults. Equal requests then give equal bytes.
    pub(crate) fn resolved(&self, specs: &[&OptionSpec]) -> Result<Self, UsageError> {
        let mut resolved = Self::new(&self.name, &self.filter, &Options::new());
        let Filter { repos, languages, configs, severities } = &mut resolved.filter;
        for values in [repos, languages, configs, severities] {
            values.sort();
            values.dedup();
        }
        for spec in specs {
            if let Some(value) = self.options.get(spec.name).filter(|value| !value.is_empty() && *value != spec.default)
            {
                spec.check(value).map_err(|cause| UsageError(format!("--{} {value:?} {cause}", spec.name)))?;
                resolved.options.insert(spec.name.to_owned(), value.clone());
            }
        }
        Ok(resolved)
    }

    pub(crate) fn option<'a>(&'a self, spec: &'a OptionSpec) -> &'a str {
        self.options.get(spec.name).map_or(spec.default, String::as_str)
    }

    pub(crate) fn parameters(&self) -> Parameters {
        let (defaults, text) = (Parameters::default(), |spec: &OptionSpec| self.options.get(spec.name).cloned());
        let number = |spec: &OptionSpec| text(spec).and_then(|text| text.parse::<f64>().ok());
        Parameters {
            a: text(&options::A),
            b: text(&options::B),
            budget_usd: number(&options::BUDGET),
            max_bugs: number(&options::MAX_BUGS).map_or(defaults.max_bugs, |bugs| bugs as usize),
            permutations: number(&options::PERMUTATIONS).map_or(defaults.permutations, |count| count as usize),
        }
    }

    /// The command line that asks for this, as a POSIX shell reads it.
    pub(crate) fn command(&self, verb: &str, study: &str, trailing: &[&str]) -> String {
        let mut words = vec!["probe".to_owned(), verb.to_owned(), study.to_owned(), self.name.clone()];
        let filters =
            self.filter.by_flag().into_iter().flat_map(|(flag, values)| values.iter().map(move |value| (flag, value)));
        for (flag, value) in filters.chain(self.options.iter().map(|(name, value)| (name.as_str(), value))) {
            match flag {
                _ if options::find(flag).is_some_and(|spec| spec.kind == OptionKind::Switch) => {
                    words.push(format!("--{flag}"))
                }
                // Set apart, such a value would be taken for a flag.
                _ if value.starts_with('-') => words.push(format!("--{flag}={value}")),
                _ => words.extend([format!("--{flag}"), value.clone()]),
            }
        }
        let words = words.iter().map(String::as_str).chain(trailing.iter().copied());
        shlex::Quoter::new().allow_nul(true).join(words).expect("any word can be quoted")
    }

    /// Reads back the command of an exported table.
    pub(crate) fn from_command(command: &str) -> Option<Self> {
        let mut words = shlex::split(command)?.into_iter().skip(3);
        let mut request = Self { name: words.next()?, ..Self::default() };
        while let Some(word) = words.next() {
            let word = word.strip_prefix("--")?;
            let (flag, value) = match word.split_once('=') {
                Some((flag, value)) => (flag, value.to_owned()),
                None => (word, words.next()?),
            };
            match request.filter.values_mut(flag) {
                Some(values) => values.push(value),
                None => drop(request.options.insert(flag.to_owned(), value)),
            }
        }
        Some(request)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_reads_back_whatever_its_names_hold() {
        let filter = Filter {
            configs: vec!["it's $(x) \"y\"".to_owned(), "-v=1".to_owned()],
            repos: vec!["a/b".to_owned()],
            ..Filter::default()
        };
        let request = Request::new("compare", &filter, &Options::from([("a".to_owned(), "GPT (high)".to_owned())]));
        let read = Request::from_command(&request.command("table", "STUDY", &[])).unwrap();
        assert_eq!((read.name, read.filter, read.options), (request.name, request.filter, request.options));
    }
}
