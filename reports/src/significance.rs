//! Rank tests for comparing solvers over many instances, as Demšar (2006) recommends them. They assume no distribution, and
//! a run with no plan can take part as an infinite value.

use statrs::function::erf::erfc;
use statrs::function::gamma::gamma_ur;

/// Up to this many pairs, Wilcoxon's test counts the patterns of signs, and beyond it the normal curve is close enough.
const MOST_COUNTED_PAIRS: usize = 100;

/// Each value's rank from 1, where equal values share the mean of theirs.
pub(crate) fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: &f64| {
        let below = sorted.partition_point(|other| other < value);
        let through = sorted.partition_point(|other| other <= value);
        (below + 1 + through) as f64 / 2.0
    };
    values.iter().map(rank).collect()
}

/// The ranks of the sizes of the differences that are not 0, each with its difference's sign.
fn signed_ranks(differences: &[f64]) -> Vec<f64> {
    let differences = || differences.iter().filter(|&&difference| difference != 0.0);
    let ranks = ranks(&Vec::from_iter(differences().map(|difference| difference.abs())));
    ranks.iter().zip(differences()).map(|(rank, difference)| rank.copysign(*difference)).collect()
}

/// Its sign says which way the differences lean.
pub(crate) fn signed_rank_sum(differences: &[f64]) -> f64 {
    signed_ranks(differences).iter().sum()
}

/// The two-sided p-value of Wilcoxon's signed-rank test. Differences of 0 are left out.
pub(crate) fn wilcoxon(differences: &[f64]) -> f64 {
    let ranks: Vec<f64> = signed_ranks(differences).into_iter().map(f64::abs).collect();
    let total: f64 = ranks.iter().sum();
    // The sum of the ranks of one sign, whichever is less.
    let lesser = (total - signed_rank_sum(differences).abs()) / 2.0;
    if ranks.len() > MOST_COUNTED_PAIRS {
        let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
        return erfc((total / 2.0 - lesser) / (2.0 * variance).sqrt());
    }
    // The chance of each sum up to the lesser, if each rank is in it or not by the toss of a coin. Twice a rank is whole.
    let mut chances = vec![0.0; (2.0 * lesser) as usize + 1];
    chances[0] = 1.0;
    for twice in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for sum in (0..chances.len()).rev() {
            chances[sum] = (chances[sum] + sum.checked_sub(twice).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

/// Holm's correction of some p-values, for having made all their tests.
pub(crate) fn holm(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut corrected = values.to_vec();
    let mut highest = 0.0_f64;
    for (place, index) in order.into_iter().enumerate() {
        highest = highest.max(values[index] * (values.len() - place) as f64);
        corrected[index] = highest.min(1.0);
    }
    corrected
}

pub(crate) struct Friedman {
    pub mean_ranks: Vec<f64>,
    /// It is corrected for ties, and has one degree of freedom fewer than there are solvers.
    pub chi_square: f64,
    pub p: f64,
}

/// Friedman's test, on a row of the solvers' values for each instance.
pub(crate) fn friedman(rows: &[Vec<f64>]) -> Friedman {
    let ranked: Vec<Vec<f64>> = rows.iter().map(|row| ranks(row)).collect();
    let solvers = rows[0].len();
    let instances = rows.len() as f64;
    let middle = (solvers + 1) as f64 / 2.0;
    let mean_ranks: Vec<f64> =
        (0..solvers).map(|solver| ranked.iter().map(|row| row[solver]).sum::<f64>() / instances).collect();
    let between: f64 = mean_ranks.iter().map(|mean| (instances * (mean - middle)).powi(2)).sum();
    let within: f64 = ranked.iter().flatten().map(|rank| (rank - middle).powi(2)).sum();
    let freedom = (solvers - 1) as f64;
    let chi_square = if within > 0.0 { freedom * between / within } else { 0.0 };
    let p = if chi_square > 0.0 { gamma_ur(freedom / 2.0, chi_square / 2.0) } else { 1.0 };
    Friedman { mean_ranks, chi_square, p }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 1e-8, "{found} is not {expected}");
    }

    #[test]
    fn small_cases_worked_out_by_hand() {
        assert_eq!(ranks(&[f64::INFINITY, 0.0, 2.0, f64::INFINITY]), [3.5, 1.0, 2.0, 3.5]);
        // Two of the 32 patterns of signs are as lopsided as this.
        assert_eq!(wilcoxon(&[1.0, 2.0, 0.0, 3.0, 4.0, f64::INFINITY]), 2.0 / 32.0);
        assert_eq!(wilcoxon(&[0.0, 0.0]), 1.0);
        assert_eq!(holm(&[0.04, 0.01, 0.03, 0.5]), [0.09, 0.04, 0.09, 0.5]);
        assert_eq!(friedman(&[vec![1.0; 3], vec![2.0; 3]]).p, 1.0);
    }

    /// The expected values are from SciPy's `wilcoxon` and `friedmanchisquare`.
    #[test]
    fn larger_cases_with_ties_agree_with_another_library() {
        let differences = |count: i32| Vec::from_iter((0..count).map(|index| f64::from(index * 7 % 11 - 4)));
        assert_near(wilcoxon(&differences(13)), 4.5849609375e-01);
        assert_near(wilcoxon(&differences(300)), 3.6350895378e-07);
        let rows = Vec::from_iter(
            (0..12)
                .map(|row| Vec::from_iter((0..4).map(|solver| f64::from(row * (solver + 2) % 5 + solver)))),
        );
        assert_near(friedman(&rows).chi_square, 1.3320000000e+01);
        assert_near(friedman(&rows).p, 3.9932953082e-03);
    }
}
