//! Certificates: their files, and the check of what they prove.
//!
//! ```
//! use fogcut_formats::certificate::{Claimed, check};
//! use fogcut_solver::{Settings, solve};
//!
//! let problem = fogcut_formats::parse_problem("problem.toml", r#"
//!     bandwidth = "8 Mbit/s"
//!     sources = [{ name = "readings" }]
//!     operators = [{ name = "filter", inputs = ["readings"], selectivity = 0.25, cost = 2 }]
//!     sinks = [{ name = "dashboard", inputs = ["filter"] }]
//!     sites = [{ name = "harbour", rate = "2 MB/s", capacity = "1 GiB" }]
//! "#)?.problem;
//! let mut settings = Settings::default();
//! settings.certify = true;
//! let outcome = solve(&problem, &settings)?;
//!
//! let plan = &outcome.solution.expect("there is a plan").plan;
//! let certificate = outcome.certificate.expect("it was asked for");
//! let bound = check(&problem, Claimed::Optimal(plan), &certificate)?;
//! assert!(check(&problem, Claimed::Bound(1.01 * bound), &certificate).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod model;
mod packing;

use fogcut_checker::{Checker, Effort};
use fogcut_solver::{Certificate, OPTIMAL_GAP, Outcome, Plan, Problem, Status};
use fogcut_words::show_objective;

pub use file::{CertificateFile, Subject, parse, read, write};
pub use packing::{PackingFile, PackingVerification, check_packing, parse_packing, read_packing};

/// What is to be proven of a problem.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Claimed<'a> {
    /// This plan is legal, and no other is better by more than [`OPTIMAL_GAP`] of it.
    Optimal(&'a Plan),
    /// No legal plan is below this by more than [`OPTIMAL_GAP`] of it.
    Bound(f64),
    /// There is no legal plan.
    NoPlan,
}

impl<'a> Claimed<'a> {
    /// What a solve says of its problem, if it says anything.
    pub fn by(outcome: &'a Outcome) -> Option<Self> {
        if outcome.infeasibility.is_some() {
            return Some(Self::NoPlan);
        }
        let solution = outcome.solution.as_ref()?;
        if outcome.status == Status::Optimal {
            Some(Self::Optimal(&solution.plan))
        } else {
            solution.lower_bound.map(Self::Bound)
        }
    }
}

/// Why a certificate does not prove a claim. The claim may still be true.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Unproven(String);

impl Unproven {
    pub(crate) fn because(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// Proves a claim with a checker that shares no code with the solver. It gives the objective that no legal plan is below,
/// which is infinite if there is no plan.
///
/// # Errors
/// The proof fails.
pub fn check(problem: &Problem, claimed: Claimed, certificate: &Certificate) -> Result<f64, Unproven> {
    check_within(problem, claimed, certificate, &Effort::default())
}

/// The same with other limits, for fogcut's own tests.
#[doc(hidden)]
pub fn check_within(
    problem: &Problem,
    claimed: Claimed,
    certificate: &Certificate,
    effort: &Effort,
) -> Result<f64, Unproven> {
    let sites = model::Sites::new(problem);
    let model = sites.model();
    let checker = Checker::new(&model);
    let objective = match claimed {
        Claimed::Optimal(plan) => checker.cost(&model::plan(plan)).map_err(Unproven::because)?,
        Claimed::Bound(bound) => bound,
        Claimed::NoPlan => f64::INFINITY,
    };
    let bound = objective * (1.0 - OPTIMAL_GAP);
    // Hints that were made for a lower bound would fail too, but perhaps only after a long search.
    if let Some(own) = certificate.bound.filter(|own| own * (1.0 + OPTIMAL_GAP) < bound) {
        return Err(Unproven(format!(
            "the certificate only claims that no plan is below {}",
            show_objective(own)
        )));
    }
    checker.prove(bound, &certificate.proof, effort).map_err(Unproven::because)?;
    Ok(bound.max(0.0))
}
