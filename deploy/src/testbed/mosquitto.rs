//! A Mosquitto broker on a free loopback port.

use std::net::TcpStream;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use fogcut_formats::brokers::BrokerSettings;
use serde_json::json;

use super::isolation::Isolation;
use super::ports::Ports;
use super::process::{Clock, PATIENCE, Running};
use crate::Layout;
use crate::bundle::access::Identity;
use crate::bundle::broker::configuration;
use crate::bundle::passwords;

pub(super) struct Broker {
    process: Option<Running>,
    folder: tempfile::TempDir,
    pub settings: BrokerSettings,
    /// The port that other hosts' bridges connect to.
    pub port: u16,
}

impl Broker {
    /// Picks its folder, and its ports with those of so many engines. Its configuration needs them.
    pub fn new(engines: usize, ports: &mut Ports) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let first = ports.take(2 + engines)?;
        let path = |name: &str| folder.path().join(name);
        let settings = json!({
            "local_port": first,
            "engine_port": first + 2,
            "persistence_location": format!("{}/", folder.path().display()),
            "password": ports.secret,
            "listener": {
                "address": "127.0.0.1", "port": first + 1, "password_file": path("passwords"), "acl_file": path("acl"),
            },
        });
        Ok(Self { process: None, settings: serde_json::from_value(settings)?, port: first + 1, folder })
    }

    /// Starts it as a host of a layout, with a listener, logins and an access list as a deployment has them.
    pub fn start(
        &mut self,
        layout: &Layout,
        host: usize,
        isolation: Option<&Isolation>,
        clock: &Clock,
    ) -> Result<()> {
        let identity = Identity::of(&self.settings);
        let secret = self.settings.password.as_deref().unwrap_or_default();
        std::fs::write(self.folder.path().join("passwords"), passwords(secret, layout, host))?;
        std::fs::write(self.folder.path().join("acl"), identity.access_list())?;
        let configuration = configuration(&self.settings, layout, host);
        let port = if layout.receives(host) { self.port } else { self.settings.local_port };
        let [file, log] = ["mosquitto.conf", "log"].map(|name| self.folder.path().join(name));
        // Started by root, it would otherwise become a user who cannot write to this folder.
        std::fs::write(&file, format!("user root\n{configuration}"))?;
        // Debian puts it where only root's PATH looks.
        let mut path = std::env::var_os("PATH").unwrap_or_default();
        path.push(":/usr/sbin");
        let mut command = Command::new("mosquitto");
        command.env("PATH", path);
        command
            .arg("-c")
            .arg(file)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&log)?);
        let process = self.process.insert(Running::start(
            &mut command,
            isolation,
            "Install it with `apt-get install mosquitto`",
        )?);
        clock.until(PATIENCE, || {
            Ok(process.0.try_wait()?.is_some() || TcpStream::connect(("127.0.0.1", port)).is_ok())
        })?;
        ensure!(
            process.0.try_wait()?.is_none(),
            "Mosquitto did not start:\n{}",
            std::fs::read_to_string(log)?
        );
        Ok(())
    }

    pub fn processor_time(&self) -> Option<f64> {
        self.process.as_ref()?.processor_time()
    }

    /// Stops it as a service manager would, so that it saves its sessions.
    pub fn stop(&mut self) -> Result<()> {
        if let Some(mut process) = self.process.take() {
            fogcut_system::terminate(&mut process.0)?;
            process.0.wait()?;
        }
        Ok(())
    }
}
