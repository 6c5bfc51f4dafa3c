//! Deadlines, as conditions on the edges that leave a site.
//!
//! A message's path leaves the site over just one edge. Everything upstream of that edge is at the site, and everything
//! downstream is in the cloud, whatever the rest of the cut. So the slowest path through it depends on the cut only by
//! how busy the site's processor and uplink are. A path to a local sink never leaves, and counts at its last edge.

use super::graph::{Flows, Graph};
use crate::interval::{Interval, exact};
use crate::model::{Role, tolerated};

/// A site must do some work and send a message within some seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Condition {
    /// The seconds that a free core takes, rounded down.
    pub work: f64,
    /// The bytes that are sent, unless the path stays at the site.
    pub bytes: Option<f64>,
    /// What is left of the deadline after the cloud's work, rounded up.
    pub seconds: f64,
}

impl Condition {
    /// No site meets it.
    pub const IMPOSSIBLE: Self = Self { work: f64::INFINITY, bytes: Some(f64::INFINITY), seconds: -1.0 };

    pub fn implies(&self, other: &Self) -> bool {
        self.work >= other.work && self.bytes >= other.bytes && self.seconds <= other.seconds
    }
}

/// For each edge that is busy under these flows and leads to a deadline, its condition.
pub(super) fn conditions(graph: &Graph, flows: &Flows) -> Vec<Option<Condition>> {
    let nodes = &graph.model.nodes;
    let is_busy =
        |&edge: &usize| !(flows.emitted[graph.edges[edge].from] * graph.edges[edge].share).is_zero();
    let sizes = &graph.sizes;
    let mut work_on_edge = vec![Interval::ZERO; graph.edges.len()];
    // The most work on any path up to and including each node.
    let mut work_so_far = vec![0.0_f64; nodes.len()];
    for &node in &graph.order {
        let speed = graph.operator(node).and_then(|operator| operator.speed).unwrap_or(f64::INFINITY);
        for edge in graph.into[node].iter().copied().filter(is_busy) {
            let from = graph.edges[edge].from;
            work_on_edge[edge] = exact(sizes[from]) / exact(speed);
            work_so_far[node] = work_so_far[node].max((exact(work_so_far[from]) + work_on_edge[edge]).low);
        }
    }

    let mut conditions = vec![None; graph.edges.len()];
    // The time by which each node in the cloud must be done. A local sink sets none, since all that it reads is at the site.
    let mut due = vec![f64::INFINITY; nodes.len()];
    for &node in graph.order.iter().rev() {
        let mut is_local = false;
        if let Role::Sink { is_local: local, deadline: Some(deadline) } = nodes[node].role {
            due[node] = tolerated(exact(deadline)).high;
            if graph.model.engine_delay > 0.0 {
                due[node] = (due[node] - graph.model.engine_delay).next_up();
            }
            is_local = local;
        }
        if due[node] == f64::INFINITY {
            continue;
        }
        for edge in graph.into[node].iter().copied().filter(is_busy) {
            let from = graph.edges[edge].from;
            let seconds = (due[node] - work_on_edge[edge].low).next_up();
            let bytes = (!is_local).then_some(sizes[from]);
            conditions[edge] = Some(Condition { work: work_so_far[from], bytes, seconds });
            if !is_local {
                due[from] = due[from].min(seconds);
            }
        }
    }
    conditions
}
