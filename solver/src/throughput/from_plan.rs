//! A placement plan as a deployment: a machine for each site, and a copy of the graph for each cut.

use super::{Deployment, Layer, Link, Machine};
use crate::{Application, Cut, Error, Input, NodeId, Plan, Problem, Source, is_legal, limits};

impl Deployment {
    /// The deployment that a plan stands for. Sites are edge machines, with their uplinks as links. The cloud
    /// has no limit, and the budget limits all that enters it.
    ///
    /// # Errors
    /// The plan does not give each site a legal cut, or a site or an operator that one runs lacks its
    /// `cores` or `speed`.
    pub fn from_plan(problem: &Problem, plan: &Plan) -> Result<Self, Error> {
        let (original, sites, placements) = (problem.application(), problem.sites(), plan.placements());
        if plan.site_count() != sites.len()
            || !placements.iter().all(|placement| is_legal(original, placement.cut))
        {
            return Err(Error::invalid("the plan does not give each site a legal cut"));
        }
        let mut machines = Vec::new();
        for (index, site) in sites.iter().enumerate() {
            let cores = site.cores.ok_or_else(|| {
                sites.owner(index).error("cores", "it has no cores, which a prediction needs")
            })?;
            machines.push(
                Machine::new(site.name, Layer::Edge)
                    .cores(cores.max(limits::SMALLEST))
                    .relative_speed(site.relative_speed.unwrap_or(1.0)),
            );
        }
        let (cloud, is_taken) = (machines.len(), sites.finder());
        let name = (1..)
            .map(|count| format!("cloud{}", "'".repeat(count - 1)))
            .find(|name| is_taken(name).is_none());
        machines.push(Machine::new(name.unwrap_or_default(), Layer::Cloud));
        let links = sites
            .iter()
            .enumerate()
            .filter_map(|(index, site)| Some(Link::new([index, cloud], site.uplink?)));

        // Copy `g` is that of placement `g`, and the last copy is the cloud's.
        let cuts: Vec<&Cut> = placements.iter().map(|placement| placement.cut).collect();
        let runs = |node: NodeId, copy: usize| match cuts.get(copy) {
            Some(cut) => original.is_at_site(node, cut),
            None => cuts.iter().any(|cut| !original.is_at_site(node, cut)),
        };
        let name = |node: NodeId, copy: usize| match copy < cuts.len() {
            true => format!("{} (cut {})", original.name(node), copy + 1),
            false => format!("{} (cloud)", original.name(node)),
        };
        let inputs = |node: NodeId, copy: usize, given: &[Input]| -> Vec<Input> {
            let feeds = |from: NodeId, other: usize| {
                runs(from, other) && (other == copy || (copy == cuts.len() && !runs(node, other)))
            };
            let each = given.iter().filter_map(|input| Some((original.find(&input.from)?, input.share)));
            each.flat_map(|(from, share)| {
                (0..=cuts.len())
                    .filter(move |&other| feeds(from, other))
                    .map(move |other| (name(from, other), share).into())
            })
            .collect()
        };
        let copies: Vec<(NodeId, usize)> = original
            .nodes()
            .flat_map(|node| (0..=cuts.len()).map(move |copy| (node, copy)))
            .filter(|&(node, copy)| runs(node, copy))
            .take(limits::NODES + 1)
            .collect();
        let (mut sources, mut operators, mut sinks) = (Vec::new(), Vec::new(), Vec::new());
        for &(node, copy) in &copies {
            match node {
                NodeId::Source(_) => sources.push(Source::new(name(node, copy))),
                NodeId::Operator(index) => {
                    let mut operator = original.operators()[index].clone().pinned(false).replicable(true);
                    if copy < cuts.len() && operator.speed.is_none() {
                        return Err(original
                            .owner(node)
                            .error("speed", "it has no speed, which a prediction needs"));
                    }
                    (operator.name, operator.inputs) =
                        (name(node, copy), inputs(node, copy, &operator.inputs));
                    operators.push(operator);
                }
                NodeId::Sink(index) => sinks.push(crate::Sink::new(
                    name(node, copy),
                    inputs(node, copy, &original.sinks()[index].inputs),
                )),
            }
        }

        let mut deployment = Self::new(Application::new(sources, operators, sinks)?, machines, links)?;
        for (copied, &(node, copy)) in deployment.application.nodes().zip(&copies) {
            let on = placements
                .get(copy)
                .map_or(std::slice::from_ref(&cloud), |placement| &placement.sites)
                .iter()
                .copied();
            match (copied, node) {
                (NodeId::Source(copied), NodeId::Source(source)) => deployment
                    .feed(copied, on.map(|site| (site, sites.rate[site] * original.source_share(source)))),
                _ => deployment.place(copied, on),
            }
        }
        Ok(Self {
            send_speed: problem.send_speed(),
            budget: problem.bandwidth(),
            boundless: Some(cloud),
            ..deployment
        })
    }
}
