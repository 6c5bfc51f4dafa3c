//! What a solve leaves for a checker.

use fogcut_certificate::{Knapsack, Link, Proof};

use crate::cuts::KeptTable;
use crate::{Algorithm, Error, Outcome, Problem, Settings, algorithms};

/// Hints from which a checker can prove a solve's bound again, or that there is no plan. See
/// [`Settings::certify`](crate::Settings::certify). The `fogcut-formats` crate writes, reads and checks them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Certificate {
    /// The lower bound that it was made for, or a knapsack's upper bound. It is for fogcut's own crates.
    #[doc(hidden)]
    pub bound: Option<f64>,
    /// It is for fogcut's own crates, and its type may change in any release.
    #[doc(hidden)]
    pub proof: Proof,
}

/// The certificate for what an outcome says, given the algorithm's own proof.
pub(crate) fn of_outcome(
    problem: &Problem,
    settings: &Settings,
    outcome: &Outcome,
    own: Option<Proof>,
) -> Result<Option<Certificate>, Error> {
    let bound = outcome.solution.as_ref().and_then(|solution| solution.lower_bound);
    let proof = match &outcome.infeasibility {
        None => own.filter(|_| bound.is_some()),
        // The cap is not the cause. Each site's lightest option then shows that nothing fits, which takes no hint.
        Some(why) if why.min_cuts.is_none() => Some(Proof::default()),
        Some(_) if settings.algorithm == Algorithm::Exact => own,
        // Only the exact search can show that the cap leaves no plan.
        Some(_) => {
            let settings = Settings { algorithm: Algorithm::Exact, listener: None, ..settings.clone() };
            let exact = algorithms::propose(problem, &settings, &mut KeptTable::default())?;
            exact.proof.filter(|_| exact.stopped.is_none())
        }
    };
    Ok(proof.map(|proof| Certificate { bound, proof }))
}

/// The proof for a problem whose only shared link is its budget.
pub(crate) fn for_one_link(price: f64, knapsack: Option<Knapsack>) -> Proof {
    Proof { links: vec![Link { price, knapsack, ..Link::default() }], cap: None }
}
