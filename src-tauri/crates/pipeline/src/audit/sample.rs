//! Drawing the findings that the panel judges.

use std::collections::HashSet;

use anyhow::{Result, bail};
use probe_model::Row;
use probe_model::display::counted;
use probe_store::Study;

use super::panel::Panel;
use crate::Outcome;
use crate::cells::{Cells, hash};
use crate::stage::Stage;

/// One configuration's sample.
pub(super) struct Sample<'a> {
    pub config: &'a str,
    /// Its findings in the chosen repositories that do not have this panel's verdicts yet.
    pub due: Vec<Row>,
    /// Findings of an earlier sample that is no part of this one. Pooled with it, they would bias it.
    pub outdated: Vec<String>,
}

/// `judges` are each tier's, as `verdicts` names them.
pub(super) fn draw<'a>(
    stage: &'a Stage,
    panel: &Panel,
    judges: &[Vec<&str>; 2],
    outcome: &mut Outcome,
) -> Result<Vec<Sample<'a>>> {
    let (study, mut samples, mut configs) = (stage.writer.read(), Vec::new(), HashSet::new());
    let mut runs: Vec<&Row> = stage.runs.iter().filter(|run| run.text("tree") == "buggy").collect();
    runs.sort_by_key(|run| run.count("repeat"));
    runs.retain(|run| configs.insert(run.text("config")));
    if study.count("findings", &[])? == 0 {
        bail!("there is no finding to validate; `probe audit` and `probe add-run` bring some");
    }
    for run in runs {
        let (config, run_id) = (run.text("config"), ("run_id", run.text("run_id")));
        let is_open =
            |pass: &Row| study.count("coverage", &[run_id, ("repo", pass.text("repo"))]).is_ok_and(|rows| rows == 0);
        if study.rows("audits", &[run_id])?.iter().any(is_open) && !stage.request.asking.dry_run {
            outcome.left.push(format!("The audit of {config} is not finished, so no sample is drawn from it yet."));
            continue;
        }
        let (mut ranked, votes) =
            (rank(&study, run_id.1, panel.seed)?, study.rows("verdicts", &[run_id, ("source", "model")])?);
        let votes_on = |finding: &Row| -> Vec<&Row> {
            votes.iter().filter(|vote| vote["finding_id"] == finding["finding_id"]).collect()
        };
        let is_ours = |finding: &Row| votes_on(finding).iter().any(|vote| vote.contains_key("request_id"));
        // An earlier, larger sample of the same draw simply goes on.
        let judged = ranked.iter().take_while(|finding| is_ours(finding)).count();
        let size = panel.sample.min(ranked.len()).max(judged);
        let outdated: Vec<String> =
            ranked.drain(size..).filter(is_ours).map(|finding| finding.text("finding_id").to_owned()).collect();
        if !outdated.is_empty() {
            let findings = counted(outdated.len(), "finding");
            outcome
                .warnings
                .push(format!("this sample of {config} replaces the verdicts on {findings}; the ledger keeps those"));
        }
        ranked.retain(|finding| {
            let (votes, is_chosen) =
                (votes_on(finding), stage.repos.iter().any(|repo| repo["repo"] == finding["repo"]));
            is_chosen && (votes.is_empty() || is_ours(finding) && !is_current(&votes, judges))
        });
        samples.push(Sample { config, due: ranked, outdated });
    }
    Ok(samples)
}

/// A run's findings, in an order of which any first part has each repository in proportion.
fn rank(study: &Study, run_id: &str, seed: u32) -> Result<Vec<Row>> {
    let mut ranked = Vec::new();
    for repo in study.rows("repos", &[])? {
        let mut findings = study.rows("findings", &[("run_id", run_id), ("repo", repo.text("repo"))])?;
        findings.sort_by_cached_key(|finding| hash(&format!("{seed} {}", finding.text("finding_id")), 16));
        // The seeded offset gives the findings of a small repository their fair chance too.
        let first = findings.first().map_or("", |finding| finding.text("finding_id"));
        let offset = u32::from_str_radix(&hash(&format!("offset {seed} {first}"), 8), 16)?;
        let (size, offset) = (findings.len() as f64, f64::from(offset) / f64::from(u32::MAX));
        ranked.extend((0..).zip(findings).map(|(place, finding)| ((f64::from(place) + offset) / size, finding)));
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(ranked.into_iter().map(|(_, finding)| finding).collect())
}

/// Whether these are all the votes that this panel would give, with none failed.
fn is_current(votes: &[&Row], judges: &[Vec<&str>; 2]) -> bool {
    let of_tier = |tier: u32, column: &str| -> Vec<&str> {
        votes.iter().filter(|vote| vote.count("tier") == tier).map(|vote| vote.text(column)).collect()
    };
    let first_tier_agrees = of_tier(1, "verdict").windows(2).all(|pair| pair[0] == pair[1]);
    votes.iter().all(|vote| vote.text("verdict") != "failed")
        && of_tier(1, "judge") == judges[0]
        && (first_tier_agrees || of_tier(2, "judge") == judges[1])
}
