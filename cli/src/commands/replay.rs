use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fogcut_benches::{Lane, Planner};
use fogcut_catalog::Solver;
use fogcut_formats::answers::ReplayStep;
use fogcut_formats::files::{create_folder, write_csv};
use fogcut_formats::{Error, Trace};
use fogcut_reports::replay::Summary;

use crate::options::{self, ProblemArgs, TuningArgs};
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
    /// What each move adds to the objective. Several, separated by commas, run side by side
    #[arg(long, value_name = "RU", default_value = "0", value_delimiter = ',', value_parser = options::move_cost)]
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
    inputs::spare(&steps_file, file.site_table.iter().chain([&args.trace]))?;
    let mut trace = args.reading.open(&args.trace, &file)?;
    let mut problem = file.problem;
    if let Some(path) = &args.from {
        let running = inputs::previous_plan(path, &problem)?;
        problem = problem.with_previous(running.cuts, 0.0)?;
    }
    let planners: Vec<Planner> = args.algorithm.iter().copied().map(Planner::Named).collect();
    let lanes = Lane::all(&problem, &planners, &args.move_cost)?;
    let summary =
        Summary::new(problem.objective(), &args.move_cost, lanes.iter().map(|lane| lane.label.as_str()));
    drop(problem);
    let mut replay = Replay { args: &args, lanes, summary };
    args.output.iter().chain(&args.plans).try_for_each(|folder| create_folder(folder))?;

    // A bad row ends the replay but not the writing, so that the steps before it stay.
    let mut ended = Ok(());
    let mut play = |csv: &mut dyn Write| {
        let header: Vec<String> = ReplayStep::CSV_HEADER.iter().map(|&heading| heading.into()).collect();
        write_csv(csv, [header])?;
        let mut printer = args.printer()?;
        ended = replay.play(&mut trace, &mut printer, csv);
        trace.take_warnings().iter().for_each(terminal::warn);
        printer.finish(&replay.lanes, &replay.summary, ended.is_ok())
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
}

struct Replay<'a> {
    args: &'a Args,
    lanes: Vec<Lane<'a>>,
    summary: Summary,
}

impl Replay<'_> {
    fn play(&mut self, trace: &mut Trace, printer: &mut Printer, csv: &mut dyn Write) -> Result<()> {
        let args = self.args;
        let mut settings = args.tuning.settings();
        settings.relax = true;
        settings.relax_sites = args.relax;
        let spinner = matches!(printer, Printer::Summary).then(|| terminal::progress(None));
        let writes_files = args.output.is_some() || args.plans.is_some();
        for row in trace {
            let row = row?;
            spinner.iter().for_each(|spinner| spinner.set_message(terminal::safe(&row.time)));
            for (index, lane) in self.lanes.iter_mut().enumerate() {
                let step = lane.step(&row, &settings)?;
                self.summary.add(index, &row.time, &step, lane.totals());
                let plan = args.plans.as_ref().map(|folder| lane.write_plan(folder)).transpose()?;
                let stored = ReplayStep::new(&row.time, lane.planner.name(), lane.move_cost, &step, plan);
                write_csv(csv, [stored.csv_row()])?;
                printer.step(&stored, lane, &step, &self.summary)?;
            }
            ensure!(!settings.is_cancelled(), "interrupted after {}", row.time);
            if terminal::is_reader_gone() && !writes_files {
                break;
            }
        }
        let has_steps = self.lanes.iter().any(|lane| lane.totals().steps > 0);
        ensure!(has_steps, Error::new(&args.trace, "there are no steps below the header"));
        Ok(())
    }
}
