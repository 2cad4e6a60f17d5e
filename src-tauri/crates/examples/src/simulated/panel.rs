//! The verdicts of a two-tier panel, and of a person, on a sample of one run's findings.

use std::io;

use serde_json::json;

use super::World;

const SAMPLE: usize = 100;
const GRADED: usize = 20;
const MATCHED_VALIDITY: f64 = 0.96;
const JUDGE_ACCURACY: f64 = 0.92;

/// Each finding comes with whether it matches a bug.
pub(super) fn add_verdicts(world: &mut World, findings: &[(String, bool)], validity: f64) -> io::Result<()> {
    let sample = world.weighted_order(findings.iter().map(|_| 1.0));
    for (place, (id, is_matched)) in sample.into_iter().take(SAMPLE).map(|index| &findings[index]).enumerate() {
        let is_real = world.chance(if *is_matched { MATCHED_VALIDITY } else { validity });
        let vote = |world: &mut World| if world.chance(JUDGE_ACCURACY) == is_real { "confirmed" } else { "rejected" };
        for tier in [1, 2] {
            let votes = [("a", vote(world)), ("b", vote(world))];
            for (seat, verdict) in votes {
                let judge = format!("Sim judge {tier}{seat}");
                world.push(
                    "verdicts",
                    [json!({ "finding_id": id, "judge": judge, "verdict": verdict, "tier": tier, "source": "model" })],
                )?;
            }
            if votes[0].1 == votes[1].1 {
                break;
            }
        }
        if place < GRADED {
            let verdict = if world.chance(0.24) { "unsure" } else { vote(world) };
            world.push(
                "verdicts",
                [json!({ "finding_id": id, "judge": "Sim grader", "verdict": verdict, "tier": 1, "source": "person" })],
            )?;
        }
    }
    Ok(())
}
