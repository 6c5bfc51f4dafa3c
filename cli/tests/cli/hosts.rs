//! A bundle's hosts, started as the manual says, on loopback.

use std::process::Child;

use fogcut_deploy::Ports;

use crate::{Desk, eventually, root};

pub const SECRET: &str = "a secret of many letters";

/// What goes before the PATH for each set of programs: Debian's Mosquitto with Node-RED 4, and conda-forge's Mosquitto
/// with Node-RED 5 where `scripts/test` could install them.
pub fn program_sets() -> Vec<String> {
    let newer = root().join(".tools/newer");
    let folders = ["sbin", "bin", "node_modules/.bin"].map(|folder| newer.join(folder).display().to_string());
    ["/usr/sbin".to_owned()]
        .into_iter()
        .chain(newer.join("node_modules").exists().then(|| folders.join(":")))
        .collect()
}

/// A program that is stopped when this is dropped.
pub struct Process(Child);

impl Process {
    pub fn start(desk: &Desk, line: &str, log: &str) -> Self {
        Self(desk.command(&format!("exec env {line} >> {log} 2>&1")).spawn().unwrap())
    }

    /// Stops it as a service manager would.
    #[track_caller]
    pub fn stop(mut self) {
        fogcut_system::terminate(&mut self.0).unwrap();
        eventually(|| self.0.try_wait().unwrap().is_some());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A cloud and the sites `a`, `b` and `c`, which share one machine and so need ports and folders of their own.
pub struct Hosts {
    pub desk: Desk,
    path: String,
    first_port: u16,
    _ports: Ports,
}

impl Hosts {
    pub fn new(programs: &str) -> Self {
        let mut ports = Ports::default();
        let hosts = Self {
            desk: Desk::new(),
            path: format!("PATH={programs}:$PATH"),
            first_port: ports.take(10).unwrap(),
            _ports: ports,
        };
        hosts.desk.write("sites.csv", "name,rate,capacity\na,1 kB/s,1 GiB\nb,1 kB/s,1 GiB\nc,1 kB/s,1 GiB\n");
        let settings = format!(
            "password = '{SECRET}'\nlocal_port = {}\nengine_port = {}\npersistence_location = './'\n\
             addresses = {{ cloud = '127.0.0.1:{listener}' }}\n\
             listener = {{ address = '127.0.0.1', port = {listener}, password_file = 'out/brokers/cloud.passwords', acl_file = 'out/access.acl' }}",
            hosts.port("a"),
            hosts.port("engine"),
            listener = hosts.port("cloud"),
        );
        hosts.desk.write("brokers.toml", settings);
        hosts
    }

    /// The port of a host's broker, or of something else that a test names.
    pub fn port(&self, name: &str) -> u16 {
        let names = ["cloud", "a", "b", "c", "devices", "metrics", "prometheus", "engine"];
        self.first_port + names.iter().position(|&each| each == name).unwrap() as u16
    }

    /// Starts a host's broker from the bundle in `out`, after an `edit` to its configuration.
    pub fn broker_with(&self, host: &str, edit: impl Fn(String) -> String) -> Process {
        let configuration = self.desk.read(&format!("out/brokers/{host}.conf"));
        let configuration = configuration
            .replace(&format!("listener {} ", self.port("a")), &format!("listener {} ", self.port(host)))
            .replace("fogcut.db", &format!("{host}.db"));
        self.any_broker(host, &edit(configuration))
    }

    pub fn broker(&self, host: &str) -> Process {
        self.broker_with(host, |configuration| configuration)
    }

    pub fn any_broker(&self, name: &str, configuration: &str) -> Process {
        let log = format!("{name}.broker.log");
        self.desk.write(&log, "");
        // Started by root, it would otherwise become a user who cannot read the scratch folder.
        self.desk.write(&format!("{name}.conf"), format!("user root\n{configuration}"));
        let broker = Process::start(&self.desk, &format!("{} mosquitto -c {name}.conf", self.path), &log);
        self.wait_for(&log, " running");
        broker
    }

    /// Starts a host's engine from the bundle in `out`, with some variables. It logs to `HOST.log`.
    pub fn engine(&self, host: &str, variables: &str) -> Process {
        let rows = self.desk.read("out/hosts.csv");
        let flow = rows
            .lines()
            .find_map(|row| row.strip_prefix(host)?.strip_prefix(',')?.split(',').next())
            .unwrap();
        self.engine_with(host, variables, &format!("out/{flow}"))
    }

    pub fn engine_with(&self, host: &str, variables: &str, flow: &str) -> Process {
        let line = format!(
            "{} FOGCUT_BROKER_PORT={} {variables} node-red --no-telemetry --port 0 --userDir {host} --settings out/settings.js \"$PWD/{flow}\"",
            self.path,
            self.port(host)
        );
        Process::start(&self.desk, &line, &format!("{host}.log"))
    }

    pub fn log(&self, name: &str) -> String {
        std::fs::read_to_string(self.desk.path(name)).unwrap_or_default()
    }

    #[track_caller]
    pub fn wait_for(&self, log: &str, words: &str) {
        eventually(|| self.log(log).contains(words));
    }
}

impl Drop for Hosts {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}\n{}", self.path, self.desk.run("tail -n 12 *.log | cut -c 1-200").out);
        }
    }
}
