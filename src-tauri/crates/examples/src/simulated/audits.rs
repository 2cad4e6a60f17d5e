//! The runs, their findings, and the matches and duplicates among them.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use probe_model::results::{HarnessScore, PanelScore, RepoScore, Score};
use rand::Rng;
use rand_distr::Poisson;
use serde::Deserialize;
use serde_json::json;

use super::prose::{Defect, Mix};
use super::reference::Repo;
use super::{World, panel};
use crate::paper_table;

/// The stable-beta process that the paper's repeated runs imply.
const CONCENTRATION: f64 = 0.277;
const DISCOUNT: f64 = 0.277;
/// How often a run reports one defect twice.
const ECHO: f64 = 0.05;

#[derive(Deserialize)]
struct PublishedRun {
    config: String,
    model: String,
    effort: String,
    knowledge_cutoff: Option<String>,
}

/// One configuration, with what it should come out as on each repository.
struct Plan<'a> {
    config: String,
    model: String,
    published: &'a PublishedRun,
    harness: &'a str,
    runs: usize,
    cost_usd: f64,
    /// Each repository with its findings a run and its recall.
    targets: Vec<(&'a Repo, f64, f64)>,
    validity: Option<f64>,
}

pub(super) fn add_runs(world: &mut World, repos: &[Repo]) -> io::Result<()> {
    let mut published = paper_table::<PublishedRun>("runs");
    published.dedup_by(|a, b| a.config == b.config);
    let (cells, subset) = (paper_table::<RepoScore>("results/by-repo"), paper_table::<Score>("results/like-for-like"));
    let (scores, panel) = (paper_table::<Score>("results/leaderboard"), paper_table::<PanelScore>("results/validity"));
    let mut letters: HashMap<&str, char> = HashMap::new();

    // A repository's part of the findings follows from its published recall and precision.
    let weight = |repo: &Repo| {
        let own = || cells.iter().filter(|cell| cell.repo == repo.model.repo);
        repo.bugs.len() as f64 * own().filter_map(|cell| cell.recall).sum::<f64>()
            / own().filter_map(|cell| cell.precision).sum::<f64>()
    };
    let mut plans = Vec::new();
    for run in &published {
        let next = char::from(b'A' + letters.len() as u8);
        let model = format!("Sim {}", letters.entry(&run.model).or_insert(next));
        let score = scores
            .iter()
            .chain(&subset)
            .find(|score| score.config == run.config)
            .expect("every configuration has a score");
        let recall =
            |repo: &Repo| cells.iter().find(|cell| cell.repo == repo.model.repo && cell.config == run.config)?.recall;
        let findings =
            score.findings.unwrap_or(0.0) / repos.iter().filter(|repo| recall(repo).is_some()).map(weight).sum::<f64>();
        plans.push(Plan {
            config: format!("{model} ({})", run.effort),
            model,
            published: run,
            harness: "full",
            runs: score.runs.unwrap_or(1),
            cost_usd: score.cost_usd.unwrap_or(0.0),
            targets: repos.iter().filter_map(|repo| Some((repo, findings * weight(repo), recall(repo)?))).collect(),
            validity: panel.iter().find(|row| row.config == run.config).and_then(|row| row.validity),
        });
    }
    let harnesses = paper_table::<HarnessScore>("results/harness");
    let ablations = ablations(&plans, &harnesses);
    plans.iter().chain(&ablations).try_for_each(|plan| add_config(world, plan))
}

/// The lesser harnesses, on the few repositories that every configuration covers.
fn ablations<'a>(plans: &[Plan<'a>], harnesses: &'a [HarnessScore]) -> Vec<Plan<'a>> {
    let ablation = |row: &'a HarnessScore| {
        let full = plans.iter().find(|plan| plan.published.config == row.group)?;
        let whole = harnesses.iter().find(|other| other.group == row.group && other.harness == "full")?;
        let (fewer_findings, less_recall) = (row.findings? / whole.findings?, row.recall? / whole.recall?);
        let is_shared =
            |repo: &Repo| plans.iter().all(|plan| plan.targets.iter().any(|target| target.0.name == repo.name));
        let shared = full.targets.iter().filter(|target| is_shared(target.0));
        Some(Plan {
            config: format!("{} ({}, {})", full.model, full.published.effort, row.harness),
            model: full.model.clone(),
            harness: &row.harness,
            runs: 1,
            cost_usd: row.cost_usd? * passes(shared.clone()) / passes(full.targets.iter()),
            targets: shared
                .map(|&(repo, findings, recall)| (repo, findings * fewer_findings, recall * less_recall))
                .collect(),
            validity: None,
            ..*full
        })
    };
    harnesses.iter().filter(|row| ["vanilla", "passes"].contains(&row.harness.as_str())).filter_map(ablation).collect()
}

fn passes<'t, 'r: 't>(targets: impl Iterator<Item = &'t (&'r Repo, f64, f64)>) -> f64 {
    targets.filter_map(|target| target.0.model.passes).sum::<usize>() as f64
}

fn add_config(world: &mut World, plan: &Plan) -> io::Result<()> {
    let stem = plan.config.to_lowercase().replace(['(', ')', ','], "").replace(' ', "-");
    let run_ids: Vec<String> = (1..=plan.runs).map(|repeat| format!("{stem}-{repeat}")).collect();
    for (repeat, run_id) in (1..).zip(&run_ids) {
        let (per_pass, mut cents) = (plan.cost_usd / passes(plan.targets.iter()), 0.0);
        for (repo, ..) in &plan.targets {
            let spent =
                (100.0 * per_pass * repo.model.passes.unwrap_or(1) as f64 * world.random.random_range(0.7..1.3)).ceil();
            cents += spent;
            let state = json!({ "scored": true, "merged": true, "cost_usd": spent / 100.0, "passes": repo.model.passes, "passes_failed": 0 });
            world.push("coverage", [json!({ "run_id": run_id, "repo": repo.name }), state])?;
            world.push("filters", [json!({ "run_id": run_id, "repo": repo.name })])?;
        }
        let PublishedRun { effort, knowledge_cutoff, .. } = plan.published;
        let run = json!({ "run_id": run_id, "config": plan.config, "model": plan.model, "effort": effort, "harness": plan.harness });
        world.push("runs", [run, json!({ "repeat": repeat, "tree": "buggy", "cost_usd": cents / 100.0, "knowledge_cutoff": knowledge_cutoff })])?;
    }

    let (mix, mut first_run) = (Mix::agent(world), Vec::new());
    for &(repo, findings, recall) in &plan.targets {
        let reporters = distinct_findings(world, findings / (1.0 + ECHO), plan.runs);
        let bug_of = plant_matches(world, repo, &reporters, recall * (repo.bugs.len() * plan.runs) as f64);
        for (place, runs) in reporters.iter().enumerate() {
            let bug = bug_of.get(&place).map(|&bug| &repo.bugs[bug]);
            let defect = bug.map_or_else(
                || Defect::new(world, &mix, repo.model.language.as_deref().unwrap_or_default()),
                |bug| bug.defect.clone(),
            );
            let mut previous: Option<String> = None;
            for run in runs.iter().flat_map(|&run| vec![run; 1 + usize::from(world.chance(ECHO))]).collect::<Vec<_>>() {
                world.findings += 1;
                let (id, confidence) =
                    (format!("finding-{}", world.findings), *world.pick(&["medium", "high", "high"]));
                let own =
                    json!({ "finding_id": id, "run_id": run_ids[run], "repo": repo.name, "confidence": confidence });
                world.push("findings", [own, defect.describe(true)])?;
                // Some unmatched findings get past the filter, for the judge to turn down.
                if let Some(judged) = bug.or_else(|| world.chance(0.1).then(|| world.pick(&repo.bugs))) {
                    let (verdict, reasoning) =
                        (if bug.is_some() { "match" } else { "no_match" }, defect.reasoning(bug.is_some()));
                    let pair =
                        json!({ "finding_id": id, "bug_id": judged.id, "verdict": verdict, "reasoning": reasoning });
                    world.push("matches", [pair, json!({ "source": "model", "judge": "Sim judge" })])?;
                    world.judged.push((id.clone(), judged.id.clone(), bug.is_some()));
                }
                if let Some(previous) = previous.replace(id.clone()) {
                    world.push("duplicates", [json!({ "finding_a": previous, "finding_b": id })])?;
                }
                first_run.extend((run == 0).then_some((id, bug.is_some())));
            }
        }
    }
    plan.validity.map_or(Ok(()), |validity| panel::add_verdicts(world, &first_run, validity))
}

/// The pairs that the judge saw are the ones that passed the filter.
pub(super) fn add_candidates(world: &mut World) -> io::Result<()> {
    for (finding_id, bug_id, is_match) in std::mem::take(&mut world.judged) {
        let (text, code) = if is_match { (700..980, 600..1000) } else { (700..800, 0..400) };
        let mut draw = |range: &Range<u32>| f64::from(world.random.random_range(range.clone())) / 1000.0;
        let signals = json!({
            "line_overlap": u8::from(is_match), "full_text": draw(&text), "description": draw(&text),
            "snippet_tokens": draw(&code), "identifiers": draw(&code), "calls": draw(&code),
        });
        world.push("candidates", [json!({ "finding_id": finding_id, "bug_id": bug_id }), signals])?;
    }
    Ok(())
}

/// For each distinct finding of a stable-beta process, the runs that report it.
fn distinct_findings(world: &mut World, mass: f64, runs: usize) -> Vec<Vec<usize>> {
    let (mut reporters, mut expected_new): (Vec<Vec<usize>>, f64) = (Vec::new(), mass);
    for run in 0..runs {
        let earlier = run as f64 + CONCENTRATION;
        for seen in &mut reporters {
            if world.chance((seen.len() as f64 - DISCOUNT) / earlier) {
                seen.push(run);
            }
        }
        let new = Poisson::new(expected_new).map_or(0.0, |poisson| world.random.sample(poisson));
        reporters.extend(vec![vec![run]; new as usize]);
        expected_new *= (earlier + DISCOUNT) / (earlier + 1.0);
    }
    reporters
}

/// Pairs distinct findings with bugs until the runs have `hits` between them. Findings that recur
/// match more often, and take the easier bugs.
fn plant_matches(world: &mut World, repo: &Repo, reporters: &[Vec<usize>], hits: f64) -> HashMap<usize, usize> {
    let mut left = hits * world.random.random_range(0.85..1.15);
    let mut chosen = world.weighted_order(reporters.iter().map(|runs| (runs.len() as f64).powf(0.45)));
    chosen.retain(|&place| {
        let runs = reporters[place].len() as f64;
        let fits = left > runs / 2.0;
        left -= if fits { runs } else { 0.0 };
        fits
    });
    chosen.sort_by_key(|&place| std::cmp::Reverse(reporters[place].len()));
    chosen.into_iter().zip(world.weighted_order(repo.bugs.iter().map(|bug| bug.ease))).collect()
}
