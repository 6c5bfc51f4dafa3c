//! The operators' adjacency, laid out in an arena for the walks that validation and the cut table make.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use fixedbitset::FixedBitSet;

use super::{Edge, NodeId};

pub(crate) struct Dag<'arena> {
    incoming: &'arena [&'arena [Edge]],
    outgoing: &'arena [&'arena [Edge]],
}

impl<'arena> Dag<'arena> {
    pub fn new(arena: &'arena Bump, operators: usize, edges: &[Edge]) -> Self {
        let group = |end: fn(&Edge) -> NodeId| -> &'arena [&'arena [Edge]] {
            let mut lists = vec![ArenaVec::new_in(arena); operators];
            for edge in edges {
                if let Some(operator) = end(edge).operator() {
                    lists[operator].push(*edge);
                }
            }
            arena.alloc_slice_fill_iter(lists.into_iter().map(ArenaVec::into_bump_slice))
        };
        Self { incoming: group(|edge| edge.to), outgoing: group(|edge| edge.from) }
    }

    pub fn incoming(&self, operator: usize) -> &'arena [Edge] {
        self.incoming[operator]
    }

    pub fn outgoing(&self, operator: usize) -> &'arena [Edge] {
        self.outgoing[operator]
    }

    pub fn upstream(&self, operator: usize) -> impl Iterator<Item = usize> + use<'arena> {
        self.incoming[operator].iter().filter_map(|edge| edge.from.operator())
    }

    pub fn downstream(&self, operator: usize) -> impl DoubleEndedIterator<Item = usize> + use<'arena> {
        self.outgoing[operator].iter().filter_map(|edge| edge.to.operator())
    }

    /// The operators, upstream first, or else a cycle in the direction of flow.
    ///
    /// The order follows one branch to its end before the next, which keeps the cut table's states few.
    pub fn order(&self) -> Result<Vec<usize>, Vec<usize>> {
        let count = self.incoming.len();
        let mut waiting: Vec<usize> = (0..count).map(|operator| self.upstream(operator).count()).collect();
        let mut ready: Vec<usize> = (0..count).rev().filter(|&operator| waiting[operator] == 0).collect();
        let mut order = Vec::with_capacity(count);
        while let Some(operator) = ready.pop() {
            order.push(operator);
            for next in self.downstream(operator).rev() {
                waiting[next] -= 1;
                if waiting[next] == 0 {
                    ready.push(next);
                }
            }
        }
        match waiting.iter().position(|&inputs| inputs > 0) {
            None => Ok(order),
            Some(stuck) => Err(self.cycle_behind(stuck, &waiting)),
        }
    }

    /// Every stuck operator has a stuck one upstream, so walking upstream must come round.
    fn cycle_behind(&self, stuck: usize, waiting: &[usize]) -> Vec<usize> {
        let mut seen = FixedBitSet::with_capacity(waiting.len());
        let mut path = Vec::new();
        let mut operator = stuck;
        while !seen.put(operator) {
            path.push(operator);
            operator = self.upstream(operator).find(|&other| waiting[other] > 0).unwrap_or(operator);
        }
        let mut cycle: Vec<usize> = path.into_iter().skip_while(|&other| other != operator).collect();
        cycle[1..].reverse();
        cycle
    }
}
