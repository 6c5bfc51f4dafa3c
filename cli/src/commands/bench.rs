use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fogcut_benches::{Contender, Event, Host, Part, Suite, run_campaign};
use fogcut_formats::suite::REPEATS;
use fogcut_formats::units::Dimension;
use fogcut_judge::Shard;
use fogcut_words::count;

use crate::{Exit, options, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut bench quick --output results --solver 'mine=python3 examples/solvers/heuristic.py {problem} {plan}'"
)]
pub struct Args {
    /// quick, paper, soo-gap, scaling, standard, standard-2, or a suite file
    suite: String,
    /// The folder for results and the report
    #[arg(long, short, value_name = "DIR", required_unless_present = "export")]
    output: Option<PathBuf>,
    /// Add a solver: a built-in name, or a command with {problem} and {plan}, and perhaps {time_limit}, {run_seed},
    /// {instance}, {seed} and {previous}
    #[arg(long, value_name = "NAME=COMMAND")]
    solver: Vec<Contender>,
    /// Of the suite's own solvers, run only these. With no name, run none of them
    #[arg(long, value_name = "SOLVERS", value_delimiter = ',', num_args = 0..=1)]
    only: Option<Vec<String>>,
    /// Run only these groups of instances
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    group: Vec<String>,
    /// How often a solver runs on each instance, in place of the suite's number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(*REPEATS.end())))]
    repeats: Option<u32>,
    /// Run again whatever has failed in this folder
    #[arg(long)]
    retry: bool,
    /// Run nothing, and write the instances to this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "solver", "only", "repeats", "retry", "shard", "time_limit"])]
    export: Option<PathBuf>,
    /// Run only this part of the campaign, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// The time for each run, in place of the suite's
    #[arg(long, value_name = "SECONDS", value_parser = options::positive(Dimension::Time))]
    time_limit: Option<f64>,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut suite = Suite::open(&args.suite)?;
    suite.keep_groups(&args.group)?;
    let Some(output) = args.output else { return export(&suite, &args.export.unwrap_or_default()) };
    if let Some(obstacle) = args.solver.iter().find_map(Contender::obstacle) {
        bail!(obstacle);
    }
    suite.enter(args.only.as_deref(), args.solver)?.iter().for_each(terminal::warn);
    suite.repeats = args.repeats.unwrap_or(suite.repeats);
    suite.time_limit = args.time_limit.unwrap_or(suite.time_limit);

    let bar = terminal::progress(Some(0));
    run_campaign(
        &suite,
        Part { shard: args.shard, retries_failures: args.retry },
        &output,
        &Host::new(crate::own_command_line()?),
        |event| match event {
            Event::Started { planned, done } => {
                bar.suspend(|| {
                    terminal::note(&format!("{}: {}, {done} done already", suite.name, count(planned, "run")))
                });
                bar.set_length(planned as u64);
                bar.set_position(done as u64);
            }
            Event::Running(solver, instance) => {
                bar.set_message(terminal::safe(&format!("{solver} on {instance}")))
            }
            Event::Finished(run) => {
                bar.inc(1);
                if run.verdict.is_fault() {
                    let detail = run.detail.as_deref().unwrap_or_default();
                    bar.suspend(|| {
                        terminal::warn(format!(
                            "{} on {}: {}: {detail}",
                            run.solver,
                            run.instance,
                            run.verdict.name()
                        ))
                    });
                }
                // A log file gets a line for each tenth, in place of the bar.
                if bar.is_hidden() && bar.position().is_multiple_of(run.planned.div_ceil(10) as u64) {
                    terminal::note(&format!("{} of {} runs", bar.position(), run.planned));
                }
            }
        },
    )?;
    drop(bar);
    if args.shard.count > 1 {
        terminal::print(&format!(
            "This shard is done. `fogcut report {}` merges the shards.",
            output.display()
        ))?;
        return Ok(Exit::Done);
    }
    super::report::run(super::report::Args { folders: vec![output], ..Default::default() })
}

fn export(suite: &Suite, folder: &Path) -> Result<Exit> {
    let written = count(suite.export(folder)?, "instance");
    terminal::print(&format!("Wrote {written} to {}, where instances.csv lists them.", folder.display()))?;
    Ok(Exit::Done)
}
