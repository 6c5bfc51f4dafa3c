//! Branch and bound over a core, for the problems that the dynamic program finds hard.
//!
//! Among sites of like size, how many take each cut decides nearly everything, and the relaxation is far too low
//! because its counts are fractions. The tree branches on those counts. Once they are whole, the bound is tight,
//! and what is left is a subset-sum that an enumeration fills. [`Tree::examine`] is the work at one node.

mod branching;
mod count;
mod dense;
mod enumeration;
mod guide;
mod lagrangian;
mod node;
mod probing;
mod queue;
mod record;
mod remainders;
mod residual;
mod rounding;
mod row;
mod simplex;
mod subproblem;
mod table;

use super::classes::Classes;
use super::context::Context;
use super::core::Core;
use super::ledger::ITEM_ERROR;
use super::method::Method;
use super::schedule;
use crate::Stop;
use branching::Gains;
use guide::Guide;
use node::Node;
use queue::Queue;
pub(super) use record::Record;
use remainders::Remainders;
use subproblem::Subproblem;
use table::Table;

/// What an enumeration showed of a node.
enum Verdict {
    /// Nothing in it is worth pursuing.
    Closed,
    /// It was searched to the end, but rounding hides the answer.
    Doubtful,
    /// It has more choices than were tried.
    Open,
}

pub(super) struct Tree<'a, C> {
    classes: &'a C,
    capacity: f64,
    table: Table,
    queue: Queue,
    /// The widest enumeration that there is memory for.
    most_width: usize,
}

impl<'a, C: Classes> Tree<'a, C> {
    /// The incumbent must have been measured.
    pub fn new(
        classes: &'a C,
        centre: &[u32],
        core: &Core,
        capacity: f64,
        context: &mut Context,
    ) -> Result<Self, Stop> {
        // The dynamic program keeps half of the memory. The open nodes and an enumeration share the rest.
        let memory = context.limits.memory() / 4;
        let most_width = schedule::MOST_WIDTH.min(memory / enumeration::BYTES_FOR_A_STATE).max(1);
        let table = Table::new(classes, centre, core);
        context.record = Record::new(&table, context.limits.watch.settings.certify);
        let mut queue = Queue::new(memory);
        if let Some(root) = Subproblem::root(classes, centre, core, &table, capacity)
            && let Some(node) = Node::solve(root.with_price(context.price), &table, context)?
        {
            queue.push(node)?;
        }
        Ok(Self { classes, capacity, table, queue, most_width })
    }

    pub fn is_finished(&self) -> bool {
        self.queue.is_empty()
    }

    /// Does about this much more work. It can be called again, unless it is stopped.
    pub fn advance(&mut self, work: usize, context: &mut Context) -> Result<(), Stop> {
        debug_assert!(context.incumbent.is_measured);
        let last_work = context.limits.work.saturating_add(work);
        loop {
            // Whatever was dropped had a bound at the cutoff of its time, and the cutoff only falls.
            let bound = self.queue.least_bound().min(context.incumbent.cutoff());
            context.raise_bound(context.ledger.certify_measured(bound), Method::Tree);
            context.report();
            if context.is_proven() || context.limits.work >= last_work {
                return Ok(());
            }
            let Some(node) = self.queue.pop() else { return Ok(()) };
            for child in self.examine(node, context)? {
                self.queue.push(child)?;
            }
        }
    }

    /// Closes a node, splits it, or hands it back to be enumerated more widely.
    fn examine(&self, node: Node, context: &mut Context) -> Result<Vec<Node>, Stop> {
        context.statistics.nodes += 1;
        let node = match schedule::is_probing_due(node.visits) && node.is_promising(context) {
            true => probing::narrowed(node, &self.table, context)?,
            false => Some(node),
        };
        let Some(node) = node else { return Ok(Vec::new()) };
        let Some(mut node) = self.fix_by_reduced_cost(node, context)? else { return Ok(Vec::new()) };
        let remainders = remainders::bound(&node, self.classes, &self.table, self.capacity, context);
        context.limits.spend(remainders.work)?;
        if let Some(lattice) = remainders.lattice {
            context.statistics.residual_bounds += usize::from(lattice.less.is_some());
            context.record.bound(&node.subproblem, &node.lagrangian(), Some(lattice));
        }
        node.bound = node.bound.max(remainders.bound);
        if !node.is_promising(context) {
            return Ok(Vec::new());
        }

        let gap_before = context.incumbent.cutoff() - node.bound;
        match self.enumerate(&node, context)? {
            Verdict::Closed => return Ok(Vec::new()),
            Verdict::Doubtful => {
                let split = branching::split_largest_class(&node, &self.table, context)?;
                return Ok(split.adopt(&node, &self.table, context));
            }
            Verdict::Open => {}
        }
        if schedule::is_worth_fixing_again(gap_before, context.incumbent.cutoff() - node.bound) {
            node.known_gains = None;
            return Ok(vec![node]);
        }

        self.branch(node, &remainders, context)
    }

    fn branch(
        &self,
        mut node: Node,
        remainders: &Remainders,
        context: &mut Context,
    ) -> Result<Vec<Node>, Stop> {
        let Remainders { odd_items, units, .. } = remainders;
        let is_forced = self.width(&node) == self.most_width;
        let is_wanted = |gains: Gains| {
            let is_blind_count = gains.is_count && schedule::may_split_blindly(node.blind_splits);
            is_forced || is_blind_count || gains.are_worthwhile(node.visits)
        };
        if !odd_items.is_empty() && schedule::is_odd_split_due(node.visits, node.blind_splits) {
            let split = branching::split_odd_items(&node, odd_items, &self.table, context)?;
            return Ok(blind(split.adopt(&node, &self.table, context)));
        }
        if node.known_gains.is_none_or(is_wanted) {
            let split = branching::split(&node, units, &self.table, context)?;
            let gains = split.gains;
            if is_wanted(gains) {
                let mut children = split.adopt(&node, &self.table, context);
                // Taking one item off a node barely changes it, so its enumerations go on from where they were.
                let is_same_node = children.len() == 1 && !gains.is_count && !gains.raise_both(node.visits);
                if is_same_node {
                    children[0].visits = schedule::inherited_visits(node.visits);
                }
                return Ok(if gains.are_worthwhile(node.visits) { children } else { blind(children) });
            }
            node.known_gains = Some(gains);
        }
        node.visits += 1;
        Ok(vec![node])
    }

    /// How long the lists of a node's enumeration may grow.
    fn width(&self, node: &Node) -> usize {
        schedule::width(node.subproblem.items.len(), node.visits).min(self.most_width)
    }

    /// Drops the items that are in no better solution, until there are none.
    fn fix_by_reduced_cost(&self, mut node: Node, context: &mut Context) -> Result<Option<Node>, Stop> {
        while node.is_promising(context) {
            let lagrangian = node.lagrangian();
            let cutoff = context.incumbent.cutoff();
            let gap = lagrangian.gap(cutoff);
            let most_cost = (cutoff - node.subproblem.least_cost) * (1.0 + ITEM_ERROR);
            let items = node.subproblem.items.iter().zip(&lagrangian.reduced_costs);
            let mut is_kept: Vec<bool> =
                items.map(|(item, &reduced_cost)| reduced_cost <= gap && item.cost <= most_cost).collect();
            node.subproblem.rule_out_impossible(&mut is_kept);
            if is_kept.iter().all(|&is_kept| is_kept) {
                return Ok(Some(node));
            }
            let part = node.subproblem.keeping(&self.table, |index| is_kept[index]);
            let Some(smaller) = node.child(part, &self.table, context)? else { break };
            node = Node { visits: node.visits, ..smaller };
        }
        Ok(None)
    }

    fn enumerate(&self, node: &Node, context: &mut Context) -> Result<Verdict, Stop> {
        let subproblem = &node.subproblem;
        let has_other_aims = node.visits > 0 && !subproblem.rows.is_empty();
        let Guide { vertex, lagrangian } =
            if has_other_aims { Guide::most_selective(node, context)? } else { Guide::own(node) };
        if lagrangian.gap(context.incumbent.cutoff()) <= 0.0 {
            context.record.bound(subproblem, &lagrangian, None);
            return Ok(Verdict::Closed);
        }
        let found = enumeration::enumerate(subproblem, &vertex, &lagrangian, self.width(node), context)?;
        for choices in &found.candidates {
            node::offer(subproblem, choices, &self.table, context);
        }
        Ok(match found.bound {
            _ if !node.is_promising(context) => Verdict::Closed,
            Some(bound) if bound >= context.incumbent.cutoff() => {
                context.record.enumerated(subproblem, &lagrangian);
                Verdict::Closed
            }
            Some(_) => Verdict::Doubtful,
            None => Verdict::Open,
        })
    }
}

/// Marks the children of a split that did not raise the bound.
fn blind(mut children: Vec<Node>) -> Vec<Node> {
    for child in &mut children {
        child.blind_splits += 1;
        child.subproblem.salt += 1;
    }
    children
}
