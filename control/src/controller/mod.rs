//! The controller's decisions. It is told of messages and of the time, and gives back what to publish and to log.

mod hearing;
mod rollout;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use fogcut_formats::answers::WatchEvent;
use fogcut_solver::{Error, Plan, Problem, Settings};
use fogcut_words::{count, show_percent, show_rate, some_of};

use self::rollout::{Move, Reason};
use crate::Message;
use crate::fleet::Fleet;
use crate::metrics::Metrics;
use crate::planner::{Decision, Standing, decide};

/// A round starts without the late sites this part of an interval after its first reading.
const STRAGGLING: f64 = 0.5;
/// With no reading at all, a round starts after so many intervals.
const LONGEST_ROUND: f64 = 1.5;

/// How the controller decides.
#[derive(Clone)]
pub struct Policy {
    /// The time between a site's readings.
    pub interval: Duration,
    /// The part of a fall in a rate that is not believed yet after one reading.
    pub smoothing: f64,
    /// The rise in all rates that a plan should survive.
    pub headroom: f64,
    /// What a move adds to the objective. By default it is a small part of what one site does.
    pub move_cost: Option<f64>,
    /// The limits on each solve.
    pub search: Settings,
    /// Whether changes are only logged.
    pub is_dry_run: bool,
}

impl Policy {
    /// The usual policy, with readings so far apart.
    pub fn every(interval: Duration) -> Self {
        let mut search = Settings::default();
        // The rates are known far less well than this, so a proof of more would only delay the plan.
        search.gap = 1e-4;
        search.time_limit = Some(Duration::from_millis(500));
        Self { interval, smoothing: 0.7, headroom: 0.1, move_cost: None, search, is_dry_run: false }
    }
}

/// What a controller wants done.
#[derive(Default)]
pub struct Output {
    /// The plans to publish, in this order.
    pub messages: Vec<Message>,
    /// The lines to log.
    pub events: Vec<WatchEvent>,
}

/// Keeps a fleet on its best plan.
pub struct Controller {
    fleet: Fleet,
    policy: Policy,
    output: Output,
    pub(crate) metrics: Metrics,
    last_round: Instant,
    first_reading: Option<Instant>,
    /// How many sites the next round waits for a reading from.
    awaited: usize,
    /// The sites that must shed traffic before the `deferred` moves are published.
    shedding: HashSet<usize>,
    deferred: Vec<Move>,
    /// The sites that have taken their plans since that was last logged.
    confirmed: Vec<usize>,
    /// The faults that have been logged in this round.
    complaints: usize,
}

impl Controller {
    /// A controller that knows nothing of the fleet yet, and takes each site's rates for the problem's.
    pub fn new(problem: Problem, policy: Policy, now: Instant) -> Result<Self, Error> {
        let problem = problem.into_builder().headroom(0.0).build()?;
        Ok(Self {
            awaited: problem.sites().len(),
            fleet: Fleet::new(problem, policy.smoothing),
            policy,
            output: Output::default(),
            metrics: Metrics::default(),
            last_round: now,
            first_reading: None,
            shedding: HashSet::new(),
            deferred: Vec::new(),
            confirmed: Vec::new(),
            complaints: 0,
        })
    }

    /// What it has decided since this was last called.
    pub fn take_output(&mut self) -> Output {
        std::mem::take(&mut self.output)
    }

    pub(crate) fn log(&mut self, event: &'static str, text: String, sites: &[usize]) -> &mut WatchEvent {
        let sites = sites.iter().map(|&site| self.fleet.name(site).to_owned()).collect();
        let index = self.output.events.len();
        self.output.events.push(WatchEvent::now(event, text, sites));
        &mut self.output.events[index]
    }

    fn some_sites(&self, sites: &[usize]) -> String {
        some_of(sites.iter().map(|&site| self.fleet.name(site)))
    }

    /// When the next round should start: as soon as every site that is not silent has sent a reading.
    pub fn next_round(&self) -> Instant {
        let latest = self.last_round + self.policy.interval.mul_f64(LONGEST_ROUND);
        match self.first_reading {
            Some(first) if self.awaited == 0 => first,
            Some(first) => first + self.policy.interval.mul_f64(STRAGGLING),
            None => latest,
        }
    }

    /// Starts the wait for readings again. What was decided and not yet published is dropped.
    pub fn restart_round(&mut self, now: Instant) {
        self.log_confirmed();
        self.shedding.clear();
        self.deferred.clear();
        self.complaints = 0;
        self.last_round = now;
        self.first_reading = None;
        self.fleet.sites.iter_mut().for_each(|site| site.is_fresh = false);
        self.awaited = self.fleet.sites.iter().filter(|site| !site.was_silent).count();
    }

    /// Plans for the latest rates, and starts to publish the changes.
    ///
    /// # Errors
    /// The solver refuses the problem. The fleet then keeps its cuts.
    pub fn round(&mut self, now: Instant) -> Result<(), Error> {
        let started = Instant::now();
        self.note_silence(now);
        self.restart_round(now);
        self.repeat_unheeded_plans();
        let current = self.current_cuts();
        let standing = |site: &crate::fleet::SiteState| match site.running.or(site.wanted) {
            _ if site.objection.is_some() => Standing::Held,
            None => Standing::New,
            Some(_) if site.was_silent || site.is_pending() => Standing::Held,
            Some(_) => Standing::Free,
        };
        let standings: Vec<Standing> = self.fleet.sites.iter().map(standing).collect();
        let decision = decide(&mut self.fleet, &current, &standings, &self.policy)?;

        let mut moves = Vec::new();
        for (site, &cut) in decision.cuts.iter().enumerate() {
            let sheds = self.fleet.traffic(site, cut) <= self.fleet.traffic(site, current[site]);
            let reason = match standings[site] {
                Standing::New => Reason::New,
                _ if cut == current[site] => continue,
                _ if decision.unfit.contains(&site) => Reason::Unfit,
                _ if sheds && decision.was_over_a_budget => Reason::Budget,
                Standing::Held | Standing::Free => Reason::Gain,
            };
            moves.push(Move { site, from: current[site], cut, sheds, reason });
        }
        self.log_round(&decision, moves.len());
        self.roll_out(moves);
        self.metrics.round_seconds = started.elapsed().as_secs_f64();
        Ok(())
    }

    /// Starts to publish a plan that was made elsewhere.
    pub fn impose(&mut self, plan: &Plan) {
        let current = self.current_cuts();
        let mut moves = Vec::new();
        for (site, &from) in current.iter().enumerate() {
            let cut = self.fleet.index_of(plan.cut(site));
            let state = &self.fleet.sites[site];
            if state.is_pending() || state.running.is_none_or(|running| running.cut != cut) {
                let sheds = self.fleet.traffic(site, cut) <= self.fleet.traffic(site, from);
                moves.push(Move { site, from, cut, sheds, reason: Reason::Asked });
            }
        }
        self.roll_out(moves);
    }

    /// The sites that have a status, and are not yet known to run their cuts in a plan.
    pub fn behind(&self, plan: &Plan) -> Vec<&str> {
        let is_behind = |&site: &usize| {
            let state = &self.fleet.sites[site];
            let has_other_cut =
                state.running.is_some_and(|running| self.fleet.cuts[running.cut] != *plan.cut(site));
            state.objection.is_some() || has_other_cut || (state.running.is_some() && state.is_pending())
        };
        (0..plan.site_count()).filter(is_behind).map(|site| self.fleet.name(site)).collect()
    }

    /// Names the sites that have never given a status, and so cannot confirm a plan.
    pub(crate) fn log_absent(&mut self) {
        let sites = &self.fleet.sites;
        let absent: Vec<usize> = (0..sites.len()).filter(|&site| sites[site].running.is_none()).collect();
        if !absent.is_empty() {
            let text =
                format!("no status from {}, so each takes the plan when it starts", self.some_sites(&absent));
            self.log("silent", text, &absent);
        }
    }

    /// Each site's cut. A site that may be on either of two is counted with the one that sends more.
    fn current_cuts(&mut self) -> Vec<usize> {
        let least = self.fleet.problem.application().smallest_cut().clone();
        let least = self.fleet.index_of(&least);
        let fleet = &self.fleet;
        let of_site = |site: usize| {
            let state = &fleet.sites[site];
            let possible = [state.running, state.wanted.filter(|_| state.is_pending())];
            let cuts = possible.into_iter().flatten().map(|each| each.cut);
            cuts.max_by(|&a, &b| fleet.traffic(site, a).total_cmp(&fleet.traffic(site, b))).unwrap_or(least)
        };
        (0..fleet.sites.len()).map(of_site).collect()
    }

    fn note_silence(&mut self, now: Instant) {
        let mut fallen_silent = Vec::new();
        let mut back = Vec::new();
        for (site, state) in self.fleet.sites.iter_mut().enumerate() {
            let is_silent = state.is_silent(now, self.policy.interval);
            match (std::mem::replace(&mut state.was_silent, is_silent), is_silent) {
                (false, true) => fallen_silent.push(site),
                (true, false) => back.push(site),
                (true, true) | (false, false) => {}
            }
        }
        if !fallen_silent.is_empty() {
            let text = format!(
                "no reading from {}, so each keeps its cut and its last rate",
                self.some_sites(&fallen_silent)
            );
            self.log("silent", text, &fallen_silent);
        }
        if !back.is_empty() {
            self.log("back", format!("readings come from {} again", self.some_sites(&back)), &back);
        }
    }

    fn log_round(&mut self, decision: &Decision, changes: usize) {
        let traffic = decision.before.figures.traffic;
        let budget = self.fleet.problem.bandwidth();
        self.metrics.rounds += 1;
        let share = budget.map(|budget| format!(", {} of the budget", show_percent(traffic / budget, 3)));
        let verdict = match (changes, decision.broken.is_empty()) {
            (0, true) => "no move is needed or worth its cost".into(),
            (0, false) => "no move would help".into(),
            _ => format!("{} to change", count(changes, "site")),
        };
        let text = format!(
            "round {}: the expected traffic is {}{}; {verdict}",
            self.metrics.rounds,
            show_rate(traffic),
            share.unwrap_or_default()
        );
        let event = self.log("round", text, &[]);
        event.traffic = Some(traffic);
        event.changes = Some(changes);

        self.metrics.traffic = traffic;
        self.metrics.budget = budget;
        let was_infeasible = std::mem::replace(&mut self.metrics.is_infeasible, !decision.broken.is_empty());
        match (was_infeasible, decision.broken.first()) {
            (false, Some(first)) => {
                let limits = count(decision.broken.len(), "limit");
                self.log(
                    "alarm",
                    format!("no plan fits this load, and the closest breaks {limits}: {first}"),
                    &[],
                );
            }
            (true, None) => _ = self.log("recovered", "a plan fits the load again".into(), &[]),
            (true, Some(_)) | (false, None) => {}
        }
    }

    pub(crate) fn current_metrics(&self) -> Metrics {
        let sites = &self.fleet.sites;
        Metrics {
            sites: sites.len(),
            silent: sites.iter().filter(|site| site.was_silent).count(),
            pending: sites.iter().filter(|site| site.is_pending()).count(),
            refusing: sites.iter().filter(|site| site.objection.is_some()).count(),
            ..self.metrics
        }
    }
}
