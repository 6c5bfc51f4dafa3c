//! Follows each wire through junctions and link nodes, to the nodes that work on its messages.

use std::collections::{BTreeSet, HashMap};

use fogcut_formats::Error;
use fogcut_solver::limits::EDGES;
use serde_json::Value;

use super::{Flow, is_conduit, is_drawn, items};

/// A wire that forks at each of many junctions has very many ends.
const MOST_STEPS: usize = 10 * EDGES;

struct Walk<'a> {
    flow: &'a Flow,
    /// The `link in` nodes of each `link out`.
    links: HashMap<usize, BTreeSet<usize>>,
    /// The conduits on the way from the wire to where the walk is.
    is_on_the_way: Vec<bool>,
    steps: usize,
}

enum Step {
    Enter(usize),
    Leave(usize),
}

/// What [`Flow::outputs`] holds.
pub(super) fn resolve(flow: &Flow) -> Result<Vec<Vec<Vec<usize>>>, Error> {
    let mut walk = Walk { flow, links: links(flow), is_on_the_way: vec![false; flow.nodes.len()], steps: 0 };
    let mut outputs = vec![Vec::new(); flow.nodes.len()];
    // A link call starts at a `link in`.
    let is_wanted = |&node: &usize| !is_conduit(&flow.nodes[node]) || flow.kind(node) == "link in";
    for node in flow.on_tabs().filter(is_wanted) {
        outputs[node] =
            items(&flow.nodes[node]["wires"]).map(|port| walk.ends(port)).collect::<Result<_, _>>()?;
    }
    Ok(outputs)
}

fn running(flow: &Flow, ids: &Value) -> Vec<usize> {
    let nodes = items(ids).filter_map(|id| flow.with_id(id.as_str()?));
    nodes.filter(|&node| is_drawn(&flow.nodes[node]) && flow.is_enabled(node)).collect()
}

/// Node-RED joins two link nodes if either one lists the other.
fn links(flow: &Flow) -> HashMap<usize, BTreeSet<usize>> {
    let mut links: HashMap<usize, BTreeSet<usize>> = HashMap::new();
    for node in flow.on_tabs() {
        let listed = running(flow, &flow.nodes[node]["links"]);
        if flow.kind(node) == "link out" {
            links.entry(node).or_default().extend(listed);
        } else if flow.kind(node) == "link in" {
            for out in listed {
                links.entry(out).or_default().insert(node);
            }
        }
    }
    links
}

impl Walk<'_> {
    fn ends(&mut self, port: &Value) -> Result<Vec<usize>, Error> {
        let mut pending: Vec<Step> = running(self.flow, port).into_iter().rev().map(Step::Enter).collect();
        let mut ends = Vec::new();
        while let Some(step) = pending.pop() {
            self.steps += 1;
            if self.steps + pending.len() > MOST_STEPS {
                return Err(self.flow.error(format!("the flow is past the limit of {EDGES} wires")));
            }
            match step {
                Step::Leave(conduit) => self.is_on_the_way[conduit] = false,
                Step::Enter(node) if !is_conduit(&self.flow.nodes[node]) => ends.push(node),
                Step::Enter(conduit) if self.is_on_the_way[conduit] => {}
                Step::Enter(conduit) => {
                    self.is_on_the_way[conduit] = true;
                    pending.push(Step::Leave(conduit));
                    pending.extend(self.beyond(conduit).into_iter().rev().map(Step::Enter));
                }
            }
        }
        Ok(ends)
    }

    fn beyond(&self, conduit: usize) -> Vec<usize> {
        if self.flow.kind(conduit) == "link out" {
            return self.links[&conduit].iter().copied().collect();
        }
        running(self.flow, &self.flow.nodes[conduit]["wires"][0])
    }
}
