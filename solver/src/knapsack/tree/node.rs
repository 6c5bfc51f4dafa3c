//! A subproblem with its relaxation solved.

use super::branching::Gains;
use super::lagrangian::{Aim, Lagrangian};
use super::row::Row;
use super::simplex::{self, Vertex};
use super::subproblem::{Item, Subproblem, Taken};
use super::table::Table;
use crate::Stop;
use crate::knapsack::context::Context;

pub(super) struct Node {
    pub subproblem: Subproblem,
    pub vertex: Vertex,
    /// No solution in it has a lower total cost.
    pub bound: f64,
    /// How often it has been enumerated in vain.
    pub visits: u32,
    /// The splits above it that did not raise the bound.
    pub blind_splits: usize,
    /// What its best split would gain, if that is known from an earlier visit.
    pub known_gains: Option<Gains>,
}

impl Node {
    /// Solves a subproblem's relaxation. There is no node if nothing in it is worth pursuing.
    pub fn solve(
        mut subproblem: Subproblem,
        table: &Table,
        context: &mut Context,
    ) -> Result<Option<Self>, Stop> {
        context.limits.spend(4 * subproblem.items.len())?;
        if subproblem.class_count() == 0 {
            offer(&subproblem, &[], table, context);
            return Ok(None);
        }
        let vertex = simplex::solve(&subproblem, Aim::Optimal, context)?;
        subproblem.price = vertex.multipliers[0];
        subproblem
            .rows
            .iter_mut()
            .zip(&vertex.multipliers[1..])
            .for_each(|(row, &each)| row.multiplier = each);
        let lagrangian = Lagrangian::new(&subproblem, Aim::Optimal, &vertex.multipliers);
        context.record.bound(&subproblem, &lagrangian, None);
        let bound = lagrangian.bound.max(subproblem.least_cost);
        let node = Self { subproblem, vertex, bound, visits: 0, blind_splits: 0, known_gains: None };
        Ok(Some(node).filter(|node| node.is_promising(context)))
    }

    /// Solves a part of this node's subproblem.
    pub fn child(
        &self,
        part: Option<Subproblem>,
        table: &Table,
        context: &mut Context,
    ) -> Result<Option<Self>, Stop> {
        let Some(part) = part else { return Ok(None) };
        let child = Self::solve(part, table, context)?;
        Ok(child.map(|child| Self {
            bound: child.bound.max(self.bound),
            blind_splits: self.blind_splits,
            ..child
        }))
    }

    /// How many copies take an item in the relaxation.
    pub fn share_of(&self, item: usize) -> f64 {
        let class = self.subproblem.class_of(item);
        let as_key = if self.vertex.keys[class] as usize == item { self.subproblem.copies[class] } else { 0 };
        f64::from(as_key) + self.shifted_count(|index| i32::from(index as usize == item))
    }

    /// What the relaxation's shifts add to a count.
    pub fn shifted_count(&self, count: impl Fn(u32) -> i32) -> f64 {
        self.vertex
            .shifts
            .iter()
            .map(|shift| shift.share * f64::from(count(shift.to) - count(shift.from)))
            .sum()
    }

    /// A row's count with every copy at its key.
    pub fn count_of_keys(&self, row: &Row) -> i64 {
        row.count(self.vertex.keys.iter().copied().zip(self.subproblem.copies.iter().copied()))
    }

    pub fn is_promising(&self, context: &Context) -> bool {
        self.bound < context.incumbent.cutoff()
    }

    pub fn lagrangian(&self) -> Lagrangian {
        Lagrangian::new(&self.subproblem, Aim::Optimal, &self.vertex.multipliers)
    }

    pub fn bytes(&self) -> usize {
        let for_a_class = 6 * size_of::<u32>();
        let for_an_item = size_of::<Item>() + self.subproblem.rows.len() * size_of::<i32>();
        size_of::<Self>()
            + self.subproblem.items.len() * for_an_item
            + self.subproblem.class_count() * for_a_class
    }
}

/// Makes an item for each open class the incumbent, if that is legal and better.
pub(super) fn offer(subproblem: &Subproblem, choices: &[Taken], table: &Table, context: &mut Context) {
    if let Some(cost) = subproblem.measure(table, choices).filter(|&cost| cost < context.incumbent.cost) {
        context.adopt_measured(cost, subproblem.changes(table, choices));
        context.statistics.improvements += 1;
    }
}
