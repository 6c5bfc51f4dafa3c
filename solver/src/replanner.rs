//! A fleet's plan, kept up as its load changes.

use crate::check::check_with_headroom;
use crate::cuts::KeptTable;
use crate::limits::Owner;
use crate::model::{Load, SourceRates};
use crate::solve::solve_keeping;
use crate::threads::Threads;
use crate::{
    Error, Figures, Objective, Plan, Previous, Problem, Proposal, Settings, Status, Stop, algorithms, check,
};

/// Plans for one load after another, each time from the plan before. It lists a plain problem's frontier only once.
///
/// ```
/// use fogcut_solver::{Application, Operator, Problem, Replanner, Settings, Sink, Site, Sites, Source};
///
/// let filter = Operator::new("filter", ["readings"]).selectivity(0.5).cost(2.0);
/// let application = Application::new([Source::new("readings")], [filter], [Sink::new("out", ["filter"])])?;
/// let sites = Sites::from_list([Site::new("harbour", 0.0).capacity(100.0)])?;
/// let problem = Problem::builder(application, sites).bandwidth(10.0).network_weight(0.0).build()?;
///
/// let mut replanner = Replanner::new(problem, 1e-3)?;
/// let settings = Settings::default();
/// assert_eq!(replanner.step(vec![8.0], &settings)?.figures.traffic, 8.0);
/// assert!(replanner.step(vec![f64::NAN], &settings).is_err());
/// let step = replanner.step(vec![16.0], &settings)?;
/// assert!(step.previous_breaks);
/// assert_eq!((step.figures.traffic, step.figures.moves), (8.0, 1));
/// # Ok::<(), fogcut_solver::Error>(())
/// ```
pub struct Replanner {
    /// As the last step solved it.
    problem: Problem,
    move_cost: f64,
    /// The proportions in which a site's total is shared among its sources.
    mix: SourceRates,
    table: KeptTable,
    plan: Option<Plan>,
    totals: Totals,
}

/// What a [`Replanner`] did at one step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The solve's status. With no plan, not even a relaxed one, [`Replanner::plan`] stays in place. If there is none
    /// yet, every site takes the smallest legal cut.
    pub status: Status,
    /// Why the search ended short of a proof. A step that was cancelled still counts.
    pub stopped: Option<Stop>,
    /// The figures of the plan now in place.
    pub figures: Figures,
    /// Whether the plan of the step before breaks a limit under this load. Using up the headroom breaks nothing.
    pub previous_breaks: bool,
}

/// Counts over a [`Replanner`]'s steps so far.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// All steps.
    pub steps: usize,
    /// Those proven optimal.
    pub proven: usize,
    /// Those with no legal plan.
    pub no_plan: usize,
    /// Changes of a site's cut.
    pub moves: usize,
    /// Those that the plan before would have failed.
    pub previous_breaks: usize,
    ru: Option<f64>,
    traffic: f64,
    /// The objective without the cost of moves.
    objective: f64,
}

impl Totals {
    /// The mean RU, unless there are no steps or the problem has no budget.
    pub fn mean_ru(&self) -> Option<f64> {
        self.ru.map(|sum| sum / self.steps as f64)
    }

    /// The mean traffic, unless there are no steps.
    pub fn mean_traffic(&self) -> Option<f64> {
        (self.steps > 0).then(|| self.traffic / self.steps as f64)
    }

    /// The objective summed over the steps, with each move at that cost. At the replanner's own cost, this is the
    /// sum of what each step minimised.
    pub fn total_objective(&self, move_cost: f64) -> f64 {
        self.objective + move_cost * self.moves as f64
    }

    fn add(&mut self, step: &Step, objective: Objective) {
        self.steps += 1;
        self.proven += usize::from(step.status == Status::Optimal);
        self.no_plan += usize::from(!step.status.has_legal_plan());
        self.moves += step.figures.moves;
        self.previous_breaks += usize::from(step.previous_breaks);
        self.ru = step.figures.ru.map(|ru| self.ru.unwrap_or(0.0) + ru);
        self.traffic += step.figures.traffic;
        self.objective += step.figures.before_moves(objective);
    }
}

impl Replanner {
    /// Starts from [`Problem::previous`], if there is one. Each site that changes its cut adds `move_cost` to a
    /// step's objective.
    ///
    /// # Errors
    /// The cost is out of range.
    pub fn new(problem: Problem, move_cost: f64) -> Result<Self, Error> {
        Owner::WHOLE.non_negative("move_cost", move_cost)?;
        let plan = problem.previous().and_then(Previous::plan);
        let mix = problem.sites().source_rates.clone();
        Ok(Self { problem, move_cost, mix, table: KeptTable::default(), plan, totals: Totals::default() })
    }

    /// Plans for the next load, which is a rate for each site. [`Settings::relax`] says what an infeasible one gets.
    /// A site that has a rate for each source keeps their proportions: see [`set_source_proportions`](Self::set_source_proportions).
    ///
    /// # Errors
    /// As for [`Problem::with_rates`] and [`solve`](crate::solve). The replanner is then just as it was, and can
    /// take the next reading.
    pub fn step(&mut self, rates: Vec<f64>, settings: &Settings) -> Result<Step, Error> {
        self.advance(rates, settings, algorithms::propose)
    }

    /// The same with an algorithm of your own, as in [`solve_with`](crate::solve_with).
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn step_with(
        &mut self,
        rates: Vec<f64>,
        settings: &Settings,
        algorithm: impl FnOnce(&Problem, &Settings) -> Result<Proposal, Error>,
    ) -> Result<Step, Error> {
        self.advance(rates, settings, |problem, settings, _| algorithm(problem, settings))
    }

    /// Sets the proportions in which later steps share each site's rate among its sources: for each site in turn, a
    /// figure for each source. To follow a rate for each source, give them here, and their sums to the step.
    ///
    /// # Errors
    /// As for [`Problem::with_source_rates`].
    pub fn set_source_proportions(&mut self, source_rates: Vec<f64>) -> Result<(), Error> {
        let Load { by_source, .. } = self.problem.load_of_sources(source_rates)?;
        self.mix = by_source;
        Ok(())
    }

    /// The problem of the last step. Its [`previous`](Problem::previous) is what the fleet ran before that.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The plan in place. Before the first step, there is one only if every site had an old cut.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    /// The counts so far.
    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    fn advance(
        &mut self,
        rates: Vec<f64>,
        settings: &Settings,
        algorithm: impl FnOnce(&Problem, &Settings, &mut KeptTable) -> Result<Proposal, Error>,
    ) -> Result<Step, Error> {
        let load = self.problem.load_of_totals(rates, &self.mix)?;
        let old_load = self.problem.replace_load(load);
        let old_move_cost = self.problem.move_cost();
        let running = self.plan.as_ref().map(Previous::from).or_else(|| self.problem.previous().cloned());
        let move_cost = if running.is_some() { self.move_cost } else { 0.0 };
        let old_previous = self.problem.replace_previous(running, move_cost);
        match self.replan(settings, algorithm) {
            Ok((plan, step)) => {
                self.plan = Some(plan);
                self.totals.add(&step, self.problem.objective());
                Ok(step)
            }
            Err(error) => {
                self.problem.replace_previous(old_previous, old_move_cost);
                self.problem.replace_load(old_load);
                Err(error)
            }
        }
    }

    fn replan(
        &mut self,
        settings: &Settings,
        algorithm: impl FnOnce(&Problem, &Settings, &mut KeptTable) -> Result<Proposal, Error>,
    ) -> Result<(Plan, Step), Error> {
        let problem = &self.problem;
        let previous_breaks = match &self.plan {
            Some(old) => !check_with_headroom(problem, old, 0.0, Threads::ONE)?.violations.is_empty(),
            None => false,
        };
        let outcome = solve_keeping(problem, settings, &mut self.table, algorithm)?;
        let (plan, figures) = match outcome.solution {
            Some(solution) => (solution.plan, solution.figures),
            None => {
                let all_cloud =
                    || Plan::everywhere(problem.application().smallest_cut(), problem.sites().len());
                let plan = self.plan.clone().unwrap_or_else(all_cloud);
                let figures = check(problem, &plan)?.figures;
                (plan, figures)
            }
        };
        Ok((plan, Step { status: outcome.status, stopped: outcome.stopped, figures, previous_breaks }))
    }
}

impl std::fmt::Debug for Replanner {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Replanner").field("totals", &self.totals).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::Replanner;
    use crate::{Application, Objective, Operator, Problem, Settings, Sink, Site, Sites, Source};

    fn problem(selectivity: f64) -> Problem {
        let operator = Operator::new("only", ["in"]).selectivity(selectivity).cost(1.0);
        let application =
            Application::new([Source::new("in")], [operator], [Sink::new("out", ["only"])]).unwrap();
        let sites = Sites::from_list([Site::new("site", 1.0).capacity(9.0)]).unwrap();
        Problem::builder(application, sites).objective(Objective::Traffic).build().unwrap()
    }

    #[test]
    fn the_frontier_is_listed_only_once() {
        let traffic = |replanner: &mut Replanner| {
            replanner.step(vec![1.0], &Settings::default()).unwrap().figures.traffic
        };
        assert_eq!(traffic(&mut Replanner::new(problem(0.5), 0.0).unwrap()), 0.5);
        // An operator that inflates the stream is off the frontier. Only a fresh listing would see it made useful.
        let mut replanner = Replanner::new(problem(2.0), 0.0).unwrap();
        assert_eq!(traffic(&mut replanner), 1.0);
        replanner.problem = problem(0.5);
        assert_eq!(traffic(&mut replanner), 1.0);
    }
}
