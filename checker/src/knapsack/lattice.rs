//! The lattice bound: the capacity that cannot be filled, where most changes of weight are multiples of one unit.
//!
//! Start from each piece's centre. A change by a multiple of the unit leaves the remainder of the unused capacity as it
//! is. So a solution pays for that remainder, or for *odd* changes that make it smaller. Rounding leaves each multiple a
//! little off. Those offsets are added up as an error, which is added to the slack and then taken off the result twice.

use fogcut_certificate::Lattice;

use super::lagrangian::Lagrangian;
use super::node::Node;
use super::stages::stages;
use crate::{Checked, Effort};

/// A unit is multiplied by large numbers, so weights get this many more bits here.
const FINE_BITS: u32 = 36;
/// A change counts as a multiple if it is off by no more than its items' weights, less this many bits.
const NOISE_BITS: u32 = 40;
/// The program over remainders ends at this many states.
const MOST_STATES: usize = 1 << 14;

#[derive(Clone, Copy)]
struct State {
    remainder: i128,
    reduced_cost: i128,
}

/// The least that any solution's reduced costs and unused capacity come to.
pub(super) fn waste(node: &Node, lagrangian: &Lagrangian, hints: Lattice, effort: &Effort) -> Checked<i128> {
    let fine = |weight: f64| (weight * node.scales.weight * (1_u64 << FINE_BITS) as f64) as i128;
    let unit = fine(hints.unit);
    let Some((weights, capacity)) =
        fine_weights(node, lagrangian, hints.less.map(|(row, step)| (row, fine(step))))
    else {
        return Ok(0);
    };
    if unit <= 0 || unit > node.capacity << FINE_BITS {
        return Ok(0);
    }
    let price_of = |weight: i128| lagrangian.price * (weight >> FINE_BITS);
    // No remainder is worth a change that costs more than a whole unit, so the bound stops short of that.
    let most = price_of(unit);

    effort.spend(node.items.len())?;
    let mut slack = capacity.rem_euclid(unit);
    let mut error = 0;
    let mut odd_stages = Vec::new();
    for stage in stages(node, lagrangian, most, |item| weights[item]) {
        let centre = stage.items[0];
        slack = (slack - weights[centre].rem_euclid(unit) * stage.copies).rem_euclid(unit);
        let mut odd = Vec::new();
        let mut greatest_offset = 0;
        for &item in &stage.items[1..] {
            let shift = ((weights[item] - weights[centre]).rem_euclid(unit) * stage.copies) % unit;
            let offset = shift.min(unit - shift);
            let size = i128::from(node.items[item].weight + node.items[centre].weight);
            let noise =
                if node.is_exact { 0 } else { (((size >> NOISE_BITS) + 2) << FINE_BITS) * stage.copies };
            if offset <= noise {
                greatest_offset = greatest_offset.max(offset);
            } else {
                odd.push(State {
                    remainder: shift,
                    reduced_cost: lagrangian.reduced_costs[item] * stage.copies,
                });
            }
        }
        error += greatest_offset;
        odd_stages.extend(odd.iter().map(|change| change.reduced_cost).min().map(|least| (least, odd)));
    }
    if error >= unit / 2 {
        return Ok(0);
    }
    odd_stages.sort_by_key(|&(least, _)| least);
    let least = least_total(&odd_stages, (slack + error) % unit, unit, lagrangian.price, effort)?;
    // Each shift of a remainder to whole weights loses less than one of them.
    Ok((least - price_of(2 * error) - lagrangian.price * i128::from(error > 0)).max(0))
}

/// Each item's weight and the free capacity, with the known weight of a row's count taken out of them.
///
/// There are none unless all solutions have the same count, and the weight of a step is within the capacity.
fn fine_weights(
    node: &Node,
    lagrangian: &Lagrangian,
    less: Option<(u32, i128)>,
) -> Option<(Vec<i128>, i128)> {
    const MOST_COUNT: u128 = 1 << 28;
    let mut weights: Vec<i128> = node.items.iter().map(|item| i128::from(item.weight) << FINE_BITS).collect();
    let mut capacity = (node.capacity - node.settled_weight) << FINE_BITS;
    if let Some((id, step)) = less {
        let index = node.rows.iter().position(|row| row.id == id)?;
        let row = &node.rows[index];
        // Each step away from the limit that a multiplier stands for uses that much of the allowance.
        let multiplier = lagrangian.row_multipliers[index];
        let count = if multiplier > 0 { row.most } else { row.least }?;
        let is_known = row.least == row.most || multiplier.abs() > lagrangian.allowance;
        let greatest =
            row.counts.iter().map(|&count| i128::from(count)).chain([count]).map(i128::unsigned_abs).max()?;
        if !is_known || greatest > MOST_COUNT || step.unsigned_abs() > (node.capacity << FINE_BITS) as u128 {
            return None;
        }
        weights.iter_mut().zip(&row.counts).for_each(|(weight, &count)| *weight -= step * i128::from(count));
        capacity -= step * count;
    }
    Some((weights, capacity))
}

/// The least sum of odd changes' reduced costs and the price of the remainder. The stages come cheapest first.
fn least_total(
    stages: &[(i128, Vec<State>)],
    remainder: i128,
    unit: i128,
    price: i128,
    effort: &Effort,
) -> Checked<i128> {
    let total = |state: &State| state.reduced_cost + price * (state.remainder >> FINE_BITS);
    let mut states = vec![State { remainder, reduced_cost: 0 }];
    let mut least = total(&states[0]);
    for (cheapest, changes) in stages {
        // Whatever has not been tried has a change from this stage or a later one.
        if *cheapest >= least || states.len() * changes.len() > 4 * MOST_STATES || states.len() > MOST_STATES
        {
            return Ok(least.min(*cheapest));
        }
        effort.spend(states.len() * changes.len())?;
        for index in 0..states.len() {
            for change in changes {
                let remainder = (states[index].remainder - change.remainder).rem_euclid(unit);
                states.push(State {
                    remainder,
                    reduced_cost: states[index].reduced_cost + change.reduced_cost,
                });
            }
        }
        least = states.iter().map(total).fold(least, i128::min);
        states.retain(|state| state.reduced_cost < least);
        states.sort_by_key(|state| (std::cmp::Reverse(state.remainder), state.reduced_cost));
        // A state with a larger remainder can do whatever another does, and leave the difference unused.
        states.dedup_by(|state, larger| {
            total(state) > total(larger) + price || state.remainder == larger.remainder
        });
    }
    Ok(least)
}
