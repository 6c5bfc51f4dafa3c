//! What is known of each site: its cut, the cut that it has been told to take, and its rates.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use fogcut_solver::{Cut, NodeId, Problem, is_legal};
use fogcut_words::quoted;

use crate::protocol::{Assignment, Reading};

/// No gateway reads more bytes a second, so a higher rate is a fault.
const MOST_RATE: f64 = 1e12;
/// A smoothed rate falls for ever, so below this it is taken for none.
const LEAST_RATE: f64 = 1e-6;
/// A site is silent once it has missed so many readings.
const MISSED_READINGS: u32 = 3;
/// However long a site says that it measures, it is not waited for beyond this.
const LONGEST_READING: f64 = 3600.0;

/// A cut, by its index in [`Fleet::cuts`], and the version of the plan that gave it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Versioned {
    pub version: u64,
    pub cut: usize,
}

#[derive(Clone, Default)]
pub(crate) struct SiteState {
    pub running: Option<Versioned>,
    /// The last plan that was published for it.
    pub wanted: Option<Versioned>,
    /// Why it cannot be given a plan: it refused one, or runs operators that the problem lacks.
    pub objection: Option<String>,
    /// When its last reading came, and how long that was measured over.
    heard: Option<(Instant, Duration)>,
    has_rates: bool,
    /// Whether a reading has come since the last round.
    pub is_fresh: bool,
    /// Whether the last round found it silent.
    pub was_silent: bool,
}

impl SiteState {
    /// Whether it has been sent a plan that it has not been seen to take.
    pub fn is_pending(&self) -> bool {
        let is_newer =
            |wanted: Versioned| self.running.is_none_or(|running| running.version < wanted.version);
        self.objection.is_none() && self.wanted.is_some_and(is_newer)
    }

    pub fn is_silent(&self, now: Instant, interval: Duration) -> bool {
        self.heard.is_none_or(|(at, length)| now - at > MISSED_READINGS * interval.max(length))
    }
}

pub(crate) struct Fleet {
    pub problem: Problem,
    pub sites: Vec<SiteState>,
    /// For each site in turn, each source's smoothed rate.
    pub rates: Vec<f64>,
    /// Each cut that has been met.
    pub cuts: Vec<Cut>,
    index_of_cut: HashMap<Cut, usize>,
    site_of_token: HashMap<String, usize>,
    /// The part of a fall in a rate that is not believed yet after one reading.
    smoothing: f64,
}

impl Fleet {
    pub fn new(problem: Problem, smoothing: f64) -> Self {
        let sites = problem.sites().len();
        let tokens = problem.sites().iter().map(|site| fogcut_deploy::token(site.name));
        Self {
            sites: vec![SiteState::default(); sites],
            rates: (0..sites).flat_map(|site| problem.source_rates([site])).collect(),
            cuts: Vec::new(),
            index_of_cut: HashMap::new(),
            site_of_token: tokens.zip(0..).collect(),
            smoothing,
            problem,
        }
    }

    pub fn sources(&self) -> usize {
        self.problem.application().sources().len()
    }

    pub fn site(&self, token: &str) -> Option<usize> {
        self.site_of_token.get(token).copied()
    }

    pub fn name(&self, site: usize) -> &str {
        self.problem.sites().name(site)
    }

    pub fn index_of(&mut self, cut: &Cut) -> usize {
        if let Some(&index) = self.index_of_cut.get(cut) {
            return index;
        }
        self.index_of_cut.insert(cut.clone(), self.cuts.len());
        self.cuts.push(cut.clone());
        self.cuts.len() - 1
    }

    pub fn fog(&self, cut: usize) -> Vec<String> {
        self.problem.application().names(&self.cuts[cut]).into_iter().map(str::to_owned).collect()
    }

    /// The bytes a second that a site sends under a cut.
    pub fn traffic(&self, site: usize, cut: usize) -> f64 {
        self.problem.sent(&self.cuts[cut], &self.rates[site * self.sources()..][..self.sources()])
    }

    pub fn resolve(&mut self, assignment: &Assignment) -> Result<Versioned, String> {
        let application = self.problem.application();
        let operator = |name: &String| {
            let found = application.find(name).and_then(NodeId::operator);
            found.ok_or_else(|| format!("the problem has no operator {}", quoted(name)))
        };
        let cut: Cut = assignment.fog.iter().map(operator).collect::<Result<_, _>>()?;
        if !self.index_of_cut.contains_key(&cut) && !is_legal(application, &cut) {
            return Err("its cut is not legal in the problem".into());
        }
        Ok(Versioned { version: assignment.version, cut: self.index_of(&cut) })
    }

    /// A reading's rates in the problem's order of sources, and the time that it covers.
    pub fn check(&self, reading: &Reading) -> Result<(Vec<f64>, Duration), String> {
        let application = self.problem.application();
        let mut rates = vec![0.0; self.sources()];
        for (name, &rate) in &reading.rates {
            let Some(NodeId::Source(source)) = application.find(name) else {
                return Err(format!("the problem has no source {}", quoted(name)));
            };
            rates[source] = rate;
        }
        if reading.seconds <= 0.0 {
            return Err(format!("it covers {} seconds", reading.seconds));
        }
        Ok((rates, Duration::from_secs_f64(reading.seconds.min(LONGEST_READING))))
    }

    /// Takes a site's rates, which were `heard` then and over that long, unless they are of unknown age.
    ///
    /// A rise counts in full at once, since a limit may be breaking. A fall is believed bit by bit.
    pub fn record(
        &mut self,
        site: usize,
        rates: &[f64],
        heard: Option<(Instant, Duration)>,
    ) -> Result<(), String> {
        if let Some(rate) = rates.iter().find(|rate| !(0.0..=MOST_RATE).contains(*rate)) {
            return Err(format!("its rate of {rate:e} is outside 0 to {MOST_RATE:e} bytes a second"));
        }
        let state = &mut self.sites[site];
        if state.has_rates && heard.is_none() {
            return Ok(());
        }
        let kept = if state.has_rates { self.smoothing } else { 0.0 };
        for (smoothed, &rate) in self.rates[site * rates.len()..].iter_mut().zip(rates) {
            let next = rate + kept * (*smoothed - rate).max(0.0);
            *smoothed = if next < LEAST_RATE { 0.0 } else { next };
        }
        state.has_rates = true;
        state.is_fresh = heard.is_some();
        state.heard = heard.or(state.heard);
        Ok(())
    }
}
