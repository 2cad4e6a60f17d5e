//! What OpenAI's two protocols share.

use serde_json::{Value, json};

use super::count;
use crate::schema::Dialect;
use crate::{Tool, ToolResult, Usage};

pub(super) fn function(tool: &Tool) -> Value {
    let lowered = Dialect::Openai.lower(&tool.parameters);
    let parameters = lowered.as_ref().unwrap_or(&tool.parameters);
    json!({"name": tool.name, "description": tool.description, "parameters": parameters, "strict": lowered.is_some()})
}

/// Neither protocol has a flag for a failed call.
pub(super) fn result_text(result: &ToolResult) -> String {
    if result.is_error { format!("Error: {}", result.text) } else { result.text.clone() }
}

/// The details are subsets of their totals, so they are taken out of them. Half a count is no count.
pub(super) fn usage(usage: &Value) -> Option<Usage> {
    let first = |pointers: &[&str]| pointers.iter().find_map(|pointer| count(usage.pointer(pointer)?));
    let prompt = first(&["/prompt_tokens", "/input_tokens"])?;
    let completion = first(&["/completion_tokens", "/output_tokens"])?;
    let cache_read = first(&[
        "/prompt_tokens_details/cached_tokens",
        "/input_tokens_details/cached_tokens",
        "/prompt_cache_hit_tokens",
    ]);
    let cache_write = first(&["/prompt_tokens_details/cache_write_tokens", "/input_tokens_details/cache_write_tokens"]);
    let reasoning = first(&["/completion_tokens_details/reasoning_tokens", "/output_tokens_details/reasoning_tokens"]);

    let cache_read = cache_read.unwrap_or(0).min(prompt);
    let cache_write = cache_write.unwrap_or(0).min(prompt - cache_read);
    // Some compatible servers leave reasoning out of the completion, and show it only in the total.
    let generated = first(&["/total_tokens"]).unwrap_or(0).saturating_sub(prompt).max(completion);
    let reasoning = reasoning.unwrap_or(0).max(generated - completion).min(generated);
    Some(Usage {
        input: prompt - cache_read - cache_write,
        cache_read,
        cache_write,
        cache_write_hour: 0,
        output: generated - reasoning,
        reasoning,
    })
}
