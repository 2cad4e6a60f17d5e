use crate::table::result_row;

result_row! {
    RepoSize {
        repo: String, Text, "Repository";
        language: Option<String>, Text, "Language";
        domain: Option<String>, Text, "Domain";
        files: Option<usize>, Count, "Files";
        passes: Option<usize>, Count, "Passes";
        lines: Option<usize>, Thousands, "Lines";
        tests: Option<usize>, Count, "Tests";
        commits: Option<usize>, Count, "Commits";
        fix_commits: Option<usize>, Count, "Fix commits";
        bugs: Option<usize>, Count, "Bugs";
    }
}

result_row! {
    RepoStatistic {
        quantity: String, Text, "Per repository";
        repos: usize, Count, "Repos";
        min: usize, Count, "Min";
        mean: Option<f64>, Decimal(1), "Mean";
        max: usize, Count, "Max";
        total: usize, Count, "Total";
    }
}

result_row! {
    PoolFit {
        family: String, Text, "Family";
        bugs: Option<usize>, Count, "Bugs";
        log_likelihood: Option<f64>, Decimal(2), "Log-likelihood";
        five_years: Option<f64>, Decimal(0), "5 years";
        ten_years: Option<f64>, Decimal(0), "10 years";
        eventual: Option<f64>, Decimal(0), "Eventually";
        ceiling_five: Option<f64>, Share, "Ceiling, 5 years";
        ceiling_ten: Option<f64>, Share, "Ceiling, 10 years";
        converged: Option<bool>, Flag, "Converged";
    }
}

result_row! {
    PoolParameter {
        family: String, Text, "Family";
        parameter: String, Text, "Parameter";
        full_window: Option<f64>, Significant, "Full window";
        first_half: Option<f64>, Significant, "First half";
    }
}

result_row! {
    /// How well a fit to the first half of the window predicts the second.
    HeldOut {
        family: String, Text, "Family";
        early: Option<usize>, Count, "Early bugs";
        late: Option<usize>, Count, "Late bugs";
        predicted: Option<f64>, Decimal(0), "Predicted";
        error: Option<f64>, Share, "Error";
        converged: Option<bool>, Flag, "Converged";
    }
}

result_row! {
    /// One bin of fix positions: the observed density, and each first-half fit's.
    FixPosition {
        bin: usize, Count, "";
        from: Option<f64>, Decimal(2), "From";
        to: Option<f64>, Decimal(2), "To";
        bugs: Option<usize>, Count, "Bugs";
        density: Option<f64>, Decimal(3), "Density";
        exponential: Option<f64>, Decimal(3), "Exponential";
        weibull: Option<f64>, Decimal(3), "Weibull";
        lognormal: Option<f64>, Decimal(3), "Lognormal";
    }
}

result_row! {
    MonthlyFixes {
        /// Empty in the rows that pool every repository.
        repo: Option<String>, Text, "Repository";
        month: String, Text, "Month";
        commits: usize, Count, "Fix commits";
        share: Option<f64>, Share, "Share";
    }
}

result_row! {
    RankTest {
        run_id: String, Text, "Run";
        config: Option<String>, Text, "";
        matched: Option<usize>, Count, "Matched";
        d: Option<f64>, Decimal(3), "D";
        p: Option<f64>, PValue, "p";
        p_holm: Option<f64>, PValue, "p (Holm)";
        /// Where the model's knowledge cut-off lies: `inside`, `before`, `after` or `between` the windows, or `unknown`.
        cutoff: Option<String>, Text, "Cut-off";
    }
}

result_row! {
    Cutoff {
        model: String, Text, "Model";
        knowledge_cutoff: Option<String>, Text, "Knowledge cut-off";
        window_start: Option<String>, Text, "Window from";
        window_end: Option<String>, Text, "Window to";
        cutoff: String, Text, "Cut-off lies";
    }
}
