//! Several algorithms side by side on one trace.

use std::io;
use std::path::Path;

use fogcut_catalog::Solver;
use fogcut_formats::files::write_atomically;
use fogcut_formats::{TraceStep, write_bare_plan};
use fogcut_solver::{Error, Problem, Replanner, Settings, Step, Totals};

/// An algorithm at one move cost, with the plan that it has in place.
pub struct Lane {
    /// The algorithm, and its move cost where several are compared.
    pub label: String,
    /// The algorithm.
    pub solver: Solver,
    /// What a move costs it.
    pub move_cost: f64,
    replanner: Replanner,
}

impl Lane {
    /// A lane for each algorithm and move cost. One that takes no notice of move costs gets only one.
    pub fn all(problem: &Problem, solvers: &[Solver], move_costs: &[f64]) -> Result<Vec<Self>, Error> {
        let mut lanes = Vec::new();
        for &solver in solvers {
            let move_costs = if solver.weighs_moves() { move_costs } else { &[0.0] };
            for &move_cost in move_costs {
                let mut label = solver.name().to_owned();
                if move_costs.len() > 1 {
                    label += &format!(" ({move_cost:?})");
                }
                let replanner = Replanner::new(problem.clone(), move_cost)?;
                lanes.push(Self { label, solver, move_cost, replanner });
            }
        }
        Ok(lanes)
    }

    /// Plans for the next load.
    pub fn step(&mut self, load: &TraceStep, settings: &Settings) -> Result<Step, Error> {
        if let Some(source_rates) = &load.source_rates {
            self.replanner.set_mix(source_rates.clone())?;
        }
        self.solver.step(&mut self.replanner, load.rates.clone(), settings)
    }

    /// Writes the plan of the last step to a folder, and gives the file's name, such as `exact-000001.json`.
    pub fn write_plan(&self, folder: &Path) -> io::Result<String> {
        let stem = self.label.replace(" (", "-").replace(')', "");
        let name = format!("{stem}-{:06}.json", self.totals().steps);
        let plan = self.replanner.plan().ok_or_else(|| io::Error::other("no step has been taken"))?;
        write_atomically(folder.join(&name), |out| write_bare_plan(out, self.replanner.problem(), plan))?;
        Ok(name)
    }

    /// Its counts so far.
    pub fn totals(&self) -> &Totals {
        self.replanner.totals()
    }
}
