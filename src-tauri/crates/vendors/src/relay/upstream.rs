//! Sends a request to the provider, and passes its answer back without the key.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use probe_agents::{Attempt, Failure, FailureKind, Forwarded, Head};
use serde_json::Value;

use super::assembly::{self, Assembly};
use super::{Relay, items};
use crate::bridge::Connection;
use crate::http::{self, Refusal};
use crate::watch::{TICK, Watch};

/// A stream spends some hundred bytes on each token.
const MOST_ANSWER_BYTES: u64 = 128 << 20;
const PASSED_HEADERS: [&str; 3] = ["retry-after", "retry-after-ms", "x-should-retry"];

/// Returns the attempt, and the last bytes of the response, which are still to be sent.
pub(super) fn pass(
    relay: &Relay,
    forwarded: Forwarded,
    hides_usage: bool,
    connection: &Connection,
    watch: &Watch,
) -> (Attempt, Vec<u8>) {
    let answer = Answer::start(relay, forwarded, watch);
    let passed = answer.wait(&answer.head).and_then(|head| {
        let head = head.ok_or_else(|| lost("the request was dropped"))?;
        let is_stream = head.header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream"));
        if is_stream && head.is_success() {
            Ok(answer.pass_events(&head, hides_usage, connection))
        } else {
            answer.whole(&head)
        }
    });
    passed.unwrap_or_else(|failure| {
        let response = Refusal::new(502, &failure.cause).response();
        (failure.into(), response)
    })
}

/// It is read on a thread that nobody waits for, so that a silent provider cannot delay a timeout or a cancellation.
struct Answer<'a> {
    relay: &'a Relay,
    watch: &'a Watch,
    head: Receiver<Result<Head, Failure>>,
    lines: Receiver<Result<String, Failure>>,
}

impl<'a> Answer<'a> {
    fn start(relay: &'a Relay, forwarded: Forwarded, watch: &'a Watch) -> Answer<'a> {
        let (client, model) = (relay.client.clone(), relay.model.clone());
        let ((head_sender, head), (line_sender, lines)) = (mpsc::channel(), mpsc::sync_channel(256));
        thread::spawn(move || {
            let (head, body) = match client.forward(&model, forwarded) {
                Ok(answer) => answer,
                Err(failure) => return head_sender.send(Err(failure)).ok(),
            };
            head_sender.send(Ok(head)).ok()?;
            let mut body = BufReader::new(body).take(MOST_ANSWER_BYTES);
            loop {
                let mut line = Vec::new();
                let failure = match body.read_until(b'\n', &mut line) {
                    Err(error) => lost(format!("the answer broke off: {error}")),
                    Ok(_) if body.limit() == 0 => {
                        lost(format!("the answer is larger than {} MiB", MOST_ANSWER_BYTES >> 20))
                    }
                    Ok(0) => return None,
                    Ok(_) => {
                        line_sender.send(Ok(String::from_utf8_lossy(&line).into_owned())).ok()?;
                        continue;
                    }
                };
                return line_sender.send(Err(failure)).ok();
            }
        });
        Answer { relay, watch, head, lines }
    }

    /// `None` at the answer's end.
    fn wait<T>(&self, receiver: &Receiver<Result<T, Failure>>) -> Result<Option<T>, Failure> {
        while self.watch.awaits_replies() {
            match receiver.recv_timeout(TICK) {
                Ok(received) => return received.map(Some),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(lost("the finder ended before the answer did"))
    }

    fn whole(&self, head: &Head) -> Result<(Attempt, Vec<u8>), Failure> {
        let client = &self.relay.client;
        let mut written = String::new();
        loop {
            match self.wait(&self.lines) {
                Ok(Some(line)) => written.push_str(&line),
                Err(failure) if head.is_success() => return Err(failure),
                // An error's status says enough, whatever became of its body.
                Ok(None) | Err(_) => break,
            }
        }
        let body = serde_json::from_str(&written).unwrap_or_else(|_| Value::from(written.as_str()));
        let attempt = client.interpret(head, &body);
        let passed = |name: &&'static str| Some((*name, client.scrubbed(head.header(name)?, true)));
        let headers: Vec<_> = PASSED_HEADERS.iter().filter_map(passed).collect();
        let response = http::response(head.status, &headers, &client.scrubbed(&written, attempt.result.is_err()));
        Ok((attempt, response))
    }

    fn pass_events(&self, head: &Head, hides_usage: bool, connection: &Connection) -> (Attempt, Vec<u8>) {
        let client = &self.relay.client;
        let mut assembly = Assembly::new(self.relay.provider.protocol);
        let mut held = Vec::new();
        connection.send(http::STREAM_HEAD);
        let failure = loop {
            let Event { name, data } = match self.event() {
                Ok(Some(event)) => event,
                Ok(None) => break lost("the stream ended before the reply did"),
                Err(failure) => break failure,
            };
            let value: Value = serde_json::from_str(&data).unwrap_or_default();
            if value.is_object() {
                assembly.add(&value);
            }
            if hides_usage && value["usage"].is_object() && items(&value["choices"]).is_empty() {
                continue;
            }
            let is_error = assembly::is_error(&value) || value["type"] == "response.failed";
            let event = Event { name: client.scrubbed(&name, true), data: client.scrubbed(&data, is_error) };
            if assembly.has_ended() {
                held.extend(http::chunk(&event.written()));
            } else {
                connection.send(&http::chunk(&event.written()));
            }
            // These are last, and a server may leave the connection open after them.
            let is_last = data == "[DONE]" || value["type"] == "message_stop" || value["response"].is_object();
            if is_last && assembly.has_ended() {
                break lost("the stream ended before the reply did");
            }
        };
        let has_begun = assembly.has_begun();
        let Some(body) = assembly.body() else { return (failure.into(), held) };
        let mut attempt = client.interpret(head, &body);
        if let Err(failure) = &mut attempt.result {
            failure.may_be_billed |= has_begun && attempt.usage.is_none();
        }
        held.extend(http::chunk(""));
        (attempt, held)
    }

    fn event(&self) -> Result<Option<Event>, Failure> {
        let mut event = Event::default();
        while let Some(line) = self.wait(&self.lines)? {
            let line = line.trim_end_matches(['\r', '\n']);
            let (name, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.strip_prefix(' ').unwrap_or(value);
            match name {
                _ if line.is_empty() => return Ok(Some(event)),
                "event" => event.name = value.to_owned(),
                "data" if event.data.is_empty() => event.data = value.to_owned(),
                "data" => event.data.extend(["\n", value]),
                "" | "id" | "retry" => {}
                // Gemini writes an error into a stream as bare JSON.
                _ => event.data.push_str(line),
            }
        }
        Ok(Some(event).filter(|event| !event.data.is_empty()))
    }
}

#[derive(Default)]
struct Event {
    name: String,
    data: String,
}

impl Event {
    /// One without data becomes a comment, which still tells the client that the provider is alive.
    fn written(&self) -> String {
        let data = self.data.replace('\n', "\ndata: ");
        match self.name.as_str() {
            _ if data.is_empty() => ":\n\n".to_owned(),
            "" => format!("data: {data}\n\n"),
            name => format!("event: {name}\ndata: {data}\n\n"),
        }
    }
}

fn lost(cause: impl Into<String>) -> Failure {
    Failure { may_be_billed: true, ..Failure::new(FailureKind::Transient, cause) }
}
