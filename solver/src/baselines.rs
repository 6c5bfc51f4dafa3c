//! The two plans that need no planning, to set a saving against.

use crate::check::check_counting;
use crate::{Cut, Error, Figures, Plan, Problem, Violation};

/// A plan's figures, and how far it is from keeping the limits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Baseline {
    /// What it costs.
    pub figures: Figures,
    /// How many sites it does not fit.
    pub unfit_sites: usize,
    /// Whether it is over the budget, or a region's.
    pub is_over_budget: bool,
}

impl Baseline {
    /// Every site runs as little as it may.
    ///
    /// # Errors
    /// As for [`check`](crate::check).
    pub fn all_cloud(problem: &Problem) -> Result<Self, Error> {
        Self::everywhere(problem, problem.application().smallest_cut())
    }

    /// Every site runs as much as it may.
    ///
    /// # Errors
    /// As for [`check`](crate::check).
    pub fn all_at_the_site(problem: &Problem) -> Result<Self, Error> {
        Self::everywhere(problem, problem.application().largest_cut())
    }

    fn everywhere(problem: &Problem, cut: &Cut) -> Result<Self, Error> {
        Self::of(problem, &Plan::everywhere(cut, problem.sites().len()))
    }

    /// Any plan of legal cuts.
    ///
    /// # Errors
    /// As for [`check`](crate::check).
    pub fn of(problem: &Problem, plan: &Plan) -> Result<Self, Error> {
        let (report, unfit_sites) = check_counting(problem, plan)?;
        let is_over_budget = report.violations.iter().any(Violation::is_over_a_budget);
        Ok(Self { figures: report.figures, unfit_sites, is_over_budget })
    }
}
