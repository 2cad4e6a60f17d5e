//! One attempt at asking a model, over four protocols or through a batch file.
//!
//! A [`Client`] sends a [`Conversation`] to a [`Model`] of its [`Provider`] and returns an [`Attempt`]: a [`Reply`]
//! or a classified [`Failure`], with the [`Usage`] that [`Prices`] turn into dollars. [`batch`] writes the same
//! requests and reads the same attempts as lines of a file. A [`Schema`] tells the model what to answer, and
//! [`parse_answer`] holds it to that. Nothing here retries, waits or stores.

mod answer;
mod attempt;
pub mod batch;
mod classify;
mod client;
mod conversation;
mod endpoint;
mod error;
mod estimate;
mod keys;
mod prices;
mod protocols;
mod schema;
mod scrub;
mod settings;

pub use answer::parse_answer;
pub use attempt::{Attempt, Failure, FailureKind};
pub use client::{Client, Forwarded, Head};
pub use conversation::{Conversation, Ending, Message, Native, Reply, ToolCall, ToolResult};
pub use error::Error;
pub use estimate::{likely_input_tokens, most_input_tokens};
pub use keys::{Secret, read_key, store_key};
pub use prices::{Prices, Usage};
pub use protocols::request_body;
pub use schema::{Schema, Tool};
pub use settings::{Model, Protocol, Provider, SchemaMode};
