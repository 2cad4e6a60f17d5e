//! Handing a question with tools to an agent elsewhere, which gets a folder in place of the tools.

use std::path::PathBuf;

use anyhow::{Context, Result};
use probe_agents::Conversation;
use probe_model::UsageError;
use probe_repo::{Repository, Snapshot};
use serde_json::json;

use super::{Asker, Route, Toolbox};
use crate::cells::hash;

/// What a toolbox's tools look at.
pub(crate) struct Exportable<'a> {
    pub snapshot: &'a Snapshot,
    pub commit: &'a str,
    /// Where the agent may read other commits too.
    pub history: Option<&'a Repository>,
}

impl Asker<'_> {
    pub fn hands_out_workspaces(&self) -> bool {
        self.workspaces.is_some()
    }

    /// Takes the tools out of the conversation, and returns the folder that stands in for them.
    pub(super) fn hand_out(&self, toolbox: &dyn Toolbox, conversation: &mut Conversation) -> Result<Option<PathBuf>> {
        let Some(workspaces) = &self.workspaces else { return Ok(None) };
        let refusal =
            || UsageError("this stage's agent needs the workbench's own tools; leave out --workspaces".to_owned());
        let Exportable { snapshot, commit, history } = toolbox.exportable().ok_or_else(refusal)?;
        let note = self.prompts.render("workspace", &json!({ "has_history": history.is_some() }))?.whole();
        conversation.system += &format!("\n\n{note}");
        conversation.tools.clear();

        // The name says neither which repository this is, nor which tree.
        let folder = std::path::absolute(workspaces)?.join(hash(&format!("{commit} {}", history.is_some()), 12));
        let write = || -> Result<()> {
            std::fs::create_dir_all(workspaces)?;
            let staged = tempfile::tempdir_in(workspaces)?;
            let tree = staged.path().join("tree");
            probe_plan::unpack(&probe_plan::archive(snapshot)?, &tree)?;
            history.map(|clone| clone.lend_history(&tree, commit)).transpose()?;
            Ok(std::fs::rename(tree, &folder)?)
        };
        if matches!(self.route, Route::Batch(Some(_))) && !folder.exists() {
            write().with_context(|| format!("cannot write {}", folder.display()))?;
        }
        Ok(Some(folder))
    }
}
