//! What is said to a model and by it, in no provider's terms.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Protocol, Schema, Tool};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// The form of the final answer.
    pub schema: Option<Schema>,
    /// For the protocols that take one: Chat and Gemini.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    User(String),
    Assistant(Reply),
    /// One result for each call of the reply before.
    ToolResults(Vec<ToolResult>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Made up from the call's place in the conversation where the provider gives none.
    pub id: String,
    pub name: String,
    /// JSON text as the model wrote it, so perhaps malformed.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call_id: String,
    pub name: String,
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// What the model said, without its reasoning.
    pub text: String,
    pub tool_calls: Vec<ToolCall>,
    pub ending: Ending,
    pub native: Option<Native>,
}

impl Reply {
    /// A complete reply of text alone.
    pub fn saying(text: &str) -> Reply {
        Reply { text: text.to_owned(), tool_calls: Vec::new(), ending: Ending::Complete, native: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The model finished its turn, with an answer or with tool calls.
    Complete,
    /// The cap or the context window cut the reply off.
    Truncated,
    /// The provider wants the conversation sent again with this reply at its end.
    Paused,
    /// The model or a filter declined, for this reason.
    Refused(String),
}

/// A reply in its provider's own items, whose signatures and hidden reasoning have to come back unchanged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Native {
    pub protocol: Protocol,
    pub items: Vec<Value>,
    /// The reasoning tokens behind the items. They are billed again as input, however short their encrypted form is.
    #[serde(default)]
    pub hidden_tokens: u64,
}
