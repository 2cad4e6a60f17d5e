//! The tools of the presence check and of the auditor: the history to read, and the snapshot to run where it can be.

use std::time::Duration;

use probe_agents::{Tool, ToolCall, parse_answer};
use probe_repo::{History, Repository, Snapshot};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::ask::{Asker, Exportable, Toolbox};
use crate::audit::{Subject, Workspace};

const MOST_STEPS: usize = 30;

const TIME_LIMIT: Duration = Duration::from_secs(3600);

pub(super) struct HistoryTools<'a> {
    history: &'a History,
    workspace: Option<Workspace<'a>>,
    /// The snapshot, its commit and the clone, for an agent that may read commit messages.
    checkout: Option<(&'a Snapshot, &'a str, &'a Repository)>,
}

impl<'a> HistoryTools<'a> {
    pub fn new(history: &'a History, runnable: Option<&'a Subject>, asker: &'a Asker<'a>) -> Self {
        Self { history, workspace: runnable.map(|subject| Workspace::new(subject, asker, TIME_LIMIT)), checkout: None }
    }

    pub fn with_checkout(self, snapshot: &'a Snapshot, commit: &'a str, clone: &'a Repository) -> Self {
        Self { checkout: Some((snapshot, commit, clone)), ..self }
    }

    pub fn printed(&self) -> String {
        self.workspace.as_ref().map(Workspace::printed).unwrap_or_default()
    }
}

#[derive(Deserialize, JsonSchema)]
struct ShowFile {
    /// `snapshot`, a commit id, or `ID^` for its parent.
    revision: String,
    path: String,
    first_line: Option<u32>,
    last_line: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
struct ShowCommit {
    commit: String,
    /// Only the changes to this file or folder.
    path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    /// `snapshot` or a commit id.
    revision: String,
    /// `.` is the whole repository.
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct Grep {
    /// `snapshot` or a commit id.
    revision: String,
    /// A regular expression.
    pattern: String,
    /// Only this file or folder.
    path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Pickaxe {
    /// Plain text.
    text: String,
    /// Leave out this revision and its ancestors. Null searches back to the first commit.
    after: Option<String>,
    /// Search this revision and its ancestors.
    up_to: String,
    /// Only this file or folder, which is much faster.
    path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Ancestry {
    commit: String,
}

impl Toolbox for HistoryTools<'_> {
    fn tools(&self) -> Vec<Tool> {
        let mut tools = vec![
            Tool::of::<ShowFile>("show_file", "Numbered lines of a file at a revision."),
            Tool::of::<ShowCommit>("show_commit", "A commit's changed files, and its diff against its first parent."),
            Tool::of::<Place>("list", "What a folder holds at a revision."),
            Tool::of::<Grep>("grep", "The lines that match a pattern at a revision, as path:line:text."),
            Tool::of::<Pickaxe>("pickaxe", "The commits that add or remove a text, newest first, like git log -S."),
            Tool::of::<Place>("log", "The commits up to a revision that change a file or folder, newest first."),
            Tool::of::<Ancestry>("ancestry", "ANCESTOR if the snapshot contains the commit, and NOT-ANCESTOR if not."),
        ];
        tools.extend(self.workspace.iter().flat_map(Workspace::tools).filter(|tool| tool.name == "shell"));
        tools
    }

    fn call(&self, name: &str, arguments: &str) -> Result<String, String> {
        if let (Some(workspace), "shell") = (&self.workspace, name) {
            return workspace.call(name, arguments);
        }
        let history = self.history;
        let result = match name {
            "show_file" => {
                let ShowFile { revision, path, first_line, last_line } = parse_answer(arguments)?;
                history.show_file(&revision, &path, first_line, last_line)
            }
            "show_commit" => {
                let ShowCommit { commit, path } = parse_answer(arguments)?;
                history.show_commit(&commit, path.as_deref())
            }
            "list" | "log" => {
                let Place { revision, path } = parse_answer(arguments)?;
                if name == "list" { history.list(&revision, &path) } else { history.log(&revision, &path) }
            }
            "grep" => {
                let Grep { revision, pattern, path } = parse_answer(arguments)?;
                history.grep(&revision, &pattern, path.as_deref())
            }
            "pickaxe" => {
                let Pickaxe { text, after, up_to, path } = parse_answer(arguments)?;
                history.pickaxe(&text, after.as_deref(), &up_to, path.as_deref())
            }
            "ancestry" => {
                let Ancestry { commit } = parse_answer(arguments)?;
                let is_ancestor = history.is_ancestor(&commit, "snapshot");
                is_ancestor.map(|is_ancestor| if is_ancestor { "ANCESTOR" } else { "NOT-ANCESTOR" }.to_owned())
            }
            _ => return Err(format!("There is no tool {name:?}.")),
        };
        result.map_err(|error| error.to_string())
    }

    fn recall(&self, call: &ToolCall, result: &str) {
        self.workspace.iter().for_each(|workspace| workspace.recall(call, result));
    }

    fn is_out_of_time(&self) -> bool {
        self.workspace.as_ref().is_some_and(Workspace::is_out_of_time)
    }

    fn exportable(&self) -> Option<Exportable<'_>> {
        self.checkout.map(|(snapshot, commit, clone)| Exportable { snapshot, commit, history: Some(clone) })
    }

    fn most_steps(&self) -> usize {
        MOST_STEPS
    }
}
