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

/// The highest rate that a split sustains, from `testbed --capacity`. Rates are messages a second, at all sources together.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CapacityAnswer {
    /// The host that had a core to itself.
    pub host: String,
    /// What got through.
    pub measured: f64,
    /// What the flow model gives.
    pub predicted: f64,
    /// What the paper's model gives.
    pub predicted_by_paper: f64,
    /// The mean bytes in a message.
    pub message_size: f64,
    /// The messages that were waiting or under way, on average in the first half of the run and in the second.
    pub queue: [f64; 2],
    /// What each host used.
    pub hosts: Vec<HostLoad>,
    /// The part of the other cores that the other hosts and the testbed used.
    pub other_cores: f64,
    /// Whether the host's core was full, and the others were not.
    #[serde(rename = "confirmed")]
    pub is_bottleneck: bool,
    /// Errors that the flows logged.
    pub errors: Vec<String>,
}

/// The cores that a host used.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HostLoad {
    /// Its name.
    pub name: String,
    /// Those of its engines.
    #[serde(rename = "engine_cores")]
    pub engine: f64,
    /// Those of its broker.
    #[serde(rename = "broker_cores")]
    pub broker: f64,
    /// What the flow model gives for both, at the measured rate.
    #[serde(rename = "predicted_cores")]
    pub predicted: Option<f64>,
}

impl HostLoad {
    /// A host's figures.
    pub fn new(name: &str, engine: f64, broker: f64, predicted: Option<f64>) -> Self {
        Self { name: name.to_owned(), engine, broker, predicted }
    }

    /// Those of its engines and its broker together.
    pub fn cores(&self) -> f64 {
        self.engine + self.broker
    }
}

/// A site's response times, from `testbed --response`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ResponseAnswer {
    /// The site, which had a core to itself.
    pub host: String,
    /// One for each load and sink.
    pub responses: Vec<Response>,
    /// Errors that the flows logged.
    pub errors: Vec<String>,
}

/// One sink's mean response time at one load. Times are in seconds.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Response {
    /// The part of the site's core, or of its uplink if that is fuller, that is predicted to be in use.
    pub load: f64,
    /// The part of its core that was.
    pub busy: f64,
    /// The messages a second that the site read.
    pub rate: f64,
    /// The sink.
    pub sink: String,
    /// How many messages reached it.
    pub messages: u64,
    /// What the formula gives.
    pub predicted: f64,
    /// What it gives for a tenth more load, as when a plan is made with that headroom.
    pub predicted_with_headroom: f64,
    /// What they took, if there were any.
    pub measured: Option<f64>,
    /// The sink's deadline, if it has one.
    pub deadline: Option<f64>,
}
