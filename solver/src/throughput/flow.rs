//! The flow model: turns a deployment into loads on resources, and reads the prediction off once they are filled.

use super::crews::{Crew, Crews, Hop};
use super::filling::{Flows, Load, add_to};
use super::{Bottleneck, Deployment, Layer, Prediction};
use crate::NodeId;

/// A resource that is used to this part of its capacity is a bottleneck.
const FULL: f64 = 1.0 - 1e-9;
/// A replica can use no more than one core.
const REPLICA_CORES: f64 = 1.0;

pub(super) fn predict(deployment: &Deployment) -> Prediction {
    let mut flows = Flows::default();
    let crews = Crews::new(deployment, &mut flows);
    let loads = Loads::new(deployment, &crews);
    let limits = loads.limits();
    flows.fill(limits.len(), |limit, each| loads.parts(limits[limit], each));

    let busy = loads.machines.iter().zip(&deployment.machines);
    let mut prediction = Prediction {
        throughput: flows.value(&loads.delivered),
        machines: busy.map(|(load, machine)| flows.value(load) / machine.cores).collect(),
        links: loads.links.iter().map(|ways| ways.each_ref().map(|load| flows.value(load))).collect(),
        layers: loads.layers.each_ref().map(|load| flows.value(load)),
        bottlenecks: loads.bottlenecks(&flows),
        ..Prediction::empty(deployment)
    };
    // A plan's sources are at the sites, and their devices are the layer below.
    if deployment.is_from_plan() {
        prediction.layers[Layer::Iot as usize] = crews.fed().map(|load| flows.value(load)).sum();
    }
    prediction
}

/// Something that can hold the sources back.
#[derive(Clone, Copy)]
enum Limit {
    /// The one core that each of a crew's operators has at one replica.
    Replicas {
        crew: usize,
        replica: usize,
    },
    Machine(usize),
    Link {
        link: usize,
        way: usize,
    },
    Budget(f64),
}

struct Loads<'a> {
    deployment: &'a Deployment,
    crews: &'a Crews<'a>,
    machines: Vec<Load>,
    links: Vec<[Load; 2]>,
    /// What leaves each layer.
    layers: [Load; 3],
    into_cloud: Load,
    delivered: Load,
}

impl<'a> Loads<'a> {
    fn new(deployment: &'a Deployment, crews: &'a Crews) -> Self {
        let mut loads = Self {
            deployment,
            crews,
            machines: vec![Load::new(); deployment.machines.len()],
            links: vec![Default::default(); deployment.links.len()],
            layers: Default::default(),
            into_cloud: Load::new(),
            delivered: Load::new(),
        };
        let mut parts = vec![0.0; deployment.machines.len()];
        for crew in &crews.list {
            loads.charge_work(crew);
            for (&readers, hop) in &crew.sent {
                let readers = crews.list[readers].machines;
                let layers = deployment.spread(readers, &mut parts);
                loads.charge_sending(crew, hop, &parts, layers);
                readers.iter().for_each(|&machine| parts[machine] = 0.0);
                if !hop.receiving.is_empty() {
                    deployment.spread(crew.machines, &mut parts);
                    loads.charge_receiving(readers, hop, &parts);
                    crew.machines.iter().for_each(|&machine| parts[machine] = 0.0);
                }
            }
        }
        loads
    }

    fn charge_work(&mut self, crew: &Crew) {
        for (replica, &index) in crew.machines.iter().enumerate() {
            let machine = &self.deployment.machines[index];
            if self.deployment.boundless != Some(index) {
                self.machines[index].extend(self.crews.load(
                    &crew.cores,
                    replica,
                    machine.relative_speed.recip(),
                ));
            }
            let delivered = self.crews.load(&crew.delivered, replica, 1.0);
            add_to(&mut self.delivered, &delivered, 1.0);
            add_to(&mut self.layers[machine.layer as usize], &delivered, 1.0);
        }
    }

    /// Charges what a crew sends to another, which has these `parts` on each machine and in each of the `layers`.
    fn charge_sending(&mut self, crew: &Crew, hop: &Hop, parts: &[f64], layers: [f64; 3]) {
        let deployment = self.deployment;
        for (replica, &from) in crew.machines.iter().enumerate() {
            let machine = &deployment.machines[from];
            let sent = self.crews.load(&hop.bytes, replica, 1.0);
            let layer = machine.layer as usize;
            add_to(&mut self.layers[layer], &sent, layers[layer + 1..].iter().sum());
            if deployment.budget.is_some() && machine.layer != Layer::Cloud {
                add_to(&mut self.into_cloud, &sent, layers[Layer::Cloud as usize]);
            }
            let off_the_machine = 1.0 - parts[from];
            self.machines[from].extend(self.crews.load(
                &hop.sending,
                replica,
                off_the_machine / machine.relative_speed,
            ));
            for &(link, way, to) in &deployment.neighbours[from] {
                add_to(&mut self.links[link][way], &sent, parts[to]);
            }
        }
    }

    /// Charges the `readers` for what comes from senders that have these `parts` on each machine. What a reader's own machine
    /// spares it goes by that machine's part of the senders, so that the sum need not be spelled out for each pair.
    fn charge_receiving(&mut self, readers: &[usize], hop: &Hop, parts: &[f64]) {
        let deployment = self.deployment;
        for (replica, &to) in readers.iter().enumerate().filter(|&(_, &to)| deployment.boundless != Some(to))
        {
            let from_elsewhere = 1.0 - parts[to];
            let factor = from_elsewhere / deployment.machines[to].relative_speed;
            self.machines[to].extend(self.crews.load(&hop.receiving, replica, factor));
        }
    }

    fn limits(&self) -> Vec<Limit> {
        let mut limits = Vec::new();
        for (index, crew) in self.crews.list.iter().enumerate().filter(|(_, crew)| !crew.operators.is_empty())
        {
            limits.extend((0..crew.machines.len()).map(|replica| Limit::Replicas { crew: index, replica }));
        }
        limits.extend((0..self.machines.len()).map(Limit::Machine));
        limits.extend((0..self.links.len()).flat_map(|link| [0, 1].map(|way| Limit::Link { link, way })));
        limits.extend(self.deployment.budget.map(Limit::Budget));
        limits
    }

    /// Gives each load under a limit, with its capacity.
    fn parts(&self, limit: Limit, each: &mut dyn FnMut(&Load, f64)) {
        match limit {
            Limit::Replicas { crew, replica } => {
                let crew = &self.crews.list[crew];
                for &operator in &crew.operators {
                    each(&self.replica_cores(operator, replica, crew.machines[replica]), REPLICA_CORES);
                }
            }
            Limit::Machine(machine) => each(&self.machines[machine], self.deployment.machines[machine].cores),
            Limit::Link { link, way } => each(&self.links[link][way], self.deployment.links[link].bandwidth),
            Limit::Budget(budget) => each(&self.into_cloud, budget),
        }
    }

    fn replica_cores(&self, operator: usize, replica: usize, machine: usize) -> Load {
        self.crews.load(&self.crews.reads[operator], replica, self.deployment.work(operator, machine))
    }

    /// Replicas from upstream down, and then machines, links and the budget.
    fn bottlenecks(&self, flows: &Flows) -> Vec<Bottleneck> {
        let deployment = self.deployment;
        let is_full = |load: &Load, capacity: f64| flows.value(load) >= FULL * capacity;
        let mut full = Vec::new();
        for &operator in deployment.application.order() {
            for (replica, &machine) in deployment.machines_of(NodeId::Operator(operator)).iter().enumerate() {
                if is_full(&self.replica_cores(operator, replica, machine), REPLICA_CORES) {
                    full.push(Bottleneck::Replica { operator, machine });
                }
            }
        }
        // Several replicas of an operator may be on one machine.
        full.dedup();
        for (machine, load) in self.machines.iter().enumerate() {
            if is_full(load, deployment.machines[machine].cores) {
                full.push(Bottleneck::Machine { machine });
            }
        }
        for (index, (link, loads)) in deployment.links.iter().zip(&self.links).enumerate() {
            for way in [0, 1].into_iter().filter(|&way| is_full(&loads[way], link.bandwidth)) {
                full.push(Bottleneck::Link {
                    link: index,
                    from: link.between[way],
                    to: link.between[1 - way],
                });
            }
        }
        if deployment.budget.is_some_and(|budget| is_full(&self.into_cloud, budget)) {
            full.push(Bottleneck::Budget);
        }
        full
    }
}
