//! A sweep, told to a person.

use std::ops::RangeInclusive;

use fogcut_reports::sweep::{meaning, minimised};
use fogcut_solver::{CapSweep, Error, Objective, Outcome, Problem, Status, Stop, Sweep};
use fogcut_words::{quoted, show_money, show_number, show_rate, suggestion};

use crate::terminal;

const LONGEST_BAR: f64 = 30.0;
/// The megabits in a byte.
const MEGABITS: f64 = 8e-6;

/// How many points a sweep may have.
pub const POINTS: RangeInclusive<i64> = 2..=1000;

/// A warning, if the search at a budget found no plan.
pub fn missing_point(budget: f64, outcome: &Outcome) -> Option<String> {
    outcome.solution.is_none().then(|| format!("no plan was found for a budget of {}", show_rate(budget)))
}

/// The index of the region that is to be varied.
pub fn region_named(problem: &Problem, name: &str) -> Result<usize, Error> {
    let names = || problem.regions().iter().map(|region| region.name.as_str());
    let unknown = || {
        Error::invalid(format!("--region: there is no region {}{}", quoted(name), suggestion(name, names())))
    };
    names().position(|other| other == name).ok_or_else(unknown)
}

/// What each cap costs.
pub fn caps_text(problem: &Problem, sweep: &CapSweep) -> String {
    let Some(uncapped) = &sweep.uncapped.solution else {
        return format!(
            "Even with no cap there is no plan: {}.",
            sweep.uncapped.why_no_plan(problem).unwrap_or_default()
        );
    };
    let show = |value: f64| problem.objective().describe_amount(value);
    let mut rows = vec![["Configurations", "Objective", "More than no cap", "Status"].map(String::from)];
    for point in &sweep.points {
        rows.push([
            point.max_cuts.to_string(),
            point.objective_value.map_or(String::new(), show),
            point.extra.map_or(String::new(), terminal::percent),
            verdict(point.status, point.stopped, point.gap),
        ]);
    }
    let cuts = format!("no cap: {}", uncapped.plan.placements().len());
    rows.push([
        cuts,
        show(uncapped.figures.objective_value),
        String::new(),
        verdict(sweep.uncapped.status, sweep.uncapped.stopped, uncapped.gap),
    ]);
    terminal::table(&rows)
}

/// What each budget buys.
pub fn text(problem: &Problem, sweep: &Sweep) -> String {
    if let Some(outcome) = &sweep.no_plan {
        let verdict =
            if outcome.status == Status::Infeasible { "No budget is enough" } else { "No plan was found" };
        return format!("{verdict}: {}.", outcome.why_no_plan(problem).unwrap_or_default());
    }
    let most =
        sweep.points.iter().map(|point| point.figures.objective_value).fold(f64::MIN_POSITIVE, f64::max);
    let heading = format!("Least {}", minimised(sweep).0);
    let show = |value: f64| match sweep.objective {
        Objective::Compute => terminal::percent(value),
        Objective::Cost => show_money(value),
        Objective::Ru | Objective::Traffic | _ => sweep.objective.describe_amount(value),
    };
    let mut rows = vec![["Budget", "In bits", "Of all-cloud", &heading, "Status", ""].map(String::from)];
    for point in &sweep.points {
        let of_all_cloud = if sweep.all_cloud > 0.0 { point.budget / sweep.all_cloud } else { 1.0 };
        rows.push([
            show_rate(point.budget),
            format!("{} Mbit/s", show_number(point.budget * MEGABITS, 4)),
            terminal::percent(of_all_cloud),
            show(point.figures.objective_value),
            verdict(point.status, point.stopped, point.gap),
            "█".repeat((LONGEST_BAR * point.figures.objective_value / most).round() as usize),
        ]);
    }
    format!("{}\n{}", terminal::table(&rows), meaning(sweep).join("\n"))
}

/// The status, and for a point that is not proven, why and by how much.
fn verdict(status: Status, stopped: Option<Stop>, gap: Option<f64>) -> String {
    let status = status.name();
    match stopped.zip(gap) {
        Some((stop, gap)) => format!("{status} (gap {}; stopped by: {})", show_number(gap, 2), stop.name()),
        None => status.into(),
    }
}
