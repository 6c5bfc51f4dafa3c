//! A Node-RED flow as its file gives it: nodes, what holds them, and what they refer to.

mod wires;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use fogcut_formats::files::read_text;
use fogcut_formats::import::parse_json;
use fogcut_formats::{Error, limits};
use fogcut_solver::limits::NODES;
use serde_json::{Value, json};

/// An id goes into topics, whose length is limited.
const LONGEST_ID: usize = 200;
const LONGEST_LABEL: usize = 100;
/// The tab for nodes that name none, as in a selection that was exported from the editor.
const SPARE_TAB: &str = "fogcut-imported";
/// Keys whose text may be a node's id without the node being needed.
const NOT_REFERENCES: [&str; 9] = ["id", "z", "g", "wires", "links", "nodes", "scope", "name", "info"];

/// A `flows.json`. Nodes are known by their index in it.
pub struct Flow {
    pub(crate) path: PathBuf,
    pub(crate) nodes: Vec<Value>,
    index_of: HashMap<String, usize>,
    /// The entries of each tab and subflow.
    members: HashMap<usize, Vec<usize>>,
    /// The enabled nodes on tabs that do something with messages. A subflow's instance is one of them.
    pub(crate) working: Vec<usize>,
    /// For each working node and each `link in`, the working nodes that each of its outputs leads to.
    pub(crate) outputs: Vec<Vec<Vec<usize>>>,
}

pub(crate) fn kind(node: &Value) -> &str {
    text(node, "type")
}

/// A key's text, which is empty if it has none.
pub(crate) fn text<'a>(node: &'a Value, key: &str) -> &'a str {
    node[key].as_str().unwrap_or_default()
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Whether it is drawn on a tab, and so is not a tab, a group or a piece of configuration.
pub(crate) fn is_drawn(node: &Value) -> bool {
    let has_place = node["x"].is_number() && node["y"].is_number();
    !matches!(kind(node), "tab" | "subflow" | "group") && (has_place || node["wires"].is_array())
}

/// Whether it only passes messages on, or does nothing at all.
pub(crate) fn is_conduit(node: &Value) -> bool {
    match kind(node) {
        "junction" | "link in" | "comment" => true,
        "link out" => node["mode"] != "return",
        _ => false,
    }
}

impl Flow {
    /// Whether a text is a flow, rather than another engine's job.
    pub fn is_flow(text: &str) -> bool {
        text.trim_start().starts_with('[')
            || serde_json::from_str::<Value>(text).is_ok_and(|value| value["flows"].is_array())
    }

    /// Reads a flow.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(path, &read_text(path, limits::TEXT_BYTES)?)
    }

    /// Reads a flow from text, as if it were the file at `path`.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut value: Value = parse_json(path, text)?;
        let Value::Array(nodes) = value.get_mut("flows").map(Value::take).unwrap_or(value) else {
            return Err(Error::new(path, "this is not a Node-RED flow, which is a JSON list of nodes"));
        };
        if nodes.len() > NODES {
            return Err(Error::new(path, format!("the flow is past the limit of {NODES} nodes")));
        }
        let mut flow = Self {
            path: path.to_owned(),
            index_of: index_ids(&nodes).map_err(|cause| Error::new(path, cause))?,
            nodes,
            members: HashMap::new(),
            working: Vec::new(),
            outputs: Vec::new(),
        };
        flow.add_missing_tabs();
        for node in 0..flow.nodes.len() {
            if let Some(container) = flow.container(node) {
                flow.members.entry(container).or_default().push(node);
            }
        }
        flow.working = flow.on_tabs().filter(|&node| !is_conduit(&flow.nodes[node])).collect();
        flow.outputs = wires::resolve(&flow)?;
        Ok(flow)
    }

    /// Node-RED makes up a tab that a node names and the file lacks.
    fn add_missing_tabs(&mut self) {
        for node in 0..self.nodes.len() {
            if !is_drawn(&self.nodes[node]) {
                continue;
            }
            if text(&self.nodes[node], "z").is_empty() {
                self.nodes[node]["z"] = SPARE_TAB.into();
            }
            let tab = text(&self.nodes[node], "z").to_owned();
            if !self.index_of.contains_key(&tab) {
                self.index_of.insert(tab.clone(), self.nodes.len());
                self.nodes.push(json!({ "id": tab, "type": "tab" }));
            }
        }
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.path, cause)
    }

    pub(crate) fn id(&self, node: usize) -> &str {
        text(&self.nodes[node], "id")
    }

    pub(crate) fn kind(&self, node: usize) -> &str {
        kind(&self.nodes[node])
    }

    pub(crate) fn with_id(&self, id: &str) -> Option<usize> {
        self.index_of.get(id).copied()
    }

    /// What the editor calls a node: its own name, its subflow's, or else its type.
    pub(crate) fn name(&self, node: usize) -> String {
        let names = [Some(node), self.definition(node)].into_iter().flatten();
        let name = names.map(|node| text(&self.nodes[node], "name").trim()).find(|name| !name.is_empty());
        let shown = name.unwrap_or(self.kind(node)).chars().take(LONGEST_LABEL);
        shown.map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
    }

    /// Names can be blank or repeated, so the id is kept beside the name.
    pub(crate) fn label(&self, node: usize) -> String {
        format!("{} [{}]", self.name(node), self.id(node))
    }

    /// The node that a problem's name stands for: by the id in its last brackets, or by the id alone.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let bracketed = name
            .strip_suffix(']')
            .into_iter()
            .flat_map(|start| start.rmatch_indices('[').take(LONGEST_ID).map(|(at, _)| &start[at + 1..]));
        bracketed.chain([name]).find_map(|id| self.with_id(id))
    }

    /// The tab or subflow that a node is on.
    pub(crate) fn container(&self, node: usize) -> Option<usize> {
        self.with_id(text(&self.nodes[node], "z"))
    }

    /// The groups around a node, from the inside out. A file's groups may form a cycle, so their depth is limited.
    pub(crate) fn groups(&self, node: usize) -> impl Iterator<Item = usize> {
        const DEEPEST: usize = 100;
        let around = |&node: &usize| self.with_id(text(&self.nodes[node], "g"));
        std::iter::successors(around(&node), around).take(DEEPEST)
    }

    pub(crate) fn members(&self, container: usize) -> &[usize] {
        self.members.get(&container).map_or(&[], Vec::as_slice)
    }

    /// The subflow that a node is an instance of.
    pub(crate) fn definition(&self, node: usize) -> Option<usize> {
        self.with_id(self.kind(node).strip_prefix("subflow:")?).filter(|&found| self.kind(found) == "subflow")
    }

    /// Whether a node is enabled, and is on an enabled tab or on none.
    pub(crate) fn is_enabled(&self, node: usize) -> bool {
        let is_running_tab = |tab: usize| self.kind(tab) == "tab" && self.nodes[tab]["disabled"] != true;
        self.nodes[node]["d"] != true && self.container(node).is_none_or(is_running_tab)
    }

    /// The enabled nodes that are drawn on tabs, conduits too.
    pub(crate) fn on_tabs(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| is_drawn(&self.nodes[node]) && self.is_enabled(node))
    }

    /// The working nodes that a node sends to, once for each wire.
    pub(crate) fn readers(&self, node: usize) -> impl Iterator<Item = usize> {
        self.outputs[node].iter().flatten().copied()
    }

    /// Marks the given nodes, and all that wires lead to from them.
    pub(crate) fn downstream(&self, starts: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut pending = Vec::from_iter(starts);
        let mut is_reached = vec![false; self.nodes.len()];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                pending.extend(self.readers(node));
            }
        }
        is_reached
    }

    /// The configuration nodes whose ids are among a node's values.
    pub(crate) fn configuration(&self, node: &Value) -> BTreeSet<usize> {
        let entries = node.as_object().into_iter().flatten();
        let mut pending: Vec<&Value> =
            entries.filter(|(key, _)| !NOT_REFERENCES.contains(&key.as_str())).map(|entry| entry.1).collect();
        let mut found = BTreeSet::new();
        while let Some(value) = pending.pop() {
            match value {
                Value::String(id) => {
                    found.extend(self.with_id(id).filter(|&other| self.is_configuration(other)))
                }
                Value::Array(items) => pending.extend(items),
                Value::Object(map) => pending.extend(map.values()),
                Value::Null | Value::Bool(_) | Value::Number(_) => {}
            }
        }
        found
    }

    pub(crate) fn is_configuration(&self, node: usize) -> bool {
        !is_drawn(&self.nodes[node]) && !matches!(self.kind(node), "tab" | "subflow" | "group")
    }

    /// The configuration node that one of a node's keys names, or else null.
    pub(crate) fn configured(&self, node: &Value, key: &str) -> &Value {
        self.with_id(text(node, key)).map_or(&Value::Null, |found| &self.nodes[found])
    }
}

fn index_ids(nodes: &[Value]) -> Result<HashMap<String, usize>, String> {
    let mut index_of = HashMap::new();
    for (index, node) in nodes.iter().enumerate() {
        let id = text(node, "id");
        if id.is_empty() || kind(node).is_empty() {
            return Err(format!("entry {} has no id or no type", index + 1));
        }
        if id.len() >= LONGEST_ID {
            return Err(format!("entry {} has an id past the limit of {LONGEST_ID} bytes", index + 1));
        }
        if index_of.insert(id.to_owned(), index).is_some() {
            return Err(format!("two nodes have the id {id:?}"));
        }
    }
    Ok(index_of)
}
