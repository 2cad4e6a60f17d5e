//! The read-only history tools of the presence check and of the auditor.

use probe_agents::{Tool, parse_answer};
use probe_repo::History;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::ask::Toolbox;

const MOST_STEPS: usize = 30;

pub(super) struct HistoryTools(pub History);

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

impl Toolbox for HistoryTools {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::of::<ShowFile>("show_file", "Numbered lines of a file at a revision."),
            Tool::of::<ShowCommit>("show_commit", "A commit's changed files, and its diff against its first parent."),
            Tool::of::<Place>("list", "What a folder holds at a revision."),
            Tool::of::<Grep>("grep", "The lines that match a pattern at a revision, as path:line:text."),
            Tool::of::<Pickaxe>("pickaxe", "The commits that add or remove a text, newest first, like git log -S."),
            Tool::of::<Place>("log", "The commits up to a revision that change a file or folder, newest first."),
            Tool::of::<Ancestry>("ancestry", "ANCESTOR if the snapshot contains the commit, and NOT-ANCESTOR if not."),
        ]
    }

    fn call(&self, name: &str, arguments: &str) -> Result<String, String> {
        let history = &self.0;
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

    fn most_steps(&self) -> usize {
        MOST_STEPS
    }
}
