//! Every result table. `docs/methods.md` defines the values.

pub(crate) mod activity;
pub(crate) mod beliefs;
pub(crate) mod benchmark;
mod by_repo;
pub(crate) mod candidates;
pub(crate) mod compare;
mod contamination;
mod correlations;
mod discovery;
pub(crate) mod funnel;
mod leaderboard;
pub(crate) mod leads;
pub(crate) mod like_for_like;
pub(crate) mod paired;
pub(crate) mod pool;
pub(crate) mod readings;
pub(crate) mod repeats;
mod repos;
mod separability;
pub(crate) mod types;
pub(crate) mod validity;

pub use activity::FIX_ACTIVITY;
pub use beliefs::{BELIEFS, CONFIDENCE, STOPS};
pub use benchmark::{BENCHMARK, SAME_FIXES, SMALL_REPOS, small_repos};
pub use by_repo::{BY_REPO, POOLED, ROW_MEANS};
pub use candidates::{CANDIDATES, RECALL_BOUND};
pub use compare::{BUDGET, COMBINATIONS, COMPARE, REACH, UNIQUE};
pub use contamination::{CONTAMINATION, CUTOFFS};
pub use correlations::CORRELATIONS;
pub use discovery::{DISCOVERY, GROWTH, SPECTRUM, UNION_BOUND};
pub use funnel::{DROPS, FUNNEL};
pub use leaderboard::{LEADERBOARD, RUNS};
pub use leads::{AT_FIXES, RECURRING};
pub use like_for_like::{HARNESS, LIKE_FOR_LIKE, common_repos};
pub use paired::{FIXED_TREES, PAIRED, PAIRED_CONFIGS};
pub use pool::{BUG_POOL, FIX_POSITIONS, HELD_OUT, POOL_PARAMETERS};
pub use readings::READINGS;
pub use repeats::{ENSEMBLE, OVERLAP, REDISCOVERY, RERUNS};
pub use repos::{REPO_SUMMARY, REPOS};
pub use separability::SEPARABILITY;
pub use types::{DIVERGENCE, FAMILIES, TAXONOMY, TRIGGERS};
pub use validity::{AGREEMENT, EXTRAPOLATION, KAPPA, VALIDITY, VALIDITY_SPLIT};

use probe_model::display::counted;
use probe_stats::bootstrap::FEWEST_UNITS;

fn no_complete_run() -> crate::Error {
    crate::Error::missing(
        "No run is scored on every repository in view.",
        "Narrow the filter to the repositories that the runs share.",
    )
}

fn too_few_repos(repos: usize) -> String {
    format!(
        "No intervals: resampling needs at least {FEWEST_UNITS} repositories, and this uses {}.",
        counted(repos, "repository")
    )
}
