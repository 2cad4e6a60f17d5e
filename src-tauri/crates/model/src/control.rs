//! The facts of the control experiment. They refer to records by position, as the others do.

#[derive(Clone, Debug, Default)]
pub struct Control {
    pub checkpoints: Vec<Checkpoint>,
    pub stops: Vec<Stop>,
    /// The repositories whose fixed tree the study made.
    pub trees: Vec<u32>,
    pub repairs: Vec<Repair>,
    pub hunks: Vec<Hunk>,
    pub readings: Vec<Reading>,
    /// The findings on the fixed tree, each with its place.
    pub places: Vec<(u32, Place)>,
    /// The findings whose confidence is a probability, each with it.
    pub confidences: Vec<(u32, f64)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    pub run: u32,
    pub repo: u32,
    pub step: usize,
    pub remaining: Option<f64>,
    pub p_clean: Option<f64>,
    pub p_genuine: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Stop {
    pub run: u32,
    pub repo: u32,
    /// Whether it had calls left.
    pub is_voluntary: bool,
    pub calls: Option<usize>,
    pub budget: Option<usize>,
}

/// What became of one bug's fix in the fixed tree.
#[derive(Clone, Debug)]
pub struct Repair {
    pub bug: u32,
    pub is_applied: bool,
    pub fix_hash: Option<String>,
    pub tests_hash: Option<String>,
    /// Whether its tests fail on the snapshot and pass on the fixed tree, where they were tried.
    pub is_shown_by_tests: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct Place {
    pub file: String,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug)]
pub struct Hunk {
    pub bug: u32,
    /// On the fixed tree.
    pub place: Place,
    pub offset: Option<i64>,
}

/// Its outcomes are places in [`crate::schema::READINGS`] and [`crate::schema::EXECUTIONS`].
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub finding: u32,
    pub reading: Option<usize>,
    pub execution: Option<usize>,
    /// Where the report cites a test, and that was run.
    pub cited_test_passes: Option<bool>,
}
