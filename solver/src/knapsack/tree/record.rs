//! Notes the tree's bounds and splits for a certificate. It does nothing unless one is wanted.
//!
//! Each subproblem belongs to a *branch* of the record. A split that is only tried gets branches too, but no branch leads
//! to them unless it is adopted.

use fogcut_certificate::{Branch, End, Group, Knapsack, Lattice};

use super::lagrangian::Lagrangian;
use super::row::Row;
use super::subproblem::Subproblem;
use super::table::Table;

#[derive(Default)]
pub(in crate::knapsack) struct Record {
    hints: Option<Knapsack>,
}

/// How a subproblem is split, and the branches of its two parts.
pub(super) struct Fork {
    pub on: SplitOn,
    pub parts: [u32; 2],
}

pub(super) enum SplitOn {
    /// The count of this row, which may be new, is at most the number or more.
    Count(Row, i64),
    /// At most so many copies take the item at this index, or more do.
    Item(usize, u32),
}

impl Record {
    /// Starts afresh, with one branch for the root.
    pub(super) fn new(table: &Table, is_wanted: bool) -> Self {
        let start =
            || Knapsack { groups: groups(table), branches: vec![Branch::default()], ..Knapsack::default() };
        Self { hints: is_wanted.then(start) }
    }

    /// The id that a new row gets if a split on it is adopted next.
    pub(super) fn next_row(&self) -> u32 {
        self.hints.as_ref().map_or(0, |hints| hints.rows.len() as u32)
    }

    pub(super) fn two_branches(&mut self) -> [u32; 2] {
        let Some(hints) = &mut self.hints else { return [0; 2] };
        let first = hints.branches.len() as u32;
        hints.branches.extend([Branch::default(), Branch::default()]);
        [first, first + 1]
    }

    pub(super) fn bound(
        &mut self,
        subproblem: &Subproblem,
        lagrangian: &Lagrangian,
        lattice: Option<Lattice>,
    ) {
        let Some(hints) = &mut self.hints else { return };
        hints.branches[subproblem.branch as usize].bounds.push(lagrangian.hints(subproblem, lattice));
    }

    pub(super) fn enumerated(&mut self, subproblem: &Subproblem, lagrangian: &Lagrangian) {
        let Some(hints) = &mut self.hints else { return };
        hints.branches[subproblem.branch as usize].end =
            Some(End::Enumerate(lagrangian.hints(subproblem, None)));
    }

    pub(super) fn adopt(&mut self, subproblem: &Subproblem, Fork { on, parts }: Fork, table: &Table) {
        let Some(hints) = &mut self.hints else { return };
        let name =
            |class: usize, item: usize| (subproblem.pieces[class], table.label(subproblem.items[item].entry));
        let end = match on {
            SplitOn::Item(index, at_most) => {
                let (piece, item) = name(subproblem.class_of(index), index);
                End::Item { piece, item, at_most, parts }
            }
            SplitOn::Count(row, at_most) => {
                if row.id as usize == hints.rows.len() {
                    let mut counts = Vec::new();
                    for (class, items) in subproblem.classes().enumerate() {
                        for index in items.filter(|&index| row.counts[index] != 0) {
                            let (piece, item) = name(class, index);
                            counts.push((piece, item, row.counts[index]));
                        }
                    }
                    counts.sort_unstable();
                    hints.rows.push(counts);
                }
                End::Count { row: row.id, at_most: at_most + row.offset, parts }
            }
        };
        hints.branches[subproblem.branch as usize].end = Some(end);
    }

    /// The hints, with only the branches that the root leads to.
    pub fn finish(self) -> Knapsack {
        let mut hints = self.hints.unwrap_or_default();
        let mut all = std::mem::take(&mut hints.branches);
        let mut reached = Vec::from_iter((!all.is_empty()).then_some(0));
        while let Some(&index) = reached.get(hints.branches.len()) {
            let mut branch = std::mem::take(&mut all[index as usize]);
            if let Some(End::Count { parts, .. } | End::Item { parts, .. }) = &mut branch.end {
                let first = reached.len() as u32;
                reached.extend(std::mem::replace(parts, [first, first + 1]));
            }
            hints.branches.push(branch);
        }
        hints
    }
}

/// A checker knows an item by its weight. So of items that weigh the same, only the cheapest is named.
fn groups(table: &Table) -> Vec<Group> {
    const SAME_WEIGHT: f64 = 1e-12;
    let mut groups = Vec::new();
    for (member, classes) in table.members.iter().zip(table.classes_of_members()) {
        let entries = &table.entries[member.entries.clone()];
        let mut by_weight = Vec::from_iter(0..entries.len());
        by_weight.sort_by(|&a, &b| entries[a].weight.total_cmp(&entries[b].weight));
        let mut weights = vec![None; entries.len()];
        for same in by_weight.chunk_by(|&a, &b| entries[b].weight <= entries[a].weight * (1.0 + SAME_WEIGHT))
        {
            let cheapest = same.iter().min_by(|&&a, &&b| entries[a].cost.total_cmp(&entries[b].cost));
            cheapest.into_iter().for_each(|&label| weights[label] = Some(entries[label].weight));
        }
        groups.push(Group { classes, weights });
    }
    groups
}
