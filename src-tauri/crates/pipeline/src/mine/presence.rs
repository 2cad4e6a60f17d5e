//! Step 4: whether the snapshot really has the bug. A candidate is dropped only on a ground that is cited.

use anyhow::Result;
use probe_repo::{History, Method, Verdict as Signal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::citations::{Ancestry, Check, Citation, Claims, DropGround, Evidence, slug};
use super::funnel::{Entry, Funnel};
use super::tools::HistoryTools;
use super::{Candidate, Site, anchoring};
use crate::Outcome;
use crate::ask::{Asker, Question};
use crate::audit::Subject;
use crate::levels::Confidence;

const REQUIRED: [Check; 6] = [
    Check::FixDiff,
    Check::FixShape,
    Check::SnapshotFile,
    Check::TemporalAncestry,
    Check::SymbolSites,
    Check::UpstreamText,
];

/// For a dry run: a guess at an agent's replies and their size, and the PROBE paper's share of present candidates.
pub(crate) const LIKELY_STEPS: f64 = 6.0;
pub(crate) const LIKELY_STEP_TOKENS: (u64, u64) = (14_000, 1000);
const LIKELY_PRESENT: f64 = 0.75;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
enum Resolution {
    #[serde(rename = "keep_A")]
    KeepA,
    #[serde(rename = "keep_B")]
    KeepB,
    #[serde(rename = "drop_C")]
    DropC,
    #[serde(rename = "drop_not_present")]
    DropNotPresent,
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    /// At least one for each required check.
    citations: Vec<Citation>,
    /// The commit that brought in what the fix repairs, or null if you found none.
    introducing_commit: Option<String>,
    /// What the ancestry tool says of that commit, or null.
    ancestry_answer: Option<Ancestry>,
    /// The crash or wrong result at the snapshot and the input that causes it, or why there is none.
    snapshot_misbehavior: String,
    reasoning: String,
    decisive_check: Check,
    /// One sentence, stated as a fact about the snapshot.
    decisive_evidence: String,
    resolution: Resolution,
    /// Required for a drop, and null for a keep.
    drop_ground: Option<DropGround>,
    runner_up_resolution: Option<Resolution>,
    confidence: Confidence,
}

pub(super) fn foresee(asker: &Asker, candidates: f64) {
    asker.foresee(candidates * LIKELY_STEPS, LIKELY_STEP_TOKENS.0, LIKELY_STEP_TOKENS.1);
    asker.foresee(candidates * LIKELY_PRESENT, 5000, 1000);
}

pub(super) fn check<'a>(
    site: &Site,
    mut candidates: Vec<Candidate<'a>>,
    funnel: &mut Funnel,
    outcome: &mut Outcome,
) -> Result<Vec<Candidate<'a>>> {
    let Some(asker) = site.asker else {
        candidates.retain(|candidate| {
            let (entry, szz) = (Entry::of_candidate("presence", candidate), candidate.szz.as_ref());
            // Like blame, SZZ takes moved or rewrapped code for new, which anchoring has found in the snapshot.
            let is_moved = candidate.anchors.iter().any(|anchor| anchor.method == Method::Content);
            let is_later = szz.is_some_and(|szz| szz.verdict == Signal::After) && !is_moved;
            let reason = szz.map(ToString::to_string);
            let note = if is_later { Funnel::drop } else { Funnel::keep };
            note(funnel, entry, if is_later { "written-later" } else { "szz" }, &reason.unwrap_or_default());
            !is_later
        });
        return Ok(candidates);
    };

    let (history, runnable) = (
        History::new(&site.clone, &site.window.snapshot.id, true)?,
        Subject::if_runnable(site.stage, site.name, outcome)?,
    );
    let snapshot = site.clone.snapshot(&site.window.snapshot.id)?;
    let at_once = if runnable.is_some() { site.stage.settings.agents_at_once } else { usize::MAX };
    let answers = asker.each_within(at_once, &site.activity("checking presence"), &candidates, |candidate| {
        let tools = HistoryTools::new(&history, runnable.as_ref(), asker).with_checkout(
            &snapshot,
            &site.window.snapshot.id,
            &site.clone,
        );
        let (fix, commit) = (candidate.fix, candidate.fix.for_prompt());
        let text = |name: &str| commit[name].as_str().unwrap_or_default();
        let upstream = Some([fix.commit.message.as_str(), text("linked")].join("\n"));
        let evidence = Evidence {
            clone: &site.clone,
            history: &history,
            tools: &tools,
            fix: &fix.commit.id,
            required: &REQUIRED,
            upstream,
            stat: text("stat"),
        };
        let values = json!({
            "snapshot": site.window.snapshot.id,
            "summary": candidate.summary,
            "locations": anchoring::locations(site, candidate),
            "szz": candidate.szz.as_ref().map(ToString::to_string),
            "commit": commit,
        });
        let question = Question::new("presence", format!("{}#{}", fix.about(site), candidate.number), values);
        let asked = asker.ask(&Question { is_hard: true, toolbox: Some(&tools), ..question }, |verdict| {
            enforce(verdict, &evidence)
        })?;
        if asked.is_pending() {
            asker.foresee(LIKELY_STEPS - 1.0, LIKELY_STEP_TOKENS.0, LIKELY_STEP_TOKENS.1);
            asker.foresee(LIKELY_PRESENT, 5000, 1000);
        }
        Ok(asked)
    })?;

    let mut present = Vec::new();
    for (candidate, asked) in candidates.into_iter().zip(answers) {
        let Some((verdict, entry, _)) = funnel.answered(Entry::of_candidate("presence", &candidate), asked) else {
            continue;
        };
        let entry = entry
            .with("confidence", verdict.confidence.as_str())
            .with("runner_up", verdict.runner_up_resolution.map(slug));
        let reason = [verdict.decisive_evidence, verdict.snapshot_misbehavior, verdict.reasoning].join("\n\n");
        match verdict.drop_ground {
            Some(ground) => funnel.drop(entry, &slug(ground), &reason),
            None => {
                funnel.keep(entry, &slug(verdict.resolution), &reason);
                present.push(candidate);
            }
        }
    }
    Ok(present)
}

fn enforce(verdict: &Verdict, evidence: &Evidence) -> Result<(), String> {
    let fault = match (verdict.resolution, verdict.drop_ground) {
        (Resolution::KeepA | Resolution::KeepB, Some(_)) => Some("a keep has no drop_ground"),
        (Resolution::DropC | Resolution::DropNotPresent, None) => {
            Some("a drop has to name its drop_ground; with none, keep")
        }
        (Resolution::DropC, Some(DropGround::CodeAbsent)) => Some("the ground code_absent goes with drop_not_present"),
        (Resolution::DropNotPresent, Some(ground)) if ground != DropGround::CodeAbsent => {
            Some("that ground goes with drop_C")
        }
        _ if verdict.snapshot_misbehavior.trim().is_empty() => Some("snapshot_misbehavior is empty"),
        _ => None,
    };
    let Verdict { citations, decisive_check, ancestry_answer, drop_ground, .. } = verdict;
    let claims = Claims {
        citations,
        decisive_check: *decisive_check,
        introducing_commit: verdict.introducing_commit.as_deref(),
        ancestry_answer: *ancestry_answer,
        drop_ground: *drop_ground,
    };
    evidence.recheck(&claims, fault)
}
