//! How many Node-REDs the cloud needs, since each uses one core, and which sites each of them serves.

use std::collections::BTreeSet;

use fogcut_solver::{NodeId, OperatorFigure, Plan};

use super::plan::Splitter;
use crate::Survey;
use crate::behaviour::Hold;
use crate::survey::connected;

/// Each host sends in one of so many lanes, and each lane leads to one engine. So a cloud serves a site that it has
/// never heard of.
pub(crate) const LANES: usize = 256;
/// The lane for messages that only the first engine can take.
pub(crate) const SINGLE_LANE: &str = "one";
/// An engine is given at most this part of a core, so that it can work off a backlog.
const FULLEST: f64 = 0.8;

/// The cloud's engines.
pub struct CloudSize {
    /// How many there are.
    pub engines: usize,
    /// Whether the sites send it nothing.
    pub is_idle: bool,
    /// The cores that the cloud's work takes, if the problem has measured speeds.
    pub cores: Option<f64>,
    /// The cores that the busiest engine would need.
    pub busiest: f64,
    /// Those of the `cores` that only the first engine can use.
    pub single: f64,
    /// Each lane's engine.
    pub(crate) lanes: Vec<usize>,
}

/// The nodes in the cloud of which there can be only one copy, with all that is wired or tied to them there.
pub(super) fn singles(survey: &Survey, nodes: &BTreeSet<usize>) -> BTreeSet<usize> {
    let wires = survey.wires().filter(|(from, to)| nodes.contains(from) && nodes.contains(to));
    let ties = nodes.iter().map(|&node| (node, survey.unit(node)[0]));
    let sets = connected(&survey.flow, wires.chain(ties));
    let is_unique = |&&node: &&usize| !survey.behaviours[node].holds.iter().all(Hold::allows_copies);
    let unique: BTreeSet<usize> = nodes.iter().filter(is_unique).map(|&node| sets[node]).collect();
    nodes.iter().copied().filter(|&node| unique.contains(&sets[node])).collect()
}

impl CloudSize {
    pub(super) fn new(
        splitter: &Splitter,
        plan: &Plan,
        singles: &BTreeSet<usize>,
        engines: Option<usize>,
    ) -> Self {
        let problem = splitter.problem;
        let operators = problem.application().operators().iter();
        let has_speeds = operators
            .filter(|operator| !operator.assumed.contains(&OperatorFigure::Speed))
            .any(|operator| operator.speed.is_some());
        let is_measured = has_speeds || problem.send_speed().is_some();
        let (single, lanes) = match is_measured {
            true => loads(splitter, plan, singles),
            false => (0.0, vec![0.0; LANES]),
        };
        let cores = single + lanes.iter().sum::<f64>();
        // No number of engines can divide a lane, or the first engine's own work.
        let fullest = lanes.iter().fold(FULLEST.max(single), |most, &lane| most.max(lane));
        let least = ((cores / fullest).ceil() as usize).clamp(1, LANES);
        let is_enough = |&engines: &usize| share_out(single, &lanes, engines).1 <= fullest;
        let engines = engines.or_else(|| (least..LANES).find(is_enough)).unwrap_or(LANES);
        let (lanes, busiest) = share_out(single, &lanes, engines);
        let is_idle =
            splitter.survey.placed().all(|node| plan.cuts().iter().all(|cut| splitter.is_at_site(node, cut)));
        Self { engines, is_idle, cores: is_measured.then_some(cores), busiest, single, lanes }
    }
}

/// The cores that the first engine's own work takes, and those that each lane's does.
fn loads(splitter: &Splitter, plan: &Plan, singles: &BTreeSet<usize>) -> (f64, Vec<f64>) {
    let problem = splitter.problem;
    let application = problem.application();
    let is_single =
        |node: NodeId| splitter.matching.nodes.get(&node).is_some_and(|node| singles.contains(node));
    // A profile of release 0.1 has both ends' work in its send_speed.
    let for_each_byte = problem.receive_speed().or(problem.send_speed()).map_or(0.0, f64::recip);
    let mut single = 0.0;
    let mut lanes = vec![0.0; LANES];
    for site in 0..plan.site_count() {
        let cut = plan.cut(site);
        let flows = application.flows(&problem.source_rates([site]));
        let outside = application.operators().iter().enumerate().filter(|&(index, _)| !cut.contains(index));
        let work = outside.filter_map(|(index, operator)| {
            Some((NodeId::Operator(index), flows.load(index) / operator.speed?))
        });
        let receiving = problem.crossings(cut).map(|(edge, share)| {
            (
                edge.to,
                flows.emitted(edge.from) * share * (for_each_byte + application.receive_work(edge.from)),
            )
        });
        for (node, cores) in work.chain(receiving) {
            // The cloud is the first host, so a site's index among the hosts is one more.
            *(if is_single(node) { &mut single } else { &mut lanes[(site + 1) % LANES] }) += cores;
        }
    }
    (single, lanes)
}

/// Gives each lane, the heaviest first, to the engine with least to do. Also gives the busiest engine's cores.
fn share_out(single: f64, lanes: &[f64], engines: usize) -> (Vec<usize>, f64) {
    // Each engine's cores and lanes. The count spreads the lanes whose load is not known.
    let mut loads = vec![(0.0, 0); engines];
    loads[0].0 = single;
    let mut order: Vec<usize> = (0..lanes.len()).collect();
    order.sort_by(|&a, &b| lanes[b].total_cmp(&lanes[a]));
    let mut engine_of = vec![0; lanes.len()];
    for lane in order {
        let lighter = |&a: &usize, &b: &usize| {
            f64::total_cmp(&loads[a].0, &loads[b].0).then(loads[a].1.cmp(&loads[b].1))
        };
        let engine = (0..engines).min_by(lighter).unwrap_or(0);
        loads[engine].0 += lanes[lane];
        loads[engine].1 += 1_usize;
        engine_of[lane] = engine;
    }
    (engine_of, loads.iter().map(|load| load.0).fold(0.0, f64::max))
}
