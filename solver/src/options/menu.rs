//! Some cuts' figures at one kind of site, laid out for the vector kernel.
//!
//! The figures are multiplied and added in the checker's order, so that the two agree on a cut which meets a limit to
//! the last bit.

use super::kind::Kind;
use super::paths::Path;
use crate::model::Flows;
use crate::sum::{Sum, accurate_sum};
use crate::{Cut, Edge, Problem, Resource};

/// The cuts in a batch: as many as the widest vector has lanes.
pub(super) const BATCH: usize = 8;

/// A figure for each cut of a batch.
pub(super) type Lanes = [f64; BATCH];

/// What each cut uses for a byte a second of one stream.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Needs {
    pub memory: Lanes,
    pub cpu: Lanes,
    pub cloud_cpu: Lanes,
    pub traffic: Lanes,
}

/// One [`Path`] of each cut, divided by its deadline. A cut with no more paths has zeros.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Timing {
    pub site_work: Lanes,
    pub size: Lanes,
    /// What the site's delay is multiplied by.
    pub hops: Lanes,
    pub cloud_work: Lanes,
}

#[repr(align(64))]
pub(super) struct Batch {
    pub footprints: Lanes,
    /// The footprints as they count against today's rates: they do not rise with the headroom.
    pub footprints_today: Lanes,
    /// 0, or infinity for a cut that lacks hardware and for a lane with no cut.
    pub penalty: Lanes,
    /// For each of the menu's streams.
    pub needs: Vec<Needs>,
    pub timings: Vec<Timing>,
}

pub(super) struct Menu {
    pub cuts: Vec<Cut>,
    /// Where each stream is among a site's rates.
    pub positions: Vec<usize>,
    pub batches: Vec<Batch>,
}

impl Menu {
    /// A menu of legal cuts. Of those that are equal at a site, the first is taken.
    pub fn new(kind: &Kind, cuts: Vec<Cut>) -> Self {
        let batches = cuts.chunks(BATCH).map(|cuts| Batch::new(kind, cuts)).collect();
        Self { cuts, positions: kind.streams.iter().map(|stream| stream.position).collect(), batches }
    }
}

impl Batch {
    fn new(kind: &Kind, cuts: &[Cut]) -> Self {
        let problem = kind.problem;
        let operators = problem.application().operators();
        let mut batch = Self {
            footprints: [0.0; BATCH],
            footprints_today: [0.0; BATCH],
            penalty: [f64::INFINITY; BATCH],
            needs: vec![Needs::default(); kind.streams.len()],
            timings: Vec::new(),
        };
        let mut crossings = Vec::new();
        for (lane, cut) in cuts.iter().enumerate() {
            if !kind.ruled_out.operators().any(|operator| cut.contains(operator)) {
                batch.penalty[lane] = 0.0;
            }
            let busy = cut.operators().filter(|&operator| kind.busy.contains(operator));
            batch.footprints[lane] = accurate_sum(busy.map(|operator| operators[operator].footprint));
            batch.footprints_today[lane] = batch.footprints[lane] / (1.0 + problem.headroom());
            crossings.clear();
            crossings.extend(problem.crossings(cut));
            for (needs, stream) in batch.needs.iter_mut().zip(&kind.streams) {
                needs.set(lane, problem, cut, &crossings, stream.flows);
            }
            for (index, path) in hardest_paths(kind, cut).iter().enumerate() {
                if index == batch.timings.len() {
                    batch.timings.push(Timing::default());
                }
                batch.timings[index].set(lane, path);
            }
        }
        batch
    }
}

impl Needs {
    fn set(&mut self, lane: usize, problem: &Problem, cut: &Cut, crossings: &[(&Edge, f64)], flows: &Flows) {
        let traffic = accurate_sum(crossings.iter().map(|(edge, share)| flows.emitted(edge.from) * share));
        let [mut memory, mut cpu, mut cloud_cpu] = [Sum::default(); 3];
        for (index, operator) in problem.application().operators().iter().enumerate() {
            let load = flows.load(index);
            if load == 0.0 {
                continue;
            }
            let cores = operator.speed.map_or(0.0, |speed| load / speed);
            if cut.contains(index) {
                memory.add(load * operator.window * operator.cost.unwrap_or(0.0));
                cpu.add(cores);
            } else {
                cloud_cpu.add(cores);
            }
        }
        for (edge, share) in crossings {
            cpu.add(flows.emitted(edge.from) * share * problem.application().send_work(edge.from));
        }
        self.memory[lane] = memory.value();
        self.cpu[lane] = cpu.value() + problem.send_demand(Resource::Cpu) * traffic;
        self.cloud_cpu[lane] = cloud_cpu.value();
        self.traffic[lane] = traffic;
    }
}

impl Timing {
    fn set(&mut self, lane: usize, path: &Path) {
        self.site_work[lane] = path.site_work / path.deadline;
        self.size[lane] = path.size.unwrap_or(0.0) / path.deadline;
        self.hops[lane] = f64::from(path.size.is_some()) / path.deadline;
        self.cloud_work[lane] = path.cloud_work / path.deadline;
    }
}

/// A cut's paths that no other of them implies.
fn hardest_paths(kind: &Kind, cut: &Cut) -> Vec<Path> {
    let application = kind.problem.application();
    let leaves =
        |edge: &Edge| application.is_at_site(edge.from, cut) && !application.is_at_site(edge.to, cut);
    let leaving = kind.paths.timed_edges().filter(|&(index, _)| leaves(&application.edges()[index]));
    let mut hardest: Vec<Path> = Vec::new();
    for path in leaving.map(|(_, path)| path).chain(&kind.paths.local) {
        if !hardest.iter().any(|other| other.implies(path)) {
            hardest.retain(|other| !path.implies(other));
            hardest.push(*path);
        }
    }
    hardest
}
