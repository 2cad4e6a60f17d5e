//! What a finder is asked to do, running it beside the relay, and how that ends.

use std::thread;
use std::time::Duration;

use probe_model::Job;
use probe_sandbox::{Command, Container, Ending, Output};

use crate::Error;
use crate::bridge::Bridge;
use crate::relay::Line;
use crate::watch::{TICK, Watch, tail};

/// For each step around the finder itself, on a machine that is busy with many of them.
pub(crate) const PREPARATION_TIME: Duration = Duration::from_secs(180);
/// How long a reply that outlives its finder may take to bring its counts.
const GRACE: Duration = Duration::from_secs(10);
pub(crate) const MOST_OUTPUT_BYTES: usize = 64 << 20;

/// One run of a finder. A timeout or a stop kills the container, so it serves one errand only.
pub struct Errand<'a> {
    pub container: &'a Container,
    /// Where the tree is in the container.
    pub folder: &'a str,
    pub prompt: &'a str,
    pub timeout: Duration,
    pub job: &'a Job,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finish {
    /// An agent's final message, or a command's standard output.
    Answered(String),
    Failed(String),
    TimedOut,
    /// Cancelled, refused by the meter, or met by a failure that every request would repeat, such as a bad key.
    Stopped(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    pub finish: Finish,
    /// What the relay changed or refused, the exit code, and the end of the standard error.
    pub log: String,
    /// What an agent's `--version` printed.
    pub version: Option<String>,
}

/// The finder ended by itself.
pub(crate) struct Exit {
    pub code: i64,
    pub stdout: String,
    pub stderr: String,
    pub is_cut: bool,
}

impl Exit {
    pub fn describe(&self) -> String {
        match tail(&self.stderr, 600) {
            "" => format!("exit code {}", self.code),
            stderr => format!("exit code {}: {stderr}", self.code),
        }
    }
}

pub(crate) fn command(words: &[&str], folder: &str) -> Command {
    Command {
        words: words.iter().map(|word| (*word).to_owned()).collect(),
        folder: Some(folder.to_owned()),
        env: Vec::new(),
        stdin: Vec::new(),
        timeout: PREPARATION_TIME,
        most_output: MOST_OUTPUT_BYTES,
    }
}

impl Errand<'_> {
    /// Runs a short script in the tree, and returns what it printed.
    pub(crate) fn prepare(
        &self,
        step: &'static str,
        script: &str,
        arguments: &[&str],
        stdin: &str,
    ) -> Result<String, Error> {
        let words = [&["sh", "-c", script, "sh"], arguments].concat();
        let output = self.container.run(&Command { stdin: stdin.into(), ..command(&words, self.folder) }, self.job)?;
        let cause = match exit_of(output) {
            Ok(exit) if exit.code == 0 => return Ok(exit.stdout),
            Ok(exit) => exit.describe(),
            Err(Finish::Failed(cause) | Finish::Stopped(cause)) => cause,
            Err(_) => format!("no end after {} seconds", PREPARATION_TIME.as_secs()),
        };
        Err(Error::Preparation { step, cause })
    }

    /// Runs the finder with the prompt as its input, and serves the relay meanwhile. `judge` reads its exit.
    pub(crate) fn carry_out(
        &self,
        mut finder: Command,
        relay: Option<(Line, Bridge)>,
        watch: &Watch,
        judge: impl FnOnce(&Exit) -> Finish,
    ) -> Result<Finish, Error> {
        (finder.stdin, finder.timeout) = (self.prompt.into(), self.timeout);
        let (output, has_relay_lasted) = thread::scope(|scope| {
            let serving = relay.map(|(line, bridge)| {
                finder.env.extend(line.relay.variables(bridge.port));
                scope.spawn(move || bridge.serve(watch, &|connection| line.relay.answer(connection, line, watch)))
            });
            let running = scope.spawn(|| self.container.run(&finder, &watch.finder));
            while !running.is_finished() {
                if self.job.is_cancelled() {
                    watch.end(cancelled());
                }
                thread::sleep(TICK);
            }
            let output = running.join();
            let has_exited = matches!(output, Ok(Ok(Output { ending: Ending::Exited(_), .. })));
            watch.close(if has_exited { GRACE } else { Duration::ZERO });
            (output, serving.map_or(Ok(true), |serving| serving.join()))
        });
        let output = output.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let has_relay_lasted = has_relay_lasted.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        if let Ok(output) = &output
            && !output.stderr.trim_ascii().is_empty()
        {
            watch.note(format!("Standard error ends:\n{}", tail(&String::from_utf8_lossy(&output.stderr), 3000)));
        }
        if let Some(verdict) = watch.verdict() {
            return Ok(verdict);
        }
        Ok(match exit_of(output?) {
            Ok(exit) => {
                watch.note(format!("Exit code {}.", exit.code));
                // What a finder prints after it has lost its model is not what it would have found.
                if has_relay_lasted {
                    judge(&exit)
                } else {
                    Finish::Failed("the relay's script in the container ended before the finder did".to_owned())
                }
            }
            Err(finish) => finish,
        })
    }

    /// A step that failed because the work was cancelled is no fault of the image's.
    pub(crate) fn finished(&self, finish: Result<Finish, Error>, watch: &Watch) -> Result<Finished, Error> {
        let finish = finish.or_else(|error| if self.job.is_cancelled() { Ok(cancelled()) } else { Err(error) })?;
        Ok(Finished { finish, log: watch.log(), version: None })
    }
}

fn exit_of(output: Output) -> Result<Exit, Finish> {
    let Output { ending, stdout, stderr, is_cut } = output;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    match ending {
        Ending::Exited(code) => Ok(Exit { code, stdout: text(&stdout), stderr: text(&stderr), is_cut }),
        Ending::OutOfMemory => Err(Finish::Failed("the container ran out of memory; raise memory_mb".to_owned())),
        Ending::TimedOut => Err(Finish::TimedOut),
        Ending::Cancelled => Err(cancelled()),
    }
}

fn cancelled() -> Finish {
    Finish::Stopped("cancelled".to_owned())
}
