//! Pairs of a finding and a bug that are labelled as matching or not, to score a judge or the filter against.

use std::path::Path;

use indexmap::IndexMap;
use probe_model::display::listed;
use probe_model::schema::{Field, Kind, Presence, TableSpec};
use serde_json::Value;

use super::{Error, binary_format};
use crate::problem::{Place, quoted};
use crate::read::{self, Event, FileFormat, text};
use crate::{cell, header};

const fn field(name: &'static str, presence: Presence) -> Field {
    Field { name, kind: Kind::Id, presence }
}

/// The two ids, then the columns that may hold the label.
const SPEC: TableSpec = TableSpec {
    name: "labels",
    key: &[],
    fields: &[
        field("finding_id", Presence::Required),
        field("bug_id", Presence::Required),
        field("verdict", Presence::Optional),
        field("match", Presence::Optional),
        field("label", Presence::Optional),
        field("is_match", Presence::Optional),
    ],
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub finding_id: String,
    pub bug_id: String,
    pub is_match: bool,
}

/// Each pair once, in the file's order. A row with no plain label is an error: leaving it out would bias a score.
pub fn read_labels(path: &Path) -> Result<Vec<Label>, Error> {
    let bytes = crate::read_file(path).map_err(|error| format!("it cannot be read: {error}"));
    bytes.and_then(|bytes| labels(&bytes)).map_err(|cause| Error { file: path.display().to_string(), cause })
}

fn labels(bytes: &[u8]) -> Result<Vec<Label>, String> {
    let format = match binary_format(bytes) {
        Some(format) => format,
        None if text::decode(bytes)?.0.trim_start().starts_with(['[', '{']) => FileFormat::Json,
        None => FileFormat::Delimited,
    };
    let mut events = Vec::new();
    read::read(format, bytes, &SPEC, &mut |event| events.push(event))?;

    let (mut headings, mut fields) = (Vec::new(), Vec::new());
    let mut labels: IndexMap<(String, String), (bool, Place)> = IndexMap::new();
    for event in events {
        match event {
            Event::Headings { names, .. } => (fields, headings) = (columns(&names)?, names),
            Event::BadRow(place, cause) => return Err(format!("{place}: {cause}")),
            Event::Row(_, cells) if cells == headings || cells.iter().all(|cell| cell.is_null() || cell == "") => {}
            Event::Row(place, cells) => {
                let Label { finding_id, bug_id, is_match } =
                    label(&fields, cells).map_err(|cause| format!("{place}: {cause}"))?;
                let pair = format!("{} and {}", quoted(&finding_id), quoted(&bug_id));
                let &mut (was_match, first) = labels.entry((finding_id, bug_id)).or_insert((is_match, place));
                if was_match != is_match {
                    return Err(format!("{place} contradicts {first} on whether {pair} match"));
                }
            }
            Event::Warning(_) => {}
        }
    }
    if labels.is_empty() {
        return Err("it holds no labelled pair".to_owned());
    }
    Ok(labels.into_iter().map(|((finding_id, bug_id), (is_match, _))| Label { finding_id, bug_id, is_match }).collect())
}

fn columns(headings: &[String]) -> Result<Vec<Option<&'static Field>>, String> {
    let fields: Vec<_> = headings.iter().map(|heading| header::field(&SPEC, heading)).collect();
    let count = |wanted: &Field| fields.iter().flatten().filter(|field| field.name == wanted.name).count();
    let (ids, labels) = SPEC.fields.split_at(2);
    if ids.iter().any(|id| count(id) != 1) || labels.iter().all(|label| count(label) == 0) {
        let found = listed(headings.iter().map(|heading| quoted(heading)));
        return Err(format!(
            "it needs the columns finding_id, bug_id and verdict (or match, or label), and has {found}"
        ));
    }
    Ok(fields)
}

fn label(fields: &[Option<&Field>], cells: Vec<Value>) -> Result<Label, String> {
    let (mut finding_id, mut bug_id, mut said) = (String::new(), String::new(), None);
    for (field, cell) in fields.iter().zip(cells).filter_map(|(field, cell)| Some(((*field)?, cell))) {
        let value = cell::parse(field, cell, false).map_err(|cause| format!("{}: {cause}", field.name))?;
        let Value::String(text) = value else { continue };
        match field.name {
            "finding_id" => finding_id = text,
            "bug_id" => bug_id = text,
            name => {
                let is_match = match text.to_lowercase().replace([' ', '-'], "_").as_str() {
                    "match" | "true" | "yes" | "1" | "1.0" => true,
                    "no_match" | "false" | "no" | "0" | "0.0" => false,
                    _ => return Err(format!("{name}: {} is not match or no_match (or true or false)", quoted(&text))),
                };
                if let Some((other, _)) = said.replace((name, is_match)).filter(|before| before.1 != is_match) {
                    return Err(format!("{other} and {name} disagree; keep only the column that holds the labels"));
                }
            }
        }
    }
    let (_, is_match) = said.ok_or("it has no label; remove the pairs that are not labelled yet")?;
    Ok(Label { finding_id, bug_id, is_match })
}
