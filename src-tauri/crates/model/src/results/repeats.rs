use crate::table::result_row;

result_row! {
    /// The distinct findings seen in at least `k` of the first `runs` runs.
    EnsemblePoint {
        config: String, Text, "Configuration";
        runs: usize, Count, "Runs";
        k: usize, Count, "k";
        findings: Option<usize>, Count, "Findings";
        matched: Option<usize>, Count, "Matched";
        bugs: Option<usize>, Count, "Bugs";
        found: Option<usize>, Count, "Found";
        recall: Option<f64>, Share, "Recall";
        precision: Option<f64>, Share, "Precision";
    }
}

result_row! {
    RerunSpread {
        config: String, Text, "Configuration";
        runs: usize, Count, "Runs";
        repos: Option<usize>, Count, "Repos";
        recall: Option<f64>, Share, "Recall";
        recall_sd: Option<f64>, Spread, "SD";
        precision: Option<f64>, Share, "Precision";
        precision_sd: Option<f64>, Spread, "SD";
        /// The share of one run's distinct findings that one other run also reports.
        overlap: Option<f64>, Share, "Overlap";
    }
}

result_row! {
    TypeOverlap {
        config: String, Text, "Configuration";
        category: String, Text, "Type";
        bugs: Option<usize>, Count, "Bugs";
        findings: Option<f64>, MeanCount, "Findings a run";
        recall_on_runs: Option<f64>, Share, "On runs";
        recall_on_human: Option<f64>, Share, "On human";
        ratio: Option<f64>, Decimal(1), "Ratio";
    }
}

result_row! {
    Rediscovered {
        config: String, Text, "Configuration";
        k: usize, Count, "k";
        /// The runs that `k` counts among: all but the held-out one.
        of_runs: Option<usize>, Count, "Of runs";
        bugs: Option<usize>, Count, "Bugs";
        others: Option<f64>, Share, "Other models";
        chance: Option<f64>, Share, "Chance";
        held_out: Option<f64>, Share, "Held-out run";
    }
}

result_row! {
    DiscoveryFit {
        config: String, Text, "Configuration";
        fit: String, Text, "Model";
        runs: Option<usize>, Count, "Runs";
        distinct: Option<usize>, Count, "Distinct";
        chi2: Option<f64>, Decimal(1), "χ²";
        df: Option<usize>, Count, "df";
        p: Option<f64>, PValue, "p";
        w: Option<f64>, Decimal(3), "w";
        pool: Option<f64>, Decimal(0), "Pool";
        mass: Option<f64>, Decimal(0), "Mass";
        discount: Option<f64>, Decimal(3), "Discount";
        concentration: Option<f64>, Decimal(3), "Concentration";
        probability: Option<f64>, Decimal(3), "";
        alpha: Option<f64>, Significant, "";
        beta: Option<f64>, Significant, "";
        recurrence: Option<f64>, Share, "";
    }
}

result_row! {
    /// Distinct findings, seen and expected: in exactly `k` runs, or in the union of `k` runs.
    DiscoveryCount {
        config: String, Text, "Configuration";
        k: usize, Count, "k";
        observed: Option<usize>, Count, "Observed";
        binomial: Option<f64>, Decimal(1), "Binomial";
        beta_binomial: Option<f64>, Decimal(1), "Beta-binomial";
        stable_beta: Option<f64>, Decimal(1), "Stable-beta";
    }
}

result_row! {
    UnionBound {
        config: String, Text, "Configuration";
        repo: String, Text, "Repository";
        distinct: Option<usize>, Count, "Distinct findings";
        max_bugs: Option<usize>, Count, "Assumed bugs";
        false_share: Option<f64>, Share, "False, at least";
    }
}
