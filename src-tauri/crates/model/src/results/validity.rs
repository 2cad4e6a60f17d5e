use crate::table::result_row;

result_row! {
    PanelScore {
        config: String, Text, "Configuration";
        confirmed: Option<usize>, Count, "Confirmed";
        rejected: Option<usize>, Count, "Rejected";
        abstained: Option<usize>, Count, "Abstained";
        validity: Option<f64>, Share, "Validity";
        low: Option<f64>, Share, "Low";
        high: Option<f64>, Share, "High";
        /// The mean over the runs that the panel sampled.
        precision: Option<f64>, Share, "Precision";
    }
}

result_row! {
    PanelSplit {
        /// Empty in the rows that pool every configuration.
        config: Option<String>, Text, "Configuration";
        /// `matched` or `unmatched`.
        findings: String, Text, "Findings";
        confirmed: Option<usize>, Count, "Confirmed";
        rejected: Option<usize>, Count, "Rejected";
        abstained: Option<usize>, Count, "Abstained";
        validity: Option<f64>, Share, "Validity";
        low: Option<f64>, Share, "Low";
        high: Option<f64>, Share, "High";
    }
}

result_row! {
    /// Precision against the bugs fixed within ten years, from the least to the most generous family.
    Extrapolation {
        config: String, Text, "Configuration";
        precision: Option<f64>, Share, "Precision";
        extrapolated_min: Option<f64>, Share, "Extrapolated, min";
        extrapolated_max: Option<f64>, Share, "Extrapolated, max";
        validity: Option<f64>, Share, "Validity";
        unfixed_min: Option<f64>, Share, "Unfixed, min";
        unfixed_max: Option<f64>, Share, "Unfixed, max";
        /// Whether every fit of the bug pool that it rests on has converged.
        converged: Option<bool>, Flag, "";
    }
}

result_row! {
    /// The findings that a person gave one grade, by what the panel made of them.
    GradeCounts {
        person: String, Text, "Person's grade";
        confirmed: usize, Count, "Panel confirmed";
        rejected: usize, Count, "Panel rejected";
        abstained: usize, Count, "Panel abstained";
    }
}

result_row! {
    AgreementScore {
        decided: usize, Count, "Decided by both";
        agreement: Option<f64>, Share, "Agreement";
        kappa: Option<f64>, Decimal(3), "Cohen's κ";
    }
}
