//! Carries connections from the container's loopback to the host, over the standard streams of one exec.

mod frames;

use std::collections::HashMap;
use std::io::{self, BufReader, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, ScopedJoinHandle};

use self::frames::{Frame, Outbox};
use crate::errand::{PREPARATION_TIME, command};
use crate::http::{MOST_BODY_BYTES, Refusal};
use crate::watch::{TICK, Watch};
use crate::{Errand, Error, Finish};

const MOST_CONNECTIONS: usize = 64;

/// Node comes last, because a finder that cleans up after a test suite is most likely to kill that.
const INTERPRETERS: [(&str, &[&str], &str); 3] = [
    ("perl", &["-e"], include_str!("bridge.pl")),
    // Isolation keeps a repository's own `socket.py` from being imported.
    ("python3", &["-I", "-S", "-c"], include_str!("bridge.py")),
    ("node", &["-e"], include_str!("bridge.js")),
];

pub(crate) struct Bridge {
    pub port: u16,
    frames: Receiver<Frame>,
    outbox: Outbox,
}

impl Bridge {
    /// Starts the script with the first interpreter that can run it.
    pub fn open(errand: &Errand) -> Result<Bridge, Error> {
        let names = INTERPRETERS.map(|(name, ..)| name);
        let script = r#"for name; do if command -v "$name" >/dev/null; then echo "$name"; fi; done"#;
        let present = errand.prepare("looking for an interpreter", script, &names, "")?;
        let mut cause = "it has none".to_owned();
        for (name, flags, script) in INTERPRETERS {
            if !present.lines().any(|line| line == name) {
                continue;
            }
            let (input, output) = errand.container.pipe(&command(&[&[name], flags, &[script]].concat(), "/"))?;
            let (frames, outbox) = (frames::receive(output), Outbox::new(input));
            if let Ok(Frame::Ready(port)) = frames.recv_timeout(PREPARATION_TIME) {
                return Ok(Bridge { port, frames, outbox });
            }
            cause = format!("its {name} cannot listen on loopback");
        }
        Err(Error::NoBridge(cause))
    }

    /// Answers each connection on a thread of its own, until the watch takes no more requests and those threads end.
    /// Returns whether the script lasted so long.
    pub fn serve(self, watch: &Watch, answer: &(dyn Fn(&mut Connection) + Sync)) -> bool {
        let Bridge { frames, outbox, .. } = self;
        let outbox = &outbox;
        thread::scope(|scope| {
            let mut open: HashMap<u32, Inlet> = HashMap::new();
            while watch.takes_requests() {
                if outbox.is_clogged() {
                    watch.end(Finish::Failed("the relay's script in the container stopped reading".to_owned()));
                }
                match frames.recv_timeout(TICK) {
                    Ok(Frame::Open(id)) => {
                        open.retain(|_, inlet| !inlet.thread.is_finished());
                        if open.contains_key(&id) {
                            return false;
                        }
                        if open.len() >= MOST_CONNECTIONS {
                            let reason = format!("more than {MOST_CONNECTIONS} connections are open");
                            watch.note(format!("The relay refused a request: {reason}."));
                            outbox.data(id, &Refusal::new(429, reason).response());
                            outbox.end(id);
                            continue;
                        }
                        let (sender, pieces) = mpsc::channel();
                        let thread = scope.spawn(move || {
                            let input = BufReader::new(Input { pieces, piece: Cursor::default() });
                            answer(&mut Connection { input, id, outbox });
                            outbox.end(id);
                        });
                        open.insert(id, Inlet { sender: Some(sender), received: 0, thread });
                    }
                    Ok(Frame::Data(id, bytes)) => open.get_mut(&id).map_or((), |inlet| inlet.pass(bytes)),
                    Ok(Frame::End(id)) => open.get_mut(&id).map_or((), |inlet| inlet.sender = None),
                    Err(RecvTimeoutError::Timeout) => {}
                    Ok(Frame::Ready(_)) | Err(RecvTimeoutError::Disconnected) => return false,
                }
            }
            true
        })
    }
}

struct Inlet<'scope> {
    sender: Option<Sender<Vec<u8>>>,
    received: u64,
    thread: ScopedJoinHandle<'scope, ()>,
}

impl Inlet<'_> {
    /// What goes beyond any one request is dropped, so that it cannot pile up while the model thinks.
    fn pass(&mut self, bytes: Vec<u8>) {
        const OVERHEAD: u64 = 64;
        self.received += bytes.len() as u64 + OVERHEAD;
        self.sender.take_if(|sender| self.received > 2 * MOST_BODY_BYTES || sender.send(bytes).is_err());
    }
}

pub(crate) struct Connection<'a> {
    pub input: BufReader<Input>,
    id: u32,
    outbox: &'a Outbox,
}

impl Connection<'_> {
    /// Never fails: a reply is read to its end and counted, even if its client has left.
    pub fn send(&self, bytes: &[u8]) {
        self.outbox.data(self.id, bytes);
    }
}

pub(crate) struct Input {
    pieces: Receiver<Vec<u8>>,
    piece: Cursor<Vec<u8>>,
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.position() == self.piece.get_ref().len() as u64 {
            let Ok(piece) = self.pieces.recv() else { return Ok(0) };
            self.piece = Cursor::new(piece);
        }
        self.piece.read(buffer)
    }
}
