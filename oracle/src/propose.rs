//! Turns HiGHS's answers into a proposal, and distrusts them.

use std::time::Instant;

use fogcut_mip::{Formulation, Program};
use fogcut_solver::{
    Error, Objective, Plan, Problem, Proposal, Settings, Site, SiteMeter, Sites, check, limits,
};

use crate::run::{Answer, run};

/// How many answers that break a limit once rounded are excluded before giving up.
const RETRIES: usize = 20;
/// HiGHS's bound carries its tolerances, and may be this many times the checker's value of its own plan.
const BOUND_SLACK: f64 = 1.0 + 1e-6;

/// Runs HiGHS, as an algorithm for [`fogcut_solver::solve_with`].
pub fn propose(problem: &Problem, settings: &Settings, formulation: Formulation) -> Result<Proposal, Error> {
    let deadline = settings.time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let (plan, answer) = legal_plan(problem, settings, formulation, deadline)?;
    let Some(mut plan) = plan else { return Ok(Proposal::nothing().stopped(answer.stopped)) };
    // Among the cuts of least traffic, only a list of cuts knows the one of least compute.
    let has_ties = problem.objective() == Objective::Traffic && problem.previous().is_none();
    let is_by_operators =
        formulation == Formulation::ByOperators && Formulation::is_linear_in_operators(problem);
    if has_ties && is_by_operators {
        let (cheaper, _) = legal_plan(&no_more_traffic(problem, &plan)?, settings, formulation, deadline)?;
        plan = cheaper.unwrap_or(plan);
    }
    let value = check(problem, &plan)?.figures.objective_value;
    let bound = answer.bound.map(|bound| if bound <= value * BOUND_SLACK { bound.min(value) } else { bound });
    Ok(Proposal::new(plan).lower_bound(bound).stopped(answer.stopped))
}

/// The problem of least compute in which no site sends more than under `plan`.
fn no_more_traffic<'a>(problem: &'a Problem, plan: &Plan) -> Result<Problem, Error> {
    let rise = 1.0 + problem.headroom();
    let meter = SiteMeter::new(problem, plan)?;
    let capped = |(index, site): (usize, Site<'a>)| {
        site.uplink((meter.usage(index).traffic * rise).max(limits::SMALLEST))
    };
    let sites = Sites::from_list(problem.sites().iter().enumerate().map(capped))?;
    let builder = problem.clone().into_builder().sites(sites).objective(Objective::Compute);
    builder.bandwidth(problem.bandwidth().unwrap_or(limits::LARGEST)).build()
}

fn legal_plan(
    problem: &Problem,
    settings: &Settings,
    formulation: Formulation,
    deadline: Option<Instant>,
) -> Result<(Option<Plan>, Answer), Error> {
    let program = Program::new(problem, formulation)?;
    let mut excluded = Vec::new();
    while excluded.len() < RETRIES {
        let mut answer = run(&program, &excluded, settings, deadline)?;
        let Some(values) = answer.values.take() else { return Ok((None, answer)) };
        let plan = program.plan(&values)?;
        if check(problem, &plan)?.violations.is_empty() {
            return Ok((Some(plan), answer));
        }
        excluded.push(values);
    }
    Err(Error::failed("HiGHS kept giving plans that break a limit once they are rounded"))
}
