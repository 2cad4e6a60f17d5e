use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use bollard::container::LogOutput;
use bollard::errors::Error as ClientError;
use bollard::exec::StartExecResults;
use bollard::models::ExecConfig;
use futures_util::Stream;
use tokio::io::AsyncWrite;

use crate::engine::PATIENCE;
use crate::error::failed_to;
use crate::isolation::PROXY_VARIABLES;
use crate::waiting::TICK;
use crate::{Command, Engine, Error};

/// A running container. Dropping it kills and removes it, and returns once it is gone.
#[derive(Debug)]
pub struct Container {
    pub(crate) engine: Engine,
    pub(crate) id: String,
    /// The image's working folder, from which relative paths start.
    pub(crate) folder: String,
    /// Shared with the pipes, which may outlive the container.
    pub(crate) is_killed: Arc<AtomicBool>,
    /// How many of the kernel's kills for memory have been put down to a command.
    pub(crate) memory_kills: AtomicU64,
    born: Instant,
    lifetime: Duration,
}

/// Podman watches every input for the keys that detach a terminal, and this cannot be turned off. It holds the first
/// key back, if that arrives alone, until more follows. So the keys are many repeats of a byte that text never has.
pub(crate) const DETACH_BYTE: u8 = 0x1e;
const DETACH_KEYS: [&str; 32] = ["ctrl-^"; 32];

pub(crate) type Frames = Pin<Box<dyn Stream<Item = Result<LogOutput, ClientError>> + Send>>;
pub(crate) type Input = Pin<Box<dyn AsyncWrite + Send>>;

/// A command that has been started.
pub(crate) struct Process {
    pub id: String,
    pub frames: Frames,
    pub input: Input,
}

impl Container {
    pub(crate) fn new(engine: Engine, id: String, folder: String, lifetime: Duration) -> Container {
        let (is_killed, memory_kills) = Default::default();
        Container { engine, id, folder, is_killed, memory_kills, born: Instant::now(), lifetime }
    }

    /// Ends every process in the container, and waits for that. Its files can still be read.
    pub fn kill(&self) {
        self.is_killed.store(true, SeqCst);
        // The engine refuses if the container has already stopped, so its state is what counts.
        let _ = self.engine.runtime.block_on(self.engine.docker.kill_container(&self.id, None));
        let began = Instant::now();
        while self.is_running().unwrap_or(false) && began.elapsed() < PATIENCE {
            sleep(TICK);
        }
    }

    pub(crate) fn is_running(&self) -> Result<bool, Error> {
        Ok(self.engine.state(&self.id)?.is_some_and(|state| state.running == Some(true)))
    }

    pub(crate) fn is_expired(&self) -> bool {
        self.born.elapsed() >= self.lifetime
    }

    /// Starts `command` through `launcher`, a shell script that gets its words as `"$@"`. Going through a shell also
    /// makes a missing program or folder look the same on every engine.
    pub(crate) fn spawn(&self, command: &Command, launcher: &str, has_stdin: bool) -> Result<Process, Error> {
        check(command)?;
        if self.is_killed.load(SeqCst) {
            return Err(Error::Stopped);
        }
        let is_given = |name: &str| command.env.iter().any(|(given, _)| given == name);
        let unwanted: Vec<&str> = PROXY_VARIABLES.split(' ').filter(|name| !is_given(name)).collect();
        let script = format!("cd -- \"$1\" || exit 126; shift; unset OLDPWD {}; {launcher}", unwanted.join(" "));
        let folder = command.folder.as_deref().unwrap_or(".");
        let words = ["/bin/sh", "-c", &script, "sh", folder].map(str::to_owned);
        let config = ExecConfig {
            cmd: Some([&words[..], &command.words].concat()),
            env: Some(command.env.iter().map(|(name, value)| format!("{name}={value}")).collect()),
            detach_keys: Some(DETACH_KEYS.join(",")),
            attach_stdin: Some(has_stdin),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            ..Default::default()
        };
        let started = self.engine.runtime.block_on(async {
            let id = self.engine.docker.create_exec(&self.id, config).await?.id;
            Ok((self.engine.docker.start_exec(&id, None).await?, id))
        });
        let action = "start a command";
        match started {
            Ok((StartExecResults::Attached { output, input }, id)) => Ok(Process { id, frames: output, input }),
            Ok(_) => Err(Error::Engine { action, cause: "it did not attach the command's streams".into() }),
            Err(_) if self.is_expired() || matches!(self.is_running(), Ok(false)) => Err(Error::Stopped),
            Err(error) => Err(failed_to(action)(error)),
        }
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        self.is_killed.store(true, SeqCst);
        // If the engine is out of reach, the lifetime ends the container and the next sweep removes it.
        let _ = self.engine.remove(&self.id);
    }
}

/// Linux refuses to start a program with an argument or a variable this long.
const MOST_ARGUMENT_BYTES: usize = 128 << 10;

fn check(command: &Command) -> Result<(), Error> {
    let variables = command.env.iter().map(|(name, value)| format!("{name}={value}"));
    let texts: Vec<String> = command.words.iter().chain(&command.folder).cloned().chain(variables).collect();
    let problem = if command.words.is_empty() {
        "the command is empty".to_owned()
    } else if let Some((name, _)) = command.env.iter().find(|(name, _)| name.is_empty() || name.contains('=')) {
        format!("\"{name}\" cannot be the name of an environment variable")
    } else if texts.iter().any(|text| text.contains('\0')) {
        "a command cannot hold a NUL character".to_owned()
    } else if texts.iter().any(|text| text.len() >= MOST_ARGUMENT_BYTES) {
        format!("each argument and variable of a command must be shorter than {MOST_ARGUMENT_BYTES} bytes")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(problem))
}
