//! What is predicted of a split, to set beside what the testbed measures.

use fogcut_formats::answers::TestbedAnswer;
use fogcut_solver::throughput::{Deployment, Link, Machine, Model, Prediction};
use fogcut_solver::{Application, Error, NodeId, Objective, Plan, Problem, Resource, Site, Sites, check};

use super::Measured;

/// Bytes a second.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each field is named in its variant's line")]
pub enum Predicted {
    /// A plan's `throughput` into the sinks, and its `traffic`.
    Plan { throughput: f64, traffic: f64 },
    /// A three-layer deployment's throughput under the `flow` model and the `paper`'s.
    Layers { flow: f64, paper: f64 },
}

impl Predicted {
    /// For a plan, under which no site holds its stream back.
    pub fn of_plan(problem: &Problem, plan: &Plan) -> Result<Self, Error> {
        let into_sinks =
            problem.application().edges().iter().filter(|edge| matches!(edge.to, NodeId::Sink(_)));
        let flows = problem.application().flows(&problem.source_rates(0..problem.sites().len()));
        let throughput = into_sinks.map(|edge| flows.carried(edge)).sum();
        Ok(Self::Plan { throughput, traffic: check(problem, plan)?.figures.traffic })
    }

    /// For a three-layer deployment.
    pub fn of_deployment(deployment: &Deployment) -> Result<Self, Error> {
        let flow = deployment.predict(Model::Flow)?.throughput;
        let paper = deployment.predict(Model::Paper)?.throughput;
        Ok(Self::Layers { flow, paper })
    }
}

/// The range of loads in which a capacity is sought, as multiples of the sources' rates.
const LOADS: [f64; 2] = [1e-9, 1e9];
const BISECTIONS: usize = 50;

/// The most that all sources' rates can be multiplied by with nothing held back, and the prediction there.
pub(super) fn most_load(deployment: &Deployment, model: Model) -> Result<(f64, Prediction), Error> {
    let at = |load: f64| {
        let mut loaded = deployment.clone();
        for source in 0..deployment.application().sources().len() {
            let machines = deployment.machines_of(NodeId::Source(source)).iter().copied();
            loaded.feed(source, machines.zip(deployment.rates(source).iter().map(|rate| rate * load)));
        }
        loaded.predict(model)
    };
    let [mut low, mut high] = LOADS;
    for _ in 0..BISECTIONS {
        let middle = (low * high).sqrt();
        // A rate that is out of range is too high.
        let is_held = |found: Prediction| {
            !found.bottlenecks.is_empty() || found.throughput < found.offered * (1.0 - f64::EPSILON.sqrt())
        };
        *(if at(middle).map_or(true, is_held) { &mut high } else { &mut low }) = middle;
    }
    Ok((low, at(low)?))
}

impl Predicted {
    /// A deployment as it runs on this machine, where each host is one core of the speed that was profiled.
    pub fn deployment_here(deployment: &Deployment) -> Result<Deployment, Error> {
        let machines = deployment.machines().iter().map(|machine| Machine::new(&machine.name, machine.layer));
        let links: Vec<Link> = deployment.links().to_vec();
        let mut here = Deployment::new(deployment.application().clone(), machines, links)?;
        here.set_send_speed(deployment.send_speed());
        here.set_receive_speed(deployment.receive_speed());
        here.set_send_once(deployment.send_once());
        for node in deployment.application().nodes() {
            let machines = deployment.machines_of(node).iter().copied();
            match node {
                NodeId::Source(source) => {
                    here.feed(source, machines.zip(deployment.rates(source).iter().copied()))
                }
                NodeId::Operator(_) | NodeId::Sink(_) => here.place(node, machines),
            }
        }
        Ok(here)
    }

    /// The same for a plan. The testbed has no shared budget.
    pub fn plan_here(problem: &Problem, plan: &Plan) -> Result<Deployment, Error> {
        Deployment::from_plan(&problem_here(problem, problem.application().clone(), 1.0)?, plan)
    }
}

/// A problem with the limits that the testbed has, and its rates multiplied by a `load`.
pub(super) fn problem_here(problem: &Problem, application: Application, load: f64) -> Result<Problem, Error> {
    let mut sites = Sites::new();
    for (index, given) in problem.sites().iter().enumerate() {
        let rates: Vec<f64> = problem.source_rates([index]).iter().map(|rate| rate * load).collect();
        let mut site = Site::by_source(given.name, &rates).cores(1.0);
        site.uplink = given.uplink;
        site.delay = given.delay;
        sites.push(site)?;
    }
    let builder = Problem::builder(application, sites).objective(Objective::Traffic).resource(Resource::Cpu);
    builder
        .send_speed(problem.send_speed())
        .send_once(problem.send_once())
        .engine_delay(problem.engine_delay())
        .build()
}

impl Measured {
    /// The part that MQTT added to the payloads, before TCP and IP.
    pub fn protocol_overhead(&self) -> f64 {
        self.wire / self.payload - 1.0
    }

    /// Whether the outputs were compared, and some were lost or changed.
    pub fn changed_outputs(&self) -> bool {
        self.comparison.is_some_and(|outputs| outputs.missing + outputs.unexpected > 0)
    }

    /// The measurements and the prediction, as stored keys.
    pub fn answer(&self, predicted: Option<Predicted>) -> TestbedAnswer {
        let answer = TestbedAnswer::new(self.fed, self.throughput, self.payload, self.protocol_overhead())
            .with_outputs(self.comparison)
            .with_differences(self.differences.clone());
        match predicted {
            Some(Predicted::Plan { throughput, traffic }) => answer.with_plan(throughput, traffic),
            Some(Predicted::Layers { flow, paper }) => answer.with_models(flow, paper),
            None => answer,
        }
    }
}
