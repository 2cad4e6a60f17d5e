//! Two readings of each report that know nothing of each other: a judge reads the code, and a script runs it.

use std::time::Duration;

use anyhow::{Result, bail};
use probe_model::Row;
use probe_model::display::{count, counted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tree::stored_tree;
use crate::Outcome;
use crate::ask::{Asked, Asker, Question};
use crate::audit::{Subject, Workspace};
use crate::cells::{Cells, abridged};
use crate::report::Report;
use crate::stage::Stage;
use crate::stages::describe_failures;

/// The lines on each side of a report's own that are shown with it.
const SURROUNDINGS: u32 = 40;
const LONGEST_CODE: usize = 40_000;
const LONGEST_LOG: usize = 4000;
const TIME_LIMIT: Duration = Duration::from_secs(3600);
const SUCCESS: &str = "[exit code 0]";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Reading {
    Genuine,
    NotEstablished,
    NotABug,
    Unverifiable,
}

#[derive(Deserialize, JsonSchema)]
struct Opinion {
    reasoning: String,
    reading: Reading,
}

#[derive(Deserialize, JsonSchema)]
struct Reproduction {
    /// For `sh`. It prints REPRODUCED or CONTRADICTED.
    script: String,
    /// The test that the report names, as the report spells it, or null.
    cited_test: Option<String>,
    cited_test_command: Option<String>,
}

struct Case<'a> {
    subject: &'a Subject,
    report: Report,
    /// Its row of `readings` so far.
    stored: Row,
}

pub(crate) fn examine(stage: &Stage, read_only: bool, outcome: &mut Outcome) -> Result<()> {
    let (asker, coverage, mut examined) = (stage.asker()?, stage.coverage()?, [0, 0]);
    if coverage.is_empty() {
        bail!("there is no run to examine; make one with `probe audit`");
    }
    let mut failures = Vec::new();
    for repo in stage.repos.iter().filter(|repo| coverage.iter().any(|covered| covered["repo"] == repo["repo"])) {
        let (name, mut sides) = (repo.text("repo"), [Vec::new(), Vec::new()]);
        for run in &stage.runs {
            let findings = stage.writer.read().rows("findings", &[("run_id", run.text("run_id")), ("repo", name)])?;
            sides[usize::from(run.text("tree") == "fixed")].extend(findings);
        }
        let mut open = || -> Result<_> {
            let buggy = Subject::for_stage(stage, repo, read_only, outcome)?;
            let fixed = (!sides[1].is_empty()).then(|| buggy.control(stored_tree(&stage.writer.read(), repo, &buggy)?));
            Ok([fixed.transpose()?, Some(buggy)])
        };
        let [fixed, buggy] = match open() {
            Ok(subjects) => subjects,
            Err(error) => {
                outcome.left.push(format!("Cannot examine the findings in {name}: {error:#}."));
                continue;
            }
        };
        let mut cases = Vec::new();
        for (subject, findings) in buggy.iter().chain(&fixed).zip(&sides) {
            for report in findings.iter().map(|finding| Report::new(finding, "finding_id")) {
                let stored = stage.writer.read().row("readings", &[("finding_id", &report.id)])?.unwrap_or_default();
                cases.push(Case { subject, report, stored });
            }
        }
        let environment = stage.writer.read().row("environments", &[("repo", name)])?.unwrap_or_default();
        let unread: Vec<&Case> = cases.iter().filter(|case| case.stored.text("judge") != asker.judge()).collect();
        let unrun: Vec<&Case> = cases
            .iter()
            .filter(|case| case.subject.sandbox.is_some() && !case.stored.contains_key("execution"))
            .collect();
        let store = |case: &Case, asked: Asked<Value>| -> Result<Asked<Value>> {
            if let Some(cells) = asked.answer() {
                stage.writer.edit(|edit| edit.upsert("readings", &[("finding_id", &case.report.id)], cells.clone()))?;
            }
            Ok(asked)
        };
        let read =
            asker.each(&format!("{name}: reading the reports"), &unread, |case| store(case, read(asker, case)?))?;
        let run = asker.each_within(
            stage.settings.agents_at_once,
            &format!("{name}: running the reports"),
            &unrun,
            |case| store(case, run(asker, case, environment.text("test_command"))?),
        )?;
        for (sum, results) in examined.iter_mut().zip([read, run]) {
            *sum += results.iter().filter_map(Asked::answer).count();
            failures.extend(results.iter().filter_map(Asked::failure).cloned());
        }
    }
    outcome.done.push(format!(
        "The judge read {}, and a script was run for {}.",
        counted(examined[0], "report"),
        count(examined[1])
    ));
    outcome.left.extend(describe_failures(&failures, "reading"));
    Ok(())
}

impl Case<'_> {
    fn values(&self) -> Result<Value> {
        let Report { file, line_start, line_end, .. } = &self.report;
        let (first, last) = (line_start.saturating_sub(SURROUNDINGS).max(1), line_end.saturating_add(SURROUNDINGS));
        let code = self.subject.snapshot.lines(file, first, if *line_start == 0 { u32::MAX } else { last })?;
        let numbered =
            |code: String| (first..).zip(code.lines()).map(|(number, line)| format!("{number}\t{line}\n")).collect();
        let code: String = code.map_or("[The repository has no such lines.]".to_owned(), numbered);
        Ok(json!({ "report": self.report.for_prompt(), "code": abridged(code.trim_end(), LONGEST_CODE) }))
    }
}

fn read(asker: &Asker, case: &Case) -> Result<Asked<Value>> {
    let asked = asker.ask(&Question::new("read", case.report.id.clone(), case.values()?), |_: &Opinion| Ok(()))?;
    asked.try_map(|Opinion { reasoning, reading }, receipt| {
        Ok(json!({ "judge": asker.judge(), "reading": reading, "reasoning": reasoning, "request_id": receipt.request_id }))
    })
}

fn run(asker: &Asker, case: &Case, test_command: &str) -> Result<Asked<Value>> {
    let (Case { subject, report, .. }, mut values) = (case, case.values()?);
    values["test_command"] = test_command.into();
    let (workspace, question) =
        (Workspace::new(subject, asker, TIME_LIMIT), Question::new("reproduce", report.id.clone(), values));
    let check = |answer: &Reproduction| match (&answer.cited_test, &answer.cited_test_command) {
        (_, command)
            if command.iter().chain([&answer.script]).any(|text| text.len() > 100_000 || text.contains('\0')) =>
        {
            Err("a script may have 100,000 bytes, and no NUL among them".to_owned())
        }
        (Some(test), Some(_))
            if test.is_empty() || !report.description.contains(test) && !report.title.contains(test) =>
        {
            Err(format!("the report does not name {test:?}"))
        }
        (Some(_), None) | (None, Some(_)) => Err("cited_test and its command are both given, or both null".to_owned()),
        _ => Ok(()),
    };
    let asked = asker.ask(&Question { toolbox: Some(&workspace), setting: subject.setting(), ..question }, check)?;
    if asker.is_dry_run() {
        return Ok(Asked::Pending);
    }
    asked.try_map(|Reproduction { script, cited_test, cited_test_command }, _| {
        let afresh = |script: &str| Workspace::new(subject, asker, TIME_LIMIT).shell(script);
        let (printed, tested) = (afresh(&script)?, cited_test_command.as_deref().map(afresh).transpose()?);
        anyhow::ensure!(!asker.job.is_cancelled(), "cancelled");
        let says = |word: &str| printed.lines().any(|line| line.trim() == word);
        let execution = match (printed.ends_with(SUCCESS), says("REPRODUCED"), says("CONTRADICTED")) {
            (true, true, false) => "reproduced",
            (true, false, true) => "contradicted",
            _ => "script_failed",
        };
        let result = tested.as_ref().map(|printed| match printed.rsplit('\n').next().unwrap_or_default() {
            SUCCESS => "passed",
            "[exit code 126]" | "[exit code 127]" => "not_run",
            _ => "failed",
        });
        let cited = cited_test_command.zip(tested).map(|(command, printed)| format!("\n\n$ {command}\n{}", abridged(&printed, LONGEST_LOG)));
        let log = abridged(&printed, LONGEST_LOG) + &cited.unwrap_or_default();
        Ok(json!({ "execution": execution, "cited_test": cited_test, "cited_test_result": result, "script": script, "log": log }))
    })
}
