//! Asking whether two reports are of one bug. The judge sees the reports alone, never their signals.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::ask::{Asked, Asker, Question};
use crate::report::Report;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Ruling {
    /// A few sentences that compare the two reports and lead to the verdict.
    pub reasoning: String,
    /// True if the two reports are duplicates under the rule that you were given.
    pub is_duplicate: bool,
}

/// `prompt` holds the rule: `match` for scoring and merging, or a stricter one.
pub(crate) fn rule(asker: &Asker, prompt: &'static str, a: &Report, b: &Report, repeat: u32) -> Result<Asked<Ruling>> {
    let values = json!({ "a": a.for_prompt(), "b": b.for_prompt() });
    asker.ask(&Question { repeat, ..Question::new(prompt, format!("{} and {}", a.id, b.id), values) }, |_| Ok(()))
}
