//! The rules that drop a commit before any model sees it.

use std::sync::LazyLock;

use regex::Regex;

use crate::{Change, Commit, FileChange, Role};

/// A commit that changes more lines of source than this is a rewrite, an import or a reformatting.
const MAX_SOURCE_LINES: u64 = 20_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dropped {
    /// `bot`, `revert`, `generated`, `no-source`, `unreadable` or `huge`.
    pub rule: &'static str,
    pub reason: String,
}

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the built-in patterns are valid")
}

static BOT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\[bot\]|[-_ ]bot(@|$)|^bot@|^(dependabot|renovate|greenkeeper|pre-commit-ci|github[- ]actions?)\b")
});
/// Coding agents and merge queues are bots too, but what they commit is ordinary work.
static WORKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)copilot|claude|devin|codex|cursor|jules|gemini|openhands|sweep|\bbors\b|mergify|kodiak|merge-?(queue|bot)",
    )
});
static BOT_BRANCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^Merge .*[/ '](dependabot/|renovate/|greenkeeper/|pre-commit-ci-update-config)"));
static REVERT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^revert[ :(!]|^Merge pull request #\d+ from \S+/revert-\d+-"));

/// The first rule that drops the commit, if any does.
pub fn drop_rule(commit: &Commit, change: &Change) -> Option<Dropped> {
    let dropped = |rule, reason: &str| Some(Dropped { rule, reason: reason.to_owned() });
    let by = |pattern: &Regex| pattern.is_match(&commit.author) || pattern.is_match(&commit.email);
    if !commit.is_merge && by(&BOT) && !by(&WORKER) {
        return dropped("bot", &format!("its author, {}, is a maintenance bot", commit.author));
    }
    if BOT_BRANCH.is_match(commit.subject()) {
        return dropped("bot", "it merges the branch of a maintenance bot");
    }
    if REVERT.is_match(commit.subject()) {
        return dropped("revert", "it reverts an earlier commit");
    }

    let source: Vec<&FileChange> = change.files.iter().filter(|file| file.role == Role::Source).collect();
    let lines: u64 = source.iter().map(|file| file.changed_lines()).sum();
    let skipped = source.iter().find_map(|file| Some((file.path(), file.skipped.as_ref()?)));
    match (lines, skipped) {
        _ if change.files.is_empty() => dropped("no-source", "it changes no file's content"),
        _ if change.files.iter().all(|file| file.role == Role::Generated) => {
            dropped("generated", "it changes only generated or vendored files")
        }
        _ if source.is_empty() => dropped("no-source", "it changes no source file"),
        (0, Some((path, reason))) => dropped("unreadable", &format!("{path} cannot be compared: {reason}")),
        (0, None) => dropped("no-source", "it changes no line of a source file"),
        _ if lines > MAX_SOURCE_LINES => {
            dropped("huge", &format!("it changes {lines} lines of source, over the limit of {MAX_SOURCE_LINES}"))
        }
        _ => None,
    }
}
