//! A layout's hosts, each with its broker and its engines, and the links between them.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Samples;
use super::engine::{Engine, Reading};
use super::harness::Harness;
use super::isolation::Isolation;
use super::mosquitto::Broker;
use super::ports::Ports;
use super::process::{Clock, PATIENCE};
use super::relay::Relay;
use crate::{Layout, Survey, rewrite};

/// Each takes some 150 MB.
const MOST_ENGINES: usize = 16;
const QUIET_SECONDS: f64 = 0.02;

/// How a layout is run.
#[derive(Clone, Copy, Default)]
pub(super) struct Conditions<'a> {
    /// Whether each operator is held to its speed.
    pub limit_speeds: bool,
    /// The host whose broker and engines have a core to themselves.
    pub isolated: Option<(usize, &'a Isolation)>,
}

/// A layout that is running.
pub(super) struct Network {
    /// Each engine, with its host.
    pub engines: Vec<(usize, Engine)>,
    pub brokers: Vec<Broker>,
    relays: Vec<Relay>,
    _ports: Ports,
}

impl Network {
    /// Starts it all, and waits until it is connected.
    pub fn start(
        survey: &Survey,
        layout: &Layout,
        samples: &Samples,
        conditions: Conditions,
        clock: &Clock,
    ) -> Result<Self> {
        let engines: usize = layout.hosts.iter().map(|host| host.programs.len()).sum();
        let too_many = format!(
            "{engines} engines are past the testbed's limit of {MOST_ENGINES}; try a few of the sites"
        );
        ensure!(engines <= MOST_ENGINES, fogcut_solver::Error::invalid(too_many));
        let mut ports = Ports::default();
        let brokers = layout.hosts.iter().map(|host| Broker::new(host.programs.len(), &mut ports));
        let brokers = brokers.collect::<Result<_>>()?;
        let mut network = Self { engines: Vec::new(), brokers, relays: Vec::new(), _ports: ports };
        for (index, host) in layout.hosts.iter().enumerate() {
            network.link(layout, index)?;
            let isolation =
                conditions.isolated.filter(|isolated| isolated.0 == index).map(|isolated| isolated.1);
            network.brokers[index].start(layout, index, isolation, clock)?;
            for program in host.programs.iter().map(|&program| &layout.programs[program]) {
                let mut harness =
                    Harness { rates: host.source_rates.clone(), ..Harness::new(survey, samples) };
                let speeds = program.speeds.iter().filter(|_| conditions.limit_speeds);
                harness.speeds = speeds.map(|(&node, speed)| (node, speed * host.relative_speed)).collect();
                let site = program.is_home.then(|| layout.home_name(survey, index));
                let flow = rewrite::split(survey, layout, program);
                let engine =
                    Engine::start(flow, &harness, site, &network.brokers[index].settings, isolation, clock)?;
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

    /// Waits until all that was sent between hosts has arrived, and no node has been given a message for a moment.
    pub fn drain(&mut self, clock: &Clock) -> Result<()> {
        let mut last = None;
        let is_drained = clock.until(PATIENCE, || {
            clock.sleep(QUIET_SECONDS)?;
            let readings = self.ask(&json!({}))?;
            let under_way: f64 = readings.iter().map(|each| each.packets_out - each.packets_in).sum();
            let received = Some(readings.iter().map(|each| each.received).sum::<u64>());
            Ok(std::mem::replace(&mut last, received) == received && under_way <= 0.0)
        })?;
        ensure!(is_drained, "messages went on long after the last input:\n{}", self.errors().join("\n"));
        Ok(())
    }

    /// The bytes of payload that the links have carried, and those of MQTT in all.
    pub fn carried(&self) -> [f64; 2] {
        let total = |count: fn(&Relay) -> u64| self.relays.iter().map(count).sum::<u64>() as f64;
        [total(|relay| relay.counts.payload.load(Relaxed)), total(|relay| relay.counts.wire.load(Relaxed))]
    }

    /// For each host, the seconds that its engines have spent on a core, and those that its broker has.
    pub fn processor_times(&self) -> Option<Vec<[f64; 2]>> {
        let of_host = |(index, broker): (usize, &Broker)| {
            let engines = self.engines.iter().filter(|(host, _)| *host == index);
            Some([
                engines.map(|(_, engine)| engine.processor_time()).sum::<Option<f64>>()?,
                broker.processor_time()?,
            ])
        };
        self.brokers.iter().enumerate().map(of_host).collect()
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
