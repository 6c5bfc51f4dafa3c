use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::Result;
use fogcut_benches::{Lane, Step};
use fogcut_formats::internal::create_folder;
use fogcut_formats::units::{Dimension, show_number, show_rate};
use fogcut_formats::{Trace, read_plan};
use fogcut_oracle::Solver;
use fogcut_reports::{Chart, Report, Scale, write_csv};
use fogcut_solver::{Problem, Settings};
use serde_json::json;

use crate::options::{self, ProblemArgs, SearchArgs};
use crate::{Exit, terminal};

const TOTALS: [&str; 8] =
    ["Algorithm", "Steps", "Proven", "No plan", "Mean RU", "Mean traffic", "Moves", "Old plan breaks"];
const MEANING: &str = "No plan: steps that took the relaxed plan, or kept the old one because some site fits no cut. \
    Old plan breaks: steps whose load would have broken a limit under the plan of the step before.";

/// Plan for each step of a trace, with one algorithm or several side by side
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut replay examples/city/problem.toml week.csv --algorithm exact,soo,rcs --move-cost 1e-3 --output replay"
)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// A table with a time label, then a column for each site
    trace: PathBuf,
    /// The algorithms, separated by commas
    #[arg(long, default_value = "exact", value_delimiter = ',', value_parser = options::solver())]
    algorithm: Vec<Solver>,
    /// What each move adds to the objective. Several, separated by commas, run side by side
    #[arg(long, value_name = "RU", default_value = "0", value_delimiter = ',', value_parser = options::quantity(Dimension::Ratio))]
    move_cost: Vec<f64>,
    /// The plan that the fleet runs before the first step
    #[arg(long, value_name = "PLAN")]
    from: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
    /// Write steps.csv and a report with charts to this folder
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print the steps and totals as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let document = args.problem.read()?;
    let (trace, problem) = (Trace::open(&args.trace, &document)?, document.problem);
    let previous = |path| {
        read_plan(path)?
            .previous(&problem)
            .map(|found| found.0)
            .map_err(|cause| fogcut_formats::Error::new(path, cause))
    };
    let mut lanes =
        Lane::all(&args.algorithm, &args.move_cost, args.from.as_ref().map(previous).transpose()?);
    let mut settings = args.search.settings();
    settings.relax = true;

    // A bad row ends the replay but not the writing, so that the steps before it stay.
    let mut ended = Ok(());
    let play = |csv: &mut dyn Write| {
        terminal::emit(None, |out| {
            write_csv(
                csv,
                [["time", "algorithm", "status", "ru", "traffic", "moves", "previous_breaks"]
                    .map(String::from)],
            )?;
            out.write_all(if args.json { b"{\n  \"steps\": [" } else { b"" })?;
            let mut is_first = true;
            ended = replay(trace, problem, &mut lanes, &settings, |time, lane, step| {
                write_csv(csv, [csv_row(time, lane, step)])?;
                if args.json {
                    write!(out, "{}\n    {}", if is_first { "" } else { "," }, step_json(time, lane, step))
                } else {
                    writeln!(
                        out,
                        "{}{}",
                        if is_first {
                            text_row(["Time", "Algorithm", "Status", "RU", "Traffic", "Moves", ""]) + "\n"
                        } else {
                            String::new()
                        },
                        step_text(time, lane, step)
                    )
                }
                .map(|()| is_first = false)
            });
            match args.json {
                true => writeln!(
                    out,
                    "\n  ],\n  \"complete\": {},\n  \"totals\": {}\n}}",
                    ended.is_ok(),
                    json!(lanes.iter().map(totals_json).collect::<Vec<_>>())
                ),
                false => writeln!(
                    out,
                    "\n{}\n{}",
                    terminal::table(&[vec![TOTALS.map(String::from).into()], totals(&lanes)].concat()),
                    MEANING.replace(". Old", ".\nOld")
                ),
            }
        })
    };
    match &args.output {
        Some(folder) => {
            create_folder(folder).and_then(|()| terminal::emit(Some(&folder.join("steps.csv")), play))?
        }
        None => play(&mut std::io::sink())?,
    }
    args.output.iter().try_for_each(|folder| report(&lanes).write(folder))?;
    ended?;
    anyhow::ensure!(
        lanes.iter().any(|lane| lane.totals.steps > 0),
        fogcut_formats::Error::new(&args.trace, "there are no steps below the header")
    );
    Ok(Exit::Done)
}

fn replay(
    trace: Trace,
    mut problem: Problem,
    lanes: &mut [Lane],
    settings: &Settings,
    mut each: impl FnMut(&str, &Lane, &Step) -> std::io::Result<()>,
) -> Result<()> {
    for row in trace {
        let row = row?;
        problem = problem.with_rates(row.rates)?;
        for lane in &mut *lanes {
            let step = lane.step(&problem, settings)?;
            each(&row.time, lane, &step)?;
        }
        anyhow::ensure!(
            !settings.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)),
            "interrupted after {}",
            row.time
        );
    }
    Ok(())
}

fn csv_row(time: &str, lane: &Lane, step: &Step) -> [String; 7] {
    let (figures, ru) = (step.figures, step.figures.ru.map_or(String::new(), |ru| ru.to_string()));
    [
        time.into(),
        lane.label.clone(),
        step.status.name().into(),
        ru,
        figures.traffic.to_string(),
        figures.moves.to_string(),
        step.previous_breaks.to_string(),
    ]
}

fn step_json(time: &str, lane: &Lane, step: &Step) -> serde_json::Value {
    json!({
        "time": time,
        "algorithm": lane.solver.name(),
        "move_cost": lane.move_cost,
        "status": step.status.name(),
        "ru": step.figures.ru,
        "traffic": step.figures.traffic,
        "moves": step.figures.moves,
        "previous_breaks": step.previous_breaks,
    })
}

/// Rows are printed as they come, so the columns have fixed widths.
fn text_row([time, algorithm, status, ru, traffic, moves, remark]: [&str; 7]) -> String {
    format!("  {time:17} {algorithm:16} {status:10} {ru:13} {traffic:11} {moves:6} {remark}")
        .trim_end()
        .into()
}

fn step_text(time: &str, lane: &Lane, step: &Step) -> String {
    let (figures, remark) = (step.figures, if step.previous_breaks { "old plan breaks" } else { "" });
    text_row([
        &terminal::safe(time),
        &lane.label,
        step.status.name(),
        &show_ru(figures.ru),
        &show_rate(figures.traffic),
        &figures.moves.to_string(),
        remark,
    ])
}

fn show_ru(ru: Option<f64>) -> String {
    ru.filter(|ru| !ru.is_nan()).map_or("none".into(), |ru| show_number(ru, 7))
}

fn totals_json(lane: &Lane) -> serde_json::Value {
    let totals = &lane.totals;
    json!({
        "algorithm": lane.solver.name(),
        "move_cost": lane.move_cost,
        "steps": totals.steps,
        "proven": totals.proven,
        "no_plan": totals.no_plan,
        "mean_ru": totals.means()[0],
        "mean_traffic": totals.means()[1],
        "moves": totals.moves,
        "previous_breaks": totals.previous_breaks,
    })
}

fn totals(lanes: &[Lane]) -> Vec<Vec<String>> {
    let row = |Lane { label, totals, .. }: &Lane| {
        let [steps, proven, no_plan, moves, breaks] =
            [totals.steps, totals.proven, totals.no_plan, totals.moves, totals.previous_breaks]
                .map(|count| count.to_string());
        vec![
            label.clone(),
            steps,
            proven,
            no_plan,
            show_ru(Some(totals.means()[0])),
            show_rate(totals.means()[1]),
            moves,
            breaks,
        ]
    };
    lanes.iter().filter(|lane| lane.totals.steps > 0).map(row).collect()
}

fn report(lanes: &[Lane]) -> Report {
    let mut report = Report::new("Replay of a trace");
    report.table("totals", &TOTALS, totals(lanes), MEANING);
    if lanes.iter().any(|lane| lane.solver.name() == "rcs") {
        report.text("rcs is a reconstruction: the SOO paper describes that baseline in two sentences.");
    }
    for (figure, (name, label, scale)) in
        [("ru", "RU", 1.0), ("traffic", "traffic (MB/s)", 1e-6), ("moves", "moves so far", 1.0)]
            .into_iter()
            .enumerate()
    {
        let chart = Chart::new("step", label).scales(Scale::Linear, Scale::FromZero);
        let line = |chart: Chart, lane: &Lane| {
            chart.line(
                &lane.label,
                lane.history.points().map(|(step, figures)| (step, scale * figures[figure])),
            )
        };
        report.chart(
            name,
            lanes.iter().fold(chart, line),
            format!("By step: {label}. In a long trace, each point is the mean of several steps."),
        );
    }
    report
}
