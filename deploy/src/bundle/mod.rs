//! The files that a deployment is made of.

pub(crate) mod access;
pub(crate) mod broker;
mod checks;
pub(crate) mod settings;
mod supplies;

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use fogcut_formats::Error;
use fogcut_formats::answers::{write_hosts, write_nodes};
use fogcut_formats::brokers::BrokerSettings;
use fogcut_formats::files::{create_folder, write_atomically, write_privately};
use regex_lite::Regex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use self::access::Identity;
use crate::rewrite::{self, token};
use crate::{Layout, Survey};

const FOLDERS: [&str; 2] = ["flows", "brokers"];
/// The bytes of a flow's hash that go into its name.
const NAME_BYTES: usize = 6;

/// A Node-RED to be started.
pub struct Engine {
    /// The host that it runs on.
    pub host: String,
    /// Which of the host's engines it is, from 1.
    pub number: usize,
    /// The path of its flow in the bundle.
    pub flow: String,
    /// The path of its host's broker's configuration.
    pub broker: String,
}

/// A layout's files.
pub struct Bundle<'a> {
    survey: &'a Survey,
    layout: &'a Layout,
    settings: &'a BrokerSettings,
    /// The flow of each program that some host runs.
    flows: BTreeMap<usize, FlowFile>,
}

struct FlowFile {
    nodes: Vec<Value>,
    text: String,
    path: String,
}

impl FlowFile {
    /// It is named by its content, so that a host which has a file of that name has that flow.
    fn new(name: &str, nodes: Vec<Value>) -> Self {
        let text = format!("{:#}\n", json!(nodes));
        let hash: String =
            Sha256::digest(&text)[..NAME_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
        Self { path: format!("flows/{}-{hash}.json", token(name)), nodes, text }
    }

    /// Many nodes keep a secret among their settings or in their code, and not among Node-RED's credentials.
    fn may_hold_a_password(&self) -> bool {
        static SECRET: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i)passw|pwd|secret|token|api.?key|access.?key|bearer|authorization|://[^/"\s]+:[^/"\s]+@"#)
                .expect("a valid pattern")
        });
        SECRET.is_match(&self.text)
    }
}

impl<'a> Bundle<'a> {
    /// Makes each flow.
    ///
    /// # Errors
    /// The settings' ports clash with the flow's own, or a live fleet's controller would have no login of its own.
    pub fn new(survey: &'a Survey, layout: &'a Layout, settings: &'a BrokerSettings) -> Result<Self, Error> {
        checks::check_ports(&survey.flow, layout, settings)?;
        if layout.is_live() && settings.listener.is_some() && Identity::of(settings) == Identity::Shared {
            let cause = "with one login or certificate for all, any site could publish a plan";
            return Err(survey
                .flow
                .error(format!("{cause}; for --live, give --settings a password and no username")));
        }
        let mut flows = BTreeMap::new();
        for &index in layout.hosts.iter().flat_map(|host| &host.programs) {
            let program = &layout.programs[index];
            flows
                .entry(index)
                .or_insert_with(|| FlowFile::new(&program.name, rewrite::split(survey, layout, program)));
        }
        Ok(Self { survey, layout, settings, flows })
    }

    /// Every engine, host by host.
    pub fn engines(&self) -> impl Iterator<Item = Engine> {
        (0..self.layout.hosts.len()).flat_map(move |index| {
            let host = &self.layout.hosts[index];
            host.programs.iter().zip(1..).map(move |(program, number)| Engine {
                host: host.name.clone(),
                number,
                flow: self.flows[program].path.clone(),
                broker: self.broker_file(index, "conf"),
            })
        })
    }

    fn broker_file(&self, host: usize, extension: &str) -> String {
        format!("brokers/{}.{extension}", token(&self.layout.hosts[host].name))
    }

    /// The hosts that open a listener to others.
    fn listening(&self) -> impl Iterator<Item = usize> {
        (0..self.layout.hosts.len())
            .filter(|&host| self.settings.listener.is_some() && self.layout.receives(host))
    }

    /// Writes it into a folder. Returns the flows and brokers' files there that it does not use, as an earlier plan's.
    pub fn write(&self, folder: &Path) -> io::Result<Vec<String>> {
        let mut written = HashSet::new();
        let mut write = |name: &str, text: &str, is_private: bool| {
            written.insert(name.to_owned());
            match is_private {
                true => write_privately(folder.join(name), |out| out.write_all(text.as_bytes())),
                false => write_atomically(folder.join(name), |out| out.write_all(text.as_bytes())),
            }
        };
        FOLDERS.iter().try_for_each(|part| create_folder(&folder.join(part)))?;
        fogcut_system::make_private(&folder.join("brokers"))?;
        write("settings.js", &settings::engine_settings(self.settings, &json!({})), false)?;
        for flow in self.flows.values() {
            write(&flow.path, &flow.text, flow.may_hold_a_password())?;
        }
        for host in 0..self.layout.hosts.len() {
            write(
                &self.broker_file(host, "conf"),
                &broker::configuration(self.settings, self.layout, host),
                true,
            )?;
        }
        let identity = Identity::of(self.settings);
        for host in self.listening() {
            write(broker::ACCESS_LIST, &identity.access_list(), false)?;
            if let Identity::Login(secret) = identity {
                write(&self.broker_file(host, "passwords"), &passwords(secret, self.layout, host), true)?;
            }
        }
        self.write_tables(folder)?;
        leftovers(folder, &written)
    }

    fn write_tables(&self, folder: &Path) -> io::Result<()> {
        let nodes = self
            .layout
            .whereabouts
            .iter()
            .map(|each| [each.node.clone(), each.place.clone(), each.state.into(), each.why.clone()]);
        write_atomically(folder.join("nodes.csv"), |out| write_nodes(out, nodes))?;
        let engines =
            self.engines().map(|engine| [engine.host, engine.flow, engine.broker, engine.number.to_string()]);
        write_atomically(folder.join("hosts.csv"), |out| write_hosts(out, engines))
    }
}

/// The password file of a host, for those that send to it.
pub(crate) fn passwords(secret: &str, layout: &Layout, host: usize) -> String {
    let senders = (0..layout.hosts.len()).filter(|&other| layout.destinations(other).contains(&host));
    let users = senders.map(|sender| token(&layout.hosts[sender].name));
    access::password_file(secret, users.chain(layout.is_live().then(|| access::CONTROLLER.into())))
}

fn leftovers(folder: &Path, written: &HashSet<String>) -> io::Result<Vec<String>> {
    let mut found = Vec::new();
    for part in FOLDERS {
        for entry in folder.join(part).read_dir()? {
            found.push(format!("{part}/{}", entry?.file_name().display()));
        }
    }
    found.retain(|file| !written.contains(file));
    found.sort();
    Ok(found)
}
