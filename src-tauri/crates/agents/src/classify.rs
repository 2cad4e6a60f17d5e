//! What an error from a provider means for the caller.
//!
//! The rules hold for every protocol alike, because gateways pass one vendor's errors through another's protocol.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::FailureKind::{self, Fatal, Request, Throttled, Transient};
use crate::protocols::{items, text};
use crate::{Ending, Failure, Reply};

const REFUSAL_CODES: &[&str] =
    &["cyber_policy", "bio_policy", "content_filter", "content_policy_violation", "responsibleaipolicyviolation"];
const REFUSAL_PHRASES: &[&str] = &["violating our usage policy", "content filtering policy", "for safety reasons"];

const ACCOUNT_CODES: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_error",
    "billing_hard_limit_reached",
    "billing_not_active",
];
const ACCOUNT_PHRASES: &[&str] = &["credit balance is too low", "api usage limits", "spend limit", "spending cap"];

const TOO_LONG_CODES: &[&str] =
    &["context_length_exceeded", "exceed_context_size_error", "request_too_large", "string_above_max_length"];
const TOO_LONG_PHRASES: &[&str] =
    &["request too large", "prompt is too long", "maximum context length", "exceeds the available context size"];

/// Faults in the settings, which every request would repeat.
const SETTINGS_CODES: &[&str] = &[
    "api_key_invalid",
    "invalid_api_key",
    "authentication_error",
    "permission_error",
    "failed_precondition",
    "model_not_found",
    "not_found_error",
    "unknown_parameter",
    "unsupported_parameter",
    "unsupported_value",
];
const SETTINGS_PARAMETERS: &[&str] =
    &["model", "reasoning_effort", "reasoning.effort", "max_tokens", "max_completion_tokens", "max_output_tokens"];
const SETTINGS_PHRASES: &[&str] = &[
    "not a valid model",
    "does not support",
    "not supported on this model",
    "not supported for this model",
    "response_format type is unavailable",
    "maximum allowed number of output tokens",
    "output_config.effort",
    "thinking_level",
    "--enable-auto-tool-choice",
];

const THROTTLE_CODES: &[&str] =
    &["rate_limit_exceeded", "rate_limit_error", "resource_exhausted", "overloaded_error", "slow_down"];

/// What the headers say about trying again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Advice {
    should_retry: Option<bool>,
    retry_after: Option<Duration>,
}

impl Advice {
    pub fn from_headers(headers: &HeaderMap) -> Advice {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let date = |name: &str| httpdate::parse_http_date(header(name)?).ok();
        // The server's own clock is the one to measure its date against.
        let now = date("date").unwrap_or_else(SystemTime::now);
        let retry_after = (header("retry-after-ms").and_then(|count| duration(count, 1000.0)))
            .or_else(|| duration(header("retry-after")?, 1.0))
            .or_else(|| Some(date("retry-after")?.duration_since(now).unwrap_or_default()));
        Advice { should_retry: header("x-should-retry").and_then(|value| value.parse().ok()), retry_after }
    }
}

/// Capped at a week, so that adding it to a clock cannot overflow.
fn duration(count: &str, per_second: f64) -> Option<Duration> {
    const WEEK: f64 = 7.0 * 86_400.0;
    let seconds = count.parse::<f64>().ok().filter(|count| count.is_finite())? / per_second;
    Duration::try_from_secs_f64(seconds.min(WEEK)).ok()
}

/// Reads an error, which is an object or bare text. A refusal is a reply, with whatever status it comes.
pub(crate) fn error(http_status: u16, advice: Advice, error: &Value) -> Result<Reply, Failure> {
    let report = Report::new(http_status, error);
    if report.is_refusal() {
        return Ok(Reply { ending: Ending::Refused(report.summary()), ..Reply::saying("") });
    }
    let retry_after = advice
        .retry_after
        .or_else(|| report.details().find_map(|detail| duration(text(&detail["retryDelay"]).strip_suffix('s')?, 1.0)));
    let kind = match (report.lasting_kind(), advice.should_retry) {
        (Some(kind), _) => kind,
        (None, should_retry) => match (report.kind(retry_after.is_some()), should_retry) {
            (Request | Fatal, Some(true)) => Transient,
            (Throttled | Transient, Some(false)) => Request,
            (kind, _) => kind,
        },
    };
    let is_success = (200..300).contains(&http_status);
    let place = if is_success { "error inside HTTP" } else { "HTTP" };
    Err(Failure {
        cause: format!("{place} {http_status}: {}", report.summary()),
        kind,
        retry_after: retry_after.filter(|_| kind.is_retryable()),
        // The model may work on behind a gateway that has given up, and may have begun before an error in a 200.
        may_be_billed: matches!(http_status, 504 | 524) || (is_success && kind == Transient),
    })
}

/// One line of bounded length, for a cause.
pub(crate) fn excerpt(text: &str) -> String {
    const MOST_CHARACTERS: usize = 600;
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

struct Report<'a> {
    error: &'a Value,
    /// The error's own status where it came inside a 200, if it has one.
    status: u16,
    codes: Vec<&'a str>,
    message: String,
    lowercase_message: String,
}

impl<'a> Report<'a> {
    fn new(http_status: u16, error: &'a Value) -> Report<'a> {
        let own_status = error["code"].as_u64().or_else(|| text(&error["code"]).parse().ok());
        let status = match own_status {
            Some(status @ 400..600) if http_status < 300 => status as u16,
            _ => http_status,
        };
        let named = [&error["details"]["error_code"], &error["code"], &error["type"], &error["status"]];
        let nested = [&error["innererror"]["code"], &error["metadata"]["error_type"]];
        let reasons = items(&error["details"]).iter().map(|detail| &detail["reason"]);
        let codes = named.into_iter().chain(nested).chain(reasons).map(text).filter(|code| !code.is_empty()).collect();
        let mut message = match error["message"].as_str().or(error.as_str()) {
            Some(message) => message.to_owned(),
            None if error.is_null() => String::new(),
            None => error.to_string(),
        };
        // OpenRouter's own message says only that its upstream failed.
        if let Some(upstream) = error["metadata"]["raw"].as_str() {
            message = format!("{message}: {upstream}");
        }
        Report { error, status, codes, lowercase_message: message.to_lowercase(), message }
    }

    fn summary(&self) -> String {
        let message = if self.message.trim().is_empty() { "the server gave no reason" } else { &self.message };
        match self.codes.first() {
            Some(code) => excerpt(&format!("{code}: {message}")),
            None => excerpt(message),
        }
    }

    fn details(&self) -> impl Iterator<Item = &Value> {
        items(&self.error["details"]).iter()
    }

    fn has_code(&self, codes: &[&str]) -> bool {
        self.codes.iter().any(|code| codes.iter().any(|known| known.eq_ignore_ascii_case(code)))
    }

    /// A server's own fault may quote the model's output, so its words prove nothing.
    fn says(&self, phrases: &[&str]) -> bool {
        self.status < 500 && phrases.iter().any(|phrase| self.lowercase_message.contains(phrase))
    }

    fn is_refusal(&self) -> bool {
        let is_moderated = self.status == 403 && self.error["metadata"]["reasons"].is_array();
        is_moderated || self.has_code(REFUSAL_CODES) || (self.status <= 400 && self.says(REFUSAL_PHRASES))
    }

    /// What no retry can mend, whatever the status and the headers suggest.
    fn lasting_kind(&self) -> Option<FailureKind> {
        let is_daily = |violation: &Value| text(&violation["quotaId"]).contains("PerDay");
        let is_account = self.has_code(ACCOUNT_CODES)
            || self.codes.iter().any(|code| code.contains("spend_limit"))
            || self.says(ACCOUNT_PHRASES)
            || self.details().flat_map(|detail| items(&detail["violations"])).any(is_daily)
            || (self.status == 429 && self.has_zero_limit());
        if is_account || self.lowercase_message.contains("requires --jinja") {
            Some(Fatal)
        } else if self.has_code(TOO_LONG_CODES) || self.says(TOO_LONG_PHRASES) {
            Some(Request)
        } else {
            None
        }
    }

    fn has_zero_limit(&self) -> bool {
        self.lowercase_message.split("limit: ").skip(1).any(|rest| {
            let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
            number.trim_end_matches('.') == "0"
        })
    }

    fn kind(&self, has_retry_after: bool) -> FailureKind {
        let blames_settings = self.has_code(SETTINGS_CODES)
            || SETTINGS_PARAMETERS.contains(&text(&self.error["param"]))
            || self.says(SETTINGS_PHRASES);
        match self.status {
            429 | 529 => Throttled,
            402 if has_retry_after => Throttled,
            408 | 409 | 425 | 499 => Transient,
            300..400 | 401..=405 | 407 | 410 => Fatal,
            _ if self.has_code(THROTTLE_CODES) => Throttled,
            503 if self.lowercase_message.contains("overloaded") => Throttled,
            500.. => Transient,
            _ if blames_settings => Fatal,
            400.. => Request,
            _ if self.has_code(&["invalid_request_error", "invalid_request", "invalid_prompt"]) => Request,
            _ => Transient,
        }
    }
}
