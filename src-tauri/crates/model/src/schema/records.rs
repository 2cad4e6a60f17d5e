//! The tables that scores are computed from.

use super::{AMOUNT, COUNT, Field, Kind, ORDINAL, PROBABILITY, TableSpec, default, optional, required};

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

pub(super) const TABLES: &[TableSpec<'static>] = &[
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
