use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fogcut_benches::Lane;
use fogcut_catalog::Solver;
use fogcut_formats::answers::ReplayStep;
use fogcut_formats::files::{create_folder, write_csv};
use fogcut_formats::{Error, Trace};
use fogcut_reports::replay::{History, report};

use crate::options::{self, ProblemArgs, TuningArgs};
use crate::steps::{self, Printer};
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
    /// Write steps.csv and a report with charts to this folder
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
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
    let lanes = Lane::all(&problem, &args.algorithm, &args.move_cost)?;
    drop(problem);
    let histories = lanes.iter().map(|lane| History::new(&lane.label)).collect();
    let mut replay = Replay { args: &args, lanes, histories };
    if let Some(folder) = &args.output {
        create_folder(folder)?;
    }

    // A bad row ends the replay but not the writing, so that the steps before it stay.
    let mut ended = Ok(());
    let mut play = |csv: &mut dyn Write| {
        let header: Vec<String> = ReplayStep::CSV_HEADER.iter().map(|&heading| heading.into()).collect();
        write_csv(csv, [header])?;
        let mut printer = Printer::start(args.json)?;
        ended = replay.play(&mut trace, &mut printer, csv);
        trace.take_warnings().iter().for_each(terminal::warn);
        printer.finish(&replay.lanes, &replay.histories, ended.is_ok())
    };
    match &steps_file {
        Some(path) => terminal::emit(Some(path), play)?,
        None => play(&mut io::sink())?,
    }
    if let Some(folder) = &args.output {
        report(&replay.histories).write(folder)?;
    }
    ended.map(|()| Exit::Done)
}

struct Replay<'a> {
    args: &'a Args,
    lanes: Vec<Lane>,
    /// One for each lane.
    histories: Vec<History>,
}

impl Replay<'_> {
    fn play(&mut self, trace: &mut Trace, printer: &mut Printer, csv: &mut dyn Write) -> Result<()> {
        let mut settings = self.args.tuning.settings();
        settings.relax = true;
        for row in trace {
            let row = row?;
            for (lane, history) in self.lanes.iter_mut().zip(&mut self.histories) {
                let step = lane.step(&row.rates, &settings)?;
                history.add(&step, lane.totals());
                write_csv(csv, [steps::stored(&row.time, lane, &step).csv_row()])?;
                printer.step(&row.time, lane, &step)?;
            }
            ensure!(!settings.is_cancelled(), "interrupted after {}", row.time);
            if terminal::is_reader_gone() && self.args.output.is_none() {
                break;
            }
        }
        let has_steps = self.lanes.iter().any(|lane| lane.totals().steps > 0);
        ensure!(has_steps, Error::new(&self.args.trace, "there are no steps below the header"));
        Ok(())
    }
}
