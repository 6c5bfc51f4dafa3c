//! Solving, and what comes of it. Each view of an outcome is worked out only if Python asks for it.

use std::time::Duration;

use fogcut_catalog::Solver;
use fogcut_formats::certificate::{self, Subject};
use fogcut_formats::memory::claims_of;
use fogcut_solver::{Proposal, advise, solve_with};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::answer::written;
use crate::errors::{Result, invalid};
use crate::plan::{Choices, UsedCuts, choices_array};
use crate::problem::Problem;
use crate::settings::Settings;
use crate::work::search;

#[pyclass(frozen, module = "_fogcut.native")]
pub struct Outcome {
    problem: Problem,
    algorithm: String,
    outcome: fogcut_solver::Outcome,
}

#[pyfunction]
pub fn solve(py: Python, problem: Problem, algorithm: String, settings: &Settings) -> Result<Outcome> {
    let solver = algorithm.parse::<Solver>()?.require()?;
    if settings.0.certify {
        solver.require_certificates()?;
    }
    search(py, &settings.0, problem.get().sites().len(), move |settings| {
        let outcome = solver.solve(problem.get(), settings)?;
        Ok(Outcome { problem, algorithm, outcome })
    })
}

/// Checks and scores the plan that a Python function took so many `seconds` to find.
#[pyfunction]
pub fn judge(
    py: Python,
    problem: Problem,
    algorithm: String,
    settings: &Settings,
    plan: Option<Choices>,
    seconds: f64,
) -> Result<Outcome> {
    if settings.0.certify {
        return Err(invalid(format!(
            "{algorithm} writes no certificate; fogcut.certify can prove its plan optimal"
        )));
    }
    search(py, &settings.0, problem.get().sites().len(), move |settings| {
        let proposal = proposal(problem.get(), plan)?;
        let mut outcome = solve_with(problem.get(), settings, |_, _| Ok(proposal))?;
        outcome.solve_time = Duration::try_from_secs_f64(seconds)?;
        Ok(Outcome { problem, algorithm, outcome })
    })
}

pub fn proposal(
    problem: &fogcut_solver::Problem,
    plan: Option<Choices>,
) -> Result<Proposal, fogcut_solver::Error> {
    plan.map_or(Ok(Proposal::nothing()), |plan| plan.plan(problem).map(Proposal::new))
}

#[pymethods]
impl Outcome {
    /// The plan file's keys, but for its placements.
    fn keys(&self, py: Python) -> Result<String> {
        Ok(py.detach(|| {
            serde_json::to_string(&claims_of(self.problem.get(), &self.algorithm, &self.outcome))
        })?)
    }

    fn cuts(&self, py: Python) -> Option<Vec<Vec<String>>> {
        let plan = &self.outcome.solution.as_ref()?.plan;
        Some(py.detach(|| UsedCuts::of(plan).names(self.problem.get())))
    }

    fn choices<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<i32>>> {
        let plan = &self.outcome.solution.as_ref()?.plan;
        Some(choices_array(py, py.detach(|| UsedCuts::of(plan).choices())))
    }

    fn certificate(&self, py: Python) -> Result<Option<String>> {
        let json = |proof| py.detach(|| written(|out| certificate::write(out, proof, Subject::Problem)));
        self.outcome.certificate.as_ref().map(json).transpose()
    }

    fn advice(&self, py: Python) -> Vec<String> {
        let problem = self.problem.get();
        let plan = self.outcome.solution.as_ref().map(|solution| &solution.plan);
        py.detach(|| advise(problem, plan).iter().map(|advice| advice.describe(problem)).collect())
    }

    fn text(&self, py: Python) -> String {
        let problem = &self.problem;
        py.detach(|| fogcut::summary::outcome(problem.get(), problem.title(), &self.algorithm, &self.outcome))
    }

    fn html(&self, py: Python) -> Result<String> {
        let problem = &self.problem;
        py.detach(|| {
            Ok(fogcut_reports::plan::report(problem.get(), problem.title(), &self.outcome)?.html_fragment())
        })
    }
}
