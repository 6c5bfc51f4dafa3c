//! The figures by which one cut can beat another.

use super::kernel::Terms;
use super::kind::Kind;
use crate::model::Flows;
use crate::{NodeId, Objective, Resource, SitePrices};

/// The listing's sums round otherwise than the kernel's, which alone decides whether a cut fits.
const ROOM_FOR_ROUNDING: f64 = 1.0 + 1e-9;

/// How many of [a site's own measures](Measure::for_a_site) come before its other limits.
pub(super) const COST_AND_TRAFFIC: usize = 2;

/// A figure of a cut, of which less is better: a weighted sum of what it uses under some flows.
#[derive(Clone, Copy)]
pub(crate) struct Measure<'a> {
    flows: &'a Flows,
    /// The weight of each thing that grows with the flows.
    weights: SitePrices,
    footprint_weight: f64,
    /// A cut with more than this fits nowhere.
    pub(super) most: f64,
}

impl<'a> Measure<'a> {
    fn of(flows: &'a Flows, weigh: impl FnOnce(&mut SitePrices)) -> Self {
        let mut weights = SitePrices::default();
        weigh(&mut weights);
        Self { flows, weights, footprint_weight: 0.0, most: f64::INFINITY }
    }

    /// Measures that hold at every site of a kind: what a cut uses for each stream apart, and its footprints.
    pub fn for_a_kind(kind: &Kind<'a>) -> Vec<Self> {
        let problem = kind.problem;
        let is_billed = problem.objective() == Objective::Cost;
        let counts_memory = problem.resource().includes(Resource::Memory);
        let counts_cpu = is_cpu_limited(kind) || (is_billed && problem.money().site_core_hour > 0.0);
        let counts_cloud = is_billed && problem.money().cloud_core_hour > 0.0;
        let mut measures = Vec::new();
        for flows in kind.streams.iter().map(|stream| stream.flows) {
            measures.extend(counts_memory.then(|| Self::of(flows, |weights| weights.memory = 1.0)));
            measures.extend(counts_cpu.then(|| Self::of(flows, |weights| weights.cpu = 1.0)));
            measures.extend(counts_cloud.then(|| Self::of(flows, |weights| weights.cloud_cpu = 1.0)));
            measures.push(Self::of(flows, |weights| weights.traffic = 1.0));
        }
        if let Some(stream) = kind.streams.first().filter(|_| counts_memory) {
            measures.push(Self { footprint_weight: 1.0, ..Self::of(stream.flows, |_| {}) });
        }
        measures
    }

    /// What a site's limits go by, under its own flows: traffic, and then any memory and CPU.
    pub fn for_limits(kind: &Kind, flows: &'a Flows) -> Vec<Self> {
        let mut measures = vec![Self::of(flows, |weights| weights.traffic = 1.0)];
        if kind.problem.resource().includes(Resource::Memory) {
            let footprint_weight = 1.0 / (1.0 + kind.problem.headroom());
            measures.push(Self { footprint_weight, ..Self::of(flows, |weights| weights.memory = 1.0) });
        }
        if is_cpu_limited(kind) {
            measures.push(Self::of(flows, |weights| weights.cpu = 1.0));
        }
        measures
    }

    /// Measures for one site alone: its cost, its traffic, and any limit that some cut could break.
    pub(super) fn for_a_site(kind: &Kind, flows: &'a Flows, terms: &Terms) -> Vec<Self> {
        let cost =
            Self { flows, weights: terms.prices, footprint_weight: terms.prices.memory, most: f64::INFINITY };
        let mut measures = vec![cost];
        for measure in Self::for_limits(kind, flows) {
            let (most, matters_below_it) = if measure.weights.memory > 0.0 {
                (terms.most_memory, false)
            } else if measure.weights.cpu > 0.0 {
                (terms.most_cpu, kind.has_deadlines())
            } else {
                (terms.most_traffic, true)
            };
            if matters_below_it || measure.upper_bound(kind) * ROOM_FOR_ROUNDING > most {
                measures.push(Self { most: most * ROOM_FOR_ROUNDING, ..measure });
            }
        }
        measures
    }

    /// No cut measures more than all operators at the site and all edges leaving it would.
    fn upper_bound(&self, kind: &Kind) -> f64 {
        let application = kind.problem.application();
        let operators = application.largest_cut().operators().map(|operator| self.at_site(kind, operator));
        let edges = application.edges().iter().map(|edge| self.sent(kind, edge.from) * edge.share);
        operators.chain(edges).sum()
    }

    fn cores(&self, kind: &Kind, operator: usize) -> f64 {
        let speed = kind.problem.application().operators()[operator].speed;
        speed.map_or(0.0, |speed| self.flows.load(operator) / speed)
    }

    /// What an operator adds by running at the site.
    pub(super) fn at_site(&self, kind: &Kind, operator: usize) -> f64 {
        let figures = &kind.problem.application().operators()[operator];
        let window = self.flows.load(operator) * figures.window * figures.cost.unwrap_or(0.0);
        let footprint = if kind.busy.contains(operator) { figures.footprint } else { 0.0 };
        self.weights.memory * window
            + self.footprint_weight * footprint
            + self.weights.cpu * self.cores(kind, operator)
    }

    /// What an operator adds by running in the cloud.
    pub(super) fn in_cloud(&self, kind: &Kind, operator: usize) -> f64 {
        if self.weights.cloud_cpu > 0.0 { self.weights.cloud_cpu * self.cores(kind, operator) } else { 0.0 }
    }

    /// What sending a node's whole output adds.
    pub(super) fn sent(&self, kind: &Kind, sender: NodeId) -> f64 {
        let cores = kind.problem.send_demand(Resource::Cpu) + kind.problem.application().send_work(sender);
        let weight = self.weights.traffic + self.weights.cpu * cores;
        weight * self.flows.emitted(sender)
    }
}

fn is_cpu_limited(kind: &Kind) -> bool {
    kind.problem.resource().includes(Resource::Cpu) || kind.has_deadlines()
}
