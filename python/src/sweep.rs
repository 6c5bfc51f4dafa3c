//! What each budget buys, and what each cap costs.

use fogcut::sweeps;
use fogcut_formats::answers::{CapSweepAnswer, SweepAnswer};
use fogcut_reports::sweep::{caps_report, report};
use fogcut_solver::{Outcome, Sweep, sweep_cap, sweep_region};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::errors::{Result, invalid};
use crate::problem::Problem;
use crate::settings::Settings;
use crate::work::search;

fn point_count(points: i128) -> Result<usize> {
    let (least, most) = sweeps::POINTS.into_inner();
    let count = u16::try_from(points).ok().filter(|&points| sweeps::POINTS.contains(&points.into()));
    count
        .map(usize::from)
        .ok_or_else(|| invalid(format!("points is {points}, but must be from {least} to {most}")))
}

#[pyfunction]
pub fn sweep(
    py: Python,
    problem: Problem,
    points: i128,
    region: Option<&str>,
    settings: &Settings,
) -> Result<Answer> {
    let points = point_count(points)?;
    let region = region.map(|name| sweeps::region_named(problem.get(), name)).transpose()?;
    search(py, &settings.0, problem.get().sites().len(), move |settings| {
        let problem = problem.get();
        let mut warnings = Vec::new();
        let tell = |_: &Sweep, budget: f64, outcome: &Outcome| {
            warnings.extend(sweeps::missing_point(budget, outcome))
        };
        let swept = match region {
            Some(region) => sweep_region(problem, region, points, settings, tell)?,
            None => fogcut_solver::sweep(problem, points, settings, tell)?,
        };
        let answer = Answer::new(&SweepAnswer::new(problem, &swept), sweeps::text(problem, &swept))?;
        Ok(answer.report((!swept.points.is_empty()).then(|| report(problem, &swept))).warnings(warnings))
    })
}

#[pyfunction]
pub fn sweep_caps(py: Python, problem: Problem, points: i128, settings: &Settings) -> Result<Answer> {
    let points = point_count(points)?;
    search(py, &settings.0, problem.get().sites().len(), move |settings| {
        let problem = problem.get();
        let swept = sweep_cap(problem, points, settings, |_| {})?;
        let answer = Answer::new(&CapSweepAnswer::new(problem, &swept), sweeps::caps_text(problem, &swept))?;
        Ok(answer.report(swept.uncapped.solution.is_some().then(|| caps_report(problem, &swept))))
    })
}
