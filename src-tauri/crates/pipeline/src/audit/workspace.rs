//! The built-in agent's tools: list, read and grep over the snapshot, and a shell where there is a container.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use probe_agents::{Tool, ToolCall, parse_answer};
use probe_sandbox::{Container, Ending};
use schemars::JsonSchema;
use serde::Deserialize;

use super::subject::{FOLDER, Subject, in_tree};
use crate::ask::{Asker, Exportable, Toolbox};

const MOST_STEPS: usize = 100;
const LONGEST_COMMAND: Duration = Duration::from_secs(300);
/// Where the image has `timeout`, a command that hangs ends without its container.
const GUARDED: &str =
    r#"exec 2>&1; if command -v timeout >/dev/null; then exec timeout -s KILL "$2" sh -c "$1"; fi; exec sh -c "$1""#;

#[derive(Deserialize, JsonSchema)]
struct List {
    /// `.` is the whole repository.
    folder: String,
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    path: String,
    first_line: Option<u32>,
    last_line: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
struct Grep {
    /// A regular expression.
    pattern: String,
    /// Only this file or folder.
    path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Shell {
    command: String,
}

/// One agent's. Its container starts with the first command, and is gone when this is dropped.
pub(crate) struct Workspace<'a> {
    subject: &'a Subject,
    asker: &'a Asker<'a>,
    deadline: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    container: Option<Container>,
    /// Commands from before a resume. They are run again, so that the agent finds the files that it made.
    to_repeat: Vec<String>,
    /// All that the commands have printed.
    printed: String,
}

impl<'a> Workspace<'a> {
    pub fn new(subject: &'a Subject, asker: &'a Asker<'a>, time_limit: Duration) -> Self {
        Self { subject, asker, deadline: Instant::now() + time_limit, state: Mutex::default() }
    }

    /// Empty only if no command has been run.
    pub fn printed(&self) -> String {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).printed.clone()
    }

    /// What the command printed, and how it ended.
    pub fn shell(&self, command: &str) -> anyhow::Result<String> {
        let (mut state, job) = (self.state.lock().unwrap_or_else(PoisonError::into_inner), self.asker.job);
        let mut said = String::new();
        for command in std::mem::take(&mut state.to_repeat).iter().map(String::as_str).chain([command]) {
            let left = self.deadline.saturating_duration_since(Instant::now());
            let container = state.container.take().map_or_else(|| self.subject.container(left, job), Ok)?;
            let mut guarded = in_tree(GUARDED, left.min(LONGEST_COMMAND + Duration::from_secs(30)));
            guarded.words.extend(["sh", command, &LONGEST_COMMAND.as_secs().to_string()].map(str::to_owned));
            let output = container.run(&guarded, job)?;
            let ending = match output.ending {
                Ending::Exited(code) => format!("exit code {code}"),
                Ending::OutOfMemory => "out of memory; the next command starts from a fresh copy".to_owned(),
                Ending::TimedOut | Ending::Cancelled => {
                    "out of time; the next command starts from a fresh copy".to_owned()
                }
            };
            state.container = matches!(output.ending, Ending::Exited(_)).then_some(container);
            said = format!("{}\n[{ending}]", String::from_utf8_lossy(&output.stdout).trim_end());
        }
        state.printed += &said;
        Ok(said)
    }
}

/// An agent with a shell sees the tree under its full path.
fn relative(path: &str) -> &str {
    match path.strip_prefix(FOLDER) {
        Some("" | "/") => ".",
        Some(rest) => rest.strip_prefix('/').unwrap_or(path),
        None => path,
    }
}

impl Toolbox for Workspace<'_> {
    fn tools(&self) -> Vec<Tool> {
        let shell = "Runs a command with sh in the repository's folder, for up to five minutes. There is no network.";
        let mut tools = vec![
            Tool::of::<List>("list", "What a folder of the repository holds."),
            Tool::of::<Read>("read", "Numbered lines of a file of the repository."),
            Tool::of::<Grep>("grep", "The lines of the repository that match a pattern, as path:line:text."),
        ];
        tools.extend(self.subject.sandbox.is_some().then(|| Tool::of::<Shell>("shell", shell)));
        tools
    }

    fn call(&self, name: &str, arguments: &str) -> Result<String, String> {
        let history = &self.subject.history;
        let result = match name {
            "list" => history.list("snapshot", relative(&parse_answer::<List>(arguments)?.folder)),
            "read" => {
                let Read { path, first_line, last_line } = parse_answer(arguments)?;
                history.show_file("snapshot", relative(&path), first_line, last_line)
            }
            "grep" => {
                let Grep { pattern, path } = parse_answer(arguments)?;
                history.grep("snapshot", &pattern, path.as_deref().map(relative))
            }
            "shell" if self.subject.sandbox.is_some() && !self.asker.is_dry_run() => {
                let Shell { command } = parse_answer(arguments)?;
                if command.len() > 100_000 || command.contains('\0') {
                    return Err("A command may have 100,000 bytes, and no NUL among them.".to_owned());
                }
                // A broken engine is not the agent's to work around: its pass would count as if it had had a shell.
                return self.shell(&command).map_err(|error| {
                    self.asker.stop(format!("the container failed: {error:#}"));
                    error.to_string()
                });
            }
            _ => return Err(format!("There is no tool {name:?}.")),
        };
        result.map_err(|error| error.to_string())
    }

    fn recall(&self, call: &ToolCall, result: &str) {
        if let (Ok(Shell { command }), "shell") = (parse_answer(&call.arguments), call.name.as_str()) {
            let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            state.printed += result;
            state.to_repeat.push(command);
        }
    }

    fn exportable(&self) -> Option<Exportable<'_>> {
        Some(Exportable { snapshot: &self.subject.snapshot, commit: &self.subject.commit, history: None })
    }

    fn most_steps(&self) -> usize {
        MOST_STEPS
    }

    fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }
}
