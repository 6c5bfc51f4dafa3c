//! What each number of configurations costs.

use crate::{Error, Outcome, Problem, Settings, Status, Stop, solve};

/// The best plan under one cap.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CapPoint {
    /// The cap.
    pub max_cuts: usize,
    /// How good the plan is known to be, or why there is none.
    pub status: Status,
    /// Its objective.
    pub objective_value: Option<f64>,
    /// The part by which that is above the objective with no cap, unless that is 0 and this is not.
    pub extra: Option<f64>,
    /// How far it may be above the optimum.
    pub gap: Option<f64>,
    /// Why its search ended short of a proof.
    pub stopped: Option<Stop>,
}

/// The best plan under each cap, beside that with none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CapSweep {
    /// Optimal if every point is proven, with a plan or without; otherwise feasible. If there is no plan even with no
    /// cap, it is that solve's.
    pub status: Status,
    /// The solve with no cap.
    pub uncapped: Outcome,
    /// From a cap of 1. A cancelled sweep has only those that it finished.
    pub points: Vec<CapPoint>,
}

/// Solves under each cap from 1 to `most`, or to the first that costs no more than having none. The problem's own cap
/// plays no part, and the settings' limits are for each solve. `tell` gets each point as it comes.
///
/// # Errors
/// As for [`solve`].
pub fn sweep_cap(
    problem: &Problem,
    most: usize,
    settings: &Settings,
    mut tell: impl FnMut(&CapPoint),
) -> Result<CapSweep, Error> {
    let mut problem = problem.clone().into_builder().max_cuts(None).build()?;
    let uncapped = solve(&problem, settings)?;
    let free = uncapped
        .solution
        .as_ref()
        .map(|solution| (solution.figures.objective_value, solution.plan.placements().len()));
    let mut sweep = CapSweep { status: uncapped.status, uncapped, points: Vec::new() };
    let Some((free, enough)) = free else { return Ok(sweep) };
    let mut least_with_a_plan = 1;
    for max_cuts in 1..=most.min(enough) {
        let mut point = CapPoint {
            max_cuts,
            status: Status::Infeasible,
            objective_value: None,
            extra: None,
            gap: None,
            stopped: None,
        };
        if max_cuts >= least_with_a_plan {
            problem = problem.into_builder().max_cuts(max_cuts).build()?;
            let outcome = solve(&problem, settings)?;
            // With a limit on time, the least cap is only one that would do.
            let least =
                outcome.infeasibility.and_then(|why| why.min_cuts).filter(|_| settings.time_limit.is_none());
            least_with_a_plan = least.unwrap_or(least_with_a_plan);
            let objective_value = outcome.solution.as_ref().map(|solution| solution.figures.objective_value);
            let extra = objective_value
                .map(|value| if value > free { value / free - 1.0 } else { 0.0 })
                .filter(|extra| extra.is_finite());
            let gap = outcome.solution.and_then(|solution| solution.gap);
            point = CapPoint {
                max_cuts,
                status: outcome.status,
                objective_value,
                extra,
                gap,
                stopped: outcome.stopped,
            };
        }
        if settings.is_cancelled() || !matches!(point.status, Status::Optimal | Status::Infeasible) {
            sweep.status = Status::Feasible;
        }
        if settings.is_cancelled() {
            break;
        }
        tell(&point);
        let is_enough = point.extra.is_some_and(|extra| extra <= settings.gap);
        sweep.points.push(point);
        if is_enough {
            break;
        }
    }
    Ok(sweep)
}
