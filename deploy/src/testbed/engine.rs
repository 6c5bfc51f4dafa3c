//! Starts Node-RED and Mosquitto, talks to the probe, and stops them when they are dropped.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use fogcut_formats::internal::Role;
use nix::sys::signal::{Signal, kill};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Samples;
use crate::rewrite::Rewrite;
use crate::{BrokerSettings, Flow, kinds};

const PATIENCE: f64 = 120.0;

/// Waits, unless the user has interrupted.
#[derive(Clone)]
pub(super) struct Clock(pub Arc<AtomicBool>);

impl Clock {
    /// Says whether `is_done` came true within that many seconds.
    pub fn until(&self, seconds: f64, mut is_done: impl FnMut() -> Result<bool>) -> Result<bool> {
        let started = Instant::now();
        while !is_done()? {
            ensure!(!self.0.load(Ordering::Relaxed), "interrupted");
            if started.elapsed().as_secs_f64() >= seconds {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(true)
    }

    pub fn sleep(&self, seconds: f64) -> Result<()> {
        self.until(seconds, || Ok(false)).map(drop)
    }
}

struct Running(Child);

impl Running {
    fn start(command: &mut Command, advice: &str) -> Result<Self> {
        // Its own group, so that Ctrl-C reaches only the testbed, which then stops it.
        let child = command.process_group(0).spawn();
        Ok(Self(
            child.with_context(|| format!("cannot start {}. {advice}", command.get_program().display()))?,
        ))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(super) struct Broker {
    process: Option<Running>,
    pub folder: tempfile::TempDir,
    pub port: u16,
}

impl Broker {
    /// Picks its port and folder, which its configuration needs.
    pub fn new() -> Result<Self> {
        Ok(Self {
            process: None,
            folder: tempfile::tempdir()?,
            port: TcpListener::bind("127.0.0.1:0")?.local_addr()?.port(),
        })
    }

    pub fn settings(&self) -> BrokerSettings {
        let mut settings = BrokerSettings::default();
        (settings.local_port, settings.persistence_location) =
            (self.port, format!("{}/", self.folder.path().display()));
        settings
    }

    pub fn start(&mut self, configuration: &str, clock: &Clock) -> Result<()> {
        let [file, log] = ["mosquitto.conf", "log"].map(|name| self.folder.path().join(name));
        // Started by root, it would otherwise become a user who cannot write to this folder.
        std::fs::write(&file, format!("user root\n{configuration}"))?;
        // Debian puts it where only root's PATH looks.
        let mut command = Command::new(if Path::new("/usr/sbin/mosquitto").exists() {
            "/usr/sbin/mosquitto"
        } else {
            "mosquitto"
        });
        command
            .arg("-c")
            .arg(file)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&log)?);
        let process =
            self.process.insert(Running::start(&mut command, "Install it with `apt-get install mosquitto`")?);
        clock.until(PATIENCE, || {
            Ok(process.0.try_wait()?.is_some() || TcpStream::connect(("127.0.0.1", self.port)).is_ok())
        })?;
        ensure!(
            process.0.try_wait()?.is_none(),
            "Mosquitto did not start:\n{}",
            std::fs::read_to_string(log)?
        );
        Ok(())
    }

    /// Stops it as a service manager would, so that it saves its sessions.
    pub fn stop(&mut self) -> Result<()> {
        if let Some(mut process) = self.process.take() {
            kill(nix::unistd::Pid::from_raw(process.0.id() as i32), Signal::SIGTERM)?;
            process.0.wait()?;
        }
        Ok(())
    }
}

/// The probe's meters, each counted from the engine's start.
#[derive(Deserialize)]
pub(super) struct Reading {
    pub ready: bool,
    pub time: f64,
    pub cpu: f64,
    pub fed: HashMap<String, u64>,
    pub fed_bytes: f64,
    pub delivered: u64,
    pub delivered_bytes: f64,
    pub edges: HashMap<String, f64>,
    pub inputs: HashMap<String, f64>,
    pub seconds: HashMap<String, f64>,
    pub outputs: HashMap<String, u64>,
}

pub(super) struct Engine {
    process: Running,
    lines: mpsc::Receiver<String>,
    clock: Clock,
    /// The first errors that its nodes logged.
    pub errors: Vec<String>,
    _folder: tempfile::TempDir,
}

/// What a flow's inputs and outputs are replaced with.
pub(super) struct Harness<'a> {
    pub flow: &'a Flow,
    pub samples: &'a Samples,
    /// Each source's bytes a second, and each operator's speed if it is to be held to one.
    pub rates: HashMap<usize, f64>,
}

impl Harness<'_> {
    /// The flow with nothing left in it that could touch the outside.
    fn apply(&self, mut rewrite: Rewrite, folder: &Path) -> Result<Value> {
        let mut gates = Vec::new();
        for node in &mut rewrite.nodes {
            let Some(&index) = node["id"].as_str().and_then(|id| self.flow.index_of.get(id)) else {
                continue;
            };
            let rate = self.rates.get(&index);
            let Some(&role) = self.flow.stream.get(&index) else { continue };
            let mut stand_in = match role {
                Role::Source => {
                    let samples: PathBuf = folder.join(format!("samples-{index}"));
                    std::fs::write(&samples, self.samples.of(index).join("\n"))?;
                    json!({ "type": "fogcut-feed", "samples": samples, "rate": rate.unwrap_or(&0.0) })
                }
                Role::Sink => json!({ "type": "fogcut-collect" }),
                _ if kinds::is_harmless(node) => node.clone(),
                _ => json!({ "type": "junction" }),
            };
            ["id", "z", "wires"].iter().for_each(|&key| stand_in[key] = node[key].clone());
            (stand_in["x"], stand_in["y"]) = (0.into(), 0.into());
            if let Some(rate) = rate.filter(|_| role == Role::Operator) {
                stand_in["id"] = format!("fogcut-gated-{index}").into();
                gates.push((index, json!({ "id": node["id"], "type": "fogcut-gate", "rate": rate, "wires": [[stand_in["id"]]] })));
            }
            *node = stand_in;
        }
        gates.into_iter().for_each(|(index, gate)| rewrite.add(index, 0, gate));
        Ok(rewrite.finish())
    }
}

impl Engine {
    pub fn start(
        rewrite: Rewrite,
        harness: &Harness,
        settings: &BrokerSettings,
        clock: &Clock,
    ) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = |name: &str| folder.path().join(name);
        std::fs::create_dir(path("nodes"))?;
        std::fs::write(path("nodes/probe.js"), include_str!("../../runtime/probe.js"))?;
        std::fs::write(path("nodes/probe.html"), "")?;
        std::fs::write(path("flows.json"), harness.apply(rewrite, folder.path())?.to_string())?;
        std::fs::write(path("settings.js"), settings.engine_settings(json!({ "httpNodeRoot": false, "credentialSecret": false, "logging": { "console": { "level": "warn" } } })))?;

        let mut command = Command::new("node-red");
        command
            .args(["--no-telemetry", "--userDir"])
            .arg(folder.path())
            .arg(path("flows.json"))
            .env_remove("FOGCUT_BROKER_HOST")
            .env_remove("FOGCUT_BROKER_PORT");
        let (output, input) = std::io::pipe()?;
        command.stdin(Stdio::piped()).stdout(input.try_clone()?).stderr(input);
        let process = Running::start(
            &mut command,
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
            "Node-RED did not reach its broker"
        );
        Ok(())
    }

    pub fn read(&mut self) -> Result<Reading> {
        self.ask(json!({}))
    }

    pub fn ask(&mut self, command: Value) -> Result<Reading> {
        // If it has ended, its output below says more than a broken pipe would.
        let _ = self.process.0.stdin.as_mut().map(|input| writeln!(input, "{command}"));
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

    /// Reads once `progress` has stood still for a moment.
    pub fn settled(&mut self, progress: fn(&Reading) -> f64) -> Result<Reading> {
        let mut last = self.read()?;
        for _ in 0..200 {
            self.clock.sleep(0.25)?;
            let before = progress(&std::mem::replace(&mut last, self.read()?));
            if progress(&last) == before {
                return Ok(last);
            }
        }
        bail!("the flow goes on sending long after its last input")
    }
}
