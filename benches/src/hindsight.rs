//! A replay's whole trace, kept so that it can be planned for once more, in hindsight.

use fogcut_formats::TraceStep;
use fogcut_solver::{Error, Hindsight, Horizon, Plan, Problem, Settings};

use crate::{Lane, Planner};

/// The name that the plans made in hindsight carry.
pub const HINDSIGHT: &str = "hindsight";

/// The steps so far, and what each lane did at them.
pub struct Retrospect {
    problem: Problem,
    horizon: Horizon,
    loads: Vec<TraceStep>,
    plans: Vec<Vec<Plan>>,
}

impl Retrospect {
    /// It has no steps yet.
    pub fn new(problem: &Problem) -> Self {
        Self {
            problem: problem.clone(),
            horizon: Horizon::new(problem.clone()),
            loads: Vec::new(),
            plans: Vec::new(),
        }
    }

    /// Adds a step that the lanes have just taken.
    pub fn push(&mut self, load: &TraceStep, lanes: &[Lane]) -> Result<(), Error> {
        self.horizon.push(load.rates.clone(), load.source_rates.clone())?;
        self.loads.push(load.clone());
        self.plans.resize(lanes.len(), Vec::new());
        self.plans.iter_mut().zip(lanes).for_each(|(plans, lane)| plans.extend(lane.plan().cloned()));
        Ok(())
    }

    /// Plans for all steps together, at each move cost.
    pub fn solve(&self, move_costs: &[f64], settings: &Settings) -> Result<Vec<(f64, Hindsight)>, Error> {
        let rivals: Vec<&[Plan]> = self.plans.iter().map(Vec::as_slice).collect();
        move_costs.iter().map(|&cost| Ok((cost, self.horizon.solve(cost, &rivals, settings)?))).collect()
    }

    /// A lane for each of those, which takes its plans through the [`loads`](Self::loads).
    pub fn lanes<'a>(&self, found: &'a [(f64, Hindsight)]) -> Result<Vec<Lane<'a>>, Error> {
        let lane = |(move_cost, hindsight): &'a (f64, Hindsight)| {
            Lane::new(&self.problem, Planner::Made(HINDSIGHT, &hindsight.plans), *move_cost, found.len() > 1)
        };
        found.iter().map(lane).collect()
    }

    /// The steps.
    pub fn loads(&self) -> &[TraceStep] {
        &self.loads
    }
}
