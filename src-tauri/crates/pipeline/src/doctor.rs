//! What this machine has of what the stages need, and how to get the rest. It contacts only the container engine.

use std::path::Path;

use anyhow::{Context, Result};
use probe_agents::Client;
use probe_model::display::counted;
use probe_sandbox::Engine;
use probe_store::Study;
use serde::Serialize;
use ts_rs::TS;

use crate::cells::Cells;
use crate::prompts::Prompts;
use crate::{Settings, clones};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Checkup {
    pub subject: String,
    pub is_fine: bool,
    /// What is there, or what is missing and how to get it.
    pub detail: String,
}

fn checkup(subject: impl Into<String>, found: Result<String>) -> Checkup {
    Checkup {
        subject: subject.into(),
        is_fine: found.is_ok(),
        detail: found.unwrap_or_else(|error| format!("{error:#}")),
    }
}

pub fn examine(study: Option<&Path>, settings: &Settings) -> Result<Vec<Checkup>> {
    let models = match settings.models.len() {
        0 => Err(anyhow::anyhow!(
            "{} names no model; `probe settings --example` shows how. Batch files need none",
            settings.path().display()
        )),
        models => Ok(format!("{} in {}", counted(models, "model"), settings.path().display())),
    };
    let mut checkups = vec![checkup("Models", models)];
    for provider in &settings.providers {
        let has_key = provider.key_env.is_some() || provider.key_entry.is_some();
        let found =
            Client::new(provider).map(|_| if has_key { "its key is there" } else { "it needs no key" }.to_owned());
        checkups.push(checkup(format!("Provider {}", provider.name), found.map_err(Into::into)));
    }
    let folder = settings.prompts_folder();
    let prompts = Prompts::load(folder.as_deref())
        .map(|_| folder.map_or("built in".to_owned(), |folder| folder.display().to_string()));
    checkups.push(checkup("Prompts", prompts));

    let (engine, described) = match Engine::connect(&settings.sandbox) {
        Ok(engine) => (Some(engine.clone()), Ok(engine.describe())),
        Err(error) => {
            (None, Err(anyhow::anyhow!("{error}. Without one, the built-in agent reads code and cannot run it")))
        }
    };
    checkups.push(checkup("Container engine", described));
    let warnings = engine.iter().flat_map(Engine::warnings);
    checkups.extend(warnings.map(|detail| Checkup { subject: "Container limits".to_owned(), is_fine: false, detail }));

    let Some(path) = study else { return Ok(checkups) };
    let study = Study::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    for repo in study.rows("repos", &[])? {
        let name = repo.text("repo");
        checkups.push(checkup(format!("Clone of {name}"), clones::open(&repo).map(|_| "attached".to_owned())));
        let image = || -> Result<String> {
            let environment = study
                .row("environments", &[("repo", name)])?
                .context("there is none; `probe environment` makes one")?;
            let (engine, image) = (engine.as_ref().context("it needs a container engine")?, environment.text("image"));
            let missing = || format!("the engine does not have {image}; `probe environment` makes it again");
            engine.image_id(environment.text("digest"))?.map(|_| image.to_owned()).with_context(missing)
        };
        checkups.push(checkup(format!("Environment of {name}"), image()));
    }
    let owner = crate::audit::owner_of(path);
    if !probe_store::is_being_written(path)
        && engine.is_some_and(|engine| engine.leftovers().is_ok_and(|owners| owners.contains(&owner)))
    {
        let detail = "a stage that was killed has left some; the next one that uses containers removes them".to_owned();
        checkups.push(Checkup { subject: "Containers".to_owned(), is_fine: false, detail });
    }
    Ok(checkups)
}
