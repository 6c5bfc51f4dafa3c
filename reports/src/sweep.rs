//! A sweep's chart and table.

use fogcut_formats::answers::{CapSweepAnswer, SweepAnswer};
use fogcut_solver::{CapPoint, CapSweep, Objective, Problem, Sweep, SweepPoint};
use fogcut_words::{show_number, show_percent, show_rate};

use crate::table::Table;
use crate::{Chart, Report, Scale, Unit};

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

/// The significant digits of a figure in a table.
const DIGITS: usize = 4;

/// What was minimised: its name, and its unit.
pub fn minimised(sweep: &Sweep) -> (&'static str, Unit) {
    match sweep.objective {
        Objective::Compute => ("CRU", Unit::Percent),
        Objective::Cost => ("cost", Unit::Plain),
        Objective::Traffic => ("traffic", Unit::Rate),
        Objective::Ru | _ => ("RU", Unit::Plain),
    }
}

/// A table for people, whose CSV file has those headings and rows in bare numbers.
fn table(
    header: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    stored_header: &[&str],
    stored_rows: impl Iterator<Item = Vec<String>>,
) -> Table {
    let stored =
        std::iter::once(stored_header.iter().map(|&heading| heading.into()).collect()).chain(stored_rows);
    Table { stored: Some(stored.collect()), ..Table::of_texts(header, rows) }
}

/// The report on a sweep of that problem.
pub fn report(problem: &Problem, sweep: &Sweep) -> Report {
    let mut report = Report::new("What each budget buys");
    let (name, unit) = minimised(sweep);
    let least = format!("least {name}");
    let axes =
        Chart::new("bandwidth budget", &least).scales(Scale::Linear, Scale::FromZero).units(Unit::Rate, unit);
    let points = sweep.points.iter().map(|point| (point.budget, point.figures.objective_value));
    report.chart("sweep", axes.line(&least, points), meaning(sweep).join(" "));
    let row = |point: &SweepPoint| {
        let value = unit.show(point.figures.objective_value, DIGITS);
        vec![show_rate(point.budget), show_rate(point.figures.traffic), value, point.status.name().into()]
    };
    let header = ["Budget", "Traffic", &format!("Least {name}"), "Status"];
    let answer = SweepAnswer::new(problem, sweep);
    let table = table(&header, sweep.points.iter().map(row), SweepAnswer::CSV_HEADER, answer.csv_rows());
    report.marked_table(
        "budgets",
        table,
        "Each budget's plan. budgets.csv has bare numbers, with rates in bytes a second.",
    );
    report
}

/// The report on what each cap costs.
pub fn caps_report(problem: &Problem, sweep: &CapSweep) -> Report {
    let mut report = Report::new("What each number of configurations costs");
    let axes = Chart::new("most different cuts", "above no cap").scales(Scale::Linear, Scale::FromZero);
    let points = sweep.points.iter().filter_map(|point| Some((point.max_cuts as f64, point.extra?)));
    let chart = axes.units(Unit::Count, Unit::Percent).line("least objective", points);
    report.chart("sweep", chart, "What each cap adds to the objective. A cap that has no plan is left out.");
    let row = |point: &CapPoint| {
        vec![
            point.max_cuts.to_string(),
            point.objective_value.map_or(String::new(), |value| show_number(value, 7)),
            point.extra.map_or(String::new(), |extra| show_percent(extra, DIGITS)),
            point.status.name().into(),
        ]
    };
    let header = ["Most cuts", "Objective", "Above no cap", "Status"];
    let answer = CapSweepAnswer::new(problem, sweep);
    let table = table(&header, sweep.points.iter().map(row), CapSweepAnswer::CSV_HEADER, answer.csv_rows());
    report.marked_table("caps", table, "Each cap's plan. caps.csv has bare numbers.");
    report
}
