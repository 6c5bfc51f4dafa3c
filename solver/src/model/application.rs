//! The application graph and the rules that make it valid.

use std::ops::Range;

use bumpalo::Bump;
use fogcut_words::suggestion;
use hashbrown::HashMap;

use super::{Cut, Dag, Flows, Input, Operator, Sink, Source};
use crate::limits::{self, Owner};
use crate::{Error, Subject};

/// A node of an [`Application`], by its index among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeId {
    /// An index into [`Application::sources`].
    Source(usize),
    /// An index into [`Application::operators`].
    Operator(usize),
    /// An index into [`Application::sinks`].
    Sink(usize),
}

impl NodeId {
    /// The index, if this is an operator.
    pub fn operator(self) -> Option<usize> {
        if let Self::Operator(index) = self { Some(index) } else { None }
    }
}

/// An edge of an [`Application`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    /// A source or an operator.
    pub from: NodeId,
    /// An operator or a sink.
    pub to: NodeId,
    /// The part of what `from` emits that it carries.
    pub share: f64,
    /// The bytes it carries for each byte of a site's stream.
    pub flow: f64,
}

/// A validated DAG of sources, operators and sinks, which every site runs on its own stream.
#[derive(Clone, Debug)]
pub struct Application {
    sources: Vec<Source>,
    operators: Vec<Operator>,
    sinks: Vec<Sink>,
    by_name: HashMap<String, NodeId>,
    edges: Vec<Edge>,
    order: Vec<usize>,
    loads: Vec<f64>,
    message_sizes: Vec<Option<f64>>,
    /// Where each operator's inputs start among the edges, and then where the sinks' do.
    first_inputs: Vec<usize>,
    smallest: Cut,
    largest: Cut,
}

impl Application {
    /// Validates a graph. The operators may come in any order.
    ///
    /// # Errors
    /// A repeated or unknown name, a cycle, a figure out of range, an operator that reaches no sink,
    /// or a pinned operator behind one that is not replicable.
    pub fn new(
        sources: impl IntoIterator<Item = Source>,
        operators: impl IntoIterator<Item = Operator>,
        sinks: impl IntoIterator<Item = Sink>,
    ) -> Result<Self, Error> {
        let mut application = Self {
            sources: sources.into_iter().collect(),
            operators: operators.into_iter().collect(),
            sinks: sinks.into_iter().collect(),
            by_name: HashMap::new(),
            edges: Vec::new(),
            order: Vec::new(),
            loads: Vec::new(),
            message_sizes: Vec::new(),
            first_inputs: Vec::new(),
            smallest: Cut::default(),
            largest: Cut::default(),
        };
        application.check_size()?;
        application.by_name = application.index_names()?;
        application.check_figures()?;
        application.edges = application.resolve_inputs()?;
        application.first_inputs = application.find_first_inputs();

        let arena = Bump::new();
        let dag = Dag::new(&arena, application.operators.len(), &application.edges);
        application.order = dag.order().map_err(|cycle| application.cycle_error(&cycle))?;
        application.check_dead_ends(&dag)?;
        application.propagate_flow()?;
        application.propagate_message_sizes();
        application.check_message_times()?;
        application.bound_cuts(&dag)?;
        Ok(application)
    }

    /// The sources, as given.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The operators, as given. A [`Cut`] holds indices into this list.
    pub fn operators(&self) -> &[Operator] {
        &self.operators
    }

    /// The sinks, as given.
    pub fn sinks(&self) -> &[Sink] {
        &self.sinks
    }

    /// The operators' inputs and then the sinks', in the order given.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The operators' indices, each after all those upstream of it.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The node of that name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.by_name.get(name).copied()
    }

    /// A node's name.
    pub fn name(&self, node: NodeId) -> &str {
        self.owner(node).name
    }

    /// The names of a cut's operators, upstream first.
    pub fn names(&self, cut: &Cut) -> Vec<&str> {
        let members = self.order.iter().filter(|&&operator| cut.contains(operator));
        members.map(|&operator| self.operators[operator].name.as_str()).collect()
    }

    /// The bytes that an operator reads for each byte of a site's stream.
    pub fn load(&self, operator: usize) -> f64 {
        self.loads[operator]
    }

    /// A source's part of a site's stream.
    pub fn source_share(&self, source: usize) -> f64 {
        self.sources[source].share.unwrap_or(1.0 / self.sources.len() as f64)
    }

    /// What each node carries when the sources emit so much: a rate for each, in order.
    ///
    /// # Panics
    /// There are fewer rates than sources.
    pub fn flows(&self, source_rates: &[f64]) -> Flows {
        Flows::new(self, source_rates)
    }

    /// The bytes in a message that a node emits: its own figure, or else the largest of its inputs'.
    pub fn message_size(&self, node: NodeId) -> Option<f64> {
        match node {
            NodeId::Source(source) => self.sources[source].message_size,
            NodeId::Operator(operator) => self.message_sizes[operator],
            NodeId::Sink(_) => None,
        }
    }

    /// The cores that each byte a second of a node's output takes to send, by its `send_time` alone.
    #[doc(hidden)]
    pub fn send_work(&self, node: NodeId) -> f64 {
        self.message_size(node).map_or(0.0, |size| self.message_times(node)[0] / size)
    }

    /// The cores that each byte a second of a node's output takes to receive, by its `receive_time` alone.
    #[doc(hidden)]
    pub fn receive_work(&self, node: NodeId) -> f64 {
        self.message_size(node).map_or(0.0, |size| self.message_times(node)[1] / size)
    }

    /// A node's `send_time` and `receive_time`.
    fn message_times(&self, node: NodeId) -> [f64; 2] {
        match node {
            NodeId::Source(index) => [self.sources[index].send_time, self.sources[index].receive_time],
            NodeId::Operator(index) => [self.operators[index].send_time, self.operators[index].receive_time],
            NodeId::Sink(_) => [0.0; 2],
        }
    }

    fn check_message_times(&self) -> Result<(), Error> {
        for node in self.nodes() {
            for (key, time) in ["send_time", "receive_time"].into_iter().zip(self.message_times(node)) {
                self.owner(node).non_negative(key, time)?;
                if time > 0.0 && self.message_size(node).is_none() {
                    let cause = format!("it has no message_size, which a {key} needs");
                    return Err(self.owner(node).error("message_size", cause));
                }
            }
        }
        Ok(())
    }

    /// Whether some sink has a deadline.
    pub fn has_deadlines(&self) -> bool {
        self.deadlines().next().is_some()
    }

    /// The sinks that have a deadline, by index, each with its seconds.
    pub fn deadlines(&self) -> impl Iterator<Item = (usize, f64)> {
        self.sinks.iter().enumerate().filter_map(|(index, sink)| Some((index, sink.deadline?)))
    }

    /// What every site must run: the pinned operators, those that feed a local sink, and all upstream.
    pub fn smallest_cut(&self) -> &Cut {
        &self.smallest
    }

    /// All that a site may run: the replicable operators with only such operators upstream.
    pub fn largest_cut(&self) -> &Cut {
        &self.largest
    }

    /// Whether a node is at a site that runs `cut`.
    pub fn is_at_site(&self, node: NodeId, cut: &Cut) -> bool {
        match node {
            NodeId::Source(_) => true,
            NodeId::Operator(index) => cut.contains(index),
            NodeId::Sink(index) => self.sinks[index].local,
        }
    }

    /// The edges that leave a site that runs `cut`.
    pub fn leaving<'a>(&'a self, cut: &'a Cut) -> impl Iterator<Item = &'a Edge> {
        self.edges.iter().filter(|edge| self.is_at_site(edge.from, cut) && !self.is_at_site(edge.to, cut))
    }

    /// Every node: sources, then operators, then sinks.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        let sources = (0..self.sources.len()).map(NodeId::Source);
        let operators = (0..self.operators.len()).map(NodeId::Operator);
        sources.chain(operators).chain((0..self.sinks.len()).map(NodeId::Sink))
    }

    /// Each source's part of a stream that they share.
    pub(crate) fn source_shares(&self) -> Vec<f64> {
        (0..self.sources.len()).map(|source| self.source_share(source)).collect()
    }

    /// Where an operator's inputs are among the [`edges`](Self::edges).
    pub(crate) fn inputs_of(&self, operator: usize) -> Range<usize> {
        self.first_inputs[operator]..self.first_inputs[operator + 1]
    }

    /// Refuses flows that are too large or small to multiply safely.
    pub(crate) fn check_flows(&self, flows: &Flows) -> Result<(), Error> {
        for &operator in &self.order {
            let load = flows.load(operator);
            if load != 0.0 && !limits::FLOW.contains(&load) {
                let fault = if load > 1.0 { "overflow" } else { "underflow" };
                let cause = format!(
                    "the selectivities and shares upstream multiply to {load:e}, which would {fault} (the limits are {:e} to {:e})",
                    limits::FLOW.start(),
                    limits::FLOW.end()
                );
                return Err(self.owner(NodeId::Operator(operator)).error("inputs", cause));
            }
        }
        Ok(())
    }

    pub(crate) fn owner(&self, node: NodeId) -> Owner<'_> {
        let (subject, name) = match node {
            NodeId::Source(index) => (Subject::Source(index), &self.sources[index].name),
            NodeId::Operator(index) => (Subject::Operator(index), &self.operators[index].name),
            NodeId::Sink(index) => (Subject::Sink(index), &self.sinks[index].name),
        };
        Owner { subject, name }
    }

    fn readers(&self) -> impl Iterator<Item = (NodeId, &[Input])> {
        let operators = self.operators.iter().enumerate().map(|(i, o)| (NodeId::Operator(i), &o.inputs[..]));
        operators.chain(self.sinks.iter().enumerate().map(|(i, sink)| (NodeId::Sink(i), &sink.inputs[..])))
    }

    fn check_size(&self) -> Result<(), Error> {
        let nodes = self.nodes().count();
        let edges: usize = self.readers().map(|(_, inputs)| inputs.len()).sum();
        for (count, limit, what) in [
            (nodes, limits::NODES, "sources, operators and sinks"),
            (edges, limits::EDGES, "edges"),
            (self.deadlines().count(), limits::DEADLINES, "deadlines"),
        ] {
            if count > limit {
                return Err(Error::too_large(format!("{count} {what} are past the limit of {limit}")));
            }
        }
        Ok(())
    }

    fn index_names(&self) -> Result<HashMap<String, NodeId>, Error> {
        let mut by_name = HashMap::new();
        for node in self.nodes() {
            let owner = self.owner(node);
            owner.has_usable_name()?;
            if by_name.insert(owner.name.to_owned(), node).is_some() {
                return Err(owner.error("name", "another source, operator or sink has the same name"));
            }
        }
        Ok(by_name)
    }

    fn check_figures(&self) -> Result<(), Error> {
        let shared = self.sources.iter().any(|source| source.share.is_some());
        for (index, source) in self.sources.iter().enumerate() {
            let owner = self.owner(NodeId::Source(index));
            match source.share {
                Some(share) => owner.non_negative("share", share)?,
                None if shared => return Err(owner.error("share", "give every source a share, or none")),
                None => {}
            }
            owner.positive("message_size", source.message_size)?;
        }
        for (index, operator) in self.operators.iter().enumerate() {
            let owner = self.owner(NodeId::Operator(index));
            owner.non_negative("selectivity", operator.selectivity)?;
            owner.non_negative("window", operator.window)?;
            owner.non_negative("cost", operator.cost)?;
            owner.positive("speed", operator.speed)?;
            owner.non_negative("footprint", operator.footprint)?;
            owner.positive("message_size", operator.message_size)?;
            owner.has_usable_tags("needs", &operator.needs)?;
        }
        for (index, sink) in self.sinks.iter().enumerate() {
            self.owner(NodeId::Sink(index)).positive("deadline", sink.deadline)?;
        }
        Ok(())
    }

    fn resolve_inputs(&self) -> Result<Vec<Edge>, Error> {
        let mut edges = Vec::new();
        for (to, inputs) in self.readers() {
            let owner = self.owner(to);
            if inputs.is_empty() {
                return Err(owner.error("inputs", "it has no inputs"));
            }
            for (entry, Input { from: name, share, .. }) in inputs.iter().enumerate() {
                let fault = |cause: String| owner.error("inputs", cause).entry(entry);
                owner.non_negative("share", *share).map_err(|error| error.key("inputs").entry(entry))?;
                match self.find(name) {
                    Some(NodeId::Sink(_)) => {
                        return Err(fault(format!("input {name:?} is a sink, which emits nothing")));
                    }
                    Some(from) => edges.push(Edge { from, to, share: *share, flow: 0.0 }),
                    None => {
                        let emitters = self.nodes().filter(|&n| n != to && !matches!(n, NodeId::Sink(_)));
                        let hint = suggestion(name, emitters.map(|node| self.name(node)));
                        return Err(fault(format!("unknown input {name:?}{hint}")));
                    }
                }
            }
        }
        Ok(edges)
    }

    fn cycle_error(&self, cycle: &[usize]) -> Error {
        let round = cycle.iter().chain(&cycle[..1]);
        let names: Vec<_> =
            round.map(|&index| self.operators[index].name.escape_debug().to_string()).collect();
        let message = format!("the operators form a cycle: {}", names.join(" -> "));
        Error::about(Subject::Operator(cycle[0]), message).key("inputs")
    }

    /// In a DAG, an operator that reaches no sink leads to one that nothing reads.
    fn check_dead_ends(&self, dag: &Dag) -> Result<(), Error> {
        if self.sinks.is_empty() {
            return Err(Owner::WHOLE.error("sinks", "the application has no sinks"));
        }
        match (0..self.operators.len()).find(|&operator| dag.outgoing(operator).is_empty()) {
            Some(operator) => Err(self.owner(NodeId::Operator(operator)).error(
                "name",
                "its output reaches no sink, so it would look like a cut with no traffic; list it in a sink's inputs",
            )),
            None => Ok(()),
        }
    }

    fn find_first_inputs(&self) -> Vec<usize> {
        let mut starts = vec![0];
        for (index, operator) in self.operators.iter().enumerate() {
            starts.push(starts[index] + operator.inputs.len());
        }
        starts
    }

    fn propagate_flow(&mut self) -> Result<(), Error> {
        let flows = self.flows(&self.source_shares());
        self.check_flows(&flows)?;
        self.loads = (0..self.operators.len()).map(|operator| flows.load(operator)).collect();
        self.edges = self.edges.iter().map(|edge| Edge { flow: flows.carried(edge), ..*edge }).collect();
        Ok(())
    }

    fn propagate_message_sizes(&mut self) {
        self.message_sizes = vec![None; self.operators.len()];
        for &operator in &self.order {
            let inputs = self.edges[self.inputs_of(operator)].iter();
            let largest = inputs.filter_map(|edge| self.message_size(edge.from)).reduce(f64::max);
            self.message_sizes[operator] = self.operators[operator].message_size.or(largest);
        }
    }

    fn bound_cuts(&mut self, dag: &Dag) -> Result<(), Error> {
        let mut pinned_by: Vec<Option<NodeId>> = vec![None; self.operators.len()];
        for &operator in self.order.iter().rev() {
            let own = self.operators[operator].pinned.then_some(NodeId::Operator(operator));
            let inherited = dag.outgoing(operator).iter().find_map(|edge| match edge.to {
                NodeId::Operator(next) => pinned_by[next],
                NodeId::Sink(sink) if self.sinks[sink].local => Some(edge.to),
                NodeId::Source(_) | NodeId::Sink(_) => None,
            });
            pinned_by[operator] = own.or(inherited);
            if let Some(cause) = pinned_by[operator].filter(|_| !self.operators[operator].replicable) {
                let key = if cause.operator().is_some() { "pinned" } else { "local" };
                let name = &self.operators[operator].name;
                let text = format!("it is {key}, so every site must run {name:?}, which is not replicable");
                return Err(self.owner(cause).error(key, text));
            }
        }
        self.smallest = (0..pinned_by.len()).filter(|&operator| pinned_by[operator].is_some()).collect();
        for &operator in &self.order {
            if self.operators[operator].replicable && dag.upstream(operator).all(|u| self.largest.contains(u))
            {
                self.largest.insert(operator);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Application, Operator, Plan, Problem, Sink, Site, Sites, Source, check};

    #[test]
    fn the_checker_does_not_rest_on_what_is_derived_here() {
        let operators = [
            Operator::new("second", [("first", 0.5)]).selectivity(0.25).cost(4.0),
            Operator::new("first", ["readings"]).selectivity(0.5).cost(2.0),
        ];
        let sink = Sink::new("out", ["second", "first"]);
        let mut application = Application::new([Source::new("readings")], operators, [sink]).unwrap();
        application.edges.clear();
        application.order.clear();
        application.loads.fill(f64::NAN);
        let sites = Sites::from_list([Site::new("only", 16.0).capacity(96.0)]).unwrap();
        let problem = Problem::builder(application, sites).bandwidth(100.0).build().unwrap();

        let both = Plan::new(vec![[0, 1].into_iter().collect()], [0]).unwrap();
        let figures = check(&problem, &both).unwrap().figures;
        assert_eq!(figures.traffic, 8.0 + 1.0);
        assert_eq!(figures.cru, (32.0 + 16.0) / 96.0);
        let second_alone = Plan::new(vec![[0].into_iter().collect()], [0]).unwrap();
        assert_eq!(check(&problem, &second_alone).unwrap().violations.len(), 1);
    }
}
