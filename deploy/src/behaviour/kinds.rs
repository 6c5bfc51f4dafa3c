//! What fogcut knows of each type of node.

use serde_json::Value;

use super::{Behaviour, Callee, Hold, address};
use crate::Flow;
use crate::flow::{is_conduit, items, kind, text};

/// The core nodes that work on messages and touch nothing outside the flow.
const INWARD: [&str; 19] = [
    "function",
    "switch",
    "change",
    "range",
    "template",
    "json",
    "xml",
    "yaml",
    "html",
    "csv",
    "split",
    "delay",
    "rbe",
    "trigger",
    "join",
    "batch",
    "sort",
    "link call",
    "link out",
];
/// The other types that come with Node-RED.
const OTHER_CORE: [&str; 31] = [
    "tab",
    "subflow",
    "group",
    "global-config",
    "inject",
    "debug",
    "exec",
    "file",
    "file in",
    "watch",
    "mqtt in",
    "mqtt out",
    "mqtt-broker",
    "http in",
    "http response",
    "http request",
    "http proxy",
    "tls-config",
    "websocket in",
    "websocket out",
    "websocket-listener",
    "websocket-client",
    "tcp in",
    "tcp out",
    "tcp request",
    "udp in",
    "udp out",
    "catch",
    "status",
    "complete",
    "unknown",
];
/// How the types of nodes for buses, pins and radios begin. Any unknown type stays, so this only gives the reason.
const HARDWARE: [&str; 25] = [
    "modbus",
    "serial",
    "rpi-",
    "pi-gpio",
    "gpio",
    "i2c",
    "spi",
    "s7",
    "opcua",
    "opc-ua",
    "bacnet",
    "knx",
    "can-",
    "socketcan",
    "ble",
    "bluetooth",
    "1-wire",
    "ds18",
    "bme",
    "dht",
    "eth-ip",
    "mbus",
    "revpi",
    "victron-",
    "arduino",
];

/// Nodes that hear of other nodes without a wire.
pub(crate) fn is_watcher(node: &Value) -> bool {
    matches!(kind(node), "catch" | "status" | "complete")
}

pub(crate) fn is_dashboard(node: &Value) -> bool {
    kind(node).starts_with("ui_") || kind(node).starts_with("ui-")
}

/// Whether every Node-RED has its type.
pub(crate) fn is_core(node: &Value) -> bool {
    let kind = kind(node);
    is_conduit(node) || INWARD.contains(&kind) || OTHER_CORE.contains(&kind) || kind.starts_with("subflow:")
}

/// Whether running it on samples is sure to touch nothing outside. A subflow's members answer for themselves.
pub(crate) fn is_harmless(node: &Value) -> bool {
    let is_inward = INWARD.contains(&kind(node)) && items(&node["libs"]).next().is_none();
    is_inward || is_conduit(node) || is_watcher(node) || kind(node).starts_with("subflow:")
}

pub(super) fn is_switched_off(node: &Value) -> bool {
    kind(node) == "debug" && node["active"] == false && !is_set(&node["tostatus"])
}

/// Whether a setting is on. Flows of different ages write that in different ways.
fn is_set(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => *flag,
        Value::String(text) => !matches!(text.as_str(), "" | "false"),
        Value::Null => false,
        Value::Number(_) | Value::Array(_) | Value::Object(_) => true,
    }
}

fn keeps_state(node: &Value) -> bool {
    let looks_back = |rule: &Value| matches!(text(rule, "t"), "head" | "tail" | "index");
    match kind(node) {
        "delay" | "rbe" | "trigger" | "join" | "batch" => true,
        "sort" => node["targetType"] != "msg",
        "split" => is_set(&node["stream"]),
        "switch" => is_set(&node["repair"]) || items(&node["rules"]).any(looks_back),
        // It remembers the columns that it finds, and gathers a sequence into one message.
        "csv" => {
            let finds_columns = is_set(&node["hdrin"]) || !is_set(&node["temp"]);
            finds_columns || node["multi"] == "mult" || node["hdrout"] == "once"
        }
        _ => false,
    }
}

/// Notes what follows from a node's type.
pub(super) fn read(flow: &Flow, node: &Value, behaviour: &mut Behaviour) {
    if keeps_state(node) {
        behaviour.hold(Hold::State);
    }
    match kind(node) {
        "link call" => {
            let target = node["links"].as_str().or(node["links"][0].as_str());
            let target = target.filter(|_| node["linkType"] != "dynamic");
            behaviour.calls.insert(target.map_or(Callee::Any, |id| Callee::Named(id.to_owned())));
        }
        "template" if !is_set(&node["template"]) => behaviour.hold(Hold::Unclear("msg.template".into())),
        inward if INWARD.contains(&inward) || is_conduit(node) => {}
        "catch" | "status" | "complete" => behaviour.starts = true,
        "debug" => {
            behaviour.logs = true;
            behaviour.is_output = is_set(&node["console"]) && node["active"] != false;
        }
        "file" | "file in" => behaviour.hold(Hold::Files),
        "exec" => behaviour.hold(Hold::Program),
        "http response" => behaviour.hold(Hold::Serves),
        "mqtt out" => read_publisher(flow.configured(node, "broker"), behaviour),
        "http request" => {
            let has_identity =
                ["tls", "proxy", "authType", "credentials"].iter().any(|&key| is_set(&node[key]));
            read_output(text(node, "url"), has_identity, behaviour);
        }
        "influxdb out" | "influxdb batch" => {
            let database = flow.configured(node, "influxdb");
            let is_by_url = !matches!(text(database, "influxdbVersion"), "" | "1.x");
            let address = text(database, if is_by_url { "url" } else { "hostname" });
            read_output(address, is_set(&database["tls"]), behaviour);
        }
        // What goes down one connection is one stream to the other end.
        "tcp out" | "tcp request" | "udp out" | "websocket out" => behaviour.hold(Hold::Identity),
        _ => {
            behaviour.starts = true;
            behaviour.hold(starter_hold(flow, node));
        }
    }
}

/// Why a node that may send by itself stays.
fn starter_hold(flow: &Flow, node: &Value) -> Hold {
    let lower = kind(node).to_lowercase();
    let broker = text(flow.configured(node, "broker"), "broker");
    match kind(node) {
        "inject" => Hold::SelfStarting,
        "watch" => Hold::Files,
        "http in" => Hold::Serves,
        "mqtt in" if !address::is_open(broker) && !address::is_public(broker) => {
            Hold::LocalAddress(address::host(broker))
        }
        "mqtt in" | "tcp in" | "udp in" | "websocket in" => Hold::Input,
        _ if is_dashboard(node) => Hold::Dashboard,
        _ if HARDWARE.iter().any(|start| lower.starts_with(start)) => Hold::Hardware,
        other => Hold::UnknownType(other.to_owned()),
    }
}

/// A broker drops the older of two clients with one id, and a will or a certificate speaks for one gateway.
fn read_publisher(broker: &Value, behaviour: &mut Behaviour) {
    let marks = ["clientid", "tls", "birthTopic", "willTopic", "closeTopic", "credentials"];
    let has_identity = marks.iter().any(|&key| is_set(&broker[key])) || broker["autoConnect"] == false;
    read_output(text(broker, "broker"), has_identity, behaviour);
}

fn read_output(address: &str, has_identity: bool, behaviour: &mut Behaviour) {
    behaviour.is_output = true;
    if address::is_open(address) {
        behaviour.hold(Hold::UnknownAddress);
    } else if !address::is_public(address) {
        behaviour.hold(Hold::LocalAddress(address::host(address)));
    }
    if has_identity {
        behaviour.hold(Hold::Identity);
    }
}
