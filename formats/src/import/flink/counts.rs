//! The bytes on each edge of a job. Flink counts only each vertex's total in and total out.

use std::collections::BTreeSet;

use fogcut_words::some_of;

use super::job::{Edge, Job};

/// How far a vertex's count may be from its edges' sum, since a running job has records in flight.
const SLACK: f64 = 0.05;
/// A reader also counts a few bytes of events from each task that writes to it.
const EVENT_BYTES: f64 = 32.0;

/// What a job's counts say of its streams. A broadcast is counted once, however many tasks get a copy.
pub(super) struct Flows {
    pub edge_bytes: Vec<Option<f64>>,
    /// What each vertex reads.
    pub read: Vec<Option<f64>>,
    /// What each vertex emits, which is what its fullest edge carries. Its own count adds up all the copies.
    pub emitted: Vec<Option<f64>>,
    /// Whether a vertex has an edge whose bytes the counts leave open, or disagree on.
    pub is_doubtful: Vec<bool>,
    pub warnings: Vec<String>,
}

/// A vertex's total in or total out, which is the sum of some edges.
#[derive(Clone, Default)]
struct Total {
    counted: Option<f64>,
    edges: Vec<usize>,
    /// How many of those edges have no figure yet.
    open: usize,
    /// The sum of the others.
    settled: f64,
}

impl Total {
    /// What is left for each open edge, if they are all alike.
    fn even_share(&self) -> Option<f64> {
        Some((self.counted? - self.settled).max(0.0) / self.open as f64)
    }
}

/// The ways to a figure for an edge, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// It is its writer's only edge. A writer's count has no events in it.
    Writer,
    /// It is its reader's only edge.
    Reader,
    /// It is what a total leaves after the other edges, whose errors it takes on.
    Remainder,
}

/// The totals that an edge is in: total `2v` is what vertex `v` writes, and `2v + 1` what it reads.
fn totals_of(edge: &Edge) -> [usize; 2] {
    [2 * edge.from, 2 * edge.to + 1]
}

/// How many times each byte of an edge is counted.
fn copies(job: &Job, edge: &Edge) -> f64 {
    if edge.strategy == "BROADCAST" { job.vertices[edge.to].parallelism } else { 1.0 }
}

impl Flows {
    pub fn of(job: &Job) -> Self {
        let mut totals = totals(job);
        let mut counted = settle(job, &mut totals);
        let mut flows = Self {
            edge_bytes: Vec::new(),
            read: Vec::new(),
            emitted: vec![None; job.vertices.len()],
            is_doubtful: vec![false; job.vertices.len()],
            warnings: Vec::new(),
        };
        flows.guess_open_edges(job, &totals, &mut counted);
        flows.doubt_contradictions(job, &totals);

        flows.read = job.vertices.iter().map(|vertex| (!vertex.is_source).then_some(0.0)).collect();
        for (edge, counted) in job.edges.iter().zip(counted) {
            let bytes = counted.map(|counted| counted / copies(job, edge));
            flows.edge_bytes.push(bytes);
            flows.emitted[edge.from] = flows.emitted[edge.from].into_iter().chain(bytes).reduce(f64::max);
            flows.read[edge.to] = flows.read[edge.to].zip(bytes).map(|(sum, bytes)| sum + bytes);
        }
        for (read, vertex) in flows.read.iter_mut().zip(&job.vertices) {
            // A source that does not count what it reads reports 0.
            *read = read.or(vertex.read_bytes).filter(|&bytes| bytes > 0.0);
        }
        flows
    }

    fn doubt(&mut self, edge: &Edge) {
        self.is_doubtful[edge.from] = true;
        self.is_doubtful[edge.to] = true;
    }

    /// Where several forks feed several joins, the totals do not fix the edges between them.
    fn guess_open_edges(&mut self, job: &Job, totals: &[Total], counted: &mut [Option<f64>]) {
        let mut has_guessed = false;
        for (edge, counted) in job.edges.iter().zip(counted).filter(|(_, counted)| counted.is_none()) {
            *counted = totals_of(edge).into_iter().find_map(|total| totals[total].even_share());
            if counted.is_some() {
                self.doubt(edge);
                has_guessed = true;
            }
        }
        if has_guessed {
            self.warnings.push("Flink counts bytes for each vertex, not each edge, so the shares of some edges between forks and joins are assumed".into());
        }
    }

    fn doubt_contradictions(&mut self, job: &Job, totals: &[Total]) {
        let mut contradicted = BTreeSet::new();
        for (index, total) in totals.iter().enumerate().filter(|(_, total)| !total.edges.is_empty()) {
            let Some(counted) = total.counted else { continue };
            let edges = || total.edges.iter().map(|&edge| &job.edges[edge]);
            let channels =
                |edge: &Edge| job.vertices[edge.from].parallelism * job.vertices[edge.to].parallelism;
            let allowed =
                SLACK * counted.max(total.settled) + EVENT_BYTES * edges().map(channels).sum::<f64>();
            let is_over = total.settled > counted + allowed;
            let is_short = total.open == 0 && total.settled < counted - allowed;
            if is_over || is_short {
                edges().for_each(|edge| self.doubt(edge));
                contradicted.insert(index / 2);
            }
        }
        if !contradicted.is_empty() {
            let names = some_of(contradicted.into_iter().map(|vertex| job.vertices[vertex].name()));
            self.warnings.push(format!(
                "the bytes counted at {names} contradict those at the other ends of the edges, \
                 so the figures on both sides are assumed"
            ));
        }
    }
}

fn totals(job: &Job) -> Vec<Total> {
    let mut totals = Vec::new();
    for vertex in &job.vertices {
        // Some sinks add what they send outside to their vertex's count.
        let written =
            vertex.write_bytes.filter(|_| !vertex.writes_outside && vertex.sinks().next().is_none());
        totals.extend([written, vertex.read_bytes].map(|counted| Total { counted, ..Total::default() }));
    }
    for (index, edge) in job.edges.iter().enumerate() {
        for total in totals_of(edge) {
            totals[total].edges.push(index);
            totals[total].open += 1;
        }
    }
    totals
}

/// The counted bytes on each edge that the totals fix. An edge is fixed once it is the last open one in a total.
fn settle(job: &Job, totals: &mut [Total]) -> Vec<Option<f64>> {
    let mut ready = BTreeSet::new();
    for (index, total) in totals.iter().enumerate().filter(|(_, total)| total.open == 1) {
        // Whether a writer counts every copy of a broadcast is less sure than that its readers do. A count of 0
        // may only be one that has not been reported yet.
        let is_plain = copies(job, &job.edges[total.edges[0]]) == 1.0 && total.counted != Some(0.0);
        let evidence = match (index.is_multiple_of(2), is_plain) {
            (true, true) => Evidence::Writer,
            (true, false) => Evidence::Remainder,
            (false, _) => Evidence::Reader,
        };
        ready.insert((evidence, index));
    }
    let mut counted = vec![None; job.edges.len()];
    while let Some((_, index)) = ready.pop_first() {
        let total = &totals[index];
        let Some(&edge) = total.edges.iter().find(|&&edge| counted[edge].is_none()) else { continue };
        let Some(bytes) = total.even_share() else { continue };
        counted[edge] = Some(bytes);
        for index in totals_of(&job.edges[edge]) {
            totals[index].open -= 1;
            totals[index].settled += bytes;
            if totals[index].open == 1 {
                ready.insert((Evidence::Remainder, index));
            }
        }
    }
    counted
}
