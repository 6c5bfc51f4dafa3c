//! Takes a coarse lattice out of a node's weights, so that a finer one shows.
//!
//! Suppose that one operator saves multiples of a large unit, and another saves multiples of a small, unrelated one.
//! No lattice fits both. But once a row has fixed the number of large units, their total weight is known, and can be
//! taken off the capacity. What is left of each weight is a multiple of the small unit.

use super::node::Node;
use super::row::Row;
use crate::knapsack::classes::Swap;
use crate::knapsack::core::Core;
use crate::knapsack::lattice;
use crate::knapsack::ledger::ITEM_ERROR;

/// The weight of one step of a row is judged from this many swaps.
const SAMPLE: usize = 32;

pub(super) struct Residual {
    /// The swaps, with the same reduced costs and what is left of their weights.
    pub singles: Core,
    /// What most of those are multiples of.
    pub unit: f64,
    /// What was taken off a swap for each step of the row.
    pub step_weight: f64,
    /// What was taken off the swaps of every solution that is worth pursuing.
    pub counted_weight: f64,
    /// How far that can be from the truth.
    pub error: f64,
}

impl Residual {
    /// There is none unless the row has one count in all solutions within the gap, and the swaps that it does not
    /// count have a unit.
    pub fn of(node: &Node, row: &Row, singles: &Core, price: f64, gap: f64) -> Option<Self> {
        let count = forced_count(row, gap)?;
        let steps = |class: usize, swap: &Swap| {
            f64::from(row.counts[swap.item as usize] - row.counts[node.vertex.keys[class] as usize])
        };
        let classes = 0..singles.classes.len();
        let of_class = |class| singles.swaps_of(class).iter().map(move |swap| (*swap, steps(class, swap)));
        let all = classes.clone().flat_map(of_class);
        let uncounted: Vec<Swap> =
            all.clone().filter(|&(_, steps)| steps == 0.0).map(|(swap, _)| swap).collect();
        let unit = lattice::likely_units(&uncounted, price).pop()?;
        let counted = all.filter(|&(_, steps)| steps != 0.0);
        let step_weight = commonest(counted.map(|(swap, steps)| swap.weight / steps).take(SAMPLE).collect())?;

        let counted_weight = step_weight * (count - node.count_of_keys(row)) as f64;
        let error = ITEM_ERROR * counted_weight.abs();
        let mut rest = Self { singles: Core::default(), unit, step_weight, counted_weight, error };
        for class in classes {
            let mut largest_error = 0.0_f64;
            for (swap, steps) in of_class(class) {
                // A difference of large weights has lost the digits that would show it to be a multiple.
                let noise = ITEM_ERROR * (step_weight * steps).abs();
                let left = swap.weight - step_weight * steps;
                let multiple = (left / unit).round() * unit;
                let weight = if (left - multiple).abs() <= noise { multiple } else { left };
                let cost =
                    swap.least_reduced_cost(price) - price * weight - ITEM_ERROR * (price * weight).abs();
                rest.singles.swaps.push(Swap { item: swap.item, cost, weight });
                largest_error = largest_error.max(2.0 * noise + f64::EPSILON * weight.abs());
            }
            rest.singles.close_class(class as u32);
            rest.error += largest_error * f64::from(node.subproblem.copies[class]);
        }
        Some(rest)
    }
}

/// The value that most others are the same as.
fn commonest(values: Vec<f64>) -> Option<f64> {
    let like =
        |value: f64| values.iter().filter(|other| lattice::are_the_same(other.abs(), value.abs())).count();
    values.iter().copied().max_by_key(|&value| like(value))
}

/// Each step away from the end that a row's multiplier holds it at costs that multiplier.
fn forced_count(row: &Row, gap: f64) -> Option<i64> {
    let is_forced = row.least == row.most || row.multiplier.abs() >= gap;
    is_forced.then_some(if row.multiplier > 0.0 { row.most } else { row.least })
}
