//! The call graph, and the partition of a snapshot into audit passes. It knows no model and no study file.
//!
//! Each source file is parsed into an outline of its functions, calls and imports, and its language's rules resolve
//! those calls into a [`Graph`]. [`plan`] scores the files by that graph, partitions them into each [`Pass`], and gives
//! every pass a [`Snippet`] of its callers and callees elsewhere. [`archive`] packs the [`Tree`] that an auditor sees.

mod archive;
mod context;
mod error;
mod graph;
mod index;
mod languages;
mod outline;
mod partition;

use probe_model::Job;
use probe_repo::{Scope, Snapshot};
use serde::Serialize;

pub use archive::{Tree, archive, unpack};
pub use error::Error;
pub use graph::{Edge, Graph};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Plan {
    /// The files that stand alone by score, highest first, and then the rest folder by folder.
    pub passes: Vec<Pass>,
    /// Where the plan rests on less than a full call graph.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Pass {
    /// The file's path, or the batch's folder as in `src/util (part 1)`. No two passes share it.
    pub name: String,
    pub is_individual: bool,
    pub files: Vec<String>,
    pub lines: u64,
    /// An estimate for the line-numbered source of its files.
    pub tokens: u64,
    pub callers: Vec<Snippet>,
    pub callees: Vec<Snippet>,
}

/// A function outside a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Snippet {
    pub path: String,
    pub function: String,
    /// The lines of the whole function, from 1 and with both ends included.
    pub start: u32,
    pub end: u32,
    /// A long function is cut, and a last line says so.
    pub code: String,
    /// The pass's functions that it calls or is called by. In a batch each is given as `PATH:FUNCTION`.
    pub partners: Vec<String>,
}

/// Puts each audited file into exactly one pass. The same snapshot and scope always give the same plan.
pub fn plan(snapshot: &Snapshot, scope: &Scope, job: &Job) -> Result<Plan, Error> {
    let graph = Graph::build(snapshot, scope, job)?;
    let passes = partition::partition(&graph, &scope.source_root).into_iter().map(|part| {
        let files = || part.files.iter().map(|&file| &graph.files[file]);
        let (callers, callees) = context::snippets(&graph, &part.files);
        Pass {
            name: part.name,
            is_individual: part.files.len() == 1,
            files: files().map(|file| file.path.clone()).collect(),
            lines: files().map(|file| file.lines).sum(),
            tokens: partition::tokens(files()),
            callers,
            callees,
        }
    });
    let passes = passes.collect();
    if job.is_cancelled() { Err(Error::Cancelled) } else { Ok(Plan { passes, notes: graph.notes }) }
}

/// A pass's callers, and then its callees.
pub type Neighbours = (Vec<Snippet>, Vec<Snippet>);

/// Those of passes that were planned on another version of these files.
pub fn neighbours(
    snapshot: &Snapshot,
    scope: &Scope,
    passes: &[Vec<String>],
    job: &Job,
) -> Result<Vec<Neighbours>, Error> {
    let graph = Graph::build(snapshot, scope, job)?;
    let around = |paths: &Vec<String>| {
        let files: Vec<usize> =
            (0..graph.files.len()).filter(|&file| paths.contains(&graph.files[file].path)).collect();
        context::snippets(&graph, &files)
    };
    Ok(passes.iter().map(around).collect())
}
