//! The unsplit flow's run on the samples, in which its messages are counted and weighed. That takes time, so it is not timed.

use anyhow::Result;
use fogcut_formats::brokers::BrokerSettings;
use fogcut_formats::import::Role;
use serde_json::{Value, json};

use crate::behaviour::Scope;
use crate::survey::Outlet;
use crate::testbed::Samples;
use crate::testbed::engine::{Engine, Reading, Weight};
use crate::testbed::harness::{Harness, outlet_id};
use crate::testbed::isolation::Isolation;
use crate::testbed::process::Clock;
use crate::{Survey, rewrite};

/// The samples are repeated for about this many seconds, so that windows fill and close.
const SECONDS: f64 = 1.0;
/// What a variable that is not set reads as.
const SITE: &str = "site";

pub(super) fn start_unsplit(
    harness: &Harness,
    isolation: Option<&Isolation>,
    clock: &Clock,
) -> Result<Engine> {
    let flow = rewrite::unsplit(&harness.survey.flow);
    let mut engine = Engine::start(flow, harness, Some(SITE), &BrokerSettings::default(), isolation, clock)?;
    engine.ready()?;
    Ok(engine)
}

/// Has every source send all its samples so many times.
pub(super) fn send_rounds(
    engine: &mut Engine,
    survey: &Survey,
    samples: &Samples,
    mode: &str,
    rounds: usize,
) -> Result<Reading> {
    let count = |source: usize| (survey.flow.id(survey.starter(source)), rounds * samples.of(source).len());
    engine.ask(
        json!({ "mode": mode, "send": survey.parts.with_role(Role::Source).map(count).collect::<Value>() }),
    )
}

pub(super) struct Run {
    outlets: Vec<Outlet>,
    counted: Reading,
    rounds: usize,
    /// Each operator's memory, in the order of the parts.
    pub weights: Vec<Weight>,
    /// For each part, how much longer than plain text its messages take to pack, and to unpack.
    pub packing: Vec<[f64; 2]>,
    /// The first error that the flow logged.
    pub error: Option<String>,
}

impl Run {
    pub fn new(
        survey: &Survey,
        samples: &Samples,
        isolation: Option<&Isolation>,
        clock: &Clock,
    ) -> Result<Self> {
        let outlets = survey.outlets();
        let harness = Harness { outlets: &outlets, ..Harness::new(survey, samples) };
        let mut engine = start_unsplit(&harness, isolation, clock)?;
        let started = engine.settled()?.time;
        let mut rounds = 0;
        loop {
            let reading = send_rounds(&mut engine, survey, samples, "bytes", rounds + 1)?;
            rounds = 2 * rounds + 1;
            if reading.time - started >= SECONDS {
                break;
            }
        }
        let counted = engine.settled()?;
        let error = engine.errors.first().cloned();

        let mut outlets_of = vec![Vec::new(); survey.parts.members.len()];
        outlets.iter().for_each(|outlet| outlets_of[outlet.part].push(outlet_id(outlet)));
        let operators = survey.parts.with_role(Role::Operator).map(|part| to_weigh(survey, &outlets, part));
        let last = engine.ask(json!({ "pack": outlets_of, "weigh": operators.collect::<Value>() }))?;
        Ok(Self { outlets, counted, rounds, weights: last.memory, packing: last.packing, error })
    }

    /// The bytes that an outlet carries in a round.
    pub fn bytes(&self, outlet: &Outlet) -> f64 {
        self.counted.outlet_bytes.get(&outlet_id(outlet)).map_or(0.0, |bytes| bytes / self.rounds as f64)
    }

    /// The mean bytes in a message that a part emits, if it emitted any.
    pub fn message_size(&self, part: usize) -> Option<f64> {
        let Reading { outlet_bytes, outlet_messages, .. } = &self.counted;
        let ids = || self.outlets.iter().filter(|outlet| outlet.part == part).map(outlet_id);
        let bytes: f64 = ids().filter_map(|id| outlet_bytes.get(&id)).sum();
        let messages: f64 = ids().filter_map(|id| outlet_messages.get(&id)).sum();
        (messages > 0.0).then(|| bytes / messages)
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
