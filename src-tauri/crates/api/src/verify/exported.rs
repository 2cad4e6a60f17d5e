//! Checking an exported table against the study, by computing it again.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use probe_model::display::{count, counted};
use probe_model::{Job, Row};
use regex::Regex;
use serde::Serialize;
use ts_rs::TS;

use crate::session::paper;
use crate::table_text::{HEURISTIC, STAMP_COLUMNS, csv_cell};
use crate::{Request, Session, TableFormat, views};

const MOST_DIFFERENCES: usize = 20;
/// Each row that has no equal is held against all the others, which a long table cannot afford for all.
const MOST_UNPAIRED: usize = 25;

static PROVENANCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"PROBE Workbench, \w+ study, digest ([0-9a-f]{64}): (probe table .*?)( -->)?\s*$")
        .expect("the pattern is valid")
});

#[derive(Clone, Debug, Serialize, TS)]
pub struct TableCheck {
    pub file: String,
    /// What the table was taken to be.
    pub command: String,
    pub differences: Vec<String>,
}

/// A row's cells by column, each as a CSV file spells it.
type Cells = Vec<(String, String)>;

impl Session {
    /// A table that does not say how it was made is taken to be under `unstamped`'s filter and options.
    pub fn check_table(&self, path: &Path, unstamped: &Request, job: &Job) -> Result<TableCheck> {
        let check = || {
            let text = probe_formats::read_text(path)?;
            let text = text.trim_start_matches('\u{feff}');
            match TableFormat::from_extension(&crate::export::extension(path)) {
                Some(TableFormat::Csv) => {
                    self.check_rows(csv_rows(text)?, path.to_string_lossy().contains(".paper-"), unstamped, job)
                }
                Some(TableFormat::Json) => self.check_rows(
                    serde_json::from_str::<Vec<Row>>(text)?.iter().map(cells).collect(),
                    false,
                    unstamped,
                    job,
                ),
                Some(format) => self.check_lines(text, format, job),
                None => bail!("it does not end in .csv, .json, .tex, .md or .txt"),
            }
        };
        let (request, mut differences) = check().with_context(|| format!("cannot check {}", path.display()))?;
        if differences.len() > MOST_DIFFERENCES {
            let more = differences.split_off(MOST_DIFFERENCES).len();
            differences.push(format!("…and {more} more"));
        }
        Ok(TableCheck {
            file: path.display().to_string(),
            command: request.command("table", "STUDY", &[]),
            differences,
        })
    }

    fn foreign_digest(&self, digest: &str) -> Option<String> {
        (!self.answers_to(digest)).then(|| format!("it was exported from other records, whose digest is {digest}"))
    }

    fn check_rows(
        &self,
        mut rows: Vec<Cells>,
        path_says_overlay: bool,
        unstamped: &Request,
        job: &Job,
    ) -> Result<(Request, Vec<String>)> {
        let Some(first) = rows.first().cloned() else { bail!("it has no rows") };
        let stamp = |column: &str| first.iter().find(|cell| cell.0 == column).map(|cell| cell.1.as_str());
        rows.iter_mut().for_each(|row| row.retain(|cell| !STAMP_COLUMNS.contains(&cell.0.as_str())));

        if rows.iter().any(|row| row.len() < 2) {
            bail!("it has no values to check");
        }
        // The data of an overlay is the paper's, and is checked against the built-in study of it.
        let is_overlay = path_says_overlay && stamp("digest") == Some(&paper()?.digest);
        let source = if is_overlay { paper()? } else { self };

        let requests: Vec<Request> = match stamp("command") {
            Some(command) => vec![Request::from_command(command).context("its command column cannot be read")?],
            None => views::tables()
                .filter(|table| rows[0].iter().all(|cell| table.columns().iter().any(|column| column.name == cell.0)))
                .map(|table| Request::new(table.name(), &unstamped.filter, &unstamped.options))
                .collect(),
        };
        let mut outcomes = Vec::new();
        for request in requests {
            let answer = source.answer(&request, job)?;
            outcomes.push((answer.request, compare_rows(&rows, answer.table.rows.iter().map(cells).collect())));
        }
        let (request, differences) = outcomes
            .into_iter()
            .min_by_key(|outcome| outcome.1.len())
            .context("its columns are not those of any result table")?;
        let origin = source.dataset.facts.about.origin.as_str();
        let mislabelled = stamp("origin")
            .filter(|stated| *stated != origin)
            .map(|stated| format!("it says {stated}, and the study is {origin}"));
        let is_export = stamp("command").is_some();
        let is_unmarked = is_export && stamp(HEURISTIC.0) != Some(HEURISTIC.1);
        let unmarked = (source.heuristic_note(&request.filter)?.filter(|_| is_unmarked))
            .map(|_| "it does not say that its reference set is heuristic".to_owned());
        Ok((
            request,
            stamp("digest")
                .and_then(|digest| source.foreign_digest(digest))
                .into_iter()
                .chain(mislabelled)
                .chain(unmarked)
                .chain(differences)
                .collect(),
        ))
    }

    /// A typeset table has to have the lines that the study gives, in any order and however spaced.
    fn check_lines(&self, text: &str, format: TableFormat, job: &Job) -> Result<(Request, Vec<String>)> {
        let stamp = text
            .lines()
            .find_map(|line| PROVENANCE.captures(line))
            .context("it lacks the line that says how it was made")?;
        let command = if format == TableFormat::Md {
            stamp[2].replace("&gt;", ">").replace("&amp;", "&")
        } else {
            stamp[2].to_owned()
        };
        let request = Request::from_command(&command).context("its command cannot be read")?;
        let lines = |text: &str| -> Vec<String> {
            let is_content = |line: &&str| {
                line.chars().any(char::is_alphanumeric) && !PROVENANCE.is_match(line) && !line.starts_with('%')
            };
            text.lines().filter(is_content).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
        };
        let (surplus, expected) = without_equals(lines(text), lines(&self.exported_text(&request, format, job)?.text));
        let mut differences = Vec::from_iter(self.foreign_digest(&stamp[1]));
        differences.extend(surplus.into_iter().map(|(_, line)| format!("the file has:    {line}")));
        differences.extend(expected.into_iter().map(|line| format!("the study gives: {line}")));
        Ok((request, differences))
    }
}

fn cells(row: &Row) -> Cells {
    let cell = |(name, value): (&String, &serde_json::Value)| (name.clone(), csv_cell(value));
    row.iter().map(cell).collect()
}

fn csv_rows(text: &str) -> Result<Vec<Cells>> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names: Vec<String> = reader.headers()?.iter().map(str::to_owned).collect();
    reader.records().map(|record| Ok(names.iter().cloned().zip(record?.iter().map(str::to_owned)).collect())).collect()
}

/// What is left of each list once equal items are paired off, the first list's with their numbers.
fn without_equals<T: Hash + Eq>(actual: Vec<T>, expected: Vec<T>) -> (Vec<(usize, T)>, Vec<T>) {
    let (mut places, mut is_paired) = (HashMap::<&T, Vec<usize>>::new(), vec![false; expected.len()]);
    expected.iter().enumerate().for_each(|(place, item)| places.entry(item).or_default().push(place));
    let mut surplus = Vec::new();
    for (number, item) in (1..).zip(&actual) {
        match places.get_mut(item).and_then(Vec::pop) {
            Some(place) => is_paired[place] = true,
            None => surplus.push(number),
        }
    }
    (
        (1..).zip(actual).filter(|(number, _)| surplus.binary_search(number).is_ok()).collect(),
        expected.into_iter().zip(is_paired).filter(|(_, is_paired)| !is_paired).map(|(item, _)| item).collect(),
    )
}

/// Pairs each row with its equal, and each one left with the nearest, to name the cells that differ.
fn compare_rows(actual: &[Cells], expected: Vec<Cells>) -> Vec<String> {
    let (actual, mut expected) = without_equals(actual.to_vec(), expected);
    // Reversed, the rows of a file that is in the table's order are found at the end, and cheap to remove.
    expected.reverse();
    // Another order of the same records can change a mean's last bit.
    let is_same = |a: &str, b: &str| {
        a == b
            || a.parse::<f64>()
                .ok()
                .zip(b.parse::<f64>().ok())
                .is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a.abs().max(1e-3))
    };
    let differing = |row: &Cells, other: &Cells| -> Vec<String> {
        let describe = |(name, value): &(String, String)| match other.iter().find(|cell| cell.0 == *name) {
            Some((_, own)) if is_same(value, own) => None,
            Some((_, own)) => Some(format!("column {name}: the file has {value:?}, and the study gives {own:?}")),
            None => Some(format!("column {name}: the table has no such column")),
        };
        row.iter().filter_map(describe).collect()
    };
    let (mut unpaired, mut rest) = (Vec::new(), actual.iter());
    while unpaired.len() < MOST_UNPAIRED
        && let Some((number, row)) = rest.next()
    {
        match expected.iter().rposition(|other| differing(row, other).is_empty()) {
            Some(place) => drop(expected.remove(place)),
            None => unpaired.push((number, row)),
        }
    }
    let mut differences = Vec::new();
    for (number, row) in unpaired {
        let nearest = (0..expected.len()).rev().min_by_key(|&place| differing(row, &expected[place]).len());
        let causes = nearest.map_or_else(
            || vec!["the study gives no such row".to_owned()],
            |place| differing(row, &expected.remove(place)),
        );
        differences.extend(causes.into_iter().map(|cause| format!("data row {number}, {cause}")));
    }
    if rest.len() > 0 {
        differences.insert(0, format!("so many rows differ that {} were not compared", count(rest.len())));
    } else if !expected.is_empty() {
        differences.push(format!("the file lacks {} that the study gives", counted(expected.len(), "row")));
    }
    differences
}
