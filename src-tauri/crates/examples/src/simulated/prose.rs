//! The text of invented records: plausible enough to read side by side, and about no real code.

use probe_model::results::Gap;
use rand::Rng;
use rand_distr::weighted::WeightedIndex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::World;
use crate::paper_table;

const VERBS: &[&str] = &["parse", "merge", "render", "resolve", "encode", "flush", "split", "load", "scale", "visit"];
const NOUNS: &[&str] =
    &["header", "range", "token", "glyph", "route", "index", "frame", "option", "buffer", "layer", "query", "unit"];
const FOLDERS: &[&str] = &["core", "io", "layout", "util", "api"];
const SEVERITIES: &[&str] = &["low", "low", "low", "medium", "medium", "medium", "medium", "high", "high", "critical"];
/// What goes wrong, when, the fix, and the line at fault.
const FAULTS: &[[&str; 4]] = &[
    ["drops the last item", "the input has an odd length", "Include the final index.", "items[0:count - 1]"],
    ["fails on empty input", "no items are given", "Return early when there are no items.", "items[0].value"],
    ["treats zero as unset", "the limit is 0", "Test for absence, not for truth.", "pick(items, limit or DEFAULT)"],
    ["keeps stale state", "it is called a second time", "Clear the cache on entry.", "cache.get(items.name)"],
    ["changes its argument", "the caller reuses the list", "Sort a copy.", "sort_in_place(items)"],
    ["ignores the encoding", "the text is not UTF-8", "Pass the encoding on.", "decode(items)"],
];

/// The mix of types and triggers that one side's records are drawn from.
pub(super) struct Mix {
    categories: (Vec<String>, WeightedIndex<f64>),
    triggers: (Vec<String>, WeightedIndex<f64>),
}

#[derive(Deserialize)]
struct TriggerShares {
    trigger: String,
    human_share: f64,
    agent_share: f64,
}

impl Mix {
    pub fn human() -> Self {
        Self::new(|human, _| human)
    }

    /// The agents' mean shares, each nudged so that no two configurations are alike.
    pub fn agent(world: &mut World) -> Self {
        Self::new(|_, agents| agents * world.random.random_range(0.75..1.25))
    }

    fn new(mut weigh: impl FnMut(f64, f64) -> f64) -> Self {
        let mut weighted = |shares: Vec<(String, f64, f64)>| {
            let (names, weights): (Vec<String>, Vec<f64>) =
                shares.into_iter().map(|(name, human, agents)| (name, weigh(human, agents))).unzip();
            (names, WeightedIndex::new(weights).expect("the published shares are positive"))
        };
        let types = paper_table::<Gap>("results/taxonomy").into_iter();
        let triggers = paper_table::<TriggerShares>("results/triggers").into_iter();
        Self {
            categories: weighted(
                types
                    .map(|row| (row.category, row.human_share.unwrap_or(0.0), row.agent_share.unwrap_or(0.0)))
                    .collect(),
            ),
            triggers: weighted(triggers.map(|row| (row.trigger, row.human_share, row.agent_share)).collect()),
        }
    }
}

/// One invented defect, which a bug or any number of findings can describe.
#[derive(Clone)]
pub(super) struct Defect {
    function: String,
    file: String,
    line: u32,
    fault: &'static [&'static str; 4],
    severity: &'static str,
    category: String,
    trigger: String,
}

impl Defect {
    pub fn new(world: &mut World, mix: &Mix, language: &str) -> Self {
        let (verb, noun, folder) = (*world.pick(VERBS), *world.pick(NOUNS), *world.pick(FOLDERS));
        let extension = match language {
            "Python" => "py",
            "TypeScript" => "ts",
            _ => "js",
        };
        Self {
            function: format!("{verb}_{noun}"),
            file: format!("src/{folder}/{noun}.{extension}"),
            line: world.random.random_range(10..900),
            fault: world.pick(FAULTS),
            severity: world.pick::<&str>(SEVERITIES),
            category: mix.categories.0[world.random.sample(&mix.categories.1)].clone(),
            trigger: mix.triggers.0[world.random.sample(&mix.triggers.1)].clone(),
        }
    }

    /// The record fields, in the words of a maintainer's report or of an agent's.
    pub fn describe(&self, by_agent: bool) -> Value {
        let (name, [symptom, condition, fix, faulty]) = (&self.function, self.fault);
        let description = match by_agent {
            true => format!("Simulated finding. If {condition}, {name} {symptom}, so its caller gets a wrong result."),
            false => format!("Simulated bug. {name} {symptom} when {condition}, and nothing reports the failure."),
        };
        let code = match self.file.ends_with("py") {
            true => {
                format!("def {name}(items, limit):\n    count = len(items)\n    result = {faulty}\n    return result")
            }
            false => {
                let faulty = faulty.replace("[0:count - 1]", ".slice(0, count - 1)").replace(" or ", " || ");
                format!("function {name}(items, limit) {{\n  const count = items.length;\n  return {faulty};\n}}")
            }
        };
        json!({
            "file": self.file, "line_start": self.line, "line_end": self.line + 3,
            "title": format!("{name} {symptom}"), "description": description, "severity": self.severity,
            "suggested_fix": fix, "code_snippet": code, "category": self.category, "trigger": self.trigger,
        })
    }

    /// The cells that say what and where a candidate bug is, in the funnel.
    pub fn as_candidate(&self) -> Value {
        let summary = format!("Simulated candidate. {} {} when {}.", self.function, self.fault[0], self.fault[1]);
        json!({ "file": self.file, "line_start": self.line, "line_end": self.line + 3, "summary": summary })
    }

    pub fn reasoning(&self, is_match: bool) -> String {
        match is_match {
            true => format!(
                "Simulated verdict. Both say that {} {}, and one change would fix both.",
                self.function, self.fault[0]
            ),
            false => format!(
                "Simulated verdict. The finding is about {}, and fixing it would leave the bug as it is.",
                self.function
            ),
        }
    }
}
