use std::path::PathBuf;

use anyhow::{Result, ensure};
use fogcut_formats::answers::SweepAnswer;
use fogcut_reports::sweep::{MEGABITS, meaning, report};
use fogcut_solver::{Objective, Outcome, Problem, Status, Sweep, SweepPoint, limits, sweep};
use fogcut_words::{show_money, show_number, show_rate};

use crate::options::{SearchArgs, SiteArgs, VerboseArg};
use crate::traces::PeakArgs;
use crate::{Exit, inputs, terminal};

const LONGEST_BAR: f64 = 30.0;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut sweep examples/city/problem.toml --output sweep")]
pub struct Args {
    /// The problem. Its own budget and weights play no part. It minimises the cost if that is its objective, and otherwise CRU
    problem: PathBuf,
    #[command(flatten)]
    sites: SiteArgs,
    /// The number of budgets
    #[arg(long, value_name = "N", default_value_t = 11, value_parser = clap::value_parser!(u16).range(2..=1000))]
    points: u16,
    #[command(flatten)]
    search: SearchArgs,
    /// Write the table and a chart to this folder
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    verbose: VerboseArg,
    #[command(flatten)]
    load: PeakArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut overrides = args.sites.overrides();
    // The file needs no budget, and under `ru` no weight or delay draws a warning. The help says that they play no part.
    overrides.objective_unless_cost = Some(Objective::Ru);
    overrides.bandwidth = Some(limits::LARGEST);
    overrides.threads = args.search.threads();
    let problem = args.load.apply(inputs::problem(&args.problem, &overrides)?)?.problem;
    let settings = args.search.settings();

    let bar = terminal::progress(Some(args.points.into()));
    let tell = |so_far: &Sweep, budget: f64, outcome: &Outcome| {
        bar.set_length(so_far.budgets.len() as u64);
        bar.inc(1);
        bar.suspend(|| {
            args.verbose.log(&format!("The search at {}", show_rate(budget)), outcome.statistics);
            if outcome.solution.is_none() {
                terminal::warn(format!("no plan was found for a budget of {}", show_rate(budget)));
            }
        });
    };
    let swept =
        sweep(&problem, args.points.into(), &settings, tell).map_err(inputs::in_file(&args.problem))?;
    drop(bar);

    if swept.no_plan.is_none() {
        ensure!(
            !settings.is_cancelled(),
            "interrupted after {} of {} budgets",
            swept.points.len(),
            swept.budgets.len()
        );
        if let Some(folder) = &args.output {
            report(&problem, &swept).write(folder)?;
        }
    }
    if args.json {
        terminal::print_json(&SweepAnswer::new(&problem, &swept))?;
    } else {
        terminal::print(&text(&problem, &swept))?;
    }
    Ok(swept.status.into())
}

fn text(problem: &Problem, sweep: &Sweep) -> String {
    if let Some(outcome) = &sweep.no_plan {
        let verdict =
            if outcome.status == Status::Infeasible { "No budget is enough" } else { "No plan was found" };
        return format!("{verdict}: {}.", outcome.why_no_plan(problem).unwrap_or_default());
    }
    let minimised = |point: &SweepPoint| point.figures.cost.unwrap_or(point.figures.cru);
    let most = sweep.points.iter().map(minimised).fold(f64::MIN_POSITIVE, f64::max);
    let heading = if problem.objective() == Objective::Cost { "Least cost" } else { "Least CRU" };
    let mut rows = vec![["Budget", "In bits", "Of all-cloud", heading, "Status", ""].map(String::from)];
    for point in &sweep.points {
        let of_all_cloud = if sweep.all_cloud > 0.0 { point.budget / sweep.all_cloud } else { 1.0 };
        rows.push([
            show_rate(point.budget),
            format!("{} Mbit/s", show_number(point.budget * MEGABITS, 4)),
            terminal::percent(of_all_cloud),
            point.figures.cost.map_or_else(|| terminal::percent(point.figures.cru), show_money),
            verdict(point),
            "█".repeat((LONGEST_BAR * minimised(point) / most).round() as usize),
        ]);
    }
    format!("{}\n{}", terminal::table(&rows), meaning(problem).join("\n"))
}

/// The status, and for a point that is not proven, why and by how much.
fn verdict(point: &SweepPoint) -> String {
    let status = point.status.name();
    match point.stopped.zip(point.gap) {
        Some((stop, gap)) => format!("{status} (gap {}; stopped by: {})", show_number(gap, 2), stop.name()),
        None => status.into(),
    }
}
