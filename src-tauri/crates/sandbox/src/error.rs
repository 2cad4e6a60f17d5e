use std::error::Error as _;

use bollard::errors::Error as ClientError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Containers are turned off, or no engine answers. The text says where it looked and how to get one.
    #[error("{0}")]
    NoEngine(String),
    #[error("the container engine has no image \"{0}\"; pull or build it first")]
    NoImage(String),
    /// The build failed or ran out of time. The end of its log says why.
    #[error("the image did not build:\n{log}")]
    Build { log: String },
    #[error("the build was cancelled")]
    Cancelled,
    #[error("the container is no longer running")]
    Stopped,
    #[error("{path} in the container is larger than {most_bytes} bytes")]
    TooLarge { path: String, most_bytes: usize },
    /// A setting or an argument cannot be used.
    #[error("{0}")]
    Invalid(String),
    #[error("the container engine could not {action}: {cause}")]
    Engine { action: &'static str, cause: String },
}

pub(crate) fn failed_to(action: &'static str) -> impl Fn(ClientError) -> Error {
    move |error| Error::Engine { action, cause: cause_of(&error) }
}

/// The client's own messages are vague, such as "client error (Connect)", so this takes the deepest cause.
pub(crate) fn cause_of(error: &ClientError) -> String {
    match error {
        ClientError::DockerResponseServerError { message, .. } if !message.is_empty() => message.trim().to_owned(),
        _ => match std::iter::successors(error.source(), |&cause| cause.source()).last() {
            Some(cause) => cause.to_string(),
            None => error.to_string(),
        },
    }
}

pub(crate) fn is_missing(error: &ClientError) -> bool {
    matches!(error, ClientError::DockerResponseServerError { status_code: 404, .. })
}
