//! Equations 1 to 7 of de Souza, de Assunção and Caron, HPCS 2019.

use super::{Bottleneck, Deployment, Layer, Prediction};
use crate::{Edge, NodeId};

/// The path of largest total time that ends at an operator without leaving its machine.
#[derive(Clone, Copy, Default)]
struct Path {
    total: f64,
    /// The time of its last operator's slowest replica.
    last: f64,
    /// The paper's PT.
    pipelined: f64,
    slowest: Option<(f64, Bottleneck)>,
}

struct Walk<'a> {
    deployment: &'a Deployment,
    emitted: Vec<Vec<f64>>,
    paths: Vec<Path>,
    prediction: Prediction,
    /// For the node in hand: its part on each machine, and what links hold back on the way there.
    parts: Vec<f64>,
    held_back: Vec<f64>,
}

impl Walk<'_> {
    fn stays(&self, edge: &Edge) -> bool {
        let [from, to] = [edge.from, edge.to].map(|node| self.deployment.machines_of(node));
        self.deployment.is_paired(edge) || (from[0] == to[to.len() - 1] && to[0] == from[from.len() - 1])
    }

    fn carry(&mut self, edge: &Edge, layers: [f64; 3], arriving: &mut [f64]) {
        let deployment = self.deployment;
        let (path, is_sent) =
            (self.paths[deployment.slot(edge.from)], !self.stays(edge) || edge.to.operator().is_none());
        let slowdown = if is_sent { path.pipelined.max(1.0) } else { 1.0 };
        self.prediction.bottlenecks.extend(path.slowest.filter(|_| slowdown > 1.0).map(|slowest| slowest.1));
        let sent = self.emitted[deployment.slot(edge.from)].iter().map(|rate| rate * edge.share / slowdown);
        if deployment.is_paired(edge) {
            return arriving.iter_mut().zip(sent).for_each(|(load, rate)| *load += rate);
        }
        let senders: Vec<(usize, f64)> =
            deployment.machines_of(edge.from).iter().copied().zip(sent).collect();
        for same in senders.chunk_by(|a, b| a.0 == b.0) {
            let (from, rate) = (same[0].0, same.iter().map(|sender| sender.1).sum::<f64>());
            let layer = deployment.machines[from].layer;
            self.prediction.layers[layer as usize] += rate * layers[layer as usize + 1..].iter().sum::<f64>();
            for &(link, direction, to) in &deployment.neighbours[from] {
                let excess = (rate * self.parts[to] - deployment.links[link].bandwidth).max(0.0);
                self.prediction.links[link][direction] += rate * self.parts[to] - excess;
                self.prediction.layers[layer as usize] -=
                    if deployment.machines[to].layer > layer { excess } else { 0.0 };
                self.prediction.bottlenecks.extend((excess > 0.0).then_some(Bottleneck::Link {
                    link,
                    from,
                    to,
                }));
                self.held_back[to] += excess;
            }
        }
        let (all, on) = (senders.iter().map(|sender| sender.1).sum::<f64>(), deployment.machines_of(edge.to));
        for (load, &machine) in arriving.iter_mut().zip(on) {
            *load += (all - self.held_back[machine] / self.parts[machine]) / on.len() as f64;
        }
        on.iter().for_each(|&machine| self.held_back[machine] = 0.0);
    }

    fn process(&mut self, operator: usize, edges: &[Edge], arriving: Vec<f64>, crowds: &[f64]) {
        let (deployment, node) = (self.deployment, NodeId::Operator(operator));
        let mut own: Option<(f64, Bottleneck)> = None;
        for (&machine, load) in deployment.machines_of(node).iter().zip(&arriving) {
            let (work, cores) =
                (load * deployment.work(operator, machine), deployment.machines[machine].cores);
            let time = work / (cores / crowds[machine]).min(1.0);
            let cause = if crowds[machine] > cores {
                Bottleneck::Machine { machine }
            } else {
                Bottleneck::Replica { operator, machine }
            };
            own = own.filter(|own| own.0 >= time).or(Some((time, cause)));
            self.prediction.machines[machine] += work / cores;
        }
        let local =
            edges.iter().filter(|edge| self.stays(edge)).map(|edge| self.paths[deployment.slot(edge.from)]);
        let (before, time) = (
            local.max_by(|a, b| a.total.total_cmp(&b.total)).unwrap_or_default(),
            own.map_or(0.0, |own| own.0),
        );
        self.paths[deployment.slot(node)] = Path {
            total: before.total + time,
            last: time,
            pipelined: before.pipelined + (time - before.last).max(0.0),
            slowest: before.slowest.filter(|slowest| slowest.0 >= time).or(own),
        };
        let selectivity = deployment.application.operators()[operator].selectivity;
        self.emitted[deployment.slot(node)] = arriving.into_iter().map(|load| load * selectivity).collect();
    }
}

pub(super) fn predict(deployment: &Deployment) -> Prediction {
    let (nodes, none) = (deployment.application.nodes().count(), vec![0.0; deployment.machines.len()]);
    let mut crowds = none.clone();
    deployment
        .application
        .nodes()
        .filter(|node| node.operator().is_some())
        .flat_map(|node| deployment.machines_of(node))
        .for_each(|&machine| crowds[machine] += 1.0);
    let mut emitted = deployment.rates.clone();
    emitted.resize(nodes, Vec::new());
    let (paths, prediction) = (vec![Path::default(); nodes], Prediction::empty(deployment));
    let mut walk = Walk { deployment, emitted, paths, prediction, parts: none.clone(), held_back: none };
    for (node, edges) in deployment.readers() {
        let (layers, mut arriving) =
            (deployment.spread(node, &mut walk.parts), vec![0.0; deployment.machines_of(node).len()]);
        edges.iter().for_each(|edge| walk.carry(edge, layers, &mut arriving));
        match node.operator() {
            Some(operator) => walk.process(operator, edges, arriving, &crowds),
            None => deployment.layers(node).zip(arriving).for_each(|(layer, load)| {
                walk.prediction.layers[layer as usize] += load;
                walk.prediction.throughput += load;
            }),
        }
        deployment.machines_of(node).iter().for_each(|&machine| walk.parts[machine] = 0.0);
    }
    let (mut prediction, mut seen) = (walk.prediction, hashbrown::HashSet::new());
    prediction.bottlenecks.retain(|bottleneck| seen.insert(*bottleneck));
    if deployment.is_from_plan() {
        prediction.layers[Layer::Iot as usize] = deployment.rates.iter().flatten().sum();
        // The paper knows only links, so a plan's budget caps what the cloud gets as one more.
        let sent =
            prediction.leaving(Layer::Edge) - (prediction.throughput - prediction.leaving(Layer::Cloud));
        if let Some(budget) = deployment.budget.filter(|&budget| sent > budget * (1.0 + 1e-9)) {
            let lost = prediction.leaving(Layer::Cloud) * (1.0 - budget / sent);
            prediction.throughput -= lost;
            prediction.layers =
                [prediction.layers[0], prediction.layers[1] - (sent - budget), prediction.layers[2] - lost];
            prediction.bottlenecks.push(Bottleneck::Budget);
        }
    }
    prediction
}
