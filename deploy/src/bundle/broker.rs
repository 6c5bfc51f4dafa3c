//! Each host's Mosquitto configuration.

use std::fmt::Write as _;

use fogcut_formats::brokers::{BrokerSettings, Listener};

use super::access::Login;
use crate::layout::{LANES, Layout, SINGLE_LANE};
use crate::rewrite::token;

/// The access list's path in a bundle, which a broker that is started there finds it by.
pub(crate) const ACCESS_LIST: &str = "access.acl";
const NO_ADDRESS: &str = "set-the-address.invalid:8883";
const QUEUES: &str = "persistence true
persistence_file fogcut.db
autosave_interval 30
max_queued_messages 1000000
max_inflight_messages 500
set_tcp_nodelay true
";

fn options(pairs: &[(&str, Option<&String>)]) -> String {
    pairs.iter().filter_map(|(key, value)| Some(format!("{key} {}\n", (*value)?))).collect()
}

pub(crate) fn configuration(settings: &BrokerSettings, layout: &Layout, host: usize) -> String {
    let destinations = layout.destinations(host);
    let open = settings.listener.as_ref().filter(|_| layout.receives(host));
    let has_loopback = open.is_none() || !destinations.is_empty();
    let mut text = String::new();
    // Only a machine in a middle layer needs two listeners. Mosquitto 3 is to drop this option.
    if open.is_some() && has_loopback {
        text += "per_listener_settings true\n";
    }
    let _ = writeln!(text, "{QUEUES}persistence_location {}", settings.persistence_location);
    if has_loopback {
        let _ = writeln!(text, "\nlistener {} 127.0.0.1\nallow_anonymous true", settings.local_port);
    }
    text.extend(open.map(listener));
    if layout.receives(host) {
        text.extend(
            (0..layout.hosts[host].programs.len()).map(|engine| engine_bridge(settings, layout, engine)),
        );
    }
    text.extend(destinations.into_iter().map(|other| bridge(settings, layout, host, other)));
    text
}

fn listener(open: &Listener) -> String {
    let mut text = format!("\nlistener {} {}\nallow_anonymous false\n", open.port, open.address);
    text += &options(&[
        ("password_file", open.password_file.as_ref()),
        ("acl_file", Some(open.acl_file.as_ref().unwrap_or(&ACCESS_LIST.into()))),
        ("cafile", open.ca_file.as_ref()),
        ("certfile", open.cert_file.as_ref()),
        ("keyfile", open.key_file.as_ref()),
    ]);
    text += if open.ca_file.is_some() { "require_certificate true\n" } else { "" };
    text += if open.password_file.is_none() { "use_identity_as_username true\n" } else { "" };
    text
}

/// The queue for one engine. `runtime/link/inbox.js` says why it is a bridge.
fn engine_bridge(settings: &BrokerSettings, layout: &Layout, engine: usize) -> String {
    // The first keeps the client id of release 0.1's engine, and so takes over what was queued for that.
    let name = if engine == 0 { "fogcut-engine".into() } else { format!("fogcut-engine-{}", engine + 1) };
    let mut text = format!(
        "
connection {name}
address 127.0.0.1:{}
local_clientid {name}
remote_clientid fogcut-broker
cleansession false
try_private false
bridge_attempt_unsubscribe false
notifications false
restart_timeout 1
",
        usize::from(settings.engine_port) + engine
    );
    let filters = match layout.cloud.as_ref().filter(|cloud| cloud.engines > 1) {
        None => vec!["#".to_owned()],
        Some(cloud) => {
            let lanes =
                (0..LANES).filter(|&lane| cloud.lanes[lane] == engine).map(|lane| format!("+/{lane}/+/+"));
            // Release 0.1's topics have no lane.
            let first_only =
                [format!("+/{SINGLE_LANE}/+/+"), "+/+/+".into()].into_iter().filter(|_| engine == 0);
            lanes.chain(first_only).collect()
        }
    };
    text.extend(filters.iter().map(|filter| format!("topic fogcut/in/{filter} out 1\n")));
    text
}

/// The link to another host. Its notification is the marker by which an engine knows its own broker and its lane.
fn bridge(settings: &BrokerSettings, layout: &Layout, host: usize, other: usize) -> String {
    let [own, to] = [host, other].map(|host| token(&layout.hosts[host].name));
    let address = settings.addresses.get(&layout.hosts[other].name).map_or(NO_ADDRESS, String::as_str);
    let lane = host % LANES;
    let login = Login::of(settings, &own);
    let login = options(&[
        ("bridge_cafile", settings.ca_file.as_ref()),
        ("bridge_certfile", login.cert_file.as_ref()),
        ("bridge_keyfile", login.key_file.as_ref()),
        ("remote_username", login.username.as_ref()),
        ("remote_password", login.password.as_ref()),
    ]);
    let data = format!(
        "
connection to-{to}
address {address}
local_clientid fogcut-to-{to}
remote_clientid fogcut-from-{own}
cleansession false
notifications true
notifications_local_only true
notification_topic fogcut/host/{lane}/{own}
restart_timeout 2
topic # out 1 fogcut/out/{to}/ fogcut/in/{own}/
{login}"
    );
    if !layout.is_live() {
        return data;
    }
    // Plans and readings have a connection of their own, so that they never wait behind a backlog of data.
    // It keeps no queue: each is a retained message, and the latest is sent whenever it connects.
    format!(
        "{data}
connection control
address {address}
local_clientid fogcut-control
remote_clientid fogcut-control-{own}
cleansession true
notifications false
restart_timeout 2
topic status out 1 fogcut/own/ fogcut/site/{own}/
topic meter out 0 fogcut/own/ fogcut/site/{own}/
topic plan in 1 fogcut/own/ fogcut/site/{own}/
topic fogcut/settings in 1
{login}"
    )
}
