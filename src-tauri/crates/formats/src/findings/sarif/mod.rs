//! SARIF 2.1.0. Section numbers are those of the OASIS standard.

mod location;
mod rule;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use probe_model::display::{counted, listed};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use self::rule::Rule;
use super::json::without_position;
use super::{Given, Listing};
use crate::problem::quoted;
use crate::read::json::Object;

pub(super) fn is_log(object: &Object) -> bool {
    let names_schema = object.get("$schema").is_some_and(|schema| schema.get().to_lowercase().contains("sarif"));
    let has_tool = || runs(object).is_some_and(|runs| runs.iter().any(|run| run.contains_key("tool")));
    names_schema || object.contains_key("runs") && (object.contains_key("version") || has_tool())
}

fn runs<'a>(log: &Object<'a>) -> Option<Vec<Object<'a>>> {
    serde_json::from_str(log.get("runs")?.get()).ok()
}

pub(super) fn read(log: &Object) -> Result<Listing, String> {
    if let Some(version) = log.get("version").filter(|version| !version.get().starts_with("\"2.1")) {
        return Err(format!("it is SARIF {}, and only 2.1.0 is read", quoted(version.get().trim_matches('"'))));
    }
    let runs = runs(log).filter(|runs| !runs.is_empty()).ok_or("it is SARIF with no runs, so no tool finished")?;
    let (mut listing, mut tools) = (Listing::default(), IndexSet::new());
    let (mut left_out, mut unlined) = (BTreeMap::<&str, usize>::new(), 0);
    for (fields, number) in runs.iter().zip(1..) {
        let (run, results) = parts(fields).map_err(|cause| format!("SARIF run {number} {cause}"))?;
        if list(&run["invocations"]).any(|invocation| invocation["executionSuccessful"] == false) {
            if results.is_empty() {
                return Err(format!("SARIF run {number} has no results and says that the tool failed"));
            }
            listing.warnings.push(format!("run {number} says that the tool failed, so its results may be incomplete"));
        }
        tools.extend(run["tool"]["driver"]["name"].as_str().map(str::to_owned));
        for (raw, index) in results.into_iter().zip(1..) {
            let place =
                if runs.len() == 1 { format!("result {index}") } else { format!("run {number}, result {index}") };
            let result = serde_json::from_str::<Value>(raw.get())
                .map_err(|error| format!("it is not valid JSON: {}", without_position(&error)));
            if let Some(reason) = result.as_ref().ok().and_then(reason_to_leave_out) {
                *left_out.entry(reason).or_default() += 1;
                continue;
            }
            let mut source_root = None;
            let cells = result.and_then(|result| {
                let location = location::read(&run, &result)?;
                unlined += usize::from(location.has_only_offsets);
                source_root.clone_from(&location.source_root);
                cells(&run, &result, location)
            });
            listing.records.push(Given { place, text: raw.get().to_owned(), cells, source_root });
        }
    }
    let left_out =
        left_out.into_iter().map(|(reason, count)| format!("left out {} {reason}", counted(count, "result")));
    listing.warnings.extend(left_out);
    if unlined > 0 {
        listing.warnings.push(format!("kept {} with an offset but no line", counted(unlined, "result")));
    }
    listing.tool = (!tools.is_empty()).then(|| listed(tools));
    Ok(listing)
}

/// A run's results, each still as text so that one cannot spoil the others, and what they refer to.
fn parts<'a>(fields: &Object<'a>) -> Result<(Value, Vec<&'a RawValue>), String> {
    let mut run = Map::new();
    for (key, raw) in fields.iter().filter(|(key, _)| *key != "results") {
        let value = serde_json::from_str(raw.get());
        run.insert(key.clone(), value.map_err(|error| format!("has a bad {key}: {}", without_position(&error)))?);
    }
    let run = Value::Object(run);
    if list(&run["externalPropertyFileReferences"]["results"]).next().is_some() {
        return Err("keeps results in other files; merge them into it first".to_owned());
    }
    // §3.14.23
    let results = fields.get("results").and_then(|results| serde_json::from_str(results.get()).ok());
    Ok((run, results.ok_or("has no list of results, which means that the tool failed")?))
}

/// §3.27.9, §3.27.23 and §3.27.24.
fn reason_to_leave_out(result: &Value) -> Option<&'static str> {
    let is_accepted = |suppression: &Value| suppression["status"].as_str().is_none_or(|status| status == "accepted");
    if result["kind"].as_str().is_some_and(|kind| kind != "fail") {
        Some("of a kind other than \"fail\"")
    } else if result["baselineState"] == "absent" {
        Some("absent since the baseline")
    } else {
        list(&result["suppressions"]).any(is_accepted).then_some("marked as suppressed")
    }
}

fn cells(run: &Value, result: &Value, location: location::Location) -> Result<Vec<(String, Value)>, String> {
    if !result.is_object() {
        return Err("it is not an object".to_owned());
    }
    let rule = Rule::of(run, result);
    let severity = match rule.level(run, result) {
        "error" => "high",
        "warning" => "medium",
        "note" | "none" => "low",
        other => return Err(format!("its level {} is not one of error, warning, note and none", quoted(other))),
    };
    let cells = [
        ("file", location.file.into()),
        ("line_start", location.line_start),
        ("line_end", location.line_end),
        ("title", rule.title().into()),
        ("description", rule.message(&result["message"])?.into()),
        ("severity", severity.into()),
        ("suggested_fix", rule.message(&result["fixes"][0]["description"]).unwrap_or_default().into()),
        ("code_snippet", location.snippet.into()),
        ("rule", rule.id().into()),
        ("source_id", result["guid"].as_str().into()),
    ];
    Ok(cells.into_iter().filter(|(_, cell)| !cell.is_null()).map(|(name, cell)| (name.to_owned(), cell)).collect())
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// An index of -1 means that none is given.
fn index(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}
