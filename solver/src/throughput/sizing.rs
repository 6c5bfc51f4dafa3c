//! The scheduler that uses the flow model: the best split, and what a target needs.

use super::packing::{Bin, Item, pack};
use super::splits::{Split, Splits};
use super::{Bottleneck, Deployment, Layer, Model, Prediction};
use crate::limits::{self, Owner};
use crate::{Error, NodeId, Status};

/// A deployment that sizing chose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SizedDeployment {
    /// The deployment.
    pub deployment: Deployment,
    /// What the flow model says of it.
    pub prediction: Prediction,
    /// Whether the search ruled out anything better.
    pub proven: bool,
}

/// What stands in the way of a target. Amounts are in cores of the measured speed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is named in its variant's line")]
pub enum Obstacle {
    /// The operators in `layer` have `needed` more cores than are `available` on all its machines.
    #[non_exhaustive]
    Cores { layer: Layer, needed: f64, available: f64 },
    /// `operator` is not replicable, and has `needed` more than the best core `available` in its layer.
    #[non_exhaustive]
    OneCore { operator: usize, needed: f64, available: f64 },
    /// No way was found to fit the replicas of `layer` onto its machines, though their cores add up.
    #[non_exhaustive]
    Packing { layer: Layer },
    /// This resource is full once pinned operators and sending are counted.
    Full(Bottleneck),
}

/// The answer for a target.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Sizing {
    /// A deployment that meets it. Its prediction has what each link must carry.
    Met(SizedDeployment),
    /// None was found.
    #[non_exhaustive]
    Unmet {
        /// What stops the split that comes closest.
        obstacle: Obstacle,
        /// Whether every split is ruled out.
        proven: bool,
    },
}

impl Sizing {
    /// Optimal or feasible where the target is met, and infeasible or unknown where not, by whether that is proven.
    pub fn status(&self) -> Status {
        match self {
            Self::Met(sized) if sized.proven => Status::Optimal,
            Self::Met(_) => Status::Feasible,
            Self::Unmet { proven: true, .. } => Status::Infeasible,
            Self::Unmet { proven: false, .. } => Status::Unknown,
        }
    }

    /// The deployment that meets the target.
    ///
    /// # Errors
    /// What stands in the way of it.
    pub fn met(&self) -> Result<&SizedDeployment, &Obstacle> {
        match self {
            Self::Met(sized) => Ok(sized),
            Self::Unmet { obstacle, .. } => Err(obstacle),
        }
    }
}

/// The split of operators over the layers with the highest throughput; of equals, the one that sends least.
///
/// An operator gets a replica on each machine of its layer, or on each core, whichever delivers more. One that
/// is not replicable gets the layer's fastest machine, and a pinned one stays with its source. The answer is
/// proven best among such splits when all were tried, or when it delivers all that is offered.
///
/// # Errors
/// A source or sink is placed nowhere, an operator has no speed, data would have to flow down a layer, or
/// the deployment is that of a plan.
pub fn best_split(deployment: &Deployment) -> Result<SizedDeployment, Error> {
    let mut splits = Splits::new(deployment)?;
    let (ranked, is_complete) = splits.ranked();
    if let Some(best) = ranked.first() {
        splits.apply(&best.split, best.by_core);
    }
    let prediction = splits.deployment.predict(Model::Flow)?;
    let proven = is_complete || prediction.throughput >= prediction.offered * (1.0 - 1e-9);
    Ok(SizedDeployment { deployment: splits.deployment, prediction, proven })
}

/// The fewest replicas with which the sinks get `target` bytes a second.
///
/// All sources' rates are scaled alike to offer that, and links that are too slow are raised to what they
/// need. If each operator is placed within one layer, that split is kept. Otherwise the split is the best
/// one that can meet the target. The proof is that no fewer replicas would do for that split.
///
/// # Errors
/// As for [`best_split`]; or the target is out of range, or nothing reaches the sinks.
pub fn size_for(deployment: &Deployment, target: f64) -> Result<Sizing, Error> {
    Owner::WHOLE.positive("target", target)?;
    deployment.validate(false)?;
    let scale = Some(target / deployment.free_loads().1).filter(|scale| scale.is_finite());
    let scale = scale.ok_or_else(|| {
        Error::invalid("nothing reaches the sinks, so no rate of the sources would meet a target")
    })?;
    let mut scaled = deployment.clone();
    scaled.rates.iter_mut().flatten().for_each(|rate| *rate *= scale);

    let layer_of = |operator| {
        scaled
            .layers(NodeId::Operator(operator))
            .min()
            .filter(|&layer| scaled.layers(NodeId::Operator(operator)).max() == Some(layer))
    };
    let given: Option<Split> = (0..scaled.application.operators().len()).map(layer_of).collect();
    let mut splits = Splits::new(&scaled)?;
    let (candidates, mut proven) = match given {
        Some(split) => scaled.validate(true).map(|()| (vec![split], true))?,
        None => {
            let (ranked, is_complete) = splits.ranked();
            (ranked.into_iter().map(|ranked| ranked.split).collect(), is_complete)
        }
    };
    let mut closest = None;
    for split in candidates {
        match replicate(&splits, &split)? {
            Ok(sized) => return Ok(Sizing::Met(sized)),
            Err(obstacle) => {
                proven &= matches!(obstacle, Obstacle::Cores { .. } | Obstacle::OneCore { .. });
                closest.get_or_insert(obstacle);
            }
        }
    }
    closest
        .map(|obstacle| Sizing::Unmet { obstacle, proven })
        .ok_or_else(|| Error::invalid("in every split, data would flow down a layer"))
}

fn items(deployment: &Deployment, split: &[Layer]) -> Vec<Item> {
    let (operators, loads) = (deployment.application.operators(), deployment.free_loads().0);
    let work = |index: usize| loads[index] / operators[index].speed.unwrap_or(f64::INFINITY);
    let mut items: Vec<Item> = (0..operators.len())
        .map(|i| Item { work: work(i), total: work(i), replicable: operators[i].replicable })
        .collect();
    let fed: Vec<f64> = deployment.rates.iter().map(|rates| rates.iter().sum()).collect();
    let flows = deployment.application.flows(&fed);
    let mut unsent = hashbrown::HashMap::new();
    for edge in deployment.application.edges() {
        let to =
            edge.to.operator().map_or(deployment.layers(edge.to).min(), |operator| Some(split[operator]));
        let from =
            edge.from.operator().map_or(deployment.layers(edge.from).max(), |operator| Some(split[operator]));
        if from >= to {
            continue;
        }
        // A total must not be too high, or it could prove a target impossible that is not.
        let unsent =
            unsent.entry(edge.from).or_insert(if deployment.send_once { 1.0 } else { f64::INFINITY });
        let share = edge.share.min(*unsent);
        *unsent -= share;
        let carried = flows.emitted(edge.from) * share;
        if let Some(sender) = edge.from.operator() {
            items[sender].total += carried * deployment.sending(edge.from);
        }
        if let Some(reader) = edge.to.operator() {
            items[reader].total += carried * deployment.receiving(edge.from);
        }
    }
    items
}

fn replicate(splits: &Splits, split: &[Layer]) -> Result<Result<SizedDeployment, Obstacle>, Error> {
    let (mut deployment, mut proven) = (splits.deployment.clone(), true);
    let items = items(&deployment, split);
    let mut bins: Vec<Bin> = deployment
        .machines
        .iter()
        .map(|m| Bin { speed: m.relative_speed, free: m.cores * m.relative_speed })
        .collect();
    for layer in Layer::EACH {
        let machines: Vec<usize> =
            (0..bins.len()).filter(|&machine| deployment.machines[machine].layer == layer).collect();
        let mut operators: Vec<usize> =
            (0..split.len()).filter(|&operator| split[operator] == layer).collect();
        let (needed, available): (f64, f64) =
            (operators.iter().map(|&o| items[o].total).sum(), machines.iter().map(|&m| bins[m].free).sum());
        if needed > available * (1.0 + 1e-12) {
            return Ok(Err(Obstacle::Cores { layer, needed, available }));
        }
        let available =
            machines.iter().map(|&machine| bins[machine].speed.min(bins[machine].free)).fold(0.0, f64::max);
        if let Some(&operator) =
            operators.iter().find(|&&o| !items[o].replicable && items[o].work > available * (1.0 + 1e-12))
        {
            return Ok(Err(Obstacle::OneCore { operator, needed: items[operator].work, available }));
        }
        for operator in operators.extract_if(.., |operator| splits.pinned[*operator].is_some()) {
            let on = splits.pinned[operator].as_deref().unwrap_or_default();
            on.iter().for_each(|&machine| bins[machine].free -= items[operator].total / on.len() as f64);
            deployment.place(NodeId::Operator(operator), on.iter().copied());
        }
        let (own_items, own_bins): (Vec<_>, Vec<_>) =
            (operators.iter().map(|&o| items[o]).collect(), machines.iter().map(|&m| bins[m]).collect());
        let Some((packed, is_fewest)) = pack(&own_items, &own_bins) else {
            return Ok(Err(Obstacle::Packing { layer }));
        };
        proven &= is_fewest;
        for (operator, on) in operators.into_iter().zip(packed) {
            deployment.place(NodeId::Operator(operator), on.into_iter().map(|bin| machines[bin]));
        }
    }

    deployment.links.iter_mut().for_each(|link| link.bandwidth = limits::LARGEST);
    let free = deployment.predict(Model::Flow)?;
    if let Some(&full) = free.bottlenecks.first().filter(|_| free.throughput < free.offered * (1.0 - 1e-9)) {
        return Ok(Err(Obstacle::Full(full)));
    }
    for ((link, given), needs) in deployment.links.iter_mut().zip(&splits.deployment.links).zip(free.links) {
        link.bandwidth = given.bandwidth.max(needs[0].max(needs[1]).ceil());
    }
    Ok(Ok(SizedDeployment { prediction: deployment.predict(Model::Flow)?, deployment, proven }))
}
