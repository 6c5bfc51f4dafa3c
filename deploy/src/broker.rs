//! The user's broker settings, and each host's Mosquitto configuration.

use std::collections::BTreeMap;
use std::path::Path;

use fogcut_formats::Error;
use fogcut_formats::internal::{Step, Text};
use serde::Deserialize;

use crate::layout::Layout;
use crate::rewrite::token;

/// Where the brokers are, and how they trust one another. None of it goes into a flow.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BrokerSettings {
    format: Option<u64>,
    /// `host:port` of each host that receives data, by name.
    pub(crate) addresses: BTreeMap<String, String>,
    pub(crate) local_port: u16,
    pub(crate) persistence_location: String,
    ca_file: Option<String>,
    cert_file: Option<String>,
    key_file: Option<String>,
    username: Option<String>,
    password: Option<String>,
    listener: Option<Listener>,
}

/// What a receiving host opens to the network.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Listener {
    address: String,
    port: u16,
    password_file: Option<String>,
    ca_file: Option<String>,
    cert_file: Option<String>,
    key_file: Option<String>,
}

impl Listener {
    /// Mosquitto takes half a TLS setup without complaint, and then listens in plain text.
    fn fault(&self) -> Option<&'static str> {
        let has_tls = self.cert_file.is_some();
        if has_tls != self.key_file.is_some() || (self.ca_file.is_some() && !has_tls) {
            Some("TLS needs both a cert_file and a key_file, and a ca_file needs TLS")
        } else {
            (self.password_file.is_none() && self.ca_file.is_none())
                .then_some("a listener needs a password_file, or a ca_file to check clients' certificates")
        }
    }
}

impl Default for BrokerSettings {
    fn default() -> Self {
        let [ca_file, cert_file, key_file, username, password] = [const { None }; 5];
        let persistence_location = "/var/lib/mosquitto/".into();
        Self {
            format: None,
            addresses: BTreeMap::new(),
            local_port: 1883,
            persistence_location,
            ca_file,
            cert_file,
            key_file,
            username,
            password,
            listener: None,
        }
    }
}

fn options(pairs: &[(&str, &Option<String>)]) -> String {
    pairs.iter().filter_map(|(key, value)| Some(format!("{key} {}\n", value.as_ref()?))).collect()
}

impl BrokerSettings {
    /// Reads a settings file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = Text::read(path)?;
        let settings: Self = text.parse_versioned(|settings: &Self| settings.format)?;
        let open = settings.listener.as_ref();
        let optional = [
            &settings.ca_file,
            &settings.cert_file,
            &settings.key_file,
            &settings.username,
            &settings.password,
        ];
        let listening = open
            .into_iter()
            .flat_map(|open| [&open.password_file, &open.ca_file, &open.cert_file, &open.key_file]);
        let values = optional
            .into_iter()
            .chain(listening)
            .flatten()
            .chain(settings.addresses.values())
            .chain([&settings.persistence_location])
            .chain(open.map(|open| &open.address));
        if values.into_iter().any(|value| value.trim().is_empty() || value.contains(char::is_control)) {
            return Err(Error::new(
                path,
                "a value is empty, or holds a line break or another control character",
            ));
        }
        if let Some(cause) = open.and_then(Listener::fault) {
            return Err(text.error_at(&[Step::Key("listener")], cause));
        }
        if settings.cert_file.is_some() != settings.key_file.is_some()
            || (settings.cert_file.is_some() && settings.ca_file.is_none())
        {
            return Err(Error::new(
                path,
                "a bridge's cert_file and key_file go together, and need a ca_file",
            ));
        }
        Ok(settings)
    }

    /// What the user still has to supply for a layout.
    pub fn gaps(&self, layout: &Layout) -> Vec<String> {
        let receivers = || {
            layout
                .hosts
                .iter()
                .filter(|host| !layout.programs[host.program].receives.is_empty())
                .map(|host| &host.name)
        };
        let unaddressed = receivers().filter(|name| !self.addresses.contains_key(*name)).map(|name| {
            format!("--settings gives no address for {name:?}, so the bridges to it hold a placeholder")
        });
        let unused =
            self.addresses.keys().filter(|name| receivers().all(|receiver| receiver != *name)).map(|name| {
                format!("the address of {name:?} had no effect: no host of that name receives data")
            });
        let closed = self.listener.is_none().then(|| {
            "--settings gives no [listener], so each broker listens only on its own loopback".into()
        });
        let plain = (self.password.is_some() && self.ca_file.is_none())
            .then(|| "there is no ca_file, so the password will cross the network unencrypted".into());
        let bare =
            self.listener.as_ref().is_some_and(|open| open.cert_file.is_none()).then(|| {
                "the [listener] has no cert_file, so it takes passwords and data unencrypted".into()
            });
        unaddressed.chain(unused).chain(closed).chain(plain).chain(bare).collect()
    }

    pub(crate) fn configuration(&self, layout: &Layout, host: usize) -> String {
        let own = token(&layout.hosts[host].name);
        let open = self
            .listener
            .as_ref()
            .filter(|_| !layout.programs[layout.hosts[host].program].receives.is_empty());
        let mut text = format!(
            "{}persistence true\npersistence_location {}\npersistence_file fogcut.db\nautosave_interval 30\n\
             max_queued_messages 1000000\nmax_inflight_messages 500\nset_tcp_nodelay true\n\nlistener {} 127.0.0.1\nallow_anonymous true\n",
            if open.is_some() { "per_listener_settings true\n" } else { "" },
            self.persistence_location,
            self.local_port
        );
        if let Some(open) = open {
            text += &format!("\nlistener {} {}\nallow_anonymous false\n", open.port, open.address);
            text += &options(&[
                ("password_file", &open.password_file),
                ("cafile", &open.ca_file),
                ("certfile", &open.cert_file),
                ("keyfile", &open.key_file),
            ]);
            text += if open.ca_file.is_some() { "require_certificate true\n" } else { "" };
            text += if open.password_file.is_none() { "use_identity_as_username true\n" } else { "" };
        }
        for other in layout.destinations(host).into_iter().map(|other| &layout.hosts[other].name) {
            let (to, address) = (
                token(other),
                self.addresses.get(other).map_or("set-the-address.invalid:8883", String::as_str),
            );
            text += &format!(
                "\nconnection to-{to}\naddress {address}\nremote_clientid fogcut-from-{own}\nlocal_clientid fogcut-to-{to}\ncleansession false\n\
                 notifications false\nrestart_timeout 2\ntopic # out 1 fogcut/out/{to}/ fogcut/in/{own}/\n"
            );
            text += &options(&[
                ("bridge_cafile", &self.ca_file),
                ("bridge_certfile", &self.cert_file),
                ("bridge_keyfile", &self.key_file),
                ("remote_username", &self.username),
                ("remote_password", &self.password),
            ]);
        }
        text
    }

    /// Node-RED's settings. The flow finds its own host's broker through them.
    pub(crate) fn engine_settings(&self, extra: serde_json::Value) -> String {
        let mut settings = serde_json::json!({
            "uiHost": "127.0.0.1",
            "httpAdminRoot": false,
            "functionExternalModules": true,
            "externalModules": { "autoInstall": false },
            "mqttReconnectTime": 1000,
            "telemetry": { "enabled": false },
        });
        extra.as_object().into_iter().flatten().for_each(|(key, value)| settings[key] = value.clone());
        format!(
            "process.env.FOGCUT_BROKER_HOST ??= \"127.0.0.1\";\nprocess.env.FOGCUT_BROKER_PORT ??= \"{}\";\nmodule.exports = {settings:#};\n",
            self.local_port
        )
    }
}
