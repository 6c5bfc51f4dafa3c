//! Chooses how to split a node, by strong branching: each candidate's two children are solved, and the pair whose
//! bounds rise most is kept.
//!
//! Among like sites, forbidding one site its cut only makes the relaxation take the next site, and the bound barely
//! moves. So the first candidates are counts: if 17.3 sites take a cut, at most 17 do in one child and at least 18
//! in the other.

use super::count::{self, CountSet};
use super::node::Node;
use super::record::{Fork, SplitOn};
use super::row::{MOST_ROWS, Row};
use super::simplex::Shift;
use super::subproblem::Subproblem;
use super::table::Table;
use crate::Stop;
use crate::knapsack::context::Context;
use crate::knapsack::schedule;

/// A count or a share this close to a whole number is whole.
pub(super) const WHOLE: f64 = 1e-7;
/// The most of the lattice's units that are tried, finest first.
const EXACT_UNITS: usize = 3;
/// The choice ends after this many candidates in a row that are no better.
const LOOKAHEAD: usize = 5;
/// In a candidate's score, a child whose bound does not rise counts as closing this part of the gap.
const LEAST_GAIN: f64 = 1e-4;
/// A child that closes this much of the gap will soon be closed itself.
const DECISIVE_GAIN: f64 = 0.5;
/// A later candidate must score this many times an earlier one, and none is tried after a score this high.
const CLEARLY_BETTER: f64 = 1.1;
const GOOD_SCORE: f64 = 0.05;

/// Two subproblems that together hold a node's solutions, and what parts them. One that plainly has none is left out.
type Parts = ([Option<Subproblem>; 2], SplitOn);

/// What to count, or the one item to take or forbid.
#[derive(Clone, Copy, PartialEq)]
enum Candidate {
    /// The count of the row at this index.
    Row(usize),
    /// The weight, in whole units of this size.
    Units(f64),
    Set(CountSet),
    Item(usize),
}

/// The part of a node's gap that each child of a split closes.
#[derive(Clone, Copy)]
pub(super) struct Gains {
    pub lesser: f64,
    pub greater: f64,
    /// Whether the split is on a count, and not on a single item.
    pub is_count: bool,
}

/// A node's children, without those that are not worth pursuing.
pub(super) struct Split {
    children: Vec<Node>,
    pub gains: Gains,
    fork: Fork,
}

impl Gains {
    pub fn raise_both(self, visits: u32) -> bool {
        self.lesser >= schedule::least_worthwhile_gain(visits)
    }

    /// Whether the split does more than a wider enumeration is likely to.
    pub fn are_worthwhile(self, visits: u32) -> bool {
        let least = schedule::least_worthwhile_gain(visits);
        // Forbidding one item is often no progress, whereas a count has few values.
        self.raise_both(visits) || self.greater >= if self.is_count { least } else { DECISIVE_GAIN }
    }
}

impl Split {
    /// Makes it the split of the node that it was tried on.
    pub fn adopt(self, node: &Node, table: &Table, context: &mut Context) -> Vec<Node> {
        context.record.adopt(&node.subproblem, self.fork, table);
        self.children
    }

    fn score(&self) -> f64 {
        self.gains.lesser.max(LEAST_GAIN) * self.gains.greater.max(LEAST_GAIN)
    }
}

/// The best way that was found to split a node, whose weights are mostly multiples of these `units`.
pub(super) fn split(node: &Node, units: &[f64], table: &Table, context: &mut Context) -> Result<Split, Stop> {
    let mut best: Option<Split> = None;
    let mut fingerprints = Vec::new();
    let mut misses = 0;
    for candidate in candidates(node, units, table) {
        let next_row = context.record.next_row();
        let Some(parts) = parts(node, candidate, table, next_row, &mut fingerprints) else { continue };
        let split = solve_parts(node, parts, table, context)?;
        // A row that can be narrowed costs nothing, so there is no need to look further.
        if matches!(candidate, Candidate::Row(_)) && split.children.len() < 2 {
            return Ok(split);
        }
        misses += 1;
        if best.as_ref().is_none_or(|best| split.score() > CLEARLY_BETTER * best.score()) {
            best = Some(split);
            misses = 0;
        }
        if misses == LOOKAHEAD || best.as_ref().is_some_and(|best| best.score() >= GOOD_SCORE) {
            break;
        }
    }
    best.map_or_else(|| split_largest_class(node, table, context), Ok)
}

/// Splits a node whose rounding hides the answer, on the item that brings in most of that rounding.
pub(super) fn split_largest_class(node: &Node, table: &Table, context: &mut Context) -> Result<Split, Stop> {
    let items = &node.subproblem.items;
    let heaviest = (0..items.len()).max_by(|&a, &b| items[a].weight.total_cmp(&items[b].weight)).unwrap_or(0);
    solve_parts(node, on_item(node, heaviest, table), table, context)
}

/// Splits a node on the items that are off its lattice, until none is left and the lattice bound is exact.
pub(super) fn split_odd_items(
    node: &Node,
    odd: &[usize],
    table: &Table,
    context: &mut Context,
) -> Result<Split, Stop> {
    let most_taken = odd.iter().copied().max_by(|&a, &b| node.share_of(a).total_cmp(&node.share_of(b)));
    solve_parts(node, on_item(node, most_taken.unwrap_or(0), table), table, context)
}

/// The likeliest first. Only what the relaxation takes a fraction of can raise the bound.
fn candidates(node: &Node, units: &[f64], table: &Table) -> Vec<Candidate> {
    let items = &node.subproblem.items;
    let shifts = node.vertex.shifts.iter().filter(|shift| is_fractional(shift.share));
    let mut shifts: Vec<Shift> = shifts.copied().collect();
    let moved_weight = |shift: &Shift| {
        let weight = items[shift.to as usize].weight - items[shift.from as usize].weight;
        weight.abs() * (shift.share - shift.share.round()).abs()
    };
    shifts.sort_by(|a, b| moved_weight(b).total_cmp(&moved_weight(a)));
    let mut singles = shifts.iter().map(|shift| Candidate::Item(shift.to as usize));

    let ends = shifts.iter().flat_map(|shift| [shift.to, shift.from]);
    // Where the relaxation mixes a small class with a large one, halving the sizes between them beats taking one off.
    let sizes = shifts.iter().map(|shift| table.member_of(items[shift.to as usize].entry).profile.size);
    let middle = sizes.sum::<f64>() / shifts.len() as f64;
    let around =
        |end: u32| CountSet::around(table, items[end as usize].entry, middle).into_iter().enumerate();
    let mut sets: Vec<(usize, CountSet)> = ends.flat_map(around).collect();
    sets.sort_by_key(|&(narrowness, _)| narrowness);

    let mut candidates: Vec<Candidate> = (0..node.subproblem.rows.len()).map(Candidate::Row).collect();
    candidates.extend(count::rough_units(&node.subproblem, &node.vertex).into_iter().map(Candidate::Units));
    candidates.extend(units.iter().rev().take(EXACT_UNITS).copied().map(Candidate::Units));
    // A single item is tried early, since nothing else helps where one class is far larger than the rest.
    candidates.extend(singles.next());
    for (_, set) in sets {
        let count = |index: u32| i32::from(set.contains(table, items[index as usize].entry));
        if is_fractional(node.shifted_count(count)) && !candidates.contains(&Candidate::Set(set)) {
            candidates.push(Candidate::Set(set));
        }
    }
    candidates.extend(singles);
    candidates
}

fn is_fractional(value: f64) -> bool {
    (value - value.round()).abs() > WHOLE
}

/// The two parts that a candidate makes, unless its count is whole or was tried under another description.
fn parts(
    node: &Node,
    candidate: Candidate,
    table: &Table,
    next_row: u32,
    fingerprints: &mut Vec<u64>,
) -> Option<Parts> {
    let whole = &node.subproblem;
    let (index, row) = match candidate {
        Candidate::Item(item) => return Some(on_item(node, item, table)),
        Candidate::Row(index) => (index, whole.rows[index].clone()),
        Candidate::Units(_) | Candidate::Set(_) if whole.rows.len() == MOST_ROWS => return None,
        Candidate::Units(unit) => (whole.rows.len(), count::in_units(whole, &node.vertex, unit, next_row)),
        Candidate::Set(set) => (whole.rows.len(), set.row(whole, table, next_row)),
    };
    let fraction = node.shifted_count(|item| row.counts[item as usize]);
    let fingerprint = is_fractional(fraction).then(|| row.fingerprint(whole.classes()))?;
    if fingerprints.contains(&fingerprint) {
        return None;
    }
    fingerprints.push(fingerprint);
    let floor = node.count_of_keys(&row) + fraction.floor() as i64;
    on_count(node, index, row, floor)
}

/// The parts in which a row's count is at most `floor` and more, if both are smaller than the whole.
fn on_count(node: &Node, index: usize, row: Row, floor: i64) -> Option<Parts> {
    if !(row.least..row.most).contains(&floor) {
        return None;
    }
    let sides = [row.within(row.least, floor), row.within(floor + 1, row.most)];
    Some((sides.map(|side| Some(node.subproblem.with_row(index, side))), SplitOn::Count(row, floor)))
}

fn on_item(node: &Node, item: usize, table: &Table) -> Parts {
    let copies = node.subproblem.copies[node.subproblem.class_of(item)];
    let floor = (node.share_of(item) as u32).min(copies - 1);
    (node.subproblem.split_on_item(table, item, floor), SplitOn::Item(item, floor))
}

fn solve_parts(node: &Node, (parts, on): Parts, table: &Table, context: &mut Context) -> Result<Split, Stop> {
    let gap = context.incumbent.cutoff() - node.bound;
    let mut children = Vec::new();
    let is_count = matches!(on, SplitOn::Count(..));
    let fork = Fork { on, parts: context.record.two_branches() };
    for (part, branch) in parts.into_iter().zip(fork.parts) {
        children.extend(node.child(part.map(|part| part.in_branch(branch)), table, context)?);
    }
    let [first, second] =
        [0, 1].map(|index| children.get(index).map_or(1.0, |child| (child.bound - node.bound) / gap));
    Ok(Split {
        children,
        gains: Gains { lesser: first.min(second), greater: first.max(second), is_count },
        fork,
    })
}
