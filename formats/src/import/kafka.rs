//! The text of Kafka Streams' `Topology.describe()`.

use std::path::Path;

use fogcut_words::{quoted, some_of};
use hashbrown::{HashMap, HashSet};

use super::sketch::{Part, Role, Sketch, repartition_barrier, too_large};
use crate::Error;

/// Each pattern is tried on each topic that the job writes, so their product is bounded.
const MOST_MATCHES: usize = 1_000_000;

/// How the DSL starts the name of a child of a branch that has no name of its own.
const BRANCH_CHILD: &str = "KSTREAM-BRANCHCHILD-";

struct Node<'a> {
    line: usize,
    /// What stands in brackets after its name, past the colon.
    detail: &'a str,
    is_global: bool,
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}

fn list(detail: &str) -> Option<&str> {
    detail.strip_prefix('[')?.strip_suffix(']')
}

/// The topics that a source lists, or `None` if it has a pattern. A pattern can stand in square brackets too, as
/// `[a-z]+-[0-9]` does, but has characters that Kafka allows in no topic's name.
fn topics(detail: &str) -> Option<HashSet<&str>> {
    let topics: HashSet<&str> = names(list(detail)?).collect();
    let is_legal = |topic: &&str| topic.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
    topics.iter().all(is_legal).then_some(topics)
}

pub(super) fn read(path: &Path, text: &str) -> Result<Sketch, Error> {
    let (mut sketch, mut nodes, mut index_of) = (Sketch::default(), Vec::new(), HashMap::new());
    let (mut arrows, mut is_global, mut started) = (Vec::new(), false, false);
    for (line, content) in (1..).zip(text.lines().map(str::trim)) {
        let fault = |cause: String| Error::new(path, cause).on_line(line);
        let (word, rest) = content.split_once(':').unwrap_or((content, ""));
        let role = match word {
            "Source" => Role::Source,
            "Processor" => Role::Operator,
            "Sink" => Role::Sink,
            "Sub-topology" => {
                (is_global, started) = (rest.contains("global store"), true);
                continue;
            }
            _ if !started || content.is_empty() || matches!(word, "Global Stores" | "none" | "Topology") => {
                continue;
            }
            _ => {
                let arrow = ["-->", "<--"]
                    .into_iter()
                    .find_map(|arrow| Some((arrow == "-->", content.strip_prefix(arrow)?)));
                let ((is_forward, others), node) =
                    arrow.zip(nodes.len().checked_sub(1)).ok_or_else(|| {
                        fault(format!("{} is not a source, processor, sink or arrow", quoted(content)))
                    })?;
                arrows.extend(names(others).map(|other| (line, node, other, is_forward)));
                continue;
            }
        };
        let parts = rest
            .strip_suffix(')')
            .and_then(|rest| rest.split_once('('))
            .and_then(|(name, inside)| Some((name.trim(), inside.split_once(':')?.1.trim())));
        let (name, detail) = parts.ok_or_else(|| {
            fault(format!("the {} has no topics or stores in brackets after its name", word.to_lowercase()))
        })?;
        if index_of.insert(name, sketch.add(Part::new(name, role))).is_some() {
            return Err(fault(format!("two nodes are named {}", quoted(name))));
        }
        nodes.push(Node { line, detail, is_global });
    }

    let mut edges = std::collections::BTreeSet::new();
    for (line, node, name, is_forward) in arrows {
        match index_of.get(name) {
            Some(&other) => edges.insert(if is_forward { (node, other) } else { (other, node) }),
            None if name == "none" => continue,
            None => {
                return Err(Error::new(
                    path,
                    format!("the arrow leads to the unknown node {}; is the text cut short?", quoted(name)),
                )
                .on_line(line));
            }
        };
    }
    for &(from, to) in &edges {
        if sketch.parts[to].role == Role::Source || sketch.parts[from].role == Role::Sink {
            return Err(
                Error::new(path, "an arrow leads into a source, or out of a sink").on_line(nodes[to].line)
            );
        }
        sketch.parts[to].inputs.push((from, 1.0));
    }
    sketch.check_size(path)?;
    for (index, (part, node)) in
        sketch.parts.iter_mut().zip(&nodes).enumerate().filter(|(_, (part, _))| part.role == Role::Operator)
    {
        part.barrier = match names(list(node.detail).unwrap_or(node.detail)).next() {
            _ if node.is_global => Some("it fills a global store, which holds its whole topic".into()),
            Some(store) => {
                Some(format!("it keeps the state store {}, which needs every record of a key", quoted(store)))
            }
            None => edges
                .range((index, 0)..(index + 1, 0))
                .next()
                .is_none()
                .then(|| "it ends the stream, so its work is a side effect".into()),
        };
    }
    split_branches(&mut sketch);
    join_topics(path, &mut sketch, &nodes)?;
    leave_out_global_topics(&mut sketch, &nodes);
    Ok(sketch)
}

/// A branch sends each record to one child, where any other processor sends it to all. The text does not say which
/// a processor is, but the DSL names a branch's children after it, or else with a prefix of their own.
fn split_branches(sketch: &mut Sketch) {
    let mut children = vec![Vec::new(); sketch.parts.len()];
    for (child, part) in sketch.parts.iter().enumerate() {
        part.inputs.iter().for_each(|&(parent, _)| children[parent].push(child));
    }
    let mut branches = Vec::new();
    for (parent, children) in children.iter().enumerate().filter(|(_, children)| children.len() > 1) {
        let name = sketch.parts[parent].name.clone();
        let is_stateless =
            sketch.parts[parent].role == Role::Operator && sketch.parts[parent].barrier.is_none();
        let is_arm = |&child: &usize| {
            let part = &sketch.parts[child];
            let is_named_so = part.name.starts_with(&name) || part.name.starts_with(BRANCH_CHILD);
            is_named_so && part.role == Role::Operator && part.inputs.len() == 1
        };
        if !is_stateless || !children.iter().all(is_arm) {
            continue;
        }
        for &child in children {
            sketch.parts[child].inputs[0].1 = 1.0 / children.len() as f64;
        }
        sketch.parts[parent].output_is_assumed = true;
        branches.push(name);
    }
    if !branches.is_empty() {
        sketch.warnings.push(format!(
            "{} is taken for a branch, and assumed to split its records evenly; give each child its share",
            some_of(branches)
        ));
    }
}

/// Joins sub-topologies wherever the job reads a topic that it writes.
fn join_topics(path: &Path, sketch: &mut Sketch, nodes: &[Node]) -> Result<(), Error> {
    let of_role =
        |role| (0..nodes.len()).filter(|&index| sketch.parts[index].role == role).collect::<Vec<_>>();
    let (sources, sinks) = (of_role(Role::Source), of_role(Role::Sink));
    if sources.len() * sinks.len() > MOST_MATCHES {
        return Err(too_large(path));
    }
    for source in sources {
        let topics = topics(nodes[source].detail);
        let pattern = topics.is_none().then(|| {
            regex_lite::RegexBuilder::new(&format!("^(?:{})$", nodes[source].detail))
                .size_limit(1 << 16)
                .build()
        });
        if matches!(pattern, Some(Err(_))) {
            sketch.warnings.push(format!(
                "the pattern {} cannot be read, so it is taken to match none of the job's own topics",
                quoted(nodes[source].detail)
            ));
        }
        // Kafka puts the application's id in front of its own topics' names, where no pattern here can see it.
        let matches = |topic: &str| {
            pattern.iter().flatten().any(|pattern| {
                topic.len() < 250 && !topic.ends_with("-repartition") && pattern.is_match(topic)
            })
        };
        let reads =
            |topic: &str| topics.as_ref().is_some_and(|topics| topics.contains(topic)) || matches(topic);
        let writers: Vec<usize> = sinks.iter().copied().filter(|&sink| reads(nodes[sink].detail)).collect();
        let Some(&first) = writers.first() else { continue };
        writers.iter().for_each(|&sink| sketch.parts[sink].role = Role::Relay);
        let mut inputs: Vec<(usize, f64)> = writers.iter().map(|&sink| (sink, 1.0)).collect();
        if topics.is_none_or(|topics| {
            topics.iter().any(|topic| writers.iter().all(|&sink| nodes[sink].detail != *topic))
        }) {
            inputs.push((sketch.add(sketch.parts[source].clone()), 1.0));
        }
        let barrier = Some(repartition_barrier(nodes[first].detail));
        sketch.parts[source] = Part { role: Role::Relay, inputs, barrier, ..sketch.parts[source].clone() };
    }
    Ok(())
}

/// A global store's topic is reference data, which the sites do not produce.
fn leave_out_global_topics(sketch: &mut Sketch, nodes: &[Node]) {
    let is_global = |index: usize| nodes.get(index).is_some_and(|node| node.is_global);
    let sources: Vec<usize> =
        (0..sketch.parts.len()).filter(|&index| sketch.parts[index].role == Role::Source).collect();
    if sources.iter().any(|&index| is_global(index)) && !sources.iter().all(|&index| is_global(index)) {
        sources.iter().for_each(|&index| sketch.parts[index].volume = Some(f64::from(!is_global(index))));
        sketch.warnings.push("a global store's topic is assumed not to come from the sites, and the other sources to split their streams evenly".into());
    }
}
