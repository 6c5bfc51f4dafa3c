//! Who reads whom, and how much.

use crate::interval::{Interval, exact};
use crate::model::{Model, Node, Operator, Role};

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub share: Interval,
}

pub(crate) struct Graph<'a> {
    pub model: &'a Model<'a>,
    pub(super) edges: Vec<Edge>,
    /// For each node, the indices of the edges into it and out of it.
    pub(super) into: Vec<Vec<usize>>,
    pub(super) out_of: Vec<Vec<usize>>,
    /// All nodes, each after those that it reads. The sources are first, and a branch ends before the next begins.
    pub(super) order: Vec<usize>,
    pub(super) sources: Vec<usize>,
    /// The bytes in each node's messages, or 0 where nothing needs them.
    pub(super) sizes: Vec<f64>,
}

/// What each node reads and emits.
pub(super) struct Flows {
    pub loads: Vec<Interval>,
    pub emitted: Vec<Interval>,
}

impl<'a> Graph<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let nodes = &model.nodes;
        let mut edges = Vec::new();
        let mut into = vec![Vec::new(); nodes.len()];
        let mut out_of = into.clone();
        for (to, node) in nodes.iter().enumerate() {
            for &(from, share) in &node.inputs {
                into[to].push(edges.len());
                out_of[from].push(edges.len());
                edges.push(Edge { from, to, share: exact(share) });
            }
        }
        let is_source = |&node: &usize| matches!(nodes[node].role, Role::Source { .. });
        let sources: Vec<usize> = (0..nodes.len()).filter(is_source).collect();
        let ends = (0..nodes.len()).filter(|&node| out_of[node].is_empty());
        let order = depth_first(nodes, sources.iter().copied().chain(ends));
        let mut sizes = vec![0.0; nodes.len()];
        for &node in &order {
            let largest_input = nodes[node].inputs.iter().map(|&(from, _)| sizes[from]).fold(0.0, f64::max);
            sizes[node] = nodes[node].message_size.unwrap_or(largest_input);
        }
        Self { model, edges, into, out_of, order, sources, sizes }
    }

    pub(super) fn operator(&self, node: usize) -> Option<&'a Operator> {
        if let Role::Operator(operator) = &self.model.nodes.get(node)?.role { Some(operator) } else { None }
    }

    /// Each source's part of a stream that they share.
    pub fn shares(&self) -> Vec<Interval> {
        let even = Interval::ONE / exact(self.sources.len() as f64);
        let share = |&source: &usize| {
            if let Role::Source { share: Some(share) } = self.model.nodes[source].role {
                exact(share)
            } else {
                even
            }
        };
        self.sources.iter().map(share).collect()
    }

    /// The flows when each source has that rate.
    pub(super) fn flows(&self, rates: &[Interval]) -> Flows {
        let mut loads = vec![Interval::ZERO; self.order.len()];
        let mut emitted = loads.clone();
        self.sources.iter().zip(rates).for_each(|(&source, &rate)| emitted[source] = rate);
        for &node in &self.order {
            let inputs = self.into[node].iter().map(|&edge| &self.edges[edge]);
            loads[node] = inputs.fold(Interval::ZERO, |load, edge| load + emitted[edge.from] * edge.share);
            if let Some(operator) = self.operator(node) {
                emitted[node] = loads[node] * exact(operator.selectivity);
            }
        }
        Flows { loads, emitted }
    }
}

/// The nodes that these ends lead back to, each after its inputs.
fn depth_first(nodes: &[Node], ends: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut order = Vec::new();
    let mut is_seen = vec![false; nodes.len()];
    for end in ends {
        // Each entry says whether the node's inputs have been placed.
        let mut pending = vec![(end, false)];
        while let Some((node, is_ready)) = pending.pop() {
            if is_ready {
                order.push(node);
            } else if !std::mem::replace(&mut is_seen[node], true) {
                pending.push((node, true));
                pending.extend(nodes[node].inputs.iter().rev().map(|&(from, _)| (from, false)));
            }
        }
    }
    order
}
