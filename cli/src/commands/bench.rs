use std::path::PathBuf;

use anyhow::{Result, bail};
use fogcut_benches::{Contender, Event, Host, Suite, run_campaign};
use fogcut_formats::units::Dimension;
use fogcut_judge::Shard;
use fogcut_words::count;

use crate::{Exit, options, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut bench quick --output results --solver 'mine=python3 examples/solvers/heuristic.py {problem} {plan}'"
)]
pub struct Args {
    /// quick, paper, scaling, standard, or a suite file
    suite: String,
    /// The folder for results and the report
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Add a solver: a built-in name, or a command with {problem}, {plan}, {previous}, {seed} and {time_limit}
    #[arg(long, value_name = "NAME=COMMAND")]
    solver: Vec<Contender>,
    /// Run only this part of the campaign, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// The time for each run, in place of the suite's
    #[arg(long, value_name = "SECONDS", value_parser = options::positive(Dimension::Time))]
    time_limit: Option<f64>,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut suite = Suite::open(&args.suite)?;
    if let Some(obstacle) = args.solver.iter().find_map(Contender::obstacle) {
        bail!(obstacle);
    }
    suite.skip_unrunnable().iter().for_each(terminal::warn);
    suite.contenders.extend(args.solver);
    suite.time_limit = args.time_limit.unwrap_or(suite.time_limit);

    let bar = terminal::progress(Some(0));
    run_campaign(
        &suite,
        args.shard,
        &args.output,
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
            args.output.display()
        ))?;
        return Ok(Exit::Done);
    }
    super::report::run(super::report::Args { folders: vec![args.output], output: None })
}
