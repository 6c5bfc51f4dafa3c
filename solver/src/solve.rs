//! Runs an algorithm, and lets nothing out that the checker has not passed.

use std::time::Instant;

use crate::check::check_on;
use crate::cuts::KeptTable;
use crate::infeasible::diagnose;
use crate::relaxed::{around_unfit_sites, without_needless_moves};
use crate::threads::Threads;
use crate::{Check, Solution, Status, Stop, UnfitSite, Violation, algorithms, certificate};
use crate::{Error, ErrorKind, OPTIMAL_GAP, Outcome, Plan, Problem, Proposal, Settings};

/// Solves a problem with a built-in algorithm.
///
/// # Errors
/// The settings are out of range, or the application is too wide. An infeasible problem is no error.
pub fn solve(problem: &Problem, settings: &Settings) -> Result<Outcome, Error> {
    solve_keeping(problem, settings, &mut KeptTable::default(), algorithms::propose)
}

/// Times, checks and scores an algorithm of your own, exactly as [`solve`] does a built-in one.
///
/// The plan is checked, but a lower bound is taken on the algorithm's word, and so is the [`Status::Optimal`]
/// that follows from it. Test it against [`solve`] or [`certified_bound`](crate::certified_bound). Keeping to
/// the settings' limits is up to the algorithm too.
///
/// # Errors
/// The algorithm fails, its plan breaks a rule other than the budget, its own plan refutes its bound, or its
/// price is negative or not finite.
pub fn solve_with(
    problem: &Problem,
    settings: &Settings,
    algorithm: impl FnOnce(&Problem, &Settings) -> Result<Proposal, Error>,
) -> Result<Outcome, Error> {
    solve_keeping(problem, settings, &mut KeptTable::default(), |problem, settings, _| {
        algorithm(problem, settings)
    })
}

/// Solves with a cut table that earlier solves of the same application may have left.
pub(crate) fn solve_keeping(
    problem: &Problem,
    settings: &Settings,
    kept: &mut KeptTable,
    algorithm: impl FnOnce(&Problem, &Settings, &mut KeptTable) -> Result<Proposal, Error>,
) -> Result<Outcome, Error> {
    settings.validate()?;
    let started = Instant::now();
    let mut proposal = algorithm(problem, settings, kept)?;
    let solve_time = started.elapsed();
    let mut outcome = Outcome {
        status: Status::Unknown,
        solution: None,
        infeasibility: None,
        stopped: proposal.stopped,
        statistics: proposal.statistics,
        certificate: None,
        solve_time,
        check_time: solve_time,
    };
    match proposal.plan.take().map(|plan| checked(problem, settings, plan)).transpose()? {
        Some(Checked::Legal(solution)) => grade(solution, &proposal, settings, &mut outcome)?,
        Some(Checked::OverASharedLimit(solution)) => {
            explain(problem, settings, kept, Some(solution.plan), &mut outcome)?
        }
        None if proposal.stopped.is_some() => {}
        None => explain(problem, settings, kept, None, &mut outcome)?,
    }
    if settings.certify {
        outcome.certificate = certificate::of_outcome(problem, settings, &outcome, proposal.proof)?;
    }
    outcome.check_time = started.elapsed() - solve_time;
    Ok(outcome)
}

/// An algorithm's plan, with its figures. One that does not fit some site is the algorithm's fault, and an error.
enum Checked {
    Legal(Solution),
    /// It breaks the budget, a region's bandwidth or the cap.
    OverASharedLimit(Solution),
}

fn checked(problem: &Problem, settings: &Settings, plan: Plan) -> Result<Checked, Error> {
    let report = Threads::scope(settings, plan.site_count(), |threads| check_on(problem, &plan, threads))??;
    let verdict = if report.violations.is_empty() { Checked::Legal } else { Checked::OverASharedLimit };
    solution_unless_faulty(problem, plan, report, |_| false).map(verdict)
}

/// A plan with its figures, which may break the budget and the limits of the unfit sites.
fn checked_around(problem: &Problem, plan: Plan, unfit: &[UnfitSite]) -> Result<Solution, Error> {
    let plan = without_needless_moves(problem, plan)?;
    let report = check_on(problem, &plan, Threads::ONE)?;
    let is_unfit = |site: usize| unfit.binary_search_by_key(&site, |unfit| unfit.site).is_ok();
    solution_unless_faulty(problem, plan, report, |fault| fault.unfit_site().is_some_and(is_unfit))
}

fn solution_unless_faulty(
    problem: &Problem,
    plan: Plan,
    report: Check,
    is_excused: impl Fn(&Violation) -> bool,
) -> Result<Solution, Error> {
    let is_fault = |fault: &&Violation| !fault.is_across_sites() && !is_excused(fault);
    match report.violations.iter().find(is_fault) {
        Some(fault) => Err(Error::failed(format!(
            "the checker rejected the algorithm's plan: {}",
            fault.describe(problem)
        ))),
        None => Ok(Solution {
            plan,
            figures: report.figures,
            lower_bound: None,
            gap: None,
            price: None,
            region_prices: Vec::new(),
        }),
    }
}

/// `(objective − bound) / objective`, and 0 where the objective is 0 or the bound is above it.
#[doc(hidden)]
pub fn relative_gap(objective: f64, bound: f64) -> f64 {
    if objective > 0.0 { ((objective - bound) / objective).max(0.0) } else { 0.0 }
}

/// Gives a legal plan its bound, its gap and its status, from what the algorithm claims.
fn grade(
    solution: Solution,
    claims: &Proposal,
    settings: &Settings,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let objective = solution.figures.objective_value;
    if let Some(price) = claims.price.filter(|price| !(*price >= 0.0 && price.is_finite())) {
        return Err(Error::failed(format!("the algorithm's price is {price}, but must be 0 or more")));
    }
    if let Some(bound) =
        claims.lower_bound.filter(|bound| bound.is_nan() || *bound > objective * (1.0 + OPTIMAL_GAP))
    {
        return Err(Error::failed(format!(
            "the algorithm's lower bound {bound} is above its own plan's {objective}"
        )));
    }
    let lower_bound = claims.lower_bound.map(|bound| bound.clamp(0.0, objective));
    let gap = lower_bound.map(|bound| relative_gap(objective, bound));
    let is_an_exact_search = claims.statistics.is_some();
    (outcome.status, outcome.stopped) = match gap {
        Some(gap) if gap <= OPTIMAL_GAP => (Status::Optimal, None),
        Some(gap) if gap <= settings.gap => (Status::Feasible, claims.stopped.or(Some(Stop::Gap))),
        // It saw no reason to go on, and is still short by the checker's sums.
        _ if is_an_exact_search => (Status::Feasible, claims.stopped.or(Some(Stop::Precision))),
        _ => (Status::Feasible, claims.stopped),
    };
    outcome.solution = Some(Solution {
        lower_bound,
        gap,
        price: claims.price,
        region_prices: claims.region_prices.clone(),
        ..solution
    });
    Ok(())
}

/// Finds out why there is no legal plan, and makes the relaxed one if that is wanted.
fn explain(
    problem: &Problem,
    settings: &Settings,
    kept: &mut KeptTable,
    over_budget: Option<Plan>,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let (lightest, infeasibility) = match diagnose(problem, settings, kept) {
        // An algorithm that needs no frontier may have run on a graph too wide to diagnose.
        Err(error) if error.kind == ErrorKind::TooLarge => (None, None),
        diagnosis => diagnosis?,
    };
    if settings.relax {
        let fallback = lightest.filter(|_| infeasibility.is_some());
        if let Some(plan) = over_budget.or(fallback) {
            let (Checked::Legal(solution) | Checked::OverASharedLimit(solution)) =
                checked(problem, settings, without_needless_moves(problem, plan)?)?;
            outcome.solution = Some(solution);
        }
    }
    if let Some(why) = infeasibility.as_ref().filter(|why| settings.relax_sites && !why.sites.is_empty()) {
        outcome.solution =
            Some(checked_around(problem, around_unfit_sites(problem, settings, &why.sites)?, &why.sites)?);
    }
    outcome.status = match (&outcome.solution, &infeasibility) {
        (Some(_), _) => Status::Relaxed,
        (None, Some(_)) => Status::Infeasible,
        (None, None) => Status::Unknown,
    };
    outcome.infeasibility = infeasibility;
    Ok(())
}
