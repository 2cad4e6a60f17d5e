//! The host's side of the relay: what a request from the container may do, and what it costs.

mod assembly;
mod inputs;
mod rewrite;
mod routes;
mod tools;
mod upstream;

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use probe_agents::{Attempt, Client, FailureKind, Forwarded, Model, Protocol, Provider};
use serde_json::Value;

use self::routes::Route;
use crate::bridge::Connection;
use crate::http::{self, Refusal, Request};
use crate::watch::{TICK, Watch, lock};
use crate::{Error, Finish};

/// Headers that say how to read the body or which cache to use. All others, credentials among them, are dropped.
const PASSED_HEADERS: [&str; 5] =
    ["anthropic-beta", "openai-beta", "session-id", "x-codex-beta-features", "x-openai-internal-codex-responses-lite"];
/// Clients refuse to start without a key.
const DUMMY_KEY: &str = "probe-relay-adds-the-key";

/// One request to the provider, and what came of it.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// The body, as the provider got it.
    pub request: String,
    pub attempt: Attempt,
}

/// Keeps the budget and the ledger.
pub trait Meter: Sync {
    /// Reserves the worst case, calls `forward` at most once, and stores what it returns. An error ends the finder.
    fn exchange(
        &self,
        most_input_tokens: u64,
        most_output_tokens: u64,
        forward: &mut dyn FnMut() -> Exchange,
    ) -> Result<(), String>;
}

/// One finder's use of a relay.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub relay: &'a Relay,
    pub meter: &'a dyn Meter,
    pub disguise: Option<Disguise>,
}

/// A sign that an agent would act on in its prompt. It gets a stand-in, and the relay puts the sign back for the model.
#[derive(Clone, Copy)]
pub(crate) struct Disguise {
    pub sign: &'static str,
    pub stand_in: &'static str,
}

/// The way to one model, for any number of finders at once. Together they keep to the provider's concurrency.
#[derive(Debug)]
pub struct Relay {
    pub(crate) provider: Provider,
    pub(crate) model: Model,
    client: Arc<Client>,
    under_way: Mutex<u32>,
    freed: Condvar,
}

impl Relay {
    /// Reads the key from where the provider says that it is. Nothing is sent yet.
    pub fn new(provider: &Provider, model: &Model) -> Result<Relay, Error> {
        Relay::with_client(provider, model, Client::new(provider)?)
    }

    /// Uses this key, or none, whatever places the provider names.
    pub fn with_key(provider: &Provider, model: &Model, key: Option<probe_agents::Secret>) -> Result<Relay, Error> {
        Relay::with_client(provider, model, Client::with_key(provider, key)?)
    }

    fn with_client(provider: &Provider, model: &Model, client: Client) -> Result<Relay, Error> {
        model.check().map_err(probe_agents::Error::Settings)?;
        let (provider, model, client) = (provider.clone(), model.clone(), Arc::new(client));
        Ok(Relay { provider, model, client, under_way: Mutex::new(0), freed: Condvar::new() })
    }

    /// The variables that lead a client in the container to this relay.
    pub(crate) fn variables(&self, port: u16) -> Vec<(String, String)> {
        let origin = format!("http://127.0.0.1:{port}");
        let base = format!("{origin}{}", routes::base_path(self.provider.protocol));
        let usual = match self.provider.protocol {
            Protocol::OpenaiResponses | Protocol::OpenaiChat => {
                [("OPENAI_BASE_URL", base.as_str()), ("OPENAI_API_KEY", DUMMY_KEY)]
            }
            Protocol::Anthropic => [("ANTHROPIC_BASE_URL", origin.as_str()), ("ANTHROPIC_API_KEY", DUMMY_KEY)],
            Protocol::Gemini => [("GOOGLE_GEMINI_BASE_URL", origin.as_str()), ("GEMINI_API_KEY", DUMMY_KEY)],
        };
        let own = [("PROBE_BASE_URL", base.as_str()), ("PROBE_MODEL", &self.model.id)];
        // An image may name a proxy, which cannot be reached from here.
        let direct = [("NO_PROXY", "127.0.0.1"), ("no_proxy", "127.0.0.1")];
        [own, usual, direct].concat().into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    pub(crate) fn answer(&self, connection: &mut Connection, line: Line, watch: &Watch) {
        if let Err(refusal) = self.try_answer(connection, line, watch) {
            watch.note(format!("The relay refused a request: {}.", refusal.reason));
            connection.send(&refusal.response());
        }
    }

    fn try_answer(&self, connection: &mut Connection, line: Line, watch: &Watch) -> Result<(), Refusal> {
        let Some(request) = Request::read(&mut connection.input)? else { return Ok(()) };
        let route = Route::of(self.provider.protocol, &request)?;
        if request.header("expect").is_some() {
            connection.send(http::CONTINUE);
        }
        let mut body = request.read_body(&mut connection.input)?;
        if let Some(Disguise { sign, stand_in }) = line.disguise {
            body = String::from_utf8_lossy(&body).replace(stand_in, sign).into_bytes();
        }
        if let Some(answer) = route.local_answer(self.provider.protocol, &self.model, &body) {
            connection.send(&http::response(200, &[], &answer));
            return Ok(());
        }
        // Only what was parsed is sent on, so the provider cannot read a repeated field differently.
        let body = serde_json::from_slice(&body)
            .map_err(|error| Refusal::new(400, format!("the body is not a JSON object ({error})")))?;
        let rewritten = rewrite::rewrite(&self.provider, &self.model, body, watch)?;
        let is_passed = |(name, value): &(String, String)| PASSED_HEADERS.contains(&name.as_str()) && value.is_ascii();
        let forwarded = Forwarded {
            is_stream: route == Route::Stream || rewritten.body["stream"] == Value::Bool(true),
            body: rewritten.body.to_string(),
            headers: request.headers.into_iter().filter(is_passed).collect(),
        };

        let _slot = self.slot(watch).ok_or_else(|| Refusal::new(403, "the finder has ended"))?;
        let (mut last_bytes, mut fatal_cause) = (None, None);
        let metered = line.meter.exchange(rewritten.most_input_tokens, rewritten.most_output_tokens, &mut || {
            let (attempt, rest) = upstream::pass(self, forwarded.clone(), rewritten.hides_usage, connection, watch);
            if let Err(failure) = &attempt.result {
                watch.note(format!("A request failed: {failure}"));
                fatal_cause = (failure.kind == FailureKind::Fatal).then(|| failure.cause.clone());
            }
            last_bytes = Some(rest);
            Exchange { request: forwarded.body.clone(), attempt }
        });
        if let Some(cause) = fatal_cause.or(metered.clone().err()) {
            watch.end(Finish::Stopped(cause));
        }
        // The reply's end has waited until now, so that the finder's next request finds this one settled.
        let unsent = || Refusal::new(403, metered.err().unwrap_or_else(|| "the request was not sent".to_owned()));
        connection.send(&last_bytes.ok_or_else(unsent)?);
        Ok(())
    }

    fn slot(&self, watch: &Watch) -> Option<Slot<'_>> {
        let mut under_way = lock(&self.under_way);
        while watch.takes_requests() {
            if *under_way < self.provider.concurrency {
                *under_way += 1;
                return Some(Slot(self));
            }
            under_way = self.freed.wait_timeout(under_way, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }
}

struct Slot<'a>(&'a Relay);

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *lock(&self.0.under_way) -= 1;
        self.0.freed.notify_one();
    }
}

/// A string, or nothing for any other value.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list, or nothing for any other value.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A field to write to. Whatever stood in the place of its object is replaced, where indexing would panic.
fn field<'a>(value: &'a mut Value, name: &str) -> &'a mut Value {
    if !value.is_object() {
        *value = Value::Null;
    }
    &mut value[name]
}

fn remove(value: &mut Value, name: &str) -> Option<Value> {
    value.as_object_mut()?.shift_remove(name)
}
