//! One GraphQL request at a time, within GitHub's rate limits.

use std::fmt;
use std::io::Read;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use probe_model::Job;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Host, Url};

use crate::error::{Error, Result};
use crate::lines::clipped;

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// GitHub renews its allowance every hour, so no longer wait can be right.
const MAX_WAIT: Duration = Duration::from_secs(3700);
const MAX_REFUSALS: u32 = 6;

pub(super) enum Failure {
    /// A smaller query, or the same one later, may succeed.
    Passing(String),
    Final(Error),
}

#[derive(Deserialize)]
pub(super) struct Reply {
    #[serde(default)]
    pub data: Value,
    #[serde(default)]
    pub errors: Vec<Problem>,
    /// What a refusal says.
    #[serde(default)]
    message: String,
}

#[derive(Deserialize)]
pub(super) struct Problem {
    #[serde(default, rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub path: Vec<Value>,
}

impl Problem {
    /// Whether something is absent or hidden from this token, which asking again cannot change.
    pub fn is_lasting(&self) -> bool {
        matches!(self.kind.as_deref(), Some("NOT_FOUND" | "FORBIDDEN" | "INSUFFICIENT_SCOPES"))
    }
}

pub(super) struct Transport {
    http: reqwest::blocking::Client,
    endpoint: Url,
    token: String,
    pub pause: Duration,
    /// When the next request may go, after one that used up the allowance.
    resume: Mutex<Option<Instant>>,
}

impl fmt::Debug for Transport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Transport").field("host", &self.endpoint.host_str()).finish_non_exhaustive()
    }
}

impl Transport {
    pub fn new(endpoint: &str, token: &str) -> Result<Transport> {
        let refuse = |reason: &str| Error::GitHub(reason.to_owned());
        let endpoint = Url::parse(endpoint).map_err(|error| refuse(&format!("the endpoint is not a URL: {error}")))?;
        let is_local = match endpoint.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        if endpoint.scheme() != "https" && !(is_local && endpoint.scheme() == "http") {
            return Err(refuse("the endpoint has to use https, or the token would travel unencrypted"));
        }
        let token = token.trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(refuse("the token is empty, or holds characters that no token has"));
        }
        let http = reqwest::blocking::Client::builder()
            .user_agent(concat!("probe-workbench/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .timeout(TIMEOUT);
        let http = if is_local { http.no_proxy() } else { http }.build().map_err(|error| refuse(&error.to_string()))?;
        Ok(Transport {
            http,
            endpoint,
            token: token.to_owned(),
            pause: Duration::from_secs(1),
            resume: Mutex::default(),
        })
    }

    pub fn ask(&self, query: &str, variables: Value, job: &Job) -> std::result::Result<Reply, Failure> {
        let stop = |message: String| Err(Failure::Final(Error::GitHub(message)));
        let resume = || self.resume.lock().unwrap_or_else(PoisonError::into_inner);
        for refusals in 0..MAX_REFUSALS {
            let delay =
                resume().take().map(|resume| resume.saturating_duration_since(Instant::now())).unwrap_or_default();
            self.rest(delay, job)?;
            let (status, headers, mut reply) = self.post(&json!({ "query": query, "variables": variables }))?;
            for text in
                reply.iter_mut().flat_map(|it| it.errors.iter_mut().map(|it| &mut it.message).chain([&mut it.message]))
            {
                *text = clipped(&text.replace(&self.token, "[token]"), 300);
            }

            let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
            let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
            let reset = reset.map(|reset| Duration::from_secs(reset.saturating_sub(now)).min(MAX_WAIT) + self.pause);
            let retry = number("retry-after").map(|seconds| Duration::from_secs(seconds).min(MAX_WAIT));
            let is_limited = status == StatusCode::TOO_MANY_REQUESTS
                || status == StatusCode::FORBIDDEN && retry.or(reset).is_some()
                || reply.as_ref().is_some_and(speaks_of_limit);
            let delay = if is_limited { retry.or(reset).or(Some(self.pause * (60 << refusals))) } else { reset };
            *resume() = delay.map(|delay| Instant::now() + delay);

            let said = reply.as_ref().map_or("", |reply| &reply.message).to_owned();
            return match (status, reply) {
                _ if is_limited => continue,
                (StatusCode::OK, Some(reply)) => Ok(reply),
                (StatusCode::OK, None) => Err(Failure::Passing("the answer is not GraphQL's".to_owned())),
                (StatusCode::UNAUTHORIZED, _) => stop("the token was refused; it is wrong or has expired".to_owned()),
                _ if status.is_server_error() => Err(Failure::Passing(format!("the server answered {status}"))),
                _ if status.is_redirection() => stop(format!("the endpoint redirects ({status}), and is not followed")),
                _ => stop(format!("the server answered {status} {said}").trim_end().to_owned()),
            };
        }
        stop(format!("its rate limit refused {MAX_REFUSALS} requests in a row; try again later"))
    }

    fn rest(&self, delay: Duration, job: &Job) -> std::result::Result<(), Failure> {
        if delay < Duration::from_secs(2) {
            return wait(delay, job);
        }
        let activity = job.progress().activity;
        job.describe(&format!("Waiting {} s for GitHub's rate limit", delay.as_secs()));
        wait(delay, job)?;
        job.describe(activity.as_deref().unwrap_or("Reading from GitHub"));
        Ok(())
    }

    fn post(&self, body: &Value) -> std::result::Result<(StatusCode, HeaderMap, Option<Reply>), Failure> {
        let response =
            self.http.post(self.endpoint.clone()).bearer_auth(&self.token).json(body).send().map_err(|error| {
                let error = error.without_url();
                let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
                let cause = causes.last().map(ToString::to_string).unwrap_or_default();
                Failure::Passing(format!("no answer from {}: {cause}", self.endpoint.host_str().unwrap_or_default()))
            })?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut body = Vec::new();
        let read = response.take(MAX_REPLY_BYTES).read_to_end(&mut body);
        Ok((status, headers, read.ok().and_then(|_| serde_json::from_slice(&body).ok())))
    }
}

fn speaks_of_limit(reply: &Reply) -> bool {
    let mut messages = reply.errors.iter().map(|error| &error.message).chain([&reply.message]);
    reply.errors.iter().any(|error| matches!(error.kind.as_deref(), Some("RATE_LIMITED" | "RATE_LIMIT")))
        || messages.any(|message| message.to_lowercase().contains("rate limit"))
}

/// Sleeps in short steps, so that cancelling takes effect.
pub(super) fn wait(delay: Duration, job: &Job) -> std::result::Result<(), Failure> {
    let end = Instant::now() + delay;
    while !job.is_cancelled() {
        match end.saturating_duration_since(Instant::now()) {
            Duration::ZERO => return Ok(()),
            left => std::thread::sleep(left.min(Duration::from_millis(50))),
        }
    }
    Err(Failure::Final(Error::Cancelled))
}
