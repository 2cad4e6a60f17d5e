//! Everything about git: windows, diffs, anchoring and SZZ. It knows no model and no study file, never runs the `git`
//! program, and writes only to the clones that it makes itself.
//!
//! A [`Repository`] resolves a [`Window`] of commits after a [`Snapshot`], and a [`Scope`] says which files count.
//! Each commit's [`Change`] feeds [`drop_rule`]. One pass over the window gives the [`Lineage`] of every line, which
//! carries a fix's lines back to an [`Anchor`] in the snapshot and gives its [`Szz`] signal. [`History`] is the
//! read-only view that an agent gets, and [`github`] adds the pull requests and issues behind the commits. A
//! [`FixedTree`] is the snapshot with the fixes applied.
//!
//! Commit ids are full hexadecimal strings, lines count from 1 with both ends included, and paths are relative to the
//! repository, with slashes.

mod change;
mod clone;
mod comments;
mod contents;
mod error;
mod fixed;
mod functions;
pub mod github;
mod history;
mod keywords;
mod lineage;
mod lines;
mod patch;
mod presets;
mod repository;
mod rules;
mod scope;
mod scratch;
mod snapshot;
mod source_root;
mod trees;
mod window;

pub use change::{Change, FileChange};
pub use contents::Content;
pub use error::Error;
pub use fixed::{Fix, FixedTree, HiddenTests, LocatedHunk, Repair, Stretch, Tests, check_patch};
pub use functions::Span;
pub use history::History;
pub use keywords::fix_keyword;
pub use lineage::{Anchor, Lineage, Method, Skip, Suspect, Szz, Unanchored, Verdict};
pub use lines::Hunk;
pub use presets::{Measured, Preset, presets};
pub use repository::Repository;
pub use rules::{Dropped, drop_rule};
pub use scope::{Role, Scope, is_generated_or_vendored, is_test, language_name};
pub use snapshot::{Size, Snapshot};
pub use window::{Commit, Window};
