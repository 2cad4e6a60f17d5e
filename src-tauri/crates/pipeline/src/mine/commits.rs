//! Step 1: the commits that fix bugs, by rules and then by the classifier.

use anyhow::Result;
use probe_repo::github::Item;
use probe_repo::{drop_rule, fix_keyword};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::funnel::{Entry, Funnel};
use super::{Fix, Site};
use crate::ask::Question;
use crate::cells::abridged;
use crate::levels::Confidence;

const MOST_LISTED_FILES: usize = 100;
const MOST_LINKS: usize = 5;
/// Of the commits that pass the rules, about this share fixes a bug. It serves only a dry run.
const LIKELY_FIXES: f64 = 0.45;

#[derive(Deserialize, JsonSchema)]
struct Classification {
    /// A sentence or two on what in the commit decides it.
    rationale: String,
    /// True if any part of the commit corrects behaviour that was wrong.
    is_bug_fix: bool,
    confidence: Confidence,
    /// A few words on the kind of bug, or empty if there is none.
    bug_kind_hint: String,
}

pub(super) fn apply_rules<'a>(site: &'a Site, funnel: &mut Funnel) -> Result<Vec<Fix<'a>>> {
    let changes = site.each("reading the commits", &site.window.commits, |commit| site.lineage.change(&commit.id))?;
    let mut passed = Vec::new();
    for (commit, change) in site.window.commits.iter().zip(changes) {
        let entry = Entry::of_commit("rules", commit);
        match change.map(|change| (drop_rule(commit, &change), change)) {
            Err(error) => funnel.skip(entry, &error),
            Ok((Some(dropped), _)) => funnel.drop(entry, dropped.rule, &dropped.reason),
            Ok((None, change)) => {
                funnel.keep(entry, "", "");
                passed.push(Fix { commit, change, links: None });
            }
        }
    }
    Ok(passed)
}

pub(super) fn classify<'a>(site: &Site, mut commits: Vec<Fix<'a>>, funnel: &mut Funnel) -> Result<Vec<Fix<'a>>> {
    let Some(asker) = site.asker else {
        commits.retain(|fix| {
            let (entry, keyword) = (Entry::of_commit("classifier", fix.commit), fix_keyword(&fix.commit.message));
            match &keyword {
                Some(keyword) => funnel.keep(entry, "keyword", &format!("Its message says {keyword:?}.")),
                None => funnel.drop(entry, "no-keyword", "Its message has no word that marks a fix."),
            }
            keyword.is_some()
        });
        return Ok(commits);
    };

    let answers = asker.each(&site.activity("classifying commits"), &commits, |fix| {
        let values = json!({ "commit": fix.for_prompt(), "diff": site.diff(fix.commit) });
        let asked = asker.ask::<Classification>(&Question::new("commit", fix.about(site), values), |_| Ok(()))?;
        if asked.is_pending() {
            super::extraction::foresee(asker, LIKELY_FIXES);
        }
        Ok(asked)
    })?;
    let mut fixes = Vec::new();
    for (fix, asked) in commits.into_iter().zip(answers) {
        let Some((answer, entry, _)) = funnel.answered(Entry::of_commit("classifier", fix.commit), asked) else {
            continue;
        };
        let entry = entry.with("confidence", answer.confidence.as_str()).with("bug_kind", answer.bug_kind_hint.trim());
        if answer.is_bug_fix {
            funnel.keep(entry, "bug-fix", &answer.rationale);
            fixes.push(fix);
        } else {
            funnel.drop(entry, "not-a-fix", &answer.rationale);
        }
    }
    Ok(fixes)
}

impl Fix<'_> {
    pub fn about(&self, site: &Site) -> String {
        format!("{} {:.10}", site.name, self.commit.id)
    }

    /// The repository's name is left out, so that renaming it in the study costs no answer.
    pub fn for_prompt(&self) -> Value {
        let stat = self.change.files.iter().take(MOST_LISTED_FILES).map(|file| {
            let (added, removed) =
                file.hunks.iter().fold((0, 0), |sum, hunk| (sum.0 + hunk.new_lines, sum.1 + hunk.old_lines));
            format!("{} | {}", file.path(), file.skipped.clone().unwrap_or_else(|| format!("+{added} -{removed}")))
        });
        let more = self.change.files.len().checked_sub(MOST_LISTED_FILES).filter(|&more| more > 0);
        let stat: Vec<String> = stat.chain(more.map(|more| format!("and {more} more files"))).collect();
        let shown = |kind: &str, items: &[Item]| -> Vec<String> {
            let shown = |item: &Item| {
                let labels = if item.labels.is_empty() { "none".to_owned() } else { item.labels.join(", ") };
                format!(
                    "{kind} #{}: {}\nLabels: {labels}\n{}",
                    item.number,
                    item.title,
                    abridged(item.body.trim(), 4000)
                )
            };
            items.iter().take(MOST_LINKS).map(shown).collect()
        };
        let linked = self
            .links
            .iter()
            .flat_map(|links| [shown("Pull request", &links.pull_requests), shown("Issue", &links.issues)]);
        json!({
            "id": self.commit.id,
            "parent": self.commit.parent,
            "is_merge": self.commit.is_merge,
            "message": abridged(self.commit.message.trim(), 8000),
            "linked": linked.flatten().collect::<Vec<_>>().join("\n\n"),
            "stat": stat.join("\n"),
        })
    }
}
