//! Judges a split flow's outputs against those of the unsplit flow on the same messages.
//!
//! Each site is judged against a flow of its own, so state that merges sites shows as a difference. What comes after
//! state for the whole fleet is judged against one flow that gets every site's messages.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use fogcut_formats::answers::{Difference, Outputs};
use fogcut_formats::brokers::BrokerSettings;
use serde_json::json;

use super::Trial;
use super::engine::{Engine, Reading};
use super::harness::Harness;
use super::network::Network;
use super::process::Clock;
use crate::rewrite;

/// A missing output is given up on when no node has had a message for this long.
const SILENCE: Duration = Duration::from_secs(10);
const POLL_SECONDS: f64 = 0.3;
const MOST_PROPERTIES_SHOWN: usize = 3;
/// A changed message is sought among so many others.
const MOST_CANDIDATES: usize = 1000;

/// A message's properties, each with its value in brief.
type Outline = Vec<(String, String)>;
/// The site that outputs are judged for, if just one, and the id of the node that they reached.
type Place = (Option<String>, String);
/// How often each message came to each place.
type Tally = BTreeMap<Place, BTreeMap<Outline, u64>>;

struct Judge<'a> {
    trial: &'a Trial<'a>,
    clock: &'a Clock,
    is_for_the_fleet: Vec<bool>,
}

/// The totals, and each place at which something differs.
pub(super) fn compare(
    trial: &Trial,
    network: &mut Network,
    clock: &Clock,
) -> Result<(Outputs, Vec<Difference>)> {
    let judge = Judge { trial, clock, is_for_the_fleet: trial.survey.after_fleet_state() };
    let expected = judge.expected(network)?;
    let mut last_news = (0, Instant::now());
    loop {
        clock.sleep(POLL_SECONDS)?;
        let received = network.ask(&json!({}))?.iter().map(|reading| reading.received).sum();
        if received != last_news.0 {
            last_news = (received, Instant::now());
            continue;
        }
        let (totals, differences) = judge.differences(&expected, &judge.found(network)?);
        // A changed message is both missing and unexpected, and no wait will mend it.
        if totals.missing <= totals.unexpected || last_news.1.elapsed() >= SILENCE {
            return Ok((totals, differences));
        }
    }
}

impl Judge<'_> {
    fn is_for_the_fleet(&self, id: &str) -> bool {
        self.trial.survey.flow.with_id(id).is_some_and(|node| self.is_for_the_fleet[node])
    }

    /// Adds the outputs of an engine on `host`, at the nodes that are wanted.
    fn add(
        &self,
        tally: &mut Tally,
        reading: Reading,
        host: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<()> {
        // In three layers, a message names only the machine that it last came from.
        let knows_sites = self.trial.layout.cloud.is_some();
        for (key, count) in reading.outputs {
            let (site, id, outline): (Option<String>, String, Outline) = serde_json::from_str(&key)?;
            if is_wanted(&id) {
                let site =
                    Some(site.unwrap_or(host.into())).filter(|_| knows_sites && !self.is_for_the_fleet(&id));
                *tally.entry((site, id)).or_default().entry(outline).or_default() += count;
            }
        }
        Ok(())
    }

    fn found(&self, network: &mut Network) -> Result<Tally> {
        let mut tally = Tally::new();
        for (host, engine) in &mut network.engines {
            let reading = engine.ask(json!({ "history": true }))?;
            self.add(&mut tally, reading, &self.trial.layout.hosts[*host].name, |_| true)?;
        }
        Ok(tally)
    }

    fn expected(&self, network: &mut Network) -> Result<Tally> {
        let Trial { survey, layout, .. } = self.trial;
        let mut tally = Tally::new();
        let mut orders = Vec::new();
        for (host, engine) in &mut network.engines {
            let order = engine.ask(json!({ "history": true }))?.order;
            if !order.is_empty() {
                let reading =
                    self.run_unsplit(layout.home_name(survey, *host), std::slice::from_ref(&order))?;
                self.add(&mut tally, reading, &layout.hosts[*host].name, |id| !self.is_for_the_fleet(id))?;
                orders.push(order);
            }
        }
        if self.is_for_the_fleet.contains(&true) {
            let reading = self.run_unsplit(layout.home_name(survey, 0), &orders)?;
            self.add(&mut tally, reading, "", |id| self.is_for_the_fleet(id))?;
        }
        Ok(tally)
    }

    /// What a new unsplit flow puts out when it is fed as each of some hosts was.
    fn run_unsplit(&self, host: &str, orders: &[Vec<String>]) -> Result<Reading> {
        let Trial { survey, samples, .. } = self.trial;
        let harness = Harness::new(survey, samples);
        let flow = rewrite::unsplit(&survey.flow);
        let mut whole =
            Engine::start(flow, &harness, Some(host), &BrokerSettings::default(), None, self.clock)?;
        for order in orders {
            whole.ask(json!({ "mode": "outputs", "replay": order }))?;
        }
        whole.settled()?;
        whole.ask(json!({ "history": true }))
    }

    fn differences(&self, expected: &Tally, found: &Tally) -> (Outputs, Vec<Difference>) {
        let flow = &self.trial.survey.flow;
        let none = BTreeMap::new();
        let mut totals = Outputs::default();
        let mut differences = Vec::new();
        for place in expected.keys().chain(found.keys().filter(|&place| !expected.contains_key(place))) {
            let [expected, found] = [expected, found].map(|tally| tally.get(place).unwrap_or(&none));
            let outputs = count(expected, found);
            totals.expected += outputs.expected;
            totals.missing += outputs.missing;
            totals.duplicates += outputs.duplicates;
            totals.unexpected += outputs.unexpected;
            if outputs.missing + outputs.duplicates + outputs.unexpected > 0 {
                let mut difference = Difference::default();
                difference.site.clone_from(&place.0);
                difference.node = flow.with_id(&place.1).map_or(place.1.clone(), |node| flow.label(node));
                difference.outputs = outputs;
                difference.example = example(expected, found);
                differences.push(difference);
            }
        }
        (totals, differences)
    }
}

fn count(expected: &BTreeMap<Outline, u64>, found: &BTreeMap<Outline, u64>) -> Outputs {
    let mut outputs = Outputs::default();
    for (outline, &wanted) in expected {
        let came = found.get(outline).copied().unwrap_or(0);
        outputs.expected += wanted;
        outputs.missing += wanted.saturating_sub(came);
        outputs.duplicates += came.saturating_sub(wanted);
    }
    outputs.unexpected =
        found.iter().filter(|(outline, _)| !expected.contains_key(*outline)).map(|other| other.1).sum();
    outputs
}

/// The messages of which `more` has more than `fewer`.
fn surplus<'a>(
    more: &'a BTreeMap<Outline, u64>,
    fewer: &'a BTreeMap<Outline, u64>,
) -> impl Iterator<Item = &'a Outline> {
    more.iter().filter(|&(outline, count)| count > fewer.get(outline).unwrap_or(&0)).map(|entry| entry.0)
}

/// How a missing message differs from the one most like it that came instead, or else one that is missing or extra.
fn example(expected: &BTreeMap<Outline, u64>, found: &BTreeMap<Outline, u64>) -> String {
    let shown = |outline: &Outline| {
        let properties =
            outline.iter().take(MOST_PROPERTIES_SHOWN).map(|(key, value)| format!("{key}: {value}"));
        format!("{{ {} }}", properties.collect::<Vec<_>>().join(", "))
    };
    // The message with most properties says most.
    let Some(missing) = surplus(expected, found).max_by_key(|outline| outline.len()) else {
        return surplus(found, expected)
            .next()
            .map(|extra| format!("{} is extra", shown(extra)))
            .unwrap_or_default();
    };
    let likeness = |other: &&Outline| {
        let has_its_keys =
            other.iter().map(|property| &property.0).eq(missing.iter().map(|property| &property.0));
        (has_its_keys, other.iter().filter(|property| missing.contains(property)).count())
    };
    let Some(instead) = surplus(found, expected).take(MOST_CANDIDATES).max_by_key(likeness) else {
        return format!("{} is missing", shown(missing));
    };
    let value = |outline: &Outline, key: &str| {
        outline
            .iter()
            .find(|property| property.0 == key)
            .map_or("absent".to_owned(), |property| property.1.clone())
    };
    let mut keys: Vec<&str> = missing.iter().chain(instead).map(|property| property.0.as_str()).collect();
    keys.sort_unstable();
    keys.dedup();
    keys.retain(|key| value(missing, key) != value(instead, key));
    let changes = keys.iter().take(MOST_PROPERTIES_SHOWN);
    let changes =
        changes.map(|key| format!("msg.{key} is {}, not {}", value(instead, key), value(missing, key)));
    changes.collect::<Vec<_>>().join("; ")
}
