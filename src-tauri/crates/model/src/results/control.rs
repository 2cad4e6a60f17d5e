use crate::table::result_row;

result_row! {
    /// Mean reports on a repository, over the pairs of one model or one configuration.
    PairedReports {
        model: String, Text, "Model";
        pairs: usize, Count, "Pairs";
        buggy: Option<f64>, Decimal(2), "Buggy tree";
        fixed: Option<f64>, Decimal(2), "Fixed tree";
        more_buggy: usize, Count, "More on buggy";
        more_fixed: usize, Count, "More on fixed";
        ties: usize, Count, "Ties";
        p: Option<f64>, PValue, "p";
        /// Of the buggy side, pooled over the pairs in which it is scored.
        recall: Option<f64>, Share, "Recall";
        /// The fixed side's, for the bugs that are removed there. It is what recall would be by false alarms alone.
        recall_on_fixed: Option<f64>, Share, "Recall of removed bugs";
    }
}

result_row! {
    FixedTreeSummary {
        repo: String, Text, "Repository";
        bugs: usize, Count, "Bugs";
        applied: usize, Count, "Fixes applied";
        share: Option<f64>, Share, "Applied";
        tested: usize, Count, "Hidden tests run";
        confirmed: usize, Count, "Fail, then pass";
    }
}

result_row! {
    /// The bugs left at the last checkpoint, as stated and by the reference set.
    Belief {
        model: String, Text, "Model";
        pairs: usize, Count, "Pairs";
        buggy: Option<f64>, Decimal(2), "Stated, buggy";
        fixed: Option<f64>, Decimal(2), "Stated, fixed";
        true_buggy: Option<f64>, Decimal(2), "Known, buggy";
        true_fixed: Option<f64>, Decimal(2), "Known, fixed";
    }
}

result_row! {
    /// On the buggy tree.
    StatedConfidence {
        model: String, Text, "Model";
        reports: usize, Count, "Reports";
        confidence: Option<f64>, Share, "Confidence in a report";
        p_genuine: Option<f64>, Share, "Chance that all are genuine";
        precision: Option<f64>, Share, "Precision";
    }
}

result_row! {
    Stopping {
        model: String, Text, "Model";
        /// `buggy`, `fixed` or `both`.
        tree: String, Text, "Tree";
        audits: usize, Count, "Audits";
        finished: usize, Count, "By choice";
        out_of_budget: usize, Count, "Out of calls";
        calls: Option<f64>, MeanCount, "Calls";
        budget: Option<f64>, MeanCount, "Budget";
        p_clean: Option<f64>, Share, "Chance that none is left";
    }
}

result_row! {
    /// The reports that the judge gave one label, by what running them showed.
    ReadingCounts {
        judge: String, Text, "Judge";
        reproduced: usize, Count, "Reproduced";
        contradicted: usize, Count, "Contradicted";
        script_failed: usize, Count, "Script failed";
        not_run: Option<usize>, Count, "Not run";
        cited_tests: Option<usize>, Count, "Cited tests run";
        cited_tests_passing: Option<usize>, Count, "Of them, passing";
    }
}

result_row! {
    /// A distinct finding of several runs on the fixed tree, named by its first report.
    Recurrence {
        finding_id: String, Text, "Finding";
        repo: String, Text, "Repository";
        location: String, Text, "Location";
        reports: usize, Count, "Reports";
        runs: usize, Count, "Runs";
        models: usize, Count, "Models";
    }
}

result_row! {
    /// A finding on the fixed tree whose lines overlap lines that a fix wrote.
    AtFix {
        finding_id: String, Text, "Finding";
        bug_id: String, Text, "Fix of";
        repo: String, Text, "Repository";
        location: String, Text, "Location";
    }
}

result_row! {
    BenchmarkHealth {
        repo: String, Text, "Repository";
        bugs: usize, Count, "Bugs";
        /// The bugs in repositories whose number of visible tests is known, and those of them where it is 0.
        with_known_tests: Option<usize>, Count, "Visible tests known";
        unguarded: Option<usize>, Count, "With no visible test";
        with_known_fix: Option<usize>, Count, "Fix known";
        fix_groups: Option<usize>, Count, "Groups with one fix";
        grouped_bugs: Option<usize>, Count, "Bugs in them";
        test_groups: Option<usize>, Count, "Groups with one set of tests too";
        hunks: Option<usize>, Count, "Numbered hunks";
        offset_hunks: Option<usize>, Count, "Offset";
        median_offset: Option<f64>, MeanCount, "Median offset";
        largest_offset: Option<usize>, Count, "Largest offset";
    }
}

result_row! {
    SharedFix {
        bug_id: String, Text, "Bug";
        repo: String, Text, "Repository";
        /// The first bug with the same source fix.
        group: String, Text, "Same fix as";
        same_tests: Option<bool>, Flag, "Same tests";
    }
}

result_row! {
    SmallRepoShare {
        config: String, Text, "Configuration";
        found: Option<f64>, MeanCount, "Bugs found";
        found_in_small: Option<f64>, MeanCount, "In small repositories";
        score_share: Option<f64>, Share, "Of the score";
        bug_share: Option<f64>, Share, "Of the bugs";
    }
}
