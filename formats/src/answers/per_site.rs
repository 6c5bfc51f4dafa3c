//! `fogcut solve --per-site`.

use std::io::{self, Write};

use fogcut_solver::{Cut, Error, Operator, Plan, Problem, SiteMeter};

use crate::files::write_csv;

const HEADER: [&str; 6] = ["site", "fog", "traffic", "memory", "cpu", "cost"];
const TEXT_COLUMNS: usize = 2;

/// Writes a CSV row for each site, in bare numbers at today's rates: its operators, the bytes a second that it sends,
/// its bytes of memory, its cores' worth of work, its bill for a month, and the seconds that each deadline's sink takes.
///
/// A cell is empty where an operator lacks a figure for it.
///
/// # Errors
/// `out` fails, or the plan is for another problem.
pub fn write_per_site(mut out: impl Write, problem: &Problem, plan: &Plan) -> io::Result<()> {
    let table = PerSite::new(problem, plan).map_err(io::Error::other)?;
    let row = |(site, &choice): (usize, &u32)| {
        let mut row = vec![problem.sites().name(site).to_owned(), table.fogs[choice as usize].clone()];
        row.extend(
            table.figures(site).map(|figure| figure.map_or(String::new(), |figure| figure.to_string())),
        );
        row
    };
    write_csv(
        &mut out,
        std::iter::once(table.header.clone()).chain(plan.choices().iter().enumerate().map(row)),
    )
}

/// What each site uses under a plan.
#[derive(Debug)]
pub struct PerSite<'a> {
    header: Vec<String>,
    /// The operators of each of the plan's cuts, as one text.
    fogs: Vec<String>,
    /// For each cut, whether all its operators have a cost, and whether all have a speed.
    has_figures: Vec<(bool, bool)>,
    choices: &'a [u32],
    meter: SiteMeter<'a>,
}

impl<'a> PerSite<'a> {
    /// The table for a plan, legal or not.
    ///
    /// # Errors
    /// The plan is for another problem.
    pub fn new(problem: &'a Problem, plan: &'a Plan) -> Result<Self, Error> {
        let application = problem.application();
        let meter = SiteMeter::new(problem, plan)?;
        let mut header = Vec::from(HEADER.map(String::from));
        header.extend(
            application.deadlines().map(|(sink, _)| format!("response.{}", application.sinks()[sink].name)),
        );
        let all_have = |cut: &Cut, figure: fn(&Operator) -> Option<f64>| {
            cut.operators().all(|operator| application.operators().get(operator).and_then(figure).is_some())
        };
        let has_figures = |cut: &Cut| (all_have(cut, |each| each.cost), all_have(cut, |each| each.speed));
        Ok(Self {
            header,
            fogs: plan.cuts().iter().map(|cut| application.names(cut).join("; ")).collect(),
            has_figures: plan.cuts().iter().map(has_figures).collect(),
            choices: plan.choices(),
            meter,
        })
    }

    /// A heading for each of a site's [`figures`](Self::figures).
    pub fn figure_headings(&self) -> &[String] {
        &self.header[TEXT_COLUMNS..]
    }

    /// A site's figures. It has none where an operator lacks what that needs.
    pub fn figures(&self, site: usize) -> impl Iterator<Item = Option<f64>> {
        let (has_costs, has_speeds) = self.has_figures[self.choices[site] as usize];
        let usage = self.meter.usage(site);
        let figures = [
            Some(usage.traffic),
            has_costs.then_some(usage.memory),
            has_speeds.then_some(usage.cpu),
            self.meter.cost(site),
        ];
        figures.into_iter().chain(self.meter.responses(site).into_iter().map(Some))
    }
}
