//! A placement plan as a deployment: a machine for each site, and a copy of the graph for each cut.

use std::sync::Arc;

use super::{Deployment, Layer, Link, Machine};
use crate::check::Legality;
use crate::{Application, Cut, Error, Input, NodeId, Operator, Plan, Problem, Sink, Sites, Source, limits};

impl Deployment {
    /// The deployment that a plan stands for. Sites are edge machines, with their uplinks as links. The cloud
    /// has no limit, and the budget limits all that enters it.
    ///
    /// # Errors
    /// The plan does not give each site a legal cut, or a site or an operator that one runs lacks its
    /// `cores` or `speed`.
    pub fn from_plan(problem: &Problem, plan: &Plan) -> Result<Self, Error> {
        let original = problem.application();
        let sites = problem.sites();
        let placements = plan.placements();
        let legality = Legality::new(original);
        if plan.site_count() != sites.len()
            || !placements.iter().all(|placement| legality.allows(placement.cut))
        {
            return Err(Error::invalid("the plan does not give each site a legal cut"));
        }
        let cloud = sites.len();
        let machines = machines(sites)?;
        let links = sites
            .iter()
            .enumerate()
            .filter_map(|(index, site)| Some(Link::new([index, cloud], site.uplink?)));
        let copies = Copies::new(problem, placements.iter().map(|placement| placement.cut).collect());
        let nodes = copies.nodes();
        let mut deployment = Self::new(copies.application(&nodes)?, machines, links)?;

        let mut machines_of_copy: Vec<Arc<[usize]>> =
            placements.into_iter().map(|placement| placement.sites.into()).collect();
        machines_of_copy.push(Arc::new([cloud]));
        for (slot, &(node, copy)) in copies.with_relays(&nodes).iter().enumerate() {
            let on = &machines_of_copy[copy];
            deployment.on[slot] = on.clone();
            if let NodeId::Source(source) = node {
                deployment.rates[slot] = on.iter().map(|&site| problem.source_rate(site, source)).collect();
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

/// A machine for each site, and then the cloud.
fn machines(sites: &Sites) -> Result<Vec<Machine>, Error> {
    let mut machines = Vec::with_capacity(sites.len() + 1);
    for (index, site) in sites.iter().enumerate() {
        let no_cores = || sites.owner(index).error("cores", "it has no cores, which a prediction needs");
        let cores = site.cores.ok_or_else(no_cores)?.max(limits::SMALLEST);
        let machine = Machine::new(site.name, Layer::Edge).cores(cores);
        machines.push(machine.relative_speed(site.relative_speed.unwrap_or(1.0)));
    }
    let find_site = sites.finder();
    let mut name = String::from("cloud");
    while find_site(&name).is_some() {
        name.push('\'');
    }
    machines.push(Machine::new(name, Layer::Cloud));
    Ok(machines)
}

/// A copy of the graph for each cut, with the nodes in it, and a last one for the cloud, with those that any cut lacks.
struct Copies<'a> {
    original: &'a Application,
    cuts: Vec<&'a Cut>,
    /// Each sender and copy whose output crosses the link once. A *relay* in the cloud passes it to its readers there.
    relays: Vec<(NodeId, usize)>,
}

impl<'a> Copies<'a> {
    fn new(problem: &'a Problem, cuts: Vec<&'a Cut>) -> Self {
        let mut relays = Vec::new();
        for (copy, cut) in cuts.iter().enumerate() {
            let spared = problem.crossings(cut).filter(|(edge, share)| *share < edge.share);
            relays.extend(spared.map(|(edge, _)| (edge.from, copy)));
        }
        let mut seen = hashbrown::HashSet::new();
        relays.retain(|&relay| seen.insert(relay));
        Self { original: problem.application(), cuts, relays }
    }

    fn relay_name(&self, node: NodeId, copy: usize) -> String {
        format!("{} (received from cut {})", self.original.name(node), copy + 1)
    }

    /// The `nodes`, with an operator in the cloud for each relay, as the new graph has them.
    fn with_relays(&self, nodes: &[(NodeId, usize)]) -> Vec<(NodeId, usize)> {
        let (before, sinks) =
            nodes.split_at(nodes.partition_point(|(node, _)| !matches!(node, NodeId::Sink(_))));
        [before, &vec![(NodeId::Operator(0), self.cloud()); self.relays.len()], sinks].concat()
    }

    fn cloud(&self) -> usize {
        self.cuts.len()
    }

    fn runs(&self, node: NodeId, copy: usize) -> bool {
        match self.cuts.get(copy) {
            Some(cut) => self.original.is_at_site(node, cut),
            None => self.cuts.iter().any(|cut| !self.original.is_at_site(node, cut)),
        }
    }

    fn name(&self, node: NodeId, copy: usize) -> String {
        let name = self.original.name(node);
        if copy == self.cloud() { format!("{name} (cloud)") } else { format!("{name} (cut {})", copy + 1) }
    }

    /// Each node with each copy that runs it, in the order of the new graph. One past the limit is enough to refuse.
    fn nodes(&self) -> Vec<(NodeId, usize)> {
        let all = self.original.nodes().flat_map(|node| (0..=self.cloud()).map(move |copy| (node, copy)));
        all.filter(|&(node, copy)| self.runs(node, copy)).take(limits::NODES + 1).collect()
    }

    /// A node reads its own copy. In the cloud it also reads each cut that stops short of it.
    fn inputs(&self, node: NodeId, copy: usize, given: &[Input]) -> Vec<Input> {
        let feeds = |other: usize| other == copy || (copy == self.cloud() && !self.runs(node, other));
        let mut inputs = Vec::new();
        for (from, share) in
            given.iter().filter_map(|input| Some((self.original.find(&input.from)?, input.share)))
        {
            let senders = (0..=self.cloud()).filter(|&other| feeds(other) && self.runs(from, other));
            let name = |other: usize| {
                let is_relayed = copy == self.cloud() && self.relays.contains(&(from, other));
                if is_relayed { self.relay_name(from, other) } else { self.name(from, other) }
            };
            inputs.extend(senders.map(|other| Input::from((name(other), share))));
        }
        inputs
    }

    fn application(&self, nodes: &[(NodeId, usize)]) -> Result<Application, Error> {
        let mut sources = Vec::new();
        let mut operators = Vec::new();
        let mut sinks = Vec::new();
        for &(node, copy) in nodes {
            let name = self.name(node, copy);
            match node {
                NodeId::Source(index) => {
                    sources.push(Source {
                        name,
                        share: None,
                        assumed: false,
                        ..self.original.sources()[index]
                    });
                }
                NodeId::Operator(index) => {
                    let mut operator =
                        self.original.operators()[index].clone().pinned(false).replicable(true);
                    if copy != self.cloud() && operator.speed.is_none() {
                        let cause = "it has no speed, which a prediction needs";
                        return Err(self.original.owner(node).error("speed", cause));
                    }
                    operator.name = name;
                    operator.message_size = self.original.message_size(node);
                    operator.inputs = self.inputs(node, copy, &operator.inputs);
                    operators.push(operator);
                }
                NodeId::Sink(index) => {
                    sinks
                        .push(Sink::new(name, self.inputs(node, copy, &self.original.sinks()[index].inputs)));
                }
            }
        }
        let relay = |&(node, copy): &(NodeId, usize)| {
            Operator::new(self.relay_name(node, copy), [self.name(node, copy)])
        };
        operators.extend(self.relays.iter().map(relay));
        Application::new(sources, operators, sinks)
    }
}
