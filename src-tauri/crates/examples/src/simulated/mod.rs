//! Invented records at the paper's scale, shaped by its published tables so that every view has
//! something to show. They measure nothing, and no model or repository in them is real.

mod audits;
mod control;
mod funnel;
mod panel;
mod prose;
mod reference;

use std::io;

use probe_model::{About, Origin, Sink};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

pub const DEFAULT_SEED: u64 = 2;

pub fn simulate(seed: u64, sink: &mut dyn Sink) -> io::Result<About> {
    let mut world = World {
        random: Xoshiro256PlusPlus::seed_from_u64(seed),
        sink,
        findings: 0,
        judged: Vec::new(),
        seen: control::Seen::default(),
    };
    let repos = reference::add_repos(&mut world)?;
    audits::add_runs(&mut world, &repos)?;
    // These draw last, so that the records and the scores do not depend on them.
    audits::add_candidates(&mut world)?;
    funnel::add_funnel(&mut world, &repos)?;
    control::add_control(&mut world)?;
    Ok(About {
        title: "Simulated study".to_owned(),
        description: Some(format!(
            "Invented records at the PROBE paper's scale, generated from seed {seed}. They measure nothing."
        )),
        origin: Origin::Simulated,
        ..About::default()
    })
}

struct World<'a> {
    random: Xoshiro256PlusPlus,
    sink: &'a mut dyn Sink,
    findings: usize,
    /// Each finding and bug that were put to the judge, with whether they match.
    judged: Vec<(String, String, bool)>,
    seen: control::Seen,
}

impl World<'_> {
    /// Adds one row, made of the keys of all the objects.
    fn push<const N: usize>(&mut self, table: &str, parts: [Value; N]) -> io::Result<()> {
        let objects =
            parts.into_iter().filter_map(|part| if let Value::Object(cells) = part { Some(cells) } else { None });
        let row = objects.flatten().collect();
        self.seen.note(table, &row);
        self.sink.push(table, row)
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.random::<f64>() < probability
    }

    fn pick<'t, T>(&mut self, items: &'t [T]) -> &'t T {
        &items[self.random.random_range(0..items.len() as u32) as usize]
    }

    /// The places of `weights`, in the order that weighted draws without replacement would take them.
    fn weighted_order(&mut self, weights: impl Iterator<Item = f64>) -> Vec<usize> {
        let mut waits: Vec<(f64, usize)> =
            weights.enumerate().map(|(place, weight)| (-self.random.random::<f64>().ln() / weight, place)).collect();
        waits.sort_by(|a, b| a.0.total_cmp(&b.0));
        waits.into_iter().map(|(_, place)| place).collect()
    }
}
