//! The prompt templates: built in from `prompts/`, or the user's own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use minijinja::{Environment, UndefinedBehavior};
use probe_model::display::listed;
use probe_store::Staged;
use serde_json::Value;

use crate::cells::hash;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../prompts");

/// The line between the standing instructions and the part that changes with each request.
const DIVIDER: &str = "\n=== request ===\n";

pub(crate) struct Prompts {
    templates: Environment<'static>,
    hashes: HashMap<&'static str, String>,
}

pub(crate) struct Rendered {
    pub system: String,
    pub user: String,
    /// Of the template, so that it is the same for all requests made with it.
    pub hash: String,
}

impl Rendered {
    /// For a program that takes one text.
    pub fn whole(&self) -> String {
        format!("{}\n\n{}", self.system, self.user).trim().to_owned()
    }
}

fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILT_IN.files().filter_map(|file| Some((file.path().to_str()?.strip_suffix(".md")?, file.contents_utf8()?)))
}

impl Prompts {
    pub fn load(overrides: Option<&Path>) -> Result<Self> {
        let mut own = match overrides {
            Some(folder) => read(folder).with_context(|| format!("cannot read the prompts in {}", folder.display()))?,
            None => HashMap::new(),
        };
        let (mut templates, mut hashes) = (Environment::new(), HashMap::new());
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.set_trim_blocks(true);
        for (name, text) in built_in() {
            let text = own.remove(name).as_deref().unwrap_or(text).trim_start_matches('\u{feff}').replace('\r', "");
            let (system, user) = text.split_once(DIVIDER).unwrap_or(("", &text));
            for (part, source) in [("instructions", system), ("request", user)] {
                let added = templates.add_template_owned(format!("{name}.md {part}"), source.to_owned());
                added.with_context(|| format!("the prompt {name}.md is not a valid template"))?;
            }
            hashes.insert(name, hash(&text, 12));
        }
        Ok(Self { templates, hashes })
    }

    pub fn hash(&self, name: &str) -> &str {
        &self.hashes[name]
    }

    pub fn render(&self, name: &str, values: &Value) -> Result<Rendered> {
        let part = |part: &str| {
            let text = self.templates.get_template(&format!("{name}.md {part}")).and_then(|one| one.render(values));
            text.map(|text| text.trim().to_owned()).with_context(|| format!("the prompt {name}.md cannot be filled in"))
        };
        Ok(Rendered { system: part("instructions")?, user: part("request")?, hash: self.hashes[name].clone() })
    }
}

/// A misnamed template is an error, since the built-in one would be used unnoticed.
fn read(folder: &Path) -> Result<HashMap<String, String>> {
    let mut own = HashMap::new();
    for entry in std::fs::read_dir(folder)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        let Some(name) = file.strip_suffix(".md").filter(|name| *name != "README" && !name.starts_with('.')) else {
            continue;
        };
        if !built_in().any(|known| known.0 == name) {
            bail!("{file} replaces no prompt; the prompts are {}", listed(built_in().map(|known| known.0)));
        }
        own.insert(name.to_owned(), probe_formats::read_text(&folder.join(&file)).context(file.clone())?);
    }
    Ok(own)
}

/// Writes the built-in templates out, to be edited.
pub fn write_out(folder: &Path, overwrite: bool) -> Result<Vec<PathBuf>> {
    let stage = |(name, text): (&str, &str)| {
        let path = folder.join(format!("{name}.md"));
        let file = Staged::new(&path, overwrite).with_context(|| format!("cannot write {}", path.display()))?;
        std::fs::write(file.path(), text)?;
        Ok((path, file))
    };
    let staged: Vec<(PathBuf, Staged)> = built_in().map(stage).collect::<Result<_>>()?;
    staged.into_iter().map(|(path, file)| Ok(file.commit_unsynced().map(|()| path)?)).collect()
}
