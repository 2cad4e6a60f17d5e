//! Auditing snapshots: the pass plan, the environments, the finders and the validation panel.
//!
//! A `Subject` is one repository's snapshot, with its environment where it has one. A `Workspace` is one agent's
//! view of that, and holds the agent's container. `harness` says what each pass is asked, `finder` gets the answer,
//! and `run` turns the answers into a run.

mod documents;
pub mod environment;
mod explorer;
mod finder;
mod harness;
mod method;
pub(crate) mod panel;
pub mod passes;
mod request;
mod run;
mod sample;
mod subject;
mod test_counts;
mod verdict;
mod workspace;

pub use finder::CommandFinder;
pub use harness::Harness;
pub use panel::Panel;
pub use request::{Audit, Trees};
pub(crate) use run::audit;
pub(crate) use subject::{Subject, in_tree, owner_of};
pub(crate) use workspace::Workspace;
