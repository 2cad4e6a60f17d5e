//! Providers and models as the user's settings describe them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::endpoint::BaseUrl;
use crate::{Prices, keys};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    OpenaiResponses,
    OpenaiChat,
    Anthropic,
    Gemini,
}

/// How much of an answer's form the server can enforce.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SchemaMode {
    /// The server enforces the schema. Chat servers other than OpenAI's get it in the system text too.
    #[default]
    JsonSchema,
    /// The server enforces JSON, and the system text gives the schema.
    JsonObject,
    /// The server enforces nothing, and the system text gives the schema.
    Prompt,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub name: String,
    pub protocol: Protocol,
    /// Up to and including `/v1` or `/v1beta`.
    pub base_url: String,
    /// The environment variable that holds the key. It goes before the keychain.
    pub key_env: Option<String>,
    /// The keychain entry that holds the key.
    pub key_entry: Option<String>,
    /// The most requests under way at once.
    #[serde(default = "default_concurrency")]
    pub concurrency: u32,
    /// The time for one attempt, from connecting to the last byte.
    #[serde(default = "default_timeout_seconds")]
    pub timeout_seconds: u32,
    #[serde(default)]
    pub schema_mode: SchemaMode,
    /// Chat only: send the cap as `max_tokens`, for servers that ignore `max_completion_tokens`.
    #[serde(default)]
    pub legacy_max_tokens: bool,
}

fn default_concurrency() -> u32 {
    8
}

fn default_timeout_seconds() -> u32 {
    600
}

fn default_max_output_tokens() -> u32 {
    16_000
}

pub(crate) const OPENAI_URL: &str = "https://api.openai.com/v1";

impl Provider {
    /// A provider without a key, with every other setting at its default.
    pub fn new(name: &str, protocol: Protocol, base_url: &str) -> Provider {
        Provider {
            name: name.to_owned(),
            protocol,
            base_url: base_url.to_owned(),
            key_env: None,
            key_entry: None,
            concurrency: default_concurrency(),
            timeout_seconds: default_timeout_seconds(),
            schema_mode: SchemaMode::default(),
            legacy_max_tokens: false,
        }
    }

    /// Starting points to offer the user. None is used until it stands in their settings.
    pub fn presets() -> Vec<Provider> {
        let hosted = |name, protocol, url, variable: &str| Provider {
            key_env: Some(variable.to_owned()),
            ..Provider::new(name, protocol, url)
        };
        let local = |name, url, concurrency| Provider { concurrency, ..Provider::new(name, Protocol::OpenaiChat, url) };
        let openrouter =
            hosted("openrouter", Protocol::OpenaiChat, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY");
        vec![
            hosted("openai", Protocol::OpenaiResponses, OPENAI_URL, "OPENAI_API_KEY"),
            hosted("anthropic", Protocol::Anthropic, "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
            hosted("gemini", Protocol::Gemini, "https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY"),
            Provider { legacy_max_tokens: true, ..openrouter },
            local("llama.cpp", "http://127.0.0.1:8080/v1", 2),
            local("vllm", "http://127.0.0.1:8000/v1", default_concurrency()),
            Provider { legacy_max_tokens: true, ..local("ollama", "http://127.0.0.1:11434/v1", 2) },
        ]
    }

    pub fn check(&self) -> Result<(), String> {
        self.checked_url(self.key_env.is_some() || self.key_entry.is_some()).map(drop)
    }

    pub(crate) fn checked_url(&self, sends_key: bool) -> Result<BaseUrl, String> {
        if self.name.trim().is_empty() {
            return Err("a provider needs a name".to_owned());
        }
        let check = || {
            if !(1..=1024).contains(&self.concurrency) {
                return Err("concurrency has to be between 1 and 1024".to_owned());
            }
            if self.timeout_seconds == 0 {
                return Err("timeout_seconds has to be at least 1".to_owned());
            }
            keys::check_names(self.key_env.as_deref(), self.key_entry.as_deref())?;
            BaseUrl::parse(&self.base_url, sends_key)
        };
        check().map_err(|problem| format!("provider \"{}\": {problem}", self.name))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// What `--model` takes.
    pub name: String,
    /// Empty for a model that is asked only through batch files.
    #[serde(default)]
    pub provider: String,
    /// The provider's name for the model.
    pub id: String,
    /// The reasoning effort, in the provider's words.
    pub effort: Option<String>,
    /// The cap on one reply, reasoning included.
    #[serde(default = "default_max_output_tokens")]
    pub max_output_tokens: u32,
    pub prices: Option<Prices>,
}

impl Model {
    /// A model that the settings do not list, which only batch files can reach.
    pub fn unlisted(name: &str) -> Model {
        Model {
            name: name.to_owned(),
            provider: String::new(),
            id: name.to_owned(),
            effort: None,
            max_output_tokens: default_max_output_tokens(),
            prices: None,
        }
    }

    pub fn check(&self) -> Result<(), String> {
        if self.name.trim().is_empty() {
            return Err("a model needs a name".to_owned());
        }
        let is_word = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let checked = if self.id.trim().is_empty() {
            Err("id has to give the provider's name for the model".to_owned())
        } else if self.max_output_tokens == 0 {
            Err("max_output_tokens has to be at least 1".to_owned())
        } else if self.effort.as_deref().is_some_and(|effort| !is_word(effort)) {
            Err("effort has to be one word, such as low, medium or high".to_owned())
        } else {
            self.prices.as_ref().map_or(Ok(()), Prices::check)
        };
        checked.map_err(|problem| format!("model \"{}\": {problem}", self.name))
    }
}
