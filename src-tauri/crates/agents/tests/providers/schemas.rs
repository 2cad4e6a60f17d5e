use std::collections::BTreeMap;

use probe_agents::{Conversation, Protocol, Schema, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::support::*;

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Loses data.
    High,
    /// Annoys.
    VeryLow,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Place {
    File { path: String },
    Line { line: u32 },
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Bug {
    #[schemars(length(max = 12), pattern("^[a-z ]+$"))]
    pub title: String,
    pub severity: Option<Severity>,
    pub format: Option<Place>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Report {
    #[schemars(length(min = 1, max = 2))]
    pub bugs: Vec<Bug>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Tree {
    pub severity: Severity,
    pub children: Vec<Tree>,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[test]
fn a_schema_is_inlined_strict_and_in_order() {
    let schema = Schema::of::<Report>("report").json;
    let bug = &schema["properties"]["bugs"]["items"];
    let order: Vec<&String> = bug["properties"].as_object().unwrap().keys().collect();
    assert_eq!(order, ["title", "severity", "format"]);
    assert_eq!((&bug["required"], &bug["additionalProperties"]), (&json!(order), &json!(false)));
    let severity =
        json!({"type": "string", "enum": ["high", "very_low"], "description": "high: Loses data.\nvery_low: Annoys."});
    assert_eq!(bug["properties"]["severity"], json!({"anyOf": [severity, {"type": "null"}]}));
    for keyword in ["$ref", "$defs", "$schema", "oneOf", "const", "uint32"] {
        assert!(!schema.to_string().contains(keyword), "{keyword} in {schema}");
    }
    let nothing = json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false});
    assert_eq!(Tool::of::<Nothing>("stop", "Stops.").parameters, nothing);
}

#[test]
fn an_optional_plain_enum_keeps_null_out_of_its_values() {
    #[derive(Deserialize, JsonSchema)]
    enum Side {
        Left,
        Right,
    }
    let expected = json!({"anyOf": [{"type": "string", "enum": ["Left", "Right"]}, {"type": "null"}]});
    assert_eq!(Schema::of::<Option<Side>>("side").json, expected);
}

#[test]
fn bounds_that_a_provider_lacks_become_words() {
    let conversation = Conversation { schema: Some(Schema::of::<Report>("a report")), ..question() };
    let openai = sent(Protocol::OpenaiResponses, &conversation).body["text"]["format"].take();
    let anthropic = sent(Protocol::Anthropic, &conversation).body["output_config"]["format"]["schema"].take();
    let gemini = sent(Protocol::Gemini, &conversation).body["generationConfig"]["responseJsonSchema"].take();
    assert_eq!(openai["name"], "a_report");
    for (schema, most) in [(&openai["schema"], json!(2)), (&gemini, json!(2)), (&anthropic, json!(null))] {
        let bugs = &schema["properties"]["bugs"];
        assert_eq!((&bugs["minItems"], &bugs["maxItems"]), (&json!(1), &most));
        let title = bugs["items"]["properties"]["title"].as_object().unwrap();
        assert_eq!(title.keys().collect::<Vec<_>>(), ["type", "description"]);
        assert_contains(title["description"].as_str().unwrap(), "maxLength: 12");
    }
}

#[test]
fn a_schema_that_cannot_be_enforced_goes_into_the_system_text() {
    let mut wide = Schema::of::<ReadFile>("wide");
    wide.json["properties"]["path"]["enum"] = (0..1001).map(|index| index.to_string()).collect();
    let schemas =
        [Schema::of::<Tree>("tree"), Schema::of::<BTreeMap<String, bool>>("map"), Schema::of::<Vec<Bug>>("list"), wide];
    for schema in schemas {
        let body = sent(Protocol::OpenaiChat, &Conversation { schema: Some(schema.clone()), ..question() }).body;
        assert_eq!(body.get("response_format"), None);
        assert_contains(body["messages"][0]["content"].as_str().unwrap(), &schema.json.to_string());
    }
    let loose = Conversation { tools: vec![Tool::of::<BTreeMap<String, bool>>("set", "Sets.")], ..question() };
    assert_eq!(sent(Protocol::OpenaiResponses, &loose).body["tools"][0]["strict"], false);
}
