//! The application, or its rewriting for a plan, as a Graphviz graph.

use std::io::{self, Write};

use fogcut_solver::{Application, Flows, NodeId, Plan, Problem};
use fogcut_words::{show_number, show_rate, show_time};

/// A quoted string that Graphviz shows as it is, with a line for each part.
pub(crate) fn label<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    let escape = |line: T| {
        line.as_ref()
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace(char::is_control, " ")
    };
    format!("\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

pub(crate) const STYLE: &str = "  rankdir=LR; fontname=Helvetica;\n  node [fontname=Helvetica, fontsize=11]; edge [fontname=Helvetica, fontsize=9];";

fn id(place: &str, node: NodeId) -> String {
    match node {
        NodeId::Source(index) => format!("{place}_source{index}"),
        NodeId::Operator(index) => format!("{place}_operator{index}"),
        NodeId::Sink(index) => format!("{place}_sink{index}"),
    }
}

fn write_node(out: &mut impl Write, application: &Application, place: &str, node: NodeId) -> io::Result<()> {
    let mut lines = vec![application.name(node).to_owned()];
    let shape = match node {
        NodeId::Source(_) => "ellipse",
        NodeId::Operator(index) => {
            let operator = &application.operators()[index];
            lines.push(format!("× {}", show_number(operator.selectivity, 3)));
            lines.extend((!operator.replicable).then(|| "not replicable".into()));
            lines
                .extend((!operator.needs.is_empty()).then(|| format!("needs {}", operator.needs.join(", "))));
            lines.extend(operator.pinned.then(|| "pinned".into()));
            "box"
        }
        NodeId::Sink(index) => {
            lines.extend(application.sinks()[index].local.then(|| "local".into()));
            lines.extend(
                application.sinks()[index].deadline.map(|seconds| format!("within {}", show_time(seconds))),
            );
            "cylinder"
        }
    };
    writeln!(out, "    {} [label={}, shape={shape}];", id(place, node), label(lines))
}

/// The flows for each byte of the whole fleet's stream, where sites have their own mixes of sources.
fn mean_flows(problem: &Problem) -> Option<Flows> {
    let rates = problem.sites().has_source_rates().then(|| problem.source_rates(0..problem.sites().len()))?;
    let total: f64 = rates.iter().sum();
    (total > 0.0)
        .then(|| problem.application().flows(&rates.iter().map(|rate| rate / total).collect::<Vec<_>>()))
}

/// Draws the application. With a plan, draws one copy for each cut in use, and what is left in the cloud.
///
/// # Errors
/// `out` fails.
pub fn write_dot(mut out: impl Write, problem: &Problem, plan: Option<&Plan>) -> io::Result<()> {
    let application = problem.application();
    writeln!(out, "digraph fogcut {{\n{STYLE}")?;
    let Some(plan) = plan else {
        application.nodes().try_for_each(|node| write_node(&mut out, application, "all", node))?;
        let flows = mean_flows(problem);
        for edge in application.edges() {
            writeln!(
                out,
                "    {} -> {} [label={}];",
                id("all", edge.from),
                id("all", edge.to),
                label([show_number(flows.as_ref().map_or(edge.flow, |flows| flows.carried(edge)), 3)])
            )?;
        }
        return writeln!(out, "}}");
    };
    let placements = plan.placements();
    let in_cloud = |node| placements.iter().any(|placement| !application.is_at_site(node, placement.cut));
    writeln!(out, "  subgraph cluster_cloud {{\n    label=\"cloud\"; style=rounded;")?;
    application
        .nodes()
        .filter(|&node| in_cloud(node))
        .try_for_each(|node| write_node(&mut out, application, "cloud", node))?;
    for edge in application.edges().iter().filter(|edge| in_cloud(edge.from)) {
        writeln!(out, "    {} -> {};", id("cloud", edge.from), id("cloud", edge.to))?;
    }
    writeln!(out, "  }}")?;
    for (index, placement) in placements.iter().enumerate() {
        let (place, here) = (format!("cut{index}"), |node| application.is_at_site(node, placement.cut));
        let title = match placement.sites[..] {
            [site] => problem.sites().name(site).to_owned(),
            [site, ..] => format!("{} and {} more", problem.sites().name(site), placement.sites.len() - 1),
            [] => String::new(),
        };
        writeln!(
            out,
            "  subgraph cluster_{place} {{\n    label={}; style=\"rounded,filled\"; fillcolor=\"#eef4fb\";",
            label([title])
        )?;
        application
            .nodes()
            .filter(|&node| here(node))
            .try_for_each(|node| write_node(&mut out, application, &place, node))?;
        for edge in application.edges().iter().filter(|edge| here(edge.from) && here(edge.to)) {
            writeln!(out, "    {} -> {};", id(&place, edge.from), id(&place, edge.to))?;
        }
        writeln!(out, "  }}")?;
        let flows = application.flows(&problem.source_rates(placement.sites.iter().copied()));
        for (edge, share) in problem.crossings(placement.cut) {
            let (from, to) = (id(&place, edge.from), id("cloud", edge.to));
            let is_spared = share == 0.0 && edge.share > 0.0;
            let traffic = label([if is_spared {
                "sent once".into()
            } else {
                show_rate(flows.emitted(edge.from) * share)
            }]);
            writeln!(out, "  {from} -> {to} [label={traffic}, style=dashed, color=\"#c0392b\"];")?;
        }
    }
    writeln!(out, "}}")
}
