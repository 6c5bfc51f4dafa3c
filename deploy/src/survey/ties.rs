//! What binds nodes together other than a wire.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use fogcut_formats::RunsOn;

use super::units;
use crate::Flow;
use crate::behaviour::{Behaviour, Callee, Scope, is_dashboard, is_loopback, is_public, is_watcher};
use crate::flow::{items, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tie {
    Context,
    Dashboard,
    Reply,
    Connection,
    Topic,
    Call,
    Watcher,
    Object,
}

impl fmt::Display for Tie {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Context => "shared context",
            Self::Dashboard => "a dashboard",
            Self::Reply => "a request and its reply",
            Self::Connection => "a shared connection",
            Self::Topic => "a topic on a local broker",
            Self::Call => "a link call",
            Self::Watcher => "a catch, status or complete node",
            Self::Object => "an object with methods, which a message cannot take to another host",
        })
    }
}

/// Two nodes that must be on one host.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub ends: [usize; 2],
    pub tie: Tie,
}

struct Finder<'a> {
    flow: &'a Flow,
    behaviours: &'a [Behaviour],
    links: Vec<Link>,
}

/// All ties, but for those of the `harmless` watchers.
pub(super) fn find(flow: &Flow, behaviours: &[Behaviour], harmless: &[usize], home: RunsOn) -> Vec<Link> {
    let mut finder = Finder { flow, behaviours, links: Vec::new() };
    finder.context();
    finder.dashboard();
    finder.replies();
    finder.connections(home);
    finder.topics();
    finder.calls();
    finder.watchers(&harmless.iter().copied().collect());
    finder.objects();
    finder.links
}

pub(super) fn first_of_each(links: &[Link], nodes: usize) -> Vec<Option<Tie>> {
    let mut ties = vec![None; nodes];
    for link in links {
        for end in link.ends {
            ties[end].get_or_insert(link.tie);
        }
    }
    ties
}

/// Whether a subscription hears a topic.
pub(crate) fn hears(filter: &str, topic: &str) -> bool {
    let mut levels = topic.split('/');
    for wanted in filter.split('/') {
        if wanted == "#" {
            return true;
        }
        if !levels.next().is_some_and(|level| wanted == "+" || wanted == level) {
            return false;
        }
    }
    levels.next().is_none()
}

impl<'a> Finder<'a> {
    fn working(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.flow.working.iter().copied()
    }

    fn tie(&mut self, tie: Tie, nodes: impl IntoIterator<Item = usize>) {
        let mut nodes = nodes.into_iter();
        let Some(first) = nodes.next() else { return };
        self.links.extend(nodes.filter(|&node| node != first).map(|node| Link { ends: [first, node], tie }));
    }

    /// Ties the nodes that have the same key.
    fn tie_by<K: Ord>(&mut self, tie: Tie, keyed: impl IntoIterator<Item = (K, usize)>) {
        let mut sets: BTreeMap<K, Vec<usize>> = BTreeMap::new();
        for (key, node) in keyed {
            sets.entry(key).or_default().push(node);
        }
        sets.into_values().for_each(|nodes| self.tie(tie, nodes));
    }

    /// A debug node fails at nothing and shows no status, so nothing is lost if it is elsewhere.
    fn is_quiet(&self, node: usize) -> bool {
        self.flow.kind(node) == "debug" && self.flow.nodes[node]["tostatus"] != true
    }

    fn context(&mut self) {
        let mut uses = Vec::new();
        for node in self.working() {
            for (scope, key) in &self.behaviours[node].context {
                let store = self.flow.container(node).filter(|_| *scope != Scope::Global);
                uses.push((store, key.as_deref(), node));
            }
        }
        // A key that is worked out may be any other in its store.
        let open: HashSet<_> = uses.iter().filter(|(_, key, _)| key.is_none()).map(|found| found.0).collect();
        let keyed = uses
            .into_iter()
            .map(|(store, key, node)| ((store, key.filter(|_| !open.contains(&store))), node));
        self.tie_by(Tie::Context, keyed);
    }

    fn dashboard(&mut self) {
        let flow = self.flow;
        self.tie(Tie::Dashboard, self.working().filter(|&node| is_dashboard(&flow.nodes[node])));
    }

    /// A reply goes down the connection of a request that is wired to it, however distantly. Only the request's
    /// own host can read it, too.
    fn replies(&mut self) {
        let flow = self.flow;
        let has_a_request = flow.downstream(self.working().filter(|&node| flow.kind(node) == "http in"));
        let behaviours = self.behaviours;
        let wired = units::connected(
            flow,
            self.working().flat_map(|from| flow.readers(from).map(move |to| (from, to))),
        );
        let protocol = |node: usize| match flow.kind(node) {
            "http in" | "http response" => Some("http"),
            "tcp in" => Some("tcp"),
            "tcp out" if flow.nodes[node]["beserver"] == "reply" => Some("tcp"),
            _ if has_a_request[node] && behaviours[node].reads_request => Some("http"),
            _ => None,
        };
        self.tie_by(
            Tie::Reply,
            self.working().filter_map(|node| Some(((protocol(node)?, wired[node]), node))),
        );
    }

    /// Any node that such an object's message reaches may use it.
    fn objects(&mut self) {
        let flow = self.flow;
        let may_have_one =
            flow.downstream(self.working().filter(|&node| self.behaviours[node].makes_objects));
        for node in self.working().filter(|&node| may_have_one[node]) {
            self.tie(Tie::Object, [node].into_iter().chain(flow.readers(node)));
        }
    }

    /// Nodes with one configuration node share its socket or its device, unless it is known to be only settings.
    fn connections(&mut self, home: RunsOn) {
        let flow = self.flow;
        let is_shared = |&configuration: &usize| match flow.kind(configuration) {
            "tls-config" | "http proxy" | "influxdb" => false,
            // A site's copy of a central flow's input gets a connection of its own.
            "mqtt-broker" => {
                home == RunsOn::Gateways && !text(&flow.nodes[configuration], "clientid").is_empty()
            }
            _ => true,
        };
        let behaviours = self.behaviours;
        let held = self.working().filter(|&node| !behaviours[node].holds.is_empty());
        let keyed = held.flat_map(|node| {
            flow.configuration(&flow.nodes[node])
                .into_iter()
                .filter(is_shared)
                .map(move |shared| (shared, node))
        });
        self.tie_by(Tie::Connection, keyed);
    }

    fn topics(&mut self) {
        let flow = self.flow;
        let broker = |node: usize| {
            let broker = flow.configured(&flow.nodes[node], "broker");
            let host = Some(text(broker, "broker")).filter(|host| !is_public(host))?;
            Some((
                if is_loopback(host) { "localhost" } else { host },
                broker["port"].to_string().replace('"', ""),
            ))
        };
        let by_topic = |kind: &str| {
            let mut nodes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
            for node in self.working().filter(|&node| flow.kind(node) == kind) {
                let topic = Some(text(&flow.nodes[node], "topic")).filter(|topic| !topic.is_empty());
                nodes.entry(broker(node).zip(topic)).or_default().push(node);
            }
            nodes.into_iter().filter_map(|(key, nodes)| Some((key?, nodes))).collect::<Vec<_>>()
        };
        let (filters, topics) = (by_topic("mqtt in"), by_topic("mqtt out"));
        let mut is_tied = vec![false; topics.len()];
        for ((broker, filter), readers) in filters {
            let heard = topics
                .iter()
                .zip(&mut is_tied)
                .filter(|(((at, topic), _), _)| *at == broker && hears(filter, topic));
            let mut writers = Vec::new();
            for ((_, nodes), is_tied) in heard {
                // Once a topic's writers are tied, one stands for all.
                writers.extend(&nodes[..if std::mem::replace(is_tied, true) { 1 } else { nodes.len() }]);
            }
            if !writers.is_empty() {
                self.tie(Tie::Topic, readers.into_iter().chain(writers));
            }
        }
    }

    /// A caller is tied to all that its callee leads to.
    fn calls(&mut self) {
        let flow = self.flow;
        let mut by_name: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let link_ins: Vec<usize> = flow.on_tabs().filter(|&node| flow.kind(node) == "link in").collect();
        for &node in &link_ins {
            for name in [flow.id(node), text(&flow.nodes[node], "name")] {
                by_name.entry(name).or_default().push(node);
            }
        }
        let mut callers: BTreeMap<&Callee, Vec<usize>> = BTreeMap::new();
        for node in self.working() {
            self.behaviours[node]
                .calls
                .iter()
                .for_each(|callee| callers.entry(callee).or_default().push(node));
        }
        let returns = units::upstream(flow, self.working().filter(|&node| flow.kind(node) == "link out"));
        let can_return = |&node: &usize| flow.readers(node).any(|reader| returns[reader]);
        let mut is_tied = vec![false; flow.nodes.len()];
        for (callee, mut nodes) in callers {
            let entries = match callee {
                Callee::Named(name) => by_name.get(name.as_str()).cloned().unwrap_or_default(),
                Callee::Any => link_ins.iter().copied().filter(can_return).collect(),
            };
            let mut pending: Vec<usize> = entries.into_iter().flat_map(|entry| flow.readers(entry)).collect();
            while let Some(node) = pending.pop() {
                nodes.push(node);
                if !std::mem::replace(&mut is_tied[node], true) {
                    pending.extend(flow.readers(node));
                }
            }
            nodes.retain(|&node| !self.is_quiet(node));
            self.tie(Tie::Call, nodes);
        }
    }

    fn watchers(&mut self, harmless: &HashSet<usize>) {
        let flow = self.flow;
        let is_working: HashSet<usize> = self.working().collect();
        // The watchers of each whole tab or group.
        let mut watching: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for watcher in
            self.working().filter(|node| is_watcher(&flow.nodes[*node]) && !harmless.contains(node))
        {
            let scope = &flow.nodes[watcher]["scope"];
            if scope.is_array() || flow.kind(watcher) == "complete" {
                let listed = items(scope).filter_map(|id| flow.with_id(id.as_str()?));
                self.tie(
                    Tie::Watcher,
                    [watcher].into_iter().chain(listed.filter(|node| is_working.contains(node))),
                );
            } else {
                let group = flow.groups(watcher).next().filter(|_| scope == "group");
                group
                    .or(flow.container(watcher))
                    .into_iter()
                    .for_each(|area| watching.entry(area).or_default().push(watcher));
            }
        }
        for node in self.working().filter(|&node| !self.is_quiet(node)) {
            for area in flow.groups(node).chain(flow.container(node)) {
                watching.entry(area).and_modify(|nodes| nodes.push(node));
            }
        }
        watching.into_values().for_each(|nodes| self.tie(Tie::Watcher, nodes));
    }
}
