//! `fogcut solve --per-site`.

use std::io::{self, Write};

use fogcut_solver::{Cut, Operator, Plan, Problem, SiteMeter};

use crate::files::write_csv;

const HEADER: [&str; 6] = ["site", "fog", "traffic", "memory", "cpu", "cost"];

/// Writes a CSV row for each site, in bare numbers at today's rates: its operators, the bytes a second that it sends,
/// its bytes of memory, its cores' worth of work, its bill for a month, and the seconds that each deadline's sink takes.
///
/// A cell is empty where an operator lacks a figure for it.
///
/// # Errors
/// `out` fails, or the plan is for another problem.
pub fn write_per_site(mut out: impl Write, problem: &Problem, plan: &Plan) -> io::Result<()> {
    let application = problem.application();
    let meter = SiteMeter::new(problem, plan).map_err(io::Error::other)?;
    let mut header = Vec::from(HEADER.map(String::from));
    header.extend(
        application.deadlines().map(|(sink, _)| format!("response.{}", application.sinks()[sink].name)),
    );

    let all_have = |cut: &Cut, figure: fn(&Operator) -> Option<f64>| {
        cut.operators().all(|operator| application.operators().get(operator).and_then(figure).is_some())
    };
    let about = |cut: &Cut| {
        (application.names(cut).join("; "), all_have(cut, |each| each.cost), all_have(cut, |each| each.speed))
    };
    let cuts: Vec<(String, bool, bool)> = plan.cuts().iter().map(about).collect();
    let row = |(site, &choice): (usize, &u32)| {
        let (fog, has_costs, has_speeds) = &cuts[choice as usize];
        let usage = meter.usage(site);
        let figures = [
            Some(usage.traffic),
            has_costs.then_some(usage.memory),
            has_speeds.then_some(usage.cpu),
            meter.cost(site),
        ];
        let figures = figures.into_iter().chain(meter.responses(site).into_iter().map(Some));
        let mut row = vec![problem.sites().name(site).to_owned(), fog.clone()];
        row.extend(figures.map(|figure| figure.map_or(String::new(), |figure| figure.to_string())));
        row
    };
    write_csv(&mut out, std::iter::once(header).chain(plan.choices().iter().enumerate().map(row)))
}
