//! From records as given to typed rows, or to the reason why not.

use std::collections::BTreeSet;

use probe_model::Row;
use probe_model::display::listed;
use probe_model::schema::{self, Field, Kind, Presence, TableSpec};
use serde_json::Value;

use super::paths::Paths;
use super::{Findings, Listing, Options, Reject};
use crate::problem::quoted;
use crate::{cell, header, limits};

/// What other tools call the columns that the filter depends on.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    ("file", &["path", "filepath", "filename", "location"]),
    ("line_start", &["line", "lines", "startline", "linenumber", "lineno", "linerange"]),
    ("line_end", &["endline"]),
    ("description", &["message", "body", "details", "summary", "explanation"]),
    ("code_snippet", &["snippet"]),
];
/// Where a finder's own id may be, best first.
const ID_COLUMNS: [&str; 3] = ["source_id", "finding_id", "id"];

pub(super) fn spec() -> &'static TableSpec<'static> {
    schema::table("findings").expect("findings is an exchange table")
}

/// The column of the `findings` table that a heading stands for.
pub(super) fn column(heading: &str) -> Option<&'static str> {
    field(heading).map(|field| field.name)
}

/// JSON names its columns in every record, so the exact spelling is tried first.
fn field(heading: &str) -> Option<&'static Field> {
    spec().field(heading).or_else(|| header::field(spec(), heading))
}

pub(super) fn check(listing: Listing, options: &Options) -> Findings {
    let mut findings = Findings { warnings: listing.warnings, tool: listing.tool, ..Findings::default() };
    let (mut paths, mut runs, mut unread) = (Paths::new(options), BTreeSet::new(), BTreeSet::new());
    for given in listing.records {
        let headings = given.cells.iter().flatten().map(|(heading, _)| heading.as_str());
        unread.extend(misnamed(&headings.collect::<Vec<_>>()));
        match given.cells.and_then(|cells| typed(cells, listing.commas_are_decimal, options.repo)) {
            Ok(mut row) => {
                if let Some(Value::String(file)) = row.get_mut("file") {
                    *file = paths.relative(file, given.source_root.as_deref());
                }
                runs.extend(row.shift_remove("run_id").and_then(|run| run.as_str().map(quoted)));
                findings.rows.push(row);
            }
            Err(reason) => findings.rejects.push(Reject { place: given.place, reason, text: given.text }),
        }
    }
    findings.warnings.extend(unread.into_iter().chain(paths.warnings()));
    if runs.len() > 1 {
        findings.warnings.push(format!("its findings name the runs {}, and were all read as one run", listed(runs)));
    }
    findings
}

fn misnamed(headings: &[&str]) -> Vec<String> {
    let is_absent = |wanted: &str| !headings.iter().any(|heading| column(heading) == Some(wanted));
    let warning = |heading: &&str| {
        let letters = heading.to_lowercase().replace(['_', '-', ' '], "");
        let (wanted, _) = OTHER_NAMES.iter().find(|(_, others)| others.contains(&letters.as_str()))?;
        is_absent(wanted).then(|| format!("there is no {wanted}, and {} was not read as one", quoted(heading)))
    };
    headings.iter().filter_map(warning).collect()
}

/// Each heading's name in the study, with its field unless it is an extra column.
pub(super) fn columns<'a>(
    headings: impl Iterator<Item = &'a str>,
) -> Result<Vec<(String, Option<&'static Field>)>, String> {
    let (mut columns, mut names) = (Vec::new(), BTreeSet::new());
    for (index, heading) in headings.enumerate() {
        let field = field(heading);
        let name = match (field, heading.trim()) {
            (Some(field), _) => field.name.to_owned(),
            (None, "") => format!("column_{}", index + 1),
            (None, heading) if heading.eq_ignore_ascii_case("id") => "id".to_owned(),
            (None, heading) => heading.to_owned(),
        };
        if !names.insert(name.clone()) {
            return Err(format!("{name} appears twice"));
        }
        columns.push((name, field));
        limits::check_shape(1, columns.len())?;
    }
    Ok(columns)
}

fn typed(cells: Vec<(String, Value)>, commas_are_decimal: bool, repo: &str) -> Result<Row, String> {
    let columns = columns(cells.iter().map(|(heading, _)| heading.as_str()))?;
    let mut row = Row::new();
    for ((name, field), (_, cell)) in columns.into_iter().zip(cells) {
        let is_single = !cell.is_array() && !cell.is_object();
        let kind = field.map(|field| field.kind).or((is_single && ID_COLUMNS.contains(&&*name)).then_some(Kind::Id));
        let value = match kind {
            // The study supplies the ids that the table requires.
            Some(kind) => {
                cell::parse(&Field { name: "", kind, presence: Presence::Optional }, cell, commas_are_decimal)
                    .map_err(|cause| format!("{name}: {cause}"))?
            }
            None if cell.is_null() || cell == "" => continue,
            None => limits::check_cell(None, &cell).map(|()| cell).map_err(|cause| format!("{name}: {cause}"))?,
        };
        row.insert(name, value);
    }

    if let Some(Value::String(named)) = row.shift_remove("repo")
        && !is_same_repo(&named, repo)
    {
        return Err(format!("it is about the repository {}, not {repo}", quoted(&named)));
    }
    let is_said = |column: &str| row.get(column).and_then(Value::as_str).is_some_and(|text| !text.trim().is_empty());
    if !is_said("description") && !is_said("title") {
        return Err("it has no description and no title".to_owned());
    }
    match ["line_start", "line_end"].map(|column| row.get(column).and_then(Value::as_i64)) {
        [Some(start), Some(end)] if end < start => {
            return Err(format!("the line range is reversed: it ends at {end}, before line_start {start}"));
        }
        [Some(start), None] => drop(row.insert("line_end".to_owned(), start.into())),
        _ => {}
    }
    keep_own_id(&mut row);
    Ok(row)
}

fn keep_own_id(row: &mut Row) {
    row.retain(|name, value| !value.is_null() || !ID_COLUMNS.contains(&name.as_str()));
    if let Some(id) = ID_COLUMNS.iter().find_map(|&column| row.shift_remove(column)) {
        row.insert("source_id".to_owned(), id);
    }
    // An export from another study has both its finder's id and that study's.
    if let Some(id) = row.shift_remove("finding_id") {
        row.insert("source_finding_id".to_owned(), id);
    }
}

/// Either may be a URL, or a name without its owner.
fn is_same_repo(one: &str, other: &str) -> bool {
    let parts = |repo: &str| -> Vec<String> {
        let path = repo.trim_end_matches('/').trim_end_matches(".git");
        path.rsplit(['/', ':']).take(2).map(str::to_lowercase).collect()
    };
    parts(one).iter().zip(&parts(other)).all(|(one, other)| one == other)
}
