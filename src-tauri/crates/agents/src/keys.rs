//! Keys, read only from the places that the user's settings name.

use std::fmt;

use crate::Error;

const KEYCHAIN_SERVICE: &str = "probe-workbench";

/// A key. It cannot be serialised or displayed, and its debug output is blank.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// Takes a key as it was pasted, without the white space around it.
    pub fn new(key: &str) -> Result<Secret, Error> {
        Secret::from_place(key, "the text given")
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    fn from_place(key: &str, place: &str) -> Result<Secret, Error> {
        let key = key.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::MalformedKey(place.to_owned()));
        }
        Ok(Secret(key.to_owned()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

/// The key from the variable or, failing that, from the keychain entry. `None` when neither is named.
pub fn read_key(key_env: Option<&str>, key_entry: Option<&str>) -> Result<Option<Secret>, Error> {
    check_names(key_env, key_entry).map_err(Error::Settings)?;
    let Some(variable) = key_env else {
        return key_entry.map(read_entry).transpose();
    };
    let value = std::env::var_os(variable).unwrap_or_default();
    let value = value.to_string_lossy();
    if !value.trim().is_empty() {
        return Secret::from_place(&value, &format!("the environment variable {variable}")).map(Some);
    }
    let variable = variable.to_owned();
    match key_entry.map(read_entry) {
        None => Err(Error::NoVariable(variable)),
        Some(Ok(key)) => Ok(Some(key)),
        Some(Err(error)) => Err(Error::NeitherPlace { variable, keychain: Box::new(error) }),
    }
}

/// Puts a key in the system's keychain, in place of any that the entry holds.
pub fn store_key(entry: &str, key: &str) -> Result<(), Error> {
    check_names(None, Some(entry)).map_err(Error::Settings)?;
    let key = Secret::new(key)?;
    open_entry(entry)?.set_password(key.expose()).map_err(|error| keychain_error(&error))
}

/// A key pasted in place of its name must not reach an error message, so none of these quotes the name.
pub(crate) fn check_names(key_env: Option<&str>, key_entry: Option<&str>) -> Result<(), String> {
    let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if key_env.is_some_and(|name| name.is_empty() || !is_variable(name) || resembles_key(name)) {
        return Err("key_env takes the name of an environment variable, such as OPENAI_API_KEY, not a key".to_owned());
    }
    if key_entry.is_some_and(|name| name.trim().is_empty() || resembles_key(name)) {
        return Err("key_entry takes the name of a keychain entry, such as openai, not a key".to_owned());
    }
    Ok(())
}

/// Names are made of short words, and keys have a long run of letters and digits.
fn resembles_key(name: &str) -> bool {
    let is_random = |word: &str| word.len() >= 20 && word.bytes().any(|byte| byte.is_ascii_digit());
    name.starts_with("sk-") || name.starts_with("AIza") || name.split(['_', '-', '.', ' ', '/']).any(is_random)
}

fn read_entry(entry: &str) -> Result<Secret, Error> {
    match open_entry(entry)?.get_password() {
        Ok(key) => Secret::from_place(&key, &format!("the keychain entry \"{entry}\"")),
        Err(keyring::Error::NoEntry) => Err(Error::NoEntry(entry.to_owned())),
        Err(error) => Err(keychain_error(&error)),
    }
}

fn open_entry(entry: &str) -> Result<keyring::Entry, Error> {
    // Only the store's status says why there is no keychain.
    keyring::Entry::store_status().as_ref().map_err(keychain_error)?;
    keyring::Entry::new(KEYCHAIN_SERVICE, entry).map_err(|error| keychain_error(&error))
}

/// Keeps the message alone, because some of the library's errors carry the stored bytes.
fn keychain_error(error: &keyring::Error) -> Error {
    Error::Keychain(error.to_string())
}
