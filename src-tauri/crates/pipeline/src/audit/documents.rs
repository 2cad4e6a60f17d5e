//! The context documents: one for the finders and one for the panel. Each is written once, and then serves everybody.

use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::subject::Subject;
use super::workspace::Workspace;
use crate::Outcome;
use crate::ask::{Asked, Asker, Question};
use crate::cells::Cells;
use crate::stage::Stage;
use crate::stages::describe_failures;

const TIME_LIMIT: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy)]
pub(super) struct Kind {
    name: &'static str,
    prompt: &'static str,
    most_lines: usize,
}

pub(super) const FOR_FINDERS: Kind = Kind { name: "audit", prompt: "context", most_lines: 350 };
pub(super) const FOR_PANEL: Kind = Kind { name: "panel", prompt: "panel-context", most_lines: 200 };

#[derive(Deserialize, JsonSchema)]
struct Document {
    /// The whole document, in Markdown.
    document: String,
}

pub(super) fn stored(stage: &Stage, subject: &Subject, kind: Kind) -> Result<Option<String>> {
    let row = stage.writer.read().row("documents", &[("repo", &subject.name), ("kind", kind.name)])?;
    Ok(row.map(|row| row.text("text").to_owned()).filter(|text| !text.is_empty()))
}

/// Each subject's document, where it has one by now. A dry run gets a stand-in of a likely size.
pub(super) fn ensure(
    stage: &Stage,
    asker: &Asker,
    subjects: &[Subject],
    kind: Kind,
    outcome: &mut Outcome,
) -> Result<Vec<Option<String>>> {
    let written =
        asker.each_within(stage.settings.agents_at_once, "Writing context documents", subjects, |subject| {
            if let Some(text) = stored(stage, subject, kind)? {
                return Ok(Ok(text));
            }
            let workspace = Workspace::new(subject, asker, TIME_LIMIT);
            let question = Question::new(kind.prompt, subject.name.clone(), json!({ "most_lines": kind.most_lines }));
            let asked = asker.ask(
                &Question { toolbox: Some(&workspace), setting: subject.setting(), ..question },
                |answer: &Document| match answer.document.trim().lines().count() {
                    0 => Err("the document is empty".to_owned()),
                    lines if lines > kind.most_lines => {
                        Err(format!("the document has {lines} lines, and may have {}", kind.most_lines))
                    }
                    _ => Ok(()),
                },
            )?;
            let Asked::Answered(Document { document }, receipt) = asked else {
                return Ok(Err(asked.failure().cloned()));
            };
            let cells = json!({ "model": asker.judge(), "request_id": receipt.request_id, "text": document.trim() });
            stage
                .writer
                .edit(|edit| edit.upsert("documents", &[("repo", &subject.name), ("kind", kind.name)], cells))?;
            Ok(Ok(document.trim().to_owned()))
        })?;
    let document = |(subject, written): (&Subject, Result<String, _>)| {
        let failure = match written {
            Ok(text) => return Some(text),
            Err(failure) => failure,
        };
        if asker.is_dry_run() {
            asker.foresee(15.0, 25_000, 800);
            return Some(format!(
                "{}{}",
                subject.name,
                "A line of the context document, which is yet to be written.\n".repeat(kind.most_lines)
            ));
        }
        outcome.left.extend(describe_failures(&failure, "context document"));
        outcome.left.push(format!("{} has no context document for the {} yet.", subject.name, kind.name));
        None
    };
    Ok(subjects.iter().zip(written).map(document).collect())
}
