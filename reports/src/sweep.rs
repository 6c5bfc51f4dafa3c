//! A sweep's chart and table.

use fogcut_formats::answers::SweepAnswer;
use fogcut_solver::{Objective, Problem, Sweep, SweepPoint};

use crate::{Chart, Report, Scale};

/// The megabits in a byte.
pub const MEGABITS: f64 = 8e-6;

/// What the figures mean.
pub fn meaning(problem: &Problem) -> &'static [&'static str] {
    if problem.objective() == Objective::Cost {
        return &["The cost is the bill for a month; each row has the least that its budget allows."];
    }
    &[
        "CRU is the mean part of a site's capacity in use; each row has the least that its budget allows.",
        "RU is left out because the budget also scales NRU, so RU values at different budgets are not comparable.",
    ]
}

/// The report on a sweep of that problem.
pub fn report(problem: &Problem, sweep: &Sweep) -> Report {
    let mut report = Report::new("What each budget buys");
    let is_billed = problem.objective() == Objective::Cost;
    let (axis, line) =
        if is_billed { ("cost for a month", "least cost") } else { ("CRU (% of capacity)", "least CRU") };
    let axes = Chart::new("bandwidth budget (Mbit/s)", axis).scales(Scale::Linear, Scale::FromZero);
    let point = |point: &SweepPoint| {
        (point.budget * MEGABITS, point.figures.cost.unwrap_or(100.0 * point.figures.cru))
    };
    report.chart("sweep", axes.line(line, sweep.points.iter().map(point)), meaning(problem).join(" "));
    let answer = SweepAnswer::new(problem, sweep);
    let caption = "Bandwidth and traffic are in bytes a second.";
    report.table("budgets", SweepAnswer::CSV_HEADER, answer.csv_rows(), caption);
    report
}
