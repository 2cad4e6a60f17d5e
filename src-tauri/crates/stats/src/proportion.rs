use statrs::function::beta::{beta_reg, inv_beta_reg};

use crate::ratio;

/// The exact (Clopper-Pearson) 95% interval of a proportion.
pub fn clopper_pearson(successes: usize, trials: usize) -> Option<(f64, f64)> {
    let (yes, no) = (successes as f64, (trials - successes) as f64);
    (trials > 0).then(|| {
        let low = if successes == 0 { 0.0 } else { inv_beta_reg(yes, no + 1.0, 0.025) };
        let high = if successes == trials { 1.0 } else { inv_beta_reg(yes + 1.0, no, 0.975) };
        (low, high)
    })
}

/// The observed agreement and Cohen's kappa of two raters, from their 2 by 2 table of counts.
pub fn agreement(table: [[usize; 2]; 2]) -> (Option<f64>, Option<f64>) {
    let [[a, b], [c, d]] = table.map(|row| row.map(|count| count as f64));
    (ratio(a + d, a + b + c + d), ratio(2.0 * (a * d - b * c), (a + b) * (b + d) + (a + c) * (c + d)))
}

/// The exact two-sided sign test. Ties are left out before, and with nothing else it is 1.
pub fn sign_test(above: usize, below: usize) -> f64 {
    let (fewer, more) = (above.min(below) as f64, above.max(below) as f64);
    if more - fewer <= 1.0 { 1.0 } else { 2.0 * beta_reg(more, fewer + 1.0, 0.5) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_reach_the_ends_only_with_the_data() {
        let (low, high) = clopper_pearson(0, 10).unwrap();
        assert_eq!(low, 0.0);
        assert!((high - (1.0 - 0.025_f64.powf(0.1))).abs() < 1e-12);
        assert_eq!(clopper_pearson(10, 10).unwrap().1, 1.0);
        assert_eq!(clopper_pearson(0, 0), None);
    }

    #[test]
    fn kappa_is_undefined_when_both_raters_always_say_yes() {
        assert_eq!(agreement([[9, 0], [0, 0]]), (Some(1.0), None));
        assert_eq!(agreement([[20, 5], [10, 15]]), (Some(0.7), Some(0.4)));
    }
}
