//! The commands that change a study, or show how its stages stand.

mod arguments;
mod audit;
mod commands;
mod control;
mod text;

pub use arguments::PipelineCommand;
pub use commands::run;
