//! The frames between the host and the script in the container, and the two threads that move them.
//!
//! A frame is a byte for its kind, a connection's number and a length as big-endian 32-bit integers, and that many
//! bytes. The threads own the pipe and nobody waits for them, so a container that stalls cannot hold up the host.

use std::io::{BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

const READY: u8 = 0;
const OPEN: u8 = 1;
const DATA: u8 = 2;
const END: u8 = 3;
const MOST_FRAME_BYTES: usize = 1 << 20;
const MOST_BACKLOG_BYTES: usize = 128 << 20;

pub(super) enum Frame {
    /// The script listens on this port.
    Ready(u16),
    Open(u32),
    Data(u32, Vec<u8>),
    /// The sender has no more to say on this connection, though it may still listen.
    End(u32),
}

/// The channel closes with the pipe, or at the first thing that is not a frame.
pub(super) fn receive(pipe: impl Read + Send + 'static) -> Receiver<Frame> {
    let (sender, receiver) = mpsc::sync_channel(16);
    thread::spawn(move || {
        let mut pipe = BufReader::new(pipe);
        while read(&mut pipe).is_some_and(|frame| sender.send(frame).is_ok()) {}
    });
    receiver
}

fn read(pipe: &mut impl Read) -> Option<Frame> {
    let ([kind], id) = (array(pipe)?, u32::from_be_bytes(array(pipe)?));
    let length = usize::try_from(u32::from_be_bytes(array(pipe)?)).ok().filter(|length| *length <= MOST_FRAME_BYTES)?;
    let mut payload = vec![0; length];
    pipe.read_exact(&mut payload).ok()?;
    match kind {
        READY => id.try_into().ok().map(Frame::Ready),
        OPEN => Some(Frame::Open(id)),
        DATA => Some(Frame::Data(id, payload)),
        END => Some(Frame::End(id)),
        _ => None,
    }
}

fn array<const N: usize>(pipe: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    pipe.read_exact(&mut bytes).ok().map(|()| bytes)
}

/// Sends frames without waiting. Dropping it closes the script's input, which ends the script.
pub(super) struct Outbox {
    frames: Sender<Vec<u8>>,
    backlog: Arc<AtomicUsize>,
}

impl Outbox {
    pub fn new(mut pipe: impl Write + Send + 'static) -> Outbox {
        let (frames, queue) = mpsc::channel::<Vec<u8>>();
        let backlog = Arc::new(AtomicUsize::new(0));
        let outbox = Outbox { frames, backlog: backlog.clone() };
        thread::spawn(move || -> std::io::Result<()> {
            for frame in queue {
                pipe.write_all(&frame)?;
                pipe.flush()?;
                backlog.fetch_sub(frame.len(), Relaxed);
            }
            Ok(())
        });
        outbox
    }

    pub fn data(&self, id: u32, bytes: &[u8]) {
        bytes.chunks(MOST_FRAME_BYTES).for_each(|payload| self.send(DATA, id, payload));
    }

    pub fn end(&self, id: u32) {
        self.send(END, id, &[]);
    }

    /// The script has stopped reading.
    pub fn is_clogged(&self) -> bool {
        self.backlog.load(Relaxed) > MOST_BACKLOG_BYTES
    }

    fn send(&self, kind: u8, id: u32, payload: &[u8]) {
        let frame = [&[kind][..], &id.to_be_bytes(), &(payload.len() as u32).to_be_bytes(), payload].concat();
        self.backlog.fetch_add(frame.len(), Relaxed);
        // A pipe that has broken shows on its reading side.
        self.frames.send(frame).ok();
    }
}
