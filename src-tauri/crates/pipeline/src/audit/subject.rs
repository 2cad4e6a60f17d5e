use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use probe_model::display::{counted, listed};
use probe_model::{Job, Row};
use probe_plan::Tree;
use probe_repo::{FixedTree, History, Scope, Snapshot};
use probe_sandbox::{Command, Container, Engine};
use probe_store::Study;

use crate::cells::{Cells, hash};
use crate::stage::{Stage, repo_row};
use crate::{Outcome, clones};

/// Where the tree lies in a container.
pub(super) const FOLDER: &str = "/app";
/// A container outlives its work's time limit by this much before it ends by itself.
const GRACE: Duration = Duration::from_secs(1800);
/// Some test suites need a repository. This one has a single commit, which says nothing of when it was made.
/// Its arguments are files to remove. Python would take its caches for those of a changed file of the same size and time.
const ONE_COMMIT: &str = "rm -rf .git \"$@\" || exit 1
    find . -name site-packages -prune -o -name __pycache__ -prune -exec rm -rf {} + 2>/dev/null
    export GIT_AUTHOR_DATE=2000-01-01T00:00:00Z GIT_COMMITTER_DATE=2000-01-01T00:00:00Z
    { git init -q && git add -A && git -c user.name=snapshot -c user.email=snapshot@example.com commit -qm Snapshot; } 2>/dev/null
    exit 0";

/// One repository's snapshot or its fixed tree, ready to be audited.
pub(crate) struct Subject {
    pub name: String,
    pub commit: String,
    pub snapshot: Snapshot,
    pub scope: Scope,
    /// Only ever asked about the snapshot.
    pub history: History,
    pub sandbox: Option<Sandbox>,
    pub fixed: Option<FixedTree>,
    /// Whether its agents work elsewhere, on a copy of the tree.
    is_outside: bool,
    tree: OnceLock<Result<Tree, String>>,
}

#[derive(Clone)]
pub(crate) struct Sandbox {
    pub engine: Engine,
    /// By its digest, so that a tag which has moved changes nothing.
    pub image: String,
    pub owner: String,
}

/// The label of a study's containers. Only the process that writes the study has any.
pub(crate) fn owner_of(study: &Path) -> String {
    hash(&study.canonicalize().unwrap_or_else(|_| study.to_owned()).to_string_lossy(), 16)
}

impl Subject {
    pub fn open(study: &Study, repo: &Row) -> Result<Self> {
        let (name, clone) = (repo.text("repo"), clones::open(repo)?);
        let commit = clones::resolve(&clone, repo.text("snapshot"))?;
        let snapshot = clone.snapshot(&commit)?;
        let scope = match study.row("sources", &[("repo", name)])? {
            Some(source) => clones::scope(&source)?,
            None => Scope::new(&snapshot.suggest_source_root(name)?, &[])?,
        };
        let history = History::new(&clone, &commit, false)?;
        Ok(Self {
            name: name.to_owned(),
            commit,
            snapshot,
            scope,
            history,
            sandbox: None,
            fixed: None,
            is_outside: false,
            tree: OnceLock::new(),
        })
    }

    /// The same repository, in the same environment, with its fixes applied.
    pub fn control(&self, fixed: FixedTree) -> Result<Self> {
        Ok(Self {
            name: self.name.clone(),
            commit: fixed.commit.clone(),
            snapshot: fixed.repository.snapshot(&fixed.commit)?,
            scope: self.scope.clone(),
            history: History::new(&fixed.repository, &fixed.commit, false)?,
            sandbox: self.sandbox.clone(),
            fixed: Some(fixed),
            is_outside: self.is_outside,
            tree: OnceLock::new(),
        })
    }

    /// With its environment, unless the work is to be `read_only`. An environment that cannot be started is
    /// an error: going on without it would change the experiment unnoticed.
    pub fn for_stage(stage: &Stage, repo: &Row, read_only: bool, outcome: &mut Outcome) -> Result<Self> {
        let mut subject = Self::open(&stage.writer.read(), repo)?;
        subject.is_outside = stage.request.asking.workspaces.is_some();
        let read_only = read_only || subject.is_outside;
        let environment = stage.writer.read().row("environments", &[("repo", &subject.name)])?;
        match environment.filter(|_| !read_only) {
            Some(environment) => {
                let engine = stage.engine().context("its environment needs a container engine (--read-only does without)")?;
                let image = environment.text("digest").to_owned();
                if engine.image_id(&image)?.is_none() {
                    bail!("the engine does not have its image {}; `probe environment` makes it again", environment.text("image"));
                }
                subject.sandbox = Some(Sandbox { engine, image, owner: stage.owner.to_owned() });
                let missing = &subject.tree()?.missing;
                let files = counted(missing.len(), "file");
                outcome.warnings.extend((!missing.is_empty()).then(|| format!("the clone lacks {files} of the snapshot: {}", listed(missing))));
            }
            None if read_only => {}
            None => outcome.warnings.push(format!(
                "{} has no environment, so agents can read its code and cannot run it; `probe environment` gives it one",
                subject.name
            )),
        }
        Ok(subject)
    }

    /// For agents whose work does not depend on a shell: the subject, if it has an environment and containers are on.
    pub fn if_runnable(stage: &Stage, name: &str, outcome: &mut Outcome) -> Result<Option<Self>> {
        let (repo, environments) = {
            let study = stage.writer.read();
            (repo_row(&study, name)?, study.count("environments", &[("repo", name)])?)
        };
        let is_runnable = environments > 0 && stage.settings.sandbox.engine.as_deref() != Some("none");
        let subject = is_runnable.then(|| Self::for_stage(stage, &repo, false, outcome));
        subject
            .transpose()
            .context("its agents cannot get their shell (engine = \"none\" in the settings does without)")
    }

    /// What an agent's tools show. Prompts do not name it, and equal ones about two snapshots are still two questions.
    pub fn setting(&self) -> String {
        format!("{} {}", self.commit, self.sandbox.as_ref().map_or("", |sandbox| &sandbox.image))
    }

    /// As a study records it.
    pub fn tools(&self) -> &'static str {
        match self.sandbox {
            _ if self.is_outside => "outside",
            Some(_) => "shell",
            None => "read",
        }
    }

    pub fn tree(&self) -> Result<&Tree> {
        let tree = self.tree.get_or_init(|| probe_plan::archive(&self.snapshot).map_err(|error| error.to_string()));
        tree.as_ref().map_err(|cause| anyhow!("{cause}"))
    }

    /// A container with the snapshot laid over whatever the image has in its place, such as installed packages.
    pub fn container(&self, time_limit: Duration, job: &Job) -> Result<Container> {
        self.container_with(self.tree()?, time_limit, job)
    }

    /// `tree` is this one's, with more files laid over it.
    pub fn container_with(&self, tree: &Tree, time_limit: Duration, job: &Job) -> Result<Container> {
        let sandbox = self.sandbox.as_ref().context("it has no environment")?;
        let container = sandbox.engine.start(&sandbox.image, &sandbox.owner, time_limit + GRACE)?;
        container.upload(FOLDER, &tree.tar)?;
        let mut tidy = in_tree(ONE_COMMIT, GRACE);
        tidy.words.push("sh".to_owned());
        tidy.words.extend(self.fixed.iter().flat_map(FixedTree::removed).map(|path| format!("./{path}")));
        let output = container.run(&tidy, job)?;
        match output.ending {
            probe_sandbox::Ending::Exited(0) => Ok(container),
            probe_sandbox::Ending::Cancelled => bail!("cancelled"),
            _ => bail!("the image's history cannot be removed: {}", String::from_utf8_lossy(&output.stderr).trim()),
        }
    }
}

pub(crate) fn in_tree(script: &str, timeout: Duration) -> Command {
    Command { folder: Some(FOLDER.to_owned()), ..Command::shell(script, timeout) }
}
