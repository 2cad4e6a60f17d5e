use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Command {
    /// The program and its arguments. No shell interprets them.
    pub words: Vec<String>,
    /// The image's working folder unless given.
    pub folder: Option<String>,
    /// Added to the image's variables. Nothing comes from the host.
    pub env: Vec<(String, String)>,
    pub stdin: Vec<u8>,
    pub timeout: Duration,
    /// The most bytes kept of each stream. A longer one keeps its head and its tail, with a note between them.
    pub most_output: usize,
}

impl Command {
    pub fn shell(script: &str, timeout: Duration) -> Command {
        let words = ["/bin/sh", "-c", script].map(str::to_owned).into();
        Command { words, folder: None, env: Vec::new(), stdin: Vec::new(), timeout, most_output: 1 << 20 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Whether either stream was longer than `most_output`.
    pub is_cut: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// As in a shell, 127 means that the program was not found, and 128 + N that signal N ended it.
    Exited(i64),
    /// The command's timeout or the container's lifetime ran out. The container is dead.
    TimedOut,
    /// The job was cancelled or the container was killed. The container is dead.
    Cancelled,
    /// The kernel killed the command. The container usually lives on.
    OutOfMemory,
}
