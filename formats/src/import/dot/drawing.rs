//! The nodes and edges that a DOT file draws, each with the attributes that Graphviz would give it.

use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;

/// Fogcut's own attributes, which may be written in any case.
const OWN_KEYS: [&str; 5] = ["selectivity", "cost", "speed", "replicable", "share"];
/// Those of Graphviz that bear on the import.
const GRAPHVIZ_KEYS: [&str; 5] = ["label", "image", "style", "dir", "key"];

/// The attributes that bear on the import. Others are not kept, so that defaults stay cheap to copy.
#[derive(Clone, Default)]
pub(super) struct Attributes(HashMap<&'static str, Rc<str>>);

impl Attributes {
    pub fn set(&mut self, key: &str, value: &str) {
        let own = OWN_KEYS.into_iter().find(|own| own.eq_ignore_ascii_case(key));
        if let Some(key) = own.or_else(|| GRAPHVIZ_KEYS.into_iter().find(|&known| known == key)) {
            self.0.insert(key, value.into());
        }
    }

    pub fn overlay(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// An empty value is none: that is how Graphviz takes a default back.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| &**value).filter(|value| !value.is_empty())
    }
}

pub(super) struct Node {
    pub name: String,
    pub attributes: Attributes,
}

/// An edge as it is written, `tail -> head`.
pub(super) struct Edge {
    pub tail: usize,
    pub head: usize,
    pub attributes: Attributes,
}

#[derive(Default)]
pub(super) struct Drawing {
    pub name: Option<String>,
    pub is_directed: bool,
    /// Whether two nodes can have only one edge from one to the other.
    pub is_strict: bool,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Attributes that are a slip away from one of fogcut's own.
    pub misspelt: BTreeSet<String>,
    node_named: HashMap<String, usize>,
    /// The edges that a later statement can name again: by their ends and, unless strict, their `key`.
    edge_between: HashMap<(usize, usize, Option<Rc<str>>), usize>,
}

impl Drawing {
    /// The node with this name. Defaults apply only where it is first named.
    pub fn node(&mut self, name: String, defaults: &Attributes) -> usize {
        *self.node_named.entry(name).or_insert_with_key(|name| {
            self.nodes.push(Node { name: name.clone(), attributes: defaults.clone() });
            self.nodes.len() - 1
        })
    }

    /// Adds an edge or, if it is one named before, only the attributes that are written with it.
    pub fn edge(&mut self, tail: usize, head: usize, defaults: &Attributes, written: &Attributes) {
        let key = written.0.get("key").filter(|_| !self.is_strict).cloned();
        let mut index = self.edges.len();
        if self.is_strict || key.is_some() {
            let (first, second) = if self.is_directed || tail < head { (tail, head) } else { (head, tail) };
            index = *self.edge_between.entry((first, second, key)).or_insert(index);
        }
        if index == self.edges.len() {
            self.edges.push(Edge { tail, head, attributes: defaults.clone() });
        }
        self.edges[index].attributes.overlay(written);
    }

    pub fn note_if_misspelt(&mut self, key: &str) {
        // Only the long keys: two slips from `cost` or `share` is one of Graphviz's own, such as `shape`.
        let is_near = |own: &&str| {
            key.len().abs_diff(own.len()) <= 2
                && (1..=2).contains(&strsim::osa_distance(&key.to_lowercase(), own))
        };
        if ["selectivity", "replicable"].iter().any(is_near) {
            self.misspelt.insert(key.to_owned());
        }
    }
}
