//! Small summaries. Each gives `None` where the value is undefined, so that no NaN gets out.

use petgraph::unionfind::UnionFind;

pub fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// The mean of the defined values.
pub fn mean<T: Into<Option<f64>>>(values: impl IntoIterator<Item = T>) -> Option<f64> {
    let defined = values.into_iter().filter_map(Into::into);
    let (sum, count) = defined.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    ratio(sum, count)
}

/// The sample standard deviation, which divides by n - 1.
pub fn standard_deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied())?;
    let squares = values.iter().map(|value| (value - centre).powi(2)).sum();
    ratio(squares, values.len() as f64 - 1.0).map(f64::sqrt)
}

/// With no findings F1 is 0. With no bugs it is undefined, as recall is.
pub fn f1(recall: Option<f64>, precision: Option<f64>) -> Option<f64> {
    let (recall, precision) = (recall?, precision.unwrap_or(0.0));
    Some(ratio(2.0 * recall * precision, recall + precision).unwrap_or(0.0))
}

/// The quantile with linear interpolation, as NumPy's default. It reorders `values`.
pub fn quantile(values: &mut [f64], q: f64) -> Option<f64> {
    let position = q * values.len().checked_sub(1)? as f64;
    let (_, below, rest) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(*below);
    Some(*below + position.fract() * (above - *below))
}

/// Ranks from 1, where equal values share the mean of their places.
pub fn mid_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut placed) = (vec![0.0; values.len()], 0);
    // Means of equal fractions can differ in their last bit, and must still tie.
    for tied in order.chunk_by(|&a, &b| (values[a] - values[b]).abs() < 1e-12) {
        for &index in tied {
            ranks[index] = placed as f64 + (tied.len() as f64 + 1.0) / 2.0;
        }
        placed += tied.len();
    }
    ranks
}

/// The square root of the Jensen-Shannon divergence in base 2, between two lists of counts.
pub fn jensen_shannon(a: &[f64], b: &[f64]) -> Option<f64> {
    let (total_a, total_b): (f64, f64) = (a.iter().sum(), b.iter().sum());
    let term = |p: f64, middle: f64| if p > 0.0 { p * (p / middle).log2() } else { 0.0 };
    let mut divergence = 0.0;
    for (&a, &b) in a.iter().zip(b) {
        let (p, q) = (ratio(a, total_a)?, ratio(b, total_b)?);
        divergence += (term(p, (p + q) / 2.0) + term(q, (p + q) / 2.0)) / 2.0;
    }
    (!a.is_empty()).then(|| divergence.clamp(0.0, 1.0).sqrt())
}

/// For each of `nodes` nodes, the node that stands for its connected component.
/// Edges that reach past `nodes` are left out.
pub fn components(nodes: usize, edges: &[(u32, u32)]) -> Vec<u32> {
    let mut sets = UnionFind::<u32>::new(nodes);
    for &(a, b) in edges.iter().filter(|(a, b)| (*a.max(b) as usize) < nodes) {
        sets.union(a, b);
    }
    sets.into_labeling()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undefined_values_stay_out_of_a_mean() {
        assert_eq!(mean([Some(1.0), None, Some(3.0)]), Some(2.0));
        assert_eq!(mean([None]), None);
        assert_eq!(standard_deviation(&[4.0]), None);
        assert_eq!(standard_deviation(&[1.0, 3.0, 5.0]), Some(2.0));
    }

    #[test]
    fn f1_is_zero_without_findings_and_undefined_without_bugs() {
        assert_eq!(f1(Some(0.0), None), Some(0.0));
        assert_eq!(f1(None, Some(0.0)), None);
        assert_eq!(f1(Some(0.5), Some(0.5)), Some(0.5));
    }

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&mut [40.0, 10.0, 30.0, 20.0], 0.25), Some(17.5));
        assert_eq!(quantile(&mut [40.0, 10.0], 1.0), Some(40.0));
        assert_eq!(quantile(&mut [], 0.5), None);
    }

    #[test]
    fn ties_share_a_rank() {
        assert_eq!(mid_ranks(&[5.0, 0.1 + 0.2, 0.3, 9.0]), [3.0, 1.5, 1.5, 4.0]);
    }

    #[test]
    fn distance_runs_from_zero_to_one() {
        assert_eq!(jensen_shannon(&[1.0, 2.0], &[10.0, 20.0]), Some(0.0));
        assert_eq!(jensen_shannon(&[3.0, 0.0], &[0.0, 8.0]), Some(1.0));
        assert_eq!(jensen_shannon(&[0.0, 0.0], &[1.0, 8.0]), None);
    }

    #[test]
    fn a_chain_through_a_later_node_joins_nothing() {
        let edges = [(0, 2), (2, 1)];
        assert_eq!(components(2, &edges), [0, 1]);
        assert!(components(3, &edges).windows(2).all(|pair| pair[0] == pair[1]));
    }
}
