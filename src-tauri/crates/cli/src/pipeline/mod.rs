//! The commands that change a study, or show how its stages stand.

mod arguments;
mod commands;
mod text;

pub use arguments::PipelineCommand;
pub use commands::run;
