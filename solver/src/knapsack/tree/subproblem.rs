//! The knapsack at one node of the tree: the items that are left, and the rows that branching has added.
//!
//! Each subproblem is centred afresh. A class's costs are measured from its cheapest item and its weights from
//! its lightest, and items that are too dear or too heavy on their own are dropped. Every figure is then no larger
//! than the incumbent's cost or the free capacity, and nor is its rounding error out of proportion to them.

use std::ops::Range;
use std::rc::Rc;

use super::row::Row;
use super::table::Table;
use crate::knapsack::classes::Classes;
use crate::knapsack::core::Core;
use crate::knapsack::incumbent::Change;
use crate::sum::Sum;

#[derive(Clone, Copy)]
pub(super) struct Item {
    /// Above the least in its class.
    pub cost: f64,
    pub weight: f64,
    /// Its place in the table.
    pub entry: u32,
}

/// Where a class's items are, and its number of copies.
pub(super) type SizedClass = (Range<usize>, u32);

/// An index, and the number of copies that take the item there.
pub(super) type Taken = (u32, u32);

/// Some of a subproblem's items, as the classes of a smaller one.
#[derive(Default)]
struct Selection {
    open: Vec<u32>,
    ends: Vec<u32>,
    copies: Vec<u32>,
    pieces: Vec<u32>,
    settled: Vec<Taken>,
    has_empty_class: bool,
}

impl Selection {
    fn add_class(&mut self, items: impl Iterator<Item = usize>, copies: u32, piece: u32) {
        if copies == 0 {
            return;
        }
        let start = self.open.len();
        self.open.extend(items.map(|index| index as u32));
        match self.open.len() - start {
            0 => self.has_empty_class = true,
            1 => self.settled.extend(self.open.pop().map(|only| (only, copies))),
            _ => {
                self.ends.push(self.open.len() as u32);
                self.copies.push(copies);
                self.pieces.push(piece);
            }
        }
    }
}

/// The entries of the classes that have only one item left, in a list that children share with their parent.
struct Settled {
    entries: Vec<Taken>,
    earlier: Option<Rc<Settled>>,
}

// The list can be as long as the tree is deep, which is too long to drop by recursion.
impl Drop for Settled {
    fn drop(&mut self) {
        let mut next = self.earlier.take();
        while let Some(mut settled) = next.and_then(Rc::into_inner) {
            next = settled.earlier.take();
        }
    }
}

#[derive(Clone)]
pub(super) struct Subproblem {
    /// The items of the *open* classes, which have two or more.
    pub items: Vec<Item>,
    starts: Vec<u32>,
    pub copies: Vec<u32>,
    pub rows: Vec<Row>,
    settled: Option<Rc<Settled>>,
    /// The total cost of all other classes, and their total weight less the capacity.
    settled_cost: Sum,
    settled_excess: Sum,
    /// The total cost with the cheapest item of each open class.
    pub least_cost: f64,
    /// The capacity that is left by the lightest item of each open class.
    pub room: f64,
    /// The capacity's Lagrange multiplier in the last relaxation, where the next one starts.
    pub price: f64,
    /// Varies how the simplex method parts ties, so that a node does not enumerate just what its parent did.
    pub salt: u64,
    /// Its place in the [record](super::record), each open class's name there, and the name for the next new class.
    pub branch: u32,
    pub pieces: Vec<u32>,
    next_piece: u32,
}

impl Subproblem {
    /// The whole core, unless its lightest items are too heavy.
    pub fn root(
        classes: &impl Classes,
        centre: &[u32],
        core: &Core,
        table: &Table,
        capacity: f64,
    ) -> Option<Self> {
        let mut root = Self {
            items: Vec::with_capacity(table.entries.len()),
            starts: vec![0],
            copies: table.members.iter().map(|member| member.copies).collect(),
            rows: Vec::new(),
            settled: None,
            settled_cost: Sum::default(),
            settled_excess: Sum::default(),
            least_cost: 0.0,
            room: 0.0,
            price: 0.0,
            salt: 0,
            branch: 0,
            pieces: (0..table.members.len() as u32).collect(),
            next_piece: table.members.len() as u32,
        };
        let mut open = core.classes.iter().map(|&(class, _)| class as usize).peekable();
        for class in (0..classes.len()).filter(|class| open.next_if_eq(class).is_none()) {
            let (cost, weight) = classes.figures(class, centre[class]);
            root.settled_cost.add(cost);
            root.settled_excess.add(weight);
        }
        root.settled_excess.add(-capacity);
        root.items.extend((0..table.entries.len() as u32).map(|entry| Item {
            cost: 0.0,
            weight: 0.0,
            entry,
        }));
        root.starts.extend(table.members.iter().map(|member| member.entries.end as u32));
        root.centred(table)
    }

    pub fn with_price(self, price: f64) -> Self {
        Self { price, ..self }
    }

    pub fn in_branch(self, branch: u32) -> Self {
        Self { branch, ..self }
    }

    pub fn class_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where each open class's items are.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + '_ {
        self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    pub fn sized_classes(&self) -> impl Iterator<Item = SizedClass> + '_ {
        self.classes().zip(self.copies.iter().copied())
    }

    pub fn items_of(&self, class: usize) -> Range<usize> {
        self.starts[class] as usize..self.starts[class + 1] as usize
    }

    /// The index of an item's class.
    pub fn class_of(&self, item: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= item) - 1
    }

    /// Clears the flag of each item that is too heavy on its own, or that a row rules out.
    pub fn rule_out_impossible(&self, is_kept: &mut [bool]) {
        let room = self.room * (1.0 + 4.0 * f64::EPSILON);
        self.items.iter().zip(&mut *is_kept).for_each(|(item, is_kept)| *is_kept &= item.weight <= room);
        self.rows.iter().for_each(|row| row.rule_out(self.classes(), is_kept));
    }

    /// The subproblem with only the items whose index passes, unless it plainly has no solution.
    pub fn keeping(&self, table: &Table, keep: impl Fn(usize) -> bool) -> Option<Self> {
        let mut selection = Selection::default();
        for ((items, copies), &piece) in self.sized_classes().zip(&self.pieces) {
            selection.add_class(items.filter(|&index| keep(index)), copies, piece);
        }
        self.selected(selection, table)
    }

    /// The subproblems in which at most `floor` copies of its class take an item, and more than that.
    /// Neither needs a row: some copies lose the item, or some are settled on it.
    pub fn split_on_item(&self, table: &Table, item: usize, floor: u32) -> [Option<Self>; 2] {
        let mut at_most = Selection::default();
        let mut more = Selection::default();
        for ((items, copies), &piece) in self.sized_classes().zip(&self.pieces) {
            if items.contains(&item) {
                at_most.add_class(items.clone(), floor, piece);
                at_most.add_class(
                    items.clone().filter(|&index| index != item),
                    copies - floor,
                    self.next_piece,
                );
                more.add_class(item..item + 1, floor + 1, self.next_piece);
                more.add_class(items, copies - floor - 1, piece);
            } else {
                at_most.add_class(items.clone(), copies, piece);
                more.add_class(items, copies, piece);
            }
        }
        [at_most, more].map(|selection| {
            Some(Self { next_piece: self.next_piece + 1, ..self.selected(selection, table)? })
        })
    }

    fn selected(&self, selection: Selection, table: &Table) -> Option<Self> {
        let Selection { open, ends, copies, pieces, settled, has_empty_class: false } = selection else {
            return None;
        };
        let items = open.iter().map(|&index| self.items[index as usize]).collect();
        let starts = [0].into_iter().chain(ends).collect();
        let mut part =
            Self { items, starts, copies, pieces, rows: Vec::new(), settled: self.settled.clone(), ..*self };
        let rows = self.rows.iter().map(|row| row.restricted(&open, &settled, part.sized_classes()));
        part.rows = rows.filter(|row| !row.is_redundant()).collect();
        part.settle(self.entries_of(&settled).collect(), table);
        part.centred(table).filter(|part| !part.rows.iter().any(Row::is_impossible))
    }

    /// The subproblem with this row at an index, which may be one past the last.
    pub fn with_row(&self, index: usize, row: Row) -> Self {
        let mut part = self.clone();
        match part.rows.get_mut(index) {
            Some(old) => *old = row,
            None => part.rows.push(row),
        }
        part
    }

    /// The total cost of an item for each open copy, if the weights are within the capacity to the last bit.
    pub fn measure(&self, table: &Table, choices: &[Taken]) -> Option<f64> {
        let mut cost = self.settled_cost;
        let mut excess = self.settled_excess;
        for (entry, copies) in self.entries_of(choices) {
            cost.add_times(table.entries[entry as usize].cost, copies);
            excess.add_times(table.entries[entry as usize].weight, copies);
        }
        excess.is_at_most(0.0).then(|| cost.value())
    }

    pub fn changes(&self, table: &Table, choices: &[Taken]) -> Vec<Change> {
        let lists = std::iter::successors(self.settled.as_deref(), |settled| settled.earlier.as_deref());
        let settled = lists.flat_map(|settled| settled.entries.iter().copied());
        table.changes(settled.chain(self.entries_of(choices)).collect())
    }

    fn entries_of(&self, taken: &[Taken]) -> impl Iterator<Item = Taken> {
        taken.iter().map(|&(index, copies)| (self.items[index as usize].entry, copies))
    }

    fn settle(&mut self, entries: Vec<Taken>, table: &Table) {
        for &(entry, copies) in &entries {
            self.settled_cost.add_times(table.entries[entry as usize].cost, copies);
            self.settled_excess.add_times(table.entries[entry as usize].weight, copies);
        }
        if !entries.is_empty() {
            self.settled = Some(Rc::new(Settled { entries, earlier: self.settled.take() }));
        }
    }

    fn centred(mut self, table: &Table) -> Option<Self> {
        let mut least_cost = self.settled_cost;
        let mut least_excess = self.settled_excess;
        for (ends, &copies) in self.starts.windows(2).zip(&self.copies) {
            let items = &mut self.items[ends[0] as usize..ends[1] as usize];
            let entries = items.iter().map(|item| &table.entries[item.entry as usize]);
            let cheapest = entries.clone().map(|entry| entry.cost).fold(f64::INFINITY, f64::min);
            let lightest = entries.map(|entry| entry.weight).fold(f64::INFINITY, f64::min);
            least_cost.add_times(cheapest, copies);
            least_excess.add_times(lightest, copies);
            for item in items {
                item.cost = table.entries[item.entry as usize].cost - cheapest;
                item.weight = table.entries[item.entry as usize].weight - lightest;
            }
        }
        self.least_cost = least_cost.value();
        self.room = -least_excess.value();
        (self.room >= 0.0).then_some(self)
    }
}
