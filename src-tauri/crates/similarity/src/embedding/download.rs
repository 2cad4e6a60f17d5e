//! Fetching one file, with progress, in a way that a cancellation need not wait for.

use std::io::Read;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use probe_model::Job;

use crate::Error;

/// The limit on each read, and not on the whole download.
const SILENCE: Duration = Duration::from_secs(120);
const CHECK_FOR_CANCELLATION: Duration = Duration::from_millis(50);

/// Progress is counted in these, so that it reads as kilobytes.
pub(super) const STEP: usize = 1000;

/// Stops once the file is longer than `size`. The caller checks its content.
pub(super) fn download(url: &str, size: usize, job: &Job) -> Result<Vec<u8>, Error> {
    let (sender, chunks) = mpsc::channel();
    let address = url.to_owned();
    // The thread ends by itself once nobody listens.
    thread::spawn(move || stream(&address, &sender).or_else(|error| sender.send(Err(causes(&*error)))));

    let mut bytes = Vec::with_capacity(size);
    while bytes.len() <= size {
        let steps_before = bytes.len() / STEP;
        match chunks.recv_timeout(CHECK_FOR_CANCELLATION) {
            Ok(chunk) => bytes.extend(chunk.map_err(|cause| Error::Download { url: url.to_owned(), cause })?),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if !job.advance(bytes.len() / STEP - steps_before) {
            return Err(Error::Cancelled);
        }
    }
    Ok(bytes)
}

fn stream(url: &str, chunks: &Sender<Result<Vec<u8>, String>>) -> Result<(), Box<dyn std::error::Error>> {
    let agent = concat!("probe-workbench/", env!("CARGO_PKG_VERSION"));
    let client = reqwest::blocking::Client::builder().user_agent(agent).timeout(SILENCE).build()?;
    let mut response = client.get(url).send().map_err(reqwest::Error::without_url)?;
    if !response.status().is_success() {
        return Err(format!("the server answered {}", response.status()).into());
    }
    let mut buffer = vec![0; 1 << 16];
    loop {
        match response.read(&mut buffer)? {
            0 => return Ok(()),
            length => chunks.send(Ok(buffer[..length].to_vec()))?,
        }
    }
}

/// The outermost error says only that a request failed. A bad certificate or name is further in.
fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.dedup();
    causes.join(": ")
}
