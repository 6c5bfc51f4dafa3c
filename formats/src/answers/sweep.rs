//! `fogcut sweep`.

use fogcut_solver::{Problem, Stop, Sweep, SweepPoint};
use serde::Serialize;

/// What each budget buys, or why none is enough.
#[derive(Clone, Debug, Serialize)]
pub struct SweepAnswer {
    status: &'static str,
    reason: Option<String>,
    all_cloud: f64,
    points: Vec<Point>,
}

#[derive(Clone, Debug, Serialize)]
struct Point {
    bandwidth: f64,
    status: &'static str,
    traffic: f64,
    cru: f64,
    gap: Option<f64>,
    stopped: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<f64>,
    objective_value: f64,
}

impl SweepAnswer {
    /// The headings of `budgets.csv`.
    pub const CSV_HEADER: &'static [&'static str] =
        &["bandwidth", "traffic", "cru", "status", "stopped", "cost", "objective_value"];

    /// The answer for a sweep of that problem.
    pub fn new(problem: &Problem, sweep: &Sweep) -> Self {
        let point = |point: &SweepPoint| Point {
            bandwidth: point.budget,
            status: point.status.name(),
            traffic: point.figures.traffic,
            cru: point.figures.cru,
            gap: point.gap,
            stopped: point.stopped.map(Stop::name),
            cost: point.figures.cost,
            objective_value: point.figures.objective_value,
        };
        Self {
            status: sweep.status.name(),
            reason: sweep.no_plan.as_ref().and_then(|outcome| outcome.why_no_plan(problem)),
            all_cloud: sweep.all_cloud,
            points: sweep.points.iter().map(point).collect(),
        }
    }

    /// The rows of `budgets.csv`.
    pub fn csv_rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.points.iter().map(|point| {
            vec![
                point.bandwidth.to_string(),
                point.traffic.to_string(),
                point.cru.to_string(),
                point.status.into(),
                point.stopped.unwrap_or_default().into(),
                point.cost.map_or(String::new(), |cost| cost.to_string()),
                point.objective_value.to_string(),
            ]
        })
    }
}
