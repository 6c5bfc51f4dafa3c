//! The figures that a problem must have for its resource, its deadlines and its prices.

use std::fmt::Display;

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

/// An operator or a site, by its index, and the key of a figure that it lacks.
enum Lack {
    Operator(usize, &'static str),
    Site(usize, &'static str),
}

fn first_lack(problem: &Problem, resource: Resource) -> Option<Lack> {
    let application = problem.application();
    let sites = problem.sites();
    let mut candidates =
        application.largest_cut().operators().map(|index| (index, &application.operators()[index]));
    let (operator, operator_key, column, site_key) = match resource {
        Resource::Memory => {
            (candidates.find(|(_, each)| each.cost.is_none()), "cost", &sites.capacity, "capacity")
        }
        Resource::Cpu => (candidates.find(|(_, each)| each.speed.is_none()), "speed", &sites.cores, "cores"),
        Resource::Both => {
            return first_lack(problem, Resource::Memory).or_else(|| first_lack(problem, Resource::Cpu));
        }
    };
    let of_operator = operator.map(|(index, _)| Lack::Operator(index, operator_key));
    of_operator.or_else(|| Some(Lack::Site(column.first_gap()?, site_key)))
}

pub(super) fn has_figures(problem: &Problem, resource: Resource) -> bool {
    first_lack(problem, resource).is_none()
}

/// Requires what a site's use of a resource is worked out from.
fn figures(problem: &Problem, resource: Resource, needed_by: impl Display) -> Result<(), Error> {
    let (owner, key) = match first_lack(problem, resource) {
        Some(Lack::Operator(index, key)) => (problem.application().owner(NodeId::Operator(index)), key),
        Some(Lack::Site(index, key)) => (problem.sites().owner(index), key),
        None => return Ok(()),
    };
    Err(missing(owner, key, &needed_by.to_string()))
}

pub(super) fn for_resource(problem: &Problem, resource: Resource) -> Result<(), Error> {
    figures(problem, resource, format_args!("resource = {:?}", resource.name()))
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
            figures(problem, Resource::Cpu, &needed_by)?;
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
