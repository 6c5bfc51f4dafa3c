//! A deployment's machines and links as a Graphviz graph, with the bottlenecks in red.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use fogcut_solver::NodeId;
use fogcut_solver::throughput::{Bottleneck, Deployment, Layer, Prediction};
use fogcut_words::{count, show_percent, show_rate};
use hashbrown::{HashMap, HashSet};

use super::dot::{STYLE, label};

const FULL: &str = ", color=\"#c0392b\", fontcolor=\"#c0392b\", penwidth=3";
/// The pairs of machines with no link that are looked at, beyond one for each machine.
const MOST_UNLINKED_HOPS: usize = 500;
/// With more machines than this, those that run the same nodes share a box.
const MOST_DRAWN_APART: usize = 12;

/// Draws each machine with what it runs and how busy it is, and each link with what it carries. In a large deployment,
/// the machines of a layer that run the same nodes are drawn as one, as are a plan's sites that have the same cut.
///
/// # Errors
/// `out` fails.
pub fn write_deployment_dot(
    mut out: impl Write,
    deployment: &Deployment,
    prediction: &Prediction,
) -> io::Result<()> {
    let drawing = Drawing::new(deployment, prediction);
    let is_over_budget = prediction.bottlenecks.contains(&Bottleneck::Budget);
    let remark = if is_over_budget { "; the bandwidth budget is the bottleneck" } else { "" };
    let title = label([format!("throughput {}{remark}", show_rate(prediction.throughput))]);
    writeln!(out, "digraph fogcut {{\n{STYLE}\n  label={title};")?;
    for &layer in Layer::ALL {
        let title = label([format!("{}: {} out", layer.name(), show_rate(prediction.leaving(layer)))]);
        writeln!(out, "  subgraph cluster_{} {{\n    label={title}; style=rounded;", layer.name())?;
        for machines in drawing.boxes.values().filter(|alike| deployment.machines()[alike[0]].layer == layer)
        {
            drawing.write_box(&mut out, machines)?;
        }
        writeln!(out, "  }}")?;
    }
    for (ends, uses) in drawing.arrows() {
        write_arrow(&mut out, ends, &uses)?;
    }
    let unlinked = deployment.unlinked_hops(MOST_UNLINKED_HOPS + deployment.machines().len());
    for [from, to] in BTreeSet::from_iter(unlinked.into_iter().map(|hop| drawing.ends(hop))) {
        writeln!(out, "  m{from} -> m{to} [style=dashed, label=\"no limit\"];")?;
    }
    writeln!(out, "}}")
}

/// Says how many of some things are bottlenecks.
fn mark(full: usize, all: usize) -> String {
    match (full, all) {
        (0, _) => String::new(),
        (_, 1) => " (bottleneck)".into(),
        _ => format!(" ({})", count(full, "bottleneck")),
    }
}

/// The least and the greatest of some parts, or just one if they read the same.
fn range(parts: impl Iterator<Item = f64> + Clone) -> String {
    let [least, most] =
        [f64::min, f64::max].map(|pick| show_percent(parts.clone().reduce(pick).unwrap_or(0.0), 3));
    if least == most { least } else { format!("{least} to {most}") }
}

/// One direction of a link.
struct LinkUse {
    carried: f64,
    busy: f64,
    is_full: bool,
}

fn write_arrow(out: &mut impl Write, [from, to]: [usize; 2], uses: &[LinkUse]) -> io::Result<()> {
    let full = uses.iter().filter(|each| each.is_full).count();
    let mut carried = show_rate(uses.iter().map(|each| each.carried).sum());
    if uses.len() > 1 {
        carried += &format!(" on {}", count(uses.len(), "link"));
    }
    let busy = format!("{}{}", range(uses.iter().map(|each| each.busy)), mark(full, uses.len()));
    writeln!(out, "  m{from} -> m{to} [label={}{}];", label([carried, busy]), colour(full > 0))
}

fn colour(is_full: bool) -> &'static str {
    if is_full { FULL } else { "" }
}

struct Drawing<'a> {
    deployment: &'a Deployment,
    prediction: &'a Prediction,
    /// Nodes that are on the same machines, each with its place in the application's order.
    groups: Vec<Vec<(usize, NodeId)>>,
    /// For each machine, its groups and how many replicas of each it has.
    groups_on: Vec<Vec<(usize, usize)>>,
    /// The machines in each box, which is named by the first of them.
    boxes: BTreeMap<usize, Vec<usize>>,
    box_of: Vec<usize>,
    /// Each full machine, with the operator if only a replica is full.
    full_machines: HashSet<(usize, Option<usize>)>,
    full_hops: HashSet<(usize, [usize; 2])>,
}

impl<'a> Drawing<'a> {
    fn new(deployment: &'a Deployment, prediction: &'a Prediction) -> Self {
        let mut groups: Vec<Vec<(usize, NodeId)>> = Vec::new();
        let mut groups_on = vec![Vec::new(); deployment.machines().len()];
        let mut group_of = HashMap::new();
        for (place, node) in deployment.application().nodes().enumerate() {
            let machines = deployment.machines_of(node);
            let group = *group_of.entry(machines).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Vec::new());
                for same in machines.chunk_by(|a, b| a == b) {
                    groups_on[same[0]].push((group, same.len()));
                }
            }
            groups[group].push((place, node));
        }
        let is_large = deployment.machines().len() > MOST_DRAWN_APART;
        let mut first_alike = HashMap::new();
        let mut boxes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut box_of = Vec::new();
        for (index, machine) in deployment.machines().iter().enumerate() {
            let first = *first_alike.entry((machine.layer, &groups_on[index])).or_insert(index);
            box_of.push(if is_large { first } else { index });
            boxes.entry(box_of[index]).or_default().push(index);
        }
        drop(first_alike);
        let bottlenecks = || prediction.bottlenecks.iter();
        let full_machines =
            bottlenecks().filter_map(|full| Some((full.machine()?, full.operator()))).collect();
        let full_hops = bottlenecks().filter_map(|full| full.link()).collect();
        Self { deployment, prediction, groups, groups_on, boxes, box_of, full_machines, full_hops }
    }

    fn write_box(&self, out: &mut impl Write, machines: &[usize]) -> io::Result<()> {
        let first = machines[0];
        let mut nodes = Vec::new();
        for &(group, replicas) in &self.groups_on[first] {
            nodes.extend(self.groups[group].iter().map(|&(place, node)| (place, node, replicas)));
        }
        nodes.sort_unstable_by_key(|&(place, ..)| place);

        let full = |operator: Option<usize>| {
            machines.iter().filter(|&&machine| self.full_machines.contains(&(machine, operator))).count()
        };
        let busy = &self.prediction.machines;
        let name = |machine: usize| &self.deployment.machines()[machine].name;
        let how_busy = range(machines.iter().map(|&machine| busy[machine]));
        let remark = mark(full(None), machines.len());
        let mut lines = if let [only] = *machines {
            vec![format!("{}: {how_busy} busy{remark}", name(only))]
        } else {
            let busiest =
                machines.iter().copied().max_by(|&a, &b| busy[a].total_cmp(&busy[b])).unwrap_or(first);
            let all = count(machines.len(), "machine");
            vec![format!("{all}: {how_busy} busy{remark}"), format!("the busiest is {}", name(busiest))]
        };
        let mut has_bottleneck = full(None) > 0;
        for (_, node, replicas) in nodes {
            let full_replicas = node.operator().map_or(0, |operator| full(Some(operator)));
            let times = if replicas > 1 { format!(" × {replicas}") } else { String::new() };
            let remark = mark(full_replicas, machines.len());
            lines.push(format!("{}{times}{remark}", self.deployment.application().name(node)));
            has_bottleneck |= full_replicas > 0;
        }
        writeln!(out, "    m{first} [shape=box, label={}{}];", label(&lines), colour(has_bottleneck))
    }

    fn ends(&self, machines: [usize; 2]) -> [usize; 2] {
        machines.map(|machine| self.box_of[machine])
    }

    /// The links between each two boxes. A link counts in each direction that carries data, or in one if neither does.
    fn arrows(&self) -> BTreeMap<[usize; 2], Vec<LinkUse>> {
        let mut arrows: BTreeMap<[usize; 2], Vec<LinkUse>> = BTreeMap::new();
        for (index, link) in self.deployment.links().iter().enumerate() {
            let carried = self.prediction.links[index];
            for way in [0, 1].into_iter().filter(|&way| carried[way] > 0.0 || (way == 0 && carried[1] == 0.0))
            {
                let hop = [link.between[way], link.between[1 - way]];
                let is_full = self.full_hops.contains(&(index, hop));
                let used = LinkUse { carried: carried[way], busy: carried[way] / link.bandwidth, is_full };
                arrows.entry(self.ends(hop)).or_default().push(used);
            }
        }
        arrows
    }
}
