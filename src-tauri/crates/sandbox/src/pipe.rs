use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use bollard::container::LogOutput;
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::runtime::Runtime;

use crate::container::{Frames, Input, Process};
use crate::waiting::wait;
use crate::{Command, Container, Error};

/// A command's standard input and output, each usable from a thread of its own.
pub type Pipe = (Box<dyn Write + Send>, Box<dyn Read + Send>);

impl Container {
    /// Starts a long-running command, and gives its standard input and output. Dropping the first closes it, and
    /// the second ends with the command or the container. Standard error is discarded, and the command's `stdin`,
    /// `timeout` and `most_output` do not apply. On Podman, a byte 0x1e that arrives alone waits for the next write.
    pub fn pipe(&self, command: &Command) -> Result<Pipe, Error> {
        let Process { frames, input, .. } = self.spawn(command, r#"exec "$@" 2>/dev/null"#, true)?;
        let link = Link { runtime: self.engine.runtime, is_killed: self.is_killed.clone() };
        Ok((Box::new(Writer { link: link.clone(), input }), Box::new(Reader { link, frames, unread: Bytes::new() })))
    }
}

#[derive(Clone)]
struct Link {
    runtime: &'static Runtime,
    is_killed: Arc<AtomicBool>,
}

impl Link {
    /// Gives up once the container is killed, so that no thread hangs on an engine that has gone silent.
    fn wait<T>(&self, future: impl Future<Output = T>) -> io::Result<T> {
        wait(self.runtime, future, || self.is_killed.load(SeqCst).then(|| ErrorKind::BrokenPipe.into()))
    }
}

struct Writer {
    link: Link,
    input: Input,
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.link.wait(self.input.write(bytes))?
    }

    fn flush(&mut self) -> io::Result<()> {
        self.link.wait(self.input.flush())?
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.link.wait(self.input.shutdown());
    }
}

struct Reader {
    link: Link,
    frames: Frames,
    unread: Bytes,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && !buffer.is_empty() {
            match self.link.wait(self.frames.next()) {
                Ok(Some(Ok(LogOutput::StdOut { message }))) => self.unread = message,
                Ok(Some(Ok(_))) => {}
                Ok(Some(Err(error))) if !self.link.is_killed.load(SeqCst) => return Err(io::Error::other(error)),
                _ => return Ok(0),
            }
        }
        let piece = self.unread.split_to(buffer.len().min(self.unread.len()));
        buffer[..piece.len()].copy_from_slice(&piece);
        Ok(piece.len())
    }
}
