use crate::{mean, mid_ranks, ratio};

/// Two points always lie on a line, so a correlation needs three.
const FEWEST_POINTS: usize = 3;

pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    let varies = |values: &[f64]| values.iter().any(|value| (value - values[0]).abs() > 1e-12);
    if x.len() < FEWEST_POINTS || !varies(x) || !varies(y) {
        return None;
    }
    let (mean_x, mean_y) = (mean(x.iter().copied())?, mean(y.iter().copied())?);
    let (mut xy, mut xx, mut yy) = (0.0, 0.0, 0.0);
    for (x, y) in x.iter().zip(y) {
        xy += (x - mean_x) * (y - mean_y);
        xx += (x - mean_x).powi(2);
        yy += (y - mean_y).powi(2);
    }
    ratio(xy, (xx * yy).sqrt())
}

pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(&mid_ranks(x), &mid_ranks(y))
}

/// Kendall's W with the tie correction: how far the raters agree on the order of the same items.
pub fn kendall_w(raters: &[Vec<f64>]) -> Option<f64> {
    let items = raters.first()?.len();
    if raters.len() < 2 || items < FEWEST_POINTS {
        return None;
    }
    let middle = (items as f64 + 1.0) / 2.0;
    let (mut rank_sums, mut within_raters) = (vec![0.0; items], 0.0);
    for scores in raters {
        for (sum, rank) in rank_sums.iter_mut().zip(mid_ranks(scores)) {
            *sum += rank - middle;
            // Summed over a rater, this is (n³ - n - ties) / 12: the correction comes with it.
            within_raters += (rank - middle).powi(2);
        }
    }
    ratio(rank_sums.iter().map(|sum| sum * sum).sum(), raters.len() as f64 * within_raters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spearman_sees_order_alone() {
        assert_eq!(spearman(&[1.0, 2.0, 3.0], &[100.0, 3.0, 2.0]), Some(-1.0));
        assert_eq!(pearson(&[1.0, 2.0, 3.0], &[0.1, 0.1, 0.1]), None);
    }

    #[test]
    fn raters_who_agree_with_ties_reach_one() {
        assert_eq!(kendall_w(&[vec![1.0, 1.0, 5.0], vec![2.0, 2.0, 3.0]]), Some(1.0));
        assert_eq!(kendall_w(&[vec![1.0, 2.0, 3.0], vec![3.0, 2.0, 1.0]]), Some(0.0));
    }
}
