//! The settings file that says where a deployed flow's MQTT brokers are, and how they trust one another.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Deserializer, de};

use crate::text::{Step, Text, spelled};
use crate::{Error, FileKind};

/// Not MQTT's own port, on which many hosts have a broker already.
const LOCAL_PORT: u16 = 18830;
const ENGINE_PORT: u16 = 18831;

/// The settings of every host's broker. None of it goes into a flow.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BrokerSettings {
    format: Option<u64>,
    /// `host:port` of each host that receives data, by name.
    pub addresses: BTreeMap<String, String>,
    /// The port on which each host's flow reaches its own broker.
    pub local_port: u16,
    /// The port on which a receiving host's broker reaches its engine. Further engines take the next ports.
    pub engine_port: u16,
    /// The folder in which a broker keeps its queues.
    pub persistence_location: String,
    /// The authority that a bridge trusts.
    pub ca_file: Option<String>,
    /// A bridge's certificate. `{site}` in this and in `key_file` stands for its host's name.
    pub cert_file: Option<String>,
    /// That certificate's key.
    pub key_file: Option<String>,
    /// The name that every bridge logs in with. Without one, each host has a login of its own.
    pub username: Option<String>,
    /// Its password, or else the secret that each host's own password is made from.
    #[serde(deserialize_with = "secret")]
    pub password: Option<String>,
    /// What a receiving host opens to the network.
    pub listener: Option<Listener>,
}

/// A port that is open to other hosts' bridges.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Listener {
    /// The address to listen on.
    pub address: String,
    /// The port.
    pub port: u16,
    /// Mosquitto's file of users and passwords.
    pub password_file: Option<String>,
    /// Where the host has the list of who may publish what.
    pub acl_file: Option<String>,
    /// The authority that must have signed each bridge's certificate.
    pub ca_file: Option<String>,
    /// The listener's own certificate.
    pub cert_file: Option<String>,
    /// That certificate's key.
    pub key_file: Option<String>,
}

impl Default for BrokerSettings {
    fn default() -> Self {
        Self {
            format: None,
            addresses: BTreeMap::new(),
            local_port: LOCAL_PORT,
            engine_port: ENGINE_PORT,
            persistence_location: "/var/lib/mosquitto/".into(),
            ca_file: None,
            cert_file: None,
            key_file: None,
            username: None,
            password: None,
            listener: None,
        }
    }
}

/// The usual error for a value of the wrong type would quote it.
fn secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(deserializer).map_err(|_| de::Error::custom("a password is text in quotes"))
}

/// Reads broker settings from TOML, or from JSON if the file's name ends in `.json`.
///
/// # Errors
/// The file cannot be read, a value could not go on one line of a configuration, or TLS is only half set up. An error has
/// no excerpt, since any line may hold the password.
pub fn read_broker_settings(path: impl AsRef<Path>) -> Result<BrokerSettings, Error> {
    read(path.as_ref()).map_err(|error| Error { excerpt: None, ..error })
}

fn read(path: &Path) -> Result<BrokerSettings, Error> {
    let text = Text::read(path)?;
    let settings: BrokerSettings =
        text.parse_versioned(FileKind::BrokerSettings, |file: &BrokerSettings| file.format)?;
    let is_unusable = |value: &str| value.trim().is_empty() || value.contains(char::is_control);
    if let Some((place, _)) = settings.values().find(|(_, value)| is_unusable(value)) {
        let key = spelled(&place);
        let cause = format!("{key} is empty, or holds a line break or another control character");
        return Err(text.error_at(&place, cause));
    }
    if let Some(cause) = settings.listener.as_ref().and_then(Listener::fault) {
        return Err(text.error_at(&[Step::Key("listener")], cause));
    }
    if settings.local_port == 0 || settings.engine_port == 0 || settings.local_port == settings.engine_port {
        return Err(Error::new(path, "local_port and engine_port must differ, and be above 0"));
    }
    let has_certificate = settings.cert_file.is_some();
    if has_certificate != settings.key_file.is_some() || (has_certificate && settings.ca_file.is_none()) {
        return Err(Error::new(path, "a bridge's cert_file and key_file go together, and need a ca_file"));
    }
    Ok(settings)
}

impl BrokerSettings {
    /// All the text that goes into a configuration, each with the keys that lead to it.
    fn values(&self) -> impl Iterator<Item = (Vec<Step<'_>>, &String)> {
        let own = [
            ("ca_file", self.ca_file.as_ref()),
            ("cert_file", self.cert_file.as_ref()),
            ("key_file", self.key_file.as_ref()),
            ("username", self.username.as_ref()),
            ("password", self.password.as_ref()),
            ("persistence_location", Some(&self.persistence_location)),
        ];
        let own = own.into_iter().filter_map(|(key, value)| Some((vec![Step::Key(key)], value?)));
        let within = |table, key| vec![Step::Key(table), Step::Key(key)];
        let addresses =
            self.addresses.iter().map(move |(host, address)| (within("addresses", host), address));
        let listener = self.listener.iter().flat_map(Listener::values);
        own.chain(addresses).chain(listener.map(move |(key, value)| (within("listener", key), value)))
    }
}

impl Listener {
    fn values(&self) -> impl Iterator<Item = (&str, &String)> {
        let values = [
            ("address", Some(&self.address)),
            ("password_file", self.password_file.as_ref()),
            ("acl_file", self.acl_file.as_ref()),
            ("ca_file", self.ca_file.as_ref()),
            ("cert_file", self.cert_file.as_ref()),
            ("key_file", self.key_file.as_ref()),
        ];
        values.into_iter().filter_map(|(key, value)| Some((key, value?)))
    }

    /// Mosquitto takes half a TLS setup without complaint, and then listens in plain text.
    fn fault(&self) -> Option<&'static str> {
        let has_tls = self.cert_file.is_some();
        if has_tls != self.key_file.is_some() || (self.ca_file.is_some() && !has_tls) {
            return Some("TLS needs both a cert_file and a key_file, and a ca_file needs TLS");
        }
        let is_open_to_all = self.password_file.is_none() && self.ca_file.is_none();
        is_open_to_all
            .then_some("a listener needs a password_file, or a ca_file to check clients' certificates")
    }
}
