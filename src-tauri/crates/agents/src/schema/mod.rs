//! JSON Schemas made from Rust types, in the strict form that providers can enforce.

mod dialect;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::protocols::{items, text};
pub(crate) use dialect::Dialect;

/// The form of an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub name: String,
    pub json: Value,
}

impl Schema {
    /// Doc comments become descriptions, and fields keep their order. A schema that a provider cannot enforce, such
    /// as one with a map, a tuple, recursion or a root that is no struct, is given to the model in the system text.
    pub fn of<T: JsonSchema>(name: &str) -> Schema {
        Schema { name: name.to_owned(), json: strict::<T>() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

impl Tool {
    pub fn of<T: JsonSchema>(name: &str, description: &str) -> Tool {
        Tool { name: name.to_owned(), description: description.to_owned(), parameters: strict::<T>() }
    }
}

/// The schema of `T`, inlined, with every field required and no other allowed.
pub(crate) fn strict<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    tighten(&mut schema, true);
    schema
}

/// The schemas directly inside this one. Going by position keeps a field named `title` apart from the keyword.
fn children(node: &mut Map<String, Value>) -> impl Iterator<Item = &mut Value> {
    node.iter_mut().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties" | "patternProperties" | "$defs", Value::Object(schemas)) => schemas.values_mut().collect(),
        ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(schemas)) => schemas.iter_mut().collect(),
        ("items" | "additionalProperties", schema @ Value::Object(_)) => vec![schema],
        _ => Vec::new(),
    })
}

fn tighten(schema: &mut Value, may_close: bool) {
    let Some(node) = schema.as_object_mut() else { return };
    for keyword in ["title", "format", "default"] {
        node.shift_remove(keyword);
    }
    if let Some(branches) = node.shift_remove("oneOf") {
        node.insert("anyOf".to_owned(), branches);
    }
    if let Some(constant) = node.shift_remove("const") {
        node.insert("enum".to_owned(), json!([constant]));
    }
    // A flattened enum spreads one object's fields over several schemas, each of which has to admit the others'.
    let is_spread = node.contains_key("allOf") || (node.contains_key("anyOf") && node.contains_key("properties"));
    let may_close = may_close && !is_spread;
    children(node).for_each(|child| tighten(child, may_close));
    merge_variants(node);
    split_nullable_enum(node);

    let is_object = node.get("type").is_some_and(|kind| kind == "object" || items(kind).contains(&json!("object")));
    let is_map =
        node.contains_key("patternProperties") || node.get("additionalProperties").is_some_and(|rest| rest != false);
    if may_close && is_object && !is_map && !node.contains_key("anyOf") {
        let properties = node.entry("properties").or_insert_with(|| json!({}));
        let names: Value = properties.as_object().into_iter().flat_map(Map::keys).cloned().collect();
        node.insert("required".to_owned(), names);
        node.insert("additionalProperties".to_owned(), json!(false));
    }
}

/// An enum whose variants have doc comments comes as one branch for each. Models follow a plain list better.
fn merge_variants(node: &mut Map<String, Value>) {
    let branches = node.get("anyOf").map_or(&[][..], items);
    if branches.is_empty() || !branches.iter().all(|branch| branch["type"] == "string" && branch["enum"].is_array()) {
        return;
    }
    let values: Value = branches.iter().flat_map(|branch| items(&branch["enum"])).cloned().collect();
    let meanings: Vec<String> = (branches.iter())
        .filter_map(|branch| Some(format!("{}: {}", text(&branch["enum"][0]), branch["description"].as_str()?)))
        .collect();
    node.shift_remove("anyOf");
    node.insert("type".to_owned(), json!("string"));
    node.insert("enum".to_owned(), values);
    meanings.iter().for_each(|meaning| describe(node, meaning));
}

/// Not every provider takes null among an enum's values.
fn split_nullable_enum(node: &mut Map<String, Value>) {
    let values = node.get("enum").map_or(&[][..], items);
    let names: Vec<Value> = values.iter().filter(|value| value.is_string()).cloned().collect();
    if !names.is_empty() && names.len() + 1 == values.len() && values.contains(&Value::Null) {
        node.shift_remove("type");
        node.shift_remove("enum");
        node.insert("anyOf".to_owned(), json!([{"type": "string", "enum": names}, {"type": "null"}]));
    }
}

fn describe(node: &mut Map<String, Value>, line: &str) {
    let description = match node.get("description").map(text) {
        Some(before) => format!("{before}\n{line}"),
        None => line.to_owned(),
    };
    node.insert("description".to_owned(), json!(description));
}
