//! Recognising a table's columns, however their names are cased or spaced.

use probe_model::schema::{Field, Presence, TableSpec};

/// How far down a header is looked for, below titles and notes.
pub(crate) const SEARCH_DEPTH: usize = 20;

/// "Bug ID", "bugId" and "bug_id" are one name.
pub(crate) fn field<'a>(spec: &TableSpec<'a>, heading: &str) -> Option<&'a Field> {
    let letters =
        |name: &str| name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    let wanted = letters(heading);
    spec.fields.iter().find(|field| letters(field.name) == wanted)
}

/// Whether an unknown heading may be a slip for a column that decides what counts.
pub(crate) fn may_mean(spec: &TableSpec, heading: &str, field: &Field) -> bool {
    let stems: &[&str] = match (spec.name, field.name) {
        ("matches", "verdict") => {
            &["verdict", "match", "judgem", "judgm", "decision", "result", "label", "outcome", "same"]
        }
        (_, "excluded") => &["exclu", "ignore"],
        (_, "scored") => &["score"],
        (_, "config") => &["config"],
        (_, "tree") => &["tree"],
        _ => &[],
    };
    stems.iter().any(|stem| heading.to_lowercase().contains(stem))
}

/// The row that is most like the header, and how many of the table's columns it names.
pub(crate) fn best_row(spec: &TableSpec, rows: &[Vec<String>]) -> Option<(usize, usize)> {
    let score = |row: &Vec<String>| {
        let weigh = |field: &Field| if field.presence == Presence::Required { 2 } else { 1 };
        let mut named: Vec<&Field> =
            row.iter().filter(|cell| cell.len() < 60).filter_map(|cell| field(spec, cell)).collect();
        named.dedup_by_key(|field| field.name);
        named.into_iter().map(weigh).sum::<usize>()
    };
    let filled = rows.iter().enumerate().filter(|(_, row)| row.iter().any(|cell| !cell.trim().is_empty()));
    // Reversed, so that the first of equal rows wins.
    filled.map(|(index, row)| (index, score(row))).rev().max_by_key(|&(_, score)| score)
}
