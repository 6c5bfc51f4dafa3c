//! What the sites, the broker and Prometheus tell the controller.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fogcut_formats::Snapshot;
use fogcut_words::quoted;
use serde::de::DeserializeOwned;

use super::Controller;
use crate::Message;
use crate::protocol::Assignment;

/// A fleet that has gone wrong as a whole should not flood the log. The metrics count every fault.
const MOST_COMPLAINTS: usize = 20;
const LONGEST_MESSAGE: usize = 1 << 20;
/// JavaScript holds no larger whole number exactly.
const HIGHEST_VERSION: u64 = 1 << 53;

fn parse<T: DeserializeOwned>(message: &Message) -> Result<T, String> {
    if message.payload.len() > LONGEST_MESSAGE {
        return Err(format!("it is past the limit of {LONGEST_MESSAGE} bytes"));
    }
    serde_json::from_slice(&message.payload).map_err(|error| error.to_string())
}

impl Controller {
    /// Takes a message on a site's topic. Its meter counts only if `uses_meters`.
    pub fn hear(&mut self, message: &Message, uses_meters: bool, now: Instant) {
        let Some((token, kind)) = message.site_and_kind().filter(|_| !message.payload.is_empty()) else {
            return;
        };
        let Some(site) = self.fleet.site(token) else {
            if kind == "status" {
                self.complain(
                    format!(
                        "the site {} is not in the problem, so what it sends is not counted",
                        quoted(token)
                    ),
                    &[],
                );
            }
            return;
        };
        let heard = match kind {
            "meter" if uses_meters => self.hear_reading(site, message, now),
            "status" => parse(message).and_then(|status| self.hear_status(site, &status)),
            "plan" => parse(message).map(|plan| self.hear_plan(site, &plan)),
            _ => Ok(()),
        };
        if let Err(cause) = heard {
            let what = if kind == "meter" { "reading" } else { kind };
            self.complain(format!("dropped a {what} of {}: {cause}", quoted(self.fleet.name(site))), &[site]);
        }
    }

    fn complain(&mut self, text: String, sites: &[usize]) {
        self.metrics.dropped += 1;
        self.complaints += 1;
        if self.complaints <= MOST_COMPLAINTS {
            self.log("dropped", text, sites);
        }
    }

    fn hear_reading(&mut self, site: usize, message: &Message, now: Instant) -> Result<(), String> {
        let (rates, length) = self.fleet.check(&parse(message)?)?;
        self.record(site, &rates, (!message.is_old).then_some((now, length)))
    }

    fn record(
        &mut self,
        site: usize,
        rates: &[f64],
        heard: Option<(Instant, Duration)>,
    ) -> Result<(), String> {
        let state = &self.fleet.sites[site];
        let was_awaited = !state.is_fresh && !state.was_silent;
        self.fleet.record(site, rates, heard)?;
        if let Some((now, _)) = heard {
            self.first_reading.get_or_insert(now);
            self.awaited -= usize::from(was_awaited);
        }
        Ok(())
    }

    /// Takes the rates that Prometheus gave.
    pub fn hear_snapshot(&mut self, snapshot: Snapshot, now: Instant) {
        let sources = self.fleet.sources();
        let mut by_site: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (site, source, rate) in snapshot.rates {
            let rates = by_site.entry(site).or_insert_with(|| vec![0.0; sources]);
            match source {
                Some(source) => rates[source] += rate,
                None => rates
                    .iter_mut()
                    .zip(self.fleet.problem.source_parts(site))
                    .for_each(|(each, part)| *each += rate * part),
            }
        }
        for cause in snapshot.dropped {
            self.complain(format!("dropped {cause}"), &[]);
        }
        for (site, rates) in by_site {
            if let Err(cause) = self.record(site, &rates, Some((now, Duration::ZERO))) {
                self.complain(
                    format!("dropped a reading of {}: {cause}", quoted(self.fleet.name(site))),
                    &[site],
                );
            }
        }
    }

    /// A plan comes back from the broker. It may be an earlier controller's, which the site has yet to take.
    fn hear_plan(&mut self, site: usize, plan: &Assignment) {
        let Ok(plan) = self.fleet.resolve(plan) else { return };
        let wanted = &mut self.fleet.sites[site].wanted;
        if plan.version < HIGHEST_VERSION && wanted.is_none_or(|wanted| wanted.version < plan.version) {
            *wanted = Some(plan);
        }
    }

    fn hear_status(&mut self, site: usize, status: &Assignment) -> Result<(), String> {
        if status.version >= HIGHEST_VERSION {
            return Err("its version is out of range".into());
        }
        let running = self.fleet.resolve(status);
        let objection = match (&running, &status.refused) {
            (Err(cause), _) => Some(format!("runs another flow, since {cause}")),
            (Ok(_), refused) => {
                refused.as_ref().map(|cause| format!("refused its plan, saying {}", quoted(cause)))
            }
        };
        let state = &mut self.fleet.sites[site];
        let was_pending = state.is_pending();
        let is_news = objection != state.objection;
        state.running = running.ok();
        state.objection.clone_from(&objection);
        let has_taken_its_plan = was_pending && !state.is_pending() && objection.is_none();
        if let Some(objection) = objection.filter(|_| is_news) {
            let text = format!("{} {objection}. It is left as it is", quoted(self.fleet.name(site)));
            self.log("alarm", text, &[site]);
        }
        if has_taken_its_plan {
            self.confirm(site);
        }
        Ok(())
    }
}
