//! Taking third-party code, or whatever names the authors, out of a study's rows.
//!
//! Both work by allow-list where they can: a column that the format does not define could hold
//! anything, so it is dropped.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::sync::LazyLock;

use anyhow::Result;
use probe_model::display::listed;
use probe_model::schema::{self, Kind, RESULTS_PREFIX};
use probe_model::{About, Origin, Row, Sink};
use probe_store::Study;
use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use crate::views;

const CODE_REMOVED: &str = "[code removed]";
/// A shorter line of a snippet, such as `return result`, is nobody's code.
const SHORTEST_CODE_LINE: usize = 16;
/// Accounts that name nobody, and are ordinary words in a bug report.
const COMMON_ACCOUNTS: &[&str] = &[
    "root", "user", "users", "admin", "ubuntu", "runner", "node", "app", "dev", "test", "guest", "shared", "public",
    "default", "agent", "git", "person", "human",
];

static HOME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:\b[a-z]:[\\/]+users[\\/]+|(?-i:/home/|/Users/))([\w.-]*\w)"));
static EMAIL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}"));
static FENCED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)```.*?(?:```|\z)|~~~.*?(?:~~~|\z)"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Redaction {
    pub without_code: bool,
    pub anonymous: bool,
    /// Further names to replace in an anonymous copy.
    pub names: Vec<String>,
}

impl Redaction {
    pub(crate) fn removes_anything(&self) -> bool {
        self.without_code || self.anonymous
    }

    /// Sends the study's rows on, redacted. Returns what it now says of itself, and what was removed.
    pub(crate) fn send(&self, study: &Study, sink: &mut dyn Sink) -> Result<(About, Vec<String>)> {
        let mut about = study.about()?;
        let mut survey = Survey { redaction: self, names: BTreeSet::new(), code: HashMap::new() };
        study.send(&mut survey)?;
        survey.push("study.json", serde_json::from_value(serde_json::to_value(&about)?)?)?;
        let accounts = ["USER", "USERNAME", "LOGNAME"].into_iter().filter_map(|variable| std::env::var(variable).ok());
        accounts.for_each(|account| survey.add_name(&account));
        survey.names.extend(self.names.iter().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()));

        let aliases = self.anonymous.then(|| Aliases::new(survey.names.into_iter().collect())).transpose()?;
        let mut redactor =
            Redactor { sink, aliases, code: self.without_code.then_some(survey.code), dropped: BTreeSet::new() };
        study.send(&mut redactor)?;

        let mut warnings = Vec::new();
        warnings.extend(
            (!redactor.dropped.is_empty()).then(|| format!("left out the extra columns {}", listed(&redactor.dropped))),
        );
        about.extra.retain(|key, _| key == "notes" && about.origin == Origin::Published && !self.anonymous);
        if let Some(aliases) = &redactor.aliases {
            about.title = aliases.apply(&about.title);
            about.description = about.description.map(|text| aliases.apply(&text));
            about.licence = about.licence.map(|text| aliases.apply(&text));
            about.credit = None;
            let replaced = aliases.used.borrow();
            let replaced = if replaced.is_empty() {
                "found no names to replace".to_owned()
            } else {
                format!("replaced the names {}", listed(replaced.iter()))
            };
            warnings.push(format!("{replaced}; a name that appears only in prose has to be given to be found"));
        }
        Ok((about, warnings))
    }
}

/// The first pass: it finds the names, and each record's code.
struct Survey<'a> {
    redaction: &'a Redaction,
    names: BTreeSet<String>,
    /// The longer lines of each record's snippet, by its id's column and its id.
    code: Code,
}

type Code = HashMap<(&'static str, String), Vec<String>>;
const ID_COLUMNS: [&str; 2] = ["bug_id", "finding_id"];

impl Survey<'_> {
    fn add_name(&mut self, name: &str) {
        let name = name.trim().to_lowercase();
        if name.chars().count() >= 3 && !COMMON_ACCOUNTS.contains(&name.as_str()) {
            self.names.insert(name);
        }
    }
}

impl Sink for Survey<'_> {
    fn columns(&mut self, _: &str, _: &[String]) -> io::Result<()> {
        Ok(())
    }

    fn push(&mut self, _: &str, row: Row) -> io::Result<()> {
        let text = |column: &str| row.get(column).and_then(Value::as_str);
        if let Some((snippet, column)) = text("code_snippet")
            .zip(ID_COLUMNS.into_iter().find(|column| row.contains_key(*column)))
            .filter(|_| self.redaction.without_code)
        {
            let lines =
                snippet.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_CODE_LINE).map(str::to_owned);
            self.code.insert((column, text(column).unwrap_or_default().to_owned()), lines.collect());
        }
        for (column, value) in row.iter().filter(|_| self.redaction.anonymous) {
            let Some(value) = value.as_str() else { continue };
            HOME.captures_iter(value).for_each(|home| self.add_name(&home[1]));
            let names_a_person = ["author", "authors", "user", "username", "user_name", "annotator", "reviewer"]
                .contains(&column.to_lowercase().as_str());
            if names_a_person || column == "judge" && text("source") == Some("person") {
                self.add_name(value);
            }
        }
        Ok(())
    }
}

/// Gives each name an alias of its own, so that ids which differed still do.
struct Aliases {
    names: Vec<String>,
    any_name: Option<Regex>,
    used: std::cell::RefCell<BTreeSet<String>>,
}

impl Aliases {
    fn new(mut names: Vec<String>) -> Result<Self> {
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let source = names.iter().map(|name| regex::escape(name)).collect::<Vec<_>>().join("|");
        let any_name = (!names.is_empty())
            .then(|| RegexBuilder::new(&source).case_insensitive(true).size_limit(1 << 28).build())
            .transpose()?;
        Ok(Self { names, any_name, used: Default::default() })
    }

    fn alias(&self, name: &str) -> String {
        let name = name.to_lowercase();
        let alias = self
            .names
            .iter()
            .position(|known| *known == name)
            .map_or("person".to_owned(), |place| format!("person-{}", place + 1));
        self.used.borrow_mut().insert(name);
        alias
    }

    fn apply(&self, text: &str) -> String {
        let text = EMAIL.replace_all(text, |address: &Captures| self.alias(&address[0]));
        let text = HOME.replace_all(&text, "~");
        let Some(any_name) = &self.any_name else { return text.into_owned() };
        let replace = |found: &Captures| {
            let name = found.get(0).expect("a match has a whole");
            let is_letter = |letter: Option<char>| letter.is_some_and(char::is_alphabetic);
            // A short name is often part of an innocent word. A long one is not.
            let is_inside_word =
                is_letter(text[..name.start()].chars().next_back()) || is_letter(text[name.end()..].chars().next());
            if is_inside_word && name.len() < 7 { name.as_str().to_owned() } else { self.alias(name.as_str()) }
        };
        any_name.replace_all(&text, replace).into_owned()
    }
}

/// The second pass.
struct Redactor<'a> {
    sink: &'a mut dyn Sink,
    aliases: Option<Aliases>,
    code: Option<Code>,
    dropped: BTreeSet<String>,
}

/// The kind of a column that the format defines.
fn kind_of(table: &str, column: &str) -> Option<Kind> {
    match table.strip_prefix(RESULTS_PREFIX) {
        Some(name) => {
            views::table(name).ok()?.0.columns().iter().any(|known| known.name == column).then_some(Kind::Label)
        }
        None => schema::table(table)?.field(column).map(|field| field.kind),
    }
}

impl Sink for Redactor<'_> {
    fn columns(&mut self, table: &str, names: &[String]) -> io::Result<()> {
        let (known, extra): (Vec<String>, Vec<String>) =
            names.iter().cloned().partition(|name| kind_of(table, name).is_some());
        self.dropped.extend(extra.iter().map(|name| format!("{table}.{name}")));
        self.sink.columns(table, &known)
    }

    fn push(&mut self, table: &str, mut row: Row) -> io::Result<()> {
        row.retain(|column, _| kind_of(table, column).is_some() && !(self.code.is_some() && column == "code_snippet"));
        // Prose often quotes the snippet of its record, and a judge's reasoning that of either side.
        let lines_of = |column: &'static str| self.code.as_ref()?.get(&(column, row.get(column)?.as_str()?.to_owned()));
        let quoted: Vec<&String> = ID_COLUMNS.into_iter().filter_map(lines_of).flatten().collect();
        let is_by_person = row.get("source").is_some_and(|source| source == "person");
        for (column, value) in &mut row {
            let (Value::String(text), Some(kind)) = (value, kind_of(table, column)) else { continue };
            if kind == Kind::Prose && self.code.is_some() {
                let unfenced = FENCED.replace_all(text, CODE_REMOVED).into_owned();
                *text = quoted.iter().fold(unfenced, |text, line| text.replace(line.as_str(), CODE_REMOVED));
            }
            if let Some(aliases) = self.aliases.as_ref().filter(|_| !matches!(kind, Kind::Choice(_) | Kind::Date)) {
                *text = if is_by_person && column == "judge" { aliases.alias(text) } else { aliases.apply(text) };
            }
        }
        if row.is_empty() { Ok(()) } else { self.sink.push(table, row) }
    }
}
