//! What the replicas of a node have in common, worked out once for all of them.
//!
//! Nodes on the same machines form a *crew*, and feed one another replica to replica. Each replica of a node then
//! reads the same mix of *channels*: its own replica of a source, or an even part of an edge from another crew. So a
//! load is kept once for each node, as a mix, and is spelled out only for each machine.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::Deployment;
use super::filling::{Flows, Load, add_to, tidy};
use crate::{Edge, NodeId};

/// `Σ factor × channel`, at any one replica.
pub(super) type Mix = Load;

enum Channel {
    /// A flow for each replica, and their total.
    Source { replicas: Vec<Load>, total: Load },
    /// A flow that every replica gets in full.
    Shared(Load),
}

/// The nodes that are on one list of machines. Each mix is for one replica.
#[derive(Default)]
pub(super) struct Crew<'a> {
    pub machines: &'a [usize],
    /// Its operators.
    pub operators: Vec<usize>,
    /// The cores that they need together, on a machine of the measured speed.
    pub cores: Mix,
    /// What its sinks get.
    pub delivered: Mix,
    /// What it sends to each other crew.
    pub sent: BTreeMap<usize, Hop>,
}

/// All that one crew sends to another.
#[derive(Default)]
pub(super) struct Hop {
    /// The bytes from each sender.
    pub bytes: Mix,
    /// The cores that each sender would need if all of that left its machine.
    pub sending: Mix,
    /// The cores that each reader would need if all of its part came from other machines.
    pub receiving: Mix,
}

pub(super) struct Crews<'a> {
    deployment: &'a Deployment,
    pub list: Vec<Crew<'a>>,
    /// For each operator, what one replica reads.
    pub reads: Vec<Mix>,
    channels: Vec<Channel>,
    /// For each node, its crew and what one replica emits.
    crew_of: Vec<usize>,
    emits: Vec<Mix>,
    /// Under `send_once`, the part of a node's output that has yet to go to a crew.
    unsent: HashMap<(NodeId, usize), f64>,
}

impl<'a> Crews<'a> {
    /// Follows the streams from the sources to the sinks, and adds a flow for each channel.
    pub fn new(deployment: &'a Deployment, flows: &mut Flows) -> Self {
        let mut list = Vec::new();
        let mut index_of = HashMap::new();
        let mut crew_on = |machines: &'a [usize]| {
            *index_of.entry(machines).or_insert_with(|| {
                list.push(Crew { machines, ..Crew::default() });
                list.len() - 1
            })
        };
        let crew_of = deployment.on.iter().map(|machines| crew_on(machines)).collect();
        let reads = vec![Mix::new(); deployment.application.operators().len()];
        let emits = vec![Mix::new(); deployment.on.len()];
        let mut crews =
            Self { deployment, list, reads, channels: Vec::new(), crew_of, emits, unsent: HashMap::new() };

        for (source, rates) in deployment.rates.iter().enumerate() {
            let replicas: Vec<Load> = rates.iter().map(|&rate| flows.source(rate)).collect();
            let total = flows.pool(replicas.iter().flatten().copied().collect());
            crews.emits[source] = crews.open(Channel::Source { replicas, total });
        }
        for (node, edges) in deployment.readers() {
            let mut read = Mix::new();
            for edge in edges {
                crews.carry(edge, flows, &mut read);
            }
            tidy(&mut read);
            crews.receive(node, read);
        }
        for crew in &mut crews.list {
            let hops =
                crew.sent.values_mut().flat_map(|hop| [&mut hop.bytes, &mut hop.sending, &mut hop.receiving]);
            hops.chain([&mut crew.cores, &mut crew.delivered]).for_each(tidy);
        }
        crews
    }

    /// Adds a channel, and gives the mix that is all of it.
    fn open(&mut self, channel: Channel) -> Mix {
        self.channels.push(channel);
        Mix::from_slice(&[(self.channels.len() - 1, 1.0)])
    }

    /// Adds what an edge brings to one replica at its end.
    fn carry(&mut self, edge: &Edge, flows: &mut Flows, read: &mut Mix) {
        let [from, to] = [edge.from, edge.to].map(|node| self.deployment.slot(node));
        let [senders, readers] = [from, to].map(|slot| self.crew_of[slot]);
        if senders == readers {
            return add_to(read, &self.emits[from], edge.share);
        }
        let replicas = self.list[senders].machines.len() as f64;
        let mut all = Load::new();
        for &(channel, factor) in &self.emits[from] {
            match &self.channels[channel] {
                Channel::Source { total, .. } => add_to(&mut all, total, factor * edge.share),
                Channel::Shared(each) => add_to(&mut all, each, factor * edge.share * replicas),
            }
        }
        let pool = self.open(Channel::Shared(flows.pool(all)));
        let part = (self.list[readers].machines.len() as f64).recip();
        add_to(read, &pool, part);

        let share = self.share_sent(edge, readers);
        if share > 0.0 {
            let hop = self.list[senders].sent.entry(readers).or_default();
            add_to(&mut hop.bytes, &self.emits[from], share);
            add_to(&mut hop.sending, &self.emits[from], share * self.deployment.sending(edge.from));
            add_to(
                &mut hop.receiving,
                &pool,
                part * share / edge.share * self.deployment.receiving(edge.from),
            );
        }
    }

    /// The part of its sender's output that an edge adds to what goes to a crew.
    fn share_sent(&mut self, edge: &Edge, readers: usize) -> f64 {
        if !self.deployment.send_once {
            return edge.share;
        }
        let unsent = self.unsent.entry((edge.from, readers)).or_insert(1.0);
        let share = edge.share.min(*unsent);
        *unsent -= share;
        share
    }

    fn receive(&mut self, node: NodeId, read: Mix) {
        let slot = self.deployment.slot(node);
        let crew = &mut self.list[self.crew_of[slot]];
        let Some(index) = node.operator() else { return add_to(&mut crew.delivered, &read, 1.0) };
        let operator = &self.deployment.application.operators()[index];
        add_to(&mut self.emits[slot], &read, operator.selectivity);
        add_to(&mut crew.cores, &read, operator.speed.map_or(0.0, f64::recip));
        crew.operators.push(index);
        self.reads[index] = read;
    }

    /// A mix at one replica, times a factor, as flows.
    pub fn load(&self, mix: &Mix, replica: usize, factor: f64) -> Load {
        let mut load = Load::new();
        for &(channel, part) in mix {
            let flow = match &self.channels[channel] {
                Channel::Source { replicas, .. } => &replicas[replica],
                Channel::Shared(each) => each,
            };
            add_to(&mut load, flow, part * factor);
        }
        load
    }

    /// What all sources give.
    pub fn fed(&self) -> impl Iterator<Item = &Load> {
        self.channels.iter().flat_map(|channel| match channel {
            Channel::Source { replicas, .. } => replicas.as_slice(),
            Channel::Shared(_) => &[],
        })
    }
}
