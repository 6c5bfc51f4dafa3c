use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use fogcut_formats::answers::KnapsackAnswer;
use fogcut_formats::certificate::{self, Subject};
use fogcut_solver::Status;
use fogcut_solver::knapsack::Packing;

use crate::options::{LimitArgs, VerboseArg};
use crate::{Exit, inputs, summary, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut knapsack examples/knapsack.txt")]
pub struct Args {
    /// A line `classes capacity`, then for each class a line with k and k pairs `profit weight`
    file: PathBuf,
    #[command(flatten)]
    limits: LimitArgs,
    /// Write the proof of the answer, for `fogcut verify FILE ANSWER --certificate`. The answer is what --json prints
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Print the result as JSON, with the item taken from each class
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    verbose: VerboseArg,
}

pub fn run(args: Args) -> Result<Exit> {
    let started = Instant::now();
    inputs::refuse_to_overwrite(&args.certificate, [&args.file])?;
    let knapsack = fogcut_formats::read_knapsack(&args.file)?;
    let settings = args.limits.settings();
    let spinner = terminal::progress(None).with_message("solving");
    let read = started.elapsed().as_secs_f64();
    let (packing, proof) = match args.certificate {
        Some(_) => knapsack.solve_certified(&settings)?,
        None => (knapsack.solve(&settings)?, Default::default()),
    };
    let solve = started.elapsed().as_secs_f64() - read;
    drop(spinner);
    if let Some(path) = &args.certificate {
        terminal::emit(Some(path), |out| certificate::write(out, &proof, Subject::Knapsack))?;
    }

    let packing = packing.as_ref();
    args.verbose.log("The search", packing.map(|packing| packing.statistics));
    if args.json {
        // On one line, since there is a choice for each class.
        let answer = serde_json::to_string(&KnapsackAnswer::new(packing, read, solve))?;
        terminal::emit(None, |out| writeln!(out, "{answer}"))?;
    } else {
        terminal::print(&summary::packing(packing, solve))?;
    }
    Ok(packing.map_or(Status::Infeasible, Packing::status).into())
}
