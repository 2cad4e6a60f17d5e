//! The exchange tables. Import, storage, export and the digest are all driven by these declarations.

use std::io;

/// One record, by column name. An absent key and `null` both mean "not given".
pub type Row = serde_json::Map<String, serde_json::Value>;

/// Receives a study one row at a time, so that no step holds all of its prose at once.
pub trait Sink {
    /// Announces a table and its columns. It may be called again as further columns turn up.
    fn columns(&mut self, table: &str, names: &[String]) -> io::Result<()>;
    fn push(&mut self, table: &str, row: Row) -> io::Result<()>;
}

/// Result tables of a published study are named `results/NAME`.
pub const RESULTS_PREFIX: &str = "results/";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// An identifier or a name: trimmed, and never retyped.
    Id,
    /// A short free label.
    Label,
    /// A label whose case carries no meaning.
    Level,
    /// Text that is kept to the letter and stored apart from what analysis reads.
    Prose,
    Path,
    Choice(&'static [&'static str]),
    Integer {
        min: i64,
    },
    Number {
        min: f64,
        max: f64,
    },
    Flag,
    Date,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Required,
    Optional,
    /// The value of an empty cell, spelled as in a CSV file.
    Default(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub kind: Kind,
    pub presence: Presence,
}

#[derive(Clone, Copy, Debug)]
pub struct TableSpec<'a> {
    pub name: &'a str,
    pub fields: &'a [Field],
    /// The columns that no two rows may share. Empty where rows may repeat.
    pub key: &'a [&'static str],
}

impl TableSpec<'_> {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

pub fn table(name: &str) -> Option<&'static TableSpec<'static>> {
    TABLES.iter().find(|spec| spec.name == name)
}

const fn required(name: &'static str, kind: Kind) -> Field {
    Field { name, kind, presence: Presence::Required }
}

const fn optional(name: &'static str, kind: Kind) -> Field {
    Field { name, kind, presence: Presence::Optional }
}

const fn default(name: &'static str, kind: Kind, value: &'static str) -> Field {
    Field { name, kind, presence: Presence::Default(value) }
}

const COUNT: Kind = Kind::Integer { min: 0 };
const ORDINAL: Kind = Kind::Integer { min: 1 };
const AMOUNT: Kind = Kind::Number { min: 0.0, max: f64::MAX };
const PROBABILITY: Kind = Kind::Number { min: 0.0, max: 1.0 };
const SOURCE: Field = default("source", Kind::Choice(&["model", "person"]), "model");

/// The fields that a bug and a finding share, between the ones that each has to itself.
macro_rules! record_fields {
    ([$($before:expr),*], [$($after:expr),*]) => {
        &[
            $($before,)*
            required("repo", Kind::Id),
            optional("file", Kind::Path),
            optional("line_start", COUNT),
            optional("line_end", COUNT),
            optional("title", Kind::Prose),
            required("description", Kind::Prose),
            optional("severity", Kind::Level),
            optional("suggested_fix", Kind::Prose),
            optional("code_snippet", Kind::Prose),
            optional("category", Kind::Label),
            optional("trigger", Kind::Label),
            $($after,)*
        ]
    };
}

/// Every table comes after the ones that it refers to.
pub const TABLES: &[TableSpec<'static>] = &[
    TableSpec {
        name: "repos",
        key: &["repo"],
        fields: &[
            required("repo", Kind::Id),
            optional("language", Kind::Label),
            optional("domain", Kind::Label),
            optional("snapshot", Kind::Id),
            optional("window_end", Kind::Id),
            optional("fix_commits", COUNT),
            optional("window_months", AMOUNT),
            optional("commits", COUNT),
            optional("files", COUNT),
            optional("lines", COUNT),
            optional("passes", COUNT),
            optional("tests", COUNT),
        ],
    },
    TableSpec {
        name: "runs",
        key: &["run_id"],
        fields: &[
            required("run_id", Kind::Id),
            optional("config", Kind::Id),
            optional("model", Kind::Label),
            optional("effort", Kind::Level),
            optional("harness", Kind::Label),
            default("repeat", COUNT, "1"),
            default("tree", Kind::Choice(&["buggy", "fixed"]), "buggy"),
            optional("cost_usd", AMOUNT),
            optional("knowledge_cutoff", Kind::Date),
        ],
    },
    TableSpec {
        name: "taxonomy",
        key: &["category"],
        fields: &[required("category", Kind::Id), optional("family", Kind::Label), optional("definition", Kind::Prose)],
    },
    TableSpec {
        name: "bugs",
        key: &["bug_id"],
        fields: record_fields!(
            [required("bug_id", Kind::Id)],
            [
                optional("fix_commit", Kind::Id),
                optional("fix_time", Kind::Date),
                optional("fix_index", ORDINAL),
                default("excluded", Kind::Flag, "false")
            ]
        ),
    },
    TableSpec {
        name: "coverage",
        key: &["run_id", "repo"],
        fields: &[
            required("run_id", Kind::Id),
            required("repo", Kind::Id),
            optional("scored", Kind::Flag),
            optional("merged", Kind::Flag),
            optional("cost_usd", AMOUNT),
            optional("passes", COUNT),
            optional("passes_failed", COUNT),
        ],
    },
    TableSpec {
        name: "findings",
        key: &["finding_id"],
        fields: record_fields!(
            [required("finding_id", Kind::Id), required("run_id", Kind::Id)],
            [optional("confidence", Kind::Level)]
        ),
    },
    TableSpec {
        name: "matches",
        key: &[],
        fields: &[
            required("finding_id", Kind::Id),
            required("bug_id", Kind::Id),
            default("verdict", Kind::Choice(&["match", "no_match", "failed"]), "match"),
            SOURCE,
            optional("judge", Kind::Label),
            optional("reasoning", Kind::Prose),
        ],
    },
    TableSpec {
        name: "duplicates",
        key: &[],
        fields: &[required("finding_a", Kind::Id), required("finding_b", Kind::Id)],
    },
    TableSpec {
        name: "verdicts",
        key: &["finding_id", "judge", "tier", "source"],
        fields: &[
            required("finding_id", Kind::Id),
            required("judge", Kind::Id),
            required("verdict", Kind::Choice(&["confirmed", "rejected", "unsure", "failed"])),
            default("tier", ORDINAL, "1"),
            SOURCE,
        ],
    },
    TableSpec {
        name: "checkpoints",
        key: &["run_id", "repo", "step"],
        fields: &[
            required("run_id", Kind::Id),
            required("repo", Kind::Id),
            required("step", COUNT),
            required("remaining", AMOUNT),
            optional("p_clean", PROBABILITY),
            optional("p_genuine", PROBABILITY),
        ],
    },
    TableSpec {
        name: "commits",
        key: &["repo", "fix_index"],
        fields: &[
            required("repo", Kind::Id),
            required("fix_index", ORDINAL),
            optional("commit", Kind::Id),
            optional("time", Kind::Date),
        ],
    },
];
