//! Making a reference set from a base commit and patches. Its bugs have no description, and lie where their hunks do.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use probe_model::display::counted;
use probe_model::{Job, UsageError};
use probe_repo::Scope;
use probe_store::Writer;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use super::tasks::{self, PatchSet};
use super::tree;
use crate::cells::Cells;
use crate::repos::{name_of, refuse_credentials};
use crate::runs::check_name;
use crate::stage::{open, repo_row};
use crate::{Outcome, clones};

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct NewPatches {
    /// Of patches, of one SWE-sweep task, or of many.
    pub folder: PathBuf,
    /// The repository's folder or URL. A task names its own.
    pub location: Option<String>,
    pub name: Option<String>,
    /// The base commit. A task names its own.
    pub snapshot: Option<String>,
    pub source_root: Option<String>,
}

/// Every file is read before anything is added. After that, one task that cannot be added does not stop the others.
pub fn add_patches(study: &Path, new: &NewPatches, job: &Job) -> Result<Outcome> {
    let (writer, sets, mut outcome) = (open(study)?, tasks::read(&new.folder)?, Outcome::default());
    if sets.len() > 1 && [&new.location, &new.name, &new.snapshot, &new.source_root].iter().any(|given| given.is_some())
    {
        bail!(UsageError("a folder of several tasks takes no clone, name, snapshot or source root".to_owned()));
    }
    for set in &sets {
        anyhow::ensure!(!job.is_cancelled(), "cancelled");
        match add(&writer, set, new, job, &mut outcome).with_context(|| format!("cannot add {}", set.folder.display()))
        {
            Err(error) if sets.len() > 1 => outcome.left.push(format!("{error:#}")),
            added => added?,
        }
    }
    Ok(outcome)
}

fn add(writer: &Writer, set: &PatchSet, new: &NewPatches, job: &Job, outcome: &mut Outcome) -> Result<()> {
    let Some((location, base)) =
        new.location.as_ref().or(set.url.as_ref()).zip(new.snapshot.as_ref().or(set.base.as_ref()))
    else {
        bail!(UsageError("patches need their repository and base commit; give --clone and --snapshot".to_owned()));
    };
    refuse_credentials(location)?;
    let (clone, path) = clones::fetch(location, job)?;
    let from_url = set.url.as_deref().and_then(probe_repo::github::name_in);
    let name = new.name.clone().or(from_url).map_or_else(|| name_of(&clone, location), Ok)?;
    check_name(&name, "repository")?;
    let commit = clone.commit_id(base)?;
    let snapshot = clone.snapshot(&commit)?;
    let scope = Scope::new(&new.source_root.clone().map_or_else(|| snapshot.suggest_source_root(&name), Ok)?, &[])?;
    let size = snapshot.measure(&scope)?;
    job.describe(&format!("{name}: applying the fixes"));

    writer.edit(|edit| -> Result<()> {
        if let Some(twin) = edit.rows("repos", &[])?.iter().find(|repo| repo.text("repo").eq_ignore_ascii_case(&name)) {
            bail!("the study already has {}; give another --name, or `probe remove` it", twin.text("repo"));
        }
        let repo = json!({
            "repo": name, "language": size.language, "snapshot": commit, "files": size.files, "lines": size.lines,
            "tests": set.visible_tests,
        });
        edit.insert("repos", repo)?;
        let url = set.url.iter().chain([location]).find(|url| url.starts_with("https://") && refuse_credentials(url).is_ok());
        edit.insert("sources", json!({ "repo": name, "url": url, "source_root": scope.source_root, "method": "patches" }))?;
        for bug in &set.bugs {
            let (id, title) = (format!("{name}@{}", bug.id.trim()), format!("The bug that {} fixes", bug.id));
            edit.insert("bugs", json!({ "bug_id": id, "repo": name, "title": title, "description": "" }))?;
            edit.insert("patches", json!({ "bug_id": id, "patch": bug.patch, "test_patch": bug.test_patch, "tests": bug.tests.join("\n") }))?;
        }
        outcome.done.push(format!("Added {name} at {commit:.10} with {}, to be audited under {}.", counted(set.bugs.len(), "bug"), scope.source_root));
        let repo = repo_row(edit, &name)?;
        let tree = tree::renew(edit, &repo, &clone, &scope, outcome)?;
        let mut outside = 0;
        for (mut bug, repair) in edit.rows("bugs", &[("repo", &name)])?.into_iter().zip(&tree.repairs) {
            let places: Vec<_> = repair.hunks.iter().filter_map(|hunk| hunk.buggy.as_ref()).collect();
            let Some(place) = places.iter().max_by_key(|place| (scope.audits(&place.file), place.end - place.start)) else { continue };
            outside += usize::from(!scope.fitted_to(&snapshot).audits(&place.file));
            bug.extend([("file", json!(place.file)), ("line_start", json!(place.start)), ("line_end", json!(place.end))].map(|(column, cell)| (column.to_owned(), cell)));
            bug.extend(clones::missing_snippet(&snapshot, &bug)?.map(|code| ("code_snippet".to_owned(), code.into())));
            edit.update("bugs", &[("bug_id", bug.text("bug_id"))], bug.clone())?;
        }
        outcome.warnings.extend((outside > 0).then(|| format!("{name}: no pass will hold the files of {}; --source-root widens the plan", counted(outside, "bug"))));
        clones::remember(&name, &path)
    })
}
