//! The unsplit flow's run on the samples, and what its meters read.

use anyhow::Result;
use fogcut_formats::brokers::BrokerSettings;
use fogcut_formats::import::Role;
use serde_json::{Value, json};

use crate::behaviour::Scope;
use crate::survey::Outlet;
use crate::testbed::Samples;
use crate::testbed::engine::{Engine, Reading, Weight};
use crate::testbed::harness::{Harness, outlet_id};
use crate::testbed::process::Clock;
use crate::{Survey, rewrite};

/// Each measurement repeats the samples until it has taken about this many seconds.
const SECONDS: f64 = 2.0;
/// What a variable that is not set reads as.
const SITE: &str = "site";

/// The readings before and after some rounds, in each of which every source sent all its samples.
pub(super) struct Rounds {
    pub before: Reading,
    pub after: Reading,
    pub count: f64,
}

impl Rounds {
    pub fn run(engine: &mut Engine, survey: &Survey, samples: &Samples, mode: &str) -> Result<Self> {
        let command = |rounds: usize| {
            let sources = survey.parts.with_role(Role::Source);
            let counts = sources
                .map(|source| (survey.flow.id(survey.starter(source)), rounds * samples.of(source).len()));
            json!({ "mode": mode, "send": counts.collect::<Value>() })
        };
        let before = engine.settled()?;
        let mut done = 0;
        // The batches double, so that few commands are timed along with them.
        loop {
            let reading = engine.ask(command(done + 1))?;
            done = 2 * done + 1;
            if reading.time - before.time >= SECONDS / 2.0 {
                return Ok(Self { before, after: engine.settled()?, count: done as f64 });
            }
        }
    }
}

pub(super) struct Run<'a> {
    survey: &'a Survey,
    outlets: Vec<Outlet>,
    counted: Rounds,
    timed: Rounds,
    /// Each operator's memory, in the order of the parts.
    pub weights: Vec<Weight>,
    /// The first error that the flow logged.
    pub error: Option<String>,
}

impl<'a> Run<'a> {
    pub fn new(survey: &'a Survey, samples: &Samples, clock: &Clock) -> Result<Self> {
        let outlets = survey.outlets();
        let harness = Harness { outlets: &outlets, ..Harness::new(survey, samples) };
        let flow = rewrite::unsplit(&survey.flow);
        let mut engine = Engine::start(flow, &harness, Some(SITE), &BrokerSettings::default(), clock)?;
        // Counting bytes takes time, so it has a pass of its own, which also warms the compiler up.
        let counted = Rounds::run(&mut engine, survey, samples, "bytes")?;
        let timed = Rounds::run(&mut engine, survey, samples, "time")?;
        let error = engine.errors.first().cloned();
        let operators = survey.parts.with_role(Role::Operator).map(|part| to_weigh(survey, &outlets, part));
        let weights = engine.ask(json!({ "weigh": operators.collect::<Value>() }))?.memory;
        Ok(Self { survey, outlets, counted, timed, weights, error })
    }

    /// The bytes that an outlet carries in a round.
    pub fn bytes(&self, outlet: &Outlet) -> f64 {
        self.counted
            .after
            .outlet_bytes
            .get(&outlet_id(outlet))
            .map_or(0.0, |bytes| bytes / self.counted.count)
    }

    /// The mean bytes in a message that a part emits, if it emitted any.
    pub fn message_size(&self, part: usize) -> Option<f64> {
        let Reading { outlet_bytes, outlet_messages, .. } = &self.counted.after;
        let ids = || self.outlets.iter().filter(|outlet| outlet.part == part).map(outlet_id);
        let bytes: f64 = ids().filter_map(|id| outlet_bytes.get(&id)).sum();
        let messages: f64 = ids().filter_map(|id| outlet_messages.get(&id)).sum();
        (messages > 0.0).then(|| bytes / messages)
    }

    /// The seconds that some nodes take in a round.
    pub fn seconds(&self, nodes: &[usize]) -> Option<f64> {
        let Rounds { before, after, count } = &self.timed;
        // Routing and garbage collection happen between nodes, and are shared out by message.
        let between = (after.cpu - before.cpu - after.seconds.values().sum::<f64>()).max(0.0);
        let overhead = between / after.inputs.values().sum::<f64>();
        let of_node = |&node: &usize| {
            let id = self.survey.flow.id(node);
            Some(after.seconds.get(id)? + overhead * after.inputs.get(id)?)
        };
        Some(nodes.iter().filter_map(of_node).sum::<f64>() / count).filter(|&seconds| seconds > 0.0)
    }
}

/// What the probe needs to measure a part's memory.
fn to_weigh(survey: &Survey, outlets: &[Outlet], part: usize) -> Value {
    let members = &survey.parts.members[part];
    let context = members.iter().flat_map(|&node| &survey.behaviours[node].context);
    let scope = |scope: &Scope| if *scope == Scope::Global { "global" } else { "flow" };
    json!({
        "nodes": members.iter().map(|&node| survey.flow.id(node)).collect::<Value>(),
        "outlets": outlets.iter().filter(|outlet| outlet.readers.contains(&part)).map(outlet_id).collect::<Value>(),
        "context": context.map(|(each, key)| json!([scope(each), key])).collect::<Value>(),
    })
}
