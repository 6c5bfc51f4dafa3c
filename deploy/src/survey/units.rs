//! Which nodes need a place, and which of those must share one.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use super::ties::Link;
use super::{Side, Standing, Survey};
use crate::Flow;

/// Sets of nodes in which each leads to every other.
#[derive(Default)]
pub(crate) struct Components {
    /// Each node's set.
    pub of: Vec<usize>,
    /// Each set's nodes, in the file's order. A set comes after all that lead to it.
    pub members: Vec<Vec<usize>>,
}

impl Components {
    pub(super) fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut graph: DiGraph<(), (), usize> = DiGraph::with_capacity(nodes, 0);
        (0..nodes).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges);
        let mut components = Self { of: vec![0; nodes], members: Vec::new() };
        for set in kosaraju_scc(&graph).into_iter().rev() {
            let mut members: Vec<usize> = set.into_iter().map(NodeIndex::index).collect();
            members.sort_unstable();
            members.iter().for_each(|&node| components.of[node] = components.members.len());
            components.members.push(members);
        }
        components
    }
}

/// A label for each node, which it shares with those that the edges join it to in either direction.
pub(crate) fn connected(flow: &Flow, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut sets = UnionFind::new(flow.nodes.len());
    edges.into_iter().for_each(|(a, b)| _ = sets.union(a, b));
    sets.into_labeling()
}

/// Marks the given nodes, and all that the edges lead to from them.
pub(super) fn reached(
    nodes: usize,
    edges: impl IntoIterator<Item = (usize, usize)>,
    starts: impl IntoIterator<Item = usize>,
) -> Vec<bool> {
    let mut next = vec![Vec::new(); nodes];
    edges.into_iter().for_each(|(from, to)| next[from].push(to));
    let mut pending = Vec::from_iter(starts);
    let mut is_reached = vec![false; nodes];
    while let Some(node) = pending.pop() {
        is_reached[node] = true;
        pending.append(&mut next[node]);
    }
    is_reached
}

fn all_wires(flow: &Flow) -> impl Iterator<Item = (usize, usize)> {
    flow.working.iter().flat_map(|&from| flow.readers(from).map(move |to| (from, to)))
}

/// Marks the given nodes, and all whose wires lead to them.
pub(super) fn upstream(flow: &Flow, ends: impl IntoIterator<Item = usize>) -> Vec<bool> {
    reached(flow.nodes.len(), all_wires(flow).map(|(from, to)| (to, from)), ends)
}

fn both_ways(links: &[Link]) -> impl Iterator<Item = (usize, usize)> {
    links.iter().flat_map(|&Link { ends: [a, b], .. }| [(a, b), (b, a)])
}

pub(super) fn standings(survey: &Survey, links: &[Link], asked: &[Option<Side>]) -> Vec<Standing> {
    let Survey { flow, behaviours, .. } = survey;
    let working = || flow.working.iter().copied();
    let is_watching = flow.downstream(survey.watchers.iter().copied());
    let starters =
        working().filter(|node| behaviours[*node].starts && survey.watchers.binary_search(node).is_err());
    let is_active = reached(flow.nodes.len(), all_wires(flow).chain(both_ways(links)), starters);

    // A log is the result of a stream that has no other.
    let streams = connected(flow, all_wires(flow));
    let mut has_a_result = vec![false; flow.nodes.len()];
    for (_, reader) in all_wires(flow) {
        let reaches_out = behaviours[reader].holds.iter().any(|hold| hold.reaches_out());
        has_a_result[streams[reader]] |= reaches_out || behaviours[reader].is_output;
    }
    let matters = |&node: &usize| {
        let is_the_result = behaviours[node].logs && !has_a_result[streams[node]];
        let is_bound = survey.ties[node].is_some() || asked[node].is_some();
        is_active[node] && (is_the_result || is_bound || !behaviours[node].is_inert())
    };
    let is_needed = upstream(flow, working().filter(matters));

    let standing = |node: usize| match (is_active[node], is_needed[node]) {
        (true, true) => Standing::Placed,
        (true, false) => Standing::Rider,
        (false, _) if is_watching[node] => Standing::Rider,
        (false, _) => Standing::Idle,
    };
    (0..flow.nodes.len()).map(standing).collect()
}

/// Data cannot come back from the cloud. So a unit holds tied nodes, loops, and all that is wired between its members.
pub(super) fn find(survey: &Survey, links: &[Link]) -> Components {
    Components::new(survey.flow.nodes.len(), survey.wires().chain(both_ways(links)))
}
