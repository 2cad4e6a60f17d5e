//! The file and the lines of a result.

use serde_json::Value;

use super::{index, list};
use crate::findings::paths::{is_absolute, path_of_uri};
use crate::problem::quoted;

/// A base with one of these in its id holds the sources, and not a compiler's headers or the build's output.
const SOURCE_WORDS: [&str; 6] = ["SRC", "SOURCE", "REPO", "PROJECT", "WORKSPACE", "ROOTPATH"];

pub(super) struct Location {
    pub file: Option<String>,
    pub source_root: Option<String>,
    /// As given, so that they are checked as every other form's are.
    pub line_start: Value,
    pub line_end: Value,
    pub has_only_offsets: bool,
    pub snippet: Option<String>,
}

/// Of several locations, the first is the primary one.
pub(super) fn read(run: &Value, result: &Value) -> Result<Location, String> {
    let physical = list(&result["locations"]).find_map(|location| location.get("physicalLocation"));
    let physical = physical.unwrap_or(&Value::Null);
    let (file, source_root) = file(run, physical.get("artifactLocation").unwrap_or(&result["analysisTarget"]))?;
    let region = &physical["region"];
    // §3.30.8: the end column is exclusive, so a region that ends in column 1 holds nothing of that line.
    let line_end = match (region["startLine"].as_u64(), region["endLine"].as_u64()) {
        (Some(start), Some(end)) if end > start && region["endColumn"] == 1 => (end - 1).into(),
        _ => region["endLine"].clone(),
    };
    let has_offset = ["charOffset", "byteOffset"].iter().any(|&offset| index(&region[offset]).is_some());
    // A finding's snippet is the code around the bug, where a region's own may be a single word.
    let snippet =
        [&physical["contextRegion"], region].into_iter().find_map(|region| region["snippet"]["text"].as_str());
    Ok(Location {
        file,
        source_root,
        line_start: region["startLine"].clone(),
        line_end,
        has_only_offsets: has_offset && region["startLine"].is_null(),
        snippet: snippet.map(str::to_owned),
    })
}

/// §3.4.4, §3.4.5 and §3.14.14. A base that has no URI stands for the repository.
fn file(run: &Value, given: &Value) -> Result<(Option<String>, Option<String>), String> {
    let mut location = match index(&given["index"]).filter(|_| !given["uri"].is_string()) {
        Some(position) => run["artifacts"]
            .get(position)
            .map(|artifact| &artifact["location"])
            .ok_or_else(|| format!("it is in artifact {position}, which the run does not list"))?,
        None => given,
    };
    let Some(mut path) = location["uri"].as_str().map(path_of_uri) else { return Ok((None, None)) };
    let (mut source_root, mut seen) = (None, Vec::new());
    while let Some(id) = location["uriBaseId"].as_str().filter(|_| !is_absolute(&path)) {
        if seen.contains(&id) {
            return Err(format!("its uriBaseId {} is defined in terms of itself", quoted(id)));
        }
        seen.push(id);
        let is_repository = list(&run["versionControlProvenance"]).any(|it| it["mappedTo"]["uriBaseId"] == id);
        location = &run["originalUriBaseIds"][id];
        let Some(base) = location["uri"].as_str().map(path_of_uri).filter(|base| !base.is_empty()) else { continue };
        path = format!("{}/{path}", base.strip_suffix('/').unwrap_or(&base));
        let is_source = is_repository || SOURCE_WORDS.iter().any(|word| id.to_uppercase().contains(word));
        source_root = (is_source && is_absolute(&base)).then_some(base);
    }
    Ok((Some(path), source_root))
}
