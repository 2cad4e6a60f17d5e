use crate::table::result_row;

result_row! {
    /// The reference bugs by which of two configurations find them.
    PairOutcome {
        a: String, Text, "A";
        b: String, Text, "B";
        /// Empty in the row that pools every repository.
        repo: Option<String>, Text, "Repository";
        bugs: usize, Count, "Bugs";
        both: usize, Count, "Both";
        only_a: usize, Count, "Only A";
        only_b: usize, Count, "Only B";
        neither: usize, Count, "Neither";
        difference: Option<f64>, Points, "A − B";
        difference_low: Option<f64>, Points, "";
        difference_high: Option<f64>, Points, "";
    }
}

result_row! {
    UniqueFinds {
        config: String, Text, "Configuration";
        found: usize, Count, "Found";
        unique: usize, Count, "By it alone";
        bugs: usize, Count, "";
    }
}

result_row! {
    Reach {
        configs: usize, Count, "Configurations";
        bugs: usize, Count, "Bugs";
        found: usize, Count, "Found by any";
        by_all: usize, Count, "By all";
        by_nobody: usize, Count, "By nobody";
        recall: Option<f64>, Share, "Recall";
    }
}

result_row! {
    Combination {
        size: usize, Count, "Finders";
        found: usize, Count, "Found";
        bugs: usize, Count, "";
        recall: Option<f64>, Share, "Recall";
        cost_usd: Option<f64>, Money, "Cost";
        /// How many other sets of this size find as many bugs.
        ties: Option<usize>, Count, "Ties";
        /// False where there were too many finders to try every set, and this one was built greedily.
        exact: Option<bool>, Flag, "";
        configs: String, Text, "Configurations";
        /// `configs` as a JSON array, since a name may hold any separator.
        members: Option<String>, Text, "";
    }
}
