//! Running each fix's own tests on both trees. They should fail on the snapshot, and pass on the fixed tree.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use probe_model::display::{count, counted, listed};
use probe_repo::{HiddenTests, language_name};
use probe_sandbox::Ending;
use serde_json::json;

use super::tree::Fixable;
use crate::Outcome;
use crate::audit::{Subject, in_tree};
use crate::cells::{Cells, abridged};
use crate::stage::Stage;

const TIME_LIMIT: Duration = Duration::from_secs(1800);
const LONGEST_LOG: usize = 4000;
const PLACEHOLDER: &str = "{tests}";

pub(super) fn check(
    stage: &Stage,
    buggy: &Subject,
    fixed: &Subject,
    command: Option<&str>,
    outcome: &mut Outcome,
) -> Result<()> {
    let (name, tree) = (buggy.name.as_str(), fixed.fixed.as_ref().context("it has no fixed tree")?);
    let (bugs, mut due) = (Fixable::all(&stage.writer.read(), name)?, Vec::new());
    for (one, _) in bugs.iter().zip(&tree.repairs).filter(|(_, repair)| repair.is_applied) {
        due.extend(tree.repository.hidden_tests(&buggy.commit, &buggy.scope, one.tests())?.map(|tests| (one, tests)));
    }
    let environment = stage.writer.read().row("environments", &[("repo", name)])?.unwrap_or_default();
    let command = command.unwrap_or(environment.text("test_command"));
    if due.is_empty() || stage.request.asking.dry_run {
        return Ok(());
    }
    if buggy.sandbox.is_none() || command.is_empty() {
        let (bugs, lack) =
            (counted(due.len(), "bug"), if buggy.sandbox.is_none() { "an environment" } else { "--test" });
        outcome.warnings.push(format!("{name}: the hidden tests of {bugs} were not run; that needs {lack}"));
        return Ok(());
    }

    let activity = format!("{name}: running the hidden tests");
    let results =
        stage.asker_of(None).each_within(stage.settings.agents_at_once, &activity, &due, |(one, tests)| {
            let command = with_tests(command, one, tests)?;
            let run = |subject: &Subject| -> Result<(&str, String)> {
                let tested = match tree.with_tests(&subject.commit, tests) {
                    Ok(tested) => probe_plan::archive(&tested)?,
                    Err(error) => return Ok(("not_run", format!("The tests do not apply: {error}"))),
                };
                let container = subject.container_with(&tested, TIME_LIMIT, stage.job)?;
                let output = container.run(&in_tree(&format!("exec 2>&1\n{command}"), TIME_LIMIT), stage.job)?;
                let result = match output.ending {
                    Ending::Exited(0) => "passed",
                    // The shell's codes for a command that it cannot start.
                    Ending::Exited(126 | 127) => "not_run",
                    Ending::Cancelled => bail!("cancelled"),
                    _ => "failed",
                };
                Ok((result, abridged(String::from_utf8_lossy(&output.stdout).trim(), LONGEST_LOG)))
            };
            let (before, after) = (run(buggy)?, run(fixed)?);
            let log = format!("$ {command}\n\nOn the snapshot:\n{}\n\nOn the fixed tree:\n{}", before.1, after.1);
            let cells = json!({ "on_buggy": before.0, "on_fixed": after.0, "log": log });
            stage.writer.edit(|edit| edit.update("repairs", &one.chosen(), cells))?;
            Ok((before.0, after.0))
        })?;

    let odd = due.iter().zip(&results).filter(|(_, result)| **result != ("failed", "passed"));
    let odd: Vec<String> =
        odd.map(|((one, _), (before, after))| format!("{} ({before}, then {after})", one.bug.text("bug_id"))).collect();
    outcome.done.push(format!(
        "{name}: the hidden tests fail on the snapshot and pass on the fixed tree for {} of {}.",
        count(due.len() - odd.len()),
        counted(due.len(), "bug")
    ));
    outcome
        .warnings
        .extend((!odd.is_empty()).then(|| format!("{name}: their tests do not show the fix: {}", listed(odd))));
    Ok(())
}

/// The command for the tests that a bug names, or else for the test files that come with its fix.
fn with_tests(command: &str, bug: &Fixable, tests: &HiddenTests) -> Result<String> {
    let mut names: Vec<&str> = bug.given.iter().flat_map(|given| given.text("tests").lines()).collect();
    if names.is_empty() {
        names.extend(tests.files.iter().map(String::as_str).filter(|path| language_name(path).is_some()));
    }
    let names = shlex::try_join(names).context("a test's name holds a NUL")?;
    Ok(if command.contains(PLACEHOLDER) { command.replace(PLACEHOLDER, &names) } else { format!("{command} {names}") })
}
