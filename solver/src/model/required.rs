//! The figures that a problem must have for its resource, its deadlines and its prices.

use super::{Application, Flows, NodeId, Problem, Resource, Sites};
use crate::Error;
use crate::limits::Owner;

/// Says that a figure is missing, and what needs it.
fn missing(owner: Owner, key: &'static str, needed_by: &str) -> Error {
    owner.error(key, format!("it has no {key}, which {needed_by} needs"))
}

/// Requires a speed of each operator that is wanted.
fn speeds(
    application: &Application,
    is_wanted: impl Fn(usize) -> bool,
    needed_by: &str,
) -> Result<(), Error> {
    let mut operators = application.operators().iter().enumerate();
    match operators.find(|(index, operator)| operator.speed.is_none() && is_wanted(*index)) {
        Some((index, _)) => Err(missing(application.owner(NodeId::Operator(index)), "speed", needed_by)),
        None => Ok(()),
    }
}

/// Requires what a site's CPU load is worked out from.
fn cpu(problem: &Problem, needed_by: &str) -> Result<(), Error> {
    let application = problem.application();
    speeds(application, |operator| application.largest_cut().contains(operator), needed_by)?;
    let sites = problem.sites();
    sites.cores.first_gap().map_or(Ok(()), |site| Err(missing(sites.owner(site), "cores", needed_by)))
}

fn memory(problem: &Problem, needed_by: &str) -> Result<(), Error> {
    let application = problem.application();
    let lacks_cost = |&operator: &usize| application.operators()[operator].cost.is_none();
    if let Some(operator) = application.largest_cut().operators().find(lacks_cost) {
        return Err(missing(application.owner(NodeId::Operator(operator)), "cost", needed_by));
    }
    let sites = problem.sites();
    sites.capacity.first_gap().map_or(Ok(()), |site| Err(missing(sites.owner(site), "capacity", needed_by)))
}

pub(super) fn for_resource(problem: &Problem, resource: Resource) -> Result<(), Error> {
    let needed_by = format!("resource = {:?}", resource.name());
    if resource.includes(Resource::Memory) {
        memory(problem, &needed_by)?;
    }
    if resource.includes(Resource::Cpu) {
        cpu(problem, &needed_by)?;
    }
    Ok(())
}

pub(super) fn for_prices(problem: &Problem) -> Result<(), Error> {
    let application = problem.application();
    let prices = problem.money();
    if prices.site_core_hour > 0.0 {
        speeds(application, |operator| application.largest_cut().contains(operator), "site_core_hour")?;
    }
    if prices.cloud_core_hour > 0.0 {
        speeds(application, |operator| !application.smallest_cut().contains(operator), "cloud_core_hour")?;
    }
    Ok(())
}

pub(super) fn for_deadlines(problem: &Problem) -> Result<(), Error> {
    let application = problem.application();
    let has_uplinks = !problem.sites().uplink.0.is_empty();
    for (sink, _) in application.deadlines() {
        let needed_by = format!("the deadline of {:?}", application.sinks()[sink].name);
        let timing = application.timing(sink, has_uplinks);
        speeds(application, |operator| timing.operators.contains(operator), &needed_by)?;
        if timing.operators.operators().any(|operator| application.largest_cut().contains(operator)) {
            cpu(problem, &needed_by)?;
        }
        let lacks_size = |&source: &usize| application.sources()[source].message_size.is_none();
        if let Some(source) = timing.sized_sources.into_iter().find(lacks_size) {
            return Err(missing(application.owner(NodeId::Source(source)), "message_size", &needed_by));
        }
    }
    Ok(())
}

/// Sites that give a rate for each source must give one for each of this application's.
pub(super) fn for_source_rates(application: &Application, sites: &Sites) -> Result<(), Error> {
    let Some(given) = sites.source_rates.sources() else { return Ok(()) };
    let sources = application.sources().len();
    if given != sources {
        let cause = format!("the sites have rates for {given} sources, and the application has {sources}");
        return Err(Owner::WHOLE.error("sites", cause));
    }
    flows_of_each_source(application)
}

/// A source's share may have hidden flows that are out of range.
pub(super) fn flows_of_each_source(application: &Application) -> Result<(), Error> {
    let mut sources = 0..application.sources().len();
    sources.try_for_each(|source| application.check_flows(&Flows::of_source(application, source)))
}

/// What a sink's response time is worked out from.
struct Timing {
    /// The operators upstream of it.
    operators: super::Cut,
    /// The sources whose message sizes count, as their own or as those that operators inherit.
    sized_sources: Vec<usize>,
}

impl Application {
    fn timing(&self, sink: usize, has_uplinks: bool) -> Timing {
        let mut timing = Timing { operators: super::Cut::default(), sized_sources: Vec::new() };
        let crosses_a_link = has_uplinks && !self.sinks()[sink].local;
        let into_sink = self.edges().iter().filter(|edge| edge.to == NodeId::Sink(sink));
        let mut pending: Vec<(NodeId, bool)> = into_sink.map(|edge| (edge.from, crosses_a_link)).collect();
        while let Some((node, is_size_needed)) = pending.pop() {
            match node {
                NodeId::Source(source) if is_size_needed => timing.sized_sources.push(source),
                NodeId::Operator(operator) if !timing.operators.contains(operator) => {
                    timing.operators.insert(operator);
                    pending
                        .extend(self.edges()[self.inputs_of(operator)].iter().map(|edge| (edge.from, true)));
                }
                NodeId::Source(_) | NodeId::Operator(_) | NodeId::Sink(_) => {}
            }
        }
        timing
    }
}
