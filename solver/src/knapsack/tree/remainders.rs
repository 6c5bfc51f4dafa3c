//! The lattice bound at a node. With its rows priced in, a node is a plain knapsack, and the bound holds for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fogcut_certificate::Lattice;

use super::node::Node;
use super::residual::Residual;
use super::table::Table;
use crate::knapsack::classes::{Classes, Swap};
use crate::knapsack::context::Context;
use crate::knapsack::core::Core;
use crate::knapsack::lattice::{self, Question};
use crate::knapsack::ledger::ITEM_ERROR;
use crate::knapsack::schedule;
use crate::knapsack::stages::bundle_sizes;
use crate::sum::accurate_sum;

/// Where more odd items than this are taken, they reach so many remainders that it is quicker to enumerate.
const MOST_ODD_TAKEN: f64 = 16.5;

const FAIR_PART: f64 = 0.25;

pub(super) struct Remainders {
    /// No solution in the node has a lower total cost.
    pub bound: f64,
    /// Where the gap is less than the price of a unit: one item from each class that is off the lattice.
    /// The bound lets these combine in ways that the rows forbid, so it is they that keep it low.
    pub odd_items: Vec<usize>,
    /// The units whose price is a fair part of the gap, so that counting them could close it.
    pub units: Vec<f64>,
    /// The lattice that raised the bound, if any. It takes a row out of the weights if it came from a [`Residual`].
    pub lattice: Option<Lattice>,
    pub work: usize,
}

pub(super) fn bound(
    node: &Node,
    classes: &impl Classes,
    table: &Table,
    capacity: f64,
    context: &Context,
) -> Remainders {
    let lagrangian = node.lagrangian();
    let price = node.subproblem.price.max(0.0);
    let gap = lagrangian.gap(context.incumbent.cutoff());
    let singles = priced_core(node, &lagrangian.reduced_costs, price, classes, table);
    let units = units(node, &singles, price, table);

    let subproblem = &node.subproblem;
    let keys = node.vertex.keys.iter().zip(&subproblem.copies);
    let key_weight =
        accurate_sum(keys.map(|(&key, &copies)| subproblem.items[key as usize].weight * f64::from(copies)));
    let error = context.ledger.arithmetic.rounding(ITEM_ERROR * (capacity + key_weight));
    let slack = subproblem.room - key_weight + error;
    let mut work = 4 * subproblem.items.len();
    let mut excess_of = |singles: &Core, units: &[f64], slack: f64, error: f64| {
        let question =
            Question { price, slack, threshold: gap, most_work: schedule::NODE_LATTICE_WORK, enough: gap };
        let found = lattice::bound(&bundled(singles, &subproblem.copies), units, question);
        work += found.work;
        (found.excess * (1.0 - ITEM_ERROR) - 2.0 * price * error, found.excess_unit)
    };
    let (mut excess, unit) = excess_of(&singles, &units, slack, error);
    let mut lattice = unit.map(|unit| Lattice { unit, less: None });
    for row in &subproblem.rows {
        let Some(rest) = Residual::of(node, row, &singles, price, gap) else { continue };
        let slack = slack - rest.counted_weight + rest.error;
        let (own_excess, _) = excess_of(&rest.singles, &[rest.unit], slack, error + rest.error);
        if own_excess > excess {
            excess = own_excess;
            lattice = Some(Lattice { unit: rest.unit, less: Some((row.id, rest.step_weight)) });
        }
    }
    let coarse_units = units.iter().filter(|&&unit| price * unit > gap);
    let odd_items = coarse_units.map(|&unit| odd_items(node, &singles, unit)).min_by_key(Vec::len);
    Remainders {
        bound: (lagrangian.bound + excess).next_down().min(context.incumbent.cutoff()),
        odd_items: odd_items.filter(|odd| are_few(node, odd)).unwrap_or_default(),
        units: units.into_iter().filter(|unit| price * unit > FAIR_PART * gap).collect(),
        lattice: lattice.filter(|_| excess > 0.0),
        work,
    }
}

/// The swaps from each key, with costs that give their reduced costs at the price alone.
/// A class of this core is named by its index in the node, and an item by its index too.
fn priced_core(
    node: &Node,
    reduced_costs: &[f64],
    price: f64,
    classes: &impl Classes,
    table: &Table,
) -> Core {
    let subproblem = &node.subproblem;
    let item = |index: usize| table.entries[subproblem.items[index].entry as usize].item;
    let mut core = Core::default();
    for (class, items) in subproblem.classes().enumerate() {
        let key = node.vertex.keys[class] as usize;
        let original = table.member_of(subproblem.items[key].entry).class as usize;
        for index in items.filter(|&index| index != key) {
            // The classes' own differences keep a shared unit to more digits than the table's would.
            let weight = classes.swap(original, item(key), item(index)).weight;
            let cost = reduced_costs[index] - price * weight - ITEM_ERROR * (price * weight).abs();
            core.swaps.push(Swap { item: index as u32, cost, weight });
        }
        core.close_class(class as u32);
    }
    core
}

/// The likely units of all swaps, and of those between the two items that are taken most, largest first.
/// A rare third item is odd in every class that has it, and would hide the unit of the other two.
fn units(node: &Node, singles: &Core, price: f64, table: &Table) -> Vec<f64> {
    let item = |index: u32| table.entries[node.subproblem.items[index as usize].entry as usize].item;
    let mut taken: BTreeMap<u32, u32> = BTreeMap::new();
    for (&key, &copies) in node.vertex.keys.iter().zip(&node.subproblem.copies) {
        *taken.entry(item(key)).or_default() += copies;
    }
    let mut by_count: Vec<(u32, u32)> = taken.into_iter().collect();
    by_count.sort_by_key(|&(_, copies)| Reverse(copies));
    let is_common = |index: u32| by_count.iter().take(2).any(|&(common, _)| common == item(index));

    let from_common = (0..singles.classes.len()).filter(|&class| is_common(node.vertex.keys[class]));
    let swaps = from_common.flat_map(|class| singles.swaps_of(class));
    let common: Vec<Swap> = swaps.filter(|swap| is_common(swap.item)).copied().collect();
    let mut units = lattice::likely_units(&singles.swaps, price);
    if common.len() < singles.swaps.len() {
        units.extend(lattice::likely_units(&common, price));
    }
    units.sort_by(|a, b| b.total_cmp(a));
    units.dedup_by(|smaller, larger| lattice::are_the_same(*smaller, *larger));
    units
}

/// A core with a class for each bundle of copies.
fn bundled(singles: &Core, copies: &[u32]) -> Core {
    let mut core = Core::default();
    for (class, &copies) in copies.iter().enumerate() {
        let swaps = singles.swaps_of(class);
        for size in bundle_sizes(copies as usize, swaps.len() + 1) {
            core.swaps.extend(swaps.iter().map(|swap| swap.times(size)));
            core.close_class(class as u32);
        }
    }
    core
}

/// Whether splitting on these odd items would soon end. A class with only two items has no third to be rare: it is
/// odd whichever it takes.
fn are_few(node: &Node, odd: &[usize]) -> bool {
    let subproblem = &node.subproblem;
    let is_pair = |item: usize| subproblem.items_of(subproblem.class_of(item)).len() == 2;
    let count = |&item: &usize| if is_pair(item) { 1.0 } else { node.share_of(item) };
    odd.iter().map(count).sum::<f64>() <= MOST_ODD_TAKEN
}

fn odd_items(node: &Node, core: &Core, unit: f64) -> Vec<usize> {
    let odd_item = |position: usize| {
        let swaps = core.swaps_of(position);
        let mut odd = swaps.iter().filter(|swap| !lattice::is_multiple(swap.weight.abs(), unit));
        let first = odd.next()?;
        // Where every swap of several is odd, it is the key that is out of step.
        let is_key_odd = swaps.len() > 1 && 1 + odd.count() == swaps.len();
        Some(if is_key_odd { node.vertex.keys[position] } else { first.item } as usize)
    };
    (0..core.classes.len()).filter_map(odd_item).collect()
}
