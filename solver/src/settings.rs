//! How hard to search, and when to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::limits::Owner;
use crate::threads::WORTH_SPLITTING;
use crate::{Algorithm, Error};

/// The gap at or below which a plan counts as optimal, and the default of [`Settings::gap`].
pub const OPTIMAL_GAP: f64 = 1e-9;

/// Why a search ended short of a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It met a looser [`Settings::gap`].
    Gap,
    /// It reached [`Settings::time_limit`].
    Time,
    /// It reached [`Settings::memory_limit`].
    Memory,
    /// [`Settings::interrupt`] was set.
    Interrupt,
    /// It ran to its end, but rounding error is more than the gap allows.
    Precision,
}

impl Stop {
    /// Its spelling in a plan file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gap => "gap",
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Interrupt => "interrupt",
            Self::Precision => "precision",
        }
    }
}

/// Where a long search stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The objective of the best plan so far.
    pub best: f64,
    /// A bound that no plan is below.
    pub lower_bound: f64,
}

/// A function that is told of a search's [`Progress`].
pub type Listener = Arc<dyn Fn(&Progress) + Send + Sync>;

/// Stops solves from another thread. See [`Settings::canceller`].
#[derive(Clone, Debug)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Stops every solve under the settings that this came from, now and later, as [`Stop::Interrupt`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The settings of a solve. Start from the default and change its fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// Which algorithm runs.
    pub algorithm: Algorithm,
    /// The relative gap at which the search may stop. Below 1e-12 it makes no difference.
    pub gap: f64,
    /// How long listing the frontier and [`Algorithm::Exact`]'s search may take. The heuristics run to their end.
    pub time_limit: Option<Duration>,
    /// The bytes that the search's states may take, beside the problem and its frontier. The default is 2 GiB.
    /// Whatever this says, a search takes at most half of what the process and its container have left.
    pub memory_limit: usize,
    /// How many threads may work, or `None` for one on each core. The plan does not depend on it.
    pub threads: Option<usize>,
    /// When the budget cannot be met, return the best-effort plan that is over it.
    pub relax: bool,
    /// When no cut fits some sites, give each the cut that comes closest, and plan the others with
    /// [`algorithm`](Self::algorithm). The plan is then [relaxed](crate::Status::Relaxed).
    pub relax_sites: bool,
    /// Keep what a checker needs, as [`Outcome::certificate`](crate::Outcome::certificate). The search is the same.
    pub certify: bool,
    /// Bmin of [`Algorithm::Rcs`], as a fraction of the budget. The default is 0.6.
    pub rcs_floor: f64,
    /// Setting this flag, from any thread, stops the search at its best plan, as the time limit would.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Called as a search goes on, perhaps very often.
    pub listener: Option<Listener>,
    /// Asked whenever `interrupt` is, and to the same effect. It is for fogcut's Python package, since Python runs its
    /// signal handlers only when the thread that is solving asks it to.
    #[doc(hidden)]
    pub poll: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Default for Settings {
    fn default() -> Self {
        Algorithm::Exact.into()
    }
}

impl From<Algorithm> for Settings {
    fn from(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            gap: OPTIMAL_GAP,
            time_limit: None,
            memory_limit: 2 << 30,
            threads: None,
            relax: false,
            relax_sites: false,
            certify: false,
            rcs_floor: 0.6,
            interrupt: None,
            listener: None,
            poll: None,
        }
    }
}

impl std::fmt::Debug for Settings {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Settings")
            .field("algorithm", &self.algorithm)
            .field("gap", &self.gap)
            .field("time_limit", &self.time_limit)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}

impl Settings {
    /// A handle that sets [`interrupt`](Self::interrupt). A cancelled search gives its best plan and a true bound.
    /// The heuristics, once they have the frontier, run to their end.
    pub fn canceller(&mut self) -> Canceller {
        Canceller(self.interrupt.get_or_insert_default().clone())
    }

    /// Whether [`interrupt`](Self::interrupt) is set, for an algorithm of your own to ask as it goes.
    pub fn is_cancelled(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.poll.as_ref().is_some_and(|poll| poll())
    }

    /// Whether a solve of so many sites, or a knapsack of so many classes, may use other threads than the caller's.
    #[doc(hidden)]
    pub fn uses_threads(&self, sites: usize) -> bool {
        sites >= WORTH_SPLITTING && self.threads != Some(1)
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        for (key, value) in [("gap", self.gap), ("rcs_floor", self.rcs_floor)] {
            if !(0.0..=1.0).contains(&value) {
                return Err(Owner::WHOLE.error(key, format!("{key} is {value}, but must be from 0 to 1")));
            }
        }
        match self.threads {
            Some(0) => Err(Owner::WHOLE.error("threads", "threads is 0, but must be at least 1")),
            _ => Ok(()),
        }
    }
}

/// The settings with the clock running.
pub(crate) struct Watch<'a> {
    pub settings: &'a Settings,
    started: Instant,
}

impl<'a> Watch<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, started: Instant::now() }
    }

    /// The same clock under other settings.
    pub fn under<'b>(&self, settings: &'b Settings) -> Watch<'b> {
        Watch { settings, started: self.started }
    }

    /// The gap to aim at.
    pub fn gap(&self) -> f64 {
        /// Limits hold only to this, so a smaller gap would prove nothing more.
        const LEAST_GAP: f64 = 1e-12;
        self.settings.gap.max(LEAST_GAP)
    }

    pub fn stopped(&self) -> Option<Stop> {
        if self.settings.is_cancelled() {
            return Some(Stop::Interrupt);
        }
        self.settings.time_limit.filter(|&limit| self.started.elapsed() >= limit).map(|_| Stop::Time)
    }

    pub fn check(&self) -> Result<(), Stop> {
        self.stopped().map_or(Ok(()), Err)
    }

    pub fn report(&self, best: f64, lower_bound: f64) {
        if let Some(listener) = &self.settings.listener {
            listener(&Progress { best, lower_bound });
        }
    }
}
