//! Measures each sink's mean response time at one site, beside the formula that deadlines are judged by.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fogcut_formats::answers::{Response, ResponseAnswer};
use fogcut_solver::{Application, Error, NodeId, Plan, Problem, SiteMeter, limits};
use serde_json::json;

use super::Experiment;
use super::arrivals::arrive;
use super::isolation::Isolation;
use super::network::Network;
use super::predicted::problem_here;
use crate::layout::Matching;

const LOADS: [f64; 3] = [0.3, 0.6, 0.9];
const HEADROOM: f64 = 0.1;
/// The engines are warmed at this load.
const WARMING_LOAD: f64 = 0.6;
/// An engine that takes a command for each arrival cannot be timed fairly at more messages a second.
const MOST_RATE: f64 = 50_000.0;

/// The application with a deadline at every sink, since the formula is worked out only for those that have one.
fn all_timed(application: &Application) -> Result<Application, Error> {
    let mut sinks = application.sinks().to_vec();
    sinks.iter_mut().for_each(|sink| sink.deadline = Some(limits::LARGEST));
    Application::new(application.sources().to_vec(), application.operators().to_vec(), sinks)
}

/// The part of a site's one core that it uses, or of its uplink if that is fuller.
fn load_of(problem: &Problem, meter: &SiteMeter, site: usize) -> f64 {
    let usage = meter.usage(site);
    usage.cpu.max(problem.sites().at(site).uplink.map_or(0.0, |uplink| usage.traffic / uplink))
}

struct Timer<'a> {
    experiment: &'a Experiment<'a>,
    network: Network,
    host: usize,
    /// Each source's feed, with its messages a second at a load of 1.
    feeds: Vec<(&'a str, f64)>,
}

/// For each node at which messages are delivered, how many were, and the sum of their response times.
type Totals = HashMap<String, (f64, f64)>;

impl Timer<'_> {
    /// Runs at a load, and waits for the last messages. Gives the times, and the part of its core that the host used.
    fn run(&mut self, load: f64, seconds: f64) -> Result<(Totals, f64)> {
        let before = self.totals()?;
        let feeds: Vec<(&str, f64)> = self.feeds.iter().map(|&(feed, rate)| (feed, rate * load)).collect();
        let started = Instant::now();
        let used_before = self.used()?;
        let engine =
            self.network.engines.iter_mut().find(|(host, _)| *host == self.host).context("no engine")?;
        arrive(&mut engine.1, &feeds, seconds, &self.experiment.clock())?;
        let busy = (self.used()? - used_before) / started.elapsed().as_secs_f64().max(seconds);
        self.network.drain(&self.experiment.clock())?;

        let mut totals = self.totals()?;
        for (node, (count, sum)) in before {
            totals.entry(node).and_modify(|total| *total = (total.0 - count, total.1 - sum));
        }
        Ok((totals, busy))
    }

    fn used(&self) -> Result<f64> {
        Ok(self.network.processor_times().context("a process on the testbed has ended")?[self.host]
            .iter()
            .sum())
    }

    fn totals(&mut self) -> Result<Totals> {
        let mut totals = Totals::new();
        let readings = self.network.ask(&json!({ "mode": "responses" }))?;
        for (node, (count, sum)) in readings.into_iter().flat_map(|reading| reading.responses) {
            let total = totals.entry(node).or_default();
            *total = (total.0 + count, total.1 + sum);
        }
        Ok(totals)
    }
}

/// Runs one site of a plan at several loads, with the other sites silent.
pub fn time_responses(experiment: &Experiment, problem: &Problem, plan: &Plan) -> Result<ResponseAnswer> {
    let survey = experiment.survey;
    let application = problem.application();
    let here = |factor: f64| problem_here(problem, all_timed(application)?, factor);
    let today = here(1.0)?;
    let meter = SiteMeter::new(&today, plan)?;
    let sites = 0..problem.sites().len();
    let host =
        experiment.choose(sites.map(|site| (problem.sites().name(site), load_of(&today, &meter, site))))?;
    // The cloud is the first host.
    let site = host - 1;
    let load_today = load_of(&today, &meter, site);
    let idle = "the site is predicted to have no work, so it has no load to raise; profile the flow";
    ensure!(load_today > 0.0, Error::invalid(idle));

    let matching = Matching::new(survey, application)?;
    let feed = |source: usize| {
        let part = matching.source_part(source).filter(|&part| !experiment.samples.of(part).is_empty())?;
        let messages =
            problem.source_rate(site, source) / application.message_size(NodeId::Source(source))?;
        Some((survey.flow.id(survey.starter(part)), messages / load_today))
    };
    let feeds: Vec<(&str, f64)> = (0..application.sources().len()).filter_map(feed).collect();
    let full_rate: f64 = feeds.iter().map(|feed| feed.1).sum();
    let too_light =
        format!("the site would read over {MOST_RATE} messages a second, which is too many to time");
    ensure!(full_rate <= MOST_RATE, Error::invalid(too_light));

    let isolation = Isolation::new()?;
    let mut timer = Timer { experiment, network: experiment.start(host, &isolation)?, host, feeds };
    timer.run(WARMING_LOAD, experiment.warm_up)?;
    let mut answer = ResponseAnswer::default();
    for load in LOADS {
        let (totals, busy) = timer.run(load, experiment.duration)?;
        let formula =
            |load: f64| anyhow::Ok(SiteMeter::new(&here(load / load_today)?, plan)?.responses(site));
        let cautious = formula(load * (1.0 + HEADROOM))?;
        for (index, predicted) in formula(load)?.into_iter().enumerate() {
            let is_in_sink = |id: &str| {
                survey
                    .flow
                    .with_id(id)
                    .is_some_and(|node| matching.leaders[node] == Some(NodeId::Sink(index)))
            };
            let own = totals.iter().filter(|(id, _)| is_in_sink(id)).map(|(_, total)| total);
            let (count, sum) = own.fold((0.0, 0.0), |all, total| (all.0 + total.0, all.1 + total.1));
            let mut response = Response::default();
            response.load = load;
            response.busy = busy;
            response.rate = full_rate * load;
            response.sink.clone_from(&application.sinks()[index].name);
            response.messages = count as u64;
            response.predicted = predicted;
            response.predicted_with_headroom = cautious[index];
            response.measured = (count > 0.0).then(|| sum / count);
            response.deadline = application.sinks()[index].deadline;
            answer.responses.push(response);
        }
    }
    answer.host.clone_from(&experiment.layout.hosts[host].name);
    answer.errors = timer.network.errors();
    Ok(answer)
}
