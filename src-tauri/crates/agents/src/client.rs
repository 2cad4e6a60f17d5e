//! One blocking HTTP exchange with a provider.

mod forward;

use std::io::Read;
use std::time::Duration;

use reqwest::blocking::{self, RequestBuilder, Response};
use reqwest::header::{ACCEPT, HeaderValue, LOCATION};
use reqwest::redirect::Policy;
use serde_json::Value;
use url::Url;

use crate::classify::{self, Advice};
use crate::endpoint::BaseUrl;
use crate::protocols::{self, Received};
use crate::{Attempt, Conversation, Error, Failure, FailureKind, Model, Protocol, Provider, Secret, read_key, scrub};

pub use forward::{Forwarded, Head};

/// Many times the longest reply that any model can write.
const MOST_RESPONSE_BYTES: u64 = 32 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A connection is silent while the model thinks, and routers forget silent connections.
const KEEPALIVE: Duration = Duration::from_secs(30);

/// Talks to one provider, from any number of threads.
#[derive(Debug)]
pub struct Client {
    provider: Provider,
    base: BaseUrl,
    key: Option<Secret>,
    http: blocking::Client,
}

impl Client {
    /// Reads the key from where the provider says that it is. Nothing is sent yet.
    pub fn new(provider: &Provider) -> Result<Client, Error> {
        provider.check().map_err(Error::Settings)?;
        Client::with_key(provider, read_key(provider.key_env.as_deref(), provider.key_entry.as_deref())?)
    }

    /// Uses this key, or none, whatever places the provider names.
    pub fn with_key(provider: &Provider, key: Option<Secret>) -> Result<Client, Error> {
        let base = provider.checked_url(key.is_some()).map_err(Error::Settings)?;
        let mut builder = blocking::Client::builder()
            .user_agent(concat!("probe-workbench/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::none())
            .retry(reqwest::retry::never())
            // Connecting gives up first, so that a host out of reach is never taken for a billed request.
            .connect_timeout(CONNECT_TIMEOUT.min(timeout(provider) * 3 / 4))
            .tcp_keepalive(KEEPALIVE)
            .tls_built_in_root_certs(!base.is_plain() || !base.avoids_proxy(key.is_some()));
        if base.avoids_proxy(key.is_some()) {
            builder = builder.no_proxy();
        }
        let http = builder.build().map_err(|error| Error::Http(root_cause(&error)))?;
        Ok(Client { provider: provider.clone(), base, key, http })
    }

    /// Sends the request once, and waits for its answer.
    pub fn send(&self, model: &Model, conversation: &Conversation) -> Attempt {
        let mut attempt = self.exchange(model, conversation).unwrap_or_else(Attempt::from);
        if let Some(key) = &self.key {
            scrub::attempt(&mut attempt, key);
        }
        attempt
    }

    fn exchange(&self, model: &Model, conversation: &Conversation) -> Result<Attempt, Failure> {
        let request = self
            .post(self.base.request_url(self.provider.protocol, model))?
            .header(ACCEPT, "application/json")
            .json(&protocols::request_body(&self.provider, model, conversation));
        let response = self.response(request)?;
        let status = response.status();
        let advice = Advice::from_headers(response.headers());
        let mut bytes = Vec::new();
        let read = response.take(MOST_RESPONSE_BYTES + 1).read_to_end(&mut bytes);
        // An error's status says enough, whatever became of its body.
        if status.is_success() {
            read.map_err(|error| Failure::lost(format!("the answer broke off: {}", root_cause(&error))))?;
            if bytes.len() as u64 > MOST_RESPONSE_BYTES {
                let cause = format!("the answer is larger than {} MiB", MOST_RESPONSE_BYTES >> 20);
                return Err(Failure { kind: FailureKind::Request, ..Failure::lost(cause) });
            }
        }
        // A cap can fall inside a character, which is no reason to lose the rest.
        let text = String::from_utf8_lossy(&bytes);
        let body = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text));
        let received = Received { status: status.as_u16(), advice, body: &body, turn: conversation.messages.len() };
        Ok(protocols::read(self.provider.protocol, &received))
    }

    fn response(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let response = request.send().map_err(|error| self.unanswered(&error))?;
        let status = response.status();
        if status.is_redirection() {
            let location = response.headers().get(LOCATION).and_then(|location| location.to_str().ok());
            let target = location.and_then(|location| location.split(['?', '#']).next()).unwrap_or("another address");
            let cause = format!(
                "HTTP {}: the server redirects to {}, and redirects are not followed; check base_url",
                status.as_u16(),
                classify::excerpt(target)
            );
            return Err(Failure::new(FailureKind::Fatal, cause));
        }
        Ok(response)
    }

    fn post(&self, url: Url) -> Result<RequestBuilder, Failure> {
        let protocol = self.provider.protocol;
        // Unlike the client's timeout, a request's own also bounds a body that trickles in.
        let mut request = self.http.post(url).timeout(timeout(&self.provider));
        if protocol == Protocol::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        let Some(key) = &self.key else { return Ok(request) };
        let (name, scheme) = match protocol {
            Protocol::OpenaiResponses | Protocol::OpenaiChat => ("authorization", "Bearer "),
            Protocol::Anthropic => ("x-api-key", ""),
            Protocol::Gemini => ("x-goog-api-key", ""),
        };
        let mut value = HeaderValue::try_from(format!("{scheme}{}", key.expose()))
            .map_err(|_| Failure::new(FailureKind::Fatal, "the key cannot be sent in a header"))?;
        value.set_sensitive(true);
        Ok(request.header(name, value))
    }

    fn unanswered(&self, error: &reqwest::Error) -> Failure {
        let (origin, reason) = (self.base.origin(), root_cause(error));
        if error.is_connect() || error.is_builder() {
            // The TLS library's errors arrive wrapped, so only their words tell them from a passing fault.
            let is_lasting = error.is_builder() || reason.contains("certificate") || reason.contains("corrupt message");
            let kind = if is_lasting { FailureKind::Fatal } else { FailureKind::Transient };
            Failure::new(kind, format!("cannot connect to {origin}: {reason}"))
        } else if error.is_timeout() {
            Failure::lost(format!("no answer from {origin} within {} seconds", self.provider.timeout_seconds))
        } else {
            Failure::lost(format!("the connection to {origin} broke: {reason}"))
        }
    }
}

fn timeout(provider: &Provider) -> Duration {
    Duration::from_secs(provider.timeout_seconds.into())
}

fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
