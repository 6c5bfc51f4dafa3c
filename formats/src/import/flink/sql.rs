//! Flink SQL's plans: the JSON of `COMPILE PLAN`, and the text of `EXPLAIN`.

use std::path::Path;

use fogcut_words::quoted;
use hashbrown::HashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::chain::tree_line;
use super::job::index_by_id;
use super::shuffle_barrier;
use crate::Error;
use crate::import::sketch::{Part, Role, Sketch};
use crate::text::Text;
use crate::value::Name;

const FIRST_HEADING: &str = "== Abstract Syntax Tree ==";
const TREE_HEADING: &str = "== Optimized Execution Plan ==";
/// `EXPLAIN JSON_EXECUTION_PLAN` adds this section, which has the operators as they will run.
const JSON_HEADING: &str = "== Physical Execution Plan ==";

#[derive(Deserialize)]
struct CompiledPlan {
    nodes: Vec<NodeEntry>,
    edges: Vec<EdgeEntry>,
}

#[derive(Deserialize)]
struct NodeEntry {
    id: Name,
    description: String,
    #[serde(default, rename = "inputProperties")]
    input_properties: Value,
}

#[derive(Deserialize)]
struct EdgeEntry {
    source: Name,
    target: Name,
}

pub(super) fn is_compiled_plan(text: &Text) -> Result<bool, Error> {
    #[derive(Deserialize)]
    struct Marker {
        #[serde(rename = "flinkVersion")]
        version: Option<IgnoredAny>,
    }
    Ok(text.parse::<Marker>()?.version.is_some())
}

pub(super) fn read_compiled_plan(text: &Text) -> Result<Sketch, Error> {
    let plan: CompiledPlan = text.parse()?;
    let fault = |cause: String| Error::new(&text.path, cause);
    let index_of = index_by_id(plan.nodes.iter().map(|node| &node.id)).map_err(fault)?;
    let find = |Name(id): &Name| {
        index_of
            .get(id.as_str())
            .copied()
            .ok_or_else(|| fault(format!("an edge has the unknown node {}", quoted(id))))
    };
    let mut inputs = vec![Vec::new(); plan.nodes.len()];
    for edge in &plan.edges {
        inputs[find(&edge.target)?].push(find(&edge.source)?);
    }
    let mut sketch = Sketch::default();
    for (node, inputs) in plan.nodes.iter().zip(inputs) {
        let mut part = part(&node.description, inputs);
        part.name += &format!("[{}]", node.id.0);
        // This is what Flink acts on, where the description is only for people.
        let required = node.input_properties[0]["requiredDistribution"]["type"].as_str();
        if let Some(kind @ ("HASH" | "SINGLETON" | "BROADCAST")) = required {
            part.barrier = shuffle_barrier(kind);
        }
        sketch.add(part);
    }
    whole(&text.path, sketch)
}

/// Refuses a plan in which an operator has no input.
fn whole(path: &Path, sketch: Sketch) -> Result<Sketch, Error> {
    match sketch.parts.iter().find(|part| part.role != Role::Source && part.inputs.is_empty()) {
        Some(part) => {
            Err(Error::new(path, format!("{} has no input; is the plan cut short?", quoted(&part.name))))
        }
        None => Ok(sketch),
    }
}

pub(in crate::import) fn is_explanation(text: &str) -> bool {
    [FIRST_HEADING, TREE_HEADING, JSON_HEADING].iter().any(|heading| text.contains(heading))
}

/// The JSON in an explanation, after as many empty lines as keep it on its own line numbers.
pub(super) fn execution_plan_json(text: &str) -> Option<String> {
    let (before, section) = text.split_once(JSON_HEADING)?;
    let json = section.rfind('}').map_or(section, |end| &section[..=end]);
    Some("\n".repeat(before.matches('\n').count()) + json)
}

/// A line of the tree whose inputs, which are drawn below it, are still being read.
struct Unfinished<'a> {
    depth: usize,
    description: &'a str,
    inputs: Vec<usize>,
}

#[derive(Default)]
struct TreeReader<'a> {
    sketch: Sketch,
    unfinished: Vec<Unfinished<'a>>,
    /// The parts that several others read, by their `reuse_id`.
    reused: HashMap<&'a str, usize>,
}

impl TreeReader<'_> {
    fn finish_down_to(&mut self, depth: usize) {
        while let Some(node) = self.unfinished.pop_if(|node| node.depth >= depth) {
            let index = self.sketch.add(part(node.description, node.inputs));
            self.reused.extend(argument(node.description, "reuse_id").map(|id| (id, index)));
            self.feed(index);
        }
    }

    fn feed(&mut self, input: usize) {
        if let Some(reader) = self.unfinished.last_mut() {
            reader.inputs.push(input);
        }
    }
}

/// Reads the optimised plan, which is drawn as a tree for each sink, with the sources as its leaves.
pub(super) fn read_tree(path: &Path, text: &str) -> Result<Sketch, Error> {
    let mut lines = (1..).zip(text.lines());
    if !lines.any(|(_, line)| line.contains(TREE_HEADING)) {
        let cause = format!(
            "this is Flink SQL's EXPLAIN, but has no section {}; is it cut short?",
            quoted(TREE_HEADING)
        );
        return Err(Error::new(path, cause));
    }
    let mut reader = TreeReader::default();
    for (number, line) in lines.take_while(|(_, line)| !line.starts_with("==")) {
        let fault = |cause: String| Error::new(path, cause).on_line(number);
        let (depth, description) = tree_line(line.trim_end());
        // A client prints a frame around the plan, and a count of rows.
        if depth == 0 && !is_operator_kind(kind(description)) {
            continue;
        }
        reader.finish_down_to(depth);
        if depth != reader.unfinished.last().map_or(0, |above| above.depth + 1) {
            return Err(fault("this line is not indented one step under the operator that reads it".into()));
        }
        if kind(description) == "Reused" {
            let id = argument(description, "reference_id").unwrap_or_default();
            let unknown = || fault(format!("no operator above has the reuse_id {}", quoted(id)));
            reader.feed(*reader.reused.get(id).ok_or_else(unknown)?);
        } else {
            reader.unfinished.push(Unfinished { depth, description, inputs: Vec::new() });
        }
    }
    reader.finish_down_to(0);
    whole(path, reader.sketch)
}

/// `Calc`, of `Calc(select=[id])`.
fn kind(description: &str) -> &str {
    description.split_once('(').map_or(description, |(kind, _)| kind)
}

fn is_operator_kind(kind: &str) -> bool {
    kind.starts_with(|c: char| c.is_ascii_uppercase()) && kind.chars().all(|c| c.is_ascii_alphanumeric())
}

/// What follows `(key=[` in a description, up to the next closing bracket.
fn argument<'a>(description: &'a str, key: &str) -> Option<&'a str> {
    let (_, value) = description.rsplit_once(&format!("({key}=["))?;
    value.split(']').next()
}

/// A scan has `table=[[catalog, database, name, options…]]`, and a sink `table=[catalog.database.name]`.
fn table(description: &str) -> Option<&str> {
    let table = argument(description, "table")?;
    match table.strip_prefix('[') {
        Some(list) => list.split(", ").take(3).last(),
        None => table.rsplit('.').next(),
    }
}

fn part(description: &str, inputs: Vec<usize>) -> Part {
    let kind = kind(description);
    let table = table(description).unwrap_or(kind);
    let is_source = inputs.is_empty() && ["Scan", "Source", "Values"].iter().any(|word| kind.contains(word));
    let mut part = match kind {
        _ if is_source => Part::new(&format!("Source: {table}"), Role::Source),
        "Sink" | "LegacySink" => Part::new(&format!("Sink: {table}"), Role::Sink),
        "Exchange" | "Union" => Part::new(kind, Role::Relay),
        _ => Part::new(kind, Role::Operator),
    };
    if kind == "Exchange" {
        let distribution = argument(description, "distribution").unwrap_or_default();
        part.barrier = match distribution.split('[').next().unwrap_or_default() {
            "any" | "forward" | "keep_input_as_is" => None,
            other => shuffle_barrier(&other.to_uppercase()),
        };
    }
    part.inputs = inputs.into_iter().map(|input| (input, 1.0)).collect();
    part
}
