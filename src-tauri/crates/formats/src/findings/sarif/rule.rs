//! The rule behind a result, which may hold its level and the words of its message.

use serde_json::Value;

use super::{index, list};
use crate::problem::quoted;

pub(super) struct Rule<'a> {
    /// As the result gives it, with any `/sub` parts.
    given_id: Option<&'a str>,
    /// The driver, or the extension that defines the rule.
    component: &'a Value,
    descriptor: &'a Value,
}

impl<'a> Rule<'a> {
    /// §3.27.5 to §3.27.7.
    pub fn of(run: &'a Value, result: &'a Value) -> Self {
        Self::find(run, &result["rule"], index(&result["ruleIndex"]), result["ruleId"].as_str())
    }

    fn find(run: &'a Value, reference: &'a Value, position: Option<usize>, id: Option<&'a str>) -> Self {
        let (tool, named) = (&run["tool"], &reference["toolComponent"]);
        let agree = |one: &Value, other: &Value, key: &str| one[key].is_string() && one[key] == other[key];
        let component = match index(&named["index"]) {
            Some(position) => &tool["extensions"][position],
            None => list(&tool["extensions"])
                .find(|extension| agree(named, extension, "guid") || agree(named, extension, "name"))
                .unwrap_or(&tool["driver"]),
        };
        let (rules, given_id) = (&component["rules"], id.or(reference["id"].as_str()));
        let mut ids = std::iter::successors(given_id, |id| id.rsplit_once('/').map(|(parent, _)| parent));
        let descriptor = (position.or(index(&reference["index"])).and_then(|position| rules.get(position)))
            .or_else(|| list(rules).find(|rule| agree(reference, rule, "guid")))
            .or_else(|| ids.find_map(|id| list(rules).find(|rule| rule["id"] == id)));
        Self { given_id, component, descriptor: descriptor.unwrap_or(&Value::Null) }
    }

    pub fn id(&self) -> Option<&'a str> {
        self.given_id.or(self.descriptor["id"].as_str())
    }

    /// Some tools put a message's template where the short description belongs.
    pub fn title(&self) -> Option<&'a str> {
        let short = self.descriptor["shortDescription"]["text"].as_str();
        short.filter(|text| !text.contains('{')).or(self.descriptor["name"].as_str())
    }

    /// §3.27.10.
    pub fn level(&self, run: &'a Value, result: &'a Value) -> &'a str {
        let only_invocation = (list(&run["invocations"]).count() == 1).then_some(0);
        let invocation = index(&result["provenance"]["invocationIndex"]).or(only_invocation);
        let is_about_this = |change: &&'a Value| {
            let other = Self::find(run, &change["descriptor"], None, None);
            if self.descriptor.is_null() {
                self.given_id.is_some() && self.given_id == other.given_id
            } else {
                std::ptr::eq(self.descriptor, other.descriptor)
            }
        };
        let overridden = || {
            let changes = list(&run["invocations"][invocation?]["ruleConfigurationOverrides"]);
            changes.filter(is_about_this).find_map(|change| change["configuration"]["level"].as_str())
        };
        let default = self.descriptor["defaultConfiguration"]["level"].as_str();
        result["level"].as_str().or_else(overridden).or(default).unwrap_or("warning")
    }

    /// §3.11.7.
    pub fn message(&self, message: &Value) -> Result<Option<String>, String> {
        let looked_up = |id: &str| {
            let strings = [&self.descriptor["messageStrings"], &self.component["globalMessageStrings"]];
            strings.into_iter().find_map(|strings| strings[id]["text"].as_str())
        };
        let id = message["id"].as_str();
        match (message["text"].as_str().or_else(|| looked_up(id?)).or(message["markdown"].as_str()), id) {
            (Some(template), _) => Ok(Some(filled(template, &message["arguments"]))),
            (None, Some(id)) => Err(format!("its message {} is defined nowhere", quoted(id))),
            (None, None) => Ok(None),
        }
    }
}

/// §3.11.5. Many tools quote code without doubling its braces, and such a text has to stay as it is.
fn filled(template: &str, arguments: &Value) -> String {
    let (mut text, mut rest) = (String::new(), template);
    while let Some(at) = rest.find(['{', '}']) {
        let (brace, after) = rest[at..].split_at(1);
        text += &rest[..at];
        let placeholder = after.split_once('}').filter(|_| brace == "{");
        let argument =
            placeholder.and_then(|(number, after)| Some((arguments.get(number.parse::<usize>().ok()?)?, after)));
        rest = match (after.strip_prefix(brace), argument) {
            (None, Some((argument, after))) => {
                text += &argument.as_str().map_or_else(|| argument.to_string(), str::to_owned);
                after
            }
            (None, None) if arguments.get(0).is_none() => return template.to_owned(),
            (undoubled, _) => {
                text += brace;
                undoubled.unwrap_or(after)
            }
        };
    }
    text + rest
}
