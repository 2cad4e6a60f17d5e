//! Finding the people that a study names, and giving each an alias.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use indexmap::IndexSet;
use probe_model::Row;
use regex::{Captures, Regex, RegexBuilder};
use serde_json::Value;

/// Accounts that name nobody, and are ordinary words in a study.
const COMMON_ACCOUNTS: &[&str] = &[
    "admin", "agent", "app", "claude", "codex", "default", "dev", "gemini", "git", "guest", "human", "node", "person",
    "public", "root", "runner", "sandbox", "shared", "test", "ubuntu", "user", "users", "work",
];
const PERSON_COLUMNS: &[&str] = &["author", "authors", "user", "username", "user_name", "annotator", "reviewer"];
/// A shorter name is often part of an innocent word, and is replaced only where it stands alone.
const SHORTEST_INSIDE_WORDS: usize = 7;

/// What comes before a home folder, and its owner. `src/home/index.ts` is not one.
static HOME: LazyLock<Regex> = LazyLock::new(|| {
    let owner = r"(?:(?i:[a-z]:[\\/]+users)[\\/]+(?:([\w.-]+(?: [\w.-]+){1,2})([\\/])|([\w.-]*\w))|(?:/mnt/[a-z]|/usr|/var)?/(?:home|Users)/([\w.-]*\w)|~([a-z][\w.-]*)(/))";
    Regex::new(&format!(r"(^|[^\w.)\]}}]){owner}")).expect("the pattern is valid")
});
static EMAIL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}").expect("the pattern is valid"));

static TRAILER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im)^([ \t]*(?:[a-z-]+-by|cc|author):).*").expect("the pattern is valid"));

/// A commit's message, which a bug's report may quote, names who signed, reviewed or reported it in trailers.
pub(super) fn without_trailers(text: &str) -> String {
    TRAILER.replace_all(text, "$1 [name removed]").into_owned()
}

fn owner<'t>(home: &Captures<'t>) -> &'t str {
    [2, 4, 5, 6].into_iter().find_map(|group| home.get(group)).map_or("", |owner| owner.as_str())
}

/// In lower case.
pub(super) struct Names(BTreeSet<String>);

impl Names {
    pub fn new(given: &[String], credit: Option<&str>) -> Self {
        let mut names =
            Self(given.iter().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()).collect());
        ["USER", "USERNAME", "LOGNAME"]
            .into_iter()
            .filter_map(|variable| std::env::var(variable).ok())
            .for_each(|account| names.add(&account));
        let is_name = |word: &str| {
            word.starts_with(char::is_uppercase)
                && word.chars().all(|letter| letter.is_alphabetic() || "-.'".contains(letter))
        };
        for part in
            credit.into_iter().flat_map(|credit| credit.split([',', ';', '&'])).flat_map(|part| part.split(" and "))
        {
            if (2..=3).contains(&part.split_whitespace().count()) && part.split_whitespace().all(is_name) {
                names.add(part);
            }
        }
        names
    }

    pub fn survey(&mut self, row: &Row) {
        let is_by_person = row.get("source").is_some_and(|source| source == "person");
        for (column, text) in row.iter().filter_map(|(column, value)| Some((column, Value::as_str(value)?))) {
            HOME.captures_iter(text).for_each(|home| self.add(owner(&home)));
            if PERSON_COLUMNS.contains(&column.to_lowercase().as_str()) || column == "judge" && is_by_person {
                self.add(text);
            }
        }
    }

    /// The whole name, and each of its capitalised words.
    pub fn add(&mut self, name: &str) {
        let words = name.split_whitespace().filter(|word| word.starts_with(char::is_uppercase));
        let parts = words.chain([name.trim()]).map(str::to_lowercase);
        self.0.extend(parts.filter(|part| part.chars().count() >= 3 && !COMMON_ACCOUNTS.contains(&part.as_str())));
    }
}

pub(super) struct Aliases {
    any_name: Option<Regex>,
    used: IndexSet<String>,
}

impl Aliases {
    pub fn new(names: Names) -> Result<Self, regex::Error> {
        let mut names: Vec<String> = names.0.iter().map(|name| regex::escape(name)).collect();
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let any_name = (!names.is_empty())
            .then(|| RegexBuilder::new(&names.join("|")).case_insensitive(true).size_limit(1 << 28).build());
        Ok(Self { any_name: any_name.transpose()?, used: IndexSet::new() })
    }

    /// The names that have been replaced.
    pub fn used(&self) -> &IndexSet<String> {
        &self.used
    }

    pub fn alias(&mut self, name: &str) -> String {
        format!("person-{}", self.used.insert_full(name.to_lowercase()).0 + 1)
    }

    pub fn apply(&mut self, text: &str) -> String {
        let text = EMAIL.replace_all(text, |address: &Captures| {
            let is_example =
                address[0].to_lowercase().split('@').next_back().is_some_and(|host| host.starts_with("example."));
            if is_example { address[0].to_owned() } else { self.alias(&address[0]) }
        });
        let text = HOME.replace_all(&text, |home: &Captures| {
            let separator = home.get(3).or(home.get(7)).map_or("", |separator| separator.as_str());
            format!("{}~{}{separator}", &home[1], self.alias(owner(home)))
        });
        let Some(any_name) = self.any_name.take() else { return text.into_owned() };
        let replaced = any_name.replace_all(&text, |found: &Captures| {
            let name = found.get(0).expect("a match has a whole");
            let neighbours = [text[..name.start()].chars().next_back(), text[name.end()..].chars().next()];
            let is_innocent =
                name.len() < SHORTEST_INSIDE_WORDS && neighbours.into_iter().flatten().any(char::is_alphabetic);
            if is_innocent { name.as_str().to_owned() } else { self.alias(name.as_str()) }
        });
        let replaced = replaced.into_owned();
        self.any_name = Some(any_name);
        replaced
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn people_go_and_look_alikes_stay() {
        let texts = [
            ("/home/ada/x.py, and Ada's adapter", "~person-1/x.py, and person-1's adapter"),
            (r"in C:\Users\Grace Hopper\x or ~alan/y", r"in ~person-2\x or ~person-3/y"),
            ("Hopper, Lovelace, me@uni.edu", "person-5, person-6, person-4"),
            (
                "src/home/components/A.tsx: components, Test@Example.com",
                "src/home/components/A.tsx: components, Test@Example.com",
            ),
        ];
        let mut names = Names::new(&[], Some("Augusta Lovelace and others, 2026"));
        texts.iter().for_each(|(text, _)| names.survey(&Row::from_iter([("file".to_owned(), (*text).into())])));
        let mut aliases = Aliases::new(names).unwrap();
        for (text, anonymous) in texts {
            assert_eq!(aliases.apply(text), anonymous);
        }
    }
}
