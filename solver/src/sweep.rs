//! What each bandwidth budget buys.

use crate::cuts::KeptTable;
use crate::limits::{self, Owner};
use crate::solve::solve_keeping;
use crate::{Error, Figures, Objective, Outcome, Problem, Settings, Status, Stop, algorithms};

/// The least CRU, or the least bill, under each of some budgets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// Optimal if every budget has a proven plan, and otherwise feasible. With [`no_plan`](Self::no_plan), that one's.
    pub status: Status,
    /// The budget that lets every site run as little as it may, with the headroom.
    pub all_cloud: f64,
    /// The budgets that were to be tried, in rising order. There is only one if there is nothing to trade.
    pub budgets: Vec<f64>,
    /// Those that have a plan. A cancelled sweep has only the ones that it finished.
    pub points: Vec<SweepPoint>,
    /// Where an endless budget gave no plan, that solve's outcome: a site fits no cut, or the solve was stopped.
    pub no_plan: Option<Outcome>,
}

/// The best plan under one budget. Its RU is not comparable with another's, since the budget scales NRU.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The budget.
    pub budget: f64,
    /// How good the plan is known to be.
    pub status: Status,
    /// What it costs.
    pub figures: Figures,
    /// How far it may be above the optimum.
    pub gap: Option<f64>,
    /// Why its search ended short of a proof.
    pub stopped: Option<Stop>,
}

/// Solves for `count` evenly spaced budgets, from the least that is feasible to all-cloud.
///
/// It minimises the bill if that is the problem's objective, and otherwise CRU. The problem's own budget, weights and
/// previous plan play no part, and the settings' limits are for each budget. `tell` gets each budget and its outcome as they come, with the sweep so far.
///
/// # Errors
/// `count` is below 2; or as for [`solve`](crate::solve).
pub fn sweep(
    problem: &Problem,
    count: usize,
    settings: &Settings,
    mut tell: impl FnMut(&Sweep, f64, &Outcome),
) -> Result<Sweep, Error> {
    if count < 2 {
        return Err(Owner::WHOLE.error("points", format!("a sweep needs at least 2 budgets, not {count}")));
    }
    let rise = 1.0 + problem.headroom();
    let mut sweep = Sweep {
        status: Status::Optimal,
        all_cloud: problem.all_cloud_traffic() * rise,
        budgets: Vec::new(),
        points: Vec::new(),
        no_plan: None,
    };
    let mut problem = problem.clone();
    problem.replace_previous(None, 0.0);
    let mut table = KeptTable::default();
    let mut solve = |problem: &Problem| solve_keeping(problem, settings, &mut table, algorithms::propose);

    // Least traffic gives the lowest budget. Least compute may send more than all-cloud, where sending costs CPU.
    let mut ends = Vec::new();
    let minimised = if problem.objective() == Objective::Cost { Objective::Cost } else { Objective::Compute };
    for objective in [Objective::Traffic, minimised] {
        problem = problem.into_builder().objective(objective).bandwidth(limits::LARGEST).build()?;
        let outcome = solve(&problem)?;
        let Some(solution) = &outcome.solution else {
            return Ok(Sweep { status: outcome.status, no_plan: Some(outcome), ..sweep });
        };
        ends.push(solution.figures.traffic * rise);
    }
    sweep.budgets = evenly_spaced(ends[0], ends[1].max(sweep.all_cloud), count);

    for budget in sweep.budgets.clone() {
        problem = problem.into_builder().bandwidth(budget.max(limits::SMALLEST)).build()?;
        let outcome = solve(&problem)?;
        if settings.is_cancelled() {
            sweep.status = Status::Feasible;
            break;
        }
        sweep.add(budget, &outcome);
        tell(&sweep, budget, &outcome);
    }
    Ok(sweep)
}

fn evenly_spaced(least: f64, most: f64, count: usize) -> Vec<f64> {
    if most <= least {
        return vec![least];
    }
    (0..count).map(|index| least + (most - least) * index as f64 / (count - 1) as f64).collect()
}

impl Sweep {
    fn add(&mut self, budget: f64, outcome: &Outcome) {
        let &Outcome { status, stopped, .. } = outcome;
        if status != Status::Optimal {
            self.status = Status::Feasible;
        }
        if let Some(solution) = &outcome.solution {
            let figures = solution.figures.clone();
            self.points.push(SweepPoint { budget, status, figures, gap: solution.gap, stopped });
        }
    }
}
