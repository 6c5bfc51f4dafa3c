//! Several algorithms side by side on one trace.

use std::io;
use std::path::Path;

use fogcut_catalog::Solver;
use fogcut_formats::answers::ReplayTotals;
use fogcut_formats::files::write_atomically;
use fogcut_formats::{TraceStep, write_bare_plan};
use fogcut_solver::{Error, Plan, Problem, Proposal, Replanner, Settings, Step, Totals};

use crate::names::file_stem;
use crate::online::OnlineCommand;
use crate::{Contender, Stage};

/// A caller's own way to a plan.
pub type OutsideAlgorithm<'a> = &'a dyn Fn(&Problem) -> Result<Proposal, Error>;

/// What plans for each step.
#[derive(Clone, Copy)]
pub enum Planner<'a> {
    /// One of fogcut's algorithms.
    Named(Solver),
    /// A caller's own, with its name.
    Outside(&'a str, OutsideAlgorithm<'a>),
    /// A command.
    Command(&'a Contender, &'a Stage<'a>),
    /// A name, and a plan for each step that was made beforehand.
    Made(&'a str, &'a [Plan]),
}

impl<'a> Planner<'a> {
    /// The name that its steps carry.
    pub fn name(self) -> &'a str {
        match self {
            Self::Named(solver) => solver.name(),
            Self::Outside(name, _) | Self::Made(name, _) => name,
            Self::Command(contender, ..) => &contender.name,
        }
    }

    fn weighs_moves(self) -> bool {
        match self {
            Self::Named(solver) => solver.weighs_moves(),
            Self::Outside(..) | Self::Command(..) | Self::Made(..) => true,
        }
    }
}

/// An algorithm at one move cost, with the plan that it has in place.
pub struct Lane<'a> {
    /// The algorithm, and its move cost where several are compared.
    pub label: String,
    /// The algorithm.
    pub planner: Planner<'a>,
    /// What a move costs it.
    pub move_cost: f64,
    replanner: Replanner,
    /// It is there from a command's first step.
    command: Option<OnlineCommand<'a>>,
}

impl<'a> Lane<'a> {
    /// A lane for each algorithm and move cost. One that takes no notice of move costs gets only one.
    pub fn all(problem: &Problem, planners: &[Planner<'a>], move_costs: &[f64]) -> Result<Vec<Self>, Error> {
        let mut lanes = Vec::new();
        for (index, &planner) in planners.iter().enumerate() {
            let is_its_name = |other: &Planner| other.name() == planner.name();
            let is_named = matches!(planner, Planner::Named(_));
            if !is_named && (planner.name() == crate::HINDSIGHT || planners[..index].iter().any(is_its_name))
            {
                return Err(Error::invalid(format!(
                    "the name {:?} is taken; give the algorithm another",
                    planner.name()
                )));
            }
            let move_costs = if planner.weighs_moves() { move_costs } else { &[0.0] };
            for &move_cost in move_costs {
                lanes.push(Self::new(problem, planner, move_cost, move_costs.len() > 1)?);
            }
        }
        Ok(lanes)
    }

    /// `has_siblings` says that the same planner runs at other move costs too.
    pub(crate) fn new(
        problem: &Problem,
        planner: Planner<'a>,
        move_cost: f64,
        has_siblings: bool,
    ) -> Result<Self, Error> {
        let name = planner.name();
        let label = if has_siblings { format!("{name} ({move_cost:?})") } else { name.to_owned() };
        Ok(Self {
            label,
            planner,
            move_cost,
            replanner: Replanner::new(problem.clone(), move_cost)?,
            command: None,
        })
    }

    /// Plans for the next load. An error names the lane and the step.
    pub fn step(&mut self, load: &TraceStep, settings: &Settings) -> Result<Step, Error> {
        self.advance(load, settings).map_err(|mut fault| {
            fault.message = format!("{} at {}: {fault}", self.label, load.time);
            fault
        })
    }

    fn advance(&mut self, load: &TraceStep, settings: &Settings) -> Result<Step, Error> {
        if let Some(source_rates) = &load.source_rates {
            self.replanner.set_source_proportions(source_rates.clone())?;
        }
        let rates = load.rates.clone();
        match self.planner {
            Planner::Named(solver) => solver.step(&mut self.replanner, rates, settings),
            Planner::Outside(_, algorithm) => {
                self.replanner.step_with(rates, settings, |problem, _| algorithm(problem))
            }
            Planner::Command(contender, stage) => {
                let command = match &mut self.command {
                    Some(command) => command,
                    none => none.insert(OnlineCommand::new(contender, stage, self.move_cost)?),
                };
                self.replanner
                    .step_with(rates, settings, |problem, settings| command.propose(problem, settings))
            }
            Planner::Made(_, plans) => {
                let plan = plans[self.totals().steps].clone();
                self.replanner.step_with(rates, settings, |_, _| Ok(Proposal::new(plan)))
            }
        }
    }

    /// The steps at which its command ran well past the time limit.
    pub fn late_steps(&self) -> usize {
        self.command.as_ref().map_or(0, |command| command.late_steps)
    }

    /// The plan in place.
    pub fn plan(&self) -> Option<&Plan> {
        self.replanner.plan()
    }

    /// Writes the plan of the last step to a folder, and gives the file's name, such as `exact-000001.json`.
    pub fn write_plan(&self, folder: &Path) -> io::Result<String> {
        let stem = file_stem(&self.label.replace(" (", "-").replace(')', ""));
        let name = format!("{stem}-{:06}.json", self.totals().steps);
        let plan = self.replanner.plan().ok_or_else(|| io::Error::other("no step has been taken"))?;
        write_atomically(folder.join(&name), |out| write_bare_plan(out, self.replanner.problem(), plan))?;
        Ok(name)
    }

    /// What it did over all steps so far, totalled at each of the move costs that are `compared`.
    pub fn stored_totals(&self, compared: &[f64]) -> ReplayTotals<'a> {
        ReplayTotals::new(self.planner.name(), self.move_cost, self.totals(), compared)
    }

    /// Its counts so far.
    pub fn totals(&self) -> &Totals {
        self.replanner.totals()
    }
}
