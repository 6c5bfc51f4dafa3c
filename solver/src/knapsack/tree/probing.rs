//! Narrows a node's rows to the counts that could still give a better solution, and adds rows for rare items.
//!
//! A node's rows often imply that, say, just 3 of 60 like sites take some cut, though no row says so. Once one
//! does, the enumeration has only the ways to choose 3 to try, and not every subset of the 60.

use hashbrown::HashMap;

use super::branching::WHOLE;
use super::count::CountSet;
use super::node::Node;
use super::record::{Fork, SplitOn};
use super::row::{MOST_ROWS, Row};
use super::subproblem::Subproblem;
use super::table::Table;
use crate::Stop;
use crate::knapsack::context::Context;

/// An item is rare if the relaxation takes at most this many, and at most this part of those on offer.
const MOST_RARE: f64 = 16.0;
const RARE_PART: f64 = 1.0 / 3.0;
/// The most sets that are probed at a node.
const MOST_SETS: usize = 4;

/// The node with whatever counts could be ruled out, unless nothing in it is worth pursuing.
pub(super) fn narrowed(mut node: Node, table: &Table, context: &mut Context) -> Result<Option<Node>, Stop> {
    let mut probed = node.subproblem.rows.clone();
    for set in rare_sets(&node, table) {
        let row = set.row(&node.subproblem, table, 0);
        let fingerprint = |row: &Row| row.fingerprint(node.subproblem.classes());
        if probed.len() < MOST_ROWS && probed.iter().all(|known| fingerprint(known) != fingerprint(&row)) {
            probed.push(row);
        }
    }
    let own_rows = node.subproblem.rows.len();
    for (mut index, mut row) in probed.into_iter().enumerate() {
        if index >= own_rows {
            index = node.subproblem.rows.len();
            row.id = context.record.next_row();
        }
        let Some(part) = probe(&node, index, row, table, context)? else { continue };
        let Some(smaller) = node.child(Some(part), table, context)? else { return Ok(None) };
        node = Node { visits: node.visits, ..smaller };
    }
    Ok(Some(node))
}

/// The subproblem with a row narrowed to the relaxation's count, on the side that leaves fewer choices, if nothing beyond is promising.
fn probe(
    node: &Node,
    index: usize,
    row: Row,
    table: &Table,
    context: &mut Context,
) -> Result<Option<Subproblem>, Stop> {
    let count = node.count_of_keys(&row) as f64 + node.shifted_count(|item| row.counts[item as usize]);
    let keeps_the_fewer = count < row.reachable as f64 / 2.0;
    let at_most =
        if keeps_the_fewer { (count - WHOLE).ceil() as i64 } else { (count + WHOLE).floor() as i64 - 1 };
    if !(row.least..row.most).contains(&at_most) {
        return Ok(None);
    }
    let parts = context.record.two_branches();
    let fewer = || node.subproblem.with_row(index, row.within(row.least, at_most)).in_branch(parts[0]);
    let more = || node.subproblem.with_row(index, row.within(at_most + 1, row.most)).in_branch(parts[1]);
    let beyond = if keeps_the_fewer { more() } else { fewer() };
    if node.child(Some(beyond), table, context)?.is_some() {
        return Ok(None);
    }
    let kept = if keeps_the_fewer { fewer() } else { more() };
    context.record.adopt(&node.subproblem, Fork { on: SplitOn::Count(row, at_most), parts }, table);
    Ok(Some(kept))
}

/// The sets of like items that the relaxation takes few of, rarest first.
fn rare_sets(node: &Node, table: &Table) -> Vec<CountSet> {
    struct Tally {
        set: CountSet,
        offered: f64,
        taken: f64,
    }
    let subproblem = &node.subproblem;
    let mut tallies: Vec<Tally> = Vec::new();
    let mut places = HashMap::new();
    let mut add = |item: usize, offered: f64, taken: f64| {
        let set = CountSet::of_like_classes(table, subproblem.items[item].entry);
        let place = *places.entry(set.identity()).or_insert(tallies.len());
        if place == tallies.len() {
            tallies.push(Tally { set, offered: 0.0, taken: 0.0 });
        }
        tallies[place].offered += offered;
        tallies[place].taken += taken;
    };
    for ((items, copies), &key) in subproblem.sized_classes().zip(&node.vertex.keys) {
        items.for_each(|item| {
            add(item, copies.into(), if item == key as usize { copies.into() } else { 0.0 })
        });
    }
    for shift in &node.vertex.shifts {
        add(shift.from as usize, 0.0, -shift.share);
        add(shift.to as usize, 0.0, shift.share);
    }
    tallies.retain(|tally| tally.taken > WHOLE && tally.taken <= MOST_RARE.min(RARE_PART * tally.offered));
    tallies.sort_by(|a, b| (a.taken / a.offered).total_cmp(&(b.taken / b.offered)));
    tallies.into_iter().take(MOST_SETS).map(|tally| tally.set).collect()
}
