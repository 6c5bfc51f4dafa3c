//! Writes one host's flow: its own nodes as they were, and nodes that send and receive for the wires that are cut.

mod support;
mod switches;

use std::collections::{BTreeMap, BTreeSet};

use fogcut_formats::RunsOn;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::behaviour::is_loopback;
use crate::flow::{is_conduit, text};
use crate::layout::{Layout, Program, SINGLE_LANE};
use crate::survey::Standing;
use crate::{Flow, Survey};

/// A topic names its message's readers, and has at most 65,535 bytes.
const MOST_TARGETS: usize = 100;
/// In a route, this stands for the sending host's own lane.
const OWN_LANE: &str = "+";
/// How far a node that fogcut adds is drawn from the one that it serves.
const STEP: [f64; 2] = [170.0, 40.0];

/// A name as one level of a topic, a word of a broker's configuration, or a file's name.
pub fn token(name: &str) -> String {
    const KEPT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(name, KEPT).to_string()
}

/// The flow as the user wired it, without what is disabled.
pub(crate) fn unsplit(flow: &Flow) -> Vec<Value> {
    support::complete(flow, flow.on_tabs().map(|node| flow.nodes[node].clone()).collect(), true)
}

/// The flow that a program's hosts run.
pub(crate) fn split(survey: &Survey, layout: &Layout, program: &Program) -> Vec<Value> {
    let flow = &survey.flow;
    let mut rewrite =
        Rewrite { survey, layout, program, present: present(survey, program), added: Vec::new() };
    let mut nodes: Vec<Value> = rewrite.present.clone().into_iter().map(|node| rewrite.copy(node)).collect();
    nodes.append(&mut rewrite.added);
    if let Some(entries) = &program.entries {
        let entries: Vec<&str> = entries.iter().map(|&node| flow.id(node)).collect();
        let start = format!("{FIND_LINK}\nlink.receive({}, {});", program.engine, json!(entries));
        nodes.extend(on_own_tab("fogcut-receive", "receive from other hosts", &start));
    }
    if let Some(live) = &program.live {
        let start = format!("{FIND_LINK}\nlink.follow({});", live.graph);
        nodes.extend(on_own_tab("fogcut-follow", "follow the plan", &start));
    }
    support::complete(flow, nodes, program.is_home)
}

/// The user's nodes that a program has.
fn present(survey: &Survey, program: &Program) -> BTreeSet<usize> {
    let flow = &survey.flow;
    let mut present = program.nodes.clone();
    let mut pending = Vec::from_iter(present.iter().copied());
    while let Some(node) = pending.pop() {
        let riders = flow.readers(node).filter(|&reader| survey.standings[reader] == Standing::Rider);
        pending.extend(riders.filter(|&rider| present.insert(rider)));
    }
    let tabs: BTreeSet<_> = present.iter().map(|&node| flow.container(node)).collect();
    let is_on_a_tab_here = |node: usize| program.is_home || tabs.contains(&flow.container(node));
    let is_watching = flow.downstream(survey.watchers.iter().copied().filter(|&node| is_on_a_tab_here(node)));
    let is_wanted = |&node: &usize| match flow.kind(node) {
        "comment" => program.is_home,
        // A link may lead through a tab that has nothing else here.
        _ if is_conduit(&flow.nodes[node]) => program.is_home || !tabs.is_empty(),
        _ => is_watching[node] || (program.is_home && survey.standings[node] == Standing::Idle),
    };
    present.extend(flow.on_tabs().filter(is_wanted));
    present
}

struct Rewrite<'a> {
    survey: &'a Survey,
    layout: &'a Layout,
    program: &'a Program,
    present: BTreeSet<usize>,
    added: Vec<Value>,
}

impl Rewrite<'_> {
    fn copy(&mut self, node: usize) -> Value {
        let flow = &self.survey.flow;
        let mut copy = flow.nodes[node].clone();
        let ports = copy.get_mut("wires").and_then(Value::as_array_mut).into_iter().flatten();
        for (port, wires) in ports.enumerate().filter_map(|(port, wires)| Some((port, wires.as_array_mut()?)))
        {
            wires.retain(|id| {
                id.as_str().and_then(|id| flow.with_id(id)).is_some_and(|to| self.present.contains(&to))
            });
            if !is_conduit(&flow.nodes[node]) && !self.switch_wires(node, port, wires) {
                self.cut_wires(node, port, wires);
            }
        }
        if self.is_a_sites_copy_of_an_input(node) {
            copy["broker"] = self.add_device_broker(node).into();
        }
        copy
    }

    /// Sends an output once to each place that reads it, however many nodes do so there.
    fn cut_wires(&mut self, node: usize, port: usize, wires: &mut Vec<Value>) {
        const HERE: &[Option<usize>] = &[None];
        let readers = &self.survey.flow.outputs[node][port];
        let mut routes: BTreeMap<&[Option<usize>], Vec<usize>> = BTreeMap::new();
        for &reader in readers {
            routes
                .entry(self.program.sends.get(&(node, reader)).map_or(HERE, Vec::as_slice))
                .or_default()
                .push(reader);
        }
        let mut local = routes.remove(HERE).unwrap_or_default();
        // The user's own wires would also reach a copy here of a node that is sent to.
        if routes.values().flatten().any(|reader| self.present.contains(reader)) {
            wires.clear();
            local.retain(|reader| self.present.contains(reader));
            routes.insert(HERE, local);
        }
        for (hosts, readers) in routes {
            for readers in readers.chunks(MOST_TARGETS) {
                wires.push(self.add_sender(node, hosts, readers).into());
            }
        }
    }

    fn add_sender(&mut self, node: usize, hosts: &[Option<usize>], readers: &[usize]) -> String {
        let flow = &self.survey.flow;
        let id = format!("fogcut-send-{}", self.added.len() + 1);
        let names: Vec<_> =
            hosts.iter().map(|host| host.map(|host| token(&self.layout.hosts[host].name))).collect();
        let targets: Vec<String> = readers.iter().map(|&reader| token(flow.id(reader))).collect();
        let route =
            json!({ "name": id, "hosts": names, "lane": self.lane(readers), "targets": targets.join(",") });
        let start = format!("route = {route};{}", if hosts == [None] { "" } else { "\nlink.open();" });
        self.add_beside(
            node,
            &id,
            &format!("send to {}", flow.name(readers[0])),
            &start,
            "link.send(route, msg);",
        );
        id
    }

    fn lane(&self, readers: &[usize]) -> &'static str {
        if readers.iter().any(|reader| self.layout.singles.contains(reader)) { SINGLE_LANE } else { OWN_LANE }
    }

    fn add_beside(&mut self, node: usize, id: &str, name: &str, start: &str, code: &str) {
        let beside = &self.survey.flow.nodes[node];
        let place =
            [("x", STEP[0]), ("y", STEP[1])].map(|(key, step)| beside[key].as_f64().unwrap_or(0.0) + step);
        self.added.push(function(
            id,
            name,
            &format!("{FIND_LINK}\n{start}"),
            code,
            (beside["z"].clone(), place),
        ));
    }

    fn is_a_sites_copy_of_an_input(&self, node: usize) -> bool {
        let is_central = self.survey.home == RunsOn::Central;
        is_central && !self.program.is_home && self.survey.flow.kind(node) == "mqtt in"
    }

    /// If each site subscribed to the central flow's broker, each would get every site's messages.
    fn add_device_broker(&mut self, node: usize) -> String {
        let flow = &self.survey.flow;
        let central = flow.configured(&flow.nodes[node], "broker");
        let id = format!("fogcut-devices-{}", text(central, "id"));
        if self.added.iter().all(|added| added["id"] != id.as_str()) {
            let (host, port) = match is_loopback(text(central, "broker")) {
                true => (central["broker"].clone(), central["port"].clone()),
                false => ("${FOGCUT_DEVICE_HOST}".into(), "${FOGCUT_DEVICE_PORT}".into()),
            };
            self.added.push(json!({
                "id": id, "type": "mqtt-broker", "name": "this site's devices", "broker": host, "port": port,
                "protocolVersion": central["protocolVersion"], "keepalive": "60", "cleansession": true,
            }));
        }
        id
    }
}

/// The first lines of each added node's On Start code.
const FIND_LINK: &str = "link = global.get(\"fogcut\");\nif (!link) throw new Error(\"start this flow with the settings.js that fogcut wrote\");";

/// A node that only has On Start code, and the tab that it is on.
fn on_own_tab(id: &str, name: &str, start: &str) -> [Value; 2] {
    let tab = json!({ "id": "fogcut", "type": "tab", "label": "fogcut" });
    [tab, function(id, name, start, "", (json!("fogcut"), STEP))]
}

fn function(id: &str, name: &str, start: &str, code: &str, (tab, [x, y]): (Value, [f64; 2])) -> Value {
    json!({
        "id": id, "type": "function", "z": tab, "name": name, "initialize": start, "func": code, "outputs": 0,
        "x": x, "y": y, "wires": [],
    })
}
