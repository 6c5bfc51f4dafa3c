//! `fogcut testbed`.

use serde::Serialize;

/// What a split flow did on real engines, beside what was predicted. Rates are bytes a second.
#[derive(Clone, Debug, Serialize)]
pub struct TestbedAnswer {
    measured: Measured,
    predicted: Option<Predicted>,
    models: Option<Models>,
    outputs: Option<Outputs>,
    differences: Vec<Difference>,
}

#[derive(Clone, Debug, Serialize)]
struct Measured {
    fed: f64,
    throughput: f64,
    traffic: f64,
    protocol_overhead: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Predicted {
    throughput: f64,
    traffic: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
struct Models {
    flow: Throughput,
    paper: Throughput,
}

#[derive(Clone, Debug, Serialize)]
struct Throughput {
    throughput: f64,
}

/// The split flow's outputs against the unsplit one's, in messages.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Outputs {
    /// What the unsplit flow put out.
    pub expected: u64,
    /// Those that the split one did not.
    pub missing: u64,
    /// Further copies of them.
    pub duplicates: u64,
    /// Others.
    pub unexpected: u64,
}

/// How what reached one node from one site differs from the unsplit flow's.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The site, unless the outputs are those of the whole fleet.
    pub site: Option<String>,
    /// The node.
    pub node: String,
    /// The counts there.
    pub outputs: Outputs,
    /// One of the messages, or how one was changed, for people.
    pub example: String,
}

impl TestbedAnswer {
    /// What the sources were `fed`, what reached the sinks, the payloads on all links, and the part that MQTT added.
    pub fn new(fed: f64, throughput: f64, traffic: f64, protocol_overhead: f64) -> Self {
        let measured = Measured { fed, throughput, traffic, protocol_overhead };
        Self { measured, predicted: None, models: None, outputs: None, differences: Vec::new() }
    }

    /// Adds what a plan predicts.
    #[must_use]
    pub fn with_plan(self, throughput: f64, traffic: f64) -> Self {
        Self { predicted: Some(Predicted { throughput, traffic: Some(traffic) }), ..self }
    }

    /// Adds the throughput that each model predicts of a three-layer deployment.
    #[must_use]
    pub fn with_models(self, flow: f64, paper: f64) -> Self {
        let predicted = Predicted { throughput: flow, traffic: None };
        let [flow, paper] = [flow, paper].map(|throughput| Throughput { throughput });
        Self { predicted: Some(predicted), models: Some(Models { flow, paper }), ..self }
    }

    /// Adds the comparison of outputs.
    #[must_use]
    pub fn with_outputs(self, outputs: Option<Outputs>) -> Self {
        Self { outputs, ..self }
    }

    /// Adds where the outputs differ.
    #[must_use]
    pub fn with_differences(self, differences: Vec<Difference>) -> Self {
        Self { differences, ..self }
    }
}
