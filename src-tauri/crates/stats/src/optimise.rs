//! Minimising a loss inside a box, with argmin's Nelder-Mead.

use argmin::core::{CostFunction, Error, Executor, State};
use argmin::solver::neldermead::NelderMead;

pub struct Minimum {
    pub point: Vec<f64>,
    pub loss: f64,
    /// False when the search ran out of steps.
    pub settled: bool,
}

const MOST_STEPS: u64 = 2_000;

struct Boxed<'a> {
    loss: &'a dyn Fn(&[f64]) -> f64,
    bounds: &'a [(f64, f64)],
}

impl Boxed<'_> {
    fn clamp(&self, point: &[f64]) -> Vec<f64> {
        point.iter().zip(self.bounds).map(|(value, (low, high))| value.clamp(*low, *high)).collect()
    }
}

impl CostFunction for Boxed<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        let inside = self.clamp(point);
        // The slope outside the box leads back to it, so that the simplex cannot stall out there.
        let outside: f64 = point.iter().zip(&inside).map(|(a, b)| (a - b).powi(2)).sum();
        let loss = (self.loss)(&inside) + outside;
        Ok(if loss.is_finite() { loss } else { 1e100 })
    }
}

/// `loss` should be a mean over the observations, so that one tolerance suits any amount of data.
pub fn minimise(loss: &dyn Fn(&[f64]) -> f64, starts: &[&[f64]], bounds: &[(f64, f64)]) -> Minimum {
    let search = |start: &[f64], step: f64| {
        let mut simplex = vec![start.to_vec(); start.len() + 1];
        for (axis, vertex) in simplex.iter_mut().skip(1).enumerate() {
            vertex[axis] += step;
        }
        let solver = NelderMead::new(simplex).with_sd_tolerance(1e-14).expect("the tolerance is positive");
        let result = Executor::new(Boxed { loss, bounds }, solver)
            .configure(|state| state.max_iters(MOST_STEPS))
            .run()
            .expect("the loss never fails");
        let point = Boxed { loss, bounds }.clamp(result.state.get_best_param().map_or(start, Vec::as_slice));
        Minimum { loss: loss(&point), point, settled: result.state.get_iter() < MOST_STEPS }
    };
    // A simplex can collapse early in a narrow valley, so each search is taken up again from its end.
    let searches = starts.iter().map(|start| search(&search(start, 0.5).point, -0.05));
    searches.min_by(|a, b| a.loss.total_cmp(&b.loss)).expect("there is a start")
}
