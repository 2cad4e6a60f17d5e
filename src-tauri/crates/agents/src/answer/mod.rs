//! From a model's text to a typed answer, or to a complaint that the model can act on.

mod conform;
mod find;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::protocols::items;
use crate::schema;
use find::Found;

/// Finds the one answer in a reply, bare or fenced, among prose and `<think>` blocks, and checks it against the
/// schema of `T`. Unknown fields and the capitalisation of enum values are forgiven. The error is written for the model.
pub fn parse_answer<T: DeserializeOwned + JsonSchema>(text: &str) -> Result<T, String> {
    let schema = schema::strict::<T>();
    let found = find::json_in(text);
    let names = field_names(&schema);
    let mut candidates: Vec<&Found> = found.iter().filter(|found| resembles_answer(found, &schema, &names)).collect();
    if candidates.is_empty() {
        // The longest piece of JSON is the likeliest to have been meant, and so the one to complain about.
        let longest = found.iter().max_by_key(|found| found.source.len());
        let longest = longest.ok_or("The reply holds no JSON. Answer with JSON that follows the schema.")?;
        if !names.is_empty() && matches!(&longest.value, Ok(Value::Object(fields)) if !fields.is_empty()) {
            return Err(format!("The answer has none of the expected fields: {}.", names.join(", ")));
        }
        candidates.push(longest);
    }

    let mut answers = candidates.iter().map(|found| {
        let mut value = found.value.clone().map_err(|problem| format!("The answer is not valid JSON: {problem}."))?;
        conform::conform(&mut value, &schema).map(|()| value)
    });
    let first = answers.next().unwrap_or(Ok(Value::Null));
    if answers.any(|other| other != first) {
        return Err("The reply holds more than one answer, and they differ. Give exactly one.".to_owned());
    }
    serde_path_to_error::deserialize(first?).map_err(|error| {
        let path = error.path().to_string();
        conform::complaint(if path == "." { "" } else { &path }, &error.inner().to_string())
    })
}

fn field_names(schema: &Value) -> Vec<&str> {
    let own = schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str));
    own.chain(items(&schema["anyOf"]).iter().flat_map(field_names)).collect()
}

/// Tells an attempt at the answer, sound or not, from the JSON that prose about code may quote.
fn resembles_answer(found: &Found, schema: &Value, names: &[&str]) -> bool {
    match &found.value {
        // Some models repeat the schema before they answer.
        Ok(value) if value["type"] == "object" && value["properties"].is_object() && !names.contains(&"properties") => {
            false
        }
        Ok(value) if !names.is_empty() => names.iter().any(|name| value.get(name).is_some()),
        Ok(value) => {
            let has_fitting_item = value.get(0).is_none_or(|item| conform::has_type(item, &schema["items"]["type"]));
            conform::has_type(value, &schema["type"]) && has_fitting_item
        }
        Err(_) if !names.is_empty() => names.iter().any(|name| found.source.contains(&format!("\"{name}\""))),
        Err(_) => found.source.starts_with('[') == (schema["type"] == "array"),
    }
}
