//! Keeping a configuration to one way of auditing, and one way of auditing to one configuration.

use anyhow::{Result, bail};
use probe_model::Row;
use probe_store::Study;
use serde_json::json;

use super::finder::Finder;
use super::subject::Subject;
use crate::cells::{Cells, hash};
use crate::runs::RunName;

/// How a pass is made, but for the model and the harness, which its run names.
pub(super) struct Method<'a> {
    pub finder: &'a Finder,
    pub prompt_hash: &'a str,
    /// The budget of the `explore` harness.
    pub calls: Option<u32>,
}

impl Method<'_> {
    /// Its cells in `audits`.
    pub fn cells(&self, subject: &Subject) -> serde_json::Value {
        let method =
            hash(&json!([self.finder.identity(), self.prompt_hash, subject.tools(), self.calls]).to_string(), 12);
        let image = subject.sandbox.as_ref().map(|sandbox| &sandbox.image);
        json!({ "finder": self.finder.name(), "tools": subject.tools(), "method": method, "image": image })
    }

    /// `others` are the repositories that this call audits too.
    pub fn check(&self, study: &Study, name: &RunName, subject: &Subject, others: &[Subject]) -> Result<()> {
        let (config, cells) = (name.config, self.cells(subject));
        if subject.sandbox.is_none() && !matches!(self.finder, Finder::BuiltIn) {
            bail!("{} runs in a container, and so needs an environment", self.finder.name());
        }
        if let Some(other) = others.iter().find(|other| other.tools() != subject.tools()) {
            bail!("only one of it and {} has an environment; give both one, or audit with --read-only", other.name);
        }
        let agrees = |pass: &Row, column: &str| pass.get(column).unwrap_or_default() == &cells[column];
        for run in study.rows("runs", &[])? {
            let (run_id, is_own) = (("run_id", run.text("run_id")), run.text("config") == config);
            let here = [run_id, ("repo", &subject.name)];
            if is_own && study.count("audits", &here)? == 0 && study.count("coverage", &here)? > 0 {
                bail!("the run {} was added from elsewhere; name another configuration", run_id.1);
            }
            let theirs = RunName::of(&run, config);
            let is_same_model =
                (theirs.model, theirs.effort, theirs.harness) == (name.model, name.effort, name.harness);
            for pass in study.rows("audits", &[run_id, ("state", "done")])? {
                let (is_here, finder, tools) =
                    (pass.text("repo") == subject.name, pass.text("finder"), pass.text("tools"));
                match (is_own, agrees(&pass, "method"), is_here, agrees(&pass, "image")) {
                    (true, false, ..) => bail!(
                        "{config} began with the finder {finder} and the tools {tools:?}, and those, its command, its prompt or its calls \
                         differ now; go on as it began, or name another configuration"
                    ),
                    (true, _, true, false) => {
                        bail!("{config} began in another image of it; name another configuration")
                    }
                    // It would get the other's stored answers, and pass for a second sample.
                    (false, true, true, true) if is_same_model => {
                        bail!("{} is this very audit; give that more --repeats instead", run.text("config"))
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
