//! The tables in which the stages record how the records came about.

use super::{AMOUNT, COUNT, Kind, ORDINAL, PROBABILITY, TableSpec, optional, required};

/// These say what is planned, what was paid for and when. No score depends on them, so the digest leaves them out.
pub const LEDGER: [&str; 4] = ["requests", "attempts", "audits", "agenda"];

/// The columns that hold other people's code or writing, or a server's words, as they are.
pub const QUOTED_COLUMNS: [(&str, &str); 18] = [
    ("patches", "patch"),
    ("patches", "test_patch"),
    ("repairs", "diff"),
    ("repairs", "log"),
    ("readings", "script"),
    ("readings", "log"),
    ("rejects", "record"),
    ("funnel", "subject"),
    ("fixes", "message"),
    ("fixes", "diff"),
    ("links", "linked"),
    ("passes", "neighbours"),
    ("environments", "log"),
    ("audits", "fault"),
    ("requests", "body"),
    ("requests", "reply"),
    ("requests", "fault"),
    ("attempts", "fault"),
];

/// The first three take commits, and the rest candidate bugs.
pub const FUNNEL_STEPS: &[&str] =
    &["rules", "classifier", "extraction", "anchoring", "presence", "report", "deduplication"];

const COSINE: Kind = Kind::Number { min: -1.001, max: 1.001 };

pub(super) const TABLES: &[TableSpec<'static>] = &[
    TableSpec {
        name: "rejects",
        key: &[],
        fields: &[
            required("run_id", Kind::Id),
            required("repo", Kind::Id),
            optional("place", Kind::Label),
            optional("reason", Kind::Prose),
            optional("record", Kind::Prose),
        ],
    },
    TableSpec {
        name: "filters",
        key: &["run_id", "repo"],
        fields: &[required("run_id", Kind::Id), required("repo", Kind::Id), optional("thresholds", Kind::Label)],
    },
    TableSpec {
        name: "candidates",
        key: &["finding_id", "bug_id"],
        fields: &[
            required("finding_id", Kind::Id),
            required("bug_id", Kind::Id),
            optional("line_overlap", PROBABILITY),
            optional("full_text", COSINE),
            optional("description", COSINE),
            optional("snippet_tokens", PROBABILITY),
            optional("identifiers", PROBABILITY),
            optional("calls", PROBABILITY),
        ],
    },
    TableSpec {
        name: "sources",
        key: &["repo"],
        fields: &[
            required("repo", Kind::Id),
            optional("url", Kind::Label),
            optional("source_root", Kind::Label),
            optional("exclude", Kind::Label),
            optional("method", Kind::Choice(&["rules", "model", "patches"])),
            optional("model", Kind::Label),
            optional("links", Kind::Choice(&["github", "none"])),
        ],
    },
    TableSpec {
        name: "funnel",
        key: &["repo", "step", "item"],
        fields: &[
            required("repo", Kind::Id),
            required("step", Kind::Choice(FUNNEL_STEPS)),
            required("item", Kind::Id),
            required("outcome", Kind::Choice(&["kept", "dropped", "failed"])),
            optional("ground", Kind::Label),
            optional("commit", Kind::Id),
            optional("file", Kind::Path),
            optional("line_start", COUNT),
            optional("line_end", COUNT),
            optional("szz", Kind::Choice(&["before", "after", "mixed", "unknown"])),
            optional("bug_id", Kind::Id),
            optional("request_id", Kind::Id),
            optional("subject", Kind::Prose),
            optional("summary", Kind::Prose),
            optional("reason", Kind::Prose),
        ],
    },
    TableSpec {
        name: "fixes",
        key: &["repo", "commit"],
        fields: &[
            required("repo", Kind::Id),
            required("commit", Kind::Id),
            optional("message", Kind::Prose),
            optional("diff", Kind::Prose),
        ],
    },
    TableSpec {
        name: "links",
        key: &["repo", "commit"],
        fields: &[required("repo", Kind::Id), required("commit", Kind::Id), optional("linked", Kind::Prose)],
    },
    TableSpec {
        name: "flags",
        key: &["bug_id", "judge"],
        fields: &[
            required("bug_id", Kind::Id),
            required("judge", Kind::Id),
            required("verdict", Kind::Choice(&["stands", "flagged", "failed"])),
            optional("ground", Kind::Label),
            optional("request_id", Kind::Id),
            optional("reasoning", Kind::Prose),
        ],
    },
    TableSpec {
        name: "exclusions",
        key: &[],
        fields: &[
            required("bug_id", Kind::Id),
            required("excluded", Kind::Flag),
            optional("person", Kind::Label),
            optional("adopted_from", Kind::Id),
            optional("reason", Kind::Prose),
        ],
    },
    TableSpec {
        name: "passes",
        key: &["repo", "pass"],
        fields: &[
            required("repo", Kind::Id),
            required("pass", ORDINAL),
            optional("name", Kind::Label),
            optional("lines", COUNT),
            optional("tokens", COUNT),
            optional("files", Kind::Prose),
            optional("neighbours", Kind::Prose),
        ],
    },
    TableSpec {
        name: "documents",
        key: &["repo", "kind"],
        fields: &[
            required("repo", Kind::Id),
            required("kind", Kind::Choice(&["audit", "panel"])),
            optional("model", Kind::Label),
            optional("request_id", Kind::Id),
            optional("text", Kind::Prose),
        ],
    },
    TableSpec {
        name: "environments",
        key: &["repo"],
        fields: &[
            required("repo", Kind::Id),
            optional("origin", Kind::Choice(&["image", "dockerfile", "agent"])),
            optional("image", Kind::Label),
            required("digest", Kind::Id),
            optional("exit_code", COUNT),
            optional("passed", COUNT),
            optional("failed", COUNT),
            optional("skipped", COUNT),
            optional("dockerfile", Kind::Prose),
            optional("test_command", Kind::Prose),
            optional("log", Kind::Prose),
        ],
    },
    TableSpec { name: "agenda", key: &["name"], fields: &[required("name", Kind::Id), optional("plan", Kind::Prose)] },
    TableSpec {
        name: "audits",
        key: &["run_id", "repo", "pass"],
        fields: &[
            required("run_id", Kind::Id),
            required("repo", Kind::Id),
            required("pass", ORDINAL),
            required("state", Kind::Choice(&["waiting", "running", "done", "failed", "timed_out"])),
            optional("finder", Kind::Label),
            optional("tools", Kind::Choice(&["read", "shell", "outside"])),
            optional("method", Kind::Id),
            optional("image", Kind::Id),
            optional("findings", COUNT),
            optional("cost_usd", AMOUNT),
            optional("request_id", Kind::Id),
            optional("fault", Kind::Prose),
        ],
    },
    TableSpec {
        name: "requests",
        key: &["request_id"],
        fields: &[
            required("request_id", Kind::Id),
            optional("parent", Kind::Id),
            required("stage", Kind::Id),
            optional("about", Kind::Label),
            required("model", Kind::Id),
            optional("effort", Kind::Level),
            optional("prompt", Kind::Label),
            optional("prompt_hash", Kind::Id),
            required("state", Kind::Choice(&["pending", "answered", "invalid", "refused", "failed", "unanswered"])),
            optional("body", Kind::Prose),
            optional("reply", Kind::Prose),
            optional("fault", Kind::Prose),
        ],
    },
    TableSpec {
        name: "attempts",
        key: &[],
        fields: &[
            required("request_id", Kind::Id),
            optional("time", Kind::Date),
            required("via", Kind::Choice(&["live", "batch"])),
            required("outcome", Kind::Choice(&["reply", "throttled", "transient", "rejected", "fatal"])),
            optional("input_tokens", COUNT),
            optional("cache_read_tokens", COUNT),
            optional("cache_write_tokens", COUNT),
            optional("output_tokens", COUNT),
            optional("reasoning_tokens", COUNT),
            optional("cost_usd", AMOUNT),
            optional("feared_usd", AMOUNT),
            optional("line_hash", Kind::Id),
            optional("fault", Kind::Prose),
        ],
    },
];
