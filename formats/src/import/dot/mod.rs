//! A Graphviz drawing. Nodes with no arrow in are sources, and those with no arrow out are sinks.

mod drawing;
mod parser;
mod tokens;

use std::path::Path;

use drawing::{Attributes, Drawing, Node};
use fogcut_words::{quoted, some_of};
pub(super) use parser::is_dot;

use super::sketch::{Part, Role, Sketch, repartition_barrier};
use crate::Error;
use crate::units::{self, Dimension};

/// A longer attribute is prose, and is not searched: as a default, it would be searched again for each edge.
const LONGEST_TAG: usize = 100;

/// An edge that is drawn, in the direction of its arrow.
struct Stream<'a> {
    from: usize,
    to: usize,
    attributes: &'a Attributes,
}

pub(super) fn read(path: &Path, text: &str) -> Result<Sketch, Error> {
    let drawing = parser::parse(path, text)?;
    let nodes = &drawing.nodes;
    let mut sketch = Sketch { name: drawing.name.clone(), ..Sketch::default() };
    let mut streams = streams(&drawing, &mut sketch.warnings).map_err(|cause| Error::new(path, cause))?;
    let kafka = KafkaDrawing::recognise(nodes, &mut streams);

    let mut has_input = vec![false; nodes.len()];
    let mut has_output = vec![false; nodes.len()];
    for stream in &streams {
        has_output[stream.from] = true;
        has_input[stream.to] = true;
    }
    let mut unconnected = Vec::new();
    let mut sources_with_figures = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let mut part =
            part(node).map_err(|cause| Error::new(path, format!("node {}: {cause}", quoted(&node.name))))?;
        let has_figures = part.selectivity.or(part.cost).or(part.speed).is_some() || part.barrier.is_some();
        part.role = match (has_input[index], has_output[index]) {
            (false, false) => {
                unconnected.push(&node.name);
                Role::Relay
            }
            (false, true) => {
                sources_with_figures.extend(has_figures.then_some(&node.name));
                Role::Source
            }
            // A node with an operator's figures is one, even at an end of the graph.
            (true, false) if !has_figures => Role::Sink,
            (true, true) if kafka.is_hop(node) => Role::Relay,
            (true, _) => Role::Operator,
        };
        if part.role == Role::Relay && kafka_kind(node) == Some(TOPIC) {
            part.barrier = Some(repartition_barrier(&node.name));
        } else if kafka.has_store[index] && node.attributes.get("replicable").is_none() {
            part.barrier = Some("it keeps a state store, which needs every record of a key".into());
        }
        sketch.add(part);
    }
    for stream in &streams {
        let reader = &nodes[stream.to];
        connect(&mut sketch.parts[stream.to], reader, stream)
            .map_err(|cause| Error::new(path, format!("the edge into {}: {cause}", quoted(&reader.name))))?;
    }

    if !unconnected.is_empty() {
        sketch.warnings.push(format!("left out {}, which no stream flows through", some_of(unconnected)));
    }
    if !sources_with_figures.is_empty() {
        let names = some_of(sources_with_figures);
        sketch
            .warnings
            .push(format!("the figures of {names} had no effect: a node with no edge in is a source"));
    }
    if !drawing.misspelt.is_empty() {
        let names = some_of(&drawing.misspelt);
        sketch.warnings.push(format!("the attribute {names} had no effect; is it misspelt?"));
    }
    Ok(sketch)
}

fn tag<'a>(attributes: &'a Attributes, key: &str) -> Option<&'a str> {
    attributes.get(key).filter(|text| text.len() <= LONGEST_TAG)
}

/// The edges that are streams. An invisible one only steers the layout.
fn streams<'a>(drawing: &'a Drawing, warnings: &mut Vec<String>) -> Result<Vec<Stream<'a>>, String> {
    let is_invisible =
        |style: &str| style.split([',', ' ']).any(|word| ["invis", "invisible"].contains(&word));
    let mut streams = Vec::new();
    let mut unclear = Vec::new();
    for edge in drawing.edges.iter().filter(|edge| !tag(&edge.attributes, "style").is_some_and(is_invisible))
    {
        let (tail, head) = (&drawing.nodes[edge.tail].name, &drawing.nodes[edge.head].name);
        let (from, to) = match edge.attributes.get("dir") {
            Some("forward") => (edge.tail, edge.head),
            Some("back") => (edge.head, edge.tail),
            _ if !drawing.is_directed => {
                return Err(format!(
                    "the edge between {} and {} is undirected, so it does not say which way data flows; \
                     use `digraph` and `->`",
                    quoted(tail),
                    quoted(head)
                ));
            }
            dir => {
                unclear.extend(matches!(dir, Some("none" | "both")).then_some(head));
                (edge.tail, edge.head)
            }
        };
        streams.push(Stream { from, to, attributes: &edge.attributes });
    }
    if !unclear.is_empty() {
        let heads = some_of(unclear);
        warnings.push(format!(
            "an edge into {heads} has no arrow, or two, so its data is taken to flow as `->` is written"
        ));
    }
    Ok(streams)
}

/// How kprojekt, which draws Kafka Streams jobs, starts the name of each kind of node. A store's has no such start.
const TOPIC: &str = "t_";
const SOURCE: &str = "s_";
const PROCESSOR: &str = "p_";
const SINK: &str = "k_";

fn kafka_kind(node: &Node) -> Option<&'static str> {
    [TOPIC, SOURCE, PROCESSOR, SINK].into_iter().find(|start| node.name.starts_with(start))
}

/// What a drawing by kprojekt says beyond its arrows.
struct KafkaDrawing {
    is_recognised: bool,
    has_store: Vec<bool>,
}

impl KafkaDrawing {
    /// Also takes out the edges that only tie a processor to its store.
    fn recognise(nodes: &[Node], streams: &mut Vec<Stream>) -> Self {
        let kinds = |stream: &Stream| [stream.from, stream.to].map(|node| kafka_kind(&nodes[node]));
        let is_recognised = streams.iter().any(|stream| kinds(stream) == [Some(TOPIC), Some(SOURCE)]);
        let is_cylinder =
            |node: &Node| tag(&node.attributes, "image").is_some_and(|image| image.contains("cylinder"));
        let mut has_store: Vec<bool> = nodes.iter().map(is_cylinder).collect();
        for tie in streams.extract_if(.., |stream| is_recognised && kinds(stream).contains(&None)) {
            has_store[tie.from] = true;
            has_store[tie.to] = true;
        }
        Self { is_recognised, has_store }
    }

    /// Whether the node only stands for a stream's way through a topic.
    fn is_hop(&self, node: &Node) -> bool {
        self.is_recognised && kafka_kind(node) != Some(PROCESSOR)
    }
}

fn connect(part: &mut Part, node: &Node, stream: &Stream) -> Result<(), String> {
    let share = figure(stream.attributes, "share", Dimension::Ratio)?;
    part.inputs.push((stream.from, share.unwrap_or(1.0)));
    let is_shuffle =
        |label: &&str| label.contains("distributed") || ["hash", "keyby"].contains(&&*label.to_lowercase());
    if let Some(label) = tag(stream.attributes, "label").filter(is_shuffle)
        && node.attributes.get("replicable").is_none()
    {
        part.barrier = Some(format!("it reads a keyed shuffle ({label}), so it needs the whole stream"));
    }
    Ok(())
}

fn figure(attributes: &Attributes, key: &str, dimension: Dimension) -> Result<Option<f64>, String> {
    let read = |text| units::read(text, dimension).map_err(|cause| format!("{key}: {cause}"));
    attributes.get(key).map(read).transpose()
}

/// An operator with the node's own figures.
fn part(Node { name, attributes }: &Node) -> Result<Part, String> {
    let barrier = match attributes.get("replicable").map(str::to_lowercase).as_deref() {
        None | Some("true" | "yes" | "1") => None,
        Some("false" | "no" | "0") => Some("the graph says so".into()),
        Some(other) => return Err(format!("replicable is {}, but must be true or false", quoted(other))),
    };
    Ok(Part {
        selectivity: figure(attributes, "selectivity", Dimension::Ratio)?,
        cost: figure(attributes, "cost", Dimension::Ratio)?,
        speed: figure(attributes, "speed", Dimension::Rate)?,
        volume: figure(attributes, "share", Dimension::Ratio)?,
        barrier,
        ..Part::new(name, Role::Operator)
    })
}
