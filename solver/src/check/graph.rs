//! The application as the checker sees it, worked out from the sources, operators and sinks as they were given.
//!
//! It uses none of the edges, loads or order that [`Application`] derives for the solver, so a fault in either
//! shows as a disagreement. The two multiply and add in the same order, so that they agree on a cut which meets a
//! limit to the last bit.

use super::Violation;
use crate::sum::Sum;
use crate::{Application, Cut, Input, NodeId, Operator, Problem};

/// One input of an operator or a sink.
#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub from: NodeId,
    pub share: f64,
}

/// Who reads whom.
pub(super) struct Graph<'a> {
    pub application: &'a Application,
    pub operator_inputs: Vec<Vec<Stream>>,
    pub sink_inputs: Vec<Vec<Stream>>,
}

/// The bytes in each operator's messages. A valid problem has every size that it needs.
pub(super) struct Sizes(Vec<f64>);

impl Sizes {
    /// The `order` has each operator after those that it reads.
    pub fn new(graph: &Graph, order: &[usize]) -> Self {
        let mut sizes = Self(vec![0.0; order.len()]);
        for &operator in order {
            let inputs = graph.operator_inputs[operator].iter();
            let largest = inputs.map(|stream| sizes.of(graph, stream.from)).fold(0.0, f64::max);
            sizes.0[operator] = graph.application.operators()[operator].message_size.unwrap_or(largest);
        }
        sizes
    }

    pub fn of(&self, graph: &Graph, node: NodeId) -> f64 {
        match node {
            NodeId::Source(source) => graph.application.sources()[source].message_size.unwrap_or(0.0),
            NodeId::Operator(operator) => self.0[operator],
            NodeId::Sink(_) => 0.0,
        }
    }

    /// The cores that a node's `send_time` takes, for each byte a second that it sends.
    fn send_work(&self, graph: &Graph, node: NodeId) -> f64 {
        let time = match node {
            NodeId::Source(source) => graph.application.sources()[source].send_time,
            NodeId::Operator(operator) => graph.application.operators()[operator].send_time,
            NodeId::Sink(_) => 0.0,
        };
        if time > 0.0 { time / self.of(graph, node) } else { 0.0 }
    }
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

    /// The streams that go from a site that runs `cut` to the cloud. Under `send_once`, a sender's shares stop at 1.
    pub fn leaving(&self, cut: &Cut, send_once: bool) -> Vec<Stream> {
        let in_cloud =
            self.operator_inputs.iter().enumerate().filter(|&(operator, _)| !cut.contains(operator));
        let read_in_cloud = in_cloud.flat_map(|(_, inputs)| inputs).chain(self.inputs_of_sinks(false));
        let from_site = |stream: &&Stream| stream.from.operator().is_none_or(|sender| cut.contains(sender));
        let mut leaving: Vec<Stream> = read_in_cloud.filter(from_site).copied().collect();
        if send_once {
            let mut rest = hashbrown::HashMap::new();
            for stream in &mut leaving {
                let rest = rest.entry(stream.from).or_insert(1.0);
                stream.share = stream.share.min(*rest);
                *rest -= stream.share;
            }
        }
        leaving
    }

    /// The operators, each after those that it reads.
    pub fn order(&self) -> Vec<usize> {
        let count = self.operator_inputs.len();
        let mut order = Vec::with_capacity(count);
        let mut is_placed = vec![false; count];
        // Depth first, on a stack of its own, since a chain can be thousands long.
        let mut pending: Vec<usize> = (0..count).rev().collect();
        while let Some(&operator) = pending.last() {
            let before = pending.len();
            if !is_placed[operator] {
                let senders =
                    self.operator_inputs[operator].iter().filter_map(|stream| stream.from.operator());
                pending.extend(senders.filter(|&sender| !is_placed[sender]));
            }
            if pending.len() == before {
                pending.pop();
                if !std::mem::replace(&mut is_placed[operator], true) {
                    order.push(operator);
                }
            }
        }
        order
    }

    /// A source's part of the stream, at a site that gives no rate for it.
    pub fn share(&self, source: usize) -> f64 {
        let sources = self.application.sources();
        sources[source].share.unwrap_or(1.0 / sources.len() as f64)
    }
}

/// What a cut needs and sends, for each byte a second of some stream. A missing figure counts as 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub memory: f64,
    pub cpu: f64,
    pub cloud_cpu: f64,
    pub traffic: f64,
}

/// How much each operator reads, for each byte of some stream.
pub(super) struct Loads<'a> {
    graph: &'a Graph<'a>,
    sizes: &'a Sizes,
    operators: &'a [Operator],
    /// Each source's part of that stream.
    parts: Vec<f64>,
    loads: Vec<f64>,
}

impl<'a> Loads<'a> {
    pub fn new(graph: &'a Graph<'a>, order: &[usize], sizes: &'a Sizes, parts: Vec<f64>) -> Self {
        let operators = graph.application.operators();
        let mut all = Self { graph, sizes, operators, parts, loads: vec![0.0; order.len()] };
        for &operator in order {
            all.loads[operator] =
                graph.operator_inputs[operator].iter().map(|stream| all.carried(stream)).sum();
        }
        all
    }

    fn carried(&self, stream: &Stream) -> f64 {
        let emitted = match stream.from {
            NodeId::Source(source) => self.parts[source],
            NodeId::Operator(sender) => self.loads[sender] * self.operators[sender].selectivity,
            NodeId::Sink(_) => 0.0,
        };
        emitted * stream.share
    }

    pub fn needs(&self, problem: &Problem, cut: &Cut, leaving: &[Stream]) -> Needs {
        let traffic = leaving.iter().map(|stream| self.carried(stream)).collect::<Sum>().value();
        let [mut memory, mut cpu, mut cloud_cpu] = [Sum::default(); 3];
        for (index, (operator, &load)) in self.operators.iter().zip(&self.loads).enumerate() {
            let cores = operator.speed.map_or(0.0, |speed| load / speed);
            if cut.contains(index) {
                memory.add(load * operator.window * operator.cost.unwrap_or(0.0));
                cpu.add(cores);
            } else {
                cloud_cpu.add(cores);
            }
        }
        for stream in leaving {
            cpu.add(self.carried(stream) * self.sizes.send_work(self.graph, stream.from));
        }
        let sending = problem.send_speed().map_or(0.0, |speed| speed.recip() * traffic);
        Needs { memory: memory.value(), cpu: cpu.value() + sending, cloud_cpu: cloud_cpu.value(), traffic }
    }
}
