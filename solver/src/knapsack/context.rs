//! What every technique of the search reads and updates.
//!
//! The *centre* is the relaxation's solution, rounded down. Unless a name says "total", costs and weights are
//! differences from it. Every solution then costs exactly
//!
//! ```text
//! −price × slack  +  the reduced costs of its swaps  +  price × the capacity that it leaves unused
//! ```
//!
//! The first term is the Lagrangian bound, and the other two are 0 or more.

use super::core::Core;
use super::incumbent::{Change, Incumbent, Tolerance};
use super::ledger::{Arithmetic, Ledger, lesser_bound};
use super::limits::Limits;
use super::method::Method;
use super::relaxation::Relaxation;
use super::tree::Record;
use crate::Statistics;
use crate::settings::Watch;

/// All ties together may give away this part of the tolerance.
const TIES_SHARE: f64 = 1.0 / 256.0;

/// What a search is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub capacity: f64,
    pub arithmetic: Arithmetic,
    pub tolerance: Tolerance,
}

pub(super) struct Context<'a> {
    pub price: f64,
    pub centre_cost: f64,
    pub incumbent: Incumbent,
    /// No solution's total cost is below this.
    pub bound: f64,
    /// What proved that, and what the tree has done.
    pub method: Method,
    pub record: Record,
    pub ledger: Ledger,
    pub limits: Limits<'a>,
    pub statistics: Statistics,
}

impl<'a> Context<'a> {
    pub fn new(centre: &Relaxation, request: Request, watch: &'a Watch<'a>) -> Self {
        let ledger = Ledger::new(centre, request.capacity, request.arithmetic);
        Self {
            price: centre.price,
            centre_cost: centre.cost,
            incumbent: Incumbent::new(request.tolerance, centre.cost, ledger.cost_error()),
            bound: request.arithmetic.round_up(centre.bound),
            method: Method::Price(centre.bound_price),
            record: Record::default(),
            ledger,
            limits: Limits::new(watch),
            statistics: Statistics::default(),
        }
    }

    /// Forgets what was discarded from the last core, and keeps the incumbent.
    pub fn open(&mut self, core: &Core) {
        let merges = (core.swaps.len() + 1) as f64;
        let tolerance = self.incumbent.relative_tolerance() * self.bound.max(0.0);
        self.ledger.open(core.negative_reduced_costs(self.price), TIES_SHARE * tolerance / merges);
    }

    pub fn is_proven(&self) -> bool {
        self.incumbent.is_proven_by(self.bound)
    }

    /// The incumbent's cost.
    pub fn best(&self) -> f64 {
        self.incumbent.difference
    }

    /// A bound at or above this is not worth pursuing.
    pub fn cutoff(&self) -> f64 {
        self.cutoff_beside(self.best())
    }

    #[inline]
    pub fn cutoff_beside(&self, best: f64) -> f64 {
        self.incumbent.cutoff_beside(best, self.centre_cost + best)
    }

    pub fn lagrangian_bound(&self) -> f64 {
        -self.price * self.ledger.most_slack() - self.ledger.pricing_error()
    }

    /// A swap whose reduced cost reaches this is in no better solution. Swaps are cheap to keep, so they get
    /// no benefit from the tolerance, and a program that runs to its end leaves no gap.
    pub fn threshold(&self) -> f64 {
        self.incumbent.next_better(self.best()) - self.lagrangian_bound()
    }

    /// Takes a solution that is certainly legal, and better than the incumbent.
    pub fn improve(&mut self, difference: f64, changes: Vec<Change>) {
        debug_assert!(difference < self.best());
        self.incumbent.difference = difference;
        let cost = self.centre_cost + difference;
        let error = self.ledger.cost_error();
        // An incumbent that was measured directly gives way only to one that is surely better.
        if !self.incumbent.is_measured || cost + error < self.incumbent.cost {
            self.incumbent.replace(cost, error, changes);
            self.statistics.improvements += 1;
        }
    }

    /// Takes a legal solution whose total cost is the compensated sum of its own items' costs.
    pub fn adopt_measured(&mut self, cost: f64, changes: Vec<Change>) {
        self.incumbent.replace(cost, self.ledger.measuring_error(cost), changes);
        self.incumbent.is_measured = true;
        self.incumbent.difference = self.best().min(cost - self.centre_cost);
    }

    /// A true bound on the total cost, from a bound on the current core's solutions that are below the
    /// threshold. It holds for every solution if the core has every swap that is below the threshold.
    pub fn certify(&self, open: f64) -> f64 {
        let fixed = self.incumbent.next_better(self.best());
        self.ledger.certify(lesser_bound(open, fixed))
    }

    /// Takes a true bound on the total cost of every solution.
    pub fn raise_bound(&mut self, bound: f64, method: Method) {
        if bound > self.bound {
            self.bound = bound;
            self.method = method;
        }
    }

    pub fn report(&self) {
        self.limits.watch.report(self.incumbent.cost, self.bound.min(self.incumbent.cost));
    }
}
