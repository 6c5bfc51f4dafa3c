//! A job's vertices and edges, from the JSON of an execution plan or of the REST API.

use fogcut_solver::limits::{EDGES, NODES};
use fogcut_words::quoted;
use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::chain::{self, Chained};
use crate::Error;
use crate::import::sketch::too_large;
use crate::text::Text;
use crate::value::Name;

#[derive(Deserialize)]
struct JobEntry {
    name: Option<String>,
    nodes: Option<Vec<NodeEntry>>,
    plan: Option<Box<JobEntry>>,
    #[serde(default)]
    vertices: Vec<VertexEntry>,
}

#[derive(Deserialize)]
struct NodeEntry {
    id: Name,
    /// The operator's name, in an execution plan.
    #[serde(rename = "type")]
    operator: Option<String>,
    description: Option<String>,
    #[serde(default)]
    parallelism: Value,
    #[serde(default, alias = "predecessors")]
    inputs: Vec<InputEntry>,
    step_function: Option<Value>,
}

#[derive(Deserialize)]
struct InputEntry {
    id: Name,
    #[serde(default)]
    ship_strategy: String,
}

#[derive(Deserialize)]
struct VertexEntry {
    id: Name,
    name: String,
    #[serde(default)]
    parallelism: Value,
    #[serde(default)]
    metrics: Value,
}

impl VertexEntry {
    /// A time can be the string "NaN", and a count can be flagged as incomplete.
    fn metric(&self, name: &str) -> Option<f64> {
        let value = self.metrics[name].as_f64().or_else(|| self.metrics[name].as_str()?.parse().ok());
        value.filter(|&value| value >= 0.0 && self.metrics[format!("{name}-complete")] != false)
    }
}

/// A chain of operators, which Flink runs and measures as one.
pub(super) struct Vertex {
    pub operators: Vec<Chained>,
    /// Whether its first operator is a source.
    pub is_source: bool,
    /// Whether it writes to an outside system, and yet passes a stream on.
    pub writes_outside: bool,
    /// Whether it only finishes what a sink has written, and so is no part of the stream.
    pub is_bookkeeping: bool,
    pub parallelism: f64,
    pub read_bytes: Option<f64>,
    pub write_bytes: Option<f64>,
    pub read_records: Option<f64>,
    pub write_records: Option<f64>,
    pub busy_seconds: Option<f64>,
}

impl Vertex {
    fn new(node: &NodeEntry, details: Option<&VertexEntry>) -> Self {
        let description = node.description.as_deref().unwrap_or(&node.id.0).replace("<br/>", "\n");
        let operators = match &node.operator {
            Some(name) => vec![Chained::new(name, None)],
            None => chain::parse(
                details.map(|details| details.name.as_str()),
                &html_escape::decode_html_entities(&description),
            ),
        };
        // The plan has the parallelism that was asked for, and the details the one that ran.
        let parallelisms = details.map(|details| &details.parallelism).into_iter().chain([&node.parallelism]);
        let metric = |name| details?.metric(name);
        Self {
            operators,
            is_source: node.inputs.is_empty(),
            writes_outside: false,
            is_bookkeeping: false,
            parallelism: parallelisms.filter_map(Value::as_f64).find(|&tasks| tasks >= 1.0).unwrap_or(1.0),
            read_bytes: metric("read-bytes"),
            write_bytes: metric("write-bytes"),
            read_records: metric("read-records"),
            write_records: metric("write-records"),
            busy_seconds: metric("accumulated-busy-time").map(|milliseconds| milliseconds / 1000.0),
        }
    }

    pub fn name(&self) -> String {
        self.operators.iter().map(|operator| operator.name.as_str()).collect::<Vec<_>>().join(" -> ")
    }

    pub fn sinks(&self) -> impl Iterator<Item = &Chained> {
        self.operators.iter().filter(|operator| operator.is_sink)
    }

    /// Whether one of its operators is chained straight to a source.
    pub fn reads_source(&self, operator: &Chained) -> bool {
        self.is_source && operator.parent == Some(0)
    }

    fn is_iteration(&self) -> bool {
        let starts = |start| self.operators.iter().any(|operator| operator.name.starts_with(start));
        starts("IterationSource") || starts("IterationSink")
    }
}

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// How records are dealt to the reader's tasks, such as `HASH`.
    pub strategy: String,
}

pub(super) struct Job {
    pub name: Option<String>,
    pub vertices: Vec<Vertex>,
    /// In the order of their readers.
    pub edges: Vec<Edge>,
}

impl Job {
    pub fn read(text: &Text) -> Result<Self, Error> {
        let file: JobEntry = text.parse()?;
        let fault = |cause: String| Error::new(&text.path, cause);
        let plan = file.plan.as_deref().unwrap_or(&file);
        let Some(nodes) = &plan.nodes else {
            return Err(fault("this JSON has no \"nodes\" or \"plan\", so it is not a Flink job".into()));
        };
        if nodes.len() > NODES || nodes.iter().map(|node| node.inputs.len()).sum::<usize>() > EDGES {
            return Err(too_large(&text.path));
        }
        let index_of = index_by_id(nodes.iter().map(|node| &node.id)).map_err(fault)?;
        let details: HashMap<&str, &VertexEntry> =
            file.vertices.iter().map(|vertex| (vertex.id.0.as_str(), vertex)).collect();

        let mut job =
            Self { name: file.name.clone().or(plan.name.clone()), vertices: Vec::new(), edges: Vec::new() };
        let mut operators = 0;
        for (to, node) in nodes.iter().enumerate() {
            let vertex = Vertex::new(node, details.get(node.id.0.as_str()).copied());
            if node.step_function.is_some() || vertex.is_iteration() {
                return Err(fault(format!(
                    "the job has a cycle: {} is part of an iteration",
                    quoted(&vertex.name())
                )));
            }
            operators += vertex.operators.len();
            if operators > NODES {
                return Err(too_large(&text.path));
            }
            job.vertices.push(vertex);
            for InputEntry { id: Name(id), ship_strategy } in &node.inputs {
                let unknown =
                    || fault(format!("node {} reads the unknown node {}", quoted(&node.id.0), quoted(id)));
                let from = *index_of.get(id.as_str()).ok_or_else(unknown)?;
                job.edges.push(Edge { from, to, strategy: ship_strategy.clone() });
            }
        }
        Ok(job)
    }

    pub fn inputs(&self, vertex: usize) -> impl Iterator<Item = &Edge> {
        let first = self.edges.partition_point(|edge| edge.to < vertex);
        self.edges[first..].iter().take_while(move |edge| edge.to == vertex)
    }

    /// The stream's vertices. The REST API lists them downstream first, and a person reads them the other way.
    pub fn upstream_first(&self) -> Vec<usize> {
        let mut order: Vec<usize> =
            (0..self.vertices.len()).filter(|&vertex| !self.vertices[vertex].is_bookkeeping).collect();
        let backward = self.edges.iter().filter(|edge| edge.from > edge.to).count();
        if 2 * backward > self.edges.len() {
            order.reverse();
        }
        order
    }
}

pub(super) fn index_by_id<'a>(
    ids: impl Iterator<Item = &'a Name>,
) -> Result<HashMap<&'a str, usize>, String> {
    let mut index_of = HashMap::new();
    for (index, Name(id)) in ids.enumerate() {
        if index_of.insert(id.as_str(), index).is_some() {
            return Err(format!("two nodes have the id {}", quoted(id)));
        }
    }
    Ok(index_of)
}
