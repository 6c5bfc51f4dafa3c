//! The application as the checker sees it, worked out from the sources, operators and sinks as they were given.
//!
//! It uses none of the edges, loads or order that [`Application`] derives for the solver, so a fault in either
//! shows as a disagreement. The two multiply and add in the same order, so that they agree on a cut which meets a
//! limit to the last bit.

use super::Violation;
use crate::sum::Sum;
use crate::{Application, Cut, Input, NodeId, Operator, Problem, Resource};

/// One input of an operator or a sink.
#[derive(Clone, Copy)]
struct Stream {
    from: NodeId,
    share: f64,
}

/// Who reads whom.
pub(super) struct Graph<'a> {
    application: &'a Application,
    operator_inputs: Vec<Vec<Stream>>,
    sink_inputs: Vec<Vec<Stream>>,
}

fn streams(application: &Application, inputs: &[Input]) -> Vec<Stream> {
    let stream = |input: &Input| {
        let from = application.find(&input.from).expect("a valid application has no unknown input");
        Stream { from, share: input.share }
    };
    inputs.iter().map(stream).collect()
}

impl<'a> Graph<'a> {
    pub fn new(application: &'a Application) -> Self {
        let operators = application.operators().iter();
        Self {
            application,
            operator_inputs: operators.map(|operator| streams(application, &operator.inputs)).collect(),
            sink_inputs: application.sinks().iter().map(|sink| streams(application, &sink.inputs)).collect(),
        }
    }

    /// The rules that a cut breaks by its members alone. `site` is one that runs it.
    pub fn illegalities(&self, cut: &Cut, site: usize) -> Vec<Violation> {
        let mut found = Vec::new();
        for (operator, figures) in self.application.operators().iter().enumerate() {
            if cut.contains(operator) && !figures.replicable {
                found.push(Violation::NotReplicable { site, operator });
            }
            if !cut.contains(operator) && figures.pinned {
                found.push(Violation::MissingPinned { site, operator });
            }
        }
        let absent = |stream: &Stream| stream.from.operator().filter(|&sender| !cut.contains(sender));
        for operator in cut.operators() {
            for upstream in self.operator_inputs[operator].iter().filter_map(absent) {
                found.push(Violation::MissingUpstream { site, operator, upstream });
            }
        }
        for operator in self.inputs_of_sinks(true).filter_map(absent) {
            found.push(Violation::MissingPinned { site, operator });
        }
        found
    }

    fn inputs_of_sinks(&self, local: bool) -> impl Iterator<Item = &Stream> {
        let sinks = self.application.sinks().iter().zip(&self.sink_inputs);
        sinks.filter(move |(sink, _)| sink.local == local).flat_map(|(_, inputs)| inputs)
    }

    /// The streams that go from a site that runs `cut` to the cloud.
    fn leaving(&self, cut: &Cut) -> impl Iterator<Item = &Stream> {
        let in_cloud =
            self.operator_inputs.iter().enumerate().filter(|&(operator, _)| !cut.contains(operator));
        let read_in_cloud = in_cloud.flat_map(|(_, inputs)| inputs).chain(self.inputs_of_sinks(false));
        read_in_cloud.filter(|stream| stream.from.operator().is_none_or(|sender| cut.contains(sender)))
    }
}

/// What a cut needs and sends, for each byte a second of a site's stream.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub compute: f64,
    pub traffic: f64,
}

/// How much each operator reads, for each byte of a site's stream.
pub(super) struct Flows<'a> {
    pub graph: Graph<'a>,
    loads: Vec<Option<f64>>,
}

impl<'a> Flows<'a> {
    pub fn new(application: &'a Application) -> Self {
        let count = application.operators().len();
        let mut flows = Self { graph: Graph::new(application), loads: vec![None; count] };
        // Depth first, on a stack of its own, since a chain can be thousands long.
        let mut pending: Vec<usize> = (0..count).rev().collect();
        while let Some(&operator) = pending.last() {
            if flows.loads[operator].is_some() {
                pending.pop();
                continue;
            }
            let inputs = &flows.graph.operator_inputs[operator];
            flows.loads[operator] = inputs.iter().map(|stream| flows.carried(stream)).sum();
            let senders = inputs.iter().filter_map(|stream| stream.from.operator());
            pending.extend(senders.filter(|&sender| flows.loads[sender].is_none()));
        }
        flows
    }

    /// What a stream carries, once its sender's load is known.
    fn carried(&self, stream: &Stream) -> Option<f64> {
        let sources = self.graph.application.sources();
        let emitted = match stream.from {
            NodeId::Source(source) => sources[source].share.unwrap_or(1.0 / sources.len() as f64),
            NodeId::Operator(sender) => self.loads[sender]? * self.operator(sender).selectivity,
            NodeId::Sink(_) => 0.0,
        };
        Some(emitted * stream.share)
    }

    fn operator(&self, index: usize) -> &Operator {
        &self.graph.application.operators()[index]
    }

    pub fn needs(&self, problem: &Problem, cut: &Cut) -> Needs {
        let traffic =
            self.graph.leaving(cut).filter_map(|stream| self.carried(stream)).collect::<Sum>().value();
        let demand = |index: usize| {
            let load = self.loads[index]?;
            let operator = self.operator(index);
            match problem.resource() {
                Resource::Memory => Some(load * operator.window * operator.cost?),
                Resource::Cpu => Some(load / operator.speed?),
            }
        };
        let sending = match problem.resource() {
            Resource::Memory => 0.0,
            Resource::Cpu => problem.send_speed().map_or(0.0, |speed| speed.recip() * traffic),
        };
        let operators: Sum = cut.operators().filter_map(demand).collect();
        Needs { compute: operators.value() + sending, traffic }
    }
}
