//! What each cut is worth at each site, at some prices for bandwidth: its cost plus its priced traffic.

use pulp::{Simd, WithSimd};

use crate::Problem;
use crate::options::Dense;
use crate::regions::LinkPrices;
use crate::sum::{Sum, block_sum};

/// The sites in one short sum, whose terms stay in the nearest cache.
const BLOCK: usize = 256;
/// The relative error of such sums together.
pub(super) const SUM_ERROR: f64 = 64.0 * f64::EPSILON;

pub(super) struct Values {
    pub prices: LinkPrices,
    /// For each cut, its value at each site.
    pub columns: Vec<Vec<f64>>,
    /// Each site's least value.
    pub least: Vec<f64>,
    /// What stands for a value that is higher, or for a cut that does not fit. A set that leaves a site no better is ruled
    /// out by that alone, so this loses nothing.
    pub highest: Vec<f64>,
}

impl Values {
    /// `cutoff` is the cost from which plans are of no interest.
    pub fn new(problem: &Problem, dense: &Dense, prices: LinkPrices, cutoff: f64) -> Self {
        let site_prices = prices.at_each_site(problem);
        let mut least = vec![f64::INFINITY; site_prices.len()];
        let mut columns = Vec::new();
        for column in &dense.columns {
            let figures = column.cost.iter().zip(&column.traffic).zip(&site_prices);
            let values: Vec<f64> =
                figures.map(|((&cost, &traffic), price)| cost + price * traffic.min(f64::MAX)).collect();
            lower(&mut least, &values);
            columns.push(values);
        }
        let room = 2.0 * (cutoff - prices.bound(problem, sum(&least))).max(0.0);
        let highest: Vec<f64> = least.iter().map(|least| least + room).collect();
        columns.iter_mut().for_each(|values| lower(values, &highest));
        Self { prices, columns, least, highest }
    }

    /// Each site's least value among some cuts.
    pub fn best_of(&self, cuts: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let mut best = self.highest.clone();
        cuts.into_iter().for_each(|cut| lower(&mut best, &self.columns[cut]));
        best
    }

    /// What opening a cut would save, if each site now paid so much.
    pub fn gain(&self, cut: usize, paid: &[f64]) -> f64 {
        vector_sum(paid, &self.columns[cut], |paid, value| if paid > value { paid - value } else { 0.0 })
    }

    /// What the sites would then pay together.
    pub fn total_with(&self, cut: usize, paid: &[f64]) -> f64 {
        vector_sum(paid, &self.columns[cut], |paid, value| if paid < value { paid } else { value })
    }
}

/// Lowers each value to the other, where that is less.
#[inline]
pub(super) fn lower(values: &mut [f64], others: &[f64]) {
    values
        .iter_mut()
        .zip(others)
        .for_each(|(value, &other)| *value = if other < *value { other } else { *value });
}

pub(super) fn sum(values: &[f64]) -> f64 {
    values.chunks(BLOCK).map(block_sum).collect::<Sum>().value()
}

/// The sum of a term for each pair of values, in an order that no vector width changes.
#[inline(always)]
fn vector_sum(first: &[f64], second: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    struct Work<'a, F>(&'a [f64], &'a [f64], F);

    impl<F: Fn(f64, f64) -> f64> WithSimd for Work<'_, F> {
        type Output = f64;

        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> f64 {
            const LANES: usize = 16;
            let Self(first, second, term) = self;
            let mut total = Sum::default();
            for (first, second) in first.chunks(BLOCK).zip(second.chunks(BLOCK)) {
                let mut lanes = [0.0; LANES];
                let (rows, rest) = first.as_chunks::<LANES>();
                let (other_rows, other_rest) = second.as_chunks::<LANES>();
                for (row, other) in rows.iter().zip(other_rows) {
                    for lane in 0..LANES {
                        lanes[lane] += term(row[lane], other[lane]);
                    }
                }
                total.add(
                    block_sum(&lanes) + rest.iter().zip(other_rest).map(|(&a, &b)| term(a, b)).sum::<f64>(),
                );
            }
            total.value()
        }
    }
    pulp::Arch::new().dispatch(Work(first, second, term))
}
