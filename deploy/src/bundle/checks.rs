//! What is wrong or unsafe in the brokers' settings, for one layout.

use fogcut_formats::Error;
use fogcut_formats::brokers::BrokerSettings;
use fogcut_words::quoted;

use super::Bundle;
use super::access::Identity;
use crate::behaviour::is_loopback;
use crate::flow::text;
use crate::survey::hears;
use crate::{Flow, Layout};

/// Each host holds a password that is made from the secret, and could try all shorter ones against it.
const SHORTEST_SECRET: usize = 16;
const MQTT_PORT: usize = 1883;

/// Refuses ports on which fogcut's messages would reach the flow's own broker or its subscriptions.
pub(super) fn check_ports(flow: &Flow, layout: &Layout, settings: &BrokerSettings) -> Result<(), Error> {
    let engines = layout.cloud.as_ref().map_or(1, |cloud| cloud.engines);
    let engine_ports = usize::from(settings.engine_port)..usize::from(settings.engine_port) + engines;
    let own_ports = [Some(settings.local_port), settings.listener.as_ref().map(|open| open.port)];
    let clashes = own_ports.into_iter().flatten().any(|port| engine_ports.contains(&port.into()));
    if clashes || engine_ports.end - 1 > u16::MAX.into() {
        let cause = format!("the engines need the ports {} to {}", engine_ports.start, engine_ports.end - 1);
        return Err(flow.error(format!("{cause}, which are not free; choose another engine_port")));
    }
    for node in flow.nodes.iter().filter(|node| text(node, "type").starts_with("mqtt ")) {
        let broker = flow.configured(node, "broker");
        if !is_loopback(text(broker, "broker")) {
            continue;
        }
        let port = broker["port"].to_string().trim_matches('"').parse().unwrap_or(MQTT_PORT);
        let filter = text(node, "topic");
        let samples = ["fogcut/host/0/a", "fogcut/out/cloud/0/a/b", "fogcut/in/a/0/a/b"];
        let hears_fogcut = node["type"] == "mqtt in" && samples.iter().any(|topic| hears(filter, topic));
        if port == usize::from(settings.local_port) && hears_fogcut {
            let cause = format!(
                "its subscription to {} on port {port} would hear fogcut's own messages",
                quoted(filter)
            );
            return Err(flow.error(format!("{cause}; choose another local_port")));
        }
        if engine_ports.contains(&port) {
            return Err(flow.error(format!("its own broker is on port {port}; choose another engine_port")));
        }
    }
    Ok(())
}

impl Bundle<'_> {
    /// What the settings lack, or leave open to others.
    pub fn warnings(&self) -> Vec<String> {
        let Self { settings, layout, .. } = self;
        let receivers = (0..layout.hosts.len()).filter(|&host| layout.receives(host));
        let receivers: Vec<&String> = receivers.map(|host| &layout.hosts[host].name).collect();
        let mut warnings = Vec::new();
        for name in receivers.iter().filter(|&&name| !settings.addresses.contains_key(name)) {
            warnings.push(format!(
                "--settings gives no address for {name:?}, so the bridges to it hold a placeholder"
            ));
        }
        for name in settings.addresses.keys().filter(|name| !receivers.contains(name)) {
            warnings
                .push(format!("the address of {name:?} had no effect: no host of that name receives data"));
        }
        let open = settings.listener.as_ref();
        let identity = Identity::of(settings);
        let cautions = [
            (
                open.is_none(),
                "--settings gives no [listener], so each broker listens only on its own loopback",
            ),
            (
                settings.password.is_some() && settings.ca_file.is_none(),
                "there is no ca_file, so the password will cross the network unencrypted",
            ),
            (
                open.is_some_and(|open| open.cert_file.is_none()),
                "the [listener] has no cert_file, so it takes passwords and data unencrypted",
            ),
            (
                open.is_some() && identity == Identity::Shared,
                "the sites share one login or certificate, so any of them can publish as another. \
                 Give a password and no username, and each gets a login of its own",
            ),
            (
                matches!(identity, Identity::Login(secret) if secret.len() < SHORTEST_SECRET),
                "the password is short, so a site could guess it from its own, and then work out the others'",
            ),
            (
                usize::from(settings.local_port) == MQTT_PORT,
                "local_port is 1883, where Debian starts a broker of its own; fogcut's cannot start beside it",
            ),
        ];
        warnings.extend(cautions.into_iter().filter(|caution| caution.0).map(|caution| caution.1.to_owned()));
        warnings
    }
}
