use std::path::PathBuf;

use anyhow::{Result, ensure};
use fogcut_formats::answers::{CapsAnswer, SweepAnswer};
use fogcut_reports::sweep::{MEGABITS, caps_report, meaning, minimised, report};
use fogcut_solver::{
    CapSweep, Error, Objective, Outcome, Problem, Settings, Status, Stop, Sweep, limits, sweep, sweep_cap,
    sweep_region,
};
use fogcut_words::{count, quoted, show_money, show_number, show_rate, suggestion};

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
    /// Vary this region's bandwidth instead, under the problem's own objective and budget
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    /// Vary the cap on different cuts instead, from 1 up, under the problem's own objective and budget
    #[arg(long, conflicts_with_all = ["region", "max_cuts"])]
    caps: bool,
    /// The number of budgets, or the highest cap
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
            if outcome.solution.is_none() {
                terminal::warn(format!("no plan was found for a budget of {}", show_rate(budget)));
            }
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
        terminal::print_json(&CapsAnswer::new(problem, &swept))?;
    } else {
        terminal::print(&caps_text(problem, &swept))?;
    }
    Ok(swept.status.into())
}

fn caps_text(problem: &Problem, sweep: &CapSweep) -> String {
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

fn region_named(problem: &Problem, name: &str) -> Result<usize, Error> {
    let names = || problem.regions().iter().map(|region| region.name.as_str());
    let unknown = || {
        Error::invalid(format!("--region: there is no region {}{}", quoted(name), suggestion(name, names())))
    };
    names().position(|other| other == name).ok_or_else(unknown)
}

fn text(problem: &Problem, sweep: &Sweep) -> String {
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
