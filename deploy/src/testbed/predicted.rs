//! What is predicted of a split, to set beside what the testbed measures.

use fogcut_formats::answers::TestbedAnswer;
use fogcut_solver::throughput::{Deployment, Model};
use fogcut_solver::{Error, NodeId, Plan, Problem, check};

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
