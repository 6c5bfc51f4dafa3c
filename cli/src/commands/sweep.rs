use std::path::PathBuf;

use anyhow::{Result, ensure};
use fogcut_formats::answers::{CapSweepAnswer, SweepAnswer};
use fogcut_reports::sweep::{caps_report, report};
use fogcut_solver::{Objective, Outcome, Problem, Settings, Sweep, limits, sweep, sweep_cap, sweep_region};
use fogcut_words::{count, show_rate};

use crate::options::{SearchArgs, SiteArgs, VerboseArg};
use crate::sweeps::{POINTS, caps_text, missing_point, region_named, text};
use crate::traces::PeakArgs;
use crate::{Exit, inputs, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut sweep examples/city/problem.toml --output sweep")]
pub struct Args {
    /// The problem. Its own budget and weights play no part. It minimises the cost if that is its objective, and otherwise CRU
    problem: PathBuf,
    #[command(flatten)]
    sites: SiteArgs,
    /// Vary this region's bandwidth instead, under the problem's own objective and budget
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    /// Vary the cap on different cuts instead, from 1 up, under the problem's own objective and budget
    #[arg(long, conflicts_with_all = ["region", "max_cuts"])]
    caps: bool,
    /// The number of budgets, or the highest cap
    #[arg(long, value_name = "N", default_value_t = 11, value_parser = clap::value_parser!(u16).range(POINTS))]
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
    if args.region.is_none() && !args.caps {
        // The file needs no budget, and under `ru` no weight or delay draws a warning. The help says that they play no part.
        overrides.objective_unless_cost = Some(Objective::Ru);
        overrides.bandwidth = Some(limits::LARGEST);
    }
    overrides.threads = args.search.threads();
    let problem = args.load.apply(inputs::problem(&args.problem, &overrides)?)?.problem;
    let settings = args.search.settings();
    if args.caps {
        return run_caps(&args, &problem, &settings);
    }

    let bar = terminal::progress(Some(args.points.into()));
    let tell = |so_far: &Sweep, budget: f64, outcome: &Outcome| {
        bar.set_length(so_far.budgets.len() as u64);
        bar.inc(1);
        bar.suspend(|| {
            args.verbose.log(&format!("The search at {}", show_rate(budget)), outcome.statistics);
            missing_point(budget, outcome).into_iter().for_each(terminal::warn);
        });
    };
    let swept = match &args.region {
        Some(name) => {
            sweep_region(&problem, region_named(&problem, name)?, args.points.into(), &settings, tell)
        }
        None => sweep(&problem, args.points.into(), &settings, tell),
    };
    let swept = swept.map_err(inputs::in_file(&args.problem))?;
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

fn run_caps(args: &Args, problem: &Problem, settings: &Settings) -> Result<Exit> {
    let bar = terminal::progress(Some(args.points.into()));
    let swept = sweep_cap(problem, args.points.into(), settings, |_| bar.inc(1))
        .map_err(inputs::in_file(&args.problem))?;
    drop(bar);
    ensure!(!settings.is_cancelled(), "interrupted after {}", count(swept.points.len(), "cap"));
    if let Some(folder) = args.output.as_ref().filter(|_| swept.uncapped.solution.is_some()) {
        caps_report(problem, &swept).write(folder)?;
    }
    if args.json {
        terminal::print_json(&CapSweepAnswer::new(problem, &swept))?;
    } else {
        terminal::print(&caps_text(problem, &swept))?;
    }
    Ok(swept.status.into())
}
