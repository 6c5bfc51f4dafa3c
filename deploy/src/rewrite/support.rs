//! Adds to some nodes the tabs, groups, subflows and configuration that they need.
//!
//! It adds no more, since Node-RED starts nothing while one type in its flow is not installed.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Flow;
use crate::flow::{kind, text};

/// A whole flow file, without credentials. At `home` it also has the configuration that no node refers to, which may
/// still do something.
pub(super) fn complete(flow: &Flow, mut nodes: Vec<Value>, is_home: bool) -> Vec<Value> {
    let mut present: BTreeSet<usize> =
        nodes.iter().filter_map(|node| flow.with_id(text(node, "id"))).collect();
    let mut wanted: Vec<usize> =
        (0..flow.nodes.len()).filter(|&node| flow.kind(node) == "global-config").collect();
    if is_home {
        let referred = needed(flow, flow.on_tabs().collect(), &BTreeSet::new());
        let is_spare =
            |&node: &usize| flow.is_configuration(node) && flow.is_enabled(node) && !referred.contains(&node);
        wanted.extend((0..flow.nodes.len()).filter(is_spare));
    }
    wanted.extend(nodes.iter().flat_map(|node| needs(flow, node)));
    let added = needed(flow, wanted, &present);
    nodes.extend(added.iter().map(|&node| flow.nodes[node].clone()));
    present.extend(added);

    let is_present =
        |id: &Value| id.as_str().and_then(|id| flow.with_id(id)).is_some_and(|node| present.contains(&node));
    for node in &mut nodes {
        if kind(node) == "group" {
            node["nodes"].as_array_mut().into_iter().for_each(|members| members.retain(is_present));
        }
        node.as_object_mut().map(|keys| keys.shift_remove("credentials"));
    }
    nodes.sort_by_key(|node| kind(node) != "tab");
    nodes
}

/// The given nodes and all that they need in turn, but for those that are present already.
fn needed(flow: &Flow, mut pending: Vec<usize>, present: &BTreeSet<usize>) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    while let Some(node) = pending.pop() {
        if !present.contains(&node) && found.insert(node) {
            pending.extend(needs(flow, &flow.nodes[node]));
        }
    }
    found
}

fn needs(flow: &Flow, node: &Value) -> Vec<usize> {
    let subflow = kind(node).strip_prefix("subflow:").unwrap_or_default();
    let mut needs: Vec<usize> =
        [text(node, "z"), text(node, "g"), subflow].into_iter().filter_map(|id| flow.with_id(id)).collect();
    needs.extend(flow.configuration(node));
    if kind(node) == "subflow" {
        needs.extend(flow.with_id(text(node, "id")).map_or(&[][..], |subflow| flow.members(subflow)));
    }
    needs
}
