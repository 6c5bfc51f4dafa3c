//! Deadlines, as a condition on each edge that leaves a site.
//!
//! A message's way to a cloud sink leaves the site over exactly one edge. All that is upstream of that edge runs at
//! the site, and all that is downstream in the cloud, whatever else the cut holds. So the slowest way over an edge is
//! the same for every cut, and takes
//!
//! ```text
//! site_work / spare speed  +  delay  +  size / spare uplink  +  cloud_work
//! ```
//!
//! A cut meets the deadlines if that is in time for each edge that leaves it.

use crate::{Edge, NodeId, Problem};

/// The slowest way over one edge, to the sink that leaves it least time.
#[derive(Clone, Copy)]
pub(super) struct Path {
    /// Seconds of work at the site, on a free core of relative speed 1.
    pub site_work: f64,
    /// The bytes of the message that crosses the link, or `None` on the way to a local sink.
    pub size: Option<f64>,
    /// The seconds that do not depend on the site: the cloud's work, and the engines' delay.
    pub cloud_work: f64,
    pub deadline: f64,
}

impl Path {
    fn slack(&self) -> f64 {
        self.deadline - self.cloud_work
    }

    /// Whether `other` is in time whenever this is.
    pub fn implies(&self, other: &Self) -> bool {
        self.site_work >= other.site_work && self.size >= other.size && self.slack() <= other.slack()
    }

    /// Keeps the tighter of two ways on from the same node.
    fn tighten(&self, other: &mut Option<Self>) {
        if other.is_none_or(|other| self.slack() < other.slack()) {
            *other = Some(*self);
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Paths {
    /// Each edge's, if it is busy and leads to a deadline in the cloud. It is empty if there are no deadlines.
    over_edge: Vec<Option<Path>>,
    /// Those to local sinks, which every cut has.
    pub local: Vec<Path>,
}

impl Paths {
    pub fn new(problem: &Problem, is_busy: impl Fn(&Edge) -> bool) -> Self {
        let application = problem.application();
        if !application.has_deadlines() {
            return Self::default();
        }
        let edges = application.edges();
        let is_busy: Vec<bool> = edges.iter().map(is_busy).collect();
        let busy_inputs = |operator: usize| application.inputs_of(operator).filter(|&index| is_busy[index]);
        // A valid problem has every size and speed that a deadline needs.
        let size = |edge: &Edge| application.message_size(edge.from).unwrap_or(0.0);
        let work = |edge: &Edge, reader: usize| {
            application.operators()[reader].speed.map_or(0.0, |speed| size(edge) / speed)
        };

        let mut site_work = vec![0.0; application.operators().len()];
        let before =
            |site_work: &[f64], edge: &Edge| edge.from.operator().map_or(0.0, |sender| site_work[sender]);
        for &operator in application.order() {
            let through = |index: usize| before(&site_work, &edges[index]) + work(&edges[index], operator);
            site_work[operator] = busy_inputs(operator).map(through).fold(0.0, f64::max);
        }
        let leaving = |edge: &Edge, cloud_work: f64, deadline: f64| Path {
            site_work: before(&site_work, edge),
            size: Some(size(edge)),
            cloud_work,
            deadline,
        };

        // From the sinks back, so that the tightest way on from an operator is known before its inputs need it.
        let mut paths = Self { over_edge: vec![None; edges.len()], local: Vec::new() };
        let mut onward: Vec<Option<Path>> = vec![None; application.operators().len()];
        for (index, edge) in edges.iter().enumerate().filter(|&(index, _)| is_busy[index]) {
            let NodeId::Sink(sink) = edge.to else { continue };
            let sink = &application.sinks()[sink];
            let Some(deadline) = sink.deadline else { continue };
            let path = leaving(edge, problem.engine_delay(), deadline);
            if sink.local {
                paths.local.push(Path { size: None, ..path });
            } else {
                paths.set(index, edge, path, &mut onward);
            }
        }
        for &operator in application.order().iter().rev() {
            let Some(rest) = onward[operator] else { continue };
            for index in busy_inputs(operator) {
                let edge = &edges[index];
                let path = leaving(edge, work(edge, operator) + rest.cloud_work, rest.deadline);
                paths.set(index, edge, path, &mut onward);
            }
        }
        paths
    }

    fn set(&mut self, index: usize, edge: &Edge, path: Path, onward: &mut [Option<Path>]) {
        self.over_edge[index] = Some(path);
        if let Some(sender) = edge.from.operator() {
            path.tighten(&mut onward[sender]);
        }
    }

    /// The edges that have a path, by index.
    pub fn timed_edges(&self) -> impl Iterator<Item = (usize, &Path)> {
        self.over_edge.iter().enumerate().filter_map(|(index, path)| Some((index, path.as_ref()?)))
    }
}
