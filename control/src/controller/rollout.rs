//! Publishes a round's moves, in an order that never takes the fleet over a budget on the way.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use fogcut_words::some_of;

use super::Controller;
use crate::Message;
use crate::fleet::Versioned;
use crate::protocol::{Assignment, plan_topic};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Unfit,
    Budget,
    Gain,
    New,
    Asked,
}

impl Reason {
    fn words(self) -> &'static str {
        match self {
            Self::Unfit => "the old cut does not fit the load with its headroom",
            Self::Budget => "a shared link has too little room",
            Self::Gain => "the new plan gains more than its moves cost",
            Self::New => "no cut is known yet",
            Self::Asked => "the given plan says so",
        }
    }
}

pub(super) struct Move {
    pub site: usize,
    pub from: usize,
    pub cut: usize,
    /// Whether the site then sends no more than it did.
    pub sheds: bool,
    pub reason: Reason,
}

impl Controller {
    /// Publishes the moves that shed traffic. Where sites share a link, the others wait until those have taken effect.
    pub(super) fn roll_out(&mut self, moves: Vec<Move>) {
        let (shedding, growing): (Vec<Move>, Vec<Move>) = moves.into_iter().partition(|each| each.sheds);
        let problem = &self.fleet.problem;
        let shares_a_link = problem.bandwidth().is_some() || !problem.regions().is_empty();
        if shares_a_link && !self.policy.is_dry_run {
            // A site that has never been heard of sends nothing.
            let is_running = |&site: &usize| self.fleet.sites[site].running.is_some();
            self.shedding = shedding.iter().map(|each| each.site).filter(is_running).collect();
        }
        self.publish(&shedding);
        self.deferred = growing;
        self.release_deferred();
    }

    fn release_deferred(&mut self) {
        if self.shedding.is_empty() {
            self.log_confirmed();
            let deferred = std::mem::take(&mut self.deferred);
            self.publish(&deferred);
        }
    }

    /// Notes that a site has taken its plan.
    pub(super) fn confirm(&mut self, site: usize) {
        self.confirmed.push(site);
        if self.shedding.remove(&site) {
            self.release_deferred();
        }
    }

    pub(crate) fn log_confirmed(&mut self) {
        let sites = std::mem::take(&mut self.confirmed);
        if !sites.is_empty() {
            self.log(
                "confirmed",
                format!("the change has taken effect at {}", self.some_sites(&sites)),
                &sites,
            );
        }
    }

    /// A broker that lost its store has lost the plans in it too.
    pub(super) fn repeat_unheeded_plans(&mut self) {
        for site in 0..self.fleet.sites.len() {
            let state = &self.fleet.sites[site];
            let is_unheeded = state.is_pending() && !state.was_silent && !self.policy.is_dry_run;
            if let Some(plan) = state.wanted.filter(|_| is_unheeded) {
                self.send(site, plan);
            }
        }
    }

    fn send(&mut self, site: usize, plan: Versioned) {
        let assignment = Assignment { version: plan.version, fog: self.fleet.fog(plan.cut), refused: None };
        self.output.messages.push(Message::new(plan_topic(self.fleet.name(site)), &assignment));
        self.fleet.sites[site].wanted = Some(plan);
    }

    fn publish(&mut self, moves: &[Move]) {
        let mut alike: BTreeMap<(Reason, usize, usize), Vec<usize>> = BTreeMap::new();
        for each in moves {
            alike.entry((each.reason, each.from, each.cut)).or_default().push(each.site);
        }
        for ((reason, from, cut), sites) in alike {
            let text = format!(
                "{}: {}, since {}",
                self.some_sites(&sites),
                self.change_in_words(from, cut),
                reason.words()
            );
            let event = if self.policy.is_dry_run { "would-change" } else { "change" };
            self.log(event, text, &sites).fog = Some(self.fleet.fog(cut));
        }
        if self.policy.is_dry_run {
            return;
        }
        // The clock orders the plans of controllers that never met.
        let clock = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64);
        for &Move { site, cut, .. } in moves {
            let state = &self.fleet.sites[site];
            let known = [state.running, state.wanted].into_iter().flatten().map(|each| each.version + 1);
            self.send(site, Versioned { version: known.fold(clock, u64::max), cut });
        }
        self.metrics.changes += moves.len() as u64;
    }

    fn change_in_words(&self, from: usize, to: usize) -> String {
        let [old, new] = [from, to].map(|cut| self.fleet.fog(cut));
        let only_in =
            |one: &[String], other: &[String]| some_of(one.iter().filter(|name| !other.contains(name)));
        let steps = [("start", only_in(&new, &old)), ("stop", only_in(&old, &new))];
        let steps = steps
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("{verb} {names}"));
        Some(steps.collect::<Vec<_>>().join(", and "))
            .filter(|text| !text.is_empty())
            .unwrap_or("stay as it is".into())
    }
}
