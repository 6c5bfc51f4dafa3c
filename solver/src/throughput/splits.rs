//! The ways to split operators over the layers, ranked by what they deliver.

use super::{Deployment, Layer, flow};
use crate::{Error, NodeId};

/// Splits are all tried while their count times the deployment's size stays below this.
const WORK: usize = 20_000_000;

/// A layer for each operator.
pub(super) type Split = Vec<Layer>;

#[derive(Clone)]
pub(super) struct Ranked {
    pub split: Split,
    /// For each layer, whether its operators have a replica on each core, rather than on each machine.
    pub by_core: [bool; 3],
    throughput: f64,
    traffic: f64,
}

impl Ranked {
    fn beats(&self, other: &Self) -> bool {
        let is_level = (self.throughput - other.throughput).abs() <= 1e-9 * other.throughput;
        if is_level {
            self.traffic < other.traffic * (1.0 - 1e-9)
        } else {
            self.throughput > other.throughput
        }
    }
}

pub(super) struct Splits {
    pub deployment: Deployment,
    /// Where each pinned operator stays: with its first source.
    pub pinned: Vec<Option<Vec<usize>>>,
    /// The layers that each operator can be in, given the sources and sinks.
    allowed: Vec<Vec<Layer>>,
    upstream: Vec<Vec<usize>>,
}

impl Splits {
    pub fn new(deployment: &Deployment) -> Result<Self, Error> {
        if deployment.is_from_plan() {
            return Err(Error::invalid("a plan's deployment cannot be sized; solve its problem again"));
        }
        deployment.validate(false)?;
        let (application, count) = (&deployment.application, deployment.application.operators().len());
        let (mut pinned, mut ranges) = (vec![None; count], vec![(Layer::Iot, Layer::Cloud); count]);
        let mut upstream = vec![Vec::new(); count];
        let readers: Vec<_> = deployment.readers().collect();
        for (operator, edges) in readers.iter().filter_map(|(node, edges)| Some((node.operator()?, edges))) {
            upstream[operator] = edges.iter().filter_map(|edge| edge.from.operator()).collect();
            let least = |from: NodeId| {
                from.operator().map_or(deployment.layers(from).max(), |before| Some(ranges[before].0))
            };
            ranges[operator].0 = edges.iter().filter_map(|edge| least(edge.from)).max().unwrap_or(Layer::Iot);
            if application.smallest_cut().contains(operator) {
                pinned[operator] = edges[0]
                    .from
                    .operator()
                    .map_or(Some(deployment.machines_of(edges[0].from).to_vec()), |before| {
                        pinned[before].clone()
                    });
                ranges[operator].1 = ranges[operator].0;
            }
        }
        for (node, edges) in readers.iter().rev() {
            let most = node
                .operator()
                .map_or(deployment.layers(*node).min().unwrap_or(Layer::Cloud), |after| ranges[after].1);
            edges
                .iter()
                .filter_map(|edge| edge.from.operator())
                .for_each(|before| ranges[before].1 = ranges[before].1.min(most));
        }
        let has_machines = |layer: &Layer| deployment.machines.iter().any(|machine| machine.layer == *layer);
        let allowed: Vec<Vec<Layer>> = ranges
            .iter()
            .map(|range| {
                Layer::EACH
                    .into_iter()
                    .filter(|layer| (range.0..=range.1).contains(layer))
                    .filter(has_machines)
                    .collect()
            })
            .collect();
        if let Some(stuck) = allowed.iter().position(Vec::is_empty) {
            return Err(application
                .owner(NodeId::Operator(stuck))
                .error("name", "data would flow down a layer, from its sources to its sinks"));
        }
        Ok(Self { deployment: deployment.clone(), pinned, allowed, upstream })
    }

    /// Places each operator on all machines of its layer, or on the fastest if it is not replicable.
    pub fn apply(&mut self, split: &[Layer], by_core: [bool; 3]) {
        let machines = self.deployment.machines.iter().enumerate();
        let of_layer = |layer: Layer| machines.clone().filter(move |(_, machine)| machine.layer == layer);
        let copies = |machine: &super::Machine| {
            if by_core[machine.layer as usize] { machine.cores.ceil().min(1024.0) as usize } else { 1 }
        };
        let all = Layer::EACH.map(|layer| {
            of_layer(layer)
                .flat_map(|(index, machine)| std::iter::repeat_n(index, copies(machine)))
                .collect::<Vec<_>>()
        });
        let power = |machine: &super::Machine| machine.relative_speed * machine.cores.min(1.0);
        let fastest = Layer::EACH.map(|layer| {
            Vec::from_iter(
                of_layer(layer).min_by(|a, b| power(b.1).total_cmp(&power(a.1))).map(|found| found.0),
            )
        });
        for (operator, &layer) in split.iter().enumerate() {
            let free =
                if self.deployment.application.operators()[operator].replicable { &all } else { &fastest };
            self.deployment.place(
                NodeId::Operator(operator),
                self.pinned[operator].as_ref().unwrap_or(&free[layer as usize]).iter().copied(),
            );
        }
    }

    fn rank(&mut self, split: Split) -> Option<Ranked> {
        // Replicas on each core of several devices would spread each device's data over all the others.
        let devices = self.deployment.machines.iter().filter(|machine| machine.layer == Layer::Iot).count();
        let gains = |layer: Layer| {
            (layer != Layer::Iot || devices == 1)
                && split.contains(&layer)
                && self.deployment.machines.iter().any(|m| m.layer == layer && m.cores > 1.0)
        };
        let gains = Layer::EACH.map(gains);
        let mut best: Option<Ranked> = None;
        for by_core in (0..8)
            .map(|bits| [1, 2, 4].map(|bit| bits & bit != 0))
            .filter(|by_core| (0..3).all(|layer| gains[layer] || !by_core[layer]))
        {
            self.apply(&split, by_core);
            self.deployment.validate(true).ok()?;
            let found = flow::predict(&self.deployment);
            let ranked = Ranked {
                split: split.clone(),
                by_core,
                throughput: found.throughput,
                traffic: found.layers[0] + found.layers[1],
            };
            best = best.filter(|best| !ranked.beats(best)).or(Some(ranked));
        }
        best
    }

    /// Every split, unless there are more than `most`.
    fn all(&self, most: usize) -> Option<Vec<Split>> {
        let mut splits = vec![vec![Layer::Iot; self.allowed.len()]];
        for &operator in self.deployment.application.order() {
            let extend = |split: &Split| -> Vec<Split> {
                let after = self.allowed[operator]
                    .iter()
                    .filter(|&&layer| self.upstream[operator].iter().all(|&before| split[before] <= layer));
                after.map(|&layer| [&split[..operator], &[layer], &split[operator + 1..]].concat()).collect()
            };
            splits = Some(splits.iter().flat_map(extend).collect::<Vec<_>>())
                .filter(|splits| splits.len() <= most)?;
        }
        Some(splits)
    }

    /// Splits with the best first, and whether they are all that there are. If those are too many, it climbs
    /// from each layer, one operator at a time.
    pub fn ranked(&mut self) -> (Vec<Ranked>, bool) {
        let size = (self.deployment.application.edges().len() + 1)
            * (self.deployment.machines.len() + self.deployment.links.len() + 20);
        let mut budget = (WORK / size).max(3);
        let all = self.all(budget);
        let is_complete = all.is_some();
        let mut found: Vec<Ranked> = all.into_iter().flatten().filter_map(|split| self.rank(split)).collect();
        for layer in Layer::EACH.into_iter().rev().filter(|_| !is_complete) {
            let nearest = |allowed: &Vec<Layer>| {
                allowed.iter().copied().find(|&other| other >= layer).unwrap_or(allowed[allowed.len() - 1])
            };
            let Some(mut best) = self.rank(self.allowed.iter().map(nearest).collect()) else { continue };
            let (mut operator, mut unimproved) = (0, 0);
            while unimproved < self.allowed.len() && budget > 0 {
                for layer in self.allowed[operator].clone() {
                    let moved = [&best.split[..operator], &[layer], &best.split[operator + 1..]].concat();
                    if let Some(better) = self.rank(moved).filter(|ranked| ranked.beats(&best)) {
                        (best, unimproved) = (better, 0);
                    }
                }
                (operator, unimproved, budget) =
                    ((operator + 1) % self.allowed.len(), unimproved + 1, budget - 1);
            }
            found.push(best);
        }
        found.sort_by(|a, b| b.throughput.total_cmp(&a.throughput));
        let best = (1..found.len())
            .fold(0, |best, other| if found[other].beats(&found[best]) { other } else { best });
        found.get_mut(..=best).into_iter().for_each(|start| start.rotate_right(1));
        (found, is_complete)
    }
}
