//! What a solve returns.

use std::time::Duration;

use fogcut_certificate::Proof;

use crate::{Certificate, Figures, Infeasibility, Plan, Statistics, Stop};

/// How good a plan is known to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The algorithm's lower bound proves its gap to be at most [`OPTIMAL_GAP`](crate::OPTIMAL_GAP).
    Optimal,
    /// It is legal.
    Feasible,
    /// There is proven to be no legal plan.
    Infeasible,
    /// It is over the budget, and otherwise legal: see [`Settings::relax`](crate::Settings::relax). Under
    /// [`Settings::relax_sites`](crate::Settings::relax_sites), it may instead or also overload the unfit sites.
    Relaxed,
    /// The algorithm found no plan, though there may be one.
    Unknown,
}

impl Status {
    /// Its spelling in a plan file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::Feasible => "feasible",
            Self::Infeasible => "infeasible",
            Self::Relaxed => "relaxed",
            Self::Unknown => "unknown",
        }
    }

    /// Whether it comes with a plan, which may be a relaxed one.
    pub fn has_plan(self) -> bool {
        match self {
            Self::Optimal | Self::Feasible | Self::Relaxed => true,
            Self::Infeasible | Self::Unknown => false,
        }
    }

    /// Whether it comes with a plan that keeps every limit.
    pub fn has_legal_plan(self) -> bool {
        match self {
            Self::Optimal | Self::Feasible => true,
            Self::Relaxed | Self::Infeasible | Self::Unknown => false,
        }
    }
}

/// A plan that has been through the checker.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// What each site runs.
    pub plan: Plan,
    /// What it costs, by the checker.
    pub figures: Figures,
    /// No plan's [`Figures::objective_value`] is below this.
    pub lower_bound: Option<f64>,
    /// `(objective − lower_bound) / objective`, and 0 where the objective is 0.
    pub gap: Option<f64>,
    /// What one more byte a second of budget would save, for [`certified_bound`](crate::certified_bound).
    pub price: Option<f64>,
    /// What one more byte a second in each region would save, by the linear relaxation. A region *binds* if this is
    /// above 0. It is empty unless the algorithm finds such prices.
    pub region_prices: Vec<f64>,
}

/// The result of a solve.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How good the plan is, or why there is none.
    pub status: Status,
    /// There is one unless the status is infeasible or unknown.
    pub solution: Option<Solution>,
    /// Why no legal plan exists. A relaxed plan may come with one too.
    pub infeasibility: Option<Infeasibility>,
    /// Why the search ended short of a proof.
    pub stopped: Option<Stop>,
    /// What [`Algorithm::Exact`](crate::Algorithm::Exact)'s search did.
    pub statistics: Option<Statistics>,
    /// Under [`Settings::certify`](crate::Settings::certify): the proof of a built-in algorithm's lower bound, or that
    /// there is no legal plan.
    pub certificate: Option<Certificate>,
    /// From the problem in memory to the plan in memory, cut table included.
    pub solve_time: Duration,
    /// The checker's time.
    pub check_time: Duration,
}

/// An algorithm's answer, before it is checked. See [`solve_with`](crate::solve_with).
#[derive(Clone, Debug)]
#[must_use]
pub struct Proposal {
    pub(crate) plan: Option<Plan>,
    pub(crate) lower_bound: Option<f64>,
    pub(crate) price: Option<f64>,
    pub(crate) region_prices: Vec<f64>,
    pub(crate) stopped: Option<Stop>,
    pub(crate) statistics: Option<Statistics>,
    pub(crate) proof: Option<Proof>,
}

impl Proposal {
    /// A plan, with no claim about how good it is.
    pub fn new(plan: Plan) -> Self {
        Self { plan: Some(plan), ..Self::nothing() }
    }

    /// The algorithm found no plan.
    pub fn nothing() -> Self {
        Self {
            plan: None,
            lower_bound: None,
            price: None,
            region_prices: Vec::new(),
            stopped: None,
            statistics: None,
            proof: None,
        }
    }

    /// Claims that no plan's objective is below this. The claim is trusted unless the plan refutes it.
    pub fn lower_bound(self, bound: impl Into<Option<f64>>) -> Self {
        Self { lower_bound: bound.into(), ..self }
    }

    /// Gives the price of bandwidth behind the bound.
    pub fn price(self, price: impl Into<Option<f64>>) -> Self {
        Self { price: price.into(), ..self }
    }

    /// Says why the search ended early.
    pub fn stopped(self, stop: impl Into<Option<Stop>>) -> Self {
        Self { stopped: stop.into(), ..self }
    }
}
