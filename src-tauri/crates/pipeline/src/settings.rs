//! The user's own settings. Endpoints and the names of keys come from here, and never from a study.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use probe_agents::{Model, Provider};
use probe_model::UsageError;
use probe_model::display::listed;
use probe_similarity::{Location, Signals};
use probe_store::Staged;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Sandbox;
use crate::audit::CommandFinder;

const FOLDER: &str = "probe-workbench";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A folder whose templates stand in for the built-in ones of the same names.
    pub prompts: Option<PathBuf>,
    /// How often a request is sent again after a failure that may pass.
    pub retries: u32,
    /// How many passes or judges work at once, each perhaps in a container.
    pub agents_at_once: usize,
    pub embedding: Embedding,
    pub thresholds: Signals,
    pub github: Option<Github>,
    pub sandbox: Sandbox,
    pub providers: Vec<Provider>,
    pub models: Vec<Model>,
    pub finders: Vec<CommandFinder>,
    #[serde(skip)]
    #[ts(skip)]
    path: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Embedding {
    /// A copy of the model, so that nothing is downloaded.
    pub model_folder: Option<PathBuf>,
    pub hub: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Github {
    pub endpoint: String,
    pub key_env: Option<String>,
    pub key_entry: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            prompts: None,
            retries: 5,
            agents_at_once: 4,
            sandbox: Sandbox::default(),
            finders: Vec::new(),
            embedding: Embedding::default(),
            thresholds: Signals::PAPER,
            github: None,
            providers: Vec::new(),
            models: Vec::new(),
            path: PathBuf::new(),
        }
    }
}

impl Default for Embedding {
    fn default() -> Self {
        Self { model_folder: None, hub: "https://huggingface.co".to_owned() }
    }
}

impl Default for Github {
    fn default() -> Self {
        Self { endpoint: "https://api.github.com/graphql".to_owned(), key_env: None, key_entry: None }
    }
}

impl Settings {
    /// The file that `PROBE_SETTINGS` names, or else the one in the user's configuration folder.
    pub fn usual_path() -> PathBuf {
        let named = std::env::var_os("PROBE_SETTINGS").filter(|path| !path.is_empty());
        named.map_or_else(|| own_folder(dirs::config_dir()).join("settings.toml"), PathBuf::from)
    }

    /// The usual file may be absent. One that is asked for by name may not.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let path = std::path::absolute(named.map_or_else(Self::usual_path, Path::to_owned))?;
        let read = || -> Result<Self> {
            let text = match probe_formats::read_text(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && named.is_none() => String::new(),
                text => text?,
            };
            let settings = Self { path: path.clone(), ..parse(text.trim_start_matches('\u{feff}'))? };
            settings.check()?;
            Ok(settings)
        };
        read().with_context(|| format!("cannot read the settings in {}", path.display()))
    }

    /// The file that it replaces stays beside it as NAME.bak, since its comments are not carried over.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.check()?;
        let write = || -> Result<()> {
            let file = Staged::new(path, true)?;
            std::fs::write(file.path(), toml::to_string_pretty(self)?)?;
            if path.exists() {
                std::fs::copy(path, path.with_added_extension("bak"))?;
            }
            Ok(file.commit_unsynced()?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn check(&self) -> Result<()> {
        let mut names = HashSet::new();
        for provider in &self.providers {
            provider.check().map_err(|cause| anyhow!("provider {:?}: {cause}", provider.name))?;
            if !names.insert(("provider", &provider.name)) {
                bail!("two providers are named {:?}", provider.name);
            }
        }
        for model in &self.models {
            model.check().map_err(|cause| anyhow!("model {:?}: {cause}", model.name))?;
            if !names.insert(("model", &model.name)) {
                bail!("two models are named {:?}", model.name);
            }
            if !model.provider.is_empty() && self.provider_of(model).is_none() {
                bail!("model {:?}: there is no provider {:?}", model.name, model.provider);
            }
        }
        for (place, model) in self.models.iter().enumerate() {
            let address = |model: &Model| self.provider_of(model).map(|provider| &provider.base_url);
            let is_twin = |other: &&Model| {
                (&other.id, &other.effort) == (&model.id, &model.effort)
                    && address(other).zip(address(model)).is_some_and(|(a, b)| a != b)
            };
            if let Some(twin) = self.models[..place].iter().find(is_twin) {
                bail!(
                    "the models {:?} and {:?} have one id on two servers, and would share their stored answers; give each \
                     its own id, or if they are one model, keep one of them",
                    twin.name,
                    model.name
                );
            }
        }
        if let Some(name) = self
            .finder_names()
            .into_iter()
            .find(|name| self.finder_names().iter().filter(|other| *other == name).count() > 1)
        {
            bail!("two finders are named {name:?}");
        }
        anyhow::ensure!(self.agents_at_once > 0, "agents_at_once has to be 1 or more");
        let mut thresholds = Signals::NAMES.into_iter().zip(self.thresholds.values());
        match thresholds.find(|(_, least)| !(least.is_finite() && *least > 0.0)) {
            Some((name, least)) => bail!("the threshold {name} is {least}, and has to be above 0"),
            None => Ok(()),
        }
    }

    pub(crate) fn model(&self, name: &str) -> Option<&Model> {
        self.models.iter().find(|model| model.name == name)
    }

    pub(crate) fn model_or_unlisted(&self, name: &str) -> Model {
        self.model(name).cloned().unwrap_or_else(|| Model::unlisted(name))
    }

    pub(crate) fn lacks_prices(&self, name: &str) -> UsageError {
        UsageError(format!("a budget needs the prices of {name:?}; add them to {}", self.path.display()))
    }

    pub(crate) fn provider_of(&self, model: &Model) -> Option<&Provider> {
        self.providers.iter().find(|provider| provider.name == model.provider)
    }

    pub(crate) fn cannot_reach(&self, name: &str) -> UsageError {
        let reachable = self.models.iter().filter(|model| self.provider_of(model).is_some());
        let known = listed(reachable.map(|model| &model.name));
        let known = if known.is_empty() { "none".to_owned() } else { known };
        UsageError(format!(
            "the settings give no provider for the model {name:?}; they have {known}. Add it to {} \
             (`probe settings --example` shows how), or write its requests to a file with --batch-out",
            self.path.display()
        ))
    }

    pub(crate) fn prompts_folder(&self) -> Option<PathBuf> {
        self.prompts.as_deref().map(|folder| self.resolve(folder))
    }

    pub(crate) fn embedding_location(&self) -> Location {
        Location {
            model_folder: self.embedding.model_folder.as_deref().map(|folder| self.resolve(folder)),
            hub: self.embedding.hub.clone(),
            cache: own_folder(dirs::cache_dir()),
        }
    }

    /// A path in the file may begin with `~`, or be relative to the file.
    fn resolve(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.path.parent().unwrap_or(Path::new("")).join(path),
        }
    }
}

/// TOML's own message would quote the faulty line and value, and that is where a pasted key would be.
fn parse(text: &str) -> Result<Settings> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map(|span| format!("line {}: ", text[..span.start].matches('\n').count() + 1));
        let values = regex::Regex::new(r#"(string|variant) ("[^"]*"|`[^`]*`)"#).expect("the pattern is valid");
        anyhow!("{}{}", line.unwrap_or_default(), values.replace_all(error.message().trim_end(), "$1"))
    })
}

/// Where clones, and the list of them, are kept.
pub(crate) fn data_folder() -> PathBuf {
    own_folder(dirs::data_dir())
}

fn own_folder(users: Option<PathBuf>) -> PathBuf {
    users.unwrap_or_else(std::env::temp_dir).join(FOLDER)
}

/// A settings file to start from.
pub const EXAMPLE: &str = include_str!("settings.example.toml");
