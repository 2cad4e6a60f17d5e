//! JSON as an array of objects, alone or under one key, and JSON Lines.

use indexmap::{IndexMap, IndexSet};
use probe_model::schema::TableSpec;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Event;
use super::text::Lines;
use crate::problem::Place;
use crate::{header, limits};

pub(crate) type Object<'a> = IndexMap<String, &'a RawValue>;

pub(super) fn read(text: &str, spec: &TableSpec, emit: &mut dyn FnMut(Event)) -> Result<(), String> {
    let text = without_nan(text);
    let invalid = |error: serde_json::Error| format!("it is not valid JSON: {error}");
    let mut items: Vec<&RawValue> =
        serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>().map_err(invalid)?;
    if let [document] = items[..] {
        let wrapped = || serde_json::from_str::<Object>(document.get()).ok()?.swap_remove(spec.name);
        if let Ok(rows) = serde_json::from_str(wrapped().unwrap_or(document).get()) {
            items = rows;
        } else if serde_json::from_str::<Object>(document.get())
            .is_ok_and(|object| !object.is_empty() && object.values().all(|value| value.get().starts_with(['{', '['])))
        {
            return Err(
                "it is not a list of objects, one a row; from pandas, write it with to_json(orient=\"records\")"
                    .to_owned(),
            );
        }
    }

    // Objects may leave out keys, so the headings are known only after a first pass.
    let objects = || items.iter().map(|item| serde_json::from_str::<Object>(item.get()));
    let mut names = IndexSet::new();
    for object in objects().flatten() {
        names.extend(object.into_keys());
        limits::check_shape(items.len() as u64, names.len())?;
    }
    if !names.is_empty() {
        emit(Event::Headings { names: names.iter().cloned().collect(), place: None, commas_are_decimal: true });
    }
    let is_known: Vec<bool> = names.iter().map(|name| header::field(spec, name).is_some()).collect();
    let mut lines = Lines::new(&text);
    for (index, (item, object)) in items.iter().zip(objects()).enumerate() {
        let place = Place { row: index + 1, line: lines.at(item.get().as_ptr() as usize - text.as_ptr() as usize) };
        let cells =
            object.map_err(|_| "it is not an object with a key for each column".to_owned()).and_then(|object| {
                let cell = |(name, known): (&String, &bool)| {
                    object.get(name).map_or(Ok(Value::Null), |raw| value(raw, *known))
                };
                names.iter().zip(&is_known).map(cell).collect::<Result<_, _>>().map_err(invalid)
            });
        emit(cells.map_or_else(|cause| Event::BadRow(place, cause), |cells| Event::Row(place, cells)));
    }
    Ok(())
}

/// A number that a float cannot hold to the digit, such as a long id, is passed on as its digits.
pub(crate) fn value(raw: &RawValue, is_known_column: bool) -> serde_json::Result<Value> {
    let (literal, value) = (raw.get(), serde_json::from_str::<Value>(raw.get())?);
    let is_long_integer = value.is_f64() && !literal.contains(['.', 'e', 'E']);
    let is_respelled = is_known_column && value.is_f64() && serde_json::to_string(&value)? != literal;
    Ok(if is_long_integer || is_respelled { literal.into() } else { value })
}

/// Python's json module writes a missing number as a bare NaN, which JSON does not have.
pub(crate) fn without_nan(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let (mut mended, mut copied) = (String::with_capacity(text.len()), 0);
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        if !in_string && byte == b'N' && text[at..].starts_with("NaN") && at >= copied {
            mended.extend([&text[copied..at], "null"]);
            copied = at + 3;
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = in_string && byte == b'\\' && !escaped;
    }
    (mended + &text[copied..]).into()
}
