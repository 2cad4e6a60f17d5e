use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use bollard::container::LogOutput;
use futures_util::StreamExt;
use probe_model::Job;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use crate::container::{DETACH_BYTE, Frames, Process};
use crate::error::failed_to;
use crate::excerpt::Excerpt;
use crate::waiting::{TICK, interruption, wait};
use crate::{Command, Container, Ending, Error, Output};

/// How often to ask whether a command has ended while its streams stay open.
const POLL: Duration = Duration::from_secs(2);
/// How long to go on reading after a command has ended, if a child that it left behind keeps writing.
const DRAIN: Duration = Duration::from_secs(10);
const KILLED: i64 = 128 + 9;

/// Where the second and the first version of cgroups count kills for memory.
const MEMORY_EVENTS: &str = "cat /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control";

struct Streams {
    stdout: Excerpt,
    stderr: Excerpt,
}

/// Why following a command gave no exit code.
enum Lost {
    Interrupted(Ending),
    Failed(Error),
}

impl Container {
    /// Runs a command to its end. Engines cannot kill one command, so a timeout or a cancel kills the container.
    pub fn run(&self, command: &Command, job: &Job) -> Result<Output, Error> {
        let (exit, streams) = self.execute(command, job)?;
        let ending = match exit {
            Err(Lost::Interrupted(ending)) => {
                self.kill();
                ending
            }
            Ok(code) if code != KILLED && !self.is_killed.load(SeqCst) && !self.is_expired() => Ending::Exited(code),
            Ok(code) => self.explain_death()?.unwrap_or(Ending::Exited(code)),
            Err(Lost::Failed(error)) => {
                // The command may still be running, with nobody to watch its time.
                let ending = self.explain_death();
                self.kill();
                ending?.ok_or(error)?
            }
        };
        let is_cut = streams.stdout.is_cut() || streams.stderr.is_cut();
        Ok(Output { ending, stdout: streams.stdout.into_bytes(), stderr: streams.stderr.into_bytes(), is_cut })
    }

    fn execute(&self, command: &Command, job: &Job) -> Result<(Result<i64, Lost>, Streams), Error> {
        let most = command.most_output;
        let mut streams = Streams { stdout: Excerpt::new(most), stderr: Excerpt::new(most) };
        if job.is_cancelled() {
            return Ok((Err(Lost::Interrupted(Ending::Cancelled)), streams));
        }
        let interrupted = interruption(job, command.timeout);
        // `head` ends the input, as not every transport can close one direction. `cat` takes what the command left
        // unread, which would otherwise reset the connection and lose output.
        let launcher = match command.stdin.len() {
            0 => r#"exec "$@" </dev/null"#.to_owned(),
            length => format!(r#"head -c {length} | {{ (exec "$@"); status=$?; cat >/dev/null; exit $status; }}"#),
        };
        let Process { id, mut frames, mut input } = self.spawn(command, &launcher, !command.stdin.is_empty())?;
        let mut stdin = command.stdin.clone();
        if stdin.last() == Some(&DETACH_BYTE) {
            // This pushes the last byte through, and `head` stops short of it.
            stdin.push(b'\n');
        }
        let feeder = self.engine.runtime.spawn(async move {
            input.write_all(&stdin).await?;
            input.flush().await
        });
        let exit = self.follow(&id, &mut frames, &mut streams, interrupted);
        feeder.abort();
        Ok((exit, streams))
    }

    /// Collects output until the command has ended, which the end of its streams neither proves nor always follows.
    fn follow(
        &self,
        id: &str,
        frames: &mut Frames,
        streams: &mut Streams,
        interrupted: impl Fn() -> Option<Ending> + Copy,
    ) -> Result<i64, Lost> {
        let runtime = self.engine.runtime;
        let fail = |error| Lost::Failed(failed_to("follow a command")(error));
        let exit_code = || {
            let state = wait(runtime, self.engine.docker.inspect_exec(id), interrupted);
            let state = state.map_err(Lost::Interrupted)?.map_err(fail)?;
            Ok(state.exit_code.filter(|_| state.running != Some(true)))
        };
        let mut asked = Instant::now();
        let mut exit = None;
        loop {
            let next = wait(runtime, async { timeout(POLL, frames.next()).await }, interrupted);
            let is_quiet = matches!(next, Ok(Err(_)));
            match next {
                Ok(Ok(Some(Ok(LogOutput::StdOut { message })))) => streams.stdout.push(&message),
                Ok(Ok(Some(Ok(other)))) => streams.stderr.push(&other.into_bytes()),
                Ok(Ok(Some(Err(error)))) => return Err(fail(error)),
                Ok(Ok(None)) => break,
                Ok(Err(_)) => {}
                Err(ending) => return exit.ok_or(Lost::Interrupted(ending)),
            }
            match exit {
                Some(code) if is_quiet || asked.elapsed() >= DRAIN => return Ok(code),
                None if asked.elapsed() >= POLL => (exit, asked) = (exit_code()?, Instant::now()),
                _ => {}
            }
        }
        let mut pause = TICK / 5;
        loop {
            if let Some(code) = exit {
                return Ok(code);
            }
            exit = exit_code()?;
            if exit.is_none() {
                std::thread::sleep(pause);
                pause = (pause * 2).min(TICK * 10);
            }
        }
    }

    /// What killed a command, unless it was another process in the container.
    fn explain_death(&self) -> Result<Option<Ending>, Error> {
        if self.is_killed.load(SeqCst) {
            return Ok(Some(Ending::Cancelled));
        }
        if self.is_expired() {
            self.kill();
            return Ok(Some(Ending::TimedOut));
        }
        // The engine's own flag stays set for good, and Podman sets it only when the first process dies.
        if let Some(kills) = self.count_memory_kills() {
            return Ok((self.memory_kills.fetch_max(kills, SeqCst) < kills).then_some(Ending::OutOfMemory));
        }
        match self.engine.state(&self.id)? {
            Some(state) if state.oom_killed == Some(true) => Ok(Some(Ending::OutOfMemory)),
            Some(state) if state.running == Some(true) => Ok(None),
            _ => Err(Error::Stopped),
        }
    }

    fn count_memory_kills(&self) -> Option<u64> {
        let (_, streams) = self.execute(&Command::shell(MEMORY_EVENTS, DRAIN), &Job::default()).ok()?;
        let events = String::from_utf8(streams.stdout.into_bytes()).ok()?;
        events.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
    }
}
