//! What a flow needs of its hosts that no file of fogcut's can hold.

use std::collections::{BTreeMap, BTreeSet};

use fogcut_formats::RunsOn;
use fogcut_words::quoted;
use serde_json::Value;

use super::Bundle;
use super::access::Identity;
use super::broker::ACCESS_LIST;
use crate::Survey;
use crate::behaviour::{Hold, is_core, is_dashboard, is_loopback};
use crate::flow::{items, kind, text};
use crate::rewrite;
use crate::survey::Side;

/// The core types that can have a login.
const WITH_LOGINS: [&str; 4] = ["mqtt-broker", "http request", "tls-config", "http proxy"];

/// A kind of thing to supply. It is followed by the names of those that a flow needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Types,
    Modules,
    Variables,
    Credentials,
    Broker,
    Serving,
    Context,
    TimeZone,
}

impl Need {
    fn advice(self) -> &'static str {
        match self {
            Self::Types => "install the packages of these node types, or Node-RED starts nothing",
            Self::Modules => "make these modules available to function nodes",
            Self::Variables => "set these variables",
            Self::Credentials => {
                "put today's credentials file beside the flow, named like it with _cred before .json, \
                 and give its credentialSecret in your settings, if these have logins"
            }
            Self::Broker => "run the flow's own MQTT broker, which fogcut's is not, at",
            Self::Serving => {
                "give uiHost and any login in your settings, or these are served on loopback only"
            }
            Self::Context => "give any contextStorage and functionGlobalContext in your settings, for",
            Self::TimeZone => "set the time zone that the flow has today, for the dates in",
        }
    }
}

/// The needs of the nodes in one or more flow files.
#[derive(Default)]
struct Needs(BTreeMap<Need, BTreeSet<String>>);

impl Needs {
    fn add(&mut self, need: Need, name: &str) {
        self.0.entry(need).or_default().insert(quoted(name));
    }

    /// `is_away` says whether a node may run elsewhere than it does today.
    fn read(&mut self, survey: &Survey, nodes: &[Value], is_away: impl Fn(usize) -> bool) {
        for node in nodes {
            if !is_core(node) {
                self.add(Need::Types, kind(node));
            }
            items(&node["libs"]).for_each(|library| self.add(Need::Modules, text(library, "module")));
            if kind(node) == "mqtt-broker" && is_loopback(text(node, "broker")) {
                self.add(
                    Need::Broker,
                    &format!("{}:{}", text(node, "broker"), node["port"].to_string().trim_matches('"')),
                );
            }
            let Some(index) = survey.flow.with_id(text(node, "id")) else { continue };
            let label = survey.flow.label(index);
            let has_secret_variable = items(&node["env"]).any(|entry| entry["type"] == "cred");
            let is_foreign_configuration =
                survey.flow.is_configuration(index) && !is_core(node) && !is_dashboard(node);
            let has_login =
                WITH_LOGINS.contains(&kind(node)) || survey.flow.nodes[index].get("credentials").is_some();
            if has_login || has_secret_variable || is_foreign_configuration {
                self.add(Need::Credentials, &label);
            }
            if matches!(kind(node), "http in" | "websocket-listener") {
                self.add(Need::Serving, &label);
            }
            if is_dashboard(node) {
                self.add(Need::Serving, "the dashboard");
            }
            let behaviour = &survey.behaviours[index];
            behaviour.variables.iter().for_each(|name| self.add(Need::Variables, name));
            if behaviour.holds.contains(&Hold::Context) {
                self.add(Need::Context, &label);
            }
            if behaviour.parses_dates && is_away(index) {
                self.add(Need::TimeZone, &label);
            }
        }
    }

    fn lines(&self, place: &str) -> impl Iterator<Item = String> {
        self.0.iter().map(move |(need, names)| {
            format!(
                "{place}, {}: {}.",
                need.advice(),
                Vec::from_iter(names.iter().map(String::as_str)).join(", ")
            )
        })
    }
}

impl Survey {
    /// What the hosts of a split will need by hand, whatever the plan.
    pub fn supplies(&self) -> Vec<String> {
        let mut needs = Needs::default();
        needs.read(self, &rewrite::unsplit(&self.flow), |node| self.side(node) != Some(self.home_side()));
        needs.lines("Where they apply").chain(self.changes()).collect()
    }

    /// What changes for the devices and services around the flow.
    fn changes(&self) -> Vec<String> {
        let flow = &self.flow;
        let named = |is_meant: &dyn Fn(usize) -> bool| {
            let names: Vec<String> =
                self.placed().filter(|&node| is_meant(node)).map(|node| quoted(&flow.label(node))).collect();
            (!names.is_empty()).then(|| names.join(", "))
        };
        let change = match self.home {
            RunsOn::Central => named(&|node| self.is_copied(node)).map(|inputs| {
                format!(
                    "Point each site's devices at its own gateway, and stop any forwarding to the central host, or their messages come twice: {inputs}. \
                     A site reads MQTT from FOGCUT_DEVICE_HOST and FOGCUT_DEVICE_PORT (127.0.0.1 and 1883), unless the flow's broker is on loopback."
                )
            }),
            RunsOn::Gateways => {
                let is_shared = |node: usize| {
                    self.side(node) != Some(Side::Site) && self.behaviours[node].is_output && flow.kind(node) != "debug"
                };
                named(&is_shared).map(|outputs| {
                    format!(
                        "In the cloud, these send for all sites under one login: {outputs}. \
                         If the service tells gateways apart by their logins or addresses, name them with --stay."
                    )
                })
            }
        };
        let broker = |node: usize| text(&flow.nodes[node], "broker");
        let copied = self.placed().filter(|&node| self.is_copied(node) && flow.kind(node) == "mqtt in");
        let left: BTreeSet<&str> = copied.map(broker).collect();
        let commands = named(&|node| flow.kind(node) == "mqtt out" && left.contains(broker(node))).map(|outputs| {
            format!(
                "These still publish to the central broker, and nothing goes back to a site: {outputs}. \
                 A device that must hear them needs to stay subscribed there, or a bridge of your own for those topics."
            )
        });
        change.into_iter().chain(commands).collect()
    }
}

impl Bundle<'_> {
    /// What its hosts need by hand, in sentences.
    pub fn supplies(&self) -> Vec<String> {
        let mut by_place: BTreeMap<&str, Needs> = BTreeMap::new();
        for (&index, file) in &self.flows {
            let program = &self.layout.programs[index];
            by_place.entry(&program.name).or_default().read(self.survey, &file.nodes, |_| !program.is_home);
        }
        let mut lines = Vec::new();
        for (&name, needs) in &by_place {
            let place = match (name, self.layout.cloud.is_some()) {
                ("site", true) => "At each site".into(),
                (_, true) => "In the cloud".into(),
                (_, false) => format!("On {}", quoted(name)),
            };
            lines.extend(needs.lines(&place));
        }
        lines.extend(self.survey.changes());
        lines.extend(self.listening().flat_map(|host| self.access_supplies(host)));
        if lines.iter().any(|line| line.contains("your settings")) {
            lines.push(
                "Put the path of your own settings.js in FOGCUT_SETTINGS, and fogcut's adds to it.".into(),
            );
        }
        lines
    }

    fn access_supplies(&self, host: usize) -> Vec<String> {
        let Some(open) = &self.settings.listener else { return Vec::new() };
        let place = format!("On {}", quoted(&self.layout.hosts[host].name));
        let copy = |from: &str, to: &str| {
            format!("{place}, copy {from} to {to}, for Mosquitto's user alone to read.")
        };
        let access_list = match &open.acl_file {
            Some(path) => copy(ACCESS_LIST, path),
            None => format!("{place}, start Mosquitto in the folder that has {ACCESS_LIST}."),
        };
        let logins = match (Identity::of(self.settings), &open.password_file) {
            (Identity::Login(_), Some(path)) => Some(copy(&self.broker_file(host, "passwords"), path)),
            (Identity::Certificate, _) => Some(
                "Each site's certificate must have the name of its .conf file, without .conf, as its common name. \
                 Mosquitto drops, in silence, what a site sends under any other."
                    .into(),
            ),
            (Identity::Login(_) | Identity::Shared, _) => None,
        };
        [access_list].into_iter().chain(logins).collect()
    }
}
