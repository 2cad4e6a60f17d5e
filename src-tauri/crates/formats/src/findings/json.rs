//! Findings as JSON: a list, an object that wraps one, or one object to a line.

use probe_model::display::listed;
use serde_json::Value;
use serde_json::value::RawValue;

use super::rows::column;
use super::{Given, Listing, sarif};
use crate::problem::quoted;
use crate::read::json::{Object, value, without_nan};
use crate::read::text::Lines;

/// The keys under which even an empty list is the list of findings, best first.
const LIST_KEYS: [&str; 6] = ["findings", "bugs", "issues", "results", "vulnerabilities", "defects"];
/// What a wrapping object may say once for all of its findings.
const SHARED_COLUMNS: [&str; 2] = ["repo", "file"];
const NO_LIST: &str = "it is JSON, but holds no list of findings: objects with a description or a title";

/// How much some keys look like a finding's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// Much else has a title or a description too, such as a package's manifest.
    Slight,
    Plain,
}

impl Likeness {
    pub fn of<'a>(keys: impl Iterator<Item = &'a str>) -> Self {
        let columns: Vec<&str> = keys.filter_map(column).collect();
        let has = |wanted: &[&str]| columns.iter().any(|column| wanted.contains(column));
        match (has(&["title", "description"]), has(&["file", "line_start", "severity", "code_snippet", "confidence"])) {
            (true, true) => Self::Plain,
            (false, false) => Self::None,
            _ => Self::Slight,
        }
    }

    fn of_object(object: &Object) -> Self {
        Self::of(object.keys().map(String::as_str))
    }

    fn of_list(items: &[&RawValue]) -> Self {
        let objects = items.iter().filter_map(|item| serde_json::from_str(item.get()).ok());
        objects.map(|object| Self::of_object(&object)).max().unwrap_or(Self::None)
    }
}

/// What one JSON value holds.
pub(super) enum Document {
    List(Listing, Likeness),
    Single(Likeness),
}

/// `None` where the text is not JSON throughout, and may be a reply with JSON in it.
pub(super) fn read(text: &str) -> Option<Result<Listing, String>> {
    if !text.trim_start().starts_with(['[', '{']) {
        return None;
    }
    let text = without_nan(text);
    match serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<&RawValue>, _>>() {
        Ok(values) => Some(read_values(&text, values.into_iter().map(Ok).collect())),
        Err(error) if error.is_eof() => {
            Some(Err(format!("it is cut off: its JSON ends early, at line {}", error.line())))
        }
        Err(_) => read_lines(&text),
    }
}

/// In JSON Lines, one bad line spoils no other.
fn read_lines(text: &str) -> Option<Result<Listing, String>> {
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let parsed: Vec<_> = lines.iter().map(|line| serde_json::from_str::<&RawValue>(line)).collect();
    let objects = parsed.iter().flatten().filter(|value| value.get().starts_with('{')).count();
    if !lines[0].starts_with('{') || 2 * objects < lines.len() || lines.iter().any(|line| line.starts_with("```")) {
        return None;
    }
    if parsed.last()?.as_ref().is_err_and(serde_json::Error::is_eof) {
        return Some(Err("it is cut off: its last line ends early".to_owned()));
    }
    let values = parsed.into_iter().zip(lines).map(|(value, line)| value.map_err(|error| (line, error)));
    Some(read_values(text, values.collect()))
}

fn read_values(text: &str, values: Vec<Result<&RawValue, (&str, serde_json::Error)>>) -> Result<Listing, String> {
    let (mut listing, mut lines, mut holds_findings) = (Listing::default(), Lines::new(text), false);
    let is_alone = values.len() == 1;
    for value in values {
        let source = value.as_ref().map_or_else(|(line, _)| *line, |value| value.get());
        let place = format!("line {}", lines.at(source.as_ptr() as usize - text.as_ptr() as usize));
        match value.map(document) {
            Ok(Ok(Document::List(mut list, likeness))) => {
                holds_findings |= likeness > Likeness::None || list.records.is_empty();
                if !is_alone {
                    list.records.iter_mut().for_each(|given| given.place = format!("{place}, {}", given.place));
                }
                listing.append(list);
            }
            Ok(Ok(Document::Single(likeness))) => {
                // Alone, an object with a title may as well be a server's error message.
                let least = if is_alone && !is_described(source) { Likeness::Plain } else { Likeness::Slight };
                holds_findings |= likeness >= least;
                listing.records.push(record(place, source));
            }
            Ok(Err(cause)) => return Err(if is_alone { cause } else { format!("{place}: {cause}") }),
            Err((_, error)) => {
                let cells = Err(format!("it is not valid JSON: {}", without_position(&error)));
                listing.records.push(Given { place, text: source.to_owned(), cells, source_root: None });
            }
        }
    }
    listing.commas_are_decimal = true;
    if holds_findings { Ok(listing) } else { Err(NO_LIST.to_owned()) }
}

fn is_described(source: &str) -> bool {
    serde_json::from_str::<Object>(source)
        .is_ok_and(|object| object.keys().any(|key| column(key) == Some("description")))
}

pub(super) fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}

pub(super) fn document(raw: &RawValue) -> Result<Document, String> {
    if let Some(items) = items(raw) {
        return Ok(Document::List(list(&items), Likeness::of_list(&items)));
    }
    let Ok(object) = serde_json::from_str::<Object>(raw.get()) else { return Ok(Document::Single(Likeness::None)) };
    if sarif::is_log(&object) {
        return Ok(Document::List(sarif::read(&object)?, Likeness::Plain));
    }
    Ok(unwrap(&object)?.unwrap_or_else(|| Document::Single(Likeness::of_object(&object))))
}

fn items(raw: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(raw.get()).ok()
}

fn list(items: &[&RawValue]) -> Listing {
    let records = items.iter().zip(1..).map(|(item, number)| record(format!("record {number}"), item.get()));
    Listing { records: records.collect(), ..Listing::default() }
}

/// The list that an object wraps, if it wraps one.
fn unwrap(object: &Object) -> Result<Option<Document>, String> {
    let rank = |key: &str| LIST_KEYS.iter().position(|wanted| wanted.eq_ignore_ascii_case(key));
    // A finding may have lists of its own, such as related issues or the steps of a trace.
    let is_finding = Likeness::of_object(object) == Likeness::Plain;
    let mut lists: Vec<(&String, Vec<&RawValue>, Likeness)> = (object.iter())
        .filter(|(key, _)| !is_finding || rank(key) == Some(0))
        .filter_map(|(key, raw)| items(raw).map(|items| (key, Likeness::of_list(&items), items)))
        .filter(|(key, likeness, items)| *likeness > Likeness::None || items.is_empty() && rank(key).is_some())
        .map(|(key, likeness, items)| (key, items, likeness))
        .collect();
    // Only "findings" is believed to be empty while another key holds some.
    lists.sort_by_key(|(key, items, _)| (items.is_empty() && rank(key) != Some(0), rank(key).unwrap_or(usize::MAX)));
    let Some(((key, items, likeness), others)) = lists.split_first() else { return Ok(None) };
    let others: Vec<String> = others.iter().filter(|list| !list.1.is_empty()).map(|list| quoted(list.0)).collect();

    let mut listing = list(items);
    if !others.is_empty() {
        let (key_read, others) = (quoted(key), listed(others));
        if rank(key).is_none() {
            return Err(format!("{key_read} may hold the findings, and so may {others}; put them under \"findings\""));
        }
        listing.warnings.push(format!("the findings were read from {key_read}, and not from {others}"));
    }
    let text = |raw: &RawValue| serde_json::from_str::<String>(raw.get()).ok().filter(|text| !text.is_empty());
    if let Some(error) = object.get("error").filter(|raw| !["null", "false", "\"\""].contains(&raw.get())) {
        let report = format!("the finder reports an error: {}", quoted(&text(error).unwrap_or(error.to_string())));
        if items.is_empty() {
            return Err(report);
        }
        listing.warnings.push(report);
    }
    listing.tool = object.get("tool").and_then(|raw| text(raw));
    for (key, raw) in object {
        let Some((shared, text)) = column(key).filter(|name| SHARED_COLUMNS.contains(name)).zip(text(raw)) else {
            continue;
        };
        for cells in listing.records.iter_mut().filter_map(|given| given.cells.as_mut().ok()) {
            if !cells.iter().any(|(heading, _)| column(heading) == Some(shared)) {
                cells.push((shared.to_owned(), Value::from(text.as_str())));
            }
        }
    }
    Ok(Some(Document::List(listing, if rank(key) == Some(0) { Likeness::Plain } else { *likeness })))
}

pub(super) fn record(place: String, source: &str) -> Given {
    let cell = |(key, raw): (String, &RawValue)| match value(raw, column(&key).is_some()) {
        Ok(cell) => Ok((key, cell)),
        Err(error) => Err(format!("{key}: it is not valid JSON: {}", without_position(&error))),
    };
    let object = serde_json::from_str::<Object>(source).map_err(|_| "it is not an object".to_owned());
    let cells = object.and_then(|object| object.into_iter().map(cell).collect());
    Given { place, text: source.to_owned(), cells, source_root: None }
}
