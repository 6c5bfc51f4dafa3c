//! Machines, links, and where each node's replicas run.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{Model, Prediction, flow, paper};
use crate::limits::Owner;
use crate::{Application, Edge, Error, NodeId, Subject};

/// Data flows from one layer to the same or a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Layer {
    /// The devices.
    Iot,
    /// Gateways and servers near them.
    Edge,
    /// The data centre.
    Cloud,
}

impl Layer {
    /// The layers in the direction of flow.
    pub const ALL: &[Self] = &Self::EACH;

    pub(super) const EACH: [Self; 3] = [Self::Iot, Self::Edge, Self::Cloud];

    /// Its spelling in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Iot => "iot",
            Self::Edge => "edge",
            Self::Cloud => "cloud",
        }
    }
}

/// A computer that runs replicas.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Machine {
    /// A name that no other machine has.
    pub name: String,
    /// Its layer.
    pub layer: Layer,
    /// Its cores.
    pub cores: f64,
    /// A core's speed against the one that the operators were measured on.
    pub relative_speed: f64,
}

impl Machine {
    /// A machine with one core of the measured speed.
    pub fn new(name: impl Into<String>, layer: Layer) -> Self {
        Self { name: name.into(), layer, cores: 1.0, relative_speed: 1.0 }
    }

    /// Sets its cores.
    #[must_use]
    pub fn cores(self, cores: f64) -> Self {
        Self { cores, ..self }
    }

    /// Sets the speed of its cores.
    #[must_use]
    pub fn relative_speed(self, relative_speed: f64) -> Self {
        Self { relative_speed, ..self }
    }
}

/// A limit on the traffic between two machines. Machines with no link are not limited by the network.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The machines' indices.
    pub between: [usize; 2],
    /// Bytes a second, each way.
    pub bandwidth: f64,
    /// Seconds, each way. It does not change a steady state's throughput.
    pub delay: f64,
}

impl Link {
    /// A link with no delay.
    pub fn new(between: [usize; 2], bandwidth: f64) -> Self {
        Self { between, bandwidth, delay: 0.0 }
    }

    /// Sets its delay.
    #[must_use]
    pub fn delay(self, delay: f64) -> Self {
        Self { delay, ..self }
    }
}

/// An application on some machines.
///
/// Two neighbours with the same machines feed replica to replica. Otherwise each replica spreads its output
/// evenly over the next node's replicas.
#[derive(Clone, Debug)]
pub struct Deployment {
    pub(super) application: Application,
    pub(super) machines: Vec<Machine>,
    pub(super) links: Vec<Link>,
    /// For each machine, its `(link, direction, other machine)`.
    pub(super) neighbours: Vec<Vec<(usize, usize, usize)>>,
    /// For each node, its replicas' machines in ascending order. The nodes of a plan's cut share one list.
    pub(super) on: Vec<Arc<[usize]>>,
    pub(super) rates: Vec<Vec<f64>>,
    pub(super) send_speed: Option<f64>,
    pub(super) receive_speed: Option<f64>,
    pub(super) send_once: bool,
    /// Only for a plan: a limit on all that enters the cloud, and the cloud, which has no limit of its own.
    pub(super) budget: Option<f64>,
    pub(super) boundless: Option<usize>,
}

impl Deployment {
    /// A deployment with nothing placed yet.
    ///
    /// # Errors
    /// A name or link is repeated, a link's machine does not exist, or a figure is out of range.
    pub fn new(
        application: Application,
        machines: impl IntoIterator<Item = Machine>,
        links: impl IntoIterator<Item = Link>,
    ) -> Result<Self, Error> {
        let (machines, links): (Vec<_>, Vec<_>) =
            (machines.into_iter().collect(), links.into_iter().collect());
        let mut names = HashSet::new();
        for (index, machine) in machines.iter().enumerate() {
            let owner = Owner { subject: Subject::Machine(index), name: &machine.name };
            owner.has_usable_name()?;
            owner.positive("cores", machine.cores)?;
            owner.positive("relative_speed", machine.relative_speed)?;
            if !names.insert(&machine.name) {
                return Err(owner.error("name", "another machine has the same name"));
            }
        }
        drop(names);
        let (mut neighbours, mut pairs) = (vec![Vec::new(); machines.len()], HashSet::new());
        for (index, &Link { between: [a, b], bandwidth, delay }) in links.iter().enumerate() {
            let name = [a, b].map(|end| machines.get(end).map_or("?", |machine| &machine.name)).join(" to ");
            let owner = Owner { subject: Subject::Link(index), name: &name };
            owner.positive("bandwidth", bandwidth)?;
            owner.non_negative("delay", delay)?;
            if a == b || a.max(b) >= machines.len() || !pairs.insert((a.min(b), a.max(b))) {
                return Err(owner.error("between", "a link must join two machines that no other link joins"));
            }
            neighbours[a].push((index, 0, b));
            neighbours[b].push((index, 1, a));
        }
        let on = vec![Arc::default(); application.nodes().count()];
        let rates = vec![Vec::new(); application.sources().len()];
        Ok(Self {
            application,
            machines,
            links,
            neighbours,
            on,
            rates,
            send_speed: None,
            receive_speed: None,
            send_once: false,
            budget: None,
            boundless: None,
        })
    }

    /// Gives an operator or a sink one replica on each of these machines, in place of any that it had.
    /// A machine may be repeated. For a source, use [`feed`](Self::feed).
    ///
    /// # Panics
    /// The application has no such node. An unknown machine is an error of [`predict`](Self::predict).
    pub fn place(&mut self, node: NodeId, machines: impl IntoIterator<Item = usize>) {
        let slot = self.slot(node);
        let mut machines = Vec::from_iter(machines);
        machines.sort_unstable();
        self.on[slot] = machines.into();
    }

    /// Gives a source one replica for each `(machine, bytes a second)`.
    ///
    /// # Panics
    /// The application has no such source.
    pub fn feed(&mut self, source: usize, replicas: impl IntoIterator<Item = (usize, f64)>) {
        let mut replicas: Vec<_> = replicas.into_iter().collect();
        replicas.sort_by_key(|replica| replica.0);
        self.on[source] = replicas.iter().map(|&(machine, _)| machine).collect();
        self.rates[source] = replicas.iter().map(|&(_, rate)| rate).collect();
    }

    /// Sets the bytes a second that one core can send off its machine, which the flow model then charges.
    pub fn set_send_speed(&mut self, rate: impl Into<Option<f64>>) {
        self.send_speed = rate.into();
    }

    /// Sets the bytes a second that one core can receive from other machines, which the flow model then charges.
    pub fn set_receive_speed(&mut self, rate: impl Into<Option<f64>>) {
        self.receive_speed = rate.into();
    }

    /// Sets whether a stream that several nodes on the same machines read goes to them only once, in the flow model.
    pub fn set_send_once(&mut self, send_once: bool) {
        self.send_once = send_once;
    }

    /// What the deployment delivers.
    ///
    /// # Errors
    /// A node is placed nowhere or on an unknown machine, an operator has no speed, or data flows down a layer.
    pub fn predict(&self, model: Model) -> Result<Prediction, Error> {
        self.validate(true)?;
        Ok(match model {
            Model::Flow => flow::predict(self),
            Model::Paper => paper::predict(self),
        })
    }

    /// The graph.
    pub fn application(&self) -> &Application {
        &self.application
    }

    /// The machines.
    pub fn machines(&self) -> &[Machine] {
        &self.machines
    }

    /// The links.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The machine of each of a node's replicas, in ascending order.
    pub fn machines_of(&self, node: NodeId) -> &[usize] {
        &self.on[self.slot(node)]
    }

    /// The bytes a second of each of a source's replicas, in the order of [`machines_of`](Self::machines_of).
    pub fn rates(&self, source: usize) -> &[f64] {
        &self.rates[source]
    }

    /// The bytes a second that one core can send.
    pub fn send_speed(&self) -> Option<f64> {
        self.send_speed
    }

    /// The bytes a second that one core can receive.
    pub fn receive_speed(&self) -> Option<f64> {
        self.receive_speed
    }

    /// Whether a stream that several nodes on the same machines read goes to them only once.
    pub fn send_once(&self) -> bool {
        self.send_once
    }

    /// The cores of the measured speed that each byte a second of a node's output takes to leave its machine.
    pub(super) fn sending(&self, node: NodeId) -> f64 {
        self.send_speed.map_or(0.0, f64::recip) + self.application.send_work(node)
    }

    /// Those that it takes to enter another.
    pub(super) fn receiving(&self, node: NodeId) -> f64 {
        self.receive_speed.map_or(0.0, f64::recip) + self.application.receive_work(node)
    }

    /// Whether it came from [`from_plan`](Self::from_plan), and so has a budget and a cloud with no limit.
    pub fn is_from_plan(&self) -> bool {
        self.boundless.is_some()
    }

    /// Whether an edge feeds replica to replica.
    pub fn is_paired(&self, edge: &Edge) -> bool {
        let [from, to] = [edge.from, edge.to].map(|node| self.machines_of(node));
        std::ptr::eq(from, to) || from == to
    }

    /// Up to `most` pairs of machines that data flows between with no link, and so with no limit.
    pub fn unlinked_hops(&self, most: usize) -> Vec<[usize; 2]> {
        let mut seen: HashSet<[usize; 2]> =
            self.links.iter().flat_map(|link| [link.between, [link.between[1], link.between[0]]]).collect();
        let machines = |node| self.machines_of(node).chunk_by(|a, b| a == b).map(|same| same[0]);
        let spread = self.application.edges().iter().filter(|edge| !self.is_paired(edge));
        let hops = spread.flat_map(|edge| {
            machines(edge.from).flat_map(move |from| machines(edge.to).map(move |to| [from, to]))
        });
        hops.filter(|&hop| hop[0] != hop[1] && seen.insert(hop)).take(most).collect()
    }

    pub(super) fn slot(&self, node: NodeId) -> usize {
        let (sources, operators) = (self.rates.len(), self.application.operators().len());
        let (slots, index) = match node {
            NodeId::Source(index) => (0..sources, index),
            NodeId::Operator(index) => (sources..sources + operators, index),
            NodeId::Sink(index) => (sources + operators..self.on.len(), index),
        };
        assert!(index < slots.len(), "the application has no {node:?}");
        slots.start + index
    }

    /// The operators, upstream first, and then the sinks, each with its incoming edges.
    pub(super) fn readers(&self) -> impl Iterator<Item = (NodeId, &[Edge])> {
        let mut incoming = vec![&[][..]; self.on.len()];
        for edges in self.application.edges().chunk_by(|a, b| a.to == b.to) {
            incoming[self.slot(edges[0].to)] = edges;
        }
        let operators = self.application.order().iter().copied().map(NodeId::Operator);
        operators
            .chain((0..self.application.sinks().len()).map(NodeId::Sink))
            .map(move |node| (node, incoming[self.slot(node)]))
    }

    /// The cores that a replica on that machine needs for each byte a second of input.
    pub(super) fn work(&self, operator: usize, machine: usize) -> f64 {
        let speed = self.application.operators()[operator].speed.filter(|_| self.boundless != Some(machine));
        speed.map_or(0.0, |speed| (speed * self.machines[machine].relative_speed).recip())
    }

    /// The part of some replicas that is on each machine and in each layer. The first goes into `parts`.
    pub(super) fn spread(&self, on: &[usize], parts: &mut [f64]) -> [f64; 3] {
        let mut layers = [0.0; 3];
        for same in on.chunk_by(|a, b| a == b) {
            let machine = same[0];
            parts[machine] = same.len() as f64 / on.len() as f64;
            layers[self.machines[machine].layer as usize] += parts[machine];
        }
        layers
    }

    pub(super) fn layers(&self, node: NodeId) -> impl Iterator<Item = Layer> {
        self.machines_of(node).iter().map(|&machine| self.machines[machine].layer)
    }

    pub(super) fn validate(&self, operators_too: bool) -> Result<(), Error> {
        Owner::WHOLE.positive("send_speed", self.send_speed)?;
        Owner::WHOLE.positive("receive_speed", self.receive_speed)?;
        for node in self.application.nodes() {
            let (owner, on) = (self.application.owner(node), self.machines_of(node));
            if on.is_empty() && (operators_too || node.operator().is_none()) {
                return Err(owner.error("on", "it is placed nowhere; list its machines in `on`"));
            }
            if let Some(unknown) = on.last().filter(|&&machine| machine >= self.machines.len()) {
                return Err(owner.error("on", format!("there is no machine {unknown}")));
            }
            match node {
                NodeId::Source(source) if self.rates[source].len() != on.len() => {
                    return Err(owner.error("rate", "it has no rate"));
                }
                NodeId::Source(source) => {
                    self.rates[source].iter().try_for_each(|&rate| owner.non_negative("rate", rate))?
                }
                NodeId::Operator(index)
                    if self.application.operators()[index].speed.is_none()
                        && on.first().copied().is_none_or(|m| Some(m) != self.boundless) =>
                {
                    return Err(owner.error("speed", "it has no speed"));
                }
                NodeId::Operator(_) | NodeId::Sink(_) => {}
            }
        }
        for edge in self.application.edges().iter().filter(|edge| operators_too && !self.is_paired(edge)) {
            if let Some((from, to)) =
                self.layers(edge.from).max().zip(self.layers(edge.to).min()).filter(|(from, to)| from > to)
            {
                let cause = format!(
                    "data would flow down from {:?} in the {} layer to the {} layer",
                    self.application.name(edge.from),
                    from.name(),
                    to.name()
                );
                return Err(self.application.owner(edge.to).error("on", cause));
            }
        }
        Ok(())
    }
}
