//! Sending a request that another program wrote, and reading its answer as that program gets it.

use std::io::Read;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap};
use serde_json::Value;

use super::Client;
use crate::classify::Advice;
use crate::protocols::{self, Received};
use crate::{Attempt, Failure, Model, Protocol, scrub};

/// A request in the provider's protocol.
#[derive(Clone, Debug)]
pub struct Forwarded {
    pub body: String,
    /// They go beside the client's own, so none may be a credential.
    pub headers: Vec<(String, String)>,
    /// The answer is wanted as server-sent events.
    pub is_stream: bool,
}

/// The status and the headers of an answer.
pub struct Head {
    pub status: u16,
    headers: HeaderMap,
}

impl Head {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

impl Client {
    /// Sends the request once, with the key. The body that comes back is neither bounded nor scrubbed.
    pub fn forward(&self, model: &Model, forwarded: Forwarded) -> Result<(Head, impl Read + use<>), Failure> {
        let mut url = self.base.request_url(self.provider.protocol, model);
        if forwarded.is_stream && self.provider.protocol == Protocol::Gemini {
            let path = url.path().replace(":generateContent", ":streamGenerateContent");
            url.set_path(&path);
            url.set_query(Some("alt=sse"));
        }
        let accepted = if forwarded.is_stream { "text/event-stream" } else { "application/json" };
        let mut request = self.post(url)?.header(ACCEPT, accepted).header(CONTENT_TYPE, "application/json");
        for (name, value) in forwarded.headers {
            request = request.header(name, value);
        }
        match self.response(request.body(forwarded.body)) {
            Ok(response) => {
                Ok((Head { status: response.status().as_u16(), headers: response.headers().clone() }, response))
            }
            Err(failure) => Err(Failure { cause: self.scrubbed(&failure.cause, true), ..failure }),
        }
    }

    /// What a whole answer amounts to. A body that is not JSON is given as a string.
    pub fn interpret(&self, head: &Head, body: &Value) -> Attempt {
        let received = Received { status: head.status, advice: Advice::from_headers(&head.headers), body, turn: 0 };
        let mut attempt = protocols::read(self.provider.protocol, &received);
        if let Some(key) = &self.key {
            scrub::attempt(&mut attempt, key);
        }
        attempt
    }

    /// The text without the key. In an error, shorter pieces of the key count as echoes.
    pub fn scrubbed(&self, text: &str, is_error: bool) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| scrub::written(text, key, is_error))
    }
}
