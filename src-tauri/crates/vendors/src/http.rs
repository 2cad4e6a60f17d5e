//! As much of HTTP/1.1 as a model's client needs: one bounded request on each connection, and its response.

use std::io::{BufRead, Read};

use serde_json::json;

const MOST_HEAD_BYTES: u64 = 64 << 10;
const MOST_HEADERS: usize = 128;
/// The most that any of the providers takes.
pub(crate) const MOST_BODY_BYTES: u64 = 32 << 20;

pub(crate) struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
}

/// An answer of the relay's own, to a request that goes no further.
pub(crate) struct Refusal {
    pub status: u16,
    pub reason: String,
}

impl Refusal {
    pub fn new(status: u16, reason: impl Into<String>) -> Refusal {
        Refusal { status, reason: reason.into() }
    }

    /// The clients of all four protocols find the message in this shape.
    pub fn response(&self) -> Vec<u8> {
        let message = format!("PROBE relay: {}", self.reason);
        let body = json!({"type": "error", "error": {"type": "relay_error", "code": self.status, "message": message}});
        response(self.status, &[], &body.to_string())
    }
}

impl Request {
    /// `None` for a connection that ends without a word, as a check of the port does.
    pub fn read(input: &mut impl BufRead) -> Result<Option<Request>, Refusal> {
        let (mut head, mut input) = (Vec::new(), input.take(MOST_HEAD_BYTES));
        while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
            match input.read_until(b'\n', &mut head) {
                Ok(1..) => {}
                _ if head.is_empty() => return Ok(None),
                _ if input.limit() == 0 => return Err(Refusal::new(431, "the request's headers are too long")),
                _ => return Err(broken()),
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(|error| Refusal::new(400, format!("the request is not HTTP ({error})")))?;
        let (Some(method), Some(target), Some(1)) = (parsed.method, parsed.path, parsed.version) else {
            return Err(Refusal::new(400, "the request is not HTTP/1.1"));
        };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers = (parsed.headers.iter())
            .map(|header| (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).trim().to_owned()));
        Ok(Some(Request { method: method.into(), path: path.into(), query: query.into(), headers: headers.collect() }))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn read_body(&self, input: &mut impl BufRead) -> Result<Vec<u8>, Refusal> {
        if self.header("content-encoding").is_some_and(|encoding| !encoding.eq_ignore_ascii_case("identity")) {
            return Err(Refusal::new(415, "a compressed request cannot be checked"));
        }
        let mut body = Vec::new();
        match self.header("transfer-encoding") {
            None => {
                let length = self.header("content-length").map_or(Ok(0), str::parse);
                append(input, length.map_err(|_| Refusal::new(400, "content-length is not a number"))?, &mut body)?;
            }
            Some(encoding) if encoding.eq_ignore_ascii_case("chunked") => loop {
                let Ok(httparse::Status::Complete((_, length))) = httparse::parse_chunk_size(&line(input)) else {
                    return Err(broken());
                };
                if length == 0 {
                    break;
                }
                append(input, length, &mut body)?;
                if line(input) != b"\r\n" {
                    return Err(broken());
                }
            },
            Some(_) => return Err(Refusal::new(400, "the only transfer encoding is chunked")),
        }
        Ok(body)
    }
}

fn line(input: &mut impl BufRead) -> Vec<u8> {
    let mut line = Vec::new();
    input.take(256).read_until(b'\n', &mut line).map_or(Vec::new(), |_| line)
}

fn append(input: &mut impl BufRead, length: u64, body: &mut Vec<u8>) -> Result<(), Refusal> {
    if length.saturating_add(body.len() as u64) > MOST_BODY_BYTES {
        return Err(Refusal::new(413, format!("the request is larger than {} MiB", MOST_BODY_BYTES >> 20)));
    }
    match input.take(length).read_to_end(body) {
        Ok(count) if count as u64 == length => Ok(()),
        _ => Err(broken()),
    }
}

fn broken() -> Refusal {
    Refusal::new(400, "the request breaks off")
}

pub(crate) const CONTINUE: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\n";
pub(crate) const STREAM_HEAD: &[u8] = b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n\
    cache-control: no-cache\r\ntransfer-encoding: chunked\r\n\r\n";

pub(crate) fn response(status: u16, headers: &[(&str, String)], body: &str) -> Vec<u8> {
    let reason = if status < 300 { "OK" } else { "Error" };
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let length = body.len();
    let fixed = "connection: close\r\ncontent-type: application/json";
    format!("HTTP/1.1 {status} {reason}\r\n{fixed}\r\ncontent-length: {length}\r\n{headers}\r\n{body}").into_bytes()
}

/// A piece of a stream. The empty one ends it, so a client can tell a whole stream from a broken one.
pub(crate) fn chunk(text: &str) -> Vec<u8> {
    format!("{:x}\r\n{text}\r\n", text.len()).into_bytes()
}
