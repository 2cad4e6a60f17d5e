use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Reply, Usage};

/// How one request ended, and what it was billed.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub result: Result<Reply, Failure>,
    /// `None` when the provider gave no count. A failure can have one too.
    pub usage: Option<Usage>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    pub cause: String,
    pub kind: FailureKind,
    /// How long the provider asks to be left alone.
    pub retry_after: Option<Duration>,
    /// The model may have done the work, but no count of it came back.
    pub may_be_billed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// Try again, with fewer requests at once.
    Throttled,
    /// Try again.
    Transient,
    /// This request can never work, though others may.
    Request,
    /// No request will work until the user mends the key, the account or the settings.
    Fatal,
}

impl FailureKind {
    pub fn is_retryable(self) -> bool {
        matches!(self, Self::Throttled | Self::Transient)
    }
}

impl Failure {
    pub fn new(kind: FailureKind, cause: impl Into<String>) -> Failure {
        Failure { cause: cause.into(), kind, retry_after: None, may_be_billed: false }
    }

    /// The request went out, and its answer did not arrive in a usable state.
    pub(crate) fn lost(cause: impl Into<String>) -> Failure {
        Failure { may_be_billed: true, ..Failure::new(FailureKind::Transient, cause) }
    }
}

impl From<Failure> for Attempt {
    fn from(failure: Failure) -> Attempt {
        Attempt { result: Err(failure), usage: None }
    }
}
