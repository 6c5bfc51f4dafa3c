use std::path::PathBuf;

use fogcut_formats::{Overrides, TraceStep, write_trace};

use crate::{Exit, inputs, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut trace examples/city/problem.toml --steps 168 --output week.csv")]
pub struct Args {
    /// The problem. Its load is each site's evening peak
    problem: PathBuf,
    /// The number of hours
    #[arg(long, value_name = "N", default_value_t = 168)]
    steps: usize,
    /// The seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "TRACE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let file = inputs::problem(&args.problem, &Overrides::default())?;
    inputs::refuse_to_overwrite(args.output.as_deref(), file.site_table.iter().chain([&args.problem]))?;
    let steps = fogcut_generators::hourly_trace(file.problem.sites(), args.seed)
        .take(args.steps)
        .map(|hour| TraceStep::new(hour.time, hour.rates));
    terminal::emit(args.output.as_deref(), |out| write_trace(out, &file, steps))?;
    Ok(Exit::Done)
}
