//! Finds the highest rate that a split sustains with no growing queue.
//!
//! Node-RED has no back-pressure, so the testbed supplies it. Several times a second it counts what waits anywhere, and sets
//! the sources' rate so that a short queue stands. The bottleneck then never idles and never drowns, and the rate at which
//! messages get through is its capacity.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fogcut_formats::answers::{CapacityAnswer, HostLoad};
use fogcut_solver::throughput::{Deployment, Model};
use serde_json::json;

use super::Experiment;
use super::engine::Reading;
use super::isolation::Isolation;
use super::network::Network;
use super::predicted::most_load;
use super::process::Clock;

/// The seconds between two settings of the rate.
const TICK: f64 = 0.05;
/// The queue that is kept standing, in seconds of work beyond what the links hold, and so many messages more.
const STANDING_SECONDS: f64 = 0.05;
const STANDING_MESSAGES: f64 = 8.0;
/// With no queue, the sources offer this part more than gets through. With one twice as long as wanted, so much less.
const GAIN: f64 = 0.35;
/// The seconds over which the rate that gets through is smoothed.
const SMOOTHING: f64 = 1.5;
/// The search starts at this part of the predicted capacity.
const FIRST_LOAD: f64 = 0.6;
/// The engines are warm once a window's rate is no more than this times that of the one before.
const STILL_RISING: f64 = 1.02;
const WINDOW: f64 = 1.0;
const LONGEST_WARM_UP: f64 = 30.0;
/// A host is the bottleneck if it used this part of its core, and all the rest no more than that of theirs.
const FULL: f64 = 0.95;

/// How far the stream has got. Amounts are in bytes at the sources.
#[derive(Clone, Copy)]
struct Progress {
    at: Instant,
    done: f64,
    waiting: f64,
    message_size: f64,
}

impl Progress {
    fn read(readings: &[Reading]) -> Self {
        let total = |count: fn(&Reading) -> f64| readings.iter().map(count).sum::<f64>();
        let fed = total(|reading| reading.fed_bytes);
        let sent = total(|reading| reading.packets_out);
        // Each packet that has yet to be taken stands for its part of all that was fed.
        let under_way = fed * (sent - total(|reading| reading.packets_in)) / sent.max(1.0);
        Self {
            at: Instant::now(),
            done: fed - under_way,
            waiting: under_way + total(|reading| reading.owed_bytes),
            message_size: fed.max(1.0) / total(|reading| reading.fed).max(1.0),
        }
    }

    fn rate_since(&self, earlier: &Self) -> f64 {
        (self.done - earlier.done) / (self.at - earlier.at).as_secs_f64()
    }
}

/// Two or more readings in a row.
struct Stretch(Vec<Progress>);

impl Stretch {
    /// The bytes a second that got through. Engines work in batches, so it is the slope of a line through all readings.
    fn rate(&self) -> f64 {
        let seconds: Vec<f64> = self.0.iter().map(|each| (each.at - self.0[0].at).as_secs_f64()).collect();
        let middle = seconds.iter().sum::<f64>() / seconds.len() as f64;
        let moments =
            seconds.iter().zip(&self.0).map(|(time, each)| (time - middle) * (each.done - self.0[0].done));
        moments.sum::<f64>() / seconds.iter().map(|time| (time - middle).powi(2)).sum::<f64>()
    }

    /// The mean of what waited, in its first half and in its second.
    fn queue(&self) -> [f64; 2] {
        let halves: [&[Progress]; 2] = self.0.split_at(self.0.len() / 2).into();
        halves.map(|half| half.iter().map(|each| each.waiting.max(0.0)).sum::<f64>() / half.len() as f64)
    }
}

/// Sets the sources' rate.
struct Throttle {
    network: Network,
    /// The engines that have sources.
    feeding: Vec<usize>,
    clock: Clock,
    /// The bytes a second that the sources send at a load of 1.
    nominal: f64,
    standing_seconds: f64,
    /// The smoothed rate that gets through.
    through: f64,
    last: Progress,
}

impl Throttle {
    fn wanted_queue(&self) -> f64 {
        self.through * self.standing_seconds + STANDING_MESSAGES * self.last.message_size
    }

    fn tick(&mut self) -> Result<()> {
        let rate = self.through.max(self.last.message_size)
            * (1.0 + GAIN * (1.0 - self.last.waiting / self.wanted_queue()));
        for &engine in &self.feeding {
            self.network.engines[engine].1.ask(json!({ "load": rate.max(0.0) / self.nominal }))?;
        }
        self.clock.sleep(TICK)?;
        // A full engine answers late. The sources are asked last, or what they sent meanwhile would be overlooked.
        let others = (0..self.network.engines.len()).filter(|engine| !self.feeding.contains(engine));
        let in_order = others.chain(self.feeding.iter().copied());
        let asked = Instant::now();
        let readings: Vec<Reading> =
            in_order.map(|engine| self.network.engines[engine].1.read()).collect::<Result<_>>()?;
        let mut progress = Progress::read(&readings);
        // An engine takes in all that has come, and works it off before it answers. So its lateness shows its own queue.
        progress.waiting += self.through * asked.elapsed().as_secs_f64();
        let weight = 1.0 - (-(progress.at - self.last.at).as_secs_f64() / SMOOTHING).exp();
        self.through += weight * (progress.rate_since(&self.last) - self.through);
        self.last = progress;
        Ok(())
    }

    fn run(&mut self, seconds: f64) -> Result<Stretch> {
        let mut readings = vec![self.last];
        while (self.last.at - readings[0].at).as_secs_f64() < seconds {
            self.tick()?;
            readings.push(self.last);
        }
        Ok(Stretch(readings))
    }

    fn warm_up(&mut self, least: f64) -> Result<()> {
        let started = Instant::now();
        let mut earlier = self.run(least.max(WINDOW))?.rate();
        while started.elapsed().as_secs_f64() < LONGEST_WARM_UP {
            let rate = self.run(WINDOW)?.rate();
            let has_risen = rate > STILL_RISING * std::mem::replace(&mut earlier, rate);
            // Cold engines fall behind, and catching up must not be measured.
            if !has_risen && self.last.waiting <= 2.0 * self.wanted_queue() {
                break;
            }
        }
        Ok(())
    }
}

/// Measures a split's capacity, beside that of the `deployment` which stands for it on this machine.
pub fn find_capacity(experiment: &Experiment, deployment: &Deployment) -> Result<CapacityAnswer> {
    let layout = experiment.layout;
    let nominal: f64 = layout.hosts.iter().flat_map(|host| host.source_rates.values()).sum();
    ensure!(nominal > 0.0, fogcut_solver::Error::invalid("no source has a rate to raise"));
    let (load, prediction) = most_load(deployment, Model::Flow)?;
    let names = deployment.machines().iter().map(|machine| machine.name.as_str());
    // A plan's cloud, which comes last, has no limit to set a measurement beside.
    let limited = deployment.machines().len() - usize::from(deployment.is_from_plan());
    let predicted_loads: Vec<(&str, f64)> = names.zip(prediction.machines).take(limited).collect();
    let host = experiment.choose(predicted_loads.iter().copied())?;

    let isolation = Isolation::new()?;
    let mut network = experiment.start(host, &isolation)?;
    let last = Progress::read(&network.ask(&json!({ "mode": "count", "load": 0, "pace": true }))?);
    let longest_delay = layout.links.values().map(|link| link.1).fold(0.0, f64::max);
    let has_sources = |&engine: &usize| !layout.hosts[network.engines[engine].0].source_rates.is_empty();
    let mut throttle = Throttle {
        feeding: (0..network.engines.len()).filter(has_sources).collect(),
        network,
        clock: experiment.clock(),
        nominal,
        standing_seconds: STANDING_SECONDS + longest_delay,
        through: FIRST_LOAD * load * nominal,
        last,
    };
    throttle.warm_up(experiment.warm_up)?;

    let before = Usage::read(&throttle.network)?;
    let stretch = throttle.run(experiment.duration)?;
    let rate = stretch.rate();
    let after = Usage::read(&throttle.network)?;
    let size = throttle.last.message_size;
    ensure!(rate > 0.0, "no message got through:\n{}", throttle.network.errors().join("\n"));

    let seconds = (after.at - before.at).as_secs_f64();
    let host_load = |index: usize| {
        let name = layout.hosts[index].name.as_str();
        let [engine, broker] =
            [0, 1].map(|each| (after.hosts[index][each] - before.hosts[index][each]) / seconds);
        let is_a_plans_cloud = deployment.is_from_plan() && index == 0;
        let predicted = predicted_loads.iter().find(|each| each.0 == name && !is_a_plans_cloud);
        HostLoad::new(name, engine, broker, predicted.map(|each| each.1 * rate / (load * nominal)))
    };
    let hosts: Vec<HostLoad> = (0..layout.hosts.len()).map(host_load).collect();
    let own = hosts[host].cores();
    let testbed = (after.testbed - before.testbed) / seconds;
    let others =
        (hosts.iter().map(HostLoad::cores).sum::<f64>() - own + testbed) / isolation.others.len() as f64;

    let mut answer = CapacityAnswer::default();
    answer.host.clone_from(&layout.hosts[host].name);
    answer.measured = rate / size;
    answer.predicted = load * nominal / size;
    answer.predicted_by_paper = most_load(deployment, Model::Paper)?.0 * nominal / size;
    answer.message_size = size;
    answer.queue = stretch.queue().map(|bytes| bytes / size);
    answer.hosts = hosts;
    answer.other_cores = others;
    answer.is_bottleneck = own >= FULL && others <= FULL;
    answer.errors = throttle.network.errors();
    Ok(answer)
}

/// The processor time that each process has used.
struct Usage {
    at: Instant,
    hosts: Vec<[f64; 2]>,
    /// That of the relays and the meters.
    testbed: f64,
}

impl Usage {
    fn read(network: &Network) -> Result<Self> {
        let hosts = network.processor_times().context("a process on the testbed has ended")?;
        let testbed = fogcut_system::processor_time(std::process::id())?.as_secs_f64();
        Ok(Self { at: Instant::now(), hosts, testbed })
    }
}
