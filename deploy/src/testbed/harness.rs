//! Takes out of a flow all that could touch the outside, and puts the probe's nodes in its place.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use fogcut_formats::import::Role;
use serde_json::{Value, json};

use super::Samples;
use crate::Survey;
use crate::behaviour::is_harmless;
use crate::flow::{is_drawn, items, kind, text};
use crate::survey::{Outlet, Standing};

/// What a flow's inputs and outputs are replaced with.
pub(super) struct Harness<'a> {
    pub survey: &'a Survey,
    pub samples: &'a Samples,
    /// Each source's bytes a second, by its part.
    pub rates: BTreeMap<usize, f64>,
    /// The operators that are held to a speed, by node.
    pub speeds: HashMap<usize, f64>,
    /// The outputs whose messages are counted.
    pub outlets: &'a [Outlet],
}

/// The id that a counted output is wired to.
pub(super) fn outlet_id(outlet: &Outlet) -> String {
    format!("fogcut-outlet-{}-{}", outlet.node, outlet.port)
}

impl<'a> Harness<'a> {
    pub fn new(survey: &'a Survey, samples: &'a Samples) -> Self {
        Self { survey, samples, rates: BTreeMap::new(), speeds: HashMap::new(), outlets: &[] }
    }

    /// The probe's settings: where messages count as delivered, and whose messages are compared.
    pub fn probe_settings(&self) -> Value {
        let survey = self.survey;
        let flow = &survey.flow;
        let enters_a_sink = |&(from, to): &(usize, usize)| {
            survey.parts.role(to) == Some(Role::Sink) && survey.parts.of[from] != survey.parts.of[to]
        };
        let sinks: BTreeSet<usize> = survey.wires().filter(enters_a_sink).map(|(_, to)| to).collect();
        let is_output = |node: usize| !is_harmless(&flow.nodes[node]) && flow.nodes[node]["active"] != false;
        let running = flow.working.iter().copied().filter(|&node| survey.standings[node] != Standing::Idle);
        let taps = running.filter(|&node| is_output(node) || sinks.contains(&node));
        json!({
            "sinks": sinks.iter().map(|&node| flow.id(node)).collect::<Value>(),
            "taps": taps.map(|node| flow.id(node)).collect::<Value>(),
        })
    }

    /// Makes a flow safe to run. The feeds' samples are written into `folder`.
    pub fn apply(&self, nodes: Vec<Value>, folder: &Path) -> Result<Vec<Value>> {
        let survey = self.survey;
        let sources: HashMap<usize, usize> =
            survey.parts.with_role(Role::Source).map(|source| (survey.starter(source), source)).collect();
        let mut safe = Vec::new();
        for mut node in nodes {
            let is_structure = matches!(kind(&node), "tab" | "subflow" | "group" | "global-config");
            // A configuration node may open a connection by itself.
            if !is_structure && !is_drawn(&node) {
                continue;
            }
            let Some(index) = survey.flow.with_id(text(&node, "id")).filter(|_| !is_structure) else {
                safe.push(node);
                continue;
            };
            if let Some(&source) = sources.get(&index) {
                let samples = folder.join(format!("samples-{source}"));
                std::fs::write(&samples, self.samples.of(source).join("\n"))?;
                let rate = self.rates.get(&source).unwrap_or(&0.0);
                node = self.replaced(
                    index,
                    &node,
                    json!({ "type": "fogcut-feed", "samples": samples, "rate": rate }),
                );
            } else if !is_harmless(&node) {
                node = self.replaced(index, &node, json!({ "type": "fogcut-stand-in" }));
            }
            for outlet in self.outlets.iter().filter(|outlet| outlet.node == index) {
                node["wires"][outlet.port]
                    .as_array_mut()
                    .into_iter()
                    .for_each(|wires| wires.push(outlet_id(outlet).into()));
            }
            if let Some(speed) = self.speeds.get(&index) {
                let behind = format!("fogcut-gated-{index}");
                let mut gate = self.replaced(index, &node, json!({ "type": "fogcut-gate", "rate": speed }));
                gate["wires"] = json!([[behind]]);
                node["id"] = behind.into();
                safe.push(gate);
            }
            safe.push(node);
        }
        Ok(safe)
    }

    /// A probe's node in another's place. It sends on the first output that the user's flow has a use for.
    fn replaced(&self, index: usize, node: &Value, mut stand_in: Value) -> Value {
        let survey = self.survey;
        for key in ["id", "z", "g", "d", "wires"].into_iter().filter(|&key| node.get(key).is_some()) {
            stand_in[key] = node[key].clone();
        }
        let is_placed = |&reader: &usize| survey.standings[reader] == Standing::Placed;
        let used = survey.flow.outputs[index].iter().position(|readers| readers.iter().any(is_placed));
        let wired =
            || items(&survey.flow.nodes[index]["wires"]).position(|wires| items(wires).next().is_some());
        stand_in["port"] = used.or_else(wired).unwrap_or(0).into();
        // Node-RED takes a node with no place for configuration.
        stand_in["x"] = 0.into();
        stand_in["y"] = 0.into();
        stand_in
    }
}
