//! What it costs to pass a message from one host to the next, measured on a flow that does nothing else.
//!
//! Short and long messages of plain text give a part for each message and a part for each byte. They arrive one by one, as
//! they do where a flow has work of its own. In a flood they would share their system calls, and seem cheaper.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use fogcut_formats::FlowFacts;
use serde_json::json;

use super::timing::mean;
use crate::layout::{Host, Program};
use crate::testbed::Samples;
use crate::testbed::arrivals::arrive;
use crate::testbed::isolation::Isolation;
use crate::testbed::network::{Conditions, Network};
use crate::testbed::process::Clock;
use crate::{Flow, Layout, Survey};

const FLOW: &str = r#"[
    {"id": "short", "type": "inject", "wires": [["to"]]},
    {"id": "long", "type": "inject", "wires": [["to"]]},
    {"id": "kept short", "type": "inject", "wires": [["here"]]},
    {"id": "kept long", "type": "inject", "wires": [["here"]]},
    {"id": "here", "type": "debug", "wires": []},
    {"id": "to", "type": "debug", "wires": []}
]"#;
/// The indices of its nodes.
const SENT: [usize; 2] = [0, 1];
const KEPT: [usize; 2] = [2, 3];
const HERE: usize = 4;
const TO: usize = 5;
const SENDER: usize = 0;
const RECEIVER: usize = 1;

/// The bytes in a short message and in a long one.
const SIZES: [usize; 2] = [100, 32_000];
/// So many of each warm the compiler up.
const WARMING: [usize; 2] = [8000, 1000];
/// No machine copies faster, so less than this is noise.
const LEAST_FOR_A_BYTE: f64 = 1e-11;
const RATE: f64 = 500.0;
const SECONDS: f64 = 0.5;

/// Seconds, with a part for each message and a part for each byte.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub message: f64,
    pub byte: f64,
}

impl Linear {
    /// The line through the seconds at both [`SIZES`].
    fn through([short, long]: [f64; 2]) -> Self {
        let byte = ((long - short) / (SIZES[1] - SIZES[0]) as f64).max(LEAST_FOR_A_BYTE);
        Self { message: (short - byte * SIZES[0] as f64).max(0.0), byte }
    }
}

/// A host's costs are those of its engine and its broker together.
pub(super) struct Hop {
    pub send: Linear,
    pub receive: Linear,
    /// The time from a message's arrival at one host to its delivery at the next. Deadlines rest on it, so it is the mean
    /// of the worst batch.
    pub delay: Linear,
}

fn layout() -> Layout {
    let sender = Program {
        nodes: SENT.into_iter().chain(KEPT).chain([HERE]).collect(),
        sends: BTreeMap::from(SENT.map(|from| ((from, TO), vec![Some(RECEIVER)]))),
        ..Program::default()
    };
    let receiver =
        Program { nodes: BTreeSet::from([TO]), entries: Some(BTreeSet::from([TO])), ..Program::default() };
    Layout {
        programs: vec![sender, receiver],
        hosts: vec![Host::new("from", SENDER), Host::new("to", RECEIVER)],
        ..Layout::default()
    }
}

/// The seconds that one message takes of the sender, of the receiver, and to get across.
fn measure(network: &mut Network, feed: &str, clock: &Clock) -> Result<[f64; 3]> {
    let read = |network: &mut Network| {
        let readings = network.ask(&json!({ "mode": "responses" }))?;
        let times = network.processor_times().context("a process has ended, or its time cannot be read")?;
        let delays = readings[RECEIVER].responses.values().map(|total| total.1).sum();
        anyhow::Ok([times[SENDER].iter().sum::<f64>(), times[RECEIVER].iter().sum(), delays])
    };
    let before = read(network)?;
    arrive(&mut network.engines[SENDER].1, &[(feed, RATE)], SECONDS, clock)?;
    network.drain(clock)?;
    let after = read(network)?;
    Ok(std::array::from_fn(|figure| (after[figure] - before[figure]) / (RATE * SECONDS)))
}

impl Hop {
    pub fn measure(repeats: usize, isolation: Option<&Isolation>, clock: &Clock) -> Result<Self> {
        let survey = Survey::new(Flow::parse("hop.json", FLOW)?, FlowFacts::default())?;
        let part = |node: usize| survey.parts.of[node].expect("each feed is a source");
        let samples = Samples::of_text(
            [SENT, KEPT].into_iter().flat_map(|feeds| feeds.map(part).into_iter().zip(SIZES)),
        );
        let conditions = Conditions { limit_speeds: false, isolated: isolation.map(|own| (SENDER, own)) };
        let mut network = Network::start(&survey, &layout(), &samples, conditions, clock)?;
        let id = |node: usize| survey.flow.id(node);
        network.ask(&json!({ "mode": "responses" }))?;
        network.engines[SENDER]
            .1
            .ask(json!({ "send": { id(SENT[0]): WARMING[0], id(SENT[1]): WARMING[1] } }))?;
        network.drain(clock)?;

        let mut found: [[Vec<f64>; 2]; 3] = Default::default();
        for size in (0..repeats).flat_map(|_| [0, 1]) {
            let mut figures = measure(&mut network, id(SENT[size]), clock)?;
            // The sender's time for a message that goes nowhere is the feed's own.
            figures[0] -= measure(&mut network, id(KEPT[size]), clock)?[0];
            found.iter_mut().zip(figures).for_each(|(all, figure)| all[size].push(figure));
        }
        let [send, receive, delay] = found;
        let usual = |sizes: [Vec<f64>; 2]| Linear::through(sizes.map(|all| mean(&all)));
        let worst = delay.map(|all| all.into_iter().fold(0.0, f64::max));
        Ok(Self { send: usual(send), receive: usual(receive), delay: Linear::through(worst) })
    }
}
