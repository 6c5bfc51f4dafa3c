//! A part of a knapsack's solutions, in whole numbers, and the two ways to split it.

use std::ops::Range;

use crate::{Checked, Failure};

/// What costs and weights were multiplied by.
#[derive(Clone, Copy)]
pub(super) struct Scales {
    pub cost: f64,
    pub weight: f64,
}

/// An item of a *piece*, which is some copies of one class. Its figures are from 0 to 2^61.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub cost: i64,
    pub weight: i64,
    pub piece: u32,
    /// Its index in its group, or its rank if it is in none.
    pub label: u32,
    /// Its piece's copies, of which each takes one item.
    pub copies: u32,
}

/// Limits on the sum of a count over the items that are taken.
#[derive(Clone)]
pub(super) struct Row {
    pub id: u32,
    /// For each item.
    pub counts: Vec<i32>,
    pub least: Option<i128>,
    pub most: Option<i128>,
}

#[derive(Clone)]
pub(super) struct Node {
    /// A piece's items are side by side, and it has at least one.
    pub items: Vec<Item>,
    pub rows: Vec<Row>,
    pub next_piece: u32,
    /// A solution's cost, with its weight at the outer price, is below the target. Its weight is within the capacity.
    pub target: i128,
    pub capacity: i128,
    /// What every solution has besides its items.
    pub settled_cost: i128,
    pub settled_weight: i128,
    pub outer_price: f64,
    pub scales: Scales,
    pub is_exact: bool,
}

impl Node {
    /// Where each piece's items are.
    pub fn pieces(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        self.items.chunk_by(|a, b| a.piece == b.piece).scan(0, |end, items| {
            *end += items.len();
            Some(*end - items.len()..*end)
        })
    }

    /// The figures that it holds.
    pub fn size(&self) -> usize {
        self.items.len() * (1 + self.rows.len())
    }

    /// Keeps the items whose indices pass.
    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        fn retain<T>(values: &mut Vec<T>, is_kept: impl Fn(usize) -> bool) {
            let mut indices = 0..;
            values.retain(|_| indices.next().is_some_and(&is_kept));
        }
        if !(0..self.items.len()).all(&is_kept) {
            retain(&mut self.items, &is_kept);
            self.rows.iter_mut().for_each(|row| retain(&mut row.counts, &is_kept));
        }
    }

    /// The parts in which a row's count is at most some number, and more. Any whole counts will do.
    pub fn split_on_count(
        mut self,
        id: u32,
        rows: &[Vec<(u32, u32, i32)>],
        at_most: i64,
    ) -> Checked<[Option<Self>; 2]> {
        let index = self.rows.iter().position(|row| row.id == id).unwrap_or(self.rows.len());
        if index == self.rows.len() {
            let hinted = rows.get(id as usize).ok_or(Failure::Misfit("there is no such row"))?;
            let count = |item: &Item| {
                let place = hinted
                    .binary_search_by_key(&(item.piece, item.label), |&(piece, label, _)| (piece, label));
                place.map_or(0, |place| hinted[place].2)
            };
            self.rows.push(Row {
                id,
                counts: self.items.iter().map(count).collect(),
                least: None,
                most: None,
            });
        }
        let at_most = i128::from(at_most);
        let mut more = self.clone();
        more.rows[index].least = more.rows[index].least.max(Some(at_most + 1));
        self.rows[index].most = Some(self.rows[index].most.map_or(at_most, |most| most.min(at_most)));
        let is_possible =
            |node: &Self| node.rows[index].most.is_none_or(|most| node.rows[index].least <= Some(most));
        Ok([self, more].map(|node| Some(node).filter(is_possible)))
    }

    /// The parts in which at most some number of a piece's copies take an item, and more do. The copies are all alike,
    /// so in the first the others can do without the item, and in the second one more than that number can be given it.
    pub fn split_on_item(self, piece: u32, label: u32, at_most: u32) -> Checked<[Option<Self>; 2]> {
        let items = self.pieces().find(|items| self.items[items.start].piece == piece);
        let items = items.ok_or(Failure::Misfit("there is no such piece"))?;
        let copies = self.items[items.start].copies;
        if at_most >= copies {
            return Err(Failure::Misfit("a piece has too few copies"));
        }
        let few = self.clone().with_new_piece(items.clone(), copies - at_most, |item| item.label != label);
        Ok([few, self.with_new_piece(items, at_most + 1, |item| item.label == label)])
    }

    /// Moves some copies of a piece to a new one, with those of its items that pass. There is no solution if none does.
    fn with_new_piece(
        mut self,
        old: Range<usize>,
        copies: u32,
        is_kept: impl Fn(&Item) -> bool,
    ) -> Option<Self> {
        let before = self.items.len();
        for index in old {
            if is_kept(&self.items[index]) {
                self.items.push(Item { piece: self.next_piece, copies, ..self.items[index] });
                self.rows.iter_mut().for_each(|row| row.counts.push(row.counts[index]));
            }
            self.items[index].copies -= copies;
        }
        if self.items.len() == before {
            return None;
        }
        self.next_piece += 1;
        let has_copies: Vec<bool> = self.items.iter().map(|item| item.copies > 0).collect();
        self.retain(|index| has_copies[index]);
        Some(self)
    }
}
