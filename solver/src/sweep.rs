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
    /// What was minimised.
    pub objective: Objective,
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
    tell: impl FnMut(&Sweep, f64, &Outcome),
) -> Result<Sweep, Error> {
    let with_budget = |problem: Problem, budget: f64| problem.into_builder().bandwidth(budget).build();
    let minimised = if problem.objective() == Objective::Cost { Objective::Cost } else { Objective::Compute };
    let link = Link {
        all_cloud: problem.all_cloud_traffic(),
        with_budget: &with_budget,
        traffic: &|figures| figures.traffic,
    };
    link.sweep(problem, minimised, count, settings, tell)
}

/// The same for one region's bandwidth, by its index. It minimises the problem's own objective, under all its other limits.
///
/// # Errors
/// As for [`sweep`].
pub fn sweep_region(
    problem: &Problem,
    region: usize,
    count: usize,
    settings: &Settings,
    tell: impl FnMut(&Sweep, f64, &Outcome),
) -> Result<Sweep, Error> {
    let with_budget = |problem: Problem, budget: f64| {
        let mut regions = problem.regions().to_vec();
        regions[region].bandwidth = budget;
        problem.into_builder().regions(regions).build()
    };
    let sites = (0..problem.sites().len()).filter(|&site| problem.regions_of(site).any(|own| own == region));
    let all_cloud = problem.sent(problem.application().smallest_cut(), &problem.source_rates(sites));
    let link =
        Link { all_cloud, with_budget: &with_budget, traffic: &|figures| figures.region_traffic[region] };
    link.sweep(problem, problem.objective(), count, settings, tell)
}

/// The link whose budget is varied.
struct Link<'a> {
    all_cloud: f64,
    with_budget: &'a dyn Fn(Problem, f64) -> Result<Problem, Error>,
    traffic: &'a dyn Fn(&Figures) -> f64,
}

impl Link<'_> {
    fn sweep(
        &self,
        problem: &Problem,
        minimised: Objective,
        count: usize,
        settings: &Settings,
        mut tell: impl FnMut(&Sweep, f64, &Outcome),
    ) -> Result<Sweep, Error> {
        if count < 2 {
            return Err(
                Owner::WHOLE.error("points", format!("a sweep needs at least 2 budgets, not {count}"))
            );
        }
        let rise = 1.0 + problem.headroom();
        let mut sweep = Sweep {
            status: Status::Optimal,
            objective: minimised,
            all_cloud: self.all_cloud * rise,
            budgets: Vec::new(),
            points: Vec::new(),
            no_plan: None,
        };
        let mut problem = (self.with_budget)(problem.clone(), limits::LARGEST)?;
        problem.replace_previous(None, 0.0);
        let mut table = KeptTable::default();
        let mut solve = |problem: &Problem| solve_keeping(problem, settings, &mut table, algorithms::propose);

        // Least traffic gives the lowest budget. Least compute may send more than all-cloud, where sending costs CPU.
        let mut ends = Vec::new();
        for objective in [Objective::Traffic, minimised] {
            problem = problem.into_builder().objective(objective).build()?;
            let outcome = solve(&problem)?;
            let Some(solution) = &outcome.solution else {
                return Ok(Sweep { status: outcome.status, no_plan: Some(outcome), ..sweep });
            };
            ends.push((self.traffic)(&solution.figures) * rise);
        }
        sweep.budgets = evenly_spaced(ends[0], ends[1].max(sweep.all_cloud), count);

        for budget in sweep.budgets.clone() {
            problem = (self.with_budget)(problem, budget.max(limits::SMALLEST))?;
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
