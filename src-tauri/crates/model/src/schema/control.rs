//! The tables of the control experiment.

use super::{COUNT, Kind, TableSpec, optional, required};

/// What a judge that only reads the code can say of a report.
pub const READINGS: &[&str] = &["genuine", "not_established", "not_a_bug", "unverifiable"];
/// What running a script for a report can show.
pub const EXECUTIONS: &[&str] = &["reproduced", "contradicted", "script_failed"];

const TEST_RUN: Kind = Kind::Choice(&["passed", "failed", "not_run"]);

pub(super) const TABLES: &[TableSpec<'static>] = &[
    TableSpec {
        name: "patches",
        key: &["bug_id"],
        fields: &[
            required("bug_id", Kind::Id),
            optional("patch", Kind::Prose),
            optional("test_patch", Kind::Prose),
            optional("tests", Kind::Prose),
        ],
    },
    TableSpec {
        name: "fixed_trees",
        key: &["repo"],
        fields: &[required("repo", Kind::Id), required("commit", Kind::Id)],
    },
    TableSpec {
        name: "repairs",
        key: &["bug_id"],
        fields: &[
            required("bug_id", Kind::Id),
            required("applied", Kind::Flag),
            optional("fix_hash", Kind::Id),
            optional("tests_hash", Kind::Id),
            optional("on_buggy", TEST_RUN),
            optional("on_fixed", TEST_RUN),
            optional("reason", Kind::Prose),
            optional("diff", Kind::Prose),
            optional("log", Kind::Prose),
        ],
    },
    TableSpec {
        name: "hunks",
        key: &[],
        fields: &[
            required("bug_id", Kind::Id),
            optional("file", Kind::Path),
            optional("line_start", COUNT),
            optional("line_end", COUNT),
            optional("fixed_file", Kind::Path),
            optional("fixed_start", COUNT),
            optional("fixed_end", COUNT),
            optional("offset", Kind::Integer { min: -(u32::MAX as i64) }),
        ],
    },
    TableSpec {
        name: "stops",
        key: &["run_id", "repo"],
        fields: &[
            required("run_id", Kind::Id),
            required("repo", Kind::Id),
            required("reason", Kind::Choice(&["finished", "budget"])),
            optional("calls", COUNT),
            optional("budget", COUNT),
        ],
    },
    TableSpec {
        name: "readings",
        key: &["finding_id"],
        fields: &[
            required("finding_id", Kind::Id),
            optional("judge", Kind::Label),
            optional("reading", Kind::Choice(READINGS)),
            optional("execution", Kind::Choice(EXECUTIONS)),
            optional("cited_test", Kind::Label),
            optional("cited_test_result", TEST_RUN),
            optional("reasoning", Kind::Prose),
            optional("script", Kind::Prose),
            optional("log", Kind::Prose),
        ],
    },
];
