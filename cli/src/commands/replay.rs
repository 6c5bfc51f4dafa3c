use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fogcut_benches::{Contender, HINDSIGHT, Host, Lane, Planner, Stage};
use fogcut_catalog::Solver;
use fogcut_formats::answers::ReplayStep;
use fogcut_formats::files::{create_folder, write_csv};
use fogcut_formats::{Trace, TraceStep};
use fogcut_solver::Step;
use fogcut_words::count;

use crate::options::{self, ProblemArgs, TuningArgs};
use crate::replay::Replay;
use crate::steps::Printer;
use crate::traces::TraceArgs;
use crate::{Exit, inputs, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut replay examples/city/problem.toml week.csv --algorithm exact,soo,rcs --move-cost 1e-3 --output replay"
)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// A table with a column for each site or a row for each reading, or Prometheus's JSON
    trace: PathBuf,
    /// The algorithms, separated by commas
    #[arg(long, default_value = "exact", value_delimiter = ',', value_parser = options::solver())]
    algorithm: Vec<Solver>,
    /// Add an algorithm of your own: a command with {problem} and {plan}, and perhaps {previous}, {move_cost}, {step},
    /// {state}, {run_seed} and {time_limit}. It is run for each step
    #[arg(long, value_name = "NAME=COMMAND", conflicts_with = "headroom")]
    solver: Vec<Contender>,
    /// What {run_seed} becomes in such a command
    #[arg(long, value_name = "N", default_value_t = 1, requires = "solver")]
    run_seed: u64,
    /// Also plan with the whole trace in view, and give a bound on the total of any plans that keep the limits
    #[arg(long)]
    hindsight: bool,
    /// What each move adds to the objective. Several, separated by commas, run side by side
    #[arg(long, value_name = "COST", default_value = "0", value_delimiter = ',', value_parser = options::move_cost)]
    move_cost: Vec<f64>,
    /// The plan that the fleet runs before the first step
    #[arg(long, value_name = "PLAN")]
    from: Option<PathBuf>,
    #[command(flatten)]
    tuning: TuningArgs,
    /// At a step where no cut fits some sites, plan for the others, and do not just keep the old plan
    #[arg(long)]
    relax: bool,
    /// Write steps.csv and a report with charts to this folder
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Write each step's plan to this folder, as exact-000001.json and so on
    #[arg(long, value_name = "DIR")]
    plans: Option<PathBuf>,
    /// Print a row for each step, before the summary
    #[arg(long, conflicts_with = "json")]
    steps: bool,
    /// Print the steps and totals as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: TraceArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let file = args.problem.read_on(args.tuning.threads())?;
    let steps_file = args.output.as_ref().map(|folder| folder.join("steps.csv"));
    inputs::refuse_to_overwrite(&steps_file, file.site_table.iter().chain([&args.trace]))?;
    let mut trace = args.reading.open(&args.trace, &file)?;
    let mut problem = file.problem;
    if let Some(path) = &args.from {
        let running = inputs::previous_plan(path, &problem)?;
        problem = problem.with_previous(running.cuts, 0.0)?;
    }
    let mut host = Host::new(crate::own_command_line()?);
    host.interrupt = terminal::interrupt();
    let instance = file.name.unwrap_or_else(|| args.problem.problem.display().to_string());
    let stage = Stage { host, instance, run_seed: args.run_seed };
    let mut planners: Vec<Planner> = args.algorithm.iter().copied().map(Planner::Named).collect();
    for contender in &args.solver {
        planners.push(match contender.algorithm() {
            Some(solver) => Planner::Named(solver.require()?),
            None => Planner::Command(contender, &stage),
        });
    }
    let mut replay = Replay::new(&problem, &planners, &args.move_cost, args.hindsight)?;
    drop(problem);
    args.output.iter().chain(&args.plans).try_for_each(|folder| create_folder(folder))?;

    // A bad row ends the replay but not the writing, so that the steps before it stay.
    let mut ended = Ok(());
    let mut play = |csv: &mut dyn Write| {
        let header: Vec<String> = ReplayStep::CSV_HEADER.iter().map(|&heading| heading.into()).collect();
        write_csv(csv, [header])?;
        let mut printer = args.printer()?;
        ended = args.play(&mut replay, &mut trace, &mut printer, csv);
        trace.take_warnings().iter().for_each(terminal::warn);
        for lane in replay.lanes.iter().filter(|lane| lane.late_steps() > 0) {
            terminal::warn(format!(
                "{} ran past the time limit at {}",
                lane.label,
                count(lane.late_steps(), "step")
            ));
        }
        let hindsight = replay.stored_hindsight();
        printer.finish(&replay.lanes, &replay.summary, hindsight.as_ref(), ended.is_ok())
    };
    match &steps_file {
        Some(path) => terminal::emit(Some(path), play)?,
        None => play(&mut io::sink())?,
    }
    if let Some(folder) = &args.output {
        replay.summary.report().write(folder)?;
    }
    ended.map(|()| Exit::Done)
}

impl Args {
    fn printer(&self) -> io::Result<Printer> {
        match (self.json, self.steps) {
            (true, _) => Printer::json(),
            (false, true) => Ok(Printer::Rows { has_header: false }),
            (false, false) => Ok(Printer::Summary),
        }
    }

    /// Writes a lane's row of `steps.csv`, and its plan if that is asked for.
    fn write<'a>(
        &self,
        lane: &Lane<'a>,
        load: &'a TraceStep,
        step: &Step,
        csv: &mut dyn Write,
    ) -> Result<ReplayStep<'a>> {
        let plan = self.plans.as_ref().map(|folder| lane.write_plan(folder)).transpose()?;
        let stored = ReplayStep::new(&load.time, lane.planner.name(), lane.move_cost, step, plan);
        write_csv(csv, [stored.csv_row()])?;
        Ok(stored)
    }

    fn play(
        &self,
        replay: &mut Replay,
        trace: &mut Trace,
        printer: &mut Printer,
        csv: &mut dyn Write,
    ) -> Result<()> {
        let mut settings = self.tuning.settings();
        settings.relax = true;
        settings.relax_sites = self.relax;
        let spinner = matches!(printer, Printer::Summary).then(|| terminal::progress(None));
        let writes_files = self.output.is_some() || self.plans.is_some();
        for row in trace.by_ref() {
            let row = row?;
            spinner.iter().for_each(|spinner| spinner.set_message(terminal::safe(&row.time)));
            replay.step(&row, &settings, |lane, step, summary| {
                Ok(printer.step(&self.write(lane, &row, step, csv)?, lane, step, summary)?)
            })?;
            ensure!(!settings.is_cancelled(), "interrupted after {}", row.time);
            if terminal::is_reader_gone() && !writes_files {
                break;
            }
        }
        ensure!(replay.lanes.iter().any(|lane| lane.totals().steps > 0), trace.no_steps());
        spinner.iter().for_each(|spinner| spinner.set_message(HINDSIGHT));
        let warning =
            replay.look_back(&settings, |lane, load, step| self.write(lane, load, step, csv).map(drop))?;
        warning.into_iter().for_each(terminal::warn);
        Ok(())
    }
}
