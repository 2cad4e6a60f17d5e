//! A history of mining that ends in the reference bugs, and loses candidates at the paper's rates.

use std::io;

use probe_model::results::FunnelStage;
use rand::Rng;
use serde_json::{Value, json};

use super::World;
use super::prose::{Defect, Mix};
use super::reference::Repo;
use crate::paper_table;

const CANDIDATE_STEPS: [&str; 4] = ["anchoring", "presence", "report", "deduplication"];
/// Each way to be dropped: the step, the ground and the reason. One that is listed twice is twice as common.
type Ground = (&'static str, &'static str, &'static str);
const NOT_A_FIX: Ground = ("classifier", "not-a-fix", "It changes no behaviour that was wrong.");
const COMMIT_GROUNDS: &[Ground] = &[
    ("rules", "bot", "A bot made it."),
    ("rules", "generated", "It touches only generated or vendored files."),
    NOT_A_FIX,
    NOT_A_FIX,
    NOT_A_FIX,
    NOT_A_FIX,
];
const NO_BUG: Ground = ("extraction", "no-bug", "It mends no defect in the program's own code.");
const UNANCHORED: &[Ground] = &[
    ("anchoring", "new-code", "None of its lines existed at the snapshot."),
    ("anchoring", "new-file", "Its file was added after the snapshot."),
];
const ABSENT: &[Ground] = &[
    ("presence", "introduced-later", "A change after the snapshot brought the defect in."),
    ("presence", "unsupported-input", "The snapshot does not take the input that triggers it."),
];
const DUPLICATE: Ground = ("deduplication", "duplicate", "An earlier fix mends the same defect.");

/// A candidate bug, with the bug that it becomes or is merged into, and the ground that it is dropped on.
struct Candidate<'a> {
    defect: Defect,
    bug_id: Option<&'a str>,
    ground: Option<Ground>,
}

pub(super) fn add_funnel(world: &mut World, repos: &[Repo]) -> io::Result<()> {
    let left: Vec<f64> =
        paper_table::<FunnelStage>("results/funnel").iter().filter_map(|stage| Some(stage.count? as f64)).collect();
    let mix = Mix::human();
    for repo in repos {
        let fixes = repo.model.fix_commits.unwrap_or(1);
        let mut by_fix: Vec<Vec<Candidate>> = (0..fixes).map(|_| Vec::new()).collect();
        for bug in &repo.bugs {
            by_fix[bug.fix].push(Candidate { defect: bug.defect.clone(), bug_id: Some(&bug.id), ground: None });
        }
        let lost = |stage: usize| ((left[stage - 1] - left[stage]) / left[5] * repo.bugs.len() as f64).round() as usize;
        for grounds in [vec![UNANCHORED; lost(3)], vec![ABSENT; lost(4)]].concat() {
            let defect = Defect::new(world, &mix, repo.model.language.as_deref().unwrap_or_default());
            let bare = by_fix.iter().enumerate().filter(|(_, found)| found.is_empty()).map(|(fix, _)| fix);
            let bare: Vec<usize> = bare.collect();
            let fix =
                if bare.is_empty() { world.random.random_range(0..fixes as u32) as usize } else { *world.pick(&bare) };
            by_fix[fix].push(Candidate { defect, bug_id: None, ground: Some(*world.pick(grounds)) });
        }
        for _ in 0..lost(5) {
            let bug = world.pick(&repo.bugs);
            let twin = Candidate { defect: bug.defect.clone(), bug_id: Some(&bug.id), ground: Some(DUPLICATE) };
            by_fix[world.random.random_range(bug.fix as u32..fixes as u32) as usize].push(twin);
        }

        world.push("sources", [json!({ "repo": repo.name, "method": "model", "model": "Sim miner" })])?;
        for (number, candidates) in (1..).zip(&by_fix) {
            add_fix(world, repo, &format!("fix-{number}"), candidates)?;
        }
        for number in 1..=repo.model.commits.unwrap_or(0).saturating_sub(fixes) {
            let (commit, ground) = (format!("change-{number}"), *world.pick(COMMIT_GROUNDS));
            let item = json!({ "repo": repo.name, "item": commit, "commit": commit, "subject": format!("Simulated change {number}") });
            add_item(world, &["rules", "classifier"], &item, Some(ground), None)?;
        }
    }
    Ok(())
}

fn add_fix(world: &mut World, repo: &Repo, commit: &str, candidates: &[Candidate]) -> io::Result<()> {
    let item = json!({ "repo": repo.name, "item": commit, "commit": commit, "subject": format!("Simulated {commit}") });
    add_item(world, &["rules", "classifier", "extraction"], &item, candidates.is_empty().then_some(NO_BUG), None)?;
    for (number, candidate) in (1..).zip(candidates) {
        let mut item = candidate.defect.as_candidate();
        (item["repo"], item["commit"]) = (repo.name.as_str().into(), commit.into());
        item["item"] = format!("{commit}#{number}").into();
        add_item(world, &CANDIDATE_STEPS, &item, candidate.ground, candidate.bug_id)?;
    }
    Ok(())
}

/// Takes an item through the steps, as far as the one that drops it.
fn add_item(
    world: &mut World,
    steps: &[&str],
    item: &Value,
    ground: Option<Ground>,
    bug_id: Option<&str>,
) -> io::Result<()> {
    for &step in steps {
        let place = json!({ "step": step, "bug_id": bug_id.filter(|_| step == "deduplication") });
        if let Some((_, ground, reason)) = ground.filter(|ground| ground.0 == step) {
            let outcome =
                json!({ "outcome": "dropped", "ground": ground, "reason": format!("Simulated reason. {reason}") });
            return world.push("funnel", [item.clone(), place, outcome]);
        }
        world.push("funnel", [item.clone(), place, json!({ "outcome": "kept" })])?;
    }
    Ok(())
}
