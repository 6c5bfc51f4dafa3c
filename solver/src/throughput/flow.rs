//! The flow model: turns a deployment into loads on resources, and reads the prediction off once they are filled.

use super::filling::{Flows, Load, add_to, tidy};
use super::{Bottleneck, Deployment, Layer, Prediction};
use crate::{Edge, NodeId};

const FULL: f64 = 1.0 - 1e-9;

struct Loads<'a> {
    deployment: &'a Deployment,
    flows: Flows,
    /// For each node, what each replica emits.
    emitted: Vec<Vec<Load>>,
    replicas: Vec<(Bottleneck, Load)>,
    machines: Vec<Load>,
    links: Vec<[Load; 2]>,
    layers: [Load; 3],
    into_cloud: Load,
    delivered: Load,
}

impl Loads<'_> {
    /// Charges an edge's hops, and adds what it brings to each replica at its end.
    fn carry(&mut self, edge: &Edge, parts: &[f64], layers: [f64; 3], arriving: &mut [Load]) {
        let (deployment, senders) = (self.deployment, &self.emitted[self.deployment.slot(edge.from)]);
        if deployment.is_paired(edge) {
            return arriving.iter_mut().zip(senders).for_each(|(load, sent)| add_to(load, sent, edge.share));
        }
        let mut all = Load::new();
        for (&from, sent) in deployment.machines_of(edge.from).iter().zip(senders) {
            let machine = &deployment.machines[from];
            add_to(&mut all, sent, edge.share);
            add_to(
                &mut self.layers[machine.layer as usize],
                sent,
                edge.share * layers[machine.layer as usize + 1..].iter().sum::<f64>(),
            );
            if deployment.budget.is_some() && machine.layer != Layer::Cloud {
                add_to(&mut self.into_cloud, sent, edge.share * layers[Layer::Cloud as usize]);
            }
            if let Some(speed) = deployment.send_speed {
                add_to(
                    &mut self.machines[from],
                    sent,
                    edge.share * (1.0 - parts[from]) / (speed * machine.relative_speed),
                );
            }
            for &(link, direction, to) in &deployment.neighbours[from] {
                add_to(&mut self.links[link][direction], sent, edge.share * parts[to]);
            }
        }
        let (pool, each) = (self.flows.pool(all), (arriving.len() as f64).recip());
        arriving.iter_mut().for_each(|load| add_to(load, &pool, each));
    }

    fn receive(&mut self, node: NodeId, arriving: Vec<Load>) {
        let deployment = self.deployment;
        for (&machine, mut load) in deployment.machines_of(node).iter().zip(arriving) {
            tidy(&mut load);
            let Some(operator) = node.operator() else {
                add_to(&mut self.delivered, &load, 1.0);
                add_to(&mut self.layers[deployment.machines[machine].layer as usize], &load, 1.0);
                continue;
            };
            let (mut cores, mut emitted) = (Load::new(), Load::new());
            add_to(&mut cores, &load, deployment.work(operator, machine));
            add_to(&mut emitted, &load, deployment.application.operators()[operator].selectivity);
            add_to(&mut self.machines[machine], &cores, 1.0);
            self.replicas.push((Bottleneck::Replica { operator, machine }, cores));
            self.emitted[deployment.slot(node)].push(emitted);
        }
    }
}

pub(super) fn predict(deployment: &Deployment) -> Prediction {
    let mut flows = Flows::default();
    let mut emitted: Vec<Vec<Load>> =
        deployment.rates.iter().map(|rates| rates.iter().map(|&rate| flows.source(rate)).collect()).collect();
    emitted.resize(deployment.application.nodes().count(), Vec::new());
    let mut loads = Loads {
        deployment,
        flows,
        emitted,
        replicas: Vec::new(),
        machines: vec![Load::new(); deployment.machines.len()],
        links: vec![Default::default(); deployment.links.len()],
        layers: Default::default(),
        into_cloud: Load::new(),
        delivered: Load::new(),
    };
    let mut parts = vec![0.0; deployment.machines.len()];
    for (node, edges) in deployment.readers() {
        let (layers, mut arriving) =
            (deployment.spread(node, &mut parts), vec![Load::new(); deployment.machines_of(node).len()]);
        edges.iter().for_each(|edge| loads.carry(edge, &parts, layers, &mut arriving));
        loads.receive(node, arriving);
        deployment.machines_of(node).iter().for_each(|&machine| parts[machine] = 0.0);
    }

    let Loads { mut flows, replicas, machines, links, layers, into_cloud, delivered, emitted, .. } = loads;
    let mut resources: Vec<(Bottleneck, (&Load, f64))> =
        replicas.iter().map(|(replica, load)| (*replica, (load, 1.0))).collect();
    resources.extend(machines.iter().enumerate().map(|(machine, load)| {
        (Bottleneck::Machine { machine }, (load, deployment.machines[machine].cores))
    }));
    for (index, (link, loads)) in deployment.links.iter().zip(&links).enumerate() {
        let direction = |way: usize| {
            (
                Bottleneck::Link { link: index, from: link.between[way], to: link.between[1 - way] },
                (&loads[way], link.bandwidth),
            )
        };
        resources.extend([0, 1].map(direction));
    }
    resources.extend(deployment.budget.map(|budget| (Bottleneck::Budget, (&into_cloud, budget))));
    flows.fill(&resources.iter().map(|resource| resource.1).collect::<Vec<_>>());

    let mut prediction = Prediction {
        throughput: flows.value(&delivered),
        machines: machines
            .iter()
            .zip(&deployment.machines)
            .map(|(load, machine)| flows.value(load) / machine.cores)
            .collect(),
        links: links.iter().map(|loads| [0, 1].map(|way| flows.value(&loads[way]))).collect(),
        layers: layers.map(|load| flows.value(&load)),
        bottlenecks: resources
            .iter()
            .filter(|(_, (load, capacity))| flows.value(load) >= FULL * capacity)
            .map(|resource| resource.0)
            .collect(),
        ..Prediction::empty(deployment)
    };
    prediction.bottlenecks.dedup();
    // A plan's sources are at the sites, and their devices are the layer below.
    if deployment.is_from_plan() {
        prediction.layers[0] =
            emitted[..deployment.rates.len()].iter().flatten().map(|load| flows.value(load)).sum();
    }
    prediction
}
