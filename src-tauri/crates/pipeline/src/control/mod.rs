//! The control experiment: the same repository with its reference bugs removed.
//!
//! `tree` builds the fixed tree and records what became of each fix, and `hidden_tests` checks it. `patches` makes a
//! reference set from fixes alone, which `strict` matches findings against. `readings` has each report read and run, and
//! `adopt` turns a finding into a reference bug.

mod adopt;
mod hidden_tests;
mod patches;
mod readings;
pub(crate) mod strict;
mod tasks;
mod tree;

use anyhow::{Result, bail};

pub use self::adopt::adopt;
pub use self::patches::{NewPatches, add_patches};
pub(crate) use self::readings::examine;
pub(crate) use self::tree::{stored_tree, subject};
use crate::Outcome;
use crate::audit::Subject;
use crate::cells::Cells;
use crate::stage::Stage;

/// Builds each repository's fixed tree, and runs the hidden tests on both trees where there is an environment.
pub(crate) fn prepare(stage: &Stage, test_command: Option<&str>, outcome: &mut Outcome) -> Result<()> {
    if stage.repos.is_empty() {
        bail!("there is no repository; add one with `probe add-repo` or `probe add-patches`");
    }
    for repo in stage.repos.iter().take_while(|_| !stage.job.is_cancelled()) {
        let name = repo.text("repo");
        let mut prepare = || -> Result<()> {
            stage.job.describe(&format!("{name}: applying the fixes"));
            let runnable = Subject::if_runnable(stage, name, outcome)?;
            let buggy = runnable.map_or_else(|| Subject::open(&stage.writer.read(), repo), Ok)?;
            let fixed = subject(stage.writer, repo, &buggy, outcome)?;
            hidden_tests::check(stage, &buggy, &fixed, test_command, outcome)
        };
        if let Err(error) = prepare() {
            outcome.left.push(format!("Cannot prepare the control of {name}: {error:#}."));
        }
    }
    Ok(())
}
