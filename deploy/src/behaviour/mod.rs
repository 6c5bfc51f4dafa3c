//! What one node does besides turning a message into others. A node is safe to move only if that is nothing.

mod address;
mod kinds;
mod properties;
mod script;

use std::collections::{BTreeSet, HashMap};
use std::fmt;

pub(crate) use address::{is_loopback, is_public};
use fogcut_words::quoted;
pub(crate) use kinds::{is_core, is_dashboard, is_harmless, is_watcher};
use serde_json::Value;

use crate::Flow;
use crate::flow::{is_drawn, items, text};

/// The stack would not hold a chain of thousands of subflows, and one may hold itself.
const DEEPEST_SUBFLOW: usize = 50;
/// Node-RED defines these variables from a node's own place in the flow.
const BUILT_IN: [&str; 10] = [
    "NR_NODE_ID",
    "NR_NODE_NAME",
    "NR_NODE_PATH",
    "NR_GROUP_ID",
    "NR_GROUP_NAME",
    "NR_FLOW_ID",
    "NR_FLOW_NAME",
    "NR_SUBFLOW_ID",
    "NR_SUBFLOW_NAME",
    "NR_SUBFLOW_PATH",
];

/// A reason for a node to stay where it runs today. The weightiest come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hold {
    Asked,
    Hardware,
    Variable(String),
    Files,
    Program,
    LocalAddress(String),
    SelfStarting,
    Dashboard,
    Serves,
    Identity,
    UnknownType(String),
    UnknownAddress,
    Unclear(String),
    Input,
    Clock,
    Context,
    State,
}

impl Hold {
    /// Whether it is only that the node remembers earlier messages.
    pub fn is_state(&self) -> bool {
        matches!(self, Self::Context | Self::State)
    }

    /// Whether the node may do something with its messages outside the flow.
    pub fn reaches_out(&self) -> bool {
        !(self.is_state() || matches!(self, Self::Asked | Self::Variable(_) | Self::Clock | Self::Unclear(_)))
    }

    /// Whether several engines on the node's own host may each run a copy.
    pub fn allows_copies(&self) -> bool {
        matches!(self, Self::Variable(_) | Self::LocalAddress(_) | Self::Clock)
    }
}

impl fmt::Display for Hold {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Asked => write!(out, "is named by --stay"),
            Self::Hardware => write!(out, "talks to hardware"),
            Self::Variable(name) => write!(out, "reads its host's variable {}", quoted(name)),
            Self::Files => write!(out, "uses its host's files"),
            Self::Program => write!(out, "runs a program on its host"),
            Self::LocalAddress(host) => write!(out, "uses the local address {}", quoted(host)),
            Self::SelfStarting => write!(out, "starts by itself"),
            Self::Dashboard => write!(out, "is part of a dashboard"),
            Self::Serves => write!(out, "serves connections to its host"),
            Self::Identity => write!(out, "has a connection or an identity of its own"),
            Self::UnknownType(kind) => {
                write!(out, "has the type {}, which fogcut does not know", quoted(kind))
            }
            Self::UnknownAddress => write!(out, "uses an address that the flow does not fix"),
            Self::Unclear(what) => write!(out, "uses {}, which fogcut cannot follow", quoted(what)),
            Self::Input => write!(out, "brings messages in"),
            Self::Clock => write!(out, "reads its host's clock or time zone"),
            Self::Context => write!(out, "keeps state in shared context"),
            Self::State => write!(out, "keeps state across messages"),
        }
    }
}

/// Whose context a node uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scope {
    /// Its tab's, or its subflow instance's.
    Flow,
    /// From inside a subflow, that of the flow around it.
    Parent,
    Global,
}

/// What a link call calls.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Callee {
    /// The `link in` with that id or name.
    Named(String),
    Any,
}

/// What a node does, with all that is inside it if it is a subflow.
#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviour {
    pub holds: BTreeSet<Hold>,
    /// The keys of shared context that it uses. `None` is a key that is worked out as it runs.
    pub context: BTreeSet<(Scope, Option<String>)>,
    /// The variables that it reads and that nothing around it has defined yet.
    pub variables: BTreeSet<String>,
    pub calls: BTreeSet<Callee>,
    /// It may send without being sent to.
    pub starts: bool,
    /// It gives its messages to a service that any host can reach, or to the console.
    pub is_output: bool,
    /// It writes to the log or the editor's sidebar.
    pub logs: bool,
    /// It reads `msg.fogcut_site`, which only the cloud has.
    pub reads_site: bool,
    /// It may read a date from text, which is in its host's time zone unless it names one.
    pub parses_dates: bool,
    /// It may use `msg.req` or `msg.res`, which hold a connection.
    pub reads_request: bool,
    /// It may put into its message an object that packing would change.
    pub makes_objects: bool,
}

impl Behaviour {
    fn hold(&mut self, hold: Hold) {
        self.holds.insert(hold);
    }

    /// Notes a key of context, such as `#:(file)::limits.high`. Its first part is what is stored.
    fn uses_context(&mut self, scope: Scope, key: Option<&str>) {
        let key = key.map(|key| key.rsplit_once(")::").map_or(key, |(_store, key)| key).trim());
        let in_parent = key.and_then(|key| key.strip_prefix("$parent."));
        let scope = if in_parent.is_some() && scope == Scope::Flow { Scope::Parent } else { scope };
        let stored = in_parent.or(key).and_then(|key| key.split(['.', '[']).next());
        let is_plain = |key: &&str| !key.is_empty() && !key.contains('$');
        self.context.insert((scope, stored.filter(is_plain).map(str::to_owned)));
        self.hold(Hold::Context);
    }

    fn reads_variable(&mut self, name: Option<&str>) {
        match name {
            Some(name) if BUILT_IN.contains(&name) => {}
            Some(name) => _ = self.variables.insert(name.to_owned()),
            None => self.hold(Hold::Unclear("a variable whose name is worked out".into())),
        }
    }

    fn absorb(&mut self, other: Self) {
        self.holds.extend(other.holds);
        self.context.extend(other.context);
        self.variables.extend(other.variables);
        self.calls.extend(other.calls);
        self.starts |= other.starts;
        self.is_output |= other.is_output;
        self.logs |= other.logs;
        self.parses_dates |= other.parses_dates;
        self.reads_site |= other.reads_site;
        self.reads_request |= other.reads_request;
        self.makes_objects |= other.makes_objects;
    }

    /// Looks the variables up in an `env` list. Those that it lacks are left for the next one out.
    fn resolve<'a>(&mut self, env: impl Iterator<Item = &'a Value>) {
        if self.variables.is_empty() {
            return;
        }
        let defined: HashMap<&str, &Value> = env.map(|entry| (text(entry, "name"), entry)).collect();
        for name in std::mem::take(&mut self.variables) {
            match defined.get(name.as_str()) {
                None => self.reads_variable(Some(name.strip_prefix("$parent.").unwrap_or(&name))),
                // A credential is not in the flow, and may differ from host to host.
                Some(entry) if entry["type"] == "cred" => self.hold(Hold::Variable(name)),
                Some(entry) => properties::read_typed(text(entry, "type"), text(entry, "value"), self),
            }
        }
    }

    /// Whether it does nothing that anybody outside it could notice, but for what it sends on and logs.
    pub fn is_inert(&self) -> bool {
        self.holds.is_empty() && self.calls.is_empty() && !(self.starts || self.is_output || self.reads_site)
    }
}

/// Works out each working node's behaviour. Others get an empty one.
pub(crate) fn of_nodes(flow: &Flow) -> Vec<Behaviour> {
    let globals = flow.nodes.iter().filter(|node| node["type"] == "global-config");
    let globals: Vec<&Value> = globals.flat_map(|node| items(&node["env"])).collect();
    let mut reader = Reader { flow, scripts: script::Reader::new(), subflows: HashMap::new() };
    let mut behaviours = vec![Behaviour::default(); flow.nodes.len()];
    for &node in &flow.working {
        let mut behaviour = reader.node(node, 0);
        behaviour.resolve(flow.container(node).into_iter().flat_map(|tab| items(&flow.nodes[tab]["env"])));
        behaviour.resolve(globals.iter().copied());
        behaviour.holds.extend(behaviour.variables.iter().cloned().map(Hold::Variable));
        behaviours[node] = behaviour;
    }
    behaviours
}

struct Reader<'a> {
    flow: &'a Flow,
    scripts: script::Reader,
    /// What is inside each subflow that has been read.
    subflows: HashMap<usize, Behaviour>,
}

impl Reader<'_> {
    fn node(&mut self, node: usize, depth: usize) -> Behaviour {
        let flow = self.flow;
        let mut behaviour = Behaviour::default();
        if let Some(definition) = flow.definition(node) {
            behaviour = self.subflow(definition, depth);
            // An instance's own values take the place of its subflow's.
            behaviour.resolve(items(&flow.nodes[definition]["env"]).chain(items(&flow.nodes[node]["env"])));
        } else if !kinds::is_switched_off(&flow.nodes[node]) {
            kinds::read(flow, &flow.nodes[node], &mut behaviour);
            properties::read(flow, &flow.nodes[node], &mut behaviour);
            if flow.kind(node) == "function" {
                self.scripts.read(&flow.nodes[node], &mut behaviour);
            }
        }
        for group in flow.groups(node) {
            behaviour.resolve(items(&flow.nodes[group]["env"]));
        }
        behaviour
    }

    fn subflow(&mut self, definition: usize, depth: usize) -> Behaviour {
        if let Some(known) = self.subflows.get(&definition) {
            return known.clone();
        }
        let mut unclear = Behaviour { starts: true, ..Behaviour::default() };
        unclear.hold(Hold::Unclear("subflows within subflows".into()));
        if depth > DEEPEST_SUBFLOW {
            return unclear;
        }
        self.subflows.insert(definition, unclear);
        let flow = self.flow;
        let mut whole = Behaviour::default();
        let is_running = |&&member: &&usize| is_drawn(&flow.nodes[member]) && flow.nodes[member]["d"] != true;
        for &member in flow.members(definition).iter().filter(is_running) {
            let mut inner = self.node(member, depth + 1);
            // What it hears of is inside the subflow too.
            inner.starts &= !is_watcher(&flow.nodes[member]);
            whole.absorb(inner);
        }
        // Each instance has a flow context of its own.
        let seen_from_outside = |(scope, key)| match scope {
            Scope::Flow => None,
            Scope::Parent => Some((Scope::Flow, key)),
            Scope::Global => Some((Scope::Global, key)),
        };
        whole.context =
            std::mem::take(&mut whole.context).into_iter().filter_map(seen_from_outside).collect();
        if whole.context.is_empty() && whole.holds.remove(&Hold::Context) {
            whole.hold(Hold::State);
        }
        self.subflows.insert(definition, whole.clone());
        whole
    }
}
