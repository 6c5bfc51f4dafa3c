//! A sweep's chart and table.

use fogcut_formats::answers::{CapsAnswer, SweepAnswer};
use fogcut_solver::{CapSweep, Objective, Problem, Sweep, SweepPoint};

use crate::{Chart, Report, Scale};

/// The megabits in a byte.
pub const MEGABITS: f64 = 8e-6;

/// What the figures mean.
pub fn meaning(sweep: &Sweep) -> &'static [&'static str] {
    match sweep.objective {
        Objective::Compute => &[
            "CRU is the mean part of a site's capacity in use; each row has the least that its budget allows.",
            "RU is left out because the budget also scales NRU, so RU values at different budgets are not comparable.",
        ],
        Objective::Cost => {
            &["The cost is the bill for a month; each row has the least that its budget allows."]
        }
        Objective::Ru | Objective::Traffic | _ => {
            &["Each row has the least objective that its budget allows."]
        }
    }
}

/// What was minimised: its name, its axis, and what a value is multiplied by there.
pub fn minimised(sweep: &Sweep) -> (&'static str, &'static str, f64) {
    match sweep.objective {
        Objective::Compute => ("CRU", "CRU (% of capacity)", 100.0),
        Objective::Cost => ("cost", "cost for a month", 1.0),
        Objective::Traffic => ("traffic", "traffic (Mbit/s)", MEGABITS),
        Objective::Ru | _ => ("RU", "RU", 1.0),
    }
}

/// The report on a sweep of that problem.
pub fn report(problem: &Problem, sweep: &Sweep) -> Report {
    let mut report = Report::new("What each budget buys");
    let (name, axis, scale) = minimised(sweep);
    let axes = Chart::new("bandwidth budget (Mbit/s)", axis).scales(Scale::Linear, Scale::FromZero);
    let point = |point: &SweepPoint| (point.budget * MEGABITS, scale * point.figures.objective_value);
    report.chart(
        "sweep",
        axes.line(&format!("least {name}"), sweep.points.iter().map(point)),
        meaning(sweep).join(" "),
    );
    let answer = SweepAnswer::new(problem, sweep);
    let caption = "Bandwidth and traffic are in bytes a second.";
    report.table("budgets", SweepAnswer::CSV_HEADER, answer.csv_rows(), caption);
    report
}

/// The report on what each cap costs.
pub fn caps_report(problem: &Problem, sweep: &CapSweep) -> Report {
    let mut report = Report::new("What each number of configurations costs");
    let axes = Chart::new("most different cuts", "above no cap (%)").scales(Scale::Linear, Scale::FromZero);
    let points = sweep.points.iter().filter_map(|point| Some((point.max_cuts as f64, 100.0 * point.extra?)));
    report.chart("sweep", axes.line("least objective", points), "A cap that has no plan is left out.");
    let caption = "The extra is the part by which the objective is above that with no cap.";
    report.table("caps", CapsAnswer::CSV_HEADER, CapsAnswer::new(problem, sweep).csv_rows(), caption);
    report
}
