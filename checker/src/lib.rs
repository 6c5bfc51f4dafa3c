//! Proves a bound on a problem's optimum from a certificate, and trusts nothing in the solver.
//!
//! It derives the legal cuts from the graph ([`cuts`]), and works out what each costs at each site ([`options`]), always
//! rounding down. A problem so rounded has every plan that the true one has, at no higher cost. The certificate's hints
//! then say how to show that it has none below the bound ([`cap`], [`links`], [`knapsack`]). Every step is valid whatever
//! they say, so wrong hints can only make the proof fail.

#![allow(rustdoc::private_intra_doc_links, reason = "this is a map for those who read the source")]

mod cap;
mod census;
mod cuts;
mod effort;
mod interval;
mod knapsack;
mod links;
pub mod model;
mod options;
mod packing;
mod plan;
mod site_terms;

use fogcut_certificate::Proof;

use census::Census;
pub use effort::Effort;
use model::Model;
use options::Options;
pub use packing::check_packing;
pub use plan::Plan;

/// Why a claim is not proven. It may still be true.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The plan breaks this rule.
    #[error("the plan is not legal: {0}")]
    Illegal(&'static str),
    /// A hint is of this kind of nonsense.
    #[error("the certificate does not fit the problem: {0}")]
    Misfit(&'static str),
    /// The hints were followed to their end.
    #[error("the certificate does not rule out something better")]
    Open,
    /// It would take more than the [`Effort`] allows.
    #[error("checking it would take too much {0}")]
    TooMuch(&'static str),
}

type Checked<T = ()> = Result<T, Failure>;

/// A hinted price or amount up to this is so far from the greatest float that no sum of its products overflows.
const LARGEST_HINT: f64 = 1e200;

fn is_in_range(figure: f64) -> bool {
    figure.abs() <= LARGEST_HINT
}

/// Checks plans and bounds for one problem.
pub struct Checker<'a> {
    census: Census<'a>,
}

impl<'a> Checker<'a> {
    /// It takes one pass over the sites.
    pub fn new(model: &'a Model<'a>) -> Self {
        Self { census: Census::new(model) }
    }

    /// The plan's objective, rounded up.
    ///
    /// # Errors
    /// It breaks a rule. One that is past a limit's tolerance by less than the rounding of this check may pass.
    pub fn cost(&self, plan: &Plan) -> Result<f64, Failure> {
        plan::cost(&self.census, plan)
    }

    /// Proves that no legal plan costs less than `bound`. If that is infinite, it proves that there is no legal plan.
    ///
    /// # Errors
    /// The proof fails.
    pub fn prove(&self, bound: f64, proof: &Proof, effort: &Effort) -> Result<(), Failure> {
        if bound.is_nan() {
            return Err(Failure::Misfit("the bound is not a number"));
        }
        if bound <= 0.0 {
            return Ok(());
        }
        let model = self.census.model;
        if let Some((most_cuts, proof)) = model.max_cuts.zip(proof.cap.as_ref()) {
            return cap::check(&self.census, most_cuts, bound, proof, effort);
        }
        let options = Options::new(&self.census, effort)?;
        links::check(model, &|site, out| options.at(site, out), bound, &proof.links, effort)
    }
}
