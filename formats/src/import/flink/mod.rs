//! Flink's execution plan, the REST API's plan and job details, and Flink SQL's plans.

mod chain;
mod counts;
mod job;
mod sinks;
mod sql;

use std::path::Path;

use counts::Flows;
use fogcut_words::some_of;
use job::{Edge, Job, Vertex};
pub(super) use sql::is_explanation;

use super::sketch::{Part, Role, Sketch};
use crate::Error;
use crate::text::Text;

/// A source whose records are within this part of the size of what it read is taken to pass them on as they are.
const SAME_SIZE: f64 = 0.05;

/// Reads any of the plans that are JSON.
pub(super) fn read(text: &Text) -> Result<Sketch, Error> {
    if sql::is_compiled_plan(text)? {
        return sql::read_compiled_plan(text);
    }
    let mut job = Job::read(text)?;
    sinks::find(&mut job);
    Ok(sketch(&job, &Flows::of(&job)))
}

/// Reads the text of SQL's `EXPLAIN`.
pub(super) fn read_explanation(path: &Path, text: &str) -> Result<Sketch, Error> {
    match sql::execution_plan_json(text) {
        Some(json) => read(&Text::json(path, json)),
        None => sql::read_tree(path, text),
    }
}

/// Why an operator behind an exchange, named as Flink names it, is not replicable.
fn shuffle_barrier(strategy: &str) -> Option<String> {
    let kind = match strategy {
        "" | "FORWARD" | "REBALANCE" | "RESCALE" | "SHUFFLE" => return None,
        "HASH" => "keyed",
        _ => "global",
    };
    Some(format!("it reads a {kind} shuffle ({strategy}), so it needs the whole stream"))
}

fn sketch(job: &Job, flows: &Flows) -> Sketch {
    let mut sketch = Sketch { name: job.name.clone(), ..Sketch::default() };
    let mut ports = vec![Ports::default(); job.vertices.len()];
    for index in job.upstream_first() {
        ports[index] = add_vertex(&mut sketch, job, flows, index);
    }
    for (edge, bytes) in job.edges.iter().zip(&flows.edge_bytes) {
        let Ports { outlet, outlet_share, .. } = ports[edge.from];
        let share = ratio(*bytes, flows.emitted[edge.from]).unwrap_or(1.0);
        sketch.parts[ports[edge.to].inlet].inputs.push((outlet, outlet_share * share));
    }
    sketch.message_size = message_size(job);

    let is_chain =
        |vertex: &&Vertex| vertex.operators.iter().filter(|operator| !operator.follows_sink).count() > 1;
    let chains = some_of(job.vertices.iter().filter(is_chain).map(Vertex::name));
    if !chains.is_empty() {
        sketch.warnings.push(format!(
            "chaining hides the operators inside {chains}, so they move as one. To see each, run the job with \
             pipeline.operator-chaining.enabled: false, or call env.disableOperatorChaining()"
        ));
    }
    sketch.warnings.extend(flows.warnings.iter().cloned());
    sketch
}

fn ratio(part: Option<f64>, whole: Option<f64>) -> Option<f64> {
    Some(part? / whole.filter(|&whole| whole > 0.0)?)
}

/// Where a vertex's edges join the parts that stand for it.
#[derive(Clone, Copy, Default)]
struct Ports {
    inlet: usize,
    outlet: usize,
    /// The part of the outlet's output that the vertex's fullest edge carries.
    outlet_share: f64,
}

/// Adds a vertex as a source, one operator and sinks, whichever of those it holds.
fn add_vertex(sketch: &mut Sketch, job: &Job, flows: &Flows, index: usize) -> Ports {
    let vertex = &job.vertices[index];
    let inlet = sketch.parts.len();
    let mut ports = Ports { inlet, outlet: inlet, outlet_share: 1.0 };
    let read = flows.read[index];
    let emitted = flows.emitted[index];
    let mut operator = operator(vertex, job.inputs(index), ratio(emitted, read));

    if vertex.is_source {
        // With no count of what it reads, what leaves the vertex is the only measure of the source.
        let is_guess = read.is_none() && (operator.is_some() || flows.is_doubtful[index]);
        let source = Part::new(&vertex.operators[0].name, Role::Source);
        sketch.add(Part { volume: read.or(emitted), output_is_assumed: is_guess, ..source });
        operator.iter_mut().for_each(|operator| operator.inputs.push((inlet, 1.0)));
    }
    if let Some(mut operator) = operator {
        operator.speed = ratio(read, vertex.busy_seconds);
        operator.output_is_assumed = flows.is_doubtful[index];
        if vertex.sinks().any(|sink| !vertex.reads_source(sink)) {
            // What a chained sink is sent is not counted. It is taken to be no less than the vertex reads, and
            // the edges out to carry the part of that which was counted.
            let counted = operator.selectivity.unwrap_or(1.0);
            operator.selectivity = Some(counted.max(1.0));
            operator.output_is_assumed = true;
            ports.outlet_share = counted.min(1.0);
        }
        ports.outlet = sketch.add(operator);
    }
    for sink in vertex.sinks() {
        let feeder = sink.parent.map(|_| if vertex.reads_source(sink) { inlet } else { ports.outlet });
        let inputs = feeder.map(|feeder| (feeder, 1.0)).into_iter().collect();
        sketch.add(Part { inputs, ..Part::new(&sink.name, Role::Sink) });
    }
    ports
}

/// All that a vertex does between its source or inputs and its sinks or outputs, if anything.
fn operator<'a>(
    vertex: &Vertex,
    mut inputs: impl Iterator<Item = &'a Edge>,
    selectivity: Option<f64>,
) -> Option<Part> {
    let steps = vertex.operators[usize::from(vertex.is_source)..].iter();
    let steps: Vec<&str> =
        steps.filter(|step| !step.is_sink && !step.follows_sink).map(|step| &*step.name).collect();
    let name = if steps.is_empty() {
        // A source that counts what it reads can emit records of another size.
        selectivity.filter(|selectivity| vertex.is_source && (selectivity - 1.0).abs() > SAME_SIZE)?;
        format!("{} (decode)", vertex.operators[0].name)
    } else {
        steps.join(" -> ")
    };
    let barrier = inputs.find_map(|edge| shuffle_barrier(&edge.strategy));
    let barrier = barrier.or_else(|| vertex.writes_outside.then(|| "it writes to an outside system".into()));
    Some(Part { selectivity, barrier, ..Part::new(&name, Role::Operator) })
}

/// The mean size of a record, over the sources that show it.
fn message_size(job: &Job) -> Option<f64> {
    let mut bytes = 0.0;
    let mut records = 0.0;
    for source in job.vertices.iter().filter(|vertex| vertex.is_source) {
        let is_alone = source.operators.len() == 1;
        let own_bytes =
            source.read_bytes.filter(|&bytes| bytes > 0.0).or(source.write_bytes.filter(|_| is_alone));
        let own_records = if is_alone { source.write_records } else { source.read_records };
        if let Some((own_bytes, own_records)) = own_bytes.zip(own_records.filter(|&records| records > 0.0)) {
            bytes += own_bytes;
            records += own_records;
        }
    }
    Some(bytes / records).filter(|size: &f64| size.is_normal())
}
