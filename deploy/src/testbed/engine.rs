//! A Node-RED, and the conversation with the probe inside it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fogcut_formats::brokers::BrokerSettings;
use serde::Deserialize;
use serde_json::{Value, json};

use super::harness::Harness;
use super::isolation::Isolation;
use super::process::{Clock, PATIENCE, Running};
use crate::bundle::settings::engine_settings;

/// The probe's files. Node-RED does not look for nodes in a folder named `lib`.
const PROBE: [(&str, &str); 8] = [
    ("probe.js", include_str!("../../runtime/probe/probe.js")),
    ("probe.html", ""),
    ("lib/feeds.js", include_str!("../../runtime/probe/lib/feeds.js")),
    ("lib/memory.js", include_str!("../../runtime/probe/lib/memory.js")),
    ("lib/meters.js", include_str!("../../runtime/probe/lib/meters.js")),
    ("lib/packing.js", include_str!("../../runtime/probe/lib/packing.js")),
    ("lib/responses.js", include_str!("../../runtime/probe/lib/responses.js")),
    ("lib/stopwatch.js", include_str!("../../runtime/probe/lib/stopwatch.js")),
];
/// Variables that would lead the engine away from the testbed.
const UNSET: [&str; 4] =
    ["FOGCUT_BROKER_HOST", "FOGCUT_BROKER_PORT", "FOGCUT_ENGINE_PORT", "FOGCUT_SETTINGS"];

/// The probe's meters, each counted from the engine's start.
#[derive(Deserialize)]
pub(super) struct Reading {
    pub ready: bool,
    pub time: f64,
    pub fed: f64,
    pub fed_bytes: f64,
    /// What the feeds should have sent by now, and have not.
    pub owed_bytes: f64,
    /// The packets that it has sent to other hosts, and those that it has taken from others.
    pub packets_out: f64,
    pub packets_in: f64,
    /// The messages that any node has been given.
    pub received: u64,
    pub delivered_bytes: f64,
    pub outlet_bytes: HashMap<String, f64>,
    pub outlet_messages: HashMap<String, f64>,
    /// For each node on a tab, the seconds of a core that it and all inside it took. The feeds' are under no name.
    pub seconds: HashMap<String, f64>,
    /// For each node at which messages are delivered, how many were timed, and the sum of their response times.
    pub responses: HashMap<String, (f64, f64)>,
    /// If it was asked for: the source of each message that was fed, and how often each output came.
    pub order: Vec<String>,
    pub outputs: HashMap<String, u64>,
    pub memory: Vec<Weight>,
    /// If it was asked for: how much longer than plain text of their size some messages take to pack, and to unpack.
    pub packing: Vec<[f64; 2]>,
}

/// The memory that an operator takes.
#[derive(Deserialize)]
pub(super) struct Weight {
    pub cost: Option<f64>,
    pub footprint: f64,
}

pub(super) struct Engine {
    process: Running,
    lines: mpsc::Receiver<String>,
    clock: Clock,
    /// The first errors that its nodes logged.
    pub errors: Vec<String>,
    _folder: tempfile::TempDir,
}

impl Engine {
    /// Starts a flow in a harness. At a `site`, each variable that the flow reads and that is not set is the site's name.
    pub fn start(
        flow: Vec<Value>,
        harness: &Harness,
        site: Option<&str>,
        settings: &BrokerSettings,
        isolation: Option<&Isolation>,
        clock: &Clock,
    ) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = |name: &str| folder.path().join(name);
        std::fs::create_dir_all(path("nodes/lib"))?;
        for (name, text) in PROBE {
            std::fs::write(path("nodes").join(name), text)?;
        }
        std::fs::write(path("flows.json"), json!(harness.apply(flow, folder.path())?).to_string())?;
        let extra = json!({
            "httpNodeRoot": false,
            "credentialSecret": false,
            "logging": { "console": { "level": "warn" } },
            "fogcutProbe": harness.probe_settings(),
        });
        std::fs::write(path("settings.js"), engine_settings(settings, &extra))?;

        let mut command = Command::new("node-red");
        command.args(["--no-telemetry", "--userDir"]).arg(folder.path()).arg(path("flows.json"));
        UNSET.iter().for_each(|name| _ = command.env_remove(name));
        let variables = harness.survey.behaviours.iter().flat_map(|behaviour| &behaviour.variables);
        let is_free = |name: &&String| {
            let is_a_name = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            // Node.js and the loader act on some variables.
            let is_reserved = ["NODE_", "LD_", "FOGCUT_"].iter().any(|start| name.starts_with(start));
            is_a_name && !name.is_empty() && !is_reserved && std::env::var_os(name).is_none()
        };
        command.envs(variables.filter(is_free).filter_map(|name| Some((name, site?))));
        let (output, input) = std::io::pipe()?;
        command.stdin(Stdio::piped()).stdout(input.try_clone()?).stderr(input);
        let process = Running::start(
            &mut command,
            isolation,
            "Install Node.js 18 or later, and then `npm install --global node-red@4`",
        )?;
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { process, lines, clock: clock.clone(), errors: Vec::new(), _folder: folder })
    }

    /// Waits until the flow runs and has its broker.
    pub fn ready(&mut self) -> Result<()> {
        ensure!(
            self.clock.clone().until(PATIENCE, || Ok(self.read()?.ready))?,
            "Node-RED did not reach its broker:\n{}",
            self.errors.join("\n")
        );
        Ok(())
    }

    pub fn read(&mut self) -> Result<Reading> {
        self.ask(json!({}))
    }

    pub fn processor_time(&self) -> Option<f64> {
        self.process.processor_time()
    }

    /// Gives a command, and waits for no answer.
    pub fn tell(&mut self, command: &Value) {
        let line = format!("{command}\n");
        // If it has ended, its output at the next question says more than a broken pipe would.
        let _ = self.process.0.stdin.as_mut().map(|input| input.write_all(line.as_bytes()));
    }

    pub fn ask(&mut self, command: Value) -> Result<Reading> {
        self.tell(&command);
        let mut answer = None;
        self.clock.until(10.0 * PATIENCE, || {
            loop {
                match self.lines.recv_timeout(Duration::from_millis(50)) {
                    Ok(line) if line.starts_with("FOGCUT {") => {
                        break Ok(answer.replace(serde_json::from_str(&line["FOGCUT ".len()..])?).is_none());
                    }
                    Ok(line) if line.contains("[error]") || !line.contains(" - [") => self
                        .errors
                        .extend((self.errors.len() < 10 && !line.trim().is_empty()).then_some(line)),
                    Ok(_) => {}
                    Err(mpsc::RecvTimeoutError::Timeout) => break Ok(false),
                    Err(mpsc::RecvTimeoutError::Disconnected) => {
                        bail!("Node-RED ended:\n{}", self.errors.join("\n"))
                    }
                }
            }
        })?;
        answer.with_context(|| format!("Node-RED did not answer:\n{}", self.errors.join("\n")))
    }

    /// Reads once no node has been given a message for a moment.
    pub fn settled(&mut self) -> Result<Reading> {
        let mut last = self.read()?;
        for _ in 0..200 {
            self.clock.sleep(0.25)?;
            let before = std::mem::replace(&mut last, self.read()?);
            if last.received == before.received {
                return Ok(last);
            }
        }
        bail!("the flow goes on sending long after its last input")
    }
}
