//! The steps that supply what a table lacks, in words that serve both the command line and the window.

pub(crate) const ADD_REPO: &str =
    "Add a repository with probe add-repo or on the Pipeline screen, or import a folder that has a bugs table.";
pub(crate) const MINE: &str = "Mine the history with probe mine, or with the Mine stage of the Pipeline screen.";
pub(crate) const ADD_RUN: &str = "Add a finder's output with probe add-run, or on the Pipeline screen.";
pub(crate) const MORE_RUNS: &str =
    "Widen the filter, or add runs with probe add-run and score them with probe match, or on the Pipeline screen.";
pub(crate) const REPEATS: &str =
    "Add repeats with probe add-run --repeat, then run probe match and probe merge, or do so on the Pipeline screen.";
pub(crate) const FILTER: &str =
    "Run probe match --filter-only, or the filter of the Pipeline screen's Match stage. It needs no key.";
pub(crate) const MATCH: &str = "Score the runs with probe match, or with the Match stage of the Pipeline screen.";
pub(crate) const MERGE: &str =
    "Score the repeats with probe match and merge them with probe merge, or with those stages of the Pipeline screen.";
pub(crate) const CLASSIFY: &str =
    "Label the records with probe classify or the Classify stage of the Pipeline screen, or widen the filter.";
pub const COST: &str = "Give each audit's cost with probe add-run --cost, or import runs and coverage with cost_usd.";
pub(crate) const PAIRS: &str = "Audit both trees with probe audit --tree both, or with the Audit stage of the Pipeline screen; or widen the filter.";
pub(crate) const EXPLORE: &str =
    "Audit with probe audit --harness explore --tree both, or with that harness on the Pipeline screen.";
pub(crate) const CONTROL: &str = "Build the fixed trees with probe control, or with that stage of the Pipeline screen.";
