//! Which machine runs which of a flow's nodes, and where each edge leads from there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fogcut_formats::Error;
use fogcut_solver::throughput::Deployment;
use fogcut_solver::{Application, NodeId, Plan, Problem};
use fogcut_words::some_of;

use crate::Flow;

pub(crate) type EdgeKey = (usize, usize);

/// One generated flow. Several hosts may run it.
#[derive(Default)]
pub(crate) struct Program {
    pub name: String,
    pub nodes: BTreeSet<usize>,
    /// The edges that leave it, each with the hosts that take its messages in turn.
    pub sends: BTreeMap<EdgeKey, Vec<usize>>,
    pub receives: BTreeSet<EdgeKey>,
    /// For the testbed: the measured speed of each operator's replicas together.
    pub speeds: HashMap<usize, f64>,
}

/// A machine with a broker and an engine.
pub(crate) struct Host {
    pub name: String,
    pub program: usize,
    /// For the testbed: each source's bytes a second here.
    pub source_rates: HashMap<usize, f64>,
    /// For the testbed: its speed against the machine that the operators were measured on.
    pub relative_speed: f64,
}

impl Host {
    fn new(name: &str, program: usize) -> Self {
        Self { name: name.to_owned(), program, source_rates: HashMap::new(), relative_speed: 1.0 }
    }
}

/// A flow, split over hosts.
pub struct Layout {
    pub(crate) programs: Vec<Program>,
    pub(crate) hosts: Vec<Host>,
    /// For the testbed: the bandwidth and delay from one host to another.
    pub(crate) links: HashMap<(usize, usize), (f64, f64)>,
}

/// Each of the application's nodes as a node of the flow. The two must be the same graph.
fn matched(flow: &Flow, application: &Application) -> Result<HashMap<NodeId, usize>, Error> {
    let differs =
        |cause: String| Error::new(&flow.path, format!("{cause}; import or profile the flow again"));
    let find = |node| {
        flow.find(application.name(node))
            .map(|found| (node, found))
            .ok_or_else(|| differs(format!("the flow has no node for {:?}", application.name(node))))
    };
    let nodes: HashMap<NodeId, usize> = application.nodes().map(find).collect::<Result<_, _>>()?;
    let theirs: BTreeSet<EdgeKey> =
        application.edges().iter().map(|edge| (nodes[&edge.from], nodes[&edge.to])).collect();
    let ours: BTreeSet<EdgeKey> = flow.edges().into_keys().collect();
    match some_of(
        theirs
            .symmetric_difference(&ours)
            .map(|&(from, to)| format!("{} -> {}", flow.label(from), flow.label(to))),
    ) {
        wires if wires.is_empty() => Ok(nodes),
        wires => Err(differs(format!("the flow and the application differ in the wires {wires}"))),
    }
}

fn speed(application: &Application, node: NodeId) -> Option<f64> {
    application.operators()[node.operator()?].speed
}

impl Layout {
    /// The flow as it is, on one host.
    pub(crate) fn unsplit(flow: &Flow) -> Self {
        let program = Program {
            name: "whole".into(),
            nodes: flow.stream.keys().copied().collect(),
            ..Program::default()
        };
        Self { programs: vec![program], hosts: vec![Host::new("whole", 0)], links: HashMap::new() }
    }

    /// A flow for each cut in a plan, and one for the cloud that accepts every legal cut.
    pub fn of_plan(flow: &Flow, problem: &Problem, plan: &Plan) -> Result<Self, Error> {
        let (application, sites) = (problem.application(), problem.sites());
        let of = matched(flow, application)?;
        let key = |edge: &fogcut_solver::Edge| (of[&edge.from], of[&edge.to]);
        let (least, most) = (application.smallest_cut(), application.largest_cut());
        let crossable = application.edges().iter().filter(|edge| {
            application.is_at_site(edge.from, most) && !application.is_at_site(edge.to, least)
        });
        let nodes = application
            .nodes()
            .filter(|&node| !application.is_at_site(node, least))
            .map(|node| of[&node])
            .collect();
        let cloud = Program {
            name: "cloud".into(),
            nodes,
            receives: crossable.map(key).collect(),
            ..Program::default()
        };
        let mut layout =
            Self { programs: vec![cloud], hosts: vec![Host::new("cloud", 0)], links: HashMap::new() };
        for placement in plan.placements() {
            let here: Vec<NodeId> =
                application.nodes().filter(|&node| application.is_at_site(node, placement.cut)).collect();
            for (index, site) in placement.sites.iter().map(|&site| (site, sites.at(site))) {
                if site.name.eq_ignore_ascii_case("cloud") {
                    return Err(Error::new(
                        &flow.path,
                        "a site is named \"cloud\", which is the name of the cloud's own host; rename it",
                    ));
                }
                let mut host = Host::new(site.name, layout.programs.len());
                host.relative_speed = site.relative_speed.unwrap_or(1.0);
                for source in 0..application.sources().len() {
                    host.source_rates.insert(of[&NodeId::Source(source)], problem.source_rate(index, source));
                }
                layout.links.insert(
                    (layout.hosts.len(), 0),
                    (site.uplink.unwrap_or(f64::INFINITY), site.delay.unwrap_or(0.0)),
                );
                layout.hosts.push(host);
            }
            let sends = application.leaving(placement.cut).map(|edge| (key(edge), vec![0])).collect();
            layout.programs.push(Program {
                name: format!("cut-{}", layout.programs.len()),
                nodes: here.iter().map(|node| of[node]).collect(),
                sends,
                speeds: here
                    .iter()
                    .filter_map(|&node| Some((of[&node], speed(application, node)?)))
                    .collect(),
                ..Program::default()
            });
        }
        Ok(layout)
    }

    /// A flow for each machine of a three-layer deployment. Replicas on one machine are one node there.
    pub fn of_deployment(flow: &Flow, deployment: &Deployment) -> Result<Self, Error> {
        let (application, machines) = (deployment.application(), deployment.machines());
        let of = matched(flow, application)?;
        let mut programs: Vec<Program> = machines
            .iter()
            .map(|machine| Program { name: machine.name.clone(), ..Program::default() })
            .collect();
        let mut hosts: Vec<Host> = machines
            .iter()
            .enumerate()
            .map(|(program, machine)| Host {
                relative_speed: machine.relative_speed,
                ..Host::new(&machine.name, program)
            })
            .collect();
        for node in application.nodes() {
            for (replica, &machine) in deployment.machines_of(node).iter().enumerate() {
                programs[machine].nodes.insert(of[&node]);
                if let NodeId::Source(source) = node {
                    *hosts[machine].source_rates.entry(of[&node]).or_default() +=
                        deployment.rates(source)[replica];
                }
                if let Some(speed) = speed(application, node) {
                    *programs[machine].speeds.entry(of[&node]).or_default() += speed;
                }
            }
        }
        for edge in application.edges().iter().filter(|edge| !deployment.is_paired(edge)) {
            let (key, takers) = ((of[&edge.from], of[&edge.to]), deployment.machines_of(edge.to));
            for &from in
                deployment.machines_of(edge.from).iter().filter(|&&from| takers.iter().any(|&to| to != from))
            {
                programs[from].sends.insert(key, takers.to_vec());
                takers.iter().for_each(|&to| _ = programs[to].receives.insert(key));
            }
        }
        let both_ways = |link: &fogcut_solver::throughput::Link| {
            [0, 1].map(|way| ((link.between[way], link.between[1 - way]), (link.bandwidth, link.delay)))
        };
        Ok(Self { programs, hosts, links: deployment.links().iter().flat_map(both_ways).collect() })
    }

    /// The other hosts that a host sends to.
    pub(crate) fn destinations(&self, host: usize) -> BTreeSet<usize> {
        self.programs[self.hosts[host].program]
            .sends
            .values()
            .flatten()
            .copied()
            .filter(|&other| other != host)
            .collect()
    }
}
