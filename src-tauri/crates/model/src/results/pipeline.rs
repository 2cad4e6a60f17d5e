use crate::table::result_row;

result_row! {
    /// A finding and a bug that passed the filter, with their six signals.
    CandidatePair {
        finding_id: String, Text, "Finding";
        bug_id: String, Text, "Bug";
        line_overlap: Option<f64>, Decimal(3), "Line overlap";
        full_text: Option<f64>, Decimal(3), "Full text";
        description: Option<f64>, Decimal(3), "Description";
        snippet_tokens: Option<f64>, Decimal(3), "Snippet tokens";
        identifiers: Option<f64>, Decimal(3), "Identifiers";
        calls: Option<f64>, Decimal(3), "Calls";
    }
}

result_row! {
    /// The most that a judge could find among a configuration's candidates. No column is named like a score's.
    RecallBound {
        config: String, Text, "Configuration";
        runs: usize, Count, "Runs";
        /// The fewest repositories that one of its runs was filtered on.
        repos: usize, Count, "Repos";
        /// Totals over the runs.
        pairs: usize, Count, "Pairs";
        passed: usize, Count, "Pass the filter";
        /// Means over the runs.
        bugs: Option<f64>, MeanCount, "Bugs";
        with_candidate: Option<f64>, MeanCount, "With a candidate";
        upper_bound: Option<f64>, Share, "Upper bound on recall, not a score";
    }
}

result_row! {
    /// What is left after one stage of mining.
    FunnelStage {
        stage: String, Text, "Stage";
        count: Option<usize>, Count, "Count";
        /// Relative to the stage before.
        change: Option<f64>, Share, "Change";
        dropped: Option<usize>, Count, "Dropped";
        failed: Option<usize>, Count, "Failed";
        /// The repositories for which the count is known.
        repos: Option<usize>, Count, "Repos";
    }
}

result_row! {
    FunnelDrop {
        step: String, Text, "Step";
        /// `dropped` or `failed`.
        outcome: String, Text, "Outcome";
        ground: Option<String>, Text, "Ground";
        items: usize, Count, "Items";
        /// Of the items that entered the step.
        share: Option<f64>, Share, "Of the step's items";
    }
}
