//! Checks what serde does not and providers may not: bounds, patterns and listed values. Missing fields are left to
//! serde, which knows the defaults.

use regex::Regex;
use serde_json::Value;

use crate::classify::excerpt;
use crate::protocols::{items, text};

/// Checks the value, and mends the spelling of its enum values and whole numbers.
pub(super) fn conform(value: &mut Value, schema: &Value) -> Result<(), String> {
    walk(value, schema, schema, "")
}

pub(super) fn complaint(path: &str, problem: &str) -> String {
    match path {
        "" => format!("The answer does not follow the schema: {problem}."),
        _ => format!("The answer does not follow the schema at `{path}`: {problem}."),
    }
}

pub(super) fn has_type(value: &Value, expected: &Value) -> bool {
    match expected {
        Value::Array(kinds) => kinds.iter().any(|kind| has_type(value, kind)),
        _ => match text(expected) {
            "object" => value.is_object(),
            "array" => value.is_array(),
            "string" => value.is_string(),
            "boolean" => value.is_boolean(),
            "number" => value.is_number(),
            "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
            "null" => value.is_null(),
            _ => true,
        },
    }
}

fn walk(value: &mut Value, schema: &Value, root: &Value, path: &str) -> Result<(), String> {
    if let Some(target) = text(&schema["$ref"]).strip_prefix('#').and_then(|pointer| root.pointer(pointer)) {
        walk(value, target, root, path)?;
    }
    check(value, schema).map_err(|problem| complaint(path, &problem))?;
    for part in items(&schema["allOf"]) {
        walk(value, part, root, path)?;
    }
    choose_branch(value, items(&schema["anyOf"]), root, path)?;
    match value {
        Value::Object(fields) => fields.iter_mut().try_for_each(|(name, field)| {
            let inner = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            walk(field, inner, root, &if path.is_empty() { name.clone() } else { format!("{path}.{name}") })
        }),
        Value::Array(elements) => elements.iter_mut().enumerate().try_for_each(|(index, element)| {
            let inner = schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
            walk(element, inner, root, &format!("{path}[{index}]"))
        }),
        _ => Ok(()),
    }
}

/// Tries the branches that are most like the value first, and reports the fault against the likest.
fn choose_branch(value: &mut Value, branches: &[Value], root: &Value, path: &str) -> Result<(), String> {
    let likeness = |branch: &Value| {
        let fields = value.as_object().into_iter().flatten();
        let fits = |(name, field): &(&String, &Value)| {
            branch["properties"].get(name).is_some_and(|inner| check(&mut Value::clone(field), inner).is_ok())
        };
        (has_type(value, &branch["type"]), fields.filter(fits).count())
    };
    let mut branches: Vec<&Value> = branches.iter().collect();
    branches.sort_by_cached_key(|branch| std::cmp::Reverse(likeness(branch)));
    let mut first_fault = None;
    for branch in branches {
        let knows_a_field = match (value.as_object(), branch["properties"].as_object()) {
            (Some(fields), Some(known)) => fields.keys().any(|name| known.contains_key(name)),
            _ => true,
        };
        // A branch that knows none of the fields would pass by checking nothing.
        if first_fault.is_some() && !knows_a_field {
            continue;
        }
        let mut mended = value.clone();
        match walk(&mut mended, branch, root, path) {
            Ok(()) => {
                *value = mended;
                return Ok(());
            }
            Err(fault) => first_fault = first_fault.or(Some(fault)),
        }
    }
    first_fault.map_or(Ok(()), Err)
}

/// Checks the value itself, not what is inside it.
fn check(value: &mut Value, schema: &Value) -> Result<(), String> {
    let shown = |value: &Value| excerpt(&value.to_string());
    if !has_type(value, &schema["type"]) {
        let kinds = schema["type"].as_array().map(|kinds| kinds.iter().map(text).collect::<Vec<_>>().join(" or "));
        return Err(format!("expected {}, found {}", kinds.as_deref().unwrap_or(text(&schema["type"])), shown(value)));
    }
    let wants_integer = schema["type"] == "integer" || items(&schema["type"]).iter().any(|kind| kind == "integer");
    if let Some(number) = value.as_f64().filter(|number| wants_integer && value.is_f64() && number.abs() < 9e15) {
        *value = Value::from(number as i64);
    }
    let listed = items(&schema["enum"]);
    if !listed.is_empty() && !listed.contains(value) {
        let folded = |value: &Value| value.as_str().map(str::to_lowercase);
        let written = folded(value);
        let mut alike = listed.iter().filter(|name| written.is_some() && folded(name) == written);
        match (alike.next(), alike.next()) {
            (Some(name), None) => *value = name.clone(),
            _ => return Err(format!("{} is not one of {}", shown(value), schema["enum"])),
        }
    }
    match &*value {
        Value::Number(number) => within(number.as_f64().unwrap_or_default(), schema, ["minimum", "maximum"], "it"),
        Value::Array(elements) => {
            within(elements.len() as f64, schema, ["minItems", "maxItems"], "the number of items")
        }
        Value::String(string) => match schema["pattern"].as_str().and_then(|pattern| Regex::new(pattern).ok()) {
            Some(pattern) if !pattern.is_match(string) => Err(format!("{} does not match {pattern}", shown(value))),
            _ => within(string.chars().count() as f64, schema, ["minLength", "maxLength"], "its length"),
        },
        _ => Ok(()),
    }
}

fn within(amount: f64, schema: &Value, [lower, upper]: [&str; 2], subject: &str) -> Result<(), String> {
    match (schema[lower].as_f64(), schema[upper].as_f64()) {
        (Some(least), _) if amount < least => Err(format!("{subject} has to be at least {least}, not {amount}")),
        (_, Some(most)) if amount > most => Err(format!("{subject} has to be at most {most}, not {amount}")),
        _ => Ok(()),
    }
}
