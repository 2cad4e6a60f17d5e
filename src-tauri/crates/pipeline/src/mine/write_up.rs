//! Step 5: the bug's report, as somebody reading the snapshot would write it.

use std::sync::LazyLock;

use anyhow::Result;
use chrono::{DateTime, SecondsFormat};
use probe_model::Row;
use probe_repo::{Anchor, Commit};
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::funnel::{Entry, Funnel};
use super::{Bug, Candidate, Site, anchoring};
use crate::ask::Question;
use crate::cells::abridged;
use crate::levels::Severity;

/// Only turns of phrase that cannot be about the code. "The patch" may be an HTTP request, and a width may be fixed.
static HINDSIGHT: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = [
        r"\Afix(?:e[sd])?:? (?:an?|the)\b",
        r"\b(?:was|were|been|is now) (?:later |since )?(?:fixed|corrected|repaired) (?:by|in)\b",
        r"\b(?:the|this) (?:upstream )?fix\b",
        r"\b(?:before|after|prior to) this (?:change|commit|patch)\b",
        r"\bthe (?:patch|commit) (?:fixes|corrects|repairs)\b",
    ];
    Regex::new(&format!("(?i){}", phrases.join("|"))).expect("the patterns are valid")
});

#[derive(Deserialize, JsonSchema)]
struct WriteUp {
    /// The index of the location that a reviewer would point at.
    primary_candidate_index: usize,
    /// One line that names the mistake and where it is.
    title: String,
    /// What is wrong, what triggers it and what follows, in the present tense.
    description: String,
    severity: Severity,
    /// A sentence or two on how to correct it.
    suggested_fix: String,
}

pub(super) fn write_up<'a>(site: &Site, candidates: Vec<Candidate<'a>>, funnel: &mut Funnel) -> Result<Vec<Bug<'a>>> {
    let Some(asker) = site.asker else {
        let rows = site.each("writing reports", &candidates, |candidate| {
            // With no model, the maintainer's words are the only description that there is.
            let description = abridged(candidate.fix.commit.message.trim(), 2000);
            let said = json!({ "title": candidate.summary, "description": description, "method": "rules" });
            row(site, candidate, &candidate.anchors[0], said)
        })?;
        candidates.iter().for_each(|candidate| funnel.keep(Entry::of_candidate("report", candidate), "", ""));
        return Ok(candidates.into_iter().zip(rows).map(|(candidate, row)| Bug { candidate, row }).collect());
    };

    let answers = asker.each(&site.activity("writing reports"), &candidates, |candidate| {
        let fix = candidate.fix;
        let values = json!({
            "summary": candidate.summary,
            "locations": anchoring::locations(site, candidate),
            "commit": fix.for_prompt(),
            "diff": site.diff(fix.commit),
        });
        let question = Question::new("report", format!("{}#{}", fix.about(site), candidate.number), values);
        asker.ask(&Question { likely_output_tokens: 1000, ..question }, |answer| check(answer, candidate))
    })?;
    let mut bugs = Vec::new();
    for (candidate, asked) in candidates.into_iter().zip(answers) {
        let Some((answer, entry, receipt)) = funnel.answered(Entry::of_candidate("report", &candidate), asked) else {
            continue;
        };
        funnel.keep(entry, "", "");
        let WriteUp { primary_candidate_index, title, description, severity, suggested_fix } = answer;
        let said = json!({
            "title": title.trim(), "description": description.trim(), "severity": severity,
            "suggested_fix": suggested_fix.trim(), "method": "model", "prompt": receipt.prompt,
        });
        let row = row(site, &candidate, &candidate.anchors[primary_candidate_index], said);
        bugs.push(Bug { candidate, row });
    }
    Ok(bugs)
}

fn check(answer: &WriteUp, candidate: &Candidate) -> Result<(), String> {
    if answer.primary_candidate_index >= candidate.anchors.len() {
        return Err(format!("primary_candidate_index has to be from 0 to {}", candidate.anchors.len() - 1));
    }
    for (field, text) in [("title", answer.title.trim()), ("description", answer.description.trim())] {
        let id = &candidate.fix.commit.id[..7];
        if let Some(words) = HINDSIGHT.find(text).map(|found| found.as_str()).or(text.contains(id).then_some(id)) {
            return Err(format!("the {field} gives the fix away, in {words:?}; describe the snapshot's code as it is"));
        }
        if text.is_empty() {
            return Err(format!("the {field} is empty"));
        }
    }
    Ok(())
}

fn row(site: &Site, candidate: &Candidate, anchor: &Anchor, said: Value) -> Row {
    let commit = candidate.fix.commit;
    let known = json!({
        "bug_id": format!("{}@{:.10}-{}", site.id_prefix, commit.id, candidate.number),
        "repo": site.name,
        "file": anchor.path,
        "line_start": anchor.start,
        "line_end": anchor.end,
        "code_snippet": anchoring::snippet(site, anchor).0,
        "fix_commit": commit.id,
        "fix_time": time_of(commit),
        "anchored_by": anchor.method.as_str(),
        "szz": candidate.szz.as_ref().map(|szz| szz.verdict.as_str()),
    });
    [known, said].into_iter().filter_map(|cells| serde_json::from_value::<Row>(cells).ok()).flatten().collect()
}

/// `None` for a date that import would refuse.
pub(super) fn time_of(commit: &Commit) -> Option<String> {
    const YEAR_2200: i64 = 7_258_118_400;
    let time = DateTime::from_timestamp(commit.time, 0).filter(|_| (0..YEAR_2200).contains(&commit.time))?;
    Some(time.to_rfc3339_opts(SecondsFormat::Secs, true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hindsight_is_told_from_words_about_the_code() {
        for text in [
            "Fixed an off-by-one in `pad`",
            "This was fixed by a guard.",
            "The fix adds a check.",
            "Before this change, it hung.",
        ] {
            assert!(HINDSIGHT.is_match(text), "{text}");
        }
        for text in [
            "Fixed-width cells overflow",
            "The width is fixed in `pad`.",
            "The patch request drops its body.",
            "It reuses the previously read token.",
        ] {
            assert!(!HINDSIGHT.is_match(text), "{text}");
        }
    }
}
