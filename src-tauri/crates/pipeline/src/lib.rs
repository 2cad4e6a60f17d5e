//! Everything that changes a study: the stages, and the edits that people make.
//!
//! [`run`] opens a study for writing and gives a [`Task`] its `Stage`. A stage asks models only through
//! the `Asker`, which answers from the study's ledger where it can. So a stage is plain code that starts
//! from the top every time: what was paid for is replayed, and only the rest is asked. Records are
//! written once their unit of work is whole.

pub mod agenda;
mod ask;
pub mod audit;
mod cells;
mod clones;
pub mod control;
pub mod doctor;
mod judge;
mod levels;
mod mine;
mod outcome;
pub mod prompts;
mod report;
pub mod repos;
pub mod review;
pub mod runs;
pub mod settings;
mod stage;
mod stages;
pub mod status;
mod task;

pub use ask::{Asking, Estimate, Spending, Transcript, Turn, transcript};
pub use outcome::Outcome;
pub use probe_agents as agents;
pub use probe_sandbox::Config as Sandbox;
pub use probe_similarity::Signals;
pub use settings::Settings;
pub use stage::{StageRequest, run};
pub use stages::calibrate::{Calibration, JudgeScore};
pub use stages::induce::Granularity;
pub use stages::matching::MatchRule;
pub use task::Task;
