//! Connections that fail. These use bare sockets where a well-behaved HTTP server cannot misbehave enough.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use probe_agents::{Client, Failure, FailureKind, Protocol, Provider};

use crate::support::*;

fn ask(protocol: Protocol, url: &str) -> Failure {
    client(&Provider::new("bare", protocol, url)).send(&model(), &question()).result.unwrap_err()
}

fn cut_after(protocol: Protocol, scheme: &str, bytes: &'static str) -> Failure {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("{scheme}://{}/v1", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut [0; 16]).unwrap();
        stream.write_all(bytes.as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        // Closing with unread input would reset the connection, and might discard what was written.
        stream.read_to_end(&mut Vec::new()).ok();
    });
    ask(protocol, &url)
}

#[test]
fn a_cut_connection_may_have_been_billed() {
    for protocol in PROTOCOLS {
        for bytes in ["", "HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{\"id\":"] {
            let failure = cut_after(protocol, "http", bytes);
            assert_eq!((failure.kind, failure.may_be_billed), (FailureKind::Transient, true));
            assert_contains(&failure.cause, "broke");
        }
        let denied = cut_after(protocol, "http", "HTTP/1.1 401 No\r\nContent-Length: 500\r\n\r\n{");
        assert_eq!((denied.kind, denied.may_be_billed), (FailureKind::Fatal, false));
    }
}

#[test]
fn https_to_a_plain_server_stops_the_stage() {
    let failure = cut_after(Protocol::OpenaiChat, "https", "HTTP/1.1 400 Bad Request\r\n\r\n");
    assert_eq!((failure.kind, failure.may_be_billed), (FailureKind::Fatal, false), "{failure}");
}

#[test]
fn a_refused_connection_was_not_billed() {
    // The near end of a connection holds a port on which nothing can be listening.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let origin = format!("http://{}", held.local_addr().unwrap());
    let failure = ask(Protocol::OpenaiChat, &format!("{origin}/v1"));
    assert_eq!((failure.kind, failure.may_be_billed), (FailureKind::Transient, false));
    assert_contains(&failure.cause, &format!("cannot connect to {origin}"));
}

#[test]
fn a_server_that_falls_silent_is_given_up() {
    for bytes in ["", "HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{"] {
        let server = Server::start(Script::Stall(bytes));
        let provider = Provider { timeout_seconds: 1, ..server.provider(Protocol::Anthropic) };
        let failure = client(&provider).send(&model(), &question()).result.unwrap_err();
        assert_eq!((failure.kind, failure.may_be_billed), (FailureKind::Transient, true), "{failure}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start(plain(200, ""));
    for protocol in PROTOCOLS {
        for code in [301, 302, 307, 308] {
            let location = format!("{}/moved?token=private", elsewhere.url());
            let failure = failure(protocol, plain(code, "").header("Location", &location));
            assert_eq!(failure.kind, FailureKind::Fatal);
            assert_contains(&failure.cause, &format!("{}/moved,", elsewhere.url()));
        }
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn an_endless_answer_is_cut_off() {
    let failure = failure(Protocol::OpenaiChat, plain(200, &" ".repeat(33 << 20)));
    assert_eq!((failure.kind, failure.may_be_billed), (FailureKind::Request, true));
    assert_contains(&failure.cause, "32 MiB");
}

#[test]
fn a_broken_character_does_not_lose_the_reply() {
    let mut body = saying(Protocol::OpenaiChat, "caf~").to_string().into_bytes();
    body.iter_mut().filter(|byte| **byte == b'~').for_each(|byte| *byte = 0xC3);
    let attempt = attempt(Protocol::OpenaiChat, Script::Answer { status: 200, headers: Vec::new(), body });
    assert_eq!(attempt.result.unwrap().text, "caf\u{fffd}");
}

#[test]
fn threads_share_a_client_that_sends_no_key_unless_one_is_named() {
    let server = Server::start(ok(saying(Protocol::OpenaiChat, "yes")));
    let provider = Provider::new("local", Protocol::OpenaiChat, &format!("{}/v1/", server.url()));
    let client = Client::new(&provider).unwrap();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(client.send(&model(), &question()).result.unwrap().text, "yes"));
        }
    });
    let requests = server.requests();
    assert_eq!(requests.len(), 3);
    assert!(requests.iter().all(|seen| seen.path == "/v1/chat/completions" && seen.header("authorization").is_none()));
}
