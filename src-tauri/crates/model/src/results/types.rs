use crate::table::result_row;

result_row! {
    /// How often agents and maintainers find one type, family or trigger of bug.
    Gap {
        category: String, Text, "Type";
        family: Option<String>, Text, "";
        human: Option<usize>, Count, "Human";
        human_share: Option<f64>, Share, "Human";
        agents: Option<f64>, MeanCount, "Agents";
        agent_share: Option<f64>, Share, "Agents";
        agent_min: Option<f64>, Share, "Min";
        agent_max: Option<f64>, Share, "Max";
        gap: Option<f64>, Points, "Gap";
        ratio: Option<f64>, Decimal(2), "Ratio";
        /// How many runs stand for the agents.
        runs: Option<usize>, Count, "";
    }
}

result_row! {
    Distance {
        a: String, Text, "From";
        b: String, Text, "To";
        distance: Option<f64>, Decimal(3), "Distance";
        n_a: Option<usize>, Count, "n (from)";
        n_b: Option<usize>, Count, "n (to)";
    }
}
