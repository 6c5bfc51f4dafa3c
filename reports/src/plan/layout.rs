//! Lays an application's graph out from left to right, in the layered way of Sugiyama, Tagawa and Toda.
//!
//! Each node goes in the column after its last input. An edge that skips columns takes a slot in each of them, so that
//! it passes between the nodes there. Within a column, slots are in the order of the mean row of what feeds them.

use std::collections::HashMap;

use fogcut_solver::{Application, NodeId};

/// A larger graph would be no help as a drawing.
const MOST_SLOTS: usize = 600;
/// The part of a row that an edge takes in passing.
const PASSING_HEIGHT: f64 = 0.4;

/// A place for a node, or for an edge that passes.
#[derive(Clone)]
pub(super) struct Slot {
    pub node: Option<NodeId>,
    pub column: usize,
    /// Its middle, in rows from the top.
    pub row: f64,
    feeders: Vec<usize>,
}

impl Slot {
    fn height(&self) -> f64 {
        if self.node.is_some() { 1.0 } else { PASSING_HEIGHT }
    }
}

pub(super) struct Layout {
    pub slots: Vec<Slot>,
    /// For each of the application's edges, its slots from its sender's to its reader's.
    pub routes: Vec<Vec<usize>>,
    pub columns: usize,
    pub rows: f64,
}

impl Layout {
    /// The layout, unless the graph is too large to draw.
    pub fn new(application: &Application) -> Option<Self> {
        let sources = (0..application.sources().len()).map(NodeId::Source);
        let operators = application.order().iter().copied().map(NodeId::Operator);
        let upstream_first: Vec<NodeId> =
            sources.chain(operators).chain((0..application.sinks().len()).map(NodeId::Sink)).collect();
        if upstream_first.len().max(application.edges().len()) > MOST_SLOTS {
            return None;
        }
        let mut layout = Self {
            slots: Vec::new(),
            routes: vec![Vec::new(); application.edges().len()],
            columns: 1,
            rows: 0.0,
        };
        let mut slot_of: HashMap<NodeId, usize> = HashMap::new();
        for node in upstream_first {
            let inputs = || application.edges().iter().enumerate().filter(|(_, edge)| edge.to == node);
            let column =
                inputs().map(|(_, edge)| layout.slots[slot_of[&edge.from]].column + 1).max().unwrap_or(0);
            let own = layout.add(Some(node), column, None);
            for (index, edge) in inputs() {
                layout.routes[index] = layout.route(slot_of[&edge.from], own);
            }
            slot_of.insert(node, own);
            if layout.slots.len() > MOST_SLOTS {
                return None;
            }
        }
        (0..layout.columns).for_each(|column| layout.stack(column));
        Some(layout)
    }

    fn add(&mut self, node: Option<NodeId>, column: usize, feeder: Option<usize>) -> usize {
        self.columns = self.columns.max(column + 1);
        self.slots.push(Slot { node, column, row: 0.0, feeders: Vec::from_iter(feeder) });
        self.slots.len() - 1
    }

    fn route(&mut self, from: usize, to: usize) -> Vec<usize> {
        let mut route = vec![from];
        for column in self.slots[from].column + 1..self.slots[to].column {
            route.push(self.add(None, column, route.last().copied()));
        }
        self.slots[to].feeders.extend(route.last());
        route.push(to);
        route
    }

    /// Puts each slot of a column level with its feeders, or else just below the slot before.
    fn stack(&mut self, column: usize) {
        let wish = |slot: &Slot| {
            let rows = slot.feeders.iter().map(|&feeder| self.slots[feeder].row);
            rows.sum::<f64>() / slot.feeders.len().max(1) as f64
        };
        let in_column = self.slots.iter().enumerate().filter(|(_, slot)| slot.column == column);
        let mut wishes: Vec<(usize, f64)> = in_column.map(|(index, slot)| (index, wish(slot))).collect();
        wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut bottom: f64 = 0.0;
        for (index, wish) in wishes {
            let slot = &mut self.slots[index];
            slot.row = wish.max(bottom + slot.height() / 2.0);
            bottom = slot.row + slot.height() / 2.0;
        }
        self.rows = self.rows.max(bottom);
    }
}
