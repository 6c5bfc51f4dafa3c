//! `fogcut sweep --caps`.

use fogcut_solver::{CapPoint, CapSweep, Problem, Stop};
use serde::Serialize;

/// What each cap on configurations costs, beside having none.
#[derive(Clone, Debug, Serialize)]
pub struct CapSweepAnswer {
    status: &'static str,
    reason: Option<String>,
    /// The objective with no cap.
    uncapped: Option<f64>,
    points: Vec<Point>,
}

#[derive(Clone, Debug, Serialize)]
struct Point {
    max_cuts: usize,
    status: &'static str,
    objective_value: Option<f64>,
    extra: Option<f64>,
    gap: Option<f64>,
    stopped: Option<&'static str>,
}

impl CapSweepAnswer {
    /// The headings of `caps.csv`.
    pub const CSV_HEADER: &'static [&'static str] =
        &["max_cuts", "objective_value", "extra", "status", "stopped"];

    /// The answer for a sweep of that problem.
    pub fn new(problem: &Problem, sweep: &CapSweep) -> Self {
        let point =
            |&CapPoint { max_cuts, status, objective_value, extra, gap, stopped, .. }: &CapPoint| Point {
                max_cuts,
                status: status.name(),
                objective_value,
                extra,
                gap,
                stopped: stopped.map(Stop::name),
            };
        Self {
            status: sweep.status.name(),
            reason: sweep.uncapped.why_no_plan(problem),
            uncapped: sweep.uncapped.solution.as_ref().map(|solution| solution.figures.objective_value),
            points: sweep.points.iter().map(point).collect(),
        }
    }

    /// The rows of `caps.csv`.
    pub fn csv_rows(&self) -> impl Iterator<Item = Vec<String>> {
        let cell = |figure: Option<f64>| figure.map_or(String::new(), |figure| figure.to_string());
        self.points.iter().map(move |point| {
            let stopped = point.stopped.unwrap_or_default().into();
            vec![
                point.max_cuts.to_string(),
                cell(point.objective_value),
                cell(point.extra),
                point.status.into(),
                stopped,
            ]
        })
    }
}
