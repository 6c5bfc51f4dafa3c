//! Runs a split flow, with a broker and an engine for each host, and measures it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;
use fogcut_formats::answers::{Difference, Outputs};
use fogcut_formats::brokers::BrokerSettings;
use serde_json::json;

use super::Samples;
use super::compare::compare;
use super::engine::Reading;
use super::network::{Conditions, Network};
use super::process::Clock;
use crate::{Layout, Survey};

/// Under a pilot, the first site sends so many times its rate in the second third of the run.
pub const SURGE: f64 = 4.0;

/// A controller. It is given the way to the cloud's broker, and must end when the flag is set.
pub type Pilot<'a> = &'a (dyn Fn(&BrokerSettings, &AtomicBool) -> Result<()> + Sync);

/// A run on the testbed.
pub struct Trial<'a> {
    /// The flow, as it runs unsplit.
    pub survey: &'a Survey,
    /// How it is split.
    pub layout: &'a Layout,
    /// What its sources send, round and round.
    pub samples: &'a Samples,
    /// The seconds that are dropped, and then those that are measured.
    pub seconds: (f64, f64),
    /// Whether each operator is held to its stated speed, to stand in for a slower machine.
    pub limit_speeds: bool,
    /// The seconds for which the brokers at the end of the stream are down, after the warm-up.
    pub outage: f64,
    /// Whether to check the outputs against those of the unsplit flow.
    pub compare: bool,
    /// What steers a live layout.
    pub pilot: Option<Pilot<'a>>,
}

/// Bytes a second, after the warm-up.
pub struct Measured {
    /// What the sources sent.
    pub fed: f64,
    /// What reached the sinks.
    pub throughput: f64,
    /// The payloads on all links.
    pub payload: f64,
    /// All of MQTT's bytes on them, both ways.
    pub wire: f64,
    /// The outputs, if they were compared.
    pub comparison: Option<Outputs>,
    /// Where they differ.
    pub differences: Vec<Difference>,
    /// Errors that the flows logged.
    pub errors: Vec<String>,
}

impl Trial<'_> {
    /// Runs it, and stops all that it started.
    pub fn run(&self, interrupt: Arc<AtomicBool>) -> Result<Measured> {
        let clock = Clock(interrupt);
        let conditions = Conditions { limit_speeds: self.limit_speeds, isolated: None };
        let mut network = Network::start(self.survey, self.layout, self.samples, conditions, &clock)?;
        let settings = network.brokers[0].settings.clone();
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let pilot = self.pilot.map(|pilot| scope.spawn(|| pilot(&settings, &is_over)));
            let measured = self.measure(&mut network, &clock, &is_over);
            is_over.store(true, Relaxed);
            pilot.map_or(Ok(()), |pilot| {
                pilot.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })?;
            measured
        })
    }

    /// Sets the flag when the sources stop.
    fn measure(&self, network: &mut Network, clock: &Clock, is_over: &AtomicBool) -> Result<Measured> {
        network.ask(&json!({ "mode": if self.compare { "outputs" } else { "" } }))?;
        network.ask(&json!({ "pace": true }))?;
        clock.sleep(self.seconds.0)?;
        if self.outage > 0.0 {
            self.take_the_cloud_down(network, clock)?;
        }
        let started = Instant::now();
        let first = network.carried();
        let before = network.ask(&json!({}))?;
        self.wait(network, clock)?;
        is_over.store(true, Relaxed);
        let seconds = started.elapsed().as_secs_f64();
        let last = network.carried();
        let after = network.ask(&json!({ "pace": false }))?;

        let rate = |count: fn(&Reading) -> f64| {
            before.iter().zip(&after).map(|(a, b)| (count(b) - count(a)) / (b.time - a.time)).sum()
        };
        let [payload, wire] = [0, 1].map(|count| (last[count] - first[count]) / seconds);
        let compared = self.compare.then(|| compare(self, network, clock)).transpose()?;
        let (comparison, differences) = compared.unzip();
        Ok(Measured {
            fed: rate(|reading| reading.fed_bytes),
            throughput: rate(|reading| reading.delivered_bytes),
            payload,
            wire,
            comparison,
            differences: differences.unwrap_or_default(),
            errors: network.errors(),
        })
    }

    fn wait(&self, network: &mut Network, clock: &Clock) -> Result<()> {
        if self.pilot.is_none() {
            return clock.sleep(self.seconds.1);
        }
        // The cloud is the first host.
        let first_site = network.engines.iter().position(|&(host, _)| host == 1).unwrap_or(0);
        for load in [1.0, SURGE, 1.0] {
            network.engines[first_site].1.ask(json!({ "load": load }))?;
            clock.sleep(self.seconds.1 / 3.0)?;
        }
        Ok(())
    }

    fn take_the_cloud_down(&self, network: &mut Network, clock: &Clock) -> Result<()> {
        let last = || (0..self.layout.hosts.len()).filter(|&host| self.layout.destinations(host).is_empty());
        last().try_for_each(|host| network.brokers[host].stop())?;
        clock.sleep(self.outage)?;
        last().try_for_each(|host| network.brokers[host].start(self.layout, host, None, clock))
    }
}
