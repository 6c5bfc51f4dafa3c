//! Copies a problem's figures, as they were given, into the checker's own types.

use fogcut_checker::model::{self, Model, Node, Role};
use fogcut_solver::{Cut, Input, NodeId, Objective, Plan, Problem, Resource};
use hashbrown::HashMap;

pub(super) struct Sites<'a> {
    problem: &'a Problem,
    previous_cuts: Vec<Option<Vec<usize>>>,
    /// Each site's index among those, unless it is new. It is empty if there is no previous plan.
    previous: Vec<Option<u32>>,
}

impl<'a> Sites<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut sites = Self { problem, previous_cuts: Vec::new(), previous: Vec::new() };
        let Some(previous) = problem.previous() else { return sites };
        let mut indices = HashMap::new();
        for site in 0..problem.sites().len() {
            let cut = previous.cut(site);
            let is_new = cut.is_none() && !previous.is_move(site, &Cut::default());
            let add = || {
                sites.previous_cuts.push(cut.map(|cut| cut.operators().collect()));
                sites.previous_cuts.len() as u32 - 1
            };
            let index = (!is_new).then(|| *indices.entry(cut).or_insert_with(add));
            sites.previous.push(index);
        }
        sites
    }

    pub fn model(&self) -> Model<'_> {
        let problem = self.problem;
        let region = |(index, region): (usize, &fogcut_solver::Region)| model::Region {
            parent: problem.parent_of(index),
            bandwidth: region.bandwidth,
        };
        Model {
            nodes: nodes(problem),
            site_count: problem.sites().len(),
            sites: self,
            bandwidth: problem.bandwidth(),
            regions: problem.regions().iter().enumerate().map(region).collect(),
            max_cuts: problem.max_cuts(),
            objective: objective(problem),
            counts_memory: problem.resource().includes(Resource::Memory),
            counts_cpu: problem.resource().includes(Resource::Cpu),
            send_speed: problem.send_speed(),
            engine_delay: problem.engine_delay(),
            send_once: problem.send_once(),
            headroom: problem.headroom(),
            previous_cuts: self.previous_cuts.clone(),
            move_cost: problem.move_cost(),
        }
    }
}

impl model::Sites for Sites<'_> {
    fn site(&self, index: usize) -> model::Site<'_> {
        let site = self.problem.sites().at(index);
        model::Site {
            rate: site.rate,
            rates: site.rates,
            capacity: site.capacity,
            cores: site.cores,
            relative_speed: site.relative_speed,
            uplink: site.uplink,
            delay: site.delay,
            has: site.has,
            price_per_gb: site.price_per_gb,
            region: self.problem.regions_of(index).next(),
            previous: self.previous.get(index).copied().flatten().map(|cut| cut as usize),
        }
    }
}

fn objective(problem: &Problem) -> model::Objective {
    let prices = problem.money();
    if problem.objective() == Objective::Traffic {
        model::Objective::Traffic
    } else if problem.objective() == Objective::Cost {
        model::Objective::Money {
            price_per_gb: prices.price_per_gb,
            cloud_core_hour: prices.cloud_core_hour,
            site_core_hour: prices.site_core_hour,
        }
    } else {
        model::Objective::Usage {
            compute_weight: problem.compute_weight(),
            network_weight: problem.network_weight(),
        }
    }
}

/// The operators, the sources, and then the sinks.
fn nodes(problem: &Problem) -> Vec<Node> {
    let application = problem.application();
    let input = |input: &Input| {
        let sender = application.find(&input.from).expect("a valid application has no unknown input");
        let index = if let NodeId::Source(source) = sender {
            application.operators().len() + source
        } else {
            sender.operator().expect("a valid application reads no sink")
        };
        (index, input.share)
    };
    let operators = application.operators().iter().map(|operator| Node {
        role: Role::Operator(model::Operator {
            selectivity: operator.selectivity,
            window: operator.window,
            cost: operator.cost.unwrap_or(0.0),
            footprint: operator.footprint,
            speed: operator.speed,
            needs: operator.needs.clone(),
            is_replicable: operator.replicable,
            is_pinned: operator.pinned,
        }),
        inputs: operator.inputs.iter().map(input).collect(),
        message_size: operator.message_size,
        send_time: operator.send_time,
    });
    let sources = application.sources().iter().map(|source| Node {
        role: Role::Source { share: source.share },
        inputs: Vec::new(),
        message_size: source.message_size,
        send_time: source.send_time,
    });
    let sinks = application.sinks().iter().map(|sink| Node {
        role: Role::Sink { is_local: sink.local, deadline: sink.deadline },
        inputs: sink.inputs.iter().map(input).collect(),
        message_size: None,
        send_time: 0.0,
    });
    operators.chain(sources).chain(sinks).collect()
}

pub(super) fn plan(plan: &Plan) -> fogcut_checker::Plan<'_> {
    let cuts = plan.cuts().iter().map(|cut| cut.operators().collect()).collect();
    fogcut_checker::Plan { cuts, choices: plan.choices() }
}
