//! What passes through an application's nodes, given what its sources emit.

use super::{Application, Edge, NodeId};

/// The rates inside an application. See [`Application::flows`].
#[derive(Clone, Debug)]
pub struct Flows {
    source_rates: Vec<f64>,
    loads: Vec<f64>,
    outputs: Vec<f64>,
}

impl Flows {
    pub(super) fn new(application: &Application, source_rates: &[f64]) -> Self {
        let operators = application.operators();
        let mut flows = Self {
            source_rates: source_rates[..application.sources().len()].to_vec(),
            loads: vec![0.0; operators.len()],
            outputs: vec![0.0; operators.len()],
        };
        for &operator in application.order() {
            let inputs = &application.edges()[application.inputs_of(operator)];
            let load: f64 = inputs.iter().map(|edge| flows.carried(edge)).sum();
            flows.loads[operator] = load;
            flows.outputs[operator] = load * operators[operator].selectivity;
        }
        flows
    }

    /// The flows for each byte a second of one source, with the others silent.
    pub(crate) fn of_source(application: &Application, source: usize) -> Self {
        let mut rates = vec![0.0; application.sources().len()];
        rates[source] = 1.0;
        Self::new(application, &rates)
    }

    /// What an operator reads. It is *idle* if this is 0, and otherwise *busy*.
    #[inline]
    pub fn load(&self, operator: usize) -> f64 {
        self.loads[operator]
    }

    /// What a node emits.
    #[inline]
    pub fn emitted(&self, node: NodeId) -> f64 {
        match node {
            NodeId::Source(source) => self.source_rates[source],
            NodeId::Operator(operator) => self.outputs[operator],
            NodeId::Sink(_) => 0.0,
        }
    }

    /// What an edge carries.
    #[inline]
    pub fn carried(&self, edge: &Edge) -> f64 {
        self.emitted(edge.from) * edge.share
    }
}
