//! The pull requests and issues behind the commits. They are stored, so that a later edit on GitHub changes no prompt.

use std::collections::HashMap;

use anyhow::{Context, Result};
use probe_agents::read_key;
use probe_model::Row;
use probe_repo::github::{self, Links};
use serde_json::json;

use super::{Fix, Site};
use crate::Outcome;
use crate::cells::Cells;

const STORED_AT_ONCE: usize = 500;

/// Returns whether every commit was looked up.
pub(super) fn add(
    site: &Site,
    source: &Row,
    commits: &mut [Fix],
    no_links: bool,
    outcome: &mut Outcome,
) -> Result<bool> {
    if no_links {
        return Ok(false);
    }
    let stored = |site: &Site| -> Result<HashMap<String, Links>> {
        let rows = site.stage.writer.read().rows("links", &[("repo", site.name)])?;
        let read = |row: &Row| Some((row.text("commit").to_owned(), serde_json::from_str(row.text("linked")).ok()?));
        Ok(rows.iter().filter_map(read).collect())
    };
    let mut known = stored(site)?;
    let missing: Vec<String> =
        commits.iter().map(|fix| fix.commit.id.clone()).filter(|id| !known.contains_key(id)).collect();
    if !missing.is_empty() && !site.stage.request.asking.dry_run {
        if fetch(site, source, &missing)
            .context("its linked issues cannot be read (--no-links goes on without them)")?
        {
            known = stored(site)?;
        } else {
            outcome.warnings.push(format!(
                "{}: no linked issues or pull requests are used, as the settings name no GitHub token or it is not on GitHub",
                site.name
            ));
        }
    }
    commits.iter_mut().for_each(|fix| fix.links = known.remove(&fix.commit.id));
    Ok(commits.iter().all(|fix| fix.links.is_some()))
}

/// Returns whether there was anybody to ask.
fn fetch(site: &Site, source: &Row, commits: &[String]) -> Result<bool> {
    let Some(settings) = &site.stage.settings.github else { return Ok(false) };
    let own_name = (site.name.split('/').count() == 2).then(|| site.name.to_owned());
    let name = github::name_in(source.text("url")).or(own_name).or(site.clone.github_name()?);
    let token = read_key(settings.key_env.as_deref(), settings.key_entry.as_deref())?;
    let Some((name, token)) = name.zip(token) else { return Ok(false) };

    let client = github::Client::new(&settings.endpoint, token.expose())?;
    site.stage.job.describe(&site.activity("reading linked issues"));
    for commits in commits.chunks(STORED_AT_ONCE) {
        let mut found = Vec::new();
        let result =
            client.links(&name, commits, site.stage.job, &mut |commit, links| found.push((commit.to_owned(), links)));
        site.stage.writer.edit(|edit| -> Result<()> {
            for (commit, links) in found {
                let linked = json!({ "linked": serde_json::to_string(&links)? });
                edit.upsert("links", &[("repo", site.name), ("commit", &commit)], linked)?;
            }
            Ok(())
        })?;
        result?;
    }
    Ok(true)
}
