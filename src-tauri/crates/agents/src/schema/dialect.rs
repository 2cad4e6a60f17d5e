//! The part of JSON Schema that each provider enforces.

use serde_json::{Map, Value};

use super::{children, describe};
use crate::protocols::items;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Openai,
    Anthropic,
    Gemini,
}

const EVERYWHERE: &[&str] =
    &["type", "description", "properties", "required", "additionalProperties", "items", "enum", "anyOf"];
/// Structure that cannot be dropped without changing what the answer looks like.
const NOWHERE: &[&str] = &["$ref", "allOf", "oneOf", "not", "if", "prefixItems", "patternProperties"];

/// What OpenAI's limits count.
#[derive(Default)]
struct Extent {
    properties: usize,
    enum_values: usize,
    depth: usize,
}

impl Dialect {
    /// The schema with each bound that the provider lacks moved into a description, or `None` if the provider cannot
    /// enforce its structure.
    pub fn lower(self, schema: &Value) -> Option<Value> {
        let (mut lowered, mut extent) = (schema.clone(), Extent::default());
        self.lower_node(&mut lowered, 0, &mut extent)?;
        let has_object_root = schema["type"] == "object" && schema.get("anyOf").is_none();
        let is_small = extent.properties <= 5000 && extent.enum_values <= 1000 && extent.depth <= 10;
        (self != Self::Openai || (has_object_root && is_small)).then_some(lowered)
    }

    fn lower_node(self, schema: &mut Value, depth: usize, extent: &mut Extent) -> Option<()> {
        let is_object = schema["type"] == "object" || schema.get("properties").is_some();
        let is_map = schema.get("additionalProperties").is_some_and(|rest| rest != false);
        let node = schema.as_object_mut()?;
        let is_typed = node.contains_key("type") || node.contains_key("anyOf");
        if !is_typed || NOWHERE.iter().any(|keyword| node.contains_key(*keyword)) {
            return None;
        }
        if (is_object || is_map) && self != Self::Gemini && !is_closed(node) {
            return None;
        }
        let depth = depth + usize::from(is_object);
        extent.depth = extent.depth.max(depth);
        extent.properties += node.get("properties").and_then(Value::as_object).map_or(0, Map::len);
        extent.enum_values += node.get("enum").map_or(0, |values| items(values).len());

        let mut bounds = Vec::new();
        node.retain(|keyword, value| {
            let is_kept = self.enforces(keyword, value);
            if !is_kept && !keyword.starts_with('$') && keyword != "title" {
                bounds.push(format!("{keyword}: {value}"));
            }
            is_kept
        });
        if !bounds.is_empty() {
            describe(node, &format!("({})", bounds.join(", ")));
        }
        children(node).try_for_each(|child| self.lower_node(child, depth, extent))
    }

    fn enforces(self, keyword: &str, value: &Value) -> bool {
        EVERYWHERE.contains(&keyword)
            || match self {
                Self::Openai | Self::Gemini => matches!(keyword, "minimum" | "maximum" | "minItems" | "maxItems"),
                Self::Anthropic => keyword == "minItems" && (value == 0 || value == 1),
            }
    }
}

fn is_closed(node: &Map<String, Value>) -> bool {
    let required = node.get("required").map_or(&[][..], items);
    let mut names = node.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    node.get("additionalProperties").is_some_and(|rest| rest == false)
        && names.all(|name| required.iter().any(|listed| listed == name))
}
