/// What keeps a client from being made or a key from being read. No variant holds a key.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Settings(String),
    #[error("the environment variable {0} should hold the key, but it is unset or empty")]
    NoVariable(String),
    #[error("the keychain has no entry \"{0}\"; store the key under that name first")]
    NoEntry(String),
    #[error("the environment variable {variable} is unset or empty, and {keychain}")]
    NeitherPlace { variable: String, keychain: Box<Error> },
    #[error("the keychain cannot be used ({0}); put the key in an environment variable and name that in key_env")]
    Keychain(String),
    #[error("{0} is empty or holds spaces or characters outside ASCII, so it is no key")]
    MalformedKey(String),
    #[error("the HTTP client cannot start: {0}")]
    Http(String),
}
