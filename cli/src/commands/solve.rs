use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use fogcut_catalog::Solver;
use fogcut_formats::answers::{write_changes, write_per_site};
use fogcut_formats::certificate::{self, Subject};
use fogcut_formats::{Provenance, write_plan};
use fogcut_solver::{Outcome, Problem, Progress, advise};
use fogcut_words::{show_number, show_objective};

use crate::options::{self, ProblemArgs, ReplanArgs, TuningArgs, VerboseArg};
use crate::traces::PeakArgs;
use crate::{Exit, changes, inputs, summary, terminal};

/// From this many sites, the summary is worked out while the plan is written.
const MANY_SITES: usize = 100_000;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut solve examples/city/problem.toml --output plan.json")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The algorithm
    #[arg(long, default_value = "exact", value_parser = options::solver())]
    algorithm: Solver,
    #[command(flatten)]
    tuning: TuningArgs,
    /// When the budget cannot be met, or no cut fits some sites, give the best-effort plan
    #[arg(long)]
    relax: bool,
    #[command(flatten)]
    replan: ReplanArgs,
    /// Write every site's change from the previous plan to this CSV file
    #[arg(long, value_name = "FILE", requires = "from")]
    changes: Option<PathBuf>,
    /// Write the plan to this file. A run that finds no plan leaves an existing file alone
    #[arg(long, short, value_name = "PLAN")]
    output: Option<PathBuf>,
    /// Write each site's operators, traffic, memory, CPU, cost and response times to this CSV file
    #[arg(long, value_name = "FILE")]
    per_site: Option<PathBuf>,
    /// Write one HTML page with each cut drawn, the saving, and the sites nearest each limit
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the proof of the plan's bound, or that there is no plan, for `fogcut verify --certificate`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Print the plan as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    verbose: VerboseArg,
    #[command(flatten)]
    load: PeakArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    if args.certificate.is_some() {
        args.algorithm.require_certificates()?;
    }
    let started = Instant::now();
    let file = args.load.apply(args.problem.read_on(args.tuning.threads())?)?;
    refuse_overwrites(&args, file.site_table.as_ref())?;
    let (problem, gone) = args.replan.apply(file.problem, 0.0)?;
    let mut provenance = Provenance::new(args.algorithm.name());
    provenance.read_time = Some(started.elapsed());

    let outcome = solve_with_spinner(&args, &problem)?;
    args.verbose.log("The search", outcome.statistics);
    let plan = outcome.solution.as_ref().map(|solution| &solution.plan);
    for advice in advise(&problem, plan) {
        terminal::warn(advice.describe(&problem));
    }

    let json = |out: &mut dyn Write| write_plan(out, &problem, &outcome, &provenance);
    let save = || match &args.output {
        Some(path) if plan.is_none() && path.is_file() => {
            terminal::warn(format!("there is no plan, so {} is unchanged", path.display()));
            Ok(())
        }
        Some(path) => terminal::emit(Some(path), json),
        None => Ok(()),
    };
    let title = file.name.unwrap_or_else(|| args.problem.problem.display().to_string());
    let summarise =
        || (!args.json).then(|| summary::outcome(&problem, &title, args.algorithm.name(), &outcome));
    let is_worth_a_thread = problem.sites().len() >= MANY_SITES && args.tuning.threads() != Some(1);
    let (saved, summary) =
        if is_worth_a_thread { rayon::join(save, summarise) } else { (save(), summarise()) };
    saved?;

    write_extras(&args, &problem, &title, &outcome)?;
    let wants_changes = args.changes.is_some() || !args.json;
    let previous = problem.previous().filter(|_| wants_changes);
    let changes = previous.zip(plan).map(|(previous, plan)| previous.changes(plan));
    if let (Some(path), Some(changes)) = (&args.changes, &changes) {
        terminal::emit(Some(path), |out| write_changes(out, &problem, changes, &gone))?;
    }
    match summary {
        Some(mut text) => {
            text.extend(args.load.meaning());
            text.extend(changes.map(|changes| changes::text(&problem, &changes, &gone)));
            terminal::print(&text)?;
        }
        None => terminal::emit(None, json)?,
    }
    Ok(outcome.status.into())
}

fn refuse_overwrites(args: &Args, site_table: Option<&PathBuf>) -> Result<()> {
    let extras = || args.changes.iter().chain(&args.per_site).chain(&args.report).chain(&args.certificate);
    let read = site_table.into_iter().chain(&args.load.peaks).chain([&args.problem.problem]);
    inputs::refuse_to_overwrite(args.output.iter().chain(extras()), read)?;
    // A new plan may take the place of the previous one, but no other output may.
    inputs::refuse_to_overwrite(extras(), &args.replan.from)
}

fn write_extras(args: &Args, problem: &Problem, title: &str, outcome: &Outcome) -> Result<()> {
    match (&args.per_site, &outcome.solution) {
        (Some(path), Some(solution)) => {
            terminal::emit(Some(path), |out| write_per_site(out, problem, &solution.plan))?
        }
        (Some(path), None) => {
            terminal::warn(format!("there is no plan, so {} was not written", path.display()))
        }
        (None, _) => {}
    }
    match (&args.certificate, &outcome.certificate) {
        (Some(path), Some(proof)) => {
            terminal::emit(Some(path), |out| certificate::write(out, proof, Subject::Problem))?
        }
        (Some(path), None) => {
            terminal::warn(format!("nothing was proven, so {} was not written", path.display()))
        }
        (None, _) => {}
    }
    if let Some(path) = &args.report {
        let page = fogcut_reports::plan::report(problem, title, outcome)?.html();
        terminal::emit(Some(path), |out| out.write_all(page.as_bytes()))?;
    }
    Ok(())
}

fn solve_with_spinner(args: &Args, problem: &Problem) -> Result<Outcome> {
    let mut settings = args.tuning.settings();
    settings.relax = args.relax;
    settings.relax_sites = args.relax;
    settings.certify = args.certificate.is_some();
    let spinner = terminal::progress(None).with_message("solving");
    let line = spinner.clone();
    settings.listener = Some(Arc::new(move |&Progress { best, lower_bound, .. }| {
        let gap = show_number(fogcut_solver::relative_gap(best, lower_bound), 2);
        line.set_message(format!("best {}, gap {gap}; Ctrl-C stops with this plan", show_objective(best)));
    }));
    let outcome = args.algorithm.solve(problem, &settings);
    spinner.finish_and_clear();
    outcome.map_err(inputs::in_file(&args.problem.problem))
}
