//! A layout's hosts, each with its broker and its engines, and the links between them.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Samples;
use super::engine::{Engine, Reading};
use super::harness::Harness;
use super::mosquitto::Broker;
use super::ports::Ports;
use super::process::{Clock, PATIENCE};
use super::relay::Relay;
use crate::{Layout, Survey, rewrite};

/// A layout that is running.
pub(super) struct Network {
    /// Each engine, with its host.
    pub engines: Vec<(usize, Engine)>,
    pub brokers: Vec<Broker>,
    relays: Vec<Relay>,
    _ports: Ports,
}

impl Network {
    /// Starts it all, and waits until it is connected. With `limit_speeds`, each operator is held to its speed.
    pub fn start(
        survey: &Survey,
        layout: &Layout,
        samples: &Samples,
        limit_speeds: bool,
        clock: &Clock,
    ) -> Result<Self> {
        let mut ports = Ports::default();
        let brokers = layout.hosts.iter().map(|host| Broker::new(host.programs.len(), &mut ports));
        let brokers = brokers.collect::<Result<_>>()?;
        let mut network = Self { engines: Vec::new(), brokers, relays: Vec::new(), _ports: ports };
        for (index, host) in layout.hosts.iter().enumerate() {
            network.link(layout, index)?;
            network.brokers[index].start(layout, index, clock)?;
            for program in host.programs.iter().map(|&program| &layout.programs[program]) {
                let mut harness =
                    Harness { rates: host.source_rates.clone(), ..Harness::new(survey, samples) };
                let speeds = program.speeds.iter().filter(|_| limit_speeds);
                harness.speeds = speeds.map(|(&node, speed)| (node, speed * host.relative_speed)).collect();
                let site = program.is_home.then(|| layout.home_name(survey, index));
                let flow = rewrite::split(survey, layout, program);
                let engine = Engine::start(flow, &harness, site, &network.brokers[index].settings, clock)?;
                network.engines.push((index, engine));
            }
        }
        network.engines.iter_mut().try_for_each(|(_, engine)| engine.ready())?;
        let is_bridged = |relay: &Relay| relay.counts.wire.load(Relaxed) > 0;
        ensure!(
            clock.until(PATIENCE, || Ok(network.relays.iter().all(is_bridged)))?,
            "a bridge did not connect"
        );
        Ok(network)
    }

    /// Leads each of a host's bridges through a relay.
    fn link(&mut self, layout: &Layout, host: usize) -> Result<()> {
        for other in layout.destinations(host) {
            let link = layout.links.get(&(host, other)).copied().unwrap_or((f64::INFINITY, 0.0));
            let relay = Relay::start(self.brokers[other].port, link)?;
            let address = format!("127.0.0.1:{}", relay.port);
            self.brokers[host].settings.addresses.insert(layout.hosts[other].name.clone(), address);
            self.relays.push(relay);
        }
        Ok(())
    }

    pub fn ask(&mut self, command: &Value) -> Result<Vec<Reading>> {
        self.engines.iter_mut().map(|(_, engine)| engine.ask(command.clone())).collect()
    }

    /// The bytes of payload that the links have carried, and those of MQTT in all.
    pub fn carried(&self) -> [f64; 2] {
        let total = |count: fn(&Relay) -> u64| self.relays.iter().map(count).sum::<u64>() as f64;
        [total(|relay| relay.counts.payload.load(Relaxed)), total(|relay| relay.counts.wire.load(Relaxed))]
    }

    /// The first error of each engine that logged one.
    pub fn errors(&self) -> Vec<String> {
        self.engines.iter().filter_map(|(_, engine)| engine.errors.first().cloned()).collect()
    }
}

impl Layout {
    /// The name of the host whose variables a host's flow has today.
    pub(super) fn home_name(&self, survey: &Survey, host: usize) -> &str {
        match survey.home {
            fogcut_formats::RunsOn::Gateways => &self.hosts[host].name,
            fogcut_formats::RunsOn::Central => "central",
        }
    }
}
