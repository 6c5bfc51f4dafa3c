use std::path::PathBuf;

use anyhow::{Result, bail};
use fogcut_formats::export;
use fogcut_solver::{Error, frontier, site_options};

use crate::options::ProblemArgs;
use crate::traces::PeakArgs;
use crate::{Exit, inputs, terminal};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The 0/1 program, in free MPS
    Mps,
    /// The 0/1 program, in CPLEX's LP format
    Lp,
    /// The problem as an outside solver gets it
    Json,
    /// The graph, for Graphviz
    Dot,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut export examples/city/problem.toml --format mps --output city.mps")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// What to write
    #[arg(long)]
    format: Format,
    /// Draw the graph as this plan rewrites it
    #[arg(long)]
    plan: Option<PathBuf>,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    load: PeakArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    if args.plan.is_some() && args.format != Format::Dot {
        bail!(Error::invalid("--plan goes with --format dot"));
    }
    if args.problem.sites.headroom.is_some() && args.format == Format::Json {
        bail!(Error::invalid("a problem file has no place for --headroom; it goes with --format mps or lp"));
    }
    let fogcut_formats::ProblemFile { problem, site_table, .. } = args.load.apply(args.problem.read()?)?;
    inputs::refuse_to_overwrite(
        args.output.as_deref(),
        site_table.iter().chain(&args.plan).chain(&args.load.peaks).chain([&args.problem.problem]),
    )?;
    let plan = args.plan.map(|path| inputs::legal_plan(&path, &problem)).transpose()?;
    let in_file = inputs::in_file(&args.problem.problem);
    let is_json = args.format == Format::Json;
    let cuts = if is_json && problem.is_plain() { frontier(&problem).map_err(&in_file)? } else { Vec::new() };
    let is_by_cuts = problem.application().has_deadlines() || problem.max_cuts().is_some();
    let needs_options = if is_json { !problem.is_plain() } else { args.format != Format::Dot && is_by_cuts };
    let options = needs_options.then(|| site_options(&problem)).transpose().map_err(&in_file)?;
    terminal::emit(args.output.as_deref(), |out| match args.format {
        Format::Mps => export::write_mps(out, &problem),
        Format::Lp => export::write_lp(out, &problem),
        Format::Json if options.is_some() => export::write_json_with_options(out, &problem, options.as_ref()),
        Format::Json => export::write_json(out, &problem, &cuts),
        Format::Dot => export::write_dot(out, &problem, plan.as_ref()),
    })?;
    Ok(Exit::Done)
}
