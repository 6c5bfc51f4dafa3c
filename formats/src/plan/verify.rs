//! Sets what a plan file says beside what the checker finds.

use std::time::Duration;

use fogcut_solver::{
    Certificate, Claim, Figures, OPTIMAL_GAP, Plan, Problem, Settings, Status, certified_bound, check,
};
use fogcut_words::show_objective;

use super::{Claims, Mismatch, PlanFile};
use crate::Warning;
use crate::certificate::{self, Claimed, Unproven};

const MOST_VIOLATIONS: usize = 1000;
/// How long a plan is sought that would refute a claim.
const REFUTATION_TIME: Duration = Duration::from_secs(1);

/// What [`PlanFile::verify`] finds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verification {
    /// The plan's figures, legal or not. There are none if it does not give each site one cut.
    pub figures: Option<Figures>,
    /// The first thousand rules that it breaks, in words.
    pub violations: Vec<String>,
    /// How many it breaks in all.
    pub violation_count: usize,
    /// The lower bound that its price proves.
    pub certified_bound: Option<f64>,
    /// For a legal plan that claims to be optimal or states a bound, what is known of that.
    pub claim: Option<Claim>,
    /// With a certificate: the objective that it proves no legal plan to be below, or why it fails. That is infinite
    /// where it proves that there is no legal plan.
    pub proof: Option<Result<f64, Unproven>>,
    /// Where what the file says of itself differs from what was found.
    pub warnings: Vec<Warning>,
    /// Whether a certificate was checked for a file that holds no plan, as one does that says there is none.
    #[doc(hidden)]
    pub is_of_a_bare_claim: bool,
}

impl Verification {
    /// Whether the plan is legal.
    pub fn is_valid(&self) -> bool {
        self.violation_count == 0
    }

    /// Whether any plan is legal, and any certificate proves the file's claim. `fogcut verify` exits 0 just then.
    pub fn holds(&self) -> bool {
        (self.is_valid() || self.is_of_a_bare_claim) && !matches!(self.proof, Some(Err(_)))
    }
}

impl PlanFile {
    /// Checks the plan, works out its figures afresh, and tests its claims. That may search for up to a second.
    ///
    /// # Errors
    /// As for [`check`]. An illegal plan is no error.
    pub fn verify(&self, problem: &Problem) -> Result<Verification, fogcut_solver::Error> {
        let mut found = checked(problem, &self.plan(problem))?;
        let mut warnings = Vec::new();
        match self.claims.price.map(|price| certified_bound(problem, price)).transpose() {
            Ok(bound) => found.certified_bound = bound,
            Err(error) => warnings.push(format!("no bound can be certified: {error}")),
        }
        if let Some(figures) = &found.figures {
            let doubts = self.claims.doubts(problem, figures);
            let mut search = Settings::default();
            search.time_limit = Some(REFUTATION_TIME);
            // A claim that was made under other settings is about another problem, so no plan here can refute it.
            let search = doubts.is_empty().then_some(&search);
            let claimed = self.claims.claimed_bound(figures).filter(|_| found.is_valid());
            found.claim = claimed.map(|claimed| Claim::test(problem, claimed, found.certified_bound, search));
            warnings.extend(doubts);
        }
        if let Some(Claim::False { better, .. }) = found.claim {
            let better = show_objective(better);
            warnings
                .push(format!("what the plan claims of the optimum is false: there is a plan of {better}"));
        }
        if found.claim == Some(Claim::Unchecked) && self.claims.has_status(Status::Optimal) {
            warnings.push(
                "the plan's claim to be optimal is unchecked; prove it with a --certificate from solve"
                    .into(),
            );
        }
        found.warnings = Warning::list(warnings);
        Ok(found)
    }

    /// Checks the plan, works out its figures afresh, and proves its claim with a certificate. The claim is the first of
    /// these that applies:
    ///
    /// - If its status is `infeasible` or `relaxed`, that there is no legal plan.
    /// - If it has a `lower_bound` and its status is not `optimal`, that no plan is below that.
    /// - That it is optimal.
    ///
    /// # Errors
    /// As for [`check`]. An illegal plan or a failed proof is no error.
    pub fn verify_with(
        &self,
        problem: &Problem,
        certificate: &Certificate,
    ) -> Result<Verification, fogcut_solver::Error> {
        let plan = self.plan(problem);
        let invalid = || Unproven::because("the plan is not valid");
        let claimed = if self.claims.denies_any_plan() {
            Ok(Claimed::NoPlan)
        } else if let Some(bound) = self.claims.claimed_lower_bound() {
            Ok(Claimed::Bound(bound))
        } else {
            plan.as_ref().map(Claimed::Optimal).map_err(|_| invalid())
        };
        let prove = || certificate::check(problem, claimed?, certificate);
        let (mut proof, found) = rayon::join(prove, || checked(problem, &plan));
        let mut found = found?;
        if !self.claims.denies_any_plan() {
            proof = if found.is_valid() { proof } else { Err(invalid()) };
            found.certified_bound = proof.as_ref().ok().copied();
            found.claim =
                found.is_valid().then_some(if proof.is_ok() { Claim::Proven } else { Claim::Unchecked });
        }
        found.proof = Some(proof);
        found.is_of_a_bare_claim = !self.has_placements();
        found.warnings = Warning::list(match &found.figures {
            Some(figures) => self.claims.doubts(problem, figures),
            None => self.claims.other_settings(problem),
        });
        Ok(found)
    }
}

fn checked(problem: &Problem, plan: &Result<Plan, Mismatch>) -> Result<Verification, fogcut_solver::Error> {
    let mut found = Verification::default();
    match plan {
        Err(mismatch) => {
            found.violation_count = mismatch.faults.len();
            found.violations.clone_from(&mismatch.faults);
        }
        Ok(plan) => {
            let report = check(problem, plan)?;
            let first = report.violations.iter().take(MOST_VIOLATIONS);
            found.violations = first.map(|violation| violation.describe(problem)).collect();
            found.violation_count = report.violations.len();
            found.figures = Some(report.figures);
        }
    }
    Ok(found)
}

impl Claims {
    /// Whether the file says that there is no legal plan.
    fn denies_any_plan(&self) -> bool {
        self.has_status(Status::Infeasible) || self.has_status(Status::Relaxed)
    }

    /// The lower bound of a file that does not claim to be optimal.
    #[doc(hidden)]
    pub fn claimed_lower_bound(&self) -> Option<f64> {
        self.lower_bound.filter(|_| !self.has_status(Status::Optimal))
    }

    /// The objective that the file says no plan is below.
    fn claimed_bound(&self, figures: &Figures) -> Option<f64> {
        self.claimed_lower_bound().or(self.has_status(Status::Optimal).then_some(figures.objective_value))
    }

    /// Under other settings the figures are bound to differ, so then only the settings are named.
    fn doubts(&self, problem: &Problem, figures: &Figures) -> Vec<String> {
        let other_settings = self.other_settings(problem);
        if other_settings.is_empty() { self.other_figures(figures) } else { other_settings }
    }

    fn other_settings(&self, problem: &Problem) -> Vec<String> {
        let differences = [
            ("bandwidth", self.bandwidth.is_some() && self.bandwidth != problem.bandwidth()),
            ("objective", self.objective.as_ref().is_some_and(|name| name != problem.objective().name())),
            ("max-cuts", self.max_cuts.is_some() && self.max_cuts != problem.max_cuts()),
            ("headroom", self.headroom.is_some_and(|headroom| headroom != problem.headroom())),
            ("from", self.move_cost.is_some_and(|cost| cost > 0.0) && problem.previous().is_none()),
        ];
        let flags = differences.into_iter().filter_map(|(flag, differs)| differs.then_some(flag));
        flags
            .map(|flag| {
                format!(
                    "the plan was made with another --{flag}; give the same one to check it as it was made"
                )
            })
            .collect()
    }

    fn other_figures(&self, figures: &Figures) -> Vec<String> {
        let mut doubts = Vec::new();
        for (key, stated, found) in [
            ("ru", self.ru, figures.ru),
            ("traffic", self.traffic, Some(figures.traffic)),
            ("objective_value", self.objective_value, Some(figures.objective_value)),
            ("cost", self.cost, figures.cost),
        ] {
            if let Some((stated, found)) = stated.zip(found)
                && (stated - found).abs() > OPTIMAL_GAP * found
            {
                doubts.push(format!("the plan states its {key} as {stated}, but it is {found}"));
            }
        }
        if let Some(bound) = self.lower_bound
            && bound > figures.objective_value * (1.0 + OPTIMAL_GAP)
        {
            doubts.push(format!("the plan states a lower_bound of {bound}, which is above its own value"));
        }
        doubts
    }
}
