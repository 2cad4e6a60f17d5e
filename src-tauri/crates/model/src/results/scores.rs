use crate::table::result_row;

result_row! {
    /// A configuration's score: each value is the mean over its runs.
    Score {
        config: String, Text, "Configuration";
        runs: Option<usize>, Count, "Runs";
        /// The fewest repositories that one of its runs was scored on.
        repos: Option<usize>, Count, "Repos";
        recall: Option<f64>, Share, "Recall";
        precision: Option<f64>, Share, "Precision";
        f1: Option<f64>, Share, "F1";
        findings: Option<f64>, MeanCount, "Findings";
        cost_usd: Option<f64>, Money, "Cost";
        bugs: Option<f64>, MeanCount, "";
        found: Option<f64>, MeanCount, "";
        matched: Option<f64>, MeanCount, "";
        recall_low: Option<f64>, Share, "";
        recall_high: Option<f64>, Share, "";
        precision_low: Option<f64>, Share, "";
        precision_high: Option<f64>, Share, "";
        f1_low: Option<f64>, Share, "";
        f1_high: Option<f64>, Share, "";
        /// Totals over the runs.
        failed_judgements: Option<usize>, Count, "";
        failed_passes: Option<usize>, Count, "";
    }
}

result_row! {
    RunScore {
        run_id: String, Text, "Run";
        config: String, Text, "Configuration";
        model: Option<String>, Text, "";
        effort: Option<String>, Text, "";
        harness: Option<String>, Text, "";
        repeat: Option<usize>, Count, "";
        tree: Option<String>, Text, "Tree";
        audited: Option<usize>, Count, "Audited";
        scored: Option<usize>, Count, "Scored";
        findings: Option<usize>, Count, "Findings";
        bugs: Option<usize>, Count, "";
        found: Option<usize>, Count, "";
        recall: Option<f64>, Share, "Recall";
        precision: Option<f64>, Share, "Precision";
        f1: Option<f64>, Share, "F1";
        cost_usd: Option<f64>, Money, "Cost";
    }
}

result_row! {
    /// A configuration's score on one repository, or on a pool of them.
    RepoScore {
        repo: String, Text, "Repository";
        config: String, Text, "Configuration";
        bugs: Option<usize>, Count, "Bugs";
        runs: Option<usize>, Count, "Runs";
        found: Option<f64>, MeanCount, "Found";
        findings: Option<f64>, MeanCount, "Findings";
        matched: Option<f64>, MeanCount, "Matched";
        recall: Option<f64>, Share, "Recall";
        precision: Option<f64>, Share, "Precision";
    }
}

result_row! {
    /// One row of the heatmap, with its mean over the configurations that cover the whole view.
    RowMean {
        name: String, Text, "Row";
        /// `repo`, `language` or `all`.
        level: String, Text, "Level";
        language: Option<String>, Text, "";
        bugs: Option<usize>, Count, "Bugs";
        configs: Option<usize>, Count, "Configurations";
        recall: Option<f64>, Share, "Recall";
        precision: Option<f64>, Share, "Precision";
    }
}

result_row! {
    HarnessScore {
        /// The model and effort whose harnesses are set side by side.
        group: String, Text, "Model";
        harness: String, Text, "Harness";
        config: String, Text, "";
        repos: Option<usize>, Count, "Repos";
        bugs: Option<f64>, MeanCount, "";
        recall: Option<f64>, Share, "Recall";
        precision: Option<f64>, Share, "Precision";
        f1: Option<f64>, Share, "F1";
        findings: Option<f64>, MeanCount, "Findings";
        cost_usd: Option<f64>, Money, "Cost";
    }
}

result_row! {
    Separation {
        a: String, Text, "Configuration";
        b: String, Text, "Next best";
        difference: Option<f64>, Points, "Difference in recall";
        low: Option<f64>, Points, "Low";
        high: Option<f64>, Points, "High";
        separable: Option<bool>, Flag, "Separable";
    }
}

result_row! {
    Correlation {
        statistic: String, Text, "Statistic";
        of: String, Text, "Of";
        value: Option<f64>, Decimal(2), "Value";
        repos: Option<usize>, Count, "Repos";
        configs: Option<usize>, Count, "Configurations";
    }
}

result_row! {
    /// A configuration's score without the edits that people made, and with them.
    ScoreChange {
        config: String, Text, "Configuration";
        recall_before: Option<f64>, FineShare, "Recall before";
        recall_after: Option<f64>, FineShare, "after";
        precision_before: Option<f64>, FineShare, "Precision before";
        precision_after: Option<f64>, FineShare, "after";
        f1_before: Option<f64>, FineShare, "F1 before";
        f1_after: Option<f64>, FineShare, "after";
    }
}
