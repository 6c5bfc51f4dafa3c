//! A plan for a whole trace, made with every step's load in view, and a bound that no algorithm's total is below.
//!
//! Only the links tie one site to another, and only the moves tie one step to the next. With a price for each link at
//! each step, every site is on its own, and its best way through the trace is a shortest path ([`paths`]). Those paths
//! together give a Lagrangian bound, and the volume algorithm looks for the prices that make it highest ([`prices`]).
//! The same paths say what a cut now is worth later, which guides an exact solve of each step in turn ([`search`]).

mod paths;
mod prices;
mod search;
mod steps;
mod table;

use self::steps::Steps;
use self::table::Table;
use crate::limits::{self, Owner};
use crate::model::{Load, SourceRates};
use crate::options::Repertoire;
use crate::sum::Sum;
use crate::{Error, Plan, Previous, Problem, Settings, check};

/// A problem and its load at each step of a trace, to plan for in hindsight.
///
/// ```
/// use fogcut_solver::{Application, Horizon, Objective, Operator, Problem, Settings, Sink, Site, Sites, Source};
///
/// let filter = Operator::new("filter", ["readings"]).selectivity(0.5).cost(1.0);
/// let application = Application::new([Source::new("readings")], [filter], [Sink::new("out", ["filter"])])?;
/// let sites = Sites::from_list([Site::new("harbour", 0.0).capacity(100.0)])?;
/// let problem = Problem::builder(application, sites).objective(Objective::Compute).bandwidth(10.0).build()?;
///
/// let mut horizon = Horizon::new(problem);
/// for rate in [16.0, 8.0, 16.0] {
///     horizon.push(vec![rate], None)?;
/// }
/// // Stopping the filter for the quiet step would save 0.08, and take two moves of 0.05.
/// let hindsight = horizon.solve(0.05, &[], &Settings::default())?;
/// assert_eq!(hindsight.moves, 0);
/// assert!((hindsight.objective_value - 0.4).abs() < 1e-12);
/// // The bound may fall short of the optimum, and here it does.
/// assert!((0.3..0.4).contains(&hindsight.lower_bound));
/// # Ok::<(), fogcut_solver::Error>(())
/// ```
pub struct Horizon {
    /// It has the load of the last step, and no previous plan.
    problem: Problem,
    /// What the fleet runs before the first step.
    start: Option<Previous>,
    /// The proportions in which a site's total is shared among its sources.
    mix: SourceRates,
    loads: Vec<Load>,
    repertoire: Repertoire,
}

/// What [`Horizon::solve`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hindsight {
    /// A plan for each step. Each has been through the checker.
    pub plans: Vec<Plan>,
    /// Their objective summed over the steps, plus the cost of their moves.
    pub objective_value: f64,
    /// No plans that keep the limits have a total below this.
    pub lower_bound: f64,
    /// Changes of a site's cut.
    pub moves: usize,
    /// The steps at which no plan keeps the budget, the regions and the cap. Each site sends its least there, as in a
    /// relaxed plan, and the bound is for plans that do the same.
    pub overloaded_steps: usize,
}

impl Hindsight {
    /// `(objective_value − lower_bound) / objective_value`, and 0 where the objective is 0.
    pub fn gap(&self) -> f64 {
        crate::relative_gap(self.objective_value, self.lower_bound)
    }
}

/// What the checker finds of a plan for each step.
struct Total {
    objective_value: f64,
    moves: usize,
}

impl Horizon {
    /// A horizon with no steps yet. It starts from [`Problem::previous`], if there is one.
    pub fn new(mut problem: Problem) -> Self {
        let start = problem.replace_previous(None, 0.0);
        let mix = problem.sites().source_rates.clone();
        Self { problem, start, mix, loads: Vec::new(), repertoire: Repertoire::default() }
    }

    /// Adds a step, with a rate for each site. Any `source_rates` are as for [`Replanner::set_source_proportions`](crate::Replanner::set_source_proportions).
    ///
    /// # Errors
    /// As for [`Problem::with_rates`]; or the application is too wide, or the steps are past [`limits::HINDSIGHT_OPTIONS`].
    pub fn push(&mut self, rates: Vec<f64>, source_rates: Option<Vec<f64>>) -> Result<(), Error> {
        if let Some(source_rates) = source_rates {
            self.mix = self.problem.load_of_sources(source_rates)?.by_source;
        }
        let load = self.problem.load_of_totals(rates, &self.mix)?;
        self.problem.replace_load(load.clone());
        self.repertoire.cover(&self.problem, self.start.as_ref())?;
        let steps = self.loads.len() + 1;
        let sites = self.problem.sites().len();
        let cuts = self.repertoire.cuts().len();
        if steps.saturating_mul(sites).saturating_mul(cuts) > limits::HINDSIGHT_OPTIONS {
            return Err(Error::too_large(format!(
                "hindsight's limit is {} for steps × sites × cuts, and this is {steps} × {sites} × {cuts} already; use a shorter trace",
                limits::HINDSIGHT_OPTIONS
            )));
        }
        self.loads.push(load);
        Ok(())
    }

    /// Plans for all steps together, with each move at `move_cost`. The settings hold for each solve of one step.
    /// Once it has taken the time limit for every step, it makes do with what it has.
    ///
    /// Each of the `rivals` is a plan for each step, such as an online algorithm's. The result is no worse than any of
    /// them that keeps the limits.
    ///
    /// # Errors
    /// There are no steps, no cut fits some site at some step, or a step's search stops before it has a plan.
    pub fn solve(&self, move_cost: f64, rivals: &[&[Plan]], settings: &Settings) -> Result<Hindsight, Error> {
        Owner::WHOLE.non_negative("move_cost", move_cost)?;
        settings.validate()?;
        if self.loads.is_empty() {
            return Err(Error::invalid("there are no steps to plan for"));
        }
        let mut table = Table::new(self, move_cost)?;
        let mut steps = Steps::new(self, settings);
        let alone = steps.solve_each_alone(&mut table)?;
        table.drop_beaten_cuts();
        let (schedule, lower_bound) = search::search(&table, &mut steps, alone);

        let own = table.plans(&schedule);
        let total = self.total(&own, &own, &table)?;
        let total = total.ok_or_else(|| Error::failed("the checker rejected a plan made in hindsight"))?;
        let mut best = (&own[..], total);
        for &rival in rivals.iter().filter(|rival| rival.len() == own.len()) {
            let total = self.total(rival, &own, &table)?;
            if let Some(total) = total.filter(|total| total.objective_value < best.1.objective_value) {
                best = (rival, total);
            }
        }
        let (plans, Total { objective_value, moves }) = best;
        if lower_bound > objective_value * (1.0 + crate::OPTIMAL_GAP) {
            let cause =
                format!("hindsight's bound {lower_bound} is above its own total of {objective_value}");
            return Err(Error::failed(cause));
        }
        Ok(Hindsight {
            plans: plans.to_vec(),
            objective_value,
            lower_bound: lower_bound.clamp(0.0, objective_value),
            moves,
            overloaded_steps: table.is_overloaded.iter().filter(|&&is_overloaded| is_overloaded).count(),
        })
    }

    /// The checker's total for some plans, if they keep the limits. At an overloaded step, they may instead send no more
    /// than the `lightest` do.
    fn total(&self, plans: &[Plan], lightest: &[Plan], table: &Table) -> Result<Option<Total>, Error> {
        let mut problem = self.problem.clone();
        let mut running = self.start.clone();
        let mut objective_value = Sum::default();
        let mut moves = 0;
        for (step, plan) in plans.iter().enumerate() {
            problem.replace_load(self.loads[step].clone());
            problem.replace_previous(running.replace(plan.into()), table.move_cost);
            let found = check(&problem, plan)?;
            let is_allowed = if table.is_overloaded[step] {
                let least = check(&problem, &lightest[step])?.figures.traffic;
                found.violations.iter().all(|fault| fault.is_across_sites()) && found.figures.traffic <= least
            } else {
                found.violations.is_empty()
            };
            if !is_allowed {
                return Ok(None);
            }
            objective_value.add(found.figures.objective_value);
            moves += found.figures.moves;
        }
        Ok(Some(Total { objective_value: objective_value.value(), moves }))
    }
}

impl std::fmt::Debug for Horizon {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Horizon").field("steps", &self.loads.len()).finish_non_exhaustive()
    }
}
