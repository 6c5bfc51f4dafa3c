//! `fogcut verify`.

use fogcut_solver::{Claim, Problem};
use serde::Serialize;

use crate::Verification;

/// Whether a plan is legal, and its figures.
#[derive(Clone, Debug, Serialize)]
pub struct VerifyAnswer<'a> {
    valid: bool,
    violations: &'a [String],
    violation_count: usize,
    ru: Option<f64>,
    cru: Option<f64>,
    nru: Option<f64>,
    traffic: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<f64>,
    moves: Option<usize>,
    objective_value: Option<f64>,
    certified_bound: Option<f64>,
    claim: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proven: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof_failure: Option<String>,
}

impl<'a> VerifyAnswer<'a> {
    /// The answer for a verification against that problem.
    pub fn new(problem: &Problem, verification: &'a Verification) -> Self {
        let figures = verification.figures.as_ref();
        Self {
            valid: verification.is_valid(),
            violations: &verification.violations,
            violation_count: verification.violation_count,
            ru: figures.and_then(|figures| figures.ru),
            cru: figures.map(|figures| figures.cru),
            nru: figures.and_then(|figures| figures.nru),
            traffic: figures.map(|figures| figures.traffic),
            cost: figures.and_then(|figures| figures.cost),
            moves: problem.previous().and(figures).map(|figures| figures.moves),
            objective_value: figures.map(|figures| figures.objective_value),
            certified_bound: verification.certified_bound,
            claim: verification.claim.map(Claim::name),
            proven: verification.proof.as_ref().map(Result::is_ok),
            proof_failure: verification
                .proof
                .as_ref()
                .and_then(|proof| Some(proof.as_ref().err()?.to_string())),
        }
    }
}
