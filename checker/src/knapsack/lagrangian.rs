//! What some multipliers prove about a node, in exact arithmetic.
//!
//! Add up the limits on cost, on weight and on the rows' counts, each times its multiplier. Every solution keeps the sum.
//! So its items' reduced costs, and the price of the capacity that it leaves unused, are within an *allowance*.

use fogcut_certificate::{Lattice, Multipliers};

use super::lattice;
use super::node::{Node, Row};
use crate::interval::exact;
use crate::{Checked, Effort, Failure};

/// The multipliers are scaled so that all the terms together are below this, far short of where `i128` overflows.
const MOST_TOTAL: f64 = (1_u128 << 118) as f64;

pub(super) struct Lagrangian {
    /// For a unit of unused capacity.
    pub price: i128,
    /// For each of the node's rows.
    pub row_multipliers: Vec<i128>,
    /// For each item: how far it is above the best of its piece.
    pub reduced_costs: Vec<i128>,
    /// There is no solution if it is below 0.
    pub allowance: i128,
}

impl Lagrangian {
    pub fn new(node: &Node, hints: &Multipliers, effort: &Effort) -> Checked<Self> {
        effort.spend(node.rows.len() * (1 + hints.rows.len()) + node.items.len() * (1 + hints.rows.len()))?;
        let limit = |row: &Row, multiplier: f64| if multiplier > 0.0 { row.most } else { row.least };
        // A multiplier for a limit that the row does not have is left out.
        let hinted = |row: &Row| {
            let multiplier = hints.rows.iter().find(|&&(id, _)| id == row.id)?.1;
            Some((multiplier, limit(row, multiplier)?))
        };
        let rows: Vec<(f64, i128)> = node.rows.iter().map(|row| hinted(row).unwrap_or_default()).collect();
        let per_cost = exact(hints.cost).low / node.scales.cost;
        let per_weight = exact(hints.price).low / node.scales.weight;
        let outer_price = exact(node.outer_price) * exact(node.scales.cost) / exact(node.scales.weight);
        let size = size(node, per_cost, per_weight + per_cost * outer_price.high, &rows);
        let factor = if size == 0.0 { 0.0 } else { MOST_TOTAL / size };
        if !(size.is_finite() && factor.is_finite()) {
            return Err(Failure::Misfit("a multiplier is out of range"));
        }

        // Any whole multipliers of the right signs will do, so their rounding does no harm. But the outer price is a part
        // of the question, and may only be lowered.
        let per_cost = (per_cost * factor).floor();
        let outer_price = (exact(per_cost) * outer_price).low as i128;
        let per_cost = per_cost as i128;
        let price = (per_weight * factor) as i128;
        let row_multipliers: Vec<i128> =
            rows.iter().map(|(multiplier, _)| (multiplier * factor) as i128).collect();

        let value = |cost: i128, weight: i128| per_cost * cost + (outer_price + price) * weight;
        let mut values: Vec<i128> =
            node.items.iter().map(|item| value(item.cost.into(), item.weight.into())).collect();
        // The cost is below the target, and not only at most that.
        let mut allowance = per_cost * node.target - i128::from(per_cost > 0) + price * node.capacity;
        allowance -= value(node.settled_cost, node.settled_weight);
        for ((row, &multiplier), (_, limit)) in node.rows.iter().zip(&row_multipliers).zip(rows) {
            if multiplier != 0 {
                values
                    .iter_mut()
                    .zip(&row.counts)
                    .for_each(|(value, &count)| *value += multiplier * i128::from(count));
                allowance += multiplier * limit;
            }
        }
        for piece in node.pieces() {
            let least = values[piece.clone()].iter().copied().min().unwrap_or(0);
            allowance -= least * i128::from(node.items[piece.start].copies);
            values[piece].iter_mut().for_each(|value| *value -= least);
        }
        Ok(Self { price, row_multipliers, reduced_costs: values, allowance })
    }

    /// What every solution uses of the allowance, by the hinted lattice if there is one.
    pub fn waste(&self, node: &Node, hints: &Multipliers, effort: &Effort) -> Checked<i128> {
        hints.lattice.map_or(Ok(0), |hints| lattice::waste(node, self, hints, effort))
    }
}

/// About the sum of the sizes of all terms, with each multiplier counted at least once. It may be off by rounding.
fn size(node: &Node, per_cost: f64, per_weight: f64, rows: &[(f64, i128)]) -> f64 {
    let over_items = |figure: &dyn Fn(usize) -> i64| -> f64 {
        node.items.iter().enumerate().map(|(index, item)| figure(index) as f64 * f64::from(item.copies)).sum()
    };
    let costs = (node.target + node.settled_cost) as f64 + over_items(&|index| node.items[index].cost);
    let weights =
        (node.capacity + node.settled_weight) as f64 + over_items(&|index| node.items[index].weight);
    let mut size = per_cost * (1.0 + costs) + per_weight * (1.0 + weights);
    for (row, &(multiplier, limit)) in
        node.rows.iter().zip(rows).filter(|(_, (multiplier, _))| *multiplier != 0.0)
    {
        let counts = over_items(&|index| i64::from(row.counts[index]).abs());
        size += multiplier.abs() * (1.0 + limit.abs() as f64 + counts);
    }
    size
}

/// Closes a node if each total of its items' ranks is ruled out by one of the bounds at these prices and charges.
pub(super) fn rule_out_every_rank(
    mut node: Node,
    sides: &[(f64, f64)],
    unit: Option<f64>,
    effort: &Effort,
) -> Checked {
    const RANKS: u32 = 0;
    let counts: Vec<i32> = node.items.iter().map(|item| item.label as i32).collect();
    node.rows = vec![Row { id: RANKS, counts, least: Some(0), most: Some(0) }];
    let greatest = |piece: std::ops::Range<usize>| {
        let totals = node.items[piece].iter().map(|item| i128::from(item.label) * i128::from(item.copies));
        totals.max().unwrap_or(0)
    };
    let mut least = 0;
    let mut most: i128 = node.pieces().map(greatest).sum();
    for &(price, charge) in sides {
        let lattice = unit.map(|unit| Lattice { unit, less: None });
        let hints = Multipliers { cost: 1.0, price, rows: vec![(RANKS, charge)], lattice };
        let lagrangian = Lagrangian::new(&node, &hints, effort)?;
        // This is for a total of 0. A solution with a total of k needs `spare + charge × k` to be 0 or more.
        let spare = lagrangian.allowance - lagrangian.waste(&node, &hints, effort)?;
        match lagrangian.row_multipliers[0] {
            0 if spare < 0 => return Ok(()),
            0 => {}
            charge @ 1.. => least = least.max(-spare.div_euclid(charge)),
            charge => most = most.min(spare.div_euclid(-charge)),
        }
    }
    if least > most { Ok(()) } else { Err(Failure::Open) }
}
