//! Proves that a multiple-choice knapsack has no solution below a target cost.
//!
//! A price rules out most items, and what is left is the [`core`]. Its figures are rounded down to whole numbers once,
//! and all that follows is exact. A tree splits it into [`node`]s. Each is closed by a [`lagrangian`] bound, perhaps with
//! a [`lattice`], or by [`enumeration`].

mod completion;
mod core;
mod enumeration;
mod lagrangian;
mod lattice;
mod node;
mod stages;
mod survey;

use fogcut_certificate::{End, Knapsack, Multipliers};

use crate::{Checked, Effort, Failure};
use lagrangian::Lagrangian;
use node::Node;

/// An item of a class. Its figures are 0 or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub cost: f64,
    pub weight: f64,
    pub is_move: bool,
}

impl Choice {
    /// Its cost plus its weight at a finite price of 0 or more, rounded down.
    #[inline(always)]
    pub fn value(&self, price: f64) -> f64 {
        lowered(self.cost + price * self.weight)
    }
}

/// The least of some items' values.
#[inline(always)]
pub(crate) fn least_value(choices: &[Choice], price: f64) -> f64 {
    let values = choices.iter().map(|choice| choice.cost + price * choice.weight);
    lowered(values.fold(f64::INFINITY, |least, value| if value < least { value } else { least }))
}

/// Takes off what a product and a sum may have been rounded up by, which is three floats at the most.
#[inline(always)]
fn lowered(value: f64) -> f64 {
    f64::from_bits(value.to_bits().saturating_sub(3))
}

/// Adds the items of the class with that name to an empty list.
pub(crate) type Choices<'a> = &'a (dyn Fn(usize, &mut Vec<Choice>) -> Checked + Sync);

/// Is there an item for each class, so that they are within the capacity and cost less than the target?
pub(crate) struct Question<'a> {
    /// The classes' names.
    pub classes: &'a [usize],
    pub choices: Choices<'a>,
    pub capacity: f64,
    pub target: f64,
    /// Whether the figures have no rounding in them, so that sums which nearly tie truly differ.
    pub is_exact: bool,
    pub effort: &'a Effort,
}

impl Question<'_> {
    /// Proves that there is none.
    pub fn refute(&self, price: f64, hints: Option<&Knapsack>) -> Checked {
        let none = Knapsack::default();
        let hints = hints.unwrap_or(&none);
        let Some(root) = core::root(self, 0.0, price, hints)? else { return Ok(()) };
        if hints.branches.is_empty() {
            return self.close_by_enumeration(&root, &at_price(price));
        }
        let mut pending = vec![(0, root)];
        while let Some((index, node)) = pending.pop() {
            let branch = hints.branches.get(index).ok_or(Failure::Misfit("there is no such branch"))?;
            self.effort.hold(pending.len() * node.size())?;
            let Some(node) = self.narrowed(node, &branch.bounds)? else { continue };
            let (parts, nodes) = match branch.end.as_ref().ok_or(Failure::Open)? {
                End::Enumerate(multipliers) => {
                    self.close_by_enumeration(&node, multipliers)?;
                    continue;
                }
                End::Ranks { sides, unit } => {
                    lagrangian::rule_out_every_rank(node, sides, *unit, self.effort)?;
                    continue;
                }
                End::Count { row, at_most, parts } => {
                    (parts, node.split_on_count(*row, &hints.rows, *at_most)?)
                }
                End::Item { piece, item, at_most, parts } => {
                    (parts, node.split_on_item(*piece, *item, *at_most)?)
                }
            };
            if parts.iter().any(|&part| part as usize <= index) {
                return Err(Failure::Misfit("a branch comes before its parent"));
            }
            pending.extend(parts.iter().zip(nodes).filter_map(|(&part, node)| Some((part as usize, node?))));
        }
        Ok(())
    }

    /// Lists totals such that any solution is matched on both cost and weight by one of them. Here a solution is one whose
    /// cost, with its weight at the `outer_price`, is below the target. The capacity has a `price` beyond that.
    pub fn list(&self, outer_price: f64, price: f64) -> Checked<Vec<Choice>> {
        let Some(root) = core::root(self, outer_price, price, &Knapsack::default())? else {
            return Ok(Vec::new());
        };
        enumeration::list(&root, &Lagrangian::new(&root, &at_price(price), self.effort)?, self.effort)
    }

    fn close_by_enumeration(&self, node: &Node, multipliers: &Multipliers) -> Checked {
        enumeration::refute(node, &Lagrangian::new(node, multipliers, self.effort)?, self.effort)
    }

    /// The node without the items that some bounds rule out, unless they close it.
    fn narrowed(&self, mut node: Node, bounds: &[Multipliers]) -> Checked<Option<Node>> {
        for hinted in bounds.iter().map(Some).chain([None]) {
            for multipliers in plain_bounds(&node).iter().chain(hinted) {
                let lagrangian = Lagrangian::new(&node, multipliers, self.effort)?;
                if lagrangian.allowance < 0
                    || lagrangian.allowance < lagrangian.waste(&node, multipliers, self.effort)?
                {
                    return Ok(None);
                }
                node.retain(|index| lagrangian.reduced_costs[index] <= lagrangian.allowance);
            }
        }
        Ok(Some(node))
    }
}

fn at_price(price: f64) -> Multipliers {
    Multipliers { cost: 1.0, price, ..Multipliers::default() }
}

/// The bounds that need no hint: on cost alone, on weight alone, and on each limit of a row alone.
fn plain_bounds(node: &Node) -> Vec<Multipliers> {
    let on_weight = Multipliers { price: 1.0, ..Multipliers::default() };
    let limits =
        node.rows.iter().flat_map(|row| [row.most.map(|_| (row.id, 1.0)), row.least.map(|_| (row.id, -1.0))]);
    let on_rows = limits.flatten().map(|row| Multipliers { rows: vec![row], ..Multipliers::default() });
    [at_price(0.0), on_weight].into_iter().chain(on_rows).collect()
}
