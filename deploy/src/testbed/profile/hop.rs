//! The cost of an MQTT hop, measured on a flow that does nothing else.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use fogcut_formats::FlowFacts;
use serde_json::json;

use super::run::Rounds;
use crate::layout::{Host, Program};
use crate::testbed::Samples;
use crate::testbed::network::Network;
use crate::testbed::process::{Clock, PATIENCE};
use crate::{Flow, Layout, Survey};

const FLOW: &str =
    r#"[{"id": "from", "type": "inject", "wires": [["to"]]}, {"id": "to", "type": "debug", "wires": []}]"#;
/// The indices of its nodes, and of the hosts that run them.
const FROM: usize = 0;
const TO: usize = 1;

fn layout() -> Layout {
    let sender = Program {
        nodes: BTreeSet::from([FROM]),
        sends: BTreeMap::from([((FROM, TO), vec![Some(TO)])]),
        ..Program::default()
    };
    let receiver =
        Program { nodes: BTreeSet::from([TO]), entries: Some(BTreeSet::from([TO])), ..Program::default() };
    Layout {
        programs: vec![sender, receiver],
        hosts: vec![Host::new("from", FROM), Host::new("to", TO)],
        ..Layout::default()
    }
}

/// The bytes that a second of the engines' processors packs, publishes, receives and unpacks.
pub(super) fn speed(samples: &Samples, clock: &Clock) -> Result<f64> {
    let survey = Survey::new(Flow::parse("hop.json", FLOW)?, FlowFacts::default())?;
    let samples = samples.for_any_source();
    let mut network = Network::start(&survey, &layout(), &samples, false, clock)?;
    network.ask(&json!({ "mode": "time" }))?;
    let mut sent = 0.0;
    let mut measure = || {
        let before = network.ask(&json!({}))?;
        sent += Rounds::run(&mut network.engines[FROM].1, &survey, &samples, "time")?.count
            * samples.of(0).len() as f64;
        let has_arrived = clock.until(PATIENCE, || {
            clock.sleep(0.1)?;
            Ok(network.engines[TO].1.read()?.delivered as f64 >= sent)
        })?;
        ensure!(has_arrived, "messages did not cross the MQTT hop:\n{}", network.errors().join("\n"));
        let after = network.ask(&json!({}))?;
        let cpu: f64 = before.iter().zip(&after).map(|(before, after)| after.cpu - before.cpu).sum();
        Ok((after[FROM].fed_bytes - before[FROM].fed_bytes) / cpu)
    };
    measure().context("while warming up")?;
    measure()
}
